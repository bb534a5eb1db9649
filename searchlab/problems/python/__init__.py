"""The user's own problems: reads `problem.target` and `problem.args` into a set of instances."""

import functools
import json
from collections.abc import Iterable
from numbers import Real
from typing import Any

from searchlab import usercode
from searchlab.errors import InputError
from searchlab.problems.instances import MAX_INSTANCES, InstanceSet
from searchlab.problems.python.digests import digests_of
from searchlab.problems.python.libraries import members_of
from searchlab.problems.python.problem import PythonProblem
from searchlab.problems.python.problem_types import class_of, problem_of


def load(options: dict[str, Any]) -> InstanceSet:
    """The instances that the user's class or function makes."""
    target, arguments = options["target"], options["args"] or {}
    if target is None:
        raise InputError("problem=python needs problem.target, such as mine.py:Jugs")
    if not isinstance(arguments, dict):
        raise InputError("problem.args must be keyword arguments, as in problem.args.size=4")
    maker = _Maker(str(target), dict(sorted(arguments.items())))
    ids = list(maker.made)
    shown = {f"args.{key}": value for key, value in maker.arguments.items()}
    content, readings = json.dumps(shown, default=repr), _readings(maker.made.values())
    named = {"target": target, **shown}
    return InstanceSet("python", named, maker, ids, ids, content, maker.claims, readings=readings)


def _readings(problems: Iterable[Any]) -> list[str]:
    """A line for each class that was written for another library."""
    one_of_each = {type(problem): problem for problem in problems}.values()
    return [members.reading(problem) for problem in one_of_each if (members := members_of(problem))]


def from_object(user: Any) -> InstanceSet:
    """One instance, from an object that the user has made already."""
    return InstanceSet(type(user).__name__, {}, problem_of, [user], published=[_claim(user)])


def _claim(user: Any) -> float | None:
    """An instance's `optimal_cost`: a number, or a method with no arguments that gives one."""
    cost = getattr(user, "optimal_cost", None)
    if callable(cost):
        cost = cost() if usercode.takes(cost, 0) else None
    if cost is None:
        return None
    if isinstance(cost, bool) or not (isinstance(cost, Real) and float(cost) >= 0):
        raise InputError(
            f"{type(user).__name__}.optimal_cost must be a number of at least 0, or None, not {cost!r}"
        )
    return float(cost)


def digests(instances: InstanceSet) -> dict[str, str]:
    """By id, a digest of each instance as this process makes it. A search may alter an instance,
    so ask before the first."""
    maker = instances.make
    assert isinstance(maker, _Maker)
    made = maker.made
    found = usercode.make(maker.target, lambda factory: digests_of(made.values()))
    return dict(zip(made, found, strict=True))


class _Maker:
    """Each process makes the user's objects for itself, so they need not pickle."""

    def __init__(self, target: str, arguments: dict[str, Any]) -> None:
        self.target, self.arguments = target, arguments
        self.claims: list[float | None] = []  # each instance's `optimal_cost`, once they are made

    def __reduce__(self) -> tuple[Any, ...]:
        return _Maker, (self.target, self.arguments)

    def __call__(self, name: str) -> PythonProblem:
        return problem_of(self.made[name])

    @functools.cached_property
    def made(self) -> dict[str, Any]:
        return dict(usercode.make(self.target, self._make_and_read))

    def _make_and_read(self, factory: Any) -> dict[str, Any]:
        """Reading a property may change an instance, so every process does it before the digest."""
        made = self._make(factory)
        self.claims = list(map(_claim, made.values()))
        return made

    def _make(self, factory: Any) -> dict[str, Any]:
        if not hasattr(factory, "instances"):
            return {
                "1": factory(**self.arguments) if callable(factory) or self.arguments else factory
            }
        made: dict[str, Any] = {}
        for name, problem in factory.instances(**self.arguments):
            if str(name) in made:
                raise InputError(f"{self.target}.instances gives the id {name!r} twice")
            if len(made) == MAX_INSTANCES:
                raise InputError(f"{self.target}.instances gives more than {MAX_INSTANCES:,}")
            made[str(name)] = problem
        if not made:
            raise InputError(f"{self.target}.instances gives none")
        if len(kinds := {class_of(problem).problem_type.words for problem in made.values()}) > 1:
            raise InputError(f"{self.target}.instances mixes {' and '.join(sorted(kinds))}")
        return made
