"""One sliding-tile instance, and the heuristics for it."""

import math
from typing import Any

from searchlab.engine.compiling.structs import Array
from searchlab.engine.properties import Properties
from searchlab.problems import boards
from searchlab.problems.boards import Board
from searchlab.problems.formats import writing
from searchlab.problems.heuristics import with_arrays
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic, Problem
from searchlab.problems.tiles import heuristics, patterns
from searchlab.problems.tiles.puzzle import Puzzle, puzzle_of
from searchlab.problems.tiles.space import Tiles


def _manhattan(problem: TilesProblem) -> Array:
    return problem.puzzle.manhattan


HEURISTICS = {
    "manhattan": Heuristic(
        "each tile's distance from home, added up (P)", Properties.CONSISTENT, _manhattan
    ),
    "misplaced": Heuristic(
        "the number of tiles away from home (W)",
        Properties.CONSISTENT,
        lambda p: p.puzzle.misplaced,
    ),
    "sequence": Heuristic(
        "Nilsson's score for tiles out of turn round the ring (S)",
        Properties.NONE,
        None,
        lambda p: heuristics.sequence(p.puzzle),
        lambda p: heuristics.sequence_incompatibility(p.puzzle),
    ),
    "linear_conflict": Heuristic(
        "manhattan, and two moves for each tile that must leave its line",
        Properties.CONSISTENT,
        _manhattan,
        lambda p: heuristics.conflicts(p.puzzle),
        lambda p: heuristics.conflicts_incompatibility(p.puzzle),
    ),
    "pdb": Heuristic(
        "additive pattern databases; 6-6-3 on the 15-puzzle",
        Properties.ADMISSIBLE,
        _manhattan,
        lambda p: patterns.patterns(p.puzzle),
    ),
    "pdb_large": Heuristic(
        "7-8 on the 15-puzzle, 6-6-6-6 on the 24-puzzle; minutes to build",
        Properties.ADMISSIBLE,
        _manhattan,
        lambda p: patterns.patterns(p.puzzle, large=True),
        lambda p: patterns.large_incompatibility(p.puzzle),
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}


class TilesProblem(Problem):
    """A state is the tiles row by row, with 0 for the blank. An action moves the blank."""

    kind, heuristics, usual_heuristic = "tiles", HEURISTICS, "manhattan"
    long_cycles = few_duplicates = True
    adapt_heuristic = with_arrays

    def __init__(self, puzzle: Puzzle, start: Board) -> None:
        self.puzzle, self.start, self.goal = puzzle, start, puzzle.goal
        self.equal_costs = self.unit_steps = not puzzle.tile_costs
        self.unit, self.cheapest_step, self.typical_step = puzzle.steps
        self.unpacked_size = len(start)
        self.is_unsolvable = not puzzle.is_solvable(start)

    def space(self, native: Any) -> Tiles:
        return self.puzzle.space(native)

    def encode(self, state: Board) -> Array:
        return self.puzzle.encode(state)

    def decode(self, words: Array) -> Board:
        return self.puzzle.decode(words)

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[str]:
        return list(self.puzzle.move_names[moves].tolist())

    def cost(self, step_costs: Array) -> float:
        if self.puzzle.cost_rule != "sqrt":
            return super().cost(step_costs)
        return math.fsum(map(math.sqrt, self.puzzle.costs.searchsorted(step_costs).tolist()))

    def show(self, state: Board) -> str:
        width = self.puzzle.columns
        return "/".join(boards.show(state[at : at + width]) for at in range(0, len(state), width))

    def exported(self) -> writing.Export:
        return writing.one_line(boards.show(self.start), boards.show(self.goal))

    def reversed(self) -> TilesProblem:
        old = self.puzzle
        return TilesProblem(
            puzzle_of(old.rows, old.columns, self.start, old.order, old.cost_rule), self.goal
        )

    def reference(self) -> tuple[str, str]:
        puzzle, cells = self.puzzle, len(self.goal)
        # IDA* repeats too much where costs are many, or where a narrow board has few ways round.
        narrow = min(puzzle.rows, puzzle.columns) == 2 and cells > 6
        many_costs = self.unit > 1 or (puzzle.tile_costs and cells <= 12)
        algorithm = "astar" if narrow or many_costs else "idastar"
        if cells > 9:
            for name, large in (("pdb_large", True), ("pdb", False)):
                if not HEURISTICS[name].incompatibility(self) and patterns.is_built(puzzle, large):
                    return algorithm, name
        in_blocks = cells <= 16 and not puzzle.tile_costs
        if in_blocks or heuristics.conflicts_incompatibility(puzzle):
            return algorithm, "manhattan"
        return algorithm, "linear_conflict"

    def space_size(self) -> float:
        return math.factorial(len(self.goal)) / 2

    def same_goal_key(self) -> Puzzle:
        return self.puzzle
