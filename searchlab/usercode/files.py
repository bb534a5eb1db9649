"""Notes which files the user's code opens.

Python reports every `open`. It does not report what a library written in C opens for itself.
"""

import functools
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from searchlab.usercode.origin import SEARCHLAB, is_users

_DEVICES, _SYSTEM = ("/dev", "/proc", "/sys"), ("/etc", "/usr")
_NOT_FOR_THE_USER = os.path.join(SEARCHLAB, ""), "<frozen importlib"


class Stamp(NamedTuple):
    """A file's change time and size, which tell cheaply whether it has been written."""

    changed_ns: int
    size: int


@dataclass
class Files:
    """The files that some code has opened."""

    read: dict[Path, Stamp | None] = field(default_factory=dict)  # as each was when first opened
    written: set[Path] = field(default_factory=set)


_noting: list[Files] = []


@contextmanager
def noting(files: Files) -> Iterator[Files]:
    """Enter in `files` what is opened inside. An outer `noting` gets it too."""
    _install_hook()
    _noting.append(files)
    try:
        yield files
    finally:
        _noting.pop()
        if _noting:
            _noting[-1].read = files.read | _noting[-1].read
            _noting[-1].written |= files.written


def note_read(path: Path) -> None:
    """Count a file as read by the code that is running."""
    if _noting:
        _noting[-1].read.setdefault(path, stamp(path))


def stamp(path: Path) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return Stamp(status.st_ctime_ns, status.st_size)


def digest(path: Path) -> str | None:
    """Of the file's content; None if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha1").hexdigest()
    except OSError:
        return None


def is_data(path: Path) -> bool:
    """Whether it is an ordinary file, and not one of the system's or of a library's."""
    system = _DEVICES if path.is_relative_to(Path.cwd()) else _DEVICES + _SYSTEM
    is_foreign = "__pycache__" in path.parts or any(map(path.is_relative_to, system))
    return not is_foreign and is_users(str(path)) and os.path.isfile(path)


def is_hidden(path: Path) -> bool:
    """Whether it, or the file that it links to, has a name or a folder that starts with a dot."""
    here = Path.cwd()
    for each in (path, path.resolve()):
        steps = each.relative_to(here).parts if each.is_relative_to(here) else each.parts
        if any(step.startswith(".") for step in steps):
            return True
    return False


@functools.cache
def _install_hook() -> None:
    def hook(event: str, args: tuple[Any, ...]) -> None:
        if not _noting or event not in ("open", "os.rename"):
            return
        name = args[0] if event == "open" else args[1]
        if isinstance(name, int) or not _is_for_the_user(sys._getframe().f_back):
            return
        path = Path(os.path.abspath(os.fsdecode(name)))
        if event == "os.rename" or args[2] & (os.O_WRONLY | os.O_RDWR):
            _noting[-1].written.add(path)
        elif path not in _noting[-1].read:
            note_read(path)

    sys.addaudithook(hook)


def _is_for_the_user(frame: FrameType | None) -> bool:
    """False if searchlab opens the file, or a library does while it is being imported."""
    while frame and not is_users(frame.f_code.co_filename):
        if frame.f_code.co_filename.startswith(_NOT_FOR_THE_USER):
            return False
        frame = frame.f_back
    return True
