"""Each benchmark that the manual names runs through, on small inputs. Nothing here is timed."""

import importlib.util
import random
import re
import shutil
import sys

import psutil
import pytest
from conftest import ROOT
from processes import Family

SCRIPTS = set(
    re.findall(r"`python (benchmarks/\w+\.py)`", (ROOT / "docs/performance.md").read_text())
)
TABLES = {"against_c": 7, "against_python": 10, "own_code": 4, "recent": 3, "wide": 7, "sweeps": 5}
TABLES |= {"fairness": 2, "against_fast_downward": 2}
PEERS = {
    "against_python": ("networkit", "pyastar2d", "w9_pathfinding"),
    "against_fast_downward": ("up_fast_downward",),
}
ON_RAY = "sweeps", "fairness"


def test_all_are_named():
    assert {f"benchmarks/{name}.py" for name in TABLES} == SCRIPTS


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.xdist_group("ray")] * (n in ON_RAY)) for n in TABLES],
)
def test_it_runs(name, write, here):
    if name in ("against_c", "recent") and not (
        shutil.which("cc") and psutil.virtual_memory().total > 17e9
    ):
        pytest.skip("baseline.c needs a C compiler, and reserves 16 GB")
    if not all(map(importlib.util.find_spec, PEERS.get(name, ()))):
        pytest.skip("the extra `peers` installs what it compares with")
    rng = random.Random(0)
    for map_name in ("brc202d", "32room_004", "random512-10-0", "maze512-32-7", "arena"):
        write(
            f"movingai/{map_name}.map",
            "type octile\nheight 20\nwidth 20\nmap\n" + f"{'.' * 20}\n" * 20,
        )
    for map_name in ("brc202d", "32room_004", "random512-10-0", "maze512-32-7"):
        ends = ("\t".join(map(str, rng.sample(range(20), 4))) for _ in range(9))
        rows = "".join(f"0\t{map_name}.map\t20\t20\t{end}\t0\n" for end in ends)
        write(f"movingai/{map_name}.map.scen", f"version 1\n{rows}")
    command = [sys.executable, ROOT / f"benchmarks/{name}.py", "--quick"]
    with Family(command, {"SEARCHLAB_TEST_DATA": str(here)}) as run:
        status, printed = run.wait(900)
    assert status == 0, printed
    assert len(re.findall(r"^\n.+\n.+\n.*\d", printed, re.M)) >= TABLES[name], printed
