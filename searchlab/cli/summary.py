"""The tables that end a sweep. A folder may have millions of rows, so they are read in batches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas
import pyarrow

from searchlab import analysis
from searchlab.analysis.ranks import ranks
from searchlab.cli.printing import complain, figure, print_table, say
from searchlab.rows import impossible
from searchlab.rows.folder import Folder
from searchlab.rows.reading import parts, read_columns, read_part
from searchlab.sweep.planning.plan import Plan
from searchlab.wording import counted

ROWS_AT_ONCE = 250_000
_MOST_PROBLEMS = 20
_MEAN_COLUMNS = (
    "problem variant algorithm heuristic w status expanded generated value leaves seconds ebf "
    "ebf_optimal is_optimal suboptimality instance seed repeat"
).split()
_COST_COLUMNS = [*impossible.COLUMNS, "length", "suboptimality", "published_cost"]
# Each heading's column of the summary, and its decimal places.
_NODES = {"expanded": ("expanded", 0), "generated": ("generated", 0), "seconds": ("seconds", None)}
_GAME_FIGURES = _NODES | {"leaves": ("leaves", 0), "branching": ("ebf", 3), "value": ("value", 2)}
_FIGURES = _NODES | {
    "subopt.": ("suboptimality", 3),
    "worst": ("worst_suboptimality", 3),
    "branching": ("ebf_optimal", 3),
}
_FROM_OPTIMA = ("suboptimality", "worst_suboptimality", "ebf_optimal")
_SPREADS = {
    "noise": "Seconds are medians over repeats, whose noise is up to {:.1%}.",
    "generated_spread": "Figures are means over seeds, whose spread in nodes is up to {:.1%}.",
}


class _RemarkData(NamedTuple):
    """What the remarks under the tables need."""

    instances: Any  # by problem: how many there are, and of how many the optimum is known
    variants: Any  # by problem and variant: on how many instances it ran
    unsolved: Any
    disagreements: Any  # with the published costs
    impossible: Any


def print_summary(plan: Plan) -> str | None:
    """Prints each problem's means. Gives the message about impossible rows, if there are any."""
    means, games = _means(plan.folder)
    batches = _batches(plan.folder, _COST_COLUMNS, ["problem", "instance"])
    found = _RemarkData(*map(pandas.concat, zip(*map(_remark_data, batches), strict=True)))
    for part in plan.parts[:_MOST_PROBLEMS]:
        label = part.instances.label
        if len(table := means[means["problem"] == label]):
            say(f"\n{label}", "bold")
            variants = [entry.variant for entry in part.entries]
            order = [each.label.removesuffix(f" seed={each.seed}") for each in variants]
            _print_means(table, order, label in games)
            _print_remarks(
                _RemarkData(*(each[each["problem"] == label] for each in found)), label in games
            )
    say("\nNodes, seconds and branching are geometric means over each variant's solved runs.")
    if errors := int((found.unsolved["status"] == "error").sum()):
        _print_first_error(plan.folder, errors)
    say(f"{counted(int(means['runs'].sum()), 'row')}: pandas.read_parquet({str(plan.folder)!r})")
    return impossible.describe(found.impossible.sort_index())


def _means(folder: Folder) -> tuple[Any, set[str]]:
    """The summary of every problem and variant, and the problems that are games."""
    means, games = [], set[str]()
    for rows in _batches(folder, _MEAN_COLUMNS, ["problem", "algorithm", "heuristic", "w"]):
        means.append(analysis.summary(rows))
        games.update(rows.loc[rows["leaves"].notna(), "problem"].unique())
    return pandas.concat(means, ignore_index=True), games


def _remark_data(rows: Any) -> _RemarkData:
    """`rows` must include every run of their instances."""
    known = rows.assign(known=rows["instance"].where(rows["optimal_cost"].notna()))
    counts = known.groupby("problem", observed=True)[["instance", "known"]].nunique()
    unsolved = rows.loc[
        rows["status"] != "solved", "problem variant status cost suboptimality".split()
    ]
    disagreements = analysis.published_disagreements(rows)
    ran = rows.groupby(["problem", "variant"], observed=True)["instance"].nunique()
    return _RemarkData(
        counts.reset_index(), ran.reset_index(), unsolved, disagreements, impossible.find(rows)
    )


def _batches(folder: Folder, columns: list[str], keys: list[str]) -> Iterator[Any]:
    """About `ROWS_AT_ONCE` rows at a time. Those that agree in the keys stay together."""
    groups = (
        read_columns(folder, keys)
        .to_pandas()
        .groupby(keys, observed=True, dropna=False, sort=False)
        .ngroup()
        .to_numpy()
    )
    before = np.cumsum(sizes := np.bincount(groups)) - sizes
    numbers = (before // ROWS_AT_ONCE).astype(np.uint16)[groups]
    del groups, before, sizes
    for number in np.unique(numbers) if len(numbers) else [0]:
        pyarrow.default_memory_pool().release_unused()
        rows = read_columns(folder, columns, numbers == number).to_pandas(use_threads=False)
        yield rows.set_axis(np.flatnonzero(numbers == number))


def _print_first_error(folder: Folder, count: int) -> None:
    for path in parts(folder):
        rows = read_part(path, ["status", "variant", "instance", "error"]).to_pandas()
        for first in rows[rows["status"] == "error"].itertuples():
            runs = counted(count, "run")
            complain(f"\n{runs} ended in error. {first.variant} on instance {first.instance}:")
            complain(first.error)
            return


def _print_means(table: Any, order: list[str], is_game: bool) -> None:
    place = {label: n for n, label in enumerate(dict.fromkeys(order))}
    table = table.sort_values("variant").sort_values(
        "variant", kind="stable", key=lambda labels: labels.map(place)
    )
    shown = _GAME_FIGURES if is_game else _FIGURES
    cells = [
        [row["variant"], f"{row['solved']:,}/{row['runs']:,}"]
        + [_marked(row, column, places) for column, places in shown.values()]
        for row in table.to_dict("records")
    ]
    print_table(["variant", "solved", *shown], cells)
    if any(cell.startswith("†") for row in cells for cell in row[2:]):
        say("† leaves out some runs, which may be the hardest.")
    if len(table) > 1 and (table["answered"] < table["runs"]).any():
        _print_ranking(table)
    for column, words in _SPREADS.items():
        if table[column].notna().any():
            say(words.format(table[column].max()))


def _marked(row: dict[str, Any], column: str, places: int | None) -> str:
    lacks_optima = column in _FROM_OPTIMA and row["optimum_known"] < row["runs"]
    text = _fixed(row[column], places)
    return f"†{text}" if text and (row["left_out"] or lacks_optima) else text


def _print_ranking(table: Any) -> None:
    least = table["generated_at_least"]
    table = table.assign(rank=ranks(table["problem"], table["answered"] / table["runs"], least))
    cells = []
    for row in table.dropna(subset="rank").sort_values("rank", kind="stable").itertuples():
        nodes = "≥" * (row.answered < row.runs) + _fixed(row.generated_at_least, 0)
        cells.append([row.variant, f"{row.rank:.0f}", f"{row.answered:,}/{row.runs:,}", nodes])
    if cells:
        say(
            "\nRanked by the share answered, then by nodes. A run with no answer counts what it used."
        )
        print_table(["variant", "rank", "answered", "generated"], cells)


def _print_remarks(found: _RemarkData, is_game: bool) -> None:
    instances, known = (int(found.instances[name].sum()) for name in ("instance", "known"))
    ran = found.variants.groupby("variant", observed=True)["instance"].sum()
    if ran.min() < instances:
        say(
            f"These means are over different instances: {ran.idxmin()} ran on {ran.min():,} of "
            f"{instances:,}. `searchlab report` compares variants on those that they share.",
            "yellow",
        )
    if not is_game:
        say(f"The optimum is known for {known:,} of {counted(instances, 'instance')}.")
    if len(unsolved := found.unsolved):
        counts = unsolved["status"].astype("str").value_counts()
        say(f"Not solved: {', '.join(f'{n:,} {status}' for status, n in counts.items())}.")
    if len(cut := unsolved[unsolved["cost"].notna()]):
        mean = _fixed(cut["suboptimality"].mean(), 3)
        quality = f", with a mean suboptimality of {mean}" if mean else ""
        say(f"Of those, {len(cut):,} had found a solution{quality}.")
        if mean and cut["variant"].nunique() > 1:
            each = cut.groupby("variant", observed=True)["suboptimality"].agg(["size", "mean"])
            cells = [[name, f"{n:,}", _fixed(m, 3)] for name, n, m in sorted(each.itertuples())]
            print_table(["variant", "cut short", "subopt."], cells)
    if len(wrong := found.disagreements):
        first = wrong.iloc[0]
        optimum = figure(first["optimal_cost"]) or "no path"
        say(
            f"The published cost disagrees on {counted(len(wrong), 'instance')}, such as "
            f"{first['instance']}: {figure(first['published_cost'])} against {optimum}.",
            "yellow",
        )


def _fixed(value: float, places: int | None) -> str:
    return figure(value, 2) if places is None else figure(value) and f"{value:,.{places}f}"
