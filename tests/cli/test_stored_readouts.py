"""An image carries its readouts, and all that they capture."""

import pytest
from tools import FORMATS


@pytest.mark.parametrize("program", ["readouts.spk", "readouts-1.spkb"])
def test_each_kind_of_value_in_version_1(spk, program):
    assert spk.run(FORMATS / program)["outputs"] == {
        "product": 2 * [[1.5, -2]],
        "shifted": 2 * [[-6, 4, 14]],
        "kept": 2 * [["two", 0.5, None, [True, 3], 1]],
        "recursive": [24, 24],
        "each": [1, 2],
        "all": 2,
    }


def test_arrays_keep_every_bit(spk):
    source = spk.source("""
        population cell { initial: 1 }
        let kept = [
          random_normal([3000], 1), arange(0), arange(5) > 2,
          array([9223372036854775807, -9223372036854775807, null, 0]),
        ]
        output same = readout kept if count(cell) > 0 else null
    """)
    spk.call("spkc", source, "-o", "image.spkb")
    restored = spk.run("image.spkb")["outputs"]
    assert restored == spk.run(source)["outputs"]
    assert restored["same"][3] == [2**63 - 1, 1 - 2**63, None, 0]
