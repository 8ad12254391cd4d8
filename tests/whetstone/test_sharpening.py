"""The activation, the two policies, and training with them."""

import pytest
import torch
from spk import whetstone
from spk.whetstone import Activation, AdaptiveSharpener, ScheduledSharpener
from torch import nn


class Backwards(nn.Module):
    """Declares its activations in the opposite order to that in which they run."""

    def __init__(self):
        super().__init__()
        self.second, self.first = Activation(), Activation()

    def forward(self, x):
        return self.second(self.first(x))


def history(make, losses):
    """The sharpness of both layers after each step, until the sharpener is done."""
    model = Backwards()
    sharpener, steps, progress = make(model), [], [0]
    for loss in losses:
        sharpener.step(loss)
        progress.append(sharpener.progress)
        if sharpener.done:
            break
        steps.append((round(model.first.sharpness, 3), round(model.second.sharpness, 3)))
    assert progress == sorted(progress)
    return steps


@pytest.mark.parametrize(
    ("sharpness", "expected"),
    [(0, [0, 0.25, 0.375, 0.5, 1]), (0.5, [0, 0, 0.25, 0.5, 1]), (1, [0, 0, 0, 1, 1])],
)
def test_the_ramp_narrows_about_a_half(sharpness, expected):
    restored = Activation()
    restored.load_state_dict(Activation(sharpness).state_dict())
    assert restored(torch.tensor([-1, 0.25, 0.375, 0.5, 2])).tolist() == expected


def test_a_schedule_takes_the_layers_in_the_order_in_which_they_run():
    steps = history(lambda m: ScheduledSharpener(m, warm_up=2, duration=2, pause=1), [0] * 99)
    assert steps == [(0, 0), (0.5, 0), (1, 0), (1, 0), (1, 0.5), (1, 1), (1, 1)]


def test_with_a_steady_loss_a_layer_takes_five_epochs():
    rising = [0.25, 0.5, 0.75, 0.876, 1]
    expected = [(0, 0)] * 9 + [(s, 0) for s in rising] + [(1, s) for s in rising]
    assert history(AdaptiveSharpener, [1] * 99) == expected


@pytest.mark.parametrize(
    ("losses", "expected"),
    [
        ([1, 1.14, 1.3], [0.25, 0.5, 0.75]),  # Each rise is below 15%.
        ([1, 2, 1.5, 1.1], [0.25, 0.25, 0.25, 0.5]),  # It recovers.
        ([1, 2, 1.5, 1.499], [0.25, 0.25, 0.25, 0.5]),  # It stalls.
    ],
)
def test_a_rise_of_the_loss_pauses_it(losses, expected):
    steps = history(lambda m: AdaptiveSharpener(m, warm_up=1), losses)
    assert [first for first, _ in steps] == expected


def test_a_checkpoint_resumes_a_pause():
    model = Backwards()
    saved, restored = AdaptiveSharpener(model, warm_up=1), AdaptiveSharpener(model)
    saved.step(1)
    restored.load_state_dict(saved.state_dict())
    restored.step(2)
    assert model.first.sharpness == 0.25
    restored.step(1)
    assert model.first.sharpness == 0.5


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="no whetstone.Activation"):
        ScheduledSharpener(nn.Sequential(nn.ReLU()))
    with pytest.raises(ValueError, match="diverged"):
        AdaptiveSharpener(Backwards()).step(float("nan"))
    with pytest.raises(ValueError, match="groups of 4"):
        whetstone.Vote(4)(torch.zeros(1, 6))


def layer(inputs, outputs):
    return nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), Activation())


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.inner = layer(width, width)
        self.back = nn.Sequential(nn.Linear(width, width), nn.BatchNorm1d(width))
        self.fire = Activation()

    def forward(self, x):
        return self.fire(x + self.back(self.inner(x)))


@pytest.mark.parametrize("policy", [ScheduledSharpener, AdaptiveSharpener])
def test_a_residual_classifier_learns_a_ring(policy):
    torch.manual_seed(0)
    points = torch.randint(-15, 16, [10_000, 2])
    inside = (points.square().sum(1) < 150).long()
    model = nn.Sequential(layer(2, 48), Residual(48), layer(48, 16), whetstone.Vote(8))
    whetstone.fit(
        model, points[500:], inside[500:], policy(model), learning_rate=0.02, batch_size=400
    )
    votes = whetstone.convert(model, [2], 15, -15).run(points[:500])
    assert (votes.argmax(1) == inside[:500]).float().mean() > 0.95


def test_an_autoencoder_squeezes_bars_through_a_few_spikes():
    torch.manual_seed(0)
    rows, columns = torch.eye(4)[torch.randint(4, [2, 2000])]
    images = torch.maximum(rows[:, :, None], columns[:, None, :]).flatten(1)
    encoder = nn.Sequential(layer(16, 32), layer(32, 8))
    decoder = nn.Sequential(layer(8, 32), layer(32, 16))
    model = nn.Sequential(encoder, decoder)
    sharpener = AdaptiveSharpener(model)
    whetstone.fit(model, images, images, sharpener, nn.functional.mse_loss, 0.01, batch_size=32)
    code = whetstone.convert(encoder, [16]).run(images[:100])
    assert (whetstone.convert(decoder, [8]).run(code) == images[:100]).float().mean() > 0.97
