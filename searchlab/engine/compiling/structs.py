"""Objects that Python and compiled code share. Their methods run as either.

    class Counter(Struct):
        total: int
        history: Words

        def add(self, amount: int) -> None:
            self.total += amount

Each annotation is a field in C's layout: an `int`, a `float`, a `bool`, a `Vector`, an `Object`, or
a reference to another struct, which is set once. Compiled code sees a struct as a pointer, so what
Python changes in a callback, such as a vector's length, it sees at once. Attributes with no annotation
are Python's alone. A subclass may give a field a fixed value, which compiled code has as a constant.
"""

import annotationlib
import ctypes
import functools
import typing
from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np

Array = np.ndarray[Any, Any]
Object = typing.Annotated[Any, "a Python object, which compiled code can only call"]
_C_TYPES = {
    int: ctypes.c_int64,
    float: ctypes.c_double,
    bool: ctypes.c_bool,
    Object: ctypes.py_object,
}
AllOfMemory: Any = ctypes.c_char * (1 << 46)
# An array has its address straight after Python's header. `array.ctypes` takes ten times as long.
_word_at = ctypes.c_int64.from_address


class Vector[Item](ctypes.Structure):
    """A row of items that lie elsewhere. An index is never negative."""

    _fields_ = (("address", ctypes.c_int64), ("length", ctypes.c_int64))
    item: ClassVar[Any]
    item_size: ClassVar[int]
    dtype: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        cls.item_size, cls.dtype = ctypes.sizeof(cls.item), np.dtype(cls.item)

    @classmethod
    def of(cls, array: Array) -> Self:
        """A view of all of `array`, row after row."""
        assert array.flags.c_contiguous and array.dtype == cls.dtype
        vector = cls(_word_at(id(array) + object.__basicsize__).value, array.size)
        vector.source = array
        return vector

    @property
    def array(self) -> Array:
        """The same memory, for NumPy."""
        return np.ndarray((self.length,), self.dtype, AllOfMemory.from_address(self.address or 1))

    def part(self, first: int, length: int) -> Self:
        """A view of some of the items."""
        assert first >= 0 and first + length <= self.length
        return type(self)(self.address + first * self.item_size, length)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> Item:
        found = self._at(index)
        item: Item = found if isinstance(found, Record) else found.value  # type: ignore[assignment]
        return item

    def __setitem__(self, index: int, value: Item) -> None:
        self._at(index).value = value

    def _at(self, index: int) -> Any:
        if not 0 <= index < self.length:
            raise IndexError(index)
        return self.item.from_address(self.address + index * self.item_size)


class Words(Vector[int]):
    """Signed integers of 64 bits."""

    item = ctypes.c_int64


class Numbers(Vector[int]):
    """Unsigned integers of 32 bits, such as the numbers of nodes."""

    item = ctypes.c_uint32


class Ints(Vector[int]):
    """Signed integers of 32 bits."""

    item = ctypes.c_int32


class Shorts(Vector[int]):
    """Unsigned integers of 16 bits."""

    item = ctypes.c_uint16


class Bytes(Vector[int]):
    """Unsigned integers of 8 bits."""

    item = ctypes.c_uint8


class Floats(Vector[float]):
    """Floats of 64 bits."""

    item = ctypes.c_double


class _Reference:
    """Compiled code is specialised for the class that a field refers to, so that is part of the type."""

    def __init__(self, name: str) -> None:
        self.name, self.field = name, f"{name}_address"

    def __set__(self, struct: Struct, target: Struct) -> None:
        assert self.name not in struct.__dict__, "compiled code relies on a reference not changing"
        struct.__dict__[self.name] = target
        setattr(struct, self.field, ctypes.addressof(target))
        struct.__class__ = _referring(type(struct), self.name, type(target))


if typing.TYPE_CHECKING:
    from _ctypes import _PyCStructType
else:
    _PyCStructType = type(ctypes.Structure)


def _annotations(members: dict[str, Any]) -> dict[str, Any]:
    """The annotations of a class that is about to be made. They may name the class itself."""
    annotate = annotationlib.get_annotate_from_class_namespace(members)
    lenient = annotationlib.Format.FORWARDREF
    return annotationlib.call_annotate_function(annotate, lenient) if annotate else {}


class _Layout(_PyCStructType):
    def __new__(cls, name: str, bases: tuple[Any, ...], members: dict[str, Any]) -> Any:
        inherited = getattr(bases[0], "kinds", {}).items()
        fields, kinds = [], {field: kind for field, kind in inherited if field not in members}
        for field, kind in _annotations(members).items():
            if typing.get_origin(kind) is ClassVar:
                continue
            if kind in _C_TYPES or (isinstance(kind, type) and issubclass(kind, Vector)):
                kinds[field] = _C_TYPES.get(kind, kind)
                fields.append((field, kinds[field]))
            else:
                members[field] = _Reference(field)
                fields.append((members[field].field, ctypes.c_int64))
        return super().__new__(cls, name, bases, members | {"_fields_": fields, "kinds": kinds})


class Record(ctypes.Structure, metaclass=_Layout):
    """Numbers with names, as the item of a vector."""

    kinds: ClassVar[dict[str, Any]]  # the C type of each field that is no reference


class Struct(Record):
    """The keyword arguments are its fields; the others are 0. An array is taken as a vector."""

    identity: int  # of the Python object, for callbacks
    targets: ClassVar[dict[str, type[Struct]]] = {}  # the class that each reference refers to
    __hash__ = object.__hash__

    def __init__(self, **fields: Any) -> None:
        self.identity, self._given = id(self), fields  # which keeps the vectors' memory alive
        for name, value in fields.items():
            setattr(self, name, self.kinds[name].of(value) if type(value) is np.ndarray else value)

    @classmethod
    def referring(cls, **targets: type[Struct]) -> type[Self]:
        """The class that an instance has once its references have been set to such structs."""
        for name, target in targets.items():
            cls = _referring(cls, name, target)
        return cls


_cached: Any = functools.cache  # mypy does not see that these classes can be hashed


@_cached
def _referring(cls: Any, name: str, target: type[Struct]) -> Any:
    plain = cls.__base__ if cls.targets else cls
    return _specialised(plain, tuple(sorted((cls.targets | {name: target}).items())))


@functools.cache
def _specialised(plain: Any, targets: tuple[tuple[str, Any], ...]) -> Any:
    members = {"targets": dict(targets), "__module__": plain.__module__}
    return type(plain)(plain.__name__, (plain,), members | {"__qualname__": plain.__qualname__})


@_cached
def spelled(cls: Any) -> str:
    """A name for a class that is the same in every process, with the classes that it refers to."""
    inner = ", ".join(f"{n}={spelled(target)}" for n, target in getattr(cls, "targets", {}).items())
    return f"{cls.__module__}.{cls.__qualname__}({inner})"


class Handle:
    """A small dataclass, such as a node: a struct called `owner`, and then integers.

    Compiled code keeps it in registers.
    """

    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]]
    owner: Any

    def __init_subclass__(cls) -> None:
        # Compiled code finds the class through the owner, far sooner than by unpickling its name.
        setattr(Record, f"_{cls.__name__}", cls)


def iterate(self: Any) -> Iterator[Any]:
    """The `__iter__` of a struct or a handle that compiled code can loop over too.

    `after(place)` gives the next place, or 0 at the end; it begins with 0. `at(place)` gives the item.
    """
    place = 0
    while place := self.after(place):
        yield self.at(place)
