"""Times the simulator beside Brian2, and checks that both give the same spikes."""

import argparse
import hashlib
import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import brian
import numpy as np
from networks import NETWORKS, Network
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
THREADS = (1, 2)

Result = tuple[float, NDArray[np.int64]]


def run_spk(network: Network, folder: Path, threads: int) -> Result:
    command = [str(ROOT / "build/bin/spkrun"), str(ROOT / "examples/from_tables.spk"), "--json"]
    command += ["-D", f"neurons={folder}/neurons.csv", "-D", f"synapses={folder}/synapses.csv"]
    command += ["--steps", str(network.steps), "--threads", str(threads)]
    if network.runs > 1:
        command += ["--runs", str(network.runs)]
    answer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    counts = np.reshape(answer["outputs"]["counts"], (network.runs, -1)).sum(axis=0)
    return answer["stats"]["run_seconds"], counts


def folder_for(name: str, network: Network) -> Path:
    """Holds the tables and Brian2's projects. Its name changes with whatever they come from."""
    digest = hashlib.sha256(Path(brian.__file__).read_bytes() + str(network.steps).encode())
    for column in [*network.neurons.values(), *network.synapses.values()]:
        digest.update(column.tobytes())
    folder = ROOT / "build/bench" / f"{name}-{digest.hexdigest()[:12]}"
    if not (folder / "written").exists():
        folder.mkdir(parents=True, exist_ok=True)
        network.write(folder)
        (folder / "written").touch()
    return folder


def agree(ours: NDArray[np.int64], theirs: NDArray[np.int64], tolerance: float) -> bool:
    if tolerance == 0:
        return np.array_equal(ours, theirs)
    return bool(abs(ours.sum() - theirs.sum()) <= tolerance * theirs.sum())


def compare(name: str, network: Network, repeats: int) -> bool:
    """Prints the network's row, and returns whether the spikes agree."""
    folder = folder_for(name, network)
    contenders: list[Callable[[], Result]] = [partial(run_spk, network, folder, n) for n in THREADS]
    contenders += [brian.Project(network, n, folder / f"brian-{n}").run for n in THREADS]
    # Taking turns spreads a noisy spell over all of them.
    rounds = [[run() for run in contenders] for _ in range(repeats)]
    seconds = np.min([[result[0] for result in results] for results in rounds], axis=0)
    one, two, *theirs = (counts for _, counts in rounds[0])
    same = agree(one, two, 0) and all(agree(one, peer, network.tolerance) for peer in theirs)
    times = "".join(f"{value:10.3f}" for value in seconds)
    ratio = seconds[2:].min() / seconds[:2].min()
    verdict = "" if same else "  THE SPIKES DIFFER"
    print(f"{name:12}{one.sum():12,}{times}{ratio:8.1f}x{verdict}", flush=True)
    return same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", help=", ".join(NETWORKS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of neurons")
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NETWORKS):
        parser.error(f"there is no network called {min(unknown)}")

    columns = "".join(f"{f'{who} {n}':>10}" for who in ("spk", "Brian2") for n in THREADS)
    print(f"Seconds of simulation on 1 and 2 threads\n{'':12}{'spikes':>12}{columns}{'ratio':>9}")
    verdicts = []
    for name in options.names or NETWORKS:
        network = NETWORKS[name](np.random.default_rng(options.seed), options.scale)
        verdicts.append(compare(name, network, options.repeats))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
