"""Makes the user's functions callable from kernels: compiled where Numba can, else called back."""

import contextlib
import hashlib
import types
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.estimator import evaluate
from searchlab.engine.jit import Array, implements
from searchlab.engine.preparation import preparing
from searchlab.engine.primitives import call_compiled, call_python

Function = Callable[..., Any]
_compiled: dict[Any, tuple[int, Any]] = {}


class CompiledTerm(NamedTuple):
    address: int
    values: Array  # the estimator's. Passing on the argument instead would stall the processor
    goal: Array


class PythonTerm(NamedTuple):
    callable_id: int  # it reads the estimator's values


@implements(evaluate, CompiledTerm)
def _(term: CompiledTerm, state: Array, values: Array) -> float:
    return call_compiled(term.address, term.values, term.goal)


@implements(evaluate, PythonTerm)
def _(term: PythonTerm, state: Array, values: Array) -> float:
    return call_python(term.callable_id)


def address(function: Function, adapt: Callable[[Function], Function], signature: str) -> int:
    """Where `adapt(function)` is compiled, for `call_compiled`; 0 if it cannot be.

    `signature` has a letter for each argument: `a` an int64 array, `f` a float, `i` an integer.
    """
    function = getattr(function, "py_func", function)
    key = (_snapshot(function, ()), adapt)
    if key[0] is None:
        return 0
    if key not in _compiled:
        with preparing("compiling"), warnings.catch_warnings(action="ignore"):
            _compiled[key] = _compile(function, adapt, signature)
    return _compiled[key][0]


def _compile(function: Function, adapt: Callable[..., Any], signature: str) -> tuple[int, Any]:
    import numba

    array = numba.types.Array(numba.int64, 1, "C", readonly=True)
    kinds = [{"a": array, "f": numba.float64, "i": numba.int64}[letter] for letter in signature]
    for counts in (False, True):  # counting references is slow, and only allocating needs it
        options: Any = {"_nrt": counts}
        compile_for: Any = numba.njit(numba.float64(*kinds), **options)
        with contextlib.suppress(Exception):  # whatever Numba objects to, Python can still run it
            dispatcher = compile_for(adapt(_jitted(function, {})))
            (result,) = dispatcher.overloads.values()
            library = result.library
            if counts or "NRT_" not in library.get_llvm_str():  # as in a helper that it calls
                return library.get_pointer_to_function(result.fndesc.llvm_func_name), dispatcher
    return 0, None


def _jitted(function: Any, done: dict[Any, Any]) -> Any:
    """`function` for Numba, and with it the plain functions that it calls."""
    import numba

    if function not in done:
        scope = dict(function.__globals__)
        clone = types.FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, function.__closure__
        )
        done[function] = numba.njit(boundscheck=True, forceinline=True)(clone)
        for name, value in _globals_read(function).items():
            if isinstance(value, types.FunctionType):
                scope[name] = _jitted(value, done)
    return done[function]


def _globals_read(function: Any) -> dict[str, Any]:
    names, codes = set(), [function.__code__]
    for code in codes:
        names.update(code.co_names)
        codes.extend(inner for inner in code.co_consts if isinstance(inner, types.CodeType))
    return {
        name: function.__globals__[name] for name in sorted(names & function.__globals__.keys())
    }


def _snapshot(value: Any, callers: tuple[Any, ...]) -> Any:
    """All that compiling `value` would freeze, so that a changed global compiles it again.

    None if it holds something that Numba cannot freeze.
    """
    value = getattr(value, "py_func", value)
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, hashlib.sha1(np.ascontiguousarray(value).data).digest()
    if isinstance(value, types.FunctionType):
        if value in callers:
            return value.__code__
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        read = (*_globals_read(value).values(), *cells, *(value.__defaults__ or ()))
        inner = _snapshot(read, (*callers, value))
        return None if inner is None else (value.__code__, inner)
    if isinstance(value, tuple):
        parts = tuple(_snapshot(part, callers) for part in value)
        return None if None in parts else parts
    frozen = (int, float, str, np.generic, np.ufunc, types.ModuleType, types.BuiltinFunctionType)
    return (type(value), value) if value is None or isinstance(value, frozen) else None
