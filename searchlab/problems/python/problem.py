"""One instance of a problem written in plain Python."""

from functools import partial
from inspect import Parameter
from itertools import groupby
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.space import Space
from searchlab.errors import InputError
from searchlab.problems.heuristics import as_estimate, declared
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Checked, Heuristic, Problem
from searchlab.problems.python.frozen import frozen
from searchlab.problems.python.goals import accepts_only
from searchlab.problems.python.space import Callbacks, Expander, Numbering, OwnHeuristic, as_moves
from searchlab.usercode import parameters


def _own_incompatibility(problem: PythonProblem, /, **_: Any) -> str | None:
    if not hasattr(problem.user, "heuristic"):
        return "needs a method heuristic(state)"
    return "has no estimates of the distance to the start" if problem.backward else None


def _own_parameters(problem: PythonProblem) -> dict[str, Parameter]:
    method = getattr(problem.user, "heuristic", None)
    return parameters.of(method) if callable(method) else {}


def _own_term(problem: PythonProblem, /, **values: Any) -> OwnHeuristic:
    heuristic, states = problem.user.heuristic, problem.numbering.states
    heuristic = partial(heuristic, **values) if values else heuristic
    return OwnHeuristic(
        estimate=lambda number: h if type(h := heuristic(states[number])) is int else as_estimate(h)
    )


HEURISTICS = {
    "own": Heuristic(
        "the problem's method heuristic(state)",
        lambda p, /, **_: declared(p.user.heuristic),
        None,
        _own_term,
        _own_incompatibility,
        parameters=_own_parameters,
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}


class PythonProblem(Problem):
    """The user's problem, with `start`, `is_goal` and `successors`."""

    kind, heuristics = "python", HEURISTICS
    interpreted = True

    def __init__(self, user: Any, forward: PythonProblem | None = None) -> None:
        """With `forward`, this is the reverse of that problem.

        If both have the same `user`, it follows `user.predecessors`.
        """
        require(user, "a problem", "start", "is_goal(state)", "successors(state)")
        self.user = user
        self.backward = forward is not None and forward.user is user
        self.numbering: Numbering = forward.numbering if forward else Numbering()
        self.start, self.goal = user.start, getattr(user, "goal", None)
        successors, goal_test = user.successors, user.is_goal
        has_way_back = hasattr(user, "predecessors") or hasattr(user, "reversed_problem")
        if self.goal is None or not has_way_back:
            self.irreversible = (
                "the problem needs `goal` and `predecessors(state)` or `reversed_problem()`"
            )
        if self.backward:
            self.start, self.goal = self.goal, self.start
            successors, goal_test = user.predecessors, lambda state: state == user.start
        if hasattr(user, "heuristic") and not self.backward:
            self.usual_heuristic = "own"
        self.counts_moves = hasattr(user, "moves_to_go") and not self.backward
        self._expander, states = Expander(self.numbering, successors), self.numbering.states
        self.forget = self._expander.forget
        self._is_goal = lambda number: 1.0 if goal_test(states[number]) else 0.0
        self._moves_to_go = lambda number: as_moves(
            user.moves_to_go(states[number]), states[number]
        )
        # No path to a goal passes a dead end, whichever way it is found.
        self._is_dead_end = lambda number: bool(
            user.is_dead_end(states[number]) and not user.is_goal(states[number])
        )

    def space(self, native: Any) -> Space:
        expand, children, costs = self._expander.objects
        space = Callbacks(expand=expand, children=children, costs=costs, goal_test=self._is_goal)
        space.dead_end_test, space.has_dead_ends = (
            self._is_dead_end,
            hasattr(self.user, "is_dead_end"),
        )
        space.moves_estimate, space.has_moves_to_go = self._moves_to_go, self.counts_moves
        return space

    def encode(self, state: Any) -> Array:
        return np.array([self.numbering.number(frozen(state))], np.int64)

    def decode(self, words: Array) -> Any:
        return self.numbering.states[words[0]]

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[Any]:
        return [action for action, _, _ in self._arcs(tails, heads)]

    def has_whole_costs(self, solution: Checked) -> bool:
        arcs = self._arcs(solution.path[:-1], solution.path[1:])
        return all(isinstance(cost, Integral) for _, _, cost in arcs)

    def _arcs(self, tails: Array, heads: Array) -> list[tuple[Any, Any, float]]:
        """The cheapest arc from each of `tails` to its head, as the user's method gives it."""
        successors = self.user.predecessors if self.backward else self.user.successors
        found = []
        ends = zip(map(self.decode, tails), map(self.decode, heads), strict=True)
        for tail, arcs in groupby(ends, itemgetter(0)):
            by_cost = sorted(successors(tail), key=itemgetter(2))
            cheapest = {arc[1]: arc for arc in reversed(by_cost)}
            found += [cheapest[head] for _, head in arcs]
        return found

    def may_have_other_goals(self) -> bool:
        return not accepts_only(self.user.is_goal, self.goal)

    def reversed(self) -> PythonProblem:
        return PythonProblem(self._reversed_user(), self)

    def _reversed_user(self) -> Any:
        """It must be of the same class, so that its heuristic has the same declared properties."""
        if not hasattr(self.user, "reversed_problem"):
            return self.user
        other, name = self.user.reversed_problem(), type(self.user).__name__
        ends = getattr(other, "start", None), getattr(other, "goal", None)
        is_new = type(other) is type(self.user) and other is not self.user
        if not (is_new and ends == (self.goal, self.start)):
            raise InputError(
                f"{name}.reversed_problem must give a new {name} "
                f"whose start is {self.goal!r} and whose goal is {self.start!r}"
            )
        return other


def require(user: Any, what: str, *members: str) -> None:
    """Raises unless the user's object has all of `members` and a hashable start."""
    name = type(user).__name__
    if missing := [m for m in (m.partition("(")[0] for m in members) if not hasattr(user, m)]:
        needs = f"{', '.join(members[:-1])} and {members[-1]}"
        raise InputError(f"{what} needs {needs}; {name} lacks {' and '.join(missing)}")
    try:
        hash(user.start)
    except TypeError:
        raise InputError(
            f"states must be hashable, but {name}'s start is {user.start!r}; use tuples"
        ) from None
