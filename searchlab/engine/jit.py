"""Marks for compiled code. Marking is free: Numba is imported when a kernel is first called.

- `@kernel`: called from Python, specialised for its arguments' types, cached on disk.
- `@inline`: a helper of kernels.
- `@operation` and `@implements`: a helper whose body depends on the class of its first argument.

Compiled code cannot allocate. It works on arrays that Python hands it.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from searchlab.engine.preparation import preparing

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, Any]
Record = Any  # one element of a structured array; compiled code reads its fields as attributes

# For each helper, its body by the class of the first argument; `object` holds the default.
bodies: dict[Callable[..., Any], dict[type, Callable[..., Any]]] = {}


def inline(function: Function) -> Function:
    bodies[function] = {object: function}
    return function


operation = inline


def implements(helper: Callable[..., Any], *classes: type) -> Callable[[Function], Function]:
    def register(body: Function) -> Function:
        # Cached machine code is linked by name, so every body needs a name of its own.
        body.__qualname__ = f"{helper.__name__}_{classes[0].__name__}"
        bodies[helper].update(dict.fromkeys(classes, body))
        return body

    return register


class kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.call: Callable[..., Any] = self._first_call

    __call__ = property(operator.attrgetter("call"))  # with no Python frame between

    def _first_call(self, *args: Any) -> Any:
        with preparing("loading the compiler"):
            from searchlab.engine import compiler

            self.call = compiler.cached(self.function)
        return self.call(*args)


def record(dtype: np.dtype[Any]) -> Record:
    """A zeroed record, which kernels change in place."""
    return np.zeros(1, dtype)[0]
