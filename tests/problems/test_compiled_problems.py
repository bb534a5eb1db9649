"""A marked class gives the counts of the same class unmarked, or an error that says where."""

import itertools
import runpy
import subprocess
import sys
import traceback

import networkx
import numpy as np
import pytest
from conftest import PATH_ALGORITHMS, ROOT

from searchlab import InputError, audit, compiled, load, solve
from searchlab.engine.compiling.kernels import interpreting
from searchlab.engine.compiling.packing import Packing
from searchlab.engine.compiling.tuples import replaced, swapped
from searchlab.engine.runtime.stepping import Stepper
from searchlab.engine.space import NO_STATE
from searchlab.errors import WrongAnswer
from searchlab.problems.heuristics import task_for
from searchlab.problems.python.compiled import checking
from searchlab.problems.python.problem_types import problem_of
from searchlab.solving.comparing import compare_with_python


def marked(cls, **members):
    return compiled(type(cls.__name__, (cls,), members))


class Roads:
    """Parallel arcs, loops, negative states, and more children than the space first has room for."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        ends = rng.integers(-20, 20, (90, 2)).tolist() + [[-1, n] for n in range(-19, 0)] * 2
        self.arcs = [(a, b, float(rng.integers(2, 12)) / 2) for a, b in ends]
        self.out = tuple(tuple((b, c) for a, b, c in self.arcs if a == n) for n in range(-20, 20))
        self.into = tuple(tuple((a, c) for a, b, c in self.arcs if b == n) for n in range(-20, 20))
        self.start, self.goal, self.closed = -1, 7, np.array([[3, 4], [5, 6]], np.int8)

    def is_goal(self, state):
        return state == self.goal

    @staticmethod
    def row(state):
        return state + 20

    def successors(self, state):
        for child, cost in self.out[self.row(state)]:
            yield child, child, cost

    def predecessors(self, state):
        return [(state, parent, cost) for parent, cost in self.into[self.row(state)]]

    def heuristic(self, state):
        return 0 if self.is_goal(state) else 0.5

    def is_dead_end(self, state):
        return state == self.closed[1, 0]


def outcome(result):
    return result.status, result.cost, result.expanded, result.generated, result.solution


@pytest.mark.parametrize("algorithm", ["astar", "idastar", "mm"])
def test_the_mark_changes_no_count(algorithm):
    solved = 0
    for seed in range(6):
        result = solve(marked(Roads)(seed), algorithm)
        assert outcome(result) == outcome(solve(Roads(seed), algorithm))
        graph = networkx.MultiDiGraph()
        graph.add_weighted_edges_from(arc for arc in Roads(seed).arcs if arc[0] != 5)
        if result.cost is not None:
            assert result.cost == networkx.dijkstra_path_length(graph, -1, 7)
            solved += 1
    assert solved >= 3


@pytest.mark.parametrize("algorithm", sorted(set(PATH_ALGORITHMS) - {"python"}))
def test_every_algorithm_takes_a_marked_class(algorithm, fewer_kernels):
    result = solve(marked(Roads)(1), algorithm, limits={"expanded": 2000})
    assert outcome(result) == outcome(solve(Roads(1), algorithm, limits={"expanded": 2000}))
    assert result.expanded


def test_instances_share_their_machine_code():
    assert len({problem_of(marked(Roads)(seed)).methods.compiled for seed in range(3)}) == 1


def test_the_space_runs_as_python_too():
    problem, cheapest = problem_of(marked(Roads)(0)), {}
    for child, cost in Roads(0).out[19]:
        cheapest[child] = min(cost, cheapest.get(child, cost))
    with interpreting():
        children, _, costs = Stepper(task_for(problem)).successors(problem.encode(-1))
    assert list(zip(map(problem.decode, children), costs, strict=True)) == list(cheapest.items())


@pytest.mark.parametrize("values", [None, 1, 2, 5, 16, 2**32, 2**63 - 1])
def test_states_survive_packing_and_none_is_no_state(values):
    for length in (1, 2, 16, 21, 22, 64, 128):
        packing = Packing(length, values)
        ends = packing.allowed[0], packing.allowed[-1], packing.allowed[-1] if values else -1
        for a, b in itertools.product(ends, repeat=2):
            state = ((a, b) * length)[:length]
            assert packing.decode(packing.encode(state)) == state
            assert (packing.encode(state) != NO_STATE).any()


def test_sokoban():
    sokoban = runpy.run_path(str(ROOT / "examples/sokoban.py"))["Sokoban"]
    plain = type("Plain", (sokoban,), {"is_compiled": False})
    for (_, level), (_, same) in zip(sokoban.instances(), plain.instances(), strict=True):
        result = solve(level, "astar")
        assert result.status == "solved" and outcome(result) == outcome(solve(same, "astar"))


class Counter:
    values, start, table, step, names = 4, (0, 0), (1, 1), 2**62, ["a"]

    def is_goal(self, state):
        return state == (3, 3) and state[0] < 0

    def successors(self, state):
        yield 0, swapped(state, 0, -1), 1


def out_of_range(self, state):
    yield 0, replaced(state, 0, state[0] + self.table[state[0]]), 1


def outside_values(self, state):
    yield 0, replaced(state, 0, state[0] + 1), 1


def negative_cost(self, state):
    yield 0, replaced(state, 0, state[0] + 1), 1 - state[0]


def overflows(self, state):
    yield 0, replaced(state, 0, (state[0] + 1) * self.step // self.step), 1


@pytest.mark.parametrize(
    ("successors", "words"),
    [
        (out_of_range, "self.table[state[0]]"),
        (outside_values, "in (3, 0) leads to (4, 0); 4 does not fit in range(values)"),
        (negative_cost, "in (2, 0) costs -1"),
        (
            overflows,
            f"overflowed its 64 bits in {__file__}, line {overflows.__code__.co_firstlineno + 1}",
        ),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_mistake_in_a_search_shows_the_line_or_the_state(successors, words):
    with pytest.raises((IndexError, ValueError, WrongAnswer)) as caught:
        solve(marked(Counter, successors=successors)(), "astar")
    assert words in "".join(traceback.format_exception(caught.value))


def never_ends(self, state):
    turn = 0
    while state[0] == 0:
        turn = (turn + 1) % 5
    yield turn, state, 1


def test_an_endless_loop_meets_the_time_limit():
    problem = marked(Counter, successors=never_ends)()
    assert solve(problem, "astar", limits={"seconds": 0.1}).status == "time_limit"


def too_long(self, state):
    yield 0, (1, 2, 3), 1


def two_lengths(self, state):
    yield 0, state, 1
    yield 0, (1, 2, 3), 1


def fraction(self, state):
    yield 0, (state[0] / 2, 1), 1


def no_cost(self, state):
    yield 0, state


def reads_a_list(self, state):
    yield 0, state, len(self.names)


def counts_calls(self, state):
    self.step += 1
    yield 0, state, 1


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


def recurses_in_turns(self, state):
    yield 0, state, is_even(state[0])


def prints(self, state):
    print(state)
    yield 0, state, 1


@pytest.mark.parametrize(
    ("successors", "words"),
    [
        (too_long, "must be a tuple of 2 integers"),
        (two_lengths, "states of one length"),
        (fraction, "must be a tuple of 2 integers"),
        (no_cost, "must yield (action, state, cost)"),
        (reads_a_list, "self.names holds a value of type list"),
        (counts_calls, "cannot change self"),
        (recurses_in_turns, "call each other"),
        (prints, "cannot print"),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_what_cannot_be_compiled_is_an_input_error(successors, words):
    with pytest.raises(InputError) as caught:
        problem_of(marked(Counter, successors=successors)())
    message = str(caught.value)
    assert words in message and f"{__file__}, line" in message and message.count("\n") <= 2


def test_other_marks_are_refused():
    for problem, words in (
        (marked(Counter, connectors=None), "a game or an AND/OR problem"),
        (marked(object, start=0, successors=too_long, utility=None), "a game or an AND/OR problem"),
        (
            type("One", (Counter,), {"heuristic": compiled(lambda self, state: 0)}),
            "mark on the class",
        ),
        (marked(Counter, start="ab"), "must be an integer"),
        (marked(Counter, start=(0, 4)), "4 does not fit"),
        (marked(Counter, values=[1]), "values must be a positive integer"),
    ):
        with pytest.raises(InputError, match=words):
            solve(problem(), "astar")


def test_a_difference_from_python_is_found():
    user = marked(Roads)(0)
    task = task_for(problem_of(user))
    user.out = user.out[::-1]
    with pytest.raises(WrongAnswer, match=r"for the state -1, Roads.successors gives"):
        compare_with_python(task)


def test_code_is_read_from_the_disk(monkeypatch):
    problem_of(marked(Roads)(0))
    monkeypatch.setattr(checking, "_loaded", {})
    monkeypatch.setitem(sys.modules, "searchlab.engine.compiling.marked_class", None)
    compare_with_python(task_for(problem_of(marked(Roads)(1))))
    with pytest.raises(ImportError):
        problem_of(marked(Roads, heuristic=lambda self, state: 0.125)(1))


def test_an_audit_finds_the_same():
    def without_times(problem):
        return [line for line in str(audit(problem, "own")).splitlines() if " s" not in line[-3:]]

    assert without_times(marked(Roads)(0)) == without_times(Roads(0))


@pytest.mark.thorough
def test_a_sweep_on_ray(tmp_path):
    target = f"problem={ROOT}/examples/sokoban.py:Sokoban"
    command = [
        sys.executable,
        "-m",
        "searchlab",
        "run",
        target,
        "algorithm=astar",
        f"out={tmp_path}/out",
    ]
    subprocess.run(command, check=True, cwd=tmp_path, timeout=200)
    sokoban = runpy.run_path(str(ROOT / "examples/sokoban.py"))["Sokoban"]
    expected = [solve(level, "astar").expanded for _, level in sokoban.instances()]
    assert sorted(load(tmp_path / "out")["expanded"]) == sorted(expected)
