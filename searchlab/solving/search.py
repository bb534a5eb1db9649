"""Runs one variant on one instance, and checks the solution."""

import functools
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from searchlab.algorithms import ALGORITHMS
from searchlab.engine import running
from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import Variant
from searchlab.engine.properties import Properties
from searchlab.engine.running import Execution
from searchlab.engine.runtime.limits import Limits, Status
from searchlab.engine.task import Task
from searchlab.problems import heuristics
from searchlab.problems.problem import Problem
from searchlab.solving import command, comparing, variants
from searchlab.solving.fitting import check_heuristic


class Outcome(NamedTuple):
    """What one search measured, and its path if it found one."""

    columns: dict[str, Any]  # those that a search measures, apart from `solution`
    path: Array | None = None
    moves: Array | None = None

    def solution(self, problem: Problem) -> list[Any] | None:
        """The path as the user sees it: actions, or on a graph the nodes."""
        if self.path is None or self.moves is None:
            return None
        return problem.solution(self.path, self.moves)


def search(
    problem: Problem,
    variant: Variant,
    limits: Limits,
    execute: Execution = running.execute,
    on_start: Callable[[], object] = lambda: None,
) -> Outcome:
    """Run one search, and replay its solution to check it.

    `on_start` is called once the tables are ready, before any of the user's functions is.
    """
    if command.is_command(variant):
        measured, solution = command.run(problem, variant, limits, on_start)
        return Outcome(measured, solution.path, solution.moves) if solution else Outcome(measured)
    began = time.perf_counter()
    algorithm = ALGORITHMS[variant.algorithm].declared_for(variant)
    heuristic, given = variant.heuristic or "zero", dict(variant.heuristic_parameters)
    backward = variant.direction == "backward"
    searched = problem.reversed() if backward else problem
    if backward:
        check_heuristic(variant, heuristic, searched)
    is_users = variants.is_users(problem) or heuristics.is_users(heuristic)
    prepare = _prepared if is_users or ":" in (variant.weighting or "") else _remembered
    task, properties = prepare(searched, heuristic, variant.heuristic_parameters)
    task.opposite = None
    if algorithm.two_way:
        reverse = problem.reversed()
        fitting = heuristics.fitting_part(reverse, heuristic, given)
        task.opposite = heuristics.task_for(reverse, fitting, given)
    columns: dict[str, Any] = {
        "bound": algorithm.bound(variant, properties, problem.equal_costs),
        "status": Status.UNSOLVABLE,
        "expanded": 0,
        "generated": 0,
        "seconds": 0.0,
        "cpu_seconds": 0.0,
        "memory_bytes": 0,
    }

    on_start()
    path = None
    try:
        if variant.heuristic:
            columns["h_start"] = task.in_units(task.start_estimate)
        is_out_of_reach = properties.admissible and columns.get("h_start") == math.inf
        if not (problem.is_unsolvable or is_out_of_reach):
            posed = searched.with_jumps(task) if algorithm.jumps else task
            measured, path = execute(algorithm, posed, variant, limits)
            columns |= measured
    except Exception:
        comparing.explain_failure(task)
        raise
    if task.user_functions:
        comparing.compare_with_python(task, path)
        columns["python_seconds"] = comparing.python_seconds(task)
    if (backward or algorithm.two_way) and problem.may_have_other_goals():
        # It began from one goal, so it proves nothing about the others.
        columns["bound"] = None
        if columns["status"] == Status.UNSOLVABLE:
            columns["status"] = Status.GAVE_UP
    columns["setup_seconds"] = time.perf_counter() - began - columns["seconds"]
    if columns["bound"] is None and variant.algorithm != "python":
        _drop_lower_bounds(columns)
    if path is None:
        return Outcome(_with_lower_bound(columns))
    if algorithm.jumps:
        path = searched.filled_in(path)
    if backward:
        path, task = path[::-1].copy(), heuristics.task_for(problem)
    path, moves, columns["cost"], columns["length"] = problem.checked(task, path)
    if incumbents := columns.get("incumbents"):
        incumbents[-1]["cost"] = columns["cost"]
    return Outcome(_with_lower_bound(columns), path, moves)


def _prepared(problem: Problem, heuristic: str, parameters: Any) -> tuple[Task, Properties]:
    given = dict(parameters)
    task = heuristics.task_for(problem, heuristic, given)
    return task, heuristics.properties(problem, heuristic, given)


_remembered = functools.lru_cache(maxsize=1)(_prepared)  # for the next variant on this instance


def _drop_lower_bounds(columns: dict[str, Any]) -> None:
    """A search with no bound on its cost has proved no lower bound on the optimum either."""
    columns.pop("lower_bound", None)
    for incumbent in columns.get("incumbents", ()):
        incumbent["lower_bound"] = None


def _with_lower_bound(columns: dict[str, Any]) -> dict[str, Any]:
    """With a bound of w, the cost and every selected f are at most w·C*. So C* is at least that / w."""
    highest_f, bound = columns.pop("highest_f", None), columns["bound"]
    proof = columns.get("cost") if columns["status"] == Status.SOLVED else highest_f
    if bound and proof is not None and 0 <= proof < math.inf:
        columns["lower_bound"] = max(proof / bound, columns.get("lower_bound", 0.0))
    if math.isclose(columns.get("lower_bound", math.nan), columns.get("cost") or 0, rel_tol=1e-11):
        columns["lower_bound"] = columns.get("cost") or 0.0  # the engine's √2 is slightly too large
    return columns
