"""The processes that the user's code starts, and the memory and time of processes."""

import contextlib
import ctypes
import math
import os
import signal
import sys
from collections.abc import Iterable

import psutil

# A search stops by itself at its limits. These margins are for one that cannot.
GRACE_SECONDS, GRACE_SHARE, GRACE_MB = 2.0, 0.1, 128


def with_grace(seconds: float | None) -> float:
    """After how long a search with this time limit is killed."""
    return math.inf if seconds is None else seconds * (1 + GRACE_SHARE) + GRACE_SECONDS


def of(process: psutil.Process) -> list[psutil.Process]:
    """Its children, their children and so on. This is slow: it lists the machine's processes."""
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def own() -> list[psutil.Process]:
    """The descendants of this process that still run. This is quick if there are none."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return []
    return of(psutil.Process())


def kill_marked(variable: str, value: str) -> None:
    """Kill the processes with this in their environment. That finds orphaned children too."""

    def is_marked(process: psutil.Process) -> bool:
        return (process.info["environ"] or {}).get(variable) == value

    while left := list(filter(is_marked, psutil.process_iter(["environ"]))):
        kill(left)


def kill(processes: Iterable[psutil.Process]) -> None:
    """Kill the processes, apart from those that have ended already."""
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def end_with(parent: int) -> None:
    """Have this process end when its parent does, even from inside an endless loop.

    Elsewhere than on Linux, Ray ends the process group.
    """
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    if os.getppid() != parent:
        sys.exit()


def unique_mb(processes: Iterable[psutil.Process]) -> float:
    """Their memory, without the pages that a forked child still shares with its parent."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().uss
    return total / 2**20


def private_mb(process: psutil.Process) -> float:
    """Its memory, without mapped files. This is quick."""
    try:
        memory = process.memory_info()
    except psutil.Error:
        return 0
    return float(memory.rss - getattr(memory, "shared", 0)) / 2**20
