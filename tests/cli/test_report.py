"""--report, as headless Chromium draws it, and --plot."""

import html
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
from tools import CHIPS, EXAMPLES

# Zooms into the raster as a mouse wheel does, and notes what the page showed before and after.
PROBE = """<script>
const canvas = document.querySelector("#spikes canvas");
const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
const seen = {text: document.querySelector("main").textContent, titles: texts("h2"),
  nodes: texts(".node .name"), casts: texts(".cast .name"), axis: texts("#spikes .axis text"),
  cores: texts("#chip svg g title").length, markup: texts("main img, main i").length};
seen.overflow = document.documentElement.scrollWidth - document.documentElement.clientWidth;
if (canvas) {
  const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  seen.inked = pixels.filter((red, i) => i % 4 == 0 && red < 200 && pixels[i + 3]).length;
  const {left, top} = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new WheelEvent("wheel", {deltaY: -900, clientX: left, clientY: top}));
  seen.zoomed = texts("#spikes .axis text");
}
document.body.innerHTML = "<pre id=seen></pre>";
document.getElementById("seen").textContent = JSON.stringify(seen);
</script>"""

CHAIN = """
    import std.arith
    input x = value(3, max: 15) as binary_l
    input y = value(1, max: 15) as rate
    output total = arith.add(arith.add(x, y), x)
"""


def browse(spk, width=1200):
    page = spk.write("probed.html", (spk.folder / "page.html").read_text() + PROBE)
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    options += ["--enable-logging=stderr", f"--user-data-dir={spk.folder}/browser"]
    options += [f"--window-size={width},900"]
    done = subprocess.run(
        ["chromium", *options, "--dump-dom", page.as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "Uncaught" not in done.stderr and "Content Security Policy" not in done.stderr
    return json.loads(html.unescape(re.search('<pre id="seen">(.*)</pre>', done.stdout, re.S)[1]))


@pytest.mark.parametrize("target", CHIPS)
def test_a_run_on_a_chip(spk, target):
    source = spk.source(CHAIN)
    spk.call("spkrun", source, f"--target={target}", "--report", "page.html")
    seen = browse(spk, width=640)  # As in a notebook's cell.
    assert seen["overflow"] == 0
    assert seen["titles"] == ["Outputs", "Spikes", "Scaffold", "Chip"]
    assert "total7" in seen["text"] and "By brick" in seen["text"]
    assert {"x", "y", "add#1", "add#2"} <= set(seen["nodes"]) and seen["casts"]
    assert seen["cores"] == spk.compile(source, f"--target={target}")["cores"]
    assert seen["inked"] > 0 and int(seen["zoomed"][-1]) < int(seen["axis"][-1]) / 4


def test_the_compilers_report(spk):
    spk.call("spkc", spk.source(CHAIN), "--report", "page.html")
    assert browse(spk)["titles"] == ["Scaffold"]


def test_ten_million_spikes_are_binned(spk):
    source = spk.source(
        """
        population cell[2000] { bias: 1, decay: 1, p: 0.5 }
        output fired = count(cell)
        stop after 10100
        """
    )
    assert spk.run(source, "--report", "page.html")["stats"]["spikes"] > 10**7
    assert (spk.folder / "page.html").stat().st_size < 2 * 10**6
    seen = browse(spk)
    assert "in bins" in seen["text"] and seen["inked"] > 100_000 and seen["zoomed"] != seen["axis"]


def test_names_stay_text(spk):
    names = ["</script><img src=x>", "<!-- <i>&amp;</i> {0}"]
    nodes = [{"id": name, "bias": 1} for name in names]
    graph = spk.write("net.json", json.dumps({"directed": True, "nodes": nodes, "links": []}))
    spk.call("spkrun", graph, "--steps", 3, "--report", "page.html", "--plot", "raster=raster.svg")
    seen = browse(spk)
    assert seen["markup"] == 0 and all(name in seen["text"] for name in names)
    ElementTree.parse(spk.folder / "raster.svg")


def test_plots(spk):
    source = spk.source(
        """
        output x = range(10) / 10
        output u = range(10) ** 2
        output stderr = range(10) * 0 + 1.5
        output field = reshape(range(30), [5, 6])
        """
    )
    spk.call("spkrun", source, "--plot", "line.svg", "--plot", "field=field.svg")
    line = ElementTree.parse(spk.folder / "line.svg")
    heights = [float(p.split(",")[1]) for p in line.find(".//{*}polyline").get("points").split()]
    rises = [heights[0] - height for height in heights]
    assert [81 * rise / rises[-1] for rise in rises] == pytest.approx(
        [n * n for n in range(10)], abs=0.05
    )
    assert line.find(".//{*}polygon") is not None
    assert len(ElementTree.parse(spk.folder / "field.svg").findall(".//{*}g/{*}path")) == 30
    assert "u, field, raster" in spk.call("spkrun", source, "--plot", "v=v.svg", status=1).stderr


def test_the_torus_is_drawn_as_a_heat_map(spk):
    spk.call("spkrun", EXAMPLES / "torus.spk", "--plot", "torus.svg", size=6, walkers=20, moves=3)
    assert len(ElementTree.parse(spk.folder / "torus.svg").findall(".//{*}g/{*}path")) == 36
