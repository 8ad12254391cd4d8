"""The Fugu back end, on stand-ins that have what it reads of a scaffold."""

import csv
import json
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import spk
from spk.fugu import Backend, LoihiBackend, SimBackend, TrueNorthBackend


class InputBrick(list):
    """For each step, the neurons that fire."""

    def set_properties(self, properties):
        self[:] = properties["spikes"]


def scaffold_of(graph, inputs, spikes, outputs):
    def brick(layer, brick, neurons):
        port = SimpleNamespace(channels={"data": SimpleNamespace(neurons=neurons)})
        return {"layer": layer, "brick": brick, "ports": {"output": port}}

    circuit = nx.DiGraph()
    circuit.add_node(0, **brick("input", InputBrick(spikes), inputs))
    circuit.add_node(1, **brick("output", SimpleNamespace(set_properties=lambda it: it), outputs))
    for number, attributes in enumerate(graph.nodes.values()):
        attributes["neuron_number"] = number
    return SimpleNamespace(
        graph=graph,
        circuit=circuit,
        brick_to_number={"In-0": 0, "Out-1": 1},
        name_to_tag={"In": "In-0", "Out": "Out-1"},
    )


@pytest.fixture
def counter():
    """Neuron 0 fires two steps after every second spike of neuron 1, the input."""
    graph = nx.DiGraph()
    graph.add_node("half", threshold=1.5)
    graph.add_edge("in", "half", delay=2.0)
    return scaffold_of(graph, ["in"], [["in"]] * 5, ["half"])


def rows(table):
    return list(zip(table.time, table.neuron_number, strict=True))


def test_the_traces_of_fugus_simulator(shared, target):
    cases = sorted((shared / "fugu").glob("*/network.json"))
    assert cases
    for path in cases:
        data = json.loads(path.read_text())
        steps = int((path.parent / "steps.txt").read_text())
        times = {
            node["id"]: node.pop("spike_times") for node in data["nodes"] if "spike_times" in node
        }
        graph = nx.DiGraph()
        graph.add_nodes_from((node["id"], node) for node in data["nodes"])
        graph.add_edges_from((link["source"], link["target"], link) for link in data["links"])
        spikes = [[name for name in times if step in times[name]] for step in range(steps)]
        backend = Backend(target=target)
        scaffold = scaffold_of(graph, list(times), spikes, [])
        if target != "sim" and any(0 < node.get("decay", 0) < 1 for node in data["nodes"]):
            with pytest.raises(spk.Error, match="its decay is"):
                backend.compile(scaffold)
            continue
        backend.compile(scaffold, {"record": "all"})
        names = list(graph)
        with open(path.parent / "expected.csv") as file:
            expected = [(int(row["time"]), row["neuron"]) for row in csv.DictReader(file)]
        assert sorted((time, names[n]) for time, n in rows(backend.run(steps))) == expected, path


@pytest.mark.parametrize("kind", [SimBackend, LoihiBackend, TrueNorthBackend])
def test_runs_go_on_until_a_reset(counter, kind):
    backend = kind()
    backend.compile(counter)
    assert backend.summary.target == kind.__name__.removesuffix("Backend").lower()
    assert rows(backend.run(2)) == []
    assert rows(backend.run(2)) == [(1, 0)]
    assert rows(backend.run(9)) == [(1, 0)]
    backend.set_properties({"In": {"spikes": [[], ["in"]]}})
    assert rows(backend.run(9)) == [(3, 0)]
    backend.reset()
    assert rows(backend.run(9)) == []


def test_potentials_and_recording_all(counter):
    backend = SimBackend()
    backend.compile(counter, {"record": "all"})
    spikes, potentials = backend.run(5, return_potentials=True)
    assert rows(spikes) == [(0, 1), (1, 1), (2, 1), (3, 1), (3, 0), (4, 1)]
    assert potentials.to_dict("list") == {"potential": [1, 0], "neuron_number": [0, 1]}


def test_properties_last_until_a_reset(counter):
    backend = SimBackend()
    backend.compile(counter)
    backend.set_properties({"Out": ({"half": {"threshold": 5}}, {})})
    backend.set_properties({"Out-1": ({}, {"in": {"weight": 2}})})
    assert rows(backend.run(9)) == [(4, 0)]
    with pytest.raises(RuntimeError, match="reset"):
        backend.set_properties({"Out": ({"half": {"threshold": 1}}, {})})
    counter.graph.nodes["half"]["potential"] = 1
    backend.reset()
    assert rows(backend.run(9)) == [(2, 0), (4, 0), (6, 0)]


def test_draws_follow_numpys_seed():
    graph = nx.DiGraph()
    graph.add_node("coin", bias=2, p=0.5)

    def tosses(**options):
        backend = SimBackend(**options)
        backend.compile(scaffold_of(graph, [], [], ["coin"]))
        first = rows(backend.run(100))
        backend.reset()
        return first, rows(backend.run(100))

    np.random.seed(1)
    first, second = tosses()
    assert first != second and 30 < len(first) < 70
    assert tosses() != (first, second)
    np.random.seed(1)
    assert tosses() == (first, second)
    assert tosses(seed=4) == tosses(seed=4)


def test_wrong_use(counter):
    with pytest.raises(RuntimeError, match="compile"):
        SimBackend().run(1)
    counter.circuit.nodes[0]["brick"].append(["lost"])
    with pytest.warns(spk.ProgramWarning, match="'lost'"):
        SimBackend().compile(counter)
    counter.graph.add_edge("half", "in")
    with pytest.raises(spk.Error, match="which is an input"):
        SimBackend().compile(counter)


@pytest.mark.parametrize("chip", spk.TARGETS[1:])
@pytest.mark.filterwarnings("ignore:.*can never fire")
def test_a_chip_keeps_first_voltages_such_as_fugus(chip):
    rng = np.random.default_rng(5)
    network = spk.from_scipy(
        rng.integers(-2, 4, (60, 60)) * (rng.random((60, 60)) < 0.05) / 2,
        threshold=rng.integers(0, 8, 60) / 4,
        initial=rng.choice([0.1, -0.01, 0.3, 1.7, -2.2], 60),
        reset=rng.integers(-2, 1, 60),
    )
    expected = spk.run(network, steps=40, record=True).spikes
    spikes = spk.run(network, steps=40, record=True, target=chip).spikes
    assert len(expected) > 100
    np.testing.assert_equal([spikes.time, spikes.neuron], [expected.time, expected.neuron])


@pytest.mark.parametrize("chip", spk.TARGETS[1:])
def test_a_chip_keeps_a_neuron_that_silences_itself_while_the_silence_lasts(chip):
    program = spk.compile(
        """
        input x = spikes([3], steps: 400)
        population vertex { threshold: 1 }
        connect x -> vertex { weight: 1.1 }
        connect vertex -> vertex { weight: -200 }
        output fired = times(vertex)
        """,
        target=chip,
    )
    assert program.run({"x": range(3, 90)})["fired"].tolist() == [4]
    # The model fires again after 183 more arrivals, and the chip sooner.
    with pytest.raises(spk.Error, match="vertex"):
        program.run({"x": range(3, 390)})
