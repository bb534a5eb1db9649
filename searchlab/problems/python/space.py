"""A plain-Python problem for the engine: its states get numbers, and kernels call back.

A state is its number, and a move is the number of the state that it leads to.
"""

import itertools
from collections.abc import Callable, Iterable
from math import inf
from typing import Any, NamedTuple

from searchlab.engine.estimator import evaluate
from searchlab.engine.form import max_moves, utility
from searchlab.engine.jit import Array, implements
from searchlab.engine.primitives import call_python, item_of
from searchlab.engine.space import applicable, apply, is_dead_end, is_goal, nth_move, step_cost

Successors = Callable[[Any], Iterable[tuple[Any, Any, float]]]
_FORM = "successors must yield (action, a hashable state, cost)"


class Callbacks(NamedTuple):
    """The ids of Python objects."""

    expand: int
    children: int  # of the state last expanded: a list
    costs: int  # a dict, by child
    is_goal: int
    is_dead_end: int  # 0 if the problem has no such test
    utility: int = 0  # for games
    is_max: int = 0  # 0 if the players take turns


@implements(applicable, Callbacks)
def _(space: Callbacks, state: Array, parent: Array) -> tuple[int, int]:
    return 0, int(call_python(space.expand, state[0], parent[0]))


@implements(nth_move, Callbacks)
def _(space: Callbacks, options: int, n: int) -> int:
    return int(item_of(space.children, n))


@implements(step_cost, Callbacks)
def _(space: Callbacks, state: Array, move: int) -> float:
    return item_of(space.costs, move)


@implements(apply, Callbacks)
def _(space: Callbacks, state: Array, move: int, child: Array) -> None:
    child[0] = move


@implements(is_goal, Callbacks)
def _(space: Callbacks, state: Array) -> bool:
    return call_python(space.is_goal, state[0]) != 0


@implements(is_dead_end, Callbacks)
def _(space: Callbacks, state: Array) -> bool:
    return space.is_dead_end != 0 and call_python(space.is_dead_end, state[0]) != 0


@implements(utility, Callbacks)
def _(space: Callbacks, state: Array) -> float:
    return call_python(space.utility, state[0])


@implements(max_moves, Callbacks)
def _(space: Callbacks, state: Array, depth: int) -> bool:
    return call_python(space.is_max, state[0]) != 0 if space.is_max else depth % 2 == 0


class OwnHeuristic(NamedTuple):
    estimate: int


@implements(evaluate, OwnHeuristic)
def _(term: OwnHeuristic, state: Array, values: Array) -> float:
    return call_python(term.estimate, state[0])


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
        last = [-1, -1]
        self._numbering, self._last, known = numbering, last, numbers.get

        def expand(number: int, parent: int) -> int:
            if last[0] == number and last[1] == parent:  # asked again, once there was room
                return len(children)
            last[0] = -1
            costs.clear()
            try:
                for action, state, cost in successors(states[number]):
                    if not (cost >= 0 if type(cost) is int else 0.0 <= cost < inf):
                        _refuse_cost(action, states[number], cost)
                    child = known(state)
                    if child is None:
                        child = numbers[state] = next(fresh)
                        states[child], costs[child] = state, cost
                    elif child != parent and (child not in costs or cost < costs[child]):
                        costs[child] = cost
            except (TypeError, ValueError) as error:
                if error.__traceback__ and error.__traceback__.tb_next:  # it comes from further in
                    raise
                raise TypeError(f"{_FORM}, and did not in {states[number]!r}: {error}") from None
            children[:] = costs
            last[0], last[1] = number, parent
            return len(children)

        self.objects = expand, children, costs

    def forget(self, live: Callable[[], Array]) -> None:
        self._last[0] = -1
        self._numbering.forget(live)


def _refuse_cost(action: Any, state: Any, cost: Any) -> None:
    rule = "a cost must be finite and not negative"
    raise ValueError(f"the action {action!r} in {state!r} costs {cost!r}; {rule}")
