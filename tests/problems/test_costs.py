"""Tiles and pancakes whose moves differ in cost, and GAP-k, against plain Dijkstra on whole spaces."""

import functools
import itertools
import math
import random
from fractions import Fraction

import networkx
import numpy as np
import oracle
import pytest

from searchlab import InputError, presets, problems, solve
from searchlab.problems import heuristics

PRICES = {"inverse": lambda tile: Fraction(1, tile), "sqrt": math.sqrt}
GOAL = (3, 1, 5, 0, 2, 4)


def instance(kind, **keys):
    return problems.load(presets.preset("problem", kind) | keys).problem(0)


def estimates(problem, heuristic, states, **given):
    task = heuristics.task_for(problem, heuristic, given)
    values = task.estimates(np.array([problem.encode(state) for state in states])) / task.unit
    return dict(zip(states, values.tolist(), strict=True))


@functools.cache
def boards(costs):
    puzzle, graph = oracle.Puzzle(GOAL, GOAL, 3, tile_costs=True), networkx.Graph()
    for state in oracle.steps_from(puzzle, GOAL):
        for _, child, tile in puzzle.successors(state):
            graph.add_edge(state, child, weight=PRICES[costs](tile))
    return graph, networkx.single_source_dijkstra_path_length(graph, GOAL)


@pytest.mark.parametrize("name", ["manhattan", "misplaced", "linear_conflict", "pdb", "perfect"])
@pytest.mark.parametrize("costs", PRICES)
def test_tile_heuristics_keep_their_properties(costs, name):
    graph, true = boards(costs)
    problem = instance("tiles", size="2x3", goal=GOAL, costs=costs)
    h = estimates(problem, name, list(graph))
    assert all(h[state] <= true[state] + 1e-9 for state in graph) and max(h.values()) > 2
    if heuristics.properties(problem, name).consistent:
        assert all(abs(h[a] - h[b]) <= cost + 1e-9 for a, b, cost in graph.edges(data="weight"))
    if name == "perfect":
        assert h == pytest.approx({state: float(cost) for state, cost in true.items()})


@pytest.mark.parametrize("costs", PRICES)
def test_tile_costs_are_true_to_the_last_digits(costs):
    graph, true = boards(costs)
    for start in random.Random(0).sample(sorted(graph), 10):
        for keys in ({}, {"direction": "backward"}):
            result = solve("tiles", size="2x3", start=start, goal=GOAL, costs=costs, **keys)
            assert result.cost == pytest.approx(float(true[start]), rel=1e-14)
            assert result.cost == result.optimal_cost == result.lower_bound


def test_inverse_costs_tie_as_fractions_do():
    class Inverse(oracle.Puzzle):
        def successors(self, state):
            return [(a, child, Fraction(1, tile)) for a, child, tile in super().successors(state)]

        def heuristic(self, state):
            places = [(divmod(n, 3), divmod(tile, 3), tile) for n, tile in enumerate(state) if tile]
            return sum(Fraction(abs(a - c) + abs(b - d), t) for (a, b), (c, d), t in places)

    for number in range(1, 5):
        result = solve("tiles", depth=14, costs="inverse", instance=number)
        truth = oracle.best_first(Inverse(result.path[0], result.path[-1], 3, True))
        assert (result.path, result.expanded, result.generated) == truth[:3]


def test_sums_of_roots_tie_exactly():
    cost = instance("tiles", size=5, costs="sqrt").puzzle.costs
    assert cost[2] + cost[8] == cost[18] and cost[1] + cost[9] == cost[16] == 2 * cost[4]


@pytest.mark.parametrize("costs", PRICES)
def test_the_largest_tile_of_the_largest_board(costs):
    start, goal = (*range(1, 24), 0, 24), (*range(1, 25), 0)
    result = solve("tiles", start=start, goal=goal, costs=costs)
    assert result.cost == float(PRICES[costs](24)) == pytest.approx(result.h_start, rel=1e-11)


def test_what_does_not_hold_with_other_costs_is_not_offered():
    with pytest.raises(InputError, match="takes no account of sqrt costs"):
        solve("tiles", "astar", "sequence", goal="1 2 3 8 0 4 7 6 5", costs="sqrt")
    assert not problems.load(presets.preset("problem", "korf100") | {"costs": "inverse"}).proved


@functools.cache
def stacks(costs):
    graph = networkx.Graph()
    for stack in itertools.permutations(range(1, 7)):
        for n in range(2, 7):
            cost = max(stack[0], stack[n - 1]) if costs == "heavy" else 1
            graph.add_edge(stack, stack[:n][::-1] + stack[n:], weight=cost)
    return graph


def gaps(stack, goal, k=0, heavy=False):
    together = set(map(frozenset, itertools.pairwise((*goal, math.inf))))
    apart = [min(two) for two in itertools.pairwise((*stack, math.inf)) if set(two) not in together]
    return sum(cake if heavy else 1 for cake in apart if cake > k)


@pytest.mark.parametrize("k", [0, 1, 2, 9])
@pytest.mark.parametrize("costs", ["unit", "heavy"])
def test_gap_k_is_as_defined_and_consistent_from_both_ends(costs, k):
    graph, ahead = stacks(costs), instance("pancake", start="4 1 6 2 5 3", costs=costs)
    for problem in (ahead, ahead.reversed()):
        h = estimates(problem, "gap", list(graph), k=k)
        assert h == {stack: gaps(stack, problem.goal, k, costs == "heavy") for stack in graph}
        assert all(abs(h[a] - h[b]) <= cost for a, b, cost in graph.edges(data="weight"))


@pytest.mark.parametrize("algorithm", ["astar", "mm"])
@pytest.mark.parametrize("costs", ["unit", "heavy"])
def test_stacks_are_sorted_at_the_least_cost(costs, algorithm, fewer_kernels):
    true = networkx.single_source_dijkstra_path_length(stacks(costs), (1, 2, 3, 4, 5, 6))
    for start, k in itertools.product(random.Random(1).sample(sorted(true), 10), (0, 2)):
        from_zero = [cake - 1 for cake in start]
        one, other = (
            solve("pancake", algorithm, start=stack, costs=costs, heuristic_k=k)
            for stack in (start, from_zero)
        )
        assert one.cost == other.cost == one.optimal_cost == true[start]
        assert one.expanded == other.expanded


@pytest.mark.parametrize("k", [-1, 1.5, None, "two"])
def test_a_bad_k_is_refused(k):
    with pytest.raises(InputError, match="heuristic.k must be a"):
        solve("pancake", heuristic_k=k)


def test_older_runs_keep_their_ids():
    for keys in ({}, {"heuristic_k": 0, "costs": "unit"}):
        result = solve("pancake", size=7, **keys)
        assert (result.run_id, result.expanded) == ("5f0289ed49d6a962de29", 7)
    assert solve("tiles", start="1 2 5/3 0 4", costs="tile").run_id == "12346b1e5ed98746fcc8"
    others = {"heuristic_k": 1}, {"costs": "heavy"}, {}
    assert len({solve("pancake", size=7, **keys).run_id for keys in others}) == 3
