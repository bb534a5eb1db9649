"""A bucket queue, for puzzles, where priorities are small whole numbers that many entries share.

Each (priority, tie) has a bucket: a stack chained by `links`. Any other priority, and any entry that
is not to go before its equals, waits in the heap, so the order is always exact.
"""

from typing import Any

from searchlab.engine.compiling.primitives import bits_of, lowest_bit
from searchlab.engine.compiling.structs import Numbers, Words
from searchlab.engine.queues.heap import Heap, precedes
from searchlab.engine.runtime.memory import Memory

_ROWS, _TIES = 256, 64
_ROUNDER = 2.0**52  # added to a float, it leaves the nearest whole number in the low bits


class Buckets(Heap):
    """A row of buckets for each priority, with one bucket for each tie."""

    tops: Numbers  # the newest entry of each bucket
    filled: Words  # for each row, a bit for each bucket that holds an entry
    row: int  # no row before this one holds an entry
    held: int  # entries in the buckets

    def __init__(self, memory: Memory, newest_first: bool, span: float) -> None:
        """It has no use for `span`, which it takes so that it is made as a `Calendar` is."""
        super().__init__(memory, newest_first)
        memory.allocate(self.tops, _ROWS * _TIES)
        memory.allocate(self.filled, _ROWS)

    def push(self, entry: int, priority: float, tie: float, in_turn: bool = True) -> None:
        row, column = bits_of(priority + _ROUNDER) & _ROWS - 1, bits_of(tie + _ROUNDER) & _TIES - 1
        if not ((row == priority) & (column == tie) & self.newest_first & in_turn):
            self.insert(entry, self.key_of(entry, priority, tie), in_turn)
            return
        bucket = row * _TIES + column
        self.links[entry], self.tops[bucket] = self.tops[bucket], entry
        self.filled[row] |= 1 << column
        self.row = min(self.row, row)
        self.held += 1

    def pop(self, owner: Any) -> tuple[int, float, float]:
        if not self.held:
            self.row = _ROWS
            return self.take_first()
        row = self.row
        while not self.filled[row]:
            row += 1
        self.row, filled = row, self.filled[row]
        column = lowest_bit(filled)
        priority, tie = float(row), float(column)
        if self.heap_size | self.stack_size and not precedes((priority, tie, 0), self.first_key()):
            return self.take_first()
        entry = self.tops[row * _TIES + column]
        self.tops[row * _TIES + column] = below = self.links[entry]
        self.filled[row] = filled & filled - (below == 0)
        self.held -= 1
        return entry, priority, tie
