"""Anytime search: every solution on the way is real, costs fall, and lower bounds are true."""

import itertools
import math

import oracle
import pytest
from test_guarantees import CASES

import searchlab
from searchlab import InputError, solve

ANYTIME = ["awastar", "arastar", "branch_and_bound"]


def incumbents(result):
    return result.incumbents or [{"cost": result.cost, "expanded": result.expanded}]


@pytest.mark.parametrize("name", ANYTIME)
def test_on_random_graphs(name):
    w, improved = 1 if name == "branch_and_bound" else 4, 0
    for problem, h, optimum, _ in CASES:
        result = solve(problem, name, h, w=w)
        if optimum == math.inf:
            assert result.status == "unsolvable"
            continue
        found = incumbents(result)
        improved += len(found) > 1
        assert result.cost == pytest.approx(optimum) == result.lower_bound and result.bound == 1
        assert all(a["cost"] > b["cost"] for a, b in itertools.pairwise(found))
        for each in found:
            assert (each.get("lower_bound") or 0) <= optimum + 1e-9
            # Stopped there, the run keeps that solution or one found before the next expansion.
            stopped = solve(problem, name, h, w=w, limits={"expanded": each["expanded"]})
            costs = [other["cost"] for other in found if other["expanded"] <= each["expanded"]]
            assert problem.cost_of(stopped.path) == pytest.approx(costs[-1])
            assert (stopped.lower_bound or 0) <= optimum + 1e-9
    assert improved > 3


@pytest.mark.parametrize("duplicates", ["eager", "lazy"])
@pytest.mark.parametrize("name", ["awastar", "arastar"])
def test_on_the_eight_puzzle(name, duplicates):
    for instance in range(1, 11):
        keys = {"depth": 24, "instance": instance, "w": 3, "duplicates": duplicates}
        result = solve("tiles", name, **keys)
        first = solve("tiles", reopen="never" if name == "arastar" else "always", **keys)
        assert (result.cost, result.lower_bound) == (24, 24)
        assert result.incumbents[0]["cost"] == first.cost
        assert result.incumbents[0]["expanded"] == first.expanded
        bounds = [each["lower_bound"] for each in result.incumbents]
        assert bounds == sorted(bounds) and result.h_start <= bounds[0] and bounds[-1] <= 24


def test_a_stopped_run_says_how_good_its_solution_is():
    result = solve("korf100", "awastar", instance=1, w=3, limits={"expanded": 300_000})
    assert result.status == "node_limit" and 41 <= result.lower_bound <= 57 < result.cost <= 171


@pytest.mark.parametrize("name", ANYTIME)
def test_an_inadmissible_heuristic_proves_no_lower_bound(name):
    result = solve("tiles", name, "3*manhattan", depth=8)
    assert result.solved and result.lower_bound is None
    assert all(each.get("lower_bound") is None for each in incumbents(result))


def test_a_round_of_arastar_expands_no_state_twice():
    keys = {"size": 60, "walls": 0.3, "w": 1.5, "instance": 10}
    assert solve("grid", **keys).reopened > 0
    states = solve("grid", "arastar", trace=2000, **keys).trace.query("outcome != 'not expanded'")
    first_round = states["node"][: list(states["outcome"]).index("goal")]
    assert (
        len(first_round) == len(set(first_round)) == solve("grid", reopen="never", **keys).expanded
    )


def test_arastar_lowers_its_weight_by_the_step():
    problem = oracle.parse("S>G 100, S>A 1, A>G 98", A=98)
    rounds = [solve(problem, "arastar", w=2, step=step).iterations for step in (1, 0.3, 0.1)]
    assert rounds == [2, 5, 11]
    with pytest.raises(InputError, match="above 0"):
        solve(problem, "arastar", step=0)
    with pytest.raises(InputError, match="raise algorithm.step"):
        solve(problem, "arastar", w=1e9)


@pytest.mark.parametrize("name", ["astar", "awastar", "mm"])
def test_random_ties_follow_the_seed(name, fewer_kernels):
    runs = [solve("tiles", name, depth=20, ties="random", seed=seed) for seed in (0, 1, 2, 3, 0)]
    assert {run.cost for run in runs} == {20} and [run.seed for run in runs] == [0, 1, 2, 3, 0]
    assert runs[0].expanded == runs[-1].expanded and len({run.expanded for run in runs}) > 2


def test_seeds_multiply_only_the_runs_with_random_ties(here):
    rows = searchlab.run("problem=romania", "ties=low_h,random", "seed=0,1,2", "workers=0")
    assert rows.groupby("ties")["seed"].count().to_dict() == {"low_h": 0, "random": 3}
    assert len(rows) == 4
