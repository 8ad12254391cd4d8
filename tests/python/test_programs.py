"""compile, run and load."""

import html
import json
import pickle
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spk

CELLS = """
input stimulus = spikes([[0, 1, 2], [1, 5]], steps: 10)
population cell[2] { threshold: [1, 0] }
connect stimulus -> cell { delay: [1, 3] }
output fired = times(cell)
"""

COINS = """
population coin[50] { bias: 1, decay: 1, p: 0.5 }
output heads = count(coin)
stop after 40
"""

TUNED = """
let level = tunable([0, 0], min: 0, max: 9)
input x = spikes([0, 1, 2])
population cell[2] { threshold: level }
connect x -> cell
output fired = count(cell)
"""

ENDLESS = """
population clock[100] { bias: 1, decay: 1 }
output ticks = count(clock)
"""


def lists(trains):
    return [train.tolist() for train in trains]


def test_a_program_runs_on_each_target(target):
    program = spk.compile(CELLS, target=target)
    assert program.summary.target == target
    result = program.run()
    assert lists(result["fired"]) == [[2], [4, 8]]
    assert (result.stats.neurons, result.stats.synapses, result.stats.spikes) == (4, 2, 8)
    assert (result.stats.chip_joules is None) == (target == "sim")
    assert lists(program.run({"stimulus": [[3, 4], np.array([0])]})["fired"]) == [[5], [3]]
    assert lists(program.run(steps=5)["fired"]) == [[2], [4]]


def test_an_image_passes_between_python_and_the_programs(target, programs, tmp_path):
    image = tmp_path / {"sim": "a.spkb", "loihi": "a.json", "truenorth": "a"}[target]
    spk.compile(CELLS + "output total = readout sum(count(cell))\n", target=target).save(image)
    printed = subprocess.check_output([programs / "spkrun", image, "--json"])
    assert json.loads(printed)["outputs"] == {"fired": [[2], [4, 8]], "total": 3}
    assert spk.run(image)["total"] == spk.load(image).run()["total"] == 3
    with pytest.raises(spk.Error, match=f"compiled for {target}"):
        spk.run(image, target="loihi" if target == "sim" else "sim")


def test_a_text_of_one_line_and_the_largest_seed():
    assert spk.run("output x = 1", seed=2**63 - 1)["x"] == 1


def test_saving_loses_nothing(tmp_path):
    source = tmp_path / "cells.spk"
    source.write_text(CELLS)
    with pytest.raises(spk.Error, match="overwrite"):
        spk.compile(source).save(source)
    assert source.read_text() == CELLS
    with pytest.raises(spk.Error, match="cannot be one image"):
        spk.compile(f"output x = run {{{CELLS}}}").save(tmp_path / "a.spkb")


def test_draws_are_those_of_spkrun(programs, tmp_path):
    (tmp_path / "coins.spk").write_text(COINS)
    command = [programs / "spkrun", tmp_path / "coins.spk", "--json", "--seed=7", "--runs=3"]
    expected = json.loads(subprocess.check_output(command))["outputs"]["heads"]
    assert expected[0] != expected[1]
    assert lists(spk.run(COINS, seed=7, runs=3)["heads"]) == expected
    program = spk.compile(COINS, seed=7)
    assert [program.run()["heads"].tolist() for _ in range(3)] == expected


def test_recorded_spikes(target):
    spikes = spk.run(CELLS, record="cell", runs=2, target=target).spikes
    assert spikes.names == ["cell[0]", "cell[1]"]
    assert lists([spikes.run, spikes.time, spikes.neuron]) == [
        [0, 0, 0, 1, 1, 1],
        [2, 4, 8] * 2,
        [0, 1, 1] * 2,
    ]
    assert len(spk.run(CELLS, record=True, target=target).spikes) == 8


def test_fractional_times():
    spikes = spk.run(CELLS.replace("[1, 3]", "[1, 0.25]"), record="cell[1]").spikes
    assert spikes.time.tolist() == [1.25, 5.25]


def test_a_loaded_network_keeps_its_state(target):
    net = spk.load(TUNED, target=target)
    assert net.run(2)["fired"].tolist() == [1, 1]
    assert net.run(8)["fired"].tolist() == [3, 3]
    net.feed(x=[1])
    assert net.run(5)["fired"].tolist() == net.read()["fired"].tolist() == [4, 4]
    assert net.stats.steps == 15
    net.reset()
    assert net.run(until="fired")["fired"].tolist() == [1, 1]


def test_tunables():
    net = spk.load(TUNED)
    net.set(level=np.array([2, 1]))
    assert net.run()["fired"].tolist() == [1, 1]
    net.reset()
    net.set_at("level", [1], 0)
    assert net.run()["fired"].tolist() == [1, 3]
    with pytest.raises(spk.Error, match="outside the tunable's range"):
        net.set(level=10)
    with pytest.raises(spk.Error, match="did you mean 'level'"):
        net.set(levl=1)


def test_a_diagnostic_is_an_exception():
    with pytest.raises(spk.Error) as caught:
        spk.run(spk.Source("let width = 1\noutput x = widht", name="cell.spk"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.file, error.line, error.column) == ("name", "cell.spk", 2, 12)
    assert "widht" in error.message
    assert "output x = widht" in str(error) and "did you mean 'width'" in str(error)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"program": "absent.spk"}, spk.Error, "absent.spk"),
        ({"program": np.eye(2)}, TypeError, "from_scipy"),
        ({"program": ENDLESS}, spk.Error, "drives itself"),
        ({"program": "fn f(n) => f(n + 1)\noutput x = f(0)"}, spk.Error, r"\[run\]"),
        ({"params": {"size": 1}}, spk.Error, "no param 'size'"),
        ({"inputs": {"stimulu": [[], []]}}, spk.Error, "did you mean 'stimulus'"),
        ({"target": "lohi"}, spk.Error, "lohi"),
        ({"taget": "loihi"}, TypeError, "no option 'taget'"),
        ({"steps": -1}, spk.Error, "'steps' is a whole number"),
        ({"runs": 1.5}, spk.Error, "'runs' is a whole number"),
        ({"threads": 0}, spk.Error, "'threads' is a whole number"),
        ({"seed": 2**63}, spk.Error, "'seed' is a whole number"),
        ({"record": "cel"}, spk.Error, "cel"),
    ],
)
def test_wrong_calls(arguments, kind, words):
    with pytest.raises(kind, match=words):
        spk.run(**{"program": CELLS, **arguments})


def test_prints_and_warnings_go_through_python(capsys):
    with pytest.warns(spk.ProgramWarning, match="ended before") as caught:
        result = spk.run(
            'print("hé", 1)\ninput x = value(9, max: 9) as unary_l\noutput x = x', steps=2
        )
    assert result["x"] is None
    assert caught[0].filename == __file__
    assert capsys.readouterr().out == "hé 1\n"


def test_modules_and_files_are_found(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/mine.spk").write_text("let answer = 42")
    (tmp_path / "n.json").write_text("5")
    monkeypatch.chdir(tmp_path)
    program = 'import mine\noutput x = mine.answer + read_json("n.json")'
    assert spk.run(program, include=tmp_path / "lib")["x"] == 47


@pytest.mark.parametrize("whole", [False, True])
def test_a_notebook_shows_the_report(whole):
    result = spk.run(CELLS + 'output note = "\\"></iframe><b>"\n', report=whole)
    frame = re.fullmatch(r'<iframe [^<>]*srcdoc="([^"<>]*)"[^<>]*></iframe>', result._repr_html_())
    page = html.unescape(frame[1])
    assert page == result.report()
    assert '"fired"' in page
    assert ('"bands"' in page) == whole
    assert "srcdoc" in spk.compile(CELLS)._repr_html_()


def test_threads_share_a_program_and_compile_side_by_side():
    program = spk.compile(CELLS)

    def work(n):
        doubled = spk.run(
            "import std.arith\nparam n: int\ninput x = value(n, max: 31)\n"
            "output y = arith.add(x, x)",
            {"n": n},
        )
        return doubled["y"], program.run({"stimulus": [[], [n % 10]]})["fired"][1].item()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(16))) == [(2 * n, n % 10 + 3) for n in range(16)]


def test_ctrl_c_stops_each_kind_of_call(script):
    """The signal comes from a thread of Python's, which can run only if the GIL is free."""
    printed = script(f"""
        import os, signal, threading, spk
        signal.signal(signal.SIGINT, signal.default_int_handler)
        program, net = spk.compile({ENDLESS!r}), spk.load({ENDLESS!r})
        for call in [
            lambda: spk.compile("while true {{}}\\n"),
            lambda: program.run(steps=10**15),
            lambda: program.run(steps=10**15, runs=4),
            lambda: net.run(10**15),
        ]:
            try:
                threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
                call()
            except KeyboardInterrupt:
                print("stopped")
        net.reset()
        print(program.run(steps=7)["ticks"][0], net.run(5)["ticks"][0])
    """)
    assert printed == ["stopped"] * 4 + ["7", "5"]


def test_a_forked_child_can_use_threads(script):
    printed = script(f"""
        import multiprocessing, spk
        def work(_):
            return len(spk.run({COINS!r}, runs=4, threads=2)["heads"])
        work(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map(work, [0]))
    """)
    assert printed == ["4"]


def test_the_manuals_examples(examples, monkeypatch, capsys):
    """Each prints what its comments say."""
    monkeypatch.chdir(examples.parent)
    manual = (examples.parent / "docs/python.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", manual, re.S))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
