"""The .deb, the wheel and `pip install git+file://…`, of the last commit, with no checkout."""

import json
import sys

import pytest
from installed import DISTANCES, ROOT, call, check_programs

FROM_PYTHON = """
import pathlib, spk
example = pathlib.Path(spk.__file__).parent / "share/spk/examples/shortest_path.spk"
for target in spk.TARGETS:
    print(spk.run(example, target=target)["distance"].tolist())
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    checkout = folder / "checkout"
    call("git", "clone", "--quiet", ROOT, checkout)
    for name in ("from-wheel", "from-git"):
        call(sys.executable, "-m", "venv", folder / name)
    # With the same flags and the same relative paths, ccache serves all but the first build.
    alike = {
        "CI": "true",
        "CXX": "c++",
        "CCACHE_BASEDIR": folder,
        "TMPDIR": folder,
        "SKBUILD_BUILD_DIR": "build",
        "SKBUILD_CMAKE_ARGS": "-DSPK_WARNINGS_AS_ERRORS=ON",
    }
    call(checkout / "dev", "package", **alike)
    call(folder / "from-git/bin/pip", "install", f"git+{checkout.as_uri()}", **alike)
    (checkout / "build/packages").rename(folder / "packages")
    checkout.rename(folder / "moved away")
    return folder


def check_environment(environment, scratch):
    (package,) = environment.glob("lib/*/site-packages/spk")
    check_programs(environment / "bin", package / "share", scratch)
    assert call(environment / "bin/python", "-c", FROM_PYTHON) == f"{DISTANCES}\n" * 3
    assert (package / "py.typed").exists()


def check_notices(package):
    """auditwheel lists the Debian packages from which it took libraries."""
    (bill,) = package.parent.glob("spk-*.dist-info/sboms/auditwheel.cdx.json")
    parts = json.loads(bill.read_text())["components"]
    bundled = {part["name"].split(":")[0] for part in parts if part["purl"].startswith("pkg:deb")}
    assert "libmetis5" in bundled
    assert bundled <= {notice.name for notice in (package / "share/spk/notices").iterdir()}


def test_the_deb(made, tmp_path):
    (deb,) = made.glob("packages/spk_*.deb")
    call("dpkg-deb", "--extract", deb, tmp_path)
    check_programs(tmp_path / "usr/bin", tmp_path / "usr/share", tmp_path)
    assert (tmp_path / "usr/share/man/man1/spkrun.1.gz").exists()
    assert (tmp_path / "usr/share/bash-completion/completions/spkc").exists()
    assert "libmetis" in call("dpkg-deb", "--field", deb, "Depends")


def test_the_wheel(made, tmp_path):
    (wheel,) = made.glob("packages/spk-*manylinux*.whl")
    environment = made / "from-wheel"
    call(environment / "bin/pip", "install", wheel)
    check_environment(environment, tmp_path)
    (program,) = environment.glob("lib/*/site-packages/spk/bin/spkrun")
    (metis,) = (line for line in call("ldd", program).splitlines() if "libmetis" in line)
    assert str(environment) in metis
    check_notices(program.parents[1])


def test_pip_install_from_git(made, tmp_path):
    check_environment(made / "from-git", tmp_path)
