"""Nilsson's sequence score, and linear conflicts."""

import functools
from itertools import combinations, product

import numpy as np

from searchlab.engine.compiling.primitives import one_at_a_time
from searchlab.engine.compiling.structs import Array, Floats, Words
from searchlab.engine.estimator import Term
from searchlab.problems.tiles.puzzle import Puzzle

_RING, _CENTRE = (0, 1, 2, 5, 8, 7, 6, 3), 4
MAX_CONFLICT_LINE = 6  # a line's table has (length + 1) ** length entries
_TILES, _WORDS, _INDEX_BITS = 32, 4, 21


class Sequence(Term):
    """Nilsson's score: 1 for a tile in the centre, and 2 for each with the wrong successor."""

    successors: Words  # each tile's, clockwise round the goal

    def evaluate(self, state: Words, board: Words) -> float:
        score, before = int(board[_CENTRE] != 0), board[_RING[7]] or board[_RING[6]]
        for cell in _RING:
            if board[cell]:
                score += 2 * (self.successors[before] != board[cell])
                before = board[cell]
        return float(score)


def sequence(puzzle: Puzzle) -> Sequence:
    ring = np.array(puzzle.goal)[list(_RING)]
    successors = np.zeros(9, np.int64)
    successors[ring] = np.roll(ring, -1)
    return Sequence(successors=successors)


def sequence_incompatibility(puzzle: Puzzle) -> str | None:
    if puzzle.costs[1] != 1:
        return f"is a score in whole moves, and takes no account of {puzzle.cost_rule} costs"
    if len(puzzle.goal) == 9 and puzzle.goal[_CENTRE] == 0:
        return None
    return 'needs a 3x3 goal with the blank in the centre, such as "1 2 3 8 0 4 7 6 5"'


class Conflicts(Term):
    """What conflicts add to the Manhattan distance. A line's tiles spell its index in `extra`.

    The indices of all lines are added up at once, three to a word.
    """

    digits: Words  # by cell, tile and word: that tile's part of the indices
    extra: Floats

    def evaluate(self, state: Words, board: Words) -> float:
        digits = self.digits
        a = b = c = d = 0
        for cell in range(len(board)):
            at = one_at_a_time(_WORDS * (_TILES * cell + board[cell]))
            a, b, c, d = a + digits[at], b + digits[at + 1], c + digits[at + 2], d + digits[at + 3]
        return self._three(a) + self._three(b) + (self._three(c) + self._three(d))

    def _three(self, word: int) -> float:
        last = (1 << _INDEX_BITS) - 1
        first, second, third = (
            word & last,
            word >> _INDEX_BITS & last,
            word >> 2 * _INDEX_BITS & last,
        )
        return self.extra[first] + self.extra[second] + self.extra[third]


@functools.lru_cache(maxsize=64)
def conflicts(puzzle: Puzzle) -> Conflicts:
    grid = np.arange(len(puzzle.goal)).reshape(puzzle.rows, puzzle.columns)
    digits = np.zeros((grid.size, _TILES, _WORDS), np.int64)
    tables: list[Array] = []  # each begins with 0, which serves the lines that do not exist
    for n, line in enumerate([*grid, *grid.T]):
        tiles, (word, shift) = np.array(puzzle.goal)[line], divmod(n * _INDEX_BITS, 3 * _INDEX_BITS)
        places = (len(line) + 1) ** np.arange(len(line))[::-1]
        numbers = np.arange(1, len(line) + 1) * (tiles > 0)
        digits[line[:, None], tiles, word] += np.outer(places, numbers) << shift
        digits[line[0], :, word] += sum(map(len, tables)) << shift
        tables.append(_detours(tuple(puzzle.costs[tiles])))
    return Conflicts(digits=digits, extra=np.concatenate(tables))


@functools.cache
def _detours(costs: tuple[float, ...]) -> Array:
    """For each way to fill a line with its own tiles (1, 2, …) and others (0): two moves for each of
    the cheapest set of tiles that must leave so that the rest stand in order."""

    @functools.cache
    def detour(own: tuple[int, ...]) -> float:
        subsets = (kept for size in range(len(own) + 1) for kept in combinations(own, size))
        best = max(
            sum(costs[t - 1] for t in kept) for kept in subsets if list(kept) == sorted(kept)
        )
        return 2 * (sum(costs[tile - 1] for tile in own) - best)

    lines = product(range(len(costs) + 1), repeat=len(costs))
    owns = (tuple(filter(None, line)) for line in lines)
    return np.array([detour(own) if len(set(own)) == len(own) else 0.0 for own in owns])


def conflicts_incompatibility(puzzle: Puzzle) -> str | None:
    fits = max(puzzle.rows, puzzle.columns) <= MAX_CONFLICT_LINE
    return None if fits else f"needs rows and columns of at most {MAX_CONFLICT_LINE} cells"
