"""The training scripts of examples/learning, at full size, and that of the manual."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spk

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/learning"

needs_fashion = pytest.mark.skipif(
    not Path("/usr/share/datasets/fashion-mnist").is_dir(), reason="needs dataset-fashion-mnist"
)


def train(script, *arguments):
    command = [sys.executable, EXAMPLES / script, *arguments]
    figures = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    print(figures)
    return figures


@needs_fashion
def test_fashion_mnist(tmp_path):
    brick = tmp_path / "fashion.spk"
    figures = train(
        "train_fashion.py", "--baseline", "--export", brick, "--targets", "sim", "loihi"
    )
    accuracy = figures["accuracy"]
    assert figures["images_that_differ"] == {"sim": 0, "loihi": 0}
    assert accuracy["sim"] >= max(0.88, accuracy["unsharpened"] - 0.015)

    (tmp_path / "main.spk").write_text("""
        import "fashion.spk" as model
        input x = value(zeros([1, 28, 28]), max: 15)
        let votes = model.network(x)
        output votes = votes
        output window = [votes.start, votes.steps]
    """)
    assert list(spk.run(tmp_path / "main.spk").outputs["window"]) == [3, 1]


@needs_fashion
def test_the_tiny_model_on_truenorth():
    figures = train("train_fashion.py", "--tiny", "--targets", "truenorth")
    assert figures["images_that_differ"] == {"truenorth": 0}
    assert figures["accuracy"]["truenorth"] > 0.83


def test_ornstein_uhlenbeck():
    figures = train("train_ornstein_uhlenbeck.py")
    for error, of_the_mean in zip(figures["error"], figures["error_of_the_mean"], strict=True):
        assert error < of_the_mean / 3


def test_the_manuals_model(tmp_path):
    manual = (EXAMPLES.parents[1] / "docs/learning.md").read_text()
    training, program = re.findall(r"```(?:python|spk)\n(.*?)```", manual, re.S)
    subprocess.run([sys.executable, "-c", training], cwd=tmp_path, check=True)
    (tmp_path / "main.spk").write_text(program)
    assert spk.run(tmp_path / "main.spk").outputs["inside"] == 1
