"""What can be measured, and how it can be averaged."""

import numpy as np
import pandas
from pandas import DataFrame, Series

from searchlab.errors import InputError, one_of, unknown
from searchlab.rows.encoding import metrics_of

TIMES = ("seconds", "cpu_seconds")
COUNTS = ("expanded", "generated", "leaves", "reopened", "backtracks", "iterations")
# These only grow during a run, so one that was cut short needs at least what it had used.
EFFORTS = (*TIMES, *COUNTS, "peak_open", "peak_stored", "memory_bytes")
AVERAGES = {"geometric": "geometric mean", "arithmetic": "arithmetic mean", "median": "median"}
_NAMES = {
    "generated": "nodes generated",
    "expanded": "nodes expanded",
    "leaves": "leaves evaluated",
    "seconds": "search time",
    "cpu_seconds": "processor time",
}
_FLOORS = {**dict.fromkeys(EFFORTS, 1.0), "seconds": 1e-9, "cpu_seconds": 1e-6}
# A mean of these may skip the runs that lack them.
_OFTEN_NULL = (*TIMES, "branching", "penetrance", "ebf", "ebf_optimal", "relative")


def measure_name(measure: str) -> str:
    """Such as “nodes generated” for `generated`. A metric keeps its own name."""
    return _NAMES.get(measure, measure)


def with_time(measure: str) -> list[str]:
    """The measure, and beside it the time; or nodes, if the measure is a time."""
    return [measure, "generated" if measure in TIMES else "seconds"]


def measure_in(rows: DataFrame, measure: str) -> Series:
    """A numeric column of the rows, or one of the numbers in their column `metrics`."""
    numeric = [str(name) for name in rows if pandas.api.types.is_numeric_dtype(rows[name])]
    if measure in numeric:
        return rows[measure].astype(float)
    codes, texts = pandas.factorize(rows.get("metrics", Series()), use_na_sentinel=False)
    metrics = DataFrame(list(map(metrics_of, texts)), dtype=float)
    if (name := str(measure).removeprefix("metrics.")) not in metrics:
        raise unknown("measure", measure, [*numeric, *metrics])
    return Series(metrics[name].to_numpy()[codes], rows.index)


def floored(runs: DataFrame, name: str) -> Series:
    """A column, with a count of 0 taken as 1 so that it has a logarithm."""
    values = runs[name].astype(float)
    return np.maximum(values, _FLOORS[name]) if name in _FLOORS else values


def logarithms(runs: DataFrame, name: str) -> Series:
    """The natural logarithm of a `floored` column, or null where it has none."""
    values = floored(runs, name)
    return np.log(values.where(values > 0))


def is_positive(runs: DataFrame, name: str) -> bool:
    """Whether the column suits a geometric mean and a logarithmic axis."""
    return not (floored(runs, name) <= 0).any()


def check_average(runs: DataFrame, measure: str, average: str) -> None:
    """Refuses an unknown average, and a geometric mean of values that are 0 or less."""
    if one_of("average", average, AVERAGES) == "geometric" and not is_positive(runs, measure):
        raise InputError(
            f"{measure} is 0 or less in some runs, so it has no geometric mean; "
            "choose the average 'arithmetic' or 'median'"
        )


def averages(
    runs: DataFrame, keys: list[str], names: list[str], average: str = "geometric"
) -> DataFrame:
    """The average of each named column, for each group of `keys`.

    It is null if some of the group's runs lack a count, since it would cover fewer instances.
    """
    is_geometric = average == "geometric"
    values = {n: logarithms(runs, n) if is_geometric else runs[n].astype(float) for n in names}
    groups = runs[keys].assign(**values).groupby(keys, dropna=False, observed=True)
    found = groups.median() if average == "median" else groups.mean()
    found = np.exp(found) if is_geometric else found
    is_whole = groups.count().eq(groups.size(), axis=0)
    return found.where(is_whole | found.columns.isin(_OFTEN_NULL))
