"""Explicit graphs for the engine. A state is a node's number, and a move an arc's."""

from typing import NamedTuple

import numpy as np

from searchlab.engine.estimator import evaluate
from searchlab.engine.jit import Array, implements
from searchlab.engine.primitives import natural, prefetch
from searchlab.engine.space import applicable, apply, nth_move, step_cost

_ARC_BITS = 31


class Graph(NamedTuple):
    first: Array  # a node's arcs are first[node] to first[node + 1]
    heads: Array
    costs: Array
    goal: Array


@implements(applicable, Graph)
def _(space: Graph, state: Array, parent: Array) -> tuple[int, int]:
    """The options are the first arc and, above it, the arc back to the parent."""
    begin, end = (
        natural(space.first[natural(state[0])]),
        natural(space.first[natural(state[0] + 1)]),
    )
    back = end
    for arc in range(begin, end):
        back = arc if space.heads[arc] == parent[0] else back
    return begin | back << _ARC_BITS, end - begin - (back < end)


@implements(nth_move, Graph)
def _(space: Graph, options: int, n: int) -> int:
    arc = (options & (1 << _ARC_BITS) - 1) + n
    return arc + (arc >= options >> _ARC_BITS)


@implements(step_cost, Graph)
def _(space: Graph, state: Array, move: int) -> float:
    return float(space.costs[natural(move)])


@implements(apply, Graph)
def _(space: Graph, state: Array, move: int, child: Array) -> None:
    child[0] = head = natural(space.heads[natural(move)])
    prefetch(space.heads, space.first[head])  # it will be expanded before long
    prefetch(space.costs, space.first[head])


class Listed(NamedTuple):
    estimates: Array


@implements(evaluate, Listed)
def _(term: Listed, state: Array, values: Array) -> float:
    return float(term.estimates[natural(state[0])])


class StraightLine(NamedTuple):
    points: Array  # in three dimensions, scaled so that no arc is cheaper than it is long
    goal: int


@implements(evaluate, StraightLine)
def _(term: StraightLine, state: Array, values: Array) -> float:
    here, there, square = term.points[natural(state[0])], term.points[natural(term.goal)], 0.0
    for axis in range(3):
        square += (here[axis] - there[axis]) * (here[axis] - there[axis])
    return float(np.sqrt(square))
