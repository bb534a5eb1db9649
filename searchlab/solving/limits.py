"""Checks the user's limits, and works out what `auto` stands for."""

from typing import Any

from searchlab.engine.runtime.limits import Limits
from searchlab.engine.runtime.machine import machine_bytes
from searchlab.errors import number, whole

LEAST_AUTO_SECONDS = 30.0


def limits_of(seconds: Any, memory_mb: Any, expanded: Any) -> Limits:
    """The values under `limits`, checked. `auto` memory is for one search alone on the machine."""
    if memory_mb == "auto":
        memory_mb = safe_memory_mb(machine_bytes())
    return Limits(
        None if seconds is None else number("limits.seconds", seconds),
        None if memory_mb is None else number("limits.memory_mb", memory_mb),
        None if expanded is None else whole("limits.expanded", expanded),
    )


def seconds_for_loading(given: Any, search_seconds: float | None) -> float | None:
    """The value of `loading.seconds`. None is no limit."""
    if given == "auto":
        return None if search_seconds is None else max(search_seconds, LEAST_AUTO_SECONDS)
    return None if given is None else number("loading.seconds", given)


def safe_memory_mb(share_bytes: float) -> float:
    """60% of this much memory, rounded down to a multiple of 64 MB.

    That leaves room for the processes themselves, and for whatever else the machine runs.
    """
    return float(max(64, int(0.6 * share_bytes) >> 26 << 6))
