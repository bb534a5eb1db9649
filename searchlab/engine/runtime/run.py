"""What all the parts of one search share: its statistics, its limits and its solutions."""

import functools
import math
import threading
import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from searchlab.engine.compiling.kernels import in_python
from searchlab.engine.compiling.primitives import shift_down, unlikely, wrapped
from searchlab.engine.compiling.structs import Array, Struct
from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.limits import UNLIMITED, Budget, LimitReached, Status
from searchlab.engine.runtime.metrics import Metrics
from searchlab.engine.space import GOLDEN_GAMMA, exceeds
from searchlab.engine.task import Task

CHECK_SECONDS = 0.03  # between two looks at the limits, which is also when Ctrl-C acts
MAX_INCUMBENTS = 10_000  # past that, each new one takes the place of the last
_FIRST_STEPS, _FIRST_SLOW_STEPS, _MOST_STEPS = 1 << 14, 1 << 10, 1 << 22


class _Current(threading.local):
    run: Run | None = None


_current = _Current()


def poll() -> None:
    """Raises if this thread's search is past its time or memory. For loops that expand nothing."""
    if _current.run:
        _current.run.look_at_limits()


def set_up[Function: Callable[..., Any]](method: Function) -> Function:
    """Marks a method that makes empty tables. Before the first expansion, it is timed as set-up."""

    @functools.wraps(method)
    def call(part: Any, *args: Any, **keywords: Any) -> Any:
        began, run, clock = time.perf_counter(), _current.run, preparation.clock
        if not run or run.expanded or run.is_setting_up:
            return method(part, *args, **keywords)
        before, cpu_offset = clock.seconds, clock.cpu_seconds - time.process_time()
        run.is_setting_up = True
        try:
            return method(part, *args, **keywords)
        finally:
            run.is_setting_up, clock.cpu_seconds = False, cpu_offset + time.process_time()
            clock.seconds = before - began + time.perf_counter()

    return call  # type: ignore[return-value]


class Run(Struct):
    """docs/results.md says what the counters mean."""

    expanded: int
    generated: int
    reopened: int
    backtracks: int
    iterations: int
    leaves: int
    expanded_until_last_jump: int
    open: int
    stored: int
    peak_open: int
    peak_stored: int
    dropped: int  # nodes given up on; if there are any, an empty OPEN proves nothing
    highest_f: float  # of the nodes selected so far
    lower_bound: float  # on the optimal cost, in the problem's units; NaN if there is none
    next_check: int  # of the limits, in expansions
    random_state: int
    drops_states: bool  # some part lets go of states that it has generated
    metrics: Metrics
    is_setting_up = False

    def __init__(self, task: Task, budget: Budget, seed: int = 0) -> None:
        super().__init__(metrics=Metrics(budget.memory))
        self.task, self.budget, self.memory = task, budget, budget.memory
        self.iterations, self.highest_f, self.random_state = 1, -math.inf, seed
        self.f_scale = math.nan  # the f of a cost of 1
        self.parts: list[Any] = []  # those that hold nodes; each has `live_states` and `close`
        self.best_cost = self.lower_bound = math.nan
        self.incumbents: list[dict[str, Any]] = []
        self.more_columns: dict[str, Any] = {}
        self._best_path: Callable[[], Array] | Array | None = None
        self.lowest_f: Callable[[], float] | None = None  # of the open nodes, if some part knows it
        self.on_pause: Callable[[], int] | None = None  # gives the expansions at the next pause
        self._pause_at, self._checked = UNLIMITED, (0, 0.0)
        first_steps = _FIRST_SLOW_STEPS if task.has_slow_steps else _FIRST_STEPS
        self.check_after(1 if budget.interpreted else max(first_steps // task.space.step_work, 1))

    def __enter__(self) -> Self:
        self._outer, _current.run = _current.run, self
        return self

    def __exit__(self, *exception: object) -> None:
        _current.run, self.lowest_f = self._outer, None
        with self.memory:
            while self.parts:
                self.parts.pop().close()

    def count_expansion(self) -> None:
        """Call it just before a node is expanded. At a limit, it raises instead."""
        if unlikely(self.expanded >= self.next_check):
            self._check()
        self.expanded += 1

    def note_f(self, f: float) -> None:
        """Take note of the f of the node that has just been selected."""
        if unlikely(f > self.highest_f) and exceeds(f, self.highest_f):
            self.highest_f, self.expanded_until_last_jump = f, self.expanded

    def note_lower_bound(self, cost: float) -> None:
        """Take note of a lower bound on the optimal cost. The highest is kept."""
        if unlikely(not cost <= self.lower_bound) and 0 < cost < math.inf:
            self.lower_bound = cost

    @in_python
    def look_at_limits(self) -> None:
        """Raises if the time or the memory is spent."""
        if status := self.budget.spent():
            raise LimitReached(status)

    def random(self) -> float:
        """A number in [0, 1), by SplitMix64 (Steele, Lea and Flood 2014)."""
        self.random_state = bits = wrapped(self.random_state + GOLDEN_GAMMA)
        bits = wrapped((bits ^ shift_down(bits, 30)) * -0x40A7B892E31B1A47)
        bits = wrapped((bits ^ shift_down(bits, 27)) * -0x6B2FB644ECCEEE15)
        return shift_down(bits ^ shift_down(bits, 31), 11) * 2.0**-53

    def check_after(self, steps: int) -> None:
        """Look at the limits again after so many more expansions."""
        self._steps = steps
        self.next_check = min(self.expanded + steps, self.budget.max_expanded, self._pause_at)

    def pause_at(self, expanded: int, on_pause: Callable[[], int]) -> None:
        """Call `on_pause` after so many expansions, and again whenever its answer says."""
        self._pause_at, self.on_pause = expanded, on_pause
        self.check_after(self._steps)

    @in_python
    def _check(self) -> None:
        self._ask_for_lower_bound()
        self.look_at_limits()
        if self.expanded >= self.budget.max_expanded:
            raise LimitReached(Status.NODE_LIMIT)
        if self.on_pause and self.expanded >= self._pause_at:
            self._pause_at = self.on_pause()
        if self.task.forget and self.drops_states:
            self.task.forget(self._live_states)
        (before, then), now = self._checked, self.budget.seconds
        self._checked = self.expanded, now
        fitting = (self.expanded - before) * CHECK_SECONDS / max(now - then, 1e-9)
        self.check_after(max(1, int(min(fitting, 4 * self._steps, _MOST_STEPS))))

    def _ask_for_lower_bound(self) -> None:
        """Between two expansions, some open node lies on an optimal path, unless that is found."""
        if self.lowest_f:
            lowest = self.lowest_f()
            self.note_lower_bound(self.best_cost if lowest > self.best_cost else lowest)

    def _live_states(self) -> Array:
        best = [] if (path := self.best_path()) is None else [path]
        return np.concatenate([*(part.live_states() for part in self.parts), *best], axis=None)

    def report(self, cost: float, path: Callable[[], Array], lower_bound: float = 0.0) -> bool:
        """Take note of a solution, and say whether it is the best so far.

        `path` is called later, as most solutions are beaten. Before nodes move, call `best_path`.
        """
        self.note_lower_bound(lower_bound)
        self._ask_for_lower_bound()
        if cost >= self.best_cost:
            return False
        self.best_cost, self._best_path = cost, path
        bound = None if math.isnan(self.lower_bound) else self.lower_bound
        found = {"seconds": self.budget.seconds, "expanded": self.expanded, "cost": cost}
        self.incumbents[MAX_INCUMBENTS - 1 :] = [found | {"lower_bound": bound}]
        return True

    def best_path(self) -> Array | None:
        """The states of the best solution so far."""
        if callable(self._best_path):
            self._best_path = self._best_path()
        return self._best_path
