"""--why, --debug, --check, warnings and recordings. Expected values were worked out by hand."""

import csv
import random
import subprocess

import numpy as np
import pytest
from tools import TARGETS

MISSED = """
    input x = spikes([[0, 2], [1]])
    population cell[2] { threshold: [1, 0] }
    population both { threshold: 1, decay: 1 }
    connect x -> cell
    connect cell[0] -> both { delay: 2 }
    connect cell[1] -> both { delay: 4 }
    output both = both
"""

ADDERS = """
    brick add(a: binary_l, b: binary_l) {
      population carry { threshold: 1, decay: 1 }
      population digit { decay: 1 }
      for term in [a, b, carry] {
        connect term -> carry
        connect term -> digit { delay: 2 }
      }
      connect carry -> digit { weight: -2 }
      output sum = binary_l(digit, start: 2, max: a.max + b.max)
    }
    input x = value(3, max: 3)
    output total = add(add(x, x), x)
"""


def debug(spk, source, commands, *arguments):
    command = spk.command("spkrun", spk.source(source).name, "--debug", *arguments)
    return subprocess.run(command, input=commands, cwd=spk.folder, capture_output=True, text=True)


@pytest.mark.parametrize("target", TARGETS)
def test_why_follows_the_causes(spk, target):
    spk.source(MISSED)
    done = spk.call("spkrun", "main.spk", f"--target={target}", "--why", "both@5", "--depth", 2)
    assert done.stdout == (
        "both did not fire at step 5  (main.spk:3)\n"
        "  voltage before  0\n"
        "  arrives         weight +1 from cell[0]@3, delay 2  (main.spk:5)\n"
        "  voltage         1, not above the threshold 1\n"
        "  late by 1       weight +1 from cell[1]@2, delay 4  (main.spk:6)\n"
        "\n"
        "    cell[0] fired at step 3  (main.spk:2)\n"
        "      voltage before  1\n"
        "        at step 1     weight +1 from x[0]@0, delay 1  (main.spk:4)\n"
        "      arrives         weight +1 from x[0]@2, delay 1  (main.spk:4)\n"
        "      voltage         2, above the threshold 1\n"
        "\n"
        "    cell[1] did not fire at step 1  (main.spk:2)\n"
        "      voltage before  0\n"
        "      arrives         nothing\n"
        "      voltage         0, not above the threshold 0\n"
        "      late by 1       weight +1 from x[1]@1, delay 1  (main.spk:4)\n"
    )


def test_why_shows_the_draw_that_decided(spk):
    source = spk.source("population c { bias: 1, decay: 1, p: 0.3 }\noutput c = c\nstop after 12")
    fired = spk.outputs(source, "--seed", 5)["c"]
    assert 0 < len(fired) < 12
    for step in range(12):
        text = spk.call("spkrun", source, "--seed", 5, "--why", f"c@{step}").stdout
        draw = float(text.split("  draw ")[1].split(",")[0])
        assert (draw < 0.3) == (step in fired) == text.startswith("c fired")


def test_why_skips_idle_time(spk):
    source = spk.source(
        "population a[2] { initial: [1, 0] }\nconnect a[0] -> a[1] { delay: 10**12 }"
    )
    assert "from a[0]@0" in spk.call("spkrun", source, "--why", f"a[1]@{10**12}").stdout


@pytest.mark.parametrize(
    ("question", "fragment"),
    [
        ("cel[0]@1", "did you mean 'cell'?"),
        ("cell[2]@1", "has the shape [2]"),
        ("cell@1", "is 2 neurons"),
        ("both", "a neuron and a step"),
        ("both@9", "never runs"),
    ],
)
def test_bad_questions(spk, question, fragment):
    assert fragment in spk.error(spk.source(MISSED), "--steps", 9, "--why", question)


@pytest.mark.parametrize("target", TARGETS)
def test_the_debugger_goes_both_ways(spk, target):
    commands = (
        "step\nstep 2\nback\nbreak both > 0.5\nbreak cell[0]\nc\nc\nprint cell\nreverse\nd\nc\n"
    )
    assert debug(spk, MISSED, commands, f"--target={target}").stdout.splitlines() == [
        "step 0: x[0] fired",
        "step 2: x[0], cell[1] fired",
        "step 1: x[1] fired",
        "breakpoint 1 is both > 0.5",
        "breakpoint 2 is cell[0]",
        "breakpoint 2: cell[0] has voltage 2, threshold 1, and fired",
        "step 3: cell[0] fired",
        "breakpoint 1: both has voltage 1, threshold 1",
        "step 5: nothing fired",
        "cell[0] has voltage 0, threshold 1",
        "cell[1] has voltage 0, threshold 0",
        "breakpoint 2: cell[0] has voltage 2, threshold 1, and fired",
        "step 3: cell[0] fired",
        "the run ends",
        "step 6: nothing fired",
    ]


def test_the_debugger_decodes_signals_and_survives_mistakes(spk):
    done = debug(spk, ADDERS, "goto 4\nprnt\nprint add#*.sum\n")
    assert done.stdout.splitlines()[1:] == [
        "add#1.sum = 6  (binary_l max 6, from step 2)",
        "add#2.sum is not complete  (binary_l max 9, from step 4)",
    ]
    assert done.returncode == 1 and "did you mean 'print'?" in done.stderr


@pytest.mark.parametrize(
    ("coding", "delays", "fragment"),
    [
        ("temporal_l", [1, 3], "two spikes, at steps 1 and 3"),
        ("temporal_l", [], "no spike"),
        ("binary_l", [4], "after its window, which ends at step 3"),
        ("binary_l", [1, 2, 3], "it says 7"),
        ("unary_l", [1, 3], "not those of steps 1 to 2"),
    ],
)
def test_check_names_the_brick(spk, coding, delays, fragment):
    source = spk.source(f"""
        brick faulty() {{
          population y {{ decay: 1 }}
          connect begin -> y {{ delay: {delays} }}
          output y = {coding}(y, start: 1, max: 5)
        }}
        brick outer() {{ output y = faulty() }}
        output y = times(outer())
        population clock {{ bias: 1 }}
        stop after 20
    """)
    message = spk.error(source, "--check")
    assert "main.spk:4:3: error: 'outer#1.faulty#1.y' breaks its coding" in message
    assert fragment in message


def test_check_passes_sound_signals(spk):
    assert spk.outputs(spk.source(ADDERS), "--check") == {"total": 9}


def test_warnings(spk):
    source = spk.source("""
        input used = spikes([0])
        input unused = spikes([0])
        population alive { threshold: 5 }
        population dead[2] { threshold: [0, 2], decay: 0.5 }
        connect used -> concatenate([alive, dead])
    """)
    warnings = [line for line in spk.call("spkc", source).stderr.splitlines() if "warning" in line]
    assert len(warnings) == 2
    assert "'dead[1]' can never fire: its voltage reaches at most 2" in warnings[0]
    assert "main.spk:2:1: warning: nothing uses the input 'unused'" in warnings[1]


@pytest.mark.parametrize("target", TARGETS)
def test_recordings(spk, target):
    def record(*arguments):
        spk.call("spkrun", spk.source(MISSED), f"--target={target}", "--record", "cell", *arguments)

    record("--record", "both", "--trace", "v.csv", "--spikes", "s.npy")
    record("--record", "both", "--trace", "v.npy")
    expected = [[0, 0, 0, 0], [1, 1, 0, 0], [2, 1, 1, 0], [3, 2, 0, 0], [4, 0, 0, 0]]
    expected += [[5, 0, 0, 1], [6, 0, 0, 1]]
    header, *rows = csv.reader((spk.folder / "v.csv").open())
    assert header == ["time", "cell[0]", "cell[1]", "both"]
    assert [[float(cell) for cell in row] for row in rows] == expected
    assert np.load(spk.folder / "v.npy").tolist() == expected
    assert np.load(spk.folder / "s.npy").tolist() == [[2, 1], [3, 0]]


@pytest.mark.parametrize("seed", range(8))
def test_traced_voltages_are_the_engines(spk, seed):
    rng = random.Random(seed)

    def some(choices, count=6):
        return rng.choices(choices, k=count)

    source = spk.source(f"""
        population a[6] {{
          threshold: 1, decay: {some([0, 0.1, 0.5])}, bias: {some([0, 0.3, 0.7])}, p: 0.8
          reset: {rng.choice(["-0.2", "subtract(0.9)"])}, current_decay: {some([1, 0.4])}
        }}
        population held[6] {{ threshold: 1e9, current_decay: 0.7 }}
        connect a[{some(range(6), 20)}] -> concatenate([a, held])[{some(range(12), 20)}] {{
          weight: {some([0.1, 0.7, -0.3], 20)}, delay: {some([1, 2, 9], 20)}
          learn: {rng.choice(["null", "stdp()"])}
        }}
        output v = voltage(held)
        stop after 100
    """)
    voltages = spk.outputs(source, "--record", "held", "--trace", "v.npy")["v"]
    assert np.load(spk.folder / "v.npy")[-1, 1:].tolist() == voltages


def read_vcd(path):
    """The changes of each variable, by its scoped name."""
    scopes, names, changes, now = [], {}, {}, 0
    for words in map(str.split, path.read_text().splitlines()):
        if words[0] == "$scope":
            scopes.append(words[2])
        elif words[0] == "$upscope":
            scopes.pop()
        elif words[0] == "$var":
            names[words[3]] = "/".join([*scopes, words[4]])
        elif words[0][0] == "#":
            assert int(words[0][1:]) >= now
            now = int(words[0][1:])
        elif words[0][0] != "$":
            value, code = (words[0][1:], words[1]) if words[1:] else (words[0][0], words[0][1:])
            changes.setdefault(names[code], {})[now] = float(value)
    return changes


@pytest.mark.parametrize("option", ["--spikes", "--trace"])
def test_waveform_scopes_follow_the_bricks(spk, option):
    spk.call("spkrun", spk.source(ADDERS), option, "out.vcd")
    changes = read_vcd(spk.folder / "out.vcd")
    assert changes["spk/x"] == {0: 1, 2: 0}
    assert changes["spk/add#1/digit"] == {0: 0, 3: 1, 5: 0}
    assert changes["spk/add#2/digit"] == {0: 0, 4: 1, 5: 0, 7: 1, 8: 0}
    if option == "--trace":
        assert changes["spk/add#1/carry_voltage"] == {0: 0, 1: 2, 2: 3, 3: 1, 4: 0}


def test_text_raster(spk):
    assert spk.call("spkrun", spk.source(MISSED), "--record", "x", "--record", "c*").stdout == (
        "both = []\n"
        "step     0\n"
        "x[0]     |.|....\n"
        "x[1]     .|.....\n"
        "cell[0]  ...|...\n"
        "cell[1]  ..|....\n"
    )


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("grid[1]", "1,0 1,1 1,2"),
        ("grid[:, 2]", "0,2 1,2"),
        ("gr*[*,:2]", "0,0 0,1 1,0 1,1"),
        ("grid[1:, 1:9]", "1,1 1,2"),
        ("grid[?, 0]", "0,0 1,0"),
    ],
)
def test_a_pattern_picks_part_of_a_population(spk, pattern, names):
    source = spk.source("population grid[2, 3] { initial: 1 }")
    rows = spk.call("spkrun", source, "--record", pattern).stdout.splitlines()[1:]
    assert [row.split()[0] for row in rows] == [f"grid[{name}]" for name in names.split()]


def test_saved_outputs(spk):
    source = spk.source("""
        output grid = array([[1, null], [3, 4]])
        output table = {name: ["=A1", "b,c"], x: [0.5, null]}
        output ragged = [[1], []]
    """)
    saves = ["grid=g.npy", "grid=g.csv", "table=t.csv", "ragged=r.csv"]
    spk.call("spkrun", source, *(f"--save={save}" for save in saves))
    np.testing.assert_equal(np.load(spk.folder / "g.npy"), [[1, np.nan], [3, 4]])
    assert (spk.folder / "g.csv").read_text() == "1,\n3,4\n"
    assert (spk.folder / "t.csv").read_text() == 'name,x\n\'=A1,0.5\n"b,c",\n'
    assert (spk.folder / "r.csv").read_text() == '1\n""\n'
    assert "did you mean 'grid'?" in spk.error(source, "--save", "grd=g.csv")
