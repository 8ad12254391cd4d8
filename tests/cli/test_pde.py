"""The random-walk examples against closed forms and NumPy, and what std.pde refuses."""

import itertools
import math
import re

import numpy as np
import pytest
from tools import CHIPS, EXAMPLES, ROOT, TARGETS

PDE = EXAMPLES / "pde"

OCTAHEDRON = """\
v 1 0 0\nv -1 0 0\nv 0 1 0\nv 0 -1 0\nv 0 0 1\nv 0 0 -1
f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6
"""


def solve(spk, example, target="sim", **params):
    outputs = spk.outputs(example, f"--target={target}", **params)
    return {key: np.array(x) if isinstance(x, list) else x for key, x in outputs.items()}


def assert_close(value, truth, stderr, bias=0.0):
    np.testing.assert_array_less(np.abs(value - truth), 4 * np.asarray(stderr) + bias + 1e-9)


def assert_within_budget(found, truth, allowance):
    """The budget must cover the error, and not by being large."""
    bias = sum(np.array(x) for key, x in found["budget"].items() if key != "sampling")
    assert bias.max() < allowance
    assert_close(found["u"], truth, found["stderr"], 1.5 * bias)


def assert_multinomial(counts, chances):
    """A chi-square test, with the rare states pooled."""
    expected = counts.sum() * chances
    assert not counts[chances == 0].any()
    common = expected >= 5
    pooled = [np.append(x[common], x[~common].sum()) for x in (counts, expected)]
    chi_square = ((pooled[0] - pooled[1]) ** 2 / np.maximum(pooled[1], 1)).sum()
    assert chi_square < common.sum() + 5 * math.sqrt(2 * common.sum())


def on_targets(full, small):
    """Parameters for the simulator, and smaller ones for each chip."""
    cases = [("sim", params) for params in full] + [(chip, small) for chip in CHIPS]
    return pytest.mark.parametrize(("target", "params"), cases)


def beside(grid):
    return [np.roll(grid, shift, axis) for axis in (0, 1) for shift in (-1, 1)]


@on_targets(
    [{"size": 9, "walkers": 20_000, "moves": 13}, {"size": 2, "walkers": 500, "moves": 4}],
    {"size": 4, "walkers": 200, "moves": 5},
)
def test_torus_follows_the_matrix_power(spk, target, params):
    density = solve(spk, EXAMPLES / "torus.spk", target, **params)["density"]
    chances = np.zeros((params["size"],) * 2)
    chances[0, 0] = 1
    for _ in range(params["moves"]):
        chances = sum(beside(chances)) / 4
    assert density.sum() == params["walkers"]
    assert_multinomial(density, chances)


def test_torus_is_small_and_quick(spk):
    stats = spk.run(EXAMPLES / "torus.spk", size=30, walkers=600, moves=152)["stats"]
    assert stats["steps"] <= 25 * 152
    assert stats["neurons"] <= 10 * 900 + 4


def test_torus_takes_few_loihi_cores(spk):
    report = spk.compile(EXAMPLES / "torus.spk", "--target=loihi", "-o", "torus.json")
    assert report["cores"] <= 20


@on_targets([{"walkers": 1000}], {"points": 5, "walkers": 320})
def test_wire(spk, target, params):
    found = solve(spk, EXAMPLES / "wire.spk", target, **params)
    x = found["x"]
    assert x.size == params.get("points", 40)
    assert_close(found["u"], 3 * x**2 - x**3 / 2, found["stderr"], x[1] ** 2)


def black_scholes(spot=100, strike=100, interest=0.05, volatility=0.2, maturity=1, **_):
    spread = volatility * math.sqrt(maturity)
    d1 = (math.log(spot / strike) + interest * maturity) / spread + spread / 2
    exercised, paid = (math.erfc(-d / math.sqrt(2)) / 2 for d in (d1, d1 - spread))
    return spot * exercised - strike * math.exp(-interest * maturity) * paid


@on_targets(
    [
        {},
        {"spot": 42, "strike": 50, "interest": -0.01, "volatility": 0.7, "walkers": 20_000},
        {"strike": 80, "interest": 0.1, "volatility": 0.03, "maturity": 4, "walkers": 20_000},
    ],
    {"cells": 24, "walkers": 80},
)
def test_option(spk, target, params):
    found = solve(spk, EXAMPLES / "option.spk", target, **params)
    assert_close(found["price"], black_scholes(**params), found["stderr"])
    assert params or found["stderr"] <= 0.1


@on_targets(
    [
        {"scatter": scatter, "absorb": absorb, "time": time}
        for scatter, absorb, time in [(5, 0.5, 1), (0.3, 2, 0.7), (0, 1, 2), (40, 0, 0.02)]
    ],
    {"scatter": 1, "absorb": 0.5, "time": 1, "walkers": 100},
)
def test_boltzmann(spk, target, params):
    found = solve(spk, EXAMPLES / "boltzmann.spk", target, **params)
    scattered, absorbed = (math.exp(-params[key] * params["time"]) for key in ("scatter", "absorb"))
    assert_close(found["u"], absorbed * (4 + np.array([1, -1]) * scattered), found["stderr"])


@on_targets([{}], {"games": 320})
def test_board_game(spk, target, params):
    leads_to = {3: 22, 5: 8, 11: 26, 20: 29, 17: 4, 19: 7, 21: 9, 27: 1}
    moves = np.zeros((30, 36))
    for square, die in itertools.product(range(30), range(1, 7)):
        moves[square, leads_to.get(square + die, square + die)] += 1 / 6
    rolls = np.linalg.solve(np.eye(30) - moves[:, :30], np.ones(30))[0]
    found = solve(spk, PDE / "board_game.spk", target, **params)
    assert_close(found["rolls"], rolls, found["stderr"])


def test_sphere(spk):
    found = solve(spk, PDE / "sphere.spk", diffusivity=0.5, time=0.4, points=5)
    assert_within_budget(found, found["z"] * math.exp(-0.4), 0.005)


def heat_on_mesh(text, initial, time):
    """The points of an OBJ file, and the heat on them under the cotangent Laplacian."""
    rows = [line.split() for line in text.splitlines()]
    points = np.array([row[1:] for row in rows if row[0] == "v"], float)
    mass, stiffness = np.zeros(len(points)), np.zeros((len(points),) * 2)
    for face in np.array([row[1:] for row in rows if row[0] == "f"], int) - 1:
        for a, b, c in (np.roll(face, turn) for turn in range(3)):
            u, v = points[a] - points[c], points[b] - points[c]
            area = np.linalg.norm(np.cross(u, v)) / 2
            mass[c] += area / 3
            stiffness[np.ix_([a, b], [a, b])] += u @ v / (4 * area) * np.array([[1, -1], [-1, 1]])
    root = np.sqrt(mass)
    rates, modes = np.linalg.eigh(stiffness / np.outer(root, root))
    return points, modes @ (np.exp(-rates * time) * (modes.T @ (root * initial(points)))) / root


def test_barbell(spk):
    text = (EXAMPLES / "data/barbell.obj").read_text()
    points, heat = heat_on_mesh(text, lambda p: p[:, 0] < -1, 3)
    chosen = [0, 200, 230, -1]
    found = solve(spk, PDE / "barbell.spk", time=3, at=points[chosen].tolist())
    assert_close(found["u"], heat[chosen], found["stderr"])


@pytest.mark.parametrize("target", TARGETS)
def test_heat_examples_on_a_small_mesh(spk, target):
    small = {"time": 0.25, "walkers": 80}
    _, heat = heat_on_mesh(OCTAHEDRON, lambda p: p[:, 2], 0.25)
    surface = spk.write("round.obj", OCTAHEDRON)
    found = solve(spk, PDE / "sphere.spk", target, surface=surface, points=2, **small)
    assert_close(found["u"], heat[4:], found["stderr"])

    stretched = OCTAHEDRON.replace("v -1 0 0", "v -2 0 0")
    _, heat = heat_on_mesh(stretched, lambda p: p[:, 0] < -1, 0.25)
    surface = spk.write("long.obj", stretched)
    found = solve(spk, PDE / "barbell.spk", target, surface=surface, at=[[-2, 0, 0]], **small)
    assert_close(found["u"], heat[1], found["stderr"])


def slab_flux(x, mu, scatter, absorb):
    """Exact for these directions, with a source of 1: a sum of the slab's modes."""
    collisions = scatter / mu.size - (scatter + absorb) * np.eye(mu.size)
    rates, modes = np.linalg.eig(collisions / mu[:, None])
    inflow = modes * np.exp(-np.sign(mu)[:, None] * rates)
    amounts = np.linalg.solve(inflow, np.full(mu.size, -1 / absorb))
    return 1 / absorb + (np.exp(np.outer(x, rates)) * amounts) @ modes.T


@on_targets(
    [{"scatter": 1, "absorb": 0.5}, {"scatter": 0, "absorb": 1.5}],
    {"scatter": 1, "absorb": 0.5, "cells": 8, "directions": 2, "walkers": 160},
)
def test_transport(spk, target, params):
    found = solve(spk, PDE / "transport.spk", target, **params)
    truth = slab_flux(found["x"], found["mu"], params["scatter"], params["absorb"])
    assert_within_budget(found, truth, 3 / params.get("cells", 80))


@on_targets([{"r": [0, 0.33, 0.8]}], {"cells": 4, "r": [0, 0.5], "walkers": 320})
def test_potential(spk, target, params):
    found = solve(spk, PDE / "potential.spk", target, **params)
    assert_within_budget(found, (1 - found["r"] ** 2) / 4, 0.003)


@on_targets(
    [{"radius": 0.15, "offset": -0.3, "walkers": 4000}],
    {"radius": 0.25, "offset": 0, "cells": 8, "probes": 4, "walkers": 200},
)
def test_capacitance(spk, target, params):
    found = solve(spk, PDE / "capacitance.spk", target, **params)
    radius, offset = params["radius"], params["offset"]
    truth = 2 * math.pi / math.acosh((1 + radius**2 - offset**2) / (2 * radius))
    assert found["mesh_error"] < truth / params.get("cells", 40)
    assert_close(found["capacitance"], truth, found["stderr"], found["mesh_error"])


@on_targets(
    [{"mixing": 0.2, "time": 1.25, "x": [-0.5, 0.7, 2]}],
    {"mixing": 0.5, "time": 0.5, "x": [0], "cells": 16, "moves": 6, "walkers": 400},
)
def test_pollutant(spk, target, params):
    found = solve(spk, PDE / "pollutant.spk", target, **params)
    time = params["time"]
    carried = 0.5 * time + 0.4 * (1 - math.cos(2 * math.pi * time)) / (2 * math.pi)
    width = 1 + 4 * params["mixing"] * time
    truth = np.exp(-0.3 * time - (found["x"] - carried) ** 2 / width) / math.sqrt(width)
    assert_within_budget(found, truth, 0.5 / params.get("cells", 64))


@on_targets([{"walkers": 5, "moves": 1000}], {"walkers": 10, "moves": 6, "picture": "dot.txt"})
def test_painting(spk, target, params):
    spk.write("dot.txt", "0 0 0 0\n0 1 1 0\n0 0 0 0\n")
    ink = np.loadtxt(spk.folder / params.get("picture", EXAMPLES / "data/spike.txt")) != 0
    chances = np.full(ink.shape, 1 / ink.size)
    for _ in range(params["moves"]):
        on, off = chances * ink, chances * ~ink
        chances = (sum(beside(off)) + ink * sum(beside(on)) + on * sum(beside(~ink))) / 4
    density = solve(spk, PDE / "painting.spk", target, **params)["density"]
    assert density.sum() == params["walkers"] * ink.size
    assert_multinomial(density, chances)


@on_targets(
    [{"k": 1, "z": 0, "D": 0.5}, {"k": 2, "z": -0.4, "D": 0.7}],
    {"k": 1, "z": 0, "D": 0.5, "reach": 2, "cells": 8, "walkers": 100},
)
def test_ornstein_uhlenbeck(spk, target, params):
    found = solve(spk, PDE / "ornstein_uhlenbeck.spk", target, **params)
    k, z, walkers = params["k"], params["z"], params.get("walkers", 20_000)
    variance = params["D"] / k * (1 - math.exp(-2 * k))
    assert_close(found["mean"], z + (1 - z) * math.exp(-k), math.sqrt(variance / walkers))
    assert_close(found["variance"], variance, variance * math.sqrt(2 / walkers))


@on_targets([{}], {"reach": 2, "cells": 12, "walkers": 400})
def test_ornstein_uhlenbeck_inverse(spk, target, params):
    found = solve(spk, PDE / "ornstein_uhlenbeck_inverse.spk", target, **params)
    tolerance = 0.05 * math.sqrt(40_000 / params.get("walkers", 40_000))
    assert found == pytest.approx({"k": 1, "z": 0.5, "D": 0.5}, rel=tolerance)


def test_an_image_gives_what_its_source_gives(spk):
    spk.compile(EXAMPLES / "wire.spk", "-o", "wire.spkb", points=6, walkers=64)
    source = spk.outputs(EXAMPLES / "wire.spk", "--threads=1", points=6, walkers=64)
    assert spk.outputs("wire.spkb") == source


#: From a stake of 2 in a fair game to 6: the mean duration, and the chance to be at 2 in 4 moves.
SCORES = [("per_visit: 1", 2 * 4), ("moves: 4, at_end: arange(7) == 2", 5 / 16)]


def estimates(spk, score, walkers):
    """The mean and its standard error under 200 independent sets of draws."""
    source = spk.source(f"""
        import std.walk
        let inner = arange(1, 6)[:, null]
        let ruin = walk.chain(7, inner, inner + [-1, 1], 0.5)
        output found = walk.average(ruin, 2, {walkers}, {score})
    """)
    runs = spk.outputs(source, "--runs=200")["found"]
    return np.array([[run["mean"], run["stderr"]] for run in runs]).T


@pytest.mark.parametrize(("score", "truth"), SCORES)
def test_error_bars_are_honest_and_fall_as_the_root_of_the_walkers(spk, score, truth):
    errors = []
    for walkers in (256, 4096):
        mean, stderr = estimates(spk, score, walkers)
        assert 0.91 <= np.mean(np.abs(mean - truth) <= 2 * stderr) <= 0.99
        errors.append(np.sqrt(np.mean((mean - truth) ** 2)))
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.25)


def test_a_steady_states_error_bars_hold_the_difference_equations_answer(spk):
    source = spk.source("""
        import std.pde
        let rod = pde.grid({x: pde.interval(0, 2, cells: 8, ends: ["reflecting", "absorbing"])})
        let heated = pde.equation(rod, diffusivity: 1, source: fn(x) => 3 * (2 - x))
        output u = pde.steady(heated, at: 0, walkers: 256, budget: false)
    """)
    second_difference = 2 * np.eye(8) - np.eye(8, k=1) - np.eye(8, k=-1)
    second_difference[0, 1] = -2
    truth = np.linalg.solve(16 * second_difference, 3 * (2 - np.arange(8) / 4))[0]
    runs = spk.outputs(source, "--runs=200")["u"]
    assert 0.91 <= np.mean([abs(run["u"] - truth) <= 2 * run["stderr"] for run in runs]) <= 0.99


REFUSALS = {
    "pde.solve(pde.equation(rod, diffusivity: 0.01, drift: 1), 1)": "use 50 cells or more",
    "pde.solve(pde.equation(rod, drift: 1), 1)": "negative probability; use upwind: true",
    "pde.solve(pde.equation(rod, diffusivity: 1), 1, moves: 5)": "use 200 or more",
    "pde.solve(pde.equation(square, covariance: [[1, 2], [2, 5]]), 1)": "mixed terms outweigh",
    "pde.solve(pde.equation(rod, diffusivity: -1), 1)": "diffusivity cannot be negative",
    "pde.solve(pde.equation(rod, diffusivity: 1e9), 1)": "would take over 1000000 moves",
    "pde.solve(pde.equation(rod, source: fn(y) => y), 1)": "source takes 'y'",
    "pde.solve(pde.equation(square, drift: 1), 1)": "drift must be a list of 2 numbers",
    "pde.solve(pde.equation(rod), 1, at: 1.5)": "x = 1.5 is outside the domain",
    "pde.solve(pde.equation(square, diffusivity: fn(t) => 99), 1)": "states for each of",
    "pde.steady(pde.equation(square, reaction: -1, source: 1), zeros([20_000, 2]))": "fewer points",
    "pde.spread(pde.equation(rod), 0.5, 1, walkers: 2.5)": "walkers is a whole number",
    "pde.grid({x: [0, 1]})": "a grid takes a record of axes",
    "pde.solve(pde.equation(rod), -1)": "time must be 0 or more",
    "pde.steady(pde.equation(rod, diffusivity: fn(t) => t))": "cannot have coefficients that take",
    "pde.steady(pde.equation(rod, diffusivity: 1, reaction: 1))": "nowhere positive",
    "pde.steady(pde.equation(ring, diffusivity: 1))": "the steady state is not unique",
    "pde.steady(pde.equation(rod, source: 1))": "the steady state is not unique",
    "walk.chain(2, 0, [0, 1], 0.4)": "the chances from state 0 add up to 0.8",
    "walk.chain(2, 0, 2, 1)": "states are numbered from 0 to 1",
    "walk.free(walk.torus([3]), [1, 0, 0])": "never absorbed",
    "walk.density(walk.torus([3]), [1, 0], 5)": "a count for each of 3 states",
    "walk.free(walk.chain(2, 0, [0, 1], [0.999, 0.001]), [1, 0], bits: 8)": "too small for coins",
    "walk.average(walk.torus([3]), 0, 9, 2, at_end: [1, 2])": "one for each of 3 states",
    "walk.particles([1, -1], 1, 5, rings: [4, 6])": "coprime",
    "walk.particles([1e9, -1e9], 1, 1)": "span 2000000001 positions",
    "walk.particles([1, -1], 1, 1, p: 0)": "add up to 0",
}


@pytest.mark.parametrize(("call", "message"), REFUSALS.items())
def test_a_bad_set_up_says_what_to_change(spk, call, message):
    source = spk.source(f"""
        import std.pde
        import std.walk
        let side = pde.interval(0, 1, cells: 10)
        let rod, square = [pde.grid({{x: side}}), pde.grid({{x: side, y: side}})]
        let ring = pde.grid({{x: pde.interval(0, 1, cells: 10, ends: "periodic")}})
        output found = {call}
    """)
    error = spk.error(source)
    assert message in error
    assert "main.spk:6" in error.splitlines()[0]


def test_a_walk_that_is_cut_short_gives_no_answer(spk):
    assert "ended before the walk did" in spk.error(EXAMPLES / "torus.spk", "--steps=100")


def obj_as_exported(text):
    """Each face with vertices of its own, texture numbers, comments and Windows line ends."""
    rows = [line.split() for line in text.splitlines()]
    lines = ["# exported", "mtllib none.mtl", "o ball", "vt 0 0", "vn 0 0 1"]
    lines += [" ".join(row) + " 1.0" for row in rows if row[0] == "v"]
    for face in (row[1:] for row in rows if row[0] == "f"):
        lines += ["\t".join(rows[int(corner) - 1]) for corner in face]
        lines += ["f -3/1/1 -2//1 -1/1  # a face", ""]
    return "\r\n".join(lines)


def test_an_obj_file_may_be_written_in_other_ways(spk):
    clean, exported = (
        spk.outputs(PDE / "sphere.spk", surface=spk.write("ball.obj", text), points=2, walkers=50)
        for text in (OCTAHEDRON, obj_as_exported(OCTAHEDRON))
    )
    assert exported == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("v 0 0 0\nv 1 0\n", "bad.obj:2"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n", "'4' is not one of the 3 vertices"),
        ("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 c\n", "bad.obj:4"),
        ("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "has no area"),
        ("v 2 0 0\nv 1 1 0\nv 0 0 0\nv 1 3 0\nf 1 2 3 4\n", "not convex"),
        ("solid ball\n", "it has no faces"),
    ],
)
def test_a_bad_obj_file_is_refused(spk, text, message):
    assert message in spk.error(PDE / "sphere.spk", surface=spk.write("bad.obj", text))


def test_the_tutorials_programs_run(spk):
    page = (ROOT / "docs/pde.md").read_text()
    game, rod, plate = (
        spk.outputs(spk.source(program)) for program in re.findall(r"```spk\n(.*?)```", page, re.S)
    )
    assert f"is {game['rolls']['mean']:.2f}, with" in page
    assert_close(np.array(rod["temperature"]["u"]), [8, 5.5], rod["temperature"]["stderr"])
    assert 0 < plate["warmth"]["u"][0] < plate["warmth"]["u"][1] < 0.5
