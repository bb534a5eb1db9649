"""Every algorithm keeps what it declares, on random graphs and on the faults that others shipped."""

import math

import oracle
import pytest
from conftest import PATH_ALGORITHMS
from oracle import parse

from searchlab import InputError, admissible, consistent, solve
from searchlab.algorithms import ALGORITHMS

BUILT_IN = [name for name in PATH_ALGORITHMS if name != "python"]
VARIANTS = [
    *((name, {}) for name in BUILT_IN),
    *((name, {"tree": True}) for name in BUILT_IN if "tree" in ALGORITHMS[name].options),
    *((name, {"w": w}) for name in BUILT_IN if "w" in ALGORITHMS[name].settings for w in (0, 2.5)),
    *((name, {"direction": "backward"}) for name in BUILT_IN if not ALGORITHMS[name].two_way),
    *(
        ("astar", {"w": w, "weighting": weighting, "reopen": reopen})
        for w in (1, 2)
        for weighting in ("constant", "inverse_depth", "pohl", "xdp", "xup", "pwxd", "pwxu")
        for reopen in ("always", "never", "propagate")
    ),
    ("beam", {"width": 1}),
    ("staged", {"capacity": 5, "keep": 2}),
]


def declared_heuristic(problem, seed):
    """Admissible towards either end, and for odd seeds consistent."""
    tables = {
        problem.goal: oracle.admissible_estimates(
            problem.distances_from(problem.goal, True), seed, seed % 2
        ),
        problem.start: oracle.admissible_estimates(
            problem.distances_from(problem.start), seed, seed % 2
        ),
    }
    return (consistent if seed % 2 else admissible)(lambda state, goal: tables[goal][state])


CASES = [
    (
        problem := oracle.random_graph(seed // 2),
        declared_heuristic(problem, seed),
        problem.distances_from(0)[8],
        problem.networkx(),
    )
    for seed in range(160)
]


@pytest.mark.parametrize(("name", "keys"), VARIANTS, ids=str)
def test_on_random_graphs(name, keys, pytestconfig):
    is_full = not keys or pytestconfig.getoption("thorough")
    for problem, h, optimum, graph in CASES if is_full else CASES[:30]:
        result = solve(graph, name, h, start=0, goal=8, **keys)
        twin = solve(problem, name, h, **keys)
        if result.solved:
            assert result.cost == pytest.approx(problem.cost_of(result.path))
            assert result.optimal_cost == pytest.approx(optimum) == twin.optimal_cost
            assert result.bound is None or result.cost <= result.bound * optimum + 1e-9
            assert twin.bound is None or twin.cost <= twin.bound * optimum + 1e-9
        elif result.status == "unsolvable":
            assert optimum == math.inf
        else:
            assert result.status == "gave_up" and not ALGORITHMS[name].complete
        assert twin.status == result.status or not ALGORITHMS[name].complete


def test_the_random_graphs_have_every_kind_of_case():
    assert 20 < sum(optimum == math.inf for _, _, optimum, _ in CASES) < 80
    assert sum(solve(problem, heuristic=h, w=3).reopened for problem, h, _, _ in CASES) > 0


@pytest.mark.parametrize(
    ("name", "keys", "bound"),
    [
        ("astar", {"w": 0.5}, 1), ("astar", {"w": 2}, 2), ("astar", {"w": 2, "reopen": "never"}, 2),
        ("astar", {"w": 2, "reopen": "never", "heuristic": "pdb"}, None),
        ("astar", {"w": 2, "reopen": "propagate", "heuristic": "pdb"}, 2),
        ("astar", {"w": 2, "weighting": "pohl"}, 2), ("astar", {"w": 2, "weighting": "pohl", "reopen": "never"}, None),
        ("astar", {"w": 2, "weighting": "xup", "reopen": "never"}, 2), ("astar", {"heuristic": "2*manhattan"}, None),
        ("astar", {"heuristic": "0.5*manhattan+0.5*misplaced"}, 1), ("astar", {"heuristic": lambda s, g: 0}, None),
        ("bfs", {}, 1), ("bfs", {"costs": "tile"}, None), ("iddfs", {}, 1), ("ucs", {"costs": "tile"}, 1),
        ("idastar", {"w": 3}, 3), ("idastar", {"bound": 9, "costs": "tile"}, None), ("greedy", {}, None),
        ("dfs", {}, None), ("mm", {}, 1), ("bidirectional", {}, 1), ("bidirectional_astar", {"w": 2}, 2),
        ("branch_and_bound", {}, 1), ("beam", {}, None), ("staged", {}, None),
        ("rbfs", {"w": 3}, 3), ("rbfs", {"bound": 9, "costs": "tile"}, None), ("nbs", {"heuristic": "pdb"}, 1),
        ("bae", {}, 1), ("bae", {"heuristic": "pdb"}, None),
    ],
)  # fmt: skip
def test_bound(name, keys, bound, fewer_kernels):
    assert solve("tiles", name, start="1 2 0 3 4 5 6 7 8", **keys).bound == bound


@pytest.mark.parametrize(("name", "keys"), [("nbs", {}), ("bae", {}), ("rbfs", {}), ("rbfs", {"w": 2})], ids=str)  # fmt: skip
def test_on_whole_small_spaces(name, keys, pytestconfig):
    board, stack = tuple(range(6)), tuple(range(1, 7))
    flips = oracle.Arcs([])
    flips.successors = lambda cakes: [(n, cakes[n - 1 :: -1] + cakes[n:], 1) for n in range(2, 7)]
    for kind, own, goal, space, size in (
        ("tiles", {"size": "2x3"}, board, oracle.Puzzle(board, board, 3), 360),
        *[("pancake", {}, stack, flips, 720)] * pytestconfig.getoption("thorough"),
    ):
        distances = oracle.steps_from(space, goal)
        assert len(distances) == size
        for start, optimum in distances.items():
            result = solve(kind, name, start=" ".join(map(str, start)), **own, **keys)
            assert result.bound == keys.get("w", 1)
            assert result.lower_bound <= optimum <= result.cost <= result.bound * optimum


@pytest.mark.parametrize("name", [n for n in BUILT_IN if "bound" in ALGORITHMS[n].options])
def test_a_depth_bound_hides_nothing_within_it(name):
    for problem, _, _, _ in CASES[::2]:
        fewest = oracle.steps_from(problem, 0).get(8, math.inf)
        for bound in range(5):
            result = solve(problem, name, bound=bound)
            assert result.solved == (fewest <= bound)
            if result.solved:
                assert result.length <= bound
            else:
                assert result.status == "gave_up" or fewest == math.inf


@pytest.mark.parametrize("seed", range(0, 240, 3))
def test_theorems_of_astar(seed):
    problem = oracle.random_graph(seed, nodes=14, density=3)
    from_start, to_goal = problem.distances_from(0), problem.distances_from(13, backward=True)
    if (optimum := from_start[13]) == math.inf:
        assert solve(problem).status == "unsolvable"
        return
    problem.h = oracle.admissible_estimates(to_goal, seed)
    result = solve(problem, trace=2000)
    trace, expanded = result.trace, {int(node) for node in result.trace["node"][:-1]}
    assert result.cost == pytest.approx(optimum)
    assert trace["f"].max() <= optimum + 1e-9
    for nodes, fs in zip(trace["open"][:-1], trace["open_f"][:-1], strict=True):
        entries = list(zip(map(int, nodes), fs, strict=True))
        assert any(
            from_start[n] + to_goal[n] <= optimum + 1e-9 and f <= optimum + 1e-9 for n, f in entries
        )
        assert {n for n, f in entries if f < optimum - 1e-9} <= expanded

    if all(h > 0 for node, h in to_goal.items() if node != 13):
        strong = {node: h or min(to_goal[node], 1) / 2 for node, h in problem.h.items()}
        sets = []
        for problem.h in (strong, {node: h / 2 for node, h in strong.items()}):
            sets.append(set(solve(problem, trace=2000).trace["node"]))
        assert sets[0] <= sets[1]

    problem.h = oracle.admissible_estimates(to_goal, seed, consistent=True)
    result = solve(problem, trace=2000)
    assert list(result.trace["g"]) == pytest.approx(
        [from_start[int(n)] for n in result.trace["node"]]
    )
    assert result.reopened == 0 and (result.trace["f"].diff()[1:] > -1e-9).all()
    assert result.expanded_until_last_jump == sum(
        from_start[n] + problem.h[n] < optimum - 1e-9 for n in from_start
    )


OPTIMAL = [
    "astar",
    "ucs",
    "idastar",
    "branch_and_bound",
    "bidirectional",
    "bidirectional_astar",
    "mm",
    "focal",
    "ees",
    "dps",
    "awastar",
    "arastar",
    "rbfs",
    "nbs",
    "bae",
]


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize(
    ("problem", "cost"),
    [
        pytest.param(parse("S>A 5, S>B 2, B>A 1, A>G 6", B=7), 9, id="inconsistent h"),
        pytest.param(parse("S>A 7, S>B 1, B>A 2, A>G 1"), 4, id="a cheaper way to an open node"),
        pytest.param(parse("S>G 9, S>A 2, A>G 2"), 4, id="a goal past the bound"),
        pytest.param(parse("S>M 5, M>G 5, S>A 3, A>B 3, B>G 3"), 9, id="the first meeting"),
        pytest.param(parse("S>A 0, A>S 0, A>B 0, B>A 0, B>S 0, B>G 2"), 2, id="zero-cost cycles"),
        pytest.param(parse("S>G 8, S>G 3, S>G 5"), 3, id="parallel arcs"),
        pytest.param(oracle.Arcs([("S", "A", 1)], goal="S"), 0, id="start is goal"),
        pytest.param(
            oracle.Arcs(
                [("S", (odd := object()), 1), ("S", (1,), 1), (odd, "G", 1), ((1,), "G", 1)]
            ),
            2,
            id="unordered states",
        ),
    ],
)
def test_faults_that_others_shipped(name, problem, cost):
    ends = {"start": problem.start, "goal": problem.goal}
    forward = lambda state, goal: problem.heuristic(state) if goal == "G" else 0  # noqa: E731
    is_optimal = name in OPTIMAL and not (name == "bae" and problem.h)  # it needs a consistent h
    for result in (solve(problem, name), solve(problem.networkx(), name, forward, **ends)):
        assert result.solved and result.optimal_cost == cost
        assert result.cost == cost or (not is_optimal and result.cost > cost)


def test_what_becomes_of_a_closed_node():
    problem = parse("S>A 5, S>B 2, B>A 1, A>C 1, C>G 7", B=7)
    outcomes = {
        how: (r.cost, r.expanded, r.reopened)
        for how in ("always", "never", "propagate")
        if (r := solve(problem, reopen=how))
    }
    assert outcomes == {"always": (11, 6, 2), "never": (13, 4, 0), "propagate": (11, 4, 0)}


@pytest.mark.parametrize("order", [1, -1])
def test_bounded_dfs_finds_the_shallow_way(order):
    arcs = parse("S>A, A>B, B>C, S>D, D>C, C>E, E>G").arcs[::order]
    assert solve(oracle.Arcs(arcs), "dfs", bound=4).length == 4


@pytest.mark.parametrize("cost", [-4, math.nan, math.inf])
def test_bad_costs_are_refused(cost):
    problem = oracle.Arcs([("S", "G", 2), ("S", "A", 1), ("A", "G", cost)])
    with pytest.raises(InputError, match="from 'A' to 'G'"):
        solve(problem.networkx(), start="S", goal="G")
    with pytest.raises(ValueError, match="in 'A' costs"):
        solve(problem)


def test_incomplete_methods_give_up_once_they_drop_a_node():
    trap = parse("S>A, S>B, A>C, A>D, C>E, C>F, B>G", B=5, S=1)
    assert solve(trap, "hill_climbing").status == solve(trap, "beam", width=1).status == "gave_up"
    assert solve(trap, "staged", capacity=5, keep=1).status == "gave_up"
    assert solve(trap, "beam", width=3).solved and solve(trap, "staged").solved
    assert solve(parse("S>A, G>A"), "beam").status == "unsolvable"


def test_hill_climbing_crosses_a_plateau_only_so_far():
    plateau = parse("S>A, A>B, B>G", S=1, A=1, B=1)
    assert [solve(plateau, "hill_climbing", sideways=n).solved for n in (0, 1, 2)] == [
        False,
        False,
        True,
    ]


def test_staged_search_stays_within_its_capacity():
    result = solve("tiles", "staged", depth=24, capacity=300, keep=40)
    assert result.solved and result.iterations > 1 and 300 <= result.peak_stored <= 303


def test_mm_meets_in_the_middle():
    for instance in range(1, 6):
        result = solve("tiles", "mm", depth=14, instance=instance, trace=2000)
        assert result.length == 14 and result.trace["g"].max() <= 7
        assert result.meeting in [
            "/".join(" ".join(map(str, b[n : n + 3])) for n in (0, 3, 6)) for b in result.path
        ]


@pytest.mark.parametrize(
    ("weighting", "formula"),
    [
        ("constant", lambda g, h, d: g + 2 * h),
        ("inverse_depth", lambda g, h, d: g + max(1, 2 * 3 / (3 + d)) * h),
        ("pohl", lambda g, h, d: g + (1 + max(0, 1 - d / 3)) * h),
        ("xdp", lambda g, h, d: (g + 3 * h + math.sqrt((g - h) ** 2 + 8 * g * h)) / 4),
        ("xup", lambda g, h, d: (g + h + math.sqrt((g + h) ** 2 + 8 * h * h)) / 4),
        ("pwxd", lambda g, h, d: g + h if g < h else (g + 3 * h) / 2),
        ("pwxu", lambda g, h, d: g / 3 + h if g < 3 * h else (g + h) / 2),
        (lambda g, h, depth, w: w * g + h + depth, lambda g, h, d: 2 * g + h + d),
        (
            lambda g, h, depth, w: sum({"a": g, "b": h, "c": str(w)}[key] for key in "ab"),
            lambda g, h, d: g + h,
        ),
    ],
)
def test_weightings_follow_their_formulas(weighting, formula):
    trace = solve("grid", w=2, weighting=weighting, horizon=3, size=20, trace=True).trace
    assert len(trace) > 4
    assert list(trace["f"]) == pytest.approx(
        list(map(formula, trace["g"], trace["h"], trace["depth"], strict=True))
    )
