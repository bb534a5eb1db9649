"""Problems and games that were written for aima-python or simpleai, with searchlab's methods.

The methods here take and give frozen states. The user's methods see only their own objects.
"""

import math
from collections.abc import Collection, Iterator
from functools import update_wrapper
from numbers import Integral
from typing import Any

from searchlab.errors import InputError
from searchlab.problems.python.frozen import frozen, has_changed, thawed
from searchlab.problems.python.goals import is_optimisation
from searchlab.problems.python.libraries import AIMA, Members
from searchlab.problems.python.nodes import node_class_for

Move = tuple[Any, Any, Any]  # a state, an action and the next state


class _Adapter:
    def __init__(self, user: Any, members: Members) -> None:
        self._user, self._members, self._name = user, members, type(user).__name__
        self.start = frozen(getattr(user, members.start))
        self._end_test: Any = members.end_test and getattr(user, members.end_test)

    def _moves(self, state: Any) -> Iterator[tuple[Any, Any]]:
        own = thawed(state)
        for action in self._user.actions(own):
            child = self._user.result(own, action)
            if has_changed(state):
                raise InputError(
                    f"{self._name} changed a state while it made the move {action!r}; result must "
                    "leave the state that it is given as it is, and change a copy (copy.deepcopy)"
                )
            if state is self.start and _has_no_eq(child):
                self._check_identity(child, self._user.result(own, action))
            yield action, frozen(child)

    def _check_identity(self, child: Any, made_again: Any) -> None:
        if child is not made_again:
            raise InputError(
                f"the class {type(child).__name__} has no __eq__, so a state of {self._name} cannot "
                "be recognised when it is met again; make it a dataclass, or define __eq__ and __hash__"
            )


class GameAdapter(_Adapter):
    """MAX is whoever moves first."""

    def __init__(self, game: Any, members: Members) -> None:
        super().__init__(game, members)
        if hasattr(game, "chances"):
            raise InputError(f"{self._name} has chances(), and games of chance are not supported")
        if not (hasattr(game, "to_move") or hasattr(self.start, "to_move")):
            raise InputError(
                f"{self._name} does not say whose turn it is: "
                "it needs to_move(state), or states with the attribute to_move"
            )
        self._max = self._to_move(self.start)

    def successors(self, state: Any) -> Iterator[tuple[Any, Any]]:
        return self._moves(state)

    def is_terminal(self, state: Any) -> bool:
        return bool(self._end_test and self._end_test(thawed(state)))

    def utility(self, state: Any) -> Any:
        return self._user.utility(thawed(state), self._max)

    def is_max(self, state: Any) -> bool:
        return bool(self._to_move(state) == self._max)

    def _to_move(self, state: Any) -> Any:
        has_method = hasattr(self._user, "to_move")  # the fourth edition's games have none
        return self._user.to_move(thawed(state)) if has_method else state.to_move


class ProblemAdapter(_Adapter):
    """It keeps a node for the cheapest path found so far to each state.

    That tells `path_cost` the cost so far, and it is what aima's heuristics are given.
    """

    def __init__(self, problem: Any, members: Members) -> None:
        super().__init__(problem, members)
        if is_optimisation(problem, self._end_test, thawed(self.start)):
            raise InputError(
                f"{self._name} has value() and no goal, so it is an optimisation problem; searchlab "
                "finds paths to goals, and does not look for the state with the highest value"
            )
        if not self._end_test:
            raise InputError(f"{self._name} needs goal_test(state) or is_goal(state)")
        self.goal = getattr(problem, "goal", None)
        self._node_class = node_class_for(problem)
        self._paths: dict[Any, tuple[float, Any]] = {}  # by state: the cost and the node
        self._paths[self.start] = self._path_to(self.start)
        if members.heuristic:
            own = getattr(problem, members.heuristic)
            self.heuristic = lambda state, **values: own(self.argument(state), **values)
            # This keeps its parameters, and marks such as `admissible`.
            update_wrapper(self.heuristic, own)

    def is_goal(self, state: Any) -> Any:
        return self._end_test(thawed(state))

    def successors(self, state: Any) -> Iterator[tuple[Any, Any, float]]:
        so_far, node = self._path_to(state)
        for action, child in self._moves(state):
            move = thawed(state), action, thawed(child)
            cost = self._step_cost(move)
            yield action, child, cost  # first, because the caller checks that the cost is a number
            total = self.cost_after(so_far, move, cost)
            if (known := self._paths.get(child)) is None or total < known[0]:
                self._paths[child] = total, self._node_class(thawed(child), node, action, total)

    def argument(self, state: Any) -> Any:
        """What the library would give a heuristic for this state."""
        return self._path_to(state)[1] if self._members.library == AIMA else thawed(state)

    def cost_after(self, so_far: float, move: Move, cost: float) -> float:
        """`so_far + cost`. Raises unless each of the user's methods for costs says the same."""
        names = self._members.costs
        for name in names[1:]:
            if not _agree(other := self._cost_by(name, move), cost):
                raise InputError(
                    f"{self._name} has two costs for {_described(move)}: {names[0]} gives {cost}, "
                    f"and {name} gives {other}. Rename the one that is not meant, or make them agree"
                )
        total = so_far + cost
        if "path_cost" in names and not _agree(given := self._user.path_cost(so_far, *move), total):
            raise InputError(
                f"{self._name}.path_cost is not additive: for {_described(move)} it gives {cost} if "
                f"the cost so far is 0, but {given} instead of {total} if that is {so_far}. "
                "searchlab can only add up the costs of moves"
            )
        return total

    def keep_only(self, states: Collection[Any]) -> None:
        """Drop the paths to other states, once they are many."""
        if len(self._paths) > 2 * len(states):
            self._paths = {state: path for state, path in self._paths.items() if state in states}

    def _path_to(self, state: Any) -> tuple[float, Any]:
        return self._paths.get(state) or (0, self._node_class(thawed(state), None, None, 0))

    def _step_cost(self, move: Move) -> Any:
        return self._cost_by(self._members.costs[0], move) if self._members.costs else 1

    def _cost_by(self, name: str, move: Move) -> Any:
        method = getattr(self._user, name)
        return method(0, *move) if name == "path_cost" else method(*move)


def _has_no_eq(state: Any) -> bool:
    kind: Any = type(state)
    return kind.__eq__ is object.__eq__


def _described(move: Move) -> str:
    return f"the move from {move[0]!r} to {move[2]!r}"


def _agree(a: Any, b: Any) -> bool:
    """A sum of fractions may be rounded differently; whole numbers must be equal."""
    if a == b:
        return True
    return not (isinstance(a, Integral) and isinstance(b, Integral)) and math.isclose(a, b)
