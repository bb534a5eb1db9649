"""Backtracking and its relatives: one depth-first pass, which undoes a move when it fails."""

import math

from searchlab.engine import (
    BY_COST_AND_H,
    BY_H,
    NEVER,
    UNLIMITED,
    Algorithm,
    Evaluation,
    Node,
    Search,
    Walk,
    depth_bound,
    exceeds,
    inline,
    within_w,
)


def backtrack(search: Search, bound: int = UNLIMITED) -> Node | None:
    """Nilsson's (1980) BACKTRACK1, with the rules in order of h. It finds some solution."""
    return _first_goal(search, search.walk(bound))


def backjump(search: Search, bound: int = UNLIMITED) -> Node | None:
    """Conflict-directed backjumping (Prosser 1993): `backtrack`'s solution, with no more nodes."""
    return _first_goal(search, search.jumping_walk(bound))


@inline
def _first_goal(search: Search, walk: Walk) -> Node | None:
    for node in walk:
        if search.is_goal(node):
            return node
        walk.expand(node, BY_H)
    return None


def branch_and_bound(search: Search, f: Evaluation, bound: int = UNLIMITED) -> None:
    """Go on after each solution, and prune what cannot beat it (Lawler and Wood 1966).

    If h is admissible, its last solution costs at most max(w, 1) times the optimum.
    """
    walk, to_beat = search.walk(bound), math.inf
    search.note_lower_bound(walk.root.h)
    for node in walk:
        if to_beat < math.inf and not exceeds(to_beat, f.of(node)):
            walk.prune(node, "over the bound")
        elif search.is_goal(node):
            search.found(node)
            to_beat = f.of_cost(node.exact_g)
        else:
            walk.expand(node, BY_COST_AND_H)


def backtrack_graph(search: Search) -> Node | None:
    """Backtracking that never enters a state twice. It finds some solution.

    Its trace shows three lists. PS is the path to the current node, NPS is PS and the open nodes, and
    NSS is the closed nodes that are not on the path.
    """
    waiting, depth = search.stack(), -1
    waiting.push(search.root)
    while waiting:
        node = waiting.pop()
        search.run.backtracks += depth + 1 - node.depth
        depth = node.depth
        if search.is_goal(node):
            return node
        for child in search.expand(node, NEVER, last_first=True):
            waiting.push(child)
    search.run.backtracks += depth
    return None


_BOUND, _COUNTERS = {"bound": depth_bound}, "peak_stored backtracks"
ALGORITHMS = (
    Algorithm(
        "backtrack",
        "backtracking, with rules in order of h",
        backtrack,
        uses="heuristic",
        options=_BOUND,
        counters=_COUNTERS,
    ),
    Algorithm(
        "backjump",
        "backtracking that returns straight to the latest move that caused a conflict",
        backjump,
        uses="heuristic",
        options=_BOUND,
        counters=_COUNTERS,
    ),
    Algorithm(
        "backtrack_graph",
        "backtracking with the lists PS, NPS and NSS",
        backtrack_graph,
        counters=f"peak_open {_COUNTERS}",
    ),
    Algorithm(
        "branch_and_bound",
        "depth-first, cutting off what cannot beat the best solution so far",
        branch_and_bound,
        uses="heuristic w",
        options=_BOUND,
        evaluation=lambda task, variant: Evaluation.weighted(variant.w),
        counters=_COUNTERS,
        bound=within_w,
    ),
)
