"""Times each kernel, reader and writer at two sizes, to find whatever grows faster than its job."""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import engine
import numpy as np

PROGRAMS = engine.PROGRAMS.resolve()
IMPORTS = "arith dp graph learn linalg logic optimize pde signal walk"


@dataclass(frozen=True)
class Case:
    """A program with a param `n`. Its job is about ten times as large when that is."""

    source: str
    n: int
    options: str = ""
    #: Writes the file "data" that the program reads.
    data: Callable[[Path, int], None] | None = None
    #: `spkc` first writes the network as node-link JSON, which then stands for the source.
    node_link: bool = False


def network(neurons: str, synapses: str, post: str = "random_integers(0, n, [n, 50], 1)") -> str:
    return f"""
        population cell[n] {{ threshold: 60, initial: random_integers(0, 60, [n], 2), {neurons} }}
        let signs = where(random([n, 50], 3) < 0.8, 1, -5)
        let short = random_integers(1, 9, [n, 50], 4)
        connect cell[:, null] -> cell[{post}] {{ {synapses} }}
        output spikes = count(cell)
        stop after 1000
    """


def rows(header: str, row: str) -> Callable[[Path, int], None]:
    """Writes n edges among n/4 vertices."""

    def write(path: Path, n: int) -> None:
        edges = np.random.default_rng(1).integers(1, n // 4, (3, n))
        lines = map(f"{row}\n".format, *(column.tolist() for column in edges))
        path.write_text(header.format(vertices=n // 4, edges=n) + "".join(lines))

    return write


def write_npy(path: Path, n: int) -> None:
    with path.open("wb") as file:
        np.save(file, np.random.default_rng(1).random((n, 3)))


def write_json(path: Path, n: int) -> None:
    path.write_text(json.dumps(np.random.default_rng(1).random((n, 3)).tolist()))


WHOLE = "weight: signs, delay: short"
PLAIN = network("bias: 1", WHOLE)
RECORDED = network("bias: 1", WHOLE).replace("count(cell)", "count(cell[0])")
GRAPH = 'output arcs = len(read_graph("data").tail)'
TOWN = "let g = graph.small_world(n, longest: 9)\n"
WORDS = "input x = value(random_integers(0, 256, [2, n], 1), max: 255)\n"
SIDE = "let side = round(sqrt(n))\n"
CUBE = "let side = round(n ** (1 / 3))\n"
LETTERS = SIDE + "let a, b = [random_integers(0, 4, [side], k) for k in [1, 2]]\n"
PIXELS = SIDE + "input x = value(random_integers(0, 2, [side, side], 1), max: 1)\n"
MATRIX = CUBE + "input a = value(random_integers(-8, 8, [side, side], 1), min: -8, max: 7)\n"

CASES = {
    "net.whole": Case(PLAIN, 4000),
    "net.node_link": Case(PLAIN, 400, "--steps 1000", node_link=True),
    "net.optimized": Case(PLAIN, 4000, "-O"),
    "net.fractions": Case(network("bias: 1.3, decay: 0.01", "weight: signs * 0.9"), 4000),
    "net.currents": Case(network("bias: 1.3, decay: 0.01, current_decay: 0.5", WHOLE), 4000),
    "net.coins": Case(network("bias: 30, p: 0.02", WHOLE), 4000),
    "net.hubs": Case(network("bias: 1", WHOLE, "floor(n ** random([n, 50], 1)) - 1"), 4000),
    "net.bursts": Case(network("bias: 1, reset: -500", "weight: 1, delay: short"), 4000),
    "net.mixed_delays": Case(
        network("bias: 1", "weight: signs, delay: ceil(900 ** random([n, 50], 5))"), 4000
    ),
    "net.stdp": Case(
        network("bias: 1", WHOLE + ", learn: stdp(0.01, 0.01, 10, min: -5, max: 1)"), 1000
    ),
    "net.layers": Case(
        SIDE
        + """
        let bias = 0.2 * (arange(5) == 0)[:, null]
        population layer[5, side] { threshold: 1, decay: 0.1, bias }
        for k in range(4) {
          connect all layer[k] -> layer[k + 1] { weight: random_normal([side, side], k) / 20 }
        }
        output spikes = count(layer)
        stop after 1000
        """,
        40_000,
    ),
    "net.statements": Case(
        """
        population cell[n + 1] { initial: arange(n + 1) == 0 }
        for k in range(n) { connect cell[k] -> cell[k + 1] }
        output last = first(cell[n])
        """,
        20_000,
    ),
    "read.csv": Case(
        'output rows = len(read_table("data").a)', 100_000, data=rows("a,b,c\n", "{},{},{}.5")
    ),
    "read.quoted": Case(
        'output rows = len(read_table("data").a)', 100_000, data=rows("a;b;c\n", '"{}";"{}";"{},5"')
    ),
    "read.names": Case(GRAPH, 100_000, data=rows("from,to,length\n", "v{},v{},{}")),
    "read.edges": Case(GRAPH, 100_000, data=rows("", "{} {} {}")),
    "read.dimacs": Case(GRAPH, 100_000, data=rows("p sp {vertices} {edges}\n", "a {} {} {}")),
    "read.colouring": Case(GRAPH, 100_000, data=rows("p edge {vertices} {edges}\n", "e {} {}")),
    "read.rows": Case('output rows = len(read_rows("data"))', 20_000, data=rows("", "{} {} {}")),
    "read.npy": Case('output rows = len(read_array("data"))', 100_000, data=write_npy),
    "read.json": Case('output rows = len(read_json("data"))', 50_000, data=write_json),
    **{
        f"spikes.{form}": Case(RECORDED, 4000, f"--spikes out.{form}")
        for form in ("csv", "npy", "vcd")
    },
    **{f"trace.{form}": Case(RECORDED, 200, f"--trace out.{form}") for form in ("csv", "npy")},
    **{
        f"save.{form}": Case("output x = random([n, 3], 1)", 30_000, f"--save x=out.{form}")
        for form in ("csv", "npy", "json")
    },
    "observe.times": Case(PLAIN.replace("count(cell)", "times(cell)"), 4000),
    "observe.bins": Case(PLAIN.replace("count(cell)", "count(cell, per: 10)"), 4000),
    "array.sort": Case("output x = argsort(random([n], 1))[0]", 200_000),
    "array.unique": Case("output x = len(unique(random_integers(0, n, [n], 1)))", 200_000),
    "array.matmul": Case(
        CUBE + "let a = random([side, side], 1)\noutput x = sum(a @ a)", 10_000_000
    ),
    "array.axes": Case(
        SIDE + "let a = random([side, side], 1)\noutput x = sum(sum(a.T + a[0], 0))", 1_000_000
    ),
    "graph.paths": Case(TOWN + "output x = graph.shortest_paths(g, 0).distance", 50_000),
    "graph.fractions": Case(
        TOWN + "let h = graph.from_arcs(g.tail, g.head, sqrt(g.length))\n"
        "output x = graph.shortest_paths(h, 0).distance",
        20_000,
    ),
    "graph.components": Case(TOWN + "output x = graph.components(g).count", 20_000),
    "graph.registers": Case(
        TOWN + 'output x = graph.route(g, 0, n // 2, by: "registers").route', 3000
    ),
    "graph.hebbian": Case(TOWN + "output x = graph.mark_arcs(g, 0).arcs", 20_000),
    "graph.k_hop": Case(TOWN + "output x = graph.k_hop(g, 0, hops: 8)", 5000),
    "graph.max_flow": Case(TOWN + "output x = graph.max_flow(g, 0, n // 2).flow", 5000),
    "graph.plan": Case(
        SIDE + "output x = graph.plan(zeros([side, side]), [0, 0], [side - 1, side - 1]).route",
        30_000,
    ),
    "dp.knapsack": Case(
        SIDE + "let w = random_integers(1, 20, [2, side], 1)\n"
        "output x = dp.knapsack(w[0], w[1], side).value",
        30_000,
    ),
    "dp.edit_distance": Case(LETTERS + "output x = dp.edit_distance(a, b).distance", 30_000),
    "dp.align": Case(LETTERS + "output x = dp.align(a, b, open: -2).score", 10_000),
    "dp.increasing": Case(
        SIDE + "output x = dp.longest_increasing(permutation(side, 1)).length", 30_000
    ),
    "dp.viterbi": Case(
        "let p = random([8, 8], 1)\n"
        "output x = dp.viterbi(random_integers(0, 8, [n], 2), p[0], p, p).states",
        1000,
    ),
    "arith.add": Case(WORDS + "output y = arith.add(x[0], x[1])", 2000),
    "arith.multiply": Case(WORDS + "output y = arith.multiply(x[0], x[1])", 300),
    "arith.sum": Case(WORDS + "output y = arith.sum(x)", 1000),
    "arith.argmax": Case(WORDS + "output y = arith.argmax(x[0])", 1000),
    "logic.parity": Case(PIXELS + "output y = logic.parity(x)", 10_000),
    "linalg.matmul": Case(MATRIX + "output y = linalg.matmul(a, a)", 1000),
    "linalg.strassen": Case(MATRIX + "output y = linalg.strassen(a, a)", 400),
    "signal.sort": Case(
        SIDE + "input x = value(permutation(side, 1))\noutput y = signal.sort(x)", 3000
    ),
    "signal.velocimetry": Case(
        PIXELS + "output y = signal.velocimetry(x, x, reach: 3).shift", 1000
    ),
    "learn.convolution": Case(
        PIXELS + "output y = learn.convolution(x, random_integers(-2, 3, [5, 5], 2))", 10_000
    ),
    "learn.neighbours": Case(
        "input x = value(random_integers(0, 2, [64], 1), max: 1)\n"
        "output y = learn.nearest_neighbours(x, random_integers(0, 2, [n, 64], 2), arange(n) % 10)",
        1000,
    ),
    "optimize.max_cut": Case(TOWN + "output x = optimize.max_cut(g, sweeps: 100).cut", 1000),
    "optimize.satisfy": Case(
        "let signs = 2 * random_integers(0, 2, [3 * n, 3], 1) - 1\n"
        "let clauses = [c for c in signs * random_integers(1, n + 1, [3 * n, 3], 2)]\n"
        "output x = optimize.satisfy({variables: n, clauses}, steps: 2000).assignment",
        500,
    ),
    "walk.density": Case(
        SIDE + "output x = walk.density(walk.torus([side, side]), ones(side * side), 100).density",
        2000,
    ),
    "walk.particles": Case("output x = walk.particles([[1], [-1]], walkers: n, moves: 100)", 200),
    "pde.spread": Case(
        SIDE + "let edge = pde.interval(-1, 1, cells: side)\n"
        "let heat = pde.equation(pde.grid({x: edge, y: edge}), diffusivity: 1)\n"
        "output x = pde.spread(heat, start: [0, 0], time: 10 / n, walkers: 10 * n).share",
        1000,
    ),
}


class RefusalError(Exception):
    """A target or an interface cannot take a program, and says why."""


class Timing(NamedTuple):
    seconds: float
    run_seconds: float
    job: int


Stats = dict[str, Any]


def call(program: str, *arguments: str) -> str:
    done = subprocess.run([PROGRAMS / program, *arguments], capture_output=True, text=True)
    if done.returncode == 1:
        raise RefusalError(done.stderr)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def through_source(file: str, flags: list[str], target: str) -> Stats:
    printed = call("spkrun", file, "--json", "--target", target, *flags)
    # Python would take longer to read the outputs than spkrun takes to write them.
    stats: Stats = json.loads("{" + printed[printed.rindex('"stats":') :])["stats"]
    return stats


def through_image(file: str, flags: list[str], target: str) -> Stats:
    compiling = ["-O"] if "-O" in flags else []
    call("spkc", file, "--target", target, "-o", IMAGES[target], *compiling)
    return through_source(IMAGES[target], [flag for flag in flags if flag != "-O"], target)


def through_python(file: str, flags: list[str], target: str) -> Stats:
    """Spikes and outputs come back as arrays, in place of files."""
    import spk

    if "--trace" in flags:
        raise RefusalError("Python has no traces")
    steps = int(flags[flags.index("--steps") + 1]) if "--steps" in flags else None
    try:
        result = spk.run(
            file, target=target, steps=steps, optimize="-O" in flags, record="--spikes" in flags
        )
    except spk.Error as error:
        raise RefusalError(str(error)) from error
    return asdict(result.stats)


INTERFACES = {"source": through_source, "image": through_image, "python": through_python}
IMAGES = {"sim": "image.spkb", "loihi": "image.json", "truenorth": "image"}


def measure(case: Case, n: int, options: argparse.Namespace) -> Timing:
    """The best of the repeats, in the current folder."""
    imports = "".join(
        f"import std.{name}\n" for name in IMPORTS.split() if f"{name}." in case.source
    )
    Path("case.spk").write_text(f"{imports}let n = {n}\n{case.source}\n")
    if case.data:
        case.data(Path("data"), n)

    def once() -> Timing:
        start = time.perf_counter()
        if case.node_link:
            call("spkc", "case.spk", "--emit=networkx", "-o", "case.json")
        file = "case.json" if case.node_link else "case.spk"
        stats = INTERFACES[options.through](file, case.options.split(), options.target)
        seconds = time.perf_counter() - start
        work = sum(stats[name] for name in ("neurons", "synapses", "spikes", "synaptic_events"))
        return Timing(seconds, stats["run_seconds"], work or n)

    return min(once() for _ in range(options.repeats))


def row_for(case: Case, options: argparse.Namespace) -> str:
    row = ""
    try:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            small = measure(case, round(case.n * options.scale), options)
            row = f"{small.job:12,}{small.seconds:9.3f}"
            large = measure(case, round(10 * case.n * options.scale), options)
    except RefusalError as refusal:
        lines = str(refusal).splitlines()
        return f"{row}  refused: {next((line for line in lines if 'error' in line), lines[0])}"
    row += f"{large.job:12,}{large.seconds:9.3f}{large.run_seconds:8.3f}"
    row += f"{1e9 * large.seconds / large.job:9.1f}"
    if large.seconds / small.seconds > 1.5 * large.job / small.job:
        row += "  GROWS FASTER THAN ITS JOB"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="of the cases to run")
    parser.add_argument("--target", choices=IMAGES, default="sim")
    parser.add_argument(
        "--through",
        choices=INTERFACES,
        default="source",
        help="an image's time is that of spkc and spkrun; python needs PYTHONPATH=build/python",
    )
    parser.add_argument("--scale", type=float, default=1, help="multiplies each case's size")
    parser.add_argument("--repeats", type=int, default=2, help="the best time counts")
    options = parser.parse_args()

    print("A job is its neurons, synapses, spikes and synaptic events, or else its rows.")
    print(" " * 29 + "job  seconds  larger job  seconds  in run  ns each")
    for name, case in CASES.items():
        if name.startswith(tuple(options.prefixes)):
            print(f"{name:20}{row_for(case, options)}", flush=True)


if __name__ == "__main__":
    main()
