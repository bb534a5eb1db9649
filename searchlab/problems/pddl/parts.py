"""Conditions and effects on packed states, a word at a time."""

import itertools
from collections.abc import Iterable

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import one_at_a_time
from searchlab.engine.compiling.structs import Record, Vector, Words
from searchlab.problems.pddl.packing import Packing
from searchlab.problems.pddl.sas import Effect

Row = tuple[int, int, int, int, int]  # the fields of a `Part`


class Part(Record):
    """Facts that lie in one word. As an effect, it needs the parts from `first` to `end` to hold."""

    word: int
    mask: int
    bits: int
    first: int
    end: int


class Parts(Vector[Part]):
    item = Part


def effect_rows(effects: Iterable[Effect], packing: Packing, table: list[Row]) -> list[Row]:
    """The parts for `effects`. The parts for their conditions are appended to `table`.

    Consecutive effects with the same conditions share one part for each word.
    """
    rows: list[Row] = []
    for conditions, group in itertools.groupby(effects, lambda effect: effect.conditions):
        first = len(table)
        table += [(*part, 0, 0) for part in packing.parts(conditions)]
        changes = packing.parts(effect.fact for effect in group)
        rows += [(*change, first, len(table)) for change in changes]
    return rows


@inline
def hold(parts: Parts, first: int, end: int, state: Words) -> bool:
    """Whether the facts of these parts are all true."""
    wrong = 0
    for n in range(first, end):
        part = parts[one_at_a_time(n)]
        wrong |= state[part.word] & part.mask ^ part.bits
    return wrong == 0


@inline
def fire(parts: Parts, n: int, state: Words, target: Words) -> bool:
    """Apply an effect to `target` if its conditions hold in `state`. True if that changed it."""
    effect = parts[n]
    change = target[effect.word] & effect.mask ^ effect.bits
    change &= -hold(parts, effect.first, effect.end, state)
    target[effect.word] ^= change
    return change != 0
