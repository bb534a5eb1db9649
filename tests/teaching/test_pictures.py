"""Pictures of a search: what they show is read back from the files, and from real Chromium."""

import itertools
import re
from xml.etree import ElementTree

import networkx
import numpy as np
import pytest
from conftest import PATH_ALGORITHMS, ROOT
from PIL import Image

from searchlab import InputError, solve
from searchlab.algorithms import ALGORITHMS
from searchlab.teaching.picture.cards import LOOKS
from searchlab.teaching.picture.layout import across
from searchlab.teaching.picture.png import drawable

NILSSON = {"start": "2 8 3 1 6 4 7 0 5", "goal": "1 2 3 8 0 4 7 6 5"}
NAMES = ["<b>$x_1$ & =1+1", "</script>", "<!--<script>", "北京", "{{ 1 }}'\""]
SVG = "{http://www.w3.org/2000/svg}"
RBFS = f"{ROOT}/examples/algorithm.py:rbfs"


def cards(result, folder):
    """The stroke and the texts of each card in the tree of a still, from the top down."""
    root = ElementTree.parse(result.picture(folder / "still.svg")).getroot()
    groups = [(*map(float, g.get("transform")[10:-1].split()), g) for g in root.iter(f"{SVG}g")]
    found = [
        (y, x, group[0].get("stroke"), [text.text for text in group.iter(f"{SVG}text")])
        for x, y, group in groups
        if group[0].get("rx") == "7" and x < groups[-1][0]  # the last is the rule before the lists
    ]
    return [card[2:] for card in sorted(found)]


def having(status, found):
    return [texts for stroke, texts in found if stroke == LOOKS[status].stroke]


def visit(page, result, folder):
    page.goto(result.picture(folder / "page.html").as_uri())


def lists(page):
    """Each list's heading, and the first text of each of its cards."""
    return page.evaluate("""Object.fromEntries([...document.querySelectorAll("#lists section")].map((list) =>
        [list.firstChild.textContent, [...list.querySelectorAll("svg")].map((card) => card.querySelector("text").textContent)]))""")


def cells(page, status):
    """Where the map has the colour of a status."""
    data = page.evaluate("""(colour) => {
        const { width, height } = document.getElementById("map");
        const { data } = document.getElementById("map").getContext("2d").getImageData(0, 0, width, height);
        const found = [];
        for (let n = 0; n < width * height; n++) if (colour.every((c, k) => data[4 * n + k] === c)) found.push([n % width, Math.floor(n / width)]);
        return JSON.stringify(found);
    }""", list(bytes.fromhex(LOOKS[status].cell[1:])))  # fmt: skip
    return {(int(x), int(y)) for x, y in re.findall(r"(\d+),(\d+)", data)}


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
    assert [texts[0] for texts in having("cut off", found)] == ["2.2", "2.3"] * (steps is True)
    assert result.trace_is_cut == (steps == 3)


def test_a_solution_graph_is_marked(here, write):
    file = write("g.csv", "problem,parts,cost\na,b c,1\na,d,9\nb,c,2\nc,d,1")
    marked = having("solution", cards(solve("andor", file=file, trace=True), here))
    assert sorted(texts[0] for texts in marked) == ["AND", "a", "b", "by", "by", "c", "c", "d"]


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


def test_a_long_solution_is_abridged(here):
    found = cards(solve(networkx.path_graph(1000), "ucs", start=0, goal=999, trace=5), here)
    shown = [texts[0] for _, texts in found]
    assert shown == [*map(str, range(15)), "983 more", "998", "999"]


def test_a_wide_tree_is_cut_by_its_nodes(here):
    result = solve(networkx.star_graph(5000), "bfs", start=1, goal=4000, picture="star.svg")
    assert [texts[0] for _, texts in cards(result, here)] == ["1", "0", "4000"]
    assert "first 1 step," in (here / "star.svg").read_text() and result.trace is None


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
    assert f"{words}: " in "".join(ElementTree.parse(result.picture("a.svg")).getroot().itertext())
    assert f"{words}: " in result.picture("a.html").read_text()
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


def test_the_page_steps_through_the_table(page, here):
    result = solve("romania", trace=True)
    visit(page, result, here)
    assert lists(page) == {"OPEN (1)": ["Arad"], "CLOSED (0)": []}
    for row in result.steps:
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#title") == f"Step {row['step']}"
        assert page.locator("#current text").first.text_content() == row["node"]
        assert list(lists(page).values()) == [row["open"], row["closed"]]
    solved = f"#world rect[stroke='{LOOKS['solution'].stroke}']"
    assert page.locator(solved).count() == 0
    page.click("#next")
    assert (page.inner_text("#title"), page.locator(solved).count()) == ("Solved", 5)
    page.locator("#slider").fill("2")
    page.keyboard.press("ArrowLeft")
    assert page.locator("#world text[font-weight][font-size='13']").count() == 4
    page.select_option("#speed", "very fast")
    page.click("#play")
    page.wait_for_function("document.getElementById('title').textContent === 'Solved'")
    assert page.inner_text("#play") == "Play"


def test_the_page_has_the_three_lists(page, here):
    graph = networkx.DiGraph(map(tuple, "AB AE AF BC BD FG FH FI".split()))
    result = solve(graph, "backtrack_graph", start="A", goal="H", trace=True)
    assert "".join(texts[0] for _, texts in cards(result, here)) == "ABEFCDGHI"
    visit(page, result, here)
    page.locator("#slider").fill("7")
    assert lists(page) == {"PS (3)": [*"GFA"], "NPS (5)": [*"GHIFA"], "NSS (4)": [*"EBDC"]}


def test_each_iteration_has_its_own_tree(page, here):
    result = solve("romania", "idastar", trace=True)
    visit(page, result, here)
    for row in (row for row in result.steps if row["depth"] == 0):
        page.locator("#slider").fill(str(row["step"]))
        assert page.locator("#world rect[rx='7']:not([opacity])").count() == 4
        assert f"bound on f is {row['limit']:.0f}" in page.inner_text("#text")


def test_a_wide_tree_is_followed_zoomed_and_fitted(page, here):
    def is_in_sight(selector):
        page.wait_for_function("!document.getAnimations().length")
        box, stage = page.locator(selector).bounding_box(), page.locator("#stage").bounding_box()
        return all(
            stage[at] <= box[at] and box[at] + box[size] <= stage[at] + stage[size]
            for at, size in (("x", "width"), ("y", "height"))
        )

    visit(page, solve("tiles", "bfs", depth=14, instance=1, trace=True), here)
    assert "first 200 steps" in page.inner_text("#note")
    for frame in (30, 199, 120):
        page.locator("#slider").fill(str(frame))
        assert is_in_sight("#world rect[rx='11']")
    assert not is_in_sight("#world")
    page.click("#fit")
    assert is_in_sight("#world")
    page.click("#in")
    assert not is_in_sight("#world")
    before = page.locator("#world").bounding_box()["x"]
    page.drag_and_drop("#view", "#view", source_position={"x": 50, "y": 50}, target_position={"x": 150, "y": 50})  # fmt: skip
    assert page.locator("#world").bounding_box()["x"] == pytest.approx(before + 100, abs=1)


def test_the_last_frame_of_a_large_map_is_the_whole_search(page, here):
    """On open ground, with four moves, the cells nearer than the goal are all closed."""
    result = solve("grid", "ucs", size=512, walls=0, moves=4, start="0 0", goal="240 240", ties="fifo", trace=20)  # fmt: skip
    visit(page, result, here)
    page.keyboard.press("End")
    closed, opened = cells(page, "CLOSED"), cells(page, "OPEN")
    assert {(x, y) for x in range(480) for y in range(480 - x)} <= closed
    assert len(closed) == result.expanded > 100_000
    assert opened == {(x + dx, y + 1 - dx) for x, y in closed for dx in (0, 1)} - closed
    assert page.locator(f"#world path[stroke='{LOOKS['solution'].cell}']").count() == 1
    assert (here / "page.html").stat().st_size < 2_000_000
    page.locator("#slider").fill("1")
    assert (cells(page, "CLOSED"), cells(page, "OPEN")) == ({(0, 0)}, {(0, 1), (1, 0)})
    still = np.array(Image.open(result.picture("map.png")).convert("RGB"))
    grey = (still == list(bytes.fromhex(LOOKS["CLOSED"].cell[1:]))).all(axis=2).sum()
    assert grey / 4 == pytest.approx(result.expanded, rel=0.03)


def test_users_text_stays_text(page, here):
    graph = networkx.path_graph([*NAMES, "a\x00\x1b[2J"])
    result = solve(graph, "ucs", start=NAMES[0], goal="a\x00\x1b[2J", trace=True)
    expected = [*NAMES, r"a\x00\x1b[2J"]
    assert [texts[0] for _, texts in cards(result, here)] == expected
    visit(page, result, here)
    page.keyboard.press("End")
    assert page.locator("#world text[font-size='15']").all_text_contents() == expected
    assert lists(page)["CLOSED (6)"] == expected[::-1] and page.locator("b").count() == 0
    assert Image.open(result.picture("a.png")).height > 6 * 100
    assert drawable(NAMES[0] + "ü") == NAMES[0] + "ü"
    assert drawable("北") in ("北", "[U+5317]")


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
