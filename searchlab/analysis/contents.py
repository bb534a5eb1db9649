"""What a report says: the parts that the rows support, each with how it was computed."""

import dataclasses
import functools
from collections.abc import Iterator

from pandas import DataFrame

from searchlab.analysis import (
    anytime,
    anytime_plots,
    averaging,
    canvas,
    comparison_plots,
    conclusions,
    depth_plots,
    depths,
    formats,
    overview,
    paired_plots,
    tables,
)
from searchlab.analysis.comparison import Comparison
from searchlab.analysis.exhibits import Part, Picture, Section, Table, crossed, table
from searchlab.analysis.instances import instance_part
from searchlab.analysis.measuring import AVERAGES, is_positive, measure_name, with_time
from searchlab.analysis.runs import LIMITS
from searchlab.analysis.tradeoffs import heuristic_worth
from searchlab.rows.schema import STATUSES
from searchlab.wording import counted, listed, visible

MOST_PROBLEMS = 48  # with a section of their own
_SCATTER_PANELS = 90  # in a whole report, as each takes a while to draw
_SAMPLED = " Of very many, a sample is drawn, over a faint outline of all."
_SET_ASIDE = (
    " A variant is not compared if that would leave fewer than a quarter of the instances that the "
    "best one solved. It has only its ratio, on the common instances that it did solve."
)
_NOISE_RULE = (
    "Times whose ratio is within their noise get no verdict, unless the leader also has more clear "
    "wins over runs with no answer. With repeats, noise is the median difference between one repeat "
    "of a run and the next, for the noisier variant. Without, it is the median distance of an "
    "instance's ratio from the median ratio, of time or of time per node, whichever varies less."
)


def sections(runs: DataFrame, notices: DataFrame, measure: str, average: str) -> list[Section]:
    """The report's sections in order. The first has the findings."""
    places = runs.groupby("problem", observed=True).indices
    is_alone = len(places) == 1
    comparisons = [
        Comparison(problem, runs if is_alone else runs.take(places[problem]), measure, average)
        for problem in list(places)[:MOST_PROBLEMS]
    ]
    if is_alone:
        found = overview.of_one(comparisons[0], notices)
    else:
        found = overview.of_several(runs, comparisons, notices)
    for family, index in runs.groupby("family", observed=True).indices.items():
        members = [each for each in comparisons if each.runs["family"].iloc[0] == family]
        if not members:
            continue
        nested = family not in places
        together = runs.take(index) if nested else members[0].runs
        by_depth = list(_depth_parts(together, nested, measure, average))
        if nested and by_depth:
            found.append(Section(family, overview.facts(together), by_depth))
        for each in members:
            parts = _parts(each, [] if nested else by_depth, len(comparisons), is_alone)
            own_notices = list(notices[notices["problem"] == each.problem].itertuples())
            is_nested = nested and bool(by_depth)
            found.append(
                Section(each.problem, overview.facts(each.runs), parts, own_notices, is_nested)
            )
    return found


def _parts(
    comparison: Comparison, by_depth: list[Part], problems: int, is_alone: bool
) -> list[Part]:
    runs = comparison.runs
    return [
        *_ranking_parts(comparison, is_alone),
        *_outcome_parts(runs, comparison.average),
        *_spread_parts(runs),
        *_quality_parts(comparison),
        *_anytime_parts(runs),
        *by_depth,
        *_paired_parts(comparison, max(3, _SCATTER_PANELS // problems)),
        instance_part(runs, comparison.measure, problems),
    ]


def _problem_table(
    name: str, data: DataFrame, *hide: str, caption: str = "", measure: str = ""
) -> Table:
    return table(name, data, ["problem", *hide], caption, measure)


def _named(kind: str, measure: str) -> str:
    """The name of a table, which becomes that of its files."""
    return f"{kind}-{formats.slug(measure)}"


def _ranking_parts(comparison: Comparison, is_alone: bool) -> Iterator[Part]:
    """The findings and their figure are here, unless they open the page."""
    if not (pictures := overview.ranking_picture(comparison)):
        return
    exhibits = [] if is_alone else pictures
    for n, (measure, data) in enumerate(comparison.rankings.items()):
        hide = ["instances", *["quality"] * (n > 0)]
        hide += ["answered"] * bool((data["answered"] == data["instances"]).all())
        instances = counted(data["instances"].max(), "instance")
        caption = f"By {visible(measure_name(measure))}, on {instances}."
        exhibits.append(
            _problem_table(
                _named("ranking", measure), data, *hide, caption=caption, measure=measure
            )
        )
    method = (
        "On the instances that all variants ran, the variant that answered most comes first, and then "
        f"the one with the lowest {AVERAGES[comparison.average]}. Quality is the mean of the best "
        "known cost over the run's own, which is 0 for a run with no solution."
    )
    yield Part(
        "Ranking", method, exhibits, [] if is_alone else list(conclusions.of_problem(comparison))
    )


def _outcome_parts(runs: DataFrame, average: str) -> Iterator[Part]:
    if common := runs.loc[runs["in_common"], "case"].nunique():
        means = tables.means(runs, average=average)
        hide = ["optimum_known", *["compared", "instances"] * bool(means["compared"].all())]
        hide += ["relative"] * (len(means) == 1)
        method = (
            f"Each is the {AVERAGES[average]} over the {counted(common, 'instance')} that all "
            "compared variants solved. The ratio to the fewest nodes is a geometric mean, in which a "
            "count of 0 is taken as 1."
        )
        if means["branching"].notna().any():
            method += f" Branching is {_branching_name(runs)}"
            known = means["optimum_known"].max()
            method += f", on the {known:,} with a known optimum." if 0 < known < common else "."
        method += _SET_ASIDE * (not means["compared"].all())
        yield Part("Nodes and time", method, [_problem_table("means", means, *hide)])

    covered = tables.coverage(runs)
    unseen = [name for name in STATUSES[1:] if not covered[name].any()]
    exhibits: list[Table | Picture] = [_problem_table("coverage", covered, *unseen)]
    if not runs["solved"].all() and runs["case"].nunique() > 1:
        exhibits.insert(0, Picture("coverage", comparison_plots.coverage_plot, runs))
    if len(runs[LIMITS].drop_duplicates()) > 1:
        exhibits.append(
            _problem_table("limits", tables.limits(runs), caption="The limits. Blank is none.")
        )
    yield Part("Coverage", "How the runs ended. Coverage is solved over runs made.", exhibits)


def _spread_parts(runs: DataFrame) -> Iterator[Part]:
    if runs.duplicated(["case", "variant"]).any():
        yield Part(
            "Repeats and seeds",
            "In means, figures and tests, an instance has the median over its repeats, and then the "
            "mean over its seeds. It is solved only if all those runs are. Coverage and optimality "
            "count every run. Noise is the median difference in time between one repeat of a run and "
            "the next. A spread is the standard deviation over seeds divided by their mean, averaged "
            "over instances. Both are of solved runs.",
            [_problem_table("spread", averaging.spread(runs))],
        )


def _quality_parts(comparison: Comparison) -> Iterator[Part]:
    runs = comparison.runs
    exhibits: list[Table | Picture] = [
        _problem_table(name, data, caption=caption)
        for name, data, caption in (
            ("impossible", tables.impossible_runs(runs), "Results that cannot be true."),
            ("breaches", tables.bound_breaches(runs), "Runs that breach their bound."),
            (
                "published",
                tables.published_disagreements(runs),
                "Published costs that the proof contradicts. No optimal cost means no path.",
            ),
            ("cheaper", tables.cheaper_than_published(runs), "Solved for less than was published."),
        )
        if len(data)
    ]
    if len(cut := anytime.cut_short(runs)):
        caption = "Runs that met a limit after finding a solution. They do not count as solved."
        exhibits.insert(0, _problem_table("cut-short", cut, caption=caption))
    if runs.loc[runs["solved"], "suboptimality"].notna().any():
        exhibits.insert(0, _problem_table("optimality", tables.optimality(runs)))
    if exhibits:
        method = (
            "Suboptimality is cost over the proved optimum, on each variant's own solved runs; its "
            "mean is arithmetic. A breach costs more than its bound times the best solution known."
        )
        if runs["published_cost"].notna().any():
            method += " Published costs are checked, to their rounding, and never taken as proof."
        yield Part("Optimality", method, exhibits)

    if runs["value"].notna().any():
        method = (
            "The mean value for MAX, and the share of values that equal the exact one, where a search "
            "with no depth bound or width gave that."
        )
        yield Part("Values", method, [_problem_table("values", tables.game_values(runs))])

    trade = comparison.tradeoff
    if trade["cost_ratio"].nunique() > 1 or (trade.groupby("series")["w"].nunique() > 1).any():
        first = trade.iloc[0]
        draw = functools.partial(comparison_plots.tradeoff_figure, whole=trade)
        yield Part(
            "Nodes against cost",
            f"On {counted(first['instances'], 'common instance')}: the geometric mean of nodes, and "
            f"the mean of cost over the optimum (known for {first['optimum_known']:,}; elsewhere, over "
            "the cheapest solution found). Bars are 95% t intervals over instances. A line "
            "joins variants that differ only in w. "
            "A variant is on the Pareto front if no other beats it in both.",
            [
                Picture("tradeoff", draw, runs),
                _problem_table("tradeoff", trade, "series", "w", "instances", "optimum_known"),
            ],
        )
    if len(worth := heuristic_worth(runs)):
        yield Part(
            "What a heuristic is worth",
            "Variants that differ only in heuristic, against the one of them with most nodes: ratios "
            f"of geometric means on {counted(worth['instances'].iloc[0], 'common instance')}. Time "
            "leaves out building tables, and on tiny searches is mostly a fixed cost.",
            [
                Picture("heuristics", comparison_plots.heuristic_plot, runs),
                _problem_table("heuristics", worth, "instances", "seconds"),
            ],
        )


def _anytime_parts(runs: DataFrame) -> Iterator[Part]:
    if not anytime.has_anytime_runs(runs) or (profile := anytime.anytime_profile(runs)).empty:
        return
    draw = functools.partial(anytime_plots.profile_plot, profile=profile)
    exhibits: list[Table | Picture] = [Picture("anytime", draw, runs)]
    if profile["proved"].notna().any():
        exhibits.append(Picture("anytime-proved", functools.partial(draw, proved=True), runs))
    for measure, steps in profile.groupby("measure", sort=False):
        read = anytime.at_powers_of_ten(steps).replace({"cut_short": {0: float("nan")}})
        keys = formats.cells(read.rename(columns={"budget": measure}), measure)
        stopped = " (and the share of runs cut short by then)" * bool(steps["cut_short"].any())
        caption = f"Quality by {measure_name(measure)}{stopped}. The CSV has the whole curves."
        texts = (formats.cells(read, name) for name in ("quality", "cut_short"))
        shown = crossed(f"anytime-{measure}", read, "within", keys, *texts, caption=caption)
        exhibits.append(dataclasses.replace(shown, data=steps))
    yield Part("Anytime profile", _anytime_method(runs, profile), exhibits)


def _anytime_method(runs: DataFrame, profile: DataFrame) -> str:
    instances, known = profile[["instances", "optimum_known"]].iloc[0]
    method = "Quality is the optimum over the cost of a run's best solution so far, and 0 while it has none."
    if known < instances:
        method += (
            f" The optimum is unknown for {counted(instances - known, 'instance')}. There the cheapest "
            "solution that any run found takes its place, so a quality of 1 need not be optimal."
        )
    variants = runs["variant"].drop_duplicates().sort_values()
    seeds = "over seeds, and then " * bool(
        (runs.groupby("variant", observed=True)["seed"].nunique() > 1).any()
    )
    solvable = ", leaving out unsolvable ones" * bool((runs["status"] == "unsolvable").any())
    method += (
        f" The mean is {seeds}over the {counted(instances, 'instance')} that all compared variants "
        f"ran{solvable}."
    )
    if (runs["repeat"] > 1).any():
        method += " Of a run's repeats, the one with the median time is taken."
    if len(aside := variants[~variants.isin(profile["variant"].unique())]):
        method += f" Set aside, for running too few of them: {listed(aside)}."
    if profile["cut_short"].any():
        method += (
            " A run cut short by a limit or an error keeps its last quality, though it might have "
            "done better. So a curve is faint from the cross, where its first run was cut short, "
            "and ends with its last run. Only one whose runs all ended by themselves reaches the edge."
        )
    if profile["proved"].notna().any():
        method += (
            " Lower bound over cost is the quality that the runs had proved. It is recorded only at "
            "each solution and at a run's end; variants that prove none are not in that figure."
        )
    return method


def _branching_name(runs: DataFrame) -> str:
    if runs["cost"].notna().any():
        return "ebf_optimal, the B with B + B² + … + B^L = nodes generated at the optimal length L"
    return "ebf, the B with B + B² + … + B^L = nodes generated, where L is the depth searched"


def _depth_parts(runs: DataFrame, several: bool, measure: str, average: str) -> Iterator[Part]:
    together = " Problems that differ only in depth are shown together here, by depth." * several
    by_depth = depths.by_depth(runs, measure, average)
    if by_depth["depth_from"].nunique() > 1:
        draw = functools.partial(depth_plots.depth_plot, measure=measure, average=average)
        method = (
            f"In the figure and the tables, each number is the {AVERAGES[average]} over the n common "
            f"instances at that depth.{together} Branching is {_branching_name(runs)}."
        )
        if not runs["answered"].all():
            method += " Nothing is predicted for a variant whose deepest instances are left out."
        picture = Picture("depth", draw, runs)
        yield Part("By solution depth", method, [picture, *_depth_tables(by_depth, measure)])
    if len(predicted := depths.predicted_nodes(runs)):
        keys = [str(depth) for depth in predicted["depth"]]
        texts = (formats.cells(predicted, name) for name in ("predicted", "branching"))
        caption = "Nodes predicted (from this B)."
        yield Part(
            "Predicted nodes",
            "B + B² + … + B^depth, with B the geometric mean on the common instances within a tenth "
            f"of the greatest depth.{together} It assumes that B stays the same, which fails on "
            "grids and as a finite space runs out.",
            [crossed("predicted", predicted, "depth", keys, *texts, caption=caption)],
        )
    curves: list[Table | Picture] = [
        Picture(f"{name}-curves", draw, runs)
        for name, draw in (
            ("branching", depth_plots.branching_plot),
            ("penetrance", depth_plots.penetrance_plot),
        )
        if runs[name].notna().any()
    ]
    if curves:
        many = runs["variant"].nunique() > canvas.FEW_VARIANTS
        centres = " Large markers are geometric means of each variant's solved runs." * many
        yield Part(
            "The classic curves",
            f"Grey curves are T = B + B² + … + B^L, and points are solved runs.{_SAMPLED}{centres}{together} "
            f"B is {_branching_name(runs).partition(',')[0]}; penetrance is by the run's own solution.",
            curves,
        )


def _depth_tables(by_depth: DataFrame, measure: str) -> Iterator[Table]:
    """The CSV of each has only its own numbers."""
    keys = [
        f"{row.depth_from}{f'–{row.depth_to}' * (row.depth_to > row.depth_from)} (n={row.instances:,})"
        for row in by_depth[["depth_from", "depth_to", "instances"]].itertuples()
    ]
    shared = ["family", "depth_from", "depth_to", "variant", "depth", "instances", "left_out"]
    if by_depth[measure].notna().any():
        texts = formats.measured(by_depth[measure], measure), formats.cells(by_depth, "branching")
        caption = f"The {visible(measure_name(measure))} (and the branching factor)."
        own = by_depth[[*shared, measure, "branching"]]
        yield crossed("depth", own, "depth", keys, *texts, caption=caption)
    if by_depth["penetrance"].notna().any():
        caption = "Penetrance: solution length over nodes generated."
        own, cells = by_depth[[*shared, "penetrance"]], formats.cells(by_depth, "penetrance")
        yield crossed("penetrance", own, "depth", keys, cells, caption=caption)


def _paired_parts(comparison: Comparison, panels: int) -> Iterator[Part]:
    runs = comparison.runs
    if runs["case"].nunique() < 2 or not runs["answered"].any():
        return
    chosen = None if comparison.measure in with_time("generated") else comparison.measure
    yield Part(
        "Cactus plot",
        "Each variant's answered runs, sorted by effort: lower and further right is better.",
        [Picture("cactus", functools.partial(paired_plots.cactus_plot, measure=chosen), runs)],
    )
    if not (tests := comparison.tests):
        return
    drawn = next(iter(tests))  # the measure, unless fewer than two variants have it
    variants = runs["variant"].nunique()
    method = f"Instances that both variants ran.{_SAMPLED} Above the diagonal, the one across needs less."
    if variants > paired_plots.ALL_PAIRS_UP_TO:
        others = "The others" if variants - 1 <= panels else f"The next {panels} best"
        method += f" {others} are set against the one that answered most, with least effort."
    draw = functools.partial(paired_plots.scatter_plot, measure=drawn, most=panels)
    if is_positive(runs, drawn):
        yield Part("Pair by pair", method, [Picture("scatter", draw, runs)])
    # These columns come first, so that they are seen without scrolling.
    front = ["problem", "first", "second", "significant", "ratio", "p_holm"]
    exhibits: list[Table | Picture] = [
        _problem_table(
            _named("tests", measure),
            data[[*front, *data.columns.drop(front)]],
            caption=f"By {visible(measure_name(measure))}.",
        )
        for measure, data in tests.items()
    ]
    if variants > paired_plots.ALL_PAIRS_UP_TO and tests[drawn]["significant"].any():
        draw = functools.partial(paired_plots.significance_plot, measure=drawn)
        exhibits.insert(0, Picture("tests", draw, runs))
    yield Part(
        "Paired tests",
        "Two-sided sign tests on the instances that both ran, at 5% after Holm's correction for all "
        "pairs in a table. A run cut short by a limit or an error is censored: it needs at least what "
        "it used. Pairs that this leaves undecided count against the leader (after Etzioni and "
        "Etzioni 1994), and a run that gave up loses to any answer. Ratio is the other's effort over "
        f"the leader's, where both answered. {_NOISE_RULE}",
        exhibits,
    )
