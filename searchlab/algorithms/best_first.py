"""Breadth-first, depth-first, uniform-cost, greedy and A* search, and their relatives."""

from typing import Any

from searchlab.algorithms.best_first_loop import BestFirst, Rules
from searchlab.algorithms.declaration import (
    Algorithm,
    Variant,
    depth_bound,
    optimal,
    optimal_if_costs_are_equal,
)
from searchlab.algorithms.weightings import BY_DEPTH, WEIGHTINGS, linear, order_of
from searchlab.engine.budget import Budget
from searchlab.engine.frontier import FIRST_STAYS, IF_CHEAPER, IF_SHALLOWER, REOPEN, TREE, Policy
from searchlab.engine.order import Order, whole_weights
from searchlab.engine.promise import Promise
from searchlab.engine.task import UNLIMITED, Search, Task
from searchlab.errors import InputError, flag, number, whole

# Past so many nodes a look-up waits for memory, and half of all nodes are never selected. So where
# duplicates are few, it pays to look for one only then. The whole 8-puzzle stays below this.
LATE_FROM = 250_000
QUEUE, STACK = Order(newest_first=False), Order(newest_first=True)


def bfs(task: Task, variant: Variant, budget: Budget) -> Search:
    rules = Rules(test_when_generated=True, max_depth=max_depth(variant))
    return BestFirst(task, budget, Policy(QUEUE, _unless_tree(variant, FIRST_STAYS)), rules)


def dfs(task: Task, variant: Variant, budget: Budget) -> Search:
    # Under a depth bound, a state closed deep down may still lead to a goal from higher up.
    bounded = variant.option("bound") is not None
    duplicates = _unless_tree(variant, IF_SHALLOWER if bounded else FIRST_STAYS)
    policy = Policy(STACK, duplicates, last_rule_first=True, admits_dearer=bounded)
    rules = Rules(max_depth=max_depth(variant), forgets_finished=duplicates == TREE)
    return BestFirst(task, budget, policy, rules, "reopened" * (duplicates == IF_SHALLOWER))


def ucs(task: Task, variant: Variant, budget: Budget) -> Search:
    policy = by_cost(linear(str(variant.ties), 1.0, 0.0), variant)
    return _by_f(task, budget, policy)


def greedy(task: Task, variant: Variant, budget: Budget) -> Search:
    policy = by_cost(linear(str(variant.ties), 0.0, 1.0), variant)
    return BestFirst(task, budget, policy, Rules(), "reopened")


def astar(task: Task, variant: Variant, budget: Budget) -> Search:
    policy = by_cost(order_of(task, variant), variant)
    return _by_f(task, budget, policy)


def beam(task: Task, variant: Variant, budget: Budget) -> Search:
    policy = _in_layers(*whole_weights(variant.w))
    return BestFirst(task, budget, policy, Rules(width=variant.option("width")))


def hill_climbing(task: Task, variant: Variant, budget: Budget) -> Search:
    rules = Rules(width=1, sideways=variant.option("sideways"))
    return BestFirst(task, budget, _in_layers(0.0, 1.0), rules)


class BacktrackGraph(BestFirst):
    """PS, NPS and NSS are the path, the path with OPEN, and the rest of CLOSED of a plain `dfs`."""

    def __init__(self, task: Task, variant: Variant, budget: Budget) -> None:
        super().__init__(task, budget, Policy(STACK, FIRST_STAYS, last_rule_first=True), Rules())

    def counters(self) -> dict[str, Any]:
        nodes, tally = self.storage.frontier.nodes, self.storage.frontier.tally
        applied = self.progress["entered"] + (tally["pending"] != 0) - 1
        standing = nodes[tally["selected"]]["depth"] if tally["open"] else 0
        return {**super().counters(), "backtracks": max(0, int(applied - standing))}


def by_cost(order: Order, variant: Variant) -> Policy:
    return Policy(order, _unless_tree(variant, IF_CHEAPER), REOPEN[variant.reopen or "always"])


def max_depth(variant: Variant) -> int:
    return UNLIMITED if variant.option("bound") is None else int(variant.option("bound"))


def _by_f(task: Task, budget: Budget, policy: Policy) -> Search:
    may_wait = policy.duplicates != TREE and policy.reopen != REOPEN["propagate"]
    late_from = LATE_FROM if task.few_duplicates and may_wait else UNLIMITED
    return BestFirst(task, budget, policy, Rules(), "reopened expanded_until_last_jump", late_from)


def _unless_tree(variant: Variant, duplicates: int) -> int:
    return TREE if variant.option("tree") else duplicates


def _in_layers(per_g: float, per_h: float) -> Policy:
    order = Order(per_g, per_h, newest_first=False, layered=True)
    return Policy(order, IF_CHEAPER, REOPEN["never"], admits_dearer=True)


def _astar_bound(variant: Variant, promise: Promise, equal_costs: bool) -> float | None:
    assert variant.w is not None
    if not promise.admissible or variant.weighting not in WEIGHTINGS:
        return None
    # Without reopening, a weight that changes with depth lets errors pile up.
    varies = variant.weighting in BY_DEPTH and variant.w > 1
    if variant.reopen == "never" and (varies or not promise.consistent):
        return None
    return max(variant.w, 1.0)


def check_weighting(variant: Variant) -> None:
    if variant.weighting in WEIGHTINGS and variant.weighting != "constant" and (variant.w or 0) < 1:
        raise InputError(f"weighting={variant.weighting} needs w of at least 1")


def horizon(key: str, value: Any) -> float | None:
    return None if value is None else number(key, value, low=1)


def positive(key: str, value: Any) -> int:
    return whole(key, value, low=1)


_BLIND: dict[str, Any] = {"bound": depth_bound, "tree": flag}
ALGORITHMS = (
    Algorithm(
        "astar", "A*: the lowest f = g + w·h first", astar, "heuristic w weighting ties reopen",
        {"tree": flag, "horizon": horizon}, _astar_bound, check=check_weighting,
    ),
    Algorithm("bfs", "breadth-first search", bfs, "", _BLIND, optimal_if_costs_are_equal),
    Algorithm("dfs", "depth-first search, with or without a depth bound", dfs, "", _BLIND),
    Algorithm("ucs", "uniform-cost search: the lowest g first", ucs, "ties", {"tree": flag}, optimal),
    Algorithm("greedy", "the lowest h first", greedy, "heuristic ties reopen", {"tree": flag}),
    Algorithm("backtrack_graph", "backtracking with the lists PS, NPS and NSS", BacktrackGraph),
    Algorithm(
        "hill_climbing", "always to the best child, while h does not rise", hill_climbing,
        "heuristic", {"sideways": whole}, complete=False,
    ),
    Algorithm(
        "beam", "breadth-first, expanding only the best algorithm.width of each layer", beam,
        "heuristic w", {"width": positive}, complete=False,
    ),
)  # fmt: skip
