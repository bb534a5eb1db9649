"""The solutions that runs found on the way, and those of runs that were cut short."""

import numpy as np
import pandas
from pandas import DataFrame, Series

from searchlab.analysis.averaging import median_repeats, seconds_used
from searchlab.analysis.measuring import floored
from searchlab.analysis.runs import (
    KEYS,
    TEXT,
    has_no_cost,
    is_measured,
    plain,
    quality,
    shared_instances,
    tidy,
)
from searchlab.errors import one_of
from searchlab.rows.encoding import incumbents_of

MOST_STEPS, STEPS_A_DECADE = 1000, 100  # a curve of more steps is thinned to so many
_ANYTIME = ["awastar", "arastar", "branch_and_bound"]
_MEASURES = ["seconds", "expanded"]
_RUN = ["run_id", *KEYS, "instance", "seed", "repeat", "status", "optimal_cost"]
_FOUND = [*_MEASURES, "cost", "lower_bound"]
_MEANS = ["quality", "proved", "with_solution", "cut_short"]


def incumbents(rows: DataFrame) -> DataFrame:
    """A row for each solution that a run found, numbered from 1 in `incumbent`.

    `seconds`, `expanded` and `lower_bound` are as they were at that moment. A run that reported
    no solutions on the way has one row, for its final solution.
    """
    runs = tidy(rows).reset_index(drop=True)
    final = runs.loc[runs["cost"].notna() & runs["incumbents"].isna(), _FOUND]
    found = pandas.concat([_reported(runs), final]).sort_index(kind="stable")
    numbers = found.groupby(level=0).cumcount() + 1
    table = runs.loc[found.index, _RUN].assign(incumbent=numbers, **found)
    return plain(table).astype(dict.fromkeys(["seed", "repeat", "expanded"], "Int64"))


def cut_short(rows: DataFrame) -> DataFrame:
    """Solution quality, over each variant's runs that met a limit after finding a solution."""
    runs = tidy(rows)
    groups = runs[runs["cost"].notna() & ~runs["solved"]].groupby(KEYS, observed=True)
    table = groups.agg(
        runs=("cost", "size"),
        optimum_known=("suboptimality", "count"),
        optimal=("is_optimal", "mean"),
        suboptimality=("suboptimality", "mean"),
        worst_suboptimality=("suboptimality", "max"),
    )
    return plain(table)


def anytime_profile(rows: DataFrame, measure: str | None = None) -> DataFrame:
    """Solution quality within each `budget` of a `measure`: `seconds`, `expanded`, or both.

    A row is a step of a variant's curve, and holds until the next. Each figure is a mean over
    seeds, and then over the `instances` that all compared variants ran, but for unsolvable ones.
    Of a run's repeats, it takes the one with the median time.

    quality        the optimum (or the cheapest solution known) over the incumbent's cost, or 0
    proved         the run's lower bound over that cost, or 0; null if the variant proves none
    with_solution  the share of runs that have a solution
    cut_short      the share that a limit or an error has stopped. They keep their last quality,
                   so at greater budgets the variant might have done better than this says
    """
    measures = _MEASURES if measure is None else [one_of("measure", measure, _MEASURES)]
    runs = median_repeats(tidy(rows))
    runs = runs[~has_no_cost(runs)].reset_index(drop=True)
    changes = _changes(runs)
    table = pandas.concat(_curves(runs, changes, each) for each in measures)
    return plain(table.sort_values(KEYS, kind="stable"))


def has_anytime_runs(runs: DataFrame) -> bool:
    """Whether some run went on after a solution, or is of an algorithm that does."""
    improved = runs["incumbents"].dropna().astype(TEXT).str.contains("},", regex=False)
    went_on = runs["cost"].notna() & ~runs["solved"]
    known = runs["algorithm"].isin(_ANYTIME) & runs["incumbents"].notna()
    return bool(improved.any() or went_on.any() or known.any())


def at_powers_of_ten(profile: DataFrame) -> DataFrame:
    """The profile of one problem and measure, read off at the round budgets that span it."""
    budgets = profile.loc[profile["budget"] > 0, "budget"]
    low, high = np.ceil(np.log10([budgets.min(), budgets.max()] if len(budgets) else [1, 1]))
    grid = DataFrame({"budget": [float(f"1e{n}") for n in range(int(low), int(high) + 1)]})
    grid = grid.merge(profile["variant"].drop_duplicates(), how="cross")
    steps = profile[["variant", "budget", "quality", "cut_short"]].sort_values("budget")
    return pandas.merge_asof(grid, steps, on="budget", by="variant").fillna(0)


def _reported(runs: DataFrame) -> DataFrame:
    """The solutions that runs stored, each under its run's index."""
    texts = runs["incumbents"].dropna()
    found = [incumbents_of({"incumbents": text}) for text in texts.tolist()]
    index = texts.index.repeat(list(map(len, found)))
    return DataFrame([one for some in found for one in some], index, _FOUND, float)


def _changes(runs: DataFrame) -> DataFrame:
    """By how much each of a run's figures rose at each solution, and at the run's end."""
    ends = runs[_FOUND].assign(
        seconds=seconds_used(runs),
        cut_short=(~runs["answered"] & (runs["status"] != "gave_up")).astype(float),
    )
    moments = pandas.concat([_reported(runs), ends])
    cost = moments["cost"]
    figures = moments.assign(
        quality=quality(runs["best_cost"].reindex(moments.index), cost),
        proved=quality(moments["lower_bound"], cost),
        with_solution=cost.notna().astype(float),
    )[_MEANS].fillna(0)
    increases = figures - figures.groupby(level=0).shift(fill_value=0)
    return increases.assign(**moments[_MEASURES].fillna(0))


def _curves(runs: DataFrame, changes: DataFrame, measure: str) -> DataFrame:
    usable = runs["cost"].isna() | runs[measure].notna()  # else its solution has no budget
    usable &= is_measured(runs, measure)
    runs = runs.loc[usable & shared_instances(runs, usable)[1], [*KEYS, "case", "optimal_cost"]]
    curves = runs.assign(known=runs["case"].where(runs["optimal_cost"].notna())).groupby(
        KEYS, observed=True
    )
    facts = curves.agg(instances=("case", "nunique"), optimum_known=("known", "nunique"))
    seeds = runs.groupby(["variant", "case"], observed=True)["case"].transform("size")
    own = changes.join(runs[KEYS].assign(seeds=seeds), how="inner")
    increases = own[_MEANS].div(own["seeds"], axis=0).assign(**own[KEYS], **{measure: own[measure]})
    sums = (
        increases.groupby([*KEYS, measure], observed=True)
        .sum()
        .groupby(KEYS, observed=True)
        .cumsum()
        .reset_index()
    )
    table = _thinned(sums, measure).join(facts, on=KEYS).rename(columns={measure: "budget"})
    table[_MEANS] = table[_MEANS].div(table["instances"], axis=0).round(12)
    table["proved"] = table["proved"].where(
        table.groupby(KEYS, observed=True)["proved"].transform("max") > 0
    )
    table.insert(2, "measure", Series(measure, table.index, TEXT))
    return table


def _thinned(steps: DataFrame, measure: str) -> DataFrame:
    """Of a long curve, the last step in each short span, and the first at which a run was stopped."""
    span = np.ceil(np.log10(floored(steps, measure)) * STEPS_A_DECADE)
    marks = steps[KEYS].assign(span=span, stopped=steps["cut_short"] > 0)
    is_short = steps.groupby(KEYS, observed=True)[measure].transform("size") <= MOST_STEPS
    is_first = ~marks.duplicated([*KEYS, "stopped"])
    return steps[is_short | is_first | ~marks.duplicated(keep="last")]
