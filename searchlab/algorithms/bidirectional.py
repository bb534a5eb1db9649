"""Search from both ends, with five stopping rules.

Let U be the cheapest meeting so far and C* the optimum. While U > C*, some optimal path has a node
u on the forward OPEN and a node v on the backward OPEN. Both have their optimal g, and u is no
later on the path than v. Each rule follows from that.
"""

import math
from typing import Any

from searchlab.engine import (
    GRAPH_COUNTERS,
    Algorithm,
    Evaluation,
    Formula,
    Node,
    Properties,
    Search,
    Variant,
    exceeds,
    inline,
    may_beat,
    optimal,
    within_w,
)


def bidirectional(search: Search, f: Evaluation) -> None:
    """Uniform-cost search from both ends (Nicholson 1966). It is optimal.

    g(u) + g(v) ≤ C*. So it stops when the lowest g of the two sides add up to U.
    """
    ahead, behind, best = _begin(search, f)
    while ahead and behind and exceeds(best, ahead.lowest + behind.lowest):
        best = _expand(search, ahead, behind, _has_fewer(behind, ahead), best)


def bidirectional_astar(search: Search, f: Evaluation) -> None:
    """A* from both ends, each aiming at the other's start (Pohl 1971). It is within max(w, 1).

    Both u and v have f ≤ max(w, 1)·C*. So it stops when either side's lowest f reaches U.
    """
    ahead, behind, best = _begin(search, f)
    while ahead and behind and may_beat(max(ahead.lowest, behind.lowest), f.of_cost(best)):
        best = _expand(search, ahead, behind, _has_fewer(behind, ahead), best)


def mm(search: Search, f: Evaluation) -> None:
    """MM (Holte et al. 2016), by max(g + h, 2g). If h is admissible, it is optimal.

    It stops when U ≤ max(C, fminF, fminB, gminF + gminB + ε), where C is the lowest priority and ε the
    cheapest move.
    """
    ahead, behind, best = _begin(search, f)
    f_ahead, f_behind = search.frontier(), search.backward().frontier()
    g_ahead, g_behind = search.frontier(0.0), search.backward().frontier(0.0)
    while ahead and behind and may_beat(min(ahead.lowest, behind.lowest), best):
        if best < math.inf:
            lowest_f = max(f_ahead.exact_lowest, f_behind.exact_lowest)
            lowest_g = g_ahead.exact_lowest + g_behind.exact_lowest
            if not exceeds(best, max(lowest_f, lowest_g + search.cheapest_step)):
                break
        is_tied = ahead.lowest == behind.lowest
        goes_back = _has_fewer(behind, ahead) if is_tied else behind.lowest < ahead.lowest
        best = _expand(search, ahead, behind, goes_back, best)


class _MeetInTheMiddle(Formula):
    def evaluate(self, g: float, h: float, depth: int) -> float:
        return g + max(g, h)


def nbs(search: Search) -> None:
    """Near-optimal bidirectional search (Chen et al. 2017). If h is admissible, it is optimal.

    A path through u and v costs at least max(fF(u), fB(v), gF(u) + gB(v)), which is at most C*.
    It expands a pair for which that is within a limit, and raises the limit when there is none.
    """
    ahead, behind = search.ready_list(), search.backward().ready_list()
    best, limit = _push_roots(search, ahead, behind), 0.0
    while ahead and behind and may_beat(limit, best):
        both_g = ahead.lowest_g() + behind.lowest_g()
        if not exceeds(both_g, limit) and ahead.has_ready() and behind.has_ready():
            for goes_back in (False, True):
                best = _expand(search, ahead, behind, goes_back, best)
        elif not ahead.admit() | behind.admit():
            ahead.limit = behind.limit = limit = min(both_g, ahead.lowest_f(), behind.lowest_f())
            search.note_lower_bound(min(limit, best) / search.unit)


def bae(search: Search) -> None:
    """BAE* (Sadhukhan 2013), by f plus the known error of the other side's h. It needs a consistent h.

    Then the priorities of u and v add up to at most 2·C*. So it stops when the mean of the
    lowest two reaches U.
    """
    forward, backward = search, search.backward()
    ahead, behind = forward.open_list(), backward.open_list()
    _push_with_error(ahead, forward.root, backward)
    _push_with_error(behind, backward.root, forward)
    best = _meet(search, forward.root, backward, math.inf)
    while ahead and behind:
        mean = (ahead.lowest + behind.lowest) / 2
        if not may_beat(mean * search.unit, best):
            break
        search.note_lower_bound(mean)
        open, other = (behind, forward) if _has_fewer(behind, ahead) else (ahead, backward)
        for child in open.graph.expand(open.pop()):
            _push_with_error(open, child, other)
            best = _meet(search, child, other, best)


@inline
def _push_with_error(open: Any, node: Node, other: Search) -> None:
    """The other side's h estimates the cost of the node's own path, which is known to be g."""
    error = node.exact_g - other.exact_h_of(node)
    priority = (node.exact_g + node.exact_h + error) / other.unit
    if abs(priority) < math.inf:
        open.push(node, priority, node.h)
    else:  # last, and the cheapest first, so that none is reopened
        open.push(node, math.inf, node.g)


def _optimal_if_consistent(variant: Variant, properties: Properties, _: bool) -> float | None:
    return 1.0 if properties.consistent else None


@inline
def _begin(search: Search, f: Evaluation) -> tuple[Any, Any, float]:
    """The two open lists, and U."""
    ahead, behind = search.open_list(f), search.backward().open_list(f)
    return ahead, behind, _push_roots(search, ahead, behind)


@inline
def _push_roots(search: Search, ahead: Any, behind: Any) -> float:
    """Gives U, which is 0 if the start is the goal."""
    ahead.push(search.root)
    behind.push(behind.graph.root)
    return _meet(search, search.root, behind.graph, math.inf)


@inline
def _expand(search: Search, ahead: Any, behind: Any, goes_back: bool, best: float) -> float:
    """Expand one side's best node, and give the new U."""
    open, other = (behind, ahead.graph) if goes_back else (ahead, behind.graph)
    for child in open.graph.expand(open.pop()):
        open.push(child)
        best = _meet(search, child, other, best)
    return best


@inline
def _meet(search: Search, node: Node, other: Search, best: float) -> float:
    """The new U, which is lower if the other side knows a good way on from the node's state."""
    counterpart = other.find(node)
    if counterpart is not None and exceeds(best, node.exact_g + counterpart.exact_g):
        search.met(node, counterpart)
        return node.exact_g + counterpart.exact_g
    return best


@inline
def _has_fewer(open: Any, other: Any) -> bool:
    return open.graph.open_count < other.graph.open_count


ALGORITHMS = (
    Algorithm(
        "bidirectional",
        "uniform-cost search from both ends",
        bidirectional,
        uses="ties",
        evaluation=lambda task, variant: Evaluation.weighted(0.0, variant.ties),
        counters=GRAPH_COUNTERS,
        bound=optimal,
        two_way=True,
    ),
    Algorithm(
        "bidirectional_astar",
        "A* from both ends, each aiming at the other's start",
        bidirectional_astar,
        uses="heuristic w ties",
        evaluation=lambda task, variant: Evaluation.weighted(variant.w, variant.ties),
        counters=GRAPH_COUNTERS,
        bound=within_w,
        two_way=True,
    ),
    Algorithm(
        "mm",
        "bidirectional heuristic search that meets in the middle",
        mm,
        uses="heuristic ties",
        evaluation=lambda _, variant: Evaluation.by_formula(_MeetInTheMiddle(w=1), variant.ties),
        counters=GRAPH_COUNTERS,
        bound=within_w,
        two_way=True,
        revision=2,
    ),
    Algorithm(
        "nbs",
        "near-optimal bidirectional search: expands the pair with the lowest bound",
        nbs,
        uses="heuristic",
        counters=GRAPH_COUNTERS,
        bound=within_w,
        two_way=True,
    ),
    Algorithm(
        "bae",
        "BAE*: A* from both ends, with the error of the other side's h added to f",
        bae,
        uses="heuristic",
        counters=GRAPH_COUNTERS,
        bound=_optimal_if_consistent,
        two_way=True,
    ),
)
