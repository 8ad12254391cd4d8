"""The optimisation examples, with every answer checked here."""

import itertools
import re

import numpy as np
import pytest
from tools import CHIPS, EXAMPLES

DATA = EXAMPLES / "data"
SEVENTEEN_CLUES = (
    "4.....8.5.3..........7......2.....6.....8.4......1.......6.3.7.5..2.....1.4......"
)
SQUARE = "NAME: s\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: {}\nNODE_COORD_SECTION\n"
SQUARE += "1 0 0\n2 30 41\n3 30 0\n4 0 41\nEOF\n"
EXPLICIT = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {}\n"
EXPLICIT += "EDGE_WEIGHT_SECTION\n{}\n"


def solve(spk, example, *arguments, **params):
    return spk.outputs(EXAMPLES / f"{example}.spk", "--threads=1", *arguments, **params)


def rows_of(path, first=None):
    """The lines of numbers in a file, or the numbers on its lines that start with `first`."""
    lines = [line.split() for line in path.read_text().splitlines() if line.strip()]
    if first:
        return np.array([words[1:] for words in lines if words[0] == first], dtype=int)
    return [[int(word) for word in words] for words in lines if words[0].strip("-").isdigit()]


def is_latin(square, first=0):
    values = np.arange(len(square)) + first
    return (np.sort(square) == values).all() and (np.sort(np.transpose(square)) == values).all()


def test_latin_squares_are_quick_and_differ(spk):
    example = EXAMPLES / "latin_square.spk"
    runs = [spk.run(example, f"--seed={seed}", size=20) for seed in range(9)]
    squares = [run["outputs"]["square"] for run in runs]
    assert all(len(square) == 20 and is_latin(square) for square in squares)
    assert len({str(square) for square in squares}) == len(squares)
    assert np.median([run["stats"]["steps"] for run in runs]) <= 850


@pytest.mark.parametrize("puzzle", [SEVENTEEN_CLUES, SEVENTEEN_CLUES.replace(".", "0"), "." * 81])
def test_sudoku(spk, puzzle):
    found = solve(spk, "sudoku", puzzle=puzzle)
    grid = np.array(found["grid"])
    assert found["solved"] and is_latin(grid, first=1)
    assert all(len(set(box)) == 9 for box in grid.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9))
    assert all(clue in f".0{value}" for clue, value in zip(puzzle, grid.flat, strict=True))


def nine_rows(separator, blank, end="\n"):
    cells = np.reshape([blank if mark == "." else mark for mark in SEVENTEEN_CLUES], (9, 9))
    return "".join(separator.join(row) + end for row in cells)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + nine_rows(",", "", "\r\n"),
        nine_rows("\t", "", "\r"),
        nine_rows(" ", "-"),
        nine_rows(" ", ".", "; ").rstrip("; "),
        "Grid 01\n# 17 clues\n" + nine_rows("", "0"),
        nine_rows(" | ", ".", "\n--+---+--\n"),
    ],
)
def test_sudoku_files_as_people_save_them(spk, text):
    grid = np.ravel(solve(spk, "sudoku", clues=spk.write("puzzle", text))["grid"])
    assert all(clue in f".{value}" for clue, value in zip(SEVENTEEN_CLUES, grid, strict=True))


@pytest.mark.parametrize(
    ("puzzle", "cause"), [("." * 80, "80 cells"), ("a" + "." * 80, "'a'"), ("", "0 cells")]
)
def test_a_bad_puzzle_is_refused(spk, puzzle, cause):
    assert cause in spk.error(EXAMPLES / "sudoku.spk", puzzle=puzzle)


def test_what_is_not_solved_is_null(spk):
    clashing = solve(spk, "sudoku", "--steps=3000", puzzle="11" + "." * 79)
    assert clashing == {"grid": None, "solved": False}
    assert solve(spk, "coloring", colors=2) == {"color": None, "solved": False}
    assert solve(spk, "latin_square", "--steps=9") == {"square": None, "solved": False}
    contradiction = spk.write("no.cnf", "p cnf 1 2\n1 0\n-1 0\n")
    assert solve(spk, "sat", formula=contradiction) == {"assignment": None, "solved": False}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("optimize.clues(optimize.problem(2, 3), 0, 1.9)", "values are whole numbers"),
        ("optimize.satisfy({variables: 2, clauses: [[1.5]]})", "a literal is a variable"),
        ("optimize.tsp([[0, inf], [inf, 0]])", "must be finite"),
    ],
)
def test_numbers_that_mean_nothing_are_refused(spk, call, cause):
    assert cause in spk.error(spk.source(f"import std.optimize\noutput found = {call}"))


def test_queens(spk):
    column = np.array(solve(spk, "queens", size=20)["column"])
    assert all(len(set(column + slope * np.arange(20))) == 20 for slope in (-1, 0, 1))


@pytest.mark.parametrize("target", ["sim", *CHIPS])
def test_colouring(spk, target):
    color = np.array(solve(spk, "coloring", f"--target={target}")["color"])
    ends = color[rows_of(DATA / "petersen.col", "e") - 1]
    assert set(color) == {0, 1, 2} and (ends[:, 0] != ends[:, 1]).all()


@pytest.mark.parametrize("target", ["sim", *CHIPS])
def test_sat(spk, target):
    assignment = solve(spk, "sat", f"--target={target}")["assignment"]
    for clause in rows_of(DATA / "seating.cnf"):
        assert any(assignment[abs(literal) - 1] is (literal > 0) for literal in clause[:-1])


@pytest.mark.parametrize(
    "text",
    [
        "c note\np cnf 3 3\n1 0\n-1 -2 0\n2 3 0\n%\n0\n",
        "\ufeffA title\r\n\r\nP CNF 3 3\r\n1 0 -1\r\n-2 0 2 3",
        "p;cnf;3;3\n1;0;;\n-1;-2;0;\nc between\n+2;3;0;\n",
    ],
)
def test_forms_of_cnf(spk, text):
    assert solve(spk, "sat", formula=spk.write("f.cnf", text))["assignment"] == [True, False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 0\n", "p cnf"),
        ("p cnf 2\n1 0\n", "two counts"),
        ("p cnf 2 1\n1 3 0\n", "f.cnf:2"),
        ("p cnf 2 1\n1 x 0\n", "'x'"),
        ("p cnf 2 2\n1 2 0\n", "promises 2"),
    ],
)
def test_bad_cnf_is_refused(spk, text, cause):
    assert cause in spk.error(EXAMPLES / "sat.spk", formula=spk.write("f.cnf", text))


def test_max_cut_with_signed_weights(spk):
    random = np.random.default_rng(1)
    ends = np.array(list(itertools.combinations(range(12), 2)))
    weight = random.integers(-5, 9, len(ends))
    edges = "".join(f"{a + 1} {b + 1} {w}\n" for (a, b), w in zip(ends, weight, strict=True))
    found = solve(spk, "max_cut", graph=spk.write("g.txt", f"12 {len(ends)}\n{edges}"))
    sides = np.array([*itertools.product([0, 1], repeat=12), found["side"]])
    cuts = (sides[:, ends[:, 0]] != sides[:, ends[:, 1]]) @ weight
    assert found["cut"] == cuts[-1] == cuts.max()


def village_lengths(tours):
    places = np.array(rows_of(DATA / "villages.tsp"))[:, 1:]
    distance = np.rint(np.linalg.norm(places[:, None] - places, axis=2))
    return distance[tours, np.roll(tours, 1, axis=-1)].sum(axis=-1)


def test_tsp_finds_the_shortest_tour(spk):
    found = solve(spk, "tsp")
    every = np.array([(0, *rest) for rest in itertools.permutations(range(1, 10))])
    assert sorted(found["tour"]) == list(range(1, 11))
    assert found["length"] == village_lengths(np.array(found["tour"]) - 1)
    assert found["length"] == village_lengths(every).min()


@pytest.mark.parametrize("steps", [1, 12, 500])
def test_an_optimiser_that_is_cut_short_still_gives_a_true_answer(spk, steps):
    found = solve(spk, "tsp", f"--steps={steps}")
    assert sorted(found["tour"]) == list(range(1, 11))
    assert found["length"] == village_lengths(np.array(found["tour"]) - 1)
    found = solve(spk, "max_cut", f"--steps={steps}")
    ends = np.array(found["side"])[rows_of(DATA / "petersen.col", "e") - 1]
    assert found["cut"] == (ends[:, 0] != ends[:, 1]).sum()


@pytest.mark.parametrize(
    ("text", "length"),
    [
        (SQUARE.format("EUC_2D"), 142),
        (SQUARE.format("EUC_2D").lower().replace(": ", " : ").replace("\n", "\r\n"), 142),
        ("A title\n" + SQUARE.format("CEIL_2D").replace(" 41", " 41.2"), 144),
        (SQUARE.format("MAN_2D").replace(": ", ":").replace(" ", ";"), 142),
        (SQUARE.format("ATT"), 46),
        (re.sub(r"(?m)^(\d .*)", r"\1 7", SQUARE.format("MAN_3D")), 142),
        (EXPLICIT.format("UPPER_ROW", "9 1 2\n3 4 9"), 10),
        (EXPLICIT.format("LOWER_DIAG_ROW", "0 9 0 1 3 0 2 4 9 0"), 10),
    ],
)
def test_forms_of_tsplib(spk, text, length):
    found = solve(spk, "tsp", cities=spk.write("c.tsp", text))
    assert found["length"] == length and found["tour"] in ([1, 3, 2, 4], [1, 4, 2, 3])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 0 0\n2 1 1\n", "EDGE_WEIGHT_TYPE"),
        (SQUARE.format("XRAY1"), "c.tsp:4"),
        (SQUARE.format("GEO").replace("TSP", "ATSP"), "ATSP"),
        (SQUARE.format("GEO").replace("4 0 41\n", ""), "3 cities follow"),
        (SQUARE.format("GEO").replace("4 0 41", "3 0 41"), "twice"),
        (SQUARE.format("GEO").replace("4 0 41", "4 0 nan"), "c.tsp:9"),
        (SQUARE.format("GEO").replace(": 4", ": 85900"), "from 1 to"),
        (EXPLICIT.format("FULL_MATRIX", " ".join(map(str, range(16)))), "both ways"),
    ],
)
def test_bad_tsplib_is_refused(spk, text, cause):
    assert cause in spk.error(EXAMPLES / "tsp.spk", cities=spk.write("c.tsp", text))


@pytest.mark.parametrize("example", ["sudoku", "sat", "max_cut", "tsp", "one_max", "minimax"])
def test_an_image_gives_the_same_answer(spk, example):
    spk.compile(EXAMPLES / f"{example}.spk", "-o", "solver.spkb")
    assert spk.outputs("solver.spkb") == solve(spk, example)


@pytest.mark.parametrize("sequential", ["false", "true"])
def test_one_max(spk, sequential):
    found = solve(spk, "one_max", sequential=sequential)
    assert found["genome"] == [1] * 24 and found["progress"][0] < found["score"] == 24


@pytest.mark.parametrize("drive", [[200, 100], [0.09, 0.12]])
def test_minimax(spk, drive):
    found = solve(spk, "minimax", drive=drive)
    exact = np.linalg.solve([[4, -1, 2], [-1, 4, 2], [-2, -2, 4]], [*drive, 0])
    assert found["excitatory"] + found["inhibitory"] == pytest.approx(exact, rel=0.01)


def test_sparse_coding_finds_the_planted_bars(spk):
    image = np.zeros((4, 4))
    image[1] += 7
    image[:, 2] += 4
    np.savetxt(spk.folder / "bars.txt", image)
    expected = np.zeros(19)
    expected[[1, 6]] = 7 - 1 / 5, 4 - 1 / 5  # Each pays the penalty, over 4 pixels and 1 shared.
    assert solve(spk, "sparse_coding", image="bars.txt")["code"][0] == pytest.approx(
        expected, abs=0.04
    )


def test_geographic_distances(spk, shared):
    assert solve(spk, "tsp", cities=shared / "problems/tsp/burma14.tsp")["length"] == 3323


@pytest.mark.parametrize(
    ("name", "colors"), [("myciel5", 6), ("queen8_8", 9), ("DSJC125.1", 5), ("le450_5a", 5)]
)
def test_benchmark_graphs_take_their_fewest_colours(spk, shared, name, colors):
    graph = shared / f"problems/colouring/{name}.col"
    color = np.array(solve(spk, "coloring", graph=graph, colors=colors)["color"])
    assert set(color) == set(range(colors)) and np.diff(color[rows_of(graph, "e") - 1]).all()


def test_a_benchmark_formula(spk, shared):
    formula = shared / "problems/sat/uf50-01.cnf"
    assignment = np.array(solve(spk, "sat", formula=formula)["assignment"])
    clauses = np.array(rows_of(formula))[:, :-1]
    assert len(clauses) == 218 and (assignment[abs(clauses) - 1] == (clauses > 0)).any(1).all()


def test_benchmark_cuts_and_tours_come_near_the_best_known(spk, shared):
    graph = shared / "problems/maxcut/G14.txt"
    side = np.array(solve(spk, "max_cut", graph=graph, sweeps=10_000)["side"])
    a, b, weight = np.array(rows_of(graph)[1:]).T
    assert weight[side[a - 1] != side[b - 1]].sum() >= 0.995 * 3064
    cities = shared / "problems/tsp/eil51.tsp"
    assert 426 <= solve(spk, "tsp", cities=cities, passes=8000)["length"] <= 1.05 * 426
