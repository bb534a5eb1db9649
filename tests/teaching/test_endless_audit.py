"""Code that never returns does not hang an audit."""

import itertools
import json
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from searchlab import audit
from searchlab.cli import main

LIMITS = {"seconds": 3}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """A call may take 0.3 s, and not 2 s."""
    monkeypatch.setattr("searchlab.teaching.audit.watchdog.LEAST_SECONDS", 0.3)


class Line:
    start, goal = 0, 5

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        return [("on", state + 1, 1)] if state < 5 else []


def sound(state, goal):
    return max(0, goal - state)


def spins(state, goal):
    while state == 3:
        pass
    return 0


def sleeps(state, goal):
    time.sleep(1000 * (state == 3))
    return 0


def swallows(state, goal):
    while state == 3:
        try:
            time.sleep(1000)
        except:  # noqa: E722
            continue
    return 0


def gives_up(state, goal):
    try:
        return spins(state, goal)
    except:  # noqa: E722
        return 0


@pytest.mark.parametrize("endless", [spins, sleeps, swallows, gives_up])
def test_an_endless_heuristic_is_a_finding_and_the_others_are_audited(endless):
    tracer = sys.gettrace()
    found = audit(Line, [endless, sound], limits=LIMITS)
    assert not found.passed and found.exhaustive and found[sound].consistent
    assert found[endless].counterexamples["error"].at.state == 3
    error = found[endless].error
    assert f"in {endless.__name__}" in error and "watchdog" not in error
    assert "TimeoutError: one call took more than 0.3 s" in error and "limits.seconds" in error
    assert sys.gettrace() is tracer and signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_a_signal_that_arrives_while_the_watchdog_looks(monkeypatch):
    """On a busy machine, its two timers do this."""
    measure, is_nested = psutil.Process.memory_info, False

    def signalled(process):
        nonlocal is_nested
        if not is_nested and signal.getitimer(signal.ITIMER_VIRTUAL) != (0, 0):
            try:
                is_nested = True
                signal.raise_signal(signal.SIGVTALRM)
            finally:
                is_nested = False
        return measure(process)

    monkeypatch.setattr(psutil.Process, "memory_info", signalled)
    found = audit(Line, gives_up, limits=LIMITS)[gives_up]
    assert found.counterexamples["error"].at.state == 3 and "in gives_up" in found.error


def test_endless_heuristics_do_not_use_up_the_time_of_the_others():
    class Long(Line):
        goal = 200

        def successors(self, state):
            return [("on", state + 1, 1)] if state < 200 else []

    def at_the_goal(state, goal):
        return spins(state - 197, goal)

    audit(Long, sound)  # compiles
    copies = [lambda state, goal: at_the_goal(state, goal) for _ in range(3)]
    found = audit(Long, [*copies, sound], limits={"seconds": 0.9})
    assert found.exhaustive and found[sound].admissible
    assert [bool(finding.error) for finding in found.heuristics.values()] == [True] * 3 + [False]


def test_the_problems_own_heuristic_in_a_space_that_is_only_sampled():
    class Unbounded(Line):
        def successors(self, state):
            return [("on", state + 1, 1)]

        def heuristic(self, state):
            return spins(state, None)

    found = audit(Unbounded, ["own", sound], limits=LIMITS | {"expanded": 1000})
    assert found["own"].counterexamples["error"].at.state == 3
    assert found[sound].error is None and found[sound].checked["admissible"] == 6


@pytest.mark.parametrize("fault", [lambda: spins(3, None), lambda: 1 / 0], ids=["hangs", "raises"])
def test_a_fault_that_only_the_search_for_a_goal_meets(fault):
    class Tree:
        start = 1

        def is_goal(self, state):
            return state == 2**40

        def successors(self, state):
            return [(bit, 2 * state + bit, 1) for bit in (1, 0)]

        def heuristic(self, state):
            return fault() if state == 2**30 else 50 * state.bit_count() - state.bit_length()

    found = audit(Tree, limits=LIMITS | {"expanded": 1000})
    assert found["own"].counterexamples["error"].at.state == 2**30


def test_a_slow_heuristic_is_not_an_endless_one():
    def slow(state, goal):
        time.sleep(0.15)
        return 0

    assert audit(Line, slow, limits=LIMITS).passed


def test_an_endless_heuristic_is_stopped_before_it_fills_the_memory():
    def hoards(state, goal):
        hoard = []
        while len(hoard) < 1000:
            hoard.append(b"x" * 2**20)
            time.sleep(0.001)
        return 0

    found = audit(Line, hoards, limits={"memory_mb": 128})
    assert "more than 128 MB" in found[hoards].error


@pytest.mark.parametrize("method", ["successors", "is_goal", "is_dead_end"])
def test_an_endless_method_of_the_problem_ends_the_audit(method):
    def endless(self, state):
        return spins(state, None) or getattr(Line, method, lambda *_: False)(self, state)

    with pytest.raises(TimeoutError, match="did not return"):
        audit(type("Faulty", (Line,), {method: endless}), sound, limits=LIMITS)


def test_successors_without_end():
    class Faulty(Line):
        def successors(self, state):
            for _ in itertools.count():
                yield "on", sum(range(100)), 1

    with pytest.raises(TimeoutError):
        audit(Faulty, sound, limits=LIMITS)


def test_outside_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(audit, Line, [spins, sound], limits=LIMITS).result()
    assert "TimeoutError" in found[spins].error and found[sound].consistent


def test_on_the_command_line(write, capsys):
    write(
        "mine.py",
        "BAD = {2}\ndef h(state, goal):\n    while state[0] in BAD:\n        pass\n    return 0\n",
    )
    words = "problem.size=2x3", "heuristic=mine.py:h,manhattan", "limits.seconds=3"
    assert main(["audit", "--json", *words]) == 1
    found = json.loads(capsys.readouterr().out)["heuristics"]
    assert "TimeoutError" in found["mine.py:h"]["error"] and found["manhattan"]["consistent"]
    assert found["mine.py:h"]["counterexamples"]["error"]["at"]["state"].startswith("2")
