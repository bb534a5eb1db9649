"""A user's priority function, as a formula for f."""

import math
from collections.abc import Callable

from searchlab import usercode
from searchlab.engine.compiling.mark import is_marked
from searchlab.engine.compiling.marked import machine_code
from searchlab.engine.compiling.primitives import call_compiled, call_python
from searchlab.engine.compiling.structs import Array, Object
from searchlab.engine.evaluation import Formula
from searchlab.engine.foreign import UserFunction
from searchlab.engine.task import Task


def compile_if_marked(weighting: str) -> None:
    """Compile a user's priority now, so that a sweep finds its faults before it starts."""
    if is_marked(function := usercode.load(weighting)):
        machine_code(function, _unchanged, "ffif")


class UserPriority(Formula):
    """An f that calls the user's function, with g and h in the problem's units."""

    unit: float
    address: int  # 0 unless it is marked
    callback: Object
    g: float  # its latest arguments
    h: float
    depth: int
    is_exact = False

    def __init__(self, task: Task, name: str, w: float) -> None:
        function = _Function(task, name, self)
        address = function.compiled.address if function.compiled else 0
        super().__init__(w=w, unit=task.unit, address=address, callback=function.in_python)
        task.user_functions.append(function)

    def evaluate(self, g: float, h: float, depth: int) -> float:
        self.g, self.h, self.depth = g / self.unit, h / self.unit, depth
        if self.address:
            return call_compiled(self.address, self.g, self.h, depth, self.w)
        return call_python(self.callback, self.g, self.h, depth, self.w)


class _Function(UserFunction):
    def __init__(self, task: Task, name: str, formula: UserPriority) -> None:
        super().__init__(name, usercode.load(name), _unchanged, "ffif")
        self._task, self._formula = task, formula

    def compare_at(self, state: Array, g: float, depth: int) -> None:
        if math.isfinite(h := self._task.estimate(state)):
            self._formula.g, self._formula.h, self._formula.depth = g, h, depth
            self.compare_again()

    def compare_again(self) -> None:
        g, h, depth = self._formula.g, self._formula.h, self._formula.depth
        self._compare(
            f"for g = {g:.15g}, h = {h:.15g}, depth = {depth}", g, h, depth, self._formula.w
        )


def _unchanged(function: Callable[..., float]) -> Callable[..., float]:
    def call(g: float, h: float, depth: int, w: float) -> float:
        return function(g, h, depth, w)

    return call
