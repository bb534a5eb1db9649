"""The command that the report gives for a run must repeat that run."""

import subprocess

import pytest

import searchlab
from searchlab import analysis

FOLDER = """Ann's "new" $HOME (2)"""
QUOTED = FOLDER.replace('"', '\\"')
CODE = """
class Count:
    def __init__(self, to=3, eps=1.0, word="x"):
        self.start, self.to, self.eps = 0, to + len(word), eps
    def is_goal(self, n): return n == self.to
    def successors(self, n): yield "up", n + 1, 1 + self.eps
def h(state, goal, scale=1.0, on=True): return scale * on
"""
SWEEPS = {
    "tiles": ["problem.count=12", "instances=12", "problem.depth=9", "w=1.5", "ties=random", "seed=3"],
    "cut short": ["problem=korf100", "instances=7", "limits.expanded=50"],
    "romania": ["problem=romania", "problem.start=Rimnicu Vilcea"],
    "grid": ["problem=grid", "problem.size=12", "problem.count=11", "instances=11", "problem.moves=4"],
    "game": ["problem=game_tree", "problem.order=best", "problem.count=1", "algorithm.bound=3"],
    "file": ["problem=graph", f'problem.file="{QUOTED}/g.csv"', "problem.start=010", 'problem.goal="c, d"'],
    "code": [
        "problem=python", f'problem.target="{QUOTED}/m.py:Count"', 'problem.args={eps:1e-06,word:"12"}',
        f'heuristic="{QUOTED}/m.py:h"', "heuristic.scale=0.5", "heuristic.on=false",
    ],
}  # fmt: skip


@pytest.mark.parametrize("case", SWEEPS)
def test_it_repeats_the_run(case, cli, solve_json, write):
    write(f"{FOLDER}/g.csv", 'from,to,cost\n010,b,1\nb,"c, d",2\n')
    write(f"{FOLDER}/m.py", CODE)
    status, printed = cli("run", *SWEEPS[case], "workers=0", "out=r")
    assert status == 0, printed
    (row,) = (rows := searchlab.load("r")).to_dict("records")
    (command,) = analysis.solve_commands(rows)["command"]
    # A real shell splits it into words.
    split = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {command}"], text=True)
    program, action, *words = split.split("\0")[:-1]
    again = solve_json(*words)
    assert (program, action) == ("searchlab", "solve")
    for name in ("run_id", "status", "generated", "limit_expanded"):
        assert again[name] == row[name], command
