"""Iterative deepening, backtracking and branch and bound: memory linear in the depth."""

from searchlab.algorithms.best_first import max_depth
from searchlab.algorithms.declaration import (
    Algorithm,
    Variant,
    depth_bound,
    optimal_if_costs_are_equal,
    within_w,
)
from searchlab.algorithms.depth_first_loop import DEPTH_LIMIT, F_LIMIT, INCUMBENT, DepthFirst, Rules
from searchlab.engine.budget import Budget
from searchlab.engine.order import whole_weights
from searchlab.engine.task import Search, Task


def idastar(task: Task, variant: Variant, budget: Budget) -> Search:
    per_g, per_h = whole_weights(variant.w)
    rules = Rules(F_LIMIT, per_g, per_h, max_depth(variant), checks_ancestors=not task.long_cycles)
    return DepthFirst(task, budget, rules, "iterations expanded_until_last_jump")


def iddfs(task: Task, variant: Variant, budget: Budget) -> Search:
    rules = Rules(DEPTH_LIMIT, max_depth=max_depth(variant), checks_ancestors=not task.long_cycles)
    return DepthFirst(task, budget, rules, "iterations")


def backtrack(task: Task, variant: Variant, budget: Budget) -> Search:
    return DepthFirst(task, budget, Rules(max_depth=max_depth(variant), sorts=True), "backtracks")


def backjump(task: Task, variant: Variant, budget: Budget) -> Search:
    rules = Rules(max_depth=max_depth(variant), sorts=True, jumps=True)
    return DepthFirst(task, budget, rules, "backtracks")


def branch_and_bound(task: Task, variant: Variant, budget: Budget) -> Search:
    per_g, per_h = whole_weights(variant.w)
    rules = Rules(INCUMBENT, per_g, per_h, max_depth(variant), sorts=True, sort_cost=1.0)
    return DepthFirst(task, budget, rules, "backtracks")


_BOUND = {"bound": depth_bound}
ALGORITHMS = (
    Algorithm(
        "idastar", "IDA*: depth-first under a rising limit on f = g + w·h", idastar, "heuristic w",
        _BOUND, within_w,
    ),
    Algorithm(
        "iddfs", "iterative deepening: depth-first under a rising limit on depth", iddfs, "", _BOUND,
        optimal_if_costs_are_equal,
    ),
    Algorithm("backtrack", "backtracking, with rules in order of h", backtrack, "heuristic", _BOUND),
    Algorithm(
        "backjump", "backtracking that returns to the last choice to blame", backjump, "heuristic",
        _BOUND,
    ),
    Algorithm(
        "branch_and_bound", "depth-first, cutting off what cannot beat the best solution so far",
        branch_and_bound, "heuristic w", _BOUND, within_w,
    ),
)  # fmt: skip
