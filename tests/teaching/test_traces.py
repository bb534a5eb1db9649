"""The table of a traced search, against searches worked by hand and against what the search then did."""

import re
import time

import pytest
from oracle import Arcs, parse

import searchlab
from searchlab import solve
from searchlab.engine.compiling import kernels
from searchlab.engine.runtime import events


def graph(text):
    return parse(text).networkx()


def test_closed_is_in_the_order_of_closing_and_takes_the_goal():
    tree = graph("A>B, A>E, A>F, B>C, B>D, F>G")
    steps = solve(tree, "dfs", start="A", goal="G", trace=True).steps
    assert ["".join(step["closed"]) for step in steps[-2:]] == ["FEDCBA", "GFEDCBA"]
    assert steps[-1]["closed_parents"] == [*"FAABBA", None]
    assert (steps[1]["open"], steps[1]["open_parents"]) == ([*"CDEF"], [*"BBAA"])
    assert [step["parent"] for step in steps] == [None, *"ABBAAF"]


def test_propagation_shows_the_new_f_and_each_repair(cli, write):
    write("g.csv", "from,to,cost\nS,A,1\nS,B,4\nA,B,1\nB,C,1\nC,G,6")
    write("h.csv", "node,h\nA,6")
    keys = {"file": "g.csv", "estimates": "h.csv", "directed": True, "start": "S", "goal": "G"}
    step = solve("graph", reopen="propagate", trace=True, **keys).steps[3]
    assert (step["node"], step["open"], step["open_f"]) == ("A", ["G"], [9])
    assert step["repaired"] == ["B (parent S → A, g 4 → 2)", "C (g 5 → 3)", "G (g 11 → 9)"]
    assert (step["closed"], step["closed_parents"]) == ([*"ACBS"], ["S", "B", "A", None])
    overrides = [f"problem.{key}={value}" for key, value in keys.items()]
    assert (
        "G (9) ← C" in cli("solve", "problem=graph", "reopen=propagate", "trace=9", *overrides)[1]
    )


@pytest.mark.parametrize(
    ("name", "keys"),
    [("astar", {"ties": ties, "w": 1.5}) for ties in ("low_h", "shallow", "fifo", "lifo")]
    + [("astar", {"reopen": "propagate", "w": 3}), ("bfs", {}), ("dfs", {}), ("greedy", {})]
    + [("beam", {"width": 3}), ("hill_climbing", {}), ("dfs", {"tree": True, "bound": 5})],
)
def test_the_head_of_open_is_selected_next(name, keys):
    steps = solve("grid", name, size=9, instance=2, trace=190, **keys).steps
    assert len(steps) > 3
    for step, following in zip(steps, steps[1:], strict=False):
        head = step["open"][0], step["open_parents"][0], step["open_f"][0]
        assert head == (following["node"], following["parent"], following["f"])


def test_a_duplicate_that_is_found_late_is_shown():
    diamond = graph("S>A 1, S>B 2, A>C 2, B>C 2, C>G 5")
    steps = solve(diamond, "ucs", start="S", goal="G", duplicates="lazy", trace=True).steps
    assert [step["pruned"] for step in steps] == [[], [], [], ["C (duplicate)"], []]


def test_a_jump_is_a_step():
    steps = solve("queens", "backjump", size=6, trace=2000).steps
    jumps = [n for n, step in enumerate(steps) if step["outcome"] == "jumped back to"]
    assert jumps
    for n in jumps:
        assert steps[n]["node"] in steps[n - 1]["path"][2:]
    plain = solve("queens", "backtrack", size=6, trace=2000)
    assert len(plain.steps) == 1 + plain.generated


def test_tracing_does_not_use_up_the_time_limit():
    keys = {"depth": 16, "instance": 1, "limits": {"seconds": 0.1}}
    result = solve("tiles", "bfs", trace=1000, **keys)
    assert (result.status, len(result.steps)) == ("solved", 1000)
    assert not kernels.mode.interprets and not events.has_listener()


def test_slow_code_still_meets_the_time_limit():
    class Slow:
        start = 0

        def is_goal(self, state):
            return False

        def successors(self, state):
            time.sleep(0.05)
            yield "on", state + 1, 1

    result = solve(Slow(), "bfs", trace=2000, limits={"seconds": 0.2})
    assert result.status == "time_limit" and len(result.steps) == result.expanded < 10


def test_a_python_problem_is_not_searched_twice():
    asked = []

    class Counted(Arcs):
        def successors(self, state):
            asked.append(state)
            return super().successors(state)

    arcs = parse("A>B, B>C, C>D, D>E, E>F, F>G").arcs
    result = solve(Counted(arcs, start="A", goal="Z"), "bfs", trace=2, reference_seconds=0)
    assert result.trace_is_cut and asked == [*"ABCDEFG"]


def test_a_users_algorithm_has_the_trace_of_the_built_in_one():
    @searchlab.algorithm
    def mine(search):
        open = search.open_list()
        open.push(search.root, search.root.h)
        while open:
            node = open.pop()
            if search.is_goal(node):
                return node
            for child in search.expand(node):
                open.push(child, child.g + child.h, child.h)
        return None

    assert solve("romania", mine, trace=True).steps == solve("romania", trace=True).steps


def test_focal_search_shows_d_and_orders_open_by_it(cli):
    """On open ground with four moves, d is the Manhattan distance."""
    keys = {"size": 9, "walls": 0, "moves": 4, "start": "0 0", "goal": "5 3"}
    for step in solve("grid", "focal", w=2, trace=True, **keys).steps:
        cells = [map(int, re.findall(r"\d+", cell)) for cell in [step["node"], *step["open"]]]
        assert [step["d"], *step["open_d"]] == [abs(5 - x) + abs(3 - y) for x, y in cells]
    steps = solve("romania", "focal", w=1.5, trace=True).steps
    assert [step["open"][0] for step in steps[:-1]] == [step["node"] for step in steps[1:]]
    assert steps[1]["open_f"][0] > min(steps[1]["open_f"])
    printed = cli("solve", "problem=romania", "algorithm=ees", "w=1.5", "trace=true")[1]
    assert "d" in printed.split("\n")[0].split() and ", d=" in printed


@pytest.fixture
def terminal(cli, monkeypatch):
    """The lines of a trace in a terminal of some width."""

    def terminal(width, *words):
        monkeypatch.setenv("TTY_COMPATIBLE", "1")
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setenv("COLUMNS", str(width))
        return cli("solve", "reference.seconds=0", *words)[1].split("\n\n")[0].split("\n")

    return terminal


def test_a_pipe_gets_whole_lists(cli):
    last = solve("tiles", "bfs", depth=10, instance=1, trace=True).steps[-1]
    words = "problem=tiles problem.depth=10 instances=1 algorithm=bfs trace=true"
    printed = cli("solve", *words.split())[1]
    assert "more" not in printed and len(last["open"]) > 30
    assert all(board in printed.split("\n")[51] for board in last["open"] + last["closed"])


@pytest.mark.parametrize("width", [60, 80, 120, 400])
def test_a_terminal_gets_whole_lists_when_they_fit(terminal, width):
    lines = terminal(width, "problem=romania", "trace=true")
    assert max(map(len, lines)) <= width and (len(lines) == 2 + 6) == (width == 400)
    assert (
        "Rimnicu Vilcea (413), Fagaras (415) ← Sibiu; Timisoara (447), Zerind (449) ← Arad; "
        "Oradea (671) ← Sibiu"
    ) in " ".join(" ".join(lines).split())
    assert "more" not in "".join(lines)


@pytest.mark.parametrize(("width", "size"), [(80, 3), (100, 3), (80, 4), (50, 4), (50, 5)])
def test_a_board_is_never_broken_within_a_row(terminal, width, size):
    start = [1, 2, size + 2, *range(3, size + 2), 0, *range(size + 3, size**2)]
    start = f"problem.start={' '.join(map(str, start))}"
    lines = terminal(width, "problem=tiles", start, "heuristic=misplaced", "trace=true")
    assert max(map(len, lines)) <= width
    rows = [row for line in lines for row in re.findall(r"(?<=/)[\d ]*?(?=/|  |[,;←…]|$)", line)]
    assert {len(row.split()) for row in rows} - {0} == {size}


def test_a_long_list_counts_what_it_leaves_out(terminal, write):
    write("g.csv", "from,to\n" + "".join(f"S,n{n}\n" for n in range(500)))
    keys = "problem.file=g.csv", "problem.start=S", "problem.goal=n499", "algorithm=bfs"
    text = "\n".join(terminal(80, "problem=graph", *keys, "trace=1"))
    assert len(re.findall(r"n\d+", text)) + int(re.search(r"… (\d+) more", text)[1]) == 500
