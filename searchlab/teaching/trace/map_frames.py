"""A search on a grid, as the cells that change from one frame to the next."""

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.problems.grid.problem import GridProblem
from searchlab.problems.grid.terrain import BLOCKED, LAND, WATER

_MOST_PIXELS = 2048  # on a side; on a larger map, a pixel stands for a square of cells
_MOST_SHADES = 5
_GROUND = {BLOCKED: "wall", LAND: "land", WATER: "water"}


class MapFrames:
    """A pixel holds the number of its status. Its shade, which never changes, shows its cost."""

    def __init__(self, problem: GridProblem) -> None:
        cells = problem.terrain.cells
        self.problem, self.block = problem, -(-max(cells.shape) // _MOST_PIXELS)
        self.ground = np.array(cells[:: self.block, :: self.block], np.uint8)
        self.statuses = [_GROUND[code] for code in sorted(_GROUND)]
        self.shades = np.zeros_like(self.ground)
        self.cost_ranges: list[tuple[float, float]] = []  # by shade; none if every cell costs 1
        if problem.terrain.costs is not None:
            self._shade(problem.terrain.costs[:: self.block, :: self.block])
        self.pixels = self.ground.copy()
        self.repaints: list[tuple[Array, Array]] = []  # the pixels that changed, and to what
        self.path = np.zeros((0, 2), np.int64)
        self._next, self._stored = self.ground.flatten(), np.zeros(0, np.int64)

    def add_frame(self, stored_states: list[tuple[str, Array]]) -> None:
        """Record the pixels that change. The time does not grow with the size of the map."""
        before, places = self._stored, [self._places(states) for _, states in stored_states]
        self._next[before] = self._code("forgotten")
        for (status, _), some in zip(stored_states, places, strict=True):
            self._next[some] = self._code(status)
        self._stored = np.concatenate([before[:0], *places])
        touched, pixels = np.concatenate([before, self._stored]), self.pixels.reshape(-1)
        changed = np.unique(touched[self._next[touched] != pixels[touched]])
        pixels[changed] = self._next[changed]
        self.repaints.append((changed, pixels[changed]))

    def mark_solution(self, path: Array) -> None:
        """Keep the cells of the solution, with those that its jumps pass over."""
        self.path = np.column_stack(self._cells(self.problem.filled_in(path)))

    def _shade(self, costs: Array) -> None:
        """Each shade gets equally many of the distinct costs, so one huge cost hides no others."""
        is_floor = self.ground != BLOCKED
        distinct = np.unique(costs[is_floor])
        groups = np.array_split(distinct, _MOST_SHADES)
        self.cost_ranges = [(group[0], group[-1]) for group in groups if len(group)]
        highest = [high for _, high in self.cost_ranges]
        self.shades[is_floor] = np.searchsorted(highest, costs[is_floor])

    def _cells(self, states: Array) -> tuple[Array, Array]:
        origin, below = (int(self.problem.encode((0, y))[0]) for y in (0, 1))
        y, x = np.divmod(states[:, 0] - origin, below - origin)
        return x, y

    def _places(self, states: Array) -> Array:
        x, y = self._cells(states)
        return y // self.block * self.ground.shape[1] + x // self.block

    def _code(self, status: str) -> int:
        if status not in self.statuses:
            self.statuses.append(status)
        return self.statuses.index(status)
