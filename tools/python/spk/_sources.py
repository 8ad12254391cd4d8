"""What can be compiled."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ._data import entries, is_networkx, is_sparse, square_size
from ._options import PathLike


@dataclass(frozen=True)
class Source:
    """A program's text. Messages call it `name`, and its files are looked for beside that."""

    text: str
    name: str = "<program>"
    #: Values for its params. Those given to `compile`, `run` or `load` replace them.
    params: Mapping[str, Any] = field(default_factory=dict, repr=False)


class Graph(Protocol):
    """A NetworkX graph."""

    def adjacency(self) -> Any: ...
    def is_directed(self) -> bool: ...


Compilable = PathLike | Source | Graph


def _is_text(program: str) -> bool:
    return "\n" in program or (" = " in program and not os.path.exists(program))


def opened(
    program: Compilable, params: Mapping[str, Any] | None
) -> tuple[bytes, object, dict[str, Any]]:
    """The path, the content and the params, as the extension takes them."""
    given = dict(params or {})
    if isinstance(program, str) and _is_text(program):
        program = Source(program)
    if isinstance(program, Source):
        return os.fsencode(program.name), program.text, {**program.params, **given}
    if isinstance(program, str | os.PathLike):
        return os.fsencode(program), None, given
    if is_networkx(program):
        return b"<graph>", program, given
    hint = "; for a matrix of weights, use spk.from_scipy" if hasattr(program, "shape") else ""
    raise TypeError(f"cannot compile a {type(program).__name__}{hint}")


_MATRIX_NETWORK = """\
param size: int
param neurons: file
param synapses: file
param inputs: file

population cell[size] {
  threshold: neurons.threshold, decay: neurons.decay, bias: neurons.bias, reset: neurons.reset
  initial: neurons.initial, p: neurons.p, current_decay: neurons.current_decay
}
connect cell[synapses.pre] -> cell[synapses.post] { weight: synapses.weight, delay: synapses.delay }
if inputs != null {
  input stimulus = spikes(inputs.times)
  connect stimulus[inputs.pre] -> cell[inputs.post] { weight: inputs.weight }
}
output counts = count(cell)
"""


def from_scipy(
    weights: Any,
    delays: Any = 1,
    *,
    stimulus: Sequence[ArrayLike] | None = None,
    input_weights: Any = None,
    threshold: ArrayLike = 0,
    decay: ArrayLike = 0,
    bias: ArrayLike = 0,
    reset: ArrayLike = 0,
    initial: ArrayLike = 0,
    p: ArrayLike = 1,
    current_decay: ArrayLike = 1,
) -> Source:
    """The network whose synapse from neuron i to neuron j has the weight `weights[i, j]`.

    Matrices may be sparse or dense. `delays` is one number, or a matrix like `weights`. Each
    setting is one number or one for each neuron. `stimulus` has the steps at which each input line
    fires, and `input_weights` a row for each line. The neurons are `cell`, the input is `stimulus`,
    and the output `counts` has each neuron's number of spikes.
    """
    size = square_size(weights)
    pre, post, weight = entries(weights)
    if not weight.all():
        pre, post, weight = (column[weight != 0] for column in (pre, post, weight))
    if np.shape(delays):
        if np.shape(delays) != (size, size):
            raise ValueError(f"'delays' has the shape {np.shape(delays)}, not {(size, size)}")
        matrix = delays.tocsr() if is_sparse(delays) else np.asarray(delays)
        delays = np.ravel(matrix[pre, post]) if len(pre) else 1

    inputs = None
    if stimulus is not None or input_weights is not None:
        if stimulus is None or np.shape(input_weights) != (len(stimulus), size):
            raise ValueError("'input_weights' needs the shape (lines of 'stimulus', neurons)")
        columns = dict(zip(("pre", "post", "weight"), entries(input_weights), strict=True))
        inputs = {"times": list(stimulus), **columns}

    neurons = {
        "threshold": threshold,
        "decay": decay,
        "bias": bias,
        "reset": reset,
        "initial": initial,
        "p": p,
        "current_decay": current_decay,
    }
    synapses = {"pre": pre, "post": post, "weight": weight, "delay": delays}
    params = {"size": size, "neurons": neurons, "synapses": synapses, "inputs": inputs}
    return Source(_MATRIX_NETWORK, "<matrix>", params)
