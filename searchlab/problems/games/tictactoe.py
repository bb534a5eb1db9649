"""Tic-tac-toe. X is MAX, and a win is worth 1. A move is a cell, from 1 to 9, row by row."""

import re
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import count_bits, lowest_bit
from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.estimator import Term
from searchlab.engine.properties import Properties
from searchlab.engine.space import Space
from searchlab.errors import InputError
from searchlab.problems.games.game import Game
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import ZERO, Heuristic

_ALL, _EMPTY = 511, "........."
_LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
_LINES_WITHIN = np.array([sum(cells & line == line for line in _LINES) for cells in range(512)])


class TicTacToe(Space):
    """A state has a bit for each cell of X, and above those for each of O."""

    lines_within: Words  # by a set of cells

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        crosses, noughts = _sides(state)
        return _ALL ^ crosses ^ noughts, 9 - count_bits(state[0])

    def nth_move(self, options: int, n: int) -> int:
        for _ in range(n):
            options &= options - 1
        return lowest_bit(options) + 1

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = state[0] | 1 << move - 1 + 9 * (count_bits(state[0]) & 1)

    def max_moves(self, state: Words, depth: int) -> bool:
        return count_bits(state[0]) % 2 == 0

    def is_goal(self, state: Words) -> bool:
        return self.utility(state) != 0 or count_bits(state[0]) == 9

    def utility(self, state: Words) -> float:
        crosses, noughts = _sides(state)
        return float(min(self.lines_within[crosses], 1) - min(self.lines_within[noughts], 1))


class OpenLines(Term):
    """A tenth for each line, so that no estimate outweighs a win."""

    game: TicTacToe

    def evaluate(self, state: Words, values: Words) -> float:
        (crosses, noughts), within = _sides(state), self.game.lines_within
        return self.game.utility(state) or (within[_ALL ^ noughts] - within[_ALL ^ crosses]) / 10


@inline
def _sides(state: Words) -> tuple[int, int]:
    return state[0] & _ALL, state[0] >> 9 & _ALL


HEURISTICS = {
    "open_lines": Heuristic(
        "the lines still open to X, less those open to O, in tenths (Nilsson)",
        Properties.NONE,
        term=lambda problem: OpenLines(game=problem.space(None)),
    ),
    "zero": ZERO,
}


class TicTacToeProblem(Game):
    """A state is nine letters: `X`, `O` or `.`"""

    kind, heuristics, usual_heuristic = "tictactoe", HEURISTICS, "open_lines"

    def __init__(self, start: str) -> None:
        self.start = start

    def space(self, native: Any) -> TicTacToe:
        return TicTacToe(lines_within=_LINES_WITHIN)

    def encode(self, state: str) -> Array:
        return np.array([_cells(state, "X") | _cells(state, "O") << 9], np.int64)

    def decode(self, words: Array) -> str:
        return "".join(".XO"[(words[0] >> n & 1) + (words[0] >> n + 8 & 2)] for n in range(9))

    def show(self, state: str) -> str:
        return f"{state[:3]}/{state[3:6]}/{state[6:]}"


def load(options: dict[str, Any]) -> InstanceSet:
    """The empty board, or the position in `problem.start`."""
    start = _EMPTY if options["start"] is None else _read(str(options["start"]))
    named = {"start": None if start == _EMPTY else start}
    return InstanceSet("tictactoe", named, TicTacToeProblem, [start])


def _cells(state: str, mark: str) -> int:
    return sum(1 << n for n, cell in enumerate(state) if cell == mark)


def _read(text: str) -> str:
    board = re.sub(r"[\s,;/|]", "", text.upper()).replace("_", ".").replace("-", ".")
    if not re.fullmatch(r"[XO.]{9}", board):
        raise InputError(f"problem.start must be nine cells, as in X.O/.X./..., not {text!r}")
    lead = board.count("X") - board.count("O")
    if lead not in (0, 1) or _LINES_WITHIN[_cells(board, "O" if lead else "X")]:
        raise InputError(
            f"problem.start: {text!r} cannot come about; X moves first, and a line ends it"
        )
    return board
