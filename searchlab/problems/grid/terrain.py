"""A map, and the tables that searches on it share."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.space import EXACT_BELOW
from searchlab.problems.grid.space import DIAGONAL, MARGIN, STEPS, STRAIGHT
from searchlab.problems.instances import digest

BLOCKED, LAND, WATER = range(3)
MAX_SIDE = 8192
MAX_COST = 10**12
Cell = tuple[int, int]


class Weights(NamedTuple):
    """The costs of the cells in the engine's terms: whole numbers where possible, to tie exactly."""

    by_state: Array
    lengths: Array  # by move; a move costs its length times a weight
    scale: float  # the weight of a cell that costs 1
    least: float
    mean: float
    spread: float  # the highest weight over the lowest that is not 0


class Terrain:
    def __init__(self, cells: Array, costs: Array | None = None) -> None:
        self.cells = cells  # by y and x
        self.costs = costs  # of entering each cell, and 0 for a wall; None if every cell costs 1
        self.height, self.width = cells.shape
        # An odd number of cache lines, or a column's cells would compete for one place in the cache.
        self.stride = (self.width + 15) // 16 * 16 | 16
        self.offsets = np.array([dx + dy * self.stride for dx, dy in STEPS.values()], np.int64)
        self.bit_towards = np.zeros(64, np.int64)  # with such a stride, six bits tell them apart
        self.bit_towards[self.offsets & 63] = 1 << np.arange(len(STEPS))
        self.tables: dict[Any, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Terrain, (self.cells, self.costs)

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
        costs = [] if self.costs is None else [self.costs]
        return digest(self.cells.shape, self.cells, *costs)

    @cached_property
    def weights(self) -> Weights:
        """The costs of the cells for the engine. The map must have costs."""
        assert self.costs is not None
        weights, scale = self.costs, 1.0
        lengths = np.repeat([STRAIGHT, DIAGONAL], 4)
        for factor in (1.0, 10.0, 100.0, 1000.0):
            whole = np.rint(self.costs * factor)
            # Twice the sum, because f adds an estimate to the cost of a path.
            if (whole / factor == self.costs).all() and 2 * DIAGONAL * whole.sum() < EXACT_BELOW:
                weights, scale = whole, factor
                break
        else:
            lengths /= STRAIGHT
        floor = weights[self.cells != BLOCKED]
        padded = np.pad(weights, ((MARGIN, MARGIN), (0, self.stride - self.width)))
        least, mean = float(floor.min()), float(floor.mean())
        spread = float(floor.max() / floor[floor > 0].min())
        return Weights(padded.ravel(), lengths, scale, least, mean, spread)

    @cached_property
    def largest_component(self) -> Array:
        """The (x, y) of the largest connected stretch of land."""
        from scipy import ndimage

        labels, _ = ndimage.label(self.cells == LAND)
        sizes = np.bincount(labels.ravel(), minlength=2)[1:]
        return np.argwhere(labels == 1 + np.argmax(sizes))[:, ::-1]

    def fault(self, cell: Cell) -> str | None:
        """Why a path cannot start or end at `cell`."""
        x, y = cell
        if not (0 <= x < self.width and 0 <= y < self.height):
            return f"{x} {y} is off the map, which is {self.width} wide and {self.height} high"
        return f"{x} {y} is a wall" if self.cells.item(y, x) == BLOCKED else None
