"""Problems and games written for aima-python, in searchlab's form."""

from collections.abc import Iterator
from typing import Any


def adapted(user: Any) -> Any:
    """`user` itself, unless it was written for aima-python."""
    if hasattr(user, "successors") or not all(
        hasattr(user, n) for n in ("initial", "actions", "result")
    ):
        return user
    return AimaGame(user) if hasattr(user, "to_move") else Aima(user)


class AimaGame:
    """MAX is whoever moves first."""

    def __init__(self, game: Any) -> None:
        self.game, self.start, self.player = game, game.initial, game.to_move(game.initial)
        self.is_terminal = getattr(game, "terminal_test", None) or game.is_terminal

    def successors(self, state: Any) -> Iterator[tuple[Any, Any]]:
        return ((action, self.game.result(state, action)) for action in self.game.actions(state))

    def utility(self, state: Any) -> Any:
        return self.game.utility(state, self.player)

    def is_max(self, state: Any) -> bool:
        return bool(self.game.to_move(state) == self.player)


class Aima:
    def __init__(self, problem: Any) -> None:
        self.problem, self.start = problem, problem.initial
        self.is_goal = getattr(problem, "goal_test", None) or problem.is_goal
        self.goal = getattr(problem, "goal", None)
        if hasattr(problem, "h"):

            def heuristic(state: Any) -> Any:
                return problem.h(_AimaNode(state))

            declared = getattr(problem.h, "__dict__", {})
            heuristic.__dict__.update(declared)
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
