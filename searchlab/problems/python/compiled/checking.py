"""The compiled methods of one instance, and their comparison with the same methods in Python."""

import importlib
import math
from typing import Any, NoReturn

import numpy as np

from searchlab.engine import foreign
from searchlab.engine.compiling import cache
from searchlab.engine.compiling.members import (
    CALLED,
    HEURISTIC,
    IS_DEAD_END,
    IS_GOAL,
    MOVES_TO_GO,
    PREDECESSORS,
    Members,
)
from searchlab.engine.compiling.primitives import python_entries
from searchlab.engine.compiling.structs import Array
from searchlab.errors import WrongAnswer
from searchlab.problems.heuristics import as_estimate
from searchlab.problems.python.compiled import space
from searchlab.problems.python.space import as_moves, refuse_cost

_loaded: dict[str, cache.MachineCode] = {}


def _machine_code(members: Members) -> cache.MachineCode:
    def build() -> cache.ObjectCode:  # the compiler is slow to import
        return importlib.import_module("searchlab.engine.compiling.marked_class").build(members)

    if members.digest not in _loaded:
        code = _loaded[members.digest] = cache.cached("problem", members.digest, build)
        python_entries[code.address] = code.call
    return _loaded[members.digest]


class CheckedMethods(foreign.UserFunction):
    """The compiled methods that a search calls in one `direction`."""

    def __init__(self, user: Any, members: Members, direction: int) -> None:
        self.name, self.python_seconds = type(user).__name__, 0.0
        self.compiled = self._code = _machine_code(members)
        self._user, self._members, self._direction = user, members, direction
        self._packing, self._running = members.packing, np.zeros(1, np.int64)

    def was_interrupted(self) -> bool:
        return bool(self._running[0])

    def for_engine(self) -> space.Methods:
        """The same methods, for a space to call."""
        failed = np.zeros(self._packing.words, np.int64)
        return space.Methods(
            address=self._code.address,
            instance=self._members.address,
            running=self._running,
            failed=failed,
            explain=lambda method: self._explain(method, failed),
        )

    def compare_at(self, state: Array, g: float, depth: int) -> None:
        is_end = self._compared(IS_GOAL, state)
        if self._direction == PREDECESSORS:
            is_end = self._packing.decode(state) == self._user.start
        else:
            for method in (HEURISTIC, MOVES_TO_GO):
                if hasattr(self._user, CALLED[method]):
                    self._compared(method, state)
        is_dead = hasattr(self._user, "is_dead_end") and self._compared(IS_DEAD_END, state)
        if not (is_dead or is_end):  # no search would expand it
            self._compared(self._direction, state)

    def compare_again(self) -> None:
        """There is nothing to add: a method that fails is explained at once."""

    def _explain(self, method: int, row: Array) -> NoReturn:
        self._compared(method, row)
        raise ValueError(f"the heuristic returned NaN for the state {self._packing.decode(row)}")

    def _compared(self, method: int, row: Array) -> Any:
        state = self._packing.decode(row)
        # Compiled code leaves no traceback. If it fails as Python does, this gives one.
        with np.errstate(over="ignore"):
            expected = self._in_python(method, state)
        try:
            value = self._in_machine_code(method, row)
            said = f"compiled it gives {value}"
        except Exception as error:
            said, value = f"compiled, {error}", None
        if value is None or not _agree(value, expected):
            raise WrongAnswer(
                f"for the state {state}, {self.name}.{CALLED[method]} gives {expected} in Python, "
                f"but {said}. Change it, or remove @searchlab.compiled."
            )
        return expected

    def _in_python(self, method: int, state: Any) -> Any:
        answer = getattr(self._user, CALLED[method])(state)
        if method == HEURISTIC:
            return as_estimate(answer)
        if method == MOVES_TO_GO:
            return as_moves(answer, state)
        if method == IS_GOAL:
            return bool(answer)
        if method == IS_DEAD_END:
            return bool(answer and not self._user.is_goal(state))
        arcs = []
        for action, child, cost in answer:
            if not 0 <= cost < math.inf:
                refuse_cost(action, state, cost)
            if fault := self._packing.fault(child):
                raise ValueError(f"the action {action!r} in {state!r} leads to {child!r}; {fault}")
            arcs.append((child, float(cost)))
        return arcs

    def _in_machine_code(self, method: int, row: Array) -> Any:
        arguments = method, self._members.address, np.ascontiguousarray(row)
        value = self._code.call(*arguments, 0, 0, 1)
        if method != self._direction:
            return value if method in (HEURISTIC, MOVES_TO_GO) else bool(value)
        count, words = int(value), self._packing.words
        arcs = np.zeros(count * (words + 1), np.int64)
        self._code.call(*arguments, arcs.ctypes.data, count, 1)
        children = map(self._packing.decode, arcs[: count * words].reshape(count, words))
        return list(zip(children, arcs[count * words :].view(float).tolist(), strict=True))


def _agree(value: Any, expected: Any) -> bool:
    if not isinstance(value, list):
        return foreign.agree(float(value), float(expected))
    return len(value) == len(expected) and all(
        a[0] == b[0] and _agree(a[1], b[1]) for a, b in zip(value, expected, strict=True)
    )
