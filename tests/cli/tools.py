"""Runs spkc and spkrun as a user would."""

import json
import subprocess
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
FORMATS = ROOT / "tests/data/formats"
CHIPS = ["loihi", "truenorth"]
TARGETS = ["sim", *CHIPS]


def results(printed):
    """What spkrun --json printed, less the time that it took."""
    stats = printed["stats"].items()
    timings = ("build_seconds", "run_seconds")
    return printed["outputs"], {name: value for name, value in stats if name not in timings}


class Tools:
    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes()

    def source(self, text, name="main.spk"):
        return self.write(name, textwrap.dedent(text).lstrip("\n"))

    def command(self, program, *arguments, **params):
        """Each keyword becomes a -D."""
        defines = [f"-D{name}={value}" for name, value in params.items()]
        return [str(self.programs / program), *map(str, arguments), *defines]

    def call(self, program, *arguments, status=0, **params):
        done = subprocess.run(
            self.command(program, *arguments, **params),
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == status, done.stderr
        return done

    def compile(self, file, *arguments, **params):
        """What spkc --json prints."""
        return json.loads(self.call("spkc", file, "--json", *arguments, **params).stdout)

    def run(self, file, *arguments, **params):
        """What spkrun --json prints."""
        return json.loads(self.call("spkrun", file, "--json", *arguments, **params).stdout)

    def outputs(self, file, *arguments, **params):
        return self.run(file, *arguments, **params)["outputs"]

    def error(self, file, *arguments, program="spkrun", **params):
        """The message of a run that must fail with status 1."""
        done = self.call(program, file, *arguments, status=1, **params)
        assert done.stdout == ""
        return done.stderr
