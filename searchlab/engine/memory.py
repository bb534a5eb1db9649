"""The arrays of one search: counted against its limit, and grown without copying."""

import contextlib
import functools
import math
import mmap
import sys
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

from searchlab.engine.jit import Array
from searchlab.engine.preparation import preparing

_SLAB_BYTES = 32 << 20
# Else Linux counts untouched pages against a later fork. Python names this flag only from 3.13.
_UNCOMMITTED = getattr(mmap, "MAP_NORESERVE", 0x4000 if sys.platform == "linux" else 0)
# Reservations are reused, as fresh pages would cost a short search most of its time, and a long one
# a fifth. The system may take back the pages of a large one whenever it needs them.
_spare_slabs: list[mmap.mmap] = []
_spare_large: list[mmap.mmap] = []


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
        self._held: list[mmap.mmap] = []

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        size = math.prod(shape) * dtype.itemsize
        self.charge(size)
        return np.ndarray(shape, dtype, self._reserve(size))

    def zeros(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        array = self.empty(shape, dtype)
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
        if rows * row_bytes <= len(reservation):
            return np.ndarray((rows, *array.shape[1:]), array.dtype, reservation)
        larger = np.ndarray((rows, *array.shape[1:]), array.dtype, self._reserve(rows * row_bytes))
        larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)
        self._return(reservation)
        return larger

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
        while self._held:
            _keep(self._held.pop())

    def _reserve(self, size: int) -> mmap.mmap:
        spare, room = _spare_slabs, _SLAB_BYTES
        if size > _SLAB_BYTES:
            spare, room = _spare_large, max(size, int(min(self.limit, 0.9 * machine_bytes())))
        while spare and len(spare[-1]) < room:
            spare.pop()
        self._held.append(spare.pop() if spare else _new_reservation(room))
        return self._held[-1]

    def _return(self, reservation: Any) -> None:
        self._held.remove(reservation)
        _keep(reservation)


def _new_reservation(size: int) -> mmap.mmap:
    try:
        reservation = mmap.mmap(-1, size, mmap.MAP_PRIVATE | _UNCOMMITTED)
    except OSError as error:
        raise MemoryError from error
    with contextlib.suppress(AttributeError, OSError):  # random access needs them, where they exist
        reservation.madvise(mmap.MADV_HUGEPAGE)
    with preparing("reserving memory"):  # a first huge page can take milliseconds
        reservation[0] = 0
    return reservation


def _keep(reservation: mmap.mmap) -> None:
    if len(reservation) == _SLAB_BYTES:
        _spare_slabs.append(reservation)
    else:
        reservation.madvise(mmap.MADV_FREE)
        _spare_large.append(reservation)
