"""Pictures of a search: what they show is read back from the files."""

import itertools
from xml.etree import ElementTree

import networkx
import numpy as np
import pytest
from conftest import PATH_ALGORITHMS, ROOT
from oracle import parse
from PIL import Image
from stills import arcs, cards, having, texts_of

from searchlab import InputError, solve
from searchlab.algorithms import ALGORITHMS
from searchlab.teaching.picture.arcs import PENS
from searchlab.teaching.picture.layers import layered
from searchlab.teaching.picture.layout import across

NILSSON = {"start": "2 8 3 1 6 4 7 0 5", "goal": "1 2 3 8 0 4 7 6 5"}
RBFS = f"{ROOT}/examples/algorithm.py:rbfs"


def test_the_textbooks_tree(here):
    found = cards(solve("tiles", "astar", "misplaced", trace=True, **NILSSON), here)
    assert (len(found), len(having("OPEN", found)), len(having("CLOSED", found))) == (14, 7, 1)
    path = having("solution", found)
    assert ["".join(texts[:8]) for texts in path[::5]] == ["28316475", "12384765"]
    assert [texts[8:10] for texts in path] == [
        [f"f={g + h}", f"g={g} h={h}"] for g, h in enumerate([4, 3, 3, 2, 1, 0])
    ]


def test_backtracking_shows_what_it_counts(here):
    found = cards(solve("queens", "backtrack", size=4, trace=True), here)
    undone = len(having("dead end", found)) + len(having("backtracked", found))
    assert (undone, len(having("solution", found))) == (22, 5)
    assert len(found) - len(having("untried", found)) == 1 + 26


def test_a_replaced_node_stays_beside_the_cheaper_one(here):
    arcs = [("S", "A", 7), ("S", "B", 1), ("B", "A", 2), ("A", "G", 1)]
    graph = networkx.DiGraph([(a, b, {"weight": cost}) for a, b, cost in arcs])
    found = cards(solve(graph, "ucs", start="S", goal="G", trace=True), here)
    assert having("replaced", found) == [["A", "g=7"]]
    assert [texts[:2] for texts in having("solution", found)] == [["S", "g=0"], ["B", "g=1"], ["A", "g=3"], ["G", "g=4"]]  # fmt: skip


@pytest.mark.parametrize("steps", [True, 2])
@pytest.mark.parametrize(
    ("name", "keys"),
    [(name, {"target": RBFS} if name == "python" else {}) for name in PATH_ALGORITHMS]
    + [
        ("staged", {"capacity": 7, "keep": 2}),
        ("dfs", {"tree": True}),
        ("beam", {"width": 2}),
        ("astar", {"direction": "backward"}),
        ("idastar", {"direction": "backward"}),
    ],
)
def test_every_algorithm_marks_its_solution_even_past_the_cut(here, name, keys, steps):
    result, plain = (solve("romania", name, trace=trace, **keys) for trace in (steps, False))
    assert (result.solution, result.expanded) == (plain.solution, plain.expanded)
    found = cards(result, here)
    marked = [texts[0] for texts in having("solution", found)]
    if ALGORITHMS[name].two_way:
        assert sorted(marked) == sorted([*result.solution, result.meeting])
    else:
        assert marked == result.solution[:: -1 if "direction" in keys else 1]
    is_cut = len(solve("romania", name, trace=2000, **keys).trace) > (200 if steps is True else 2)
    assert ("The search is longer" in (here / "still.svg").read_text()) == is_cut


@pytest.mark.parametrize("steps", [True, 3])
def test_a_game_shows_its_best_line_and_its_cuts(here, steps):
    result = solve("game_tree", branching=3, depth=2, seed=2, trace=steps)
    found = cards(result, here)
    assert [texts[:2] for texts in having("solution", found)] == [
        [name, "v=-46"] for name in ("root", "3", "3.3")
    ]
    best = [
        (tail[0], head[0]) for _, tail, head, label in arcs(result, here) if label == "best move"
    ]
    assert set(best) == {("root", "3")}
    assert [texts[0] for texts in having("cut off", found)] == ["2.2", "2.3"] * (steps is True)
    assert result.trace_is_cut == (steps == 3)


def test_each_node_of_a_game_marks_its_best_move(here):
    result = solve("game_tree", "minimax", branching=3, depth=2, seed=2, trace=True)
    lines = arcs(result, here)
    bold = PENS["best move"].colour, PENS["solution"].colour
    best = {tail[0]: head[1] for stroke, tail, head, _ in lines if stroke in bold}
    for name, choose in {"root": max, "1": min, "2": min, "3": min}.items():
        values = [int(head[1][2:]) for _, tail, head, _ in lines if tail[0] == name]
        assert best[name] == f"v={choose(values)}"


def test_a_shared_problem_is_drawn_once(here, write):
    file = write("g.csv", "problem,parts,cost\na,b c,1\na,d,9\nb,c c,2\nc,d,1")
    result = solve("andor", file=file, trace=True)
    marked = having("solution", cards(result, here))
    assert sorted(texts[0] for texts in marked) == ["AND", "AND", "a", "b", "by", "c", "d"]
    assert [head[0] for _, _, head, label in arcs(result, here) if label == "×2"] == ["c"]


@pytest.mark.parametrize(("size", "instance", "steps"), [(12, 1, True), (12, 1, 2), (30, 2, True)])
def test_the_solution_graph_is_connected_and_has_and_arcs(here, size, instance, steps):
    result = solve("andor", size=size, instance=instance, trace=steps)
    lines, found = arcs(result, here), cards(result, here)
    green = [ends for stroke, *ends, _ in lines if stroke == PENS["solution"].colour]
    joined = [(tail[0], head[0]) for tail, head in green if tail and head]
    parts = [part for way in result.solution for part in set(way.parts)]
    assert sorted(head for tail, head in joined if tail in ("AND", "by")) == sorted(parts)
    problems = [way.problem for way in result.solution]
    assert sorted(tail for tail, head in joined if head in ("AND", "by")) == sorted(problems)
    names = [texts[0] for texts in having("solution", found) if texts[0] not in ("AND", "by")]
    assert sorted(names) == sorted({"n0", *parts})
    if steps is True:
        ways = [way for step in result.steps for way in result._problem.ways[step["node"]]]
        and_arcs = [line for line in lines if not (line[1] and line[2])]
        assert len(and_arcs) == sum(len(set(way.parts)) > 1 for way in ways) > 3


def test_no_two_nodes_of_a_graph_overlap():
    graph = networkx.gnp_random_graph(60, 0.08, seed=1)
    widths = {node: 20 + 3 * node for node in graph}
    depths, xs = layered(graph.edges, widths)
    assert all(depths[tail] < depths[head] for tail, head in graph.edges)
    room = {(node, depth): widths[node] * (depth == depths[node]) for node, depth in xs}
    for a, b in itertools.combinations(xs, 2):
        assert a[1] != b[1] or abs(xs[a] - xs[b]) > (room[a] + room[b]) / 2


@pytest.mark.parametrize("name", ["ucs", "bfs", "backtrack_graph", "idastar", "bidirectional"])
def test_a_graph_shows_the_costs_and_the_duplicate_arcs(here, name):
    text = "S>A 1, S>B 4, A>B 5, A>C 7, B>C 9, B>S 3, C>S 6, C>G 2"
    graph = networkx.DiGraph(parse(text).networkx())
    result = solve(graph, name, start="S", goal="G", trace=True)
    lines = [line for line in arcs(result, here) if line[3] != "meeting"]
    for _, (tail, *_), (head, *_), label in lines:
        costs = [
            graph.edges[ends]["weight"]
            for ends in ((tail, head), (head, tail))
            if ends in graph.edges
        ]
        assert int(label) in (costs if name == "bidirectional" else costs[:1])
    if name == "ucs":
        extra = {a[0] + b[0] for stroke, a, b, _ in lines if stroke == PENS["duplicate"].colour}
        assert extra == {"AB", "BC", "CS"} and len(lines) == result.generated


def test_costs_that_are_all_1_are_left_out(here):
    result = solve(networkx.cycle_graph(5), "bfs", start=0, goal=3, trace=True)
    assert {label for *_, label in arcs(result, here)} == {None}


@pytest.mark.parametrize("steps", [True, 2])
def test_the_two_trees_are_joined_where_they_meet(here, steps):
    result = solve("romania", "bidirectional", trace=steps)
    joins = [ends for _, *ends, label in arcs(result, here) if label == "meeting"]
    assert [[texts[0] for texts in ends] for ends in joins] == [[result.meeting] * 2]


def test_a_still_of_a_cut_search_keeps_its_two_moments_apart(here):
    result = solve("queens", "backtrack", size=6, trace=20)
    found, last = cards(result, here), result.steps[-1]
    assert len(having("solution", found)) == 7
    assert len(having("current path", found)) == last["depth"] + (last["outcome"] == "expanded")
    words = texts_of(ElementTree.parse("still.svg"))
    assert {"The solution, which was found later", "The search so far: step 20"} <= set(words)


@pytest.mark.parametrize("name", ["astar", "idastar", "backtrack_graph", "mm", "staged", "python"])
def test_drawing_a_map_changes_no_count(here, name):
    keys = {"size": 40, "instance": 2, "limits": {"expanded": 700}}
    keys |= {"python": {"target": RBFS}, "staged": {"capacity": 60, "keep": 5}}.get(name, {})
    drawn, plain = (
        solve("grid", name, trace=3, picture="a.html", **keys),
        solve("grid", name, **keys),
    )
    for column in ("status", "solution", "expanded", "generated", "peak_stored", "backtracks"):
        assert getattr(drawn, column) == getattr(plain, column)
    assert "skip ahead" in (here / "a.html").read_text()


def test_a_title_names_the_algorithm_and_the_problem(here):
    result = solve(f"{ROOT}/examples/jugs.py:Jugs", "bfs", picture="a.svg")
    assert texts_of(ElementTree.parse("a.svg"))[0] == "Breadth-first search on Jugs"
    assert repr(result.picture()).startswith("<Picture of Breadth-first search on Jugs")


def test_a_long_solution_is_abridged(here):
    found = cards(solve(networkx.path_graph(1000), "ucs", start=0, goal=999, trace=5), here)
    shown = [texts[0] for texts in having("solution", found)]
    assert shown == [*map(str, range(37)), "961 more", "998", "999"]


def test_a_wide_tree_is_cut_by_its_nodes(here):
    result = solve(networkx.star_graph(5000), "bfs", start=1, goal=4000, picture="star.svg")
    assert [texts[0] for _, texts in cards(result, here)] == ["1", "0", "4000", "1", "0"]
    assert "the 1 step shown" in (here / "star.svg").read_text() and result.trace is None


@pytest.mark.parametrize(
    ("problem", "keys", "words"),
    [
        ("tiles", {"start": "1 0 2 3", "goal": "1 2 3 0"}, "unsolvable"),
        ("tiles", {"start": "0 1 2 3"}, "solved"),
        ("queens", {"size": 3, "algorithm": "backjump"}, "unsolvable"),
        ("queens", {"size": 20, "algorithm": "backtrack", "limits": {"expanded": 3}}, "node limit"),
        ("pancake", {"start": "3 1 2", "limits": {"seconds": 0}}, "time limit"),
        ("romania", {"algorithm": "dfs", "bound": 1}, "gave up"),
        ("grid", {"size": 8, "walls": 0, "start": "1 1", "goal": "1 1"}, "solved"),
        ("grid", {"instance": 1, "limits": {"memory_mb": 0}}, "memory limit"),
        ("grid", {"instance": 2, "algorithm": "bfs", "tree": True, "limits": {"memory_mb": 1}}, "memory limit"),
        (f"{ROOT}/examples/jugs.py:Jugs", {"args": {"amount": 9}}, "unsolvable"),
    ],
)  # fmt: skip
def test_any_ending_is_drawn_in_each_format(here, problem, keys, words):
    result = solve(problem, trace=10, **keys)
    words = words.capitalize()
    assert f"{words}: " in "".join(ElementTree.parse(result.picture("a.svg")).getroot().itertext())
    assert f'"title":"{words}"' in result.picture("a.html").read_text()
    assert Image.open(result.picture("a.png")).convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_no_two_nodes_overlap():
    random = np.random.default_rng(0)
    for size in (1, 2, 30, 300):
        parents = {n: int(random.integers(n)) if n > 1 else None for n in range(size)}
        widths = dict(enumerate(random.integers(20, 200, size).tolist()))
        xs, depths = across(parents, widths), {None: 0}
        for node, parent in parents.items():
            depths[node] = depths[parent] + 1
            assert xs[node] >= widths[node] / 2 - 1
        for a, b in itertools.combinations(parents, 2):
            assert depths[a] != depths[b] or abs(xs[a] - xs[b]) > (widths[a] + widths[b]) / 2


def test_the_command_draws_and_prints_no_table(cli, solve_json, here):
    status, printed = cli("solve", "problem=romania", "picture=Zürich.HTML")
    assert status == 0 and "OPEN" not in printed and "Zürich.HTML" in printed
    row = solve_json("problem=romania", "algorithm=bfs", "picture=Zürich.HTML")
    assert (
        "trace" not in row
        and "Breadth-first search on romania</h1>" in (here / "Zürich.HTML").read_text()
    )


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("a.pdf", ".html, .png or .svg"),
        ("true", ".html, .png or .svg"),
        ("absent/a.png", "no folder absent"),
        ("mine.html", "not one of searchlab's"),
        ("folder.svg", "not one of searchlab's"),
        ("x" * 300 + ".png", "too long"),
    ],
)
def test_a_bad_file_is_refused_before_the_search(cli, write, here, file, message):
    write("mine.html", "my notes"), write("folder.svg/a", "")
    write(
        "p.py",
        "class P:\n start = 0\n def is_goal(self, s): 1 / 0\n def successors(self, s): 1 / 0",
    )
    status, printed = cli("solve", "problem=python", "problem.target=p.py:P", f"picture={file}")
    assert status == 2 and message in printed and (here / "mine.html").read_text() == "my notes"
    with pytest.raises(InputError, match=message):
        solve("p.py:P", picture=file)


def test_a_picture_needs_one_traced_search(cli, here):
    status, printed = cli("run", "problem=romania", "workers=0", "picture=a.html")
    assert status == 2 and "picture is for `searchlab solve`" in printed
    with pytest.raises(InputError, match="trace=True"):
        solve("romania").picture("a.html")
    assert not list(here.iterdir())
