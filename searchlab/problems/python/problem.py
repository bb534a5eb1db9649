"""One instance of a problem written in plain Python."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from searchlab.engine.jit import Array
from searchlab.errors import InputError
from searchlab.problems.heuristics import as_estimate, declared
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic, Problem
from searchlab.problems.python.space import Callbacks, Expander, Numbering, OwnHeuristic


def _own_misfit(problem: "PythonProblem") -> str | None:
    if not hasattr(problem.user, "heuristic"):
        return "needs a method heuristic(state)"
    return "has no estimates of the distance to the start" if problem.backward else None


HEURISTICS = {
    "own": Heuristic(
        "the problem's method heuristic(state)", lambda p: declared(p.user.heuristic), None,
        lambda p: OwnHeuristic(id(p.estimate)), _own_misfit,
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}  # fmt: skip


class Aima:
    """A problem written for aima-python, in searchlab's form."""

    def __init__(self, problem: Any) -> None:
        self.problem, self.start = problem, problem.initial
        self.is_goal = getattr(problem, "goal_test", None) or problem.is_goal
        self.goal = getattr(problem, "goal", None)
        if hasattr(problem, "h"):

            def heuristic(state: Any) -> Any:
                return problem.h(_AimaNode(state))

            heuristic.__dict__.update(
                getattr(problem.h, "__dict__", {})
            )  # what it is declared to be
            self.heuristic = heuristic

    def successors(self, state: Any) -> Iterator[tuple[Any, Any, float]]:
        problem = self.problem
        for action in problem.actions(state):
            child = problem.result(state, action)
            if hasattr(problem, "action_cost"):  # the fourth edition's name
                yield action, child, problem.action_cost(state, action, child)
            elif hasattr(problem, "path_cost"):
                yield action, child, problem.path_cost(0, state, action, child)
            else:
                yield action, child, 1


class _AimaNode:
    def __init__(self, state: Any) -> None:
        self.state = state


class PythonProblem(Problem):
    kind, heuristics = "python", HEURISTICS
    interpreted = True

    def __init__(self, user: Any, ahead: "PythonProblem | None" = None) -> None:
        """With `ahead`, this is its reverse."""
        self.user = user = _in_our_form(user)
        self.backward = ahead is not None
        self.numbering: Numbering = ahead.numbering if ahead else Numbering()
        self.start, self.goal = user.start, getattr(user, "goal", None)
        successors, goal_test = user.successors, user.is_goal
        if self.goal is None or not hasattr(user, "predecessors"):
            self.irreversible = "the problem needs `goal` and `predecessors(state)`"
        if ahead:
            self.start, self.goal = self.goal, self.start
            successors, goal_test = user.predecessors, lambda state: state == user.start
        if hasattr(user, "heuristic") and not ahead:
            self.usual_heuristic = "own"
        self._expander, states = Expander(self.numbering, successors), self.numbering.states
        self.forget = self._expander.forget
        heuristic: Any = getattr(user, "heuristic", None)
        self.estimate = lambda number: (
            h if type(h := heuristic(states[number])) is int else as_estimate(h)
        )
        self._is_goal = lambda number: 1.0 if goal_test(states[number]) else 0.0
        # No path to a goal passes a dead end, whichever way it is found.
        self._is_dead_end = lambda number: bool(
            user.is_dead_end(states[number]) and not user.is_goal(states[number])
        )

    def space(self, native: Any) -> Callbacks:
        dead_end = id(self._is_dead_end) if hasattr(self.user, "is_dead_end") else 0
        expand, nth_child, cost_to = map(id, self._expander.callables)
        return Callbacks(expand, nth_child, cost_to, id(self._is_goal), dead_end)

    def encode(self, state: Any) -> Array:
        return np.array([self.numbering.number(state)], np.int64)

    def decode(self, words: Array) -> Any:
        return self.numbering.states[words[0]]

    def actions(self, path: Array, moves: Array) -> list[Any]:
        return [self._cheapest_action(*step) for step in pairwise(map(self.decode, path))]

    def reversed(self) -> "PythonProblem":
        return PythonProblem(self.user, self)

    def _cheapest_action(self, state: Any, child: Any) -> Any:
        successors = self.user.predecessors if self.backward else self.user.successors
        return min((arc for arc in successors(state) if arc[1] == child), key=lambda arc: arc[2])[0]


def _in_our_form(user: Any) -> Any:
    if not hasattr(user, "successors") and all(
        hasattr(user, n) for n in ("initial", "actions", "result")
    ):
        user = Aima(user)
    name = type(user).__name__
    if missing := [n for n in ("start", "is_goal", "successors") if not hasattr(user, n)]:
        raise InputError(
            f"a problem needs start, is_goal(state) and successors(state); "
            f"{name} lacks {' and '.join(missing)}"
        )
    try:
        hash(user.start)
    except TypeError:
        raise InputError(
            f"states must be hashable, but {name}'s start is {user.start!r}; use tuples"
        ) from None
    return user
