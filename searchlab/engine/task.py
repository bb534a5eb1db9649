"""One instance with one heuristic, in the engine's terms."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from searchlab.engine.compiling.kernels import call_for
from searchlab.engine.compiling.structs import Array, Floats, Words
from searchlab.engine.estimator import Estimator, estimate_all
from searchlab.engine.foreign import UserFunction
from searchlab.engine.space import Space


class Names(Protocol):
    """Translates between the engine's states and moves and the user's."""

    goal: Any
    cheapest_step: float  # no move costs the engine less

    def encode(self, state: Any) -> Array: ...
    def decode(self, words: Array) -> Any: ...
    def actions(self, tails: Array, heads: Array, moves: Array) -> list[Any]: ...
    def show(self, state: Any) -> str: ...


@dataclass(slots=True)
class Task:
    """What a search is given."""

    names: Names
    space: Space
    estimator: Estimator
    start: Array
    unit: float = 1.0  # the engine's cost for a cost of 1
    typical_step: float = 1.0  # the engine's cost for a usual move
    unit_steps: bool = False  # every move costs the engine 1, so g is the depth
    state_count: int = 0  # if not 0, a state is one word below this
    long_cycles: bool = False  # cycles are too rare for IDA* to look past the parent
    few_duplicates: bool = False  # a state is seldom generated twice
    interpreted: bool = False  # it calls Python, so a step may take any time and memory
    # Where states are numbers for objects: drop all objects but those that the argument lists.
    forget: Callable[[Callable[[], Array]], None] | None = None
    # A compiled expansion may take milliseconds, so the first look at the limits comes sooner.
    # Unlike `Space.step_work`, this still lets a tiny job run as Python, without compiling.
    has_slow_steps: bool = False
    opposite: Task | None = None  # from the goal to the start, if the algorithm needs that
    user_functions: list[UserFunction] = field(
        default_factory=list
    )  # the user's heuristics and priority
    _start_estimate: float | None = None

    @property
    def start_estimate(self) -> float:
        """The start's h, in exact units."""
        if self._start_estimate is None:
            self._start_estimate = float(self.estimates(self.start[None])[0])
        return self._start_estimate

    def in_units(self, value: float) -> float:
        """An exact cost or estimate as the user knows it."""
        return float(value) / self.unit

    def estimate(self, state: Array) -> float:
        """The state's h, in the user's units."""
        return self.in_units(self.estimates(state[None])[0])

    def estimates(self, states: Array, estimates: Array | None = None) -> Array:
        """The h of each row, in exact units. They are written into `estimates`, if that is given."""
        estimates = np.empty(len(states)) if estimates is None else estimates
        vectors = Words.of(np.ascontiguousarray(states)), Floats.of(estimates)
        call_for(len(states) * self.space.step_work, estimate_all, self.estimator, *vectors)
        return estimates
