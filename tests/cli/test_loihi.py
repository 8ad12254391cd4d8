"""Loihi from the command line: images, the resource table, and what steers the mapping."""

import json
import re

import pytest
from tools import EXAMPLES, ROOT

LOIHI = "--target=loihi"

# A chain of 3,000 neurons whose first 1,500 fire ten times, and the rest never.
CHAIN = """
    input x = spikes(arange(10))
    population cell[3000] { decay: 1, threshold: arange(3000) >= 1500 }
    connect x -> cell[0]
    connect cell[:-1] -> cell[1:]
    output fired = count(cell[1499])
"""


def image_of(spk, file, *arguments, **params):
    spk.compile(file, LOIHI, "-o", "image.json", *arguments, **params)
    return json.loads((spk.folder / "image.json").read_text())


def resources(spk, file, *arguments, **params):
    """The table's rows: what is used, and what is available."""
    done = spk.call("spkc", file, LOIHI, *arguments, **params)
    rows = re.findall(r"^([a-z ]+?) +(\d+) +(\d+) +[\d.]+%", done.stdout + done.stderr, re.M)
    return {name: (int(used), int(available)) for name, used, available in rows}


@pytest.mark.parametrize(
    "name",
    ["adders", "edit_distance", "k_hop", "knapsack", "matmul", "maze", "minimax", "route", "sort"],
)
def test_an_image_prints_what_its_source_prints(spk, name):
    source = EXAMPLES / f"{name}.spk"
    assert spk.compile(source, LOIHI, "--verify", "-o", "image.json")["exact"]
    assert spk.outputs("image.json") == spk.outputs(source)


@pytest.mark.parametrize("name", ["coloring", "sat", "pde/board_game"])
def test_a_program_that_draws_is_verified(spk, name):
    assert not spk.compile(EXAMPLES / f"{name}.spk", LOIHI, "--verify")["exact"]


def test_an_image_of_version_1_still_runs(spk):
    image = ROOT / "tests/data/formats/loihi-1.json"
    assert spk.outputs(image) == {"fired": [[2], [4, 8]], "late": [[502]], "total": 3}
    assert spk.outputs(image, "--input", "stimulus=[[], [7]]")["fired"] == [[], [10]]


def test_a_damaged_image_is_refused_at_its_line(spk):
    text = (ROOT / "tests/data/formats/loihi-1.json").read_text()
    cut = text[: text.index('"CIdx"')]
    message = spk.error(spk.write("cut.json", cut))
    assert re.search(rf"cut.json:{len(cut.splitlines())}:\d+: error: .*ends too soon", message)


def test_the_table_has_each_resource(spk):
    table = resources(spk, spk.source(CHAIN))
    assert table["chips"] == (1, 32)
    assert table["cores"] == (3, 4096)
    assert table["compartments"] == (3000, 3 * 1024)
    assert table["input axons"] == (3000, 3 * 4096)
    assert table["synapse words"] == (3000, 3 * 16384)
    assert table["spike probes"] == (1, 2048)


def test_a_profile_keeps_busy_synapses_within_a_core(spk):
    source = spk.source("""
        let side = 48
        population cell[side, side] { decay: 1, threshold: 9 * (arange(side)[:, null] % 4 != 0) }
        input x = spikes(arange(20))
        connect x -> cell[:, 0]
        connect cell[:, :-1] -> cell[:, 1:]
        connect cell[:-1] -> cell[1:]
        connect cell[1:] -> cell[:-1]
        stop after 80
    """)

    def busy_rows_cut(*arguments):
        cores = image_of(spk, source, *arguments)["n2Cores"]
        core_of = {id: n for n, core in enumerate(cores) for id in core["labels"]["neuron"]}
        rows = [range(48 * row, 48 * row + 48) for row in range(0, 48, 4)]
        return sum(len({core_of[id] for id in row}) > 1 for row in rows)

    spk.run(source, "--spikes", "spikes.csv")
    assert busy_rows_cut() > 0
    assert busy_rows_cut("--profile", "spikes.csv") == 0


def test_a_pinned_population_has_its_core(spk):
    source = spk.source("""
        population clock { initial: 1, core: 130 }
        population cell[5]
        connect clock -> cell
        output fired = first(cell)
    """)
    core = image_of(spk, source)["n2Cores"][-1]
    assert (core["address"], core["labels"]["neuron"]) == ({"chipId": 1, "coreId": 2}, [0])
    assert spk.outputs("image.json") == {"fired": [1] * 5}
    assert "main.spk:1:" in spk.error(source, LOIHI, "--chips", 1, program="spkc")


def test_runs_side_by_side_share_their_time(spk):
    source = spk.source("runs 200\n" + re.sub(r"^ +", "", CHAIN, flags=re.M))
    assert spk.compile(source, LOIHI)["cores"] == 600
    assert spk.compile(source, LOIHI, "--chips", 1)["cores"] == 96
    wide, narrow = (spk.run(source, LOIHI, "--steps", 20, "--chips", n)["stats"] for n in (32, 1))
    assert wide["chip_joules"] == pytest.approx(narrow["chip_joules"])
    assert narrow["chip_seconds"] / wide["chip_seconds"] == pytest.approx(200 / 32)


def test_another_chip_changes_the_mapping_and_not_the_spikes(spk):
    source = spk.source(CHAIN)
    chip = spk.write("small.json", '{"core": {"compartments": 100}}')
    assert 30 <= spk.compile(source, LOIHI, "--chip", chip)["cores"] <= 34
    assert spk.outputs(source, LOIHI, "--chip", chip) == {"fired": 10}


def test_romes_roads_fit_on_one_chip(spk, shared):
    source, rome = EXAMPLES / "shortest_path.spk", shared / "problems/graphs/rome99.gr"
    table = resources(spk, source, "-o", "image.json", graph=rome)
    assert table["chips"][0] == 1
    assert table["cores"][0] <= 1.15 * table["compartments"][0] / 1024
    assert spk.outputs("image.json") == spk.outputs(source, graph=rome)


def test_600_walkers_on_a_torus_take_at_most_20_cores(spk):
    assert spk.compile(EXAMPLES / "torus.spk", LOIHI, size=30, walkers=600)["cores"] <= 20


def test_a_loaded_network_is_fed_set_and_reset(spk):
    source = spk.source("""
        let net = load {
          let level = tunable(0, min: 0, max: 9)
          let gain = tunable(1, min: -4, max: 4)
          input x = spikes([0])
          population cell { threshold: level }
          connect x -> cell { weight: gain, delay: 100 }
          output fired = count(cell)
        }
        fn ask(spikes, level, gain) {
          net.reset()
          net.set(level: level, gain: gain)
          net.feed(x: arange(spikes))
          return net.run().fired
        }
        output answers = [ask(12, 0, 1), ask(12, 2, 1), ask(9, 5, 3), ask(9, 0, -1)]
    """)
    assert spk.outputs(source, LOIHI) == {"answers": [12, 4, 4, 0]}
