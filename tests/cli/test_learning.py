"""The programs in examples/learning, which need no PyTorch."""

import json

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from tools import EXAMPLES, TARGETS

LEARNING = EXAMPLES / "learning"
FASHION = LEARNING / "fashion.spk"
DRAGONFLY = LEARNING / "dragonfly.spk"
CONTEXT = LEARNING / "context.spk"
SPRING = LEARNING / "ornstein_uhlenbeck.spk"

# As the data set labels the images of clothes.npy.
LABELS = np.array([9, 2, 1, 1, 6, 1, 4, 6, 5, 7, 4, 5])


def fashion_votes(images):
    stored = json.loads((LEARNING / "models/fashion.weights.json").read_text())
    weights, thresholds = stored["weights"], stored["thresholds"]
    x = np.round(images / 17)[..., None]
    for name, stride in [("layer1", 4), ("layer2", 2)]:
        kernel = np.array(weights[name])
        windows = sliding_window_view(x, kernel.shape[:2], axis=(1, 2))[:, ::stride, ::stride]
        x = np.einsum("nrcihw,hwio->nrco", windows, kernel) > thresholds[name]
    x = x.transpose(0, 3, 1, 2).reshape(len(x), -1) @ np.array(weights["layer3"])
    return (x > thresholds["layer3"]).reshape(len(x), 10, -1).sum(axis=2)


@pytest.mark.parametrize("target", TARGETS)
def test_the_shipped_classifier(spk, target):
    result = spk.run(FASHION, f"--target={target}")
    votes = np.array(result["outputs"]["votes"])
    assert np.array_equal(votes, fashion_votes(np.load(LEARNING / "clothes.npy")))
    assert sum(votes.argmax(axis=1) == LABELS) >= 10
    assert result["outputs"]["kinds"][:3] == ["boot", "pullover", "trousers"]
    assert result["stats"]["steps"] == len(votes) * (1 + 3), "the input, and each layer"


def test_the_classifier_takes_one_image_as_a_table_and_refuses_others(spk):
    image = np.load(LEARNING / "clothes.npy")[2]
    for name, table in {"one": image, "scaled": image / 255, "cut": image[:20]}.items():
        np.savetxt(spk.folder / f"{name}.csv", table, "%g", ",")
    assert spk.outputs(FASHION, images="one.csv")["kinds"] == ["trousers"]
    assert "whole numbers from 0 to 255" in spk.error(FASHION, images="scaled.csv")
    assert "[20, 28]" in spk.error(FASHION, images="cut.csv")


@pytest.mark.parametrize("truth", [(1.2, 0.25, 0.4), (0.7, -0.3, 0.6), (1.3, -0.3, 0.6)])
def test_the_network_recovers_a_walks_parameters(spk, truth):
    found = spk.outputs(SPRING, **dict(zip("kzD", truth, strict=True)))
    # Two standard errors, as measured on held-out walks.
    assert np.all(np.abs([found[name] for name in "kzD"] - np.array(truth)) < [0.16, 0.16, 0.065])


def test_parameters_that_it_was_not_trained_on_are_refused(spk):
    assert "the network knows" in spk.error(SPRING, k=3)


@pytest.mark.parametrize(
    ("target", "prey", "velocity", "speed"),
    [
        *[(target, [0, 10], [1, 0], 2) for target in TARGETS],
        ("sim", [-8, -3], [0.5, -1.5], 2.5),
        ("sim", [6, 0], [-0.3, -1], 1.6),
    ],
)
def test_the_dragonfly_beats_pure_pursuit(spk, target, prey, velocity, speed):
    result = spk.outputs(DRAGONFLY, f"--target={target}", prey=prey, velocity=velocity, speed=speed)
    away, advantage = np.dot(prey, velocity), speed**2 - np.dot(velocity, velocity)
    pursuit = (speed * np.linalg.norm(prey) + away) / advantage
    straight = (away + np.sqrt(away**2 + advantage * np.dot(prey, prey))) / advantage
    assert result["pursuit"] == pytest.approx(pursuit, rel=0.02)
    assert 0.98 * straight < result["interception"] < (straight + pursuit) / 2


def test_faster_prey_escapes(spk):
    assert spk.outputs(DRAGONFLY, speed=0.9, patience=10) == {"interception": None, "pursuit": None}


@pytest.mark.parametrize(("cues", "contexts"), [(8, 2), (1, 2), (20, 5)])
def test_context_lets_opposite_answers_be_learnt(spk, cues, contexts):
    result = spk.outputs(CONTEXT, cues=cues, contexts=contexts)
    assert result["recall"] == [1] * contexts
    assert np.mean(result["blind_recall"]) == pytest.approx(1 / contexts)


def test_without_lessons_nothing_is_recalled(spk):
    assert spk.outputs(CONTEXT, lessons=0)["recall"] == [0, 0]
