"""The tables that end a sweep."""

import numpy as np
import pandas

KEYS = ["problem", "variant"]


def summary(rows: pandas.DataFrame) -> pandas.DataFrame:
    """A row for each problem and variant. Means are geometric, over the runs that it solved."""
    solved = rows["status"] == "solved"
    logs = {
        name: np.log(rows[name].astype(float).where(solved).clip(lower=floor))
        for name, floor in (
            ("expanded", 1),
            ("generated", 1),
            ("seconds", 1e-9),
            ("ebf_optimal", 0),
        )
    }
    known = rows["is_optimal"].astype(float)
    parts = rows[[*KEYS, "suboptimality"]].assign(solved=solved, optimal=known, **logs)
    table = parts.groupby(KEYS, sort=False).agg(
        runs=("solved", "size"),
        solved=("solved", "sum"),
        **{name: (name, "mean") for name in logs},
        optimal=("optimal", "mean"),
        suboptimality=("suboptimality", "mean"),
        worst_suboptimality=("suboptimality", "max"),
    )
    table[list(logs)] = np.exp(table[list(logs)])
    return table.reset_index()


def published_disagreements(rows: pandas.DataFrame) -> pandas.DataFrame:
    """Instances whose proved optimum is not what the user's file claims, as far as that is rounded."""
    claimed = rows["published_cost"]
    differs = (rows["optimal_cost"] - claimed).abs() > np.maximum(0.00501, 5e-6 * claimed)
    # MovingAI scenarios give 0 where there is no path.
    wrongly_solvable = (rows["status"] == "unsolvable") & (claimed > 0) & np.isfinite(claimed)
    columns = ["problem", "instance", "published_cost", "optimal_cost"]
    return rows.loc[differs | wrongly_solvable, columns].drop_duplicates(ignore_index=True)
