"""Reads text files. Every error names the file and the line."""

import functools
import gzip
import os
import re
import stat
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from searchlab.errors import InputError

MAX_FILE_BYTES = 4 << 30
MAX_LINE = 1 << 20
_BINARY = (
    ((b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"), "an image"),
    ((b"%PDF",), "a PDF document"),
    ((b"PK\3\4", b"\xd0\xcf\x11\xe0"), "a zip archive or an office document"),
    ((b"\x1f\x8b",), "compressed (end its name with .gz)"),
)
_path = functools.lru_cache(maxsize=16)(Path)  # parsing one takes as long as a tiny search


def existing(key: str, name: object) -> Path:
    """The path of the file that the setting `key` names. Raises if it is missing or too large."""
    try:
        path = _path(os.path.expanduser(str(name)))
        status = os.stat(path)
        size = status.st_size if stat.S_ISREG(status.st_mode) else None
    except OSError, ValueError:
        size = None
    if size is None:
        raise InputError(f"{key}: there is no file {name}")
    if size > MAX_FILE_BYTES:
        raise InputError(f"{key}: {name} is larger than the limit of {MAX_FILE_BYTES >> 30} GB")
    return path


def read_once[Content](read: Callable[..., Content], path: Path, *args: Any) -> Content:
    """`read(path, *args)`, remembered while the file stays as it is."""
    status = os.stat(path)
    if time.time() - status.st_ctime < 2:  # a second edit might not show in a coarse clock
        return read(path, *args)
    stamp = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return _remembered(stamp, read, path, *args)


@functools.lru_cache(maxsize=4)
def _remembered(stamp: object, read: Callable[..., Any], *args: Any) -> Any:
    return read(*args)


def opener(path: Path) -> Any:
    """`open`, or its like for a compressed file."""
    return gzip.open if path.suffix.lower() == ".gz" else open


def suffix(path: Path) -> str:
    """The file's suffix in lower case: `.csv` for both `a.CSV` and `a.csv.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, which may be compressed."""
    try:
        file: IO[str]
        with opener(path)(path, "rt", encoding="utf-8-sig") as file:
            while line := file.readline(MAX_LINE):
                if "\0" in line:
                    why = _binary_kind(path) or "not UTF-8 text, for it holds NUL bytes"
                    raise InputError(f"{path} is {why}")
                if len(line) == MAX_LINE:
                    raise InputError(f"{path} has a line past the limit of {MAX_LINE:,} characters")
                yield line
    except UnicodeError:
        why = _binary_kind(path) or "not lines of UTF-8 text; save it as UTF-8"
        raise InputError(f"{path} is {why}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def _binary_kind(path: Path) -> str | None:
    with opener(path)(path, "rb") as file:
        start = file.read(256)
    for signatures, kind in _BINARY:
        if start.startswith(signatures):
            return f"{kind}, not text"
    if not start.startswith((b"\xff\xfe", b"\xfe\xff")) and re.search(rb"[\1-\10]|\0{4}", start):
        return "a binary file, not text"
    return None


def at(path: Path, line: int, message: object) -> InputError:
    """An error that names a file and a line."""
    return InputError(f"{path}, line {line}: {message}")


def composed(text: str) -> str:
    """`text` with each accent joined to its letter. macOS may store the two apart."""
    return unicodedata.normalize("NFC", text)
