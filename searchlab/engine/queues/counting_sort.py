"""Puts many keys of one priority nearly in order, in linear time, by a counting sort on their ties."""

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.structs import Numbers
from searchlab.engine.queues.heap import Keys


@inline
def sort_by_tie(given: Keys, ordered: Keys, bins: Numbers, newest_first: bool) -> None:
    """Copy `given`, which has the newest first, into `ordered`, roughly from the last key to the
    first.
    """
    count, low, high = len(given), given[0].tie, given[0].tie
    for row in range(count):
        low, high, bins[row] = min(low, given[row].tie), max(high, given[row].tie), 0
    scale = (count - 1) / (high - low) if 1e-100 < high - low < 1e100 else 0.0
    for row in range(count):
        bins[_bin(high - given[row].tie, scale)] += 1
    total = 0
    for row in range(count):
        bins[row] = total = total + bins[row]
    for n in range(count):
        key = given[n if newest_first else count - 1 - n].read()
        place = _bin(high - key[1], scale)
        bins[place] -= 1
        ordered[bins[place]].write(key)


@inline
def _bin(distance: float, scale: float) -> int:
    return int(distance * scale) if scale else 0  # a tie may be infinite
