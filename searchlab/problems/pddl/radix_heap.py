"""A radix heap (Ahuja et al. 1990) of facts by cost, which gives all those of one cost at a time."""

import numpy as np

from searchlab.engine.compiling.primitives import highest_bit, lowest_bit
from searchlab.engine.compiling.structs import Struct, Words

INFINITE = (1 << 31) - 1
_BUCKETS, _FACT = 32, (1 << 32) - 1


class RadixHeap(Struct):
    """An entry is in bucket b if its cost first differs from `level` in bit b − 1.

    So bucket 0 has the facts that cost `level`. An entry is stale if its fact has become cheaper.
    """

    costs: Words  # by fact
    level: int
    entries: Words  # each is cost << 32 | fact
    ends: Words  # by bucket; each has room for `capacity` entries
    capacity: int
    filled: int  # a bit for each bucket that may have entries

    def __init__(self, facts: int, capacity: int) -> None:
        super().__init__(
            costs=np.zeros(facts, np.int64),
            entries=np.empty(_BUCKETS * capacity, np.int64),  # mostly untouched
            ends=np.arange(_BUCKETS) * capacity,
            capacity=capacity,
        )

    def clear(self) -> None:
        """Take off every entry. The costs stay."""
        while self.filled:
            bucket = lowest_bit(self.filled)
            self.ends[bucket], self.filled = bucket * self.capacity, self.filled & self.filled - 1
        self.level = self.ends[0] = 0

    def lower(self, fact: int, cost: int) -> bool:
        """Give the fact this cost if that is lower, and say whether it is."""
        is_lower = cost < self.costs[fact]
        if is_lower:
            self.costs[fact] = cost
            self._put(cost << 32 | fact, True)
        return is_lower

    def has_facts(self) -> bool:
        """If it has, `level` is then the lowest cost among them."""
        while not self.ends[0] and self.filled > 1:
            self._spread(lowest_bit(self.filled & -2))
        return self.ends[0] > 0

    def take_level(self) -> int:
        """Take off the facts that cost `level`, and give their number."""
        count, self.ends[0] = self.ends[0], 0
        return count

    def taken(self, n: int) -> int:
        """One of those facts. It holds until the next `lower`."""
        return self.entries[n] & _FACT

    def _put(self, entry: int, is_wanted: bool) -> None:
        bucket = highest_bit(entry >> 32 ^ self.level) + 1
        self.entries[self.ends[bucket]] = entry
        self.ends[bucket] += is_wanted
        self.filled |= 1 << bucket

    def _spread(self, bucket: int) -> None:
        """Make its lowest cost the level. All its entries then belong in lower buckets."""
        first, end, lowest = bucket * self.capacity, self.ends[bucket], INFINITE << 32
        self.ends[bucket], self.filled = first, self.filled & ~(1 << bucket)
        for n in range(first, end):
            lowest = min(lowest, self.entries[n])
        self.level = lowest >> 32 if end > first else self.level
        for n in range(first, end):
            entry = self.entries[n]
            self._put(entry, self.costs[entry & _FACT] == entry >> 32)
