"""Times the simulator beside others, and checks that all give the same spikes."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import brian
import numpy as np
import peers
from networks import NETWORKS, Network, Result
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("SPK_BIN", ROOT / "build/bin"))
THREADS = (1, 2)
#: The numbers of threads that each peer is tried on.
PEERS = {"Brian2": THREADS, "NEST": THREADS, "SuperNeuroMAT": (1,)}


def run_spk(network: Network, folder: Path, threads: int) -> Result:
    command = [str(PROGRAMS / "spkrun"), str(ROOT / "examples/from_tables.spk"), "--json"]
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


def contender(
    peer: str, network: Network, threads: int, folder: Path
) -> Callable[[], Result] | None:
    """None if the peer cannot express the network. Those that take long to set up run just once."""
    if peer == "Brian2":
        return brian.Project(network, threads, folder / f"brian-{threads}").run
    suits, run = {
        "NEST": (peers.suits_nest, peers.run_nest),
        "SuperNeuroMAT": (peers.suits_superneuromat, peers.run_superneuromat),
    }[peer]
    return cache(partial(run, network, threads)) if suits(network) else None


def compare(name: str, network: Network, names: list[str], repeats: int) -> bool:
    """Prints the network's row, and returns whether the spikes agree."""
    folder = folder_for(name, network)
    runs = {("spk", n): partial(run_spk, network, folder, n) for n in THREADS} | {
        (peer, n): contender(peer, network, n, folder) for peer in names for n in PEERS[peer]
    }
    # Taking turns spreads a noisy spell over all of them.
    rounds = [{key: run() for key, run in runs.items() if run} for _ in range(repeats)]
    seconds = {key: min(results[key][0] for results in rounds) for key in rounds[0]}
    ours = rounds[0]["spk", 1][1]
    same = all(
        agree(ours, counts, 0 if who == "spk" else network.tolerance)
        for (who, _), (_, counts) in rounds[0].items()
    )
    best = min(seconds["spk", n] for n in THREADS)
    cells = [name, f"{ours.sum():,}", *(f"{seconds['spk', n]:.3g}" for n in THREADS)]
    for peer in names:
        times = [seconds[peer, n] for n in PEERS[peer] if runs[peer, n]]
        shown = [*(f"{time:.3g}" for time in times), f"{min(times) / best:.1f}×"] if times else []
        cells += shown or [""] * (len(PEERS[peer]) + 1)
    print(f"| {' | '.join(cells)} |{'' if same else ' THE SPIKES DIFFER'}", flush=True)
    return same


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NETWORK", help=", ".join(NETWORKS))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["Brian2"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of neurons")
    parser.add_argument("--length", type=float, default=1, help="multiplies the number of steps")
    parser.add_argument("--repeats", type=int, default=3, help="the best time counts")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NETWORKS):
        parser.error(f"there is no network called {min(unknown)}")

    columns = ["Network", "Spikes", *(f"spk, {n}" for n in THREADS)]
    for peer in options.peers:
        columns += [*(f"{peer}, {n}" for n in PEERS[peer]), "Ratio"]
    print(f"Seconds of simulation, by number of threads\n| {' | '.join(columns)} |")
    verdicts = []
    for name in options.names or NETWORKS:
        network = NETWORKS[name](np.random.default_rng(options.seed), options.scale)
        network = replace(network, steps=round(network.steps * options.length))
        verdicts.append(compare(name, network, options.peers, options.repeats))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
