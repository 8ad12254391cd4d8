"""Damaged, hostile and unsupported NIR files."""

import subprocess

import h5py
import numpy as np
import pytest
from nir_graphs import chain, graph, node, write

LIF = node("LIF", tau=[0.01] * 2, r=[1.0] * 2, v_leak=[0.0] * 2, v_threshold=[1.0] * 2)
LI = node("LI", tau=[0.01] * 2, r=[1.0] * 2, v_leak=[0.0] * 2)
LINEAR = node("Linear", weight=np.eye(2))
SOUND = chain([2], fc=LINEAR, lif=LIF)


def conv(**fields):
    own = {"weight": np.ones((1, 1, 3, 3)), "stride": 1, "padding": 0, "dilation": 1, "groups": 1}
    return node("Conv2d", **own | fields)


def with_edges(*edges):
    return graph(SOUND["nodes"], [*SOUND["edges"], *edges])


REFUSED = {
    "the node 'sub.act' has the type ReLU, which is not supported": chain(
        [2], sub=chain([2], act=node("ReLU"))
    ),
    "the node 'a' has no type": chain([2], a={"weight": 1}),
    "the LIF node 'a' has nan in tau[1]": chain([2], a=LIF | {"tau": [1, np.nan]}),
    "has inf in weight[0,1]": chain([2], a=node("Linear", weight=[[1, np.inf]])),
    "has 0 for 'tau', which must be positive": chain([2], a=LIF | {"tau": [1, 0]}),
    "which is less than a step of 0.001": chain([2], a=LIF | {"tau": [1, 1e-4]}),
    "has no numbers for 'r'": chain([2], a=LIF | {"r": "one"}),
    "needs 'v_leak' in the shape [2], but has [3]": chain([2], a=LIF | {"v_leak": [0, 0, 0]}),
    "needs a weight with 2 axes, but has the shape [2]": chain([2], a=LINEAR | {"weight": [1, 2]}),
    "needs a weight with 4 axes": chain([1, 4, 4], a=conv(weight=np.ones((3, 3)))),
    "takes [2], but is given the shape [3]": chain([3], a=LINEAR),
    "takes 1 channels of 2 axes": chain([2, 4, 4], a=conv()),
    "takes an input as large as its kernel": chain([1, 2, 2], a=conv()),
    "has 0 in 'stride'": chain([1, 4, 4], a=conv(stride=0)),
    "has -2 in 'shape'": chain([-2], a=LIF),
    "inputs, past the limit of 100000000": chain([10**8] * 20, a=LIF),
    "weights, past the limit of 1000000000": chain([1, 4, 4], a=conv(padding=10**8)),
    "'b' takes the graph past the limit of 4000000000 products": chain(
        [1, 100, 100], a=conv(weight=np.ones((1, 1, 9, 9))), b=conv(weight=np.ones((20, 1, 40, 40)))
    ),
    "delays by -1000 steps": chain([2], a=node("Delay", delay=[0, -1])),
    "makes a weight overflow": chain([2], **dict.fromkeys("ab", node("Scale", scale=1e200))),
    "'c' needs more than two time constants": chain([2], a=LI, b=LI, c=LIF),
    "'fc' is in a loop that has no spiking node": with_edges(("fc", "fc")),
    "an edge names no node: 'ghost'": with_edges(("ghost", "fc")),
    "the Input node 'input' has an edge into it": with_edges(("lif", "input")),
    "edges that are pairs of names": SOUND | {"edges": [[1, 2]]},
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_graph_is_refused(spk, message):
    write(spk.folder / "a.nir", REFUSED[message])
    error = spk.error("a.nir", "--dt=1e-3", program="spkc")
    assert error.startswith("a.nir: error: ") and message in error


def link_outside(group):
    group["weight"] = h5py.ExternalLink("other.nir", "/node/nodes/fc/weight")


def store_outside(group):
    group.create_dataset("weight", (2, 2), "f8", external=[("other.nir", 0, 32)])


def map_outside(group):
    layout = h5py.VirtualLayout((2, 2), "f8")
    layout[:] = h5py.VirtualSource("other.nir", "/node/nodes/fc/weight", (2, 2))
    group.create_virtual_dataset("weight", layout)


def contain_itself(group):
    group["weight"] = group.parent


def branch_without_end(group):
    for _ in range(50):
        group["twin"] = group = group.create_group("weight")


def claim_terabytes(group):
    group.create_dataset("weight", (10**6, 10**6), "f8", chunks=(8, 8))


def compress_by_lzf(group):
    group.create_dataset("weight", data=np.eye(2), compression="lzf")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (link_outside, "'/node/nodes/fc/weight' is a link"),
        (store_outside, "keeps its data in another file"),
        (map_outside, "keeps its data in another file"),
        (contain_itself, "groups contain one another"),
        (branch_without_end, "groups contain one another"),
        (claim_terabytes, "more than the file holds"),
        (compress_by_lzf, "a filter other than gzip"),
    ],
)
def test_a_file_that_reaches_beyond_itself_is_refused(spk, spoil, message):
    write(spk.folder / "other.nir", SOUND)
    with h5py.File(write(spk.folder / "a.nir", SOUND), "r+") as file:
        del file["node/nodes/fc/weight"]
        spoil(file["node/nodes/fc"])
    assert message in spk.error("a.nir", program="spkc")


def test_other_files(spk):
    sound = write(spk.folder / "a.nir", SOUND).read_bytes()
    assert "damaged or cut short" in spk.error(spk.write("a.nir", sound[:5000]))
    assert "not an HDF5 file" in spk.error(spk.write("a.nir", "version https://git-lfs"))
    assert "not an HDF5 file" in spk.error(spk.write("a.nir", ""))
    assert "from NIR 2.0.0" in spk.error(write(spk.folder / "a.nir", SOUND, version="2.0.0"))
    h5py.File(spk.folder / "a.nir", "w").close()
    assert "holds no NIR graph" in spk.error("a.nir")


def test_flipped_bytes_never_crash(spk):
    sound = write(spk.folder / "a.nir", SOUND).read_bytes()
    heap = sound.index(b"GCOL")
    random = np.random.default_rng(3)
    refused = 0
    for trial in range(40):
        spoilt = bytearray(sound)
        places = np.flatnonzero(spoilt) if trial % 2 else range(heap, heap + 400)
        for place in random.choice(places, 3):
            spoilt[place] = random.integers(256)
        command = spk.command("spkc", spk.write("a.nir", bytes(spoilt)))
        done = subprocess.run(command, capture_output=True, timeout=60)
        assert done.returncode == 0 or (done.returncode == 1 and b"a.nir: error" in done.stderr)
        refused += done.returncode
    assert refused > 10


def test_a_stimulus_that_does_not_fit(spk):
    write(spk.folder / "a.nir", SOUND)
    spk.write("x.csv", "0,1,0\n1,1,0\n")
    error = spk.error("a.nir", "--dt=1e-3", "--stimulus=x.csv")
    assert error.startswith(
        "x.csv: error: the stimulus has the shape [2, 3], but the graph takes 2"
    )
    np.save(spk.folder / "x.npy", [[0, np.nan]])
    assert "x.npy" in spk.error("a.nir", "--dt=1e-3", "--stimulus=x.npy")
    source = spk.source("output a = 1")
    assert "only a NIR graph" in spk.error(source, "--stimulus=x.csv")
    assert "not a NIR file" in spk.error(source, "--dt=1")
    spk.call("spkrun", "a.nir", "--dt=0", status=2)


def test_guesses_are_announced(spk):
    def warnings(top, *arguments):
        return spk.call("spkc", write(spk.folder / "a.nir", top), *arguments).stderr

    counter = chain([2], a=node("IF", r=[1, 1], v_threshold=[1, 1]))
    assert warnings(SOUND, "--dt=1e-3") == warnings(counter) == warnings(counter, "--dt=1") == ""
    assert "a step is 0.0001" in warnings(SOUND)
    assert "every input is 0" in spk.call("spkrun", "a.nir").stderr
    assert "once in each step, whatever dt is" in warnings(counter, "--dt=1e-3")
    assert "rounded to whole steps" in warnings(chain([1], a=node("Delay", delay=1.5)), "--dt=1")
    wide = graph(SOUND["nodes"] | {"output": node("Output", shape=[3])}, SOUND["edges"])
    assert "is given the shape [2], and not" in warnings(wide, "--dt=1e-3")
    misnamed = SOUND | {"edges": [("input", "lin"), ("lin", "lif"), ("lif", "output")]}
    assert "taking it for 'fc'" in warnings(misnamed, "--dt=1e-3")
