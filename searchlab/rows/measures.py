"""The columns that follow from what a search measured."""

import datetime
import functools
import json
import math
import re
import socket
import traceback
from collections.abc import Mapping
from typing import Any, NamedTuple

from searchlab import __version__, usercode
from searchlab.engine.space import EXACT_BELOW
from searchlab.errors import InputError, WrongAnswer
from searchlab.rows.encoding import JSON_COLUMNS, encoded

OPTIMALITY = ("optimal_cost", "optimal_length", "suboptimality", "is_optimal", "ebf_optimal")
PRINTED_ROUND_OFF = 5e-6  # of a cost that a program printed with six digits, and no solution
_HOST = socket.gethostname()
_NEEDS_QUOTES = re.compile(r'[\s"]|^$')


class Optimum(NamedTuple):
    """The cost and the number of moves of an instance's optimal solution."""

    cost: float
    length: int


@functools.lru_cache(maxsize=1 << 14)  # short searches have few different counts
def branching_factor(generated: float, length: int) -> float | None:
    """The B with B + B² + … + B^length = generated."""
    if length <= 0 or generated <= 0:
        return None
    if generated == length:
        return 1.0
    # Newton's method on x = ln B. The log of the sum is convex in x, so it converges from above.
    x, target = math.log(generated + 1) / length, math.log(generated)
    for _ in range(100):
        one, all_ = math.expm1(-abs(x)), math.expm1(-abs(x) * length)
        lag = length * (1 + all_) / all_ - (1 + one) / one
        log_sum, slope = (x * length, length - lag) if x > 0 else (x, 1 + lag)
        step = (log_sum + math.log(all_ / one) - target) / slope
        x -= step
        if abs(step) * length < 1e-9:
            break
    return math.exp(x)


def finished(columns: Mapping[str, Any], solution: list[Any] | None, when: float) -> dict[str, Any]:
    """A finished run's row: `columns`, with every derived column that needs no optimum."""
    row = {**columns, "status": str(columns["status"]), "host": _HOST, "version": __version__}
    row["finished_at"] = datetime.datetime.fromtimestamp(when, datetime.UTC)
    for name in JSON_COLUMNS:
        if name in row:
            row[name] = encoded(row[name])
    if solution is not None:
        row["solution"] = solution_text(solution)
        if row["status"] == "solved" and row["length"] and row["generated"]:
            row["penetrance"] = row["length"] / row["generated"]
            # A game's best line may be shorter than the depth to which it was searched.
            depth = row["peak_stored"] - 1 if "leaves" in row else row["length"]
            row["ebf"] = branching_factor(row["generated"], depth)
    return row


def costs_more(cost: Any, other: Any, tolerance: float = 1e-12) -> Any:
    """Whether `cost > other`: exactly for whole numbers, else by over a relative `tolerance`.

    It takes numbers or columns, and is false where either is NaN.
    """
    is_exact = (cost % 1 == 0) & (other % 1 == 0) & (cost < EXACT_BELOW)
    return (cost > other) & (is_exact | (cost - other > tolerance * other))


def optimality(row: Mapping[str, Any], optimum: Optimum | None) -> dict[str, Any]:
    """The columns that need the optimum. A run that met a limit may have a cost to compare too."""
    if optimum is None:
        return {}
    columns: dict[str, Any] = {"optimal_cost": optimum.cost, "optimal_length": optimum.length}
    if row.get("cost") is not None and not math.isnan(row["cost"]):
        costs = row["cost"], optimum.cost
        is_unchecked = row.get("length", 0) is None
        differ = costs_more(max(costs), min(costs), PRINTED_ROUND_OFF if is_unchecked else 1e-12)
        is_optimal = row["cost"] == optimum.cost or not differ
        ratio = row["cost"] / optimum.cost if optimum.cost else math.inf
        columns |= {"is_optimal": is_optimal, "suboptimality": 1.0 if is_optimal else ratio}
    if row["status"] == "solved" and row["generated"] is not None:
        columns["ebf_optimal"] = branching_factor(row["generated"], optimum.length)
    return columns


def solution_text(solution: list[Any]) -> str:
    """The actions, separated by spaces. One that holds a space or a quote is quoted as in JSON."""
    words = list(map(str, solution))
    if any(map(_NEEDS_QUOTES.search, set(words))):
        words = [json.dumps(w, ensure_ascii=False) if _NEEDS_QUOTES.search(w) else w for w in words]
    return _storable(" ".join(words))


def failure(error: BaseException) -> dict[str, Any]:
    """The columns of a run that raised. The traceback begins at the user's code, if it passes any."""
    if isinstance(error, InputError | WrongAnswer):
        return {"status": "error", "error": _storable(str(error))}
    text = usercode.traceback_of(error) or "".join(traceback.format_exception(error)).strip()
    return {"status": "error", "error": _storable(text[-20_000:])}


def _storable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
