"""A user's heuristic or priority, as kernels call it: by address if it is marked, else as Python."""

import functools
import inspect
import math
import time
import types
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from searchlab.engine.compiling.mark import compiled, is_marked, plain
from searchlab.engine.compiling.marked import Function, machine_code
from searchlab.engine.compiling.primitives import as_array, call_compiled, call_python
from searchlab.engine.compiling.structs import Array, Object, Words
from searchlab.engine.estimator import Term
from searchlab.errors import InputError, WrongAnswer
from searchlab.usercode import parameters


class CompiledTerm(Term):
    """A marked heuristic."""

    address: int
    goal: Words

    def evaluate(self, state: Words, values: Words) -> float:
        return call_compiled(self.address, as_array(values), as_array(self.goal))


class PythonTerm(Term):
    """A heuristic in Python, which reads the estimator's values."""

    callback: Object

    def evaluate(self, state: Words, values: Words) -> float:
        return call_python(self.callback)


class UserFunction(ABC):
    """A function that could be compiled. `adapt` and `signature` are as for `machine_code`."""

    def __init__(
        self, name: str, function: Function, adapt: Callable[[Function], Function], signature: str
    ) -> None:
        self.name, self._python = name, adapt(function)
        self.compiled = machine_code(function, adapt, signature) if is_marked(function) else None
        self.python_seconds = 0.0

    def in_python(self, *args: Any) -> float:
        """Call it as Python, and add the time to `python_seconds`."""
        began = time.perf_counter()
        value = self._python(*args)
        self.python_seconds += time.perf_counter() - began
        return as_number(value, self.name)

    def was_interrupted(self) -> bool:
        """Whether a limit is known to have ended its last call, which might never have ended."""
        return False

    @abstractmethod
    def compare_at(self, state: Array, g: float, depth: int) -> None:
        """Raises if it fails on this node, or if its compiled form and Python differ there."""

    @abstractmethod
    def compare_again(self) -> None:
        """As `compare_at`, for the arguments that a kernel last gave it."""

    def _compare(self, where: str, *args: Any) -> None:
        assert self.compiled
        try:
            value = self.compiled.call(*args)
            said = f"compiled it gives {value:.17g}"
        except Exception as error:
            said, value = f"compiled, {error}", None
        # Compiled code leaves no traceback. If it failed as Python does, this gives one.
        with np.errstate(over="ignore"):
            expected = self._python(*args)
        if value is None or not agree(value, as_number(expected, self.name)):
            raise WrongAnswer(
                f"{where}, {self.name} gives {expected} in Python, but {said}. "
                "Change it, or remove @searchlab.compiled."
            ) from None


def with_arguments(function: Function, values: Mapping[str, Any]) -> Function:
    """`function` with these keyword arguments. To a marked one they become defaults, and so constants."""
    if not values:
        return function
    if not is_marked(function):
        return functools.partial(function, **values)
    own = plain(function)
    code = own.__code__
    count = code.co_argcount + code.co_kwonlyargcount  # Numba has no keyword-only parameters
    listed = parameters.signature(own, follow_wrapped=False).parameters
    defaults = [values.get(name, listed[name].default) for name in code.co_varnames[:count]]
    copy = types.FunctionType(
        code.replace(co_argcount=count, co_kwonlyargcount=0),
        own.__globals__,
        argdefs=tuple(value for value in defaults if value is not inspect.Parameter.empty),
        closure=own.__closure__,
    )
    if not values.keys() <= listed.keys():  # a decorator's wrapper, which passes them on
        raise InputError(
            f"{own.__name__} has parameters, so it can have no decorator that wraps it"
        )
    return compiled(copy)


def as_number(value: Any, source: str) -> float:
    """`value` as a float. Text such as '3' is refused."""
    if not hasattr(value, "__float__"):
        raise TypeError(f"{source} returned {value!r}, which is not a number")
    return float(value)


def agree(a: float, b: float) -> bool:
    """Whether two results are equal. Fractions may differ by round-off, but whole numbers may not."""
    if a.is_integer() and b.is_integer():
        return a == b
    return math.isclose(a, b, rel_tol=1e-12, abs_tol=1e-12) or (math.isnan(a) and math.isnan(b))
