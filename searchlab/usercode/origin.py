"""Tells the user's code from searchlab's and from libraries."""

import functools
import os
import re
import traceback
from pathlib import Path

SEARCHLAB = Path(__file__).parents[1]
_STANDARD_LIBRARY = Path(os.__file__).parent
_MOST_LETTERS = 2000  # of an error in one line


@functools.lru_cache(maxsize=8192)
def is_users(filename: str) -> bool:
    """False for searchlab, the standard library and installed packages."""
    path = Path(filename)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    in_library = path.is_relative_to(SEARCHLAB) or path.is_relative_to(_STANDARD_LIBRARY)
    return not (filename.startswith("<") or installed or in_library)


def is_users_module(module: object) -> bool:
    """Whether it is a file of the user's, or a folder of them without an `__init__.py`."""
    names = getattr(module, "__dict__", {})  # a lazy module would load if it were asked itself
    if isinstance(file := names.get("__file__"), str):
        return os.path.isabs(file) and is_users(file)
    spec = names.get("__spec__")
    try:
        folders = list(getattr(spec, "submodule_search_locations", None) or ())
    except KeyError:  # its parent package has been unloaded
        return True
    return bool(folders) and all(map(is_users, folders))


def traceback_of(error: BaseException) -> str | None:
    """From where it enters a function of the user's; None if it enters none."""
    report = traceback.TracebackException.from_exception(error)
    for n, frame in enumerate(report.stack):
        if is_users(frame.filename) and frame.name != "<module>":
            del report.stack[:n]
            return "".join(report.format()).strip()
    return None


def in_one_line(error: str) -> str:
    """Of a traceback, the exception and the user's last line before it. Other text is only joined."""
    if frames := list(re.finditer(r'^ *File "(.*)", line (\d+).*\n(?:  .*\n)*', error, re.M)):
        places = [f" ({frame[1]}, line {frame[2]})" for frame in frames if is_users(frame[1])]
        error = error[frames[-1].end() :] + "".join(places[-1:])
    return " ".join(error.replace(f"({os.getcwd()}{os.sep}", "(").split())[:_MOST_LETTERS]
