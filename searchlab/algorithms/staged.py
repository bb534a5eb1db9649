"""Staged search: A* in bounded memory, at the price of completeness."""

from searchlab.algorithms.weightings import check_weighting, horizon, weighted
from searchlab.engine import (
    GRAPH_COUNTERS,
    Algorithm,
    Evaluation,
    InputError,
    Node,
    Search,
    Variant,
    positive,
)


def staged(search: Search, f: Evaluation, capacity: int, keep: int) -> Node | None:
    """A* that, whenever memory fills, keeps only its best open nodes and their paths (Nilsson 1980).

    It may miss every solution.
    """
    open = search.open_list(f)
    open.push(search.root)
    while open:
        node = open.pop()
        if search.is_goal(node):
            return node
        for child in search.expand(node):
            open.push(child)
        if search.run.stored >= capacity:
            search.keep_best(open, keep)
            if search.run.stored >= capacity:  # the paths alone fill the memory
                search.give_up()
                break
    return None


def _check(variant: Variant) -> None:
    check_weighting(variant)
    if variant.option("keep") >= variant.option("capacity"):
        raise InputError("algorithm.keep must be less than algorithm.capacity")


ALGORITHMS = (
    Algorithm(
        "staged",
        "A* that keeps its algorithm.keep best nodes whenever algorithm.capacity are stored",
        staged,
        uses="heuristic w weighting ties",
        options={"capacity": positive, "keep": positive, "horizon": horizon},
        evaluation=weighted,
        counters=f"{GRAPH_COUNTERS} iterations",
        complete=False,
        check=_check,
    ),
)
