"""The manual says what the programs do."""

import json
import os
import re
import subprocess

import pytest
from tools import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize("program", ["spkc", "spkrun"])
def test_each_option_is_in_the_manual(spk, program):
    manual = (ROOT / "docs/commands.md").read_text()
    for option in re.findall(r"--[a-z-]+", spk.call(program, "--help").stdout):
        assert option in manual


@pytest.mark.parametrize("page", ["README.md", "docs/language.md", "docs/bricks.md"])
def test_the_manuals_programs_run(spk, page):
    programs = blocks(page, "spk")
    assert programs
    for program in programs:
        source = spk.source(program)
        spk.call("spkrun", "--test", source)
        outputs = spk.outputs(source)
        for name, value in re.findall(r"^output (\w+) = .*# ([\d\[][^;\n]*)", program, re.M):
            assert outputs[name] == json.loads(value)


def test_the_tutorials_commands_print_what_it_shows(spk):
    spk.write("triple.spk", blocks("docs/tutorial.md", "spk")[0])
    steps = "".join(blocks("docs/tutorial.md", "console")).split("$ ")[1:]
    assert len(steps) > 10
    for step in steps:
        command, shown = step.split("\n", 1)
        printed = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"],
            cwd=spk.folder,
            env=os.environ | {"PATH": f"{spk.programs.resolve()}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        ).stdout
        pattern = "(.*\n)*".join(map(re.escape, shown.split("…\n")))
        assert re.fullmatch(pattern, printed), f"{command}\n{printed}"
    assert (spk.folder / "triple.html").exists() and (spk.folder / "triple.vcd").exists()


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                slugs = [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
                assert anchor in slugs, f"{page.name} links to {path}#{anchor}"


def test_the_stdlibs_reference_is_current(spk):
    modules = sorted((ROOT / "stdlib").glob("*.spk"))
    assert [page.stem for page in sorted((ROOT / "docs/stdlib").iterdir())] == [
        module.stem for module in modules
    ]
    for module in modules:
        page = (ROOT / f"docs/stdlib/{module.stem}.md").read_text()
        assert page == spk.call("spkc", module, "--emit=docs").stdout, "run ./dev docs"
