"""Three ways to a solution within w times the optimum, if h is admissible.

The lowest f = g + h on OPEN, called fmin, is at most the optimum. So a goal that is selected with
f ≤ w·fmin is good enough, and that leaves a choice among many nodes.
"""

import math

from searchlab.engine import GRAPH_COUNTERS, Algorithm, Node, Search, exceeds, inline, within_w


def focal(search: Search, w: float) -> Node | None:
    """Focal search, or A*ε (Pearl and Kim 1982): of the nodes with f ≤ w·fmin, take the lowest d."""
    open = search.focal_list(w)
    open.push(search.root, search.root.f, search.root.d)
    while open:
        search.note_lower_bound(open.lowest)
        node = open.pop()
        if search.is_goal(node):
            return node
        for child in search.expand(node):
            open.push(child, child.f, child.d)
    return None


def ees(search: Search, w: float) -> Node | None:
    """Explicit estimation search (Thayer and Ruml 2011): focal search on corrected estimates.

    It takes the node that seems nearest to a good solution, or else the one that seems cheapest,
    provided that its f̂ is within w·fmin. If neither is, it takes the lowest f, to raise fmin.
    """
    root_h, root_d = search.root.h, search.root.d
    open, by_f = search.focal_list(w), search.frontier()
    open.push(search.root, root_h, root_d)
    while open:
        search.note_lower_bound(by_f.lowest)
        limit = max(w, 1.0) * by_f.lowest
        if exceeds(open.lowest, limit):
            node = by_f.peek()
        elif exceeds(open.first_cost, limit):
            node = open.pop_cheapest()
        else:
            node = open.pop()
        if search.is_goal(node):
            return node
        for child in search.expand(node):
            f_hat, d_hat = _corrected(child, root_h, root_d)
            open.push(child, f_hat, d_hat)
    return None


@inline
def _corrected(node: Node, root_h: float, root_d: float) -> tuple[float, float]:
    """f̂ and d̂, if each move to come has the mean error of those on the node's path.

    With no error, a move would leave f as it is and lower d by 1.
    """
    f, d = node.f, node.d
    if d <= 0 or f == math.inf:
        return f, d
    progress = min((root_d - d) / node.depth, 1.0)  # 1 minus the mean error of d
    if not progress > 0:
        return math.inf, math.inf
    d_hat = d / progress
    return f + d_hat * max((f - root_h) / node.depth, 0.0), d_hat


def dps(search: Search, w: float) -> Node | None:
    """Dynamic potential search (Gilon, Felner and Stern 2016): take the highest (w·fmin − g) / h."""
    open, by_f = search.potential_list(), search.frontier()
    open.push(search.root)
    while open:
        search.note_lower_bound(by_f.lowest)
        node = open.pop(max(w, 1.0) * by_f.lowest)
        if search.is_goal(node):
            return node
        for child in search.expand(node):
            open.push(child)
    return None


ALGORITHMS = tuple(
    Algorithm(
        function.__name__, summary, function, "heuristic w", counters=GRAPH_COUNTERS, bound=within_w
    )
    for function, summary in (
        (focal, "focal search: the fewest moves to go, among f within w of the lowest"),
        (ees, "explicit estimation search: focal search on estimates corrected by their errors"),
        (dps, "dynamic potential search: the most likely to be within w of the lowest f"),
    )
)
