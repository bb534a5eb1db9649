"""The user's code and the files that it reads: their digests, and their way to the workers."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from searchlab import usercode
from searchlab.algorithms import ALGORITHMS
from searchlab.engine.declaration import Variant
from searchlab.errors import InputError
from searchlab.problems import formulas
from searchlab.problems.problem import Heuristic
from searchlab.rows import identity
from searchlab.solving import command, variants
from searchlab.usercode import files
from searchlab.usercode.files import Stamp
from searchlab.usercode.snapshot import Snapshot

MAX_SHIPPED_BYTES = 256 << 20  # a larger file has to be on the workers already


@dataclass
class Shipment:
    """What a worker is sent. Hidden files may hold credentials, so they are never in `data`."""

    working_folder: Path = field(default_factory=Path.cwd)
    sources: dict[Path, bytes] = field(default_factory=dict)
    data: dict[Path, bytes] = field(default_factory=dict)
    roots: dict[Path, None] = field(default_factory=dict)  # from which its modules are imported
    programs: set[Path] = field(default_factory=set)  # those of `data` that are executable
    is_needed: bool = False  # the sweep has code of the user's

    def install(self, scratch: Path) -> None:
        """In a worker: use the data files where they are if they are the same, else copies."""

        def copy(path: Path) -> Path:
            return scratch / path.relative_to(path.anchor)

        in_place = (
            self.working_folder.is_dir()
            and all(map(Path.is_file, [*self.sources, *self.data]))
            and all(path.read_bytes() == content for path, content in self.data.items())
        )
        if not in_place:
            usercode.mirror = scratch
            copy(self.working_folder).mkdir(parents=True, exist_ok=True)
            for path, content in (self.sources | self.data).items():
                copy(path).parent.mkdir(parents=True, exist_ok=True)
                copy(path).write_bytes(content)
                if path in self.programs:
                    copy(path).chmod(0o700)
        os.chdir(self.working_folder if in_place else copy(self.working_folder))
        for root in reversed(self.roots):
            usercode.search_also(root if in_place else copy(root))
        if self.is_needed:
            Snapshot(dict(self.sources)).__enter__()  # for the rest of the process


class Bundle:
    """Collects the user's code for a sweep: its digests, and the `Shipment` for the workers."""

    def __init__(self) -> None:
        self.shipment = Shipment()
        self.digests: dict[str, str] = {}  # by reference, in the order in which they were added
        # Of every data file that was read while loading, hidden or not.
        self.data_digests: dict[Path, str | None] = {}
        self.stamps: dict[Path, Stamp | None] = {}
        self._command_files: dict[Path, str | None] = {}  # with their digests
        self._patterns: dict[str, str | None] = {}  # by the label of a command's variant

    def add(self, reference: str) -> str:
        """Take in what a function or class depends on, from the current snapshot. Gives a digest."""
        if reference not in self.digests:
            self.shipment.is_needed = True
            file = getattr(usercode.module_of(reference), "__file__", None) or os.devnull
            main, snapshot = Path(os.path.abspath(file)), Snapshot.current
            if snapshot and main in snapshot.sources:
                digests = self._add_with_imports(main, reference, snapshot)
            else:
                digests = {main: files.digest(main)}
            named = sorted(f"{_name(path, main)} {digest}" for path, digest in digests.items())
            self.digests[reference] = "\n".join(named)
        return self.digests[reference]

    def include(self, other: Bundle) -> None:
        """Take in the files of code that was loaded in another process, and never is in this one."""
        self.shipment.is_needed = True
        self.shipment.sources |= other.shipment.sources
        self.shipment.data |= other.shipment.data
        self.data_digests |= other.data_digests
        self.stamps |= other.stamps

    def code_digest(
        self, variant: Variant, offered: Mapping[str, Heuristic], known: Mapping[str, str]
    ) -> str:
        """It changes whenever the code that a variant runs does.

        That code is added, apart from the references whose digests are `known`.
        """
        code = [known.get(name) or self.add(name) for name in variants.references(variant)]
        if command.is_command(variant):
            return self._command_digest(variant, code)
        names = formulas.names(variant.heuristic or "zero")
        revisions = [
            ALGORITHMS[variant.algorithm].revision,
            *(offered[n].revision for n in names if n in offered),
        ]
        return identity.short_digest(repr([revisions, *code]))

    def _command_digest(self, variant: Variant, code: list[str]) -> str:
        patterns = variant.option("patterns")
        if self._patterns.setdefault(variant.label, patterns) != patterns:
            raise InputError(f"{variant.label} is in the sweep twice, with different patterns")
        digests = [*map(self._add_command_file, command.files_of(variant))]
        return identity.short_digest(repr([digests, patterns, code]))

    def _add_command_file(self, named: Path) -> str | None:
        """One that is named from the working folder is sent to the workers. Gives its digest."""
        if named not in self._command_files:
            path = Path(os.path.abspath(named))
            self._command_files[named] = files.digest(path)
            if self._command_files[named] and not named.is_absolute():
                self._ship(path)
            if os.access(path, os.X_OK):
                self.shipment.programs.add(path)
        return self._command_files[named]

    def _ship(self, path: Path) -> None:
        if path.stat().st_size <= MAX_SHIPPED_BYTES and not files.is_hidden(path):
            self.shipment.data[path] = path.read_bytes()

    def _add_with_imports(
        self, main: Path, reference: str, snapshot: Snapshot
    ) -> dict[Path, str | None]:
        where = usercode.place_of(reference)
        depth = 0 if where.endswith(".py") else where.count(".") + (main.stem == "__init__")
        root = main.parents[depth]
        searched = [Path(os.path.abspath(folder)) for folder in usercode.import_path()]
        roots = [*filter(_is_users, searched), *snapshot.roots, root, self.shipment.working_folder]
        packages = [folder / "__init__.py" for folder in main.parents[:depth]]
        read = dict(snapshot.opened[reference].read)
        found = [main, *filter(Path.is_file, packages), *(read.keys() & snapshot.sources.keys())]
        for path in found:
            self.shipment.sources[path] = snapshot.source(path)
            read |= snapshot.opened[path].read
            imported = _imported_files(
                path, self.shipment.sources[path], list(dict.fromkeys(roots))
            )
            loaded = snapshot.opened[path].read.keys() & snapshot.sources.keys()
            found += {*imported, *loaded}.difference(found)
        self.shipment.roots |= {
            r: None for r in roots if any(path.is_relative_to(r) for path in found)
        }

        digests: dict[Path, str | None] = {
            path: hashlib.sha1(self.shipment.sources[path]).hexdigest() for path in found
        }
        written = set().union(*(opened.written for opened in snapshot.opened.values()))
        for path in filter(files.is_data, read.keys() - digests.keys() - written):
            digests[path], self.stamps[path] = files.digest(path), read[path]
            self.data_digests[path] = digests[path]
            if digests[path]:
                self._ship(path)
            if files.stamp(path) != read[path]:
                raise InputError(f"{path} changed while {reference} was loading; run again")
        return digests


def _is_users(path: Path) -> bool:
    return usercode.is_users(str(path))


def _name(path: Path, main: Path) -> Path:
    """The file's name within a digest. It stays the same when the project's folder is moved."""
    folders = filter(path.is_relative_to, (main.parent, Path.cwd()))
    return next(map(path.relative_to, folders), path)


def _imported_files(path: Path, source: bytes, roots: list[Path]) -> Iterator[Path]:
    """Found by reading the code, so that an import inside a function counts too."""
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:  # the run that imports it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                steps = [*(module.split(".") if module else ()), *alias.name.split(".")]
                if not level and steps[0] in sys.stdlib_module_names:
                    continue  # a neighbour named random.py is not what `import random` gives
                for base in path.parents[level - 1 : level] if level else roots:
                    yield from _files_along(base, steps)


def _files_along(folder: Path, steps: list[str]) -> Iterator[Path]:
    for step in steps:
        for file in (folder / f"{step}.py", folder / step / "__init__.py"):
            if os.path.isfile(file) and _is_users(file):
                yield file
        folder /= step
