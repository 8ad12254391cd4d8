"""NIR files in and out. Spikes are checked against NIR's equations, stepped in NumPy."""

import csv
import shutil

import numpy as np
import pytest
from nir_graphs import SPIKING, chain, graph, node, read, simulate, write
from tools import EXAMPLES

DT = 1e-3
STEPS = 120
random = np.random.default_rng(7)


def uniform(low, high, *shape):
    return random.uniform(low, high, shape)


def dense(rows, columns, gain=1):
    weight = uniform(-0.6, 1, rows, columns) * gain
    return node("Affine", weight=weight, bias=uniform(-0.2, 0.3, rows))


def leaky(kind, *shape, **fields):
    taus = ["tau_mem", "tau_syn"] if kind.startswith("Cuba") else ["tau"]
    own = {name: uniform(2, 8, *shape) * DT for name in taus}
    own |= {"r": uniform(2, 4, *shape), "v_leak": uniform(-0.3, 0.3, *shape)}
    if kind.startswith("Cuba"):
        own["w_in"] = uniform(1, 2, *shape)
    if kind in SPIKING:
        own |= {"v_threshold": uniform(0.5, 1.5, *shape), "v_reset": uniform(-0.4, 0.2, *shape)}
    return node(kind, **own | fields)


def counter(*shape):
    return node("IF", r=uniform(300, 900, *shape), v_threshold=uniform(0.7, 1.5, *shape))


def step(*shape, low=0.2, high=1):
    return node("Threshold", threshold=uniform(low, high, *shape))


def conv(weight_shape, stride=1, padding=0, dilation=1, groups=1):
    weight, bias = uniform(-0.5, 0.8, *weight_shape), uniform(-0.1, 0.1, weight_shape[0])
    options = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    return node(f"Conv{len(weight_shape) - 2}d", weight=weight, bias=bias, **options)


def joined(top, *edges, order=None, **nodes):
    return graph(top["nodes"] | nodes, [*top["edges"], *edges]), order


def late(*steps):
    return node("Delay", delay=np.array(steps) * DT)


FLATTEN = node("Flatten", start_dim=0, end_dim=-1)
RESTING = {"v_leak": np.full(4, -65.0), "v_threshold": np.full(4, -62.0), "v_reset": -70.0}
BELOW_ZERO = {"v_threshold": np.full(4, -0.25), "v_reset": -2.0}

# Each has the order in which its nodes are evaluated, where its edges do not give that.
GRAPHS = {
    "layers": joined(
        chain([5], a=dense(6, 5), b=leaky("LIF", 6), c=dense(6, 6), d=leaky("CubaLIF", 6))
    ),
    "counters": joined(chain([5], a=dense(6, 5), b=counter(6), c=dense(3, 6), d=counter(3))),
    "thresholds": joined(
        chain([5], a=dense(4, 5), b=step(4), c=dense(4, 4), d=step(4, low=-0.1, high=-0.01))
    ),
    "linear maps in a row": joined(
        chain(
            [5], a=dense(7, 5), b=node("Scale", scale=uniform(0, 2, 7)), c=dense(4, 7), d=counter(4)
        )
    ),
    "negative thresholds": joined(
        chain(
            [5],
            a=dense(4, 5, gain=4),
            b=leaky("LIF", 4, **RESTING),
            c=dense(4, 4, gain=4),
            d=leaky("CubaLIF", 4, **RESTING),
            e=dense(4, 4),
            f=leaky("CubaLIF", 4, **BELOW_ZERO),
        )
    ),
    "integrators and thresholds": joined(
        chain(
            [5],
            a=dense(4, 5),
            b=leaky("LI", 4),
            c=step(4),
            d=dense(4, 4, gain=3),
            e=leaky("CubaLI", 4),
            f=step(4, low=-0.2, high=0.1),
            g=node("I", r=uniform(20, 50, 4)),
            h=step(4),
        )
    ),
    "an integrator as a current": joined(
        chain([5], a=leaky("LI", 5, tau=3 * DT), b=dense(4, 5), c=leaky("LIF", 4)),
        ("input", "d"),
        ("d", "c"),
        d=dense(4, 5),
        order=["a", "b", "d", "c", "output"],
    ),
    "convolutions": joined(
        chain(
            [4, 9, 8],
            a=conv((6, 2, 3, 2), stride=[2, 1], padding=[1, 2], dilation=[1, 2], groups=2),
            b=counter(6, 5, 10),
            c=node("SumPool2d", kernel_size=[2, 3], stride=[1, 2], padding=[0, 1]),
            d=conv((2, 6, 2, 3), padding="same"),
            e=leaky("LIF", 2, 1, 1),
            f=node("AvgPool2d", kernel_size=[2, 2], stride=[2, 2], padding=[1, 0]),
            g=FLATTEN,
            h=dense(3, 12),
            i=counter(3),
        )
    ),
    "convolutions along a line": joined(
        chain(
            [2, 11],
            a=conv((3, 2, 3), stride=2, dilation=2, padding="valid"),
            b=counter(3, 4),
            c=node("Linear", weight=uniform(0, 1, 3, 2, 4)),
            d=counter(3, 2),
        )
    ),
    "delays": joined(
        chain([3], a=late(0, 2, 70), b=dense(3, 3), c=late(4, 1, 0), d=counter(3), e=late(0, 1, 9))
    ),
    "a skip": joined(
        chain([4], a=counter(4), b=dense(4, 4), c=counter(4), d=dense(4, 4), e=leaky("LIF", 4)),
        ("input", "e"),
    ),
    "a loop": joined(
        chain([5], a=dense(6, 5), b=leaky("CubaLIF", 6), c=dense(3, 6), d=counter(3)),
        ("b", "back"),
        ("back", "b"),
        back=dense(6, 6, gain=-0.5),
        order=["a", "back", "b", "c", "d", "output"],
    ),
}


def spikes_of(spk, file, *arguments):
    """The pairs of step and neuron that --spikes writes, and the outputs."""
    outputs = spk.outputs(file, "--spikes", "spikes.csv", *arguments)
    with open(spk.folder / "spikes.csv") as rows:
        pairs = [(int(time), name) for time, name in list(csv.reader(rows))[1:]]
    assert pairs == sorted(pairs, key=lambda pair: pair[0])
    return {pair for pair in pairs if pair[1] not in ("begin", "bias_clock")}, outputs


def named(name, raster):
    return {(int(t), f"{name}[{','.join(map(str, index))}]") for t, *index in np.argwhere(raster)}


def stimulus_for(spk, top, steps=STEPS):
    rows = np.random.default_rng(1).random((steps, *top["nodes"]["input"]["shape"])) < 0.3
    np.save(spk.folder / "x.npy", rows)
    return rows


def check(spk, top, rows, expected, *arguments, file=None):
    file = file or write(spk.folder / "graph.nir", top)
    pairs, outputs = spikes_of(spk, file, "--stimulus", "x.npy", *arguments)
    for name, fields in top["nodes"].items():
        if fields["type"] in SPIKING:
            assert 0 < expected[name].mean() < 1
            own = {pair for pair in pairs if pair[1].startswith(f"{name}[")}
            assert own == named(name, expected[name])
            assert outputs["totals"][name] == expected[name].sum()
    assert outputs["counts"]["output"] == expected["output"].sum(axis=0).tolist()
    assert max(time for time, _ in pairs) < len(rows)
    return outputs


@pytest.mark.parametrize("name", GRAPHS)
def test_every_spike_comes_at_the_step_that_nir_means(spk, name):
    top, order = GRAPHS[name]
    rows = stimulus_for(spk, top)
    check(spk, top, rows, simulate(top, rows, DT, order), "--dt", DT)


def test_an_old_file_and_a_reset_that_subtracts(spk):
    top, _ = GRAPHS["layers"]
    rows = stimulus_for(spk, top)
    file = write(spk.folder / "old.nir", top, version="0.1.1", compression=None)
    expected = simulate(top, rows, DT, subtract=True)
    outputs = check(spk, top, rows, expected, "--dt", DT, "--reset=subtract", file=file)
    assert outputs["times"]["output"] == [np.flatnonzero(x).tolist() for x in expected["d"].T]


def test_an_output_may_feed_further_nodes(spk):
    before, after = {"a": dense(4, 5), "b": counter(4)}, {"c": dense(3, 4), "d": counter(3)}
    plain = chain([5], **before, **after)
    expected = simulate(plain, stimulus_for(spk, plain), DT)
    write(spk.folder / "a.nir", chain([5], **before, tap=node("Output"), **after))
    counts = spk.outputs("a.nir", "--dt", DT, "--stimulus=x.npy")["counts"]
    assert counts["tap"] == expected["b"].sum(axis=0).tolist()
    assert counts["output"] == expected["d"].sum(axis=0).tolist()


def test_nested_graphs(spk):
    flat, order = GRAPHS["a loop"]
    nodes = flat["nodes"]
    loop, _ = joined(chain([6], b=nodes["b"]), ("b", "back"), ("back", "b"), back=nodes["back"])
    top = chain([5], outer=chain([5], a=nodes["a"], loop=loop), c=nodes["c"], d=nodes["d"])
    expected = simulate(flat, stimulus_for(spk, top), DT, order)
    pairs, _ = spikes_of(spk, write(spk.folder / "a.nir", top), "--dt", DT, "--stimulus=x.npy")
    assert pairs >= named("outer.loop.b", expected["b"])
    assert {pair for pair in pairs if pair[1][0] == "d"} == named("d", expected["d"])


def test_a_loop_through_two_layers_takes_its_delay_or_else_two_steps(spk):
    line = chain([4], a=counter(4), b=dense(4, 4), c=counter(4))
    back = node("Linear", weight=uniform(-1, 0.5, 4, 4))

    def looped(steps):
        edges = ("c", "wait"), ("wait", "back"), ("back", "a")
        return joined(line, *edges, wait=late(*[steps] * 4), back=back)[0]

    rows = stimulus_for(spk, line)
    for delay, taken in (5, 5), (2, 2), (0, 2):
        # In this order, the reference has a step of its own from 'back' to 'a'.
        expected = simulate(looped(taken - 1), rows, DT, ["a", "b", "c", "wait", "back", "output"])
        check(spk, looped(delay), rows, expected, "--dt", DT)
        warnings = spk.call("spkc", "graph.nir", "--dt", DT).stderr
        assert ("spikes take 2 steps from 'c' back to 'a'" in warnings) == (delay == 0)


ANALOG = {
    "LI": leaky("LI", 3),
    "CubaLI": leaky("CubaLI", 3),
    "I": node("I", r=uniform(1, 2, 3)),
    "Scale": node("Scale", scale=uniform(1, 2, 3)),
}


@pytest.mark.parametrize("kind", ANALOG)
def test_an_output_that_does_not_fire_has_a_value_at_each_step(spk, kind):
    top = chain([5], a=dense(4, 5), b=counter(4), c=dense(3, 4), d=ANALOG[kind])
    expected = simulate(top, stimulus_for(spk, top), DT)["output"]
    write(spk.folder / "a.nir", top)
    spk.call("spkc", "a.nir", "--dt", DT, "-o", "a.spkb")
    for arguments in ["a.nir", "--dt", DT], ["a.spkb"]:
        values = spk.outputs(*arguments, "--stimulus=x.npy")["values"]["output"]
        np.testing.assert_allclose(values, expected, atol=1e-9)
    source = spk.source(f"""
        import std.nir
        input x = raster(read_array("x.npy").T)
        output y = nir.network("a.nir", x, dt: {DT})
    """)
    np.testing.assert_allclose(spk.outputs(source)["y"], expected, atol=1e-9)


@pytest.mark.parametrize(("kind", "inputs"), [("counts", 2), ("quarters", 5), ("reals", 25)])
def test_a_stimulus_of_real_numbers(spk, kind, inputs):
    top, _ = GRAPHS["layers"]
    reals = np.random.default_rng(2).uniform(-1, 3, (STEPS, 5))
    rows = {"counts": np.rint(abs(reals)), "quarters": np.rint(reals * 4) / 4, "reals": reals}[kind]
    np.save(spk.folder / "x.npy", rows)
    check(spk, top, rows, simulate(top, rows, DT), "--dt", DT)
    summary = spk.compile("graph.nir", "--dt", DT, "--stimulus=x.npy", "-o", "a.spkb")
    assert summary["neurons"] == 5 * inputs + 6 + 6 + 2

    np.save(spk.folder / "x.npy", rows[::-2])
    check(spk, top, rows[::-2], simulate(top, rows[::-2], DT), file="a.spkb")
    np.save(spk.folder / "x.npy", rows * 2)
    assert "the input 'input' takes multiples of" in spk.error("a.spkb", "--stimulus=x.npy")


def test_several_inputs_and_implied_ports(spk):
    nodes = {"b": node("Input", shape=[2]), "sum": node("Threshold", threshold=[1.5, 0.5])}
    nodes["a"] = node("Scale", scale=[1.0, -1.0])
    file = write(spk.folder / "a.nir", graph(nodes, [("a", "sum"), ("b", "sum")]))
    spk.write("x.csv", "b0,b1,a0,a1\n1,1,0,1\n1,1,1,0\n0,1,1,0\n")
    assert spk.outputs(file, "--stimulus=x.csv")["times"] == {"output_sum": [[1], [1, 2]]}
    given = spk.outputs(file, "--input", "b=[[4],[]]", "--input", "input_a=[[4],[]]")
    assert given["times"] == {"output_sum": [[4], []]}


def test_steps_cut_or_outlast_the_stimulus(spk):
    top, _ = GRAPHS["layers"]
    rows = np.pad(stimulus_for(spk, top), [(0, 30), (0, 0)])
    for steps in 40, len(rows):
        check(spk, top, rows[:steps], simulate(top, rows[:steps], DT), "--dt", DT, "--steps", steps)
    assert "nothing ends the run" in spk.error("graph.nir", "--dt", DT)


def test_traces_and_explanations_are_in_nirs_steps(spk):
    cell = node("IF", r=[1.0], v_threshold=[1.5])
    write(spk.folder / "a.nir", chain([1], a=cell, b=cell))
    spk.write("x.csv", "1\n0\n1\n1\n1\n")
    spk.call("spkrun", "a.nir", "--stimulus=x.csv", "--record=b", "--trace=v.csv")
    assert (spk.folder / "v.csv").read_text().split()[1:] == ["0,0", "1,0", "2,1", "3,1", "4,2"]
    why = spk.call("spkrun", "a.nir", "--stimulus=x.csv", "--why=b[0]@4").stdout
    assert "b[0] fired at step 4" in why and "from a[0]@4, delay 0" in why


@pytest.mark.parametrize("target", ["loihi", "truenorth"])
def test_whole_weights_run_exactly_on_the_chips(spk, target):
    def layer(rows, columns):
        weight = np.random.default_rng(rows).integers(-1, 3, (rows, columns))
        return node("Affine", weight=weight, bias=np.ones(rows))

    cell = node("IF", r=1, v_threshold=4)
    top = chain([5], a=layer(4, 5), b=cell, c=layer(3, 4), d=cell)
    rows = stimulus_for(spk, top, 40)
    expected = simulate(top, rows, 1)
    check(spk, top, rows, expected, f"--target={target}")
    image = "image.json" if target == "loihi" else "image"
    spk.call("spkc", "graph.nir", f"--target={target}", "-o", image)
    counts = spk.outputs(image, "--stimulus=x.npy")["counts"]
    assert counts["output"] == expected["output"].sum(axis=0).tolist()


@pytest.mark.parametrize("name", ["layers", "negative thresholds", "delays", "a loop"])
def test_a_brick_gives_the_same_spikes_wherever_it_starts(spk, name):
    top, order = GRAPHS[name]
    expected = simulate(top, stimulus_for(spk, top), DT, order)["output"]
    write(spk.folder / "a.nir", top)
    source = spk.source(f"""
        import std.nir
        input x = raster(read_array("x.npy").T)
        population later[x.shape]
        connect x -> later {{ delay: 17 }}
        output early = nir.network("a.nir", x, dt: {DT})
        let y = nir.network("a.nir", raster(later, start: 17, steps: x.steps), dt: {DT})
        output late = y
        output counts = count(y)
        stop after 300
    """)
    outputs = spk.outputs(source, "--check")
    assert outputs["early"] == outputs["late"] == expected.T.tolist()
    assert outputs["counts"] == expected.sum(axis=0).tolist()


EXPORTED = """
    input x = raster(read_array("x.npy").T)
    population gate[4] { threshold: [1, 2, -1, 0], decay: 1, reset: [0, 1, -2, 0] }
    population mixed[4] { threshold: 2, decay: [0, 0, 0.25, 0.5], bias: 0.25, reset: -1 }
    population slow[4] { threshold: 1.5, decay: 0.125, current_decay: 0.5, bias: 0.125, reset: 0.5 }
    population alone[2] { threshold: 4, bias: 1, initial: [0, 3] }
    connect all x -> gate { weight: random_integers(-1, 3, [5, 4], 1), delay: [1, 1, 2, 7] }
    connect gate -> mixed
    connect begin -> mixed { weight: 2, delay: 3 }
    connect mixed -> slow { delay: 2 }
    connect slow -> slow[::-1] { weight: -1 }
    connect slow -> gate { weight: -1 }
    output fired = count(slow)
    stop after 120
"""


def test_an_exported_program_reads_back_to_the_same_spikes(spk):
    stimulus_for(spk, chain([5]))
    expected, outputs = spikes_of(spk, spk.source(EXPORTED))
    spk.call("spkc", "main.spk", "--emit=nir", "--dt", DT, "-o", "a.nir")
    top = read(spk.folder / "a.nir")
    assert top["metadata"]["dt"] == DT
    np.testing.assert_allclose(top["nodes"]["slow"]["tau_mem"], 8 * DT)
    np.testing.assert_allclose(top["nodes"]["slow"]["tau_syn"], 2 * DT)

    pairs, again = spikes_of(spk, "a.nir", "--stimulus=x.npy")
    assert again["counts"]["output"] == outputs["fired"] and min(outputs["fired"]) > 0
    # The two kinds of neuron in 'mixed' become two nodes.
    assert len(pairs - {(0, "begin[0]")}) == len(expected)
    assert pairs >= {pair for pair in expected if not pair[1].startswith("mixed")}


def test_an_imported_graph_exports(spk):
    top, order = GRAPHS["a loop"]
    rows = stimulus_for(spk, top)
    spk.call("spkc", write(spk.folder / "a.nir", top), "--dt", DT, "--emit=nir", "-o", "b.nir")
    expected = simulate(top, rows, DT, order)
    pairs, _ = spikes_of(spk, "b.nir", "--stimulus=x.npy")
    assert {pair for pair in pairs if pair[1].startswith("d[")} == named("d", expected["d"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [("p: 0.5", "fires by chance"), ("reset: subtract(1)", "that a reset subtracts")],
)
def test_what_nir_cannot_say_is_not_exported(spk, settings, message):
    source = spk.source(f"population a {{ bias: 1, {settings} }}")
    error = spk.error(source, "--emit=nir", "-o", "a.nir", program="spkc")
    assert message in error and "main.spk:1" in error
    assert not (spk.folder / "a.nir").exists()


def test_the_example(spk):
    assert spk.outputs(EXAMPLES / "nir.spk") == {"votes": [6, 3], "direction": "right"}
    shutil.copy(EXAMPLES / "data/motion.csv", spk.folder)
    spk.call("spkc", EXAMPLES / "data/motion.spk", "--emit=nir", "-o", "motion.nir")
    assert spk.outputs("motion.nir", "--stimulus=motion.csv")["counts"] == {"output": [6, 3]}


# The steps are those of snnTorch's importer. In Rockpool's file, weight times R is 0.96, not 1.
@pytest.mark.parametrize(
    ("file", "steps"), [("lif_norse", [460, 510, 710, 760]), ("lif_rockpool", [460, 520, 720, 780])]
)
def test_the_published_neuron(spk, shared, file, steps):
    recorded = np.loadtxt(shared / "nir/lif_exact.csv", delimiter=",")
    np.savetxt(spk.folder / "x.csv", recorded[:, 0])
    outputs = spk.outputs(shared / f"nir/{file}.nir", "--dt=1e-4", "--stimulus=x.csv")
    assert outputs["times"]["output"] == [steps]


BRAILLE = ["fc1", "lif1.w_rec", "lif1.lif", "fc2", "lif2", "output"]
PUBLISHED = {
    "braille_noDelay_bias_zero": BRAILLE,
    "braille_noDelay_noBias_subtract": BRAILLE,
    "cnn_sinabs": [*map(str, range(13)), "output"],
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_published_networks(spk, shared, name):
    file = shared / f"nir/{name}.nir"
    top = read(file)
    rows = stimulus_for(spk, top, 20 if name == "cnn_sinabs" else 400)
    expected = simulate(top, rows, 1e-4, PUBLISHED[name])
    outputs = check(spk, top, rows, expected, "--dt=1e-4", file=file)
    if name != "cnn_sinabs":
        nested = spk.outputs(shared / f"nir/{name}_subgraph.nir", "--dt=1e-4", "--stimulus=x.npy")
        assert nested["times"] == outputs["times"]


def test_the_published_chain_of_two(spk, shared):
    # 1.2 · (1 − 0.99ⁿ) first passes 1 at n = 179.
    pairs, _ = spikes_of(spk, shared / "nir/two_lif_neurons.nir", "--dt=1e-4", "--steps=400")
    assert pairs == {(178, "lif1[0]"), (357, "lif1[0]")}
