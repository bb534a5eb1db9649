"""The headings of the two ends of an edge or a query, such as `from` and `To_Stop`."""

import functools
from collections.abc import Collection

from searchlab.problems.formats.tables import Table

_TAILS = "source from start origin tail src u node1 city1 station1 fromnode".split()
_HEADS = "target to end goal destination head dst dest v node2 city2 station2 tonode".split()
_NODES = "node vertex stop station city town place point location airport junction".split()


@functools.cache
def _compounds() -> tuple[set[str], ...]:
    """Such as `from_stop_id`, `CityTo` and `node_b`, for the tails and for the heads."""
    return tuple(
        {
            name + ending
            for node in ("", *_NODES)
            for name in (
                *(word + node for word in words),
                *(node + word for word in (*words, *marks) if node),
            )
            for ending in ("", "id", "name", "code")
        }
        for words, marks in ((_TAILS, "1a"), (_HEADS, "2b"))
    )


@functools.cache
def headings() -> Collection[str]:
    """Every heading that names one of the two ends."""
    return frozenset().union(*_compounds())


def by_heading(table: Table, fix: str = "set problem.columns") -> tuple[int, int] | None:
    """The columns of the tails and the heads. A plain heading comes before a compound one."""
    for tails, heads in ((_TAILS, _HEADS), _compounds()):
        if table.headed(tails) and table.headed(heads):
            tail = table.column(tails, f"to start from; {fix}")
            head = table.column(heads, f"to end at; {fix}")
            assert tail is not None and head is not None
            return tail, head
    return None


def contradict(table: Table, tail: int, head: int) -> bool:
    """Whether a heading puts one of the ends in another column."""
    found = map(table.headed, _compounds())
    return any(headed and n not in headed for n, headed in zip((tail, head), found, strict=True))
