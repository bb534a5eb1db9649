"""A table of states with a distance for each, and the arcs between them."""

from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.structs import Array, Bytes, Floats, Ints, Words
from searchlab.engine.estimator import Term
from searchlab.engine.nodes.index import Index
from searchlab.engine.nodes.table import REPLACED
from searchlab.engine.space import Space

ARC = np.dtype([("tail", "i4"), ("head", "i4"), ("cost", "f8")])


class DistanceTable(Term):
    """As a term of a heuristic, it looks up a state's distance.

    `distances` is infinite in row 0, which stands for every other state, and NaN in unused rows.
    """

    space: Space
    index: Index
    words: Words
    values: Floats

    def __init__(self, space: Space, index: Index, states: Array, distances: Array) -> None:
        super().__init__(space=space, index=index, words=states, values=distances)
        self.states, self.distances = states, distances

    @staticmethod
    def of(graph: Any) -> DistanceTable:
        """A copy of a search graph's states, each with its g."""
        size, index = graph.size, type(graph.index)(slots=graph.index.slots.array.copy())
        costs = (graph.depths if graph.has_unit_steps else graph.costs).array[:size]
        distances = np.where(graph.statuses.array[:size] == REPLACED, np.nan, costs)
        distances[0] = np.inf
        states = graph.states.array.reshape(graph.parents.length, -1)[:size].copy()
        return DistanceTable(graph.space, index, states, distances)

    def evaluate(self, state: Words, values: Words) -> float:
        return self.values[self.index.locate(self.space, self.words, state)[0]]

    def rows(self) -> Array:
        """The rows that hold a state."""
        return np.flatnonzero(~np.isnan(self.distances))[1:]

    def goal_rows(self) -> Array:
        """The rows that hold a goal."""
        rows = self.rows()
        goals = np.empty(len(rows), np.uint8)
        self._test_goals(Words.of(rows), Bytes.of(goals))
        return rows[goals != 0]

    def arcs(self, rows: Array) -> Array:
        """The arcs out of these rows. The head of one that leaves the table is 0."""
        room, count = -1, 4 * len(rows)
        vectors = Words.of(np.ascontiguousarray(rows)), Words.of(np.empty_like(self.states[0]))
        while count > room:
            room, ends, costs = count, np.empty((count, 2), np.int32), np.empty(count)
            count = self._list_arcs(*vectors, Ints.of(ends), Floats.of(costs))
        arcs = np.empty(count, ARC)
        (arcs["tail"], arcs["head"]), arcs["cost"] = ends[:count].T, costs[:count]
        return arcs

    def towards_goals(self) -> DistanceTable:
        """The same states, each with its distance to the nearest goal."""
        from scipy.sparse import csgraph, csr_array

        arcs, goals, size = self.arcs(self.rows()), self.goal_rows(), len(self.states)
        backward = csr_array((arcs["cost"], (arcs["head"], arcs["tail"])), (size, size))
        distances = np.full(size, np.inf)
        if len(goals):
            distances = csgraph.dijkstra(backward, indices=goals, min_only=True)
        distances[np.isnan(self.distances)] = np.nan
        return DistanceTable(self.space, self.index, self.states, distances)

    @kernel
    def _test_goals(self, rows: Words, goals: Bytes) -> None:
        for n in range(len(rows)):
            goals[n] = self.space.is_goal(self.space.row(self.words, rows[n]))

    @kernel
    def _list_arcs(self, rows: Words, child: Words, ends: Ints, costs: Floats) -> int:
        space, total = self.space, 0
        for place in range(len(rows)):
            state = space.row(self.words, rows[place])
            options, count = space.applicable(state, space.row(self.words, 0))
            for arc in range(total, min(total + count, len(costs))):
                move = space.nth_move(options, arc - total)
                space.apply(state, move, child)
                ends[2 * arc], costs[arc] = rows[place], space.step_cost(state, move)
                ends[2 * arc + 1] = self.index.locate(space, self.words, child)[0]
            total += count
        return total
