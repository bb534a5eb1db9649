"""Makes rows ready for analysis: each run once, and marked with what it may be compared on."""

import json
import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas
from pandas import DataFrame, Series

from searchlab.analysis.measuring import COUNTS, measure_in
from searchlab.errors import InputError
from searchlab.rows import impossible, measures

TEXT = pandas.StringDtype(na_value=np.nan)  # "str", but in pandas 2 that would turn NaN into text
KEYS = ["problem", "variant"]
SETTINGS = "algorithm heuristic w weighting ties reopen direction options".split()
LIMITS = ["limit_seconds", "limit_memory_mb", "limit_expanded"]
LEAST_SHARE = 0.25  # of the instances that the best variant solved, which must stay common

_NEEDED = ["problem", "variant", "instance", "status"]
_TEXTS = (
    "run_id problem_options incumbents error instance_digest code_digest host finished_at".split()
)
_NUMBERS = [
    *"w cost value peak_stored length published_cost bound penetrance ebf seconds".split(),
    *measures.OPTIMALITY, *COUNTS[:3], *LIMITS, "seed", "repeat", "lower_bound", "cpu_seconds",
]  # fmt: skip
_WEIGHT = re.compile(r" w=([0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?)(?= |$)")
_ADDED = (
    "case solved answered copies compared in_common unchecked best_cost quality impossible branching "
    "depth game_depth family instances left_out relative optimum_known"
).split()


def tidy(rows: DataFrame, measure: str = "generated") -> DataFrame:
    """One row a run, with numbers as floats and names as sorted categories.

    A variant's name leaves out its seed, and each seed and repeat keeps its row. Of the columns
    that the analysis does not know, it keeps only the `measure`. It adds:

    case       a number for each (problem, instance)
    solved, answered (solved, or proved unsolvable), copies (the other rows of the same run)
    compared   the variant takes part in its problem's means
    in_common  it does, and all that do solved this instance in every run
    unchecked  its cost came with no solution
    best_cost  the optimum, or the cheapest checked solution if that is unknown or higher
    quality    `best_cost` over its own cost; 0 with no solution, and null if there is none to find
    impossible why the row cannot be true, or null
    branching, depth  `ebf_optimal` and the instance's depth; in games, `ebf` and the depth searched
    game_depth in games, how deep the game is known to be
    family     the problems that differ only in depth
    """
    if "in_common" in rows:
        measure_in(rows, measure)
        return rows
    if missing := [name for name in _NEEDED if name not in rows]:
        raise InputError(f"these are not searchlab's rows: they have no column {missing[0]!r}")
    columns = list(dict.fromkeys([*_NEEDED, *SETTINGS, *_TEXTS, *_NUMBERS]))
    runs = rows.reindex(columns=columns).reset_index(drop=True)
    runs = runs.astype(dict.fromkeys(_NUMBERS, float))
    if measure not in _NUMBERS:
        values = measure_in(rows, measure).to_numpy()
        if measure in (*_ADDED, *columns):
            raise InputError(
                f"the analysis has its own use for the name {measure!r}. Write metrics.{measure} "
                "for a metric, or give the column another name"
            )
        runs[measure] = values
    runs["repeat"] = runs["repeat"].fillna(1)  # format 1 has no such column
    for name in (*KEYS, "status"):
        runs[name] = _categories(runs[name])
    runs["case"] = runs.groupby(
        ["problem", "instance"], dropna=False, sort=False, observed=True
    ).ngroup()
    runs["solved"] = runs["status"] == "solved"
    runs["answered"] = runs["solved"] | (runs["status"] == "unsolvable")
    _check_instances(runs)
    _share_optima(runs)
    given = runs if "length" in rows else runs.drop(columns="length")  # absent is not null
    runs["unchecked"] = impossible.is_unchecked(given)
    runs["best_cost"] = impossible.best_costs(given)
    runs["impossible"] = impossible.find(given)["reason"].astype(TEXT)
    runs = _each_once(runs)
    runs["variant"] = _categories(without_seeds(runs))
    always = runs["solved"]
    if not always.all():
        always = runs.groupby(["case", "variant"], observed=True)["solved"].transform("all")
    runs["compared"], runs["in_common"] = shared_instances(runs, always)
    is_game = runs.groupby("problem", observed=True)["cost"].transform("count") == 0
    scores = quality(runs["best_cost"], runs["cost"]).fillna(0)
    runs["quality"] = scores.mask(is_game | has_no_cost(runs))
    _add_depths(runs, is_game)
    return runs


def subset(runs: DataFrame, wanted: Any) -> DataFrame:
    """`runs[wanted]`, with no copy if all are wanted."""
    return runs if wanted.all() else runs[wanted]


def split(runs: DataFrame, key: str) -> dict[str, DataFrame]:
    """The runs with each value of a column, with no copy if it has only one."""
    places = runs.groupby(key, observed=True).indices
    return {name: runs if len(places) == 1 else runs.take(at) for name, at in places.items()}


def evenly_spaced(table: DataFrame | Series, most: int) -> Any:
    """At most so many of its rows, from the first to the last."""
    return table.iloc[np.unique(np.linspace(0, len(table) - 1, most).round().astype(int))]


def quality(least: Series, cost: Series) -> Series:
    """`least` over `cost`. It is 1 for a cost of 0, and for one that only round-off sets apart."""
    is_equal = (cost == 0) | (least.notna() & cost.notna() & ~measures.costs_more(cost, least))
    return (least / cost).mask(is_equal, 1.0)


def has_no_cost(runs: DataFrame) -> Series:
    """Whether each run's instance was answered without a cost: it is unsolvable, or a game."""
    return runs["case"].isin(runs.loc[runs["answered"] & runs["best_cost"].isna(), "case"])


def is_measured(runs: DataFrame, name: str) -> Series:
    """Whether each run can be judged by this measure. Another program may report no counters.

    A run that was killed has none either, but it counts unless its variant never has any.
    """
    if (has_it := runs[name].notna()).all():
        return has_it
    ended = runs["answered"] | (runs["status"] == "gave_up")
    variants = DataFrame({"has_it": has_it, "ended": ended}).groupby(
        [runs[key] for key in KEYS], observed=True
    )
    ever = variants.transform("any")
    return has_it | (~ended & (ever["has_it"] | ~ever["ended"]))


def plain(table: DataFrame) -> DataFrame:
    """As users get it: keys as columns of text."""
    table = table.reset_index(drop=table.index.names == [None])
    return table.astype(dict.fromkeys(table.select_dtypes("category"), TEXT))


def without_weight(variant: str) -> str:
    """Such as `astar manhattan` for `astar manhattan w=2`."""
    return _WEIGHT.sub("", variant)


def without_seeds(rows: DataFrame) -> Series:
    """Each row's variant, with one name for those that differ only in their seed."""
    seeded = rows.loc[rows["seed"].fillna(0) > 0, ["variant", "seed"]]
    seeds = seeded.groupby("variant", observed=True)["seed"].first()
    if seeds.empty:
        return rows["variant"]
    names = {name: name.removesuffix(f" seed={seed:.0f}") for name, seed in seeds.items()}
    variants = rows["variant"].astype(TEXT)
    return variants.map(names).fillna(variants)


def shared_instances(runs: DataFrame, usable: Series) -> tuple[Any, Any]:
    """For each run: is its variant compared, and have all such a usable run of its instance?

    Variants are taken in order, from the one with most such instances. One is set aside if too few
    instances would stay common.
    """
    compared, in_common = np.zeros((2, len(runs)), bool)
    codes, cases = runs["variant"].cat.codes.to_numpy(), runs["case"].to_numpy()
    is_usable = usable.to_numpy()
    for index in runs.groupby("problem", observed=True).indices.values():
        variant, case = (pandas.factorize(x[index], sort=True)[0] for x in (codes, cases))
        has = np.zeros((variant.max() + 1, case.max() + 1), bool)
        has[variant[is_usable[index]], case[is_usable[index]]] = True
        counts = has.sum(axis=1)
        common, joined = np.ones(has.shape[1], bool), np.zeros(len(has), bool)
        for n in np.argsort(-counts, kind="stable"):
            if (common & has[n]).sum() >= max(1, LEAST_SHARE * counts.max()):
                common, joined[n] = common & has[n], True
        compared[index], in_common[index] = joined[variant], joined[variant] & common[case]
    return compared, in_common


def _categories(names: Series) -> Any:
    codes, distinct = pandas.factorize(names, use_na_sentinel=False)
    texts = Series(distinct).astype(TEXT).fillna("(none)")
    return pandas.Categorical(texts, sorted(texts.unique(), key=natural)).take(codes)


def natural(name: str) -> tuple[list[Any], float, str]:
    """Sorts 2 before 10, and keeps together the variants that differ only in w."""
    pieces = re.split(r"([0-9]+(?:\.[0-9]+)?)", without_weight(name))
    w = float(found[1]) if (found := _WEIGHT.search(name)) else 1.0
    return [float(piece) if n % 2 else piece for n, piece in enumerate(pieces)], w, name


def _check_instances(runs: DataFrame) -> None:
    digests = runs.groupby("case")["instance_digest"].nunique()
    if len(changed := digests.index[digests > 1]):
        first = runs[runs["case"] == changed[0]].iloc[0]
        raise InputError(
            f"instance {first['instance']} of {first['problem']} is not the same in all these rows "
            f"(instances that differ: {len(changed):,}): its file or code changed between the "
            "sweeps. Report the folders apart, or run the older sweep again"
        )


def _share_optima(runs: DataFrame) -> None:
    """An optimum that was proved in one folder holds in the others."""
    known = runs.groupby("case")[["optimal_cost", "optimal_length"]].transform("first")
    lacking = runs["optimal_cost"].isna() & known.notna().all(axis=1)
    if lacking.any():
        # With no nodes, or none counted, the branching factor is null.
        found = runs.loc[lacking, ["status", "cost", "generated"]].fillna({"generated": 0})
        optima = map(measures.Optimum._make, known[lacking].to_numpy().tolist())
        filled = map(measures.optimality, found.to_dict("records"), optima, strict=True)
        names = list(measures.OPTIMALITY)
        runs.loc[lacking, names] = DataFrame(filled, found.index, names).astype(float)


def _each_once(runs: DataFrame) -> DataFrame:
    """Of a run's rows, an answer goes before a limit, and that before an error; then the latest.

    An impossible row goes before all, so that it cannot be hidden.
    """
    key = ["case", "variant", "repeat"]
    runs["copies"] = runs.groupby(key, observed=True)["case"].transform("size") - 1
    repeated = runs[runs["copies"] > 0]
    if repeated.empty:
        return runs
    mixed = repeated.groupby(key, observed=True)["run_id"].transform("nunique") > 1
    if mixed.any():
        raise InputError(
            f"the variant {repeated.loc[mixed, 'variant'].iloc[0]!r} names runs with different "
            "settings; give each its own label"
        )
    ranked = repeated[[*key, "answered", "finished_at"]].assign(
        ran=repeated["status"] != "error", impossible=repeated["impossible"].notna()
    )
    ranked = ranked.sort_values(
        ["impossible", "answered", "ran", "finished_at"], na_position="first"
    )
    return runs.drop(ranked.index[ranked.duplicated(key, keep="last")]).reset_index(drop=True)


def _add_depths(runs: DataFrame, is_game: Series) -> None:
    runs["branching"] = runs["ebf_optimal"].mask(is_game, runs["ebf"])
    members: dict[Any, dict[str, int]] = defaultdict(dict)
    for problem, text in (
        runs.groupby("problem", observed=True)["problem_options"].first().dropna().items()
    ):
        options = json.loads(text)
        # A solution of n queens is n deep.
        key, word = ("size", " ") if problem.startswith("queens ") else ("depth", " depth=")
        if isinstance(depth := options.pop(key, None), int):
            before, found, after = problem.partition(f"{word}{depth}")
            if found:
                members[before + word, after, json.dumps(options, sort_keys=True)][problem] = depth
    families: dict[str, str] = {}
    depths: dict[str, int] = {}
    for (before, after, _), found_at in members.items():
        if len(found_at) > 1:
            listed = [str(depth) for depth in sorted(found_at.values())]
            span = ",".join(listed) if len(listed) <= 6 else f"{listed[0]}…{listed[-1]}"
            families |= dict.fromkeys(found_at, f"{before}{span}{after}")
        depths |= found_at
    problems, codes = runs["problem"].cat.categories, runs["problem"].cat.codes.to_numpy()
    runs["family"] = _categories(Series([families.get(p, p) for p in problems])).take(codes)
    stated = Series(Series(depths, dtype=float).reindex(problems).to_numpy()[codes])
    searched = (runs["peak_stored"] - 1).where(is_game & runs["solved"])
    runs["depth"] = searched.fillna(stated).fillna(runs["optimal_length"])
    deepest = searched.groupby(runs["problem"], observed=True).transform("max")
    runs["game_depth"] = stated.fillna(deepest).where(is_game)
