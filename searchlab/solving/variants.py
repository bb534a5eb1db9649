"""A variant is an algorithm with all its settings. This checks the settings, and gives the label."""

import dataclasses
import functools
import json
from collections.abc import Collection, Mapping
from inspect import Parameter
from typing import Any

from searchlab import presets, usercode
from searchlab.algorithms import ALGORITHMS, COMMAND
from searchlab.algorithms.weightings import BY_DEPTH, WEIGHTINGS
from searchlab.engine.declaration import SETTINGS, Variant
from searchlab.engine.evaluation import TIES
from searchlab.engine.nodes.graph import REOPEN
from searchlab.engine.priority import compile_if_marked
from searchlab.errors import InputError, number, one_of, unknown, whole
from searchlab.problems import HEURISTIC_NAMES, formulas
from searchlab.problems.problem import Problem
from searchlab.solving import command
from searchlab.usercode import generators, parameters

MAX_W = 1e50  # so that no priority overflows
CHOICES: dict[str, Collection[str]] = {
    "ties": TIES,
    "reopen": REOPEN,
    "direction": ("forward", "backward"),
}
KEYS = (*SETTINGS, "seed")  # the top-level keys that make up a variant
_PLAIN_TYPES = {str, int, float, bool, type(None)}
_PASSED = ("w", "seed")  # a user's function that has a parameter of this name gets the key's value


def variant_of(options: Mapping[str, Any], settings: Mapping[str, Any]) -> Variant:
    """From the keys under `algorithm`, and the settings. None stands for the default.

    A missing heuristic or seed is left for `fitting.fitted`.
    """
    values = (*map(settings.get, KEYS), *options.values())
    # What names the user's code is checked each time, as that may have been edited.
    can_be_cached = _PLAIN_TYPES.issuperset(map(type, values)) and ":" not in str(values)
    can_be_cached &= "command" not in options
    return (_cached_variant_of if can_be_cached else _variant_of)(tuple(options), *values)


def _variant_of(keys: tuple[str, ...], *values: Any) -> Variant:
    settings = dict(zip(KEYS, values, strict=False))
    options = dict(zip(keys, values[len(KEYS) :], strict=True))
    name = one_of("algorithm", options.get("name"), ALGORITHMS)
    algorithm, usual = ALGORITHMS[name], presets.preset("algorithm", name)
    known = option_names(options)
    for key in options.keys() - {"name", *known}:
        raise unknown("key", f"algorithm.{key}", [f"algorithm.{n}" for n in known])
    given = {
        key: check(f"algorithm.{key}", options.get(key, usual[key]))
        for key, check in algorithm.options.items()
    }
    checked = {key: _checked(key, settings.get(key)) for key in SETTINGS}
    uses: Collection[str] = algorithm.settings
    if algorithm is COMMAND:
        given = command.checked_options(**given)
        uses = command.names_in(given["command"])
    used = {key: value for key, value in checked.items() if key in uses}
    if given.get("tree"):
        used.pop("reopen", None)
        given.pop("duplicates", None)
    if used.get("weighting") not in BY_DEPTH:
        given.pop("horizon", None)
    for key, parameter in _parameters(name, given.get("target")).items():
        if key == "w":
            used[key] = _own_w(settings[key], parameter.default)
        elif key not in _PASSED:
            given[key] = _argument(given["target"], parameter, options)
    seed = None if settings["seed"] is None else _checked_seed(settings["seed"])
    return Variant(name, **used, options=tuple(sorted(given.items())), seed=seed)


def option_names(options: Mapping[str, Any]) -> list[str]:
    """The keys that may stand under `algorithm`, given its `name` and, for the user's, its `target`."""
    algorithm = ALGORITHMS[one_of("algorithm", options.get("name"), ALGORITHMS)]
    if "target" not in algorithm.options:
        return list(algorithm.options)
    target = algorithm.options["target"]("algorithm.target", options.get("target"))
    own = [name for name in _parameters(algorithm.name, target) if name not in _PASSED]
    return [*algorithm.options, *own]


def _parameters(algorithm: str, target: str | None) -> dict[str, Parameter]:
    """Those of the user's function, if there is one. Raises if a name has another meaning."""
    if not target:
        return {}
    found = parameters.of(function := usercode.load(target))
    for name in parameters.named(function):
        is_passed = name in _PASSED and name in found
        if name in (*KEYS, "name", *ALGORITHMS[algorithm].options) and not is_passed:
            key = name if name in KEYS else f"algorithm.{name}"
            raise InputError(
                f"{target} has a parameter named {name}, but searchlab uses the key {key} itself. "
                f"Rename the parameter, for example to my_{name}, and set algorithm.my_{name}"
            )
    return found


def _argument(target: str, parameter: Parameter, options: Mapping[str, Any]) -> Any:
    key, value = f"algorithm.{parameter.name}", options.get(parameter.name, parameter.default)
    if value is parameters.REQUIRED:
        raise InputError(f"{target} needs {key}, because that parameter has no default")
    return parameters.checked(key, value, parameter)


def _own_w(given: Any, default: Any) -> float | None:
    """For a user's function that takes `w`."""
    if given is None and default is not parameters.REQUIRED:
        given = default
    return None if given is default is None else _checked("w", given)


def _checked_seed(value: Any) -> int:
    return whole("seed", value, 0, generators.MAX_SEED)


_cached_variant_of = functools.lru_cache(maxsize=1024, typed=True)(_variant_of)


def heuristic_label(variant: Variant) -> str:
    """Its heuristic, with the parameters that are not at their defaults."""
    words = [f"heuristic.{name}={_spelled(value)}" for name, value in variant.heuristic_parameters]
    return " ".join([variant.heuristic or "", *words])


def is_users(problem: Problem) -> bool:
    """Whether the problem is the user's code."""
    return problem.kind == "python"


def seed_of(variant: Variant) -> int:
    """The seed that was given, or else the default of the user's function, or else searchlab's."""
    if variant.seed is not None:
        return variant.seed
    own = _parameters(variant.algorithm, variant.option("target")).get("seed")
    has_default = own and own.default not in (None, parameters.REQUIRED)
    return _checked_seed(own.default if own and has_default else presets.defaults()["seed"])


def references(variant: Variant) -> list[str]:
    """The names of the user's functions that the variant calls."""
    names = [*formulas.names(variant.heuristic or "zero")]
    names += [variant.weighting or "", variant.option("target") or ""]
    return [name for name in names if usercode.is_reference(name)]


def _checked(key: str, value: Any) -> Any:
    if value is None:
        value = presets.defaults()[key]
    if key == "w":
        return number(key, value, high=MAX_W)
    if key in CHOICES:
        return one_of(key, value, CHOICES[key])
    if key == "weighting":
        if not (callable(value) or usercode.is_reference(str(value))):
            return one_of(key, value, WEIGHTINGS)
        compile_if_marked(name := usercode.function_name(key, value, 4))
        return name
    if value is None or callable(value):
        return value and usercode.function_name(key, value, 2, or_else=1, has_parameters=True)
    for name in formulas.names(str(value)):
        if usercode.is_reference(name):
            usercode.function_name(key, name, 2, or_else=1, has_parameters=True)
        else:
            one_of(key, name, HEURISTIC_NAMES)
    return formulas.spelled(str(value))


def labelled(variant: Variant) -> Variant:
    """With the label that its settings give."""
    return dataclasses.replace(variant, label=_label(variant))


def _label(variant: Variant) -> str:
    """The algorithm, the heuristic, and whatever else is not the default."""
    usual = presets.defaults()
    settings = [(key, getattr(variant, key)) for key in SETTINGS[1:]]
    shown = [(key, value) for key, value in settings if value not in (None, usual[key])]
    name, built_in = variant.algorithm, ALGORITHMS[variant.algorithm].options
    options = [(key, value) for key, value in variant.options if value is not None]
    if command.is_command(variant):  # its patterns count as its code, so new ones replace its rows
        name, options = f"{name} {_spelled(variant.option('command'))}", []
    shown += [(key, value) for key, value in options if key in built_in and value is not False]
    words = [key if value is True else f"{key}={_plain(value)}" for key, value in shown]
    words += [f"{key}={_spelled(value)}" for key, value in options if key not in built_in]
    if variant.seed:
        words.append(f"seed={variant.seed}")
    return " ".join(filter(None, [name, heuristic_label(variant), *words]))


def _spelled(value: Any) -> str:
    """A parameter's value. Text is in quotes unless it is one word."""
    if isinstance(value, bool | None) or (isinstance(value, str) and value.split() != [value]):
        return json.dumps(value, ensure_ascii=False)
    return _plain(value)


def _plain(value: Any) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
