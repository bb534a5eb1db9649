"""Numbers and tables as text and CSV. Users' text stays text in each."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import pandas
from pandas import DataFrame

from searchlab.analysis.measuring import EFFORTS, TIMES
from searchlab.wording import visible

AT_LEAST, PARTIAL = "≥", "†"
MEANINGS = {
    AT_LEAST: "≥ is a lower bound: a run with no answer counts with what it had used.",
    PARTIAL: "† leaves out some instances, which may be the hardest.",
}
_FORMULA = r"^(\s*[-=+@]|[\t\r])"  # the start of a cell that a spreadsheet would calculate
_UNITS = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


def number(value: float, digits: int = 3) -> str:
    """Grouped, whole from `digits` digits on, and blank if missing."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"


def fixed(places: int) -> Callable[[float], str]:
    """A format with so many decimal places, but none from 1,000 on."""
    return lambda value: f"{value:.{places}f}" if abs(value) < 1000 else number(value)


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return ""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def _spread(share: float) -> str:
    return "" if math.isnan(share) else f"{share:,.1%}"


def _durations(seconds: list[float]) -> list[str]:
    """All in one unit, which suits the middle of their range."""
    known = [value for value in seconds if 0 < value < math.inf] or [1]
    middle = math.sqrt(min(known) * max(known))
    size, unit = next((each for each in _UNITS if middle >= each[0] * 0.9995), _UNITS[-1])
    return [number(value) and f"{number(value / size)} {unit}" for value in seconds]


def _p(value: float) -> str:
    return "<0.0001" if value < 1e-4 else f"{value:.4f}"


def _exact(value: float) -> str:
    return number(value, 8)


def _flag(value: bool) -> str:
    return "yes" if value else "no"


_FORMATS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(["coverage", "optimal", "exact", "cut_short"], percent),
    **dict.fromkeys(["noise", "generated_spread", "seconds_spread", "cost_spread"], _spread),
    **dict.fromkeys(["suboptimality", "worst_suboptimality", "branching", "quality"], fixed(3)),
    **dict.fromkeys(["cost_ratio", "cost_ratio_low", "cost_ratio_high", "ratio"], fixed(3)),
    **dict.fromkeys(["relative", "nodes_saved", "node_slowdown", "speedup"], fixed(2)),
    **dict.fromkeys(["cost", "best_cost", "optimal_cost", "published_cost"], _exact),
    **dict.fromkeys(["w", "bound", "limit_seconds", "limit_memory_mb"], _exact),
    **dict.fromkeys(["compared", "pareto", "significant"], _flag),
    **dict.fromkeys(["p", "p_holm"], _p),
    "penetrance": lambda value: number(value) and f"{value:#.3g}",
    "predicted": lambda value: number(float(f"{value:.3g}")),
}
_HEADINGS = {
    "worst_suboptimality": "worst", "suboptimality": "mean suboptimality", "p_holm": "p (Holm)",
    "relative": "nodes / fewest", "pareto": "Pareto front", "cost_ratio": "cost / best",
    "cost_ratio_low": "from", "cost_ratio_high": "to", "generated_low": "from",
    "generated_high": "to", "nodes_saved": "× fewer nodes", "node_slowdown": "× time per node",
    "speedup": "× as fast", "limit_seconds": "seconds", "limit_memory_mb": "memory (MB)",
    "limit_expanded": "expansions", "first": "leader", "second": "against",
    "seconds": "time", "seconds_per_node": "time per node", "cpu_seconds": "processor time",
    "generated_spread": "spread of nodes", "seconds_spread": "spread of time",
    "cost_spread": "spread of cost", "geometric": "geometric mean", "arithmetic": "arithmetic mean",
}  # fmt: skip


def cells(table: DataFrame, name: str) -> list[str]:
    """One column, for people."""
    if name in (*TIMES, "seconds_per_node"):
        return _durations(table[name].tolist())
    if pandas.api.types.is_numeric_dtype(table[name]):
        return list(map(_FORMATS.get(name, number), table[name].tolist()))
    return list(map(visible, table[name].fillna("")))


def measured(values: Iterable[float], measure: str) -> list[str]:
    """Values or averages of a measure, for people."""
    if measure in TIMES:
        return _durations(list(values))
    return [number(value, 3 if measure in EFFORTS else 4) for value in values]


def marks(table: DataFrame) -> list[str]:
    """For each row, the sign that its means are only lower bounds, or leave instances out."""
    flags = table.reindex(columns=["at_least", "left_out"], fill_value=0).to_numpy().tolist()
    return [AT_LEAST if at_least else PARTIAL * bool(left_out) for at_least, left_out in flags]


def marked(texts: list[str], signs: list[str]) -> list[str]:
    """Each text with its sign from `marks` before it. Blanks stay blank."""
    return [text and sign + text for text, sign in zip(texts, signs, strict=True)]


def heading(name: str) -> str:
    """A column's name, for people."""
    return _HEADINGS.get(name, name.replace("_", " "))


def slug(title: str) -> str:
    """For the name of a file or a link."""
    return re.sub("[^a-z0-9]+", "-", title.lower())[:60].strip("-") or "problem"


def csv(table: DataFrame) -> str:
    """In full precision. An apostrophe goes before text that a spreadsheet would calculate."""
    guarded = {
        name: table[name].str.replace(_FORMULA, r"'\1", regex=True)
        for name in table
        if pandas.api.types.infer_dtype(table[name]) == "string"
    }
    header = [re.sub(_FORMULA, r"'\1", name) for name in table]  # it may name variants
    return table.assign(**guarded).to_csv(index=False, header=header, lineterminator="\r\n")
