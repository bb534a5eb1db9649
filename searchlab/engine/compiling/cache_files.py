"""Finds and writes the cache's files, also in a folder that is shared, full or read-only.

A file gets its name only when it is whole, so a lock only keeps processes from building it twice.
What the cache cannot take goes to a fallback folder among the machine's temporary files.
"""

import contextlib
import fcntl
import functools
import glob
import logging
import os
import socket
import stat
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from searchlab.engine.compiling import checksum
from searchlab.engine.runtime.preparation import cache_folder
from searchlab.errors import InputError


def find(file: Path, is_good: Callable[[Path], bool] = checksum.is_intact) -> Path | None:
    """`file` or its copy in the fallback folder, whichever is intact."""
    if is_good(file):
        return file
    with contextlib.suppress(OSError):
        return fallback if is_good(fallback := _fallback(file)) else None
    return None


def build(file: Path, write: Callable[[BinaryIO], object]) -> Path:
    """Have `write` make the file, unless another process does so first. Returns where it is."""
    with _lock(file) as is_locked:
        if found := find(file):
            return found
        try:
            return _store(file, write, is_locked)
        except OSError as error:
            reason = error.strerror
        try:
            fallback = _store(_fallback(file, create=True), write, is_locked)
        except OSError as error:
            raise InputError(
                f"cannot write to the cache {cache_folder()} ({reason}), nor to a temporary folder "
                f"({error}). Set SEARCHLAB_CACHE to a folder that can be written"
            ) from None
        _warn(cache_folder(), reason)
        return fallback


def warn_if_unwritable() -> None:
    """For a process whose workers will use the cache, since what they log is not shown."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError as error:
        _warn(cache_folder(), error.strerror)


@functools.cache
def _warn(folder: Path, reason: str | None) -> None:
    logging.getLogger("searchlab").warning(
        f"The cache {folder} cannot be written ({reason}), so a temporary folder takes what it "
        "lacks. SEARCHLAB_CACHE can name another cache."
    )


def _store(file: Path, write: Callable[[BinaryIO], object], is_locked: bool) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    prefix = f"{file.name}.{socket.gethostname()[:64]}."  # a lock may hold on this node only
    for abandoned in file.parent.glob(f"{glob.escape(prefix)}*.partial") if is_locked else ():
        abandoned.unlink(missing_ok=True)
    partial = file.with_name(f"{prefix}{uuid.uuid4().hex}.partial")
    try:
        with open(partial, "xb") as stream:
            write(stream)
        checksum.append(partial, file.name)
        if not checksum.is_intact(file):  # another node may have built it, and be reading it
            os.replace(partial, file)
    finally:
        partial.unlink(missing_ok=True)
    return file


@contextlib.contextmanager
def _lock(file: Path) -> Iterator[bool]:
    """Yields whether a lock could be had. It ends with its process, so none is ever left behind."""
    with contextlib.ExitStack() as stack:
        for place in (lambda: file, lambda: _fallback(file, create=True)):
            with contextlib.suppress(OSError):
                lock = place().with_suffix(".lock")
                lock.parent.mkdir(parents=True, exist_ok=True)
                fcntl.flock(stack.enter_context(open(lock, "ab")), fcntl.LOCK_EX)
                break
        else:
            yield False
            return
        yield True


def _fallback(file: Path, create: bool = False) -> Path:
    """Its folder must be this user's alone, because code is loaded from it."""
    folder = Path(tempfile.gettempdir(), f"searchlab-cache-{os.getuid()}")
    if create:
        folder.mkdir(0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not private")
    return folder / file.parent.name / file.name
