"""Times nd4j beside NumPy and PyTorch with equal threads, and prints the ratios, worst first."""

import argparse
import math
import os
import random
import re
import statistics
import subprocess
import sys
import time
import timeit
from dataclasses import dataclass
from typing import Any

from rows import LARGE, STATEMENTS, Dims, Operand, Row, all_rows, dense
from sweep import drawn_rows


class Engine:
    """The library, in a process of its own so that it shares no OpenMP runtime with a peer."""

    def __init__(self, program: str, **environment: str) -> None:
        self.process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1, env=os.environ | environment
        )
        self.description = self.read_line()
        self.threads = int(self.read_line())

    def read_line(self) -> str:
        assert self.process.stdout
        return str(self.process.stdout.readline().strip() or sys.exit("error: the benchmark program stopped"))

    def time(self, row: Row) -> tuple[float, float]:
        """Returns the seconds for one call, and the mean magnitude of the result."""
        b = row.b or dense()
        lists: list[Dims] = [row.axes, row.a.shape, row.a.strides, b.shape, b.strides]
        numbers = [number for dims in lists for number in (len(dims), *dims)]
        print(row.op, row.dtype, int(row.has_output), *numbers, file=self.process.stdin)
        seconds, magnitude = self.read_line().split()
        return float(seconds), float(magnitude)


class Peers:
    def __init__(self, threads: int, device: str) -> None:
        # Both read their thread counts as they load.
        os.environ.update(OMP_NUM_THREADS=str(threads), OPENBLAS_NUM_THREADS=str(threads))
        import numpy
        import torch

        self.numpy, self.torch, self.device = numpy, torch, device
        self.description = f"NumPy {numpy.__version__}, PyTorch {torch.__version__}"

    def operand(self, operand: Operand, dtype_name: str, multiplier: int) -> Any:
        span = 1 + sum((extent - 1) * stride for extent, stride in zip(operand.shape, operand.strides, strict=True))
        dtype = getattr(self.torch, dtype_name)
        period = self.torch.arange(1009, device=self.device) * multiplier % 1009 % 97 + 1
        period = (period / 32 if dtype.is_floating_point else period).to(dtype)
        return period.repeat(span // 1009 + 1).as_strided(operand.shape, operand.strides)

    def median_seconds(self, statement: str, names: dict[str, Any], to_beat: float) -> float:
        timer = timeit.Timer(statement, globals=names)

        def run(repeats: int) -> float:
            start = time.perf_counter()
            timer.timeit(repeats)
            if self.device == "cuda":
                self.torch.cuda.synchronize()
            return time.perf_counter() - start

        repeats = 1
        run(repeats)
        while (seconds := run(repeats)) < 0.003:
            repeats *= 2
        if seconds / repeats > 4 * to_beat:
            return seconds / repeats
        return statistics.median(run(repeats) / repeats for _ in range(5))

    def time(self, row: Row) -> tuple[dict[str, float], float]:
        """Returns each peer's seconds for one call, and the mean magnitude of PyTorch's result."""
        tensors = {"a": self.operand(row.a, row.dtype, 7919), "b": self.operand(row.b or dense(), row.dtype, 104729)}
        if "order" in STATEMENTS[row.op][0]:
            tensors["order"] = self.torch.randperm(row.a.shape[0], device=self.device)
        axis = row.axes[0] if len(row.axes) == 1 else row.axes or None
        names = {"np": self.numpy, "torch": self.torch, "axis": axis, "out": None}
        numpy_statement, torch_statement = STATEMENTS[row.op]
        result = eval(torch_statement, names | tensors)
        magnitude = float(result.double().abs().mean())
        if row.has_output:
            tensors["out"] = result

        seconds = {"PyTorch": self.median_seconds(torch_statement, names | tensors, math.inf)}
        if row.dtype != "bfloat16" and self.device == "cpu":
            arrays = {name: self.to_numpy(tensor) for name, tensor in tensors.items()}
            time.sleep(0.01)
            seconds["NumPy"] = self.median_seconds(numpy_statement, names | arrays, seconds["PyTorch"])
        if row.op == "chain" and self.device == "cuda":
            fused = self.torch.compile(eval(f"lambda a, b: {torch_statement}", names), dynamic=False)
            seconds["compiled"] = self.median_seconds("fused(a, b)", tensors | {"fused": fused}, math.inf)
        return seconds, magnitude

    def to_numpy(self, tensor: Any) -> Any:
        """A copy in NumPy's own memory, which asks for huge pages."""
        storage = tensor.new_empty(0).set_(tensor.untyped_storage()).numpy().copy()
        return self.numpy.ndarray(tensor.shape, storage.dtype, storage, strides=tensor.numpy().strides)


@dataclass(frozen=True)
class Result:
    row: Row
    seconds: float
    peers: dict[str, float]
    copy_rate: float

    @property
    def ratio(self) -> float:
        return min(self.peers.values()) / self.seconds


def measure(engine: Engine, peers: Peers, row: Row) -> Result:
    seconds, magnitude = engine.time(row)
    copies = (Row(op, dense(LARGE), has_output=True) for op in ("memcpy", "copy"))
    copy_rate = 2 * 4 * LARGE / min(engine.time(copy)[0] for copy in copies) if row.streams else math.nan
    # Idle threads spin for a while, and would take a core from the next contender.
    time.sleep(0.01)
    peer_seconds, expected = peers.time(row)
    time.sleep(0.15 if row.op in ("matmul", "norm") else 0.01)
    if not math.isclose(magnitude, expected, rel_tol=0.01):
        sys.exit(f"error: {row.name} gives a mean magnitude of {magnitude}, but PyTorch gives {expected}")
    return Result(row, seconds, peer_seconds, copy_rate)


def best_of(a: Result, b: Result) -> Result:
    peers = {name: min(seconds, b.peers[name]) for name, seconds in a.peers.items()}
    return Result(a.row, min(a.seconds, b.seconds), peers, max(a.copy_rate, b.copy_rate))


def report_bandwidth(results: list[Result]) -> None:
    print("\nShare of the copy bandwidth: the faster of memcpy and our copy, timed just after the row.")
    for result in results:
        row = result.row
        moved = row.streams * math.prod(row.a.shape) * int(row.dtype[-2:]) // 8
        print(f"{moved / result.seconds / result.copy_rate:6.0%} of {result.copy_rate / 1e9:6.1f} GB/s  {row.name}")


def report_scaling(engine: Engine, serial: Engine, rows: list[Row]) -> None:
    def seconds(contender: Engine, row: Row) -> float:
        time.sleep(0.01)
        return contender.time(row)[0]

    passes = [[(seconds(engine, row), seconds(serial, row)) for row in rows] for _ in range(2)]
    gains = [min(a[1], b[1]) / min(a[0], b[0]) for a, b in zip(*passes, strict=True)]
    for gain, name in sorted(zip(gains, (row.name for row in rows), strict=True)):
        print(f"{gain:6.2f}x  {name}")
    print(f"\nOn {engine.threads} threads against one: geometric mean {statistics.geometric_mean(gains):.2f}x.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the time_rows executable")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only the rows whose names match")
    parser.add_argument(
        "--sweep",
        nargs="?",
        type=int,
        const=random.randrange(1 << 31),
        metavar="SEED",
        help="draw sizes, dtypes and layouts, by default from a fresh seed",
    )
    parser.add_argument("--scaling", action="store_true", help="time beside one thread, and not the peers")
    arguments = parser.parse_args()
    if arguments.sweep is not None:
        print(f"Seed {arguments.sweep}")
    chosen = all_rows() if arguments.sweep is None else drawn_rows(arguments.sweep)
    rows = [row for row in chosen if re.search(arguments.only, row.name)]
    if not rows:
        parser.error("no row matches")

    engine = Engine(arguments.program)
    if arguments.scaling:
        return report_scaling(engine, Engine(arguments.program, OMP_NUM_THREADS="1"), rows)
    peers = Peers(engine.threads, "cuda" if "CUDA" in engine.description else "cpu")
    # Two passes, so that a passing disturbance of the machine decides no row.
    passes = [[measure(engine, peers, row) for row in rows] for _ in range(2)]
    results = sorted(map(best_of, *passes), key=lambda result: result.ratio)

    print(f"{engine.description}; {peers.description}. Microseconds, the better of two medians of 5.\n")
    second = "NumPy" if peers.device == "cpu" else "compiled"
    print(f"{'ratio':>7} {'nd4j':>10} {'PyTorch':>10} {second:>10}  row")
    for result in results:
        times = (result.seconds, result.peers["PyTorch"], result.peers.get(second, math.nan))
        print(f"{result.ratio:6.2f}x", *(f"{seconds * 1e6:10.2f}" for seconds in times), "", result.row.name)
    if streaming := [result for result in results if result.row.streams]:
        report_bandwidth(streaming)
    mean = statistics.geometric_mean(result.ratio for result in results)
    print(f"\nGeometric mean over {len(results)} rows: {mean:.2f}x the faster peer. Worst: {results[0].ratio:.2f}x.")


if __name__ == "__main__":
    main()
