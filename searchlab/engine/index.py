"""Finds the node that holds a state: by hashing, or directly where states are small numbers."""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, implements, inline, operation
from searchlab.engine.nodes import NONE
from searchlab.engine.primitives import (
    as_bytes,
    equal_bytes,
    lowest_bit,
    natural,
    prefetch,
    shift_down,
    shift_up,
)
from searchlab.engine.space import Space, same, scramble

SLOT = np.dtype(np.uint32)
GROUP_SLOTS = 16  # a cache line
NODES_A_GROUP = 8  # on average, before the table grows
_CAPACITY, _NODES_AT = 12, 4


class Hashed(NamedTuple):
    """A group holds 12 nodes, after a nonzero byte of hash for each. A full one spills into the next.

    One comparison tries a whole group, and nearly always says "new". The processor guesses that and
    goes on, so the wait for memory overlaps with other work.
    """

    slots: Array  # a power of two of groups


class Direct(NamedTuple):
    slots: Array  # the node of each state


Index = Hashed | Direct
Place = tuple[int, int, int]  # a group's first slot, a position in it, and a byte of hash


@operation
def locate(index: Index, space: Space, states: Array, state: Array) -> tuple[int, Place]:
    """The node that holds `state`, or NONE, and the place to `register` a new one."""
    header = as_bytes(index.slots)
    group, tag = _home(index, scramble(space, state))
    while True:
        matches = equal_bytes(header, 4 * group, tag)
        while matches:
            node = natural(index.slots[natural(group + _NODES_AT + lowest_bit(matches))])
            if same(space, states[node], state):
                return node, (group, lowest_bit(matches), tag)
            matches &= matches - 1
        if not header[4 * group + _CAPACITY - 1]:
            return NONE, (group, 0, tag)
        group = natural(group + GROUP_SLOTS & len(index.slots) - 1)


@implements(locate, Direct)
def _(index: Direct, space: Space, states: Array, state: Array) -> tuple[int, Place]:
    return natural(index.slots[natural(state[0])]), (state[0], 0, 0)


@operation
def expects_new(index: Index) -> bool:
    """Whether a state is new so often that a branch on it is cheaper than none."""
    return True


@implements(expects_new, Direct)
def _(index: Direct) -> bool:
    return False


@operation
def register(index: Index, place: Place, node: int, is_new: bool) -> None:
    group, position, tag = place
    slots, group = index.slots, natural(group)
    if is_new:
        # All move up one. Writing to the first free place would hold up every later load until
        # the group had arrived, since only then would that place be known.
        # Each move is a whole number of vectors; what they carry too far, the new node covers.
        shift_up(slots, group + _NODES_AT - 1, _CAPACITY)
        shift_up(as_bytes(slots), 4 * group, 4 * _NODES_AT)
        as_bytes(slots)[4 * group] = tag
    slots[natural(group + _NODES_AT + position)] = node


@implements(register, Direct)
def _(index: Direct, place: Place, node: int, is_new: bool) -> None:
    index.slots[natural(place[0])] = node


@operation
def add(index: Index, space: Space, state: Array, node: int) -> None:
    """Register a state that is known to be new."""
    group, tag = _home(index, scramble(space, state))
    while as_bytes(index.slots)[4 * group + _CAPACITY - 1]:
        group = natural(group + GROUP_SLOTS & len(index.slots) - 1)
    register(index, (group, 0, tag), node, True)


@implements(add, Direct)
def _(index: Direct, space: Space, state: Array, node: int) -> None:
    index.slots[natural(state[0])] = node


@inline
def fetch_rivals(index: Index, states: Array, nodes: Array, mixed: int) -> None:
    """Start fetching what `locate` will read beyond the home group, for the state with this hash."""
    header, (group, tag) = as_bytes(index.slots), _home(index, mixed)
    matches = equal_bytes(header, 4 * group, tag)
    if matches:
        node = index.slots[natural(group + _NODES_AT + lowest_bit(matches))]
        prefetch(states, node)
        prefetch(nodes, node)
    prefetch(index.slots, group + GROUP_SLOTS * (header[4 * group + _CAPACITY - 1] != 0))


@inline
def home_slot(index: Index, mixed: int) -> int:
    """The first slot of the group for the state with this hash."""
    return natural(shift_down(mixed, 64 - lowest_bit(len(index.slots))) & -GROUP_SLOTS)


@operation
def worth_trying(
    space: Space, index: Index, nodes: Array, state: Array, g: float, options: int, count: int
) -> tuple[int, int]:
    """Fewer moves than `applicable` gave, if the space can tell at a glance that the others lead to
    states that are known at no higher a cost. The g of node NONE is infinite."""
    return options, count


@operation
def tries_only_cheaper(space: Space) -> bool:
    """Whether `worth_trying` leaves out every such move, so that the rest need no second look."""
    return False


@inline
def _home(index: Index, mixed: int) -> tuple[int, int]:
    return home_slot(index, mixed), max(mixed >> 26 & 255, 1)
