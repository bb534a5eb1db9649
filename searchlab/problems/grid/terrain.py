"""A map, and the tables that searches on it share."""

from functools import cached_property
from typing import Any

import numpy as np

from searchlab.engine.jit import Array
from searchlab.problems.grid.space import MARGIN, STEPS
from searchlab.problems.instances import digest

BLOCKED, LAND, WATER = range(3)
MAX_SIDE = 8192


class Terrain:
    def __init__(self, cells: Array) -> None:
        self.cells = cells  # by y and x
        self.height, self.width = cells.shape
        # An odd number of cache lines, or a column's cells would compete for one place in the cache.
        self.stride = (self.width + 15) // 16 * 16 | 16
        self.offsets = np.array([dx + dy * self.stride for dx, dy in STEPS.values()], np.int64)
        self.bit_towards = np.zeros(64, np.int64)  # with such a stride, six bits tell them apart
        self.bit_towards[self.offsets & 63] = 1 << np.arange(len(STEPS))
        self.tables: dict[Any, Array] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain, (self.cells,)

    def exits(self, moves: int) -> Array:
        """A move stays on land or on water, and a diagonal needs the same at both its corners."""
        if ("exits", moves) not in self.tables:
            padded = np.pad(self.cells, 1)

            def alike(dx: int, dy: int) -> Any:
                return padded[1 + dy :, 1 + dx :][: self.height, : self.width] == self.cells

            exits = np.zeros((self.height, self.stride), np.uint8)
            for move, (dx, dy) in enumerate(list(STEPS.values())[:moves]):
                possible = alike(dx, dy) & alike(dx, 0) & alike(0, dy) & (self.cells != BLOCKED)
                exits[:, : self.width] |= possible.astype(np.uint8) << move
            self.tables["exits", moves] = np.pad(exits, ((MARGIN, MARGIN), (0, 0))).ravel()
        return self.tables["exits", moves]

    @cached_property
    def digest(self) -> str:
        return digest(self.cells.shape, self.cells)

    @cached_property
    def mainland(self) -> Array:
        """The (x, y) of the largest connected stretch of land."""
        from scipy import ndimage

        labels, _ = ndimage.label(self.cells == LAND)
        sizes = np.bincount(labels.ravel(), minlength=2)[1:]
        return np.argwhere(labels == 1 + np.argmax(sizes))[:, ::-1]

    def fault(self, cell: tuple[int, int]) -> str | None:
        """Why a path cannot start or end at `cell`."""
        x, y = cell
        if not (0 <= x < self.width and 0 <= y < self.height):
            return f"{x} {y} is off the map, which is {self.width} wide and {self.height} high"
        return f"{x} {y} is a wall" if self.cells.item(y, x) == BLOCKED else None
