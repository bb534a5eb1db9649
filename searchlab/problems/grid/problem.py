"""One query on a grid, and the heuristics for it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from searchlab.engine.compiling.structs import Array, Bytes, Words
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.replay import replay
from searchlab.engine.task import Task
from searchlab.errors import InputError
from searchlab.problems import landmarks
from searchlab.problems.formats import writing
from searchlab.problems.grid import jumping
from searchlab.problems.grid.space import (
    DIAGONAL,
    DIVISION_BITS,
    LENGTHS,
    MARGIN,
    STEPS,
    STRAIGHT,
    Euclidean,
    Grid,
    WeightedGrid,
    aligned_lanes,
    listings,
)
from searchlab.problems.grid.terrain import Cell, Terrain
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Checked, Heuristic, Problem

_MOST_SPREAD = 100_000
_TYPICAL_JUMP = 16 * STRAIGHT  # it only sets the width of the queue's buckets
_NAMES = np.array(list(STEPS), object)
_OCTILE, _MANHATTAN = np.array([STRAIGHT, DIAGONAL - STRAIGHT]), np.array([STRAIGHT, STRAIGHT])


def _landmark_table(problem: GridProblem) -> Array:
    tables, key = problem.terrain.tables, ("landmarks", len(problem.order), problem.backward)
    if key not in tables:
        first = problem.terrain.largest_component[:1].tolist() or [problem.goal]
        tables[key] = landmarks.landmark_table(problem, problem.encode(first[0])[0])
    return tables[key]


def _landmark_incompatibility(problem: GridProblem) -> str | None:
    """Landmarks subtract long distances, whose round-off must be small beside the cheapest move."""
    if problem.terrain.costs is None:
        return None
    weights = problem.terrain.weights
    if weights.lengths[0] == STRAIGHT or weights.spread <= _MOST_SPREAD:
        return None
    return (
        f"would lose precision on costs that differ by a factor of over {_MOST_SPREAD:,}; "
        "if the highest stands for a wall, name it in problem.blocked"
    )


def _jumpless(terrain: Terrain, order: tuple[str, ...]) -> str | None:
    if len(order) == 4:
        return "it needs 8 moves, and problem.moves is 4"
    if terrain.costs is not None:
        return "it needs every cell to cost 1, and this map has other costs"
    if order != tuple(STEPS):
        return "it has its own order of moves, so it cannot follow problem.order"
    return None


def _with_pairs(function: Callable[..., float]) -> Callable[..., float]:
    def call(state: Array, goal: Array) -> float:
        return function((int(state[0]), int(state[1])), (int(goal[0]), int(goal[1])))

    return call


HEURISTICS = {
    "octile": Heuristic(
        "the distance with 8 moves and no walls", Properties.CONSISTENT, lambda _: _OCTILE
    ),
    "manhattan": Heuristic(
        "dx + dy; it overestimates with 8 moves",
        lambda problem: Properties.CONSISTENT if len(problem.order) == 4 else Properties.NONE,
        lambda _: _MANHATTAN,
    ),
    "euclidean": Heuristic(
        "the straight line",
        Properties.CONSISTENT,
        term=lambda p: Euclidean(
            goal_x=p.goal[0], goal_y=p.goal[1], price=p.cheapest_step / STRAIGHT
        ),
    ),
    "landmarks": replace(
        landmarks.heuristic(_landmark_table), incompatibility=_landmark_incompatibility
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}


class GridProblem(Problem):
    """A state is a cell (x, y). A straight move costs 1, and a diagonal one √2."""

    kind, heuristics = "grid", HEURISTICS
    unit = typical_step = cheapest_step = STRAIGHT
    cost_fixes_length = True  # since √2 is irrational
    backward = False  # its arcs are reversed, which matters only where cells have costs
    unpacked_size = 2
    adapt_heuristic = _with_pairs

    def __init__(self, terrain: Terrain, order: tuple[str, ...], start: Cell, goal: Cell) -> None:
        for name, cell in (("start", start), ("goal", goal)):
            if fault := terrain.fault(cell):
                raise InputError(f"the {name} {fault}")
        self.terrain, self.order, self.start, self.goal = terrain, order, start, goal
        self.equal_costs = len(order) == 4
        self.usual_heuristic = "manhattan" if self.equal_costs else "octile"
        self.state_count = (terrain.height + 2 * MARGIN) * terrain.stride
        self.jumpless = _jumpless(terrain, order)

    def space(self, native: Any) -> Grid:
        return Grid(lengths=LENGTHS, **self._fields(native))

    def _fields(self, native: Any) -> dict[str, Any]:
        terrain, moves = self.terrain, len(self.order)
        if ("grid", moves) not in terrain.tables:
            terrain.tables["grid", moves] = {
                "exits": Bytes.of(terrain.exits(moves)),
                "offsets": Words.of(terrain.offsets),
                "bit_towards": Words.of(terrain.bit_towards),
                "stride": terrain.stride,
                "per_stride": 2**DIVISION_BITS // terrain.stride + 1,
                "has_diagonals": moves == 8,
            }
        per_long, per_short = (0.0, 0.0) if native is None else native.tolist()
        return terrain.tables["grid", moves] | {
            "listings": listings(self.order),
            "goal": self.encode(self.goal),
            "goal_x": self.goal[0],
            "goal_y": self.goal[1],
            "per_long": per_long,
            "per_short": per_short,
            "ahead": aligned_lanes(),
        }

    def with_jumps(self, task: Task) -> Task:
        """No move leads between land and water, so whichever the start is not on counts as a wall."""
        terrain, grid = self.terrain, cast(Grid, task.space)
        ground = terrain.cells.item(self.start[::-1])
        if ("bit rows", ground) not in terrain.tables:
            walls = terrain.cells != ground
            terrain.tables["bit rows", ground] = jumping.bit_rows(walls, terrain.offsets)
        most_jumps = 8 * (min(terrain.width, terrain.height) + 1)
        space = jumping.JumpGrid(
            **grid.fields(),
            **terrain.tables["bit rows", ground],
            jumps=np.empty(most_jumps, np.int64),
        )
        return replace(task, space=space, typical_step=_TYPICAL_JUMP, has_slow_steps=True)

    def filled_in(self, path: Array) -> Array:
        return jumping.filled_in(path, self.terrain.stride)

    def encode(self, state: Cell) -> Array:
        return np.array([state[0] + (state[1] + MARGIN) * self.terrain.stride], np.int64)

    def decode(self, words: Array) -> Cell:
        y, x = divmod(int(words[0]), self.terrain.stride)
        return x, y - MARGIN

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[str]:
        return list(_NAMES[moves].tolist())

    def cost(self, step_costs: Array) -> float:
        diagonals = (int(np.add.reduce(step_costs)) - len(step_costs) * STRAIGHT) / (
            DIAGONAL - STRAIGHT
        )
        return len(step_costs) - diagonals + diagonals * math.sqrt(2)

    def show(self, state: Cell) -> str:
        return f"({state[0]},{state[1]})"

    def exported(self) -> writing.Export:
        return writing.movingai(self.terrain, self.start, self.goal)

    def reversed(self) -> GridProblem:
        return GridProblem(self.terrain, self.order, self.goal, self.start)

    def reference(self) -> tuple[str, str]:
        return "astar" if self.jumpless else "jps", self.usual_heuristic

    def space_size(self) -> float:
        return float(np.count_nonzero(self.terrain.cells))

    def same_goal_key(self) -> Any:
        return self.terrain, len(self.order), self.goal, self.backward


class WeightedGridProblem(GridProblem):
    """A move costs its length times the cost of the cell that it enters.

    The distance heuristics are multiplied by the cost of the cheapest cell, so they stay consistent.
    """

    cost_fixes_length = False

    def __init__(
        self,
        terrain: Terrain,
        order: tuple[str, ...],
        start: Cell,
        goal: Cell,
        backward: bool = False,
    ) -> None:
        super().__init__(terrain, order, start, goal)
        self.backward, weights = backward, terrain.weights
        straight = float(weights.lengths[0])
        self.unit, self.cheapest_step = straight * weights.scale, straight * weights.least
        self.typical_step = straight * weights.mean
        self.equal_costs &= weights.least > 0 and weights.spread == 1

    def space(self, native: Any) -> WeightedGrid:
        fields = self._fields(None if native is None else native * self.cheapest_step / STRAIGHT)
        weights = self.terrain.weights
        return WeightedGrid(
            weights=weights.by_state, lengths=weights.lengths, is_backward=self.backward, **fields
        )

    def checked(self, task: Task, path: Array) -> Checked:
        """The cost is added up from the cells, with the true √2."""
        moves, _ = replay(task.space, task.start, path)
        weights = self.terrain.weights
        paid = weights.by_state[path[:-1, 0] if self.backward else path[1:, 0]]
        straight, diagonal = math.fsum(paid[moves < 4]), math.fsum(paid[moves >= 4])
        cost = (straight + diagonal * math.sqrt(2)) / weights.scale
        return self.unrounded(Checked(path, moves, cost, len(moves)))

    def has_whole_costs(self, solution: Checked) -> bool:
        return len(self.order) == 4 and not (self.terrain.weights.by_state % 1).any()

    def exported(self) -> writing.Export:
        raise InputError("this map's cells have costs, which a MovingAI map cannot hold")

    def reversed(self) -> WeightedGridProblem:
        ends = self.goal, self.start
        return WeightedGridProblem(self.terrain, self.order, *ends, not self.backward)
