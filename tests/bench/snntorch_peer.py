"""Runs NIR files in snnTorch and in spk on the same random spikes, and compares counts and times.

Each node becomes a torch or snnTorch module here. snnTorch's own importer cannot serve: it gives
IF neurons a leak, and has no SumPool2d.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nir
import numpy as np
import snntorch
import torch

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("SPK_BIN", ROOT / "build/bin"))
DT = 1e-4

Step = Callable[[Any], Any]


def tensor(values: Any) -> Any:
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def shared(values: Any) -> Any:
    """One number if all are equal, which is the faster form."""
    return tensor(values.flat[0] if np.all(values == values.flat[0]) else values)


def neurons(node: Any) -> Step:
    options = {
        "threshold": shared(node.v_threshold),
        "reset_mechanism": "zero",
        "reset_delay": False,
    }
    if isinstance(node, nir.IF):
        gain, bias = node.r, 0 * node.r
        module = snntorch.Leaky(beta=1.0, **options)
    elif isinstance(node, nir.LIF):
        gain, bias = node.r * DT / node.tau, node.v_leak * DT / node.tau
        module = snntorch.Leaky(beta=shared(1 - DT / node.tau), **options)
    else:
        gain, bias = node.w_in * DT / node.tau_syn * node.r * DT / node.tau_mem, node.v_leak
        alpha, beta = shared(1 - DT / node.tau_syn), shared(1 - DT / node.tau_mem)
        module = snntorch.Synaptic(alpha=alpha, beta=beta, **options)
    if np.allclose(gain, 1) and not bias.any():
        return lambda x: module(x)[0]
    scale, offset = tensor(gain), tensor(bias)
    return lambda x: module(x * scale + offset)[0]


def module_for(node: Any) -> Step:
    functional = torch.nn.functional
    if isinstance(node, nir.Output):
        return lambda x: x
    if isinstance(node, nir.Flatten):
        return lambda x: x.flatten(1)
    if isinstance(node, nir.SumPool2d):
        window = [tuple(map(int, x)) for x in (node.kernel_size, node.stride, node.padding)]
        return lambda x: functional.avg_pool2d(x, *window, divisor_override=1)
    if not hasattr(node, "weight"):
        return neurons(node)
    weight, bias = tensor(node.weight), tensor(node.bias) if hasattr(node, "bias") else None
    if isinstance(node, nir.Conv2d):
        window = [tuple(map(int, x)) for x in (node.stride, node.padding, node.dilation)]
        return lambda x: functional.conv2d(x, weight, bias, *window)
    return lambda x: functional.linear(x, weight, bias)


def run_snntorch(graph: Any, stimulus: Any) -> tuple[dict[str, int], float]:
    """The spikes of each layer, and the seconds. `stimulus` has axes of step and batch first."""
    order = list(graph.inputs)
    for name in order:
        order += [to for source, to in graph.edges if source == name and to not in order]
    sources = {name: [a for a, b in graph.edges if b == name] for name in order[1:]}
    modules = {name: module_for(graph.nodes[name]) for name in sources}
    kept: dict[str, list[Any]] = {n: [] for n in sources if hasattr(graph.nodes[n], "v_threshold")}
    latest = {}
    for name, (first, *_) in sources.items():
        if (name, first) in graph.edges and name not in kept:
            latest[name] = modules[name](torch.zeros(graph.nodes[name].weight.shape[1]))
    started = time.perf_counter()
    with torch.inference_mode():
        for frame in stimulus:
            latest[order[0]] = frame
            for name, (first, *others) in sources.items():
                total = latest[first]
                for other in others:
                    total = total + latest[other]
                latest[name] = modules[name](total)
            for name, frames in kept.items():
                frames.append(latest[name])
    seconds = time.perf_counter() - started
    return {name: int(sum(x.sum().item() for x in xs)) for name, xs in kept.items()}, seconds


def run_spk(file: Path, stimulus: Path, *options: str) -> tuple[dict[str, int], float, float]:
    """The spikes of each layer, the seconds of the run, and those of the whole command."""
    command = [str(BIN / "spkrun"), str(file), f"--dt={DT}", f"--stimulus={stimulus}", "--json"]
    started = time.perf_counter()
    done = subprocess.run([*command, *options], capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    result = json.loads(done.stdout)
    return result["outputs"]["totals"], result["stats"]["run_seconds"], seconds


def worst_gap(counts: dict[str, int], expected: dict[str, int]) -> str:
    return f"{max(abs(counts[name] - n) / max(n, 1) for name, n in expected.items()):.2%}"


def compare(file: Path, options: argparse.Namespace, folder: Path) -> None:
    graph = nir.read(file, type_check=False)
    shape = next(iter(graph.inputs.values())).input_type["input"]
    random = np.random.default_rng(options.seed)
    spikes = random.random((options.steps, *shape)) < options.rate
    np.save(stimulus := folder / "stimulus.npy", spikes)

    peer = []
    for threads in 1, 2:
        torch.set_num_threads(threads)
        peer.append(run_snntorch(graph, tensor(spikes)[:, None]))
    expected, peer_seconds = min(peer, key=lambda result: result[1])
    counts, seconds, whole = min((run_spk(file, stimulus) for _ in range(3)), key=lambda r: r[1])
    print(f"{file.stem}: snnTorch {expected}, in {peer_seconds:.3f} s")
    print(f"  spk: off by {worst_gap(counts, expected)}, in {seconds:.4f} s", end=" ")
    print(f"({peer_seconds / seconds:.0f}x), or {whole:.3f} s with loading")
    if options.batch:
        seconds = run_snntorch(graph, tensor(np.stack([spikes] * options.batch, axis=1)))[1]
        print(f"  snnTorch in batches of {options.batch}: {seconds / options.batch:.4f} s for each")
    if options.loihi:
        counts = run_spk(file, stimulus, "--target=loihi", "--approximate")[0]
        print(f"  Loihi: {counts}, off by {worst_gap(counts, expected)}")

    # The nir package checks the types of what it reads.
    command = [BIN / "spkc", file, f"--dt={DT}", "--emit=nir", "-o", folder / "again.nir"]
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    nir.write(folder / "rewritten.nir", nir.read(folder / "again.nir"))
    np.save(stimulus, spikes.reshape(options.steps, -1))
    counts = run_spk(folder / "rewritten.nir", stimulus)[0]
    print(f"  exported, and rewritten by nir {nir.version}: off by {worst_gap(counts, expected)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="flat graphs with one Input")
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--rate", type=float, default=0.1, help="of each input, for each step")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batch", type=int, help="also time snnTorch on a batch of this size")
    parser.add_argument("--loihi", action="store_true", help="also run on the Loihi emulator")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for file in options.files:
            compare(file, options, Path(folder))


if __name__ == "__main__":
    main()
