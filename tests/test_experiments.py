"""The shipped experiments run, and the sample of results is right."""

import shutil

import oracle
import pandas
import pytest
from conftest import ROOT

import searchlab
from searchlab import presets, problems
from searchlab.rows.schema import COLUMNS

FILES = sorted(presets.EXPERIMENTS.glob("*.yaml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_asks_a_question_and_runs(path, cli, fewer_kernels):
    assert presets.description(path).endswith("?")
    first = "instances=p02" if path.stem == "planning_weights" else "instances=1"
    status, printed = cli(
        "run",
        f"experiment={path.stem}",
        first,
        "limits.expanded=100",
        "reference.seconds=0",
        "workers=0",
    )
    assert status == 0 and "Left out" not in printed, printed
    assert pandas.read_parquet(f"results/{path.stem}").groupby(["problem", "variant"]).ngroups > 2
    assert f"`{path.stem}`" in (ROOT / "docs/experiments.md").read_text()


def test_the_order_of_russell_and_norvigs_table(here):
    rows = searchlab.run("experiment=russell_norvig", "problem.count=20", "workers=0")
    means = rows.pivot_table("generated", "depth", "variant")
    assert (means["bfs"] > means["astar misplaced"]).all()
    assert (means["astar misplaced"] > means["astar manhattan"]).all()
    assert (rows["length"] == rows["depth"]).all()


def test_the_sample_agrees_with_the_textbooks_algorithms():
    rows, goal = pandas.read_parquet(ROOT / "results/sample"), (1, 2, 3, 8, 0, 4, 7, 6, 5)
    distances = oracle.steps_from(oracle.Puzzle(goal, goal, 3), goal)
    boards = problems.load({"kind": "tiles", "goal": goal, "count": 20})
    assert len(rows) == 80 and list(rows) == list(COLUMNS)
    for row in rows.itertuples():
        state = tuple(boards.problem(boards.index(row.instance)).start)
        puzzle = oracle.Puzzle(state, goal, 3)
        assert row.optimal_cost == distances[state]
        for action in row.solution.split():
            (state,) = (child for name, child, _ in puzzle.successors(state) if name == action)
        assert state == goal and row.cost == len(row.solution.split())
        assert row.cost == row.optimal_cost or "sequence" in row.heuristic
        if row.heuristic == "manhattan":
            assert (row.expanded, row.generated) == oracle.best_first(puzzle)[1:3]


def test_the_sample_would_be_resumed(cli):
    shutil.copytree(ROOT / "results/sample", "r")
    printed = cli("run", "experiment=nilsson", "problem.count=20", "out=r", "--dry-run")[1]
    assert "80 are done already" in printed
