"""Interrupts a call of the user's code that does not return.

It looks at the stack ten times a second, so the calls themselves cost no more than before.
"""

import ctypes
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType, TracebackType
from typing import Any

import psutil

from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.limits import MEGABYTE, Limits

SHARE_OF_SECONDS, LEAST_SECONDS, LEAST_MB = 0.1, 2.0, 128  # what one call may take
_TICK_SECONDS = 0.1
_UNWINDING_SECONDS = 0.5  # for one interrupt to arrive, before there may be another
_REMEMBERED_CALLS = 16  # a generator takes turns with other calls, such as its states' __hash__
# The modules that call the user's code.
_CALLERS = (
    "searchlab.problems.python",
    "searchlab.problems.heuristics",
    "searchlab.engine.foreign",
)
_SIGNAL = signal.SIGVTALRM  # SIGALRM stays free for whoever calls the audit


class _Interrupt(BaseException):
    """Unwinds the user's code, past any `except Exception`."""


class Watchdog:
    """While it is `running`, a call that takes too much time or memory raises TimeoutError."""

    def __init__(self, limits: Limits) -> None:
        seconds = math.inf if limits.seconds is None else limits.seconds
        self._max_seconds = max(SHARE_OF_SECONDS * seconds, LEAST_SECONDS)
        self._max_mb = math.inf if limits.memory_mb is None else max(limits.memory_mb, LEAST_MB)
        self._first_seen: dict[Hashable, tuple[float, float]] = {}  # by call: the time and memory
        self._current_call: Callable[[], Hashable] | None = None
        self._reason, self._lost_seconds, self._interrupted_at = "", 0.0, -math.inf
        self._is_looking = self._is_interrupting = False
        self._process, self._thread = psutil.Process(), threading.current_thread()
        self._tracer, self._stopped = sys.gettrace(), threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """To be used once, in the thread that made it."""
        with self.calling(), ExitStack() as stack:
            if self._thread is threading.main_thread():
                stack.enter_context(_cpu_timer(self._on_signal))
            ticker = threading.Thread(target=self._tick, daemon=True)
            ticker.start()
            stack.callback(ticker.join)
            stack.callback(self._stopped.set)
            yield

    @contextmanager
    def calling(self, current_call: Callable[[], Hashable] | None = None) -> Iterator[None]:
        """The TimeoutError comes out of this block, and the time that was lost counts as set-up.

        Compiled code does not show on the stack. So `current_call` may tell which call is under way.
        """
        self._current_call = current_call
        try:
            yield
            if self._is_interrupting:  # the user's code has swallowed it
                raise _Interrupt
        except _Interrupt as interrupt:
            self._is_interrupting = False
            sys.settrace(self._tracer)
            preparation.clock.seconds += self._lost_seconds
            users_part = _before_this_module(interrupt.__traceback__)
            raise TimeoutError(self._reason).with_traceback(users_part) from None
        finally:
            self._current_call = None

    def _tick(self) -> None:
        """The CPU timer misses a call that sleeps or waits, and only the main thread gets signals."""
        thread = self._thread.ident or 0
        while not self._stopped.wait(_TICK_SECONDS):
            if self._thread is threading.main_thread():
                signal.pthread_kill(thread, _SIGNAL)
            elif self._is_overdue(sys._current_frames()[thread]):
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(thread), ctypes.py_object(_Interrupt))

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if not frame or self._is_looking:  # one timer's signal can interrupt the other's handler
            return
        try:
            self._is_looking = True
            if self._is_overdue(frame):
                # A bare `except:` would swallow the interrupt, so the next line raises it again.
                for users in _users_frames(frame):
                    users.f_trace = _interrupt_at_next_line
                sys.settrace(lambda *event: None)
                raise _Interrupt
        finally:
            self._is_looking = False

    def _is_overdue(self, frame: FrameType) -> bool:
        call: Hashable = next(iter(_users_frames(frame)), None)
        if (current_call := self._current_call) and not _is_compiling(frame):
            call = current_call()
        if call is None:
            return False
        now, mb = time.monotonic(), self._process.memory_info().rss / MEGABYTE
        began, mb_before = self._first_seen[call] = self._first_seen.pop(call, (now, mb))
        if len(self._first_seen) > _REMEMBERED_CALLS:
            del self._first_seen[next(iter(self._first_seen))]
        if began <= self._interrupted_at < now < self._interrupted_at + _UNWINDING_SECONDS:
            return False
        if now - began > self._max_seconds:
            taken, key = f"{self._max_seconds:g} s", "seconds"
        elif mb - mb_before > self._max_mb:
            taken, key = f"{self._max_mb:g} MB", "memory_mb"
        else:
            return False
        self._reason = (
            f"one call took more than {taken} and did not return. "
            f"If it is not endless, raise limits.{key}"
        )
        self._lost_seconds, self._interrupted_at = now - began + _TICK_SECONDS, now
        self._is_interrupting = True
        return True


@contextmanager
def _cpu_timer(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """Calls `handler` regularly, even while compiled code keeps other threads from running."""
    handler_before = signal.signal(_SIGNAL, handler)
    timer_before = signal.setitimer(signal.ITIMER_VIRTUAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(_SIGNAL, signal.SIG_IGN)  # this discards a signal that is still on its way
        signal.signal(_SIGNAL, handler_before or signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer_before)


def _users_frames(innermost: FrameType) -> list[FrameType]:
    """The outermost call of the user's code and the calls inside it, without searchlab's own."""
    frames: list[FrameType] = []
    for frame, _ in reversed(list(traceback.walk_stack(innermost))):
        is_inside = frames or (frame.f_back and _module(frame.f_back).startswith(_CALLERS))
        if is_inside and not _module(frame).startswith("searchlab."):
            frames.append(frame)
    return frames


def _is_compiling(innermost: FrameType) -> bool:
    modules = (_module(frame) for frame, _ in traceback.walk_stack(innermost))
    return "searchlab.engine.compiling.cache" in modules


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _interrupt_at_next_line(frame: FrameType, event: str, argument: Any) -> Any:
    if event == "line":
        raise _Interrupt
    return _interrupt_at_next_line


def _before_this_module(first: TracebackType | None) -> TracebackType | None:
    """The traceback, cut off where it enters the watchdog's handlers."""
    entry = first
    while entry and entry.tb_next:
        if _module(entry.tb_next.tb_frame) == __name__:
            entry.tb_next = None
        entry = entry.tb_next
    return first
