"""Arrays, tables and graphs, in and out."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import spk
from scipy.sparse.csgraph import dijkstra

ECHO = "param x: array\noutput x = x\n"
GRID = np.arange(12).reshape(3, 4)


@pytest.mark.parametrize(
    "array",
    [
        GRID,
        GRID.T,
        GRID[::-1, ::2],
        GRID / 4,
        GRID > 5,
        GRID.astype(np.uint8),
        GRID.astype(np.float32),
        GRID.astype(">i8"),
        np.broadcast_to(7, (2, 3)),
        np.frombuffer(bytes(17), np.int64, offset=1),
        np.zeros((0, 3)),
        np.arange(5000),
        np.ma.masked_greater(GRID, 8),
    ],
)
def test_an_array_comes_back_the_same(array):
    echoed = spk.run(ECHO, {"x": array})["x"]
    assert (echoed.shape, echoed.tolist()) == (array.shape, array.tolist())
    assert echoed.dtype.kind == array.dtype.kind.replace("u", "i")


def test_each_type_of_param(tmp_path):
    (tmp_path / "a.csv").write_text("1,2\n")
    program = """
        param i: int; param f: float; param b: bool; param s: string; param l: list
        param path: file; param data: file; param record: file
        output all = [i, f, b, s, l + [0], read_array(path).shape, sum(read_array(data))]
        output record = read_json(record)
    """
    record = {"a": [None, "é", True, 0.5], "b": {"c": 2**62}}
    params = {"i": np.int32(3), "f": 2, "b": np.True_, "s": 7, "l": range(2), "data": GRID}
    result = spk.run(program, params | {"path": tmp_path / "a.csv", "record": record})
    assert result["all"] == [3, 2.0, True, "7", [0, 1, 0], [1, 2], 66]
    assert result["record"] == record


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ([2**63], spk.Error),
        (np.array([2**63], np.uint64), OverflowError),
        (np.array([1j]), TypeError),
        (np.array(["2024"], "datetime64[Y]"), TypeError),
        ({1, 2}, TypeError),
        ([[1], [1, 2]], spk.Error),
    ],
)
def test_data_that_cannot_pass(data, kind):
    with pytest.raises(kind):
        spk.run(ECHO, {"x": data})


def test_a_list_that_holds_itself():
    ring = []
    ring.append(ring)
    with pytest.raises(spk.Error, match="nest"):
        spk.run(ECHO, {"x": ring})


def test_neither_side_changes_the_others_arrays():
    given = np.arange(1000)
    program = spk.compile(ECHO + "var y = x\ny[0] = 5\noutput y = y", {"x": given})
    assert given[0] == 0
    given[:] = -1
    program.run()["x"][:] = -2
    result = program.run()
    assert (result["x"][:2].tolist(), result["y"][:2].tolist()) == ([0, 1], [5, 1])


def test_large_arrays_are_not_copied(script):
    """Each way, the peak of memory grows by much less than a second 80 MB array would take."""
    printed = script("""
        import numpy as np, spk
        def peak():
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1000
        spk.run("output x = 1\\n")
        ones = np.ones(10_000_000)
        before = peak()
        print(spk.run("param x: array\\noutput total = sum(x)", {"x": ones})["total"])
        print(peak() - before)
        del ones
        result = spk.run("population c\\noutput x = readout full(10_000_000, 2 + count(c))")
        print(result["x"].sum())
        print(peak() - before)
    """)
    assert printed[0::2] == ["10000000.0", "20000000"]
    assert max(map(int, printed[1::2])) < 30


def test_tables(examples):
    neurons = pd.DataFrame({"Threshold": [0.5, 1.5], "bias": [1, 0], "name": ["a", "b"]})
    tables = {"neurons": neurons, "synapses": {"pre": [0], "post": [1]}}
    assert spk.run(examples / "from_tables.spk", tables)["counts"].tolist() == [100, 49]
    tables["synapses"]["wieght"] = [2]
    with pytest.raises(spk.Error, match="wieght"):
        spk.run(examples / "from_tables.spk", tables)


def test_tables_with_gaps_fields_and_repeated_names():
    def read(table):
        columns = spk.run("param x: file\noutput x = read_table(x)", {"x": table})["x"]
        return {name: np.ma.asarray(column).tolist() for name, column in columns.items()}

    assert read(pd.DataFrame({"a": pd.array([1, 2], "Int64")})) == {"a": [1, 2]}
    assert read(np.array([(1, 2.5)], [("a", int), ("b", float)])) == {"a": [1], "b": [2.5]}
    assert spk.run("param x: list\noutput x = x", {"x": [1, pd.NA]})["x"] == [1, None]
    with pytest.raises(ValueError, match="several columns named 'a'"):
        read(pd.DataFrame([[1, 2]], columns=["a", "a"]))


@pytest.mark.parametrize("directed", [False, True])
def test_shortest_paths_in_a_networkx_graph(examples, target, directed):
    roads = nx.gnm_random_graph(30, 45, seed=1, directed=directed)
    for i, edge in enumerate(roads.edges.values()):
        edge["weight"] = 1 + i % 7
    expected = nx.single_source_dijkstra_path_length(roads, 3)
    result = spk.run(examples / "shortest_path.spk", {"graph": roads, "source": 3}, target=target)
    assert result["distance"].tolist() == [expected.get(node) for node in range(30)]


def test_named_nodes_and_another_attribute(examples):
    roads = nx.MultiGraph([("b", "a", {"km": 5}), ("b", "a", {"km": 2.5}), ("a", (0, 1), {})])
    params = {"graph": spk.graph(roads, weight="km"), "source": "b"}
    result = spk.run(examples / "shortest_path.spk", params)
    assert dict(zip(result["vertex"], result["distance"], strict=True)) == {
        "b": 0,
        "a": 2.5,
        "(0, 1)": 3.5,
    }
    with pytest.raises(ValueError, match="no edge .* 'kms'"):
        spk.graph(roads, weight="kms")
    roads.add_edge("a", "c", weight=-1)
    with pytest.raises(spk.Error, match="not negative"):
        spk.run(examples / "shortest_path.spk", {"graph": roads, "source": "b"})


def test_shortest_paths_in_a_sparse_matrix(examples):
    roads = scipy.sparse.random(200, 200, 0.01, "csc", random_state=2)
    roads.data = np.floor(roads.data * 40) / 4
    found = spk.run(examples / "shortest_path.spk", {"graph": roads, "source": 1})["distance"]
    assert np.isfinite(found).sum() > 50
    assert (
        np.nan_to_num(found, nan=np.inf, posinf=np.inf).tolist()
        == dijkstra(roads, indices=1).tolist()
    )


@pytest.mark.parametrize("form", [scipy.sparse.coo_array, scipy.sparse.csr_matrix, np.array])
def test_a_network_from_matrices(form):
    rng = np.random.default_rng(3)
    size, steps = 40, 50
    weights = rng.integers(-2, 4, (size, size)) * (rng.random((size, size)) < 0.1)
    delays = rng.integers(1, 5, (size, size))
    into = rng.integers(0, 3, (2, size))
    threshold = rng.integers(1, 6, size)
    stimulus = [[0, 1, 7], [3]]

    arriving, voltage, counts = np.zeros((steps + 5, size)), np.zeros(size), np.zeros(size)
    for line, times in enumerate(stimulus):
        arriving[np.add(times, 1)] += into[line]
    for step in range(steps):
        voltage += arriving[step]
        fired = voltage > threshold
        for pre in np.flatnonzero(fired):
            arriving[step + delays[pre], range(size)] += weights[pre]
        voltage[fired] = 0
        counts += fired

    network = spk.from_scipy(
        form(weights),
        form(delays),
        stimulus=stimulus,
        input_weights=form(into),
        threshold=threshold,
    )
    assert counts.sum() > 100
    assert spk.run(network, steps=steps)["counts"].tolist() == counts.tolist()


def test_a_network_from_networkx(target):
    graph = nx.DiGraph([("in", 7, {"delay": 2, "weight": np.float32(0.75)}), (7, "out", {})])
    graph.nodes["in"]["spike_times"] = np.array([0, 3, 4])
    graph.nodes["out"]["threshold"] = 0.5
    for network in (graph, nx.MultiDiGraph(graph), graph.subgraph(graph)):
        times = spk.run(network, target=target)["times"]
        assert {name: list(steps) for name, steps in times.items()} == {
            "in": [0, 3, 4],
            "7": [5],
            "out": [6],
        }


def test_a_graph_gives_what_its_file_does(shared):
    for path in sorted((shared / "fugu").glob("*/network.json")):
        data = json.loads(path.read_text())
        graph = nx.DiGraph()
        graph.add_nodes_from((node["id"], node) for node in data["nodes"])
        graph.add_edges_from((link["source"], link["target"], link) for link in data["links"])
        np.testing.assert_equal(spk.run(graph, steps=60).outputs, spk.run(path, steps=60).outputs)


@pytest.mark.parametrize(
    ("node", "edge", "words"),
    [
        ({"treshold": 1}, {}, "node 'b'.*'treshold' is unknown"),
        ({"decay": 2}, {}, "from 0 to 1"),
        ({"bias": "1"}, {}, "finite number"),
        ({"spike_times": [1]}, {}, "which is an input"),
        ({}, {"delay": 0.5}, "edge 'a' -> 'b'.*at least 1"),
        ({}, {"weight": np.nan}, "finite number"),
    ],
)
def test_a_fault_in_a_graph_is_placed(node, edge, words):
    graph = nx.DiGraph([("a", "b", edge)])
    graph.nodes["b"].update(node)
    with pytest.raises(spk.Error, match=words):
        spk.run(graph)


def test_the_published_nir_neuron(shared):
    stimulus = np.loadtxt(shared / "nir/lif_exact.csv", delimiter=",")[:, :1]
    program = spk.compile(shared / "nir/lif_norse.nir", dt=1e-4, stimulus=stimulus)
    assert program.run()["times"]["output"][0].tolist() == [460, 510, 710, 760]
    assert program.run(stimulus=stimulus[:600])["times"]["output"][0].tolist() == [460, 510]
    with pytest.raises(spk.Error, match="only a NIR file"):
        spk.run(ECHO, dt=1e-4)
