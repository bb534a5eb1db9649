"""A plain-Python problem for the engine: its states get numbers, and kernels call back.

A state is its number, and a move is the number of the state that it leads to.
"""

import itertools
from collections.abc import Callable, Iterable
from math import inf
from typing import Any

import numpy as np

from searchlab.engine.compiling.primitives import call_python, item_of
from searchlab.engine.compiling.structs import Array, Object, Words
from searchlab.engine.estimator import Term
from searchlab.engine.foreign import as_number
from searchlab.engine.space import Space

Successors = Callable[[Any], Iterable[tuple[Any, Any, float]]]
_SUCCESSORS_RULE = "successors must yield (action, a hashable state, cost)"


class Callbacks(Space):
    """A space whose operations call Python functions."""

    expand: Object
    children: Object  # of the state last expanded: a list
    costs: Object  # a dict, by child
    goal_test: Object
    dead_end_test: Object
    has_dead_ends: bool
    moves_estimate: Object
    has_moves_to_go: bool
    utility_of: Object  # for games
    is_max: Object
    has_is_max: bool  # if not, the players take turns

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        return 0, int(call_python(self.expand, state[0], parent[0]))

    def nth_move(self, options: int, n: int) -> int:
        return int(item_of(self.children, n))

    def step_cost(self, state: Words, move: int) -> float:
        return item_of(self.costs, move)

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = move

    def is_goal(self, state: Words) -> bool:
        return call_python(self.goal_test, state[0]) != 0

    def is_dead_end(self, state: Words) -> bool:
        return self.has_dead_ends and call_python(self.dead_end_test, state[0]) != 0

    def counts_moves(self) -> bool:
        return self.has_moves_to_go

    def moves_to_go(self, state: Words) -> float:
        return call_python(self.moves_estimate, state[0])

    def utility(self, state: Words) -> float:
        return call_python(self.utility_of, state[0])

    def max_moves(self, state: Words, depth: int) -> bool:
        return call_python(self.is_max, state[0]) != 0 if self.has_is_max else depth % 2 == 0


class OwnHeuristic(Term):
    """Calls the problem's method `heuristic` in Python."""

    estimate: Object

    def evaluate(self, state: Words, values: Words) -> float:
        return call_python(self.estimate, state[0])


class Numbering:
    """Numbers are never reused, so one that is forgotten cannot come to mean another state."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self.states: dict[int, Any] = {}
        self.fresh = itertools.count()
        self._size_after_forgetting = 0

    def number(self, state: Any) -> int:
        number = self.numbers.setdefault(state, next(self.fresh))
        self.states.setdefault(number, state)
        return number

    def forget(self, live: Callable[[], Array]) -> None:
        if len(self.states) > 2 * self._size_after_forgetting + 1000:
            for number in self.states.keys() - set(live().tolist()):
                del self.numbers[self.states.pop(number)]
            self._size_after_forgetting = len(self.states)


class Expander:
    """Answers a kernel's questions about the state that it last expanded."""

    def __init__(self, numbering: Numbering, successors: Successors) -> None:
        children: list[int] = []
        costs: dict[int, float] = {}
        numbers, states, fresh = numbering.numbers, numbering.states, numbering.fresh
        known = numbers.get

        def expand(number: int, parent: int) -> int:
            costs.clear()
            try:
                for action, state, cost in successors(states[number]):
                    if not (cost >= 0 if type(cost) is int else 0.0 <= cost < inf):
                        refuse_cost(action, states[number], cost)
                    child = known(state)
                    if child is None:
                        child = numbers[state] = next(fresh)
                        states[child], costs[child] = state, cost
                    elif child != parent and (child not in costs or cost < costs[child]):
                        costs[child] = cost
            except (TypeError, ValueError) as error:
                if error.__traceback__ and error.__traceback__.tb_next:  # it comes from further in
                    raise
                raise TypeError(
                    f"{_SUCCESSORS_RULE}, and did not in {states[number]!r}: {error}"
                ) from None
            children[:] = costs
            return len(children)

        self.objects, self._numbering = (expand, children, costs), numbering

    def forget(self, live: Callable[[], Array]) -> None:
        """All but the `live` states and the last children, which the search may not have stored yet."""
        self._numbering.forget(lambda: np.append(live(), np.array(self.objects[1], np.int64)))


def as_moves(value: Any, state: Any) -> float:
    """What `moves_to_go` gave for `state`, checked."""
    if not (moves := as_number(value, "moves_to_go")) >= 0:
        raise ValueError(f"moves_to_go gave {value!r} for {state!r}; it must be at least 0")
    return moves


def refuse_cost(action: Any, state: Any, cost: Any) -> None:
    """Raise the error for a cost that is negative or not finite."""
    rule = "a cost must be finite and not negative"
    raise ValueError(f"the action {action!r} in {state!r} costs {cost!r}; {rule}")
