"""What a reader must know before trusting the tables."""

from collections.abc import Iterator

from pandas import DataFrame

from searchlab.analysis import tables
from searchlab.analysis.formats import number
from searchlab.analysis.runs import KEYS, LIMITS, TEXT, tidy
from searchlab.rows.impossible import ADVICE
from searchlab.wording import listed

Remarks = Iterator[tuple[str, str]]  # a problem, and a sentence or two
UNITS = dict(zip(LIMITS, ("seconds", "MB", "expansions"), strict=True))


def notices(rows: DataFrame) -> DataFrame:
    """In words: what went wrong (`fault`), and what makes a comparison less than fair."""
    runs = tidy(rows)
    found = [(problem, True, text) for problem, text in _faults(runs)]
    for caveats in (_unequal_limits, _unequal_instances, _unmeasured, _mixed_sources):
        found += [(problem, False, text) for problem, text in caveats(runs)]
    table = DataFrame(found, columns=["problem", "fault", "notice"])
    return table.astype({"problem": TEXT, "fault": bool, "notice": TEXT})


def _faults(runs: DataFrame) -> Remarks:
    for problem, found in tables.impossible_runs(runs).groupby(
        "problem", sort=False, observed=True
    ):
        first = found.iloc[0]
        count = f"Impossible results: {len(found):,}, by {listed(found['variant'])}."
        example = f"The first is {first['variant']} on instance {first['instance']}"
        yield problem, f"{count} {example}: {first['reason']}. {ADVICE}"
    for find, what in (
        (tables.published_disagreements, "whose published cost disagrees with the proved one"),
        (tables.cheaper_than_published, "solved for less than their published cost"),
    ):
        for problem, wrong in find(runs).groupby("problem", sort=False, observed=True):
            yield problem, f"Instances {what}: {listed(wrong['instance'])}."
    for problem, failed in runs[runs["status"] == "error"].groupby("problem", observed=True):
        last_line = failed["error"].fillna("").iloc[0].strip().rpartition("\n")[2][:300]
        count = f"Runs that ended in error: {len(failed):,}, by {listed(failed['variant'])}."
        yield problem, f"{count} The first says: {last_line}" if last_line else count


def _unequal_limits(runs: DataFrame) -> Remarks:
    for problem, sets in (
        runs[["problem", *LIMITS]].drop_duplicates().groupby("problem", observed=True)
    ):
        if len(sets) > 1:
            spans = [
                f"{unit}: {listed(number(value, 6) or 'none' for value in sets[name].sort_values())}"
                for name, unit in UNITS.items()
                if sets[name].nunique(dropna=False) > 1
            ]
            yield (
                problem,
                (
                    f"The runs had unequal limits ({'; '.join(spans)}), so coverage is not a fair "
                    "comparison."
                ),
            )


def _unequal_instances(runs: DataFrame) -> Remarks:
    instances = runs.groupby("problem", observed=True)["case"].nunique()
    variants = (
        runs[[*KEYS, "case", "compared", "in_common"]]
        .drop_duplicates(["case", "variant"])
        .groupby(KEYS, observed=True)
        .agg(runs=("case", "size"), compared=("compared", "any"), common=("in_common", "sum"))
    )
    for problem, own in variants.reset_index().groupby("problem", observed=True):
        if len(partial := own[own["runs"] < instances[problem]]):
            names = (f"{row.variant} ({row.runs:,})" for row in partial.itertuples())
            yield problem, f"Not run on all {instances[problem]:,} instances: {listed(names)}."
        if not own["compared"].any():
            yield problem, "No run ended as solved, so there are no means."
        elif len(aside := own.loc[~own["compared"], "variant"]):
            yield (
                problem,
                (
                    "Set aside from the means, for solving too few of the instances that the others "
                    f"solved: {listed(aside)}. The paired tests still count them."
                ),
            )
        if 0 < (common := own["common"].max()) <= instances[problem] / 2:
            yield (
                problem,
                (
                    f"The means cover only {common:,} of {instances[problem]:,} instances, which may be "
                    "the easier ones."
                ),
            )


def _unmeasured(runs: DataFrame) -> Remarks:
    for problem, own in runs[runs["answered"] & runs["generated"].isna()].groupby(
        "problem", observed=True
    ):
        yield (
            problem,
            (
                f"Nodes generated were not counted in some or all runs of {listed(own['variant'])}. "
                "Those runs are left out wherever nodes are compared."
            ),
        )
    for problem, own in runs[runs["unchecked"]].groupby("problem", observed=True):
        yield (
            problem,
            (
                f"Costs that came with no solution, and so are unchecked: {len(own):,}, by "
                f"{listed(own['variant'])}. None is taken as the best known cost."
            ),
        )


def _mixed_sources(runs: DataFrame) -> Remarks:
    for problem, count in runs[runs["copies"] > 0].groupby("problem", observed=True).size().items():
        yield (
            problem,
            (
                f"Runs found more than once: {count:,}. Each counts once: an answer goes before a limit, "
                "a limit before an error, and then the latest row is kept."
            ),
        )
    versions = runs.groupby(KEYS, observed=True)["code_digest"].nunique().reset_index()
    for problem, changed in versions[versions["code_digest"] > 1].groupby("problem", observed=True):
        yield problem, f"The code changed between the runs of {listed(changed['variant'])}."
    for problem, hosts in (
        runs[["problem", "host"]].dropna().drop_duplicates().groupby("problem", observed=True)
    ):
        if len(hosts) > 1:
            yield problem, f"Times come from several machines: {listed(hosts['host'])}."
