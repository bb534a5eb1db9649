"""A named set of instances, each made only when it is asked for."""

import hashlib
import json
import os
import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from searchlab.engine.runtime.limits import Limits
from searchlab.errors import InputError, unknown, whole
from searchlab.problems.problem import Problem

MAX_INSTANCES = 10_000_000
USUAL_COUNT = 10


@dataclass
class InstanceSet:
    """The instances of one problem. Each is a small item, from which `make` builds a `Problem`."""

    name: str
    options: dict[str, Any]  # all that changes an instance; None where it is the usual
    make: Callable[..., Problem]  # from an item. It is sent to workers, so it must pickle
    items: Sequence[Any]
    ids: Sequence[str] | None = None  # None: 1, 2, …
    content: str = ""  # a digest of what the instances share, such as a map
    published: Sequence[float | None] | None = None  # costs that the user's file claims
    proved: Sequence[int] | None = None  # optimal lengths that searchlab vouches for, at unit cost
    generated: bool = False
    shortened: bool = False  # to its first `problem.count`
    kinds: Sequence[int] = field(default=(0,))  # the indices of the samples
    stand_in: Problem | None = None  # the sample, where an instance is slow to make
    readings: Sequence[str] = ()  # for each file, a line that says how it was read
    digests: Mapping[str, str] | None = None  # by id, of the instances that the user's code made
    limits: Limits | None = None  # where a program makes an instance; `make` then gets them too

    def __len__(self) -> int:
        return len(self.items)

    def problem(self, index: int) -> Problem:
        item = self.items[index]
        return self.make(item, self.limits) if self.limits else self.make(item)

    def limit_making(self, seconds: float | None, memory_mb: float | None) -> None:
        """Hold a program that makes the instances, if there is one, to these limits."""
        self.limits = self.limits and Limits(seconds, memory_mb)

    def samples(self) -> list[Problem]:
        """One instance of each size or shape, to tell which algorithms and heuristics fit."""
        return [self.stand_in] if self.stand_in else [self.problem(index) for index in self.kinds]

    def id(self, index: int) -> str:
        return str(index + 1) if self.ids is None else self.ids[index]

    def fingerprint(self, index: int) -> str:
        claim = self.published[index] if self.published else None
        made = self.digests[self.id(index)] if self.digests else ""
        return f"{self.content} {self.items[index]!r} {claim}{made}"

    @cached_property
    def options_json(self) -> str:
        given = {key: value for key, value in self.options.items() if value is not None}
        return json.dumps(given, ensure_ascii=False, default=str)

    @cached_property
    def label(self) -> str:
        """The set's name for the user, such as `tiles 3x3 seed=0`. Different sets differ in it."""
        words = [
            str(value) if key in ("size", "file", "target") else f"{key}={value}"
            for key, value in self.options.items()
            if value is not None
        ]
        return " ".join([self.name, *words])

    def select(self, wanted: object) -> Sequence[int]:
        """The indices for ids and ranges such as `1-20,79`; all of them for None."""
        if wanted is None or wanted == "all":
            return range(len(self))
        parts = wanted if isinstance(wanted, list) else str(wanted).split(",")
        if not parts:
            raise InputError("instances is empty")
        return sorted({index for part in parts for index in self._indices(str(part).strip())})

    def only(self, wanted: object) -> int:
        """The index of the one instance to solve. Of generated ones, the first will do."""
        indices = self.select(wanted)
        if len(indices) > 1 and not (wanted is None and self.generated):
            raise InputError(
                f"solve takes one instance, and {self.label} gives {len(indices):,}: "
                f"choose one, as in instances={self.id(indices[0])} (from Python, instance=)"
            )
        return indices[0]

    def _indices(self, part: str) -> Iterator[int]:
        span = re.fullmatch(r"([0-9]{1,18}) *[-–] *([0-9]{1,18})", part)
        if not span or self.index(part) is not None:
            names: Any = [part]
        elif not (names := range(int(span[1]), int(span[2]) + 1)):
            raise InputError(f"instances: the range {part} is empty")
        for name in map(str, names):
            if (index := self.index(name)) is not None:
                yield index
            elif self.ids:
                raise unknown(f"instance of {self.label}:", name, self.ids[:10_000])
            else:
                more = " (problem.count makes more)" if self.generated else ""
                raise InputError(f"instances: {self.label} has 1-{len(self)}, not {name!r}{more}")

    def index(self, name: str) -> int | None:
        if self.ids is not None:
            return self._index_by_id.get(name)
        is_number = re.fullmatch(r"[0-9]{1,18}", name)
        return int(name) - 1 if is_number and 1 <= int(name) <= len(self) else None

    @cached_property
    def _index_by_id(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.ids or ())}


def file_label(name: object) -> str | None:
    """One spelling for each file: from the working folder if it lies below it."""
    if name is None:
        return None
    return _from_folder(os.getcwd(), os.path.expanduser(str(name)))


@lru_cache(maxsize=16)
def _from_folder(folder: str, path: str) -> str:
    return os.path.abspath(os.path.join(folder, path)).removeprefix(os.path.join(folder, ""))


def digest(*parts: Any) -> str:
    """A hash of arrays, and of any values whose repr shows all their content."""
    hasher = hashlib.sha1()
    for part in parts:
        hasher.update(part.tobytes() if hasattr(part, "tobytes") else repr(part).encode())
    return hasher.hexdigest()


def numbers(count: object) -> range:
    """The items of a generated set."""
    return range(
        1, 1 + whole("problem.count", USUAL_COUNT if count is None else count, 1, MAX_INSTANCES)
    )


def random_for(seed: int, number: int) -> random.Random:
    """An instance depends on its own number, so a larger count only adds instances."""
    return random.Random(f"{seed} {number}")
