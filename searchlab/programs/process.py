"""Runs another program under `supervisor.py`, keeps the end of its output, and watches its memory."""

import contextlib
import marshal
import math
import os
import selectors
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from searchlab.engine.runtime.limits import MEGABYTE, Limits, Status
from searchlab.programs import supervisor

KEPT_BYTES = 8 * MEGABYTE  # of each of its two streams
POLL_SECONDS = 0.01
# A program's peak includes the supervisor that it was forked from, so a smaller one tells nothing.
_LEAST_PEAK_BYTES = 32 * MEGABYTE
# Where a program's files go. A worker names a folder that is removed however the worker ends.
scratch: Path | None = None


class Ended(NamedTuple):
    """How a program ended."""

    columns: dict[str, Any]  # with a status only if it met a limit
    failure: str | None  # completes "the program …"
    stdout: str
    stderr: str


def run(words: list[str], instance: Path, limits: Limits) -> Ended:
    """Run the command `words` with `instance` as its input, and end all that it has started."""
    seconds = math.inf if limits.seconds is None else limits.seconds
    most_bytes = math.inf if limits.memory_mb is None else limits.memory_mb * MEGABYTE
    # A sweep clears up by these variables, and must leave the supervisor time to do its own part.
    unmarked = {k: v for k, v in os.environ.items() if not k.startswith("SEARCHLAB_")}
    ours, theirs = socket.socketpair()
    script = [sys.executable, "-P", supervisor.__file__, str(theirs.fileno()), instance.parent]
    with theirs, open(instance, "rb") as stdin:
        process = subprocess.Popen(
            list(map(str, script)),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
            env=unmarked,
            start_new_session=True,
        )
    memory, began = _Memory(process.pid, most_bytes), time.perf_counter()
    try:
        with ours:
            ours.sendall(marshal.dumps((words, dict(os.environ), seconds)))
            said, stdout, stderr = _listen(process, ours, memory)
    finally:
        with process:
            process.wait()
        memory.kill_processes()  # there are some only if the supervisor was killed
    report = marshal.loads(said) if said else {"seconds": time.perf_counter() - began}
    peak = max(
        memory.peak, peak if (peak := report.get("peak_bytes", 0)) > _LEAST_PEAK_BYTES else 0
    )
    columns = {name: report.get(name) for name in ("seconds", "cpu_seconds")}
    columns["memory_bytes"] = peak if peak > _LEAST_PEAK_BYTES else None
    if peak > most_bytes:
        columns["status"] = Status.MEMORY_LIMIT
    elif report["seconds"] >= seconds:
        columns["status"] = Status.TIME_LIMIT
    return Ended(columns, _failure(report), _text(stdout), _text(stderr))


def _listen(
    process: subprocess.Popen[bytes], connection: socket.socket, memory: _Memory
) -> list[bytearray]:
    """The supervisor's report and the program's two streams, once the supervisor has ended."""
    assert process.stdout and process.stderr
    kept = {each.fileno(): bytearray() for each in (connection, process.stdout, process.stderr)}
    with selectors.DefaultSelector() as selector:
        for stream in kept:
            selector.register(stream, selectors.EVENT_READ)
        while connection.fileno() in selector.get_map():
            for key, _ in selector.select(POLL_SECONDS):
                if not (data := os.read(key.fd, MEGABYTE)):
                    selector.unregister(key.fd)
                kept[key.fd] += data
                del kept[key.fd][:-KEPT_BYTES]
            if memory.is_over_limit():
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_WR)
        for key, _ in selector.select(0):  # one read empties a pipe
            kept[key.fd] += os.read(key.fd, MEGABYTE)
    return list(kept.values())


class _Memory:
    """Watches the total memory of the processes under the supervisor."""

    def __init__(self, supervisor_id: int, most_bytes: float) -> None:
        self.peak, self._most_bytes = 0, most_bytes
        self._supervisor = psutil.Process(supervisor_id)
        self._processes: list[psutil.Process] = []
        self._next_listing = self._next_look = time.monotonic() + POLL_SECONDS

    def is_over_limit(self) -> bool:
        """Listing and measuring the processes each take at most 5% of the time, to spare the program."""
        if (began := time.monotonic()) > self._next_listing:
            with contextlib.suppress(psutil.Error):
                self._processes = self._supervisor.children(recursive=True) or self._processes
            self._next_listing = began + max(POLL_SECONDS, 20 * (time.monotonic() - began))
        if (began := time.monotonic()) > self._next_look:
            self.peak = max(self.peak, sum(map(self._bytes, self._processes)))
            self._next_look = began + max(POLL_SECONDS, 20 * (time.monotonic() - began))
        return self.peak > self._most_bytes

    def _bytes(self, process: psutil.Process) -> int:
        """Pages that several of them share are counted once, which is slower."""
        with contextlib.suppress(psutil.Error):
            if len(self._processes) == 1:
                return int(process.memory_info().rss)
            memory = process.memory_full_info()
            return int(getattr(memory, "pss", memory.uss))
        return 0

    def kill_processes(self) -> None:
        for process in self._processes:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _failure(report: dict[str, Any]) -> str | None:
    if "refusal" in report:
        return f"could not be started: {report['refusal']}"
    if (code := report.get("code")) is None:
        return "was stopped from outside"
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}" if code else None


def _text(data: bytearray) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
