"""The user's code and the files that it reads: their digests, and their way to the workers."""

import ast
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from searchlab import usercode

MAX_SHIPPED_BYTES = 256 << 20  # a larger file has to be on the workers already
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr")


@dataclass
class Bundle:
    working_folder: Path = field(default_factory=Path.cwd)
    contents: dict[Path, bytes] = field(default_factory=dict)
    roots: set[Path] = field(default_factory=set)  # from which its modules are imported
    _digests: dict[str, str] = field(default_factory=dict)

    def add(self, reference: str) -> str:
        """Take in what a function or class depends on. Returns a digest of all that."""
        where = reference.rpartition(":")[0]
        if where not in self._digests:
            module, digests = usercode.module_of(reference), []
            main = Path(os.path.abspath(getattr(module, "__file__", None) or os.devnull))
            paths = {main}
            if usercode.is_users(str(main)) and main.suffix == ".py":
                depth = 0 if where.endswith(".py") else where.count(".") + (main.stem == "__init__")
                self.roots.add(root := main.parents[depth])
                data = filter(_is_data, usercode.files_read[where])
                paths = {*_with_imports(main, root), *data}
            for path in paths:
                with open(path, "rb") as file:
                    digests.append(hashlib.file_digest(file, "sha1").hexdigest())
                if usercode.is_users(str(path)) and path.stat().st_size <= MAX_SHIPPED_BYTES:
                    self.contents[Path(os.path.abspath(path))] = path.read_bytes()
            self._digests[where] = " ".join(sorted(digests))
        return self._digests[where]

    def install(self, scratch: Path) -> None:
        """In a worker: use the files where they are if they are the same, else copies of them."""

        def copy(path: Path) -> Path:
            return scratch / path.relative_to(path.anchor)

        in_place = self.working_folder.is_dir() and all(
            path.is_file() and path.read_bytes() == content
            for path, content in self.contents.items()
        )
        if not in_place:
            usercode.mirror = scratch
            copy(self.working_folder).mkdir(parents=True, exist_ok=True)
            for path, content in self.contents.items():
                copy(path).parent.mkdir(parents=True, exist_ok=True)
                copy(path).write_bytes(content)
        os.chdir(self.working_folder if in_place else copy(self.working_folder))
        for root in self.roots:
            usercode.search_also(root if in_place else copy(root))


def _with_imports(main: Path, root: Path) -> set[Path]:
    """Found by reading the code, so that an import inside a function counts too."""
    packages = [folder / "__init__.py" for folder in main.parents if root in folder.parents]
    found = [main, *filter(Path.is_file, packages)]
    for path in found:
        for name in _imported_names(path, root):
            for file in (name.with_name(f"{name.name}.py"), name / "__init__.py"):
                if file not in found and file.is_file() and usercode.is_users(str(file)):
                    found.append(file)
    return set(found)


def _imported_names(path: Path, root: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # the run that imports it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                steps = [*(module.split(".") if module else ()), *alias.name.split(".")]
                for base in path.parents[level - 1 : level] if level else (root, Path.cwd()):
                    yield from (base.joinpath(*steps[: n + 1]) for n in range(len(steps)))


def _is_data(path: Path) -> bool:
    """Not what libraries read for themselves, and nothing hidden, such as credentials."""
    near = path.is_relative_to(Path.cwd())
    steps = Path(os.path.abspath(path)).parts[len(Path.cwd().parts) * near :]
    hidden = any(step.startswith((".", "__pycache__")) for step in steps)
    system = not near and any(map(path.is_relative_to, _SYSTEM))
    return path.is_file() and usercode.is_users(str(path)) and not (hidden or system)
