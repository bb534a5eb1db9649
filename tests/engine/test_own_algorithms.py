"""Users' algorithms count as the built-in ones do, compiled or not, and their mistakes have a line."""

import heapq
import subprocess
import sys
import types

import numpy as np
import pytest
from conftest import ROOT

import searchlab
from searchlab import InputError, algorithm, compiled, solve
from searchlab.engine.compiling.kernels import interpreting
from searchlab.engine.compiling.marked import machine_code
from searchlab.errors import WrongAnswer

TILES = {"start": "8 6 7 2 5 4 3 0 1", "goal": "1 2 3 4 5 6 7 8 0"}  # 31 moves
RESTARTING = f"{ROOT}/examples/restarting.py:restarting"


@algorithm(bound=lambda w: w)
def weighted(search, w=1.0, penalty=0.0):
    open = search.open_list()
    open.push(search.root, 0.0, 0.0)
    while open:
        node = open.pop()
        if search.is_goal(node):
            return node
        for child in search.expand(node):
            open.push(child, child.g + w * child.h + penalty * child.depth, child.h)
        search.count("rounds")
    return None


def marked(function):
    copy = types.FunctionType(function.__code__, globals(), None, function.__defaults__)
    return algorithm(compiled(copy))


@pytest.fixture
def interpret(monkeypatch):
    """Once it is called, searches run wholly as Python, as traced ones do."""
    return lambda: monkeypatch.setattr(
        "searchlab.engine.running.interpreting", lambda _: interpreting()
    )


def counts(result):
    names = "status cost expanded generated reopened peak_open peak_stored solution"
    return [getattr(result, name) for name in names.split()]


@pytest.mark.parametrize("w", [1, 1.1, 1.5, 2])
@pytest.mark.parametrize(("problem", "keys"), [("tiles", TILES), ("grid", {"size": 60})])
def test_weighted_expands_what_astar_does(problem, keys, w):
    expected = solve(problem, "astar", w=w, duplicates="eager", **keys)
    for function in (weighted, marked(weighted)):
        result = solve(problem, function, w=w, **keys)
        assert counts(result) == counts(expected)
        assert result.metrics == {"rounds": expected.expanded}
        assert result.bound == (w if function is weighted else None)


def test_duplicates_can_be_lazy():
    expected = counts(solve("tiles", "astar", duplicates="lazy", **TILES))
    assert counts(solve("tiles", marked(weighted), duplicates="lazy", **TILES)) == expected
    assert expected != counts(solve("tiles", marked(weighted), **TILES))


class ModelList:
    """What an open list promises, on a plain heap."""

    def __init__(self, newest):
        self.heap, self.ages, self.age, self.newest = [], {}, 0, newest

    def push(self, node, priority, tie):
        self.ages[node] = self.age = self.age + 1
        heapq.heappush(self.heap, (priority, tie, -self.age, node))

    def remove(self, node):
        self.ages.pop(node, None)

    def __len__(self):
        return sum(self.newest.get(node.state, node) == node for node in self.ages)

    def peek(self):
        while True:
            *_, age, node = self.heap[0]
            if self.ages.get(node) == -age and self.newest.get(node.state, node) == node:
                return node
            heapq.heappop(self.heap)

    def pop(self):
        self.remove(node := self.peek())
        return node


class ModelSearch:
    def __init__(self, search):
        self.search, self.newest = search, {}

    def __getattr__(self, name):
        return getattr(self.search, name)

    def open_list(self):
        return ModelList(self.newest)

    def expand(self, node):
        children = list(self.search.expand(node))
        self.newest.update((child.state, child) for child in children)
        return children


@algorithm
def juggling(search):
    a, b, digest = search.open_list(), search.open_list(), 0
    a.push(search.root, 0.0, 0.0)
    for turn in range(300):
        one, other = (a, b) if len(a) and (search.random() < 0.5 or not b) else (b, a)
        if not one:
            break
        if search.random() < 0.3:
            one.push(one.peek(), int(9 * search.random()), 1.0)
        node = one.pop()
        if turn > 20 or search.random() < 0.5:
            other.remove(node)
        for child in search.expand(node):
            a.push(child, int(9 * search.random()) / 2, child.depth % 2)
            if search.random() < 0.7:
                b.push(child, -child.depth, 0.0)
        digest = (digest * 31 + node.number + 1000 * len(a) + 7 * len(b)) % 1_000_003
        search.record("digest", digest)


@pytest.mark.parametrize(("problem", "keys"), [("tiles", TILES), ("grid", {"size": 60})])
def test_open_lists_behave_as_heaps(problem, keys, interpret):
    def digests(function):
        results = [solve(problem, function, seed=seed, **keys) for seed in range(3)]
        assert all(each.expanded > 100 and each.status == "gave_up" for each in results)
        return [each.metrics["digest"] for each in results]

    from_machine_code = digests(marked(juggling))
    interpret()
    expected = digests(algorithm(lambda search: juggling(ModelSearch(search))))
    assert from_machine_code == digests(marked(juggling)) == expected and len(set(expected)) == 3


def test_incumbents_improve_and_the_best_is_kept_at_a_limit():
    whole = solve("tiles", RESTARTING, w=8, **TILES)
    costs = [each["cost"] for each in whole.incumbents]
    assert costs == sorted(set(costs), reverse=True) and costs[0] > costs[-1] == whole.cost == 31
    assert whole.metrics == {"restarts": len(costs)} and whole.bound == 1
    limit = whole.incumbents[0]["expanded"] + 1
    cut = solve("tiles", RESTARTING, w=8, limits={"expanded": limit}, **TILES)
    assert (cut.status, cut.expanded, len(cut.solution)) == ("node_limit", limit, costs[0])


class Line:
    start, goal, name = 0, 4, "line"

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        return [("step", state + 1, 1), ("jump", state + 2, 5)] * (state < 4)

    def predecessors(self, state):
        return [("step", state - 1, 1), ("jump", state - 2, 5)]


def test_only_a_closed_graph_proves_that_there_is_no_path(interpret):
    interpret()
    line = Line()
    line.goal = 9
    assert solve(line, weighted).status == "unsolvable"
    assert solve(line, algorithm(lambda search: None)).status == "gave_up"
    with pytest.raises(WrongAnswer, match="not a goal"):
        solve(line, algorithm(lambda search: search.root))


def test_a_function_of_a_problem_may_yield_solutions():
    def improving(problem):
        problem.record("before", len(list(problem.predecessors(problem.goal))))
        for actions in (["jump", "jump"], ["step", "step", "jump"], ["jump", "jump"]):
            problem.count(problem.name, 0 <= problem.random() < 1)
            yield actions
        while True:
            list(problem.successors(0))

    result = solve(Line(), improving, limits={"expanded": 5})
    assert [each["cost"] for each in result.incumbents] == [10, 7]
    assert (result.status, result.cost, result.generated) == ("node_limit", 7, 10)
    assert result.metrics == {"before": 2, "line": 3}


def test_a_two_way_algorithm_has_a_backward_side(interpret):
    interpret()

    @algorithm(two_way=True)
    def from_the_goal(search):
        back = search.backward()
        open = back.open_list()
        open.push(back.root, 0)
        while (node := open.pop()).state != search.root.state:
            for child in back.expand(node):
                open.push(child, child.g)
        search.met(search.root, node)

    assert solve("romania", from_the_goal).cost == 418
    with pytest.raises(InputError, match="searches from both ends"):
        solve("romania", from_the_goal, direction="backward")


HEAD = "import numpy, searchlab\n@searchlab.compiled\n@searchlab.algorithm\n"
MISTAKES = """def f(search, which=0):
    if which == 0:
        search.count("x", numpy.zeros(3)[which + 3])
    if which == 1:
        search.open_list().pop()
    if which == 2:
        search.count("x", search.root.parent.g)
    if which == 3:
        search.count("x", 2**62 * which)
    if which == 4:
        search.count("x", deeper(1))
    while True:
        search.count("x")
def deeper(n):
    return 0 if n < 0 else deeper(n + 1) % 7
"""


@pytest.mark.parametrize(
    ("which", "line", "error"),
    [
        (0, 6, "IndexError"),
        (1, 8, "the open list is empty"),
        (2, 10, "None"),
        (3, 12, "overflowed"),
        (4, 18, "RecursionError"),
    ],
)
def test_a_failure_in_compiled_code_has_its_line(which, line, error, cli, write):
    write("mine.py", HEAD + MISTAKES)
    status, printed = cli("solve", "algorithm=mine.py:f", f"algorithm.which={which}")
    assert status == 1 and f'mine.py", line {line}' in printed and error in printed, printed
    assert len(printed.splitlines()) < 25


def test_an_endless_loop_meets_the_time_limit(write):
    write("mine.py", HEAD + MISTAKES)
    assert solve("tiles", "mine.py:f", which=5, limits={"seconds": 0.1}).status == "time_limit"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("search.open_list().push(search.root, 'low')", "needs a number as priority"),
        ("search.expand(3)", "needs a node"),
        ("search.root.cost", "no .cost on Node"),
        ("search.root.state", "cannot read node.state"),
    ],
)
def test_what_cannot_be_compiled_stops_a_sweep_before_it_starts(body, reason, cli, write, here):
    write("mine.py", f"{HEAD}def f(search):\n    {body}\n")
    status, printed = cli("run", "algorithm=mine.py:f", "workers=0", "out=r")
    assert status == 2 and "mine.py, line 5," in printed and reason in printed, printed
    assert len(printed.splitlines()) <= 4 and not list(here.glob("r/*.parquet"))


def test_only_an_edited_file_is_compiled_again(write):
    program = (
        "import sys, searchlab\n"
        "result = searchlab.solve('tiles', 'mine.py:f', 'mine.py:h', depth=4, reference_seconds=0)\n"
        "print(result.metrics['x'], 'searchlab.engine.compiling.checks' in sys.modules)"
    )
    source = HEAD + "def f(search):\n    search.record('x', search.root.h + K)\n"
    source += "@searchlab.compiled\ndef h(state, goal):\n    return 10 * K\n"

    def run():
        return subprocess.check_output([sys.executable, "-c", program], text=True).split()

    write("mine.py", source + "K = 1")
    assert searchlab.solve("tiles", "mine.py:f", "mine.py:h", depth=4).metrics == {"x": 11}
    assert run() == ["11", "False"]
    write("mine.py", source + "K = 2")
    assert run() == ["22", "True"]


LARGE = np.arange(200_000)


def is_even(n):
    if n == 0:
        return True
    return is_odd(n - 1)


def is_odd(n):
    if n == 0:
        return False
    return is_even(n - 1)


def test_code_that_holds_addresses_is_not_kept_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("searchlab.engine.compiling.cache.kernel_folder", lambda: tmp_path)
    for function, value in ((lambda n: LARGE[n], 7), (lambda n: is_odd(n), 1)):
        assert machine_code(function, lambda f: lambda n: f(n), "i").call(7) == value
    assert not list(tmp_path.glob("*.code"))
    assert machine_code(lambda n: n + 7, lambda f: lambda n: f(n), "i").call(7) == 14
    assert len(list(tmp_path.glob("*.code"))) == 1


def test_a_compiled_algorithms_own_lists_count_as_memory():
    @compiled
    @algorithm
    def hoarding(search):
        hoard = [np.ones(100)]
        while len(hoard) < 400_000:
            hoard.append(np.ones(100))

    assert solve("tiles", hoarding, limits={"memory_mb": 20}).status == "memory_limit"


def test_an_endless_loop_in_a_heuristic_meets_the_time_limit():
    @compiled
    def h(state, goal):
        while state[0] == 0:
            pass
        return 0

    result = solve("tiles", heuristic=h, limits={"seconds": 0.2}, **TILES)
    assert result.status == "time_limit"
