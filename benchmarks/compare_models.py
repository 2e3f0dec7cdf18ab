"""Exports four models, or checks and times their SameDiff files beside ONNX Runtime and PyTorch."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import timm
import torch
import transformers

BATCHES = {"mlp": (1, 32), "lstm": (1, 32), "resnet18": (1, 8), "minilm": (1, 8)}
INPUTS = {"mlp": (784,), "lstm": (50, 64), "resnet18": (3, 224, 224), "minilm": (64,)}
PEERS = ("onnxruntime", "torch")


class Lstm(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(64, 200, batch_first=True)
        self.head = torch.nn.Linear(200, 64)

    def forward(self, x: Any) -> Any:
        return self.head(self.lstm(x)[0].flatten(0, 1))


class MiniLm(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")

    def forward(self, x: Any) -> Any:
        return self.bert.encoder(self.bert.embeddings(x))[0].flatten(0, 1)


def make_model(name: str) -> Any:
    torch.manual_seed(1)
    nn = torch.nn
    if name == "mlp":
        layers = nn.Linear(784, 512), nn.ReLU(), nn.Linear(512, 256), nn.ReLU(), nn.Linear(256, 10), nn.Softmax(1)
        return nn.Sequential(*layers).eval()
    if name == "resnet18":
        return timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    return (Lstm() if name == "lstm" else MiniLm()).eval()


def export(name: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = make_model(name)
    for key, weights in model.state_dict().items():
        np.save(folder / f"{key.removeprefix('bert.')}.npy", weights.numpy())
    for batch in BATCHES[name]:
        shape = (batch, *INPUTS[name])
        x = torch.randint(1000, 30000, shape) if name == "minilm" else torch.randn(shape)
        np.save(folder / f"x{batch}.npy", x.numpy())
        torch.onnx.export(model, (x,), folder / f"model{batch}.onnx", input_names=["x"], dynamo=False)


def median_milliseconds(call: Callable[[], Any]) -> float:
    time.sleep(0.3)  # Idle threads spin for a while, and would take a core from this contender.
    timer = timeit.Timer(call)
    repeats = max(int(0.1 / min(timer.repeat(3, 1))), 1)
    return statistics.median(timer.repeat(7, repeats)) / repeats * 1e3


def load_peer(peer: str, name: str, folder: Path, batch: int) -> Callable[[], Any]:
    x = np.load(folder / f"x{batch}.npy")
    if peer == "torch":
        return partial(make_model(name), torch.from_numpy(x))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    return partial(onnxruntime.InferenceSession(folder / f"model{batch}.onnx", options).run, None, {"x": x})


def resident_mebibytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def peak_mebibytes(peer: str, name: str, folder: Path, batch: int) -> float:
    """What loading and running the model adds to a process that has done its imports, and has run nothing else."""
    sys.stdout.flush()
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        before = resident_mebibytes("VmRSS")
        call = load_peer(peer, name, folder, batch)
        for _ in range(3):
            call()
        os.write(writer, str(resident_mebibytes("VmHWM") - before).encode())
        os._exit(0)
    os.close(writer)
    os.waitpid(child, 0)
    with os.fdopen(reader) as pipe:
        return float(pipe.read())


def run_ours(command: str, verb: str, folder: Path, batch: int, *more: str) -> str:
    job: list[str | Path] = [command, verb, folder / "model.fb", "--input", folder / f"x{batch}.npy", *more]
    return subprocess.check_output(job, text=True, env=os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())})


def compare_memory(name: str, folder: Path, batch: int, command: str) -> None:
    runtime, eager = (peak_mebibytes(peer, name, folder, batch) for peer in PEERS)
    report = run_ours(command, "bench", folder, batch, "--output", "y", "--seconds", "0")
    ours = float(re.findall(r"(\S+) MiB more", report)[0])
    print(f"| {name}, batch {batch} | {runtime:.0f} | {eager:.0f} | {ours:.0f} |")


def compare_speed(name: str, folder: Path, batch: int, command: str) -> float:
    peers = {peer: load_peer(peer, name, folder, batch) for peer in PEERS}
    run_ours(command, "run", folder, batch, "--output", f"y={folder / 'y.npy'}")
    expected = peers["torch"]().numpy()
    error = np.abs(np.load(folder / "y.npy") - expected).max() / np.abs(expected).max()
    if not error < 1e-4:
        raise SystemExit(f"error: {name} differs from PyTorch by {error} of its largest value")

    runtime, eager = (median_milliseconds(peers.pop(peer)) for peer in PEERS)
    time.sleep(0.3)
    report = run_ours(command, "bench", folder, batch, "--output", "y", "--seconds", "0.8")
    ours = float(re.findall(r"p50 (\S+)", report)[0])
    ratio = min(runtime, eager) / ours
    print(f"| {name}, batch {batch} | {runtime:.3f} | {eager:.3f} | {ours:.3f} | {ratio:.2f} | {error:.0e} |")
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--command", help="the nd4j executable, to compare and not export")
    parser.add_argument("--only", choices=("memory", "speed"))
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    if not arguments.command:
        for name in BATCHES:
            export(name, arguments.folder / name)
        return
    print(f"ONNX Runtime {onnxruntime.__version__}, PyTorch {torch.__version__}.")
    cases = [(name, arguments.folder / name, batch, arguments.command) for name in BATCHES for batch in BATCHES[name]]
    # First, since a process that has started threads cannot fork.
    if arguments.only != "speed":
        _ = transformers.BertModel  # It is imported on first use.
        print("\n| Peak MiB added | ONNX Runtime | PyTorch | Ours |\n|---|--:|--:|--:|")
        for case in cases:
            compare_memory(*case)
    if arguments.only != "memory":
        print("\n| Milliseconds | ONNX Runtime | PyTorch | Ours | The faster / ours | Error |")
        print("|---|--:|--:|--:|--:|--:|")
        print(f"\nGeometric mean: {statistics.geometric_mean([compare_speed(*case) for case in cases]):.2f}x")


if __name__ == "__main__":
    main()
