"""Repeats and seeds: one figure for each instance, and how far the single runs lie apart."""

from typing import Any

import numpy as np
from pandas import DataFrame, Series

from searchlab.analysis.measuring import floored
from searchlab.analysis.runs import KEYS, TEXT, plain, tidy
from searchlab.rows.schema import STATUSES

_AVERAGED = (
    "expanded generated leaves seconds cpu_seconds cost length ebf branching penetrance quality"
).split()
_BY_SEED = ["generated", "seconds", "cost"]


def by_instance(rows: DataFrame, measure: str = "generated") -> DataFrame:
    """The `tidy` runs, with one row for each variant and instance."""
    return averaged(tidy(rows, measure), list(dict.fromkeys([*_AVERAGED, measure])))


def averaged(runs: DataFrame, names: list[str]) -> DataFrame:
    """A row for each variant and instance, with the median over repeats and the mean over seeds.

    Its other columns are those of the run that ended worst. A figure that one run lacks is null.
    """
    if not is_averaged(runs):
        return runs
    instance, figures = _numbered(runs), runs[names].astype(float)
    if "limit_seconds" in runs and "seconds" in names:
        figures["seconds"] = seconds_used(runs)
    medians = figures.groupby([instance, runs["seed"].fillna(0)]).median()
    means = medians.groupby(level=0).mean().where(figures.notna().groupby(instance).all())
    worst = runs.loc[_severity(runs).groupby(instance).idxmax()]
    return worst.assign(**means.set_axis(worst.index))


def median_repeats(runs: DataFrame) -> DataFrame:
    """Of each run's repeats, the one with the median time among those that ended worst."""
    if not (runs["repeat"] > 1).any():
        return runs
    run, severity = _numbered(runs, "seed"), _severity(runs)
    times = runs["seconds"].fillna(0).where(severity == severity.groupby(run).transform("max"))
    groups = times.groupby(run)
    return runs[groups.rank(method="first") == groups.transform("count") // 2 + 1]


def is_averaged(runs: DataFrame) -> bool:
    """Whether an instance may have several runs of one variant: repeats, or seeds."""
    return bool((runs["repeat"] > 1).any() or (runs["seed"] > 0).any())


def seconds_used(runs: DataFrame) -> Series:
    """Each run's time. One that was killed has none recorded, so it gets its time limit."""
    return runs["seconds"].fillna(runs["limit_seconds"].where(runs["status"] == "time_limit"))


def spread(rows: DataFrame) -> DataFrame:
    """How much each variant's solved runs differ on one instance, as a share: 0.05 is 5%.

    `noise` is the median difference in time between one repeat of a run and the next. Each
    `…_spread` is the standard deviation over seeds divided by their mean, averaged over instances.
    """
    runs = tidy(rows)
    counts = runs.groupby(KEYS, observed=True).agg(
        repeats=("repeat", "nunique"), seeds=("seed", "nunique")
    )
    solved = runs[runs["solved"]]
    table = counts.assign(seeds=counts["seeds"].clip(lower=1), noise=noise(solved, "seconds"))
    table = table.assign(**{f"{name}_spread": seed_spread(solved, name) for name in _BY_SEED})
    return plain(table.assign(left_out=left_out(runs, runs["solved"])))


def left_out(runs: DataFrame, is_counted: Any) -> Series:
    """By problem and variant, how many of these rows a mean does not count."""
    marked = runs[KEYS].assign(left_out=~is_counted)
    return marked.groupby(KEYS, dropna=False, observed=True)["left_out"].sum()


def noise(runs: DataFrame, measure: str) -> Series:
    """By problem and variant, the median difference between one repeat of a run and the next."""
    runs = runs.sort_values("repeat") if (runs["repeat"] > 1).any() else runs.head(0)
    steps = np.log(floored(runs, measure)).groupby(_numbered(runs, "seed")).diff().abs()
    return np.expm1(_by_variant(steps, runs).median())


def seed_spread(runs: DataFrame, name: str) -> Series:
    """By problem and variant, the mean over instances of the coefficient of variation over seeds."""
    runs = runs if (runs["seed"] > 0).any() else runs.head(0)
    instance = _numbered(runs)
    medians = runs[name].astype(float).groupby([instance, runs["seed"].fillna(0)]).median()
    seeds = medians.groupby(level=0)
    variation = instance.drop_duplicates().map(seeds.std() / seeds.mean()).astype(float)
    return _by_variant(variation, runs.loc[variation.index]).mean()


def _numbered(runs: DataFrame, *more: str) -> Series:
    """A number for each variant and instance, and for each value of `more` columns."""
    return runs.groupby([*KEYS, "instance", *more], dropna=False, observed=True).ngroup()


def _by_variant(values: Series, runs: DataFrame) -> Any:
    """Groups by text, as pandas cannot align an empty result whose keys have over 127 categories."""
    return values.groupby([runs[key].astype(TEXT) for key in KEYS])


def _severity(runs: DataFrame) -> Series:
    """How badly each run ended. `STATUSES` goes from an answer, through the limits, to an error."""
    return runs["status"].astype(TEXT).map({name: n for n, name in enumerate(STATUSES)}).fillna(0)
