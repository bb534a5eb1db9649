"""Memory limits hold, and rows tell the truth about them."""

import json
import subprocess
import sys

import numpy as np
import pandas
import psutil
import pytest
from conftest import ROOT
from processes import sweep

import searchlab
from searchlab import solve
from searchlab.engine.compiling.structs import Words
from searchlab.engine.runtime.mapping import Mapping
from searchlab.engine.runtime.memory import Memory

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and /proc")

UNDER_ULIMIT = """
import json, resource, psutil, searchlab
from searchlab.engine.compiling.structs import Bytes
from searchlab.engine.runtime.memory import Memory

def allow(megabytes):
    limit = psutil.Process().memory_info().vms + (megabytes << 20)
    resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
"""


def printed_by(program):
    command = [sys.executable, "-c", UNDER_ULIMIT + program]
    return json.loads(subprocess.check_output(command))


@on_linux
def test_under_ulimit_a_search_gets_what_there_is_and_its_row_says_so():
    fits, refused = printed_by("""
def row(expanded):
    limits = {"memory_mb": 4000, "expanded": expanded}
    result = searchlab.solve("korf100", instance=88, limits=limits)
    return [result.status, result.memory_bytes / 2**20, result.limit_memory_mb]

row(400_000)
allow(500)
rows = row(3_000_000), row(None)
bytearray(200 << 20)  # Python has room again
print(json.dumps(rows))
""")
    assert fits[0] == "node_limit" and fits[1] > 150 and fits[2] == 4000
    assert refused[0] == "memory_limit" and 400 < refused[2] == int(refused[1]) < 700


@on_linux
def test_under_ulimit_what_an_earlier_search_left_is_not_in_the_way():
    assert printed_by("""
allow(1000)
with Memory() as memory:
    memory.resize(Bytes(), 300 << 20)
with Memory() as memory:
    memory.allocate(small := Bytes(), 40 << 20)
    memory.resize(Bytes(), 850 << 20)
    print(json.dumps(not small.array.any()))
""")


@on_linux
def test_a_large_array_grows_in_place_and_takes_only_its_own_address_space():
    with Memory() as memory:
        before = psutil.Process().memory_info().vms
        memory.resize(words := Words(), 5_000_000)
        address, words[4_999_999] = words.address, 7
        while len(words) < 100_000_000:
            memory.enlarge(len(words) + 1, words)
        words[len(words) - 1] = 8
        assert words.address == address and words[4_999_999] == 7
        assert psutil.Process().memory_info().vms - before < 1.1 * words.array.nbytes
    with Memory() as memory:
        memory.resize(words := Words(), 5_000_000)
        assert words.address == address


def test_an_array_that_has_no_room_to_grow_is_copied(monkeypatch):
    with Memory() as memory:
        memory.resize(words := Words(), 5_000_000)
        words.array[:] = np.arange(5_000_000)
        address, size = words.address, memory._held[words.address].size
        with monkeypatch.context() as patch:
            patch.setattr("searchlab.engine.runtime.mapping._addresses", iter([address + size]))
            neighbour = np.ndarray(100, np.int64, Mapping.new(800))
        neighbour[:] = -1
        memory.enlarge(size // 8 + 100, words)
        words.array[-100:] = 0
        assert words.address != address and (neighbour == -1).all()
        assert (words.array[:5_000_000] == np.arange(5_000_000)).all()


PICKY = """
import os

class Line:
    start = 0

    def __init__(self):
        self.goal = 3

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        if os.path.exists("short_of_memory"):
            bytearray(1 << 60)
        return [("on", state + 1, 1)]
"""


@pytest.mark.parametrize("limit", ["500", "null"])
def test_a_run_or_a_proof_that_the_machine_stopped_is_tried_again(write, here, limit):
    write("picky.py", PICKY)
    write("short_of_memory", "")
    words = "problem=python problem.target=picky.py:Line algorithm=dfs workers=0".split()
    rows = searchlab.run(*words, f"limits.memory_mb={limit}")
    assert rows["status"].tolist() == ["memory_limit"] and rows["limit_memory_mb"][0] < 500
    (here / "short_of_memory").unlink()
    rows = searchlab.run(*words, f"limits.memory_mb={limit}")
    assert rows[["status", "optimal_cost"]].values.tolist() == [["solved", 3]]


def test_a_run_that_its_own_limit_stopped_keeps_that_limit():
    result = solve("korf100", instance=88, limits={"memory_mb": 5.5})
    assert (result.status, result.limit_memory_mb) == ("memory_limit", 5.5)


def test_memory_bytes_is_null_where_python_code_ran():
    table = {}
    assert solve("romania").memory_bytes > 0
    assert solve("romania", heuristic=lambda state, goal: table.get(state, 0)).memory_bytes is None
    assert (
        solve("romania", "python", target=f"{ROOT}/examples/algorithm.py:rbfs").memory_bytes is None
    )
    assert solve(f"{ROOT}/examples/jugs.py:Jugs").memory_bytes is None


UNTIDY = """
import json, multiprocessing, os, subprocess, sys, time
import psutil

KEPT = []
TABLE = b"x" * (150 << 20)  # set-up, which is no reason to replace a worker
HELPER = subprocess.Popen(["cat"], stdin=subprocess.PIPE)

class Untidy:
    start = 0

    def __init__(self, way):
        self.way = way

    def is_goal(self, state):
        return state == 1

    def successors(self, state):
        if not hasattr(self, "done"):
            self.done = True
            self.note()
            getattr(self, self.way)()
        return [("go", 1, 1)]

    def note(self):
        left = [p.pid for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", NAP]]
        with open(LOG, "a") as log:
            print(json.dumps([self.way, os.getpid(), len(KEPT), left, HELPER.poll()]), file=log)

    def tidy(self):
        self.cycle = [self, b"x" * (40 << 20)]
        del self.cycle

    def keeps(self):
        KEPT.append(b"x" * (60 << 20))

    def forks(self):
        child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[0.5])
        child.start()
        child.join()

    def hog(self):
        subprocess.run([sys.executable, "-c", "import time; x = b'x' * (150 << 20); time.sleep(20)"])

    def background(self):
        os.system(f"env -i sleep {NAP} &")

    def crash(self):
        subprocess.Popen(["sleep", NAP])
        os._exit(3)

    @classmethod
    def instances(cls):
        ways = ["tidy"] * 4 + ["forks"] + ["keeps"] * 5 + ["hog", "background", "crash", "tidy"]
        return [(f"{way} {n}", cls(way)) for n, way in enumerate(ways)]
"""


@on_linux
@pytest.mark.slow
@pytest.mark.xdist_group("ray")
@pytest.mark.thorough
def test_what_a_run_leaves_behind_does_not_last(write, here):
    nap = f"99.{psutil.Process().pid}"  # it tells this test's processes from all others
    write("untidy.py", f"LOG, NAP = {str(here / 'log')!r}, {nap!r}\n{UNTIDY}")
    words = "problem=python problem.target=untidy.py:Untidy out=r workers=1 reference.seconds=0"
    with sweep(*words.split(), "limits.memory_mb=100") as run:
        assert run.wait()[0] == 1
    statuses = pandas.read_parquet("r").set_index("instance")["status"]
    assert len(statuses) == 14
    assert statuses[statuses != "solved"].to_dict() == {
        "hog 10": "memory_limit",
        "crash 12": "error",
    }
    log = pandas.DataFrame(
        map(json.loads, (here / "log").read_text().splitlines()),
        columns=["way", "pid", "kept", "left", "helper_ended"],
    )
    assert log["pid"][:5].nunique() == 1
    assert log["kept"].max() <= 2
    assert not log["left"].any() and log["helper_ended"].isna().all()
