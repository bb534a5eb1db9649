"""A process in which the driver tries the user's code first, because there it can be stopped."""

import contextlib
import faulthandler
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, Self

import psutil

from searchlab import usercode
from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.machine import machine_bytes
from searchlab.programs import process
from searchlab.sweep.children import end_with

POLL_SECONDS = 0.05
MAX_PREPARING_SECONDS = 120.0  # of compiling and building tables, which is timed apart
MAX_MEMORY_SHARE = 0.6  # of the machine's
_ITEM, _PREPARING, _ALLOWED, _DONE, _FAILED = range(5)

_driver: Connection  # in a trial process


class Failed(Exception):
    """The function raised an exception."""


class Stopped(Exception):
    """The process crashed or had to be killed. The message completes "the code …"."""


class OutOfTime(Stopped):
    """It was killed for taking too long."""


class Trial:
    """A child process that runs the user's code, and is killed if that hangs or fills the memory.

    `environment` is added to the driver's. With `hash_seed` 0, strings hash as in a worker.
    """

    def __init__(self, environment: Mapping[str, str], hash_seed: int = 0) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="searchlab-", dir=process.scratch)
        self.scratch = Path(self._folder.name)
        self._connection, its_end = Pipe()
        self._hash_seed = hash_seed
        with its_end, open(self.scratch / "stack", "wb") as stack:
            self._process = self._start(its_end, stack.fileno(), environment)

    def _start(
        self, connection: Connection, stack: int, environment: Mapping[str, str]
    ) -> psutil.Process:
        program = f"from {__name__} import serve; serve({connection.fileno()}, {os.getpid()})"
        return psutil.Popen(
            [sys.executable, "-P", "-c", program, str(stack)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[connection.fileno(), stack],
            env={**os.environ, **environment, "PYTHONHASHSEED": str(self._hash_seed)},
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the process, and remove its files."""
        self.kill()
        self._connection.close()
        self._folder.cleanup()

    def stream(
        self, seconds: float | None, function: Callable[..., Iterator[Any]], *args: Any
    ) -> Iterator[Any]:
        """What `function(*args)` yields there. It may take `seconds` for each item."""
        try:
            self._connection.send((usercode.import_path(), pickle.dumps((function, args))))
            self._connection.recv()  # its start, and its imports of searchlab, do not count
            while (message := self._next(math.inf if seconds is None else seconds))[0] == _ITEM:
                yield message[1]
        except EOFError, ConnectionError:
            ending = self._ending() + self._place()
            self.kill()
            raise Stopped(ending) from None
        if message[0] == _FAILED:
            raise Failed(message[1])

    def _next(self, seconds: float) -> tuple[int, Any]:
        running = preparing = 0.0
        is_preparing, more_bytes, before = False, math.inf, 0
        while running < seconds and preparing < MAX_PREPARING_SECONDS:
            began = time.monotonic()
            has_news = self._connection.poll(POLL_SECONDS)
            waited = min(time.monotonic() - began, 1.0)  # the machine may have been asleep
            if is_preparing:
                preparing += waited
            else:
                running += waited
            if has_news:
                kind, content = self._connection.recv()
                if kind == _ALLOWED:
                    running, (seconds, more_bytes) = 0.0, content
                elif kind == _PREPARING:
                    is_preparing = content[0] is not None
                    if preparation.clock.listener:
                        preparation.clock.listener(*content)
                else:
                    return kind, content
                before = self._resident_bytes()
                continue
            if self.has_ended():
                raise EOFError
            self._check()
            most = math.inf if is_preparing else before + more_bytes
            if (used := self._resident_bytes()) > min(most, MAX_MEMORY_SHARE * machine_bytes()):
                raise Stopped(f"filled {used >> 20:,} MB of memory{self._interrupt()}")
        raise OutOfTime(f"was still running after {running + preparing:.0f} s{self._interrupt()}")

    def has_ended(self, seconds: float = 0) -> bool:
        """Whether the process is gone, after waiting for so long."""
        try:
            self._process.wait(seconds)
        except psutil.TimeoutExpired:
            return False
        return True

    def _check(self) -> None:
        """Called now and then while the code runs. It may raise `Stopped`."""

    def _ending(self) -> str:
        return "ended its process"

    def _resident_bytes(self) -> int:
        try:
            return int(self._process.memory_info().rss)
        except psutil.Error:
            return 0

    def _interrupt(self) -> str:
        """End the process, and say where it was."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.send_signal(signal.SIGUSR1)
        self.has_ended(2)
        self.kill()
        return self._place()

    def _place(self) -> str:
        stack = (self.scratch / "stack").read_text(errors="replace")
        # In a fork, the frames below this file's are those of its parent.
        stack = stack.partition(f'File "{__file__}"')[0]
        for file, line in re.findall(r'File "(.*)", line (\d+)', stack):
            if usercode.is_users(file):
                # The dump spells other letters than ASCII as escapes.
                return f" ({file.encode().decode('unicode_escape', 'replace')}, line {line})"
        return ""

    def kill(self) -> None:
        """End the process, with whatever the code has started."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.kill()  # a new fork may not have its own group yet
        self._process.wait()


def allow(seconds: float | None, memory_mb: float | None) -> None:
    """In a trial process: from now on, the current item may take so long and so much more memory."""
    more_bytes = math.inf if memory_mb is None else memory_mb * 2**20
    _driver.send((_ALLOWED, (math.inf if seconds is None else seconds, more_bytes)))


def serve(descriptor: int, parent: int) -> None:
    """The start of a trial process."""
    answer(Connection(descriptor), int(sys.argv.pop()), parent)


def answer(connection: Connection, stack: int, parent: int) -> None:
    """The trial process's main loop. `stack` is the file that is told where it was stopped."""
    global _driver
    _driver = connection
    end_with(parent)
    faulthandler.disable()  # in a fork it may count as enabled, although Ray has taken its signals
    faulthandler.enable(stack, c_stack=False)
    faulthandler.register(signal.SIGUSR1, stack, chain=True)
    with preparation.listening(lambda *news: connection.send((_PREPARING, news))):
        while True:
            folders, call = connection.recv()
            sys.path[:0] = [folder for folder in folders if folder not in sys.path]
            function, args = pickle.loads(call)
            connection.send(None)
            try:
                for item in function(*args):
                    connection.send((_ITEM, item))
                connection.send((_DONE, None))
            except Exception as error:
                connection.send((_FAILED, str(error)))
