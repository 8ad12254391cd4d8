"""spkc --format."""

from tools import ROOT

UNTIDY = """

## Doubles.
brick  f ( a:word|rate,n=- 1 )when n>0{

      population  c [ a.shape,2 ]{threshold:-n**2,decay:1}# one
  connect a[...,1 :,::-1]->c   # two


    # alone
if not(n){let r={ a:1,b }}else{
let x=[i*-2 for i in range( 3 )]+
max(1,
2)
assert x,
"why"

}
}
"""

TIDY = """## Doubles.
brick f(a: word | rate, n = -1) when n > 0 {
  population c[a.shape, 2] { threshold: -n ** 2, decay: 1 }  # one
  connect a[..., 1:, ::-1] -> c                              # two

  # alone
  if not (n) { let r = {a: 1, b} } else {
    let x = [i * -2 for i in range(3)] +
      max(1,
        2)
    assert x,
      "why"
  }
}
"""


def test_layout(spk):
    assert spk.call("spkc", "--format", spk.write("a.spk", UNTIDY)).stdout == TIDY
    assert "a.spk:1:1" in spk.error("--format", "--check", "a.spk", program="spkc")
    spk.call("spkc", "--format", "--in-place", "a.spk")
    assert (spk.folder / "a.spk").read_text() == TIDY
    spk.call("spkc", "--format", "--check", "a.spk")


def test_a_file_that_does_not_parse_is_left_alone(spk):
    path = spk.write("a.spk", "let  x = = 1")
    assert "[syntax]" in spk.error("--format", "--in-place", path, program="spkc")
    assert path.read_text() == "let  x = = 1"


def test_the_projects_sources_are_laid_out(spk):
    folders = ["stdlib", "examples", "tests"]
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.spk")]
    assert len(sources) > 100
    spk.call("spkc", "--format", "--check", *sources)
