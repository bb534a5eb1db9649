"""Compares variants instance by instance, when some runs were cut short."""

from typing import Any

import numpy as np
import pandas
from pandas import DataFrame
from scipy.special import betainc

from searchlab.analysis.runs import floored, plain, tidy
from searchlab.errors import one_of

MEASURES = {
    "generated": "nodes generated",
    "expanded": "nodes expanded",
    "leaves": "leaves evaluated",
    "seconds": "search time",
}
LEVEL = 0.05
_COUNTS = ["instances", "wins", "losses", "ties", "undecided"]


def significance(rows: DataFrame, measure: str = "generated") -> DataFrame:
    """A two-sided sign test for each pair of a problem's variants, on the instances that both ran.

    A run that met a limit would have needed at least what it used; one that gave up never ends.
    Pairs that this leaves `undecided` count against the leader, so no higher limit could undo a
    verdict (after Etzioni and Etzioni 1994). `first` is the one with more wins. `ratio` is the
    geometric mean of second / first where both answered. `p_holm` allows for all of a problem's pairs.
    """
    one_of("measure", measure, MEASURES)
    runs = tidy(rows)
    tables = [_tests(problem, part, measure) for problem, part in runs.groupby("problem")]
    return plain(pandas.concat(tables or [_tests("", runs, measure)]))


def holm(p: Any) -> Any:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _tests(problem: str, runs: DataFrame, measure: str) -> DataFrame:
    names, least, exact, logs = _efforts(runs, measure)
    ran, answered = ~np.isnan(least), ~np.isnan(logs)
    # [a, b] is the number of instances on which a surely needs less than b.
    wins, ties = np.zeros((2, len(names), len(names)), int)
    for n, own in enumerate(np.where(exact, least, np.nan)):
        wins[n], ties[n] = (own < least).sum(axis=1), ((own == least) & exact).sum(axis=1)
    shared, both = (mask.astype(float) @ mask.T for mask in (ran, answered))
    log_sums = np.nan_to_num(logs) @ answered.T  # [a, b] is of a, where b answered too
    a, b = np.nonzero(np.triu(shared, 1))
    a, b = np.where(wins[a, b] >= wins[b, a], [a, b], [b, a])
    counts = [shared[a, b], wins[a, b], wins[b, a], ties[a, b]]
    counts.append(counts[0] - sum(counts[1:]))
    table = DataFrame({"problem": problem, "first": names[a], "second": names[b]})
    table[_COUNTS] = np.array(counts, int).T
    with np.errstate(invalid="ignore"):
        table["ratio"] = np.exp((log_sums[b, a] - log_sums[a, b]) / both[a, b])
    against = table["losses"] + table["undecided"]
    tail = betainc(table["wins"].clip(lower=1), against + 1, 0.5)  # of the binomial, from `wins` up
    table["p"] = np.minimum(1, 2 * tail).where(table["wins"] > 0, 1.0)
    table["p_holm"] = holm(table["p"].to_numpy())
    return table.assign(significant=table["p_holm"] < LEVEL)


def _efforts(runs: DataFrame, measure: str) -> tuple[Any, Any, Any, Any]:
    """The variants; and by variant and instance the least effort, whether it is exact, and its log."""
    variant, names = pandas.factorize(runs["variant"], sort=True)
    case, cases = pandas.factorize(runs["case"])
    used, gave_up = runs[measure], runs["status"] == "gave_up"
    if measure == "seconds":  # a run that was killed has no figures of its own
        used = used.fillna(runs["limit_seconds"].where(runs["status"] == "time_limit"))
    least, exact, logs = np.full((3, len(names), len(cases)), np.nan)
    least[variant, case] = used.fillna(0).mask(gave_up, np.inf)
    exact[variant, case] = gave_up | (runs["answered"] & used.notna())
    logs[variant, case] = np.log(floored(runs, measure).where(runs["answered"]))
    return np.asarray(names), least, exact == 1, logs
