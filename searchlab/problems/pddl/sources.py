"""Finds planning tasks in files and folders, and the domain that each belongs to."""

import codecs
import functools
import hashlib
import re
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from searchlab.errors import InputError
from searchlab.problems.formats import files
from searchlab.wording import listed

_COMMENT = re.compile(rb";[^\r\n]*")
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
        """From the content of a PDDL or SAS file."""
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
    """The folders that hold problems, among `folder` and its subfolders."""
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
    if domain and _declared_kind(domain) != "domain":
        raise InputError(f"problem.domain: {domain} does not begin with (define (domain …")
    beside = [path for path in _visible(paths[0].parent) if _kind(path) == "domain"]
    domains, text_of, sources = _Domains(beside), functools.cache(_text), []
    for path in paths:
        if (kind := _declared_kind(path)) == "domain":
            raise InputError(f"{path} is a domain; problem.file takes one of its problems")
        if (kind or files.suffix(path)[1:]) != "sas":
            sources.append(Source(_text(path), text_of(domain or domains.of(path))))
        elif domain:
            raise InputError(
                f"problem.domain does not apply to {path}, which is translated already"
            )
        else:
            sources.append(Source(_text(path)))
    return sources


class _Domains:
    """The domain files of one folder, by the words of their names other than `domain`."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths, self._by_words = paths, defaultdict[tuple[str, ...], list[Path]](list)
        for path in paths:
            self._by_words[tuple(word for word in _words(path) if word != "domain")].append(path)

    def of(self, problem: Path) -> Path:
        """The only domain, or the one that shares the longest prefix: p01-domain for p01-small."""
        words = _words(problem)
        prefixes = (words[:length] for length in range(len(words), -1, -1))
        found = next(filter(None, map(self._by_words.get, prefixes)), self._paths)
        if len(found) == 1:
            return found[0]
        names = listed(sorted(path.name for path in found))
        reason = f"its domain could be {names}" if found else "there is no domain beside it"
        raise InputError(f"{problem}: {reason}. Name it in problem.domain")


def _words(path: Path) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", id_of(path).casefold()))


def _visible(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}") from None


def _kind(path: Path) -> str | None:
    """`domain`, `problem` or `sas`, or None for any other file.

    A broken file counts as a problem, so that its run says what is wrong.
    """
    if files.suffix(path) not in (".pddl", ".sas") or not path.is_file():
        return None
    return _declared_kind(path) or ("domain" if "domain" in _words(path) else "problem")


def _declared_kind(path: Path) -> str | None:
    head = _bytes(path, whole=False)
    if head.lstrip().startswith(b"begin_version"):
        return "sas"
    found = _KIND.search(_COMMENT.sub(b"", head))
    return found[1].decode().lower() if found else None


def _text(path: Path) -> Text:
    return Text.of(path.name, _bytes(path, whole=True))


def _bytes(path: Path, whole: bool) -> bytes:
    """Bytes and not text, because the comments of older tasks may be in any encoding."""
    try:
        with files.opener(path)(path, "rb") as file:
            data: bytes = file.read(MAX_BYTES + 1 if whole else _HEAD_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # as PowerShell's > writes it
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def _natural(path: Path) -> list[Any]:
    pieces = re.split(r"([0-9]+)", path.name)
    return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)]
