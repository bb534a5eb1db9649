"""How a state, which is an integer or a tuple of them, lies in words."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.errors import InputError

MAX_LENGTH = 500  # the compiler's time grows quickly with it
LARGEST = 2**63 - 1  # an entry that fills its word is XORed with this, so that -1 is not NO_STATE


@dataclass(frozen=True)
class Packing:
    """The layout of the states of one compiled problem."""

    length: int | None  # None if a state is an integer
    values: int | None  # if given, every entry is in range(values)

    @staticmethod
    def of(user: Any) -> Packing:
        """For states like `user.start`."""
        name, start, values = type(user).__name__, user.start, getattr(user, "values", None)
        if values is not None and not (isinstance(values, Integral) and 0 < int(values) <= LARGEST):
            raise InputError(
                f"{name}.values must be a positive integer, so that every entry of a state is in "
                f"range(values), not {values!r}"
            )
        length = len(start) if type(start) is tuple else None
        if length is not None and not 0 < length <= MAX_LENGTH:
            raise InputError(
                f"a compiled problem's state has 1 to {MAX_LENGTH} entries, "
                f"but {name}'s start has {length}"
            )
        return Packing(length, None if values is None else int(values))

    @property
    def form(self) -> str:
        """What a state must be, as text for a message."""
        return f"a tuple of {self.length} integers" if self.length else "an integer"

    @property
    def allowed(self) -> range:
        """What an entry may be."""
        return range(self.values) if self.values else range(-LARGEST, LARGEST + 1)

    @cached_property
    def bits(self) -> int:
        """The number of bits of an entry."""
        return max(1, (self.values - 1).bit_length()) if self.values else 64

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        """Each entry's word, and its lowest bit there."""
        places = (divmod(n, 64 // self.bits) for n in range(self.length or 1))
        return [(word, place * self.bits) for word, place in places]

    @cached_property
    def words(self) -> int:
        """The number of words of a state. There is always a spare bit, so that it cannot be NO_STATE."""
        used = self.places[-1][0] + 1
        return used + (self.values == 1 << self.bits and len(self.places) * self.bits == 64 * used)

    def fault(self, state: Any) -> str | None:
        """Why `state` cannot be stored; None if it can."""
        entries = state if self.length else (state,)
        has_length = type(entries) is tuple and len(entries) == len(self.places)
        if not (has_length and all(isinstance(e, Integral | np.bool_) for e in entries)):
            return f"every state of this compiled problem must be {self.form}"
        if outside := [entry for entry in map(int, entries) if entry not in self.allowed]:
            limit = f"range(values), as values is {self.values}" if self.values else "64 bits"
            return f"{outside[0]} does not fit in {limit}"
        return None

    def encode(self, state: Any) -> Array:
        """A state with no `fault`, as words."""
        words = [0] * self.words
        for entry, (word, bit) in zip(state if self.length else (state,), self.places, strict=True):
            words[word] |= int(entry) << bit if self.values else (int(entry) ^ LARGEST) % 2**64
        return np.array(words, np.uint64).view(np.int64)

    def decode(self, row: Array) -> Any:
        """The state that `encode` turned into these words."""
        words, mask = row.tolist(), (1 << self.bits) - 1
        entries = [
            words[word] >> bit & mask if self.values else words[word] ^ LARGEST
            for word, bit in self.places
        ]
        return tuple(entries) if self.length else entries[0]
