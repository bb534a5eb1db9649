"""Checks that a variant can run on a problem, and fills in the settings that depend on the problem."""

import dataclasses
import functools
from collections.abc import Mapping
from inspect import Parameter
from typing import Any

from searchlab.algorithms import ALGORITHMS, COMMAND
from searchlab.engine.declaration import Variant
from searchlab.engine.user_algorithm import UserAlgorithm
from searchlab.errors import InputError
from searchlab.problems import heuristics
from searchlab.problems.problem import Problem
from searchlab.solving import command
from searchlab.solving.variants import is_users, labelled, references, seed_of
from searchlab.usercode import parameters


def fitted(variant: Variant, problem: Problem, offered: Mapping[str, Any] | None = None) -> Variant:
    """With its heuristic, seed and label filled in. Raises if it does not fit.

    Of the `offered` values of parameters, it takes those that its heuristic has.
    """
    algorithm, target = ALGORITHMS[variant.algorithm], variant.option("target")
    if target:
        algorithm = algorithm.declared_for(variant)
    if algorithm.problem_type is not problem.problem_type:
        others = [
            name for name, other in ALGORITHMS.items() if other.problem_type is problem.problem_type
        ]
        hint = f"; use {' or '.join(others)}" if len(others) < 3 else ""
        raise InputError(
            f"{algorithm.name} does not fit: the problem is {problem.problem_type.words}{hint}"
        )
    algorithm.check(variant)
    if algorithm is COMMAND:
        return _fitted_command(variant, problem, offered or {})
    if algorithm.jumps and problem.jumpless:
        raise InputError(f"{algorithm.name} does not fit: {problem.jumpless}")
    if problem.irreversible and (algorithm.two_way or variant.direction == "backward"):
        what = (target or algorithm.name) if algorithm.two_way else "direction=backward"
        raise InputError(f"{what} does not fit: {problem.irreversible}")
    searched = problem.reversed() if variant.direction == "backward" else problem
    heuristic = None
    if "heuristic" in algorithm.settings:
        heuristic = variant.heuristic or searched.usual_heuristic
        if own := heuristics.parameters_of(searched, heuristic):
            variant = _with_parameters(variant, own, offered or {})
        check_heuristic(variant, heuristic, searched)
    if isinstance(algorithm, UserAlgorithm):
        usual = searched.usual_heuristic  # which needs no tables
        given = dict(variant.heuristic_parameters) if heuristic == usual else {}
        algorithm.try_compiling(variant, lambda: heuristics.task_for(searched, usual, given))
    if is_users(problem) or target:
        return _completed(variant, heuristic, is_seeded=True)
    if variant.heuristic_parameters or variant.heuristic_defaults:
        return _completed(variant, heuristic)
    return _cached_completed(variant, heuristic)


def check_heuristic(variant: Variant, heuristic: str, problem: Problem) -> None:
    """Raises unless the heuristic, with the variant's parameters, can be used on the problem."""
    if reason := heuristics.incompatibility(problem, heuristic, dict(variant.heuristic_parameters)):
        raise InputError(f"heuristic={heuristic} does not fit: {reason}")


def _fitted_command(variant: Variant, problem: Problem, offered: Mapping[str, Any]) -> Variant:
    """Another program keeps only the settings that its command names in braces."""
    names = command.names_in(variant.option("command"))
    heuristic = (variant.heuristic or problem.usual_heuristic) if "heuristic" in names else None
    own = heuristics.parameters_of(problem, heuristic) if heuristic else []
    variant = _with_parameters(variant, [p for p in own if f"heuristic.{p.name}" in names], offered)
    if heuristic:
        check_heuristic(variant, heuristic, problem)
    seed = seed_of(variant) if "seed" in names else None
    variant = dataclasses.replace(variant, heuristic=heuristic, seed=seed)
    command.check_fit(variant, problem)
    return labelled(variant)


def _with_parameters(variant: Variant, own: list[Parameter], offered: Mapping[str, Any]) -> Variant:
    """Where parts of a formula share a name, a value is the default only if it is so for all."""
    changed, usual = [], []
    for name in sorted({parameter.name for parameter in own}):
        alike = [parameter for parameter in own if parameter.name == name]
        if name in offered:
            value = parameters.checked(f"heuristic.{name}", offered[name], alike[0])
        elif (value := parameters.default_of(alike[0])) is parameters.REQUIRED:
            continue  # `heuristics` says which part needs it
        if all(parameters.is_default(value, parameter) for parameter in alike):
            usual.append((name, value))
        elif name in offered:
            changed.append((name, value))
    return dataclasses.replace(
        variant, heuristic_parameters=tuple(changed), heuristic_defaults=tuple(usual)
    )


def not_taken(variant: Variant, offered: Mapping[str, Any]) -> dict[str, str]:
    """The keys of the `offered` parameters that a fitted variant has no use for, with the reason."""
    own = sorted(dict(variant.heuristic_parameters + variant.heuristic_defaults))
    reason = f"{variant.algorithm} uses no heuristic"
    if variant.heuristic:
        known = ", ".join(f"heuristic.{name}" for name in own) or "none"
        reason = f"{variant.heuristic} has no such parameter; it takes {known}"
    if command.is_command(variant):
        reason = "algorithm.command does not name it in braces"
    return {f"heuristic.{name}": reason for name in offered if name not in own}


def _completed(variant: Variant, heuristic: str | None, is_seeded: bool = False) -> Variant:
    seed = (
        seed_of(variant) if is_seeded or variant.ties == "random" or references(variant) else None
    )
    variant = dataclasses.replace(variant, heuristic=heuristic, seed=seed)
    return labelled(variant)


# Not for a user's algorithm: variants with the parameters 1, 1.0 and True compare as equal.
_cached_completed = functools.lru_cache(maxsize=1024)(_completed)
