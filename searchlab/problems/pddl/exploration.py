"""hmax and hadd (Bonet and Geffner 2001) and hFF (Hoffmann and Nebel 2001).

All three find the cost of each fact in the relaxation, cheapest first, as Dijkstra's algorithm does.
"""

import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Bytes, Numbers, Words
from searchlab.engine.estimator import Term
from searchlab.problems.pddl.lists import Lists, inverted
from searchlab.problems.pddl.packing import Fields, Packing
from searchlab.problems.pddl.radix_heap import INFINITE, RadixHeap
from searchlab.problems.pddl.relaxation import GOAL, TRUE, Relaxation
from searchlab.problems.pddl.sas import MAX_COST

COUNT_BITS = 16
COUNT = (1 << COUNT_BITS) - 1


class HMax(Term):
    """An action costs its own cost plus that of its dearest precondition. Costs stop at `MAX_COST`."""

    variables: Fields  # their rows are in `numbers`
    numbers: Numbers  # of the facts; TRUE for one that does not matter
    preconditions: Lists  # by action
    effects: Lists
    needed_by: Lists  # by fact
    heap: RadixHeap
    progress: Words  # by action: its cost so far << COUNT_BITS, plus its unmet preconditions
    at_first: Words  # the same, before any fact is reached
    ready: Numbers  # the actions whose preconditions have all been reached
    supporters: Numbers  # by action: its dearest precondition
    achievers: Numbers  # by fact: the action that gave it its cost
    adds_costs = keeps_achievers = keeps_supporters = False

    def __init__(self, relaxation: Relaxation, packing: Packing, **fields: Any) -> None:
        known, actions, facts = *relaxation, len(relaxation.numbers) + 2
        variables, numbers = [], list[int]()
        for variable in sorted({variable for variable, _ in known}):
            variables.append((*packing.places[variable], len(numbers)))
            numbers += [known.get((variable, n), TRUE) for n in range(packing.sizes[variable])]
        needs, adds = [each.preconditions for each in actions], [each.effects for each in actions]
        at_first = [each.cost << COUNT_BITS | len(each.preconditions) for each in actions]
        # LM-cut may offer an effect again for each precondition that becomes cheaper.
        offers = sum((1 + len(each.preconditions)) * len(each.effects) for each in actions)
        super().__init__(
            variables=np.array(variables, Fields.dtype),
            numbers=np.array(numbers, np.uint32),
            preconditions=Lists(needs),
            effects=Lists(adds),
            needed_by=inverted(needs, facts),
            heap=RadixHeap(facts, facts + offers),
            progress=np.zeros(len(actions), np.int64),
            at_first=np.array(at_first, np.int64),
            ready=np.zeros(len(actions) + 1, np.uint32),
            supporters=np.zeros(len(actions), np.uint32),
            achievers=np.zeros(facts, np.uint32),
            **fields,
        )

    def evaluate(self, state: Words, values: Words) -> float:
        return float(self.heap.costs[GOAL]) if self.explore(state) else math.inf

    def explore(self, state: Words) -> bool:
        """Find the facts' costs, and say whether the goal can be reached."""
        heap, progress, ready, needed_by = self.heap, self.progress, self.ready, self.needed_by
        self._begin(state)
        while (self.keeps_supporters or heap.costs[GOAL] == INFINITE) and heap.has_facts():
            count, step = 0, (heap.level << COUNT_BITS) * self.adds_costs - 1
            for n in range(heap.take_level()):
                fact = heap.taken(n)
                for place in needed_by.places(fact):
                    ready[count] = action = needed_by.items[place]
                    progress[action] = now = progress[action] + step
                    count += now & COUNT == 0
                    if self.keeps_supporters:
                        self.supporters[action] = fact
            for n in range(count):
                self.achieve(ready[n], 0 if self.adds_costs else heap.level)
        return heap.costs[GOAL] < INFINITE

    def achieve(self, action: int, before: int) -> None:
        """Offer its effects the cost that it has, plus `before`."""
        cost = min(before + (self.progress[action] >> COUNT_BITS), MAX_COST)
        for place in self.effects.places(action):
            fact = self.effects.items[place]
            if self.heap.lower(fact, cost) and self.keeps_achievers:
                self.achievers[fact] = action

    def _begin(self, state: Words) -> None:
        heap = self.heap
        heap.clear()
        for fact in range(len(heap.costs)):
            heap.costs[fact] = INFINITE
        for action in range(len(self.progress)):
            self.progress[action] = self.at_first[action]
        heap.lower(TRUE, 0)
        for n in range(len(self.variables)):
            heap.lower(self.numbers[self.variables[n].row_for(state)], 0)


class HAdd(HMax):
    """An action costs its own cost plus those of all its preconditions."""

    adds_costs = True


class HFF(HAdd):
    """The cost of a relaxed plan: from the goal back, each fact's cheapest achiever by hadd."""

    plan: Numbers  # its actions, the last first
    is_planned: Bytes  # by action
    keeps_achievers = True

    def __init__(self, relaxation: Relaxation, packing: Packing) -> None:
        count = len(relaxation.actions)
        plan, is_planned = np.zeros(count + 1, np.uint32), np.zeros(count, np.uint8)
        super().__init__(relaxation, packing, plan=plan, is_planned=is_planned)

    def evaluate(self, state: Words, values: Words) -> float:
        if not self.explore(state):
            return math.inf
        plan, is_planned, preconditions = self.plan, self.is_planned, self.preconditions
        plan[0], done, end, total = self.achievers[GOAL], 0, 1, 0
        while done < end:
            for place in preconditions.places(plan[done]):
                fact = preconditions.items[place]
                plan[end] = action = self.achievers[fact]
                is_new = (self.heap.costs[fact] > 0) & (is_planned[action] == 0)
                is_planned[action] |= is_new
                end += is_new
            done += 1
        for n in range(end):
            total += self.at_first[plan[n]] >> COUNT_BITS
            is_planned[plan[n]] = 0
        return float(total)
