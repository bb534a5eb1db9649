"""Where cost and distance differ, focal search and EES follow the problem's own d."""

import itertools

import oracle
import pytest
from test_bounded_suboptimal import RULES, by_definition, counts

import searchlab
from searchlab import InputError, presets, problems, solve
from searchlab.engine.compiling.structs import Words
from searchlab.errors import WrongAnswer
from searchlab.problems import heuristics

BY_D = ["focal", "ees"]


class HeavyTiles(oracle.Puzzle):
    moves_to_go = oracle.Puzzle.heuristic

    def heuristic(self, state):
        places = [(divmod(n, 3), divmod(tile, 3), tile) for n, tile in enumerate(state)]
        return sum(tile * (abs(a - c) + abs(b - d)) for (a, b), (c, d), tile in places)


class Stairs:
    """A long stride costs more than the steps that it saves."""

    def __init__(self, start=0, goal=41):
        self.start, self.goal = start, goal

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        for stride in (1, -1, 3, -3, 7, -7):
            if 0 <= state + stride <= 60:
                yield stride, state + stride, 3 * abs(stride) - 1

    @searchlab.consistent
    def heuristic(self, state):
        return 2 * abs(self.goal - state)

    def moves_to_go(self, state):
        return (abs(self.goal - state) + 6) // 7

    def reversed_problem(self):
        return type(self)(self.goal, self.start)


@searchlab.compiled
class CompiledStairs(Stairs):
    pass


@pytest.mark.parametrize("name", BY_D)
def test_tiles_with_costs(name):
    for w, number in itertools.product((1.1, 1.5, 3), range(1, 5)):
        result = solve("tiles", name, w=w, depth=16, costs="tile", instance=number)
        problem = HeavyTiles(result.path[0], result.path[-1], 3, True)
        assert counts(result) == by_definition(problem, RULES[name], w)


@pytest.mark.parametrize("form", [Stairs, CompiledStairs])
@pytest.mark.parametrize("name", BY_D)
def test_a_users_problem(name, form, fewer_kernels):
    class Unaware(Stairs):
        moves_to_go = Stairs.heuristic

    differs = False
    for w, goal in itertools.product((1.1, 1.3, 3), (20, 41, 59)):
        expected = by_definition(Stairs(0, goal), RULES[name], w)
        assert counts(solve(form(0, goal), name, w=w)) == expected
        differs |= by_definition(Unaware(0, goal), RULES[name], w)[1:] != expected[1:]
    assert differs


@pytest.mark.parametrize(
    ("kind", "keys", "moves"),
    [
        ("tiles", {"start": "1 2 5/3 0 4", "costs": "inverse"}, 4),
        ("tiles", {"start": (5, *range(1, 5), 6, 0, *range(7, 25)), "costs": "sqrt"}, 2),
        ("pancake", {"start": "3 1 2 5 4", "costs": "heavy"}, 3),
        ("queens", {"size": 6}, 6),
        ("tsp", {"size": 6}, 6),
    ],
)
def test_each_domain_counts_moves_whatever_the_heuristic(kind, keys, moves):
    problem = problems.load(presets.preset("problem", kind) | keys).problem(0)
    space, goal = heuristics.task_for(problem).space, solve(kind, trace=1, **keys).path[-1]
    d = [space.moves_to_go(Words.of(problem.encode(s))) for s in (problem.start, goal)]
    assert space.counts_moves() and d == [moves, 0]


class Negative(Stairs):
    def moves_to_go(self, state):
        return 5 - state


@searchlab.compiled
class CompiledNegative(Negative):
    pass


@searchlab.compiled
class Overflowing(Stairs):
    def moves_to_go(self, state):
        return (state + 2) ** 70 % 5


@pytest.mark.parametrize("form", [Negative, CompiledNegative])
def test_a_negative_count_is_refused(form):
    with pytest.raises(ValueError, match="moves_to_go gave -2 for 7"):
        solve(form(), "focal")


def test_the_compiled_count_is_compared_with_python():
    with pytest.raises(WrongAnswer, match="Overflowing.moves_to_go gives 4.0 in Python"):
        solve(Overflowing())


@pytest.mark.parametrize("form", [Stairs, CompiledStairs])
def test_a_reversed_problem_brings_its_heuristic_to_the_backward_side(form):
    ahead, backward = solve(form(41, 3)), solve(form(3, 41), direction="backward")
    assert counts(backward) == counts(ahead) and backward.h_start == backward.cost == 76
    assert backward.solution == [1] * 38 and backward.bound == 1
    both = solve(form(3, 41), "mm")
    assert (both.cost, both.bound) == (76, 1) and both.expanded <= 38


def test_a_reversed_problem_must_swap_the_ends():
    class Unswapped(Stairs):
        def reversed_problem(self):
            return Unswapped()

    with pytest.raises(InputError, match="a new Unswapped whose start is 41 and whose goal is 0"):
        solve(Unswapped(), direction="backward")
