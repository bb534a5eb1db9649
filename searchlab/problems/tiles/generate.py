"""Seeded, solvable boards: uniform over all, or at an exact distance from the goal."""

import functools
import random

import numpy as np

from searchlab.algorithms import ALGORITHMS
from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import Variant
from searchlab.engine.running import execute
from searchlab.engine.runtime.limits import Limits
from searchlab.engine.runtime.preparation import preparing
from searchlab.engine.runtime.stepping import Stepper
from searchlab.errors import InputError
from searchlab.problems.boards import Board
from searchlab.problems.heuristics import task_for
from searchlab.problems.instances import random_for
from searchlab.problems.perfect import MAX_STATES, true_distances
from searchlab.problems.problem import Problem
from searchlab.problems.tiles.problem import TilesProblem
from searchlab.problems.tiles.puzzle import Puzzle, puzzle_of

# Where the boards are too many to list, by cells: depths that a random walk reaches soon.
MAX_WALKED_DEPTH = {12: 45}
USUAL_MAX_WALKED_DEPTH = 60
# Where they can be listed, by cells: depths that exist for every goal, so that a plan need not list them.
SURE_DEPTH = {4: 6, 6: 21, 8: 35, 9: 30}


def generate(puzzle: Puzzle, seed: int, depth: int | None, number: int) -> TilesProblem:
    """The instance with this number: a random board, exactly `depth` moves away if that is set."""
    rng = random_for(seed, number)
    if depth is None:
        return TilesProblem(puzzle, _shuffled(puzzle, rng))
    # Depth counts moves, and an instance does not depend on the order of the rules.
    plain = puzzle_of(puzzle.rows, puzzle.columns, puzzle.goal)
    if _can_be_listed(plain):
        states = _states_at(plain, depth)
        return TilesProblem(puzzle, plain.decode(states[rng.randrange(len(states))]))
    with preparing("making an instance"):
        return TilesProblem(puzzle, _walked(plain, depth, rng))


def check_depth(puzzle: Puzzle, depth: int) -> None:
    """Raises if no board can be generated at this distance from the goal."""
    most = MAX_WALKED_DEPTH.get(len(puzzle.goal), USUAL_MAX_WALKED_DEPTH)
    if depth <= SURE_DEPTH.get(len(puzzle.goal), 0):
        return
    if _can_be_listed(puzzle):
        _states_at(puzzle_of(puzzle.rows, puzzle.columns, puzzle.goal), depth)
    elif depth > most:
        raise InputError(f"problem.depth can be at most {most} on a board of this size")


def _can_be_listed(puzzle: Puzzle) -> bool:
    return TilesProblem(puzzle, puzzle.goal).space_size() <= MAX_STATES


def _shuffled(puzzle: Puzzle, rng: random.Random) -> Board:
    board = list(puzzle.goal)
    rng.shuffle(board)
    if not puzzle.is_solvable(tuple(board)):
        one, two = board.index(1), board.index(2)
        board[one], board[two] = 2, 1
    return tuple(board)


@functools.lru_cache(maxsize=64)
def _states_at(puzzle: Puzzle, depth: int) -> Array:
    table = true_distances(TilesProblem(puzzle, puzzle.goal))
    assert table
    if depth > (farthest := int(np.nanmax(table.distances[1:]))):
        raise InputError(
            f"problem.depth can be at most {farthest}: no board is farther from this goal"
        )
    return np.sort(table.states[table.distances == depth], axis=0)


def _walked(puzzle: Puzzle, depth: int, rng: random.Random) -> Board:
    """A step changes the distance by one, so walking the shortfall never overshoots."""
    stepper = Stepper(task_for(TilesProblem(puzzle, puzzle.goal)))
    before = board = puzzle.goal
    while shortfall := depth - _distance(TilesProblem(puzzle, board)):
        for _ in range(shortfall):
            children = map(puzzle.decode, stepper.successors(puzzle.encode(board))[0])
            before, board = board, rng.choice([child for child in children if child != before])
    return board


def _distance(problem: Problem) -> int:
    algorithm, heuristic = problem.reference()
    variant = Variant(algorithm, heuristic, 1.0, "constant", "low_h")
    _, path = execute(ALGORITHMS[algorithm], task_for(problem, heuristic), variant, Limits())
    assert path is not None
    return len(path) - 1
