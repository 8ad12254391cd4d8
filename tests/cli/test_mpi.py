"""spkrun under mpirun, with all ranks on this machine, against one process."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest
from tools import FORMATS, results

MIXED = FORMATS / "mixed.spk"
#: Open MPI's settings for a container with few cores. They keep it off the network too.
LOCAL = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


@pytest.fixture
def mpirun(spk):
    if not shutil.which("mpirun") or not (spk.programs / "../lib/spk/libspk_mpi.so").exists():
        pytest.skip("this build has no MPI")

    def run(ranks, *arguments, status=0):
        done = subprocess.run(
            ["mpirun", "-n", str(ranks), *spk.command("spkrun", *arguments, "--json")],
            cwd=spk.folder,
            env=os.environ | LOCAL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stderr
        return (results(json.loads(done.stdout)) if status == 0 else None), done.stderr

    return run


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_spikes_do_not_depend_on_the_ranks(spk, mpirun, ranks):
    spk.compile(MIXED, "-o", "net.spkb", size=1000, learns="false", least_delay=5)
    expected = results(spk.run("net.spkb", "--spikes", "whole.csv"))
    spread, summary = mpirun(ranks, "net.spkb", "--spikes", "out.csv")
    assert spread == expected
    assert spk.read("out.csv") == spk.read("whole.csv")
    if ranks > 1:
        largest, exchanges = re.search(r"with (\d+) synapses; (\d+) exchanges", summary).groups()
        assert int(largest) < 1.4 * 6002 / ranks and int(exchanges) <= 300 / 5


@pytest.mark.usefixtures("mpirun")
@pytest.mark.parametrize("ranks", [1, 2])
def test_long_outputs_are_printed_whole(spk, ranks):
    source = spk.source("population cell[300] { initial: 1 }; output n = count(cell)")
    done = subprocess.run(
        ["mpirun", "-n", str(ranks), *spk.command("spkrun", source)],
        cwd=spk.folder,
        env=os.environ | LOCAL,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout == f"n = {[1] * 300}\n"


def test_a_checkpoint_suits_any_number_of_ranks(spk, mpirun):
    options = [MIXED, "--spikes", "out.csv", "--resume", "run.ck"]
    expected = results(spk.run(MIXED, "--spikes", "whole.csv"))
    spk.run(*options, "--steps", 40)
    mpirun(3, *options, "--steps", 180, "--checkpoint-every", 0)
    assert results(spk.run(*options)) == expected
    assert spk.read("out.csv") == spk.read("whole.csv")


def test_a_run_pauses_though_each_window_ends_in_silence(spk, mpirun):
    source = spk.source("""
        population cell[2] { initial: [1, 0] }
        connect cell -> cell[::-1] { delay: 9 }
        output n = count(cell)
        stop after 10**15
    """)
    command = ["mpirun", "-n", "2", *spk.command("spkrun", source, "--checkpoint", "run.ck")]
    with subprocess.Popen(
        [*command, "--checkpoint-every", "0"], cwd=spk.folder, env=os.environ | LOCAL
    ) as process:
        deadline = time.monotonic() + 60
        while not (spk.folder / "run.ck").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        process.terminate()
    resumed = spk.error(source, "--resume", "run.ck", "--steps", 0)
    steps = int(re.search(r"at step (\d+)", resumed)[1]) + 100
    assert spk.outputs(source, "--resume", "run.ck", "--steps", steps) == spk.outputs(
        source, "--steps", steps
    )


@pytest.mark.parametrize("observer", ["count", "voltage"])
def test_a_stop_neuron_ends_the_run_within_a_window(spk, mpirun, observer):
    source = spk.source(f"""
        population cell[8] {{ threshold: 30 + range(8), bias: 1 }}
        connect all cell -> cell {{ weight: 0.25, delay: 20 }}
        output seen = {observer}(cell)
        stop when cell[3]
    """)
    assert mpirun(2, source)[0] == results(spk.run(source))


@pytest.mark.parametrize("options", [[], ["--spikes", "out.csv"]], ids=["shared", "recorded"])
def test_runs(spk, mpirun, options):
    expected = results(spk.run(MIXED, "--runs", 13, "--spikes", "whole.csv", "--steps", 50))
    spread, summary = mpirun(4, MIXED, "--runs", 13, "--steps", 50, *options)
    assert spread == expected
    if options:
        assert spk.read("out.csv") == spk.read("whole.csv")
    else:
        assert "4 ranks shared 13 runs" in summary


@pytest.mark.parametrize(("old", "new"), [("[0, 1]", "[0, 2]"), ("after 9", "after 1")])
def test_a_rank_with_other_files_is_refused(spk, mpirun, old, new):
    text = "input x = spikes([[0, 1]])\noutput trains = times(x)\nstop after 9"
    other = spk.command("spkrun", spk.write("stale.spk", text.replace(old, new)), "--runs", 4)
    _, message = mpirun(1, spk.source(text), "--runs", 4, ":", "-n", 1, *other, status=1)
    assert "differ from rank 0's" in message


def test_an_error_is_given_once(spk, mpirun):
    source = spk.source("population a { bias: 1 }")
    assert mpirun(3, source, "--runs", 6, status=1)[1].count("main.spk:1") == 1


def test_mpi_is_not_loaded_without_a_launcher(spk):
    done = subprocess.run(
        spk.command("spkrun", MIXED), env=os.environ | {"LD_DEBUG": "files"}, capture_output=True
    )
    assert b"libc.so" in done.stderr
    assert done.returncode == 0 and b"libmpi" not in done.stderr


def test_a_build_without_mpi_says_so_under_a_launcher(spk):
    (spk.folder / "bin").mkdir()
    program = shutil.copy(spk.programs / "spkrun", spk.folder / "bin")
    for options, status in [([], 1), (["--spread=none"], 0)]:
        done = subprocess.run(
            [program, MIXED, *options], env=os.environ | {"PMI_SIZE": "2"}, capture_output=True
        )
        assert done.returncode == status
        assert (b"cannot use MPI" in done.stderr) == (status == 1)
