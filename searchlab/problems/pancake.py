"""The pancake problem: sort a stack by turning over its top few. The first number is the top."""

import functools
import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.primitives import highest_bit
from searchlab.engine.compiling.structs import Array, Bytes, Words
from searchlab.engine.properties import Properties
from searchlab.engine.space import NO_STATE, Space
from searchlab.errors import InputError, one_of, whole
from searchlab.problems import boards, checks, instances
from searchlab.problems.boards import Board
from searchlab.problems.formats import board_files, files, writing
from searchlab.problems.heuristics import with_arrays
from searchlab.problems.instances import InstanceSet
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic, Problem, byte_at, pack_bytes, set_byte
from searchlab.usercode import parameters

MAX_CAKES, USUAL_SIZE = 250, 10


class Pancakes(Space):
    """A state has a byte a cake, and then one for the plate. A move is the number of cakes turned."""

    size: int
    is_heavy: bool
    weight_offset: (
        int  # a cake's number plus this is its weight: 1 if the cakes are numbered from 0
    )
    gaps: Bytes  # from `_gap_table`, for the heuristic
    plain_gaps: Bytes  # the same, with 1 for every gap
    per_gap: float

    def words(self) -> int:
        return len(self.goal)

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        """`options` is the flip back to the parent, which ends at the last cake that differs."""
        if parent[0] == NO_STATE:
            return self.size + 1, self.size - 1
        word = len(self.goal) - 1
        while state[word] == parent[word]:
            word -= 1
        return 8 * word + (highest_bit(state[word] ^ parent[word]) >> 3) + 1, self.size - 2

    def nth_move(self, options: int, n: int) -> int:
        return n + 2 + (n + 2 >= options)

    def step_cost(self, state: Words, move: int) -> float:
        if self.is_heavy:
            return float(max(byte_at(state, 0), byte_at(state, move - 1)) + self.weight_offset)
        return 1.0

    def apply(self, state: Words, move: int, child: Words) -> None:
        self.copy(state, child)
        for at in range(move):
            set_byte(child, at, byte_at(state, move - 1 - at))

    def native_estimate(self, state: Words) -> float:
        return self.per_gap * self._total(self.gaps, state)

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        change = self._gap(self.gaps, state, 0, move) - self._gap(self.gaps, state, move - 1, move)
        return h + self.per_gap * change

    def counts_moves(self) -> bool:
        return self.is_heavy

    def moves_to_go(self, state: Words) -> float:
        return float(self._total(self.plain_gaps, state))

    def unpack(self, state: Words, values: Words) -> None:
        for at in range(len(values)):
            values[at] = byte_at(state, at)

    def _total(self, gaps: Bytes, state: Words) -> int:
        total = 0
        for at in range(self.size):
            total += self._gap(gaps, state, at, at + 1)
        return total

    def _gap(self, gaps: Bytes, state: Words, upper: int, lower: int) -> int:
        return gaps[256 * byte_at(state, upper) + byte_at(state, lower)]


_PLATE = 254


@functools.lru_cache(maxsize=16)
def _gap_table(goal: Board, is_heavy: bool, k: int) -> Array:
    """By a cake and what it lies on: 0 for no gap, else the lighter weight of the two.

    The `k` smallest cakes weigh nothing.
    """
    cakes, places = np.array([*goal, _PLATE]), np.arange(len(goal) + 1)
    sizes = cakes + 1 - min(goal)
    weights = (sizes if is_heavy else 1) * (sizes > k)
    gaps = (abs(places - places[:, None]) > 1) * np.minimum.outer(weights, weights)
    table = np.zeros((len(goal) + 1, 256), np.uint8)
    table[cakes[:-1, None], cakes] = gaps[:-1]
    return table


def _counted(problem: PancakeProblem, k: Any) -> Array:
    """From the smallest cake up: 1 if its gaps count."""
    return 1.0 * (np.arange(len(problem.goal)) >= k)


def _check_k(problem: PancakeProblem, k: Any) -> None:
    whole("heuristic.k", k)


HEURISTICS = {
    "gap": Heuristic(
        "neighbours that are not neighbours in the goal (Helmert 2010); GAP-k with heuristic.k",
        Properties.CONSISTENT,
        _counted,
        incompatibility=_check_k,
        parameters=parameters.declared(k=0),
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}


class PancakeProblem(Problem):
    """A heavy flip costs the larger of the two cakes at the ends of the part that is turned."""

    kind, heuristics, usual_heuristic = "pancake", HEURISTICS, "gap"
    cheapest_step = 1.0
    long_cycles = True
    adapt_heuristic = with_arrays

    def __init__(self, is_heavy: bool, goal: Board | None, start: Board) -> None:
        self.start, self.goal, self.unpacked_size = start, goal or tuple(sorted(start)), len(start)
        self.is_heavy, self.equal_costs, self.unit_steps = is_heavy, not is_heavy, not is_heavy
        if is_heavy:  # the larger of two cakes is at least 2, and on average this
            self.cheapest_step, self.typical_step = 2.0, 2 * (len(start) + 1) / 3

    def space(self, native: Any) -> Pancakes:
        counted = [] if native is None else native.tolist()
        return Pancakes(
            goal=self.encode(self.goal),
            size=len(self.goal),
            is_heavy=self.is_heavy,
            weight_offset=1 - min(self.goal),
            gaps=_gap_table(self.goal, self.is_heavy, counted.count(0)),
            plain_gaps=_gap_table(self.goal, False, 0),
            per_gap=max(counted, default=0.0),
        )

    def encode(self, state: Board) -> Array:
        return pack_bytes([*state, _PLATE])

    def decode(self, words: Array) -> Board:
        return tuple(words.tobytes()[: len(self.goal)])

    def show(self, state: Board) -> str:
        return boards.show(state)

    def exported(self) -> writing.Export:
        return writing.one_line(boards.show(self.start), boards.show(self.goal))

    def reversed(self) -> PancakeProblem:
        return PancakeProblem(self.is_heavy, self.start, self.goal)

    def reference(self) -> tuple[str, str]:
        return "astar" if self.is_heavy else "idastar", "gap"

    def space_size(self) -> float:
        return math.factorial(min(len(self.goal), 100))

    def same_goal_key(self) -> Any:
        return self.kind, self.is_heavy, self.goal


def load(options: dict[str, Any]) -> InstanceSet:
    """One stack, the stacks in a file, or seeded stacks."""
    checks.only_one_of(options, "start", "file")
    checks.only_with(options, "boards", "file")
    size = None if options["size"] is None else whole("problem.size", options["size"], 1, MAX_CAKES)
    goal = None
    if options["goal"] is not None:
        goal = boards.read_key(
            "problem.goal", functools.partial(_read, size, None), options["goal"]
        )
    is_heavy = one_of("problem.costs", options["costs"], ("unit", "heavy")) == "heavy"
    named: dict[str, Any] = {
        "goal": goal and boards.show(goal),
        "costs": "heavy" if is_heavy else None,
    }
    read = functools.partial(_read, size, goal)
    make = functools.partial(PancakeProblem, is_heavy, goal)
    if options["start"] is not None:
        start = boards.read_key("problem.start", read, options["start"])
        return InstanceSet("pancake", {"start": boards.show(start), **named}, make, [start])
    if options["file"] is not None:
        path = files.existing("problem.file", options["file"])
        found = board_files.read_file(path, read, options["boards"], goal is not None)
        named = {"file": instances.file_label(options["file"]), **named}
        named["boards"] = options["boards"] if found.goals else None
        tallest = max(range(len(found.boards)), key=lambda n: len(found.boards[n]))
        listed = InstanceSet("pancake", named, make, found.boards, found.ids, "", found.costs)
        listed.kinds, listed.readings = [tallest], [found.reading]
        if found.goals:
            listed.make = functools.partial(_between, is_heavy)
            listed.items = list(zip(found.boards, found.goals, strict=True))
            for start, end in listed.items:
                if sorted(start) != sorted(end):
                    stacks = f"{boards.show(start)} and its goal {boards.show(end)}"
                    raise InputError(f"{path}: {stacks} have different cakes")
        return listed
    seed = whole("problem.seed", options["seed"])
    goal = goal or tuple(range(1, 1 + (size or USUAL_SIZE)))
    named = {"size": len(goal), "seed": seed, **named}
    make = functools.partial(_shuffled, is_heavy, goal, seed)
    return InstanceSet("pancake", named, make, instances.numbers(options["count"]), generated=True)


def _between(is_heavy: bool, ends: tuple[Board, Board]) -> PancakeProblem:
    return PancakeProblem(is_heavy, ends[1], ends[0])


def _shuffled(is_heavy: bool, goal: Board, seed: int, number: int) -> PancakeProblem:
    start = tuple(instances.random_for(seed, number).sample(goal, len(goal)))
    return PancakeProblem(is_heavy, goal, start)


def _read(size: int | None, goal: Board | None, value: Any) -> Board:
    """Cakes are numbered from 0 or from 1."""
    stack, _ = boards.read_numbers(value)
    if not 1 <= len(stack) <= MAX_CAKES:
        raise InputError(f"a stack has from 1 to {MAX_CAKES} cakes, not {len(stack)}")
    if len(stack) != (wanted := len(goal) if goal else size or len(stack)):
        raise InputError(f"{boards.show(stack)} should have {wanted} cakes")
    boards.check_permutation(stack, min(1, *(goal or stack)))
    return stack
