"""What the methods of a marked class read from `self`: other methods, and data.

The data lie in a block of words. Only their shapes are compiled in, so instances share machine code.
"""

import dis
import functools
import hashlib
import inspect
import itertools
import types
from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.compiling.frozen import Frozen, NotCompilable
from searchlab.engine.compiling.mark import plain
from searchlab.engine.compiling.packing import Packing
from searchlab.engine.compiling.structs import Array
from searchlab.errors import InputError

# The methods that the engine calls.
CALLED = ("is_goal", "successors", "predecessors", "heuristic", "is_dead_end", "moves_to_go")
IS_GOAL, SUCCESSORS, PREDECESSORS, HEURISTIC, IS_DEAD_END, MOVES_TO_GO = range(len(CALLED))
_SHORT = 32  # a longer tuple is a table, unless it could be a state


class Shape(NamedTuple):
    """The type of an attribute. A *table* is a tuple that stays in memory, and has any length."""

    kind: str  # "bool", "int", "float", "tuple", "table" or "array"
    items: tuple[Shape, ...] = ()  # each of a tuple's; one for all of a table's
    dtype: str = ""
    dimensions: int = 0

    @property
    def words(self) -> int:
        """A table is an address and a length, and an array an address and its shape."""
        if self.kind == "tuple":
            return sum(item.words for item in self.items)
        return 2 if self.kind == "table" else 1 + self.dimensions


class Members:
    """The methods and data of one instance. `digest` covers all that its machine code depends on."""

    def __init__(self, user: Any, packing: Packing) -> None:
        self.packing, self._user = packing, user
        self.methods: dict[str, Frozen] = {}
        self.static: set[str] = set()  # the methods that take no `self`
        self.fields: dict[str, tuple[int, Shape]] = {}  # with the first word of each
        self._words: list[int] = []
        self._arrays: list[Array] = []  # the block has their addresses
        for name in filter(functools.partial(hasattr, user), CALLED):
            if not self._add_method(name):
                raise InputError(f"{type(user).__name__}.{name} must be a method, to be compiled")
        self.address = self._kept(np.array(self._words, np.int64))
        sources = {name: frozen.digest for name, frozen in self.methods.items()}
        described = repr((sources, sorted(self.static), self.fields, packing))
        self.digest = hashlib.sha1(described.encode()).hexdigest()

    def _add_method(self, name: str) -> bool:
        member = getattr(self._user, name)
        is_bound = inspect.ismethod(member) and member.__self__ is self._user
        if not inspect.isfunction(function := plain(member.__func__ if is_bound else member)):
            return False
        if name in self.methods:
            return True
        self.methods[name], code = Frozen(function), function.__code__
        if not is_bound:
            self.static.add(name)
        elif code.co_argcount:
            for attribute, line in _reads(code, code.co_varnames[0]):
                try:
                    self._add(attribute)
                except _Unsupported as reason:
                    message = f"self.{attribute} {reason}"
                    raise NotCompilable(code.co_filename, line, message) from None
        return True

    def _add(self, name: str) -> None:
        if not hasattr(self._user, name):
            raise _Unsupported("is not defined")
        if name not in self.fields and not self._add_method(name):
            value = getattr(self._user, name)
            self.fields[name] = len(self._words), (shape := self._shape([value]))
            self._words += self._stored(value, shape)

    def _shape(self, values: list[Any]) -> Shape:
        """One shape that fits all these values."""
        kinds = set(map(_kind, values)) or {"int"}
        if kinds <= {"bool", "int", "float"}:
            return Shape(next(kind for kind in ("float", "int", "bool") if kind in kinds))
        if kinds == {"array"} and len({(each.dtype, each.ndim) for each in values}) == 1:
            return Shape("array", dtype=values[0].dtype.name, dimensions=values[0].ndim)
        if kinds != {"tuple"}:
            raise _Unsupported("has items of different types")
        items, (length, *others) = list(itertools.chain(*values)), set(map(len, values))
        is_short = 0 < length <= _SHORT or length == self.packing.length
        if is_short and not others and {"tuple", "array"}.isdisjoint(map(_kind, items)):
            return Shape("tuple", tuple(self._shape(items[n::length]) for n in range(length)))
        return Shape("table", (self._shape(items),))

    def _stored(self, value: Any, shape: Shape) -> list[int]:
        if shape.kind == "array":
            return [self._kept(np.require(value, shape.dtype, ["C", "A"])), *value.shape]
        if shape.kind == "float":
            return [int(np.float64(value).view(np.int64))]
        if not shape.items:
            if not -(2**63) <= int(value) < 2**63:
                raise _Unsupported(f"has the integer {value}, which does not fit in 64 bits")
            return [int(value)]
        items = zip(value, itertools.cycle(shape.items))
        words = [word for item in items for word in self._stored(*item)]
        if shape.kind == "tuple":
            return words
        return [self._kept(np.array(words, np.int64)), len(value)]

    def _kept(self, array: Array) -> int:
        self._arrays.append(array)
        return array.ctypes.data


class _Unsupported(Exception):
    """Why an attribute cannot be compiled."""


def _kind(value: Any) -> str:
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return "array"
    if type(value) is tuple:
        return "tuple"
    numbers = {"bool": bool | np.bool_, "int": int | np.integer, "float": float | np.floating}
    for kind, classes in numbers.items():
        if isinstance(value, classes):
            return kind
    raise _Unsupported(
        f"holds a value of type {type(value).__name__}, and compiled code can read only "
        "numbers, tuples and NumPy arrays of numbers"
    )


@functools.lru_cache(maxsize=256)
def _reads(code: types.CodeType, this: str) -> list[tuple[str, int]]:
    """The attributes of the variable `this` that `code` reads, with their lines."""
    found = []
    steps = (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for load, step in itertools.pairwise(steps):
        # One instruction may load two variables, and then the second is on top.
        loaded = load.argval[-1] if isinstance(load.argval, tuple) and load.argval else load.argval
        if loaded == this and ("LOAD_FAST" in load.opname or load.opname == "LOAD_DEREF"):
            line = (step.positions and step.positions.lineno) or code.co_firstlineno
            if step.opname == "LOAD_ATTR":
                found.append((step.argval, line))
            elif step.opname in ("STORE_ATTR", "COPY"):
                raise NotCompilable(code.co_filename, line, "compiled code cannot change self")
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType) and this in inner.co_freevars:
            found += _reads(inner, this)
    return found
