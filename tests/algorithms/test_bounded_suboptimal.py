"""Focal search, EES and DPS count exactly as their definitions do, written out with no data structures."""

import itertools
import math
from fractions import Fraction

import oracle
import pytest

from searchlab import admissible, solve


def by_definition(problem, select, w):
    """Graph search that scans all of OPEN for each selection. A node is (g, h, d, depth, age, parent)."""
    ages, h = itertools.count(), problem.heuristic
    d = getattr(problem, "moves_to_go", h)
    root = 0, h(problem.start), d(problem.start), 0, 0, None
    open, best, expanded, generated = {problem.start: root}, {problem.start: 0}, 0, 0
    memory = {"root": root, "bound": 0}
    while open:
        state = select(open, Fraction(str(w)), memory)
        g, _, _, depth, _, parent = open.pop(state)
        if problem.is_goal(state):
            return pytest.approx(float(g)), expanded, generated
        expanded += 1
        for child, cost in oracle.children(problem, state, parent):
            generated += 1
            if g + cost < best.get(child, math.inf):
                best[child] = g + cost
                open[child] = g + cost, h(child), d(child), depth + 1, -next(ages), state
    return None, expanded, generated


def focal(open, w, memory):
    limit = w * min(g + h for g, h, *_ in open.values())
    ranks = {s: (d, g + h, age) for s, (g, h, d, _, age, _) in open.items() if g + h <= limit}
    return min(ranks, key=ranks.get)


def ees(open, w, memory):
    _, root_h, root_d, *_ = memory["root"]

    def corrected(g, h, d, depth, age, _):
        if not depth or not d:
            return g + h, d, age
        error_of_h = max(Fraction(g + h - root_h) / depth, 0)
        error_of_d = max(Fraction(depth + d - root_d) / depth, 0)
        if error_of_d >= 1:
            return math.inf, math.inf, age
        d_hat = d / (1 - error_of_d)
        return g + h + d_hat * error_of_h, d_hat, age

    hats = {state: corrected(*node) for state, node in open.items()}
    best_f = min(open, key=lambda s: (open[s][0] + open[s][1], open[s][1], open[s][4]))
    best_f_hat = min(hats, key=hats.get)
    near = [state for state in hats if hats[state][0] <= w * hats[best_f_hat][0]]
    best_d_hat = min(near, key=lambda s: (hats[s][1], hats[s][0], hats[s][2]))
    limit = w * (open[best_f][0] + open[best_f][1])
    return next((s for s in (best_d_hat, best_f_hat) if hats[s][0] <= limit), best_f)


def dps(open, w, memory):
    bound = memory["bound"] = max(memory["bound"], w * min(g + h for g, h, *_ in open.values()))

    def rank(state):
        g, h, _, _, age, _ = open[state]
        potential = (bound - g) / h if h else math.inf if g <= bound else -math.inf
        return -potential, h, g, age

    return min(open, key=rank)


RULES = {"focal": focal, "ees": ees, "dps": dps}


def counts(result):
    return result.cost, result.expanded, result.generated


class WholeGraph(oracle.Arcs):
    """Whole costs, some of them 0, and an admissible h that is not consistent."""

    def __init__(self, seed):
        graph = oracle.random_graph(seed, nodes=40, density=2.5)
        super().__init__([(a, b, round(cost)) for a, b, cost in graph.arcs], start=0, goal=39)
        estimates = oracle.admissible_estimates(self.distances_from(39, backward=True), seed)
        self.h = {node: int(min(h, 99)) for node, h in estimates.items()}


def test_most_of_the_graphs_have_a_path_and_some_have_none():
    assert 30 < sum(solve(WholeGraph(seed)).solved for seed in range(60)) < 60


@pytest.mark.parametrize("w", [1, 1.1, 1.5, 3])
@pytest.mark.parametrize("name", RULES)
def test_on_graphs(name, w):
    for problem in map(WholeGraph, range(60)):
        assert counts(solve(problem, name, w=w)) == by_definition(problem, RULES[name], w)


@pytest.mark.parametrize("w", [1, 1.1, 1.5, 3])
@pytest.mark.parametrize("name", RULES)
def test_on_the_eight_puzzle(name, w):
    for instance in range(1, 7):
        result = solve("tiles", name, w=w, depth=18, instance=instance)
        problem = oracle.Puzzle(result.path[0], result.path[-1], 3)
        assert counts(result) == by_definition(problem, RULES[name], w)
        assert result.lower_bound <= 18 <= result.cost <= w * 18


@pytest.mark.parametrize("name", RULES)
def test_a_large_map_outgrows_the_first_tables(name):
    optimum = solve("grid", size=150, walls=0.3).cost
    assert solve("grid", name, size=150, walls=0.3).cost == pytest.approx(optimum)
    result = solve("grid", name, size=150, walls=0.3, w=1.05)
    assert result.expanded > 1024 and result.lower_bound <= optimum <= result.cost <= 1.05 * optimum


@pytest.mark.parametrize("name", RULES)
def test_infinite_estimates_go_last(name):
    problem = oracle.parse("S>A 1, S>B 5, A>C 1, B>G 1")
    h = admissible(lambda state, goal: math.inf if state in "AC" else 0)
    assert counts(solve(problem, name, h, w=2)) == (6, 2, 3)
    mistaken = lambda state, goal: math.inf if state == "B" else -1  # noqa: E731
    result = solve(problem, name, mistaken, w=2)
    assert (result.cost, result.bound, result.lower_bound) == (6, None, None)


@pytest.mark.parametrize("name", [*RULES, "awastar", "arastar"])
@pytest.mark.parametrize(
    ("problem", "keys"),
    [("tiles", {"size": "2x3"}), pytest.param("pancake", {}, marks=pytest.mark.thorough)],
)
def test_from_every_state_of_a_small_space(name, problem, keys):
    goal = (0, 1, 2, 3, 4, 5)
    puzzle = oracle.Puzzle(goal, goal, 3)
    distances, waiting = {goal: 0}, [goal]
    for state in waiting:
        flips = [state[:n][::-1] + state[n:] for n in range(2, 7)]
        slides = [child for _, child, _ in puzzle.successors(state)]
        for child in slides if problem == "tiles" else flips:
            if child not in distances:
                distances[child] = distances[state] + 1
                waiting.append(child)
    assert len(distances) == (360 if problem == "tiles" else 720)
    for start, optimum in distances.items():
        result = solve(problem, name, w=1.5, start=start, reference_seconds=0, **keys)
        costs = [each["cost"] for each in result.incumbents or ()]
        assert result.lower_bound <= optimum <= result.cost <= result.bound * optimum
        assert result.bound == (1.5 if name in RULES else 1)
        assert costs == sorted(set(costs), reverse=True) and max(costs, default=0) <= 1.5 * optimum
