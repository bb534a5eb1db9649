"""Explicit graphs for the engine. A state is a node's number, and a move an arc's."""

import math

from searchlab.engine.compiling.primitives import one_at_a_time, prefetch
from searchlab.engine.compiling.structs import Floats, Ints, Words
from searchlab.engine.estimator import Term
from searchlab.engine.space import Space

_ARC_BITS = 31


class Graph(Space):
    """A graph in compressed sparse row form."""

    first: Ints  # a node's arcs are first[node] to first[node + 1]
    heads: Ints
    costs: Floats

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        """`options` holds the first arc, and in its upper bits the arc back to the parent."""
        begin = self.first[state[0]]
        back = end = self.first[state[0] + 1]
        for arc in range(begin, end):
            back = arc if self.heads[one_at_a_time(arc)] == parent[0] else back
        return begin | back << _ARC_BITS, end - begin - (back < end)

    def nth_move(self, options: int, n: int) -> int:
        arc = (options & (1 << _ARC_BITS) - 1) + n
        return arc + (arc >= options >> _ARC_BITS)

    def step_cost(self, state: Words, move: int) -> float:
        return self.costs[move]

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = head = self.heads[move]
        prefetch(self.heads, self.first[head])  # it will be expanded before long
        prefetch(self.costs, self.first[head])


class Listed(Term):
    """Looks up the estimate of a numbered state in an array."""

    estimates: Floats

    def evaluate(self, state: Words, values: Words) -> float:
        return self.estimates[state[0]]


class StraightLine(Term):
    """The straight-line distance to the goal."""

    points: Floats  # three for each node, scaled so that no arc is cheaper than it is long
    goal: int

    def evaluate(self, state: Words, values: Words) -> float:
        square = 0.0
        for axis in range(3):
            apart = self.points[3 * state[0] + axis] - self.points[3 * self.goal + axis]
            square += apart * apart
        return math.sqrt(square)
