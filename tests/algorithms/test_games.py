"""Minimax and alpha-beta, against Knuth and Moore's formula and plain recursion."""

import math
import random

import pytest
from conftest import ROOT

import searchlab
from searchlab import InputError, solve
from searchlab.rows.measures import branching_factor


class Nested:
    """A list is a position, and a number is the end. A state is the indices that lead to it."""

    start = ()

    def __init__(self, tree, seed=0):
        self.tree, self.seed = tree, seed

    def at(self, state):
        node = self.tree
        for index in state:
            node = node[index]
        return node

    def is_terminal(self, state):
        return not isinstance(self.at(state), list)

    def utility(self, state):
        return self.at(state)

    def successors(self, state):
        return [(n, (*state, n)) for n in range(len(self.at(state)))]

    def heuristic(self, state):
        return random.Random(f"{self.seed}{state}").randint(-3, 3)


class Irregular(Nested):
    """A player may move twice running."""

    def is_max(self, state):
        return sum(state) % 3 != 1


def random_tree(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*range(-4, 5), 0.5, math.inf, -math.inf])
    return [random_tree(rng, depth - 1) for _ in range(rng.randint(1, 4))]


def recursion(game, state, prunes, bound, width, ordered, alpha=-math.inf, beta=math.inf):
    """(value, line, leaves, generated)"""
    if game.is_terminal(state) or len(state) == bound:
        return (game.utility if game.is_terminal(state) else game.heuristic)(state), [], 1, 0
    sign = 1 if (game.is_max(state) if hasattr(game, "is_max") else len(state) % 2 == 0) else -1
    moves = sorted(
        game.successors(state), key=lambda move: -sign * game.heuristic(move[1]) * ordered
    )
    best, leaves, generated = None, 0, 0
    for action, child in moves[:width]:
        value, line, below, more = recursion(
            game, child, prunes, bound, width, ordered, alpha, beta
        )
        leaves, generated = leaves + below, generated + more + 1
        if best is None or sign * value > sign * best[0]:
            best = value, [action, *line]
        alpha, beta = (max(alpha, value), beta) if sign > 0 else (alpha, min(beta, value))
        if prunes and alpha >= beta:
            break
    return *best, leaves, generated


@pytest.mark.parametrize("kind", [Nested, Irregular])
@pytest.mark.parametrize(
    ("bound", "width", "ordered"),
    [
        (None, None, False),
        (None, None, True),
        (2, None, True),
        (0, None, True),
        (3, 2, True),
        (None, 1, False),
    ],
)
def test_both_equal_plain_recursion(kind, bound, width, ordered):
    for seed in range(60):
        game, answers = kind(random_tree(random.Random(seed), 5), seed), []
        for name in ("minimax", "alphabeta"):
            result = solve(game, name, bound=bound, width=width, unordered=not ordered)
            answers.append((result.value, result.solution))
            assert (*answers[-1], result.leaves, result.generated) == recursion(
                game, (), name == "alphabeta", bound, width, ordered
            )
        assert answers[0] == answers[1]


@pytest.mark.parametrize(
    ("b", "d"), [(1, 5), (2, 9), (3, 0), (3, 1), (3, 6), (4, 5), (7, 4), (35, 3)]
)
def test_uniform_trees(b, d):
    fewest = b ** math.ceil(d / 2) + b ** (d // 2) - 1
    for instance in range(1, 6):
        found = {}
        for order in ("best", "random", "worst"):
            keys = {"branching": b, "depth": d, "order": order, "instance": instance}
            whole, found[order] = (
                solve("game_tree", name, **keys) for name in ("minimax", "alphabeta")
            )
            assert whole.leaves == b**d and whole.length == d and whole.cost is None
            assert (found[order].value, found[order].solution) == (whole.value, whole.solution)
            assert whole.ebf == (pytest.approx(b) if d else None)
            assert solve("game_tree", heuristic="true_value", **keys).leaves == fewest
            assert (
                solve("game_tree", heuristic="true_value", bound=d // 2, **keys).value
                == whole.value
            )
        assert (
            fewest
            == found["best"].leaves
            <= found["random"].leaves
            <= found["worst"].leaves
            == b**d
        )
        assert len({result.value for result in found.values()}) == 1


def test_tic_tac_toe_is_a_draw():
    whole = solve("tictactoe", "minimax")
    assert (whole.value, whole.generated + 1, whole.leaves) == (0, 549_946, 255_168)
    assert sorted(whole.solution) == list(range(1, 10))
    assert solve("tictactoe").value == solve("tictactoe", heuristic="zero").value == 0


def test_nilssons_first_move_is_the_centre():
    result = solve("tictactoe", bound=2)
    assert (result.value, result.solution[0]) == (0.1, 5)


@pytest.mark.parametrize(
    ("start", "value"),
    [("XO./.../...", 1), ("x.. .o. ...", 0), ("XX_/OO_/X__", -1), ("XXX/OO./...", 1)],
)
def test_tic_tac_toe_from_the_middle(start, value):
    assert solve("tictactoe", start=start).value == value


def test_ebf_is_for_the_depth_searched():
    result = solve("tictactoe", "minimax", start="XX./OO./...")
    assert result.solution == [3] and result.ebf == branching_factor(result.generated, 5)


def test_a_long_game_outgrows_its_first_arrays():
    class Countdown:
        start = 3000
        utility = staticmethod(lambda state: 7)
        successors = staticmethod(lambda state: [("on", state - 1)] * (state > 0))

    result = solve(Countdown())
    assert (result.value, result.path) == (7, list(range(3000, -1, -1)))


def test_nim_is_lost_from_one_more_than_a_multiple_of_four():
    for sticks in range(1, 19):
        result = solve(f"{ROOT}/examples/nim.py:Nim", args={"sticks": sticks})
        assert result.value == (-1 if sticks % 4 == 1 else 1) and sum(result.solution) == sticks


def test_the_trace_shows_the_textbooks_cut():
    trace = solve(Nested([[3, 12, 8], [2, 4, 6], [14, 5, 2]]), heuristic="zero", trace=True).trace
    assert trace.query("outcome == 'game over'")["value"].tolist() == [3, 12, 8, 2, 14, 5, 2]
    assert trace.query("outcome == 'cut off'")[["node", "alpha", "beta"]].values.tolist() == [
        ["(1,)", 3, 2]
    ]


@pytest.mark.parametrize(
    ("problem", "keys", "message"),
    [
        ("tictactoe", {"algorithm": "astar"}, "is a game; use minimax or alphabeta"),
        ("romania", {"algorithm": "minimax"}, "does not fit"),
        ("tictactoe", {"start": "XXX"}, "nine cells"),
        ("tictactoe", {"start": "OO./X../..."}, "X moves first"),
        ("game_tree", {"branching": 100, "depth": 9}, "limit"),
        ("game_tree", {"order": "bset"}, "Did you mean 'best'"),
    ],
)
def test_bad_input(problem, keys, message):
    with pytest.raises(InputError, match=message):
        solve(problem, **keys)


@pytest.mark.thorough
def test_better_order_brings_the_branching_factor_down(here, cli):
    rows = searchlab.run("experiment=move_ordering", "problem.depth=6", "workers=0")
    ebf = rows.groupby(["order", "heuristic"])["ebf"].mean()
    noisy = [f"true_value+{noise}noise" for noise in ("", "0.3*", "0.1*")]
    falling = [ebf["worst", "zero"], *ebf["random"][["zero", *noisy, "true_value"]]]
    assert falling == sorted(falling, reverse=True) and falling[0] == pytest.approx(9)
    assert 3 < falling[-1] < 3.6 and falling[-1] == pytest.approx(ebf["best", "zero"])
    assert not (here / "results/move_ordering/_unproved.jsonl").exists()
    assert cli("report", "results/move_ordering")[0] == 0


def test_an_infinite_estimate_ties_with_an_infinite_utility():
    result = solve(Nested([[0], math.inf]), heuristic=lambda state, goal: math.inf, bound=1)
    assert (result.value, result.solution) == (math.inf, [0])


def test_a_game_for_aima_python():
    class Nim:
        initial = (6, "a")
        actions = staticmethod(lambda state: range(1, min(state[0], 3) + 1))
        result = staticmethod(lambda state, taken: (state[0] - taken, "ab"[state[1] == "a"]))
        utility = staticmethod(lambda state, player: 1 if state[1] == player else -1)
        terminal_test = staticmethod(lambda state: state[0] == 0)
        to_move = staticmethod(lambda state: state[1])

    assert (solve(Nim()).value, solve(Nim()).solution[0]) == (1, 1)


def test_mistaken_forms_are_named(write):
    with pytest.raises(TypeError, match=r"must yield \(action, state\)"):
        solve(type("Bare", (Nested,), {"successors": lambda self, state: ["zw"]})([1]))
    with pytest.raises(TypeError, match=r"must yield \(action, a hashable state, cost\)"):
        solve(type("WithGoal", (Nested,), {"is_goal": lambda self, state: False})([1]))
    write(
        "mixed.py",
        "from types import SimpleNamespace as Of\nclass Set:\n    instances = lambda: [(1, Of(utility=0)), (2, Of())]",
    )
    with pytest.raises(InputError, match="mixes a game and a search for a path"):
        solve("mixed.py:Set", instance=1)


def test_the_report_tells_whether_pruning_changed_the_value(here, cli, solve_json):
    words = "problem=tictactoe", "problem.start=XO./.../...", "algorithm.bound=1,null", "workers=0"
    status, printed = cli("run", *words)
    assert status == 0 and "value" in printed and "optimum" not in printed
    table = searchlab.analysis.game_values(searchlab.load("results/tictactoe")).set_index("variant")
    assert table["exact"].to_dict() == {
        "alphabeta open_lines": 1,
        "alphabeta open_lines bound=1": 0,
    }
    assert cli("report", "results/tictactoe")[0] == 0
    assert (here / "results/tictactoe/_report/tables/tictactoe-start-xo--values.csv").exists()
    assert "name: alphabeta" in cli("run", *words, "--cfg", "job")[1]


def test_json_tells_a_win_from_a_loss(write, solve_json):
    write(
        "lost.py",
        "class Lost:\n    start = 0\n    successors = lambda self, s: []\n    utility = lambda self, s: -float('inf')",
    )
    assert solve_json("problem=python", "problem.target=lost.py:Lost")["value"] == "-inf"
