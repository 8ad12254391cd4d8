"""A converted model: it runs in PyTorch and on spk's targets, and exports as a brick."""

import json
import os
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import spk
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from .circuit import Circuit, Signal, channels_first

FORMAT_VERSION = 1
_SAMPLES_AT_ONCE = 256

_MODULE = """\
{description}

import std.learn

let _stored = read_json({weights})
assert _stored.version == {version}, "the weights are in another format: export the model again"

## Takes whole numbers from {low} to {high}, of shape {given}, and gives the shape {gives}.
brick network(x: current) {{
  assert x.shape == {given} and {low} <= x.min and x.max <= {high},
    format("the model takes {given} from {low} to {high}, not {{}} from {{}} to {{}}",
      x.shape, x.min, x.max)
{body}
}}
"""

_STREAM = """\
import std.learn
import "model.spk" as model
output y = learn.stream(model.network, read_array("inputs.npy"), min: {}, max: {})
"""


class SpikingNetwork:
    """What `convert` gives. Its inputs and outputs have the model's shapes, batch included."""

    def __init__(self, circuit: Circuit, output: Signal) -> None:
        self._circuit = circuit
        self._output = output

    def __call__(self, inputs: Tensor | ArrayLike) -> Tensor:
        """The answers that the spikes will give, worked out in PyTorch."""
        batches = torch.split(self._checked(inputs), _SAMPLES_AT_ONCE)
        return torch.cat([self._answer(batch) for batch in batches])

    def run(self, inputs: Tensor | ArrayLike, target: str = "sim") -> Tensor:
        """Compiles the network once for a target, and gives its spikes' answer to each input."""
        samples = self._checked(inputs)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            self.export(folder / "model.spk")
            np.save(folder / "inputs.npy", samples.long().numpy())
            (folder / "main.spk").write_text(_STREAM.format(*self._circuit.input_range))
            answers = spk.run(folder / "main.spk", target=target).outputs["y"]
        return torch.from_numpy(np.array(answers, float)).reshape(-1, *self._output.shape)

    def export(self, path: str | os.PathLike[str], description: str = "") -> None:
        """Writes NAME.spk, a module with the brick `network`, and NAME.weights.json beside it."""
        module = Path(path)
        if module.suffix != ".spk":
            raise ValueError(f"the file's name must end in .spk: '{module}'")
        weights = module.with_suffix(".weights.json")
        stored = {"version": FORMAT_VERSION, **self._circuit.tables}
        files = {
            weights: json.dumps(stored, separators=(",", ":")) + "\n",
            module: self._source(weights.name, description),
        }
        module.parent.mkdir(parents=True, exist_ok=True)
        # Neither file replaces an older one until both are written.
        with tempfile.TemporaryDirectory(dir=module.parent) as scratch:
            for file, text in files.items():
                Path(scratch, file.name).write_text(text, encoding="utf-8")
            for file in files:
                Path(scratch, file.name).replace(file)

    def _source(self, weights: str, description: str) -> str:
        circuit, output = self._circuit, self._output
        lines = [f"let {table} = _stored.{table}" for table in circuit.tables]
        lines += [f"let {signal.name} = {signal.source}" for signal in circuit.signals]
        answer = channels_first(output.name, output.shape)
        lines.append(f"output y = {'readout ' if output.is_readout else ''}{answer}")
        about = f"{description} Exported by spk.whetstone.".split()
        return _MODULE.format(
            description=textwrap.indent(textwrap.fill(" ".join(about), 97), "## "),
            weights=json.dumps(weights, ensure_ascii=False),
            version=FORMAT_VERSION,
            low=circuit.input_range[0],
            high=circuit.input_range[1],
            given=list(circuit.input.shape),
            gives=list(output.shape),
            body="\n".join(map(_statement, lines)),
        )

    def _checked(self, inputs: Tensor | ArrayLike) -> Tensor:
        samples = torch.as_tensor(inputs).detach().cpu().double()
        shape, (low, high) = self._circuit.input.shape, self._circuit.input_range
        if samples.shape[1:] != shape:
            raise ValueError(f"expected a batch of {list(shape)}, not {list(samples.shape)}")
        wrong = samples[samples != samples.round().clamp(low, high)]
        if len(wrong):
            raise ValueError(f"inputs are whole numbers from {low} to {high}, not {wrong[0]:g}")
        return samples

    def _answer(self, samples: Tensor) -> Tensor:
        first, *others = self._circuit.signals
        values = {first: samples}
        for signal in others:
            values[signal] = signal.compute(*[values[x] for x in signal.inputs])
        return values[self._output]


def _statement(line: str) -> str:
    """Indents it, and breaks it after commas if it is long."""
    rows = [" "]
    for piece in line.replace(", ", ",\n").splitlines():
        if len(rows[-1]) + len(piece) >= 100:
            rows.append("   ")
        rows[-1] += f" {piece}"
    return "\n".join(rows)
