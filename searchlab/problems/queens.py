"""N queens, placed a row at a time on any column. A board with an attacked queen is a dead end."""

from typing import Any

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.estimator import Term
from searchlab.engine.properties import Properties
from searchlab.engine.space import Space
from searchlab.errors import whole
from searchlab.problems import boards
from searchlab.problems.boards import Board
from searchlab.problems.instances import InstanceSet
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic, Problem, byte_at, pack_bytes, set_byte

MAX_QUEENS = 250


class Queens(Space):
    """Byte 0 of a state counts its queens, and byte r is the column of row r. Both count from 1."""

    size: int

    def words(self) -> int:
        return (self.size >> 3) + 1

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        return 1, 0 if byte_at(state, 0) == self.size or _attacker(state) else self.size

    def apply(self, state: Words, move: int, child: Words) -> None:
        row = byte_at(state, 0) + 1
        self.copy(state, child)
        set_byte(child, 0, row)
        set_byte(child, row, move)

    def is_goal(self, state: Words) -> bool:
        return byte_at(state, 0) == self.size and not _attacker(state)

    def is_dead_end(self, state: Words) -> bool:
        return _attacker(state) != 0

    def counts_moves(self) -> bool:
        return True

    def moves_to_go(self, state: Words) -> float:
        return float(self.size - byte_at(state, 0))

    def conflict_set(self, state: Words) -> int:
        row, attacker = byte_at(state, 0), _attacker(state)
        if not attacker:
            return 0
        return 1 << row - 1 | 1 << attacker - 1 if row < 64 else -1


@inline
def _attacker(state: Words) -> int:
    """The first row whose queen attacks the last queen; 0 if none does."""
    last = byte_at(state, 0)
    for row in range(1, last):
        apart = abs(byte_at(state, row) - byte_at(state, last))
        if (apart == 0) | (apart == last - row):
            return row
    return 0


class Diagonal(Term):
    """The length of the longer diagonal through the last queen."""

    size: int

    def evaluate(self, state: Words, values: Words) -> float:
        row = byte_at(state, 0)
        column = byte_at(state, row)
        return float(row and self.size - min(abs(row - column), abs(row + column - self.size - 1)))


HEURISTICS = {
    "zero": ZERO,
    "diagonal": Heuristic(
        "the longer diagonal through the last queen; an order for rules",
        Properties.NONE,
        term=lambda problem: Diagonal(size=problem.size),
    ),
    "perfect": PERFECT,
}


class QueensProblem(Problem):
    """A state is the columns of the queens so far."""

    kind, heuristics = "queens", HEURISTICS
    start = ()
    equal_costs = unit_steps = long_cycles = True
    irreversible = "queens has no single goal to start from"

    def __init__(self, size: int) -> None:
        self.size, self.unpacked_size = size, size // 8 + 1

    def space(self, native: Any) -> Queens:
        return Queens(size=self.size)

    def encode(self, state: Board) -> Array:
        return pack_bytes([len(state), *state, *bytes(self.size - len(state))])

    def decode(self, words: Array) -> Board:
        data = words.tobytes()
        return tuple(data[1 : 1 + data[0]])

    def show(self, state: Board) -> str:
        return f"({boards.show(state)})"

    def reference(self) -> tuple[str, str]:
        return "branch_and_bound", "zero"

    def space_size(self) -> float:
        return float(4**self.size)  # roughly, near the sizes that fit in memory


def load(options: dict[str, Any]) -> InstanceSet:
    """The empty board of `problem.size` rows."""
    size = whole("problem.size", options["size"], 1, MAX_QUEENS)
    # Every size but 2 and 3 has a solution, and every solution has `size` moves.
    proved = None if size in (2, 3) else [size]
    return InstanceSet("queens", {"size": size}, QueensProblem, [size], proved=proved)
