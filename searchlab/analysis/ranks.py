"""Puts variants in order, by measures that count the runs that were cut short."""

from pandas import DataFrame, Series

from searchlab.analysis.averaging import by_instance, seconds_used
from searchlab.analysis.measuring import AVERAGES, EFFORTS, averages, check_average
from searchlab.analysis.runs import KEYS, is_measured, plain, shared_instances, subset


def ranking(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> DataFrame:
    """Each problem's variants from the best down, on the `instances` that all of them ran.

    The one that `answered` most is first, and then the one with the least `average` of the measure.
    In nodes, time and other effort, a run with no answer counts with what it had used, so the true
    figures are `at_least` these. Any other measure is averaged over the instances that all
    answered, and the rest are `left_out`. `quality` is the mean of the best known cost over the
    run's own, which is 0 if the run found no solution.
    """
    runs = by_instance(rows, measure)
    check_average(runs, measure, average)
    if measure in EFFORTS:
        ran = shared_instances(runs, is_measured(runs, measure))[1]
        counted, values = ran, effort_used(runs, measure)
    else:
        ran, values = shared_instances(runs, Series(True, runs.index))[1], runs[measure]
        counted = ran & shared_instances(runs, runs["answered"] & values.notna())[1]
    marks = runs[KEYS].assign(
        instances=ran,
        answered=ran & runs["answered"],
        left_out=~counted,
        at_least=counted & ~runs["answered"],
        quality=runs["quality"].where(ran),
    )
    sums = dict.fromkeys(["instances", "answered", "left_out"], "sum")
    table = marks.groupby(KEYS, observed=True).agg(sums | {"at_least": "any", "quality": "mean"})
    measured = subset(runs[KEYS].assign(**{measure: values}), counted)
    for each in AVERAGES:
        table[each] = averages(measured, KEYS, [measure], each)[measure]
    table = table.reset_index()
    table["rank"] = ranks(table["problem"], table["answered"], table[average])
    columns = [*KEYS, "rank", "instances", "answered", *AVERAGES, "quality", "at_least", "left_out"]
    return plain(table.sort_values(["problem", "rank"], kind="stable")[columns])


def effort_used(runs: DataFrame, measure: str) -> Series:
    """The least that each run needs. One that was killed may have no figure, and needs at least 0."""
    used = seconds_used(runs) if measure == "seconds" else runs[measure].astype(float)
    return used.mask(used.isna() & ~runs["answered"], 0)


def ranks(problem: Series, answered: Series, value: Series) -> Series:
    """Within each problem, by most answered and then least value. Equals share a rank."""
    rounded = value.map(lambda x: float(f"{x:.12g}"))  # so that round-off breaks no tie
    order = rounded.rank(method="dense") - answered.rank(method="dense") * len(value)
    return order.groupby(problem, observed=True).rank(method="min")
