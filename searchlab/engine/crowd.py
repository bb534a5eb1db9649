"""Puts many nodes of one f nearly in order, in linear time, by a counting sort on their ties."""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, inline
from searchlab.engine.open_list import ENTRY, STACK, read, write
from searchlab.engine.primitives import natural


class Crowd(NamedTuple):
    given: Array  # keys, the newest first
    dealt: Array  # the same, about the last to be selected first
    bins: Array

    @staticmethod
    def new() -> "Crowd":
        return Crowd(np.empty(STACK, ENTRY), np.empty(STACK, ENTRY), np.empty(STACK, np.int64))


@inline
def deal(crowd: Crowd, count: int, newest_first: bool) -> None:
    given, dealt, bins = crowd
    low = high = given[0].tie
    for row in range(count):
        low, high, bins[row] = min(low, given[row].tie), max(high, given[row].tie), 0
    scale = (count - 1) / (high - low) if 1e-100 < high - low < 1e100 else 0.0
    for row in range(count):
        bins[_bin(high - given[row].tie, scale)] += 1
    total = 0
    for row in range(count):
        bins[row] = total = total + bins[row]
    for n in range(count):
        key = read(given, n if newest_first else count - 1 - n)
        place = _bin(high - key[1], scale)
        bins[place] -= 1
        write(dealt, bins[place], key)


@inline
def _bin(distance: float, scale: float) -> int:
    return natural(int(distance * scale) if scale else 0)  # a tie may be infinite
