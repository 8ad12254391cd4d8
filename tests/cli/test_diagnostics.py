"""Bad programs. In each source, » stands just before where the caret must point."""

import os
import re
import subprocess

import numpy as np
import pytest
from tools import ROOT

BRICK = "brick f(x: binary_l) { output y = x }\n"
CELL = "population cell[3]\n"

CASES = [
    ("let x = 1 +\n»let y = 2", "syntax", "expected an expression, found 'let'"),
    ("let x = 1 »2", "syntax", "expected the end of the statement, found '2'"),
    ("populaton »x[3]", "syntax", "did you mean 'population'?"),
    ("connect a»\nlet b = 1", "syntax", "expected '->', found the end of the line"),
    ("let x = »(1, 2\nlet y = 3", "syntax", "never closed"),
    ("let x = [1, 2»)", "syntax", "expected ']'"),
    ('let x = »"abc', "syntax", "does not end"),
    ("let »é = 1", "syntax", "unexpected character 'é'"),
    ("if 1 »= 1 { }", "syntax", "compare with '=='"),
    ("let x = true &»& false", "syntax", "write 'and' or 'or'"),
    ("»// a comment", "syntax", "starts with '#'"),
    ("let x = 1\n  »+ 2", "syntax", "end that line with the operator"),
    ("population a\n»{ threshold: 1 }", "syntax", "on the line of their statement"),
    ("fn twice(x) { »2 * x }", "syntax", "'return'"),
    ("»break", "syntax", "outside a loop"),
    ("let x = " + "(" * 200 + "»" + "(" * 9800 + ")" * 10000, "limit", "nest more than 200"),
    ("let x = " + "-" * 9998 + "»" + "-" * 50000 + "1", "limit", "operators in a row"),
    ("let threshold = 1\nlet y = »treshold", "name", "did you mean 'threshold'?"),
    ("fn never_called() => »missing", "name", "unknown name 'missing'"),
    ("let x = »arith.add(1, 2)", "name", "import std.arith"),
    ("output total = 1\noutput y = »total + 1", "name", "not a variable"),
    (CELL + "let i = 0\nlet n = readout [count(cell[»i]) for i in [1]]", "name", "after the run"),
    ("let x = 1\n»x = 2", "name", "cannot change"),
    ("let x = 1\nlet »x = 2", "name", "already defined"),
    ("let r = {alpha: 1}\nlet y = r.»alpa", "name", "did you mean 'alpha'?"),
    ("fn f(count) => 1\n»f(cont: 2)", "name", "did you mean 'count'?"),
    ("population a { »treshold: 1 }", "name", "did you mean 'threshold'?"),
    ("»import std.grap", "name", "did you mean 'graph'?"),
    ("brick f(x: »binary) { }", "name", "did you mean 'binary_l'?"),
    ("fn f() => »later\nf()\nlet later = 1", "name", "before it is defined"),
    ('let x = »1 + "a"', "type", "expected numbers, found a string"),
    (CELL + "output n = »count(cell) + 1", "type", "put 'readout' in front"),
    ("input x = value(1)\noutput y = »x + 1", "type", "std.arith"),
    ("var a = range(3)\n»a.append(5)", "type", "a list to append to"),
    ("let x = »sorted([{a: 2}, {a: 1}])", "type", "records have no order"),
    ("var a = [2, 1]\na.»sort()", "type", "x = x.sort("),
    ("population a { initial: 1 }\noutput x = readout »[a]", "type", "times(x) or count(x)"),
    ("»output f = fn() => 1", "type", "expected data"),
    ('output y = readout »read_text("a")', "type", "a readout cannot use"),
    ("let x = »arange(2) + arange(3)", "shape", "[2] and [3] do not broadcast"),
    (CELL + "»connect cell -> cell[:2]", "shape", "do not broadcast"),
    (CELL + "connect all cell -> cell { »weight: ones([3, 2]) }", "shape", "do not broadcast"),
    ("population a[2] { »bias: [1, 2, 3] }", "shape", "do not broadcast"),
    ("let »a, b = [1]", "shape", "2 names for 1 values"),
    ("let x = »arange(6).reshape(4, -1)", "shape", "6 elements of [6] by 4"),
    ("if »arange(3) > 1 { }", "shape", "any(…) or all(…)"),
    ("let x = »2 ** 63", "value", "overflows"),
    ("let x = »9223372036854775808", "value", "does not fit"),
    ("population a { threshold: »0.0 / 0 }", "value", "division by zero"),
    ("population a { threshold: »sqrt(-1) }", "value", "NaN"),
    ("let x = »sum([inf, -inf])", "value", "NaN"),
    ("let x = »[0, 1] @ [inf, 1]", "value", "NaN"),
    ("population a { »bias: inf }", "value", "finite"),
    ("population a { »p: 2 }", "value", "from 0 to 1"),
    (CELL + "connect cell -> cell { »delay: [1, 0, 1] }", "value", "must be positive"),
    (CELL + "let x = »cell[3]", "value", "out of range"),
    ("input x = spikes([0])\n" + CELL + "connect cell -> »x", "value", "to an input"),
    ("»input x = value(9, max: 7)", "value", "above the max"),
    ("»population a { bias: 1 }\nconnect a -> a { delay: 0.5 }", "value", "ambiguous"),
    (CELL + "brick f() { »connect cell -> cell }\nf()", "value", "another brick"),
    (BRICK + "input x = value(null, max: 3)\n»f(x)", "coding", "or_else"),
    (BRICK + "input x = raster([1, 0])\n»f(x)", "coding", "it is needed here"),
    (BRICK + CELL + "»f(cell)", "coding", "plain neurons"),
    ("brick f(x: word) when x.max > 9 { }\n»f(3)", "coding", "no body"),
    (
        "brick f(x: word) { »population a { bias: tunable(0, min: 0, max: 1) } }\n"
        "population late { initial: 1 }\nf(word([late], start: 3))",
        "coding",
        "what drives it is tunable",
    ),
    ("assert »[1, 2] == [1, 3]", "assert", "[1, 2] == [1, 3] is false"),
    ("»population x[10**12]", "limit", "past the limit"),
    ("population x[10**5]\n»connect all x -> x", "limit", "past the limit"),
    ("let x = »10**12 as unary_l", "limit", "spikes, past the limit"),
    ("»input x = value(10**9) as rate", "limit", "spikes, past the limit"),
    ("var x = 0\nfor _ in range(300) { x = [x] }\n»output x = x", "limit", "values nest"),
    ("let x = »[0] * 10**12", "limit", "past the limit"),
    (CELL + "»connect cell -> cell { delay: 1e-12 }", "limit", "finer than"),
    ('let x = »read_text("absent.txt")', "file", "absent.txt"),
    ("fn f(n) => »f(n + 1)\nf(0)", "run", "calls are not shown"),
    ("brick f(n) { »f(n + 1) }\nf(0)", "run", "bricks nest more than 1000"),
    ("»population a { bias: 1 }\noutput n = count(a)", "run", "drives itself"),
    ("»population a { initial: 1 }\nconnect a -> a", "run", "drives itself"),
]


@pytest.mark.parametrize(("source", "code", "fragment"), CASES, ids=[c[2] for c in CASES])
def test_a_fault_is_located_and_explained(spk, source, code, fragment):
    before = source[: source.index("»")].split("\n")
    spk.write("main.spk", source.replace("»", ""))
    message = spk.error("main.spk")
    first = message.splitlines()[0]
    assert first.startswith(f"main.spk:{len(before)}:{len(before[-1]) + 1}: error: "), message
    assert first.endswith(f"[{code}]"), message
    assert fragment in message


def test_each_code_has_a_test_and_is_in_the_manual():
    table = re.search(
        r"kFaultCodes = \{(.*?)\}", (ROOT / "runtime/support/error.cpp").read_text(), re.S
    )
    tests = "".join(path.read_text() for path in (ROOT / "tests/cli").glob("test_*.py"))
    manual = (ROOT / "docs/commands.md").read_text()
    for code in re.findall(r'"(\w+)"', table.group(1)):
        assert f'"{code}", "' in tests or f"[{code}]" in tests.replace("\\", ""), code
        assert f"`{code}`" in manual, code


def test_the_layout_is_clangs(spk):
    spk.source("""
        fn inner(x) => 1 // x   # é
        fn outer() => ["é", inner(0)]
        outer()
    """)
    assert spk.error("main.spk") == (
        "main.spk:1:16: error: division by zero [value]\n"
        "    1 | fn inner(x) => 1 // x   # é\n"
        "      |                ^~~~~~\n"
        "main.spk:2:22: note: in this call of 'inner'\n"
        '    2 | fn outer() => ["é", inner(0)]\n'
        "      |                     ^~~~~~~~\n"
        "main.spk:3:1: note: in this call of 'outer'\n"
        "    3 | outer()\n"
        "      | ^~~~~~~\n"
    )


def test_a_fault_in_the_stdlib_points_at_the_users_call(spk):
    spk.write("g.gr", "p sp 2 1\na 1 2 3\n")
    spk.source("""
        import std.graph
        graph.shortest_paths(graph.read("g.gr"), source: 7)
    """)
    assert spk.error("main.spk").startswith("main.spk:2:1: error: ")


def test_a_fault_in_a_table_points_into_it(spk):
    spk.write("n.csv", "threshold\n1\n1\n")
    spk.write("s.csv", "pre,post\n0,1\n\n1,-1\n")
    example = ROOT / "examples/from_tables.spk"
    assert "s.csv:4:3: note" in spk.error(example, neurons="n.csv", synapses="s.csv")
    spk.write("n.csv", "threshold\n1\nNaN\n")
    assert re.match(r"n.csv:3:1: error: .*", spk.error(example, neurons="n.csv", synapses="s.csv"))
    assert "[data]" in spk.error(example, neurons="n.csv", synapses="s.csv")


@pytest.mark.parametrize("content", ["5,2,9\n", "5\n2\n9\n"])
def test_a_row_or_a_column_is_a_flat_param_unless_the_default_has_rows(spk, content):
    spk.write("n.csv", content)
    source = spk.source("""
        param flat: list = [1]
        param vector: array
        param rows: list = [[1]]
        output given = [flat, vector, rows.ndim]
    """)
    found = spk.outputs(source, flat="n.csv", vector="n.csv", rows="n.csv")
    assert found == {"given": [[5, 2, 9], [5, 2, 9], 2]}


def test_a_npy_param_keeps_its_shape(spk):
    np.save(spk.folder / "row.npy", [[5, 2, 9]])
    source = spk.source("param row: array; output given = row")
    assert spk.outputs(source, row="row.npy") == {"given": [[5, 2, 9]]}


def test_invalid_utf8(spk):
    spk.write("main.spk", b"let a = 1\n# caf\xe9\n")
    assert re.match(r"main.spk:2:6: error: .*UTF-8.* \[file\]", spk.error("main.spk"))


def test_an_import_cycle_shows_each_link(spk):
    spk.write("main.spk", 'import "a.spk"')
    spk.write("a.spk", "import b")
    spk.write("b.spk", "import a")
    message = spk.error("main.spk")
    assert "imports itself" in message
    assert re.findall(r"^(\w+).spk:1:1", message, re.M) == ["b", "a", "main"]


def test_source_as_windows_saves_it(spk):
    spk.write("main.spk", b"\xef\xbb\xbf# one\r\nlet x = [1,\r\n  2]\r\n\r\noutput x = x\r\n")
    assert spk.outputs("main.spk") == {"x": [1, 2]}


@pytest.mark.parametrize(
    "megabytes, source",
    [
        (200, "output a = 1"),
        (600, "population x[9 * 10**7]"),
        (600, "population x[30000]\nconnect all x -> x"),
        (600, "output a = [i for i in range(10**9)]"),
        (600, 'output a = read_table("/dev/zero")'),
        (600, "population x[1000] { bias: 1 }\noutput t = times(x)\nruns 10**7\nstop after 1000"),
    ],
)
@pytest.mark.skipif("SPK_SANITIZE" in os.environ, reason="sanitizers reserve terabytes")
def test_a_limit_on_memory_is_an_error(spk, megabytes, source):
    done = subprocess.run(
        ["prlimit", f"--as={megabytes << 20}", *spk.command("spkrun", spk.source(source))],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "out of memory [run]" in done.stderr


@pytest.mark.parametrize("call", ['read_text("secret.txt")', "run { output a = 1 }"])
def test_an_images_readouts_reach_no_file(spk, call):
    spk.write("secret.txt", "swordfish")
    source = spk.source("population a { initial: 1 }\nlet n = count(a)\noutput x = readout n + 1")
    spk.call("spkc", source, "--target=loihi", "-o", "image.json")
    image = (spk.folder / "image.json").read_text()
    assert "n + 1" in image
    spk.write("image.json", image.replace("n + 1", call.replace('"', "'")))
    message = spk.error("image.json")
    assert "readout" in message and "swordfish" not in message
