"""The limits of a search, and the ways in which it can end."""

import functools
import math
import os
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import psutil

from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.memory import Memory, MemoryLimitError

UNLIMITED = 2**62
MEGABYTE = 1 << 20
_process = functools.cache(psutil.Process)


class Status(StrEnum):
    """How a search ended."""

    SOLVED = "solved"
    UNSOLVABLE = "unsolvable"
    GAVE_UP = "gave_up"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    NODE_LIMIT = "node_limit"
    ERROR = "error"


class LimitReached(BaseException):
    """Unwinds an algorithm, compiled or not, past any `except Exception`."""

    def __init__(self, status: Status) -> None:
        self.status = status


@dataclass(frozen=True, slots=True)
class Limits:
    """What a search may use. None is no limit."""

    seconds: float | None = None
    memory_mb: float | None = None
    expanded: int | None = None


def refused_memory(given_bytes: int = 0) -> dict[str, Any]:
    """The columns of a run that the machine stopped.

    Its limit is what it was given and not what was planned, so a later sweep tries it again.
    """
    return {"status": Status.MEMORY_LIMIT, "limit_memory_mb": float(given_bytes // MEGABYTE)}


class Budget:
    """What one search may still spend. Its clock stands still during set-up."""

    def __init__(self, limits: Limits, interpreted: bool) -> None:
        self.max_expanded = UNLIMITED if limits.expanded is None else limits.expanded
        self.memory = Memory(math.inf if limits.memory_mb is None else limits.memory_mb * MEGABYTE)
        self._max_seconds = math.inf if limits.seconds is None else limits.seconds
        self.interpreted = interpreted
        self._resident_before = self._resident_checked = 0.0
        self._prepared = preparation.clock.seconds
        self.start()

    def start(self) -> None:
        """Set its clocks to 0."""
        self._stopped: tuple[float, float] | None = None
        self._cpu_began = time.process_time() - preparation.clock.cpu_seconds
        self._began = -preparation.clock.seconds + time.perf_counter()

    def stop(self) -> None:
        """From now on, its clocks stand still."""
        now = time.perf_counter()  # first, since a microsecond shows in a short search
        self._stopped = now - preparation.clock.seconds - self._began, self.cpu_seconds

    @property
    def seconds(self) -> float:
        """The time since the start, without set-up."""
        if self._stopped:
            return self._stopped[0]
        return time.perf_counter() - preparation.clock.seconds - self._began

    @property
    def cpu_seconds(self) -> float:
        """The processor's time, without set-up."""
        if self._stopped:
            return self._stopped[1]
        return max(time.process_time() - preparation.clock.cpu_seconds - self._cpu_began, 0.0)

    def spent(self) -> Status | None:
        """The limit on time or memory that has been reached, if any."""
        seconds = self.seconds
        if seconds >= self._max_seconds:
            return Status.TIME_LIMIT
        if self.interpreted and seconds > self._resident_checked + 0.002:
            # Python's objects show only in the size of the process.
            self._resident_checked, resident = seconds, _process(os.getpid()).memory_info().rss
            if self._prepared != preparation.clock.seconds:  # the compiler's memory is not counted
                self._prepared, self._resident_before = preparation.clock.seconds, 0
            self._resident_before = self._resident_before or resident
            self.memory.peak = max(self.memory.peak, int(resident - self._resident_before))
        return Status.MEMORY_LIMIT if self.memory.peak > self.memory.limit else None

    @property
    def peak_bytes(self) -> int | None:
        """The most memory used. None if Python code ran, as it may reuse what earlier runs freed."""
        return None if self.interpreted else self.memory.peak

    def out_of_memory(self, error: MemoryError) -> dict[str, Any]:
        """The columns of a search that `error` has ended."""
        if isinstance(error, MemoryLimitError):
            return {"status": Status.MEMORY_LIMIT}
        return refused_memory(self.memory.peak)
