"""Times the Fugu back end beside Fugu's own simulator, and checks that their spikes are the same.

Run it with PYTHONPATH=build/python, in a Python that has Sandia's Fugu.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np
from fugu import Scaffold, bricks
from fugu.backends import snn_Backend
from spk.fugu import SimBackend


def fed(spikes: Any, brick: Any, **input_options: Any) -> Any:
    scaffold = Scaffold()
    scaffold.add_brick(bricks.Vector_Input(spikes, coding="Raster", **input_options), "input")
    scaffold.add_brick(brick, input_nodes=[(0, 0)], output=True)
    scaffold.lay_bricks()
    return scaffold


def shortest_paths(side: int) -> Any:
    roads = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)).to_directed()
    rng = np.random.default_rng(0)
    for edge in roads.edges.values():
        edge["weight"] = int(rng.integers(1, 10))
    return fed(np.arange(len(roads)) == 0, bricks.SimpleGraphTraversal(roads))


def increasing_subsequence(length: int) -> Any:
    times = np.random.default_rng(0).integers(0, 500, length)
    return fed(np.eye(500)[times], bricks.LIS(length), time_dimension=True)


def timed(backend: Any, scaffold: Any, steps: int) -> tuple[float, float, Any]:
    start = time.perf_counter()
    backend.compile(scaffold)
    compiled = time.perf_counter()
    spikes = backend.run(steps)
    return compiled - start, time.perf_counter() - compiled, spikes.to_numpy(np.int64)


CASES: dict[str, tuple[Callable[[], Any], int]] = {
    "paths": (lambda: shortest_paths(20), 300),
    "subsequence": (lambda: increasing_subsequence(30), 510),
}


def main() -> None:
    for name in sys.argv[1:] or CASES:
        build, steps = CASES[name]
        scaffold = build()
        *theirs, expected = timed(snn_Backend(), scaffold, steps)
        *ours, spikes = sorted(
            (timed(SimBackend(), scaffold, steps) for _ in range(5)), key=lambda it: it[0] + it[1]
        )[2]
        assert len(spikes) > 0 and np.array_equal(spikes, expected)
        graph = scaffold.graph
        print(f"{name}: {len(graph)} neurons, {graph.number_of_edges()} synapses, {steps} steps")
        for phase, slow, fast in zip(
            ("compile", "run", "both"), (*theirs, sum(theirs)), (*ours, sum(ours)), strict=True
        ):
            print(
                f"  {phase:8} Fugu {slow:8.3f} s   spk {fast * 1000:7.2f} ms   {slow / fast:7,.0f}x"
            )


if __name__ == "__main__":
    main()
