"""Checks of the `problem.*` keys that several domains have."""

import re
from collections.abc import Sequence
from typing import Any

from searchlab.errors import InputError, whole


def only_one_of(options: dict[str, Any], *keys: str) -> None:
    """Raises if more than one of these keys is set."""
    if len(given := [f"problem.{key}" for key in keys if options.get(key) is not None]) > 1:
        raise InputError(f"{' and '.join(given)} cannot be used together")


def only_with(options: dict[str, Any], key: str, needed: str) -> None:
    """Refuses `key` where it would have no effect."""
    if options[key] is not None and options[needed] is None:
        raise InputError(f"problem.{key} needs problem.{needed}")


def rule_order(value: object, names: Sequence[str]) -> tuple[str, ...]:
    """`problem.order`: each of `names` once."""
    if value is None:
        return tuple(names)
    by_folded = {name.casefold(): name for name in names}
    given = re.findall(r"\w+", str(value).casefold())
    if sorted(given) != sorted(by_folded):
        raise InputError(f"problem.order must list each of {' '.join(names)} once, not {value!r}")
    return tuple(by_folded[name] for name in given)


def rows_and_columns(value: object, low: int, high: int) -> tuple[int, int]:
    """`problem.size`: `4` or `3x4`."""
    sides = re.split(r"\s*[xX×]\s*", str(value), maxsplit=1)
    return whole("problem.size", sides[0], low, high), whole("problem.size", sides[-1], low, high)
