"""The sorting, matrix and velocimetry examples, against NumPy."""

import json

import numpy as np
import pytest
from tools import EXAMPLES, TARGETS

SORT = EXAMPLES / "sort.spk"
MATMUL = EXAMPLES / "matmul.spk"
VELOCIMETRY = EXAMPLES / "velocimetry.spk"


def integers(low, end, shape, seed=0):
    return np.random.default_rng(seed).integers(low, end, shape)


def bits(shape, density, seed=0):
    return (np.random.default_rng(seed).random(shape) < density).astype(int)


def as_files(spk, **matrices):
    for name, matrix in matrices.items():
        np.savetxt(spk.folder / f"{name}.csv", matrix, "%d", ",")
    return {name: f"{name}.csv" for name in matrices}


def as_inputs(**data):
    return [f"--input={name}={value}" for name, value in data.items()]


def frames(shape, shift, density, blank_edges=False):
    """Two views of one scene, whose content moves by `shift` from the first to the second."""
    (rows, columns), (dr, dc) = shape, shift
    before = bits(shape, density, seed=1)
    scene = bits((3 * rows, 3 * columns), 0 if blank_edges else density, seed=2)
    scene[rows : 2 * rows, columns : 2 * columns] = before
    return {"before": before, "after": scene[rows - dr :, columns - dc :][:rows, :columns]}


@pytest.mark.parametrize(
    "values",
    [
        [],
        [7],
        [0, 0, 0],
        [5, 2, 9, 2, 0, 9],
        [-3, 4, -3, -1024, 1023],
        [3_000_000, 0, -70_000_000, 2_999_999],
        [2**50, 1 - 2**50, 2**50 - 1],
        integers(0, 100, 300).tolist(),
        integers(-(10**7), 10**7, 301).tolist(),
    ],
)
def test_sort(spk, values):
    assert spk.outputs(SORT, values=json.dumps(values))["sorted"] == sorted(values)


def test_a_sorting_image_takes_other_values_within_its_range(spk):
    spk.compile(SORT, "-o", "sort.spkb", values="[5,2,9]")
    assert spk.outputs("sort.spkb", *as_inputs(values="[700,-3,41]"))["sorted"] == [-3, 41, 700]
    assert "above the max" in spk.error("sort.spkb", *as_inputs(values="[1,2,5000]"))
    spk.compile(SORT, "-o", "wide.spkb", values="[5,2,9]", lowest=0, highest=10**9)
    assert spk.outputs("wide.spkb", *as_inputs(values="[5000,2,1]"))["sorted"] == [1, 2, 5000]


def test_sort_refuses_what_it_cannot_keep_exact(spk):
    assert "2.5" in spk.error(SORT, values="[1,2.5]")
    huge = [2**60 + 1, 2**60]
    assert "above the max" in spk.error(SORT, values=huge)
    assert "range of 2^53" in spk.error(SORT, values=huge, lowest=-1, highest=2**61)
    assert spk.outputs(SORT, values=huge, lowest=0, highest=2**61)["sorted"] == sorted(huge)


@pytest.mark.parametrize("strassen", ["false", "true"])
@pytest.mark.parametrize(
    ("n", "k", "m", "reach"),
    [(1, 1, 1, 2), (1, 7, 1, 256), (4, 1, 3, 9), (5, 3, 7, 256), (8, 8, 8, 128), (3, 3, 2, 10**7)],
)
def test_matmul(spk, strassen, n, k, m, reach):
    a, b = integers(-reach, reach, (n, k), 1), integers(-reach, reach, (k, m), 2)
    result = spk.outputs(MATMUL, strassen=strassen, **as_files(spk, a=a, b=b))
    assert result["product"] == (a @ b).tolist()


@pytest.mark.parametrize("strassen", ["false", "true"])
def test_a_matmul_image_takes_other_matrices(spk, strassen):
    spk.compile(MATMUL, "-o", "matmul.spkb", strassen=strassen)
    for a, b in [
        (integers(-128, 256, (2, 3)), integers(-128, 256, (3, 2), 1)),
        (np.full((2, 3), -256), np.tile([-256, 255], (3, 1))),
    ]:
        result = spk.outputs("matmul.spkb", *as_inputs(**as_files(spk, a=a, b=b)))
        assert result["product"] == (a @ b).tolist()


def test_matmul_names_shapes_that_do_not_fit(spk):
    files = as_files(spk, a=np.ones((2, 3)), b=np.ones((2, 3)))
    assert "shape [2, 3] by one of shape [2, 3]" in spk.error(MATMUL, **files)


@pytest.mark.parametrize("blank_edges", [False, True])
@pytest.mark.parametrize("density", [0.08, 0.5, 0.92])
def test_a_velocimetry_image_finds_any_shift(spk, density, blank_edges):
    shape = (24, 32)
    blank = as_files(spk, before=np.zeros(shape), after=np.zeros(shape))
    spk.compile(VELOCIMETRY, "-o", "motion.spkb", **blank)
    for shift in [[0, 0], [0, -1], [3, 2], [-15, 20], [19, -4]]:
        files = as_files(spk, **frames(shape, shift, density, blank_edges))
        assert spk.outputs("motion.spkb", *as_inputs(**files))["shift"] == shift


@pytest.mark.parametrize("density", [0.15, 0.5, 0.85])
def test_velocimetry_bears_noise(spk, density):
    pair = frames((20, 20), [-4, 3], density)
    pair["after"] = pair["after"] ^ bits((20, 20), 0.03, seed=3)
    assert spk.outputs(VELOCIMETRY, **as_files(spk, **pair))["shift"] == [-4, 3]


@pytest.mark.parametrize(("shape", "shift"), [((1, 30), [0, -7]), ((30, 1), [5, 0])])
def test_velocimetry_on_one_row_or_column(spk, shape, shift):
    files = as_files(spk, **frames(shape, shift, 0.5))
    assert spk.outputs(VELOCIMETRY, **files)["shift"] == shift


def test_velocimetry_names_frames_that_differ_in_shape(spk):
    files = as_files(spk, before=np.ones((2, 3)), after=np.ones((3, 2)))
    assert "not [2, 3] and [3, 2]" in spk.error(VELOCIMETRY, **files)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("example", "expected"),
    [
        (SORT, {"sorted": [-4, 0, 2, 5, 5, 9]}),
        (MATMUL, {"product": [[58, -48], [-38, 104]]}),
        (VELOCIMETRY, {"shift": [1, -2]}),
    ],
)
def test_each_example_runs_on_its_own_data(spk, target, example, expected):
    assert spk.outputs(example, f"--target={target}") == expected
