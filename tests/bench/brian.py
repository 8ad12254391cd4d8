"""The same networks in Brian2's cpp_standalone mode, its fastest."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from networks import Network
from numpy.typing import NDArray


def kind_of(column: NDArray[Any]) -> str:
    return "integer" if column.dtype.kind == "i" else "1"


def make_cells(b2: Any, network: Network) -> tuple[Any, str]:
    """Gives Brian2 its best case: integers where they do, and no array for a shared value."""
    table = {"reset": np.zeros(1, int), "p": np.ones(1)} | network.neurons
    table["keep"] = 1 - table.pop("decay")
    initial = table.pop("initial")
    assert not np.any(table["reset"] * (1 - table["keep"])), "the reset would decay"
    varied = {name: column for name, column in table.items() if (column != column[0]).any()}
    term = {name: name if name in varied else column[0].item() for name, column in table.items()}
    kind = kind_of(network.synapses["weight"])
    model = [f"v : {kind}", *(f"{name} : {kind_of(x)} (constant)" for name, x in varied.items())]
    coin = "" if term["p"] == 1 else f" and rand() < {term['p']}"
    cells = b2.NeuronGroup(
        initial.size,
        "\n".join(model),
        threshold=f"v > {term['threshold']}{coin}",
        reset=f"v = {term['reset']}",
    )
    cells.set_states({"v": initial, **varied})
    if term["bias"] != 0:
        cells.run_regularly(f"v += {term['bias']}", when="groups")
    if term["keep"] != 1:
        cells.run_regularly(f"v *= {term['keep']}", when="after_resets")
    return cells, kind


def build(network: Network, threads: int, folder: Path) -> None:
    import brian2 as b2  # Slow, and not needed once the project is built.

    b2.set_device("cpp_standalone", build_on_run=False)
    b2.device.reinit()
    b2.device.activate(build_on_run=False)
    b2.prefs.devices.cpp_standalone.openmp_threads = threads if threads > 1 else 0
    b2.defaultclock.dt = b2.ms

    cells, kind = make_cells(b2, network)
    synapses = b2.Synapses(cells, cells, f"w : {kind} (constant)", on_pre="v_post += w")
    synapses.connect(i=network.synapses["pre"], j=network.synapses["post"])
    synapses.w = network.synapses["weight"]
    # A weight added at the end of one step is seen by the next.
    synapses.delay = (network.synapses["delay"] - 1) * b2.ms
    monitor = b2.SpikeMonitor(cells, record=False)
    model = b2.Network(cells, synapses, monitor)
    model.schedule = ["start", "groups", "thresholds", "resets", "synapses", "end"]
    model.run(network.steps * b2.ms, namespace={})
    b2.device.build(directory=str(folder), run=False)
    counts = b2.device.get_array_filename(monitor.variables["count"])
    (folder / "built.json").write_text(json.dumps({"counts": counts}))


class Project:
    """A compiled network. Compiling takes far longer than running, so the folder is reused."""

    def __init__(self, network: Network, threads: int, folder: Path) -> None:
        if not (folder / "built.json").exists():
            build(network, threads, folder)
        self.folder = folder
        self.runs = network.runs
        self.counts = json.loads((folder / "built.json").read_text())["counts"]

    def run(self) -> tuple[float, NDArray[np.int64]]:
        """The seconds in the network's loop alone, and each neuron's spikes, over all runs."""
        results = self.folder / "results"
        seconds, counts = 0.0, []
        for _ in range(self.runs):
            for stale in results.iterdir():
                stale.unlink()  # Overwriting would wait for the disk.
            subprocess.run(["./main"], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
            seconds += float((results / "last_run_info.txt").read_text().split()[0])
            counts.append(np.fromfile(results / self.counts, np.int32))
        return seconds, np.asarray(np.sum(counts, axis=0), np.int64)
