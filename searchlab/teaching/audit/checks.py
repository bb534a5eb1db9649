"""Checks a heuristic's estimates against a region's distances and arcs."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.stepping import Stepper
from searchlab.problems.heuristics import task_for
from searchlab.problems.problem import Problem
from searchlab.problems.python.frozen import thawed
from searchlab.teaching.audit.region import Region
from searchlab.teaching.audit.result import (
    PROPERTIES,
    Closeness,
    Counterexample,
    Coverage,
    Finding,
    Place,
)

ROUND_OFF = 1e-10  # relative; the engine itself moves an estimate by up to a tenth of this
_EXACT_BELOW = 2.0**50
_NEEDS = {Properties.ADMISSIBLE: ("admissible", "zero_at_goals"), Properties.CONSISTENT: PROPERTIES}


@dataclass
class GoalRegion:
    """One goal's region, with the problem that can name its states and actions."""

    problem: Problem
    region: Region
    coverage: Coverage

    def above(self, values: Array, limits: Array) -> Array:
        """Where `values > limits` by more than round-off. Whole numbers have none."""
        found = values > limits
        rows = np.flatnonzero(found & np.isfinite(values) & np.isfinite(limits))
        value, limit = values[rows], limits[rows]
        size = np.maximum(np.maximum(abs(value), abs(limit)), self._cheapest_arc)
        are_whole = (value == np.rint(value)) & (limit == np.rint(limit)) & (size < _EXACT_BELOW)
        found[rows] = are_whole | (value - limit > ROUND_OFF * size)
        return found

    def example(self, row: int, h: Array | None) -> Counterexample:
        """The state in this row, as a counterexample."""
        coverage = self.coverage
        return Counterexample(
            coverage.problem, coverage.instances[0], coverage.goal, self.place(row, h)
        )

    def place(self, row: int, h: Array | None) -> Place:
        """The state in this row, with its estimate and its distance in the user's units."""
        problem, region = self.problem, self.region
        state, exact = thawed(problem.decode(region.states[row])), bool(region.exact[row])
        distance = float(region.distances[row]) / problem.unit
        return Place(
            state,
            problem.show(state),
            None if h is None else float(h[row]) / problem.unit,
            distance if exact or distance < math.inf else None,
            exact,
        )

    def actions(self, rows: list[int]) -> list[Any]:
        """The actions along the path through these rows."""
        stepper, path, moves = Stepper(task_for(self.problem)), self.region.states[rows], []
        for state, child in pairwise(path):
            children, ways, _ = stepper.successors(state)
            moves.append(ways[(children == child).all(axis=1)][0])
        return self.problem.actions(path[:-1], path[1:], np.array(moves, np.int64))

    @cached_property
    def _cheapest_arc(self) -> float:
        """The scale for round-off near 0: a difference that is tiny beside this cost is none."""
        costs = self.region.arcs["cost"]
        return float(costs[costs > 0].min()) if costs.any() else self.problem.unit


class Checker:
    """Adds up what is found of one heuristic, a goal at a time."""

    def __init__(self, name: str) -> None:
        self.finding, self._properties = Finding(name), Properties.CONSISTENT
        self._measured, self._sums, self._max_ratio = 0, np.zeros(4), -math.inf

    def note_declared(self, properties: Properties) -> None:
        """Keep the weakest properties that the heuristic declares on any problem."""
        self._properties = min(self._properties, properties)

    def failed(self, goal_region: GoalRegion, row: int, error: str) -> None:
        """Record that the heuristic gave no estimate for the state in this row."""
        self.finding.error = error
        self.finding.counterexamples["error"] = goal_region.example(row, None)

    def check(self, goal_region: GoalRegion, h: Array) -> None:
        """Check every property, with `h` the estimate for each state of the region."""
        region, zeros = goal_region.region, np.zeros_like(h)
        too_high, negative = goal_region.above(h, region.distances), goal_region.above(zeros, h)
        self.finding.negative += int(negative.sum())
        self._check_admissible(goal_region, h, too_high)
        self._check_consistent(goal_region, h)
        rows = np.flatnonzero((too_high | negative)[: region.goals])
        if len(rows) and self._count("zero_at_goals", len(rows), goal_region, rows[0]):
            self.finding.counterexamples["zero_at_goals"] = goal_region.example(rows[0], h)
        self.finding.checked["zero_at_goals"] += region.goals
        self._measure(goal_region, h, ~too_high & ~goal_region.above(region.distances, h))

    def concluded(self, exhaustive: bool) -> Finding:
        """The finding. A property is proved only if the audit was `exhaustive`."""
        finding = self.finding
        unrefuted = True if exhaustive and not finding.error else None
        for name in PROPERTIES:
            setattr(finding, name, False if finding.violations[name] else unrefuted)
        if self._properties in _NEEDS:
            finding.declared = self._properties.name.lower()
            finding.declaration_refuted = any(
                finding.violations[n] for n in _NEEDS[self._properties]
            )
        if self._measured and not finding.error:
            h, h_star, ratio, exact = (self._sums / self._measured).tolist()
            finding.closeness = Closeness(self._measured, h, h_star, ratio, self._max_ratio, exact)
        return finding

    def _check_admissible(self, goal_region: GoalRegion, h: Array, too_high: Array) -> None:
        region, rows = goal_region.region, np.flatnonzero(too_high)
        self.finding.checked["admissible"] += int(
            (region.exhaustive | (region.distances < np.inf)).sum()
        )
        if len(rows) and self._count("admissible", len(rows), goal_region, rows[0]):
            example = self.finding.counterexamples["admissible"] = goal_region.example(rows[0], h)
            path = region.path_from(rows[0])
            if len(path) > 1 or rows[0] < region.goals:  # a published optimum comes with no path
                example.path = goal_region.actions(path)

    def _check_consistent(self, goal_region: GoalRegion, h: Array) -> None:
        arcs = goal_region.region.arcs
        self.finding.checked["consistent"] += len(arcs)
        arcs = arcs[goal_region.above(h[arcs["tail"]], arcs["cost"] + h[arcs["head"]])]
        if not len(arcs):
            return
        tail, head, cost = min(arcs[arcs["tail"] == arcs["tail"].min()].tolist())
        if self._count("consistent", len(arcs), goal_region, tail):
            example = self.finding.counterexamples["consistent"] = goal_region.example(tail, h)
            (example.action,) = goal_region.actions([tail, head])
            example.cost, example.successor = (
                cost / goal_region.problem.unit,
                goal_region.place(head, h),
            )

    def _count(self, name: str, violations: int, goal_region: GoalRegion, first_row: int) -> bool:
        """Adds the violations. True if the first is nearer its goal than the known example."""
        self.finding.violations[name] += violations
        if not (known := self.finding.counterexamples.get(name)):
            return True
        distance = goal_region.region.distances[first_row] / goal_region.problem.unit
        return bool(distance < (math.inf if known.at.distance is None else known.at.distance))

    def _measure(self, goal_region: GoalRegion, h: Array, is_perfect: Array) -> None:
        distances, unit = goal_region.region.distances, goal_region.problem.unit
        known = goal_region.region.exact & (distances > 0) & (distances < np.inf)
        with np.errstate(all="ignore"):  # estimates may be infinite, either way
            h, distances = h[known], distances[known]
            ratios = h / distances
            self._sums += (
                h.sum() / unit,
                distances.sum() / unit,
                ratios.sum(),
                is_perfect[known].sum(),
            )
        self._measured += len(ratios)
        self._max_ratio = float(ratios.max(initial=self._max_ratio))
