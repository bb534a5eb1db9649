"""How search grows with solution depth. Problems that differ only in depth come together here."""

import math
from collections.abc import Iterable

import numpy as np
from pandas import DataFrame

from searchlab.analysis.averaging import by_instance
from searchlab.analysis.branching import tree_size
from searchlab.analysis.runs import geometric_means, plain
from searchlab.errors import whole

MOST_DEPTHS = 32  # of one problem; more are put in bands


def by_depth(rows: DataFrame) -> DataFrame:
    """Nodes, branching factor and penetrance at each solution depth, over the common instances.

    Means are geometric, but for `mean_generated`, which is what textbooks print. A problem with
    over 32 depths has them in bands from `depth_from` to `depth_to`, and `depth` is their mean.
    """
    common = _measured(rows)
    depths = common.groupby("problem", observed=True)["depth"]
    width = np.ceil((depths.transform("max") + 1) / (MOST_DEPTHS / 2))
    width = width.where(depths.transform("nunique") > MOST_DEPTHS, 1)
    start = common["depth"] // width * width
    common = common.assign(depth_from=start.astype(int), depth_to=(start + width - 1).astype(int))
    keys = ["family", "depth_from", "depth_to", "variant"]
    table = common.groupby(keys, observed=True).agg(
        depth=("depth", "mean"), instances=("case", "size"), mean_generated=("generated", "mean")
    )
    averages = geometric_means(common, keys, ["generated", "branching", "penetrance"])
    table["mean_generated"] = table["mean_generated"].where(averages["generated"].notna())
    return plain(table.join(averages))


def predicted_nodes(rows: DataFrame, depths: Iterable[int] | None = None) -> DataFrame:
    """The nodes B + B² + … + B^depth, by default at 1¼, 1½ and 2 times the greatest depth solved.

    B is the geometric mean branching factor on the common instances within a tenth of that depth.
    """
    wanted = None if depths is None else [whole("depths", depth) for depth in depths]
    keys = ["family", "variant"]
    common = _measured(rows).dropna(subset="branching")
    deepest = common[
        common["depth"] * 10 >= common.groupby(keys, observed=True)["depth"].transform("max") * 9
    ]
    table = deepest.groupby(keys, observed=True).agg(
        instances=("case", "size"), deepest=("depth", "max")
    )
    table = plain(table.join(geometric_means(deepest, keys, ["branching"])))
    table["depth"] = [
        sorted({math.ceil(greatest * k) for k in (1.25, 1.5, 2)}) if wanted is None else wanted
        for greatest in table.groupby("family", observed=True)["deepest"].transform("max")
    ]
    table = table.explode("depth", ignore_index=True).dropna(subset="depth")
    table = table.astype({"depth": int, "deepest": int})
    return table.assign(predicted=tree_size(table["branching"], table["depth"]))


def _measured(rows: DataFrame) -> DataFrame:
    runs = by_instance(rows)
    return runs[runs["in_common"] & runs["depth"].notna()]
