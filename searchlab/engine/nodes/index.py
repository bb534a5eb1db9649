"""Finds the node that holds a state: by hashing, or directly where states are small numbers."""

from typing import Any

import numpy as np

from searchlab.engine.compiling.primitives import (
    as_bytes,
    equal_bytes,
    lowest_bit,
    prefetch,
    shift_down,
    shift_up,
)
from searchlab.engine.compiling.structs import Numbers, Struct, Words
from searchlab.engine.nodes.node import NONE
from searchlab.engine.runtime.limits import UNLIMITED
from searchlab.engine.runtime.memory import Memory
from searchlab.engine.space import Space

Place = tuple[int, int, int]  # a group's first slot, a position in it, and a byte of hash
_GROUP_SLOTS = 16  # a cache line
_CAPACITY, _NODES_AT = 12, 4
_NODES_PER_GROUP = 8  # on average, before the table grows
_spare_slots: list[
    Numbers
] = []  # reused, as zeroing a large map's index takes longer than a search


class Index(Struct):
    """Its methods are given the space, and the table of states that its node numbers refer to."""

    slots: Numbers
    room: int  # for so many states
    is_hashed = True

    def locate(self, space: Space, states: Words, state: Words) -> tuple[int, Place]:
        """The node that holds `state`, or NONE, and the place to `register` a new one."""
        raise NotImplementedError

    def register(self, place: Place, node: int, is_new: bool) -> None:
        """From now on, `node` holds that state."""
        raise NotImplementedError

    def add(self, space: Space, state: Words, node: int) -> None:
        """Register a state that is known to be new."""
        raise NotImplementedError

    def prefetch_home(self, hashed: int) -> None:
        """Start fetching what `locate` reads first, for the state with this hash."""

    def prefetch_candidates(self, graph: Any, hashed: int) -> None:
        """Start fetching what `locate` reads next: the first node that may hold that state."""


class HashIndex(Index):
    """A group holds 12 nodes, after a nonzero byte of hash for each. A full one spills into the next.

    One comparison tries a whole group, and nearly always says "new". The processor guesses that and
    goes on, so the wait for memory overlaps with other work.
    """

    def allocate(self, memory: Memory, nodes: int, is_dense: bool) -> None:
        """Make it empty, with room for more than `nodes`.

        `is_dense` allows a higher load. That suits searches that spend little time on look-ups:
        those that check duplicates lazily, and those whose states are slow to make.
        """
        groups = 1 << (nodes // _NODES_PER_GROUP).bit_length()
        memory.allocate(self.slots, groups * _GROUP_SLOTS)
        self.room = groups * (_NODES_PER_GROUP + 2 * is_dense)

    def locate(self, space: Space, states: Words, state: Words) -> tuple[int, Place]:
        header, hashed = as_bytes(self.slots), space.hash(state)
        group, tag = self._home(hashed), self._tag(hashed)
        while True:
            matches = equal_bytes(header, 4 * group, tag)
            while matches:
                node = self.slots[group + _NODES_AT + lowest_bit(matches)]
                if space.same(space.row(states, node), state):
                    return node, (group, lowest_bit(matches), tag)
                matches &= matches - 1
            if not self._is_full(group):
                return NONE, (group, 0, tag)
            group = group + _GROUP_SLOTS & len(self.slots) - 1

    def register(self, place: Place, node: int, is_new: bool) -> None:
        (group, position, tag), slots = place, self.slots
        if is_new:
            # All move up one. Writing to the first free place would hold up every later load until
            # the group had arrived, since only then would that place be known.
            # The shifts move whole vector registers, and so spoil one slot: that of the new node.
            shift_up(slots, group + _NODES_AT - 1, _CAPACITY)
            shift_up(as_bytes(slots), 4 * group, 4 * _NODES_AT)
            as_bytes(slots)[4 * group] = tag
        slots[group + _NODES_AT + position] = node

    def add(self, space: Space, state: Words, node: int) -> None:
        hashed = space.hash(state)
        group = self._home(hashed)
        while self._is_full(group):
            group = group + _GROUP_SLOTS & len(self.slots) - 1
        self.register((group, 0, self._tag(hashed)), node, True)

    def prefetch_home(self, hashed: int) -> None:
        prefetch(self.slots, self._home(hashed))

    def prefetch_candidates(self, graph: Any, hashed: int) -> None:
        group = self._home(hashed)
        matches = equal_bytes(as_bytes(self.slots), 4 * group, self._tag(hashed))
        if matches:
            graph.prefetch_node(self.slots[group + _NODES_AT + lowest_bit(matches)])
        prefetch(self.slots, group + _GROUP_SLOTS * self._is_full(group))

    def _home(self, hashed: int) -> int:
        return shift_down(hashed, 64 - lowest_bit(len(self.slots))) & -_GROUP_SLOTS

    def _tag(self, hashed: int) -> int:
        return max(hashed >> 26 & 255, 1)

    def _is_full(self, group: int) -> bool:
        return as_bytes(self.slots)[4 * group + _CAPACITY - 1] != 0


class DirectIndex(Index):
    """A slot for each state."""

    is_hashed = False

    def borrow(self, memory: Memory, states: int) -> None:
        """Take empty slots, reusing those of an earlier search if they fit."""
        memory.charge(states * Numbers.item_size)
        self._borrowed = _spare_slots.pop() if _spare_slots else Numbers()
        if self._borrowed.length != states:
            self._borrowed = Numbers.of(np.zeros(states, np.uint32))
        self.slots, self.room = self._borrowed, UNLIMITED

    def give_back(self) -> None:
        """Keep the slots, which must be empty again, for the next search."""
        _spare_slots.append(self._borrowed)
        del _spare_slots[:-2]

    def locate(self, space: Space, states: Words, state: Words) -> tuple[int, Place]:
        return self.slots[state[0]], (state[0], 0, 0)

    def register(self, place: Place, node: int, is_new: bool) -> None:
        self.slots[place[0]] = node

    def add(self, space: Space, state: Words, node: int) -> None:
        self.slots[state[0]] = node
