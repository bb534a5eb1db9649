"""The statistics, against values worked out by hand, by brute force or by SciPy."""

import itertools
import json
import math
import random
import runpy
import subprocess
import sys

import matplotlib
import numpy as np
import pandas
import pytest
from conftest import ROOT, TYPES
from pytest import approx
from scipy import stats

from searchlab import InputError, analysis
from searchlab.rows import measures
from searchlab.rows.schema import COLUMNS

FIGURES = [name for name in analysis.__all__ if name.endswith("_plot")]
FORMULAS = ["effective_branching_factor", "nodes_generated"]
TABLES = sorted(set(analysis.__all__) - {*FIGURES, *FORMULAS, "labelled", "report"})
GAME_COLUMNS = {"cost": None, "value": 0, "leaves": 16, "peak_stored": 5}  # searched 4 deep


def run(variant, instance, generated=10, status="solved", optimum=(4, 4), **columns):
    """A row as a sweep would write it."""
    row = {"problem": "p", "variant": variant, "instance": str(instance), "status": status}
    row |= {"generated": generated, "expanded": generated and generated // 2, "algorithm": variant}
    row |= {"seconds": None if generated is None else (generated + 1) / 1000}
    row |= {"options": "{}", "problem_options": "{}"}
    if status == "solved":
        row |= {"cost": optimum[0] if optimum else 4, "length": optimum[1] if optimum else 4}
    row |= columns
    row = measures.finished(row, [] if status == "solved" else None, row.pop("when", 0))
    row["run_id"] = f"{row['problem']} {instance} {variant}"
    return row | measures.optimality(row, optimum and measures.Optimum(*optimum))


def frame(*runs):
    return pandas.DataFrame(runs, columns=list(COLUMNS)).astype(TYPES)


def table(function, *runs, **options):
    return function(frame(*runs), **options).set_index("variant")


def sweep(names, count=12, **columns):
    """Two heuristics under rising weights, with some runs cut short."""
    draw = random.Random(1)
    return [
        run(name, i, int(30 * 1.4**i * draw.uniform(1, 2)) * (n % 2 * 5 + 1) // (n // 2 + 1),
            "time_limit" if n % 2 and i == count - 1 else "solved", (8 + i, 8 + i), algorithm="astar",
            heuristic="gh"[n % 2], w=1 + n // 2, bound=1 + n // 2, **columns)
        | ({"cost": 8 + i + n // 2} if n % 2 == 0 else {})
        for n, name in enumerate(names) for i in range(count)
    ]  # fmt: skip


def test_means_are_over_the_instances_that_all_solved_and_keep_problems_apart():
    rows = frame(
        run("a", 1, 10), run("a", 2, 1000), run("a", 3, 7), run("a", 4, 9),
        run("b", 1, 40), run("b", 2, 4000), run("b", 3, 5, "time_limit"),
        run("a", 1, 3, problem="q"),
    )  # fmt: skip
    means = analysis.means(rows)
    assert means[["problem", "variant", "instances"]].to_numpy().tolist() == [
        ["p", "a", 2],
        ["p", "b", 2],
        ["q", "a", 1],
    ]
    assert list(means["generated"]) == approx([100, 400, 3])
    assert list(means["relative"]) == approx([1, 4, 1])
    assert means["seconds"][0] == approx(stats.gmean([0.011, 1.001]))
    covered = analysis.coverage(rows)
    assert covered[["runs", "solved", "time_limit"]].to_numpy().tolist() == [
        [4, 4, 0],
        [3, 2, 1],
        [1, 1, 0],
    ]
    assert covered["coverage"][1] == approx(2 / 3)
    assert "Not run on all 4 instances: b (3)." in list(analysis.notices(rows)["notice"])


@pytest.mark.parametrize(("solves", "compared"), [(0, False), (4, False), (5, True)])
def test_a_variant_that_solves_almost_nothing_is_set_aside(solves, compared):
    runs = [run(name, i, size) for name, size in (("a", 10), ("b", 20)) for i in range(20)]
    runs += [run("weak", i, 70, "solved" if i < solves else "node_limit") for i in range(20)]
    means = table(analysis.means, *runs)
    assert list(means["compared"]) == [True, True, compared]
    assert list(means["instances"]) == [solves if compared else 20] * 2 + [solves]
    assert means["relative"]["weak"] == approx(7 if solves else math.nan, nan_ok=True)
    assert math.isnan(means["generated"]["weak"]) != compared
    said = " ".join(analysis.notices(frame(*runs))["notice"])
    assert ("Set aside" in said, "only 5 of 20" in said) == (not compared, compared)


def test_zero_counts_and_null_keys():
    rows = frame(
        run("a", 1, 0, optimum=(0, 0)),
        run("a", 2, 100),
        run(None, 1, 0, optimum=(0, 0)),
        run(None, 2, 400),
    )
    assert analysis.means(rows).set_index("variant")["generated"].to_dict() == approx(
        {"a": 10, "(none)": 20}
    )
    assert list(analysis.summary(rows)["generated"]) == approx([10, 20])
    assert list(analysis.tradeoff(rows)["cost_ratio"]) == [1, 1]
    assert list(analysis.by_depth(rows)["mean_generated"]) == [0, 0, 400, 100]


def test_optimality_and_breaches():
    runs = [
        run("a", 1, bound=1.5), run("a", 2, cost=6, bound=1.5), run("a", 3, cost=8, bound=1.5),
        run("a", 4, cost=9, bound=1.5, optimum=None), run("b", 4, cost=5, optimum=None),
        run("b", 5, cost=2, optimum=(0, 0)), run("b", 1),
    ]  # fmt: skip
    found = table(analysis.optimality, *runs)
    assert list(found.loc["a"])[1:] == approx([4, 3, 1 / 3, 1.5, 2, 1.5, 2, 1])
    assert list(found.loc["b"])[1:] == approx(
        [3, 2, 0.5, math.inf, math.inf, math.nan, 0, 1], nan_ok=True
    )
    breaches = analysis.bound_breaches(frame(*runs))
    assert breaches[["instance", "ratio"]].to_numpy().tolist() == [["3", 2], ["4", 1.8]]


def test_published_costs():
    claims = [4.004, 5, math.inf, None]
    rows = frame(
        *(run(name, i, published_cost=claim) for name in "ab" for i, claim in enumerate(claims)),
        run("a", "walled", status="unsolvable", optimum=None, published_cost=3),
        run("a", "cheaper", optimum=None, published_cost=5), run("a", "dearer", optimum=None, published_cost=3),
    )  # fmt: skip
    assert list(analysis.published_disagreements(rows)["instance"]) == ["1", "2", "walled"]
    assert list(analysis.cheaper_than_published(rows)["instance"]) == ["cheaper"]


def test_tradeoff_intervals_and_front():
    nodes = {
        "s": [100, 200, 800],
        "s w=2": [10, 40, 50],
        "s w=10": [90, 60, 70],
        "twin": [10, 40, 50],
    }
    costs = {"s": [4, 4, 4], "s w=2": [4, 5, 7], "s w=10": [8, 8, 6], "twin": [4, 5, 7]}
    found = table(
        analysis.tradeoff,
        *(run(name, i, nodes[name][i], cost=costs[name][i], algorithm=name[0], w=w)
          for name, w in zip(nodes, (1, 2, 10, None), strict=True) for i in range(3)),
    )  # fmt: skip
    assert list(found.index) == list(nodes)
    assert list(found["series"]) == ["s", "s", "s", "twin"]
    assert list(found["pareto"]) == [True, True, False, True]
    row = found.loc["s w=2"]
    logs = stats.ttest_1samp(np.log(nodes["s w=2"]), 0).confidence_interval()
    assert [row["generated_low"], row["generated_high"]] == approx(np.exp(logs))
    ratios = stats.ttest_1samp([1, 1.25, 1.75], 0).confidence_interval()
    assert [row["cost_ratio_low"], row["cost_ratio"], row["cost_ratio_high"]] == approx(
        [max(1, ratios.low), 4 / 3, ratios.high]
    )


def test_heuristics_are_compared_only_under_equal_settings():
    found = table(
        analysis.heuristic_worth,
        run("weak", 1, 1000, seconds=1, algorithm="astar", heuristic="g"),
        run("strong", 1, 50, seconds=0.2, algorithm="astar", heuristic="h"),
        run("alone", 1, 5000, algorithm="astar", heuristic="h", w=2),
    )
    assert found["baseline"].to_dict() == {"weak": "weak", "strong": "weak"}
    assert list(found.loc["strong", ["nodes_saved", "node_slowdown", "speedup"]]) == approx(
        [20, 4, 5]
    )


def at_depth(depth, seed=0):
    options = json.dumps({"size": "3x3", "depth": depth, "seed": seed})
    return {
        "problem": f"tiles 3x3 depth={depth} seed={seed}",
        "problem_options": options,
        "optimum": (depth, depth),
    }


def test_problems_that_differ_only_in_depth_come_together():
    rows = frame(
        run("a", 1, 6, **at_depth(2)), run("a", 2, 12, **at_depth(2)), run("a", 1, 2046, **at_depth(10)),
        run("a", 1, 20, **at_depth(2, seed=1)),
        *(run("a", 1, n, problem=f"queens {n}", problem_options=f'{{"size": {n}}}', optimum=(n, n)) for n in (4, 8)),
    )  # fmt: skip
    found = analysis.by_depth(rows).set_index(["family", "depth"])
    assert list(found.index) == [
        ("queens 4,8", 4), ("queens 4,8", 8), ("tiles 3x3 depth=2 seed=1", 2),
        ("tiles 3x3 depth=2,10 seed=0", 2), ("tiles 3x3 depth=2,10 seed=0", 10),
    ]  # fmt: skip
    assert list(found["mean_generated"]) == [4, 8, 20, 9, 2046]
    assert list(found["branching"]) == approx([1, 1, 4, 6**0.5, 2])  # 2 + 4 = 6, and 3 + 9 = 12
    assert found["penetrance"].iloc[3] == approx(2 / 72**0.5)
    ahead = analysis.predicted_nodes(rows)
    assert list(ahead["predicted"]) == approx(
        [10, 12, 16, 84, 340, 2**14 - 2, 2**16 - 2, 2**21 - 2]
    )


def test_nilssons_prediction():
    rows = frame(run("a", 1)).assign(ebf_optimal=1.08)
    assert analysis.predicted_nodes(rows, [30])["predicted"][0] == approx(122.3, abs=0.05)


def test_many_depths_go_in_bands():
    found = analysis.by_depth(frame(*(run("a", n, n, optimum=(n, n)) for n in range(160))))
    assert list(found["depth_from"]) == list(range(0, 160, 10))
    assert (
        list(found["mean_generated"])
        == list(found["depth"])
        == [n + 4.5 for n in range(0, 160, 10)]
    )


def test_only_games_fall_back_to_ebf():
    game = run("a", 1, 30, optimum=None, problem="game", **GAME_COLUMNS)
    means = analysis.means(frame(game, run("a", 1, 30, optimum=None)))
    assert list(means["branching"]) == approx([2, math.nan], nan_ok=True)
    assert means["leaves"][0] == approx(16)


def verdict(one, other):
    """By the table in the manual."""
    for sign, x, y in (("wins", one, other), ("losses", other, one)):
        if x["status"] in ("solved", "unsolvable") and (
            y["status"] == "gave_up" or x["generated"] < (y["generated"] or 0)
        ):
            return sign
    ends = {one["status"], other["status"]}
    return "ties" if ends <= {"solved", "unsolvable"} or ends == {"gave_up"} else "undecided"


@pytest.mark.parametrize("seed", range(4))
def test_sign_tests_against_scipy(seed):
    draw, runs = random.Random(seed), {}
    for (n, name), i in itertools.product(enumerate("abcde"), range(60)):
        status = draw.choice(
            ["solved"] * 25 + ["unsolvable", "gave_up", "node_limit", "time_limit"]
        )
        if draw.random() < 0.9:
            runs[name, i] = run(
                name, i, None if status == "time_limit" else draw.randrange(6) + n * n // 2, status
            )
    found = analysis.significance(frame(*runs.values()))
    assert len(found) == 10
    for row in found.itertuples():
        pairs = [
            (runs[row.first, i], runs[row.second, i])
            for i in range(60)
            if {(row.first, i), (row.second, i)} <= runs.keys()
        ]
        verdicts = list(itertools.starmap(verdict, pairs))
        wins, losses, ties, undecided = map(verdicts.count, ("wins", "losses", "ties", "undecided"))
        assert (row.instances, row.wins, row.losses, row.ties, row.undecided) == (
            len(pairs),
            wins,
            losses,
            ties,
            undecided,
        )
        assert wins >= losses
        assert row.p == approx(
            min(1, 2 * stats.binomtest(wins, len(pairs) - ties, alternative="greater").pvalue)
        )
        both = [
            pair for pair in pairs if all(x["status"] in ("solved", "unsolvable") for x in pair)
        ]
        assert row.ratio == approx(
            stats.gmean([max(y["generated"], 1) / max(x["generated"], 1) for x, y in both])
        )
        steps = [p * (10 - k) for k, p in enumerate(sorted(found["p"])) if p <= row.p]
        assert row.p_holm == approx(min(1, max(steps)))
    assert 0 < found["significant"].sum() < 10


def test_a_killed_run_took_at_least_its_time_limit():
    rows = frame(
        *(
            r
            for i in range(6)
            for r in (run("a", i), run("b", i, None, "time_limit", limit_seconds=5))
        )
    )
    assert list(analysis.significance(rows, "seconds").loc[0, ["first", "wins", "p"]]) == [
        "a",
        6,
        approx(1 / 32),
    ]
    assert list(analysis.significance(rows).loc[0, ["undecided", "p"]]) == [6, 1]


def test_a_run_in_two_folders_counts_once():
    rows = frame(
        run("a", 1, 10, when=1, optimum=None), run("a", 1, 5, "time_limit", when=2),
        run("a", 2, 1000, when=2), run("a", 2, 7, when=1),
        run("a", 3, None, "error", when=2), run("a", 3, 5, "node_limit", when=1),
    )  # fmt: skip
    assert list(analysis.coverage(rows).loc[0, ["runs", "solved", "node_limit"]]) == [3, 2, 1]
    for means in (analysis.means, analysis.summary):
        assert means(rows)["generated"][0] == approx(100)
    assert analysis.optimality(rows)["optimum_known"][0] == 2  # from the row that was dropped
    assert analysis.notices(rows)["notice"][0].startswith("Runs found more than once: 3.")


def test_notices_of_unequal_limits_and_errors():
    rows = frame(
        run("a", 1, limit_seconds=0),
        run("b", 1, None, "error", error="Traceback\nKeyError: 3"),
        run("a", 1, problem="q"),
    )
    found = analysis.notices(rows)
    assert set(found["problem"]) == {"p"}
    assert "unequal limits (seconds: 0, none)" in " ".join(found["notice"])
    assert found.loc[found["fault"], "notice"].item().endswith("KeyError: 3")
    assert list(analysis.limits(rows)["runs"]) == [1, 1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: analysis.means(frame(run("a", 7, instance_digest="x"), run("b", 7, instance_digest="y"))), "instance 7 of p is not the same"),
        (lambda: analysis.means(frame(run("a", 1), run("b", 1)).assign(variant="c")), "'c' names runs with different settings"),
        (lambda: analysis.means(pandas.DataFrame({"x": [1]})), "no column 'problem'"),
        (lambda: analysis.cactus_plot(frame(run("a", 1)), "second"), "Did you mean 'seconds'"),
        (lambda: analysis.scatter_plot(frame(run("a", 1)), baseline="b"), "unknown baseline"),
        (lambda: analysis.depth_plot(frame(*(run("a", 1, problem=str(n)) for n in range(49)))), "49 panels"),
    ],
)  # fmt: skip
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


AWKWARD = {
    "empty": [],
    "one run": [run("a", 1)],
    "nothing solved": [run(name, i, None, "time_limit", None) for name in "ab" for i in (1, 2)],
    "start is goal": [run(name, i, 0, optimum=(0, 0), seconds=0) for name in "ab" for i in (1, 2)],
    "apart": [
        run("a", 1),
        run("b", 2, cost=3, optimum=(0, 1)),
        run("a", 1, None, "error", problem="q"),
    ],
    "no lengths": [
        run(name, i, length=None, optimum=(4, 0), optimal_length=None)
        for name in "ab"
        for i in (1, 2)
    ],
}


@pytest.fixture(scope="module")
def usual_columns():
    return {name: list(getattr(analysis, name)(frame(*sweep("abcd")))) for name in TABLES}


@pytest.mark.filterwarnings("error")
@pytest.mark.xdist_group("awkward")
@pytest.mark.parametrize("case", AWKWARD)
def test_every_function_takes_awkward_rows(case, usual_columns):
    rows = frame(*AWKWARD[case])
    before = rows.copy()
    for name in TABLES:
        found, expected = list(getattr(analysis, name)(rows)), usual_columns[name]
        shared = 3 if name == "instance_table" else None  # which has columns for each variant
        assert found[:shared] == expected[:shared], name
    for name in FIGURES:
        getattr(analysis, name)(rows).draw_without_rendering()
    pandas.testing.assert_frame_equal(rows, before)


def test_figures_hold_the_rows_and_leave_matplotlib_alone():
    rows = frame(run("a", 1, 30), run("a", 2, 6), run("b", 1, 340), run("b", 2, 9, "node_limit"))
    settings = dict(matplotlib.rcParams.copy())
    curves = analysis.cactus_plot(rows, "generated").axes[0].lines
    assert [line.get_xydata().tolist() for line in curves] == [[[1, 6], [2, 30]], [[1, 340]]]
    _, answered, edge = analysis.scatter_plot(rows).axes[0].lines
    assert answered.get_xydata().tolist() == [[30, 340]]
    assert edge.get_xdata() == [6] and edge.get_ydata() > 340
    figure = analysis.branching_plot(rows)
    assert figure.axes[0].lines[1].get_xydata()[0] == approx([340, 4])  # 4 + 16 + 64 + 256
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.canvas.manager is None and dict(matplotlib.rcParams.copy()) == settings


def test_the_summary_needs_no_heavy_import():
    program = "import sys; from searchlab import analysis; analysis.summary; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"matplotlib", "scipy.stats", "jinja2"} & set(loaded)


def test_the_notebook_and_the_manual(here, capsys):
    runpy.run_path(ROOT / "examples/analysis.py")
    assert "astar manhattan w=1.5" in capsys.readouterr().out
    assert (here / "tradeoff.pdf").exists()
    assert (here / "results/notebook/_report/index.html").exists()
    manual = (ROOT / "docs/analysis.md").read_text()
    assert [name for name in analysis.__all__ if f"`{name}" not in manual] == []
