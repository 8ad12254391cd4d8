"""--checkpoint and --resume. The expected results are always those of a run without them."""

import json
import resource
import shutil
import signal
import subprocess
import time

import pytest
from tools import CHIPS, EXAMPLES, FORMATS, results

MIXED = FORMATS / "mixed.spk"
SAVING = ["--checkpoint", "run.ck"]
RESUMING = [*SAVING, "--resume"]


def stop(spk, arguments, how):
    """Starts a run, and sends it a signal once it has saved a new checkpoint."""
    file = spk.folder / "run.ck"
    before = file.stat().st_mtime_ns if file.exists() else None
    command = spk.command("spkrun", *arguments, *RESUMING, "--checkpoint-every", 0.002)
    with subprocess.Popen(command, cwd=spk.folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and (not file.exists() or file.stat().st_mtime_ns == before):
            time.sleep(0.001)
        process.send_signal(how)
    return process.returncode


@pytest.mark.parametrize("spikes", ["out.csv", "out.npy", "out.vcd"])
def test_a_run_goes_on_to_a_later_limit(spk, spikes):
    expected = results(spk.run(MIXED, "--spikes", f"whole-{spikes}"))
    for steps in (0, 31, 172):
        spk.run(MIXED, "--spikes", spikes, *RESUMING, "--steps", steps)
    for _ in range(2):
        assert results(spk.run(MIXED, "--spikes", spikes, "--resume", "run.ck")) == expected
        assert spk.read(spikes) == spk.read(f"whole-{spikes}")
    assert not list(spk.folder.glob("*.partial"))


@pytest.mark.parametrize(
    "options",
    [
        ["--steps", 100_000, "--spikes", "out.csv"],
        ["--steps", 1000, "--runs", 100, "--spikes", "out.csv", "--record", "cell[3]"],
        ["--steps", 20_000, "--runs", 12],
    ],
    ids=["one", "recorded", "side-by-side"],
)
def test_signals_lose_nothing(spk, options):
    expected = results(spk.run(MIXED, *options))
    whole = spk.read("out.csv") if "--spikes" in options else None
    (spk.folder / "out.csv").unlink(missing_ok=True)
    ends = [
        stop(spk, [MIXED, *options, "--threads", threads], how)
        for threads, how in [(3, signal.SIGKILL), (1, signal.SIGTERM), (2, signal.SIGKILL)]
    ]
    assert ends[0] == -signal.SIGKILL
    assert results(spk.run(MIXED, *options, *RESUMING, "--threads", 2)) == expected
    assert whole is None or spk.read("out.csv") == whole


def test_sigterm_saves_before_any_interval_has_passed(spk):
    command = spk.command("spkrun", MIXED, "--steps", 10**12, "--spikes", "out.csv", *SAVING)
    with subprocess.Popen(command, cwd=spk.folder, stdout=subprocess.DEVNULL) as process:
        while not any(path.stat().st_size for path in spk.folder.glob("out.csv*")):
            time.sleep(0.001)
        process.terminate()
    assert process.returncode == 130
    assert "past the end of this run" in spk.error(MIXED, "--spikes", "out.csv", *RESUMING)


def test_an_output_that_needs_the_whole_run_is_null_after_a_signal(spk):
    source = spk.source("""
        fn whole(spikes) {
          assert spikes == 10**12, "the run ended early"
          return spikes
        }
        population cell { bias: 1 }
        output so_far = count(cell)
        output total = readout whole(count(cell))
        stop after 10**12
    """)
    command = spk.command("spkrun", source, "--json", *SAVING, "--checkpoint-every", 0.002)
    with subprocess.Popen(
        command, cwd=spk.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None and not (spk.folder / "run.ck").exists():
            time.sleep(0.001)
        process.terminate()
        printed, messages = process.communicate()
    assert process.returncode == 130
    assert "'total' is null" in messages and "--resume goes on" in messages
    result = json.loads(printed)
    assert result["outputs"] == {"so_far": result["stats"]["steps"], "total": None}


def test_half_written_files_are_passed_over(spk):
    expected = results(spk.run(MIXED, "--spikes", "whole.csv"))
    spk.run(MIXED, "--spikes", "out.csv", *SAVING, "--steps", 100)
    spk.write("run.ck.partial", spk.read("run.ck")[:50] + bytes(100_000))
    spk.write("out.csv.partial", spk.read("out.csv") + b"101,ce" * 10_000)
    (spk.folder / "out.csv").unlink()
    for _ in range(2):
        assert results(spk.run(MIXED, "--spikes", "out.csv", *RESUMING)) == expected
        assert spk.read("out.csv") == spk.read("whole.csv")


@pytest.mark.parametrize("target", CHIPS)
def test_a_chip_goes_on_by_running_again(spk, target):
    source = spk.source("""
        population cell[3] { threshold: [4, 6, 9], bias: 1, p: 0.5 }
        connect cell -> cell[[1, 2, 0]] { weight: 2, delay: 5 }
        output trains = times(cell)
        stop after 200
    """)
    expected = results(spk.run(source, "--target", target, "--spikes", "whole.csv"))
    spk.run(source, "--target", target, "--spikes", "out.csv", *SAVING, "--steps", 77)
    assert (
        results(spk.run(source, "--target", target, "--spikes", "out.csv", *RESUMING)) == expected
    )
    assert spk.read("out.csv") == spk.read("whole.csv")
    assert f"on the target {target}" in spk.error(source, *RESUMING)


def test_a_run_that_has_ended_gives_its_results_again(spk):
    source = EXAMPLES / "adders.spk"
    assert results(spk.run(source, *SAVING)) == results(spk.run(source, *RESUMING))


def test_other_runs_are_refused(spk):
    source = spk.source("""
        param delay: int = 1
        input x = value(9, max: 15) as unary_l
        population cell
        connect x -> cell { delay }
        output n = count(cell)
    """)
    spk.run(source, *SAVING, "--steps", 5)
    saved = spk.read("run.ck")
    for options, reason in [
        (["-Ddelay=2"], "another program"),
        (["--seed", 1], "--seed 0"),
        (["--input", "x=8"], "other inputs"),
        (["--runs", 2], "number of runs"),
        (["--spikes", "out.csv"], "options for recording"),
    ]:
        assert reason in spk.error(source, *RESUMING, *options)
    assert spk.read("run.ck") == saved
    spk.write(source.name, "# Comments and lines do not count.\n" + source.read_text())
    assert spk.outputs(source, *RESUMING) == {"n": 9}


def test_damage_is_named(spk):
    spk.run(MIXED, *SAVING, "--spikes", "out.csv", "--steps", 100)
    sound = spk.read("run.ck")
    for content, reason in [
        (b"", "cut short"),
        (sound[:-1], "cut short"),
        (sound + b"\n", "after its end"),
        (sound[:500] + bytes([sound[500] ^ 1]) + sound[501:], "checksum"),
        (sound[:8] + b"\2" + sound[9:], "version 2"),
        (b"time,neuron\n", "not a checkpoint"),
    ]:
        spk.write("run.ck", content)
        message = spk.error(MIXED, *RESUMING, "--spikes", "out.csv")
        assert message.startswith("run.ck: error:") and reason in message
    spk.write("run.ck", sound)
    spk.write("out.csv", spk.read("out.csv").replace(b"cell[1]", b"cell[2]"))
    assert "spikes up to the checkpoint" in spk.error(MIXED, *RESUMING, "--spikes", "out.csv")


def test_nothing_of_value_is_overwritten(spk):
    notes = spk.write("notes.txt", "mine")
    assert "not a checkpoint" in spk.error(MIXED, "--checkpoint", notes)
    assert notes.read_text() == "mine"
    assert "a file of its own" in spk.error(MIXED, "--checkpoint", "a", "--spikes", "./a")
    stop(spk, [MIXED, "--steps", 10**12], signal.SIGKILL)
    assert "--resume" in spk.error(MIXED, *SAVING)


def test_a_second_process_leaves_the_first_ones_spikes_alone(spk):
    options = [MIXED, "--steps", 10**12, "--spikes", "out.csv", "--record", "cell[3]", *RESUMING]
    command = spk.command("spkrun", *options, "--checkpoint-every", 0.002)
    with subprocess.Popen(command, cwd=spk.folder, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not (spk.folder / "run.ck").exists():
                time.sleep(0.001)
            assert "another process is writing 'out.csv'" in spk.error(*options)
        finally:
            process.terminate()
    assert process.returncode == 130


def test_what_cannot_be_saved_is_refused_before_the_run(spk):
    endless = [MIXED, "--steps", 10**12]
    assert "cannot write" in spk.error(*endless, "--checkpoint", "absent/run.ck")
    assert "pipe or a device" in spk.error(*endless, *SAVING, "--spikes", "/dev/null")
    spk.call("spkrun", *endless, *SAVING, "--trace", "v.csv", status=2)
    spk.call("spkrun", *endless, "--resume", status=2)


def test_a_full_disk_leaves_the_last_checkpoint(spk):
    spk.run(MIXED, *SAVING, "--steps", 100)
    done = subprocess.run(
        spk.command("spkrun", MIXED, *RESUMING),
        cwd=spk.folder,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert done.returncode == 1 and b"cannot write 'run.ck': File too large" in done.stderr
    assert results(spk.run(MIXED, *RESUMING)) == results(spk.run(MIXED))


@pytest.mark.parametrize("program", [FORMATS / "mixed-1.spkb", MIXED])
def test_files_of_version_1_still_run(spk, program):
    """The checkpoint is of step 150."""
    expected = results(spk.run(MIXED))
    assert results(spk.run(program)) == expected
    shutil.copy(FORMATS / "mixed-1.checkpoint", spk.folder / "run.ck")
    assert "at step 150" in spk.error(program, *RESUMING, "--steps", 149)
    assert results(spk.run(program, *RESUMING)) == expected
