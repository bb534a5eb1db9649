"""What the page tells of single runs: the table by instance, and the run behind a point or a cell."""

from typing import Any

import pandas
from pandas import DataFrame

from searchlab.analysis import commands, formats, tables
from searchlab.analysis.averaging import by_instance
from searchlab.analysis.exhibits import MOST_COLUMNS, MOST_ROWS, Part, Table
from searchlab.analysis.measuring import EFFORTS, measure_name
from searchlab.wording import visible

_MOST_CELLS, _LEAST_ROWS = 12_000, 20  # in a whole report; and for each problem all the same


def instance_part(runs: DataFrame, measure: str, problems: int) -> Part:
    """Of many instances it shows the hardest: those with most unanswered runs, then highest values."""
    whole = by_instance(runs, measure)[_columns(measure)]
    variants = list(whole["variant"].drop_duplicates().sort_values())
    caption = f"The {visible(measure_name(measure))}."
    if len(variants) > MOST_COLUMNS:
        variants = variants[:MOST_COLUMNS]
        caption += f" The first {MOST_COLUMNS} variants; the CSV has all."
    most = min(MOST_ROWS, max(_LEAST_ROWS, _MOST_CELLS // (problems * len(variants))))
    hardness = (
        whole.assign(answered=~whole["answered"]).groupby("case")[["answered", measure]].sum()
    )
    if len(hardness) > most:
        caption += f" The hardest {most} of {len(hardness):,} instances; the CSV has all."
        whole = whole[whole["case"].isin(hardness.nlargest(most, ["answered", measure]).index)]
    shown = whole[whole["variant"].isin(variants)]
    firsts = shown.drop_duplicates("case").sort_values("case")
    front = {"instance": formats.cells(firsts, "instance")}
    if firsts["optimal_cost"].notna().any():
        front["optimal cost"] = formats.cells(firsts, "optimal_cost")
    places = zip(shown["case"], shown["variant"], strict=True)
    cells = dict(
        zip(places, zip(_texts(shown, measure), shown.index.tolist(), strict=True), strict=True)
    )
    body, keys = [], []
    for case, *texts in zip(firsts["case"], *front.values(), strict=True):
        own = [cells.get((case, variant), ("", None)) for variant in variants]
        body.append([*texts, *(text for text, _ in own)])
        keys.append([*[None] * len(front), *(key for _, key in own)])
    header, data = [*front, *map(visible, variants)], tables.instance_table(runs, measure)
    across = [[name] for name in variants]
    across = [*([] for _ in front), *across]
    table = Table("instances", data, header, body, 1, caption, [[]] * len(body), across, keys)
    return Part("By instance", "Click a cell for the command that repeats its run.", [table])


def described(runs: DataFrame) -> dict[str, Any]:
    """For the page's script. Each run is a number for each of the `fields`, its place in `texts`."""
    outcomes = runs["status"].astype(str).str.replace("_", " ")
    for name in ("generated", "cost"):
        texts = pandas.Series(formats.cells(runs, name), runs.index, outcomes.dtype)
        outcomes += (f", {name} " + texts).where(texts != "", "")
    pieces = commands.pieces(runs).set_axis(["solve", "instances", "search"], axis=1)
    fields = pieces.assign(
        **{name: list(map(visible, runs[name])) for name in ("problem", "instance", "variant")},
        number=runs["variant"].cat.codes,
        outcome=outcomes,
    )
    numbers, distinct = pandas.factorize(fields.to_numpy(object).ravel())
    by_run = dict(zip(runs.index.tolist(), numbers.reshape(fields.shape).tolist(), strict=True))
    return {"fields": list(fields), "texts": distinct.tolist(), "runs": by_run}


def _columns(measure: str) -> list[str]:
    return list(
        dict.fromkeys([*"case instance variant status answered optimal_cost".split(), measure])
    )


def _texts(runs: DataFrame, measure: str) -> list[str]:
    """A run with no answer shows what it had used, or else how it ended."""
    numbers, found = formats.measured(runs[measure], measure), []
    for text, status, answered in zip(numbers, runs["status"], runs["answered"], strict=True):
        if text and (answered or (measure in EFFORTS and status.endswith("_limit"))):
            found.append(formats.AT_LEAST * (not answered) + text)
        else:
            found.append(status.replace("_", " "))
    return found
