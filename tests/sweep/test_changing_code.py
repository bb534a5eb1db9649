"""No stored row outlives the code or the data that made it."""

import importlib
import os
import pickle
import py_compile
import random
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
import pytest

from searchlab.problems.python.digests import digest_of
from searchlab.sweep.config import compose
from searchlab.sweep.planning import probes
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.planner import make_plan

LINE = """
import os, random
{top}

class Line:
    start = 0

    def is_goal(self, state):
        return state == {goal}

    def successors(self, state):
        return {moves}
{more}
"""
RUN = "run", "workers=0", "out=r", "problem=python", "problem.target=mine.py:Line"
STEP = '[("step on", state + 1, 1)] * (state < 99)'


@pytest.fixture
def line(write):
    def line(goal="5", top="", moves=STEP, more=""):
        write("mine.py", LINE.format(goal=goal, top=top, moves=moves, more=more))

    return line


def stored(column="cost"):
    return list(pandas.read_parquet("r").sort_values(["variant", "instance"])[column])


def in_helper(goal, monkeypatch):
    """Its `.pyc` passes for current, as it does after a quick edit that keeps the size."""
    helper = Path("elsewhere/goals.py")
    helper.parent.mkdir(exist_ok=True)
    helper.write_text(f"GOAL = {goal}")
    os.utime(helper, (1e9, 1e9))
    if goal == 5:
        py_compile.compile(helper)
        monkeypatch.syspath_prepend(helper.parent.absolute())


def in_parquet(goal, monkeypatch):
    pyarrow.parquet.write_table(pyarrow.table({"goal": [goal]}), "goal.parquet")


def in_database(goal, monkeypatch):
    with closing(sqlite3.connect("goal.db")) as database:
        database.execute(f"pragma user_version = {goal}")


def in_files(goal, monkeypatch):
    Path(".data").mkdir(exist_ok=True)
    for name, value in ((".data/goal", goal), ("a.txt", goal), ("b.txt", 14 - goal)):
        Path(name).write_text(str(value))


def in_environment(goal, monkeypatch):
    monkeypatch.setenv("LINE_GOAL", f"{goal} and a secret")


# Where the goal is kept, how the code reads it, and what the resume says if only behaviour shows it.
NO_GOAL = "no longer ends at a goal"
CHANGES = {
    "helper": (in_helper, "from goals import GOAL", "GOAL", ""),
    "pyarrow": (
        in_parquet,
        "import pyarrow.parquet as p; GOAL = p.ParquetFile('goal.parquet').read()[0][0].as_py()",
        "GOAL",
        NO_GOAL,
    ),
    "sqlite3": (
        in_database,
        "import sqlite3; GOAL, = sqlite3.connect('goal.db').execute('pragma user_version').fetchone()",
        "GOAL",
        NO_GOAL,
    ),
    "dot-folder": (in_files, "GOAL = int(open('.data/goal').read())", "GOAL", ""),
    "swap": (in_files, "GOAL, OTHER = int(open('a.txt').read()), open('b.txt').read()", "GOAL", ""),
    "lazy": (in_files, "", "int(open('a.txt').read())", "a.txt has changed"),
    "lazy import": (
        in_files,
        "open('late.py', 'w').write('GOAL = int(open(\"a.txt\").read())')",
        "__import__('late').GOAL",
        "a.txt has changed",
    ),
    "environment": (in_environment, "", "int(os.environ['LINE_GOAL'][0])", NO_GOAL),
}


@pytest.mark.parametrize("way", CHANGES)
def test_a_moved_goal_is_noticed(way, cli, line, monkeypatch):
    put, top, goal, said = CHANGES[way]
    line(goal, top)
    put(5, monkeypatch)
    assert cli(*RUN, "algorithm=bfs,dfs")[0] == 0 and stored() == [5, 5]
    put(9, monkeypatch)
    status, printed = cli(*RUN, "algorithm=bfs")
    assert (status, stored(), stored("optimal_cost")) == (0, [9], [9])
    assert said in " ".join(printed.split())
    assert said or "has changed" not in printed  # the digest knew, so no row had to be checked
    assert not [f for f in Path("r").rglob("*.*") if b"a secret" in f.read_bytes()]


def test_variables_for_the_workers_are_not_stored(cli):
    assert cli(*RUN[:3], "problem=romania", "ray.runtime_env={env_vars:{KEY:secret}}")[0] == 0
    history = Path("r/_history.jsonl").read_text()
    assert "runtime_env" in history and "secret" not in history


def test_unchanged_code_is_kept_in_silence(cli, line, write):
    """Moves share a name, costs are fractions, and the code reads a file and writes another."""
    write("goal.txt", "5")
    top = "def goal():\n    open('log', 'a').write('x'); open('log').read()\n    return int(open('goal.txt').read())"
    moves = '[("a \\"b", state + n, 0.1 * n * n) for n in (2, 1) if state < 9]'
    line("goal()", top, moves, "    def heuristic(self, state): return 0.1")
    command = *RUN, "algorithm=bfs,astar,idastar,dfs", "limits.expanded=5"
    cli(*command)
    before = stored("finished_at")
    assert set(stored("status")) == {"solved", "node_limit"}
    printed = cli(*command)[1]
    assert stored("finished_at") == before and "changed" not in printed and "same" not in printed


def test_a_heuristic_that_differs_only_away_from_the_start(cli, write, monkeypatch):
    write("mine.py", "import os\ndef h(s, g):\n    return int(os.environ['H']) * (s == 'Sibiu')")
    command = *RUN[:3], "problem=romania", "heuristic=mine.py:h,table"
    monkeypatch.setenv("H", "0")
    cli(*command)
    before = stored("finished_at")
    monkeypatch.setenv("H", "999")
    printed = " ".join(cli(*command)[1].split())
    assert "mine.py:h has changed" in printed and "cost was 418 and is now 733" in printed
    assert stored() == [733, 418] and stored("finished_at")[1] == before[1]


def test_a_shortcut_changes_the_optimum_of_a_row_that_still_replays(cli, line, monkeypatch):
    line(
        moves='[("step", state + 1, 1), ("jump", 5 + 9 * (state > 0), int(os.environ["JUMP"]))] * (state < 9)'
    )
    Path("walk.py").write_text("def search(problem): return ['step'] * 5")
    for jump, optimum in (("7", 5), ("2", 2)):
        monkeypatch.setenv("JUMP", jump)
        cli(*RUN, "algorithm=python", "algorithm.target=walk.py:search")
        assert (stored(), stored("optimal_cost")) == ([5], [optimum])


def test_one_changed_instance_among_many_is_done_again(cli, line, monkeypatch):
    more = """
    @classmethod
    def instances(cls):
        for n in range(300):
            made = cls()
            made.ends = {"at": [int(os.environ["END"]) if n == 277 else 1]}
            yield n, made"""
    line("self.ends['at'][0]", more=more)
    for end in "59":
        monkeypatch.setenv("END", end)
        printed = cli(*RUN, "algorithm=bfs")[1]
    assert sorted(stored()) == [1] * 299 + [9] and "299 are done already" in printed


def test_the_check_cannot_hang(cli, line, monkeypatch):
    line("end()", "def end():\n    while 'LOOP' in os.environ: pass\n    return 5")
    cli(*RUN, "limits.seconds=0.5")
    monkeypatch.setenv("LOOP", "1")
    printed = " ".join(cli(*RUN, "--dry-run")[1].split())
    assert "still running" in printed and "line 4" in printed and "done already" not in printed


def test_the_check_stops_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(probes, "_difference", lambda probe: time.sleep(0.01))
    many = [probes.Probe(probes.Kind.REPLAY, frozenset("p"), (0, n, 0), {}) for n in range(999)]
    assert 1 <= len(list(probes.examine(many, 0.1))) <= 10


@pytest.mark.parametrize("noise", ["random.SystemRandom().random()", "os.getpid()"])
def test_random_code_is_kept_and_named(noise, cli, write):
    write("mine.py", f"import os, random\ndef h(state, goal):\n    return {noise}")
    command = *RUN[:3], "problem=romania", "heuristic=mine.py:h"
    cli(*command)
    before = stored("finished_at")
    assert "mine.py:h does not give the same results" in cli(*command)[1]
    assert stored("finished_at") == before


def test_a_notebooks_old_module_is_not_run_and_is_left_alone(cli, line, write, here, monkeypatch):
    line("goals.GOAL", "from shelf import goals")
    write("shelf/goals.py", "GOAL = 5")
    monkeypatch.syspath_prepend(here)
    old = importlib.import_module("shelf.goals")
    try:
        write("shelf/goals.py", "GOAL = 9")
        cli(*RUN)
        assert stored() == [9] and sys.modules["shelf.goals"] is old and old.GOAL == 5
    finally:
        del sys.modules["shelf"], sys.modules["shelf.goals"]


EDITING = """
    def __init__(self, number=0):
        self.number = number

    def edit(self):
        if self.number == 1:
            os.system("for f in {names}; do sed s/5/9/ $f > new; mv new $f; done")
        return 0

    @classmethod
    def instances(cls):
        return [(n, cls(n)) for n in range(4)]
"""


def test_code_that_is_edited_during_a_sweep_runs_as_it_was(cli, line, write):
    write("h.py", "def h(state, goal):\n    return 5")
    write("late.py", "GOAL = 5")
    top = "def late():\n    import late\n    return late.GOAL"
    more = EDITING.format(names="h.py late.py")
    line("self.edit() + (late() if self.number > 1 else 5)", top, more=more)
    cli(*RUN, "heuristic=h.py:h")
    assert stored() == stored("h_start") == [5] * 4 and "9" in Path("late.py").read_text()


def test_data_that_is_edited_during_a_sweep_stops_it(cli, line, write):
    write("goal.txt", "5")
    line("self.edit() + int(open('goal.txt').read())", more=EDITING.format(names="goal.txt"))
    status, printed = cli(*RUN)
    assert status == 2 and "goal.txt changed during the sweep" in printed and stored() == [5]
    assert cli(*RUN)[0] == 0 and stored() == [9] * 4


DRAWN = """
    @classmethod
    def instances(cls):
        for n in range(6):
            made = cls()
            made.end = {draw}
            yield n, made
"""


def test_unseeded_instances_are_the_same_in_every_command(cli, line):
    draw = "random.randrange(1, 50) + int(numpy.random.randint(40))"
    line("self.end", "import numpy", more=DRAWN.format(draw=draw))
    outer = random.getstate()
    cli(*RUN, "algorithm=bfs")
    assert random.getstate() == outer
    cli(*RUN, "algorithm=dfs")
    assert stored()[:6] == stored()[6:] and len(set(stored())) > 1


def test_the_users_own_seed_decides_the_instances(cli, line):
    line("self.end", "random.seed(7)", more=DRAWN.format(draw="random.randrange(1, 50)"))
    cli(*RUN)
    own = random.Random(7)
    assert stored() == [own.randrange(1, 50) for _ in range(6)]


def test_instances_that_cannot_be_repeated_are_refused(cli, line):
    line("self.end", more=DRAWN.format(draw="random.Random().randrange(1, 99)"))
    status, printed = cli(*RUN)
    assert status == 2 and "different instances each time" in printed and not Path("r").exists()


def test_a_digest_follows_the_data_and_nothing_else():
    class Node:
        __slots__ = "next", "__dict__"

    def ring(weight):
        node = Node()
        node.next, node.weight, node.generator = node, np.array([weight]), random.Random()
        return node

    assert digest_of(ring(1)) == digest_of(ring(1)) != digest_of(ring(2))
    assert digest_of({0, 8}) == digest_of({8, 0}) and list({0, 8}) != list({8, 0})
    values = 1, 1.5, "1", [1, 2], [2, 1], [[1], 2], {1: 2}, {2: 1}, 10**5000, None
    assert len(set(map(digest_of, values))) == len(values)


def test_hidden_files_are_not_shipped(line, write):
    write(".keys/token", "hidden words")
    write("plain.txt", "plain words")
    os.symlink(".keys/token", "link")
    line(top="[open(name).read() for name in ('.keys/token', 'link', 'plain.txt')]")
    plan, bundle = make_plan(compose(RUN[1:])), Bundle()
    with plan.snapshot:
        bundle.add("mine.py:Line")
    sent = pickle.dumps((bundle.shipment, plan.work(bundle)))
    assert b"plain words" in sent and b"hidden words" not in sent


@pytest.mark.parametrize(
    ("parts", "words", "place"),
    [
        ({"top": "while True: pass"}, RUN[1:], 3),
        ({"top": "sum(range(10**15))"}, ["heuristic=manhattan+mine.py:h"], 3),
        ({"more": "    def __init__(self):\n        while True: pass"}, RUN[1:], 14),
        ({"more": "    def instances():\n        while True: pass"}, RUN[1:], 14),
    ],
    ids=["top", "inside C", "constructor", "instances"],
)
def test_endless_loading_is_an_input_error(parts, words, place, cli, line):
    line(**parts)
    status, printed = cli("run", *words, "loading.seconds=0.5")
    assert status == 2 and f"mine.py, line {place})" in printed and "loading.seconds" in printed


def test_loading_may_take_longer_than_a_search(cli, line):
    line(top="import time; time.sleep(0.6)")
    assert cli(*RUN, "limits.seconds=0.3")[0] == 0 and stored() == [5]
