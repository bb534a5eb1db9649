"""Uniform-cost search run to the end: every reachable state, with its distance from the start."""

from typing import NamedTuple

import numpy as np

from searchlab.algorithms.best_first_loop import BestFirst, Rules
from searchlab.engine.budget import Budget, Limits
from searchlab.engine.estimator import evaluate
from searchlab.engine.frontier import Policy
from searchlab.engine.index import Direct, Index, locate
from searchlab.engine.jit import Array, implements, kernel
from searchlab.engine.nodes import REPLACED
from searchlab.engine.order import Order
from searchlab.engine.space import Space, applicable, apply, is_goal, nth_move, step_cost
from searchlab.engine.task import UNLIMITED, Status, Task

ARC = np.dtype([("tail", "i4"), ("head", "i4"), ("cost", "f8")])
CHEAPEST_FIRST = Policy(Order(per_g=1.0, newest_first=False))


class Atlas(NamedTuple):
    """As a term of a heuristic, it looks up a state's distance."""

    space: Space
    lookup: Index
    states: Array
    distances: Array  # infinite in row 0, which stands for every other state; NaN in unused rows

    def rows(self) -> Array:
        return np.flatnonzero(~np.isnan(self.distances))[1:]

    def goal_rows(self) -> Array:
        rows = self.rows()
        goals = np.empty(len(rows), np.bool_)
        _test_goals(self, rows, goals)
        return rows[goals]

    def arcs(self, rows: Array) -> Array:
        """The arcs out of these rows."""
        arcs, child = np.empty(4 * len(rows), ARC), np.empty_like(self.states[0])
        while (count := _list_arcs(self, rows, child, arcs)) > len(arcs):
            arcs = np.empty(count, ARC)
        return arcs[:count]


@implements(evaluate, Atlas)
def _(atlas: Atlas, state: Array, values: Array) -> float:
    return float(atlas.distances[locate(atlas.lookup, atlas.space, atlas.states, state)[0]])


def explore(task: Task, max_states: int = UNLIMITED) -> Atlas | None:
    """None if there are more than `max_states`."""
    budget = Budget(Limits(expanded=max_states), task.interpreted)
    rules = Rules(test_when_selected=False)
    with budget.memory, BestFirst(task, budget, CHEAPEST_FIRST, rules) as search:
        if budget.drive(search) != Status.UNSOLVABLE:
            return None
        states, nodes, index, _, _ = search.storage.frontier
        nodes = nodes[: search.storage.size]
        distances = np.where(nodes["status"] == REPLACED, np.nan, nodes["g"])
        distances[0] = np.inf
        return Atlas(
            task.space, type(index)(index.slots.copy()), states[: len(nodes)].copy(), distances
        )


def distances_by_state(task: Task) -> Array:
    """For a space of numbered states."""
    atlas = explore(task)
    assert atlas and isinstance(atlas.lookup, Direct)
    return atlas.distances[atlas.lookup.slots]


def towards_goals(atlas: Atlas) -> Atlas:
    """The same states, each with its distance to the nearest goal."""
    from scipy.sparse import csgraph, csr_array

    arcs, goals, size = atlas.arcs(atlas.rows()), atlas.goal_rows(), len(atlas.states)
    backward = csr_array((arcs["cost"], (arcs["head"], arcs["tail"])), (size, size))
    distances = np.full(size, np.inf)
    if len(goals):
        distances = csgraph.dijkstra(backward, indices=goals, min_only=True)
    return atlas._replace(distances=np.where(np.isnan(atlas.distances), np.nan, distances))


@kernel
def _test_goals(atlas: Atlas, rows: Array, goals: Array) -> None:
    for n in range(len(rows)):
        goals[n] = is_goal(atlas.space, atlas.states[rows[n]])


@kernel
def _list_arcs(atlas: Atlas, rows: Array, child: Array, arcs: Array) -> int:
    space, states, total = atlas.space, atlas.states, 0
    for row in rows:
        options, count = applicable(space, states[row], states[0])
        for n in range(max(0, min(count, len(arcs) - total))):
            move, arc = nth_move(space, options, n), arcs[total + n]
            apply(space, states[row], move, child)
            arc.tail, arc.head = row, locate(atlas.lookup, space, states, child)[0]
            arc.cost = step_cost(space, states[row], move)
        total += count
    return total
