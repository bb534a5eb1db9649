"""Anytime search: a quick first solution, and then better ones until the best is proved optimal.

The lowest g + h on OPEN is a lower bound on the optimum, if h is admissible. So a run that meets a
limit still says how good its solution is.
"""

import math
from typing import Any

from searchlab.engine import (
    GRAPH_COUNTERS,
    Algorithm,
    Evaluation,
    InputError,
    Search,
    Task,
    Variant,
    duplicates,
    exceeds,
    may_beat,
    number,
    optimal_if_admissible,
)

MAX_ROUNDS = 1000


def awastar(search: Search, f: Evaluation) -> None:
    """Anytime weighted A* (Hansen and Zhou 2007): go on after each solution, and prune by its cost.

    Its first solution is that of weighted A*.
    """
    open, best = search.open_list(f), math.inf
    open.keep_lower_bound()
    open.push(search.root)
    while open:
        node = open.pop()
        if not may_beat(node.f, best):
            search.prune(node, "over the bound")
        elif search.is_goal(node):
            search.found(node)
            best = min(best, node.g)
        else:
            for child in search.expand(node):
                if may_beat(child.f, best):
                    open.push(child)
                else:
                    search.prune(child, "over the bound")


def arastar(search: Search, f: Evaluation) -> None:
    """ARA* (Likhachev, Gordon and Thrun 2003): rounds of weighted A*, with a weight that falls to 1.

    A round expands each state at most once. One that is then reached more cheaply stays open, and
    waits for the next round. If h is consistent, each round ends within its weight of the optimum.
    """
    open, last_round = search.open_list(f), search.state_values()
    open.keep_lower_bound()
    open.push(search.root)
    best, round = math.inf, 1
    while True:
        while open and may_beat(open.lowest, f.of_cost(best)):
            node = open.pop()
            if search.is_goal(node):
                search.found(node)
                best = min(best, node.exact_g)
            elif last_round[node] < round or f.w <= 1:
                last_round[node] = round
                for child in search.expand(node):
                    open.push(child)
        if f.w <= 1 or best == math.inf or not exceeds(best, open.lowest_g_plus_h()):
            return
        f.lower_weight()
        open.refill()
        search.run.iterations = round = round + 1


def _falling(task: Task, variant: Variant) -> Evaluation:
    assert variant.w is not None
    return Evaluation.falling(variant.w, variant.option("step"), variant.ties)


def _step(key: str, value: Any) -> float:
    if not (step := number(key, value)):
        raise InputError(f"{key} must be above 0, or the weight would never fall")
    return step


def _check_rounds(variant: Variant) -> None:
    if (variant.w or 0) - 1 > MAX_ROUNDS * variant.option("step"):
        raise InputError(
            f"arastar would take over {MAX_ROUNDS:,} rounds to lower w={variant.w:g} to 1; "
            "raise algorithm.step"
        )


ALGORITHMS = (
    Algorithm(
        "awastar",
        "anytime weighted A*: it goes on after each solution, and ends optimal",
        awastar,
        uses="heuristic w ties",
        options={"duplicates": duplicates},
        evaluation=lambda task, variant: Evaluation.weighted(variant.w, variant.ties),
        counters=GRAPH_COUNTERS,
        bound=optimal_if_admissible,
    ),
    Algorithm(
        "arastar",
        "ARA*: rounds of weighted A* with a falling w; it ends optimal",
        arastar,
        uses="heuristic w ties",
        options={"step": _step, "duplicates": duplicates},
        evaluation=_falling,
        counters=f"{GRAPH_COUNTERS} iterations",
        bound=optimal_if_admissible,
        check=_check_rounds,
    ),
)
