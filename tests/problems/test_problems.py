"""The domains: their rules, their instances, and public data."""

import csv
import itertools

import networkx
import numpy as np
import oracle
import pytest
from scipy.sparse import csgraph

import searchlab
from searchlab import InputError, solve
from searchlab.problems.tiles.generate import SURE_DEPTH


def test_parity_on_even_widths():
    assert solve("tiles", start="1 0 3 2", goal="1 2 3 0").length == 1
    result = solve("tiles", "idastar", start="1 0 2 3", goal="1 2 3 0")
    assert (result.status, result.expanded) == ("unsolvable", 0)


@pytest.mark.parametrize(("size", "columns"), [("2x3", 3), ("3x2", 2)])
def test_every_small_board_against_brute_force(size, columns):
    goal = (3, 1, 0, 5, 2, 4)
    distances = oracle.steps_from(oracle.Puzzle(None, goal, columns), goal)
    for board in itertools.permutations(range(6)):
        assert solve("tiles", "idastar", size=size, start=board, goal=goal).length == distances.get(
            board
        )


@pytest.mark.parametrize(
    ("size", "depth"), [(3, 0), (3, 31), ("2x3", 21), ("3x4", 25), (4, 30), (5, 24)]
)
def test_instances_of_an_exact_depth(size, depth):
    for instance in (1, 2, 3):
        assert solve("tiles", size=size, depth=depth, instance=instance).length == depth


@pytest.mark.parametrize("problem", ["tiles", "grid", "pancake"])
def test_seeded_instances_depend_on_seed_and_id_alone(problem):
    def start(**keys):
        return solve(problem, "greedy", **keys).path[0]

    assert start(seed=0, instance=3, count=5) == start(seed=0, instance=3, count=500)
    assert len({start(seed=seed, instance=n) for seed in (0, 1) for n in (1, 2)}) == 4


def test_seeded_instances_stay_as_they_are():
    """Stored rows name them by seed alone."""
    starts = [solve(problem, "greedy").path[0] for problem in ("tiles", "grid", "pancake")]
    assert starts == [(6, 0, 2, 8, 7, 4, 5, 3, 1), (44, 10), (3, 4, 7, 5, 6, 10, 8, 9, 1, 2)]


def test_sixty_pancakes():
    result = solve("pancake", "idastar", w=1.1, size=60)
    stack = list(result.path[0])
    for count in result.solution:
        stack[:count] = stack[count - 1 :: -1]
    assert stack == list(range(1, 61)) and result.h_start <= result.length <= 1.1 * (
        result.h_start + 3
    )


def test_thirty_two_queens():
    columns = solve("queens", "backjump", "diagonal", size=32).solution
    for slope in (0, 1, -1):
        assert len({column + slope * row for row, column in enumerate(columns)}) == 32


def test_corners_are_not_cut(write):
    ends = {"start": "0 0", "goal": "1 1"}
    assert solve("grid", map=write("a.map", ".#\n.."), **ends).cost == 2
    assert solve("grid", map=write("b.map", ".#\n#."), **ends).status == "unsolvable"
    with pytest.raises(InputError, match="1 0 is a wall"):
        solve("grid", map="a.map", start="1 0", goal="1 0")


def test_water_is_crossed_but_not_entered(write):
    write("a.map", ".SWW\n.GWW")
    assert [
        solve("grid", map="a.map", start=a, goal=b).cost
        for a, b in (("0 0", "1 0"), ("2 0", "3 0"), ("1 0", "2 0"))
    ] == [1, 1, None]


def test_a_query_leaves_nothing_for_the_next():
    rows = [
        solve("grid", size=200, instance=n, limits={"expanded": limit}).row()
        for n, limit in ((1, None), (2, 50), (1, None))
    ]
    for row in rows:
        del row["seconds"], row["cpu_seconds"], row["setup_seconds"], row["finished_at"]
    assert rows[0] == rows[2]


@pytest.mark.slow
def test_every_movingai_scenario(data, here):
    scenarios = sorted((data / "movingai").glob("*.scen"))
    rows = searchlab.run(
        f"problem.file={','.join(map(str, scenarios))}", "problem=grid", "name=all"
    )
    assert len(rows) == sum(len(path.read_text().strip().splitlines()) - 1 for path in scenarios)
    agrees = ((rows["cost"] - rows["published_cost"]).abs() < 0.0051) | (
        (rows["status"] == "unsolvable") & (rows["published_cost"] == 0)
    )
    assert rows[~agrees]["problem"].str.contains("battleground").all() and (~agrees).sum() <= 70
    assert (rows[rows["problem"].str.contains("brc997d")]["status"] == "unsolvable").sum() == 10
    assert rows["is_optimal"].dropna().all() and not rows["reopened"].any()


def real_graphs(data):
    rome = networkx.MultiDiGraph()
    lines = (
        line.split()
        for line in (data / "graphs/rome99.gr").read_text().splitlines()
        if line.startswith("a")
    )
    rome.add_weighted_edges_from((tail, head, float(cost)) for _, tail, head, cost in lines)
    yield rome, {"file": data / "graphs/rome99.gr"}, ["zero", "landmarks"]
    streets, piedmont = (
        networkx.read_graphml(data / "graphs/piedmont.graphml"),
        networkx.MultiDiGraph(),
    )
    piedmont.add_weighted_edges_from(
        (a, b, float(d["length"])) for a, b, d in streets.edges(data=True)
    )
    yield piedmont, {"file": data / "graphs/piedmont.graphml"}, ["straight_line", "landmarks"]
    tube = networkx.MultiGraph()
    links = csv.DictReader((data / "graphs/london.connections.csv").read_text().splitlines())
    tube.add_weighted_edges_from(
        (row["station1"], row["station2"], float(row["time"])) for row in links
    )
    keys = {
        "file": data / "graphs/london.connections.csv",
        "coordinates": data / "graphs/london.stations.csv",
    }
    yield tube.to_directed(), keys, ["straight_line", "perfect"]


def test_real_graphs_against_scipy(data):
    for graph, keys, heuristics in real_graphs(data):
        names = list(graph)
        distances = networkx.to_numpy_array(graph, multigraph_weight=min, nonedge=np.inf)
        pairs = np.random.default_rng(0).integers(len(names), size=(60, 2))
        expected = csgraph.dijkstra(
            csgraph.csgraph_from_dense(distances, null_value=np.inf), indices=pairs[:, 0]
        )
        for row, (start, goal) in zip(expected, pairs, strict=True):
            for algorithm, heuristic in itertools.product(("astar", "mm"), heuristics):
                result = solve(
                    "graph", algorithm, heuristic, start=names[start], goal=names[goal], **keys
                )
                assert (result.cost if result.solved else np.inf) == pytest.approx(
                    row[goal], rel=1e-12
                )
                assert result.reopened in (0, None) or algorithm == "mm"
                assert (
                    heuristic == "zero"
                    or result.h_start > 0
                    or start == goal
                    or row[goal] == np.inf
                    or algorithm == "mm"
                )


@pytest.mark.parametrize("size", ["2x2", "2x3", "3x2", "2x4", "3x3"])
def test_the_depths_that_a_plan_does_not_check_exist_for_every_goal(size):
    cells = int(size[0]) * int(size[2])
    for blank in range(cells // 2 + 1):  # the other places are their mirror images
        goal = (*range(1, blank + 1), 0, *range(blank + 1, cells))
        depth = SURE_DEPTH[cells]
        assert solve("tiles", size=size, goal=goal, depth=depth, reference_seconds=0).cost == depth
