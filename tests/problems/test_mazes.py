"""Maps in the forms that people bring, and terrain with a cost for each cell."""

import io
import itertools
import math
import pickle
import random
import re

import networkx
import numpy as np
import pytest
from conftest import PATH_ALGORITHMS
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from searchlab import audit, problems, solve
from searchlab.algorithms import ALGORITHMS
from searchlab.errors import InputError

MARKS = "#####\n#S..#\n###.#\n#G..#\n#####\n"
PACMAN = "%%%%%\n%P  %\n%%% %\n%.  %\n%%%%%\n"
SPACES = "#####\n#A  #\n### #\n#B  #\n#####\n"
ZERO_ONE = "0 0 0\n1 1 0\n0 0 0\n"
WEIGHTS = "1 9 1\n1 9 1\n1 1 1\n"
HEADER = "type octile\nheight 3\nwidth 3\nmap\n"
MOVINGAI = HEADER + "...\n@@.\n...\n"
ROW = "0\ta.map\t3\t3\t0\t0\t0\t2\t6\n"
PIXELS = np.array([[255, 255, 255], [0, 0, 255], [255, 255, 255]], np.uint8)
DOWN, ACROSS = {"start": "0 0", "goal": "0 2"}, {"start": "0 0", "goal": "2 0"}


def image(pixels, kind="png", mode=None):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, kind)
    return file.getvalue()


def load(**keys):
    return problems.load({"kind": "grid", **keys})


def matrix(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


READ = {
    "S and G": (MARKS, {}, 6, "the start is S at 1 1; the goal is G at 1 3"),
    "lower case": (MARKS.lower(), {}, 6, "the start is s"),
    "S and E": (MARKS.replace("G", "E").replace("#", "█"), {}, 6, "walls █"),
    "A and B": (SPACES, {}, 6, "floor space"),
    "title and legend": (f"Maze 1\n\n{MARKS}\nS is the start\n", {}, 6, "lines 1, 9 left out"),
    "size first": ("5 5\n" + MARKS, {}, 6, "5 wide and 5 high"),
    "indented": (re.sub("(?m)^#", "  #", SPACES), {}, 6, "A at 1 1"),
    "trailing spaces": (SPACES.replace("\n", "  \r\n"), {}, 6, "5 wide"),
    "open at the left": ("###B#\n    #\nA####\n", {}, 5, "A at 0 2"),
    "trimmed floor": ("S\n##\nG #\n", {}, math.inf, "short rows end in floor (line 1, 2)"),
    "other goal": (MARKS, {"goal": "3 1"}, 2, "problem.goal is used instead of G"),
    "own symbols": ("S--\nXX-\nG--\n", {"blocked": "X"}, 6, "walls X, floor -"),
    "O as floor": ("SOO\n##O\nGOO\n", {"blocked": "#"}, 6, "floor O"),
    "cells apart": ("S . .\n# # .\nG . .\n", {}, 6, "3 wide"),
    "cells in CSV": ("S,.,.\n#,#,.\nG,.,.\n", {}, 6, "3 wide"),
    "Pacman": (PACMAN, {}, 6, "a Pacman layout"),
    "ghost": (PACMAN.replace("%P  ", "%PGo"), {}, 6, "ghosts and capsules (G o) are floor"),
    "one of the dots": (PACMAN.replace(" ", "."), {"goal": "3 3"}, 4, "instead of a dot"),
    "1 as wall": (ZERO_ONE, DOWN, 6, "walls 1, floor 0"),
    "0 as wall": ("1,1,1\n0,0,1\n1,1,1\n", DOWN, 6, "walls 0, floor 1"),
    "digits": ("000\n110\n000\n", DOWN, 6, "walls 1"),
    "Python list": ("[[0, 0, 0],\n [1, 1, 0],\n [0, 0, 0]]\n", DOWN, 6, "walls 1"),
    "NumPy array": ("[[0. 0. 0.]\n [1. 1. 0.]\n [0. 0. 0.]]\n", DOWN, 6, "walls 1"),
    "pandas": (",0,1,2\n0,0,0,0\n1,1,1,0\n2,0,0,0\n", DOWN, 6, "numbers of the rows"),
    "pandas, no index": ("0,1,2\n0,0,0\n1,1,0\n0,0,0\n", DOWN, 6, "line 1 left out"),
    "margin": (";;;\n;0;0;0;\n;1;1;0;\n;0;0;0;\n", DOWN, 6, "3 wide"),
    "matrix's size first": ("3 3\n" + ZERO_ONE, DOWN, 6, "3 high"),
    "marked matrix": ("S 0 0\n1 1 0\nG 0 0\n", {"blocked": 1}, 6, "S at 0 0"),
    "fenced": (f"```\n{ZERO_ONE}```\n", DOWN, 6, "lines 1, 5 left out"),
    "0 and 255": (matrix(PIXELS), DOWN, 6, "floor 255"),
    "costs": (WEIGHTS, ACROSS, 6, "costs its number, 1 to 9"),
    "costs as digits": ("131\n191\n111\n", ACROSS, 4, "1 to 9"),
    "decimal commas": ("1;2,5;1,25\n1;9;1\n", ACROSS, 3.75, "1 to 9"),
    "costs and walls": ("1 # 2\n1 inf 1\n1 1 1\n", ACROSS, 7, "walls # inf"),
    "-1 as wall": ("1 -1 2\n1 3 1\n", ACROSS | {"blocked": -1}, 7, "walls -1"),
    "0 as a cost": ("1 0 2\n1 3 1\n", ACROSS | {"blocked": "none"}, 2, "0 to 3"),
    "0 as wall in costs": ("1 0 2\n1 3 1\n", ACROSS | {"blocked": 0}, 7, "walls 0"),
    "marked costs": ("S5G\n.2.\n", {}, 5, "and 1 for . G S"),
    "one bit": (image(PIXELS, mode="1"), DOWN, 6, "the walls are black"),
    "16 bits": (image(PIXELS.astype(np.uint16) * 250 + 300), DOWN, 6, "an image"),
    "white walls": (image(255 - PIXELS), DOWN | {"blocked": "white"}, 6, "walls are white"),
    "nearly black": (image(PIXELS | 7), DOWN, 6, "2 pixels rounded"),
    "transparent": (image(np.dstack([0 * PIXELS, 255 - PIXELS])), DOWN, 6, "transparent"),
    "MovingAI": ("A title\n" + MOVINGAI, DOWN, 6, "line 1 left out"),
    "swamp": (HEADER + "S..\n@@.\nG..\n", DOWN, 6, "G S read as land"),
}


@pytest.mark.parametrize("name", READ)
def test_a_map_is_read_and_the_reading_is_told(write, name):
    content, keys, cost, told = READ[name]
    keys = {"map": write("maze", content), "moves": 4, **keys}
    assert (solve("grid", **keys).cost or math.inf) == cost
    (reading,) = load(**keys).readings
    assert reading.startswith("maze: ") and told in reading


REFUSED = {
    "hex": (MOVINGAI.replace("octile", "hex"), DOWN, "line 1: the map's type is 'hex'"),
    "two heights": ("height 4\n" + MOVINGAI, DOWN, "line 3: the height was given as 4"),
    "blocked with a header": (MOVINGAI, {"blocked": "."}, "is a MovingAI map"),
    "no goal": (MARKS.replace("G", "."), {}, "marks no goal"),
    "two goals": (MARKS.replace("G.", "GG"), {}, "2 cells with G.*problem.goal=1,3"),
    "many dots": (PACMAN.replace(" ", "."), {}, "6 cells with a dot"),
    "count": (MARKS, {"count": 5}, "there is one; the start is S"),
    "unknown symbol": (MARKS.replace("S.", "S?"), {}, r"line 2: '\?'.*problem.blocked"),
    "absent symbol": (MARKS, {"blocked": "X"}, "has no X"),
    "no floor": ("SOO\n##O\nGOO\n", {}, "which of # O is the wall"),
    "short row": (MARKS.replace("###.#", "###."), {}, "line 3: the row has 4 cells"),
    "floor or margin": ("S# \n # \n #G\n".replace("\n", " \n"), {}, "floor or a margin"),
    "floor or gap": ("S #\n\n# G\n", {}, "line 2: the empty line"),
    "floor or separator": ("# # # #\n# S   #\n# # G #\n", {}, "every second column"),
    "wrong size": ("5 6\n" + MARKS, {}, "line 1: .*5 wide and 5 high"),
    "no ends": (ZERO_ONE, {}, r"0 \(problem.blocked=0\) or 1 \(problem.blocked=1\)"),
    "unlike ends": (ZERO_ONE, {"start": "0 0", "goal": "0 1"}, "different values"),
    "off the map": (ZERO_ONE, {"start": "0 0", "goal": "0 3"}, "off the map"),
    "marks tell nothing": ("S 0\n1 G\n", {}, "problem.blocked=0"),
    "0 among costs": ("1 0 2\n1 3 1\n", ACROSS, "cell 1 0.*blocked=0.*blocked=none"),
    "1 among dots": ("S1G\n...\n", {}, "problem.blocked=1"),
    "negative": ("1 1 1\n1 -1 1\n", ACROSS, "line 2: in cell 1 1.*problem.blocked=-1"),
    "codes": ("2 0\n1 3\n", {"blocked": 1}, "2 is neither floor"),
    "absent number": (WEIGHTS, {"blocked": 7}, "must be a number in"),
    "empty cell": ("1,,1\n1,1,1\n", ACROSS, "line 1: a cell is empty"),
    "short matrix row": ("1 2 3\n1 2\n1 2 3\n", ACROSS, "line 2: the row has 2"),
    "nan": ("1 nan 1\n1 1 1\n", ACROSS, "'nan' is no terrain"),
    "thousands": ("1;1,000;1\n1;1;1\n", ACROSS, "ambiguous"),
    "thousands with points": ("1;1.200;1,5\n1;1;1\n", ACROSS, "'1.200' is ambiguous"),
    "damaged first row": ("1,9,#REF!\n1,9,1\n1,1,1\n", ACROSS, "line 1: '#REF!'"),
    "empty last cell": ("1,9,\n1,9,1\n1,1,1\n", ACROSS, "line 2: the row has 3 cells"),
    "walls for blocked": (ZERO_ONE, DOWN | {"walls": 1}, "use problem.blocked"),
    "grey": (image(PIXELS // 2), DOWN, "pixel 0 0 is #7f7f7f"),
    "damaged image": (image(PIXELS)[:45], DOWN, "damaged image"),
    "wide image": (image(np.zeros((1, 8193), np.uint8)), DOWN, "8,192"),
    "wide text": ("." * 8193, DOWN, "8,192"),
    "wide matrix": ("1 " * 8193, DOWN, "8,192"),
    "workbook": (b"PK\3\4\0\0", DOWN, "save the map as CSV"),
    "prose": ("This is not a maze\n", {}, "holds no map"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(write, name):
    content, keys, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause):
        load(map=write("maze", content), **keys)


def test_blocked_needs_a_file():
    with pytest.raises(InputError, match=r"use problem\.walls"):
        load(blocked=1)


def test_the_command_tells_the_reading(write, cli):
    write("m.txt", ZERO_ONE)
    keys = "problem.map=m.txt problem.blocked=1 problem.start=0,0 problem.goal=0,2 problem.moves=4"
    status, printed = cli("solve", "problem=grid", *keys.split())
    assert status == 0 and "m.txt: a matrix, 3 wide and 3 high; walls 1, floor 0" in printed


def test_a_map_without_marks_keeps_its_seeded_queries_and_its_label(write):
    found = load(map=write("a.map", "SS..\nGG.T\n"))
    assert (len(found), found.label) == (10, "grid map=a.map seed=0")
    assert found.content == load(map=write("b.map", "....\n...@\n")).content


def test_the_meaning_of_cells_and_their_costs_tell_instances_apart(write):
    name = write("m.txt", "1 0 2\n1 3 1\n")
    first, second = (load(map=name, blocked=blocked, **ACROSS) for blocked in (0, "none"))
    third = load(map=write("m.txt", "1 0 2\n1 4 1\n"), blocked=0, **ACROSS)
    assert first.label != second.label and first.fingerprint(0) != third.fingerprint(0)
    assert pickle.loads(pickle.dumps(third.make))(third.items[0]).terrain.costs[1, 1] == 4


def test_a_scenario_tells_what_it_leaves_out(write):
    write("a.map", MOVINGAI)
    scenario, terrain = load(file=write("a.scen", f"Queries\nversion 1\n{ROW}"), moves=4).readings
    assert scenario.startswith("a.scen: a MovingAI scenario, 1 query; on a.map")
    assert "nor its lengths" in scenario and "line 1 left out" in scenario
    assert terrain == "a.map: a MovingAI map, 3 wide and 3 high"


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ("version 2\n" + ROW, "only version 1"),
        ("version 1\n0\ta.map\t3\n" + ROW, "line 2: a row has nine fields, not 3"),
        (ROW.replace("\n", "\t1\n"), "not 10"),
        (ROW.replace("\n", "\t1\n").replace("\t", " "), "not 10"),
        ("bucket,map,width,height,start y,start x,goal y,goal x,length\n" + ROW, "this order"),
    ],
)
def test_a_scenario_that_could_be_misread_is_refused(write, scenario, cause):
    with pytest.raises(InputError, match=cause):
        load(file=write("a.scen", scenario), map=write("a.map", MOVINGAI))


def drawn(walls, start, goal, symbols, separator=""):
    rows = np.where(walls, *symbols[:2])
    rows[start[::-1]], rows[goal[::-1]] = symbols[2:]
    return matrix(rows, separator)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), st.integers(2, 7), st.integers(2, 7))
def test_a_random_maze_reads_back_the_same_from_every_format(write, rng, width, height):
    walls = np.array([[rng.random() < 0.4 for _ in range(width)] for _ in range(height)])
    walls = np.pad(walls, 1, constant_values=True)
    start, goal = rng.sample(
        list(itertools.product(range(1, width + 1), range(1, height + 1))), k=2
    )
    walls[start[::-1]] = walls[goal[::-1]] = False
    header = f"type octile\nheight {height + 2}\nwidth {width + 2}\nmap\n"
    marked = [drawn(walls, start, goal, s) for s in ("#.SG", "# AB", "% P.", "█ se")]
    marked += [drawn(walls, start, goal, "#.SG", separator) for separator in ",\t"]
    plain = [header + drawn(walls, start, goal, "@...")]
    for symbols, separator in itertools.product(("1000", "0111"), ("", " ", ",", ", ", ";", "\t")):
        plain.append(drawn(walls, start, goal, symbols, separator))
    pixels = np.where(walls, 0, 255).astype(np.uint8)
    plain += [image(pixels, kind) for kind in ("png", "gif", "bmp", "tiff", "ppm")]
    for content in marked + plain:
        ends = {} if content in marked else {"start": start, "goal": goal}
        problem = load(map=write("maze", content), **ends).problem(0)
        assert (problem.start, problem.goal, problem.terrain.costs) == (start, goal, None)
        assert np.array_equal(problem.terrain.cells == 0, walls)

    costs = np.where(walls, math.inf, [[rng.randint(5, 99) / 4 for _ in row] for row in walls])
    for separator in (" ", ",", ";", "\t"):
        terrain = (
            load(map=write("maze", matrix(costs, separator)), start=start, goal=goal)
            .problem(0)
            .terrain
        )
        assert np.array_equal(terrain.costs, np.where(walls, 0, costs))


@settings(max_examples=400)
@given(
    st.sampled_from([content for content, *_ in READ.values()]),
    st.integers(0, 60),
    st.integers(0, 6),
    st.text("01239 ,;\t\n#.%SGP[]\"'-é٣²x", max_size=4),
    st.sampled_from([{}, DOWN, {"blocked": 1}, {"blocked": "#"}, {"blocked": "none"}]),
)
def test_a_damaged_map_is_read_or_refused(write, content, at, cut, inserted, keys):
    content = content if isinstance(content, bytes) else content.encode()
    name = write("maze", content[:at] + inserted.encode() + content[at + cut :])
    try:
        problem = load(map=name, **keys).problem(0)
    except InputError as error:
        assert len(str(error)) > 10
    else:
        assert not problem.terrain.fault(problem.start)


def as_graph(costs, moves):
    graph = networkx.DiGraph()
    floor = {(x, y) for y, x in np.argwhere(np.isfinite(costs)).tolist()}
    graph.add_nodes_from(sorted(floor))
    for (x, y), dx, dy in itertools.product(floor, (-1, 0, 1), (-1, 0, 1)):
        is_move = 0 < abs(dx) + abs(dy) <= moves // 4
        if is_move and {(x + dx, y + dy), (x + dx, y), (x, y + dy)} <= floor:
            cost = math.hypot(dx, dy) * costs[y + dy, x + dx]
            graph.add_edge((x, y), (x + dx, y + dy), weight=cost)
    return graph


COSTS = {
    "whole": lambda rng: rng.randint(2, 9),
    "tenths": lambda rng: rng.randint(1, 30) / 10,
    "any": lambda rng: rng.uniform(0.01, 2),
    "with 0": lambda rng: rng.choice([0, 1, 5]),
    "huge": lambda rng: rng.choice([1, 3, 10**12 - 1]),
    "large": lambda rng: rng.choice([1, 3, 999_999]),
    "equal": lambda rng: 3,
}


def estimates_for(kind, moves):
    return ["octile", "euclidean"] + ["manhattan"] * (moves == 4) + ["landmarks"] * (kind != "huge")


def random_terrain(write, kind, moves, side):
    rng = random.Random(f"{kind} {moves}")
    cells = [
        math.inf if rng.random() < 0.15 else COSTS[kind](rng) for _ in range(side * side + side)
    ]
    costs = np.array(cells, float).reshape(side, -1)
    keys = {"map": write("t.txt", matrix(costs)), "blocked": "none", "moves": moves}
    return rng, keys, as_graph(costs, moves)


@pytest.mark.xdist_group("terrain")  # or one process would only wait for what the other compiles
@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("kind", COSTS)
def test_every_promised_optimum_is_that_of_networkx(write, fewer_kernels, kind, moves):
    rng, keys, graph = random_terrain(write, kind, moves, side=4)
    names = [*estimates_for(kind, moves), "perfect", "zero"]
    mainland, optimal = sorted(max(networkx.strongly_connected_components(graph), key=len)), set()
    round_off = 0 if moves == 4 and kind not in ("tenths", "any") else 2e-12
    for name in sorted(set(PATH_ALGORITHMS) - {"python"}):
        algorithm = ALGORITHMS[name]
        heuristics = names if "heuristic" in algorithm.settings else [None]
        directions = [None] if algorithm.two_way else ["forward", "backward"]
        for heuristic, direction in itertools.product(heuristics, directions):
            start, goal = rng.sample(mainland, 2)
            query = {"start": start, "goal": goal, "direction": direction, **keys}
            result = solve("grid", name, heuristic, limits={"expanded": 300_000}, **query)
            if not result.solved:
                assert name not in ("astar", "ucs") and not algorithm.two_way
                continue
            walked = networkx.path_weight(graph, result.path, "weight")
            assert result.cost == pytest.approx(walked, rel=1e-13)
            if result.bound == 1:
                optimal.add(name)
                best = networkx.dijkstra_path_length(graph, start, goal)
                assert result.cost == pytest.approx(best, rel=round_off), (name, heuristic, query)
    two_way = {"bidirectional", "bidirectional_astar", "mm"}
    assert optimal >= {"astar", "ucs", "idastar", "branch_and_bound", *two_way}
    assert ("bfs" in optimal) == (kind == "equal" and moves == 4)


@pytest.mark.parametrize("moves", [4, 8])
@pytest.mark.parametrize("kind", COSTS)
def test_the_heuristics_are_consistent_in_both_directions(write, kind, moves):
    rng, keys, graph = random_terrain(write, kind, moves, side=12)
    start, goal = rng.sample(sorted(max(networkx.strongly_connected_components(graph), key=len)), 2)
    keys |= {"start": start, "goal": goal}
    names = estimates_for(kind, moves)
    found, best = audit("grid", names, **keys), networkx.dijkstra_path_length(graph, start, goal)
    assert all(found[name].consistent for name in names)
    for direction in ("forward", "backward"):
        for name in names:
            result = solve("grid", "astar", name, direction=direction, **keys)
            assert result.h_start <= best * (1 + 1e-11) and result.cost == pytest.approx(best)
        perfect = solve("grid", "astar", "perfect", direction=direction, **keys)
        assert perfect.h_start == pytest.approx(best)


def test_landmarks_are_refused_where_round_off_would_make_them_overestimate(write):
    with pytest.raises(InputError, match="would lose precision"):
        solve("grid", "astar", "landmarks", map=write("t.txt", "1 1e12 1\n1 2 1\n"), **ACROSS)


def test_distances_are_priced_at_the_cheapest_cell(write):
    keys = {"map": write("t.txt", "5 7 7 7\n7 7 7 0.5\n"), "start": "0 0", "goal": "3 1"}
    estimates = [solve("grid", "astar", h, **keys).h_start for h in ("octile", "euclidean")]
    assert estimates == pytest.approx([(2 + 2**0.5) / 2, 10**0.5 / 2], rel=1e-5)


def test_a_still_picture_shows_the_costs(write):
    result = solve("grid", map=write("t.txt", "1 7 1\n1 # 1\n1 2 1\n"), trace=True, **ACROSS)
    texts = re.findall(r">([^<]+)</text>", result.picture("t.svg").read_text())
    assert {"cost 1", "cost 2", "cost 7", "the cost of entering the cell"} <= set(texts)


def test_the_page_shades_dear_cells_under_the_search_too(write, page):
    keys = {"map": write("t.txt", "1 1 2 1 1 2\n"), "start": "0 0", "goal": "3 0"}
    page.goto(solve("grid", "ucs", trace=True, **keys).picture("t.html").absolute().as_uri())
    page.keyboard.press("End")
    script = '[...document.getElementById("map").getContext("2d").getImageData(0, 0, 6, 1).data]'
    _, closed, dear_closed, _, land, dear_land = np.reshape(page.evaluate(script), (6, 4)).sum(1)
    assert dear_closed < closed < land and dear_land < land
