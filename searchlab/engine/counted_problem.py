"""An algorithm that keeps its own nodes: it is given a problem, and answers with actions."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from searchlab.engine.actions import Arc, SteppedProblem, followed
from searchlab.engine.compiling.kernels import timed
from searchlab.engine.runtime import events
from searchlab.engine.search import Search
from searchlab.errors import WrongAnswer

_NO_PARENT = object()


class CountedProblem(SteppedProblem):
    """Any problem in the form of a plain-Python one. This is what the user's function is given."""

    def __init__(self, search: Search) -> None:
        super().__init__(search.task)
        self._run, self._has_counted = search.run, False
        self.count, self.record, self.random = search.count, search.record, search.random

    def __getattr__(self, name: str) -> Any:
        """Any other member of the user's own problem. `predecessors` counts as `successors` does."""
        names = None if name.startswith("__") else self._task.names
        user = getattr(names, "user", None)
        if user is None or not hasattr(user, name):
            raise AttributeError(f"the problem has no {name}")
        if name != "predecessors":
            return getattr(user, name)
        arcs = user.successors if getattr(names, "backward", False) else user.predecessors
        return lambda state, parent=_NO_PARENT: self._counted(arcs, state, parent)

    @property
    def goal(self) -> Any:
        """The goal state."""
        return self._task.names.goal

    def is_dead_end(self, state: Any) -> bool:
        """Whether the problem says that no goal lies beyond this state."""
        return self._stepper.is_dead_end(self._task.names.encode(state))

    def heuristic(self, state: Any) -> float:
        """The estimate of the run's heuristic, in the problem's units."""
        return self._task.estimate(self._task.names.encode(state))

    def successors(self, state: Any, parent: Any = _NO_PARENT) -> Iterator[Arc]:
        """(action, next state, cost). Name the `parent` to leave out the step back to it."""
        return self._counted(self._traced_arcs, state, parent)

    def _traced_arcs(self, state: Any) -> list[Arc]:
        events.asked_for_successors(self, state)
        return self.arcs(state)

    def _counted(
        self, arcs: Callable[[Any], Iterable[Arc]], state: Any, parent: Any
    ) -> Iterator[Arc]:
        self._has_counted = True
        self._run.count_expansion()
        for arc in arcs(state):
            if arc[1] != parent:
                self._run.generated += 1
                yield arc


def run_on_problem(
    search: Search, target: str, function: Callable[..., Any], arguments: dict[str, Any]
) -> None:
    """Call the function, and report each solution that it yields or returns."""
    problem = CountedProblem(search)

    def report(answer: Any) -> None:
        if answer is None:
            return
        if not isinstance(answer, Iterable):
            raise WrongAnswer(f"{target} must return actions or None, not {answer!r}")
        cost, path = followed(problem, search.task.names, target, list(answer))
        problem._has_counted |= len(path) == 1  # nothing need be expanded if the start is a goal
        search.run.report(cost, lambda: path)

    try:
        with timed():
            for answer in _answers(function, function(problem, **arguments)):
                report(answer)
    finally:
        if not problem._has_counted:  # it searched by other means, such as another program
            search.run.more_columns |= {"expanded": None, "generated": None}
            for incumbent in search.run.incumbents:
                incumbent["expanded"] = None


def _answers(function: Callable[..., Any], answer: Any) -> Iterator[Any]:
    """What the function yields, and then what it returns."""
    if inspect.isgenerator(answer) and inspect.isgeneratorfunction(inspect.unwrap(function)):
        answer = yield from answer
    yield answer
