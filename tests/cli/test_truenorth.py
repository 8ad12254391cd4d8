"""The TrueNorth folder, and models in IBM's format, as a user meets them."""

import csv
import json
import shutil
import struct

import pytest
from tools import EXAMPLES, ROOT

STORED = ROOT / "tests/data/formats/truenorth_v1"
ON_CHIP = "--target=truenorth"

RELAY = """
    input x = spikes([[0, 4], [2]])
    population cell[2] { decay: 1 }
    connect x -> cell { delay: 3 }
    output fired = times(cell)
    stop after 20
"""


@pytest.fixture
def relay(spk):
    """The folder of a network in which neuron n repeats axon n on pin n."""
    spk.compile(spk.source(RELAY), ON_CHIP, "-o", "relay")
    return spk.folder / "relay"


def pins_fired(spk, model, *arguments):
    done = spk.call("spkrun", model, "--steps", 20, *arguments)
    rows = csv.DictReader(done.stdout.splitlines())
    return [(int(row["srcTime"]), int(row["destAxon"])) for row in rows]


def test_a_folder_prints_what_its_source_prints(spk):
    spk.compile(EXAMPLES / "route.spk", ON_CHIP, "-o", "route")
    assert {path.name for path in (spk.folder / "route").iterdir()} == {
        "model.json",
        "input.sfti",
        "model_inpMap.bin",
        "model_outMap.bin",
        "model.conf",
        "SpkCorelet.m",
        "manifest.json",
    }
    assert spk.call("spkrun", "route").stdout == spk.call("spkrun", EXAMPLES / "route.spk").stdout


def test_a_folder_of_version_1_still_runs(spk):
    assert spk.outputs(STORED) == {"total": 8, "doubled": 16}
    assert spk.outputs(STORED, "--input", "x=12") == {"total": 17, "doubled": 34}


def test_a_dense_binary_layer_takes_one_core(spk):
    source = spk.source("""
        input x = spikes([[i % 7] for i in range(256)])
        population layer[256] { threshold: 17, decay: 1 }
        connect all x -> layer { weight: random_integers(0, 2, [256, 256], 1) }
        output fired = times(layer)
    """)
    summary = spk.compile(source, ON_CHIP)
    assert (summary["cores"], summary["time_scale"], summary["exact"]) == (1, 1, True)
    assert spk.outputs(source, ON_CHIP) == spk.outputs(source)


def test_a_loaded_network_is_fed_set_and_reset(spk):
    source = spk.source("""
        let net = load {
          let level = tunable(0, min: 0, max: 900)
          let gain = tunable(1, min: 0, max: 300)
          input x = spikes([0])
          population cell { threshold: level }
          connect x -> cell { weight: gain }
          output fired = count(cell)
        }
        var counts = []
        for level, gain, n in [[2, 1, 9], [899, 300, 7], [5, 0, 4], [0, 7, 5]] {
          net.reset()
          net.set(level: level, gain: gain)
          net.feed(x: range(n))
          counts += [net.run().fired]
        }
        output counts = counts
    """)
    assert spk.outputs(source, ON_CHIP) == {"counts": [3, 2, 0, 5]}


def test_a_model_writes_sfto(spk, relay):
    arguments = ["--stimulus", relay / "input.sfti", "--steps", 20, "--spikes", "out.sfto"]
    assert spk.outputs(relay / "model.json", *arguments) == {"output_spikes": 3}
    lines = [json.loads(line) for line in (spk.folder / "out.sfto").read_text().splitlines()]
    assert lines[1]["version"] == "sfto1.0"
    assert [line["spike"]["srcTime"] for line in lines[2:]] == [3, 5, 7]


HEADER = '{"class":"SpikeWriter","encoding":"TEXT"}\n{"version":"sfti1.0"}\n'
FIRST = '{"spike":{"srcTime":1,"destCore":0,"destAxon":1}}\n'
SECOND = '{"spike":{"srcTime":6,"destCore":0,"destAxon":0}}\n'
BINARY = b'{"encoding":"RAWI3"}\xff'
SAVED_STIMULI = {
    "plain": HEADER + FIRST + SECOND,
    "notepad": (HEADER + FIRST + SECOND).replace("\n", "\r\n").encode("utf-8-sig"),
    "headless": FIRST + "\n" + SECOND.strip(),
    "joined": HEADER + SECOND + HEADER + FIRST,
    "delayed": '{"defaultDestinationDelay":6}\n{"spike":{"srcTime":1,"destCore":0,"destAxon":0}}'
    + FIRST.replace("}}", ',"destDelay":1}}'),
    "binary": BINARY + struct.pack(">6I", 1, 0, 1, 6, 0, 0),
    "table": "srcTime,destCore,destAxon\n1,0,1\n6,0,0\n",
    "spreadsheet": "destAxon;destCore;srcTime;destDelay\r\n1;0;1;1\r\n0;0;4.0;3\r\n;;;\r\n",
}


@pytest.mark.parametrize("form", SAVED_STIMULI)
def test_spike_files_as_people_save_them(spk, relay, form):
    stimulus = spk.write("stimulus", SAVED_STIMULI[form])
    assert pins_fired(spk, relay / "model.json", "--stimulus", stimulus) == [(2, 1), (7, 0)]


def test_a_model_as_an_editor_saves_it(spk, relay):
    text = "/* " + "notes " * 500 + "*/\n" + (relay / "model.json").read_text()
    model = spk.write("saved.JSON", text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert pins_fired(spk, model, "--stimulus", relay / "input.sfti") == [(3, 0), (5, 1), (7, 0)]


@pytest.mark.parametrize(
    ("content", "place", "complaint"),
    [
        (HEADER + FIRST.replace('"destCore":0', '"destCore":1'), ":3:", "'destCore' must be 0"),
        (HEADER + FIRST + SECOND[:30], ":4:", "not JSON"),
        (HEADER + '{"srcTime":1}', ":3:", "lacks 'spike'"),
        (b'{"encoding":"CONNPIN"}\n\xff\xfe\xfc', ":1:", "names pins"),
        (BINARY + struct.pack(">3I", 1, 0, 256), ":1:", "in spike 1, 'destAxon'"),
        (BINARY + b"\0\0", ":1:", "cut short"),
        ("srcTime,destCore,destAxon\n1,0,1\n1.5,0,1\n", ":3:", "'srcTime' must be a whole number"),
        ("time,neuron\n1,0\n", ":1:", "srcTime"),
    ],
)
def test_a_bad_stimulus_is_pointed_at(spk, relay, content, place, complaint):
    spk.write("stimulus", content)
    message = spk.error(relay / "model.json", "--steps", 9, "--stimulus", "stimulus")
    assert message.startswith("stimulus" + place)
    assert complaint in message


def test_options_that_would_do_nothing_are_refused(spk, relay):
    model = relay / "model.json"
    assert "--steps" in spk.error(model)
    assert "--trace does not work" in spk.error(model, "--steps", 9, "--trace", "v.csv")
    assert ".sfto or .csv" in spk.error(model, "--steps", 9, "--spikes", "out.npy")
    assert "model.json" in spk.error(relay, "--stimulus", relay / "input.sfti")


@pytest.mark.parametrize("name", ["model.json", "manifest.json", "input.sfti"])
def test_a_folder_with_a_file_missing_or_cut_short(spk, name):
    shutil.copytree(STORED, spk.folder / "image")
    file = spk.folder / "image" / name
    file.write_bytes(file.read_bytes()[:-20])
    assert spk.error("image").startswith(f"image/{name}:")
    file.unlink()
    assert name in spk.error("image")


def test_ibms_mnist_model_gives_its_recorded_count(spk, shared):
    folder = shared / "truenorth"
    arguments = ["--stimulus", folder / "mnist_neil2_spikes.sfci", "--steps", 1000]
    assert spk.outputs(folder / "mnist_neil2.json", *arguments) == {"output_spikes": 118_086}
