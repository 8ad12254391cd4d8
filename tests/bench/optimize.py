"""Times the optimisation examples beside CBC (Debian's coinor-cbc) and a classical annealer.

Each time is the CPU time of a whole command on one thread. Every answer but CBC's is checked here.
"""

import argparse
import json
import math
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from problems import GraphColouring, LatinSquare, MaxCut, Problem, RandomFormula, Salesman, Sudoku

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("SPK_BIN", ROOT / "build/bin"))
LIMIT_SECONDS = 10
#: The emulator runs this many steps, and its cost is scaled to the whole search.
EMULATED_STEPS = 1000

SEVENTEEN_CLUES = (
    "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......"
)
INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
#: The first ten seeds whose formula of 150 variables CaDiCaL finds satisfiable.
SATISFIABLE = [4, 6, 8, 9, 11, 12, 17, 22, 23, 25]


def table(data: Path, folder: Path) -> dict[str, Callable[[int], Problem]]:
    """For each row, the problem that a seed gets."""

    def always(kind: Callable[..., Problem], *arguments: Any) -> Callable[[int], Problem]:
        return lambda _: kind(*arguments)

    colours = {"myciel5": 6, "queen8_8": 9, "DSJC125.1": 5, "le450_5a": 5}
    cuts = {"G1": 0.995 * 11624, "G11": 0.99 * 564, "G14": 0.995 * 3064, "G22": 0.995 * 13359}
    tours = {"burma14": 3323, "eil51": 1.05 * 426, "berlin52": 1.05 * 7542}
    return {
        "Latin square, 20": always(LatinSquare, 20),
        "Latin square, 40": always(LatinSquare, 40),
        "Sudoku, 17 clues": always(Sudoku, SEVENTEEN_CLUES),
        "Sudoku, Inkala's": always(Sudoku, INKALA),
        **{n: always(GraphColouring, data / f"colouring/{n}.col", k) for n, k in colours.items()},
        "3-SAT, 150": lambda seed: RandomFormula(150, SATISFIABLE[seed], folder),
        **{n: always(MaxCut, data / f"maxcut/{n}.txt", goal) for n, goal in cuts.items()},
        **{n: always(Salesman, data / f"tsp/{n}.tsp", goal) for n, goal in tours.items()},
    }


@dataclass
class Attempt:
    solved: bool
    seconds: float
    report: Any = None

    @property
    def time_to_solution(self) -> float:
        return self.seconds if self.solved and self.seconds < LIMIT_SECONDS else math.inf


def timed(*command: Any, given: str = "") -> tuple[str, float]:
    """What a command prints, and its CPU time. It is killed just past the limit."""

    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    limit = partial(resource.setrlimit, resource.RLIMIT_CPU, (LIMIT_SECONDS + 1,) * 2)
    before = spent()
    done = subprocess.run(
        list(map(str, command)), input=given, capture_output=True, text=True, preexec_fn=limit
    )
    if done.returncode > 0:
        raise SystemExit(done.stderr)
    return done.stdout, spent() - before


def spk_command(problem: Problem, seed: int, effort: int | None) -> list[Any]:
    params = problem.params | ({str(problem.effort): effort} if effort else {})
    command = [PROGRAMS / "spkrun", ROOT / f"examples/{problem.example}.spk", f"--seed={seed}"]
    return [*command, "--json", "--threads=1", *(f"-D{k}={v}" for k, v in params.items())]


def run_spk(problem: Problem, seed: int, effort: int | None = None) -> Attempt:
    printed, seconds = timed(*spk_command(problem, seed, effort))
    report = json.loads(printed) | {"effort": effort} if printed else None
    answer = report and report["outputs"][problem.output]
    solved = answer is not None and problem.is_solved(np.ravel(answer) - problem.first)
    return Attempt(solved, seconds, report)


def run_annealer(program: Path, problem: Problem, seed: int, sweeps: int) -> Attempt:
    given = " ".join(map(str, problem.numbers))
    printed, seconds = timed(program, problem.kind, sweeps, seed, given=given)
    return Attempt(bool(printed) and problem.is_solved(np.array(printed.split(), int)), seconds)


def run_cbc(problem: Problem, folder: Path) -> Attempt:
    model = folder / "model.lp"
    model.write_text(problem.for_cbc())
    printed, seconds = timed("cbc", model, "-maxSolutions", 1, "-solve")
    return Attempt("Objective value:" in printed, seconds)


def shortest(run: Callable[[int], Attempt]) -> Attempt:
    """The first cooling that reaches the goal, when each is twice as long as the last."""
    effort = 128
    while not (attempt := run(effort)).solved and attempt.seconds < LIMIT_SECONDS / 2:
        effort *= 2
    return attempt


def to_goal(problems: Sequence[Problem]) -> list[Attempt]:
    return [
        shortest(partial(run_spk, problem, seed)) if problem.effort else run_spk(problem, seed)
        for seed, problem in enumerate(problems)
    ]


def on_loihi(problems: Sequence[Problem]) -> list[str]:
    """The modelled cost of the search with the median number of steps."""
    reports = [attempt.report for attempt in to_goal(problems)]
    seed = int(np.argsort([report["stats"]["steps"] for report in reports])[len(reports) // 2])
    command = spk_command(problems[seed], seed, reports[seed]["effort"])
    command += ["--target=loihi", f"--steps={EMULATED_STEPS}"]
    stats = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["stats"]
    steps = reports[seed]["stats"]["steps"]
    costs = [stats[key] * steps / stats["steps"] for key in ("chip_seconds", "chip_joules")]
    return [f"{steps:,}", *(f"{1000 * cost:,.2f}" for cost in costs)]


def with_defaults(problems: Sequence[Problem]) -> list[str]:
    attempts = [run_spk(problem, seed) for seed, problem in enumerate(problems)]
    reports = [attempt.report for attempt in attempts if attempt.report]
    scores = [v for r in reports for k, v in r["outputs"].items() if k in ("cut", "length")]
    return [
        str(sum(math.isfinite(attempt.time_to_solution) for attempt in attempts)),
        f"{min(scores):,} to {max(scores):,}" if scores else "",
        f"{reports[0]['stats']['neurons']:,}",
        f"{median(report['stats']['steps'] for report in reports):,.0f}",
        *(f"{pick(attempt.seconds for attempt in attempts):.2f}" for pick in (median, max)),
    ]


def beside_peers(problems: Sequence[Problem], annealer: Path, folder: Path) -> list[str]:
    ours = to_goal(problems)
    annealed = [
        shortest(partial(run_annealer, annealer, problem, seed))
        for seed, problem in enumerate(problems)
    ]
    # CBC takes no seed, so each distinct problem is solved once.
    distinct = {str(problem.params): problem for problem in problems}
    exact = [run_cbc(problem, folder) for problem in distinct.values()]
    times = [median(a.time_to_solution for a in attempts) for attempts in (ours, annealed, exact)]
    return [f"{1000 * t:,.0f}" if math.isfinite(t) else "none" for t in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["defaults", "peers", "loihi"])
    parser.add_argument("rows", nargs="*", help="only those whose names start so")
    parser.add_argument("--seeds", type=int, choices=range(1, 11), default=10)
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared/data/problems")
    options = parser.parse_intermixed_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure: Callable[[Sequence[Problem]], list[str]] = with_defaults
        columns = "Reached | Found | Neurons | Median steps | Median s | Longest s"
        if options.table == "peers":
            source, annealer = Path(__file__).with_name("annealer.cpp"), folder / "annealer"
            flags = ["-std=c++20", "-O3", "-march=native"]
            subprocess.run(["g++", *flags, str(source), "-o", str(annealer)], check=True)
            measure = partial(beside_peers, annealer=annealer, folder=folder)
            columns = "spk ms | Annealer ms | CBC ms"
        elif options.table == "loihi":
            measure, columns = on_loihi, "Steps | ms | mJ"
        print(f"| Problem | {columns} |")
        for row, problem_for in table(options.data, folder).items():
            if row.startswith(tuple(options.rows) or ""):
                cells = measure([problem_for(seed) for seed in range(options.seeds)])
                print("| " + " | ".join([row, *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
