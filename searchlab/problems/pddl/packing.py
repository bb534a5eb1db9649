"""Where each variable of a task lies in a state's words, and what its values are called."""

import re
from collections.abc import Iterable

import numpy as np

from searchlab.engine.compiling.structs import Array, Record, Vector, Words
from searchlab.problems.pddl.sas import Fact, SasTask

_BITS = 63  # in use in each word. The sign bit stays 0, so no state equals `NO_STATE`
_ATOM = re.compile(r"(Negated)?Atom ([^\s(]+)\((.*)\)")


class Field(Record):
    """The bits of one variable. Its values have consecutive rows in some table, from `first`."""

    word: int
    shift: int
    mask: int
    first: int

    def row_for(self, state: Words) -> int:
        """The row for the value that the variable has in `state`."""
        return self.first + (state[self.word] >> self.shift & self.mask)


class Fields(Vector[Field]):
    item = Field


class Packing:
    """The widest variables are placed first, each in the first word that has room."""

    def __init__(self, task: SasTask) -> None:
        self.sizes = [len(variable.values) for variable in task.variables]
        widths, used = [(size - 1).bit_length() for size in self.sizes], [0]
        self.places = [(0, 0, 0)] * len(widths)  # word, shift and mask
        first_with_room: dict[int, int] = {}  # by width, so that no full word is tried twice
        for variable in sorted(range(len(widths)), key=lambda n: -widths[n]):
            width = widths[variable]
            word = first_with_room.get(width, 0)
            while word < len(used) and used[word] + width > _BITS:
                word += 1
            if word == len(used):
                used.append(0)
            first_with_room[width] = word
            self.places[variable] = word, used[word], (1 << width) - 1
            used[word] += width
        self.words = len(used)

    def parts(self, facts: Iterable[Fact]) -> list[tuple[int, int, int]]:
        """For each word that the facts touch: its number, their mask and their bits."""
        found: dict[int, tuple[int, int, int]] = {}
        for variable, value in dict(facts).items():
            word, shift, mask = self.places[variable]
            _, masks, bits = found.get(word, (word, 0, 0))
            found[word] = word, masks | mask << shift, bits | value << shift
        return list(found.values())

    def packed(self, facts: Iterable[Fact]) -> tuple[Array, Array]:
        """The facts' masks and their bits, as whole states."""
        masks, bits = np.zeros((2, self.words), np.int64)
        for word, mask, value in self.parts(facts):
            masks[word], bits[word] = mask, value
        return masks, bits


class NamedStates:
    """Turns a state's words into the set of its facts' names, and back.

    A user's Python code does this for every node, so the words are treated as one long integer.
    """

    def __init__(self, task: SasTask, packing: Packing) -> None:
        self.names, self._bytes = fact_names(task), 8 * packing.words
        self._variables = [
            (names, 64 * word + shift, mask)
            for names, (word, shift, mask) in zip(self.names, packing.places, strict=True)
        ]
        self._without_facts = 0
        self._added: dict[str | None, tuple[int, int]] = {}  # what a fact adds to that, and where
        for names, shift, _ in self._variables:
            unnamed = names.index(None) if None in names else 0
            self._without_facts += unnamed << shift
            self._added |= {name: (value - unnamed, shift) for value, name in enumerate(names)}

    def encode(self, state: frozenset[str]) -> Array:
        """The words."""
        added = [value << shift for value, shift in map(self._added.__getitem__, state)]
        number = self._without_facts + sum(added)
        return np.frombuffer(bytearray(number.to_bytes(self._bytes, "little")), np.int64)

    def decode(self, words: Array) -> frozenset[str]:
        """The names."""
        number = int.from_bytes(words.tobytes(), "little")
        names = [names[number >> shift & mask] for names, shift, mask in self._variables]
        return frozenset(filter(None, names))


def fact_names(task: SasTask) -> list[list[str | None]]:
    """Each fact's name as PDDL writes it, by variable and value. No two are the same.

    A value that only says that atoms are false has no name, unless the goal asks for it.
    """
    names, taken, goal = [], set[str | None](), set(task.goal)
    for number, variable in enumerate(task.variables):
        taken.discard(None)
        own: list[str | None] = []
        for value, text in enumerate(variable.values):
            name: str | None = f"({variable.name} {text})"
            if atom := _ATOM.fullmatch(text):
                name = f"({' '.join([atom[2], *atom[3].replace(',', ' ').split()])})"
                name = f"(not {name})" if atom[1] else name
            if text.startswith(("NegatedAtom ", "<none")) and (number, value) not in goal:
                name = None
            own.append(f"{number}={value}" if name in taken else name)
            taken.add(own[-1])
        names.append(own)
    return names
