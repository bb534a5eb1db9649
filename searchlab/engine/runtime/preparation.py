"""Set-up work (compiling, building tables), which is timed apart from the search and announced."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

# Told what is being prepared and what share of it is done; told None when it is over.
Listener = Callable[[str | None, float | None], None]


class _Clock(threading.local):
    seconds = cpu_seconds = 0.0
    activity: str | None = None
    listener: Listener | None = None


clock = _Clock()


def cache_folder() -> Path:
    """Where machine code and tables are kept: SEARCHLAB_CACHE, or the user's cache folder."""
    return Path(os.environ.get("SEARCHLAB_CACHE") or platformdirs.user_cache_dir("searchlab"))


@contextmanager
def preparing(activity: str) -> Iterator[None]:
    """Count the time inside as set-up, not as search."""
    outer, before, began = clock.activity, clock.seconds, time.perf_counter()
    clock.activity, cpu_offset = activity, clock.cpu_seconds - time.process_time()
    report()
    try:
        yield
    finally:
        clock.activity, clock.seconds = outer, before + time.perf_counter() - began
        clock.cpu_seconds = cpu_offset + time.process_time()
        report()


def report(share_done: float | None = None) -> None:
    """Tell the listener what is being prepared, and what share of it is done if that is known."""
    if clock.listener:
        clock.listener(clock.activity, share_done)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's reports of set-up to `listener`."""
    outer, clock.listener = clock.listener, listener
    try:
        yield
    finally:
        clock.listener = outer
