"""Turns a heuristic's name, such as `manhattan+3*sequence` or `mine.py:h`, into a task."""

import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from searchlab import usercode
from searchlab.engine import foreign
from searchlab.engine.estimator import Term, bind
from searchlab.engine.jit import Array
from searchlab.engine.promise import Promise
from searchlab.engine.task import Task
from searchlab.errors import InputError, number
from searchlab.problems.problem import Problem

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_SUMMAND = re.compile(
    rf"\s*(?:({_NUMBER})\s*\*\s*)?(\w+|[^*]+?:[\w.]+)\s*(?:\*\s*({_NUMBER})\s*)?(?:\+(?=.)|$)"
)


class Summand(NamedTuple):
    weight: float
    name: str


@functools.lru_cache(maxsize=256)
def parse(heuristic: str) -> tuple[Summand, ...]:
    if isinstance(heuristic, usercode.Given):
        return (Summand(1.0, heuristic),)
    summands: list[Summand] = []
    at = 0
    while at < len(heuristic) or not summands:
        if len(heuristic) > 2000 or not (match := _SUMMAND.match(heuristic, at)):
            raise InputError(
                f"heuristic {heuristic!r} is not a name, a function such as mine.py:h, "
                "or a sum such as manhattan+3*sequence"
            )
        weight = float(match[1] or 1) * float(match[3] or 1)
        summands.append(Summand(number("a weight in heuristic", weight, high=10**9), match[2]))
        at = match.end()
    return tuple(summands)


def spelled(heuristic: str) -> str:
    """One spelling for each sum."""
    if isinstance(heuristic, usercode.Given):
        return heuristic
    return "+".join(name if w == 1 else f"{w:.15g}*{name}" for w, name in parse(heuristic))


def misfit(problem: Problem, heuristic: str) -> str | None:
    """Why `heuristic` cannot serve `problem`."""
    for _, name in parse(heuristic):
        if usercode.is_reference(name):
            continue
        if name not in problem.heuristics:
            return f"{problem.kind} problems have no heuristic {name}"
        if reason := problem.heuristics[name].misfit(problem):
            return f"{name} {reason}"
    return None


def fitting_part(problem: Problem, heuristic: str) -> str:
    """`heuristic` without the summands that cannot serve `problem`."""
    if not misfit(problem, heuristic):
        return heuristic
    fitting = [f"{w}*{name}" for w, name in parse(heuristic) if not misfit(problem, name)]
    return "+".join(fitting) or "zero"


def promise(problem: Problem, heuristic: str) -> Promise:
    """A sum keeps its summands' promises if its weights add up to 1 or less."""
    kept, total = Promise.CONSISTENT, 0.0
    for weight, name in parse(heuristic):
        if name != "zero":
            kept, total = min(kept, _promise(problem, name)), total + weight
    return kept if total <= 1 else Promise.NOTHING


def is_users(heuristic: str) -> bool:
    """Whether its promise is only the user's word."""
    return any(name == "own" or usercode.is_reference(name) for _, name in parse(heuristic))


def declared(function: Any) -> Promise:
    if getattr(function, "consistent", False):
        return Promise.CONSISTENT
    return Promise.ADMISSIBLE if getattr(function, "admissible", False) else Promise.NOTHING


def task_for(problem: Problem, heuristic: str = "zero") -> Task:
    native, terms, callbacks, is_whole = None, [], [], True
    values = np.zeros(problem.unpacked_size, np.int64)
    for weight, name in parse(heuristic):
        if usercode.is_reference(name):
            term, callback = _users_term(problem, usercode.load(name), values)
            terms.append((weight * problem.unit, term))
            callbacks += [callback] if callback else []
            continue
        known = problem.heuristics[name]
        if known.native:
            part = known.native(problem) if weight == 1 else weight * known.native(problem)
            native = part if native is None else native + part
            is_whole &= weight % 1 == 0
        if known.term:
            terms.append((weight, known.term(problem)))
    estimator, pinned = bind(terms, values, is_whole)
    return Task(
        problem, problem.space(native), estimator, problem.encode(problem.start), problem.unit,
        problem.typical_step, problem.unit_steps, problem.state_count, problem.long_cycles,
        problem.few_duplicates, problem.interpreted or bool(callbacks), problem.forget,
        keep_alive=[pinned, callbacks],
    )  # fmt: skip


def explain_failure(task: Task, heuristic: str) -> None:
    """Compiled code leaves no traceback. So fail again in Python, on the last state estimated."""
    problem: Any = task.names
    adapt = type(problem).adapt_heuristic
    for _, name in parse(heuristic):
        if adapt and usercode.is_reference(name) and not task.interpreted:
            try:
                adapt(usercode.load(name))(task.estimator.values.copy(), np.array(problem.goal))
            except Exception as error:
                raise error from None


def _promise(problem: Problem, name: str) -> Promise:
    if usercode.is_reference(name):
        return declared(usercode.load(name))
    given = problem.heuristics[name].promise
    return given if isinstance(given, Promise) else given(problem)


def _users_term(
    problem: Problem, function: Callable[..., float], values: Array
) -> tuple[Term, Any]:
    """The term, and the callback if it needs one. `values` will hold the state, unpacked."""
    adapt = type(problem).adapt_heuristic
    if adapt is None:
        goal = problem.goal

        def callback() -> float:
            return as_estimate(function(problem.decode(values), goal))

    else:
        goal, adapted = np.array(problem.goal, np.int64), adapt(function)
        if address := foreign.address(function, adapt, "aa"):
            return foreign.CompiledTerm(address, values, goal), None

        def callback() -> float:
            return as_estimate(adapted(values.copy(), goal.copy()))

    return foreign.PythonTerm(id(callback)), callback


def as_estimate(value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"the heuristic returned {value!r}, which is not a number")
    return float(value)


def with_arrays(function: Callable[..., float]) -> Callable[..., float]:
    def call(state: Any, goal: Any) -> float:
        return function(state, goal)

    return call
