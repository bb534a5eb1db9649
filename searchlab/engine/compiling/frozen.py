"""A copy of a user's function, with the values that its globals have now.

Numba treats globals as constants. So machine code is kept under a digest of the function, the
helpers that it calls and every value that they read. If any of those changes, so does the digest.
"""

import builtins
import dis
import functools
import hashlib
import linecache
import os
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.compiling.mark import plain
from searchlab.errors import InputError

_LIBRARIES = {"numpy", "numba", "searchlab", *sys.stdlib_module_names}
_RANDOM = {"random", "_random", "secrets"}
_SCALARS = (int, float, complex, str, bytes, np.generic, np.dtype, type(None))


class NotCompilable(InputError):
    """Marked code uses something that cannot be compiled."""

    def __init__(self, file: str, line: int, reason: str) -> None:
        source = linecache.getline(file, line).strip()
        shown = f"\n    {source}" if source else ""
        super().__init__(
            f"{file}, line {line}, cannot be compiled: {reason}{shown}\n"
            "Change that line, or remove @searchlab.compiled to run it as Python."
        )


class _Read(NamedTuple):
    names: tuple[str, ...]  # `config.K` is ("config", "K")
    line: int


class Frozen:
    """`function`, and all that it reads from outside itself."""

    def __init__(self, function: Any) -> None:
        self.function = plain(function)
        self._values: dict[Any, dict[tuple[str, ...], Any]] = {}  # by function and dotted name
        self._hash = hashlib.sha1()
        self._add_function(self.function)
        self.digest = self._hash.hexdigest()

    def rebuilt(self, wrap: Callable[[Any], Any]) -> Any:
        """The copy. `wrap` is applied to it and to each of its helpers."""
        scopes: dict[Any, dict[str, Any]] = {function: {} for function in self._values}
        copies = {function: _copy(function, scope) for function, scope in scopes.items()}
        wrapped = {function: wrap(copy) for function, copy in copies.items()}
        for function, scope in scopes.items():
            for (*above, name), value in self._values[function].items():
                level = scope
                for step in above:  # Numba can look into a module, whatever it stands for
                    level = vars(level.setdefault(step, types.ModuleType(step)))
                level[name] = (
                    wrapped[plain(value)] if _is_helper(value) else _with_copied_arrays(value)
                )
            copy = copies[function]
            for name, cell in zip(copy.__code__.co_freevars, copy.__closure__ or (), strict=True):
                cell.cell_contents = scope.get(name)
        return wrapped[self.function]

    def file_named(self, name: str) -> str | None:
        """Which of the functions' files has this name, which may be relative."""
        files = (function.__code__.co_filename for function in self._values)
        return next((f for f in files if os.path.abspath(f) == os.path.abspath(name)), None)

    def _add_function(self, function: Any) -> None:
        code = function.__code__
        if function in self._values:
            self._hash.update(b"function %d" % list(self._values).index(function))
            return
        self._values[function] = values = {}
        self._hash.update(_code_digest(code, code.co_filename))
        self._add_value(function.__defaults__, "a default value", code, code.co_firstlineno)
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        enclosed = {name: cell.cell_contents for name, cell in cells}
        for names, line in _reads(code):
            scope = enclosed if names[0] in enclosed else function.__globals__
            if names[0] in scope:
                names, value = _followed(names, scope[names[0]], code, line)
                values[names] = value
                self._add_value(value, ".".join(names), code, line)
            elif not hasattr(builtins, names[0]):
                raise NotCompilable(code.co_filename, line, f"{names[0]} is not defined")

    def _add_value(self, value: Any, name: str, code: types.CodeType, line: int) -> None:
        self._hash.update(repr(type(value)).encode())
        if isinstance(value, _SCALARS):
            self._hash.update(repr(value).encode())
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self._hash.update(repr((value.shape, value.dtype)).encode())
            self._hash.update(np.ascontiguousarray(value).data)
        elif isinstance(value, tuple):
            self._hash.update(repr((len(value), getattr(value, "_fields", ()))).encode())
            for item in value:
                self._add_value(item, f"an item of {name}", code, line)
        elif _is_helper(value):
            self._add_function(plain(value))
        elif _is_random(value):
            reason = f"{name} would not follow Python's random numbers or their seed"
            raise NotCompilable(code.co_filename, line, reason)
        elif callable(value) and _package(value) in _LIBRARIES and hasattr(value, "__name__"):
            self._hash.update(f"{_package(value)} {value.__name__}".encode())
        else:
            reason = (
                f"{name} is of type {type(value).__name__}, and compiled code can read only "
                "numbers, tuples, NumPy arrays and functions from outside itself"
            )
            raise NotCompilable(code.co_filename, line, reason)


def _followed(
    names: tuple[str, ...], value: Any, code: types.CodeType, line: int
) -> tuple[tuple[str, ...], Any]:
    """Goes along a dotted name until it meets a value, as `config.TABLE` in `config.TABLE.shape`."""
    for used, name in enumerate(names[1:], 1):
        if isinstance(value, (*_SCALARS, tuple, np.ndarray, list, dict, set)):
            return names[:used], value
        if not hasattr(value, name):
            reason = f"{'.'.join(names[:used])} has no attribute {name}"
            raise NotCompilable(code.co_filename, line, reason)
        value = getattr(value, name)
    return names, value


def _package(value: Any) -> str:
    return str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0]


def _is_helper(value: Any) -> bool:
    function = plain(value)
    if not isinstance(function, types.FunctionType):
        return False
    if _package(function) == "searchlab" and "<locals>" in function.__qualname__:
        return True  # its name does not say what it encloses
    # The user's own file may have the name of a standard module.
    home = sys.modules.get(function.__globals__.get("__name__", ""))
    return _package(function) not in _LIBRARIES or vars(home or sys) is not function.__globals__


def _is_random(value: Any) -> bool:
    homes = (
        str(getattr(each, "__module__", "")) for each in (value, getattr(value, "__self__", 0))
    )
    return any(not _RANDOM.isdisjoint(home.split(".")) for home in homes)


def _with_copied_arrays(value: Any) -> Any:
    """Numba keeps only the address of a large array, which the user may change or free."""
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_with_copied_arrays, value))
    return np.array(value, order="C") if isinstance(value, np.ndarray) else value


def _copy(function: Any, scope: dict[str, Any]) -> Any:
    scope["__name__"] = __name__
    cells = tuple(types.CellType() for _ in function.__closure__ or ())
    return types.FunctionType(
        function.__code__, scope, None, _with_copied_arrays(function.__defaults__), cells
    )


@functools.lru_cache(maxsize=256)
def _code_digest(code: types.CodeType, file: str) -> bytes:
    constants = [
        _code_digest(item, file) if isinstance(item, types.CodeType) else item
        for item in code.co_consts
    ]
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_argcount
    place = file, code.co_name, code.co_firstlineno, code.co_linetable  # messages name it
    return hashlib.sha1(repr((code.co_code, constants, names, place)).encode()).digest()


@functools.lru_cache(maxsize=256)
def _reads(code: types.CodeType) -> list[_Read]:
    return list(_find_reads(code, set(code.co_freevars)))


def _find_reads(code: types.CodeType, enclosed: set[str]) -> Iterator[_Read]:
    names: list[str] = []
    line = code.co_firstlineno
    for step in dis.get_instructions(code):
        if names and step.opname == "LOAD_ATTR":
            names.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            if names:
                yield _Read(tuple(names), line)
            is_enclosed = step.opname == "LOAD_DEREF" and step.argval in enclosed
            names = [step.argval] if step.opname == "LOAD_GLOBAL" or is_enclosed else []
            line = (step.positions and step.positions.lineno) or line
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _find_reads(inner, enclosed.intersection(inner.co_freevars))
