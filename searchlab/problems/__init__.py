"""The domains. Each has its space, heuristics, instances and file formats."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

from searchlab import presets
from searchlab.errors import one_of, unknown, whole
from searchlab.problems import (
    andor,
    boards,
    graph,
    grid,
    hanoi,
    pancake,
    pddl,
    python,
    queens,
    tiles,
    tsp,
)
from searchlab.problems.games import tictactoe, tree
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem


class Domain(NamedTuple):
    """One value of `problem.kind`: its class, and how its keys are read."""

    problem: type[Problem]
    load: Callable[[dict[str, Any]], InstanceSet]  # from the keys in conf/problem/<kind>.yaml
    is_one_state: Callable[[str], bool] = lambda text: False  # although it has commas
    orders_rules: bool = True  # `problem.order` lists its rules

    def is_one_value(self, key: str, text: str) -> bool:
        """Whether the commas in the value of `start`, `goal`, `order` or `columns` are no sweep."""
        if key == "columns":
            return True
        return self.orders_rules and " " not in text if key == "order" else self.is_one_state(text)


DOMAINS = {
    domain.problem.kind: domain
    for domain in (
        Domain(tiles.TilesProblem, tiles.load, boards.is_one_board),
        Domain(grid.GridProblem, grid.load, grid.is_one_cell),
        Domain(graph.GraphProblem, graph.load),
        Domain(pancake.PancakeProblem, pancake.load, boards.is_one_board),
        Domain(queens.QueensProblem, queens.load),
        Domain(hanoi.HanoiProblem, hanoi.load),
        Domain(tsp.TspProblem, tsp.load),
        Domain(pddl.PlanningProblem, pddl.load),
        Domain(andor.AndOrProblem, andor.load, lambda text: True),
        Domain(tictactoe.TicTacToeProblem, tictactoe.load, lambda text: len(text) < 18),
        Domain(tree.TreeProblem, tree.load, orders_rules=False),
        Domain(python.PythonProblem, python.load),
    )
}
HEURISTIC_NAMES = sorted(
    {name for domain in DOMAINS.values() for name in domain.problem.heuristics}
)


def split(options: dict[str, Any]) -> list[dict[str, Any]]:
    """The keys of each problem that these stand for, as a folder of planning domains does."""
    return pddl.split(options) if options.get("kind") == "pddl" else [options]


def load(options: dict[str, Any]) -> InstanceSet:
    """The instances that the keys under `problem` describe."""
    kind = one_of("problem.kind", options.get("kind"), DOMAINS)
    usual = presets.preset("problem", kind)
    for key in options.keys() - usual.keys() - {"shipped"}:
        raise unknown("key", f"problem.{key}", [f"problem.{name}" for name in usual])
    found = DOMAINS[kind].load(usual | options)
    if options.get("count") is None or found.generated:
        return found
    count = whole("problem.count", options["count"], 1, len(found))
    kinds = [index for index in found.kinds if index < count] or [0]
    return dataclasses.replace(
        found,
        items=found.items[:count],
        ids=found.ids and found.ids[:count],
        kinds=kinds,
        shortened=True,
    )
