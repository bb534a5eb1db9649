"""The errors and the warning that users meet, and the checks of their input."""

import difflib
import math
from collections.abc import Collection, Sequence
from typing import Any


class InputError(ValueError):
    """Something the user gave is wrong. The message names the cause."""


class StorageError(OSError):
    """Results could not be written, as when the disk is full."""


class ImpossibleResultWarning(UserWarning):
    """A result contradicts the optimum, its own bound, or a solution that another run found."""


def unknown(what: str, name: object, known: Collection[str]) -> InputError:
    """An error for a name that does not exist, with the nearest one that does."""
    text = str(name)
    by_folded = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(text.casefold()[:200], by_folded, n=1, cutoff=0.5)
    message = f"unknown {what} {text!r}."
    if nearest:
        message += f" Did you mean {by_folded[nearest[0]]!r}?"
    if 0 < len(known) <= 24:
        message += f" Choose from: {', '.join(known)}."
    return InputError(message)


class WrongAnswer(RuntimeError):
    """The user's code ran, but what it gave is wrong. The message says all that is known."""


def cycle(names: Sequence[str]) -> InputError:
    """An error for problems that each have the next as a part, and the last the first."""
    shown = [*names, names[0]] if len(names) <= 50 else [*names[:50], "…", names[0]]
    return InputError(
        f"an AND/OR graph must be acyclic, but there is the cycle {' → '.join(shown)}"
    )


def one_of(key: str, value: object, known: Collection[str]) -> str:
    """`value`, which must be one of the `known` names."""
    if not isinstance(value, str) or value not in known:
        raise unknown(key, value, known)
    return value


def number(key: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """`value` as a finite number from `low` to `high`."""
    try:
        parsed = math.nan if isinstance(value, bool) else float(value)
    except TypeError, ValueError, OverflowError:
        parsed = math.nan
    if not (math.isfinite(parsed) and low <= parsed <= high):
        raise InputError(f"{key} must be a finite number {_span(low, high)}, not {value!r}")
    return parsed + 0.0  # -0.0 becomes 0.0


def whole(key: str, value: Any, low: int = 0, high: int = 2**53) -> int:
    """`value` as a whole number from `low` to `high`."""
    try:
        if (parsed := number(key, value, low, high)).is_integer():
            return int(parsed)
    except InputError:
        pass
    raise InputError(f"{key} must be a whole number {_span(low, high)}, not {value!r}")


def flag(key: str, value: object) -> bool:
    """`value` as true or false. It may be text, in either case."""
    if str(value).lower() not in ("true", "false"):
        raise InputError(f"{key} must be true or false, not {value!r}")
    return str(value).lower() == "true"


def _span(low: float, high: float) -> str:
    return f"of at least {low:,}" if high in (math.inf, 2**53) else f"from {low:,} to {high:,}"
