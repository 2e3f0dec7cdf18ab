"""Exports four models, or checks and times their SameDiff files beside ONNX Runtime and PyTorch."""

import argparse
import os
import re
import statistics
import subprocess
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


def compare(name: str, folder: Path, command: str) -> list[float]:
    model = make_model(name)
    ratios = []
    for batch in BATCHES[name]:
        x = np.load(folder / f"x{batch}.npy")
        job: list[str | Path] = [folder / "model.fb", "--input", folder / f"x{batch}.npy", "--output"]
        subprocess.run([command, "run", *job, f"y={folder / 'y.npy'}"], check=True)
        expected = model(torch.from_numpy(x)).numpy()
        error = np.abs(np.load(folder / "y.npy") - expected).max() / np.abs(expected).max()
        if not error < 1e-4:
            raise SystemExit(f"error: {name} differs from PyTorch by {error} of its largest value")

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        session = onnxruntime.InferenceSession(folder / f"model{batch}.onnx", options)
        runtime = median_milliseconds(partial(session.run, None, {"x": x}))
        del session
        eager = median_milliseconds(partial(model, torch.from_numpy(x)))
        time.sleep(0.3)
        threads = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
        report = subprocess.check_output([command, "bench", *job, "y", "--seconds", "0.8"], text=True, env=threads)
        ours = float(re.findall(r"p50 (\S+)", report)[0])
        ratios.append(min(runtime, eager) / ours)
        print(f"| {name}, batch {batch} | {runtime:.3f} | {eager:.3f} | {ours:.3f} | {ratios[-1]:.2f} | {error:.0e} |")
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--command", help="the nd4j executable, to compare and not export")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    if not arguments.command:
        for name in BATCHES:
            export(name, arguments.folder / name)
        return
    print(f"ONNX Runtime {onnxruntime.__version__}, PyTorch {torch.__version__}. Milliseconds.\n")
    print("| Model | ONNX Runtime | PyTorch | Ours | The faster / ours | Error |\n|---|--:|--:|--:|--:|--:|")
    ratios = [ratio for name in BATCHES for ratio in compare(name, arguments.folder / name, arguments.command)]
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
