"""Finds the user's functions and classes by name: `mine.py:h` or `package.module:h`."""

import functools
import hashlib
import importlib
import os
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from searchlab.errors import InputError, unknown
from searchlab.usercode import files, generators, parameters
from searchlab.usercode.origin import in_one_line as in_one_line
from searchlab.usercode.origin import is_users, is_users_module
from searchlab.usercode.origin import traceback_of as traceback_of
from searchlab.usercode.snapshot import Snapshot

# On a machine that lacks the user's files, the folder under which copies of them stand.
mirror: Path | None = None
_started_in = ""  # after `dedicate_to`, the folder from which references are read
_folders: list[str] = []
_imported: set[str] = set()


class Given(str):
    """The name of an object that was handed over directly, with the object."""

    target: Any

    def __new__(cls, target: Any) -> Given:
        name = super().__new__(cls, getattr(target, "__name__", type(target).__name__))
        name.target = target
        return name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Given) and other.target == self.target

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(Given)


def admissible[Function: Callable[..., Any]](heuristic: Function) -> Function:
    """Declare that a heuristic never overestimates and is 0 at the goals."""
    heuristic.admissible = True  # type: ignore[attr-defined]
    return heuristic


def consistent[Function: Callable[..., Any]](heuristic: Function) -> Function:
    """Declare that a heuristic is 0 at the goals and never falls by more than a move costs."""
    heuristic.consistent = True  # type: ignore[attr-defined]
    return heuristic


def is_reference(name: str) -> bool:
    """Whether the name stands for the user's code, as `mine.py:h` does."""
    return isinstance(name, Given) or ":" in name


def function_name(
    key: str, value: Any, arguments: int, or_else: int | None = None, has_parameters: bool = False
) -> str:
    """The name of a function that exists and takes so many arguments, or else that many.

    With `has_parameters`, it may also need others that are given by name.
    """
    name = Given(value) if callable(value) else value
    if not isinstance(name, str) or not is_reference(name):
        raise InputError(f"{key} must name a function, as in mine.py:name, not {value!r}")
    function = load(name)
    named = parameters.of(function, arguments) if has_parameters and callable(function) else ()
    if not (takes(function, arguments, named) or (or_else and takes(function, or_else))):
        raise InputError(f"{key}: {name} must be a function of {arguments} arguments")
    return name


def parameters_of(variant: Any) -> dict[str, Any]:
    """The keyword arguments with which to call a `Variant`'s function, if that is the user's."""
    if not (target := variant.option("target")):
        return {}
    values = {**dict(variant.options), "w": variant.w, "seed": variant.seed}
    return {name: values[name] for name in parameters.of(load(target)) if name in values}


def takes(function: Any, arguments: int, named: Iterable[str] = ()) -> bool:
    """Whether it can be called with so many arguments, and these named ones."""
    try:
        parameters.signature(function).bind(*range(arguments), **dict.fromkeys(named))
    except TypeError:
        return False
    except ValueError:  # a built-in that does not tell
        pass
    return True


def load(reference: str) -> Any:
    """The function or class that a reference such as `mine.py:h` names."""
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
    """The file or module that a reference names, loaded."""
    where, snapshot = place_of(reference), Snapshot.current
    if not where:
        raise InputError(f"{reference!r} must have the form mine.py:name or package.module:name")
    if snapshot is None or where in snapshot.generators:
        return guarded(reference, _module, where)
    reached: list[Any] = []
    with generators.seeded(reached):
        module: types.ModuleType = guarded(reference, _module, where)
    snapshot.generators[where] = reached
    return module


def place_of(reference: str) -> str:
    """The `mine.py` of `mine.py:h`."""
    return reference.rpartition(":")[0]


def file_names(references: Iterable[str]) -> dict[str, str]:
    """A short name for each: its file, unless they name different functions."""
    distinct = dict.fromkeys(references)
    is_one_function = len({each.rpartition(":")[2] for each in distinct}) == 1
    return {r: (place_of(r) if is_one_function else r).removeprefix("./") for r in distinct}


def make(reference: str, function: Callable[[Any], Any]) -> Any:
    """Call `function` with what the reference names, to make problems of it.

    In a sweep the random generators start from where its module left them, so the result does not
    depend on what else this process has done.
    """
    found, snapshot = load(reference), Snapshot.current
    if snapshot is None:
        return guarded(reference, function, found)
    start = snapshot.generators[place_of(reference)]
    with generators.starting_from(start), files.noting(snapshot.opened[reference]):
        return guarded(reference, function, found)


def guarded(reference: str, function: Callable[..., Any], *args: Any) -> Any:
    """Call the user's code before any search. If it fails, that is bad input."""
    try:
        with noting_imports():
            return function(*args)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename)]
        at = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise InputError(f"{reference} failed{at}: {cause}") from error


@contextmanager
def noting_imports() -> Iterator[None]:
    """Record which of the user's modules are imported inside, so that `unload` can forget them."""
    known = len(sys.modules)
    try:
        yield
    finally:
        for name in list(sys.modules)[known:] if len(sys.modules) > known else ():
            if is_users_module(sys.modules.get(name)):
                _imported.add(name)


def unload() -> None:
    """Let the next `load` see edits to the modules and data that the user's files read."""
    _run_file.cache_clear()
    importlib.invalidate_caches()
    while _imported:
        sys.modules.pop(_imported.pop(), None)


def _module(where: str) -> types.ModuleType:
    if not where.endswith(".py"):
        search_also(Path.cwd())
        return importlib.import_module(where)
    path = Path(os.path.abspath(os.path.join(_started_in, os.path.expanduser(where))))
    snapshot = Snapshot.current
    if mirror and not path.is_relative_to(mirror):
        path = mirror / path.relative_to(path.anchor)
    if not (snapshot and path in snapshot.sources) and not path.is_file():
        raise InputError(f"there is no file {where}")
    return _run_file(path, snapshot.source(path) if snapshot else path.read_bytes())


@functools.cache
def _run_file(path: Path, source: bytes) -> types.ModuleType:
    """Keyed by the source, so that an edited file is read again."""
    module = types.ModuleType(f"{path.stem}_{hashlib.sha1(source).hexdigest()[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    search_also(path.parent)
    if Snapshot.current:
        Snapshot.current.run(path, module)
    else:
        exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return module


def import_path() -> list[str]:
    """`sys.path`, without the folders that were added to it for the user's files."""
    return [folder for folder in sys.path if folder not in _folders]


def search_also(folder: Path) -> None:
    """Installed packages come first, then the folder that was used last."""
    for known in _folders:
        if known in sys.path:
            sys.path.remove(known)
    if str(folder) not in sys.path:
        _folders[:] = dict.fromkeys([str(folder), *_folders])
    sys.path.extend(_folders)


def dedicate_to(reference: str) -> None:
    """Prepare a process that will run only this file.

    The file imports the modules beside it, even if the user has others with their names, and it may
    change the working folder.
    """
    global _started_in
    _started_in = os.getcwd()
    folder = Path(os.path.abspath(place_of(reference))).parent
    beside = {path.stem for path in folder.glob("*") if path.suffix == ".py" or path.is_dir()}
    beside -= {"__main__", "searchlab"}
    for name, module in sys.modules.copy().items():
        is_namesake = name.partition(".")[0] in beside and is_users_module(module)
        if is_namesake and not str(vars(module).get("__file__")).startswith(f"{folder}{os.sep}"):
            del sys.modules[name]
    for other in import_path():
        has_namesake = any(Path(other, f"{name}.py").is_file() for name in beside)
        if has_namesake and is_users(os.path.abspath(other)):
            sys.path.remove(other)
            _folders.append(other)
    search_also(folder)
