"""Audits heuristics on a set of instances: each goal once, for as many goals as the limits allow."""

import functools
import itertools
import math
import traceback
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from searchlab import usercode
from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import SETTINGS, Variant
from searchlab.engine.problem_type import ProblemType
from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.limits import MEGABYTE, Budget, Limits
from searchlab.engine.task import Task
from searchlab.errors import InputError
from searchlab.problems import heuristics
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.solving import comparing, variants
from searchlab.teaching.audit.checks import Checker, GoalRegion
from searchlab.teaching.audit.exploring import Guide
from searchlab.teaching.audit.region import explore, scope
from searchlab.teaching.audit.result import Audit, Comparison, Coverage
from searchlab.teaching.audit.watchdog import Watchdog

ACTIVITY = "auditing"  # as it is announced
_COMPARED = 200
# The states that an audit takes on, unless limits.expanded says otherwise.
USUAL_STATES, USUAL_INTERPRETED_STATES = 2_000_000, 250_000
_USUAL_OBJECTS_MB = 1000  # a user's states may grow without end
MAX_INSTANCES = 20_000  # of one set
_LEAST_STATES_A_GOAL = 1000  # setting up a goal takes as long as so many states do
_BYTES_A_STATE, _BYTES_A_WORD = 500, 40  # roughly, with its arcs and all working copies


class Subject(NamedTuple):
    """A set of instances, and which of them to audit."""

    instances: InstanceSet
    indices: Sequence[int] | Array


@dataclass
class _Goal:
    problem: Problem
    label: str
    ids: list[str] = field(default_factory=list)  # in the set with that label
    count: int = 0  # of instances, in any set
    optima: dict[Any, int] = field(default_factory=dict)


def run(subjects: list[Subject], fitted: list[Variant], limits: Limits, seed: int) -> Audit:
    """Audit the heuristics of these variants, which fit every subject."""
    distinct = {(each.heuristic, variants.heuristic_label(each)): each for each in fitted}
    goals, left_out = _goals(subjects)
    total = sum(len(subject.indices) for subject in subjects) - len(left_out)
    watchdog = Watchdog(limits)
    with preparation.preparing(ACTIVITY), watchdog.running():
        auditor, instances = _Auditor(list(distinct.values()), limits, seed, watchdog), 0
        for goal in goals:
            if not auditor.audit(goal):
                break
            instances += goal.count
    exhaustive = instances == total and all(part.exhaustive for part in auditor.covered)
    findings = [checker.concluded(exhaustive) for checker in auditor.checkers]
    return Audit(
        goals[0].problem.kind,
        [subject.instances.label for subject in subjects],
        not any(finding.counterexamples for finding in findings),
        exhaustive,
        total,
        instances,
        left_out,
        auditor.covered,
        {finding.name: finding for finding in findings},
        list(auditor.comparisons(exhaustive)),
    )


def refuse_search_keys(keys: Iterable[str]) -> None:
    """Raises for a key that only a search uses, so that it is not silently ignored."""
    for key in keys:
        if (head := key.partition(".")[0]) != "heuristic" and head in ("algorithm", *SETTINGS):
            hint = "; for a weight, write a heuristic such as 2*manhattan" * (key == "w")
            raise InputError(f"an audit does not use {key}{hint}")


def _goals(subjects: list[Subject]) -> tuple[list[_Goal], list[str]]:
    """The distinct goals in order, and an error for each instance that cannot be made."""
    goals: dict[Any, _Goal] = {}
    left_out = []
    for instances, indices in subjects:
        alike = instances.stand_in and instances.stand_in.same_goal_key() and instances.stand_in
        for index in map(int, indices[:MAX_INSTANCES]):
            try:
                problem = alike or instances.problem(index)
            except InputError as error:  # as for a scenario's row that ends in a wall
                left_out.append(f"instance {instances.id(index)}: {error}")
                continue
            if problem.problem_type is not ProblemType.PATH:
                raise InputError(
                    f"an audit is of {ProblemType.PATH.words}, not of {problem.problem_type.words}"
                )
            # Graphs that differ only in their estimates have the same key, but not content.
            shared = problem.same_goal_key() or (instances.label, index)
            key = shared, instances.content if problem.state_count else None
            goal = goals.setdefault(key, _Goal(problem, instances.label))
            goal.count += 1
            if goal.label == instances.label:
                goal.ids.append(instances.id(index))
            if instances.proved:
                goal.optima[problem.start] = instances.proved[index]
        if alike:  # it stands for those that were not looked at, too
            goal.count += len(indices[MAX_INSTANCES:])
    if not goals:
        raise InputError(left_out[0])
    return list(goals.values()), left_out


class _Auditor:
    def __init__(
        self, fitted: list[Variant], limits: Limits, seed: int, watchdog: Watchdog
    ) -> None:
        self.fitted, self.limits, self.seed, self._watchdog = fitted, limits, seed, watchdog
        names = list(map(variants.heuristic_label, fitted))
        self.checkers = [Checker(label) for label in _distinct(names)]
        self.covered: list[Coverage] = []
        self._higher: Counter[tuple[int, int]] = Counter()  # states, by pair of heuristics
        self._clock = Budget(Limits(limits.seconds), interpreted=False)
        self._spent, self._is_full = 0, False

    def audit(self, goal: _Goal) -> bool:
        """Check one goal, or give False if the limits are used up. The first is always checked."""
        problem, working = goal.problem, self._working()
        if self.covered and (self._is_full or self._clock.spent() or not working):
            return False
        tasks = {n: self._task(problem, n) for n in working}
        most, budget = self._allowance(problem, any(task.interpreted for task in tasks.values()))
        guides = [Guide(task, self._watchdog) for task in tasks.values()]
        region = explore(problem, guides, goal.optima, most, self.seed, budget)
        shown = None if problem.goal is None else problem.show(problem.goal)
        coverage = Coverage(goal.label, goal.ids, shown, scope(problem), False, 0, 0)
        goal_region = GoalRegion(problem, region, coverage)
        estimates = self._estimates(goal_region, tasks)
        for n, h in estimates.items():
            self.checkers[n].check(goal_region, h)
        for one, other in itertools.permutations(estimates, 2):
            is_higher = goal_region.above(estimates[one], estimates[other])
            self._higher[one, other] += int(is_higher.sum())

        region = goal_region.region
        coverage.exhaustive, coverage.states = region.exhaustive, len(region)
        coverage.arcs = len(region.arcs)
        self.covered.append(coverage)
        self._spent += (states := max(len(region), _LEAST_STATES_A_GOAL))
        self._is_full = self._spent + states > most  # the next goal is likely to take as many
        preparation.report(min(1, self._spent / max(most, 1)))
        return True

    def comparisons(self, exhaustive: bool) -> Iterator[Comparison]:
        for pair in itertools.combinations(self._working(), 2):
            one, other = pair if self._higher[pair] >= self._higher[pair[::-1]] else pair[::-1]
            higher, lower = self._higher[one, other], self._higher[other, one]
            first, second = self.checkers[one].finding.name, self.checkers[other].finding.name
            relation = "neither" if lower else "dominates" if higher else "equal"
            yield Comparison(first, second, relation, exhaustive or lower > 0, higher, lower)

    def _working(self) -> list[int]:
        return [n for n, checker in enumerate(self.checkers) if not checker.finding.error]

    def _task(self, problem: Problem, n: int) -> Task:
        name, given = self.fitted[n].heuristic or "zero", dict(self.fitted[n].heuristic_parameters)
        if reason := heuristics.incompatibility(problem, name, given):
            raise InputError(f"heuristic={name} does not fit: {reason}")
        self.checkers[n].note_declared(heuristics.properties(problem, name, given))
        return heuristics.task_for(problem, name, given)

    def _allowance(self, problem: Problem, interpreted: bool) -> tuple[int, Budget]:
        """The most states for one goal, and the share of the limits that finding them may take."""
        seconds, memory_mb, most = self.limits.seconds, self.limits.memory_mb, self.limits.expanded
        objects_mb = math.inf if memory_mb is None else memory_mb / 2
        if most is None:
            most = USUAL_INTERPRETED_STATES if interpreted else USUAL_STATES
            objects_mb = min(objects_mb, _USUAL_OBJECTS_MB)
        if memory_mb is not None:
            state_bytes = _BYTES_A_STATE + _BYTES_A_WORD * len(problem.encode(problem.start))
            most = min(most, int(memory_mb * MEGABYTE / state_bytes))
        share = Limits(seconds and (seconds - self._clock.seconds) / 3, objects_mb)
        return most, Budget(share, problem.interpreted)

    def _estimates(self, goal_region: GoalRegion, tasks: dict[int, Task]) -> dict[int, Array]:
        """Of the heuristics that do not fail. If time runs out, the region ends where they do."""
        states = goal_region.region.states
        found = {n: np.full(len(states), np.nan) for n in tasks}
        step = 32 if any(task.interpreted for task in tasks.values()) else 1 << 12
        for begin in range(0, len(states), step):
            if begin and self._clock.spent():
                goal_region.region = goal_region.region.nearest(begin)
                break
            for n in list(found):
                task, part = tasks[n], found[n][begin : begin + step]
                current_call = functools.partial(_current_call, len(self.covered), n, begin, part)
                try:
                    with self._watchdog.calling(current_call):
                        task.estimates(states[begin : begin + step], part)
                except (Exception, SystemExit) as error:
                    row = begin + int(np.isnan(part).argmax())
                    self.checkers[n].failed(goal_region, row, self._explained(error, task, n))
                    del found[n]
        agreeing = [n for n in found if self._agrees_with_python(goal_region, tasks[n], n)]
        return {n: found[n][: len(goal_region.region)] for n in agreeing}

    def _agrees_with_python(self, goal_region: GoalRegion, task: Task, n: int) -> bool:
        """Whether a user's compiled code gives what its Python does, on a sample of states."""
        marked = [each for each in task.user_functions if each.compiled]
        size = len(goal_region.region)
        for function, row in itertools.product(marked, range(0, size, size // _COMPARED + 1)):
            try:
                with self._watchdog.calling():
                    function.compare_at(goal_region.region.states[row], 0.0, 0)
            except Exception as error:
                self.checkers[n].failed(goal_region, row, self._explained(error, task, n))
                return False
        return True

    def _explained(self, error: BaseException, task: Task, n: int) -> str:
        """The user's traceback; only the message if the error did not arise in their code."""
        if not isinstance(error, TimeoutError):  # it would only hang again
            try:
                with self._watchdog.calling():
                    comparing.explain_failure(task)
            except Exception as in_python:
                error = in_python
        message = "".join(traceback.format_exception_only(error)).strip()
        return usercode.traceback_of(error) or message


def _distinct(names: list[str]) -> Iterator[str]:
    """Numbers the names that repeat. Two functions may have one name, as lambdas do."""
    seen: Counter[str] = Counter()
    for name in map(str, names):
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"


def _current_call(goal: int, heuristic: int, first_row: int, estimates: Array) -> Hashable:
    """It changes whenever the heuristic returns, since that fills in one more estimate."""
    return goal, heuristic, first_row, int(np.isnan(estimates).sum())
