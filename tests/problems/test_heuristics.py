"""What a heuristic promises holds on a whole space."""

import collections
import itertools

import numpy as np
import oracle
import pytest
from conftest import ROOT

from searchlab import presets, problems, solve
from searchlab.engine.nodes.distances import DistanceTable
from searchlab.problems import heuristics
from searchlab.problems.perfect import true_distances
from searchlab.problems.tiles import pattern_tables, patterns

SPACES = [
    ("tiles", {"size": 3}), ("tiles", {"goal": "1 2 3 8 0 4 7 6 5"}), ("tiles", {"goal": "1 0 2 3 4 5 6 7 8"}),
    ("tiles", {"goal": "1 2 3 4 5 6 7 8 0", "costs": "tile"}), ("tiles", {"size": "2x4"}),
    ("tiles", {"goal": "3 1/5 0/2 4"}), ("tiles", {"size": 2}), ("pancake", {"goal": "3 1 2 7 6 5 4"}),
    ("grid", {"size": 40, "walls": 0.3}), ("grid", {"size": "20x32", "moves": 4}), ("romania", {}),
    ("graph", {"file": "e.csv", "directed": True, "coordinates": "c.csv"}), ("queens", {"size": 6}),
    ("python", {"target": f"{ROOT}/examples/missionaries.py:River"}),
]  # fmt: skip


def instance(preset, **keys):
    return problems.load(presets.preset("problem", preset) | keys).problem(0)


@pytest.mark.parametrize(("preset", "keys"), SPACES, ids=lambda value: str(value)[-40:])
def test_promises(write, preset, keys):
    rng = np.random.default_rng(1)
    write(
        "e.csv",
        "\n".join(
            f"{a},{b},{rng.random()}"
            for a, b in [*rng.integers(80, size=(170, 2)), *zip(range(80), range(80), strict=True)]
        ),
    )
    write("c.csv", "\n".join(f"{n},{rng.random()},{rng.random()}" for n in range(80)))
    problem = instance(preset, **keys)
    table = true_distances(problem)
    rows = table.rows()
    arcs = DistanceTable(problem.space(None), table.index, table.states, table.distances).arcs(rows)
    arcs = arcs[arcs["head"] != 0]
    checked = 0
    for name in problem.heuristics:
        if heuristics.incompatibility(problem, name) or not (
            properties := heuristics.properties(problem, name)
        ):
            continue
        h = np.zeros(len(table.states))
        h[rows] = heuristics.task_for(problem, name).estimates(table.states[rows])
        assert (h >= 0).all() and (h[rows] <= table.distances[rows] + 1e-9).all(), name
        if properties.consistent:
            assert (h[arcs["tail"]] <= arcs["cost"] + h[arcs["head"]] + 1e-9).all(), name
        checked += h.any()
    assert checked


def test_true_distances_have_the_published_counts():
    def counts(problem):
        table = true_distances(problem)
        return np.bincount(table.distances[table.rows()].astype(int)).tolist()

    assert counts(instance("tiles")) == [  # OEIS A089473
        1, 2, 4, 8, 16, 20, 39, 62, 116, 152, 286, 396, 748, 1024, 1893, 2512, 4485, 5638, 9529, 10878,
        16993, 17110, 23952, 20224, 24047, 15578, 14560, 6274, 3910, 760, 221, 2,
    ]  # fmt: skip
    assert counts(instance("pancake", size=7)) == [1, 6, 30, 149, 543, 1357, 1903, 1016, 35]


def test_linear_conflicts_are_not_counted_by_pairs():
    result = solve(
        "tiles", heuristic="linear_conflict", start="3 8 1 6 5 4 0 2 7", goal="1 2 3 4 5 6 7 8 0"
    )
    assert (result.h_start, result.cost) == (24, 26)


@pytest.mark.parametrize(("size", "columns"), [("3x3", 3), ("3x4", 4), ("5x5", 5), ("6x3", 3)])
def test_linear_conflict_equals_its_definition(size, columns):
    def fewest_to_leave(homes):
        in_order = (
            k
            for k in range(len(homes) + 1)
            for kept in itertools.combinations(homes, k)
            if list(kept) == sorted(kept)
        )
        return len(homes) - max(in_order)

    for seed in range(40):
        problem = instance("tiles", size=size, seed=seed)
        expected = oracle.Puzzle(None, problem.goal, columns).heuristic(problem.start)
        for line_of in (lambda cell: cell // columns, lambda cell: cell % columns):
            for line in range(6):
                expected += 2 * fewest_to_leave(
                    [
                        t
                        for n, t in enumerate(problem.start)
                        if t and line_of(n) == line_of(t) == line
                    ]
                )
        assert heuristics.task_for(problem, "linear_conflict").start_estimate == expected


def test_a_pattern_table_equals_a_plain_search():
    group, queue = (1, 2, 5), collections.deque([((0, 1, 2, 9, 9, 5, 9, 9, 9), 0)])
    puzzle, seen, fewest = oracle.Puzzle(None, None, 3), set(), {}
    while queue:
        board, moves = queue.popleft()
        if board not in seen:
            seen.add(board)
            fewest.setdefault(tuple(map(board.index, group)), moves)
            for _, child, _ in puzzle.successors(board):
                free = child[board.index(0)] == 9
                (queue.appendleft if free else queue.append)((child, moves + (not free)))
    expected = [
        fewest[cells]
        - sum(abs(c // 3 - t // 3) + abs(c % 3 - t % 3) for c, t in zip(cells, group, strict=True))
        for cells in itertools.permutations(range(9), 3)
    ]
    assert pattern_tables.load(3, 3, 0, (group,)).tolist() == expected


def test_a_half_written_table_is_built_again():
    key = 2, 3, 0, ((1, 4), (2, 3))
    whole = pattern_tables.load(*key).tolist()
    pattern_tables.path(*key).unlink()
    pattern_tables.path(*key).write_bytes(b"\7" * 9)
    assert pattern_tables.load(*key).tolist() == whole


def test_every_layout_covers_each_tile_once():
    sizes = {}
    for rows, columns, large in itertools.product(range(2, 13), range(2, 13), (False, True)):
        if rows * columns <= 25 and (not large or rows == columns > 3):
            groups = patterns._layout(np.arange(rows * columns).reshape(rows, columns), large)
            assert sorted(sum(groups, [])) == list(range(1, rows * columns))
            sizes[rows, columns, large] = sorted(map(len, groups))
    assert sizes[4, 4, False] == [3, 6, 6] and sizes[4, 4, True] == [7, 8]
    assert sizes[5, 5, False] == [4, 5, 5, 5, 5] and sizes[5, 5, True] == [6, 6, 6, 6]


@pytest.mark.slow
@pytest.mark.thorough
def test_pattern_databases_solve_korfs_100():
    results = [solve("korf100", "idastar", "pdb", instance=n) for n in range(1, 101)]
    assert all(result.is_optimal for result in results)
    assert np.mean([result.generated for result in results]) < 1e6
