"""One query on a graph, and the heuristics for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.properties import Properties
from searchlab.problems import landmarks
from searchlab.problems.formats import writing
from searchlab.problems.graph.network import Network
from searchlab.problems.graph.space import Graph, Listed, StraightLine
from searchlab.problems.instances import digest
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Checked, Heuristic, Problem


@dataclass(eq=False)
class Annotated:
    """A network with what the user knows about its nodes."""

    network: Network
    coordinates: Array | None = None
    estimates: Array | None = None
    readings: tuple[str, ...] = ()  # how each file was read

    @cached_property
    def digest(self) -> str:
        network = self.network
        return digest(
            network.names, network.unit, *network.forward, self.coordinates, self.estimates
        )

    @cached_property
    def points(self) -> Array:
        assert self.coordinates is not None
        return np.ascontiguousarray(self.network.points(self.coordinates))

    @cached_property
    def scaled_estimates(self) -> Array:
        assert self.estimates is not None
        return self.estimates * self.network.unit

    @cached_property
    def estimates_are_consistent(self) -> bool:
        arcs, h = self.network.forward, self.scaled_estimates
        most = arcs.costs + h[arcs.heads]
        round_off = np.minimum(1e-15 * most, 0.25)  # never as much as a whole number
        return bool(np.all(h[arcs.tails] <= most + round_off) and h.min() >= 0)


def _table_properties(problem: GraphProblem) -> Properties:
    """Nothing is taken on trust: the table is checked against every arc."""
    graph = problem.graph
    proved = graph.scaled_estimates[problem.goal_number] == 0 and graph.estimates_are_consistent
    return Properties.CONSISTENT if proved else Properties.NONE


def _table_incompatibility(problem: GraphProblem) -> str | None:
    if problem.graph.estimates is None:
        return "needs problem.estimates"
    return "has no estimates of the distance to the start" if problem.backward else None


def _landmark_table(problem: GraphProblem) -> Array:
    network = problem.graph.network
    if "landmarks" not in network.tables:
        first = int(np.argmax(network.components == np.argmax(np.bincount(network.components))))
        network.tables["landmarks"] = landmarks.landmark_table(
            GraphProblem(problem.graph, first, first), first
        )
    if problem.backward and "backward landmarks" not in network.tables:
        network.tables["backward landmarks"] = landmarks.backward(network.tables["landmarks"])
    return network.tables["backward landmarks" if problem.backward else "landmarks"]


HEURISTICS = {
    "table": Heuristic(
        "the numbers in problem.estimates",
        _table_properties,
        None,
        lambda p: Listed(estimates=p.graph.scaled_estimates),
        _table_incompatibility,
    ),
    "straight_line": Heuristic(
        "from the nodes' coordinates, scaled so that it is admissible",
        Properties.CONSISTENT,
        None,
        lambda p: StraightLine(points=p.graph.points, goal=p.goal_number),
        lambda p: "needs problem.coordinates" if p.graph.coordinates is None else None,
    ),
    "landmarks": landmarks.heuristic(_landmark_table),
    "perfect": PERFECT,
    "zero": ZERO,
}


class GraphProblem(Problem):
    """A state is the name of a node. With `backward`, the arcs are reversed."""

    kind, heuristics = "graph", HEURISTICS

    def __init__(self, graph: Annotated, start: int, goal: int, backward: bool = False) -> None:
        self.graph, self.backward = graph, backward
        self.start_number, self.goal_number = start, goal
        network = graph.network
        self.names = network.names
        self.start, self.goal = self.names[start], self.names[goal]
        self.unit, self.typical_step = network.unit, network.typical_step
        self.cheapest_step = network.cheapest_step
        self.equal_costs, self.state_count = network.equal_costs, len(self.names)
        # A table that is 0 somewhere, but not at this goal, was made for another.
        table = None if backward else graph.estimates
        if table is not None and (table[goal] == 0 or table.all()):
            self.usual_heuristic = "table"
        elif graph.coordinates is not None:
            self.usual_heuristic = "straight_line"

    def space(self, native: Any) -> Graph:
        arcs = self.graph.network.backward if self.backward else self.graph.network.forward
        return Graph(goal=np.array([self.goal_number], np.int64), **arcs._asdict())

    def encode(self, state: Any) -> Array:
        return np.array([self.graph.network.number("node", state)], np.int64)

    def decode(self, words: Array) -> Any:
        return self.names[words[0]]

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[Any]:
        return self.solution(heads, moves)

    def solution(self, path: Array, moves: Array) -> list[Any]:
        """The nodes, the start included."""
        return [self.names[number] for number in path[:, 0].tolist()]

    def has_whole_costs(self, solution: Checked) -> bool:
        return not (self.graph.network.forward.costs[solution.moves] % 1).any()

    def exported(self) -> writing.Export:
        return writing.dimacs(self.graph.network, self.start_number, self.goal_number)

    def reversed(self) -> GraphProblem:
        return GraphProblem(self.graph, self.goal_number, self.start_number, not self.backward)

    def reference(self) -> tuple[str, str]:
        return "bidirectional", "zero"

    def same_goal_key(self) -> Any:
        return self.graph.network, self.goal_number, self.backward
