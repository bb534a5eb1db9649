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
    progress: Words  # by action: its cost so far, above the number of preconditions that it lacks
    at_first: Words  # the same, before any fact is reached
    ready: Numbers  # the actions that lack none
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

    operators: Numbers  # by action
    operator_costs: Words
    is_needed: Bytes  # by fact
    is_used: Bytes  # by operator
    needed: Numbers
    keeps_achievers = True

    def __init__(self, relaxation: Relaxation, packing: Packing) -> None:
        operators, facts = [each.operator for each in relaxation.actions], len(relaxation.numbers)
        costs = np.zeros(max(operators) + 1, np.int64)
        costs[operators] = [each.cost for each in relaxation.actions]
        super().__init__(
            relaxation,
            packing,
            operators=np.array(operators, np.uint32),
            operator_costs=costs,
            is_needed=np.zeros(facts + 2, np.uint8),
            is_used=np.zeros(len(costs), np.uint8),
            needed=np.zeros(facts + 3, np.uint32),
        )

    def evaluate(self, state: Words, values: Words) -> float:
        if not self.explore(state):
            return math.inf
        needed, is_needed, preconditions = self.needed, self.is_needed, self.preconditions
        needed[0], done, end, total = GOAL, 0, 1, 0
        while done < end:
            action = self.achievers[needed[done]]
            operator, done = self.operators[action], done + 1
            total += self.operator_costs[operator] * (1 - self.is_used[operator])
            self.is_used[operator] = 1
            for place in preconditions.places(action):
                needed[end] = fact = preconditions.items[place]
                end += (self.heap.costs[fact] > 0) & (is_needed[fact] == 0)
                is_needed[fact] = self.heap.costs[fact] > 0
        for n in range(end):
            is_needed[needed[n]] = self.is_used[self.operators[self.achievers[needed[n]]]] = 0
        return float(total)
