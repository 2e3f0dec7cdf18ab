"""Rows drawn from a seed, so that none has been tuned to."""

import math
import random
from collections.abc import Iterator

from rows import Operand, Row, dense, f_order, strided

FLOATS: tuple[str, ...] = ("float32", "float32", "float64", "bfloat16")
NUMBERS = (*FLOATS, "int32", "int64")
# Tiny, cache-sized and huge, in elements.
SIZES = ((8, 500), (5_000, 500_000), (6_000_000, 16_000_000))

UNARY = {"relu": NUMBERS, "multiply_scalar": NUMBERS, "copy": NUMBERS}
UNARY |= dict.fromkeys(("sqrt", "exp", "log", "sin", "tanh", "sigmoid"), FLOATS)
BINARY = dict.fromkeys(("add", "maximum", "greater", "where"), NUMBERS) | dict.fromkeys(("divide", "chain"), FLOATS)
ALONG_AXIS = dict.fromkeys(("sum", "max", "argmax"), NUMBERS) | dict.fromkeys(
    ("mean", "var", "norm", "softmax"), FLOATS
)


class Draws:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def between(self, least: float, most: float) -> int:
        return round(math.exp(self.random.uniform(math.log(least), math.log(most))))

    def extents(self, size: tuple[int, int]) -> tuple[int, int]:
        """Anything from tall to wide."""
        elements = self.between(*size)
        rows = self.between(2, elements / 2)
        return rows, max(elements // rows, 2)

    def matrix(self, rows: int, columns: int) -> Operand:
        layout = self.random.choice((None, None, f_order, strided))
        return layout(rows, columns) if layout else dense(rows, columns)

    def rows_of(self, size: tuple[int, int]) -> Iterator[Row]:
        choice = self.random.choice
        for op, dtypes in (UNARY | BINARY | ALONG_AXIS).items():
            rows, columns = self.extents(size)
            a, dtype = self.matrix(rows, columns), choice(dtypes)
            if op in ALONG_AXIS:
                yield Row(op, a, dtype=dtype, axes=(choice((0, 1)),))
            elif op in UNARY:
                yield Row(op, a, dtype=dtype)
            else:
                yield Row(op, a, choice((a, self.matrix(rows, columns), dense(columns), dense(rows, 1))), dtype)
        x = self.matrix(*self.extents(size))
        yield Row("concatenate", x, x, choice(NUMBERS), axes=(choice((0, 1)),))
        for _ in range(3):
            side = min(math.sqrt(self.between(*size)), 800)
            m, k, n = (self.between(max(side / 3, 2), 3 * side) for _ in range(3))
            yield Row("matmul", self.matrix(m, k), self.matrix(k, n), choice(FLOATS[:3]))


def drawn_rows(seed: int) -> list[Row]:
    draws = Draws(seed)
    return [row for size in SIZES for row in draws.rows_of(size)]
