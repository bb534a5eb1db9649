"""Checks a solution that is given as a list of actions, and finds its states and its cost."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.runtime.stepping import Stepper
from searchlab.engine.task import Task
from searchlab.errors import WrongAnswer

Arc = tuple[Any, Any, float]  # an action, a state and a cost


class SteppedProblem:
    """Any problem, with its states and actions as the user knows them, one step at a time."""

    def __init__(self, task: Task) -> None:
        self._task, self._stepper = task, Stepper(task)
        self.start = task.names.decode(task.start)

    def is_goal(self, state: Any) -> bool:
        """The goal test."""
        return self._stepper.is_goal(self._task.names.encode(state))

    def arcs(self, state: Any) -> list[Arc]:
        """The state's successors. This does not count as an expansion."""
        names = self._task.names
        words = names.encode(state)
        children, moves, costs = self._stepper.successors(words)
        actions = names.actions(words[None].repeat(len(moves), 0), children, moves)
        states = map(names.decode, children)
        return list(zip(actions, states, (costs / self._task.unit).tolist(), strict=True))


def followed(
    problem: SteppedProblem,
    names: Any,
    target: str,
    actions: list[Any],
    spelled: Callable[[Any], Any] = lambda name: name,
) -> tuple[float, Array]:
    """The cost and the states of the path that takes these actions from the start to a goal.

    Several moves may share a name, and then the cheapest such path is given. If there is none, it
    raises `WrongAnswer`, which names `target`. `spelled` turns the name of a move into the form
    that the actions have.
    """
    layers: list[dict[Any, tuple[float, Any]]] = [{problem.start: (0.0, None)}]  # g and parent
    for action in actions:
        reached: dict[Any, tuple[float, Any]] = {}
        for state, (g, _) in layers[-1].items():
            for name, child, cost in problem.arcs(state):
                if spelled(name) == action and g + cost < reached.get(child, (math.inf,))[0]:
                    reached[child] = g + cost, state
        if not reached:
            where = names.show(next(iter(layers[-1])))
            raise WrongAnswer(
                f"{target} returned a wrong solution: its action {action!r} (number "
                f"{len(layers)}) is not possible in {where}"
            )
        layers.append(reached)
    if not (goals := list(filter(problem.is_goal, layers[-1]))):
        where = names.show(next(iter(layers[-1])))
        raise WrongAnswer(
            f"{target} returned a wrong solution: it ends in {where}, and does not lead to a goal"
        )
    states = [min(goals, key=lambda state: layers[-1][state][0])]
    total = layers[-1][states[0]][0]
    for layer in layers[:0:-1]:
        states.append(layer[states[-1]][1])
    return total, np.array([names.encode(state) for state in reversed(states)])
