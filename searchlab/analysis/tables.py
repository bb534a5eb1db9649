"""What was solved, with how much work, and how well. Each table keeps problems apart."""

import json

import numpy as np
import pandas
from pandas import DataFrame, Series

from searchlab.analysis.averaging import averaged, by_instance, left_out, noise, seed_spread
from searchlab.analysis.measuring import averages, check_average, floored
from searchlab.analysis.ranks import effort_used
from searchlab.analysis.runs import KEYS, LIMITS, TEXT, plain, subset, tidy, without_seeds
from searchlab.rows.impossible import breaches_bound
from searchlab.rows.schema import STATUSES

_WORK = ["expanded", "generated", "leaves", "seconds", "cpu_seconds", "ebf", "ebf_optimal"]


def summary(rows: DataFrame) -> DataFrame:
    """A row for each problem and variant. Means are over its solved runs; of work, geometric.

    Work is first a median over repeats and a mean over seeds. `noise` and `generated_spread` are
    as in `spread`. The other runs are `left_out` of the means, but `generated_at_least` counts
    them with the nodes that they had generated.
    """
    if "run_id" in rows and not rows["run_id"].is_unique:  # as from two folders
        rows = tidy(rows)
    runs = rows.reindex(columns=[*KEYS, "instance", "status", "seed", "repeat", "value", *_WORK])
    runs = runs.astype({"seed": float, "repeat": float}).assign(**_quality(rows))
    runs = runs.reset_index(drop=True)
    runs["variant"] = without_seeds(runs)
    runs["solved"] = runs["status"] == "solved"
    runs["answered"] = runs["solved"] | (runs["status"] == "unsolvable")
    table = runs.groupby(KEYS, sort=False, dropna=False, observed=True).agg(
        runs=("solved", "size"),
        solved=("solved", "sum"),
        value=("value", "mean"),
        optimal=("is_optimal", "mean"),
        suboptimality=("suboptimality", "mean"),
        worst_suboptimality=("suboptimality", "max"),
        optimum_known=("suboptimality", "count"),
        answered=("answered", "sum"),
    )
    solved = subset(runs, runs["solved"])
    work = averages(averaged(solved, _WORK), KEYS, _WORK)
    table = table.join(work)[["runs", "solved", *_WORK, *table.columns[2:]]]
    spreads = {
        "noise": noise(solved, "seconds"),
        "generated_spread": seed_spread(solved, "generated"),
    }
    table = table.assign(**spreads, left_out=table["runs"] - table["solved"])
    if solved is not runs:
        used = runs[[*KEYS, "instance", "status", "seed", "repeat"]]
        used = averaged(used.assign(generated=effort_used(runs, "generated")), ["generated"])
        work = averages(used, KEYS, ["generated"])
    return plain(table.assign(generated_at_least=work["generated"]))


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


def means(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> DataFrame:
    """Averages over the `instances` that all `compared` variants solved. The rest are `left_out`.

    A variant that solved too few of them is not compared, and has no means. `relative` is the
    nodes generated against the compared variant with fewest, on the common instances that it solved,
    as a geometric mean. `measure` adds a column to the usual ones.
    """
    runs = by_instance(rows, measure)
    check_average(runs, measure, average)
    names = ["expanded", "generated", "leaves", "seconds", "cpu_seconds", "branching", "penetrance"]
    names = list(dict.fromkeys([*names, measure]))
    common = subset(runs[[*KEYS, "case", *names]], runs["in_common"])
    found = averages(common, KEYS, names, average)
    fewest = (
        found.sort_values("generated", kind="stable")
        .groupby("problem", observed=True)
        .head(1)
        .index
    )
    is_best = pandas.MultiIndex.from_frame(common[KEYS]).isin(fewest)
    best = common.loc[is_best, ["case", "generated"]].set_index("case")
    shared = runs["solved"] & runs["case"].isin(best.index)
    ratio = floored(runs, "generated") / runs["case"].map(floored(best, "generated"))
    marked = runs[[*KEYS, "compared"]].assign(
        instances=shared,
        optimum_known=shared & runs["optimal_cost"].notna(),
        relative=ratio.where(shared),
    )
    groups = marked.groupby(KEYS, observed=True)
    counts = groups.agg({"compared": "any", "instances": "sum", "optimum_known": "sum"})
    table = counts.join(found).join(averages(marked, KEYS, ["relative"]))
    return plain(table.assign(left_out=left_out(runs, shared)))


def instance_table(rows: DataFrame, measure: str = "generated") -> DataFrame:
    """A row for each instance, and a column `VARIANT: MEASURE` for each variant.

    A variant that did not solve all its instances also has a column `VARIANT: status`.
    """
    runs = by_instance(rows, measure)
    firsts = runs.loc[~runs["case"].duplicated(), ["case", "problem", "instance", "optimal_cost"]]
    table = firsts.set_index("case").sort_index()
    columns = {}
    narrow = runs[["case", "variant", "solved", "status", measure]].set_index("case")
    for variant, own in narrow.groupby("variant", observed=True):
        columns[f"{variant}: {measure}"] = own[measure]
        if not own["solved"].all():
            columns[f"{variant}: status"] = own["status"].astype(TEXT)
    return plain(table.join(DataFrame(columns)).reset_index(drop=True))


def optimality(rows: DataFrame) -> DataFrame:
    """Solution quality, over each variant's solved runs whose optimum is known.

    Its other runs are `left_out`.
    """
    runs = tidy(rows)
    marked = runs[[*KEYS, "solved", "bound"]].assign(breach=breaches_bound(runs), **_quality(runs))
    groups = marked.groupby(KEYS, observed=True)
    table = groups.agg(
        solved=("solved", "sum"),
        optimum_known=("suboptimality", "count"),
        optimal=("is_optimal", "mean"),
        suboptimality=("suboptimality", "mean"),
        worst_suboptimality=("suboptimality", "max"),
        bound=("bound", "max"),
        breaches=("breach", "sum"),
    )
    return plain(table.assign(left_out=groups.size() - table["optimum_known"]))


def game_values(rows: DataFrame) -> DataFrame:
    """Each variant's mean value, and the share of its values that are `exact`: equal to that of a
    search with no depth bound or width, on the instances that had one."""
    runs = tidy(rows)
    lacking = left_out(runs, runs["value"].notna())
    runs = runs[runs["value"].notna()]
    options = {text: json.loads(text) for text in runs["options"].dropna().unique()}
    whole = [t for t, given in options.items() if given.get("bound") is given.get("width") is None]
    exact = (
        runs["value"].where(runs["options"].isin(whole)).groupby(runs["case"]).transform("first")
    )
    runs = runs.assign(exact=(runs["value"] == exact).astype(float).where(exact.notna()))
    table = runs.groupby(KEYS, observed=True).agg(
        solved=("value", "size"),
        value=("value", "mean"),
        exact_known=("exact", "count"),
        exact=("exact", "mean"),
    )
    return plain(table.join(lacking))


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
