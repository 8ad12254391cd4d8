"""Measures the Loihi compiler: how good its mappings are, and how its time grows with size."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from networks import Network, cells, wavefront
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
ROME = ROOT.parent / "shared/data/problems/graphs/rome99.gr"
COMPARTMENTS = 1024

Ids = NDArray[np.int64]
Edges = tuple[Ids, Ids]


def both_ways(a: Ids, b: Ids) -> Edges:
    return np.concatenate([a, b]), np.concatenate([b, a])


def mesh(*shape: int) -> Edges:
    ids = np.arange(np.prod(shape)).reshape(shape)
    ends = [
        np.concatenate([np.delete(ids, end, axis).ravel() for axis in range(len(shape))])
        for end in (0, -1)
    ]
    return both_ways(*ends)


def roads(path: Path) -> Edges:
    arcs = [line.split()[1:3] for line in path.read_text().splitlines() if line.startswith("a")]
    pre, post = np.array(arcs, dtype=np.int64).T - 1
    return pre, post


def lanes(rng: np.random.Generator, side: int) -> Edges:
    """A grid with 35% of its streets closed, which leaves a road map's degree of 2.6."""
    pre, post = mesh(side, side)
    kept = (pre < post) & (rng.random(pre.size) < 0.65)
    return both_ways(pre[kept], post[kept])


def layers(rng: np.random.Generator, depth: int, width: int, fan_in: int) -> Edges:
    post = np.repeat(np.arange(width, depth * width), fan_in)
    return (post // width - 1) * width + rng.integers(0, width, post.size), post


def convolutions(depth: int, side: int) -> Edges:
    ids = np.arange(depth * side * side).reshape(depth, side, side)
    pre = [np.roll(ids[:-1], (x, y), (1, 2)).ravel() for x in (-1, 0, 1) for y in (-1, 0, 1)]
    return np.concatenate(pre), np.tile(ids[1:].ravel(), len(pre))


def shuffled_graphs(rng: np.random.Generator, road_file: Path) -> Iterator[tuple[str, Network]]:
    graphs: dict[str, Callable[[], Edges]] = {
        "mesh 200 x 200": lambda: mesh(200, 200),
        "mesh 32 x 32 x 32": lambda: mesh(32, 32, 32),
        "lanes 250 x 250": lambda: lanes(rng, 250),
        "layers 20 x 800": lambda: layers(rng, 20, 800, fan_in=10),
        "layers 16 x 2000": lambda: layers(rng, 16, 2000, fan_in=10),
        "convolutions 6 x 64 x 64": lambda: convolutions(6, 64),
    }
    if road_file.exists():
        graphs[road_file.name] = lambda: roads(road_file)
    for name, make in graphs.items():
        pre, post = make()
        order = rng.permutation(max(pre.max(), post.max()) + 1)
        neurons = cells(threshold=0, bias=0, initial=np.zeros(order.size, int))
        yield name, Network(neurons, {"pre": order[pre], "post": order[post]}, steps=1)


def compile_tables(network: Network, folder: Path) -> tuple[float, float]:
    """Writes `image.json`. Returns the seconds and the peak gigabytes."""
    network.write(folder)
    command = ["/usr/bin/time", "-f", "%e %M", str(ROOT / "build/bin/spkc"), "--target=loihi"]
    command += [str(ROOT / "examples/from_tables.spk"), "-o", "image.json"]
    command += ["-Dneurons=neurons.csv", "-Dsynapses=synapses.csv"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    seconds, kilobytes = done.stderr.split()[-2:]
    return float(seconds), int(kilobytes) / 1e6


def places_in(image: dict[str, Any]) -> Ids:
    """Each neuron's core, on a board of one chip."""
    places = np.zeros(image["sourceMap"]["chipNeurons"], np.int64)
    for core in image["n2Cores"]:
        places[core["labels"]["neuron"]] = core["address"]["coreId"]
    return places


def traffic(network: Network, places: Ids) -> tuple[int, int]:
    """Messages between cores, and their hops, if each neuron fires once."""
    sender, to = np.unique([network.synapses["pre"], places[network.synapses["post"]]], axis=1)
    start = places[sender]
    hops = abs(start // 16 - to // 16) + abs(start // 4 % 4 - to // 4 % 4)
    return int((start != to).sum()), int(hops.sum())


def print_quality(rng: np.random.Generator, road_file: Path, folder: Path) -> None:
    print("| Network | Cores | Bound | Hops | Hops in order | Messages |")
    for name, network in shuffled_graphs(rng, road_file):
        compile_tables(network, folder)
        places = places_in(json.loads((folder / "image.json").read_text()))
        in_order = np.arange(places.size) // COMPARTMENTS
        messages, hops = traffic(network, places)
        cores = [np.unique(places).size, in_order[-1] + 1]
        row = [*cores, hops, traffic(network, in_order)[1], messages]
        print("|", name, *(f"| {x:,}" for x in row), "|")


def print_growth(scales: list[float], folder: Path) -> None:
    print("| Neurons | Seconds | Peak GB | Image MB |")
    for scale in scales:
        network = wavefront(np.random.default_rng(0), scale)
        seconds, peak = compile_tables(network, folder)
        size = (folder / "image.json").stat().st_size / 1e6
        print(f"| {network.neurons['bias'].size:,} | {seconds} | {peak:.2f} | {size:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["quality", "growth"])
    parser.add_argument("--roads", type=Path, default=ROME, help="a DIMACS graph")
    parser.add_argument("--scales", type=float, nargs="+", default=[0.25, 0.5, 1])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.table == "quality":
            print_quality(np.random.default_rng(0), options.roads, Path(folder))
        else:
            print_growth(options.scales, Path(folder))


if __name__ == "__main__":
    main()
