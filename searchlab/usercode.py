"""Finds the user's functions and classes by name: `mine.py:h` or `package.module:h`."""

import functools
import hashlib
import importlib
import inspect
import os
import sys
import traceback
import types
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from searchlab.errors import InputError, unknown

Function = TypeVar("Function", bound=Callable[..., Any])

# On a machine that lacks the user's files, the folder under which copies of them stand.
mirror: Path | None = None
# For each file or module, the files that were opened for reading while it was loaded or set up.
files_read: defaultdict[str, set[Path]] = defaultdict(set)
_reading: list[set[Path]] = []
_folders: list[str] = []
_imported: set[str] = set()


class Given(str):
    """The name of an object that was handed over directly, with the object."""

    target: Any

    def __new__(cls, target: Any) -> "Given":
        name = super().__new__(cls, getattr(target, "__name__", type(target).__name__))
        name.target = target
        return name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Given) and other.target == self.target

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(Given)


def admissible(heuristic: Function) -> Function:
    """Declare that a heuristic never overestimates and is 0 at the goals."""
    heuristic.admissible = True  # type: ignore[attr-defined]
    return heuristic


def consistent(heuristic: Function) -> Function:
    """Declare that a heuristic is 0 at the goals and never falls by more than a move costs."""
    heuristic.consistent = True  # type: ignore[attr-defined]
    return heuristic


def is_reference(name: str) -> bool:
    return isinstance(name, Given) or ":" in name


def function_name(key: str, value: Any, arguments: int) -> str:
    """The name of a function that exists and takes so many arguments."""
    name = Given(value) if callable(value) else value
    if not isinstance(name, str) or not is_reference(name):
        raise InputError(f"{key} must name a function, as in mine.py:name, not {value!r}")
    function = load(name)
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError as error:
        raise InputError(f"{key}: {name} must be a function of {arguments} arguments") from error
    except ValueError:  # a built-in that does not tell
        pass
    return name


def load(reference: str) -> Any:
    if isinstance(reference, Given):
        return reference.target
    found: Any = module_of(reference)
    where, _, names = reference.rpartition(":")
    for name in names.split("."):
        if not hasattr(found, name):
            raise unknown(f"name in {where}:", name, [n for n in dir(found) if n[0] != "_"])
        found = getattr(found, name)
    return found


def module_of(reference: str) -> types.ModuleType:
    where = reference.rpartition(":")[0]
    if not where:
        raise InputError(f"{reference!r} must have the form mine.py:name or package.module:name")
    if not where.endswith(".py"):
        search_also(Path.cwd())
        return guarded(reference, importlib.import_module, where)
    path = Path(where).expanduser().absolute()
    if mirror and not path.is_relative_to(mirror):
        path = mirror / path.relative_to(path.anchor)
    if not path.is_file():
        raise InputError(f"there is no file {where}")
    return guarded(reference, _run_file, path, path.read_bytes())


def guarded(reference: str, function: Callable[..., Any], *args: Any) -> Any:
    """Call the user's code before any search. If it fails, that is bad input."""
    _watch_files()
    _reading.append(files_read[reference.rpartition(":")[0]])
    try:
        with noting_imports():
            return function(*args)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename)]
        at = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise InputError(f"{reference} failed{at}: {type(error).__name__}: {error}") from error
    finally:
        _reading.pop()


@contextmanager
def noting_imports() -> Iterator[None]:
    """For `unload`."""
    known = len(sys.modules)
    try:
        yield
    finally:
        for name in list(sys.modules)[known:] if len(sys.modules) > known else ():
            if is_users(getattr(sys.modules[name], "__file__", None) or "<built in>"):
                _imported.add(name)


def unload() -> None:
    """Let the next `load` see edits to the modules and data that the user's files read."""
    _run_file.cache_clear()
    files_read.clear()
    importlib.invalidate_caches()
    while _imported:
        sys.modules.pop(_imported.pop(), None)


def is_users(filename: str) -> bool:
    """False for searchlab, the standard library and installed packages."""
    libraries = (Path(__file__).parent, Path(inspect.__file__).parent)
    path = Path(filename)
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return not (filename.startswith("<") or installed or any(map(path.is_relative_to, libraries)))


def traceback_of(error: BaseException) -> str | None:
    """From where it enters a function of the user's; None if it enters none."""
    report = traceback.TracebackException.from_exception(error)
    for n, frame in enumerate(report.stack):
        if is_users(frame.filename) and frame.name != "<module>":
            del report.stack[:n]
            return "".join(report.format()).strip()
    return None


@functools.cache
def _run_file(path: Path, source: bytes) -> types.ModuleType:
    """Keyed by the source, so that an edited file is read again."""
    module = types.ModuleType(f"{path.stem}_{hashlib.sha1(source).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    search_also(path.parent)
    exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return module


def search_also(folder: Path) -> None:
    """Installed packages come first, then the folder that was used last."""
    for known in _folders:
        if known in sys.path:
            sys.path.remove(known)
    if str(folder) not in sys.path:
        _folders[:] = dict.fromkeys([str(folder), *_folders])
    sys.path.extend(_folders)


@functools.cache
def _watch_files() -> None:
    def note(event: str, args: tuple[Any, ...]) -> None:
        is_read = _reading and event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR)
        if is_read and isinstance(args[0], str | os.PathLike):
            _reading[-1].add(Path(args[0]).absolute())

    sys.addaudithook(note)
