"""Many lists of numbers in two arrays, for compiled code."""

import itertools
from collections.abc import Sequence

import numpy as np

from searchlab.engine.compiling.structs import Numbers, Struct


class Lists(Struct):
    """List n is `items` from `starts[n]` to `starts[n + 1]`."""

    starts: Numbers
    items: Numbers

    def __init__(self, lists: Sequence[Sequence[int]]) -> None:
        starts = np.cumsum([0, *map(len, lists)], dtype=np.uint32)
        items = np.fromiter(itertools.chain.from_iterable(lists), np.uint32)
        super().__init__(starts=starts, items=items)

    def places(self, n: int) -> range:
        """Where list n is in `items`."""
        return range(self.starts[n], self.starts[n + 1])


def inverted(lists: Sequence[Sequence[int]], size: int) -> Lists:
    """For each number below `size`, the lists that hold it."""
    holders: list[list[int]] = [[] for _ in range(size)]
    for n, items in enumerate(lists):
        for item in items:
            holders[item].append(n)
    return Lists(holders)
