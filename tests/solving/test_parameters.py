"""The parameters of a user's algorithm, the short spellings, and an instance's `optimal_cost`."""

import math

import pytest

import searchlab
from searchlab import InputError, solve
from searchlab.sweep.config import compose
from searchlab.sweep.planning.planner import make_plan
from searchlab.usercode import parameters_of

MINE = """
import functools, math

def weighted(search, w=1.0, penalty=0.0): ...
def heavy(search, w=3, seed=42): ...
def plain(search): ...
def needy(search, k, *, w): ...
def typed(search, n=1, x=1.0, on=True, text="a", any=None, far=math.inf, word: str = None, kept=()): ...
def reopening(search, reopen=True): ...
def berkeley(search, heuristic=abs): ...

def detour(problem, via="Fagaras"):
    return ["Sibiu", *via.split(","), "Bucharest"]

class Line:
    start = 0

    def __init__(self, end=2, claim=2):
        self.end, self.claim = end, claim

    @functools.cached_property
    def optimal_cost(self):
        return self.claim

    def is_goal(self, state):
        return state == self.end

    def successors(self, state):
        yield "on", state + 1, 1

class Lines:
    def instances():
        return [("right", Line()), ("wrong", Line(3, 4)), ("unknown", Line(1, None))]
"""


@pytest.fixture
def planned(write):
    """The variants of a sweep."""
    write("mine.py", MINE)

    def planned(*overrides):
        (part,) = make_plan(compose(["problem=romania", *overrides])).parts
        return [entry.variant for entry in part.entries]

    return planned


def test_a_parameter_multiplies_only_the_algorithms_that_take_it(planned):
    found = planned(
        "algorithm=astar,mine.py:weighted,mine.py:plain", "w=1.5,2", "algorithm.penalty=0,0.5"
    )
    assert [variant.label.replace("python table ", "") for variant in found] == [
        "astar table w=1.5",
        "astar table w=2",
        "w=1.5 target=mine.py:weighted penalty=0",
        "w=1.5 target=mine.py:weighted penalty=0.5",
        "w=2 target=mine.py:weighted penalty=0",
        "w=2 target=mine.py:weighted penalty=0.5",
        "target=mine.py:plain",
    ]
    assert [parameters_of(found[n]) for n in (0, 3, 6)] == [{}, {"w": 1.5, "penalty": 0.5}, {}]


def test_the_functions_own_defaults_hold_until_a_key_is_set(planned, write):
    assert parameters_of(*planned("algorithm=mine.py:heavy")) == {"w": 3, "seed": 42}
    assert parameters_of(*planned("algorithm=mine.py:heavy", "w=1", "seed=0")) == {
        "w": 1,
        "seed": 0,
    }
    assert parameters_of(*planned("algorithm=mine.py:needy", "algorithm.k=2")) == {"k": 2, "w": 1}
    write("conf/searchlab.yaml", "w: 2")
    assert planned("algorithm=mine.py:heavy")[0].w == 2


def test_values_get_the_parameters_types(planned):
    given = "n=1e3", "x=2", "on=False", "text=7", "any=0.50", "word=1e3"
    (variant,) = planned("algorithm=mine.py:typed", *(f"algorithm.{each}" for each in given))
    expected = {
        "n": 1000,
        "x": 2.0,
        "on": False,
        "text": "7",
        "any": 0.5,
        "far": math.inf,
        "word": "1e3",
    }
    assert repr(parameters_of(variant)) == repr(expected)


def test_runs_differ_exactly_when_values_do(planned):
    values = "algorithm.any=null,false,0,0.0,true,1,1.0,1e0,a,'a far=1'"
    rows = searchlab.run("problem=romania", "algorithm=mine.py:typed", values, "workers=0")
    assert list(map(repr, rows["any"])) == ["None", "False", "0", "True", "1", "'a'", "'a far=1'"]
    assert rows["run_id"].is_unique and rows["variant"].is_unique


def test_the_spellings_name_the_same_run(planned, write):
    write(
        "e.yaml",
        "problem: romania\nalgorithm: [mine.py:detour]\nalgorithm.via: 'Rimnicu Vilcea,Pitesti'",
    )
    via = "Rimnicu Vilcea,Pitesti"
    long = "problem=romania", "algorithm=python", "algorithm.target=mine.py:detour"
    searchlab.run(*long, f"algorithm.via='{via}'", "workers=0", "out=r")
    rows = searchlab.run("experiment=e.yaml", "workers=0", "out=r")
    assert list(rows["cost"]) == [418]
    for algorithm, keys in (("mine.py:detour", {}), ("python", {"target": "mine.py:detour"})):
        assert solve("romania", algorithm, via=via, **keys).run_id == rows["run_id"][0]
    assert solve("romania", "mine.py:detour").cost == 450
    assert planned("experiment=e.yaml", "algorithm=bfs")[0].label == "bfs"
    searchlab.run(
        "problem=python", "problem.target=mine.py:Line", "problem.args.end=2", "workers=0"
    )
    rows = searchlab.run("problem=mine.py:Line", "problem.args.end=2", "workers=0")
    assert list(rows["run_id"]) == [solve("mine.py:Line", args={"end": 2}).run_id]


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (
            "algorithm=mine.py:weighted algorithm.penalti=1",
            "algorithm.duplicates, algorithm.penalty",
        ),
        ("algorithm=astar algorithm.penalty=1", "unknown key"),
        ("algorithm=mine.py:weighted algorithm.w=2", "no such parameter"),
        ("algorithm=mine.py:weighted algorithm.target=mine.py:plain", "fits nowhere"),
        ("algorithm=mine.py:weighted algorithm.penalty=high", "penalty must be a number"),
        ("algorithm=mine.py:typed algorithm.on=2", "true or false"),
        ("algorithm=mine.py:typed algorithm.kept=2", "no such parameter"),
        ("algorithm=mine.py:needy", "needs algorithm.k"),
        ("algorithm=mine.py:reopening", "parameter named reopen"),
        ("algorithm=mine.py:berkeley", "parameter named heuristic"),
    ],
)
def test_what_would_be_ignored_is_refused(overrides, words, planned):
    with pytest.raises(InputError, match=words):
        planned(*overrides.split())


def test_a_misspelling_in_a_file_is_named(planned, write, cli):
    write("e.yaml", "algorithm: mine.py:weighted\nalgorithm.penalti: 1")
    assert cli("run", "experiment=e.yaml", "--dry-run")[0] == 2
    assert "uses algorithm.penalti" in cli("run", "experiment=e.yaml", "w=2", "--dry-run")[1]
    write("conf/algorithm/own.yaml", "defaults: [python]\ntarget: mine.py:weighted\npenalti: 1")
    with pytest.raises(InputError, match="Did you mean 'algorithm.penalty'"):
        planned("algorithm=own")


def test_solve_asks_which_is_meant_if_the_problem_has_the_same_key():
    seen = []

    def search(problem, depth=0):
        seen.append(depth)

    with pytest.raises(InputError, match="problem_depth= or algorithm_depth="):
        solve("tiles", search, depth=4)
    assert "depth=4" in solve("tiles", search, problem_depth=4, algorithm_depth=9).problem
    assert seen == [9]


def test_an_instances_optimal_cost_is_published_and_checked(planned, cli):
    printed = cli("run", "problem=mine.py:Lines", "workers=0")[1]
    assert "wrong: 4 against 3" in printed
    rows = searchlab.load("results/python")
    assert list(rows["published_cost"].fillna(-1)) == [2, 4, -1]
    assert list(rows["optimal_cost"]) == [2, 3, 1]
    line = searchlab.usercode.load("mine.py:Line")
    assert solve(line(3, 3)).published_cost == 3
    for claim in (-1, "3", math.nan):
        with pytest.raises(InputError, match="optimal_cost must be a number"):
            solve(line(3, claim))
