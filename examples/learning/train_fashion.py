"""Trains a spiking classifier of Fashion-MNIST with Whetstone, and runs the test images through it.

    python examples/learning/train_fashion.py --baseline --targets sim loihi
    python examples/learning/train_fashion.py --tiny --export examples/learning/models/fashion.spk

The data is Debian's package dataset-fashion-mnist, or the same four files in the folder --data.
"""

import argparse
import gzip
import json
import logging
from pathlib import Path

import numpy as np
import torch
from spk import whetstone
from torch import Tensor, nn

WHITE = 15  # Pixels have four bits, each of which is an input neuron.
CREDIT = "Trained on Fashion-MNIST (Copyright 2017 Zalando SE, MIT licence)."


def read(folder: Path, part: str) -> tuple[Tensor, Tensor]:
    def numbers(name: str, header: int) -> Tensor:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.tensor(np.frombuffer(content, np.uint8, offset=header))

    images = numbers("images-idx3", header=16).reshape(-1, 1, 28, 28)
    return (images / 255 * WHITE).round(), numbers("labels-idx1", header=8).long()


def classifier(tiny: bool) -> nn.Module:
    torch.manual_seed(0)
    if tiny:
        first, second = nn.Conv2d(1, 12, 4, stride=4), nn.Conv2d(12, 16, 3, stride=2)
        side, voters = 3, 8
    else:
        first, second = nn.Conv2d(1, 32, 4, 2, padding=1), nn.Conv2d(32, 48, 3, 2, padding=1)
        side, voters = 7, 20
    return nn.Sequential(
        *(first, nn.BatchNorm2d(first.out_channels), whetstone.Activation()),
        *(second, nn.BatchNorm2d(second.out_channels), whetstone.Activation()),
        nn.Flatten(),
        nn.Linear(second.out_channels * side**2, 10 * voters),
        nn.BatchNorm1d(10 * voters),
        whetstone.Activation(),
        whetstone.Vote(voters),
    )


def train(model: nn.Module, data: tuple[Tensor, Tensor], until: whetstone.Sharpener | int) -> int:
    def loss(votes: Tensor, labels: Tensor) -> Tensor:
        # Halved, so that a sure answer needs a lead of many votes, and one stray vote is harmless.
        return nn.functional.cross_entropy(votes / 2, labels)

    model.to(memory_format=torch.channels_last)  # Convolutions are quicker so on a CPU.
    return len(whetstone.fit(model, *data, until, loss, learning_rate=0.005))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--tiny", action="store_true", help="train the model that ships")
    parser.add_argument("--baseline", action="store_true", help="also train it unsharpened")
    parser.add_argument("--targets", nargs="*", default=["sim"], help="where to run the images")
    parser.add_argument("--export", type=Path, help="write the brick to this .spk file")
    options = parser.parse_args()
    if not (options.data / "train-images-idx3-ubyte.gz").is_file():
        parser.error(f"Fashion-MNIST is not in {options.data}: install dataset-fashion-mnist")
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    training, (images, labels) = read(options.data, "train"), read(options.data, "t10k")
    accuracy, differences = {}, {}

    def score(votes: Tensor) -> float:
        return int((votes.argmax(1) == labels).sum()) / len(labels)

    def answers(model: nn.Module) -> Tensor:
        return torch.cat([model(batch).detach() for batch in images.split(500)])

    model = classifier(options.tiny)
    epochs = train(model, training, whetstone.ScheduledSharpener(model, warm_up=4, duration=3))
    accuracy["sharpened"] = score(answers(model))

    network = whetstone.convert(model, [1, 28, 28], WHITE, weight_bits=4 if options.tiny else 8)
    if options.export:
        network.export(options.export, f"The votes for each of ten kinds of clothing. {CREDIT}")
    votes = network(images)
    accuracy["converted"] = score(votes)
    for target in options.targets:
        spiking = network.run(images, target)
        accuracy[target] = score(spiking)
        differences[target] = int((spiking != votes).any(1).sum())

    if options.baseline:
        model = classifier(options.tiny)
        train(model, training, epochs)
        accuracy["unsharpened"] = score(answers(model))
    print(json.dumps({"accuracy": accuracy, "images_that_differ": differences}))


if __name__ == "__main__":
    main()
