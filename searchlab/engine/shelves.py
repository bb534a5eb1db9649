"""An OPEN for puzzles, where priorities are small whole numbers that many nodes share.

Each (f, tie) has a shelf: a stack chained by `link`. Any other priority, and any node that is not to
go before its equals, waits in an ordinary open list, so the order is always exact.
"""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, Record, implements, record
from searchlab.engine.memory import Memory
from searchlab.engine.open_list import OpenList, first_key, has_room, key_of, pop, precedes, push
from searchlab.engine.primitives import low_bits, lowest_bit, natural

_ROWS, _TIES = 256, 64
_STANDING = np.dtype([("row", "i8"), ("held", "i8")])  # no row before this one holds a node


class Shelves(NamedTuple):
    rest: OpenList
    tops: Array  # by f and tie
    filled: Array  # by f: a bit a tie
    standing: Record

    @staticmethod
    def new(rest: OpenList) -> "Shelves":
        tops, filled = np.zeros(_ROWS * _TIES, np.uint32), np.zeros(_ROWS, np.int64)
        return Shelves(rest, tops, filled, record(_STANDING))

    def grown(self, memory: Memory, nodes: int, pushes: int) -> "Shelves":
        return self._replace(rest=self.rest.grown(memory, nodes, pushes))


@implements(has_room, Shelves)
def _(queue: Shelves, pushes: int) -> bool:
    return has_room(queue.rest, pushes)


@implements(push, Shelves)
def _(queue: Shelves, nodes: Array, node: int, f: float, tie: float) -> None:
    row, column = low_bits(f) & _ROWS - 1, low_bits(tie) & _TIES - 1
    if not ((row == f) & (column == tie) & queue.rest.newest_first):
        push(queue.rest, nodes, node, f, tie)
        return
    standing, filled, shelf = queue.standing, queue.filled[row], row * _TIES + column
    nodes[node].link = queue.tops[shelf]
    queue.tops[shelf], queue.filled[row] = node, filled | 1 << column
    standing.row = min(standing.row, row)
    standing.held += 1


@implements(pop, Shelves)
def _(queue: Shelves, nodes: Array) -> tuple[int, float, float]:
    standing, rest = queue.standing, queue.rest
    if standing.held:
        while not queue.filled[natural(standing.row)]:
            standing.row += 1
        row = natural(standing.row)
        filled = queue.filled[row]
        column = lowest_bit(filled)
        f, tie = float(row), float(column)
        is_alone = rest.sizes.heap | rest.sizes.stack == 0
        if is_alone or precedes(key_of(rest, 0, f, tie), first_key(rest)):
            node = natural(queue.tops[row * _TIES + column])
            queue.tops[row * _TIES + column] = below = nodes[node].link
            queue.filled[row] = filled & filled - (below == 0)
            standing.held -= 1
            return node, f, tie
    else:
        standing.row = _ROWS
    return pop(rest, nodes)
