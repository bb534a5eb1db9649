"""The page that steps through a search, in real Chromium."""

import re

import networkx
import numpy as np
import pytest
from conftest import chromium
from PIL import Image
from stills import cards

from searchlab import solve
from searchlab.teaching.picture.arcs import PENS
from searchlab.teaching.picture.cards import LOOKS
from searchlab.teaching.picture.png import drawable

NAMES = ["<b>$x_1$ & =1+1", "</script>", "<!--<script>", "北京", "{{ 1 }}'\""]
RING = "#world rect[rx='11']"
SCREENS = [{"width": w, "height": h} for w, h in ((390, 844), (1024, 768), (1920, 1080))]
pytestmark = pytest.mark.xdist_group("stepper")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return (
        solve("tictactoe", trace=True).picture(tmp_path_factory.mktemp("game") / "a.html").as_uri()
    )


def is_in_sight(page, selector):
    box, stage = page.locator(selector).bounding_box(), page.locator("#stage").bounding_box()
    return all(
        stage[at] <= box[at] and box[at] + box[size] <= stage[at] + stage[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def scale(page):
    return page.evaluate("new DOMMatrix(getComputedStyle(world).transform).a")


def frames_without_the_current_node(page):
    """Steps from here to the last step."""
    return page.evaluate("""(ring) => {
        const lost = [], by = (id) => document.getElementById(id), stage = by("stage").getBoundingClientRect();
        for (; document.querySelector(ring); by("next").click()) {
            const box = document.querySelector(ring).getBoundingClientRect();
            if (box.left < stage.left || box.right > stage.right || box.top < stage.top || box.bottom > stage.bottom) lost.push(by("slider").value);
        }
        return [lost, Number(by("slider").value)];
    }""", RING)  # fmt: skip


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


def test_the_page_steps_through_the_table(page, here):
    result = solve("romania", trace=True)
    visit(page, result, here)
    assert lists(page) == {"OPEN (1)": ["Arad"], "CLOSED (0)": []}
    for row in result.steps:
        page.keyboard.press("ArrowRight")
        assert page.inner_text("#title") == f"Step {row['step']}"
        assert page.locator("#current text").first.text_content() == row["node"]
        assert list(lists(page).values()) == [row["open"], row["closed"]]
    solved = f"#world rect[rx='7'][stroke='{LOOKS['solution'].stroke}']"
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
    visit(page, solve("tiles", "bfs", depth=14, instance=1, trace=True), here)
    assert "the 200 steps shown" in page.inner_text("#note")
    for frame in (30, 199, 120):
        page.locator("#slider").fill(str(frame))
        assert is_in_sight(page, RING)
    assert not is_in_sight(page, "#world")
    page.click("#fit")
    assert is_in_sight(page, "#world")
    page.click("#in")
    assert not is_in_sight(page, "#world")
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


@pytest.mark.parametrize("screen", SCREENS[:2], ids=str)
def test_follow_never_loses_the_current_node(page, game, screen):
    page.set_viewport_size(screen)
    page.goto(game)
    page.keyboard.press("ArrowRight")
    assert frames_without_the_current_node(page) == [[], 201]
    assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]


def test_follow_keeps_the_zoom(page, game):
    page.goto(game)
    page.locator("#slider").fill("150")
    usual = scale(page)
    page.click("#in"), page.click("#in")
    page.drag_and_drop("#view", "#legend")
    assert page.get_attribute("#follow", "aria-pressed") == "false"
    page.click("#follow")
    assert frames_without_the_current_node(page) == [[], 201]
    assert scale(page) == pytest.approx(usual * 1.4**2, rel=1e-3)
    page.click("#fit"), page.click("#follow"), page.locator("#slider").fill("150")
    assert scale(page) == pytest.approx(usual, rel=1e-3)


def test_two_fingers_zoom_about_the_point_between_them(page, game):
    page.goto(game)
    page.locator("#slider").fill("51")
    before, ring = scale(page), page.locator(RING).bounding_box()
    x, y = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    screen = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)):
        fingers = [{"x": x + side * apart, "y": y, "id": side + 1} for side in (-1, 1) if apart]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    ring = page.locator(RING).bounding_box()
    assert scale(page) == pytest.approx(2 * before, rel=0.01)
    assert ring["x"] + ring["width"] / 2 == pytest.approx(x, abs=3)
    assert page.get_attribute("#follow", "aria-pressed") == "true"


def test_a_game_ends_on_its_best_move(page, game):
    page.goto(game)
    page.keyboard.press("End")
    assert "best move" in page.locator("#world text").all_text_contents()
    assert page.inner_text("#summary").lower().startswith("best move 5, value 0")


def test_lists_can_be_read_from_afar_and_the_answer_waits(page, here):
    visit(page, solve("romania", trace=True), here)
    assert page.inner_text("h1") == "A* on romania" and "418" not in page.inner_text("body")
    assert "heuristic=table" in page.inner_text("header")
    page.keyboard.press("End")
    assert "cost 418" in page.inner_text("body").lower()
    for screen, least in zip(SCREENS, (15.9, 16, 20), strict=True):
        page.set_viewport_size(screen)
        sizes = page.locator("#lists text").evaluate_all(
            "(all) => all.map((text) => text.getAttribute('font-size') * text.getScreenCTM().a)"
        )
        assert len(sizes) == 20 and min(sizes) >= least


@pytest.mark.parametrize(
    ("problem", "name", "keys"),
    [
        ("queens", "backtrack", {"size": 8}),
        ("tiles", "idastar", {"depth": 24, "instance": 1}),
        ("queens", "backtrack", {"size": 8, "limits": {"expanded": 50}}),
    ],
)
def test_a_cut_search_ends_on_its_solution_alone(page, here, problem, name, keys):
    result = solve(problem, name, trace=30, **keys)
    visit(page, result, here)
    strokes = "#world rect[rx='7'][stroke]"
    page.keyboard.press("End")
    drawn = page.locator(strokes).evaluate_all(
        "(all) => all.map((card) => card.getAttribute('stroke'))"
    )
    assert drawn == [LOOKS["solution"].stroke] * len(result.path or [])
    assert lists(page) == {} and is_in_sight(page, "#world")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#title") == "Step 30" and len(lists(page)) == 2
    assert page.locator(f"#world [stroke='{LOOKS['solution'].stroke}']").count() == 0


@pytest.mark.parametrize("name", ["astar", "dfs", "idastar"])
def test_a_map_shows_the_path_to_the_current_cell(page, here, name):
    result = solve("grid", name, size=40, moves=4, instance=2, trace=40)
    visit(page, result, here)
    parents = {}
    for row in result.steps:
        parents[row["node"]], cell, expected = row["parent"], row["node"], []
        while parents[cell]:
            expected.append([*map(int, re.findall(r"\d+", parents[cell] + cell))])
            cell = parents[cell]
        drawn = page.evaluate("""(colour) => (document.getElementById("next").click(),
            [...document.querySelectorAll(`#world path[stroke='${colour}']`)].map((line) => [0, line.getTotalLength()].flatMap((at) => {
                const { x, y } = line.getPointAtLength(at).matrixTransform(line.parentNode.transform.baseVal[0].matrix);
                return [Math.floor(x / 20), Math.floor(y / 20)];
            })))""", LOOKS["current path"].stroke)  # fmt: skip
        assert sorted(drawn) == sorted(expected)
    assert len(expected) > 3


@pytest.mark.parametrize("steps", [True, 3])
def test_a_map_shows_where_two_searches_meet(page, here, steps):
    result = solve("grid", "mm", size=20, instance=2, trace=steps)
    visit(page, result, here)
    marker = page.locator("#world g > g", has_text=re.compile("^M$"))
    assert marker.count() == 0
    page.keyboard.press("End")
    place = re.findall(r"[\d.]+", marker.get_attribute("transform"))
    assert "({},{})".format(*(int(float(at) // 40) for at in place)) == result.meeting


def test_only_the_arcs_of_marked_connectors_are_marked(page, here):
    result = solve("andor", size=12, instance=1, trace=True)
    visit(page, result, here)
    for row in result.steps:
        page.keyboard.press("ArrowRight")
        parts = [len(set(way.split("→")[1].split("+"))) for way in row["marked"]]
        lines = page.locator(f"#world path[stroke='{PENS['marked'].colour}']").count()
        # An arc to each connector, one to each of its parts, and an AND arc across several.
        assert lines == sum(1 + count + (count > 1) for count in parts)


def test_a_graph_shows_its_costs_its_duplicate_arcs_and_the_meeting(page, here):
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from([("S", "A", 11), ("S", "B", 12), ("A", "B", 13), ("B", "G", 14)])
    duplicates = page.locator(f"#world path[stroke='{PENS['duplicate'].colour}']")
    visit(page, solve(graph, "ucs", start="S", goal="G", trace=True), here)
    assert duplicates.count() == 0
    page.keyboard.press("End")
    assert {"11", "12", "13", "14"} <= set(page.locator("#world text").all_text_contents())
    assert duplicates.count() == 1
    result = solve(graph, "mm", start="S", goal="G", trace=True)
    visit(page, result, here)
    page.keyboard.press("End")
    assert page.locator(f"#world rect[rx='7'][fill='{LOOKS['meeting'].fill}']").count() == 2
    assert f"meet at {result.meeting}" in page.inner_text("#text")
