"""Every algorithm, with every problem and heuristic that fit. A new one is covered by itself."""

import itertools

import pytest
from conftest import ROOT
from oracle import Maze, Puzzle

from searchlab import InputError, presets, solve
from searchlab.algorithms import ALGORITHMS
from searchlab.engine.problem_type import ProblemType
from searchlab.problems import DOMAINS
from searchlab.problems.games.tree import TreeProblem

ROWS = ["..#.", "....", ".#.."]
RECTANGLE = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 3 0\n4 0 4"
WIDE = (5, *range(1, 5), 6, 0, *range(7, 25))


def value_of_tree(branching, depth):
    """By plain recursion over the leaves of the first random game tree."""
    tree = TreeProblem(branching, depth, "random", seed=0, number=1)

    def value(moves):
        if len(moves) == depth:
            return int(tree.encode(moves)[-1])
        best = min if len(moves) % 2 else max
        return best(value((*moves, move + 1)) for move in range(branching))

    return value(())


# Each kind's instances: the preset, its keys, the optimum or a game's value, and an independent model to replay on.
SAMPLES = {
    "tiles": [
        (
            "tiles",
            {"start": "2 8 3 1 6 4 7 0 5", "goal": "1 2 3 8 0 4 7 6 5"},
            5,
            Puzzle((2, 8, 3, 1, 6, 4, 7, 0, 5), (1, 2, 3, 8, 0, 4, 7, 6, 5), 3),
        ),
        (
            "tiles",
            {"start": "1 2 5/3 0 4", "costs": "tile"},
            12,
            Puzzle((1, 2, 5, 3, 0, 4), tuple(range(6)), 3, True),
        ),
        ("tiles", {"start": "1 2 5/3 0 4", "costs": "inverse"}, 1 / 4 + 1 / 5 + 1 / 2 + 1, None),
        ("tiles", {"start": "1 2 5/3 0 4", "costs": "sqrt"}, 2 + 5**0.5 + 2**0.5 + 1, None),
        ("tiles", {"start": WIDE}, 2, Puzzle(WIDE, tuple(range(25)), 5)),
    ],
    "grid": [
        (
            "grid",
            {"map": "a.map", "start": "0 0", "goal": "3 0"},
            3 + 2**0.5,
            Maze(ROWS, (0, 0), (3, 0)),
        ),
        (
            "grid",
            {"map": "a.map", "start": "0 0", "goal": "3 0", "moves": 4},
            5,
            Maze(ROWS, (0, 0), (3, 0), 4),
        ),
    ],
    "graph": [
        ("romania", {}, 418, None),
        (
            "graph",
            {"file": "e.csv", "coordinates": "c.csv", "start": "a", "goal": "c", "directed": True},
            0.5,
            None,
        ),
    ],
    "pancake": [
        ("pancake", {"start": "3 1 4 2 5"}, 4, None),
        ("pancake", {"start": "3 1 2", "costs": "heavy"}, 5, None),
    ],
    "hanoi": [("hanoi", {"size": 2, "pegs": 3}, 3, None)],
    "tsp": [("tsp", {"file": "t.tsp"}, 14, None)],
    "pddl": [("couriers", {"instance": "p01"}, 2 + 1 + 2 + 0 + 2 + 1 + 2 + 5 + 1, None)],
    "queens": [("queens", {"size": 5}, 5, None)],
    "python": [
        (f"{ROOT}/examples/missionaries.py:River", {}, 11, None),
        (f"{ROOT}/examples/matrices.py:Chain", {}, 7500, None),
        (f"{ROOT}/examples/nim.py:Nim", {"args": {"sticks": 9}}, -1, None),
    ],
    "andor": [("andor", {"file": "r.csv"}, 5, None)],
    "tictactoe": [("tictactoe", {"start": "XO./.../..."}, 1, None)],
    "game_tree": [("game_tree", {"depth": 3, "branching": 4}, value_of_tree(4, 3), None)],
}
# On these, every algorithm runs as machine code.
ALWAYS_COMPILED = {"graph", "andor", "tictactoe", "game_tree"}
SLOW_TO_BUILD = {("pdb", 25), ("pdb_large", 25)}


def test_every_domain_and_algorithm_has_its_sample_and_its_yaml():
    assert set(SAMPLES) == set(DOMAINS) <= set(presets.names("problem"))
    assert sorted([*ALGORITHMS, "dijkstra"]) == presets.names("algorithm")
    for name, algorithm in ALGORITHMS.items():
        assert set(presets.preset("algorithm", name)) == {"name", *algorithm.options}


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name != "command"])
@pytest.mark.parametrize("kind", DOMAINS)
def test_it_solves_and_keeps_its_bound(write, request, kind, name):
    if kind not in ALWAYS_COMPILED:
        request.getfixturevalue("fewer_kernels")
    write("a.map", "\n".join(ROWS))
    write("e.csv", "from,to,cost\na,b,0.2\nb,c,0.3\na,c,0.9\nc,a,0.4")
    write("c.csv", "node,x,y\na,0,0\nb,10,5\nc,20,0")
    write("t.tsp", RECTANGLE)
    write("r.csv", "problem,parts,cost\na,b c,1\na,d,9\nb,c,2\nc,d,1")
    algorithm, ran = ALGORITHMS[name], 0
    heuristics = DOMAINS[kind].problem.heuristics if "heuristic" in algorithm.settings else [None]
    directions = [None] if algorithm.two_way else ["forward", "backward"]
    for (preset, keys, optimum, model), heuristic, direction in itertools.product(
        SAMPLES[kind], heuristics, directions
    ):
        if (heuristic, len(keys.get("start", ()))) in SLOW_TO_BUILD:
            continue
        options = {"target": f"{ROOT}/examples/algorithm.py:rbfs"} if name == "python" else {}
        if kind == "tiles" and "bound" in algorithm.options:
            options["bound"] = 8
        try:
            result = solve(
                preset,
                name,
                heuristic,
                direction=direction,
                limits={"expanded": 20_000},
                trace=5,
                **keys,
                **options,
            )
        except InputError as error:
            assert "does not fit" in str(error)
            continue
        ran += 1
        assert 1 <= len(result.trace) <= 5
        if not result.solved:
            is_misled = kind == "tiles" and heuristic in ("zero", "sequence")
            if result.status == "node_limit":
                assert name == "backtrack_graph" or is_misled
            else:
                assert result.status == "gave_up" and not algorithm.complete
            continue
        if algorithm.problem_type is ProblemType.GAME:
            assert result.value == optimum
            assert result.cost is result.optimal_cost is None
            continue
        assert result.optimal_cost == pytest.approx(optimum)
        assert optimum - 1e-9 <= result.cost <= (result.bound or 1e9) * optimum + 1e-9
        assert len(result.path) == result.length + 1 or algorithm.problem_type is ProblemType.AND_OR
        assert result.generated >= result.length or algorithm.jumps
        if model:
            state, cost = model.start, 0
            for action in result.solution:
                state, step = next(
                    (child, c) for a, child, c in model.successors(state) if a == action
                )
                cost += step
            assert model.is_goal(state) and result.cost == pytest.approx(float(cost))
    fits = kind == "python" or algorithm.problem_type is DOMAINS[kind].problem.problem_type
    fits &= not algorithm.jumps or kind == "grid"
    assert bool(ran) == (fits and not (kind in ("queens", "tsp", "pddl") and algorithm.two_way))
