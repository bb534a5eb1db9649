"""The parts that only large searches reach: every queue's fall-backs, scouting, reused memory."""

import heapq
import math
import random
import subprocess

import numpy as np
import pytest

from searchlab import solve
from searchlab.algorithms import best_first
from searchlab.engine.calendar import Calendar
from searchlab.engine.index import SLOT, Direct, worth_trying
from searchlab.engine.jit import kernel
from searchlab.engine.memory import Memory
from searchlab.engine.nodes import NODE
from searchlab.engine.open_list import OpenList, pop, push
from searchlab.engine.shelves import Shelves
from searchlab.engine.space import applicable
from searchlab.problems.grid.problem import GridProblem
from searchlab.problems.grid.space import STEPS
from searchlab.problems.grid.terrain import Terrain

QUEUES = {
    "plain": lambda memory, near: near,
    "shelves": lambda memory, near: Shelves.new(near),
    "calendar": lambda memory, near: Calendar.new(memory, near, 1, 40.0),
}
PRIORITIES = {
    "equal": lambda rng, f: (0, 0),
    "few": lambda rng, f: (f + rng.choice([0, 0, 2]), rng.randrange(70)),
    "falling": lambda rng, f: (f - rng.choice([0, 1]), 0),
    "wandering": lambda rng, f: (
        f + rng.choice([-30, -1, 0, 1, 1, 2, 2, 20, 35]),
        rng.randrange(2),
    ),
    "crowded": lambda rng, f: (f + 2, rng.randrange(400)),
    "crowded, of two f": lambda rng, f: (f // 2 * 2 + rng.choice([2, 2.0001]), rng.randrange(400)),
    "crowded and infinite": lambda rng, f: (f // 2 * 2 + 2, rng.choice([0, 1, math.inf])),
    "wide": lambda rng, f: (rng.randrange(-5, 300), rng.choice([-1, 0, 0.5, 3])),
    "fine": lambda rng, f: (f + rng.random() * rng.choice([1e-3, 1, 100]), rng.random()),
    "extreme": lambda rng, f: (
        rng.choice([-math.inf, -1e300, -1, 0, 3, 2**52, 1e300, math.inf]),
        rng.randrange(3),
    ),
}


def operate(queue, nodes, node, f, tie):
    if node:
        push(queue, nodes, node, f, tie)
        return node, f, tie
    return pop(queue, nodes)


@pytest.fixture(scope="module")
def compiled():
    return kernel(operate)


@pytest.mark.parametrize("newest_first", [True, False])
@pytest.mark.parametrize("priorities", PRIORITIES)
@pytest.mark.parametrize("kind", QUEUES)
def test_a_queue_keeps_the_order_of_a_heap(compiled, kind, priorities, newest_first):
    rng, size, heap, f, node = random.Random(priorities), 6000, [], 0.0, 0
    with Memory() as memory:
        queue = QUEUES[kind](memory, OpenList.new(memory, newest_first)).grown(memory, size, size)
        nodes = np.zeros(size, NODE)
        while node < size - 400 or heap:
            for _ in range(rng.choice([0, 1, 2, 3] * 20 + [300]) * (node < size - 400)):
                node, key = node + 1, tuple(map(float, PRIORITIES[priorities](rng, f)))
                compiled(queue, nodes, node, *key)
                heapq.heappush(heap, (*key, -node if newest_first else node))
            for _ in range(min(len(heap), rng.choice([1] * 30 + [200]))):
                f, tie, age = heapq.heappop(heap)
                assert compiled(queue, nodes, 0, 0.0, 0.0) == (abs(age), f, tie)
        assert compiled(queue, nodes, 0, 0.0, 0.0)[0] == 0


@pytest.mark.parametrize("equals", [5, 90, 200, 2500])
def test_ties_stay_in_order_when_the_calendar_has_turned_back(compiled, equals):
    """One node of f = 5 is in the heap, and newer ones are in a bucket."""
    script = [(5, 0), None, *((1, tie) for tie in range(120)), (5, 0), None, *[(5, 0)] * equals]
    heap, node = [], 0
    with Memory() as memory:
        queue = QUEUES["calendar"](memory, OpenList.new(memory, True)).grown(memory, 3000, 3000)
        nodes = np.zeros(3000, NODE)
        for key in [*script, *[None] * (120 + equals)]:
            if key:
                compiled(queue, nodes, node := node + 1, *map(float, key))
                heapq.heappush(heap, (*key, -node))
            else:
                assert compiled(queue, nodes, 0, 0.0, 0.0)[0] == -heapq.heappop(heap)[2]


def test_a_grid_never_tries_the_way_back():
    """Even where the index, as in a tree search, knows nothing of the parent."""
    problem = GridProblem(Terrain(np.ones((3, 3), np.uint8)), tuple(STEPS), (1, 1), (2, 2))
    index, nodes = Direct(np.zeros(problem.state_count, SLOT)), np.zeros(1, NODE)
    nodes["g"] = np.inf
    ends = problem.encode((1, 1)), problem.encode((0, 0))
    assert kernel(moves_worth_trying)(problem.space(None), index, nodes, *ends) == (7, 7)


def moves_worth_trying(space, index, nodes, state, parent):
    options, count = applicable(space, state, parent)
    return count, worth_trying(space, index, nodes, state, 0.0, options, count)[1]


def manhattan(state, goal):
    total = 0
    for cell in range(16):
        if state[cell]:
            total += abs(state[cell] // 4 - cell // 4) + abs(state[cell] % 4 - cell % 4)
    return total


@pytest.mark.parametrize(("instance", "w"), [(5, 1), (1, 1.37), (88, 1.5)])
def test_the_fast_paths_count_as_the_general_ones_do(instance, w):
    """A user's function gets no constants compiled in, no incremental estimate and no scout."""
    fast, general = (
        solve("korf100", heuristic=h, w=w, instance=instance) for h in ("manhattan", manhattan)
    )
    assert fast.peak_stored > 100_000
    for column in (
        "solution",
        "expanded",
        "generated",
        "reopened",
        "peak_open",
        "peak_stored",
        "expanded_until_last_jump",
    ):
        assert getattr(fast, column) == getattr(general, column)


def test_the_memory_of_a_short_query_on_a_large_map_is_what_it_touched():
    keys = {"size": 1000, "walls": 0, "start": (0, 0)}
    near, far = (solve("grid", "ucs", goal=(n, n), **keys) for n in (2, 300))
    assert near.memory_bytes < 4.2 * 1000**2  # the index
    assert 48 < (far.memory_bytes - near.memory_bytes) / far.peak_stored < 100


@pytest.mark.parametrize("width", [2, 15, 16, 17, 48, 8191, 8192])
def test_every_cell_of_a_map_is_where_it_should_be(width):
    height = min(8192, 4_000_000 // width)
    for x, y in ((0, height - 1), (width - 1, height - 1), (width - 1, 0)):
        found = solve("grid", size=f"{height}x{width}", walls=0, start=(x, y), goal=(0, 1))
        octile = max(x, abs(y - 1)) + (math.sqrt(2) - 1) * min(x, abs(y - 1))
        assert found.cost == pytest.approx(octile) == found.h_start


def test_a_large_reservation_is_reused_without_its_contents():
    for _ in range(2):
        with Memory() as memory:
            array = memory.zeros((5_000_000,), np.dtype(np.int64))
            assert not array.any()
            array[:] = 7
            assert memory.enlarge(array, 9_000_000)[:5_000_000].min() == 7


def test_spare_reservations_do_not_keep_a_process_from_forking():
    with Memory() as memory:
        for _ in range(4):
            memory.empty((5_000_000,), np.dtype(np.int64))
    assert subprocess.run(["true"], preexec_fn=lambda: None).returncode == 0  # which forces a fork


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"heuristic": "pdb"},
        {"costs": "tile"},
        {"reopen": "never"},
        {"ties": "fifo"},
        {"w": 1.5},
        {"algorithm": "ucs"},
    ],
)
def test_checking_for_duplicates_late_keeps_every_guarantee(monkeypatch, keys):
    for instance in range(1, 11):
        early = solve("tiles", instance=instance, **keys)
        with monkeypatch.context() as patch:
            patch.setattr(best_first, "LATE_FROM", instance**2)
            late = solve("tiles", instance=instance, **keys)
        assert early.optimal_cost <= late.cost <= late.bound * early.optimal_cost
        if "w" not in keys and "heuristic" not in keys:  # the estimates are consistent
            assert (late.expanded_until_last_jump, late.reopened) == (
                early.expanded_until_last_jump,
                0,
            )
        if "ties" in keys:  # the older of two equals goes first anyway
            assert (late.expanded, late.solution) == (early.expanded, early.solution)
            assert late.peak_stored >= early.peak_stored


def test_a_search_that_checks_late_can_be_traced_and_drawn(here):
    traced = solve("korf100", instance=55, trace=True, picture="a.svg")
    assert traced.peak_stored > best_first.LATE_FROM and traced.length == 41
    assert traced.expanded == solve("korf100", instance=55).expanded
