"""Trains the spiking network of ornstein_uhlenbeck.spk on walks that spk makes.

In examples/learning: python train_ornstein_uhlenbeck.py --export models/ornstein_uhlenbeck.spk
"""

import argparse
import json
from pathlib import Path

import spk
import torch
from spk import whetstone
from torch import Tensor, nn

HELD_OUT = 500


class Estimator(nn.Module):
    """Two spiking layers, whose spikes the host weighs and adds up."""

    def __init__(self, centre: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.centre, self.spread = centre, spread
        self.layers = nn.Sequential(
            *(nn.Conv2d(1, 24, (2, 8), stride=2), nn.BatchNorm2d(24), whetstone.Activation()),
            *(nn.Conv2d(24, 32, (3, 3)), nn.BatchNorm2d(32), whetstone.Activation()),
            *(nn.Flatten(), nn.Linear(32 * 2 * 5, 3)),
        )

    def forward(self, picture: Tensor) -> Tensor:
        return self.centre + self.spread * self.layers(picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--export", type=Path, help="write the brick to this .spk file")
    options = parser.parse_args()

    data = spk.run(Path(__file__).with_name("walk_data.spk")).outputs
    pictures, truth = (torch.tensor(data[name]).float() for name in ["pictures", "parameters"])
    spread = truth.std(0)

    def loss(found: Tensor, wanted: Tensor) -> Tensor:
        return nn.functional.mse_loss(found / spread, wanted / spread)

    torch.manual_seed(0)
    model = Estimator(truth.mean(0), spread)
    sharpener = whetstone.ScheduledSharpener(model, warm_up=20, duration=15, pause=15)
    whetstone.fit(model, pictures[HELD_OUT:], truth[HELD_OUT:], sharpener, loss, 0.005, 0.1)

    network = whetstone.convert(model, pictures.shape[1:], data["brightest"])
    if options.export:
        network.export(options.export, "k, z and D, from a picture that walk_pictures.spk makes.")
    error = (network.run(pictures[:HELD_OUT]) - truth[:HELD_OUT]).square().mean(0).sqrt()
    print(json.dumps({"error": error.tolist(), "error_of_the_mean": spread.tolist()}))


if __name__ == "__main__":
    main()
