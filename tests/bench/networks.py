"""The benchmark networks, as the tables that examples/from_tables.spk reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = dict[str, NDArray[Any]]
#: The seconds that a simulation took, and each neuron's spikes.
Result = tuple[float, NDArray[np.int64]]


@dataclass(frozen=True)
class Network:
    neurons: Table
    synapses: Table
    steps: int
    runs: int = 1
    #: How far a peer's total of spikes may differ. At 0, each neuron's count must be the same.
    tolerance: float = 0

    def write(self, folder: Path) -> None:
        for name, table in (("neurons", self.neurons), ("synapses", self.synapses)):
            with (folder / f"{name}.csv").open("w") as file:
                file.write(",".join(table) + "\n")
                row = ",".join(["{}"] * len(table)) + "\n"
                file.writelines(map(row.format, *(column.tolist() for column in table.values())))


def cells(threshold: int, bias: int, initial: NDArray[Any]) -> Table:
    shared = {"threshold": threshold, "decay": 0, "bias": bias}
    return {name: np.full(initial.size, x) for name, x in shared.items()} | {"initial": initial}


def balanced(rng: np.random.Generator, size: int, fan_out: int, steps: int) -> Network:
    """Four neurons in five excite and the rest inhibit; about 1.5% fire at each step."""
    shape = (size, fan_out)
    pre = np.broadcast_to(np.arange(size)[:, None], shape)
    excites = pre < 0.8 * size
    synapses = {
        "pre": pre,
        "post": np.sort((pre + rng.integers(1, size, shape)) % size, axis=1),
        "weight": np.where(excites, rng.integers(1, 3, shape), rng.integers(-7, -4, shape)),
        "delay": rng.integers(1, 17, shape),
    }
    neurons = cells(threshold=63, bias=1, initial=rng.integers(0, 64, size))
    return Network(neurons, {name: column.ravel() for name, column in synapses.items()}, steps)


def busy(rng: np.random.Generator, scale: float) -> Network:
    return balanced(rng, round(100_000 * scale), fan_out=100, steps=1_000)


def small(rng: np.random.Generator, scale: float) -> Network:
    return balanced(rng, round(4_000 * scale), fan_out=80, steps=10_000)


def wavefront(rng: np.random.Generator, scale: float) -> Network:
    """A wave crosses a grid from one corner. Each neuron fires once, and then inhibits itself."""
    side = round(1_000 * scale**0.5)
    moves = np.array([-side, -1, 0, 1, side])
    pre = np.repeat(np.arange(side * side), moves.size)
    post = pre + np.tile(moves, side * side)
    in_line = (pre // side == post // side) | (pre % side == post % side)
    exists = in_line & (post >= 0) & (post < side * side)
    pre, post = pre[exists], post[exists]
    synapses = {
        "pre": pre,
        "post": post,
        "weight": np.where(pre == post, -100, 1),
        "delay": np.where(pre == post, 1, rng.integers(1, 10, pre.size)),
    }
    initial = (np.arange(side * side) == 0).astype(int)
    return Network(cells(threshold=0, bias=0, initial=initial), synapses, round(5.3 * side))


def long(rng: np.random.Generator, scale: float) -> Network:
    """Spikes chase each other round a small ring, so the cost of a step is what counts."""
    size = round(500 * scale)
    pre = np.repeat(np.arange(size), 4)
    hop = np.tile([1, 7, 31, 101], size)
    synapses = {
        "pre": pre,
        "post": (pre + hop) % size,
        "weight": np.where(hop == 1, 32, rng.choice([-2, -1, 1, 2], pre.size)),
        "delay": rng.integers(1, 4, pre.size),
    }
    initial = np.zeros(size, int)
    initial[np.linspace(0, size, round(30 * scale), endpoint=False, dtype=int)] = 16
    return Network(cells(threshold=15, bias=0, initial=initial), synapses, 1_000_000)


def fractional(rng: np.random.Generator, scale: float) -> Network:
    """`busy` with decay, and weights that no integer holds. Peers sum in another order."""
    whole = busy(rng, scale)
    weight = whole.synapses["weight"]
    return replace(
        whole,
        neurons=whole.neurons | {"decay": np.full(whole.neurons["decay"].size, 0.002)},
        synapses=whole.synapses
        | {"weight": (weight * rng.uniform(0.9, 1.1, weight.size)).round(6)},
        tolerance=0.01,
    )


def stochastic(rng: np.random.Generator, scale: float) -> Network:
    """Many runs of a small network that fires by chance. Peers have other draws."""
    size = round(200 * scale)
    certain = balanced(rng, size, fan_out=10, steps=1_000)
    neurons = certain.neurons | {"p": np.full(size, 0.25)}
    return replace(certain, neurons=neurons, runs=1_000, tolerance=0.01)


NETWORKS: dict[str, Callable[[np.random.Generator, float], Network]] = {
    make.__name__: make for make in (busy, small, wavefront, long, fractional, stochastic)
}
