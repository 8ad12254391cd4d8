"""Any well-typed composition of arithmetic bricks gives what Python's integers give.

Each graph is a few random operations on earlier results, so inputs are shared and depths differ.
SPK_GRAPHS sets how many are tried, and SPK_GRAPHS_SEED where they begin.
"""

import operator
import os
import random
from dataclasses import dataclass
from functools import reduce

import pytest
from tools import CHIPS, EXAMPLES, ROOT

GRAPHS = int(os.environ.get("SPK_GRAPHS", "400"))
FIRST_SEED = int(os.environ.get("SPK_GRAPHS_SEED", "0"))
GRAPHS_IN_A_PROGRAM = 10

WITH_NULL = ["temporal_l", "temporal_b", "one_hot"]
BINARY = ["binary_l", "binary_b", "word"]
CODINGS = [*WITH_NULL, *BINARY, "unary_l", "unary_b", "rate", "population", "current"]
MODES = [
    ["--check"],
    ["--check", "--optimize=steps"],
    ["-O"],
    ["-O", "--optimize=steps"],
]

# A coding with a step or a neuron for each value is asked for only up to here.
LARGEST_COUNTED = 600
LARGEST = 2**44


@dataclass
class Node:
    """An expression, the value of each of its elements, and what is known of them beforehand."""

    text: str
    values: list
    bound: int
    scalar: bool = True
    nullable: bool = False
    signed: bool = False

    @property
    def fits_a_coding(self):
        if self.nullable:
            return not self.signed and self.bound <= LARGEST_COUNTED
        return self.bound <= LARGEST


def passing_null(function):
    return lambda *values: None if None in values else int(function(*values))


def least(*values):
    return min((value for value in values if value is not None), default=None)


def first_least(*values):
    return None if least(*values) is None else values.index(least(*values))


def first_greatest(*values):
    return values.index(max(values))


# For each: what it computes, and a bound on the magnitude of that.
PAIRWISE = {
    "arith.add": (passing_null(operator.add), operator.add),
    "arith.subtract": (passing_null(lambda a, b: max(a - b, 0)), operator.add),
    "arith.multiply": (passing_null(operator.mul), operator.mul),
    "arith.max": (passing_null(max), max),
    "arith.min": (least, max),
    "arith.or_else": (lambda a, b: b if a is None else a, max),
}
COMPARISONS = {"arith.greater": operator.gt, "arith.less": operator.lt, "arith.equal": operator.eq}
BITWISE = {"logic.and": operator.and_, "logic.or": operator.or_, "logic.xor": operator.xor}
REDUCTIONS = {
    "arith.sum": passing_null(lambda *values: sum(values)),
    "arith.max": passing_null(lambda *values: max(values)),
    "arith.min": least,
    "arith.argmax": passing_null(first_greatest),
    "arith.argmin": first_least,
}


def literal(values, scalar):
    return str(values[0] if scalar else values).replace("None", "null")


def combined(text, function, operands, bound, signed=None):
    """An elementwise result, which may be null or negative if an operand may."""
    return Node(
        text,
        [function(*values) for values in zip(*(node.values for node in operands), strict=True)],
        bound,
        scalar=all(node.scalar for node in operands),
        nullable=any(node.nullable for node in operands),
        signed=any(node.signed for node in operands) if signed is None else signed,
    )


class Graph:
    def __init__(self, seed, tops):
        self.random = random.Random(seed)
        self.name = f"g{seed}"
        self.tops = tops
        self.width = self.random.randint(1, 5)
        self.lines = []
        self.nodes = []
        for _ in range(self.random.randint(1, 3)):
            self.add("input", self.input())
        size = len(self.nodes) + self.random.randint(2, 8)
        operations = [self.pairwise] * 6 + [self.cast, self.reduction] * 2
        operations += [self.comparison, self.bitwise, self.shift, self.select, self.dot]
        operations += [self.is_null, self.threshold, self.wait]
        while len(self.nodes) < size:
            node = self.random.choice(operations)()
            if node and node.fits_a_coding:
                self.add("let", node)
        # Results that nothing observes give -O something to drop.
        self.observed = [node for node in self.nodes[:-1] if self.chance(0.4)] + self.nodes[-1:]

    def source(self):
        names = ", ".join(node.text for node in self.observed)
        return "\n".join([*self.lines, f"output {self.name} = [{names}]"])

    def expected(self):
        return [node.values[0] if node.scalar else node.values for node in self.observed]

    def add(self, keyword, node):
        name = f"{self.name}_{len(self.nodes)}"
        self.lines.append(f"{keyword} {name} = {node.text}")
        node.text = name
        self.nodes.append(node)

    def chance(self, probability):
        return self.random.random() < probability

    def data(self):
        top = self.random.choice(self.tops)
        nullable = top <= LARGEST_COUNTED and self.chance(0.15)
        low = -self.random.randint(1, top + 1) if not nullable and self.chance(0.1) else 0
        scalar = self.chance(0.5)

        def draw():
            if nullable and self.chance(0.4):
                return None
            return self.random.choice([low, top, *self.random.choices(range(low, top + 1), k=3)])

        values = [draw()] * self.width if scalar else [draw() for _ in range(self.width)]
        node = Node(literal(values, scalar), values, max(top, -low), scalar, nullable, low < 0)
        return node, low, top

    def input(self):
        node, low, top = self.data()
        nullable = str(node.nullable).lower()
        node.text = f"value({node.text}, max: {top}, min: {low}, nullable: {nullable})"
        if not node.signed and self.chance(0.7):
            node.text += f" as {self.coding_for(node)}"
        return node

    def coding_for(self, node):
        if node.nullable:
            return self.random.choice(WITH_NULL)
        return self.random.choice(
            CODINGS if node.bound <= LARGEST_COUNTED else [*BINARY, "current"]
        )

    def signal(self):
        return self.nodes[-1] if self.chance(0.4) else self.random.choice(self.nodes)

    def operand(self):
        return self.data()[0] if self.chance(0.2) else self.signal()

    def pairwise(self):
        name = self.random.choice(list(PAIRWISE))
        function, bound = PAIRWISE[name]
        a, b = self.operand(), self.operand()
        node = combined(f"{name}({a.text}, {b.text})", function, [a, b], bound(a.bound, b.bound))
        if name in ("arith.or_else", "arith.min"):
            node.nullable = a.nullable and b.nullable
        elif name == "arith.subtract":
            node.signed = False
        elif name == "arith.max":
            node.signed = a.signed and b.signed
        return node

    def comparison(self):
        name = self.random.choice(list(COMPARISONS))
        a, b = self.operand(), self.operand()
        function = passing_null(COMPARISONS[name])
        return combined(f"{name}({a.text}, {b.text})", function, [a, b], 1, signed=False)

    def bitwise(self):
        name = self.random.choice(list(BITWISE))
        a, b = self.operand(), self.operand()
        if a.signed or b.signed:
            return None
        function = passing_null(BITWISE[name])
        return combined(f"{name}({a.text}, {b.text})", function, [a, b], a.bound + b.bound)

    def shift(self):
        x, by = self.signal(), self.random.randint(-4, 3)
        function = passing_null(lambda value: value << by if by >= 0 else value >> -by)
        return combined(f"arith.shift({x.text}, {by})", function, [x], x.bound << max(by, 0))

    def select(self):
        condition, yes, no = self.comparison(), self.operand(), self.operand()
        function = passing_null(lambda c, a, b: a if c else b)
        text = f"arith.select({condition.text}, {yes.text}, {no.text})"
        return combined(text, function, [condition, yes, no], max(yes.bound, no.bound))

    def threshold(self):
        x = self.signal()
        level = (self.random.choice(x.values) or 0) + self.random.randint(-2, 1)
        function = passing_null(lambda value: value > level)
        return combined(f"logic.threshold({x.text}, {level})", function, [x], 1, signed=False)

    def is_null(self):
        x = self.signal()
        values = [int(value is None) for value in x.values]
        return Node(f"arith.is_null({x.text})", values, 1, x.scalar)

    def cast(self):
        x = self.signal()
        if x.signed:
            return None
        return combined(f"{x.text} as {self.coding_for(x)}", lambda value: value, [x], x.bound)

    def wait(self):
        """The same values from a neuron of their own, so that they must be stored to be met."""
        x = self.signal()
        text = f"wait({x.text}, {self.random.randint(1, 40)})"
        return combined(text, lambda value: value, [x], x.bound)

    def reduction(self):
        name = self.random.choice(list(REDUCTIONS))
        x = self.signal()
        if x.scalar:
            items = [x] + [self.operand() for _ in range(self.random.randint(0, 3))]
            text = "[" + ", ".join(item.text for item in items) + "]"
        else:
            items = [
                Node("", [v] * self.width, x.bound, True, x.nullable, x.signed) for v in x.values
            ]
            text = x.text
        bounds = [item.bound for item in items]
        node = combined(f"{name}({text})", REDUCTIONS[name], items, sum(bounds))
        if not node.fits_a_coding:
            return None
        if name.startswith("arith.arg"):
            node.bound, node.signed = len(items), False
        return node

    def dot(self):
        x, weights = self.signal(), self.operand() if self.chance(0.3) else self.data()[0]
        if x.scalar or weights.scalar:
            return None
        bound = x.bound * weights.bound * self.width
        terms = combined("", passing_null(operator.mul), [x, weights], bound)
        total = reduce(passing_null(operator.add), terms.values)
        text = f"arith.dot({x.text}, {weights.text})"
        return Node(text, [total] * self.width, bound, True, terms.nullable, terms.signed)


PRELUDE = """
import std.arith
import std.casts.codings
import std.logic

let wait = codings.wait
"""


def check(spk, seeds, tops, *options):
    graphs = [Graph(seed, tops) for seed in seeds]
    program = spk.source(PRELUDE + "\n".join(graph.source() for graph in graphs))
    found = spk.outputs(program, "--threads=1", *options)
    for graph in graphs:
        assert found[graph.name] == graph.expected(), graph.source()


@pytest.mark.parametrize("batch", range(GRAPHS // GRAPHS_IN_A_PROGRAM))
def test_random_graphs_agree_with_python(spk, batch):
    first = FIRST_SEED + batch * GRAPHS_IN_A_PROGRAM
    tops = [0, 1, 1, 2, 3, 5, 7, 8, 12, 15, 16, 31, 100, 255, 1000, 2**20, 10**9]
    check(spk, range(first, first + GRAPHS_IN_A_PROGRAM), tops, *MODES[batch % len(MODES)])


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.parametrize("chip", CHIPS)
def test_random_graphs_agree_on_the_chips(spk, chip, batch):
    first = FIRST_SEED + batch * GRAPHS_IN_A_PROGRAM
    options = [f"--target={chip}", f"--optimize={['neurons', 'steps'][batch % 2]}"]
    check(spk, range(first, first + GRAPHS_IN_A_PROGRAM), [0, 1, 2, 3, 5], *options)


@pytest.mark.parametrize("objective", ["neurons", "steps"])
def test_the_chain_of_adders(spk, objective):
    example = [EXAMPLES / "adders.spk", f"--optimize={objective}"]
    assert spk.outputs(*example) == {"total": 5}
    assert spk.outputs(*example, "--input=x=15", "--input=y=15", count=300) == {"total": 15 * 301}


def test_a_long_chain_takes_two_neurons_for_each_adder(spk):
    result = spk.run(EXAMPLES / "adders.spk", count=10_000)
    assert result["outputs"] == {"total": 10_003}
    assert result["stats"]["neurons"] < 20_500


@pytest.mark.parametrize("objective", ["neurons", "steps"])
@pytest.mark.parametrize("first", ["arith.greater(x, 3)", "logic.threshold(x, 0)"])
def test_an_early_answer_does_not_slow_the_other_consumers(spk, first, objective):
    program = f"input x = value(5, max: 1 << 30)\noutput y = [{first}, arith.add(x, 1)]"
    found = spk.outputs(spk.source(PRELUDE + program), f"--optimize={objective}", "--steps=100")
    assert found == {"y": [1, 6]}


def test_a_check_passes_a_signal_that_is_late_and_unused(spk):
    program = "input x = value(5, max: 7)\nlet late = wait(x, 33)\noutput y = x"
    assert spk.outputs(spk.source(PRELUDE + program), "--check") == {"y": 5}


@pytest.mark.parametrize(("count", "top"), [(1, 9), (9, 1), (33, 255), (70, 3), (300, 1000)])
def test_the_extremes_of_many_words(spk, count, top):
    values = random.Random(count).choices(range(top + 1), k=count)
    program = f"input x = value({values}, max: {top}) as word\n"
    program += "output y = [arith.min(x), arith.max(x)]"
    found = spk.outputs(spk.source(PRELUDE + program), "--check", "--optimize=steps")
    assert found == {"y": [min(values), max(values)]}


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("arith.add(gap, -1)", "both null and negative"),
        ("arith.argmin([gap, -1])", "both null and negative"),
        ("arith.add(gap, 1) as word", "arith.or_else"),
        ("arith.multiply(huge, huge)", "62 bits"),
        ("arith.add(huge, -1)", "50 bits"),
        ("arith.add(x, 0.5)", "whole numbers"),
        ("arith.multiply(x, 0.5)", "whole numbers"),
        ("arith.add(x, [1, 2])", "shape"),
        ("arith.add(x, pattern)", "raster"),
        ("arith.max(x[:0])", "no values to choose from"),
        ("arith.sum(x, axis: 1)", "no axis 1"),
        ("arith.dot(x, [1, 2])", "cannot pair"),
        ("arith.select(x, 1, 2)", "a condition is 0 or 1"),
        ("arith.shift(x, x)", "by a constant"),
        ("logic.all(x)", "0 or 1"),
    ],
)
def test_what_has_no_answer_is_refused(spk, expression, message):
    inputs = """
input x = value([1, 2, 3], max: 7)
input gap = value(null, max: 7)
input huge = value(1, max: 1 << 55)
input pattern = raster([1, 0, 1])
"""
    error = spk.error(spk.source(f"{PRELUDE}{inputs}output y = {expression}"))
    assert message in error.split("error:")[1].replace(expression, "")
    assert "main.spk:" in error


def test_no_counterpart_of_a_fugu_brick_is_larger_or_slower(spk):
    rows = spk.outputs(ROOT / "tests/bench/fugu_costs.spk", "--optimize=steps")["table"]
    page = (ROOT / "docs/fugu.md").read_text()
    assert rows and [row for row in rows if row not in page] == []
