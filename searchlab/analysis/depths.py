"""How search grows with solution depth. Problems that differ only in depth come together here."""

import math
from collections.abc import Iterable

import numpy as np
from pandas import DataFrame, Series

from searchlab.analysis.averaging import by_instance
from searchlab.analysis.branching import tree_size
from searchlab.analysis.measuring import averages, check_average
from searchlab.analysis.runs import plain, subset
from searchlab.errors import whole

MOST_DEPTHS = 32  # of one problem; more are put in bands
_KEYS = ["family", "variant"]


def by_depth(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> DataFrame:
    """Nodes, branching factor and penetrance at each solution depth, over the common instances.

    `mean_generated` is always the arithmetic mean, which is what textbooks print. A problem with
    over 32 depths has them in bands from `depth_from` to `depth_to`, and `depth` is their mean.
    `left_out` counts the other instances of that depth, and all whose depth is unknown.
    """
    names = list(dict.fromkeys(["generated", "branching", "penetrance", measure]))
    runs = _with_depths(rows, measure, names)
    check_average(runs, measure, average)
    depths = runs["depth"].where(runs["counted"]).groupby(runs["problem"], observed=True)
    width = np.ceil((depths.transform("max") + 1) / (MOST_DEPTHS / 2))
    width = width.where(depths.transform("nunique") > MOST_DEPTHS, 1)
    start = np.floor(runs["depth"] / width) * width
    runs = runs.assign(depth_from=start, depth_to=start + width - 1)
    keys = ["family", "depth_from", "depth_to", "variant"]
    common, others = subset(runs, runs["counted"]), runs[~runs["counted"]]
    table = common.groupby(keys, observed=True).agg(
        depth=("depth", "mean"), instances=("depth", "size"), mean_generated=("generated", "mean")
    )
    table = table.join(averages(common, keys, names, average)).reset_index()
    table["mean_generated"] = table["mean_generated"].where(table["generated"].notna())
    unknown = others[others["depth"].isna()]
    table["left_out"] = _count(others, table[keys]) + _count(unknown, table[_KEYS])
    return plain(table.astype({"depth_from": int, "depth_to": int}))


def predicted_nodes(rows: DataFrame, depths: Iterable[int] | None = None) -> DataFrame:
    """The nodes B + B² + … + B^depth, by default at 1¼, 1½ and 2 times the greatest depth solved.

    B is the geometric mean branching factor on the common instances within a tenth of that depth.
    A variant has no prediction if an instance that may be as deep is left out, because the rest
    would make B too low. In a game, there is none past the depth that the game is known to have.
    """
    wanted = None if depths is None else [whole("depths", depth) for depth in depths]
    runs = _with_depths(rows, "generated", ["branching", "game_depth"])
    is_usable = runs["counted"] & runs["branching"].notna()
    runs = runs.assign(deepest=runs["depth"].where(is_usable))
    is_shallow = (
        runs["depth"] * 10 < runs.groupby(_KEYS, observed=True)["deepest"].transform("max") * 9
    )
    deep = subset(runs, ~is_shallow)
    deep = subset(deep, deep.groupby(_KEYS, observed=True)["counted"].transform("all"))
    deep = subset(deep, deep["deepest"].notna())
    table = deep.groupby(_KEYS, observed=True).agg(
        instances=("depth", "size"), deepest=("depth", "max"), game_depth=("game_depth", "max")
    )
    table = plain(table.join(averages(deep, _KEYS, ["branching"])))
    table["depth"] = [
        sorted({math.ceil(greatest * k) for k in (1.25, 1.5, 2)}) if wanted is None else wanted
        for greatest in table.groupby("family", observed=True)["deepest"].transform("max")
    ]
    table = table.explode("depth", ignore_index=True).dropna(subset="depth")
    table = table.astype({"depth": int, "deepest": int})
    table = plain(table[~(table["depth"] > table["game_depth"])].drop(columns="game_depth"))
    return table.assign(predicted=tree_size(table["branching"], table["depth"]))


def _with_depths(rows: DataFrame, measure: str, names: list[str]) -> DataFrame:
    """The instances that have a depth, known or not. Those that the means cover are `counted`."""
    runs = by_instance(rows, measure)
    is_unsolvable = runs["case"].isin(runs.loc[runs["status"] == "unsolvable", "case"])
    is_counted = runs["in_common"] & runs["depth"].notna()
    runs = runs[["problem", *_KEYS, "depth", *names]].assign(counted=is_counted)
    return subset(runs, ~is_unsolvable)


def _count(runs: DataFrame, keys: DataFrame) -> Series:
    """For each row of `keys`, how many of the runs agree with it."""
    sizes = runs.groupby(list(keys), observed=True).size().rename("size").reset_index()
    return keys.merge(sizes, how="left")["size"].fillna(0).astype(int)
