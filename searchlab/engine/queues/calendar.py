"""A calendar queue (Brown 1988), for spaces where priorities are many, such as maps.

Entries wait in a ring of narrow buckets, one for each *day*. An entry is put in order only when its
day comes, among few others, and not at all if it is stale by then. Whatever lies outside the ring goes
straight to the heap, so the order is always exact.
"""

import math
from typing import Any

from searchlab.engine.compiling.kernels import not_inlined, rarely_called
from searchlab.engine.compiling.primitives import bits_of, equal_bytes, lowest_bit, unlikely
from searchlab.engine.compiling.structs import Bytes, Numbers, Record, Vector
from searchlab.engine.nodes.node import NONE
from searchlab.engine.queues.counting_sort import sort_by_tie
from searchlab.engine.queues.heap import STACK, Heap, Key, Keys
from searchlab.engine.runtime.memory import Memory

_BUCKETS = 4096
_COUNTING_SORT_FROM = 96  # from this size, a bucket is too large to sort by insertion alone
_NEVER = (1 << 63) - 1


class _Priority(Record):
    priority: float
    tie: float


class _Priorities(Vector[_Priority]):
    item = _Priority


class Calendar(Heap):
    """The ring covers at least `span` of priority."""

    heads: Numbers  # of each bucket's chain
    sizes: Bytes  # of each bucket, up to 255; then 16 zeros, as 16 are read at a time
    priorities: _Priorities  # by entry
    unsorted: Keys  # room for the counting sort of a large bucket
    bins: Numbers
    today: int  # the last bucket emptied
    waiting: int  # entries in the ring
    rounder: float  # added to a priority, it rounds that to a day: see `_day`

    def __init__(self, memory: Memory, newest_first: bool, span: float) -> None:
        rounder = math.ldexp(2.0**52 / _BUCKETS, min(math.frexp(span)[1], 900))
        super().__init__(memory, newest_first, rounder=rounder)
        self.columns.append(self.priorities)
        memory.allocate(self.heads, _BUCKETS)
        memory.allocate(self.sizes, _BUCKETS + 16)
        memory.resize(self.unsorted, 2 * STACK)
        memory.resize(self.bins, STACK)

    def push(self, entry: int, priority: float, tie: float, in_turn: bool = True) -> None:
        day = self._day(priority)
        if self.today < day < self.today + _BUCKETS:
            bucket, stored = day & _BUCKETS - 1, self.priorities[entry]
            stored.priority, stored.tie = priority, tie
            self.links[entry], self.heads[bucket] = self.heads[bucket], entry
            self.sizes[bucket] = min(self.sizes[bucket] + 1, 255)
            self.waiting += 1
        elif day <= self.today:
            self.insert(entry, self.key_of(entry, priority, tie), in_turn)
        else:
            self._push_beyond_ring(entry, self.key_of(entry, priority, tie))

    def settle(self, owner: Any) -> None:
        # Nothing on the stack is later than today, but the heap's first may be.
        while self.stack_size == 0:
            due = self._day(self.heap[0].priority) if self.heap_size else _NEVER
            if due <= self.today:
                # Where priorities have fallen, as under a weight, the ring turns back to serve them.
                self.today = max(due, 0)
                break
            if self.waiting == 0:
                self.today = due if self.heap_size else self.today
                break
            self.today = min(due, self._next_filled_day())
            self._empty_bucket(self.today & _BUCKETS - 1, owner)

    def _day(self, priority: float) -> int:
        """The day of a priority, read from the bits of a float that is so large that it counts
        days.

        A higher priority never has an earlier day, except among negative days, which are all past.
        """
        return bits_of(priority + self.rounder)

    def _next_filled_day(self) -> int:
        day = self.today + 1
        while self._filled_from(day) == 0:
            day = (day | 15) + 1
        return day + lowest_bit(self._filled_from(day))

    def _filled_from(self, day: int) -> int:
        return equal_bytes(self.sizes, day & _BUCKETS - 1, 0) ^ 0xFFFF

    @not_inlined
    def _empty_bucket(self, bucket: int, owner: Any) -> None:
        entry, count = self.heads[bucket], 0
        room = STACK if self.sizes[bucket] >= _COUNTING_SORT_FROM else 0
        self.heads[bucket] = self.sizes[bucket] = NONE
        while entry != NONE:
            following, stored = self.links[entry], self.priorities[entry]
            self.waiting -= 1
            if not owner.is_stale(entry):
                key = self.key_of(entry, stored.priority, stored.tie)
                if unlikely(self._day(key[0]) != self.today):  # from before the ring turned back
                    self._postpone(entry, key)
                elif count < room:
                    self.unsorted[count].write(key)
                    count += 1
                else:
                    self.insert(entry, key, False)
            entry = following
        if count:
            self._insert_sorted(count)

    @rarely_called
    def _push_beyond_ring(self, entry: int, key: Key) -> None:
        """The first entry says where the ring begins, so that a short search needs no heap."""
        if self.today == 0 and self.waiting == 0:
            self.today = self._day(key[0])
            self.insert(entry, key, False)
        else:
            self._postpone(entry, key)

    @rarely_called
    def _postpone(self, entry: int, key: Key) -> None:
        self.to_heap(entry, key, False)

    def _insert_sorted(self, count: int) -> None:
        ordered = self.unsorted.part(STACK, count)
        sort_by_tie(self.unsorted.part(0, count), ordered, self.bins, self.newest_first)
        for row in range(count):
            self.insert(abs(ordered[row].age), ordered[row].read(), False)
