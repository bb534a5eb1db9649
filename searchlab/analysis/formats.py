"""Numbers and tables as text, CSV and LaTeX. Users' text stays text in each."""

import math
import re
from collections.abc import Callable
from typing import Any

import pandas
from pandas import DataFrame

from searchlab.wording import visible

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # else options of the last \\
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}", '"': r"\texttt{\char34}",
    "×": r"$\times$", "∞": r"$\infty$", "–": "--", "…": r"\dots{}", "µ": r"\textmu{}",
}  # fmt: skip


def number(value: float, digits: int = 3) -> str:
    """Grouped, whole from `digits` digits on, and blank if missing."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "∞" if value > 0 else "-∞"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"


def fixed(places: int) -> Callable[[float], str]:
    return lambda value: f"{value:.{places}f}" if abs(value) < 1000 else number(value)


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if math.isnan(share):
        return ""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def _spread(share: float) -> str:
    return "" if math.isnan(share) else f"{share:,.1%}"


def _duration(seconds: float) -> str:
    for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")):
        if seconds >= size * 0.9995:
            return f"{number(seconds / size)} {unit}"
    return number(seconds)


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
    **dict.fromkeys(["seconds", "cpu_seconds", "seconds_per_node"], _duration),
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
    "cost_spread": "spread of cost",
}  # fmt: skip


def cells(table: DataFrame, name: str) -> list[str]:
    """One column, for people."""
    if pandas.api.types.is_numeric_dtype(table[name]):
        return list(map(_FORMATS.get(name, number), table[name].tolist()))
    return list(map(visible, table[name].fillna("")))


def heading(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " "))


def csv(table: DataFrame) -> str:
    """In full precision. An apostrophe goes before text that a spreadsheet would calculate."""
    guarded = {
        name: table[name].str.replace(r"^(\s*[-=+@]|[\t\r])", r"'\1", regex=True)
        for name in table
        if pandas.api.types.infer_dtype(table[name]) == "string"
    }
    return table.assign(**guarded).to_csv(index=False, lineterminator="\r\n")


def latex(header: list[str], body: list[list[str]], labels: int, comment: str) -> str:
    """A booktabs `tabular`, whose first `labels` columns are text."""
    top, *rest = (" & ".join(map(_escaped, row)) + r" \\" for row in (header, *body))
    lines = [
        f"% {visible(comment)}",
        r"% Needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{{'l' * labels}{'r' * (len(header) - labels)}}}",
        r"\toprule", top, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}",
    ]  # fmt: skip
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    apart = (piece.translate(str.maketrans(_LATEX)) for piece in re.split(r"(?<=-)(?=-)", text))
    return "{}".join(apart)  # two hyphens would make a dash
