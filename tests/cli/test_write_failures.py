"""Every writer says so when the disk fills or its pipe closes, and leaves earlier output whole."""

import os
import resource
import subprocess

import pytest

PROGRAM = """
    population cell[40] { threshold: 3, bias: 1 }
    connect cell[1:] -> cell[:-1]
    output trains = times(cell)
    output counts = count(cell)
    stop after 50
"""

WRITERS = [
    *[("spkrun", "--spikes", f"out.{kind}") for kind in ("csv", "npy", "vcd")],
    *[("spkrun", "--trace", f"out.{kind}") for kind in ("csv", "npy", "vcd")],
    *[("spkrun", "--save", f"counts=out.{kind}") for kind in ("csv", "npy", "json")],
    ("spkrun", "--plot", "raster=out.svg"),
    ("spkrun", "--report", "out.html"),
    ("spkc", "-o", "out.spkb"),
    ("spkc", "--target=loihi", "-o", "out.json"),
    ("spkc", "--target=truenorth", "-o", "out"),
    ("spkc", "--emit=network", "-o", "out.txt"),
    ("spkc", "--format", "-o", "out.spk"),
]

PRINTERS = [
    ("spkrun",),
    ("spkrun", "--json"),
    ("spkrun", "--raster"),
    ("spkrun", "--why", "cell[0]@3"),
    ("spkrun", "--spikes", "/dev/stdout", "--steps", str(10**15)),
    ("spkrun", "--trace", "/dev/stdout", "--steps", str(10**15)),
    ("spkc",),
    ("spkc", "--emit=network"),
    ("spkc", "-o", "/dev/stdout"),
    ("spkc", "--help"),
]


def failure(spk, program, *options, **how):
    command = spk.command(program, "main.spk", *options)
    done = subprocess.run(
        command, cwd=spk.folder, stderr=subprocess.PIPE, text=True, timeout=60, **how
    )
    assert done.returncode == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize("writer", WRITERS, ids=" ".join)
def test_a_full_disk(spk, writer):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in spk.folder.rglob("*")}

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    spk.call(writer[0], spk.source(PROGRAM), *writer[1:])
    earlier = files()
    message = failure(spk, *writer, stdout=subprocess.DEVNULL, preexec_fn=fill_disk)
    assert "cannot write 'out" in message and "File too large" in message
    assert ".partial" not in message
    assert files() == earlier


@pytest.mark.parametrize("printer", PRINTERS, ids=" ".join)
def test_a_closed_pipe(spk, printer):
    spk.source(PROGRAM)
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        assert "Broken pipe" in failure(spk, *printer, stdout=pipe)
