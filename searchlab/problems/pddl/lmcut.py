"""The landmark-cut heuristic (Helmert and Domshlak 2009).

In the justification graph, an edge leads from each action's supporter to each of its effects. The goal
zone is the facts from which edges of cost 0 lead to the goal. The actions by which a path from the state
first enters that zone are a landmark: every plan has one. Their lowest cost is added to the estimate,
and taken off each of them, until hmax is 0.
"""

import math

import numpy as np

from searchlab.engine.compiling.structs import Numbers, Words
from searchlab.problems.pddl.exploration import COUNT, COUNT_BITS, HMax
from searchlab.problems.pddl.lists import Lists, inverted
from searchlab.problems.pddl.packing import Packing
from searchlab.problems.pddl.relaxation import GOAL, Relaxation

# What is known of a fact in this round, as an offset from `round`.
_IN_ZONE, _REACHABLE, _SEEN, _MARKS = range(4)


class LandmarkCut(HMax):
    """Each operator must be one action, or its cost would be counted more than once."""

    added_by: Lists  # by fact
    zone: Numbers
    entering: Numbers  # the actions that add a fact of the zone, and cost more than 0
    seen: Numbers  # the facts of one search back from a supporter
    marks: Words  # by fact
    listed: Words  # by action: the last round in which it was among `entering`
    round: int  # it never goes back, so no mark need be cleared
    keeps_supporters = True

    def __init__(self, relaxation: Relaxation, packing: Packing) -> None:
        facts, actions = len(relaxation.numbers) + 2, len(relaxation.actions)
        super().__init__(
            relaxation,
            packing,
            added_by=inverted([action.effects for action in relaxation.actions], facts),
            zone=np.zeros(facts + 1, np.uint32),
            entering=np.zeros(actions + 1, np.uint32),
            seen=np.zeros(facts, np.uint32),
            marks=np.zeros(facts, np.int64),
            listed=np.zeros(actions, np.int64),
        )

    def evaluate(self, state: Words, values: Words) -> float:
        if not self.explore(state):
            return math.inf
        total, cut, progress = 0, self.entering, self.progress
        while self.heap.costs[GOAL]:
            self.round += _MARKS
            size, cheapest = 0, 1 << 62
            for n in range(self._mark_zone()):
                if self._is_reachable(self.supporters[cut[n]]):
                    cut[size], size, cheapest = cut[n], size + 1, min(cheapest, progress[cut[n]])
            total += cheapest >> COUNT_BITS
            self.heap.clear()
            for n in range(size):
                progress[cut[n]] -= cheapest
                self._achieve_again(cut[n])
            self._update()
        return float(total)

    def _mark_zone(self) -> int:
        """Mark the goal zone, and give the number of actions in `entering`."""
        zone, marks, in_zone = self.zone, self.marks, self.round + _IN_ZONE
        zone[0], marks[GOAL], done, end, count = GOAL, in_zone, 0, 1, 0
        while done < end:
            for place in self.added_by.places(zone[done]):
                self.entering[count] = action = self.added_by.items[place]
                progress, supporter = self.progress[action], self.supporters[action]
                if progress == 0 and marks[supporter] != in_zone:
                    zone[end], marks[supporter], end = supporter, in_zone, end + 1
                is_reached = progress & COUNT == 0
                count += is_reached & (progress != 0) & (self.listed[action] != in_zone)
                self.listed[action] = in_zone
            done += 1
        return count

    def _is_reachable(self, fact: int) -> bool:
        """Whether a path leads to it from the state without entering the goal zone.

        No fact of the zone is cheaper than the goal, so one that is cheaper is reachable.
        The others are few, and a search goes back from them. That spares a search of the whole graph.
        """
        costs, marks, seen, now = self.heap.costs, self.marks, self.seen, self.round
        if costs[fact] < costs[GOAL] or marks[fact] >= now:
            return costs[fact] < costs[GOAL] or marks[fact] == now + _REACHABLE
        seen[0], marks[fact], done, end = fact, now + _SEEN, 0, 1
        while done < end:
            for place in self.added_by.places(seen[done]):
                action = self.added_by.items[place]
                before = self.supporters[action]
                if self.progress[action] & COUNT:
                    continue
                if costs[before] < costs[GOAL] or marks[before] == now + _REACHABLE:
                    for n in range(end):
                        marks[seen[n]] = 0
                    marks[fact] = marks[seen[done]] = now + _REACHABLE
                    return True
                if marks[before] < now:
                    seen[end], marks[before], end = before, now + _SEEN, end + 1
            done += 1
        return False  # and none of those seen is reachable, so they keep their marks

    def _update(self) -> None:
        """Bring hmax up to date, from the facts that have become cheaper."""
        heap, ready, needed_by = self.heap, self.ready, self.needed_by
        while heap.has_facts():
            count = 0
            for n in range(heap.take_level()):
                fact = heap.taken(n)
                for place in needed_by.places(fact):
                    ready[count] = action = needed_by.items[place]
                    count += (self.supporters[action] == fact) & (
                        self.progress[action] & COUNT == 0
                    )
            for n in range(count):
                self._achieve_again(ready[n])

    def _achieve_again(self, action: int) -> None:
        """Choose its supporter anew, and offer its effects. In a tie, the old supporter stays."""
        costs, supporter = self.heap.costs, self.supporters[action]
        dearest = costs[supporter] << 32 | 1 << 31 | supporter
        for place in self.preconditions.places(action):
            fact = self.preconditions.items[place]
            dearest = max(dearest, costs[fact] << 32 | fact)
        self.supporters[action] = dearest & (1 << 31) - 1
        self.achieve(action, dearest >> 32)
