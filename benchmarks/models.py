"""Times PyTorch on one of the models that `jvm/run_tests.sh --benchmark` trains, and prints rows as Timings.java does."""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

CLASSES = 10


class Recurrent(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(64, 200, batch_first=True)
        self.output = nn.Linear(200, 64)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.lstm(x)[0]).flatten(0, 1)


class Residual(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        first, second = ([nn.Conv2d(32, 32, 3, padding=1, bias=False), nn.BatchNorm2d(32)] for _ in range(2))
        self.branch = nn.Sequential(*first, nn.ReLU(), *second)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(x + self.branch(x))


class Transformer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.block = nn.TransformerEncoderLayer(128, 4, 512, dropout=0, batch_first=True)
        self.output = nn.Linear(128, CLASSES)

    def forward(self, x: Tensor) -> Tensor:
        return self.output(self.block(x).mean(1))


def mlp() -> nn.Module:
    return nn.Sequential(nn.Linear(784, 512), nn.ReLU(), nn.Linear(512, 256), nn.ReLU(), nn.Linear(256, CLASSES))


def lenet() -> nn.Module:
    stages = (
        nn.Sequential(nn.Conv2d(inputs, outputs, 5), nn.ReLU(), nn.BatchNorm2d(outputs), nn.MaxPool2d(2))
        for inputs, outputs in ((1, 20), (20, 50))
    )
    return nn.Sequential(*stages, nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, CLASSES))


def resnet() -> nn.Module:
    blocks = (Residual() for _ in range(3))
    return nn.Sequential(*blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, CLASSES))


# Each with the shape of a batch.
MODELS: dict[str, tuple[Callable[[], nn.Module], tuple[int, ...]]] = {
    "MLP": (mlp, (128, 784)),
    "LENET": (lenet, (64, 1, 28, 28)),
    "LSTM": (Recurrent, (32, 50, 64)),
    "RESNET": (resnet, (16, 32, 32, 32)),
    "TRANSFORMER": (Transformer, (16, 64, 128)),
}


def milliseconds(call: Callable[[], object], seconds: float) -> float:
    """The median of five samples, after two that warm up."""

    def sample() -> float:
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            call()
            count += 1
        return 1e3 * (time.perf_counter() - start) / count

    return statistics.median([sample() for _ in range(7)][2:])


def main(name: str) -> None:
    create, shape = MODELS[name]
    model, batch = create(), torch.rand(shape)
    labels = torch.randint(CLASSES, model(batch).shape[:1])
    adam = torch.optim.Adam(model.parameters())

    def step() -> None:
        adam.zero_grad()
        nn.functional.cross_entropy(model(batch), labels).backward()
        adam.step()

    print(f"row\t{name} step, ms\t{milliseconds(step, 0.3)}")
    model.eval()
    with torch.inference_mode():
        print(f"row\t{name} inference, ms\t{milliseconds(lambda: model(batch[:1]).softmax(1), 0.1)}")


if __name__ == "__main__":
    main(sys.argv[1])
