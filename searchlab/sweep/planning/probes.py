"""Compares what the user's code does today with stored rows. This runs in a trial process."""

import dataclasses
import enum
import math
import pickle
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from searchlab.engine.problem_type import ProblemType
from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.limits import Limits, Status
from searchlab.engine.runtime.stepping import Stepper
from searchlab.problems import heuristics
from searchlab.problems.python.digests import digest_of
from searchlab.rows.measures import solution_text
from searchlab.solving import reference
from searchlab.solving.search import search
from searchlab.sweep.messages import Run
from searchlab.sweep.work import Work
from searchlab.usercode import generators

PROOF_SECONDS = 0.3
# A difference counts only if it comes out the same every time, as the code may be random.
LEAST_REPEATS, REPEAT_SECONDS = 4, 0.3
MOST_CHARGED_SECONDS = 0.3  # for one probe, so that a slow first call leaves time for others
MAX_PATHS = 1000  # that one solution may stand for, where several moves share a name
_ACTION = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')
_COMPARED = "cost", "value", "expanded", "generated"

_work: Work


class Kind(enum.Enum):
    """How a stored row is checked: by its solution, its h_start, a new search, or a new proof."""

    REPLAY = enum.auto()
    ESTIMATE = enum.auto()
    RERUN = enum.auto()
    OPTIMUM = enum.auto()


class Probe(NamedTuple):
    """One check of one stored row."""

    kind: Kind
    code: frozenset[str]  # the parts of the user's code that it tests
    run: Run
    row: dict[str, Any]


class Difference(NamedTuple):
    """How today's code disagrees with a stored row."""

    words: str
    detail: str = ""  # what else was seen; it tells random code from changed code
    is_exception: bool = False


RANDOM = Difference("it differs from one try to the next")


def load(shipment: bytes, work: bytes, scratch: Path) -> Iterator[None]:
    """Load the code as a worker does, a step at a time."""
    global _work
    pickle.loads(shipment).install(scratch)
    _work = pickle.loads(work)
    for failure in _work.loading_steps():
        if failure:
            raise failure
        yield None


def examine(probes: list[Probe], seconds: float) -> Iterator[tuple[int, Difference | None]]:
    """Yields a probe's number with None before each try, and with what differs if anything does."""
    settled: set[tuple[Kind, frozenset[str]]] = set()
    for number, probe in enumerate(probes):
        if seconds <= 0:
            return
        if (probe.kind, probe.code) in settled:
            continue
        yield number, None
        began = _clock()
        found = _difference(probe)
        seconds -= min(_clock() - began, MOST_CHARGED_SECONDS)
        if found:
            began, repeats = _clock(), 0
            while found != RANDOM and (
                repeats < LEAST_REPEATS or _clock() < began + REPEAT_SECONDS
            ):
                yield number, None
                found, repeats = found if _difference(probe) == found else RANDOM, repeats + 1
            settled.add((probe.kind, probe.code))
            yield number, found


def _clock() -> float:
    return time.perf_counter() - preparation.clock.seconds


def _difference(probe: Probe) -> Difference | None:
    """None if the row agrees with today's code, or if the probe ran out of time."""
    part, index, entry = probe.run
    try:
        problem = _work.instances[part].problem(index)
        if probe.kind is Kind.REPLAY:
            return _replay(problem, probe.row) if problem.problem_type is ProblemType.PATH else None
        if probe.kind is Kind.OPTIMUM:
            limits = dataclasses.replace(_work.proof_limits, seconds=PROOF_SECONDS)
            optimum = reference.prove(problem, limits, heuristic=_work.proof_heuristics[part])
            return optimum and _compare(probe.row, {"optimal_cost": optimum.cost})
        variant, limits = _work.variants[part][entry]
        with generators.for_run(variant.seed):
            if probe.kind is Kind.ESTIMATE:
                columns = search(problem, variant, Limits(seconds=0)).columns
                return _compare(probe.row, {"h_start": columns.get("h_start")})
            columns = search(problem, variant, _limits_for_rerun(probe.row, limits)).columns
    except MemoryError:
        return None
    except (Exception, SystemExit) as error:
        return Difference(f"the code now raises {type(error).__name__}", is_exception=True)
    if columns["status"] in (Status.TIME_LIMIT, Status.MEMORY_LIMIT):
        return None
    if columns["status"] == Status.NODE_LIMIT != probe.row["status"]:
        return Difference(f"expanded was {probe.row['expanded']:,} and is now far more")
    today = {name: columns.get(name) for name in _COMPARED}
    if probe.row["status"] == Status.NODE_LIMIT and probe.row["cost"] is None:
        del today["cost"]  # format 1 kept no solution at a limit
    return _compare(probe.row, {"status": str(columns["status"]), **today})


def _limits_for_rerun(row: dict[str, Any], planned: Limits) -> Limits:
    generous = None if row["expanded"] is None else 100 * row["expanded"] + 10_000
    expanded = row["limit_expanded"] if row["status"] == Status.NODE_LIMIT else generous
    return Limits(1 + 3 * row["seconds"], planned.memory_mb, expanded)


def _compare(row: dict[str, Any], today: dict[str, Any]) -> Difference | None:
    for name, now in today.items():
        if not _agree(row[name], now):
            was, now = (f"{v:.15g}" if isinstance(v, float) else v for v in (row[name], now))
            return Difference(f"{name} was {was} and is now {now}", repr(today))
    return None


def _agree(stored: Any, now: Any) -> bool:
    """Sums of fractions may differ in their last digits; whole numbers may not."""
    are_numbers = isinstance(stored, float) and isinstance(now, float)
    if are_numbers and not (stored.is_integer() and now.is_integer()):
        return math.isclose(stored, now, rel_tol=1e-9)
    return bool(stored == now)


def _replay(problem: Any, row: dict[str, Any]) -> Difference | None:
    """Follow the actions by their names. Where several moves share one, follow them all."""
    user, ends = problem.user, {(problem.start, 0.0)}
    for step, name in enumerate(_ACTION.findall(row["solution"]), 1):
        moves = [
            (solution_text([action]), child, so_far + float(cost))
            for state, so_far in ends
            for action, child, cost in user.successors(state)
        ]
        if not (ends := {(child, cost) for action, child, cost in moves if action == name}):
            offered = str(sorted(move[0] for move in moves))
            return Difference(f"move {step} of the solution, {name}, is now impossible", offered)
        if len(ends) > MAX_PATHS:
            return None
    is_goal = Stepper(heuristics.task_for(problem)).is_goal
    if not (costs := [cost for state, cost in ends if is_goal(problem.encode(state))]):
        return Difference("the solution no longer ends at a goal", digest_of(ends))
    return _compare(row, {"cost": min(costs, key=lambda cost: abs(cost - row["cost"]))})
