"""A copy of this process, for code that must not affect any other: a student's file.

A fork starts in milliseconds, and has the problem and the compiled kernels already.
"""

import contextlib
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import Connection
from typing import Any

import psutil

from searchlab.engine.compiling import cache
from searchlab.rows import measures
from searchlab.sweep.planning import trial
from searchlab.sweep.planning.trial import Failed, Stopped, Trial

MAX_PRINTED_MB = 50  # in one call

_function: Callable[..., Any]  # in a fork, what it was made for


class Fork(Trial):
    """A forked process that calls `function`, which need not pickle. What that prints is not shown."""

    def __init__(
        self, function: Callable[..., Any], environment: Mapping[str, str] | None = None
    ) -> None:
        self._function = function
        cache.kernel_folder()  # it imports Numba, which otherwise every fork would have to
        super().__init__(environment or {})

    def call(self, seconds: float | None, *args: Any) -> Any:
        """What `function(*args)` gives there. Raises `Failed` with the whole error if it does not."""
        (self.scratch / "output").write_bytes(b"")
        try:
            (answer,) = self.stream(seconds, _call, *args)
            self._check()
        except Stopped as stop:
            raise Failed(f"the code {stop}") from None
        return answer

    def _start(
        self, connection: Connection, stack: int, environment: Mapping[str, str]
    ) -> psutil.Process:
        global _function
        parent = os.getpid()
        # The other threads only wait, draw or write results, and the fork does none of that.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            pid = os.fork()
        if pid:
            return psutil.Process(pid)
        try:
            os.setsid()
            gc.freeze()  # the parent's garbage may own files
            os.environ.update(environment)
            self._redirect_streams()
            _function = self._function
            trial.answer(connection, stack, parent)
        finally:
            os._exit(1)

    def _redirect_streams(self) -> None:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        output = os.open(self.scratch / "output", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.dup2(output, 1)
        os.dup2(output, 2)
        # They are kept, or else what the parent has not yet written would be written twice.
        self._parents_streams = sys.stdin, sys.stdout, sys.stderr
        sys.stdin = os.fdopen(0, closefd=False)
        sys.stdout = sys.stderr = os.fdopen(output, "w", errors="replace")

    def _check(self) -> None:
        if (self.scratch / "output").stat().st_size > MAX_PRINTED_MB << 20:
            raise Stopped(f"printed more than {MAX_PRINTED_MB} MB{self._interrupt()}")

    def _ending(self) -> str:
        with contextlib.suppress(psutil.TimeoutExpired, ValueError):
            if (code := self._process.wait(1)) is not None:
                return (
                    f"crashed with {signal.Signals(-code).name}"
                    if code < 0
                    else f"exited with status {int(code)}"
                )
        return super()._ending()


def _call(*args: Any) -> Iterator[Any]:
    try:
        answer = _function(*args)
    except BaseException as error:
        raise Failed(measures.failure(error)["error"]) from None
    yield answer
