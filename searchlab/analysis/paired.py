"""Compares variants instance by instance, when some runs were cut short."""

from typing import Any

import numpy as np
import pandas
from pandas import DataFrame
from scipy.special import betainc

from searchlab.analysis import averaging
from searchlab.analysis.measuring import EFFORTS, TIMES, logarithms
from searchlab.analysis.ranks import effort_used
from searchlab.analysis.runs import is_measured, plain, split, subset, tidy

LEVEL = 0.05
_COUNTS = ["instances", "wins", "losses", "ties", "undecided"]


def significance(rows: DataFrame, measure: str = "generated") -> DataFrame:
    """A two-sided sign test for each pair of a problem's variants, on the instances that both ran.

    A run that met a limit would have needed at least what it used; one that gave up never ends.
    Pairs that this leaves `undecided` count against the leader, so no higher limit could undo a
    verdict (after Etzioni and Etzioni 1994). `first` is the one with more wins. `ratio` is the
    geometric mean of second / first where both answered, and the other instances are `left_out` of
    it. `p_holm` allows for all of a problem's pairs. In a measure that is not effort, such as `cost`,
    a run that met a limit is always undecided.

    An instance counts once, however many seeds and repeats it has. Times whose `ratio` is within
    their `noise` (0.05 is 5%) are not `significant`, whatever p is.
    """
    runs = tidy(rows, measure)
    tables = [_tests(problem, own, measure) for problem, own in split(runs, "problem").items()]
    return plain(pandas.concat(tables or [_tests("", runs, measure)]))


def holm(p: Any) -> Any:
    """The p-values after Holm's correction for making many tests."""
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _tests(problem: str, rows: DataFrame, measure: str) -> DataFrame:
    runs = averaging.by_instance(rows, measure)
    runs = subset(runs, is_measured(runs, measure))
    names, least, exact, logs, log_nodes = _efforts(runs, measure)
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
    table["left_out"] = (shared - both)[a, b].astype(int)
    against = table["losses"] + table["undecided"]
    tail = betainc(table["wins"].clip(lower=1), against + 1, 0.5)  # of the binomial, from `wins` up
    table["p"] = np.minimum(1, 2 * tail).where(table["wins"] > 0, 1.0)
    table["p_holm"] = holm(table["p"].to_numpy())
    table["noise"], significant = np.nan, table["p_holm"].to_numpy() < LEVEL
    if measure in TIMES and len(table):
        repeated = averaging.noise(subset(rows, rows["answered"]), measure).droplevel("problem")
        own = repeated.reindex(names).to_numpy()
        noise = np.maximum(own[a], own[b])
        table["noise"] = noise = np.where(
            np.isnan(noise), _noise_without_repeats(logs, log_nodes)[a, b], noise
        )
        is_noise = np.abs(np.log(table["ratio"].to_numpy())) <= np.log1p(noise)
        for n in np.flatnonzero(significant & is_noise).tolist():
            # The ratio leaves out the instances on which one had no answer.
            pair, other = [a[n], b[n]], [b[n], a[n]]
            clear_wins = ~answered[other] & (np.exp(logs[pair]) * (1 + noise[n]) < least[other])
            significant[n] = clear_wins[0].sum() > clear_wins[1].sum()
    return table.assign(significant=significant)


def _noise_without_repeats(log_times: Any, log_nodes: Any) -> Any:
    """Each pair's noise without repeats: the median distance of a ratio from the median ratio.

    Real differences between instances add to it. So it is of time or of time per node, whichever
    varies less.
    """
    distances = np.full((2, len(log_times), len(log_times)), np.nan)
    for found, logs in zip(distances, (log_times, log_times - log_nodes), strict=True):
        for n in range(len(logs) - 1):
            ratios = logs[n + 1 :] - logs[n]
            found[n, n + 1 :] = _medians(np.abs(ratios - _medians(ratios)[:, None]))
    least = np.fmin(*distances)
    return np.expm1(np.fmin(least, least.T))


def _medians(values: Any) -> Any:
    """Of each row's numbers, if it has several. `nanmedian` is slow, and warns of empty rows."""
    counts, rows, ranked = (~np.isnan(values)).sum(axis=1), np.arange(len(values)), np.sort(values)
    middle = (ranked[rows, (counts - 1) // 2] + ranked[rows, counts // 2]) / 2
    return np.where(counts > 1, middle, np.nan)


def _efforts(runs: DataFrame, measure: str) -> tuple[Any, Any, Any, Any, Any]:
    """The variants' names, and four arrays with a row for each and a column for each instance.

    They hold the least effort, whether that is exact, its log, and the log of the nodes generated.
    """
    variant, names = pandas.factorize(runs["variant"], sort=True)
    case, cases = pandas.factorize(runs["case"])
    # Of a measure that may still fall, a run with no answer tells nothing.
    final = runs[measure].where(runs["answered"], -np.inf)
    used = effort_used(runs, measure) if measure in EFFORTS else final
    gave_up = runs["status"] == "gave_up"
    least, exact, logs, log_nodes = np.full((4, len(names), len(cases)), np.nan)
    least[variant, case] = used.mask(gave_up, np.inf)
    exact[variant, case] = gave_up | runs["answered"]
    logs[variant, case] = logarithms(runs, measure).where(runs["answered"])
    log_nodes[variant, case] = logarithms(runs, "generated")
    return np.asarray(names), least, exact == 1, logs, log_nodes
