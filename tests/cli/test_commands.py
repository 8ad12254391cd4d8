"""The command line, images and imported networks."""

import json
import random
import re
import signal
import subprocess
import time

import pytest
from tools import EXAMPLES

DEMO = """
    param steps: int = 20
    input stimulus = spikes([[0, 1, 2], [1, 5]])
    population cell[2] { threshold: [1, 0] }
    connect stimulus -> cell { delay: [1, 3] }
    output fired = times(cell)
    stop after steps
"""

COINS = """
    population coin[2] { bias: 1, decay: 1, p: 0.5 }
    output heads = times(coin)
    stop after 64
"""


def test_json_has_outputs_and_stats(spk):
    result = spk.run(spk.source(DEMO))
    assert result["outputs"] == {"fired": [[2], [4, 8]]}
    stats = result["stats"]
    assert stats.pop("build_seconds") > 0 and stats.pop("run_seconds") > 0
    assert stats == {"neurons": 4, "synapses": 2, "steps": 9, "spikes": 8, "synaptic_events": 5}


def test_steps_replace_stop_after(spk):
    source = spk.source(DEMO)
    assert spk.outputs(source, steps=5) == {"fired": [[2], [4]]}
    assert spk.outputs(source, "--steps", 9, steps=5) == {"fired": [[2], [4, 8]]}


def test_spikes_file(spk):
    spk.call("spkrun", spk.source(DEMO), "--spikes", "out.csv", "--steps", 3)
    assert (spk.folder / "out.csv").read_text() == (
        "time,neuron\n0,stimulus[0]\n1,stimulus[0]\n1,stimulus[1]\n2,stimulus[0]\n2,cell[0]\n"
    )


def test_params_of_each_type(spk):
    spk.write("sub/data.txt", "beside the source")
    spk.write("data.txt", "in the working folder")
    source = spk.source(
        """
        param n: int = 1; param x: float = 1; param on: bool = false
        param name: string = ""; param items: list = []; param data: file = "data.txt"
        output all = [n, x, on, name, items, read_text(data)]
        """,
        "sub/main.spk",
    )
    assert spk.outputs(source)["all"] == [1, 1.0, False, "", [], "beside the source"]
    given = dict(n=-3, x=2.5, on=True, name='a="b", c', items="[5, [2]]", data="data.txt")
    expected = [-3, 2.5, True, 'a="b", c', [5, [2]], "in the working folder"]
    assert spk.outputs(source, **given)["all"] == expected
    assert "an integer" in spk.error(source, n=1.5)
    assert "finite" in spk.error(source, x="nan")
    assert "did you mean 'items'?" in spk.error(source, item=1)


def test_library_folders(spk):
    spk.write("lib/my/tools.spk", "fn twice(x) => 2 * x\nlet _hidden = 1")
    source = spk.source("import my.tools as t\noutput x = [t.twice(4), keys(t)]")
    assert spk.outputs(source, "-I", "lib") == {"x": [8, ["twice"]]}


@pytest.mark.parametrize(
    "arguments", [[], ["a.spk", "--frobnicate"], ["a.spk", "--steps=-1"], ["a.spk", "-D", "x"]]
)
@pytest.mark.parametrize("program", ["spkc", "spkrun"])
def test_wrong_usage(spk, program, arguments):
    assert spk.call(program, *arguments, status=2).stderr


@pytest.mark.parametrize(
    "command",
    [
        "spkrun --why a@1 --spikes a.csv",
        "spkrun --debug --json",
        "spkrun --test --steps 3",
        "spkc --emit=network --report a.html",
        "spkc other.spk --format -o a.spk",
        "spkrun --steps 1,000",
        "spkrun --steps 1.5",
        f"spkrun --seed {2**63}",
    ],
)
def test_a_flag_is_neither_ignored_nor_misread(spk, command):
    program, *arguments = command.split()
    assert spk.call(program, spk.source(DEMO), *arguments, status=2).stderr


@pytest.mark.parametrize("ten", ["010", "1e1", "1_0"])
def test_numbers_are_decimal(spk, ten):
    assert spk.run(spk.source(COINS), "--steps", ten)["stats"]["steps"] == 10


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("spkrun --spikes ./main.spk", "--spikes would overwrite the program"),
        ("spkrun --save fired=main.spk", "--save would overwrite the program"),
        ("spkc --report main.spk", "--report would overwrite the program"),
        ("spkrun --plot other.spk", "takes no .spk file"),
        ("spkc --target=loihi --profile kept.csv -o kept.csv", "would overwrite the profile"),
        ("spkrun --spikes kept.csv --trace kept.csv", "--trace needs a file of its own"),
        ("spkrun --save fired=absent/a.csv", "cannot write 'absent/a.csv': No such file"),
    ],
)
def test_a_slip_in_a_files_name_is_refused_before_the_work(spk, command, message):
    files = {"main.spk": DEMO, "other.spk": COINS, "kept.csv": "time,neuron\n"}
    for name, text in files.items():
        spk.write(name, text)
    program, *arguments = command.split()
    assert message in spk.error("main.spk", *arguments, program=program)
    assert {path.name: path.read_text() for path in spk.folder.iterdir()} == files


def test_an_image_takes_no_options_for_the_compiler(spk):
    spk.compile(spk.source(DEMO), "--target=truenorth", "-o", "image/")
    assert "compiled already" in spk.error("image", "--chips", 2)
    assert "compiled for truenorth" in spk.error("image", "--target=sim")
    for part in ("model.conf", "manifest.json"):
        assert "give the folder" in spk.error(f"image/{part}")


def test_verifying_needs_a_chip(spk):
    assert "nothing is verified" in spk.call("spkc", spk.source(DEMO), "--verify").stderr


def test_runs_and_seeds(spk):
    source = spk.source(COINS)
    plain = spk.outputs(source)["heads"]
    result = spk.run(source, "--runs", 3, "--spikes", "out.csv")
    first, second, third = result["outputs"]["heads"]
    assert first == plain and second != first and third != second
    assert result["stats"]["steps"] == 3 * 64
    rows = (spk.folder / "out.csv").read_text().splitlines()
    assert rows[0] == "run,time,neuron" and rows[-1].startswith("2,")
    assert spk.outputs(source, "--runs", 3, "--threads", 2) == result["outputs"]
    assert spk.outputs(source, "--seed", 1)["heads"] != plain


def test_runs_repeat_a_program_that_runs_networks_itself(spk):
    source = spk.source("output heads = run {" + COINS + "}.heads")
    first, second = spk.outputs(source, "--runs", 2)["heads"]
    assert first == spk.outputs(source)["heads"] != second
    assert "[target]" in spk.error(source, program="spkc")


def test_an_image_runs_without_its_source(spk):
    module = spk.write("m.spk", "let big = 10\nfn power(n) => 1 if n == 0 else big * power(n - 1)")
    source = spk.source("""
        import m
        runs 2
        input x = value([run_index, 3], max: 4)
        let table = {names: ["a", "b\\"", "é"], scale: array([0.1, inf]), pick: max}
        output x = x
        output y = readout [m.power(table.pick(x)), table.names[x[0]], table.scale]
        output z = readout sum(across(count(x) * 2))
    """)
    expected = spk.outputs(source)
    assert expected["y"][1] == [1000, 'b"', [0.1, float("inf")]] and expected["z"] == 10
    assert spk.compile(source, "-o", "out.spkb")["target"] == "sim"
    source.unlink()
    module.unlink()
    assert spk.outputs("out.spkb") == expected
    assert spk.outputs("out.spkb", "--input", "x=[2,4]")["y"][0][:2] == [10000, "é"]
    spk.write("x.csv", "1\n2\n")
    assert spk.outputs("out.spkb", "--input", "x=x.csv")["x"] == [[1, 2], [1, 2]]
    assert "above the max" in spk.error("out.spkb", "--input", "x=[2,5]")
    assert "has shape [2]" in spk.error("out.spkb", "--input", "x=3")


def test_a_damaged_image_is_refused(spk):
    spk.compile(spk.source(DEMO), "-o", "good.spkb")
    good = (spk.folder / "good.spkb").read_bytes()
    middle = len(good) // 2
    flipped = good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :]
    for bad in [b"", good[:5], good[:middle], good[:-1], flipped]:
        spk.write("bad.spkb", bad)
        assert re.match(r"bad.spkb: error: .*\[image\]", spk.error("bad.spkb"))


def test_a_failure_leaves_earlier_output_whole(spk):
    kept = spk.write("out", "kept")
    source = spk.source("population a { bias: 1 }\noutput n = readout 1 // (count(a) * 0)")
    spk.error(source, "--spikes", kept, "--steps", 9)
    spk.error(spk.source("nonsense here", "bad.spk"), "-o", kept, program="spkc")
    spk.error(source, "-o", source, program="spkc")
    assert kept.read_text() == "kept"
    assert sorted(path.name for path in spk.folder.iterdir()) == ["bad.spk", "main.spk", "out"]


def test_a_full_disk_is_an_error(spk):
    source = spk.source(DEMO)
    assert "No space left" in spk.error(source, "--spikes", "/dev/full")
    with open("/dev/full", "w") as full:
        done = subprocess.run(spk.command("spkrun", source), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space left" in done.stderr


def test_ctrl_c_keeps_what_was_recorded(spk):
    source = spk.source("""
        population a { bias: 1, threshold: 9 }
        output n = count(a)
        stop after 10**15
    """)
    command = spk.command("spkrun", source, "--json", "--spikes", spk.folder / "out.csv")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while not any(path.stat().st_size for path in spk.folder.glob("out.csv*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
    assert process.returncode == 130
    rows = (spk.folder / "out.csv").read_text().splitlines()
    assert len(rows) - 1 == result["outputs"]["n"] == result["stats"]["steps"] // 10 > 0


def test_a_window_cut_short_is_null(spk):
    source = spk.source("input x = value(13, max: 15) as unary_l\noutput x = x\nstop after 5")
    done = spk.call("spkrun", source)
    assert done.stdout == "x = null\n" and "warning" in done.stderr


def test_failing_tests_fail(spk):
    source = spk.source('test "good" { assert true }\ntest "bad" { assert 1 == 2 }')
    done = spk.call("spkrun", "--test", source, status=1)
    assert done.stdout == "ok    good\nFAIL  bad\n1 passed, 1 failed\n"
    spk.call("spkrun", "--test", source, "--only", "good")
    assert "no test has 'god'" in spk.error(source, "--test", "--only", "god")


def test_emitted_forms(spk):
    source = spk.source("""
        ## Passes a word on.
        brick relay(x: word, y: word) { output x = x }
        input a = value(2) as binary_l
        input b = value(1)
        output x = relay(a, b)
    """)

    def emit(form):
        return spk.call("spkc", source, f"--emit={form}").stdout

    assert "input b: word max 1" in emit("scaffold")
    assert re.search(r"^cast \w+#1", emit("scaffold"), re.M)
    assert re.search(r'"b" -> "relay#1" \[label="word max 1, delayed \d+"\]', emit("dot"))
    assert "input b[0]\n" in emit("network")
    assert "brick relay(x: word, y: word)\n```\n\nPasses a word on." in emit("docs")


def test_optimising_folds_relays_and_drops_the_unseen(spk):
    source = spk.source("""
        input x = spikes([0, 3])
        population chain[50]
        population unseen[9] { bias: 1 }
        connect concatenate([x, chain[:-1]]) -> chain { delay: 2 }
        output last = times(chain[-1])
        stop after 200
    """)
    assert spk.outputs(source, "-O") == {"last": [100, 103]}
    assert spk.compile(source, "-O")["neurons"] == 2


@pytest.mark.parametrize("seed", range(20))
def test_optimising_keeps_every_output(spk, seed):
    rng = random.Random(seed)

    def some(choices, count):
        return rng.choices(choices, k=count)

    n, m = 30, 45
    source = spk.source(f"""
        input x = spikes([[0, 2, 3], [1, 9]])
        population a[{n}] {{
          threshold: {some([0, 0, 0, 1], n)}, decay: {some([0, 0.5, 1], n)}
          initial: {some([0, 0, 0, 1], n)}, p: {some([1, 1, 1, 1, 0.5], n)}
        }}
        connect concatenate([x, a])[{some(range(n + 2), m)}] -> a[{some(range(n), m)}] {{
          weight: {some([1, 1, 1, 2, -1, 0.1], m)}, delay: {some([1, 2, 5], m)}
        }}
        output seen = [times(a[::4]), voltage(a[1])]
        stop after 60
    """)
    assert spk.outputs(source, "-O") == spk.outputs(source)


def test_fugu_traces(spk, shared):
    cases = sorted((shared / "fugu").iterdir())
    assert len(cases) == 12
    for case in cases:
        steps = (case / "steps.txt").read_text().strip()
        spk.compile(case / "network.json", "-o", "case.spkb")
        for file in [case / "network.json", "case.spkb"]:
            spk.call("spkrun", file, "--steps", steps, "--spikes", "out.csv")
            assert (spk.folder / "out.csv").read_text() == (case / "expected.csv").read_text()


def test_imported_names_stay_text(spk):
    nodes = [{"id": "=1+1", "spike_times": [0]}, {"id": 'a,"b"', "threshold": 0}]
    links = [{"source": "=1+1", "target": 'a,"b"'}]
    file = spk.write("net.json", json.dumps({"directed": True, "nodes": nodes, "links": links}))
    assert spk.outputs(file, "--spikes", "out.csv") == {"times": {"=1+1": [0], 'a,"b"': [1]}}
    assert (spk.folder / "out.csv").read_text() == 'time,neuron\n0,\'=1+1\n1,"a,""b"""\n'


def test_rome(spk, shared):
    graph = shared / "problems/graphs/rome99.gr"
    distance = spk.outputs(EXAMPLES / "shortest_path.spk", graph=graph, source=1)["distance"]
    assert (distance[-1], max(distance), sum(distance)) == (30305, 69102, 116006476)


def test_a_large_network_is_the_same_though_its_wires_are_given_back(spk):
    source = spk.source("""
        population a[2200] { initial: 1 }
        population b[1000] { threshold: 10**9 }
        connect all a -> b
        connect all a[:7] -> b { weight: 2 }
        output v = voltage(b)
    """)
    assert spk.outputs(source) == {"v": [2200 + 7 * 2] * 1000}


@pytest.mark.parametrize("number", ["1.5", "7e19"])
def test_an_images_integers_must_be_whole(spk, number):
    spk.call("spkc", spk.source("population a\nstop after 37"), "--target=loihi", "-o", "a.json")
    image = (spk.folder / "a.json").read_text()
    assert image.count(":37,") == 1
    spk.write("a.json", image.replace(":37,", f":{number},"))
    assert "expected an integer" in spk.error("a.json")
