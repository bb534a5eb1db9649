"""Finds the node that holds a state: by hashing, or directly where states are small numbers."""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, implements, inline, operation
from searchlab.engine.open_list import NONE
from searchlab.engine.primitives import lowest_bit, natural, prefetch, shift_down
from searchlab.engine.space import Space, same, scramble

SLOT = np.dtype(np.uint32)
MAX_LOAD = 0.625


class Hashed(NamedTuple):
    """Open addressing. A slot's spare high bits hold more of the hash, to spare a look at the state."""

    slots: Array  # a power of two of them, more than there are nodes


class Direct(NamedTuple):
    slots: Array  # the node of each state


Index = Hashed | Direct
Place = tuple[int, int]  # a slot, and the high bits to write there


@operation
def locate(index: Index, space: Space, states: Array, state: Array) -> tuple[int, Place]:
    """The node that holds `state`, or NONE, and the place to `register` a new one."""
    mask = len(index.slots) - 1
    slot, tag = _home(index, space, state)
    while index.slots[slot] != NONE:
        node = natural(index.slots[slot] & mask)
        if index.slots[slot] == tag | node and same(space, states[node], state):
            return node, (slot, tag)
        slot = natural(slot + 1 & mask)
    return NONE, (slot, tag)


@implements(locate, Direct)
def _(index: Direct, space: Space, states: Array, state: Array) -> tuple[int, Place]:
    return natural(index.slots[natural(state[0])]), (state[0], 0)


@inline
def register(index: Index, place: Place, node: int) -> None:
    index.slots[natural(place[0])] = place[1] | node


@operation
def may_improve(index: Index, space: Space, nodes: Array, state: Array, g: float) -> bool:
    """False only if `state` is known at a cost of `g` or less. Never waits for memory."""
    prefetch(index.slots, _home(index, space, state)[0])
    return True


@implements(may_improve, Direct)
def _(index: Direct, space: Space, nodes: Array, state: Array, g: float) -> bool:
    return g < nodes[index.slots[natural(state[0])]].g  # NONE's g is infinite


@inline
def _home(index: Index, space: Space, state: Array) -> Place:
    bits, mixed = lowest_bit(len(index.slots)), scramble(space, state)
    return natural(shift_down(mixed, 64 - bits)), shift_down(mixed, 32) << bits & 0xFFFFFFFF
