"""Turns a heuristic's name, such as `manhattan+3*sequence` or `mine.py:h`, into a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from inspect import Parameter
from types import MappingProxyType
from typing import Any, cast

import numpy as np

from searchlab import usercode
from searchlab.engine import foreign
from searchlab.engine.compiling.mark import is_marked
from searchlab.engine.compiling.structs import Array
from searchlab.engine.estimator import Estimator, Larger, Term
from searchlab.engine.properties import Properties
from searchlab.engine.space import Space
from searchlab.engine.task import Task
from searchlab.errors import InputError
from searchlab.problems.formulas import maximum, names, operands, parse
from searchlab.problems.problem import Problem
from searchlab.usercode import parameters

Values = Mapping[str, Any]  # of parameters, by name; each part of a formula takes those that it has
_DEFAULTS: Values = MappingProxyType({})


class FromLibrary(ABC):
    """A problem that was written for another library, where a heuristic has one argument."""

    @abstractmethod
    def arguments(self, state: Any, count: int) -> tuple[Any, ...]:
        """For a heuristic that takes `count` of them: the library's one, or the state and the goal."""


def parameters_of(problem: Problem, heuristic: str) -> list[Parameter]:
    """The parameters of all the parts of `heuristic`. Several may have the same name."""
    return [each for name in names(heuristic) for each in _parameters(problem, name).values()]


def incompatibility(problem: Problem, heuristic: str, given: Values = _DEFAULTS) -> str | None:
    """Why `heuristic` cannot be used on `problem`, or None if it can."""
    for name in names(heuristic):
        own = _arguments(problem, name, given)
        if usercode.is_reference(name):
            reason = _arguments_incompatibility(problem, name)
            if reason := reason or _compiling_incompatibility(problem, name, given):
                return reason
            continue
        if name not in problem.heuristics:
            return f"{problem.kind} problems have no heuristic {name}"
        if reason := problem.heuristics[name].incompatibility(problem, **own):
            return f"{name} {reason}"
    return None


def fitting_part(problem: Problem, heuristic: str, given: Values = _DEFAULTS) -> str:
    """`heuristic` without the parts that cannot serve `problem`."""
    if not incompatibility(problem, heuristic, given):
        return heuristic
    fitting = []
    for weight, name in parse(heuristic):
        if parts := [fitting_part(problem, each, given) for each in operands(name)]:
            fitting.append(f"{weight}*{maximum(parts)}")
        elif not incompatibility(problem, name, given):
            fitting.append(f"{weight}*{name}")
    return "+".join(fitting) or "zero"


def properties(problem: Problem, heuristic: str, given: Values = _DEFAULTS) -> Properties:
    """What a formula guarantees. A maximum has the properties that all its parts have.

    So does a sum such as `0.5*manhattan+0.5*pdb`, whose weights add up to at most 1.
    """
    kept, total = Properties.CONSISTENT, 0.0
    for weight, name in parse(heuristic):
        if name != "zero":
            kept, total = min(kept, _properties(problem, name, given)), total + weight
    return kept if total <= 1 else Properties.NONE


def is_users(heuristic: str) -> bool:
    """Whether some part is the user's code, whose properties are declared and not proved."""
    return any(name == "own" or usercode.is_reference(name) for name in names(heuristic))


def declared(function: Any) -> Properties:
    """The properties that the user's function claims by its marks."""
    if getattr(function, "consistent", False):
        return Properties.CONSISTENT
    return Properties.ADMISSIBLE if getattr(function, "admissible", False) else Properties.NONE


def task_for(problem: Problem, heuristic: str = "zero", given: Values = _DEFAULTS) -> Task:
    """`problem` with a heuristic, as the engine takes them. `given` sets its parameters."""
    builder = _Builder(problem, given)
    space, estimator = builder.build(heuristic)
    return Task(
        problem,
        space,
        estimator,
        problem.encode(problem.start),
        problem.unit,
        problem.typical_step,
        problem.unit_steps,
        problem.state_count,
        problem.long_cycles,
        problem.few_duplicates,
        problem.interpreted or builder.calls_python,
        problem.forget,
        has_slow_steps=problem.has_slow_steps,
        user_functions=[*problem.user_functions, *builder.functions],
    )


class _Builder:
    """Makes the estimators of one task, and keeps account of the user's functions in them."""

    def __init__(self, problem: Problem, given: Values) -> None:
        self._problem, self._given = problem, given
        self._values = np.zeros(problem.unpacked_size, np.int64)
        self.functions: list[Any] = []
        self.calls_python = False

    def build(self, heuristic: str) -> tuple[Space, Estimator]:
        problem, native, is_whole = self._problem, None, True
        terms: list[tuple[float, Term]] = []
        for weight, name in parse(heuristic):
            if parts := operands(name):
                first, second = self.build(parts[0])[1], self.build(maximum(list(parts[1:])))[1]
                terms.append((weight, Larger(first=first, second=second)))
            elif usercode.is_reference(name):
                terms.append((weight * problem.unit, self._users_term(name)))
            else:
                known, own = problem.heuristics[name], _arguments(problem, name, self._given)
                if known.native:
                    part = known.native(problem, **own)
                    part = part if weight == 1 else weight * part
                    native = part if native is None else native + part
                    is_whole &= weight % 1 == 0
                if known.term:
                    terms.append((weight, known.term(problem, **own)))
        space = problem.space(native)
        return space, Estimator.of(space, terms, self._values, is_whole)

    def _users_term(self, name: str) -> Term:
        problem = self._problem
        if _has_arrays(problem):
            self.functions.append(_UserHeuristic(problem, name, self._given, self._values))
            term, callback = self.functions[-1].term()
        else:
            term, callback = _python_term(problem, name, self._given, self._values)
        self.calls_python |= callback is not None
        return cast(Term, term)


def _properties(problem: Problem, name: str, given: Values) -> Properties:
    if parts := operands(name):
        return min(properties(problem, part, given) for part in parts)
    if usercode.is_reference(name):
        return declared(usercode.load(name))
    known = problem.heuristics[name].properties
    if isinstance(known, Properties):
        return known
    return known(problem, **_arguments(problem, name, given))


def _parameters(problem: Problem, name: str) -> Mapping[str, Parameter]:
    if usercode.is_reference(name):
        return parameters.of(function := usercode.load(name), _arity(function))
    known = problem.heuristics.get(name)
    return known.parameters(problem) if known and known.parameters else _DEFAULTS


def _arguments(problem: Problem, name: str, given: Values) -> Values:
    """The keyword arguments for one part of a formula."""
    if not (own := _parameters(problem, name)):
        return own
    values = {key: given.get(key, each.default) for key, each in own.items()}
    for key in [key for key, value in values.items() if value is parameters.REQUIRED]:
        raise InputError(f"{name} needs heuristic.{key}, because that parameter has no default")
    return {
        k: parameters.checked(f"heuristic.{k}", v, own[k]) if k in given else v
        for k, v in values.items()
    }


def _bound(problem: Problem, name: str, given: Values) -> Callable[..., float]:
    return foreign.with_arguments(usercode.load(name), _arguments(problem, name, given))


def _arity(function: Any) -> int:
    """2 for a function of the state and the goal, and 1 for one that was written for a library."""
    return 2 if usercode.takes(function, 2, parameters.of(function, 2)) else 1


def _has_arrays(problem: Problem) -> bool:
    """Whether its states can be handed to compiled code."""
    return type(problem).adapt_heuristic is not None


def _arguments_incompatibility(problem: Problem, name: str) -> str | None:
    if isinstance(problem, FromLibrary) or _arity(usercode.load(name)) == 2:
        return None
    return (
        f"{name} must be a function of 2 arguments, the state and the goal; "
        "one is enough only for a class that was written for aima-python or simpleai"
    )


def _compiling_incompatibility(problem: Problem, name: str, given: Values) -> str | None:
    """Marked code is compiled here, so that a sweep finds its faults before it starts."""
    if not is_marked(usercode.load(name)):
        return None
    if not _has_arrays(problem):
        return (
            f"{name} is marked @searchlab.compiled, but compiled code cannot read the states of "
            f"{problem.kind} problems; remove the mark"
        )
    _UserHeuristic(problem, name, given, np.zeros(problem.unpacked_size, np.int64))
    return None


class _UserHeuristic(foreign.UserFunction):
    """`values` will hold the state that is to be estimated, unpacked."""

    def __init__(self, problem: Problem, name: str, given: Values, values: Array) -> None:
        adapt: Any = type(problem).adapt_heuristic
        super().__init__(name, _bound(problem, name, given), adapt, "aa")
        self._problem, self._values, self._goal = problem, values, np.array(problem.goal, np.int64)
        values[:] = problem.start

    def term(self) -> tuple[Term, Any]:
        """The term, and the callback if it needs one."""
        values, goal = self._values, self._goal
        if self.compiled:
            return foreign.CompiledTerm(address=self.compiled.address, goal=goal), None

        def callback() -> float:
            return self.in_python(values.copy(), goal.copy())

        return foreign.PythonTerm(callback=callback), callback

    def compare_at(self, state: Array, g: float, depth: int) -> None:
        self._values[:] = self._problem.decode(state)
        self.compare_again()

    def compare_again(self) -> None:
        shown = self._problem.show(tuple(self._values.tolist()))
        self._compare(f"for the state {shown}", self._values.copy(), self._goal.copy())


def _python_term(problem: Problem, name: str, given: Values, values: Array) -> tuple[Term, Any]:
    function, goal = _bound(problem, name, given), problem.goal
    count = _arity(usercode.load(name))
    library = problem if isinstance(problem, FromLibrary) else None

    def callback() -> float:
        state = problem.decode(values)
        arguments = library.arguments(state, count) if library else (state, goal)
        return as_estimate(function(*arguments))

    return foreign.PythonTerm(callback=callback), callback


def as_estimate(value: Any) -> float:
    """What a user's heuristic returned, as a float. Raises if it is no number."""
    return foreign.as_number(value, "the heuristic")


def with_arrays(function: Callable[..., float]) -> Callable[..., float]:
    """The `adapt_heuristic` of a problem whose states reach the user as arrays."""

    def call(state: Any, goal: Any) -> float:
        return function(state, goal)

    return call
