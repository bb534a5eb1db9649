"""A priority queue of entries in order of (priority, tie, age), for any priorities.

An entry is a number, and a higher one is newer. Three things keep the heap small and mostly idle:

- The best few entries, among which the next to be taken usually is, wait on a sorted stack.
  All of them precede the whole heap.
- Entries with equal (priority, tie) form a *run*, chained by `links`, which takes one place in the heap.
- `recent` remembers the latest run for each key. A key that it has forgotten starts a new run.
"""

import math
from typing import Any

from searchlab.engine.compiling.kernels import in_python, inline, kernel, rarely_called
from searchlab.engine.compiling.primitives import bits_of, shift_down, unlikely
from searchlab.engine.compiling.structs import Numbers, Record, Struct, Vector
from searchlab.engine.nodes.node import MAX_NODES, NONE
from searchlab.engine.runtime.memory import Memory
from searchlab.engine.space import GOLDEN_GAMMA

# The priority, the tie and the age. The age is the entry, negated if the newest go first.
Key = tuple[float, float, int]
STACK = 2048
_LAST = (math.inf, math.inf, MAX_NODES)  # follows every key
_RECENT_BITS, _STACK_REACH = 11, 96


class StoredKey(Record):
    """A `Key` as the item of a vector."""

    priority: float
    tie: float
    age: int

    def read(self) -> Key:
        return self.priority, self.tie, self.age

    def write(self, key: Key) -> None:
        self.priority, self.tie, self.age = key


class Keys(Vector[StoredKey]):
    item = StoredKey


@inline
def precedes(a: Key, b: Key) -> bool:
    """Whether key `a` goes before `b`. `unlikely` keeps the tests as branches, which predict well."""
    if unlikely(a[0] < b[0]):
        return True
    if unlikely(a[0] > b[0]):
        return False
    return not unlikely(a[1] >= b[1]) or (a[1] <= b[1] and a[2] < b[2])


@inline
def _precedes_without_branches(a: Key, b: Key) -> bool:
    return (a[0] < b[0]) | (a[0] <= b[0]) & ((a[1] < b[1]) | (a[1] <= b[1]) & (a[2] < b[2]))


class Heap(Struct):
    """The general queue. `Buckets` and `Calendar` extend it with a quicker way for some priorities."""

    links: Numbers  # by entry
    heap: Keys  # of runs, each named by its oldest entry
    heap_size: int
    stack: Keys  # from row 1; row 0 repeats the heap's first, or follows every key
    stack_size: int
    recent: Keys  # here `age` is the entry to chain to
    newest_first: bool

    def __init__(self, memory: Memory, newest_first: bool, **fields: Any) -> None:
        super().__init__(newest_first=newest_first, **fields)
        self.memory = memory
        self.columns: list[Any] = [self.links]  # those that have an item for each entry
        memory.resize(self.stack, STACK)
        self.stack[0].write(_LAST)

    def push(self, entry: int, priority: float, tie: float, in_turn: bool = True) -> None:
        """Add an entry.

        `in_turn` says that it is newer than all pushed before, or goes before all that are here.
        Only then may it be chained to its equals without a comparison of ages.
        """
        self.insert(entry, self.key_of(entry, priority, tie), in_turn)

    def pop(self, owner: Any) -> tuple[int, float, float]:
        """The first entry, its priority and its tie; NONE if there is none.

        It may leave out entries of which `owner.is_stale(entry)` holds.
        """
        self.settle(owner)
        return self.take_first()

    def settle(self, owner: Any) -> None:
        """Make sure that the first entry is in the heap or on its stack."""

    def take_first(self) -> tuple[int, float, float]:
        """As `pop`, but only among the entries in the heap and on its stack."""
        priority, tie, age = self.first_key()
        if self.stack_size:
            self.stack_size -= 1
            return abs(age), priority, tie
        return self._take_from_first_run() if self.heap_size else NONE, priority, tie

    def first_key(self) -> Key:
        """A key with the priority and the tie of the entry that `take_first` would give."""
        return self.stack[self.stack_size].read()

    def first_entry(self) -> int:
        """That entry. It is right only if none was inserted `in_turn`, so that there are no runs."""
        return abs(self.stack[self.stack_size].age)

    def has_entries(self) -> bool:
        """Whether any are in the heap or on its stack."""
        return self.stack_size + self.heap_size > 0

    @kernel
    def drain(self, owner: Any) -> None:
        """Take off every entry."""
        while self.pop(owner)[0] != NONE:
            pass

    def key_of(self, entry: int, priority: float, tie: float) -> Key:
        """The key of an entry. Lower keys go first."""
        return priority, tie, -entry if self.newest_first else entry

    def insert(self, entry: int, key: Key, in_turn: bool) -> None:
        """Put an entry on the stack or into the heap.

        `in_turn` says that the entry is the newest, and that no older equal is still to come.
        """
        stack, height = self.stack, self.stack_size
        place = height
        if not precedes(key, stack[place].read()):
            if not precedes(key, stack[0].read()):
                self.to_heap(entry, key, in_turn)
                return
            while True:
                stack[place + 1].write(stack[place].read())
                place -= 1
                if precedes(key, stack[place].read()):
                    break
        stack[place + 1].write(key)
        self.stack_size, self.links[entry] = height + 1, NONE
        if unlikely(height - place > _STACK_REACH or height + 2 == STACK):
            self._spill(in_turn)

    def to_heap(self, entry: int, key: Key, in_turn: bool) -> None:
        """Put into the heap an entry that follows all on the stack."""
        if unlikely(self.heap_size + 1 >= len(self.heap)):
            self._grow()
        run, links = self._recent_run(key), self.links
        if run.priority == key[0] and run.tie == key[1] and run.age != NONE and in_turn:
            # Newest first, the oldest entry points at the newest; else each points at the next.
            links[entry], links[run.age] = links[run.age], entry
            if not self.newest_first:
                run.age = entry
        else:
            run.write((key[0], key[1], entry if in_turn else NONE))
            links[entry] = NONE
            self.heap_size += 1
            self._sift_up(self.heap_size - 1, key)
            self.stack[0].write(self.heap[0].read())

    @rarely_called
    def _spill(self, in_turn: bool) -> None:
        """Move the stack into the heap, as it has become too tall or too slow to keep in order."""
        for row in range(1, self.stack_size + 1):
            key = self.stack[row].read()
            self.to_heap(abs(key[2]), key, in_turn and self.newest_first)
        self.stack_size = 0

    def _take_from_first_run(self) -> int:
        key, links = self.heap[0].read(), self.links
        oldest = abs(key[2])
        entry = links[oldest] if self.newest_first and links[oldest] != NONE else oldest
        if entry != oldest:
            links[oldest] = links[entry]
        elif links[entry] != NONE:
            self.heap[0].age = links[entry]
        else:
            run = self._recent_run(key)
            if run.age == entry:
                run.age = NONE
            self._remove_root()
        self.stack[0].write(self.heap[0].read())
        return entry

    def _recent_run(self, key: Key) -> StoredKey:
        priority, tie = bits_of(key[0]), bits_of(key[1])
        mixed = shift_down(priority, 24) ^ priority << 40 ^ shift_down(tie, 44)
        return self.recent[shift_down(mixed * GOLDEN_GAMMA, 64 - _RECENT_BITS)]

    def _sift_up(self, hole: int, key: Key) -> None:
        heap = self.heap
        while hole and precedes(key, heap[(hole - 1) >> 1].read()):
            heap[hole].write(heap[(hole - 1) >> 1].read())
            hole = (hole - 1) >> 1
        heap[hole].write(key)

    def _remove_root(self) -> None:
        """Sink the hole to a leaf, then fill it with the last run, which seldom rises far."""
        self.heap_size = last = self.heap_size - 1
        heap, hole, child = self.heap, 0, 1
        while child < last:
            child += _precedes_without_branches(heap[child + 1].read(), heap[child].read())
            heap[hole].write(heap[child].read())
            hole, child = child, 2 * child + 1
        self._sift_up(hole, heap[last].read() if last else _LAST)

    @in_python
    def _grow(self) -> None:
        if not self.recent.length:
            self.memory.allocate(self.recent, 1 << _RECENT_BITS)
        self.memory.enlarge(max(self.heap_size + 2, 1024), self.heap)
