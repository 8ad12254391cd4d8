"""cmake --install: the programs, their manuals and the CMake package."""

import gzip
import json
import os
import re
from pathlib import Path

import pytest
from installed import DISTANCES, ROOT, call, check_programs


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("installation")
    build = Path(os.environ.get("SPK_BIN", ROOT / "build/bin")).resolve().parent
    call("cmake", "--install", build, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_programs(prefix, tmp_path):
    check_programs(prefix / "bin", prefix / "share", tmp_path)
    assert "Apache" in (prefix / "share/spk/notices/llvm-14-dev").read_text()


@pytest.mark.parametrize("program", ["spkc", "spkrun"])
def test_every_option_is_in_the_manual_and_the_completions(prefix, program):
    options = re.findall(r"^  (?:-h,)?(--?[\w-]+)", call(prefix / "bin" / program, "--help"), re.M)
    assert len(options) > 15
    share = prefix / "share"
    page = gzip.decompress((share / f"man/man1/{program}.1.gz").read_bytes()).decode()
    zsh = (share / f"zsh/vendor-completions/_{program}").read_text()
    fish = (share / f"fish/vendor_completions.d/{program}.fish").read_text()
    for option in options:
        assert option.replace("-", "\\-") + "\\fR" in page
        assert re.search(rf"'\*?{option}[=+]?\[", zsh)
        assert f" {option.lstrip('-')} " in fish
    assert f"compdef _{program} {program}" in zsh

    def complete(*words):
        script = f"""source "$0"; COMP_WORDS=({program} "$@"); COMP_CWORD=$#
            _{program} {program} "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[@]}}"
        """
        return call(
            "bash", "-c", script, share / "bash-completion/completions" / program, *words
        ).split()

    assert set(complete("-")) == {"-h", *options}
    assert complete("--target", "=", "l") == complete("--target", "l") == ["loihi"]
    assert complete("--report", "") == complete("a") == []


def test_a_program_embeds_the_library(prefix, tmp_path):
    source = Path(__file__).parent / "embedding"
    call("cmake", "-S", source, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", tmp_path)
    printed = call(tmp_path / "distances", prefix / "share/spk/examples/shortest_path.spk", "loihi")
    assert json.loads(printed) == DISTANCES
