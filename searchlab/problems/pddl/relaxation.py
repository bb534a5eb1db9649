"""The delete relaxation of a task, in which a fact that has become true stays true."""

from collections import defaultdict
from typing import NamedTuple

from searchlab.problems.pddl.sas import BASIC, Fact, SasTask

TRUE, GOAL = 0, 1  # two more facts: one that always holds, and one that the whole goal achieves


class Action(NamedTuple):
    """An operator has one for each set of conditions among its effects."""

    preconditions: list[int]
    effects: list[int]
    cost: int
    operator: int  # its number; the axioms and the goal have one more, whose cost is 0


class Relaxation(NamedTuple):
    """It leaves out the facts and actions that the goal cannot depend on."""

    numbers: dict[Fact, int]
    actions: list[Action]


def relaxed(task: SasTask) -> Relaxation:
    """An axiom is an action of cost 0. That a derived variable has its default is taken as true."""
    free = {f for f in enumerate(task.initial) if task.variables[f[0]].layer != BASIC}
    achievers = defaultdict(list)  # by fact: an operator's number, and the conditions
    for number, operator in enumerate(task.operators):
        for conditions, fact in operator.effects:
            achievers[fact].append((number, frozenset(operator.preconditions + conditions) - free))
    other = len(task.operators)
    for conditions, fact in task.axioms:
        achievers[fact].append((other, frozenset(conditions) - free))

    goal = frozenset(task.goal) - free
    effects = {(other, goal): {GOAL: None}}  # by operator and conditions
    relevant, numbers = sorted(goal), {fact: n for n, fact in enumerate(sorted(goal), 2)}
    for fact in relevant:
        for number, needed in achievers[fact]:
            if fact not in needed:
                effects.setdefault((number, needed), {})[numbers[fact]] = None
                for new in sorted(f for f in needed if f not in numbers):
                    numbers[new] = len(numbers) + 2
                    relevant.append(new)
    costs = [*(operator.cost for operator in task.operators), 0]
    actions = [
        Action(sorted(numbers[f] for f in needed) or [TRUE], list(added), costs[number], number)
        for (number, needed), added in effects.items()
    ]
    return Relaxation(numbers, sorted(actions, key=lambda action: action.operator))
