"""Times each named op of ops/ beside PyTorch and NumPy with equal threads, and prints the ratios, worst first."""

import argparse
import math
import re
import statistics
import string
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare import Engine, Peers

INPUT = re.compile(r"([+~@]?)(scalar|[\dx]+)(?:(=|<<|<)([^:]*))?(?::(\w+))?")
# ND4J's names: NumPy's name, and the dtype's number.
DTYPES = {
    "BOOL": ("bool", 1),
    **dict.fromkeys(("HALF", "FLOAT16"), ("float16", 3)),
    "FLOAT": ("float32", 5),
    "DOUBLE": ("float64", 6),
    **dict.fromkeys(("BYTE", "INT8"), ("int8", 7)),
    **dict.fromkeys(("SHORT", "INT16"), ("int16", 8)),
    **dict.fromkeys(("INT", "INT32"), ("int32", 9)),
    **dict.fromkeys(("LONG", "INT64"), ("int64", 10)),
    **dict.fromkeys(("UBYTE", "UINT8"), ("uint8", 11)),
    "UINT16": ("uint16", 12),
    "UINT32": ("uint32", 13),
    "UINT64": ("uint64", 14),
}


@dataclass(frozen=True)
class Call:
    op: str
    size: str
    inputs: list[str]
    arguments: list[list[str]]
    torch: str
    numpy: str

    @property
    def name(self) -> str:
        return f"{self.op} {self.size}"


def all_calls() -> Iterator[Call]:
    """The calls that a peer can make too."""
    for file in sorted(Path(__file__).with_name("ops").glob("*.txt")):
        text = re.sub(r"\n +", " ", re.sub(r"(?m)^#.*\n", "", file.read_text()))
        for size, choice in (("small", r"\1"), ("large", r"\2")):
            for line in filter(None, re.sub(r"\{([^:}]*):([^}]*)}", choice, text).splitlines()):
                ops, inputs, *arguments, torch, numpy = (re.split(r" *(?<= )\|(?= |$) *", line) + [""] * 8)[:8]
                operands = inputs.removeprefix("@first").removeprefix("@into").split()
                for op in ops.split() if (torch or numpy) and "UTF8" not in inputs else ():
                    yield Call(op, size, operands, [cell.split() for cell in arguments], torch, numpy)


def make_input(np: Any, random: Any, text: str) -> Any:
    match = INPUT.fullmatch(text)
    assert match, f"cannot read the input {text}"
    kind, extents, rule, values, dtype = match.groups()
    shape = () if extents == "scalar" else tuple(map(int, extents.split("x")))
    length = math.prod(shape)
    if rule == "=":
        array = np.resize([float(value) for value in values.split(",")], length)
    elif rule:
        array = random.integers(int(values), size=length) if rule == "<" else np.arange(length) * int(values) // length
    elif kind == "~":
        array = random.permutation(length)
    elif kind == "@":
        square = random.random(shape)
        array = (square + square.swapaxes(-1, -2)) / 2 + shape[-1] * np.eye(shape[-1])
    elif dtype and DTYPES[dtype][0][0] != "f":
        array = random.integers(2, size=length) if dtype == "BOOL" else random.integers(1, 6, size=length)
    else:
        array = random.uniform(1e-6, 1, length) if kind == "+" else random.uniform(-3, 3, length)
    is_index = kind == "~" or (rule and "." not in values)
    return array.reshape(shape).astype(DTYPES[dtype][0] if dtype else "int32" if is_index else "float32")


def time_engine(engine: Engine, np: Any, call: Call, arrays: list[Any]) -> float:
    ints, floats, bools, dtypes = call.arguments
    lists: list[list[Any]] = [ints, floats, [int(flag == "true") for flag in bools], [DTYPES[t][1] for t in dtypes]]
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(file.name, **{f"{i:03}": array for i, array in enumerate(arrays)})
        print(call.op, file.name, *(x for values in lists for x in (len(values), *values)), file=engine.process.stdin)
        answer = engine.read_line()
    if answer.startswith("error"):
        raise RuntimeError(answer)
    return float(answer)


def time_peers(peers: Peers, call: Call, arrays: list[Any]) -> dict[str, float]:
    names = {"np": peers.numpy, "torch": peers.torch, "F": peers.torch.nn.functional}
    seconds: dict[str, float] = {}
    if call.torch:
        # PyTorch wants its indices in int64.
        wide = (array.astype("int64" if array.dtype == "int32" else array.dtype) for array in arrays)
        tensors = (peers.torch.from_numpy(array).clone().to(peers.device) for array in wide)
        operands = dict(zip(string.ascii_lowercase, tensors, strict=False))
        seconds["PyTorch"] = peers.median_seconds(call.torch, names | operands, math.inf)
    if call.numpy and peers.device == "cpu":
        operands = dict(zip(string.ascii_lowercase, arrays, strict=False))
        seconds["NumPy"] = peers.median_seconds(call.numpy, names | operands, seconds.get("PyTorch", math.inf))
    return seconds


def measure(engine: Engine, peers: Peers, random: Any, call: Call) -> dict[str, float]:
    arrays = [make_input(peers.numpy, random, text) for text in call.inputs]
    # Idle threads spin for a while, and would take a core from the next contender.
    pause = 0.02 if call.size == "large" else 0
    try:
        ours = time_engine(engine, peers.numpy, call, arrays)
        time.sleep(pause)
        theirs = time_peers(peers, call, arrays)
        time.sleep(pause)
    except (RuntimeError, ValueError, TypeError, IndexError, NameError, SyntaxError, AttributeError) as error:
        print(f"{call.name} fails: {error}")
        return {}
    return {"nd4j": ours} | theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the time_ops executable")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only the calls whose names match")
    arguments = parser.parse_args()
    engine = Engine(arguments.program)
    peers = Peers(engine.threads, "cuda" if "CUDA" in engine.description else "cpu")
    peers.numpy.seterr(all="ignore")
    random = peers.numpy.random.default_rng()

    calls = [call for call in all_calls() if re.search(arguments.only, call.name)]
    # Two passes, so that a passing disturbance of the machine decides no row.
    passes = [[measure(engine, peers, random, call) for call in calls] for _ in range(2)]
    results: list[tuple[float, Call, list[float]]] = []
    for call, first, second in zip(calls, *passes, strict=True):
        best = {name: min(seconds, second[name]) for name, seconds in first.items()}
        ours = best.pop("nd4j", math.nan)
        if best:
            times = [ours, best.get("PyTorch", math.nan), best.get("NumPy", math.nan)]
            results.append((min(best.values()) / ours, call, times))

    print(f"{engine.description}; {peers.description}. Microseconds, the better of two medians of 5.\n")
    print(f"{'ratio':>7} {'nd4j':>10} {'PyTorch':>10} {'NumPy':>10}  call")
    for ratio, call, times in sorted(results, key=lambda result: result[0]):
        print(
            f"{ratio:6.2f}x",
            *(f"{seconds * 1e6:10.2f}" for seconds in times),
            "",
            call.name,
            " ".join(call.inputs[:1]),
            *call.arguments[0][:2],
        )
    for size in ("small", "large"):
        if ratios := [ratio for ratio, call, _ in results if call.size == size]:
            print(f"Geometric mean of {len(ratios)} {size} calls: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
