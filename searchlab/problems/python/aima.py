"""Problems written for aima-python, in searchlab's form."""

from collections.abc import Iterator
from typing import Any


def is_aima(user: Any) -> bool:
    return not hasattr(user, "successors") and all(
        hasattr(user, name) for name in ("initial", "actions", "result")
    )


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
