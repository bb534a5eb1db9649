"""An open list in order of potential, (bound − g) / h, under a bound that rises.

It is a kinetic tournament (Basch, Guibas and Hershberger 1999). Each match knows the bound at which
its loser would win, so a higher bound replays only the matches that it changes.
"""

import math

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Record, Vector
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.queues.grouped import GroupedList
from searchlab.engine.runtime import events
from searchlab.engine.space import exceeds

_LARGEST_H, _LARGEST_BOUND = 1e150, 1e100  # they stand for infinity, and can be multiplied


class _Match(Record):
    winner: int  # a group, or NONE
    expiry: float  # the lowest bound at which this match, or one below it, has another winner
    next_free: int  # for an empty leaf


class _Matches(Vector[_Match]):
    item = _Match


class PotentialList(GroupedList):
    """The highest potential goes first, then the lowest h, then the lowest g, then the newest.

    Where h is 0, the potential is infinite: positive if g is within the bound, and else negative.
    """

    matches: _Matches  # 1 is the final, and n is between the winners of 2n and 2n + 1
    leaves: int  # a power of 2, and the place of the first leaf
    free: int  # the first empty leaf. Leaves are reused, which keeps the tournament low
    needs_replay: bool  # the matches above that leaf still show the group that has left it
    bound: float

    @kernel
    def __bool__(self) -> bool:
        final = self.matches[1]
        while True:
            if self.needs_replay:
                self._replay_above(self.free)
            if final.winner == NONE or self.newest_of(final.winner) != NONE:
                return final.winner != NONE
            self._remove_leaf(final.winner)

    def push(self, node: Node) -> None:
        """Add a node that has just been generated."""
        self._push(self.graph.number_of(node))

    def pop(self, bound: float) -> Node:
        """Take off the node with the highest potential. A bound below an earlier one counts as that."""
        return Node(self.graph, self._pop(float(bound)))

    def clear(self) -> None:
        super().clear()
        self.bound, self.leaves, self.free, self.needs_replay = 0.0, 0, NONE, False
        self._double()

    def after_growing(self) -> None:
        self.graph.run.memory.resize(self.matches, 2 << (self.groups.length - 1).bit_length())

    @kernel
    def _push(self, node: int) -> None:
        g, h = self.graph.g_of(node), self.graph.h_of(node)
        number = self.add(node, min(max(h, 0.0), _LARGEST_H), g)
        if not self.groups[number].places:
            self._add_leaf(number)
        events.pushed(self, Node(self.graph, node), g + h, h)

    @kernel
    def _pop(self, bound: float) -> int:
        if self.needs_replay:
            self._replay_above(self.free)
        self.bound = max(self.bound, min(bound * self.scale, _LARGEST_BOUND))
        while self._has_expired(1):
            match = 1
            while self._has_expired(2 * match) or self._has_expired(2 * match + 1):
                match = 2 * match + (not self._has_expired(2 * match))
            self._replay_from(match)
        if unlikely(not self):
            raise IndexError("the open list is empty")
        number = self.matches[1].winner
        node = self.take_from(number)
        if self.newest_of(number) == NONE:
            self._remove_leaf(number)
        return node.number

    @kernel
    def _double(self) -> None:
        """Make the tournament twice the size, when no leaf is empty."""
        old, self.leaves = self.leaves, max(2 * self.leaves, 2)
        for n in range(self.leaves - 1, -1, -1):
            place = self.leaves + n
            leaf = self.matches[place]
            leaf.winner, leaf.expiry = self.matches[old + n].winner if n < old else NONE, math.inf
            if n < old:
                self.groups[leaf.winner].places = place
            else:
                leaf.next_free, self.free = self.free, place
        for match in range(self.leaves - 1, 0, -1):
            self._play(match)

    def _has_expired(self, match: int) -> bool:
        return not exceeds(self.matches[match].expiry, self.bound)

    def _add_leaf(self, number: int) -> None:
        if unlikely(self.free == NONE):
            self._double()
        place = self.groups[number].places = self.free
        self.matches[place].winner, self.free = number, self.matches[place].next_free
        self._replay_above(place)

    def _remove_leaf(self, number: int) -> None:
        """Empty a group's leaf. The replay waits, since a new group usually takes the leaf at once."""
        place, self.groups[number].places = self.groups[number].places, NONE
        leaf = self.matches[place]
        leaf.winner, leaf.next_free, self.free, self.needs_replay = NONE, self.free, place, True

    def _replay_above(self, leaf: int) -> None:
        self.needs_replay = False
        self._replay_from(leaf >> 1)

    def _replay_from(self, match: int) -> None:
        while match and self._play(match):
            match >>= 1

    def _play(self, match: int) -> bool:
        """Decide a match, and say whether its result has changed."""
        left, right = self.matches[2 * match], self.matches[2 * match + 1]
        winner, expiry = left.winner | right.winner, min(left.expiry, right.expiry)
        if left.winner != NONE and right.winner != NONE:
            winner, overtaken_at = self._contest(left.winner, right.winner)
            expiry = min(expiry, overtaken_at)
        result = self.matches[match]
        has_changed = (result.winner != winner) | (result.expiry != expiry)
        result.winner, result.expiry = winner, expiry
        return has_changed

    def _contest(self, one: int, other: int) -> tuple[int, float]:
        """The winner of two groups, and the bound at which the other would win.

        As the bound rises, the group with the lower h overtakes the other and stays ahead.
        """
        older, newer = min(one, other), max(one, other)
        a, b = self.groups[older], self.groups[newer]
        if a.first_key == b.first_key:
            return older if a.second_key < b.second_key else newer, math.inf
        near, far = (older, newer) if a.first_key < b.first_key else (newer, older)
        crossed = a.second_key * b.first_key - b.second_key * a.first_key
        level_at = crossed / (b.first_key - a.first_key)
        return (far, level_at) if exceeds(level_at, self.bound) else (near, math.inf)
