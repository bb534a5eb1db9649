"""What was solved, with how much work, and how well. Each table keeps problems apart."""

import json

import numpy as np
import pandas
from pandas import DataFrame, Series

from searchlab.analysis.averaging import averaged, by_instance, noise, seed_spread
from searchlab.analysis.runs import (
    KEYS,
    LIMITS,
    floored,
    geometric_means,
    plain,
    tidy,
    without_seeds,
)
from searchlab.rows.impossible import breaches_bound
from searchlab.rows.schema import STATUSES

_WORK = ["expanded", "generated", "leaves", "seconds", "cpu_seconds", "ebf", "ebf_optimal"]


def summary(rows: DataFrame) -> DataFrame:
    """A row for each problem and variant. Means are over its solved runs; of work, geometric.

    Work is first a median over repeats and a mean over seeds. `noise` and `generated_spread` are
    as in `spread`.
    """
    if "run_id" in rows and not rows["run_id"].is_unique:  # as from two folders
        rows = tidy(rows)
    runs = rows.reindex(columns=[*KEYS, "instance", "status", "seed", "repeat", "value", *_WORK])
    runs = runs.astype({"seed": float, "repeat": float}).assign(**_quality(rows))
    runs = runs.reset_index(drop=True)
    runs["variant"] = without_seeds(runs)
    runs["solved"] = runs["status"] == "solved"
    table = runs.groupby(KEYS, sort=False, dropna=False, observed=True).agg(
        runs=("solved", "size"),
        solved=("solved", "sum"),
        value=("value", "mean"),
        optimal=("is_optimal", "mean"),
        suboptimality=("suboptimality", "mean"),
        worst_suboptimality=("suboptimality", "max"),
    )
    solved = runs if runs["solved"].all() else runs[runs["solved"]]
    work = geometric_means(averaged(solved, _WORK), KEYS, _WORK)
    table = table.join(work)[["runs", "solved", *_WORK, *table.columns[2:]]]
    spreads = {
        "noise": noise(solved, "seconds"),
        "generated_spread": seed_spread(solved, "generated"),
    }
    return plain(table.assign(**spreads))


def coverage(rows: DataFrame) -> DataFrame:
    """Each variant's runs, the share that it solved, and how many ended in each status."""
    runs = tidy(rows)
    ended = {name: runs["status"] == name for name in STATUSES}
    table = runs[KEYS].assign(runs=1, **ended).groupby(KEYS, observed=True).sum()
    table.insert(1, "coverage", table["solved"] / table["runs"])
    return plain(table)


def limits(rows: DataFrame) -> DataFrame:
    """How many runs each variant made under each set of limits. Null is no limit."""
    return plain(
        tidy(rows).groupby([*KEYS, *LIMITS], dropna=False, observed=True).size().to_frame("runs")
    )


def means(rows: DataFrame) -> DataFrame:
    """Geometric means over the `instances` that all `compared` variants solved.

    A variant that solved too few of them is not compared, and has no means. `relative` is the
    nodes generated against the compared variant with fewest, on the common instances that it solved.
    """
    runs = by_instance(rows)
    common = runs[runs["in_common"]]
    names = ["expanded", "generated", "leaves", "seconds", "cpu_seconds", "branching", "penetrance"]
    averages = geometric_means(common, KEYS, names)
    fewest = (
        averages.sort_values("generated", kind="stable")
        .groupby("problem", observed=True)
        .head(1)
        .index
    )
    best = common[pandas.MultiIndex.from_frame(common[KEYS]).isin(fewest)].set_index("case")
    shared = runs["solved"] & runs["case"].isin(best.index)
    ratio = floored(runs, "generated") / runs["case"].map(floored(best, "generated"))
    marked = runs[[*KEYS, "compared"]].assign(
        instances=shared,
        optimum_known=shared & runs["optimal_cost"].notna(),
        relative=ratio.where(shared),
    )
    groups = marked.groupby(KEYS, observed=True)
    counts = groups.agg({"compared": "any", "instances": "sum", "optimum_known": "sum"})
    return plain(counts.join(averages).join(geometric_means(marked, KEYS, ["relative"])))


def optimality(rows: DataFrame) -> DataFrame:
    """Solution quality, over each variant's solved runs whose optimum is known."""
    runs = tidy(rows)
    groups = runs.assign(breach=breaches_bound(runs), **_quality(runs)).groupby(KEYS, observed=True)
    table = groups.agg(
        solved=("solved", "sum"),
        optimum_known=("suboptimality", "count"),
        optimal=("is_optimal", "mean"),
        suboptimality=("suboptimality", "mean"),
        worst_suboptimality=("suboptimality", "max"),
        bound=("bound", "max"),
        breaches=("breach", "sum"),
    )
    return plain(table)


def game_values(rows: DataFrame) -> DataFrame:
    """Each variant's mean value, and the share of its values that are `exact`: equal to that of a
    search with no depth bound or width, on the instances that had one."""
    runs = tidy(rows)
    runs = runs[runs["value"].notna()]
    options = {text: json.loads(text) for text in runs["options"].dropna().unique()}
    whole = [t for t, given in options.items() if given.get("bound") is given.get("width") is None]
    exact = (
        runs["value"].where(runs["options"].isin(whole)).groupby(runs["case"]).transform("first")
    )
    runs = runs.assign(exact=(runs["value"] == exact).astype(float).where(exact.notna()))
    table = runs.groupby(KEYS, observed=True).agg(
        solved=("value", "size"), value=("value", "mean"), exact_known=("exact", "count"),
        exact=("exact", "mean"),
    )  # fmt: skip
    return plain(table)


def bound_breaches(rows: DataFrame) -> DataFrame:
    """Solved runs that cost more than `bound` times the optimum, or times any known solution."""
    runs = tidy(rows)
    table = runs.loc[breaches_bound(runs), [*KEYS, "instance", "cost", "best_cost", "bound"]]
    table = table.assign(ratio=table["cost"] / table["best_cost"])
    return plain(table.sort_values(["problem", "ratio"], ascending=[True, False]))


def impossible_runs(rows: DataFrame) -> DataFrame:
    """Runs whose cost, `bound`, `lower_bound` or `unsolvable` contradicts a known solution."""
    runs = tidy(rows)
    table = runs.loc[runs["impossible"].notna(), [*KEYS, "instance", "impossible"]]
    return plain(table.rename(columns={"impossible": "reason"}))


def published_disagreements(rows: DataFrame) -> DataFrame:
    """Instances whose proved optimum is not what the user's file claims, as far as that is rounded."""
    claimed = rows["published_cost"]
    differs = (rows["optimal_cost"] - claimed).abs() > _rounding_of(claimed)
    # MovingAI scenarios give 0 where there is no path.
    wrongly_solvable = (rows["status"] == "unsolvable") & (claimed > 0) & np.isfinite(claimed)
    columns = ["problem", "instance", "published_cost", "optimal_cost"]
    return plain(rows.loc[differs | wrongly_solvable, columns].drop_duplicates())


def cheaper_than_published(rows: DataFrame) -> DataFrame:
    """Instances with no proved optimum, on which a solution costs less than the file claims."""
    runs = tidy(rows)
    claimed = runs["published_cost"]
    cheaper = runs["optimal_cost"].isna() & (claimed - runs["best_cost"] > _rounding_of(claimed))
    columns = ["problem", "instance", "published_cost", "best_cost"]
    return plain(runs.loc[cheaper, columns].drop_duplicates())


def _quality(rows: DataFrame) -> dict[str, Series]:
    """Of the solved runs only. Those that met a limit may have a solution too."""
    solved = rows["status"] == "solved"
    return {
        name: rows[name].astype(float).where(solved) for name in ("is_optimal", "suboptimality")
    }


def _rounding_of(claimed: Series) -> Series:
    return np.maximum(0.00501, 5e-6 * claimed.replace(np.inf, 0))
