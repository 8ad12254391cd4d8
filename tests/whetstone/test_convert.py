"""Converted models against the PyTorch models themselves, and their spikes against both."""

import copy

import pytest
import spk
import torch
from spk import whetstone
from spk.whetstone import Vote
from torch import nn
from torch.nn import functional

TARGETS = ["sim", "loihi", "truenorth"]


def step():
    return whetstone.Activation(sharpness=1)


class Model(nn.Module):
    """A function of the input and of named layers."""

    def __init__(self, function, **layers):
        super().__init__()
        self.function = function
        self.layers = nn.ModuleDict({"step": step(), **layers})

    def forward(self, x):
        return self.function(self.layers, x)


def residual(m, x):
    early = m.step(m.norm(m.first(x)))
    middle = m.step(m.second(early))
    return m.step(m.last_norm(m.third(middle) + early - m.shortcut(x)))


def summed_spikes(m, x):
    early = m.step(m.norm(m.first(x)))
    return m.step(m.last_norm(m.third(early + m.step(m.second(early)))))


def block():
    convolutions = {name: nn.Conv2d(3, 3, 3, padding=1) for name in ["first", "second", "third"]}
    norms = {name: nn.BatchNorm2d(3) for name in ["norm", "last_norm"]}
    return {**convolutions, **norms, "shortcut": nn.Conv2d(3, 3, 1)}


def u_net(m, x):
    fine = m.step(m.norm(m.first(x)))
    coarse = m.step(m.second(functional.max_pool2d(fine, 2)))
    both = torch.cat([fine, functional.interpolate(coarse, scale_factor=2)], dim=1)
    return m.step(m.last_norm(m.joined(both)))


def functions(m, x):
    hidden = m.step(m.conv((x - torch.tensor([1.0, 2.0]).view(2, 1, 1)) / 0.7))
    pooled = functional.dropout(functional.avg_pool2d(hidden, 2, 1), training=m.training)
    wide = torch.cat([pooled.view(pooled.size(0), -1), x.reshape(x.shape[0], -1)], 1)
    return m.step(m.norm(m.linear(-wide)))


# For each, the shape of its input and a function that makes it.
MODELS = {
    "classifier": (
        [7],
        lambda: nn.Sequential(
            *(nn.Linear(7, 9), nn.BatchNorm1d(9), step(), nn.Dropout()),
            *(nn.Linear(9, 12), nn.BatchNorm1d(12), step(), Vote(4)),
        ),
    ),
    "one layer": ([3], lambda: nn.Linear(3, 2)),
    "pooling": (
        [2, 6, 5],
        lambda: nn.Sequential(
            *(nn.Conv2d(2, 3, (3, 2), (2, 1), 1), nn.BatchNorm2d(3), step(), nn.MaxPool2d(2, 2, 1)),
            *(nn.AvgPool2d(2, 1, 1), nn.Flatten(), nn.Linear(45, 5), nn.BatchNorm1d(5), step()),
        ),
    ),
    "normalised before a padded layer": (
        [2, 4, 5],
        lambda: nn.Sequential(nn.BatchNorm2d(2), nn.Conv2d(2, 3, 3, padding="same"), step()),
    ),
    "groups and dilation": (
        [4, 9],
        lambda: nn.Sequential(
            *(nn.Conv1d(4, 6, 3, dilation=2, groups=2, padding=1), nn.BatchNorm1d(6), step()),
            Vote(3),
        ),
    ),
    "three dimensions and a linear head": (
        [1, 3, 4, 2],
        lambda: nn.Sequential(
            *(nn.Conv3d(1, 4, 2), nn.BatchNorm3d(4), step()),
            *(nn.AdaptiveAvgPool3d(1), nn.Flatten(), nn.Linear(4, 2)),
        ),
    ),
    "autoencoder": (
        [1, 4, 6],
        lambda: nn.Sequential(
            *(nn.Flatten(), nn.Linear(24, 24), nn.BatchNorm1d(24), step()),
            nn.Unflatten(1, (4, 2, 3)),
            *(nn.ConvTranspose2d(4, 2, 3, 2, 1, 1, groups=2), nn.BatchNorm2d(2), step()),
            nn.Conv2d(2, 2, 1),
        ),
    ),
    "residual": ([3, 4, 3], lambda: Model(residual, **block())),
    "summed spikes": ([3, 4, 3], lambda: Model(summed_spikes, **block())),
    "u-net": ([3, 4, 2], lambda: Model(u_net, **block(), joined=nn.Conv2d(6, 3, 1))),
    "functions": (
        [2, 3, 4],
        lambda: Model(
            functions, conv=nn.Conv2d(2, 2, 1), linear=nn.Linear(36, 6), norm=nn.BatchNorm1d(6)
        ),
    ),
}


def example(name):
    """A model whose neurons fire for some inputs and not for others, and those inputs."""
    torch.manual_seed(1)
    shape, make = MODELS[name]
    model, inputs = make().double(), torch.randint(-1, 4, [40, *shape]).double()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.normal_()
        for _ in range(50):
            model(inputs)
    return model.eval(), inputs


@pytest.mark.parametrize("name", MODELS)
def test_with_fine_weights_it_is_the_model(name):
    model, inputs = example(name)
    before = copy.deepcopy(model.state_dict())
    network = whetstone.convert(model, inputs.shape[1:], 3, -1, weight_bits=24)
    expected = model(inputs).detach()
    assert len(expected.unique(dim=0)) > 5
    torch.testing.assert_close(network(inputs), expected, atol=1e-5, rtol=0)
    torch.testing.assert_close(model.state_dict(), before, atol=0, rtol=0)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", MODELS)
def test_spikes_give_the_same_answers(name, target):
    model, inputs = example(name)
    network = whetstone.convert(model, inputs.shape[1:], 3, -1, weight_bits=6)
    assert torch.equal(network.run(inputs, target), network(inputs))


def gates(weights, biases):
    layer = nn.Linear(len(weights[0]), len(weights))
    layer.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(biases)})
    return nn.Sequential(layer, step())


@pytest.mark.parametrize("target", TARGETS)
def test_the_step_fires_at_a_half_and_dead_neurons_fit_a_chip(target):
    model = gates([[0.25, 0.25], [0, 0], [0, 0], [1e-30, 0], [0, 1e-30]], [0.0, 0.5, 0.4, 1, -1])
    answers = whetstone.convert(model, [2]).run([[0, 0], [0, 1], [1, 1]], target)
    assert answers.tolist() == [[0, 1, 0, 1, 0], [0, 1, 0, 1, 0], [1, 1, 0, 1, 0]]


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([nn.Conv2d(2, 2, 1), whetstone.Activation(0.5)], "'1' .* sharpness is 0.5"),
        ([nn.Conv2d(2, 2, 1), nn.ReLU()], r"'1' \(ReLU\): it has no spiking form"),
        ([nn.Conv2d(2, 2, 1), nn.Conv2d(2, 2, 1)], "needs an Activation"),
        ([nn.Conv2d(2, 2, 1), nn.MaxPool2d(2), step()], "needs an Activation"),
        ([nn.Conv2d(2, 2, 1), Vote(2)], "must follow an Activation"),
        ([nn.Conv2d(2, 2, 3, padding=1, padding_mode="reflect")], "padding with zeros"),
        ([nn.Conv2d(3, 2, 1)], r"'0' \(Conv2d\): .*channels"),
        ([nn.Linear(4, 2)], "must be flattened"),
        ([nn.Flatten(0)], "with the batch"),
        ([nn.MaxPool2d(3, ceil_mode=True)], "only its kernel_size"),
        ([nn.AdaptiveAvgPool2d(3)], "do not divide"),
        ([nn.Upsample(scale_factor=2, mode="bilinear")], "nearest"),
        ([nn.Upsample(scale_factor=2.2)], "whole factors"),
        ([nn.BatchNorm2d(2, track_running_stats=False)], "no running statistics"),
        ([Model(lambda m, x: x * x)], "by a constant"),
        ([Model(lambda m, x: 1 / x)], "by a constant"),
        ([Model(lambda m, x: functional.max_pool2d(-x, 2))], "must follow an Activation"),
        ([Model(lambda m, x: x + functional.avg_pool2d(x, 4))], "the same shape"),
        ([Model(lambda m, x: x[:, 0])], "no spiking form"),
        ([Model(lambda m, x: (x, x))], "one tensor"),
        ([Model(lambda m, x: x if x.sum() > 0 else -x)], "the same for every input"),
        ([nn.Flatten(), gates([[torch.nan] * 32], [0.0])], "'1.0.weight' is not finite"),
    ],
)
def test_what_has_no_spiking_form_is_refused_by_name(layers, message):
    with pytest.raises(whetstone.ConversionError, match=message):
        whetstone.convert(nn.Sequential(*layers), [2, 4, 4])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([0, 1], "a batch of"),
        ([[0, 0.5]], "not 0.5"),
        ([[2, 0]], "not 2"),
        ([[0, torch.nan]], "nan"),
    ],
)
def test_inputs_are_checked(inputs, message):
    with pytest.raises(ValueError, match=message):
        whetstone.convert(gates([[1.0, 1.0]], [0.0]), [2])(inputs)


def test_an_export_takes_its_name_and_description_as_text(tmp_path):
    network = whetstone.convert(gates([[1.0, 1.0]], [0.0]), [2])
    network.export(tmp_path / 'new/an "or" {é}.spk', "Either.\nassert false")
    (tmp_path / "main.spk").write_text(
        """import 'new/an "or" {é}.spk' as gate\noutput y = gate.network([0, 1])"""
    )
    assert list(spk.run(tmp_path / "main.spk").outputs["y"]) == [1]
    assert len(list((tmp_path / "new").iterdir())) == 2
    with pytest.raises(ValueError, match="must end in .spk"):
        network.export(tmp_path / "model.pt")


def test_no_inputs_have_no_answers():
    network = whetstone.convert(gates([[1.0, 1.0]], [0.0]), [2])
    assert network(torch.zeros(0, 2)).shape == network.run(torch.zeros(0, 2)).shape == (0, 1)
