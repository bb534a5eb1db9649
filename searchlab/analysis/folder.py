"""Writes a report's folder. It replaces or removes only the files that an earlier report listed."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from searchlab.errors import InputError, StorageError
from searchlab.rows.folder import folder_at
from searchlab.rows.reading import enclosing

MANIFEST = ".searchlab-report"
_OWN = re.compile(r"index\.html|tables/[a-z0-9-]+\.(csv|tex)|figures/[a-z0-9-]+\.(pdf|png)")


def report_folder(name: str | os.PathLike[str]) -> Path:
    """The folder that the user has named for a report."""
    text = os.fspath(name)
    if re.match("s3:/", text, re.I) or not isinstance(out := folder_at(text), Path):
        raise InputError("a report is written to a folder on this machine, not to a bucket")
    return out


def earlier_files(out: Path) -> set[str]:
    """What the last report wrote there. Raises if the folder cannot take a report."""
    report_folder(out)
    try:
        below = out.resolve()
        for above in enclosing(below):
            if all(name[0] not in "._" for name in below.relative_to(above).parts):
                raise InputError(
                    f"a report in {out} would keep pandas from reading the results in {above}: "
                    "choose a folder outside them, or one whose name starts with _"
                )
        if (out / MANIFEST).exists():
            names = (out / MANIFEST).read_text("utf-8", errors="replace").splitlines()
            return set(filter(_OWN.fullmatch, names))
        if out.exists() and (others := sorted(n for n in os.listdir(out) if n[0] != ".")):
            raise InputError(
                f"{out} holds other files, such as {others[0]}; a report needs a folder of its own"
            )
        existing = next(folder for folder in (below, *below.parents) if folder.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise InputError(f"cannot write a report to {out}: {existing} is not a writable folder")
    except OSError as error:
        raise InputError(f"cannot write a report to {out}: {error.strerror}") from None
    return set()


def write(out: Path, files: Mapping[str, bytes]) -> None:
    """Replaces the last report in `out` with these files, which are named relative to it."""
    earlier = earlier_files(out)
    for name in files.keys() - earlier:
        if os.path.lexists(out / name):
            raise InputError(f"{out / name} is not the last report's; move it, or write elsewhere")
    try:
        out.mkdir(parents=True, exist_ok=True)
        _write_manifest(
            out, earlier | files.keys()
        )  # first, so that a report cut short is still cleared
        for name in earlier:
            (out / name).unlink(missing_ok=True)
        for name, content in files.items():
            (out / name).parent.mkdir(exist_ok=True)
            (out / name).write_bytes(content)
        _write_manifest(out, files)
    except OSError as error:
        raise StorageError(f"cannot write a report to {out}: {error.strerror or error}") from None


def _write_manifest(out: Path, names: Iterable[str]) -> None:
    draft = out / f"{MANIFEST}.new"
    draft.write_text("".join(f"{name}\n" for name in sorted(names)), "utf-8")
    os.replace(draft, out / MANIFEST)
