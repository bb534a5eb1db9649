"""Where a picture may be written. It is checked before the search, and imports nothing heavy."""

import os
import stat
from pathlib import Path

from searchlab.errors import InputError, StorageError

SUFFIXES = (".html", ".png", ".svg")
SIGNATURE = "A picture by searchlab"  # near the start of each, so that no other file is replaced


def checked(file: object) -> Path:
    """The file's path. Raises if a picture cannot be written there, or would replace other data."""
    path = Path(os.path.expanduser(str(file)))
    if path.suffix.lower() not in SUFFIXES or "\0" in str(path):
        raise InputError(f"picture must name a .html, .png or .svg file, not {str(file)!r}")
    try:
        if not path.parent.is_dir():
            raise InputError(f"picture={file}: there is no folder {path.parent}")
        if not _is_replaceable(path):
            raise InputError(
                f"picture={file}: that exists, and is not one of searchlab's pictures; "
                "remove it or choose another name"
            )
    except OSError as error:
        raise InputError(f"picture={file}: {error.strerror}") from None
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"picture={file}: no permission to write there")
    return path


def write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise StorageError(f"could not write {path}: {error.strerror}") from None


def _is_replaceable(path: Path) -> bool:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            return False
    except FileNotFoundError:  # `exists` would hide every other error too
        return True
    with path.open("rb") as file:
        start = file.read(1000)
    return not start or SIGNATURE.encode() in start
