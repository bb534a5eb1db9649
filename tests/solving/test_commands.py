"""`algorithm=command`, with real programs."""

import json
import shlex
import shutil
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pandas
import psutil
import pytest
from conftest import ROOT
from processes import sweep, until

import searchlab
from searchlab import InputError, solve, usercode
from searchlab.sweep.config import compose
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.planner import make_plan

PYTHON = shlex.quote(sys.executable)
BOARD = {"start": "1 2 0 3 4 5 6 7 8"}  # two moves left
RUN = "run", "problem=tiles", "problem.start=1 2 0 3 4 5 6 7 8", "out=r", "workers=0"
PATTERNS = {"cost": r"^(\S+)", "expanded": r"^\S+ (\S+)", "generated": r"^\S+ \S+ (\S+)"}
# Its child leaves the session and clears its environment. Each notes its id.
DETACHING = """
echo $$ > program.id
(setsid env -i sh -c 'echo $$ > child.tmp; mv child.tmp child.id; exec sleep 60' &)
until [ -f child.id ]; do sleep 0.01; done
"""


@pytest.fixture
def script(write, here):
    def script(text, name="solver"):
        (here / write(name, f"#!/bin/sh\n{text}\n")).chmod(0o755)
        return f"./{name}"

    return script


def printing(answer):
    return f"echo {shlex.quote(json.dumps(answer))}"


def run(command, problem="tiles", **keys):
    keys = BOARD | keys if problem == "tiles" else keys
    return solve(problem, "command", command=command, reference_seconds=0, **keys)


def survivors():
    ids = [int(Path(name).read_text()) for name in ("program.id", "child.id")]
    return list(filter(is_running, ids))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != "zombie"
    except psutil.NoSuchProcess:
        return False


def variants(*words):
    plan = make_plan(compose(["problem=pancake", "algorithm=command", *words]))
    return [entry.variant for entry in plan.parts[0].entries]


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_c_baseline_counts_as_idastar_does_in_one_sweep_and_report(cli, here):
    subprocess.run(["cc", "-O1", "-o", "baseline", ROOT / "benchmarks/baseline.c"], check=True)
    words = [f"algorithm.patterns.{name}={text}" for name, text in PATTERNS.items()]
    words += ["algorithm=idastar,command", "algorithm.command=./baseline idastar", "out=r"]
    status, printed = cli("run", "problem=korf100", "instances=12,42,79", "workers=0", *words)
    assert status == 0, printed
    rows = searchlab.load("r").sort_values("instance")
    ours, theirs = (rows[rows["algorithm"] == name] for name in ("idastar", "command"))
    for column in ("instance", "cost", "expanded", "generated", "is_optimal"):
        assert list(ours[column]) == list(theirs[column]) and len(ours) == 3
    assert list(theirs["unchecked"]) == [1] * 3 and theirs["bound"].isna().all()
    status, printed = cli("report", "r")
    assert status == 0, printed
    assert "./baseline idastar" in next(here.rglob("*.html")).read_text()


def test_a_solution_is_replayed_and_what_is_not_given_is_null():
    result = run(printing({"solution": ["left", "left"], "restarts": 3, "seconds": 0.5, "by": "x"}))
    assert (result.status, result.cost, result.length) == ("solved", 2, 2)
    assert result.solution == ["left", "left"] and result.path[-1] == tuple(range(9))
    assert result.metrics == {"restarts": 3, "seconds": 0.5}
    row = result.row()
    assert {row[name] for name in "expanded generated ebf penetrance bound w seed".split()} == {
        None
    }


def test_a_cost_without_a_solution_is_unchecked_and_proves_nothing(cli):
    words = "algorithm=command", f"algorithm.command={printing({'cost': 4})}"
    assert cli(*RUN, *words, "reference.seconds=0")[0] == 0
    (row,) = searchlab.load("r").to_dict("records")
    assert (row["status"], row["cost"], row["unchecked"]) == ("solved", 4, 1)
    assert all(pandas.isna(row[name]) for name in ("optimal_cost", "lower_bound", "length"))
    assert cli(*RUN, *words)[0] == 0  # now with the proof, which the stored row is given
    (row,) = searchlab.load("r").to_dict("records")
    assert row["suboptimality"] == 2 and pandas.isna(row["ebf_optimal"])


@pytest.mark.parametrize(("cost", "is_optimal"), [(1.41421, True), (1.414214, True), (1.42, False)])
def test_an_unchecked_cost_may_be_rounded(cost, is_optimal):
    keys = {"size": 2, "walls": 0, "start": "0 0", "goal": "1 1"}
    result = solve("grid", "command", command=printing({"cost": cost}), **keys)
    assert (result.cost, result.is_optimal) == (cost, is_optimal)


@pytest.mark.parametrize("answer", [{}, {"solution": None}, {"cost": -1, "solution": []}])
def test_no_answer_is_no_proof_that_there_is_none(answer):
    result = run(printing(answer | {"expanded": 7}))
    assert (result.status, result.cost, result.expanded) == ("gave_up", None, 7)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("echo half; echo oops >&2; exit 3", "half\noops\n./solver exited with status 3"),
        (printing({"cost": 2}) + "; kill -SEGV $$", "killed by signal 11"),
        ("kill 0", "killed by signal 15"),
        ("echo cost 2", "cost 2\nthe output of ./solver cannot be read: its last line is not a JSON"),
        (r"printf '\377\000'", "cannot be read"),
        ("true", "cannot be read"),
        (printing({"expanded": -1}), "expanded must be a whole number"),
        (printing({"cost": "low"}), "cost must be a number"),
        (printing({"solution": 2}), "must be a list"),
        (printing({"solution": ["up"]}), "its action 'up' (number 1) is not possible"),
        (printing({"solution": ["left"]}), "does not lead to a goal"),
        (printing({"solution": ["left", "left"], "cost": 1}), "wrong cost: 1, for a solution that costs 2"),
    ],
)  # fmt: skip
def test_a_failure_is_an_error_with_the_end_of_the_output(script, text, said):
    result = run(script(text))
    assert (result.status, result.cost) == ("error", None) and said in result.error


def test_patterns_take_the_last_match_from_either_stream(script):
    text = r"printf 'cost 9\r\ncost 2\r\nplan: left, left\r\n'; echo 1e3 nodes, 0.25 s >&2"
    patterns = {"cost": r"cost (\d+)$", "solution": "plan:(.*)", "expanded": r"(\S+) nodes"}
    result = run(script(text), patterns=patterns | {"time": r"(\S+) s$", "generated": "absent"})
    assert (result.cost, result.length, result.expanded, result.generated) == (2, 2, 1000, None)
    assert result.metrics == {"time": 0.25}
    assert "none of algorithm.patterns matches" in run("echo 2", patterns=patterns).error


def test_values_are_plain_arguments(script, here):
    solver = script('printf \'%s\\n\' "$@" > seen; cat - "$1" > input; echo {}')
    words = "{instance} {start} w={w},{seed} '$(touch x); *' > {{w}} {\\\"a\\\":1} {limits.seconds}"
    assert run(f"{solver} {words}", w=2, limits={"seconds": 9}).status == "gave_up"
    instance, *rest = (here / "seen").read_text().splitlines()
    assert rest == [BOARD["start"], "w=2,0", "$(touch x); *", ">", "{w}", '{"a":1}', "9"]
    assert (here / "input").read_text() == f"{BOARD['start']}\n" * 2
    assert not Path(instance).parent.exists() and not (here / "x").exists()


@pytest.mark.parametrize(
    ("problem", "keys", "words"),
    [
        ("pancake", {"size": 6}, "problem=pancake problem.file={instance}"),
        ("hanoi", {"start": "BCA", "pegs": 3}, "problem=hanoi problem.pegs=3 problem.start={start}"),
        ("grid", {"size": "7x12"}, "problem=grid problem.file={instance}"),
        ("romania", {}, "problem=graph problem.file={instance} problem.start={start} problem.goal={goal}"),
        ("tsp", {"size": 5}, "problem=tsp problem.file={instance}"),
    ],
)  # fmt: skip
def test_an_instance_is_read_back_from_its_file(script, solve_json, here, problem, keys, words):
    """The program only keeps its input. searchlab's readers solve that, and the answer is replayed."""
    run(script('cp "$(dirname "$1")"/* .; shift; echo "$@" > words') + f" {{instance}} {words}", problem, **keys)  # fmt: skip
    given = (here / "words").read_text().split()
    given = [f"problem.file={Path(word).name}" if "/" in word else word for word in given]
    theirs = solve_json(*given, "algorithm=ucs", "reference.seconds=0")
    result = run(
        printing({"solution": theirs["solution"], "cost": theirs["cost"]}), problem, **keys
    )
    assert result.solved, result.error
    assert result.cost == solve(problem, "ucs", **keys).cost > 0


def test_a_tour_may_begin_anywhere():
    tours = [1, 2, 3, 4, 5, 1], [1, 2, 3, 4, 5], [3, 4, 5, 1, 2], [3, 4, 5, 1, 2, 3]
    for tour in tours:
        assert run(printing({"solution": tour}), "tsp", size=5).solution == tours[0]
    assert run(printing({"solution": [1, 2, 3, 4]}), "tsp", size=5).status == "error"


def test_time_is_the_programs_and_its_childrens(write):
    write("busy.py", "import time\nwhile time.process_time() < 0.2: pass")
    result = run(f"sh -c '{PYTHON} busy.py; sleep 0.3; echo {{}}'")
    assert 0.2 <= result.cpu_seconds < result.seconds - 0.2


def test_a_child_that_detaches_ends_with_the_run(script):
    assert run(script(DETACHING + printing({"cost": 2}))).solved
    assert survivors() == []


def test_the_time_limit_ends_them_all_and_keeps_the_solution(script):
    text = f"trap '' TERM; {DETACHING} {printing({'solution': 'left left'})}; printf '{{'; sleep 60"
    result = run(script(text), limits={"seconds": 1.5})
    assert (result.status, result.cost) == ("time_limit", 2) and 1.5 <= result.seconds < 30
    assert survivors() == []


def test_the_memory_limit_is_for_the_children_together(script, write):
    write("hog.py", "import time\nkept = b'x' * (60 << 20)\ntime.sleep(60)")
    solver = script(f"{PYTHON} hog.py & {PYTHON} hog.py & wait")
    result = run(solver, limits={"memory_mb": 100, "seconds": 30})
    assert result.status == "memory_limit" and result.memory_bytes > 100 << 20


def test_endless_output_does_not_fill_memory():
    run("echo {}")
    tracemalloc.start()
    try:
        result = run("sh -c 'yes | head -c 300000000; exit 1'")
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()
    assert result.error.startswith("…") and len(result.error) < 3000
    assert run("yes", limits={"seconds": 0.2}).status == "time_limit"


@pytest.mark.parametrize(
    ("workers", "victim", "how"),
    [
        (0, "driver", signal.SIGINT),
        (0, "driver", signal.SIGKILL),
        *(
            pytest.param(1, victim, how, marks=[pytest.mark.slow, pytest.mark.xdist_group("ray")])
            for victim, how in [("driver", signal.SIGINT), ("driver", signal.SIGKILL), ("worker", signal.SIGKILL)]
        ),
    ],
)  # fmt: skip
def test_nothing_outlives_a_sweep_that_is_ended(script, here, workers, victim, how):
    again = f"[ -f child.id ] && {printing({'cost': 2})} && exit"
    solver = script(f'{again}\necho "$1" > instance\n{DETACHING} sleep 60')
    words = "algorithm=command", f"algorithm.command={solver} {{instance}}", "reference.seconds=0"
    with sweep(*RUN[1:], *words, f"workers={workers}") as family:
        until((here / "child.id").exists)
        assert len(alive := survivors()) == 2
        # Above the program are its supervisor, the searching process and the worker.
        above = psutil.Process(alive[0]).parents()
        (above[2] if victim == "worker" else family.process).send_signal(how)
        until(lambda: not survivors(), 20)
        status, printed = family.wait()
        until(lambda: not Path((here / "instance").read_text().strip()).parent.exists(), 20)
    if victim == "worker":
        assert status == 0 and list(pandas.read_parquet("r")["cost"]) == [2], printed


def test_runs_are_done_again_when_the_program_its_script_or_its_patterns_change(cli, script, write):
    def runs_after(*more):
        words = "algorithm=command", "algorithm.command=./solver answer.sh", "reference.seconds=0"
        assert cli(*RUN, *words, *more)[0] == 0 and len(pandas.read_parquet("r")) == 1
        return len(Path("calls").read_text())

    script('echo >> calls; . "./$1"')
    write("answer.sh", printing({"cost": 2}))
    assert [runs_after(), runs_after("w=2,3")] == [1, 1]
    write("answer.sh", printing({"cost": 4}))
    assert runs_after() == 2
    script('echo >> calls; sh "$1"')
    assert [runs_after(), runs_after()] == [3, 3]
    assert runs_after(r"algorithm.patterns.expanded=\d") == 4


def test_a_node_that_lacks_the_program_gets_a_copy(script, here, tmp_path_factory, monkeypatch):
    solver, bundle = script(printing({"cost": 2})), Bundle()
    bundle.code_digest(variants(f"algorithm.command={solver}")[0], {}, {})
    (here / solver).unlink()
    monkeypatch.setattr(usercode, "mirror", None)
    bundle.shipment.install(tmp_path_factory.mktemp("node"))
    assert run(solver).cost == 2


def test_only_the_settings_that_it_names_multiply_its_runs(here):
    swept = "algorithm=astar,command", "w=1,2", "seed=0,1", "ties=random", "heuristic.k=0,1"

    def labels(command):
        found = variants(*swept, f"algorithm.command={command}")
        return sorted(v.label.partition('" ')[2] for v in found if v.algorithm == "command")

    assert labels("echo {instance}") == [""]
    assert labels("echo {w}") == ["", "w=2"]
    assert labels("echo {seed} {heuristic}") == ["gap", "gap seed=1"]
    assert labels("echo {heuristic.k}") == ["gap", "gap heuristic.k=1"]


@pytest.mark.parametrize(
    "text", ["echo {instance} {w}", "echo --list 1,2 [a,b] {w},{seed} 'x, y'", r"echo f(a) a\,b {}"]
)
def test_the_command_is_read_as_typed(write, text):
    pattern = r"[0-9]{1,3}"
    write("e.yaml", f"algorithm.command: {text}\nalgorithm.patterns: {{cost: '{pattern}'}}")
    write("n.yaml", f"algorithm:\n  command: {text}\n  patterns:\n    cost: '{pattern}'")
    for words in (
        [f"algorithm.command={text}", f"algorithm.patterns.cost={pattern}"],
        [f"algorithm.command={text}", f"algorithm.patterns={{cost:'{pattern}'}}"],
        ["experiment=e.yaml"],
        ["experiment=n.yaml"],
    ):
        (variant,) = variants(*words)
        assert variant.option("command") == text
        assert json.loads(variant.option("patterns")) == {"cost": pattern}


def test_commands_can_be_swept(here):
    for words in (
        ["algorithm.command='echo 1','echo 2'"],
        ["algorithm.command=echo ${n}", "n=1,2"],
    ):
        assert [v.option("command") for v in variants(*words)] == ["echo 1", "echo 2"]
    assert len(variants("algorithm=glob(*,exclude=python)", "limits.expanded=9")) > 10


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["algorithm.command=null"], "needs a line of text"),
        (["algorithm.command=./absent {instance}"], "there is no program './absent'"),
        (["algorithm.command=solver"], "write ./solver"),
        (["algorithm.command=./plain"], "not executable"),
        (["algorithm.command=echo 'a"], "cannot be split into words"),
        (["algorithm.command=echo {instnace}"], "Did you mean 'instance'?"),
        (["algorithm.command=echo {map}"], "tiles has no {map}"),
        (["algorithm.command=echo {heuristic.k}"], "manhattan has no {heuristic.k}"),
        (["algorithm.patterns.cost=("], "not a regular expression"),
        (["algorithm.patterns.cost=(a)(b)"], "has 2 groups"),
        (["algorithm.patterns=cost"], "must map names"),
        (["limits.expanded=5"], "limits.expanded does not fit"),
        (["problem=queens"], "no usual file format"),
        (["problem=grid", "problem.map=costs.csv", "problem.start=0 0", "problem.goal=1 1"], "cells have costs"),
    ],
)  # fmt: skip
def test_bad_input_is_refused_before_the_sweep(cli, script, write, here, words, said):
    script("true"), write("plain", ""), write("costs.csv", "1,5,3\n2,7,4\n9,2,6")
    status, printed = cli("run", "algorithm=idastar,command", "algorithm.command=echo", *words)
    assert status == 2 and said in printed and not (here / "results").exists(), printed


@pytest.mark.parametrize("keys", [{"trace": True}, {"limits": {"expanded": 5}}])
def test_what_cannot_be_done_is_refused_in_python_too(keys):
    with pytest.raises(InputError, match="does not fit"):
        run("echo {}", **keys)


def test_solve_prints_no_counter_that_was_not_given(cli):
    words = "algorithm=command", f"algorithm.command={printing({'cost': 2})}"
    status, printed = cli("solve", *RUN[1:3], *words)
    assert status == 0 and "unchecked" in printed and "expanded" not in printed


def test_a_function_that_never_asks_for_successors_has_no_counts():
    def rival(problem):
        yield ["left", "right", "left", "left"]
        yield ["left", "left"]

    result = solve("tiles", rival, **BOARD)
    assert (result.cost, result.is_optimal) == (2, True)
    assert result.expanded is result.generated is result.ebf is result.ebf_optimal is None
    assert [each["expanded"] for each in result.incumbents] == [None, None]
    assert solve("tiles", lambda problem: [], start=tuple(range(9))).expanded == 0
