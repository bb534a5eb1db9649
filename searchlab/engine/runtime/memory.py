"""The vectors of one search: counted against its limit, and grown without copying."""

import ctypes
import math
import resource
from typing import Any, Self

import psutil

from searchlab.engine.compiling.structs import Vector
from searchlab.engine.runtime.mapping import Mapping
from searchlab.engine.runtime.preparation import preparing

_CACHE_LINE, _SHORT_BYTES, _SLAB_BYTES = 64, 128 << 10, 32 << 20
# Mappings are reused, as fresh pages would cost a short search most of its time, and a long one a fifth.
_spare_slabs: list[Mapping] = []
_spare_large: list[Mapping] = []


class MemoryLimitError(MemoryError):
    """The search's own limit was reached. Any other MemoryError means that the machine refused."""


def free_spares() -> None:
    """Give the system back the memory that is kept for later searches."""
    _spare_slabs.clear()
    _spare_large.clear()


def grown_length(length: int, needed: int) -> int:
    """Growing takes a call into Python, so a short vector grows fast. A long one wastes little."""
    more = 3 * length if length < 1 << 14 else length // 4 if length < 1 << 18 else length // 16
    return max(needed, length + more)


class Memory:
    """Gives vectors their memory.

    Short ones share a slab. A longer one has a slab of its own, whose untouched pages cost nothing.
    One that outgrows that is copied once, into a mapping that then grows with it.
    """

    def __init__(self, limit: float = math.inf) -> None:
        self.limit, self.used, self.peak = limit, 0, 0
        self._held: dict[int, Mapping] = {}  # by address
        self._free = self._end = 0  # the addresses of what is left of the shared slab

    def allocate(self, vector: Vector[Any], length: int) -> None:
        """Make `vector` this long, with zeros in place of what it held."""
        if vector.length:
            self.release(vector)
        self.resize(vector, length)
        ctypes.memset(vector.address, 0, length * vector.item_size)

    def enlarge(self, needed: int, *columns: Vector[Any]) -> None:
        """Give equally long vectors at least `needed` items. The new ones hold anything."""
        if needed > (length := columns[0].length):
            length = self.affordable(length, needed, sum([each.item_size for each in columns]))
            for column in columns:
                self.resize(column, length)

    def affordable(self, length: int, needed: int, row_bytes: int) -> int:
        """The length to grow to. Near the limit, it leaves room for the other vectors."""
        room = (self.limit - self.used) / row_bytes / 2
        return max(needed, int(min(grown_length(length, needed), length + room)))

    def resize(self, vector: Vector[Any], length: int) -> None:
        """Make `vector` longer, and keep its items."""
        before, size = vector.length * vector.item_size, length * vector.item_size
        if not before and size <= _SHORT_BYTES:  # the usual case, and most of a short search's time
            self.charge(size)
            vector.address, vector.length = self._share(size), length
            return
        old = self._held.get(vector.address) if before > _SHORT_BYTES else None
        address = self._share(size) if size <= _SHORT_BYTES else self._take(size, old)
        self.charge(size - before)
        if before and address != vector.address:
            ctypes.memmove(address, vector.address, before)
            if old:
                _keep(self._held.pop(vector.address))
        vector.address, vector.length = address, length

    def release(self, vector: Vector[Any]) -> None:
        """Make `vector` empty."""
        self.used -= (size := vector.length * vector.item_size)
        if size > _SHORT_BYTES:
            _keep(self._held.pop(vector.address))
        vector.address = vector.length = 0

    def charge(self, size: int) -> None:
        """Count memory against the limit."""
        if self.used + size > self.limit:
            raise MemoryLimitError
        self.used += size
        if self.used > self.peak:
            self.peak = self.used

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """After this, no vector from here may be used."""
        while self._held:
            _keep(self._held.popitem()[1])
        if _spare_large and _address_space_is_short():
            _spare_large.clear()

    def _share(self, size: int) -> int:
        size = size + _CACHE_LINE - 1 & -_CACHE_LINE
        if self._free + size > self._end:
            self._free = self._take(_SLAB_BYTES)
            self._end = self._free + _SLAB_BYTES
        self._free += size
        return self._free - size

    def _take(self, size: int, current: Mapping | None = None) -> int:
        """The address of a mapping of at least `size` bytes; `current`, if that can hold them."""
        if size <= _SLAB_BYTES:
            mapping = current or (_spare_slabs.pop() if _spare_slabs else _new(_SLAB_BYTES))
        else:
            try:
                mapping = _large(size, current)
            except MemoryError:  # what earlier searches left may be in the way
                free_spares()
                for held in self._held.values():
                    held.shrink(max(held.needed, _SLAB_BYTES))
                mapping = _large(size, current)
            mapping.needed = size
        self._held[address := ctypes.addressof(mapping)] = mapping
        return address


def _large(size: int, current: Mapping | None) -> Mapping:
    if current and current.size > _SLAB_BYTES and current.grow(size):
        return current
    while _spare_large:
        if (spare := _spare_large.pop()).grow(size):
            return spare
    return _new(size)


def _new(size: int) -> Mapping:
    mapping = Mapping.new(size)
    with preparing("reserving memory"):  # a first huge page can take milliseconds
        mapping[0] = 0
    return mapping


def _keep(mapping: Mapping) -> None:
    if mapping.size == _SLAB_BYTES:
        _spare_slabs.append(mapping)
    else:
        mapping.discard_contents()
        _spare_large.append(mapping)


def _address_space_is_short() -> bool:
    """Under `ulimit -v`, spare mappings must leave room for Python and the compiler."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return limit != resource.RLIM_INFINITY and psutil.Process().memory_info().vms > limit / 2
