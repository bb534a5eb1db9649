"""Says how functions are compiled. That costs nothing: Numba is imported at a kernel's first call.

- The methods of structs and handles, and functions under `@inline`, are compiled into their callers.
- A `@kernel` is also a way in from Python. It is compiled for its arguments' classes, and cached.
- A method under `@in_python` stays Python, and compiled code calls back to it.

All of it is ordinary Python too, and runs as that inside `interpreting()`.
"""

import ctypes
import functools
import inspect
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from searchlab.engine.compiling import cache
from searchlab.engine.compiling.structs import Struct

INTERPRETED_WORK = 1000  # about a tenth of a second, which is less than loading the compiler takes
known: list[Callable[..., Any]] = []  # the functions that compiled code may name


class _Mode(threading.local):
    interprets = is_timed = False


mode = _Mode()


@contextmanager
def interpreting(interprets: bool = True) -> Iterator[None]:
    """Run kernels as Python, with the same results."""
    outer, mode.interprets = mode.interprets, interprets
    try:
        yield
    finally:
        mode.interprets = outer


@contextmanager
def timed() -> Iterator[None]:
    """Inside, `call_for` always runs machine code. Running as Python would add to the time."""
    outer, mode.is_timed = mode.is_timed, True
    try:
        yield
    finally:
        mode.is_timed = outer


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiled code may call this function, or make this handle."""
    known.append(function)
    return function


def not_inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a long method with many callers, whose copies would take seconds to compile."""
    vars(function)["llvm_attributes"] = ("noinline",)
    return function


def rarely_called[Function: Callable[..., Any]](function: Function) -> Function:
    """Keeps a method's machine code out of its callers' loops."""
    vars(function)["llvm_attributes"] = ("noinline", "cold")
    return function


def in_python[Function: Callable[..., Any]](method: Function) -> Function:
    """Compiled code calls back to this method, which returns None or a number."""
    vars(method)["result_class"] = None
    return method


def makes[Function: Callable[..., Any]](
    result_class: Callable[..., type[Struct]],
) -> Callable[[Function], Function]:
    """As `in_python`, for a method that gives a struct, which it must keep alive.

    `result_class` is given the classes of the arguments.
    """

    def mark(method: Function) -> Function:
        vars(method)["result_class"] = result_class
        return method

    return mark


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Called from Python, this function or method runs as machine code."""
    signature, loaded = inspect.signature(function), dict[Any, Callable[..., Any]]()
    count = len(signature.parameters)
    defaults = function.__defaults__ or ()

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        if mode.interprets:
            return function(*args, **keywords)
        if keywords or not count - len(defaults) <= len(args) <= count:
            bound = signature.bind(*args, **keywords)
            bound.apply_defaults()
            args = bound.args
        elif len(args) < count:
            args += defaults[len(args) - count :]
        if (code := loaded.get(key := tuple(map(type, args)))) is None:
            code = loaded[key] = cache.kernel(function, args).call
        return code(*args)

    vars(call).update(loaded=loaded, work=0)
    return inline(call)  # type: ignore[return-value]


def is_not_worth_compiling(function: Any, work: int) -> bool:
    """Whether a kernel has had so little to do, with this `work`, that Python is the quicker."""
    function.work += work
    return function.work <= INTERPRETED_WORK and not function.loaded


def call_for(work: int, function: Callable[..., Any], *args: Any) -> Any:
    """Call a kernel: as Python at first, unless the call is `timed`, and compiled once that pays.

    `work` is about how many states this call will deal with.
    """
    if not mode.is_timed and is_not_worth_compiling(function, work):
        with interpreting():
            return function(*args)
    return function(*args)


class Callee(Struct):
    """A struct's method that gives a float, to be called by its address with `invoke`.

    So its caller is compiled once, whatever the class of that struct.
    """

    address: int
    receiver: int

    def __init__(self, method: Any, *example_args: Any) -> None:
        super().__init__()
        self.method, self._example_args = method, example_args

    @in_python
    def link(self) -> None:
        """Compiled code does this before its first call."""
        function, args = self.method.__func__, (self.method.__self__, *self._example_args)
        if (key := (function, *map(type, args))) not in _addresses:
            _addresses[key] = cache.kernel(function, args).address
        self.address, self.receiver = _addresses[key], ctypes.addressof(args[0])


_addresses: dict[Any, int] = {}
