"""An explicit AND/OR graph. Its states are its problems' numbers, and then its connectors'."""

import graphlib
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array, Bytes, Floats, Words
from searchlab.engine.properties import Properties
from searchlab.engine.space import EXACT_BELOW, Space
from searchlab.errors import cycle
from searchlab.problems.andor.reduction import Connector, Reduction
from searchlab.problems.graph.space import Listed
from searchlab.problems.problem import ZERO, Checked, Heuristic


class AndOr(Space):
    """Arcs lead from a problem to its connectors, and from a connector to its parts."""

    first: Words  # a state's arcs are first[state] to first[state + 1]
    heads: Words
    costs: Floats
    primitive: Bytes

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        return self.first[state[0]], self.first[state[0] + 1] - self.first[state[0]]

    def step_cost(self, state: Words, move: int) -> float:
        return self.costs[move]

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = self.heads[move]

    def is_goal(self, state: Words) -> bool:
        return self.primitive[state[0]] != 0


def _table_properties(problem: AndOrProblem) -> Properties:
    """Nothing is taken on trust: the table is checked against the true costs."""
    return (
        Properties.ADMISSIBLE
        if np.all(problem.estimates <= problem.true_costs)
        else Properties.NONE
    )


HEURISTICS = {
    "table": Heuristic(
        "the numbers in problem.estimates",
        _table_properties,
        None,
        lambda p: Listed(estimates=p.estimates),
        lambda p: "needs problem.estimates" if p.estimates is None else None,
    ),
    "cheapest_connector": Heuristic(
        "the cost of a problem's cheapest connector",
        Properties.CONSISTENT,
        term=lambda p: Listed(estimates=p.cheapest),
    ),
    "perfect": Heuristic(
        "the true cost h*, by dynamic programming",
        Properties.CONSISTENT,
        term=lambda p: Listed(estimates=p.true_costs),
    ),
    "zero": ZERO,
}


class AndOrProblem(Reduction):
    """An AND/OR graph whose connectors are all listed. It must have no cycle."""

    kind, heuristics, usual_heuristic = "andor", HEURISTICS, "cheapest_connector"
    estimates: Any = None  # by problem

    def __init__(
        self, connectors: Sequence[Connector], primitive: Collection[str], start: str
    ) -> None:
        self.connectors, self.primitive, self.start = connectors, set(primitive), start
        named = (name for way in connectors for name in (way.problem, *way.parts))
        self.names = list(dict.fromkeys([start, *named, *primitive]))
        self.numbers = {name: n for n, name in enumerate(self.names)}
        self.ways: dict[str, list[Connector]] = {name: [] for name in self.names}
        for connector in connectors:
            self.ways[connector.problem].append(connector)
        parts = {name: [p for way in ways for p in way.parts] for name, ways in self.ways.items()}
        try:
            self.parts_first = list(graphlib.TopologicalSorter(parts).static_order())
        except graphlib.CycleError as error:
            raise cycle(error.args[1][:0:-1]) from None

    @cached_property
    def true_costs(self) -> Array:
        costs = dict.fromkeys(self.names, 0.0)
        for name in self.parts_first:
            totals = (way.cost + sum(costs[part] for part in way.parts) for way in self.ways[name])
            costs[name] = 0.0 if name in self.primitive else min(totals, default=np.inf)
        return np.array(list(costs.values()))

    @cached_property
    def cheapest(self) -> Array:
        costs = [min((way.cost for way in ways), default=np.inf) for ways in self.ways.values()]
        return np.where(self._space.primitive.array, 0.0, costs)

    @cached_property
    def _space(self) -> AndOr:
        states = {way: len(self.names) + n for n, way in enumerate(self.connectors)}
        arcs = [[(states[way], way.cost) for way in ways] for ways in self.ways.values()]
        arcs += [list(Counter(self.numbers[p] for p in way.parts).items()) for way in states]
        flat = np.array([arc for some in arcs for arc in some], float).reshape(-1, 2)
        primitive = np.array([name in self.primitive for name in self.names], np.uint8)
        first = np.cumsum([0, *map(len, arcs)])
        return AndOr(
            first=first,
            heads=flat[:, 0].astype(np.int64),
            costs=flat[:, 1].copy(),
            primitive=primitive,
        )

    def space(self, native: Any) -> AndOr:
        return self._space

    def has_whole_costs(self, solution: Checked) -> bool:
        costs = (way.cost for way in self.solution(solution.path, solution.moves))
        return all(cost % 1 == 0 and cost <= EXACT_BELOW for cost in costs)

    def encode(self, state: str) -> Array:
        return np.array([self.numbers[state]], np.int64)

    def decode(self, words: Array) -> str | Connector:
        place = int(words[0]) - len(self.names)
        return self.names[words[0]] if place < 0 else self.connectors[place]
