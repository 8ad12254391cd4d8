"""Times shortest paths beside SciPy and NetworkX, and checks that all give the same distances."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import scipy
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
SPKRUN = Path(os.environ.get("SPK_BIN", ROOT / "build/bin")) / "spkrun"

Integers = NDArray[np.int64]
Edges = tuple[Integers, Integers]


def grid(size: int, _: np.random.Generator) -> Edges:
    side = round(size**0.5)
    cell = np.arange(side * side).reshape(side, side)
    return np.append(cell[:, :-1], cell[:-1]), np.append(cell[:, 1:], cell[1:])


def small_world(size: int, random: np.random.Generator) -> Edges:
    """A ring with four neighbours each, and a tenth of its edges moved."""
    tail = np.repeat(np.arange(size), 2)
    moved = random.random(tail.size) < 0.1
    reach = np.where(moved, random.integers(1, size, tail.size), np.tile([1, 2], size))
    return tail, (tail + reach) % size


def write_graph(path: Path, edges: Edges, longest: int, random: np.random.Generator) -> None:
    """As Matrix Market, the format that SciPy reads fastest. It would add up repeated edges."""
    low, high = np.minimum(*edges), np.maximum(*edges)
    size = int(high.max()) + 1
    rows, columns = np.divmod(np.unique(high * size + low), size)
    lengths = random.integers(1, longest + 1, rows.size)
    matrix = scipy.sparse.coo_array((lengths, (rows, columns)), shape=(size, size))
    scipy.io.mmwrite(path, matrix, symmetry="symmetric")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_spk(path: Path) -> tuple[list[float], Any]:
    """The seconds of the run and of the whole command, which also prints every distance."""
    command = [str(SPKRUN), str(ROOT / "examples/shortest_path.spk"), f"-Dgraph={path}", "--json"]
    with tempfile.TemporaryFile() as printed:
        whole, _ = timed(partial(subprocess.run, command, check=True, stdout=printed))
        printed.seek(0)
        answer = json.load(printed)
    distance = np.array(answer["outputs"]["distance"], dtype=float)
    return [answer["stats"]["run_seconds"], whole], np.nan_to_num(distance, nan=np.inf)


def run_scipy(path: Path) -> tuple[list[float], Any]:
    """The seconds of Dijkstra alone and with reading. Starting Python is not counted."""
    reading, matrix = timed(lambda: scipy.io.mmread(path, spmatrix=False).tocsr().astype(float))
    solving, distance = timed(partial(scipy.sparse.csgraph.dijkstra, matrix, indices=0))
    return [solving, reading + solving], distance


def run_networkx(path: Path) -> tuple[float, Any]:
    graph = nx.from_scipy_sparse_array(scipy.sparse.tril(scipy.io.mmread(path, spmatrix=False)))
    seconds, found = timed(partial(nx.single_source_dijkstra_path_length, graph, 0))
    return seconds, [found.get(vertex, np.inf) for vertex in range(len(graph))]


def compare(name: str, path: Path, repeats: int, with_networkx: bool) -> bool:
    """Prints the graph's row, and returns whether the distances agree."""
    # Taking turns spreads a noisy spell over both.
    rounds = [(run_spk(path), run_scipy(path)) for _ in range(repeats)]
    run, whole = np.min([ours[0] for ours, _ in rounds], axis=0)
    dijkstra, read_and_solve = np.min([theirs[0] for _, theirs in rounds], axis=0)
    (_, distance), (_, expected) = rounds[0]
    agree = np.array_equal(distance, expected)
    networkx = ""
    if with_networkx:
        seconds, expected = run_networkx(path)
        agree &= np.array_equal(distance, expected)
        networkx = f"{seconds:.2f} s ({seconds / run:.0f}×)"
    print(
        f"| {name} | {run:.3f} s | {dijkstra:.3f} s ({dijkstra / run:.1f}×) | {networkx} "
        f"| {whole:.2f} s | {read_and_solve:.2f} s ({read_and_solve / whole:.2f}×) |"
        + ("" if agree else " THE DISTANCES DIFFER"),
        flush=True,
    )
    return agree


def main() -> int:
    shapes = {"grid": grid, "small_world": small_world}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=shapes, default=list(shapes))
    parser.add_argument("--vertices", type=int, default=1_000_000)
    parser.add_argument("--longest", type=int, nargs="+", default=[1, 9, 1000])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--skip-networkx", action="store_true")
    options = parser.parse_args()

    print("| Graph | spk run | SciPy Dijkstra | NetworkX | spk command | SciPy read and solve |")
    print("|---|---|---|---|---|---|")
    agree = True
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "graph.mtx"
        for shape in options.shapes:
            for longest in options.longest:
                random = np.random.default_rng(1)
                write_graph(path, shapes[shape](options.vertices, random), longest, random)
                name = f"{shape}, lengths to {longest}"
                agree &= compare(name, path, options.repeats, not options.skip_networkx)
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
