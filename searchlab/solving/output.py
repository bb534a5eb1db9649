"""Reads another program's answer from what it printed."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from searchlab.engine.runtime.metrics import MAX_METRICS
from searchlab.errors import InputError, whole

COUNTERS = ("expanded", "generated")
_SHOWN = 2000  # characters of each stream, in an error


class Answer(NamedTuple):
    """What a program reported. What it did not report is None, or is left out."""

    solution: list[str] | None
    cost: float | None
    counters: dict[str, int]
    metrics: dict[str, float]


def checked_patterns(patterns: Any) -> str | None:
    """The value of `algorithm.patterns`, as JSON."""
    if not isinstance(patterns, Mapping | None):
        raise InputError(
            "algorithm.patterns must map names to regular expressions, "
            r"as in 'algorithm.patterns.cost=cost (\d+)'"
        )
    given = {str(name): text for name, text in (patterns or {}).items() if text is not None}
    for name, text in given.items():
        try:
            groups = re.compile(text).groups
        except (re.error, TypeError, OverflowError) as error:
            raise InputError(
                f"algorithm.patterns.{name} is not a regular expression: {error}"
            ) from None
        if groups > 1:
            raise InputError(
                f"algorithm.patterns.{name} has {groups} groups, but only the value may be in "
                "one; write (?:…) for the others"
            )
    return json.dumps(given, sort_keys=True) if given else None


def read(stdout: str, stderr: str, patterns: Mapping[str, str], is_cut_short: bool) -> Answer:
    """The answer in a program's output. Raises a ValueError that says why, if there is none."""
    if is_cut_short:  # perhaps in the middle of a number
        stdout, stderr = stdout.rpartition("\n")[0], stderr.rpartition("\n")[0]
    given = _last_line(stdout)
    if not (matched := dict(_matches(patterns, stdout, stderr))) and given is None:
        raise ValueError(
            "none of algorithm.patterns matches"
            if patterns
            else "its last line is not a JSON object, and there are no algorithm.patterns"
        )
    values = {name: value for name, value in (given or {}).items() if value is not None} | matched
    solution = _solution(values.pop("solution")) if "solution" in values else None
    cost = _number("cost", values.pop("cost")) if "cost" in values else None
    counters = {name: whole(name, values.pop(name)) for name in COUNTERS if name in values}
    metrics = {
        name: _number(name, value)
        for name, value in values.items()
        if name in matched or isinstance(value, int | float)
    }
    if cost is not None and math.isnan(cost):
        raise ValueError("cost is not a number")
    if len(metrics) > MAX_METRICS:
        raise ValueError(f"an algorithm may have at most {MAX_METRICS} metrics")
    if cost is not None and not 0 <= cost < math.inf and not solution:
        solution = cost = None  # the usual ways to say that there is no path
    return Answer(solution, cost, counters, metrics)


def ends(*streams: str) -> list[str]:
    """The last characters of each stream that is not empty, for an error message."""
    texts = filter(None, map(str.strip, streams))
    return [f"…{text[-_SHOWN:]}" if len(text) > _SHOWN else text for text in texts]


def _last_line(stdout: str) -> dict[str, Any] | None:
    try:
        found = json.loads(stdout.rstrip().rpartition("\n")[2])
    except ValueError, RecursionError:
        return None
    return found if isinstance(found, dict) else None


def _matches(patterns: Mapping[str, str], stdout: str, stderr: str) -> Iterator[tuple[str, str]]:
    """The last match of each, from the standard output if that has one."""
    for name, pattern in patterns.items():
        if found := re.findall(pattern, stdout, re.M) or re.findall(pattern, stderr, re.M):
            yield name, found[-1]


def _solution(value: Any) -> list[str]:
    if isinstance(value, str):
        return value.replace(",", " ").split()
    if not isinstance(value, list):
        raise ValueError("solution must be a list of actions")
    return list(map(str, value))


def _number(name: str, value: Any) -> float:
    """A whole number is given as an integer."""
    try:
        number = float(value)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} must be a number, not {str(value)[:100]!r}") from None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
