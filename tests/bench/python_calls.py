"""Times small and large calls through the Python package. Run it with PYTHONPATH=build/python."""

import timeit
from collections.abc import Callable

import numpy as np
import spk

RELAY = """
input x = spikes([[0], [1]])
population cell[2]
connect x -> cell
output fired = count(cell)
"""

EDGES = """
param pre: array
param post: array
population cell[100_000] { threshold: 50 }
connect cell[pre] -> cell[post]
output fired = count(cell)
"""

BUSY = """
population cell[10_000] { bias: 1, threshold: 9 }
stop after 10_000
output fired = count(cell)
"""


def show(name: str, call: Callable[[], object]) -> None:
    once = timeit.timeit(call, number=1)
    number = max(1, int(0.02 / once))
    best = min(timeit.repeat(call, number=number, repeat=3)) / number
    print(f"{name:48} {best * 1e6:12,.1f} µs")


def main() -> None:
    program, net = spk.compile(RELAY), spk.load(RELAY)
    show("compile, 4 neurons", lambda: spk.compile(RELAY))
    show("program.run", program.run)
    show("net.run(1)", lambda: net.run(1))
    show("net.feed, net.run(1)", lambda: net.feed(x=[[0], []]) or net.run(1))  # type: ignore

    pre, post = np.random.default_rng(0).integers(0, 100_000, (2, 10_000_000))
    show("10^7 numbers in", lambda: spk.run("param x: array\noutput n = len(x)", {"x": pre}))
    show("compile, 10^7 synapses", lambda: spk.compile(EDGES, {"pre": pre, "post": post}))
    show("run, 10^7 spikes counted", spk.compile(BUSY).run)
    show("run, 10^7 spikes recorded", spk.compile(BUSY, record=True).run)
    show("run, 10^7 spikes as times()", spk.compile(BUSY.replace("count", "times")).run)


if __name__ == "__main__":
    main()
