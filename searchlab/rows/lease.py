"""Keeps a second driver out of a folder, and shows whether the first is alive.

A driver writes a heartbeat file of its own, and only then looks for others. So of two that start
together, at least one sees the other and withdraws. A heartbeat that is `LEASE_SECONDS` old counts
no longer, so a driver that has been silent for half of that looks again before it writes.
On a disk that has `flock`, that lock decides, as it ends with its process.
"""

import dataclasses
import errno
import functools
import json
import math
import os
import socket
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import filelock
import psutil

from searchlab.errors import InputError, StorageError
from searchlab.rows.folder import File, Folder, modified, replace, writing_to

HEARTBEAT_SECONDS, LEASE_SECONDS = 5.0, 60.0
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)
_FILES = ".driver-*.json"


@dataclasses.dataclass
class Driver:
    """What a heartbeat file says."""

    id: str = ""
    host: str = "an unknown host"
    pid: int = 0
    pid_namespace: str = ""
    has_flock: bool = False
    ending: str | None = None  # finished, interrupted or failed

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"

    def is_gone(self) -> bool:
        """Whether its process is known to have ended, which only its own machine can tell."""
        if self.pid_namespace != _pid_namespace():
            return False
        try:
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return not psutil.pid_exists(self.pid)

    def is_alive(self, silent_seconds: float) -> bool:
        """Whether it still holds the folder, given the time since its last heartbeat."""
        return not self.ending and silent_seconds < LEASE_SECONDS and not self.is_gone()


def heartbeats(folder: Folder) -> dict[File, tuple[Driver, float]]:
    """Each heartbeat file's driver, and the time of its last beat."""
    found: dict[File, tuple[Driver, float]] = {}
    for file in folder.glob(_FILES):
        with suppress(FileNotFoundError):  # its driver has withdrawn
            found[file] = _driver_in(file.read_bytes()), modified(file)
    return found


class Lease:
    """The right to write to a folder."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.driver = Driver(uuid.uuid4().hex, socket.gethostname(), os.getpid(), _pid_namespace())
        self._file = folder / _FILES.replace("*", self.driver.id)
        self._renewed, self._is_lost = _now(), False
        self._stopping, self._renewing = threading.Event(), threading.RLock()
        self._heartbeat = threading.Thread(target=self._beat_until_stopped, daemon=True)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.driver.has_flock = self._flock(stack)
            try:
                with writing_to(self._folder):
                    self._take()
            except BaseException:
                with suppress(OSError):
                    self._file.unlink()
                raise
            self._heartbeat.start()
            self._locks = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._stopping.set()
        with self._locks, suppress(OSError):  # then the lease runs out by itself
            self._heartbeat.join()
            endings: dict[object, str] = {None: "finished", KeyboardInterrupt: "interrupted"}
            self.driver.ending = endings.get(kind, "failed")
            self._renew()

    def confirm(self) -> None:
        """To be called before each write. Raises if another driver may have taken the folder."""
        if self._is_lost or self._is_overdue():
            self._renew()

    def _flock(self, stack: ExitStack) -> bool:
        if not isinstance(self._folder, Path):
            return False
        lock = filelock.FileLock(
            self._folder / ".lock", timeout=0, thread_local=False, fallback_to_soft=False
        )
        try:
            stack.enter_context(lock)
        except filelock.Timeout:
            raise InputError(self._refusal()) from None
        except OSError as error:
            if error.errno in _NO_FLOCK:
                return False
            raise InputError(f"out: cannot write to {self._folder}: {error.strerror}") from None
        return True

    def _take(self) -> None:
        self._write()
        now, others = modified(self._file), self._others()
        for other, beat in others.values():
            if other.is_alive(now - beat) and not (other.has_flock and self.driver.has_flock):
                wait = math.ceil(LEASE_SECONDS - (now - beat))
                raise InputError(
                    f"{self._refusal()}. It is {other}; if that was killed, "
                    f"the folder is free in {wait} s"
                )
        for file in others:
            with suppress(FileNotFoundError):
                file.unlink()

    def _renew(self) -> None:
        with self._renewing:
            if not self._is_lost:
                began = _now()
                self._write()
                # A driver that took over has left its file, or one that came after it has.
                self._is_lost = self._is_overdue() and bool(self._others())
                self._renewed = began
            if self._is_lost:
                with suppress(OSError):
                    self._file.unlink()
                raise StorageError(
                    f"another sweep took over {self._folder} while this one was paused or cut off, "
                    "so this one has stopped. The rows there are whole."
                )

    def _is_overdue(self) -> bool:
        passed = (now - then for now, then in zip(_now(), self._renewed, strict=True))
        return max(passed) > LEASE_SECONDS / 2

    def _others(self) -> dict[File, tuple[Driver, float]]:
        return {file: beat for file, beat in heartbeats(self._folder).items() if file != self._file}

    def _write(self) -> None:
        text = json.dumps(dataclasses.asdict(self.driver)) + "\n"
        replace(self._file, text.encode(), draft=f"{self._file.name}.new")

    def _refusal(self) -> str:
        return f"another sweep is writing to {self._folder}; wait for it, or choose another name"

    def _beat_until_stopped(self) -> None:
        while not self._stopping.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):  # `confirm` raises it, if it lasts
                self._renew()


def _driver_in(content: bytes) -> Driver:
    try:
        known = json.loads(content).items()
        return Driver(**{key: value for key, value in known if key in vars(Driver())})
    except ValueError, AttributeError:
        return Driver()


def _now() -> tuple[float, float]:
    """By two clocks, as one stands still while the machine sleeps, and the other can be set back."""
    return time.monotonic(), time.time()


@functools.cache
def _pid_namespace() -> str:
    """The same wherever a process id means the same process. Containers may share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{socket.gethostname()} {uuid.getnode()}"
