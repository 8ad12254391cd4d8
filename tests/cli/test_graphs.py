"""The graph and dynamic-programming examples, held to classical algorithms."""

import heapq
import itertools
import random
import re
from collections import deque
from fractions import Fraction
from functools import partial

import pytest
from tools import EXAMPLES, ROOT, TARGETS

SHORTEST_PATH = EXAMPLES / "shortest_path.spk"
ROUTE = EXAMPLES / "route.spk"
K_HOP = EXAMPLES / "k_hop.spk"
MAX_FLOW = EXAMPLES / "max_flow.spk"
KNAPSACK = EXAMPLES / "knapsack.spk"
EDIT_DISTANCE = EXAMPLES / "edit_distance.spk"
MAZE = EXAMPLES / "maze.spk"

LENGTHS = {
    "whole": ["1", "2", "9", "700"],
    "zero": ["0", "0", "1", "3"],
    "decimal": ["0.1", "0.2", "0.3", "2.75", "0"],
    "huge": ["1", "0", str(10**15 + 1), str(10**12)],
}


def random_arcs(size, lengths, seed):
    draw = random.Random(seed)
    return [
        (draw.randint(1, size), draw.randint(1, size), draw.choice(lengths))
        for _ in range(5 * size // 2)
    ]


def dimacs(spk, size, arcs, problem="sp", lines=""):
    rows = "".join(f"a {u} {v} {length}\n" for u, v, length in arcs)
    return spk.write("graph.gr", f"p {problem} {size} {len(arcs)}\n{lines}{rows}")


def read_arcs(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    return [(int(row[1]), int(row[2]), row[3]) for row in rows if row[:1] == ["a"]]


def dijkstra(size, arcs, source):
    leaving = {vertex: [] for vertex in range(1, size + 1)}
    for u, v, length in arcs:
        leaving[u].append((v, Fraction(length)))
    found, queue = {}, [(0, source)]
    while queue:
        distance, u = heapq.heappop(queue)
        if u not in found:
            found[u] = distance
            for v, length in leaving[u]:
                heapq.heappush(queue, (distance + length, v))
    return [found.get(vertex) for vertex in leaving]


def bellman_ford(size, arcs, source, hops):
    found = {source: 0}
    for _ in range(hops):
        offers = [(v, found[u] + Fraction(length)) for u, v, length in arcs if u in found]
        for v, offer in offers:
            found[v] = min(found.get(v, offer), offer)
    return [found.get(vertex) for vertex in range(1, size + 1)]


def printed(exact):
    """Whole numbers stay exact, and a decimal is the double nearest to it."""
    return [x if x is None else int(x) if x.denominator == 1 else float(x) for x in exact]


def length_of(route, arcs):
    return sum(
        min(Fraction(length) for u, v, length in arcs if (u, v) == step)
        for step in itertools.pairwise(route)
    )


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("example", "expected"),
    [
        (SHORTEST_PATH, {"distance": [0, 4, 7, 15, 13, 20, 23, None]}),
        (ROUTE, {"route": [1, 2, 3, 5, 4, 6, 7], "length": 23}),
        (K_HOP, {"distance": [0, 4, 7, 16, 13, 21, 30, None]}),
        (MAX_FLOW, {"flow": 17}),
        (KNAPSACK, {"value": 32, "chosen": [0, 1, 3, 4]}),
        (EDIT_DISTANCE, {"distance": 3}),
        (MAZE, {"length": 28}),
    ],
    ids=lambda value: getattr(value, "stem", ""),
)
def test_examples_run_as_they_are_and_from_an_image(spk, example, expected, target):
    found = spk.outputs(example, f"--target={target}")
    assert expected.items() <= found.items()
    if example != MAX_FLOW:
        image = {"sim": "image.spkb", "loihi": "image.json", "truenorth": "image"}[target]
        spk.compile(example, f"--target={target}", "-o", image)
        assert spk.outputs(image) == found


@pytest.mark.parametrize("kind", LENGTHS)
@pytest.mark.parametrize("size", [1, 2, 40])
def test_distances_routes_and_hops_match_the_classics(spk, size, kind):
    arcs = random_arcs(size, LENGTHS[kind], seed=size)
    graph, source = dimacs(spk, size, arcs), arcs[0][0]
    exact = dijkstra(size, arcs, source)
    distance = spk.outputs(SHORTEST_PATH, graph=graph, source=source)["distance"]
    assert distance == printed(exact)
    assert kind == "decimal" or not any(isinstance(x, float) for x in distance)

    for hops in (0, 3, 10**9):
        found = spk.outputs(K_HOP, graph=graph, source=source, hops=hops)
        assert found["distance"] == printed(bellman_ford(size, arcs, source, min(hops, size)))

    farthest = 1 + exact.index(max(x for x in exact if x is not None))
    for target in {source, farthest, size}:
        found = spk.outputs(ROUTE, graph=graph, source=source, target=target)
        assert found["length"] == distance[target - 1]
        if found["length"] is None:
            assert found["route"] is None
        else:
            assert (found["route"][0], found["route"][-1]) == (source, target)
            assert length_of(found["route"], arcs) == exact[target - 1]


def test_lengths_with_every_digit_of_a_double(spk):
    draw = random.Random(1)
    arcs = random_arcs(60, [repr(draw.uniform(0, 100)) for _ in range(99)], seed=2)
    found = spk.outputs(SHORTEST_PATH, graph=dimacs(spk, 60, arcs), source=arcs[0][0])
    assert found["distance"] == pytest.approx(printed(dijkstra(60, arcs, arcs[0][0])), rel=1e-13)


def test_a_graph_without_arcs(spk):
    graph = dimacs(spk, 3, [])
    assert spk.outputs(SHORTEST_PATH, graph=graph, source=2) == {"distance": [None, 0, None]}
    assert spk.outputs(K_HOP, graph=graph, source=2) == {"distance": [None, 0, None]}
    assert spk.outputs(ROUTE, graph=graph, target=3) == {"route": None, "length": None}


def test_vertices_are_named_as_in_their_file(spk):
    trains = EXAMPLES / "data/trains.csv"
    assert spk.outputs(ROUTE, graph=trains, source="Lille", target="Nice") == {
        "route": ["Lille", "Paris", "Lyon", "Marseille", "Nice"],
        "length": 7.3,
    }
    found = spk.outputs(SHORTEST_PATH, graph=trains, source="Paris")
    assert dict(zip(found["vertex"], found["distance"], strict=True))["Marseille"] == 3.6
    from_0 = spk.write("edges.txt", "0 1 5\n1 2 5\n0 2 11\n")
    assert spk.outputs(ROUTE, graph=from_0, source=0, target=2)["route"] == [0, 1, 2]
    assert spk.outputs(SHORTEST_PATH, graph=from_0, source=1)["distance"] == [None, 0, 5]


@pytest.mark.parametrize(
    ("example", "params", "message"),
    [
        (SHORTEST_PATH, {"source": 9}, "no vertex 9: its vertices are 1 to 8"),
        (SHORTEST_PATH, {"source": 0}, "no vertex 0"),
        (ROUTE, {"target": "Nice"}, "no vertex Nice"),
        (ROUTE, {"graph": EXAMPLES / "data/trains.csv"}, "have names, as 'Lille'"),
        (K_HOP, {"hops": -1}, "'hops' is a count from 0"),
        (MAX_FLOW, {"graph": EXAMPLES / "data/town.gr"}, "no source and sink"),
    ],
)
def test_bad_arguments_are_named(spk, example, params, message):
    assert message in spk.error(example, **params)


@pytest.mark.parametrize(
    ("lengths", "message"),
    [(["1", "-2"], "negative"), ([4 * 10**18] * 2, "2^61"), (["1e-20", "1e9"], "too far apart")],
)
def test_lengths_that_cannot_be_timed_are_refused(spk, lengths, message):
    graph = dimacs(spk, 3, [(1, 2, lengths[0]), (2, 3, lengths[1])])
    assert message in spk.error(SHORTEST_PATH, graph=graph)


def test_a_trace_never_guesses_the_source(spk):
    program = """
        import std.graph
        let g = graph.from_arcs([0, 1, 1], [1, 0, 2], [0, 0, 4])
        let search = graph.shortest_paths(g, source: 0)
        output route = readout graph.trace(g, search.distance, target: 2{})
    """
    assert "give 'source:'" in spk.error(spk.source(program.format("")))
    assert spk.outputs(spk.source(program.format(", source: 0"))) == {"route": [0, 1, 2]}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("readout graph.trace(g, [0, 1, 2, 3], 1)", "lead back to no source"),
        ("readout graph.trace(g, [0, 2, 4, 12], 3)", "an arc is a short cut"),
        ('graph.shortest_paths(read_graph("line.col"), 3)', "lists each edge once"),
        ('graph.max_flow(read_graph("line.col"), 3, 1)', "lists each edge once"),
        ("graph.max_flow(graph.from_arcs([0], [1], inf), 0, 1)", "no limit"),
        ("dp.knapsack([1, inf], [1, 1], 5)", "finite"),
    ],
)
def test_what_would_give_a_wrong_answer_is_refused(spk, call, message):
    spk.write("line.col", "p edge 3 2\ne 1 2\ne 2 3\n")
    program = f"""
        import std.dp
        import std.graph
        let g = graph.from_arcs([0, 1, 2, 0], [1, 2, 3, 2], [2, 2, 2, 10])
        output found = {call}
    """
    assert message in spk.error(spk.source(program))


@pytest.mark.parametrize("text", ["p edge 2 1\ne 1 2\n", "1 2 1\n2 1 1\n", "2 1 1\n"])
def test_an_undirected_edge_has_its_capacity_once(spk, text):
    spk.write("pipe", text)
    program = """
        import std.graph
        output flow = graph.max_flow(graph.read("pipe", undirected: true), 1, 2).flow
    """
    assert spk.outputs(spk.source(program)) == {"flow": 1}


@pytest.mark.parametrize("seed", range(4))
def test_the_flow_equals_the_least_of_all_cuts(spk, seed):
    arcs = random_arcs(9, [0, 1, 5, 8, 10**12], seed) + random_arcs(9, [2, 3], seed + 9)
    sides = ({1, *rest} for k in range(8) for rest in itertools.combinations(range(2, 9), k))
    least = min(sum(c for u, v, c in arcs if u in side and v not in side) for side in sides)
    graph = dimacs(spk, 9, arcs, "max", "n 1 s\nn 9 t\n")
    assert spk.outputs(MAX_FLOW, graph=graph) == {"flow": least}


@pytest.mark.parametrize(
    ("capacity", "items"),
    [
        (5, []),
        (0, [(3, 0), (4, 1), (0, 0)]),
        (4, [(9, 5), (7, 10**18)]),
        (7, [(0, 1), (5, 7), (3, 4), (3, 3), (-2, 0)]),
        (10**13, [(10**12 + i, 3 * 10**12 + i**3) for i in range(9)]),
        ("4e15", [("1", "2e15"), ("1", "2000000000000002.0")]),
        ("0.3", [("1.5", "0.1"), ("1.25", "0.2"), ("2.5", "0.3")]),
    ],
)
def test_the_knapsack_is_the_best_of_all_subsets(spk, capacity, items):
    def total(chosen, column):
        return sum(Fraction(items[i][column]) for i in chosen)

    rows = "".join(f"{value} {weight}\n" for value, weight in items)
    found = spk.outputs(KNAPSACK, items=spk.write("items", f"{len(items)} {capacity}\n{rows}"))
    indices = range(len(items))
    subsets = (s for k in range(len(items) + 1) for s in itertools.combinations(indices, k))
    best = max(total(s, 0) for s in subsets if total(s, 1) <= Fraction(capacity))
    assert found["value"] == best == total(found["chosen"], 0)
    assert total(found["chosen"], 1) <= Fraction(capacity)


@pytest.mark.parametrize(
    "text",
    [
        "3\r\n5\r\n6 1\r\n10 2\r\n12 3\r\n1 0 1\r\n",
        "3 5 6 1 10 2 12 3",
        "3\n5\n6\n1\n10\n2\n12\n3\n",
        "\ufeffMy bag, 2024\n\n3,5\nValue,Weight\n6,1\n10,2\n,\n12,3\n",
        "n;capacity\n3;5\nweight;value\n1;6,0\n2;10\n3;12\n",
        "Weekly plan\n3 5\n# Weight (kg), Value\n1 6\n2 10\n3 12\n",
        "# packed by Ann\n3\t5\n6\t1  # a torch\n10\t2\n12\t3\n",
    ],
)
def test_knapsack_files_as_people_save_them(spk, text):
    assert spk.outputs(KNAPSACK, items=spk.write("items", text)) == {"value": 22, "chosen": [1, 2]}


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("", "items", "expected the number of items"),
        ("3 5\n6 1\n10 2\n", "items:1", "announces 3 items"),
        ("1 5\n6 1\n10 2\n", "items:1", "but 4 follow"),
        ("3 5\n6 1\n10\n12 3 4\n", "items:3", "an item is two numbers"),
        ("2 5\n6 1\n10 two\n", "items:3", "found 'two'"),
        ("2 5\n6 1O\n10 2\n", "items:2", "found '1O'"),
        ("2 5\n6 1\n10 -2\n", "items:3", "negative"),
        ("2\n-5\n6 1\n10 2\n", "items:2", "negative"),
        ("3 five\n2 5\n3 4\n4 6\n", "items:1", "found 'five'"),
        ("items 3\ncapacity 9\n2 5\n3 4\n4 6\n", "items:2", "found 'capacity'"),
        ("2.5 5\n6 1\n10 2\n", "items:1", "not a number of items"),
    ],
)
def test_bad_knapsack_files_are_refused_at_their_line(spk, text, where, message):
    error = spk.error(KNAPSACK, items=spk.write("items", text))
    assert f"{where}:" in error and message in error


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("", ""),
        ("", "abc"),
        ("né", ""),
        ("naïve 語🙂", "naive 🙂"),
        ("007", "7.0"),
        ("ab" * 90, "ba"),
    ],
)
def test_edit_distance_counts_characters(spk, a, b):
    row = list(range(len(b) + 1))
    for x in a:
        above, row = row, [row[0] + 1]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    assert spk.outputs(EDIT_DISTANCE, a=a, b=b) == {"distance": row[-1]}


@pytest.mark.parametrize("seed", range(5))
def test_the_robot_takes_a_shortest_way(spk, seed):
    draw = random.Random(seed)
    cells = {(r, c): "#" if draw.random() < 0.3 else "." for r in range(12) for c in range(17)}
    start, goal = draw.sample(sorted(cells), 2)
    cells |= {start: "S", goal: "G"}
    steps, queue = {start: 0}, deque([start])
    while queue:
        r, c = queue.popleft()
        for near in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
            if cells.get(near, "#") != "#" and near not in steps:
                steps[near] = steps[r, c] + 1
                queue.append(near)

    text = "\n".join("".join(cells[r, c] for c in range(17)) for r in range(12))
    found = spk.outputs(MAZE, maze=spk.write("maze", text))
    assert found["length"] == steps.get(goal)
    if goal in steps:
        route = [tuple(cell) for cell in found["route"]]
        assert [steps[cell] for cell in route] == list(range(steps[goal] + 1))
        assert route[-1] == goal
        assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in itertools.pairwise(route))


@pytest.mark.parametrize(
    "text",
    [
        "S#G\n.#.\n...",
        "\ufeffLevel 1\r\n\r\ns#g  \r\n.#.\r\n...\r\n\r\n",
        "# the cellar\n  S # G\n  . # .\n  . . .\n",
        "S,1,G\r0,1,0\r0,0,0\r",
        '"S";"X";"E";\n".";"X";".";\n".";".";".";\n',
        "S#G#\n # #\n   #\n",
        "S\t#\tG\t#\n\t#\t\t#\n\t\t\t#\n",
    ],
)
def test_maze_files_as_people_save_them(spk, text):
    route = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2]]
    assert spk.outputs(MAZE, maze=spk.write("maze", text)) == {"route": route, "length": 6}


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("", "maze", "no maze"),
        ("S#G\n.#\n...\n", "maze:2", "2 cells"),
        ("S#G\n.?.\n...\n", "maze:2", "'?' is not"),
        ("#oo#\nS..G\n", "maze:1", "is not"),
        ("NaN,1,1\nS,0,G\n", "maze:1", "'NAN' is not"),
        ("S,1.0\n0.0,G\n", "maze:1", "'1.0' is not"),
        ("S,#,G\n,,\n#,#,#\n", "maze:2", "free cells or a gap"),
        ("S # G\n#   #\n", "maze:1", "free cells or gaps"),
        (".#G\n...\n", "maze", "no start"),
        ("S#G\n..S\n", "maze:2", "second start"),
        ("S#.\n...\n", "maze", "no goal"),
    ],
)
def test_bad_mazes_are_refused_at_their_line(spk, text, where, message):
    error = spk.error(MAZE, maze=spk.write("maze", text))
    assert f"{where}:" in error and message in error


@pytest.mark.parametrize("target", TARGETS)
def test_rome(spk, shared, target):
    outputs = partial(spk.outputs, f"--target={target}")
    rome = shared / "problems/graphs/rome99.gr"
    distance = outputs(SHORTEST_PATH, graph=rome)["distance"]
    assert (distance[-1], max(distance), sum(distance)) == (30305, 69102, 116006476)
    arcs = read_arcs(rome)
    found = outputs(ROUTE, graph=rome, target=3353)
    assert found["length"] == length_of(found["route"], arcs) == 30305
    assert outputs(K_HOP, graph=rome, hops=6)["distance"] == bellman_ford(3353, arcs, 1, 6)


@pytest.mark.parametrize("target", TARGETS)
def test_known_answers(spk, shared, target):
    outputs = partial(spk.outputs, f"--target={target}")
    problems = shared / "problems"
    hops = outputs(SHORTEST_PATH, graph=problems / "graphs/jagmesh7.mtx")["distance"]
    assert (max(hops), sum(hops)) == (54, 31836)
    for name, flow in {"max_flow.dat": 13, "max_flow6.dat": 112}.items():
        assert outputs(MAX_FLOW, graph=problems / "maxflow" / name) == {"flow": flow}
    values = {"f1_l-d_kp_10_269": 295, "knapPI_1_100_1000_1": 9147, "knapPI_3_100_1000_1": 2397}
    for name, value in values.items():
        assert outputs(KNAPSACK, items=problems / "knapsack" / name)["value"] == value


def test_the_tutorial_runs(spk):
    blocks = re.findall(r"```spk\n(.*?)```", (ROOT / "docs/graphs.md").read_text(), re.DOTALL)
    search, farthest, recurrence = blocks
    roads = dimacs(spk, 43, [(1, 7, 2), (7, 42, 3), (1, 42, 6)])
    found = spk.outputs(spk.source("import std.arith\n" + search + farthest), roads=roads)
    assert (found["route"], found["farthest"]) == ([1, 7, 42], 5)
    assert recurrence.count("\n") <= 10
    assert spk.outputs(spk.source(recurrence)) == {"revenue": 22, "pieces": [2, 6]}
