"""A pattern such as homework/*.py:h grades many files, and none of them can harm another."""

import csv
import json
import os
import re
import sys
from pathlib import Path

import pandas
import psutil
import pytest

import searchlab
from searchlab.sweep.planning import fork

BOARD = ["problem=nilsson5", "limits.seconds=0.5", "loading.seconds=1.5"]
SMALL = ["problem=tiles", "problem.size=2x3"]  # 360 states


def heuristic(body, before=""):
    return f"{before}\ndef h(state, goal):\n    {body}\n"


MISPLACED = "return int(((state != goal) & (state != 0)).sum())"
GOOD = heuristic(MISPLACED)
# Each file, with the start or a part of its error.
BROKEN = {
    "syntax": ("def h(state, goal)\n", "SyntaxError"),
    "unnamed": ("def heuristic(state, goal):\n    return 0\n", "unknown name"),
    "signature": ("def h():\n    return 0\n", "must be a function of 2 arguments"),
    "imports": ("import no_such_package\n", "line 1): ModuleNotFoundError"),
    "asks": ("input()\n", "EOFError"),
    "exits at once": ("import sys\nsys.exit(0)\n", "SystemExit"),
    "quits at once": ("import os\nos._exit(0)\n", "loading failed: the code exited with status 0"),
    "hangs at once": ("x = 1\nwhile x: pass\n", "(homework/hangs at once.py, line 2)"),
    "raises": (
        heuristic("return 1 // 0"),
        "ZeroDivisionError: division by zero (homework/raises.py, line 3)",
    ),
    "exits": (heuristic("sys.exit('bye')", "import sys"), "SystemExit: bye"),
    "quits": (heuristic("os._exit(3)", "import os"), "the code exited with status 3"),
    "crashes": (
        heuristic("ctypes.string_at(0)", "import ctypes"),
        "SIGSEGV (homework/crashes.py, line 3)",
    ),
    "floods": (heuristic("while True: print('x' * 999)"), "printed more than 1 MB"),
    "no number": (heuristic("return None"), "None"),
}
ODD_NAMES = ["Zoë O'Neil, late (2)", "random", "a+b", "2*c 10:30+01", "${w}", "=1+1"]


@pytest.fixture
def homework(write, monkeypatch):
    monkeypatch.setattr(fork, "MAX_PRINTED_MB", 1)
    for name, (text, _) in BROKEN.items():
        write(f"homework/{name}.py", text)
    for name in ODD_NAMES:
        write(f"homework/{name}.py", heuristic(MISPLACED, "import random; print('CHATTER')"))
    # It comes first, and would change the others' results if they shared its process.
    write(
        "homework/0 meddles.py",
        heuristic("return 0", "import builtins, os\nos.chdir('/')\nbuiltins.h = 1"),
    )
    write(
        "homework/sees.py",
        heuristic("return 0", "import builtins\nassert not hasattr(builtins, 'h')"),
    )


def saved(name="grades.csv"):
    with open(name, newline="", encoding="utf-8") as file:
        return {Path(line["file"]).stem: line for line in csv.DictReader(file)}


def assert_each_has_its_own_error(lines, printed):
    assert len(lines) == len(list(Path("homework").glob("*.py")))
    for name, (_, error) in BROKEN.items():
        assert lines[name]["verdict"] == "error" and error in lines[name]["error"], lines[name]
    for line in lines.values():
        (shown,) = [each for each in printed.splitlines() if each.startswith(f"{line['file']} ")]
        assert line["verdict"] in shown and line["error"][:200] in shown
    assert "CHATTER" not in printed and "xxx" not in printed
    this = psutil.Process()
    assert not [child for child in this.children() if child.cmdline() == this.cmdline()]


def test_a_run_goes_on_past_every_kind_of_failure(homework, write, cli):
    write("homework/hangs.py", heuristic("while True: pass"))
    words = ["run", *BOARD, "heuristic=homework/*.py:h", "workers=0", "--csv", "grades.csv"]
    status, printed = cli(*words)
    lines = saved()
    assert status == 1
    assert_each_has_its_own_error(lines, printed)
    assert "still running after 3 s (homework/hangs.py, line 3)" in lines["hangs"]["error"]
    for name in ODD_NAMES:
        figures = [lines[name][key] for key in ("verdict", "solved", "expanded", "generated")]
        assert figures == ["optimal", "1", "6", "13"], lines[name]
    assert lines["sees"]["verdict"] == lines["0 meddles"]["verdict"] == "optimal"

    before = pandas.read_parquet("results/nilsson5")
    write("homework/random.py", GOOD)  # which the others seem to import
    write("homework/syntax.py", GOOD.replace("goal):", "goal, k=1):"))
    write("homework/raises.py", GOOD)
    cli(*words)
    after = pandas.read_parquet("results/nilsson5")
    redone = after[after["finished_at"] > before["finished_at"].max()]
    assert sorted(redone["heuristic"]) == [
        f"homework/{n}.py:h" for n in ("raises", "random", "syntax")
    ]
    assert len(after) == len(before) and saved()["syntax"]["generated"] == "13"


def test_an_audit_goes_on_past_every_kind_of_failure(homework, write, cli):
    write("homework/hangs.py", heuristic("while True: pass"))
    write("homework/blank.py", heuristic("return (state != goal).sum()"))
    write("homework/uneven.py", heuristic(f"{MISPLACED} * (state[0] % 2)"))
    words = [*SMALL, "heuristic=homework/*.py:h", "limits.seconds=10", "loading.seconds=1.5"]
    status, printed = cli("audit", *words, "--csv=grades.csv")
    lines = saved()
    assert status == 1
    assert_each_has_its_own_error(lines, printed)
    assert "did not return" in lines["hangs"]["error"]
    assert {lines[name]["verdict"] for name in [*ODD_NAMES, "sees"]} == {"consistent"}
    assert lines["blank"]["verdict"] == "not admissible"
    assert (lines["uneven"]["verdict"], lines["uneven"]["admissible"]) == ("not consistent", "True")


@pytest.fixture
def folders(write, here, monkeypatch):
    """Each student has a module named helper, and so has the teacher, who has imported it."""
    for folder, factor in {"hw/ann": 1, "hw/bob": 0, "hw/cyd": 9, ".": 100}.items():
        write(f"{folder}/helper.py", f"FACTOR = {factor}\n")
        write(f"{folder}/late.py", f"FACTOR = {factor}\n")
    for name in ("ann", "bob", "cyd"):
        body = f"import late; assert late.FACTOR == helper.FACTOR; {MISPLACED} * helper.FACTOR"
        write(f"hw/{name}/solution.py", heuristic(body, "import helper"))
    monkeypatch.syspath_prepend(here)
    __import__("helper")
    yield
    del sys.modules["helper"]


@pytest.mark.parametrize(
    "workers", [0, pytest.param(1, marks=[pytest.mark.slow, pytest.mark.xdist_group("ray")])]
)
def test_each_folder_has_its_own_helper(folders, write, workers):
    write("hw/dan/solution.py", heuristic("os._exit(1)", "import os"))
    words = ["problem=nilsson5", "heuristic=hw/*/solution.py:h,manhattan", f"workers={workers}"]
    rows = searchlab.run(*words, csv="grades.csv").set_index("heuristic")
    assert rows["h_start"].dropna().to_dict() == {
        "hw/ann/solution.py:h": 4,
        "hw/bob/solution.py:h": 0,
        "hw/cyd/solution.py:h": 36,
        "manhattan": 5,
    }
    assert rows.loc["hw/dan/solution.py:h", "error"] == "the code exited with status 1"
    assert list(pandas.read_csv("grades.csv")["file"]) == [
        *(f"hw/{name}/solution.py" for name in ("ann", "bob", "cyd", "dan")),
        "astar manhattan",
    ]
    if not workers:
        write("hw/bob/helper.py", "FACTOR = 2\n")
        write("hw/bob/late.py", "FACTOR = 2\n")
        again = searchlab.run(*words).set_index("heuristic")
        redone = again[again["finished_at"] > rows["finished_at"].max()]
        assert redone["h_start"].to_dict() == {"hw/bob/solution.py:h": 8}


def test_an_audit_from_python(folders):
    found = searchlab.audit("tiles", ["hw/*/solution.py:h", "manhattan", "misplaced"], size="2x3")
    assert {line["file"]: line["verdict"] for line in found.grades()} == {
        "manhattan": "consistent",
        "misplaced": "consistent",
        "hw/ann/solution.py": "consistent",
        "hw/bob/solution.py": "consistent",
        "hw/cyd/solution.py": "not admissible",
    }
    assert found["hw/ann/solution.py:h"].closeness == found["misplaced"].closeness
    assert found["hw/cyd/solution.py:h"].counterexamples["admissible"].at.h == 9
    assert [(pair.first, pair.second) for pair in found.dominance] == [("manhattan", "misplaced")]
    assert not found.passed and found.exhaustive
    assert json.dumps(found.to_dict()) and sys.modules["helper"].FACTOR == 100


def test_an_audit_on_a_problem_that_cannot_be_pickled(write):
    class Count(int):
        pass

    class Countdown:
        start = Count(5)

        def is_goal(self, state):
            return state == 0

        def successors(self, state):
            return [("down", Count(state - 1), 1)] * (state > 0)

    write("hw/exact.py", heuristic("return state"))
    write("hw/twice.py", heuristic("return 2 * state"))
    write("hw/empty.py", "")
    found = searchlab.audit(Countdown(), "hw/*.py:h")
    assert [line["verdict"] for line in found.grades()] == ["error", "consistent", "not admissible"]
    assert "hw/empty.py" in found._repr_html_() and "unknown name" in found._repr_html_()


def test_algorithms(write, cli):
    for name, text in {
        "direct": "def search(problem, patience=1):\n    return ['B', 'E']",
        "detour": "def search(problem):\n    return ['C', 'D', 'E']",
        "gives up": "def search(problem):\n    return None",
        "cheats": "def search(problem):\n    return ['E']",
        "broken": "def search(problem, patience=1)\n    return ['B', 'E']",
        "boasts": "import searchlab\n@searchlab.algorithm(bound=1)\ndef search(s):\n    node = s.root\n"
        "    while not s.is_goal(node):\n        node = list(s.expand(node))[-1]\n    return node",
    }.items():
        write(f"hw/{name}.py", text)
    words = ["run", "problem=five_cities", "algorithm=hw/*.py:search", "workers=0"]
    status, printed = cli(*words, "--csv=grades.csv")
    assert status == 1 and {name: line["verdict"] for name, line in saved().items()} == {
        "direct": "optimal",
        "detour": "suboptimal",
        "gives up": "unsolved",
        "cheats": "error",
        "broken": "error",
        "boasts": "impossible",
    }, printed
    # Its label now has a parameter, but its old row must still go.
    write("hw/broken.py", Path("hw/direct.py").read_text())
    assert "5 are done already" in cli(*words)[1]
    assert len(pandas.read_parquet("results/five_cities")) == 6
    assert cli(*words, "algorithm.patience=1,2", "--csv=grades.csv")[0] == 1
    assert (saved()["direct"]["runs"], saved()["detour"]["runs"]) == ("2", "1")
    assert "fits nowhere" in cli(*words, "algorithm.patients=2", "--dry-run")[1]


def test_a_call_that_fills_memory_is_stopped(write):
    write("hw/hog.py", heuristic("while True: kept.append(b'x' * 10**6)", "kept = []"))
    rows = searchlab.run(
        "problem=nilsson5", "heuristic=hw/*.py:h", "limits.memory_mb=20", "workers=0"
    )
    assert re.fullmatch(r"the code filled .* MB of memory \(.*hog.py, line 3\)", rows["error"][0])


def test_text_stays_text(write, cli):
    write("=SUM(1).py", heuristic("raise Exception('\\x1b[2J')"))
    write("a+b.py", GOOD)
    write(os.fsdecode(b"caf\xe9.py"), GOOD)
    status, printed = cli("run", *BOARD, "heuristic=*.py:h", "workers=0", "--csv=grades.csv")
    table = pandas.read_csv("grades.csv")
    assert list(table["file"]) == ["'=SUM(1).py", "a+b.py", "caf\\udce9.py"]
    assert list(table["verdict"]) == ["error", "optimal", "error"]
    assert "\x1b" not in printed and "rename it" in printed


@pytest.mark.parametrize("command", ["run", "audit"])
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["heuristic=homewrok/*.py:h"], "no .py file matches homewrok/*.py"),
        (["heuristic=max(manhattan,hw/*.py:h)"], "cannot be part of a sum or a maximum"),
        (["heuristic=hw/broken.py:h"], "SyntaxError"),
        (["heuristic=2*missing.py:h"], "there is no file missing.py"),
        (["heuristic=hw/*.py:h", "--csv=nowhere/grades.csv"], "there is no folder"),
        (["heuristic=hw/*.py:h", "--csv=hw/broken.py"], "ends in .csv"),
    ],
)
def test_bad_input(write, cli, command, words, message):
    write("hw/broken.py", "def h(")
    status, printed = cli(command, *SMALL, *words)
    assert status == 2 and message in printed and not Path("results").exists()


def test_the_graders_own_mistakes_are_no_files_errors(write, cli):
    write("hw/good.py", GOOD)
    for word, message in {"ties=lo_h": "unknown ties", "algorithm=hw/*.py:f": "both"}.items():
        status, printed = cli("run", *BOARD, "heuristic=hw/*.py:h", word)
        assert status == 2 and message in printed


def test_a_failure_in_a_later_repeat_counts(write, cli):
    text = "answers = [['B', 'E']]\ndef search(problem):\n    return answers.pop()"
    write("hw/once.py", text)
    words = ["problem=five_cities", "algorithm=hw/*.py:search", "repeats=2", "workers=0"]
    status, _ = cli("run", *words, "--csv=grades.csv")
    line = saved()["once"]
    assert status == 1 and line["verdict"] == "error" and "IndexError" in line["error"]


@pytest.mark.slow
@pytest.mark.xdist_group("ray")
def test_a_worker_that_starts_with_a_submission_keeps_the_helpers_apart(folders, write):
    write("teacher.py", heuristic("return 0", "import helper, searchlab\n@searchlab.admissible"))
    words = ["problem=nilsson5", "reference.heuristic=teacher.py:h", "reference.seconds=0"]
    rows = searchlab.run(*words, "heuristic=hw/*/solution.py:h", "workers=1")
    assert list(rows.sort_values("heuristic")["h_start"]) == [4, 0, 36]
