"""The problems of optimize.py, each in the terms of spk, of annealer.cpp and of CBC."""

import itertools
import random
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


def numeric_rows(path: Path) -> list[list[float]]:
    """The rows of numbers in a file, without DIMACS's leading `e`."""
    rows = [line.removeprefix("e ").split() for line in path.read_text().splitlines()]
    return [[float(word) for word in row] for row in rows if row and row[0].isdigit()]


def linear_program(objective: str, rows: Iterable[str], binaries: Iterable[str]) -> str:
    return "\n".join(["Minimize", objective, "Subject To", *rows, "Binaries", *binaries, "End\n"])


def total(terms: Iterable[str]) -> str:
    return " + ".join(terms)


class Problem(ABC):
    example: str
    params: dict[str, Any]
    #: The output that holds the answer, and the value that stands for 0 in it.
    output: str
    first = 0
    #: An optimiser's parameter for its length. A constraint solver stops by itself.
    effort: str | None = None
    #: What annealer.cpp calls it, and reads.
    kind: str
    numbers: Sequence[Any]

    @abstractmethod
    def is_solved(self, state: Integers) -> bool: ...

    @abstractmethod
    def for_cbc(self) -> str:
        """An integer program in LP format, of which any solution will do."""


class Colouring(Problem):
    """In each clique the vertices differ. Latin squares and Sudoku are such problems too."""

    kind = "colour"

    def __init__(self, cliques: Integers, colours: int, clues: Sequence[int] = ()):
        self.cliques, self.colours = cliques, colours
        self.clues = np.array(clues or [-1] * (cliques.max() + 1))
        pairs = {pair for row in cliques for pair in itertools.combinations(sorted(row), 2)}
        self.edges = np.array(sorted(pairs))
        self.numbers = [len(self.clues), colours, len(pairs), *self.clues, *self.edges.flat]

    def is_solved(self, state: Integers) -> bool:
        allowed = np.isin(state, range(self.colours)) & ((self.clues < 0) | (state == self.clues))
        return bool(allowed.all() and np.diff(state[self.edges]).all())

    def for_cbc(self) -> str:
        vertices, colours = range(len(self.clues)), range(self.colours)
        limit = " = 1" if self.cliques.shape[1] == self.colours else " <= 1"
        rows = [total(f"x{v}_{c}" for c in colours) + " = 1" for v in vertices]
        rows += [total(f"x{v}_{c}" for v in row) + limit for row in self.cliques for c in colours]
        rows += [f"x{v}_{c} = 1" for v, c in enumerate(self.clues) if c >= 0]
        return linear_program("0 x0_0", rows, (f"x{v}_{c}" for v in vertices for c in colours))


class LatinSquare(Colouring):
    example, output = "latin_square", "square"

    def __init__(self, size: int):
        cells = np.arange(size * size).reshape(size, size)
        super().__init__(np.concatenate([cells, cells.T]), size)
        self.params = {"size": size}


class Sudoku(Colouring):
    example, output, first = "sudoku", "grid", 1

    def __init__(self, puzzle: str):
        cells = np.arange(81).reshape(9, 9)
        boxes = cells.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)
        clues = [int(mark) - 1 for mark in puzzle.replace(".", "0")]
        super().__init__(np.concatenate([cells, cells.T, boxes]), 9, clues)
        self.params = {"puzzle": puzzle}


class GraphColouring(Colouring):
    example, output = "coloring", "color"

    def __init__(self, path: Path, colours: int):
        edges = np.sort(np.array(numeric_rows(path), np.int64)) - 1
        super().__init__(np.unique(edges, axis=0), colours)
        self.params = {"graph": path, "colors": colours}


class RandomFormula(Problem):
    """3-SAT with 4.26 clauses for each variable."""

    example, output, kind = "sat", "assignment", "sat"

    def __init__(self, variables: int, seed: int, folder: Path):
        draw, self.variables = random.Random(seed), range(1, variables + 1)
        self.clauses = np.array(
            [
                [v * draw.choice([-1, 1]) for v in draw.sample(self.variables, 3)]
                for _ in range(round(4.26 * variables))
            ]
        )
        self.numbers = [variables, len(self.clauses), *self.clauses.flat]
        path = folder / f"{seed}.cnf"
        header = f"p cnf {variables} {len(self.clauses)}"
        np.savetxt(path, self.clauses, "%d %d %d 0", header=header, comments="")
        self.params = {"formula": path}

    def is_solved(self, state: Integers) -> bool:
        return bool((state[abs(self.clauses) - 1] == (self.clauses > 0)).any(axis=1).all())

    def for_cbc(self) -> str:
        rows = [
            " ".join(f"{np.sign(v):+} x{abs(v)}" for v in clause) + f" >= {1 - sum(clause < 0)}"
            for clause in self.clauses
        ]
        return linear_program("0 x1", rows, (f"x{v}" for v in self.variables))


class MaxCut(Problem):
    example, output, kind, effort = "max_cut", "side", "cut", "sweeps"

    def __init__(self, path: Path, goal: float):
        self.vertices, self.goal = int(path.read_text().split()[0]), goal
        self.edges: Any = np.loadtxt(path, int, skiprows=1) - [1, 1, 0]
        self.numbers = [self.vertices, len(self.edges), *self.edges.flat]
        self.params = {"graph": path}

    def is_solved(self, state: Integers) -> bool:
        a, b, weight = self.edges.T
        return bool(weight[state[a] != state[b]].sum() >= self.goal)

    def for_cbc(self) -> str:
        rows = []
        for k, (a, b, weight) in enumerate(self.edges.tolist()):
            if weight > 0:
                rows += [f"y{k} - x{a} - x{b} <= 0", f"y{k} + x{a} + x{b} <= 2"]
            else:
                rows += [f"y{k} - x{a} + x{b} >= 0", f"y{k} + x{a} - x{b} >= 0"]
        loss = "\n".join(f"{-weight:+} y{k}" for k, weight in enumerate(self.edges[:, 2]))
        rows.append(f"{loss} <= {-self.goal}")
        return linear_program(loss, rows, (f"x{v}" for v in range(self.vertices)))


class Salesman(Problem):
    example, output, first, kind, effort = "tsp", "tour", 1, "tour", "passes"

    def __init__(self, path: Path, goal: float):
        places = np.array(numeric_rows(path))[:, 1:]
        flat = np.rint(np.linalg.norm(places[:, None] - places, axis=2))
        self.distance = (geographic(places) if "GEO" in path.read_text() else flat).astype(int)
        self.goal = goal
        self.numbers = [len(places), *self.distance.flat]
        self.params = {"cities": path}

    def is_solved(self, state: Integers) -> bool:
        length = self.distance[state, np.roll(state, 1)].sum()
        return np.array_equal(np.sort(state), range(len(self.distance))) and length <= self.goal

    def for_cbc(self) -> str:
        """A flow from city 0, of which each city keeps one unit, rules out subtours."""
        cities = range(len(self.distance))
        arcs = list(itertools.permutations(cities, 2))
        rows = [f"f{i}_{j} - {len(cities) - 1} x{i}_{j} <= 0" for i, j in arcs]
        for i in cities:
            others = [j for j in cities if j != i]
            rows.append(total(f"x{i}_{j}" for j in others) + " = 1")
            rows.append(total(f"x{j}_{i}" for j in others) + " = 1")
            if i > 0:
                rows.append(total(f"f{j}_{i} - f{i}_{j}" for j in others) + " = 1")
        length = "\n".join(f"+ {self.distance[i, j]} x{i}_{j}" for i, j in arcs)
        rows.append(f"{length} <= {self.goal}")
        return linear_program(length, rows, (f"x{i}_{j}" for i, j in arcs))


def geographic(places: NDArray[np.float64]) -> Any:
    """TSPLIB's kilometres, between places that are written as degrees.minutes."""
    latitude, longitude = (3.141592 / 180 * (np.trunc(places) + np.modf(places)[0] * 5 / 3)).T
    across = np.cos(longitude[:, None] - longitude)
    apart, together = np.cos(latitude[:, None] - latitude), np.cos(latitude[:, None] + latitude)
    angle = np.arccos(((1 + across) * apart - (1 - across) * together) / 2)
    return np.floor(6378.388 * angle + 1) * (1 - np.eye(len(places)))
