"""The summary of a sweep over submissions: one line for each file."""

from typing import Any

import pandas

from searchlab.cli.printing import say
from searchlab.sweep.planning.plan import Plan
from searchlab.teaching.audit.text import aligned

_HEADER = ["file", "verdict", "solved", "optimal", "expanded", "generated", "error"]


def print_grades(table: pandas.DataFrame, plan: Plan) -> None:
    """`table` is from `sweep.grades`."""
    rows = [_cells(line) for line in table.to_dict("records")]
    say("\n" + "\n".join(aligned([_HEADER, *rows], right=range(2, 6))))
    verdicts = ", ".join(f"{n:,} {name}" for name, n in table["verdict"].value_counts().items())
    say(f"\nIn all: {verdicts}.")
    some_are_cut = any(row[4].startswith("≥") for row in rows)
    legend = "; ≥ means that some did not finish" if some_are_cut else ""
    say(f"Nodes are totals over the runs{legend}.")
    say(f"Each run, with its whole error: pandas.read_parquet({str(plan.folder)!r})")


def _cells(line: dict[str, Any]) -> list[str]:
    mark = "≥ " if line["verdict"] in ("error", "unsolved") else ""
    nodes = (line[name] for name in ("expanded", "generated"))
    return [
        line["file"],
        line["verdict"],
        f"{line['solved']:,}/{line['runs']:,}",
        f"{line['optimal']:,}",
        *("" if pandas.isna(count) else f"{mark}{count:,}" for count in nodes),
        line["error"],
    ]
