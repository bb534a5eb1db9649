"""Recognises a class that was written for aima-python or simpleai, by the names of its members."""

from dataclasses import dataclass
from typing import Any

from searchlab import usercode
from searchlab.errors import InputError

AIMA, SIMPLEAI = "aima-python", "simpleai"
# Whoever wrote one of these expects it to be called, and so is told if it is not.
_EXPECTED = ("goal_test", "is_goal", "h", "heuristic", "is_dead_end", "predecessors", "cost")


@dataclass(frozen=True)
class Members:
    """The names under which a class has the parts of a problem or a game."""

    library: str
    start: str
    end_test: str | None
    costs: tuple[str, ...] = ()  # the first is used, and the others must agree with it
    heuristic: str | None = None
    is_game: bool = False

    def reading(self, user: Any) -> str:
        """A line that says what is used of the class, and what is not."""
        parts = [f"start {self.start}"]
        if self.is_game:
            parts += [f"end {self.end_test or 'where there is no move'}", "value utility"]
        else:
            cost = self.costs[0] if self.costs else "1 a move"
            parts += [f"goal {self.end_test}", f"cost {cost}"]
            parts.append(f"heuristic {self.heuristic}" if self.heuristic else "no heuristic")
        kind = "game" if self.is_game else "problem"
        line = f"{type(user).__name__}, read as {self.library}'s {kind}: {', '.join(parts)}"
        used = self.end_test, self.heuristic, *self.costs
        unused = [name for name in _methods(user, *_EXPECTED) if name not in used]
        return f"{line}; not used: {', '.join(unused)}" if unused else line


def members_of(user: Any) -> Members | None:
    """None if the class was written for searchlab itself. No method of it is called."""
    is_own = hasattr(user, "start") and hasattr(user, "successors")
    if is_own or hasattr(user, "connectors") or len(_methods(user, "actions", "result")) < 2:
        return None
    if hasattr(user, "utility") and not _methods(user, "goal_test", "is_goal"):
        end_test = _first_method(user, "terminal_test", "is_terminal")
        return Members(AIMA, _start(user, AIMA), end_test, is_game=True)
    library = _library_of(user)
    costs = _methods(user, "action_cost", "path_cost", "cost")
    if library == AIMA and "cost" in costs and not usercode.takes(user.cost, 3):
        costs.remove("cost")  # a helper, and not simpleai's cost(state, action, state2)
    goal_test = _first_method(user, "goal_test", "is_goal")
    heuristic = _first_method(user, "h" if library == AIMA else "heuristic")
    return Members(library, _start(user, library), goal_test, tuple(costs), heuristic)


def _library_of(problem: Any) -> str:
    """Both libraries have `actions`, `result` and `is_goal`, so the other members decide."""
    if _methods(problem, "goal_test", "path_cost", "action_cost"):
        return AIMA
    if hasattr(problem, "initial") and _methods(problem, "h"):
        return AIMA
    if hasattr(problem, "initial_state") or _methods(problem, "cost", "heuristic"):
        return SIMPLEAI
    return AIMA


def _start(user: Any, library: str) -> str:
    names = ("initial", "initial_state") if library == AIMA else ("initial_state", "initial")
    if not (present := [name for name in names if hasattr(user, name)]):
        raise InputError(
            f"{type(user).__name__} has actions and result, but no start state: "
            f"{AIMA} calls it initial, and {SIMPLEAI} calls it initial_state"
        )
    # The libraries' constructors set it to None if they are given no state.
    return next((name for name in present if getattr(user, name) is not None), present[0])


def _methods(user: Any, *names: str) -> list[str]:
    """An attribute may have the same name as a method: `h` is often a height."""
    return [name for name in names if callable(getattr(user, name, None))]


def _first_method(user: Any, *names: str) -> str | None:
    return next(iter(_methods(user, *names)), None)
