"""The protocol between the engine and a problem.

A *state* is a row of 64-bit words, equal exactly when the states are. A row of `NO_STATE` stands for
the parent of the start. A *move* is an integer that only the space understands.

Costs and estimates are floats. Where a problem can, it scales them to whole numbers (`Task.unit`),
so that equal costs tie exactly. The engine calls those *exact* values.
"""

import math
from typing import Any

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import wrapped
from searchlab.engine.compiling.structs import Floats, Numbers, Struct, Words

NO_STATE = -1
EXACT_BELOW = 2**53  # from here up, a float cannot hold every whole number
GOLDEN_GAMMA = (
    -0x61C8864680B583EB
)  # 2**64 over the golden ratio, as a signed word; it mixes bits well


class Space(Struct):
    """A problem's states and moves. A subclass defines `applicable` and `apply`, and may change the rest."""

    goal: Words
    # One of its states takes as long as so many usual ones. With a high number, `call_for` compiles
    # even a tiny job, and a search looks at its limits sooner.
    step_work = 1
    has_cheap_states = True  # if not, look-ups take little of the time, and the index may be fuller
    compiles_once = False  # once one instance has been searched, no other may need the compiler

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        """(options, count): the moves out of `state`, less the one straight back to `parent`.

        `options` is any integer from which `nth_move` can tell them. No two lead to the same state.
        """
        raise NotImplementedError

    def nth_move(self, options: int, n: int) -> int:
        """The n-th of those moves. Like `step_cost`, it is valid until the next `applicable`."""
        return options + n

    def step_cost(self, state: Words, move: int) -> float:
        """What `move` costs."""
        return 1.0

    def apply(self, state: Words, move: int, child: Words) -> None:
        """Write into `child` the state that `move` leads to."""
        raise NotImplementedError

    def words(self) -> int:
        """The length of a state. A constant here removes the loops over words."""
        return 1

    def is_goal(self, state: Words) -> bool:
        """The goal test. In a game, whether it is over."""
        return self.same(state, self.goal)

    def is_dead_end(self, state: Words) -> bool:
        """True if it is plain that no goal lies beyond `state`. A dead end is never expanded."""
        return False

    def conflict_set(self, state: Words) -> int:
        """A bit for each move so far that makes `state` a dead end, the first move lowest.

        0 for a state that is no dead end. A space that cannot tell always names every move.
        """
        return -1

    def utility(self, state: Words) -> float:
        """What a finished game is worth to MAX."""
        return 0.0

    def max_moves(self, state: Words, depth: int) -> bool:
        """Whether it is MAX's turn in a game."""
        return depth % 2 == 0

    def native_estimate(self, state: Words) -> float:
        """The part of the heuristic that is compiled into the space, because it is cheap."""
        return 0.0

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        """The native estimate after `move`, where that of `state` is `h`. It follows `applicable`."""
        self.apply(state, move, spare)
        return self.native_estimate(spare)

    def counts_moves(self) -> bool:
        """Whether it defines `moves_to_go`. If not, a node's d is its h over the cost of a usual move."""
        return False

    def moves_to_go(self, state: Words) -> float:
        """An estimate of the number of moves to a goal, whatever they cost."""
        return 0.0

    def unpack(self, state: Words, values: Words) -> None:
        """Write `state` as other heuristics read it: a board's cells, x and y, or its words."""
        for word in range(len(values)):
            values[word] = state[word]

    # Optional speed-ups. The engine first asks whether a space has each, so most leave these alone.

    def filters_moves(self) -> bool:
        """Whether it defines `cheaper_moves`."""
        return False

    def cheaper_moves(
        self, state: Words, g: float, options: int, node_of: Numbers, g_of: Floats
    ) -> tuple[int, int]:
        """Of the applicable moves, just those that reach a state `s` for less than `g_of[node_of[s]]`."""
        return options, 0

    def steps_in_blocks(self) -> bool:
        """Whether it can use the next two methods, which a `BlockSpace` defines."""
        return False

    def count_subtree(
        self, state: Words, parent: Words, contour: Any, limit: int, workspace: Words
    ) -> tuple[bool, int, int, int, int]:
        """See `BlockSpace`."""
        return False, 0, 0, 0, 0

    def prefetch_subtrees(self, graph: Any, links: Numbers, node: int) -> None:
        """See `BlockSpace`."""

    def row(self, states: Words, n: int) -> Words:
        """The state in row `n` of a table of states."""
        return states.part(n * self.words(), self.words())

    def same(self, state: Words, other: Words) -> bool:
        """Whether two states are equal."""
        difference = 0
        for word in range(self.words()):
            difference |= state[word] ^ other[word]
        return difference == 0

    def copy(self, state: Words, target: Words) -> None:
        """Write `state` into `target`."""
        for word in range(self.words()):
            target[word] = state[word]

    def hash(self, state: Words) -> int:
        """A hash of the state, of which the high bits are the best mixed."""
        mixed = 0
        for word in range(self.words()):
            mixed = mix(mixed ^ state[word])
        return mixed


@inline
def mix(word: int) -> int:
    """The hash of one word."""
    return wrapped((word ^ word >> 29) * GOLDEN_GAMMA)


@inline
def exceeds(cost: float, other: float) -> bool:
    """`cost > other` by more than round-off. Exact for whole numbers below `EXACT_BELOW`."""
    return cost - other > min(1e-12 * abs(other), 0.5)


@inline
def may_beat(lower_bound: float, best: float) -> bool:
    """Whether a solution may cost less than `best`. While there is none, even an infinite bound may."""
    return best == math.inf or exceeds(best, lower_bound)
