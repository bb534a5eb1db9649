"""The Towers of Hanoi. A state has a letter for each disc, the smallest first, which names its peg."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.mark import compiled
from searchlab.engine.compiling.structs import Array, Numbers, Shorts, Words
from searchlab.engine.estimator import Term
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.preparation import preparing
from searchlab.engine.space import NO_STATE, Space
from searchlab.errors import InputError, whole
from searchlab.problems import instances
from searchlab.problems.formats import writing
from searchlab.problems.instances import InstanceSet
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic
from searchlab.problems.python.compiled.built_in import BuiltIn
from searchlab.problems.python.compiled.problem import CompiledProblem
from searchlab.usercode import parameters

PEGS, USUAL_SIZE = "ABCDEFGH", 10
_STATE_BITS, _USUAL_PATTERN_BITS, _MOST_PATTERN_BITS = 62, 16, 24
_UNSEEN = 2**16 - 1
_DIGITS = str.maketrans(PEGS, "01234567")


@compiled
class Towers:
    """A state is a number with `bits` bits for each disc's peg, the smallest disc lowest.

    So every size shares one piece of machine code, and a pattern's index is a run of bits.
    """

    values = 2**_STATE_BITS

    def __init__(self, pegs: int, start: str, goal: str, patterns: tuple[Array, ...] = ()) -> None:
        self.pegs, self.bits, self.size = pegs, _bits(pegs), len(start)
        self.start, self.goal = _number(start, self.bits), _number(goal, self.bits)
        self.patterns = np.concatenate([np.zeros(0, np.uint16), *patterns])
        self.widths = np.array([_bits(len(table)) for table in patterns], np.int64)

    def peg_of(self, state: int, disc: int) -> int:
        return state >> self.bits * disc & (1 << self.bits) - 1

    def is_goal(self, state: int) -> bool:
        return state == self.goal

    def successors(self, state: int) -> Iterator[tuple[tuple[int, int], int, int]]:
        covered = 0  # a bit for each peg that holds a smaller disc
        for disc in range(self.size):
            peg = self.peg_of(state, disc)
            if not covered >> peg & 1:
                covered |= 1 << peg
                for other in range(self.pegs):
                    if not covered >> other & 1:
                        yield (peg, other), state ^ (peg ^ other) << self.bits * disc, 1

    def heuristic(self, state: int) -> int:
        """The tables lie end to end, that of the smallest discs first."""
        total = first = 0
        for width in self.widths:
            total += self.patterns[first + (state & (1 << width) - 1)]
            first, state = first + (1 << width), state >> width
        return total


def _bits(choices: int) -> int:
    return (choices - 1).bit_length()


def _number(letters: str, bits: int) -> int:
    return int(letters[::-1].translate(_DIGITS), 1 << bits)


def _group_size(problem: HanoiProblem, discs: Any) -> int:
    bits = _bits(problem.pegs)
    if discs is None:
        return _USUAL_PATTERN_BITS // bits
    return whole("heuristic.discs", discs, 1, _MOST_PATTERN_BITS // bits)


def _check_discs(problem: HanoiProblem, discs: Any) -> None:
    _group_size(problem, discs)


def _patterns(problem: HanoiProblem, discs: Any) -> Term:
    """The largest discs make the first full group, and the smallest take what is left over."""
    pegs, goal, most = problem.pegs, problem.goal, _group_size(problem, discs)
    groups = [goal[max(0, end - most) : end] for end in range(len(goal), 0, -most)]
    tables = tuple(_pattern_table(pegs, group) for group in reversed(groups))
    return CompiledProblem(Towers(pegs, problem.start, goal, tables)).own()


@functools.lru_cache(maxsize=8)
def _pattern_table(pegs: int, goal: str) -> Array:
    """Each state's distance from `goal`, in a puzzle with just those discs."""
    with preparing("building pattern databases"):
        problem = HanoiProblem(pegs, goal, goal)
        table = np.full(1 << _bits(pegs) * len(goal), _UNSEEN, np.uint16)
        queue = np.empty(pegs ** len(goal), np.uint32)
        queue[0] = problem.encode(goal)[0]
        rows = np.full(3, NO_STATE, np.int64)
        _fill(problem.space(None), Shorts.of(table), Numbers.of(queue), Words.of(rows))
    return table


@kernel
def _fill(space: Space, table: Shorts, queue: Numbers, rows: Words) -> None:
    """Breadth-first search from `queue[0]`. A state is its own index in `table`."""
    state, child, no_parent = space.row(rows, 0), space.row(rows, 1), space.row(rows, 2)
    table[queue[0]], end = 0, 1
    for at in range(len(queue)):
        state[0] = queue[at]
        options, count = space.applicable(state, no_parent)
        for n in range(count):
            space.apply(state, space.nth_move(options, n), child)
            if table[child[0]] == _UNSEEN:
                table[child[0]], queue[end] = table[state[0]] + 1, child[0]
                end += 1


HEURISTICS = {
    "pdb": Heuristic(
        "additive pattern databases, each for up to heuristic.discs discs",
        Properties.CONSISTENT,
        term=_patterns,
        incompatibility=_check_discs,
        parameters=parameters.declared(discs=None),
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}


class HanoiProblem(BuiltIn):
    """An action names two pegs: `AC` moves the top disc of A to C."""

    kind, heuristics, usual_heuristic = "hanoi", HEURISTICS, "pdb"
    cheapest_step = 1.0
    equal_costs = unit_steps = True

    def __init__(self, pegs: int, goal: str, start: str) -> None:
        self.pegs, self.start, self.goal = pegs, start, goal
        self._bits, self._mask = _bits(pegs), (1 << _bits(pegs)) - 1

    def rules(self) -> Towers:
        return Towers(self.pegs, self.start, self.goal)

    def encode(self, state: str) -> Array:
        return np.array([_number(state, self._bits)], np.int64)

    def decode(self, words: Array) -> str:
        number, mask, bits = words.item(), self._mask, self._bits
        return "".join([PEGS[number >> at & mask] for at in range(0, bits * len(self.goal), bits)])

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[str]:
        names, mask, bits = [], self._mask, self._bits
        for tail, head in zip(tails[:, 0].tolist(), heads[:, 0].tolist(), strict=True):
            at = ((tail ^ head).bit_length() - 1) // bits * bits  # the disc that has moved
            names.append(PEGS[tail >> at & mask] + PEGS[head >> at & mask])
        return names

    def towers(self, state: str) -> list[list[int]]:
        """The discs on each peg, from the bottom up. The smallest is 1."""
        discs = range(len(state), 0, -1)
        return [[disc for disc in discs if state[disc - 1] == peg] for peg in PEGS[: self.pegs]]

    def show(self, state: str) -> str:
        return " | ".join(" ".join(map(str, discs)) or "-" for discs in self.towers(state))

    def exported(self) -> writing.Export:
        return writing.one_line(self.start, self.goal)

    def reversed(self) -> HanoiProblem:
        return HanoiProblem(self.pegs, self.start, self.goal)

    def reference(self) -> tuple[str, str]:
        return "astar", "pdb"

    def space_size(self) -> float:
        return float(self.pegs ** len(self.goal))

    def same_goal_key(self) -> Any:
        return self.kind, self.pegs, self.goal


def load(options: dict[str, Any]) -> InstanceSet:
    """One instance, or seeded ones with `problem.start=random`."""
    pegs = whole("problem.pegs", options["pegs"], 3, len(PEGS))
    most, is_random = _STATE_BITS // _bits(pegs), options["start"] == "random"
    start = None if is_random else _read("problem.start", options["start"], pegs, most)
    goal = _read("problem.goal", options["goal"], pegs, most)
    size = len(start or goal or "") or USUAL_SIZE
    if options["size"] is not None:
        size = whole("problem.size", options["size"], 1, most)
    for key, state in (("start", start), ("goal", goal)):
        if state and len(state) != size:
            raise InputError(
                f"problem.{key}: {state} should have {size} letters, one for each disc"
            )
    first, last = PEGS[0] * size, PEGS[pegs - 1] * size
    start, goal = start or first, goal or last
    named = {
        "size": size,
        "pegs": pegs,
        "start": None if start == first else start,
        "goal": None if goal == last else goal,
    }
    if is_random:
        seed, numbers = whole("problem.seed", options["seed"]), instances.numbers(options["count"])
        named |= {"start": "random", "seed": seed}
        make = functools.partial(_random, pegs, goal, seed)
        return InstanceSet("hanoi", named, make, numbers, generated=True)
    if options["count"] is not None and whole("problem.count", options["count"], 1) > 1:
        raise InputError("problem.count needs problem.start=random, as there is only one start")
    # With more pegs, Frame and Stewart's number has not been proved to be the least.
    is_known = pegs <= 4 and len(set(start)) == len(set(goal)) == 1 and start != goal
    proved = [_frame_stewart(size, pegs)] if is_known else None
    make = functools.partial(HanoiProblem, pegs, goal)
    return InstanceSet("hanoi", named, make, [start], proved=proved)


@functools.cache
def _frame_stewart(size: int, pegs: int) -> int:
    """The moves that it takes to put some discs aside, move the rest, and put the first on top."""
    if pegs == 3 or size == 1:
        return (1 << size) - 1
    return min(
        2 * _frame_stewart(aside, pegs) + _frame_stewart(size - aside, pegs - 1)
        for aside in range(1, size)
    )


def _random(pegs: int, goal: str, seed: int, number: int) -> HanoiProblem:
    start = "".join(instances.random_for(seed, number).choices(PEGS[:pegs], k=len(goal)))
    return HanoiProblem(pegs, goal, start)


def _read(key: str, value: Any, pegs: int, most: int) -> str | None:
    if value is None:
        return None
    letters = "".join(str(value).upper().split())
    if not (1 <= len(letters) <= most and set(letters) <= set(PEGS[:pegs])):
        raise InputError(
            f"{key} must have a letter from A to {PEGS[pegs - 1]} for each of 1 to {most} discs, "
            f"as in AABC, not {str(value)[:100]!r}"
        )
    return letters
