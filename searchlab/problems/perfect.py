"""The perfect heuristic h*, for any problem whose space fits in memory."""

from typing import Any

from searchlab.algorithms.exhaustive import Atlas, explore, towards_goals
from searchlab.engine.preparation import preparing
from searchlab.engine.promise import Promise
from searchlab.errors import InputError
from searchlab.problems.heuristics import task_for
from searchlab.problems.problem import Heuristic, Problem

MAX_STATES = 4_000_000
_latest: dict[Any, Atlas] = {}


def true_distances(problem: Problem, max_states: int = MAX_STATES) -> Atlas | None:
    """Each state's distance to a goal; None if there are too many states."""
    key = problem.same_goal_key()
    if key in _latest:
        return _latest[key]
    with preparing("finding every state's distance to the goal"):
        if problem.irreversible or problem.interpreted:
            problem.forget = None  # the atlas refers to every state
            atlas = explore(task_for(problem), max_states)
            return atlas and towards_goals(atlas)
        atlas = explore(task_for(problem.reversed()), max_states)
    if atlas and key is not None:
        _latest.clear()
        _latest[key] = atlas
    return atlas


def _term(problem: Problem) -> Atlas:
    if atlas := true_distances(problem):
        return atlas
    raise InputError(f"perfect {_TOO_LARGE}")


_TOO_LARGE = f"needs a space of at most {MAX_STATES:,} states"
PERFECT = Heuristic(
    "the true distance h*, on spaces that fit",
    Promise.CONSISTENT,
    term=_term,
    misfit=lambda problem: _TOO_LARGE if (problem.space_size() or 0) > MAX_STATES else None,
)
