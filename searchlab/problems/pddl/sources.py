"""Finds planning tasks in files and folders, and the domain that each belongs to."""

import codecs
import functools
import hashlib
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from searchlab.errors import InputError
from searchlab.problems.formats import files
from searchlab.wording import listed

_COMMENT = re.compile(rb";.*")
_KIND = re.compile(rb"\(\s*define\s*\(\s*(domain|problem)\b", re.I)
_WHEN = re.compile(rb"\(\s*when\b", re.I)
_EFFECT_WITH_CONDITIONS = re.compile(rb"^[1-9]\d*(?: +-?\d+){5,}\s*$", re.M)
_HEAD_BYTES, MAX_BYTES = 1 << 16, 1 << 30


@dataclass(frozen=True)
class Text:
    """A file's content, to be sent to the workers."""

    name: str = field(repr=False, compare=False)
    digest: str
    compressed: bytes = field(repr=False, compare=False)
    has_conditional_effects: bool = field(repr=False, compare=False)

    @staticmethod
    def of(name: str, data: bytes) -> Text:
        """Of PDDL or SAS."""
        is_sas = data.lstrip().startswith(b"begin_version")
        mark = _EFFECT_WITH_CONDITIONS if is_sas else _WHEN
        is_marked = bool(mark.search(data if is_sas else _COMMENT.sub(b"", data)))
        return Text(name, hashlib.sha256(data).hexdigest(), zlib.compress(data, 1), is_marked)

    @property
    def data(self) -> bytes:
        return zlib.decompress(self.compressed)


@dataclass(frozen=True)
class Source:
    """A PDDL problem with its domain, or a SAS file alone."""

    problem: Text
    domain: Text | None = None


def folders_of_tasks(folder: Path) -> list[Path]:
    """Those that hold problems, among `folder` and the folders in it."""
    inner = sorted((path for path in _visible(folder) if path.is_dir()), key=_natural)
    return [each for each in (folder, *inner) if tasks_in(each)]


def tasks_in(folder: Path) -> list[Path]:
    """Its SAS files and its PDDL files that are no domains, with p2 before p10."""
    found = (path for path in _visible(folder) if _kind(path) not in (None, "domain"))
    return sorted(found, key=_natural)


def id_of(path: Path) -> str:
    """The file's name without its suffix."""
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def read(paths: list[Path], domain: Path | None) -> list[Source]:
    """The tasks in these files of one folder. Without `domain`, each takes the one beside it."""
    if domain and _marked_kind(domain) != "domain":
        raise InputError(f"problem.domain: {domain} does not begin with (define (domain …")
    beside = [path for path in _visible(paths[0].parent) if _kind(path) == "domain"]
    text_of, sources = functools.cache(_text), []
    for path in paths:
        if (kind := _marked_kind(path)) == "domain":
            raise InputError(f"{path} is a domain; problem.file takes one of its problems")
        if (kind or files.suffix(path)[1:]) != "sas":
            sources.append(Source(_text(path), text_of(domain or _domain_of(path, beside))))
        elif domain:
            raise InputError(
                f"problem.domain does not apply to {path}, which is translated already"
            )
        else:
            sources.append(Source(_text(path)))
    return sources


def _domain_of(problem: Path, domains: list[Path]) -> Path:
    """The only one, or the one whose name has most of the problem's: p01-domain for p01-small."""
    words = _words(problem)
    named = {path: [word for word in _words(path) if word != "domain"] for path in domains}
    fitting = [path for path, own in named.items() if own == words[: len(own)]]
    longest = max((len(named[path]) for path in fitting), default=0)
    found = domains if len(domains) == 1 else [p for p in fitting if len(named[p]) == longest]
    if len(found) == 1:
        return found[0]
    names = listed(path.name for path in found or domains)
    reason = f"its domain could be {names}" if domains else "there is no domain beside it"
    raise InputError(f"{problem}: {reason}. Name it in problem.domain")


@functools.lru_cache(maxsize=1 << 12)
def _words(path: Path) -> list[str]:
    return re.findall(r"[^\W_]+", id_of(path).casefold())


def _visible(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}") from None


def _kind(path: Path) -> str | None:
    """Of a file in a folder. A broken one counts as a problem, so that its run says what is wrong."""
    if files.suffix(path) not in (".pddl", ".sas") or not path.is_file():
        return None
    return _marked_kind(path) or ("domain" if "domain" in _words(path) else "problem")


def _marked_kind(path: Path) -> str | None:
    head = _bytes(path, _HEAD_BYTES)
    if head.lstrip().startswith(b"begin_version"):
        return "sas"
    found = _KIND.search(_COMMENT.sub(b"", head))
    return found[1].decode().lower() if found else None


def _text(path: Path) -> Text:
    if len(data := _bytes(path, MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
    return Text.of(path.name, data)


def _bytes(path: Path, most: int) -> bytes:
    """Not text, since the comments of older tasks are in any encoding."""
    try:
        with files.opener(path)(path, "rb") as file:
            return file.read(most).removeprefix(codecs.BOM_UTF8)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def _natural(path: Path) -> list[Any]:
    pieces = re.split(r"([0-9]+)", path.name)
    return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)]
