"""Notices when runs of the user's code leave memory or processes behind in the searching process."""

import gc
import sys

import psutil

from searchlab.engine.runtime import machine, memory
from searchlab.engine.runtime.limits import MEGABYTE
from searchlab.sweep import children

KEPT_SHARE, LEAST_KEPT_MB = 0.25, 64  # of the memory limit: what all earlier runs may have kept


class LeakCheck:
    """Tells whether runs have left too much behind.

    Memory and processes that a run gains while it imports modules do not count, since a new process
    would gain them again.
    """

    def __init__(self, limit_mb: float | None) -> None:
        limit_mb = machine.machine_bytes() / MEGABYTE if limit_mb is None else limit_mb
        self._allowed_mb = max(KEPT_SHARE * limit_mb, LEAST_KEPT_MB)
        self._process, self._modules = psutil.Process(), len(sys.modules)
        self._from_set_up: set[psutil.Process] = set()
        self._set_up_mb = self._latest_mb = self._mb([])

    def search_starts(self) -> float:
        """Returns the memory of the child processes that are there already."""
        running = children.own()
        if len(sys.modules) > self._modules:
            self._from_set_up.update(running)
        return children.unique_mb(running)

    def has_leaked(self) -> bool:
        """Asked after each run. If so, the process must be replaced."""
        running = children.own()
        if not self._from_set_up.issuperset(running):
            return True
        mb = self._mb(running)
        if mb - self._set_up_mb > self._allowed_mb:  # it may be only garbage
            gc.collect()
            memory.free_spares()
            mb = self._mb(running)
        if len(sys.modules) > self._modules:
            self._set_up_mb += max(0, mb - self._latest_mb)
        self._latest_mb, self._modules = mb, len(sys.modules)
        return mb - self._set_up_mb > self._allowed_mb

    def _mb(self, running: list[psutil.Process]) -> float:
        return children.private_mb(self._process) + children.unique_mb(running)
