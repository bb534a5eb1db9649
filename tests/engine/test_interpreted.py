"""The engine's source gives the same search as machine code and as Python, which traces run."""

import pytest

from searchlab import InputError, solve
from searchlab.algorithms import ALGORITHMS
from searchlab.engine.compiling import kernels

PROBLEMS = [
    ("romania", {}),
    ("tiles", {"start": "283/164/7_5", "goal": "123/8_4/765"}),
    ("grid", {"size": 6, "walls": 0.2}),
    ("queens", {"size": 4}),
    ("game_tree", {"depth": 3}),
    ("andor", {"size": 20}),
]
COLUMNS = "status cost value solution expanded generated reopened iterations peak_open peak_stored"


@pytest.mark.parametrize("name", sorted(ALGORITHMS.keys() - {"python", "command"}))
def test_a_trace_counts_as_machine_code_does(name):
    compared = 0
    for problem, keys in PROBLEMS:
        if problem == "queens" and not name.startswith(("back", "astar")):  # to save compiling
            continue
        try:
            compiled = solve(problem, name, limits={"expanded": 60}, **keys)
        except InputError:
            continue
        traced = solve(problem, name, limits={"expanded": 60}, trace=True, **keys)
        for column in COLUMNS.split():
            assert getattr(traced, column) == getattr(compiled, column), (problem, column)
        compared += 1
    assert compared


def test_the_time_of_a_python_algorithm_includes_no_engine_code_run_as_python(monkeypatch):
    """In a new process, a few calls are otherwise not worth compiling."""
    monkeypatch.setattr(kernels, "is_not_worth_compiling", lambda function, work: True)

    def one_step(problem):
        with monkeypatch.context() as patch:
            patch.setattr(kernels, "interpreting", lambda: pytest.fail("it ran as Python"))
            assert not problem.is_goal(problem.start) and problem.heuristic(problem.start) == 366
            assert len(list(problem.successors(problem.start))) == 3

    assert solve("romania", one_step).generated == 3
