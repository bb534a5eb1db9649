"""Puts a report together: one page, and a file for each of its tables and figures."""

import functools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from pandas import DataFrame

from searchlab import __version__, fonts
from searchlab.analysis import canvas, contents, folder, formats
from searchlab.analysis.averaging import is_averaged
from searchlab.analysis.exhibits import Drawing, Picture, Section, Table
from searchlab.analysis.instances import described
from searchlab.analysis.latex import latex
from searchlab.analysis.measuring import check_average
from searchlab.analysis.provenance import provenance
from searchlab.analysis.remarks import notices
from searchlab.analysis.runs import KEYS, tidy
from searchlab.analysis.tables import impossible_runs
from searchlab.errors import InputError
from searchlab.rows import impossible
from searchlab.rows.folder import Folder, folder_at
from searchlab.wording import visible

MOST_PICTURES = 75  # as each takes about half a second
_FIRST_DRAWN = ["across", "means", "anytime", "depth", "tradeoff", "cactus", "scatter", "ranking"]

Renderer = Callable[[list[Picture]], Iterable[Drawing]]


@dataclass
class Request:
    """What the user chose for a report."""

    out: Path
    title: str
    measure: str
    average: str
    folders: Sequence[Folder]


def report(
    rows: DataFrame,
    out: str | os.PathLike[str],
    title: str = "Results",
    *,
    measure: str = "generated",
    average: str = "geometric",
    folders: Iterable[str | os.PathLike[str]] = (),
) -> Path:
    """Writes the report of these rows into the folder `out`, and gives the path of its page.

    If `folders` names the results folders of the rows, the page states the commands that made them.
    """
    runs = tidy(rows, measure)
    impossible.warn(impossible.describe(impossible_runs(runs)))
    names = [folders] if isinstance(folders, str | os.PathLike) else folders
    request = Request(Path(out).expanduser(), title, measure, average, list(map(folder_at, names)))
    return write_report(runs, request, functools.partial(map, Picture.rendered))[0]


def write_report(runs: DataFrame, request: Request, render: Renderer) -> tuple[Path, DataFrame]:
    """Takes `tidy` runs. Gives the page's path, and the notices on it."""
    _check(runs, request)
    sections = contents.sections(
        runs, notice_rows := notices(runs), request.measure, request.average
    )
    crowded = runs["variant"].nunique() > canvas.FEW_VARIANTS  # then each takes longer
    left_out = _limit_pictures(sections, MOST_PICTURES * 2 // 3 if crowded else MOST_PICTURES)
    slugs = _slugs(section.title for section in sections)
    files: dict[str, bytes] = {}
    pictures: dict[str, Picture] = {}
    named_runs: set[Any] = set()
    for section, slug in zip(sections, slugs, strict=True):
        for part in section.parts:
            for exhibit in part.exhibits:
                name = f"{slug}--{exhibit.name}"
                if isinstance(exhibit, Table):
                    files |= _exported(
                        exhibit, name, f"{section.title}. {part.title}. {part.method}"
                    )
                    named_runs.update(*exhibit.runs)
                else:
                    pictures[name] = exhibit
    drawings = dict(zip(pictures, render(list(pictures.values())), strict=True))
    for name, drawing in drawings.items():
        files |= {f"figures/{name}.{kind}": image for kind, image in drawing.files.items()}
        named_runs.update(key for point in drawing.points for key in point[2:])
    data = described(runs.loc[sorted(named_runs - {None})])
    page = _template().render(
        title=request.title,
        version=__version__,
        sections=list(zip(sections, slugs, strict=True)),
        origin=provenance(runs, request.folders),
        numbers={name: n for n, name in enumerate(runs["variant"].cat.categories)},
        drawings={name: drawing.svg for name, drawing in drawings.items()},
        data=data | {"points": {name: drawing.points for name, drawing in drawings.items()}},
        is_averaged=is_averaged(runs),
        left_out=left_out,
        undrawable=_undrawable(runs) if drawings else "",
    )
    folder.write(request.out, files | {"index.html": _encoded(page)})
    return request.out / "index.html", notice_rows


def _check(runs: DataFrame, request: Request) -> None:
    """Refuses a bad request before any work is done."""
    folder.earlier_files(request.out)
    if runs.empty:
        raise InputError("there are no runs to report on yet")
    check_average(runs, request.measure, request.average)
    if request.measure != "generated" and runs[request.measure].isna().all():
        raise InputError(f"no run has a value of {request.measure}, so it cannot be the measure")


def _exported(table: Table, name: str, about: str) -> dict[str, bytes]:
    source = latex(table.header, table.body, table.labels, f"{about} {table.caption}", table.note)
    return {
        f"tables/{name}.csv": _encoded(formats.csv(table.data)),
        f"tables/{name}.tex": _encoded(source),
    }


def _limit_pictures(sections: list[Section], room: int) -> list[str]:
    """Removes whole kinds of figure until the rest are few enough, and names those kinds."""
    parts = [part for section in sections for part in section.parts]
    counts = Counter(e.name for part in parts for e in part.exhibits if isinstance(e, Picture))
    rank = {kind: n for n, kind in enumerate(dict.fromkeys([*_FIRST_DRAWN, *counts]))}
    left_out = []
    for kind in sorted(counts, key=lambda kind: (counts[kind] > 3, rank[kind])):  # rare ones stay
        if counts[kind] <= room:
            room -= counts[kind]
        else:
            left_out.append(kind)
    for part in parts:
        part.exhibits = [e for e in part.exhibits if isinstance(e, Table) or e.name not in left_out]
    for section in sections:
        section.parts = [part for part in section.parts if part.exhibits or part.findings]
    return left_out


def _undrawable(runs: DataFrame) -> str:
    """The characters of names that no installed font has."""
    names = (visible(name) for key in KEYS for name in runs[key].cat.categories)
    return "".join(c for c in sorted(set("".join(names))) if not fonts.family_with(c))


def _slugs(titles: Iterable[str]) -> list[str]:
    """Names for files and links, distinct on any file system."""
    found: list[str] = []
    for title in titles:
        slug, n = formats.slug(title), 1
        while slug in found:
            slug = f"{formats.slug(title)}-{(n := n + 1)}"
        found.append(slug)
    return found


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _template() -> Any:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("searchlab.analysis"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(slug=formats.slug, visible=visible)
    return environment.get_template("report.html")
