"""The sections of a report that are about all its problems: the findings, and the overview."""

import functools
from collections.abc import Iterator

from pandas import DataFrame

from searchlab.analysis import conclusions, formats, parameters, rank_plots, tables
from searchlab.analysis.comparison import Comparison
from searchlab.analysis.exhibits import Part, Picture, Section, Table, crossed, table
from searchlab.analysis.measuring import AVERAGES, measure_name
from searchlab.analysis.ranks import ranking
from searchlab.analysis.runs import plain
from searchlab.wording import counted, visible

MOST_GROUPS = 6  # of problems, in the figure and tables across a parameter
_MOST_FAULTS = 3


def facts(runs: DataFrame) -> str:
    """The line under a title, such as “30 instances · 2 variants · 60 runs”."""
    cases, variants = runs["case"].nunique(), runs["variant"].nunique()
    found = [counted(cases, "instance"), counted(variants, "variant"), counted(len(runs), "run")]
    if runs["cost"].notna().any():
        known = runs.loc[runs["optimal_cost"].notna(), "case"].nunique()
        found.append(f"optimum known for {known:,}")
    return " · ".join(found)


def ranking_picture(comparison: Comparison) -> list[Table | Picture]:
    """A list with the figure of the ranking, which is empty if there is nothing to rank."""
    if not comparison.rankings or not comparison.runs["answered"].any():
        return []
    draw = functools.partial(
        rank_plots.ranking_figure, tables=comparison.rankings, average=comparison.average
    )
    return [Picture("ranking", draw, comparison.runs[["variant"]].head(0))]


def of_one(comparison: Comparison, notices: DataFrame) -> list[Section]:
    """The opening of a report on one problem."""
    part = Part(
        "Findings", "", ranking_picture(comparison), list(conclusions.of_problem(comparison))
    )
    about = f"{comparison.problem} · {facts(comparison.runs)}"
    return [Section("Findings", about, [part], _faults(notices))]


def of_several(runs: DataFrame, comparisons: list[Comparison], notices: DataFrame) -> list[Section]:
    """The opening of a report on several. `comparisons` are of the problems that have a section."""
    measure, average = comparisons[0].measure, comparisons[0].average
    count = runs["problem"].nunique()
    ranked = ranking(runs, measure, average).dropna(subset=average)
    across = parameters.groups_of(runs).merge(ranked, on="problem")
    across = across[across["group"].isin(across["group"].unique()[:MOST_GROUPS])]
    pictures: list[Table | Picture] = []
    sentences = list(conclusions.of_problems(comparisons))
    if count > len(comparisons):
        sentences.insert(0, ("Problems", f"These findings are about the first {len(comparisons)}."))
    elif len(ranked):
        draw = functools.partial(rank_plots.means_plot, measure=measure, average=average)
        pictures.append(Picture("means", draw, runs))
    parts = [_problems_part(runs, notices, len(comparisons))]
    if len(across):
        draw = functools.partial(rank_plots.across_plot, measure=measure, average=average)
        picture = Picture("across", draw, runs[runs["problem"].isin(across["problem"].unique())])
        # It opens the page if it has every problem.
        is_whole = across["problem"].nunique() == ranked["problem"].nunique()
        pictures.insert(0 if is_whole else len(pictures), picture)
        sentences[:0] = conclusions.of_parameter(across, measure, average) if is_whole else ()
    if has_failures := not runs["answered"].all():
        sentences[:0] = conclusions.of_coverage(tables.coverage(runs))
    opening = Part("Findings", "", pictures[:1], sentences)
    others = {picture.name: [picture] for picture in pictures[1:]}
    if len(across):
        exhibits = [*others.get("across", []), *_across_tables(across, measure, average)]
        method = "Problems that differ in one parameter, with the averages of each one's ranking."
        parts.insert(0, Part(f"Across {across['parameter'].iloc[0]}", method, exhibits))
    parts.insert(0 if has_failures else len(parts), _coverage_part(runs))
    if len(notices):
        every = table("notices", notices, hide=["fault"])
        parts.append(Part("Notices", "Each is repeated beside its problem.", [every]))
    if len(ranked):
        exhibits = [*others.get("means", []), _side_by_side(ranked, measure, average)]
        parts.append(Part("Side by side", "Nothing is pooled across problems.", exhibits))
    about = f"{count:,} problems · {facts(runs)}"
    return [Section("Findings", about, [opening], _faults(notices)), Section("Overview", "", parts)]


def _faults(notices: DataFrame) -> list[object]:
    return list(notices[notices["fault"]].head(_MOST_FAULTS).itertuples())


def _problems_part(runs: DataFrame, notices: DataFrame, detailed: int) -> Part:
    cases = {
        "in_common": runs["case"].where(runs["in_common"]),
        "optimum_known": runs["case"].where(runs["optimal_cost"].notna()),
    }
    marked = runs[["problem", "variant", "case", "solved"]].assign(**cases)
    counts = marked.groupby("problem", observed=True).agg(
        instances=("case", "nunique"),
        variants=("variant", "nunique"),
        runs=("case", "size"),
        solved=("solved", "sum"),
        **{name: (name, "nunique") for name in cases},
    )
    counts = plain(counts)
    notices_each = notices["problem"].value_counts()
    counts["notices"] = counts["problem"].map(notices_each).fillna(0).astype(int)
    method = "“In common” is the instances that all of a problem's compared variants solved."
    if len(counts) > detailed:
        method += f" The first {detailed} problems have a section; this overview has all."
    return Part("Problems", method, [table("problems", counts)])


def _across_tables(across: DataFrame, measure: str, average: str) -> Iterator[Table]:
    for n, (group, own) in enumerate(across.groupby("group", sort=False, observed=True)):
        name, keys = f"across-{n + 1}" if n else "across", list(map(visible, own["value"]))
        caption = f"{visible(group)}: {_described(measure, average)}."
        texts = formats.measured(own[average], measure)
        yield crossed(name, own, visible(own["parameter"].iloc[0]), keys, texts, caption=caption)


def _side_by_side(ranked: DataFrame, measure: str, average: str) -> Table:
    keys, texts = formats.cells(ranked, "problem"), formats.measured(ranked[average], measure)
    caption = f"The {_described(measure, average)}, as in each problem's ranking."
    return crossed("means", ranked, "problem", keys, texts, caption=caption)


def _coverage_part(runs: DataFrame) -> Part:
    covered = tables.coverage(runs)
    keys, *texts = (formats.cells(covered, name) for name in ("problem", "solved", "runs"))
    counts = crossed("coverage", covered, "problem", keys, *texts, caption="Solved (runs).")
    return Part(
        "Coverage by problem", "A cell is empty if the variant was not run there.", [counts]
    )


def _described(measure: str, average: str) -> str:
    return f"{AVERAGES[average]} of {visible(measure_name(measure))}"
