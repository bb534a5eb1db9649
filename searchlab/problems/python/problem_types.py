"""Games, AND/OR problems and other libraries' classes, each as a problem with successors."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

from searchlab.engine.compiling.mark import is_marked
from searchlab.engine.compiling.structs import Array
from searchlab.engine.task import Task
from searchlab.errors import InputError
from searchlab.problems.andor.reduction import Connector, Reduction
from searchlab.problems.games.game import Game
from searchlab.problems.heuristics import FromLibrary
from searchlab.problems.problem import Checked
from searchlab.problems.python.adapters import GameAdapter, ProblemAdapter
from searchlab.problems.python.compiled.problem import CompiledProblem
from searchlab.problems.python.frozen import thawed
from searchlab.problems.python.libraries import members_of
from searchlab.problems.python.problem import HEURISTICS, PythonProblem, require
from searchlab.problems.python.space import Callbacks

Arcs = Iterator[tuple[Any, Any, float]]
_WITHOUT_PERFECT = {name: HEURISTICS[name] for name in ("own", "zero")}


def problem_of(user: Any) -> PythonProblem:
    """The user's object as a `Problem`."""
    if members := members_of(user):
        adapter = GameAdapter if members.is_game else ProblemAdapter
        return class_of(user)(adapter(user, members))
    return class_of(user)(user)


def class_of(user: Any) -> type[PythonProblem]:
    """The class that wraps the user's object. Raises if `@searchlab.compiled` is misplaced."""
    interpreted, name = _interpreted_class_of(user), type(user).__name__
    if not is_marked(type(user)):
        members = (each for base in type(user).__mro__ for each in vars(base).values())
        for method in (getattr(each, "__func__", each) for each in members if _is_method(each)):
            if is_marked(method):
                raise InputError(
                    f"{name}.{method.__name__} is marked @searchlab.compiled, but a method cannot "
                    "be compiled alone; put the mark on the class"
                )
        return interpreted
    if interpreted is not PythonProblem:
        what = "written for another library" if members_of(user) else "a game or an AND/OR problem"
        raise InputError(
            f"{name} is marked @searchlab.compiled, but it is {what}. Only a class with start, "
            "is_goal and successors can be compiled; remove the mark"
        )
    return CompiledProblem


def _is_method(member: Any) -> bool:
    return inspect.isfunction(member) or isinstance(member, staticmethod | classmethod)


def _interpreted_class_of(user: Any) -> type[PythonProblem]:
    if members := members_of(user):
        return LibraryGame if members.is_game else LibraryProblem
    if hasattr(user, "connectors"):
        return PythonReduction
    is_game = hasattr(user, "utility") and not any(
        hasattr(user, n) for n in ("is_goal", "goal_test")
    )
    return PythonGame if is_game else PythonProblem


class _Adapter:
    """Wraps the user's object, and passes on every attribute that it does not define itself."""

    def __init__(self, user: Any) -> None:
        self.user = user

    def __getattr__(self, name: str) -> Any:
        return getattr(self.user, name)


class _Moves(_Adapter):
    def is_goal(self, state: Any) -> bool:
        return hasattr(self.user, "is_terminal") and self.user.is_terminal(state)

    def successors(self, state: Any) -> Arcs:
        for move in self.user.successors(state):
            if not isinstance(move, tuple | list) or len(move) not in (2, 3):
                raise TypeError(f"a game's successors must yield (action, state), not {move!r}")
            yield move[0], move[1], 1


class PythonGame(Game, PythonProblem):
    """The user's game, with `successors` and `utility`."""

    heuristics = _WITHOUT_PERFECT

    def __init__(self, game: Any) -> None:
        require(game, "a game", "start", "successors(state)", "utility(state)")
        super().__init__(_Moves(game))
        states = self.numbering.states

        def utility(number: int) -> float:
            value = game.utility(states[number])
            if not hasattr(value, "__float__") or math.isnan(value):
                raise ValueError(f"the utility of {states[number]!r} is {value!r}, not a number")
            return float(value)

        self._utility, self._is_max = utility, lambda number: bool(game.is_max(states[number]))

    def space(self, native: Any) -> Callbacks:
        space = super().space(native)
        assert isinstance(space, Callbacks)
        space.utility_of, space.is_max = self._utility, self._is_max
        space.has_is_max = hasattr(self.user, "is_max")
        return space


class LibraryGame(PythonGame, FromLibrary):
    """Its `user` is a `GameAdapter`."""

    def arguments(self, state: Any, count: int) -> tuple[Any, ...]:
        return (thawed(state), self.goal)[:count]


class LibraryProblem(PythonProblem, FromLibrary):
    """Its `user` is a `ProblemAdapter`."""

    def __init__(self, adapter: ProblemAdapter) -> None:
        super().__init__(adapter)
        self.forget = self._forget

    def arguments(self, state: Any, count: int) -> tuple[Any, ...]:
        return (self.user.argument(state),) if count == 1 else (thawed(state), self.goal)

    def checked(self, task: Task, path: Array) -> Checked:
        """The solution need not follow the cheapest paths, along which `path_cost` was checked."""
        solution, so_far = super().checked(task, path), 0
        for tail, (action, head, cost) in zip(path, self._arcs(path[:-1], path[1:]), strict=False):
            move = thawed(self.decode(tail)), action, thawed(head)
            so_far = self.user.cost_after(so_far, move, cost)
        return solution

    def _forget(self, live: Callable[[], Array]) -> None:
        self._expander.forget(live)
        self.user.keep_only(self.numbering.numbers)


class _Connectors(_Adapter):
    def successors(self, state: Any) -> Arcs:
        if isinstance(state, Connector):
            yield from ((None, part, times) for part, times in Counter(state.parts).items())
            return
        for place, way in enumerate(self.user.connectors(state)):
            if not isinstance(way, tuple | list) or len(way) != 3 or isinstance(way[1], str):
                raise TypeError(
                    f"connectors must yield (action, a list of states, cost), not {way!r}"
                )
            action, parts, cost = way
            yield action, Connector(state, place, tuple(parts), cost, action), cost


class PythonReduction(Reduction, PythonProblem):
    """The user's AND/OR problem, with `connectors` and `is_goal`."""

    heuristics = _WITHOUT_PERFECT

    def __init__(self, user: Any) -> None:
        require(user, "an AND/OR problem", "start", "is_goal(state)", "connectors(state)")
        super().__init__(_Connectors(user))

    def has_whole_costs(self, solution: Checked) -> bool:
        ways = self.solution(solution.path, solution.moves)
        return all(isinstance(way.cost, Integral) for way in ways)
