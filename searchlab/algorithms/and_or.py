"""AO*, on acyclic AND/OR graphs.

A connector costs its own cost and all its parts', so a shared part is paid for each time that it is used.
"""

import math

from searchlab.engine import (
    FAILED,
    NONE,
    SOLVED,
    UNSOLVED,
    Algorithm,
    AndOrGraph,
    AndOrNode,
    ProblemType,
    Search,
    exceeds,
    inline,
    within_w,
)


def aostar(search: Search, w: float) -> None:
    """Expand a tip of the best partial solution, and revise the costs above it (Nilsson 1980).

    If h is admissible, its solution graph costs at most max(w, 1) times the optimum.
    """
    graph = search.and_or_graph(w)
    graph.generate_root()
    while graph.nodes[graph.root].status == UNSOLVED:
        tip = graph.root
        while graph.nodes[tip].marked != NONE:
            tip = graph.nodes[tip].marked
        graph.expand(tip)
        number = graph.next_to_revise()
        while number != NONE:
            node = graph.nodes[number]
            before = node.q, node.infinities, node.status
            if node.is_connector:
                _add_up(graph, node)
            else:
                _choose(graph, node)
            graph.revised(number, (node.q, node.infinities, node.status) != before)
            number = graph.next_to_revise()
    if graph.nodes[graph.root].status == SOLVED:
        graph.report()


@inline
def _add_up(graph: AndOrGraph, connector: AndOrNode) -> None:
    """Give a connector the sum of its own cost and its parts', and mark its first unsolved part."""
    connector.q, connector.status = graph.arcs[connector.last_use].cost, SOLVED
    connector.infinities = 0.0
    for number in range(connector.end - 1, connector.begin - 1, -1):
        arc = graph.arcs[number]
        part = graph.nodes[arc.head]
        is_infinite = math.inf in (connector.q, part.q)  # which outweighs minus infinity
        connector.q = math.inf if is_infinite else connector.q + arc.cost * part.q
        connector.infinities += arc.cost * part.infinities
        if part.status != SOLVED and connector.status != FAILED:
            connector.status, connector.marked = part.status, arc.head


@inline
def _choose(graph: AndOrGraph, problem: AndOrNode) -> None:
    """Mark a problem's cheapest connector. Among equals, one that is solved, and then the first."""
    problem.q, problem.status = math.inf, FAILED
    for number in range(problem.begin, problem.end):
        head = graph.arcs[number].head
        other = graph.nodes[head]
        settles = other.status == SOLVED and problem.status != SOLVED
        is_better = exceeds(problem.q, other.q) or (settles and not exceeds(other.q, problem.q))
        is_better |= other.infinities < problem.infinities
        if other.status != FAILED and (is_better or problem.status == FAILED):
            problem.q, problem.status, problem.marked = other.q, other.status, head
            problem.infinities = other.infinities


ALGORITHMS = (
    Algorithm(
        "aostar",
        "AO*: the cheapest solution graph of an acyclic AND/OR graph",
        aostar,
        uses="heuristic w",
        counters="peak_stored",
        bound=within_w,
        problem_type=ProblemType.AND_OR,
    ),
)
