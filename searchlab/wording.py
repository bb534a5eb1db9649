"""Counts, names and values as text, wherever they are shown."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # XML has no room for these


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 run" and "2,000 runs"."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def visible(text: object, kept: str = "") -> str:
    """With its control codes spelled out, apart from those in `kept`."""
    return _CONTROL.sub(
        lambda code: code[0] if code[0] in kept else ascii(code[0])[1:-1], str(text)
    )


def listed(names: Iterable[Any], most: int = 6) -> str:
    """The distinct names with commas between them, and how many more there are than `most`."""
    distinct = [str(name) for name in dict.fromkeys(names)]
    rest = len(distinct) - most
    return ", ".join(distinct[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def for_json(value: Any, other: Callable[[Any], Any] = str) -> Any:
    """JSON has no infinity, so that becomes text. What it has no type for goes through `other`."""
    if isinstance(value, dict):
        return {str(key): for_json(item, other) for key, item in value.items()}
    if isinstance(value, list):
        return [for_json(item, other) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value if isinstance(value, str | int | float | None) else for_json(other(value), other)
