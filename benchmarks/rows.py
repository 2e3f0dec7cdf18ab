"""What the benchmark times, and how NumPy and PyTorch spell each op."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

Dims = tuple[int, ...]

# Statements over a, b, out (None for a new output), axis, and order (a's row numbers, shuffled).
# A peer with no `out` form makes a new array.
ADD = ("np.add(a, b, out)", "torch.add(a, b, out=out)")
STATEMENTS: dict[str, tuple[str, str]] = {
    **{op: (f"np.{op}(a, out)", f"torch.{op}(a, out=out)") for op in ("sqrt", "exp", "log", "sin", "tanh")},
    **{
        op: (f"np.{op}(a, b, out=out)", f"torch.{op}(a, b, out=out)")
        for op in ("divide", "floor_divide", "maximum", "greater", "matmul")
    },
    **dict.fromkeys(("add", "add_c_pairwise", "add_c_context", "add_c_one_call"), ADD),
    **{op: (f"a.{op}(axis)", f"a.{op}(axis)") for op in ("sum", "mean", "argmax")},
    "multiply_scalar": ("np.multiply(a, 3, out)", "torch.mul(a, 3, out=out)"),
    "relu": ("np.maximum(a, 0, out=out)", "torch.clamp_min(a, 0, out=out)"),
    "sigmoid": ("1 / (1 + np.exp(-a))", "torch.sigmoid(a, out=out)"),
    "chain": ("np.tanh(a * b + a) * 0.5", "torch.tanh(a * b + a) * 0.5"),
    "where": ("np.where(a > b, a, b * 2)", "torch.where(a > b, a, b * 2)"),
    "to_float32": ("a.astype(np.float32)", "a.float()"),
    "to_float16": ("a.astype(np.float16)", "a.half()"),
    "max": ("a.max(axis)", "a.amax(axis)"),
    "var": ("a.var(axis)", "a.var(axis, correction=0)"),
    "norm": ("np.linalg.norm(a, axis=axis)", "torch.linalg.vector_norm(a, dim=axis)"),
    "copy": (
        "a.copy() if out is None else np.copyto(out, a)",
        "a.clone(memory_format=torch.contiguous_format) if out is None else out.copy_(a)",
    ),
    "concatenate": ("np.concatenate((a, b), axis, out=out)", "torch.cat((a, b), axis, out=out)"),
    "gather": ("a.take(order, 0, out)", "torch.index_select(a, 0, order, out=out)"),
    "scatter": (
        "out[order] = a",
        "torch.zeros_like(a).index_copy_(0, order, a) if out is None else out.index_copy_(0, order, a)",
    ),
    "scatter_add": ("out[order] += a", "(torch.zeros_like(a) if out is None else out).index_add_(0, order, a)"),
    "pad": ("np.pad(a, 1)", "torch.nn.functional.pad(a, (1, 1, 1, 1))"),
    "tile": ("np.tile(a, (1, 2))", "a.tile(1, 2)"),
    "reverse": ("a[::-1].copy()", "a.flip(0)"),
    "softmax": ("(e := np.exp(a - a.max(axis, keepdims=True))) / e.sum(axis, keepdims=True)", "a.softmax(axis)"),
}


@dataclass(frozen=True)
class Operand:
    shape: Dims
    strides: Dims
    label: str


def dense(*shape: int) -> Operand:
    strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return Operand(shape, strides, "x".join(map(str, shape)))


def permuted(base: Operand, *axes: int) -> Operand:
    shape = tuple(base.shape[axis] for axis in axes)
    return Operand(shape, tuple(base.strides[axis] for axis in axes), f"{base.label} permuted {axes}")


def f_order(rows: int, columns: int) -> Operand:
    return Operand((rows, columns), (1, rows), f"{rows}x{columns} f-order")


def strided(rows: int, columns: int) -> Operand:
    return Operand((rows, columns), (2 * columns + 8, 2), f"{rows}x{columns} strided")


@dataclass(frozen=True)
class Row:
    op: str
    a: Operand
    b: Operand | None = None
    dtype: str = "float32"
    axes: Dims = ()
    has_output: bool = False
    # For a large streaming op: the arrays that it reads or writes in full.
    streams: int = 0

    @property
    def name(self) -> str:
        operands = self.a.label if self.b is None or self.b == self.a else f"{self.a.label}, {self.b.label}"
        axes = f" axis {','.join(map(str, self.axes))}" if self.axes else ""
        return f"{self.op} {self.dtype} {operands}{axes}{' into' if self.has_output else ''}"


SMALL, CACHED, MEDIUM, LARGE = 16, 4096, 1 << 20, 1 << 24


def elementwise_rows() -> Iterator[Row]:
    for size in (SMALL, CACHED, 100_003, MEDIUM, LARGE):
        x = dense(size)
        is_large = size == LARGE
        yield Row("add", x, x)
        yield Row("add", x, x, has_output=True, streams=3 * is_large)
        yield Row("multiply_scalar", x, has_output=True, streams=2 * is_large)
        yield Row("relu", x, streams=2 * is_large)
        yield from (Row(op, x) for op in ("exp", "tanh"))
        yield Row("chain", x, x)
    for size in (SMALL, CACHED, MEDIUM):
        yield from (
            Row(f"add_c_{way}", dense(size), dense(size), has_output=True)
            for way in ("pairwise", "context", "one_call")
        )
    for size in (CACHED, MEDIUM):
        x = dense(size)
        yield from (Row(op, x) for op in ("sqrt", "log", "sin", "sigmoid", "to_float16"))
        yield from (Row(op, x, x) for op in ("divide", "maximum", "greater", "where"))
        yield from (Row("add", x, x, dtype) for dtype in ("float64", "float16", "bfloat16", "int8", "int32", "int64"))
        yield from (Row(op, x, dtype=dtype) for op in ("exp", "tanh") for dtype in ("float64", "bfloat16"))
        yield Row("log", x, dtype="float64")
        yield Row("floor_divide", x, x, "int32")
        yield Row("to_float32", x, dtype="uint8")
    yield Row("add", dense(LARGE), dense(LARGE), "float64", has_output=True, streams=3)
    yield Row("add", dense(LARGE), dense(LARGE), "float16", streams=3)


def layout_rows() -> Iterator[Row]:
    for rows, columns in ((64, 64), (1009, 997), (4096, 4096)):
        x = dense(rows, columns)
        yield Row("add", f_order(rows, columns), f_order(rows, columns))
        yield Row("add", x, f_order(rows, columns))
        yield Row("add", x, strided(rows, columns), has_output=True)
        yield Row("add", x, dense(columns), has_output=True)
        yield Row("add", x, dense(rows, 1))
        yield Row("copy", f_order(rows, columns), has_output=True)
        yield Row("concatenate", x, x, axes=(1,))
    yield Row("copy", dense(LARGE), has_output=True, streams=2)
    yield Row("copy", f_order(1024, 1024), dtype="float64")
    yield Row("copy", f_order(1024, 1024), dtype="int8")
    yield Row("copy", permuted(dense(32, 64, 28, 28), 0, 2, 3, 1))
    yield Row("copy", permuted(dense(1000, 1000, 100), 0, 2, 1))
    for rows, columns in ((2048, 2048), (32768, 128), (349_525, 3)):
        yield Row("add", dense(rows, columns), dense(columns), has_output=True)
        yield Row("max", dense(rows, columns), axes=(1,))


def movement_rows() -> Iterator[Row]:
    """With rows of 64 bytes and of 1 KB."""
    for columns in (16, 256):
        x = dense(LARGE // columns, columns)
        yield from (Row(op, x, has_output=True, streams=2) for op in ("gather", "scatter"))
        yield Row("scatter_add", x, has_output=True, streams=3)
        yield from (Row(op, x, streams=2) for op in ("pad", "reverse"))
        yield Row("tile", x, streams=3)
        yield Row("concatenate", x, x, axes=(1,), has_output=True, streams=4)
        yield Row("copy", Operand(x.shape, (2 * columns, 1), f"{x.label} sliced"), has_output=True, streams=2)


def reduction_rows() -> Iterator[Row]:
    for size in (SMALL, CACHED, MEDIUM, LARGE):
        yield from (Row(op, dense(size), streams=int(size == LARGE)) for op in ("sum", "max"))
        yield from (Row(op, dense(size)) for op in ("argmax", "var", "norm"))
    for shape in ((64, 64), (1009, 997), (262_144, 4), (4, 262_144), (4096, 4096)):
        for axis in (0, 1):
            yield from (Row(op, dense(*shape), axes=(axis,)) for op in ("sum", "argmax", "var", "softmax"))
    yield from (Row("mean", dense(32, 64, 28, 28), axes=axes) for axes in ((0,), (1,), (2,), (3,), (0, 2, 3)))
    yield from (Row("sum", x, axes=(1,)) for x in (f_order(1024, 1024), strided(1024, 1024)))
    for dtype in ("float64", "bfloat16", "int32", "uint8"):
        yield from (Row(op, dense(1024, 1024), dtype=dtype, axes=(1,)) for op in ("sum", "max"))
    yield Row("softmax", dense(128, 10), axes=(1,))


def matmul_rows() -> Iterator[Row]:
    for side in (8, 32, 100, 256, 513, 1024, 2048):
        x = dense(side, side)
        yield Row("matmul", x, x)
        yield Row("matmul", x, x, "float64", has_output=True)
    yield Row("matmul", dense(128, 784), dense(784, 256))
    yield Row("matmul", f_order(784, 128), dense(128, 256))
    yield Row("matmul", dense(128, 256), f_order(256, 784))
    yield Row("matmul", dense(4096, 256), dense(256, 10))
    yield Row("matmul", dense(1, 1024), dense(1024, 1024))
    yield Row("matmul", dense(1024, 1024), dense(1024))
    yield Row("matmul", dense(96, 64, 32), dense(96, 32, 64))
    yield from (Row("matmul", dense(256, 256), dense(256, 256), dtype) for dtype in ("bfloat16", "int32"))


def all_rows() -> list[Row]:
    return [*elementwise_rows(), *layout_rows(), *movement_rows(), *reduction_rows(), *matmul_rows()]
