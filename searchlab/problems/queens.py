"""N queens, placed a row at a time on any column. A board with an attacked queen is a dead end."""

from typing import Any, NamedTuple

from searchlab.engine.estimator import evaluate
from searchlab.engine.jit import Array, implements, inline
from searchlab.engine.promise import Promise
from searchlab.engine.space import applicable, apply, blame, copy, is_dead_end, is_goal, words
from searchlab.errors import whole
from searchlab.problems import boards
from searchlab.problems.boards import Board
from searchlab.problems.instances import InstanceSet
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic, Problem, byte_at, pack_bytes, set_byte

MAX_QUEENS = 250


class Queens(NamedTuple):
    """Byte 0 of a state counts its queens, and byte r is the column of row r. Both count from 1."""

    size: int


@implements(words, Queens)
def _(space: Queens) -> int:
    return space.size // 8 + 1


@implements(applicable, Queens)
def _(space: Queens, state: Array, parent: Array) -> tuple[int, int]:
    return 1, 0 if byte_at(state, 0) == space.size or _attacker(state) else space.size


@implements(apply, Queens)
def _(space: Queens, state: Array, move: int, child: Array) -> None:
    row = byte_at(state, 0) + 1
    copy(space, state, child)
    set_byte(child, 0, row)
    set_byte(child, row, move)


@implements(is_goal, Queens)
def _(space: Queens, state: Array) -> bool:
    return byte_at(state, 0) == space.size and not _attacker(state)


@implements(is_dead_end, Queens)
def _(space: Queens, state: Array) -> bool:
    return _attacker(state) != 0


@implements(blame, Queens)
def _(space: Queens, state: Array) -> int:
    row, attacker = byte_at(state, 0), _attacker(state)
    if not attacker:
        return 0
    return 1 << row - 1 | 1 << attacker - 1 if row < 64 else -1


@inline
def _attacker(state: Array) -> int:
    """The first row whose queen attacks the last queen; 0 if none does."""
    last = byte_at(state, 0)
    for row in range(1, last):
        apart = abs(byte_at(state, row) - byte_at(state, last))
        if (apart == 0) | (apart == last - row):
            return row
    return 0


class Diagonal(NamedTuple):
    size: int


@implements(evaluate, Diagonal)
def _(term: Diagonal, state: Array, values: Array) -> float:
    row = byte_at(state, 0)
    column = byte_at(state, row)
    return float(row and term.size - min(abs(row - column), abs(row + column - term.size - 1)))


HEURISTICS = {
    "zero": ZERO,
    "diagonal": Heuristic(
        "the longer diagonal through the last queen; an order for rules", Promise.NOTHING,
        term=lambda problem: Diagonal(problem.size),
    ),
    "perfect": PERFECT,
}  # fmt: skip


class QueensProblem(Problem):
    """A state is the columns of the queens so far."""

    kind, heuristics = "queens", HEURISTICS
    start = ()
    equal_costs = unit_steps = long_cycles = True
    irreversible = "queens has no single goal to start from"

    def __init__(self, size: int) -> None:
        self.size, self.unpacked_size = size, size // 8 + 1

    def space(self, native: Any) -> Queens:
        return Queens(self.size)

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
    size = whole("problem.size", options["size"], 1, MAX_QUEENS)
    # Every size but 2 and 3 has a solution, and every solution has `size` moves.
    proved = None if size in (2, 3) else [size]
    return InstanceSet("queens", {"size": size}, QueensProblem, [size], proved=proved)
