"""Paths and counters equal those of plain textbook implementations, ties and all."""

import random

import oracle
import pytest

from searchlab import compiled, solve

TIES = ["low_h", "shallow", "fifo", "lifo"]


def seen(result):
    return result.path, result.expanded, result.generated, result.reopened, result.peak_open


def scrambled(columns, cells, steps, seed, tile_costs=False):
    rng = random.Random(seed)
    goal = tuple(rng.sample(range(cells), cells))
    puzzle = oracle.Puzzle(goal, goal, columns, tile_costs)
    for _ in range(steps):
        puzzle.start = rng.choice(list(puzzle.successors(puzzle.start)))[1]
    return puzzle, {"start": puzzle.start, "goal": goal, "size": f"{cells // columns}x{columns}"}


SHAPES = [(2, 4), (3, 6), (2, 8), (3, 9), (4, 12), (3, 15), (4, 16), (8, 16), (5, 20), (5, 25)]


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize("w", [1, 1.1, pytest.param(3, marks=pytest.mark.thorough)])
def test_astar_on_tiles(ties, w):
    for seed, (columns, cells) in enumerate(SHAPES):
        puzzle, keys = scrambled(columns, cells, 40, seed)
        expected = oracle.best_first(puzzle, w, ties)
        assert seen(solve("tiles", w=w, ties=ties, **keys)) == expected
        assert seen(solve(puzzle, w=w, ties=ties)) == expected


@pytest.mark.parametrize("w", [0, 0.5, 1, 1.37, 4])
def test_idastar_on_tiles(w):
    for seed, (columns, cells) in enumerate(SHAPES * 2):
        puzzle, keys = scrambled(columns, cells, 14 if w < 1 else 50, seed)
        result = solve("tiles", "idastar", w=w, **keys)
        found = result.path, result.expanded, result.generated, result.iterations
        assert found == oracle.idastar(puzzle, w)


@pytest.mark.parametrize("w", [1, 1.3, 2])
def test_counting_in_blocks_changes_no_counter(w):
    """A sum that is Manhattan distance in all but name is walked a node at a time."""

    for limit in (None, 123_456):
        keys = {"instance": 79 if w == 1 else 3, "limits": {"expanded": limit}, "w": w}
        blocks, walked = (
            solve("korf100", "idastar", **keys),
            solve("korf100", "idastar", f"manhattan+{__file__}:nothing", **keys),
        )
        for name in ("status", "solution", "expanded", "generated", "iterations", "peak_stored"):
            assert getattr(blocks, name) == getattr(walked, name)


@compiled
def nothing(state, goal):
    return 0


@pytest.mark.parametrize("ties", TIES)
@pytest.mark.parametrize(
    ("w", "reopen"), [(1, "always"), (0, "always"), (1.5, "always"), (3, "always"), (3, "never")]
)
def test_astar_on_grids(write, ties, w, reopen):
    for seed in range(6):
        rng = random.Random(seed)
        width = rng.choice([16, 23])
        rows = ["".join(rng.choices(".#", [seed + 2, 1], k=width)) for _ in range(19)]
        maze = oracle.Maze(rows, None, None, moves=4 if seed == 5 else 8)
        maze.start, maze.goal = min(maze.free), max(maze.free)
        keys = {
            "map": write(f"{seed}.map", "\n".join(rows)),
            "start": maze.start,
            "goal": maze.goal,
            "moves": maze.moves,
        }
        result = solve("grid", w=w, ties=ties, reopen=reopen, **keys)
        assert seen(result) == oracle.best_first(maze, w, ties, reopen == "always")


@pytest.mark.parametrize("ties", TIES)
def test_best_first_on_graphs(ties):
    for seed in range(120):
        problem = oracle.random_graph(seed, nodes=60)
        if seed % 5 == 0:  # priorities far outside the calendar's ring
            problem.arcs = [
                (tail, head, cost * 64 ** (n % 3))
                for n, (tail, head, cost) in enumerate(problem.arcs)
            ]
        rng = random.Random(seed)
        problem.h = {node: rng.choice([-3, 0, 1, 2, 5, 4000]) for node in range(60)}
        graph = (
            problem.networkx(),
            {"start": 0, "goal": 59, "heuristic": lambda node, _, h=problem.h: h[node]},
        )
        for instance, keys in (graph, (problem, {})):
            assert seen(solve(instance, w=2, ties=ties, **keys)) == oracle.best_first(
                problem, 2, ties
            )
            assert seen(solve(instance, ties=ties, reopen="never", **keys)) == oracle.best_first(
                problem, 1, ties, False
            )
            assert seen(solve(instance, "greedy", ties=ties, **keys)) == oracle.best_first(
                problem, 1, ties, per_g=0
            )


def test_idastar_on_graphs():
    for seed in range(100):
        problem = oracle.random_graph(seed)
        result = solve(problem.networkx(), "idastar", start=0, goal=8)
        found = result.path, result.expanded, result.generated, result.iterations
        assert found == oracle.idastar(problem, ancestors=True)


@pytest.mark.parametrize("algorithm", ["astar", "idastar", "bidirectional"])
def test_tenths_tie_as_whole_numbers_do(algorithm):
    for seed in range(1, 80, 4):
        whole = oracle.random_graph(seed, nodes=12)
        tenths = oracle.Arcs(
            [(tail, head, cost / 10) for tail, head, cost in whole.arcs], start=0, goal=11
        )
        a, b = (
            solve(problem.networkx(), algorithm, start=0, goal=11) for problem in (whole, tenths)
        )
        assert (a.path, a.expanded, a.iterations, a.cost and a.cost / 10) == (
            b.path,
            b.expanded,
            b.iterations,
            b.cost,
        )


def test_round_off_reopens_nothing_and_adds_no_iteration():
    problem = oracle.parse("S>A 0.1, A>B 0.2, S>C 0.3, C>B 0, B>G 1", C=1.1)
    assert solve(problem).reopened == 0
    assert solve(oracle.parse("S>A 0.1, A>G 0.2", S=0.3, A=0.2), "idastar").iterations == 1


def test_blind_searches_count_as_documented():
    tree = oracle.parse("S>A, S>B, A>C, A>D, B>G, B>E")
    counts = {
        name: (r.expanded, r.generated)
        for name in ("bfs", "dfs", "ucs", "iddfs", "backtrack")
        if (r := solve(tree, name))
    }
    assert counts == {
        "bfs": (3, 6),
        "dfs": (5, 6),
        "ucs": (6, 6),
        "iddfs": (4, 7),
        "backtrack": (5, 5),
    }
