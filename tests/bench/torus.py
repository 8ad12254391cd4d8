"""Times examples/torus.spk beside the same network in Brian2, and beside a plain walker loop."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import brian
import numpy as np
from engine import PROGRAMS, ROOT, THREADS, agree, folder_for
from networks import Network, Result

#: The names of a neuron's settings in Network and in the node-link form.
SETTINGS = {
    "threshold": "threshold",
    "decay": "decay",
    "bias": "bias",
    "reset": "reset_voltage",
    "initial": "potential",
    "p": "p",
}

Case = dict[str, int]


def call_spk(program: str, case: Case, *options: str) -> Any:
    command = [str(PROGRAMS / program), str(ROOT / "examples/torus.spk"), *options]
    command += [f"-D{name}={value}" for name, value in case.items()]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def export(case: Case, steps: int) -> Network:
    graph = call_spk("spkc", case, "--emit=networkx")
    nodes, links = graph["nodes"], graph["links"]
    number = {node["id"]: index for index, node in enumerate(nodes)}
    neurons = {name: np.array([node[key] for node in nodes]) for name, key in SETTINGS.items()}
    synapses = {
        "pre": np.array([number[link["source"]] for link in links]),
        "post": np.array([number[link["target"]] for link in links]),
        "weight": np.array([link["weight"] for link in links]),
        "delay": np.array([link["delay"] for link in links]),
    }
    return Network(neurons, synapses, steps)


def run_spk(case: Case, threads: int) -> Result:
    answer = call_spk("spkrun", case, "--json", f"--threads={threads}")
    return answer["stats"]["run_seconds"], np.array(answer["outputs"]["density"])


def run_loop(program: Path, case: Case, threads: int) -> Result:
    command = [str(program), *map(str, case.values())]
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout
    seconds, *density = printed.split()
    return float(seconds), np.array([int(count) for count in density])


def build_loop(folder: Path) -> Path:
    source, program = Path(__file__).with_name("walkers.cpp"), folder / "walkers"
    subprocess.run(["g++", "-O3", "-march=native", "-fopenmp", source, "-o", program], check=True)
    return program


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=30)
    parser.add_argument("--walkers", type=int, default=600)
    parser.add_argument("--moves", type=int, default=152)
    parser.add_argument("--repeats", type=int, default=5, help="the best time counts")
    options = parser.parse_args()
    case = {"size": options.size, "walkers": options.walkers, "moves": options.moves}

    stats = call_spk("spkrun", case, "--json")["stats"]
    network = export(case, stats["steps"])
    folder = folder_for("torus", network)
    loop = build_loop(folder)
    contenders: dict[str, list[Callable[[], Result]]] = {
        "spk": [partial(run_spk, case, n) for n in THREADS],
        "Brian2": [brian.Project(network, n, folder / f"brian-{n}").run for n in THREADS],
        "C++ loop": [partial(run_loop, loop, case, n) for n in THREADS],
    }
    # Taking turns spreads a noisy spell over all of them.
    rounds = [
        {name: [run() for run in runs] for name, runs in contenders.items()}
        for _ in range(options.repeats)
    ]
    seconds = {
        name: np.min([[result[0] for result in results[name]] for results in rounds], axis=0)
        for name in contenders
    }
    print(f"{stats['steps']:,} steps, {stats['spikes']:,} spikes. Milliseconds on 1 and 2 threads:")
    for name, times in seconds.items():
        columns = "".join(f"{1000 * time:10.2f}" for time in times)
        print(f"{name:10}{columns}{times.min() / seconds['spk'].min():10.3g}x spk's time")

    # Brian2 draws its own coins, so its walk may be a few moves short when the steps are up.
    totals = {name: results[0][1].sum() for name, results in rounds[0].items()}
    same = agree(np.array(stats["spikes"]), totals["Brian2"], tolerance=0.1)
    if not (same and totals["spk"] == totals["C++ loop"] == options.walkers):
        print(f"THE WALKS DIFFER: {totals}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
