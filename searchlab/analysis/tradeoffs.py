"""What a weight buys, and what a heuristic is worth."""

import json
from typing import Any

import numpy as np
from pandas import DataFrame, Series
from scipy.special import stdtrit

from searchlab.analysis.averaging import by_instance
from searchlab.analysis.measuring import averages, logarithms
from searchlab.analysis.runs import KEYS, SETTINGS, TEXT, plain, subset, without_weight

_USED = [*KEYS, *SETTINGS, "case", "generated", "seconds", "cost", "best_cost", "optimal_cost"]


def tradeoff(rows: DataFrame) -> DataFrame:
    """Nodes generated against solution cost on the common instances, with 95% t intervals.

    `cost_ratio` is the mean of cost over the optimum, or over the cheapest solution found where
    none is known. Variants that differ only in w share a `series`. A variant is `pareto` if no
    other is better in one measure and as good in the other. The other instances are `left_out`.
    """
    runs = by_instance(rows)
    is_costed = runs["cost"].notna() & runs["best_cost"].notna()
    common = subset(runs[_USED], runs["in_common"] & is_costed)
    counted = common[KEYS].assign(counted=common["generated"].notna())
    common = subset(common, counted.groupby(KEYS, observed=True)["counted"].transform("all"))
    ratio = (common["cost"] / common["best_cost"]).mask(common["cost"] == 0, 1.0)
    ratio = ratio.mask(np.isclose(ratio, 1, rtol=1e-12, atol=0), 1.0)  # ignore round-off
    common = common.assign(cost_ratio=ratio, generated=logarithms(common, "generated"))
    common = subset(common, ~common["case"].isin(common.loc[np.isinf(ratio), "case"]))
    groups = common.groupby(KEYS, observed=True)
    table = groups.agg(
        w=("w", "first"), instances=("case", "size"), optimum_known=("optimal_cost", "count")
    )
    for name, back in (("generated", np.exp), ("cost_ratio", np.positive)):
        mean, half = groups[name].mean(), stdtrit(groups.size() - 1, 0.975) * groups[name].sem()
        table[name], table[f"{name}_low"] = back(mean), back(mean - half)
        table[f"{name}_high"] = back(mean + half)
    table["cost_ratio_low"] = table["cost_ratio_low"].clip(lower=1)
    table = plain(_with_left_out(table, runs).assign(alike=_alike(common, "w")))
    first = table.groupby("alike")["variant"].transform("first")
    table.insert(2, "series", first.map(without_weight))
    table["pareto"] = False
    for index in table.groupby("problem", observed=True).groups.values():
        table.loc[index, "pareto"] = _undominated(table.loc[index, ["generated", "cost_ratio"]])
    return table.drop(columns="alike")


def heuristic_worth(rows: DataFrame) -> DataFrame:
    """Variants that differ only in their heuristic, against the one of them with most nodes.

    It generates `nodes_saved` times fewer nodes, each `node_slowdown` times slower, and so is
    `speedup` times as fast. All are ratios of geometric means over the common instances.
    """
    runs = by_instance(rows)
    common = subset(runs[_USED], runs["in_common"])
    table = averages(common, KEYS, ["generated", "seconds"])
    table.insert(0, "instances", common.groupby(KEYS, observed=True).size())
    table = _with_left_out(table, runs)
    table["seconds_per_node"] = table["seconds"] / table["generated"]
    first = _settings(common)
    own = first["options"].map(lambda text: _options(text, of_heuristic=True))
    table["heuristic"] = first["heuristic"].astype(TEXT) + own.astype(TEXT)
    table = plain(table.assign(alike=_alike(common, "heuristic"))).dropna(subset="seconds_per_node")
    table = table[table.groupby("alike")["heuristic"].transform("nunique", dropna=False) > 1]
    weakest = table.loc[table.groupby("alike")["generated"].transform("idxmax")]
    weakest = weakest.set_axis(table.index)
    table.insert(2, "baseline", weakest["variant"])
    table["nodes_saved"] = weakest["generated"] / table["generated"]
    table["node_slowdown"] = table["seconds_per_node"] / weakest["seconds_per_node"]
    table["speedup"] = weakest["seconds"] / table["seconds"]
    return plain(table.sort_values(["alike", "nodes_saved"]).drop(columns=["alike", "heuristic"]))


def _with_left_out(table: DataFrame, runs: DataFrame) -> DataFrame:
    ran = runs.groupby(KEYS, observed=True).size().reindex(table.index)
    return table.assign(left_out=ran - table["instances"])


def _settings(runs: DataFrame) -> DataFrame:
    """By problem and variant."""
    return runs.loc[~runs.duplicated(KEYS), [*KEYS, *SETTINGS]].set_index(KEYS).sort_index()


def _alike(runs: DataFrame, but: str) -> Series:
    """A number for each problem's variants, the same where only this setting differs."""
    others = [name for name in SETTINGS if name != but]
    settings = _settings(runs)[others]
    if but == "heuristic":
        settings["options"] = settings["options"].map(_options)
    return settings.groupby(["problem", *others], dropna=False, sort=False, observed=True).ngroup()


def _options(text: Any, of_heuristic: bool = False) -> str:
    """Of a row's `options`, either the algorithm's or the heuristic's."""
    pairs = json.loads(text).items() if isinstance(text, str) else ()
    return repr([pair for pair in pairs if pair[0].startswith("heuristic.") == of_heuristic])


def _undominated(points: DataFrame) -> list[bool]:
    values = points.to_numpy()
    return [not ((values <= own).all(axis=1) & (values < own).any(axis=1)).any() for own in values]
