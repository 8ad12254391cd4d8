"""Writing over a file takes nothing from it but its old content."""

import subprocess

PROGRAM = """
    population cell { initial: 1 }
    output fired = count(cell)
"""


def test_a_file_keeps_its_permissions(spk):
    private = spk.folder / "spikes.csv"
    private.touch(0o600)
    spk.call("spkrun", spk.source(PROGRAM), "--spikes", private.name)
    assert "cell" in private.read_text()
    assert private.stat().st_mode & 0o777 == 0o600


def test_standard_output_is_added_to_a_log(spk):
    command = spk.command("spkrun", spk.source(PROGRAM), "--spikes", "/dev/stdout")
    piped = subprocess.run(command, cwd=spk.folder, check=True, capture_output=True).stdout
    log = spk.folder / "log"
    log.write_bytes(b"earlier\n")
    with log.open("ab") as out:
        subprocess.run(command, cwd=spk.folder, check=True, stdout=out)
    assert b"cell" in piped
    assert log.read_bytes() == b"earlier\n" + piped
