"""Rankings that count the runs cut short, the marks on means that do not, and the user's choices."""

import json
import math
import statistics

import pytest
from pytest import approx
from test_analysis import GAME_COLUMNS, at_depth, frame, run, sweep, table

import searchlab
from searchlab import InputError, analysis

# On the one instance that both solved, "easy" needs less.
CUT = [
    run("easy", 1, 10), run("easy", 2, 1000, "node_limit", (9, 9)),
    run("hard", 1, 20), run("hard", 2, 80, optimum=(9, 9)),
]  # fmt: skip


def said(rows, **options):
    return dict(analysis.findings(rows, **options)[["topic", "finding"]].to_numpy())


def test_a_limit_does_not_reverse_the_ranking(cli):
    words = "run", "problem=tiles", "problem.count=30", "w=1,5", "workers=0"
    assert "†" not in cli(*words, "out=whole")[1]
    printed = cli(*words, "limits.expanded=500", "out=cut")[1]
    whole, cut = searchlab.load("whole"), searchlab.load("cut")
    order = ["astar manhattan w=5", "astar manhattan"]
    assert list(analysis.ranking(whole)["variant"]) == order
    assert list((found := analysis.ranking(cut))["variant"]) == order
    least = [statistics.geometric_mean(cut.query("w == @w")["generated"]) for w in (5, 1)]
    assert list(found["geometric"]) == approx(least) and found["at_least"].all()
    assert list(analysis.means(cut)["left_out"]) == [13, 13]
    means, _, ranked = printed.partition("Ranked by")
    assert "† leaves out" in means and means.count("†") > 8
    first, second = (line.split() for line in ranked.splitlines()[3:5])
    assert (first[2:4], first[-1], second[-1]) == (["w=5", "1"], *(f"≥{n:.0f}" for n in least))


def test_a_variant_that_fails_quickly_is_not_first():
    failures = [run("quick", 1, 1), run("quick", 2, None, "error", (9, 9))]
    found = table(analysis.ranking, *CUT, *failures)
    assert found["rank"].to_dict() == {"hard": 1, "quick": 2, "easy": 3}
    assert list(found.loc["easy", ["geometric", "arithmetic", "quality"]]) == approx(
        [100, 505, 0.5]
    )
    assert list(found["at_least"]) == [False, True, True]


@pytest.mark.parametrize(
    "name", "means summary optimality tradeoff heuristic_worth spread significance".split()
)
def test_each_mean_says_what_it_leaves_out(name):
    runs = [r | {"algorithm": "astar", "heuristic": r["variant"]} for r in CUT]
    assert getattr(analysis, name)(frame(*runs))["left_out"].max() == 1
    assert not getattr(analysis, name)(frame(*runs[::2]))["left_out"].any()


def test_nothing_is_predicted_from_the_easy_instances_or_past_a_games_end():
    runs = [run("a", i, 9 * d, **at_depth(d)) for d in (2, 10) for i in (1, 2)]
    assert len(analysis.predicted_nodes(frame(*runs))) == 3
    rows = frame(*runs, run("a", 3, 500, "node_limit", **at_depth(10)))
    assert list(analysis.by_depth(rows)["left_out"]) == [0, 1]
    assert analysis.predicted_nodes(rows).empty
    game = frame(run("a", 1, 30, optimum=None, **GAME_COLUMNS))
    assert analysis.predicted_nodes(game).empty
    assert list(analysis.predicted_nodes(game, [3, 4, 5])["predicted"]) == approx([14, 30])


def test_the_findings():
    runs = [
        run(name, i, nodes, cost=cost, algorithm="astar", w=w)
        for name, nodes, cost, w in (("s", 400, 4, 1), ("s w=2", 100, 5, 2))
        for i in range(8)
    ]
    found = said(frame(*runs))
    assert found["Nodes generated"].startswith("“s w=2” is best: its geometric mean over 8 inst")
    assert found["Search time"].endswith("is 101 ms. Next is “s”, with 401 ms.")
    assert found["Quality"] == "“s” always found an optimal solution."
    assert "w=2 costs 25.0% more for 0.25 times the nodes" in found["Weights"]
    assert "In nodes generated, “s w=2” is significantly better than “s”" in found["Significance"]
    found = said(frame(*CUT))
    assert found["Nodes generated"].endswith("is 40. Next is “easy”, with 1 answered and ≥100.")
    assert "is not significantly better" in found["Significance"]


def test_the_findings_say_when_the_test_contradicts_the_average():
    """One very easy instance gives "lucky" the lower mean, but it loses the eleven others."""
    lucky = (run("lucky", i, 1 if i == 0 else 101) for i in range(12))
    found = said(frame(*lucky, *(run("steady", i, 100) for i in range(12))))
    assert found["Nodes generated"].startswith("“lucky” is best")
    assert "it is significantly worse than “steady”" in found["Significance"]


def test_the_findings_name_a_variant_that_has_no_rank():
    runs = [run(name, i, nodes) for name, nodes in (("a", 20), ("b", 30)) for i in range(8)]
    assert "Not ranked" not in said(frame(*runs))["Nodes generated"]
    assert said(frame(*runs, run("new", 0, 5)))["Nodes generated"].endswith("instances: “new”.")


@pytest.mark.parametrize("status", ["node_limit", "gave_up"])
def test_higher_limits_are_suggested_only_if_a_run_met_one(status):
    found = said(frame(run("easy", 1, 10), run("easy", 2, 5, status, (9, 9)), *CUT[2:]))
    assert ("Higher limits" in found["Nodes generated"]) == (status == "node_limit")


def test_the_findings_say_that_a_lower_metric_counts_as_better():
    rows = frame(*(run(v, 1, metrics={"score": n}) for n, v in enumerate("ab", 1)))
    assert "a lower value of score" in said(rows, measure="score")["Measure"]
    assert "Measure" not in said(rows)


def test_problems_that_differ_in_one_parameter():
    options = [{"n": 10, "k": 1}, {"n": 9, "k": 1}, {"k": 1}, {"n": 9, "k": 2}]
    runs = [
        run("a", 1, 5 + n, problem=f"p {o}", problem_options=json.dumps(o))
        for n, o in enumerate(options)
    ]
    found = analysis.across(frame(*runs), average="median")
    assert set(found["group"]) == {"p k=1"} and set(found["parameter"]) == {"n"}
    assert dict(found[["value", "median"]].to_numpy()) == {"9": 6, "10": 5, "default": 7}


def test_any_metric_is_a_measure_under_any_average():
    values = {"a": [0, 1, 50], "b": [-2, 3, 5]}
    rows = frame(
        *(run(v, i, metrics={"depth": x}) for v in values for i, x in enumerate(values[v]))
    )
    for average, first, mean in (("median", "a", 1), ("arithmetic", "b", 2)):
        best = analysis.ranking(rows, "metrics.depth", average).iloc[0]
        assert (best["variant"], best[average]) == (first, mean) and math.isnan(best["geometric"])
        means = analysis.means(rows, "metrics.depth", average).set_index("variant")
        assert means.loc[first, "metrics.depth"] == mean
    assert list(analysis.significance(rows, "metrics.depth").loc[0, ["first", "wins"]]) == ["b", 2]
    with pytest.raises(InputError, match="has no geometric mean"):
        analysis.ranking(rows, "metrics.depth")
    with pytest.raises(InputError, match=r"Write metrics\.depth"):
        analysis.ranking(rows, "depth")


def test_labels():
    rows = frame(run("a", 1, 2, seed=0), run("a seed=1", 1, 4, seed=1), run("b", 1))
    means = analysis.means(analysis.labelled(rows, {"a": "A*"})).set_index("variant")
    assert means["generated"].to_dict() == approx({"A*": 3, "b": 10})
    for labels, message in (({"c": "C"}, "unknown variant"), ({"a": "b"}, "both be called")):
        with pytest.raises(InputError, match=message):
            analysis.labelled(rows, labels)


def test_a_variant_has_one_colour_in_every_figure():
    rows, looks = frame(*sweep("abcd")), set()
    for draw in (analysis.tradeoff_plot, analysis.cactus_plot, analysis.depth_plot):
        (legend,) = draw(rows).legends
        keys = zip(legend.get_texts()[:4], legend.get_lines(), strict=False)
        looks |= {(text.get_text(), line.get_color(), line.get_marker()) for text, line in keys}
    assert sorted(name for name, *_ in looks) == list("abcd")


@pytest.mark.parametrize("lengths", [[18], [17, 19], list(range(15, 27))])
def test_the_classic_curves_have_the_lengths_of_the_runs(lengths):
    figure = analysis.branching_plot(frame(*(run("a", n, n**2, optimum=(n, n)) for n in lengths)))
    assert {f"L={n}" for n in lengths} <= {text.get_text() for text in figure.axes[0].texts}


def test_a_report_on_several_problems_opens_with_their_coverage(here):
    rows = [row | {"problem": "q", "run_id": f"q{n}"} for n, row in enumerate(CUT[2:])]
    text = analysis.report(frame(*CUT, *rows), here / "out").read_text()
    assert "“hard” solved 4 of its 4 runs and “easy” solved 1 of its 2 runs" in text
    assert text.index("Coverage by problem") < text.index("Side by side")
    (table,) = here.glob("out/tables/overview--coverage.tex")
    assert "p & 1 (2) & 2 (2)" in table.read_text() and "q &  & 2 (2)" in table.read_text()


def test_a_variant_takes_one_label(cli):
    status, printed = cli("report", "r", "--label", "bfs", "A", "--label", "bfs", "B")
    assert status == 2 and "two names" in printed


def test_the_table_by_depth_marks_the_means_that_leave_instances_out(here):
    rows = [
        run(name, n, 10 * depth, "node_limit" if (depth, name, n) == (8, "b", 2) else "solved", **at_depth(depth))
        for depth in (4, 8) for name in "ab" for n in (1, 2)
    ]  # fmt: skip
    page = analysis.report(frame(*rows), here / "out").read_text()
    tables = [path.read_text() for path in here.glob("out/tables/*--depth.tex")]
    lines = [
        line for text in tables for line in text.splitlines() if line.startswith(("4 (", "8 ("))
    ]
    assert lines and all(("dag" in line) == line.startswith("8") for line in lines)
    assert ">†80 (1.519)<" in page and ">40 (2.182)<" in page
