"""A*, uniform-cost search, greedy search and jump point search, which share one loop."""

from searchlab.algorithms.weightings import BY_DEPTH, WEIGHTINGS, check_weighting, horizon, weighted
from searchlab.engine import (
    GRAPH_COUNTERS,
    Algorithm,
    Evaluation,
    InputError,
    Node,
    Properties,
    Search,
    Variant,
    duplicates,
    flag,
    optimal,
    within_w,
)


def best_first(search: Search, f: Evaluation) -> Node | None:
    """Always expand the open node with the lowest f.

    With f = g + w·h this is A* (Hart, Nilsson and Raphael 1968; weighted by Pohl 1970).
    If h is admissible, its solution costs at most max(w, 1) times the optimum.
    With f = g it is uniform-cost search, which is optimal. With f = h it is greedy
    search, which guarantees nothing about the cost.
    """
    open = search.open_list(f)
    open.push(search.root)
    while open:
        node = open.pop()
        if search.is_goal(node):
            return node
        for child in search.expand(node):  # those that are new, or reached more cheaply
            open.push(child)
    return None


def _astar_bound(variant: Variant, properties: Properties, equal_costs: bool) -> float | None:
    assert variant.w is not None
    if not properties.admissible or variant.weighting not in WEIGHTINGS:
        return None
    # Without reopening, a weight that changes with depth lets errors pile up.
    varies = variant.weighting in BY_DEPTH and variant.w > 1
    if variant.reopen == "never" and (varies or not properties.consistent):
        return None
    return max(variant.w, 1.0)


def _check_astar(variant: Variant) -> None:
    check_weighting(variant)
    if variant.reopen == "propagate" and variant.option("duplicates") == "lazy":
        raise InputError("reopen=propagate needs algorithm.duplicates=eager or auto")


ALGORITHMS = (
    Algorithm(
        "astar",
        "A*: the lowest f = g + w·h first",
        best_first,
        uses="heuristic w weighting ties reopen",
        options={"tree": flag, "horizon": horizon, "duplicates": duplicates},
        evaluation=weighted,
        counters=f"{GRAPH_COUNTERS} expanded_until_last_jump",
        bound=_astar_bound,
        check=_check_astar,
    ),
    Algorithm(
        "ucs",
        "uniform-cost search, also named dijkstra: the lowest g first",
        best_first,
        uses="ties",
        options={"tree": flag, "duplicates": duplicates},
        evaluation=lambda task, variant: Evaluation.weighted(0.0, variant.ties),
        counters=f"{GRAPH_COUNTERS} expanded_until_last_jump",
        bound=optimal,
    ),
    Algorithm(
        "greedy",
        "the lowest h first",
        best_first,
        uses="heuristic ties reopen",
        options={"tree": flag},
        evaluation=lambda task, variant: Evaluation.greedy(variant.ties),
        counters=GRAPH_COUNTERS,
    ),
    Algorithm(
        "jps",
        "jump point search: A* that skips along straight lines, on grids",
        best_first,
        uses="heuristic w ties",  # it always reopens, or it could miss every path
        evaluation=lambda task, variant: Evaluation.weighted(variant.w or 0.0, variant.ties),
        counters=f"{GRAPH_COUNTERS} expanded_until_last_jump",
        bound=within_w,
        jumps=True,
    ),
)
