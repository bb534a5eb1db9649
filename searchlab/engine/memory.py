"""The arrays of one search: counted against its limit, and grown without copying."""

import functools
import math
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

from searchlab.engine.jit import Array

_SLAB_BYTES = 32 << 20
_spare_slabs: list[Array] = []  # reused, as fresh pages would cost a short search most of its time


@functools.cache
def machine_bytes() -> int:
    """This machine's memory, or its container's."""
    caps = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
    texts = [cap.read_text().strip() for cap in caps if cap.exists()]
    return min([psutil.virtual_memory().total, *(int(text) for text in texts if text.isdigit())])


class Memory:
    """Each array is the front of a larger reservation, whose untouched pages cost nothing."""

    def __init__(self, limit: float = math.inf) -> None:
        self.limit, self.used, self.peak = limit, 0, 0
        self._slabs: list[Array] = []

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        size = math.prod(shape) * dtype.itemsize
        self.charge(size)
        if size > _SLAB_BYTES:
            return np.ndarray(shape, dtype, _reserve(size))
        self._slabs.append(_spare_slabs.pop() if _spare_slabs else _reserve(_SLAB_BYTES))
        return np.ndarray(shape, dtype, self._slabs[-1])

    def zeros(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        array = self.empty(shape, dtype)
        if array.nbytes <= _SLAB_BYTES:  # a larger one is fresh
            array.fill(0)
        return array

    def enlarge(self, array: Array, rows: int) -> Array:
        """`array` with at least `rows` rows. The new ones hold anything."""
        if rows <= len(array):
            return array
        row_bytes = array.strides[0]
        wanted = len(array) if array.nbytes < _SLAB_BYTES // 8 else len(array) // 16
        affordable = (self.limit - self.used) / row_bytes / 2
        rows = max(rows, len(array) + int(min(wanted, affordable)))
        self.charge((rows - len(array)) * row_bytes)
        reservation: Any = array.base
        if rows * row_bytes > len(reservation):
            size = max(2 * rows * row_bytes, int(min(self.limit, 0.9 * machine_bytes())))
            outgrown, reservation = reservation, _reserve(size)
            reservation[: array.nbytes] = outgrown[: array.nbytes]
            self._return(outgrown)
        return np.ndarray((rows, *array.shape[1:]), array.dtype, reservation)

    def release(self, array: Array) -> None:
        self.used -= array.nbytes
        self._return(array.base)

    def charge(self, size: int) -> None:
        if self.used + size > self.limit:
            raise MemoryError
        self.used += size
        self.peak = max(self.peak, self.used)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """After this, no array from here may be used."""
        _spare_slabs.extend(self._slabs)
        self._slabs.clear()

    def _return(self, reservation: Any) -> None:
        _spare_slabs.extend(slab for slab in self._slabs if slab is reservation)
        self._slabs = [slab for slab in self._slabs if slab is not reservation]


def _reserve(size: int) -> Array:
    """Aligned to a cache line. NumPy asks for huge pages, which random access needs."""
    pages = np.zeros(size + 64, np.uint8)
    start = -pages.ctypes.data % 64
    return np.frombuffer(pages.data[start : start + size], np.uint8)
