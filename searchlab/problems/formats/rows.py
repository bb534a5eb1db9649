"""The rows of a text file or a spreadsheet, before anything is known about their meaning."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from searchlab.errors import InputError, unknown
from searchlab.problems.formats import sheets
from searchlab.problems.formats.files import at, composed, lines
from searchlab.wording import listed

TOP_ROWS = 50  # how far down a header may stand
# If two fit equally well, the earlier one is taken: it is less likely to be part of a cell.
_SEPARATORS = "\t;|, "
_COMMENTS = ("# ", "% ", "%%")
_Numbered = Iterable[tuple[int, list[str]]]


def heading(text: str) -> str:
    """A column's name without its case, spacing and unit: `Cost (km)` is `cost`."""
    return re.sub(r"[(\[].*|[\W_]", "", text.casefold())


def reading(source: Path | str, text: str, unused: Sequence[str] = ()) -> str:
    """The line that says how a file was read, and what was left out."""
    name = source.name if isinstance(source, Path) else source
    return f"{name}: {text}; not used: {listed(unused, 10)}" if unused else f"{name}: {text}"


@dataclass
class Rows:
    """Without empty rows, comments, an empty margin and the empty cells at the end of a row."""

    path: Path
    cells: list[list[str]]
    line_numbers: list[int]
    unused: list[str]

    @cached_property
    def first(self) -> int:
        """The first row with more than one cell filled. A title fills only one."""
        wide = (n for n, row in enumerate(self.cells) if len(row) - row.count("") > 1)
        return next(wide, len(self.cells))

    def unused_above(self, row: int) -> list[str]:
        """What is left out if a table begins at this row."""
        return [f"line {line}" for line in self.line_numbers[:row]] + self.unused


def read_rows(
    path: Path, headings: Collection[str] = (), sheet: str | None = None, key: str | None = None
) -> Rows:
    """Of a workbook it takes `sheet`, which the user sets by `key`, or the one with `headings`."""
    if not sheets.is_workbook(path):
        if sheet is not None:
            raise InputError(f"{key} does not apply to {path}, which is not a workbook")
        return _tidied(path, _split(path))
    book = {name: _tidied(path, rows) for name, rows in sheets.read(path).items()}
    filled = [name for name, rows in book.items() if rows.cells]
    if sheet is None:
        likely = [name for name in filled if book[name].first < len(book[name].cells)]
        likely = [name for name in likely if _has_header(book[name], headings)] or likely
        if not likely:
            raise InputError(f"{path} has no rows of two or more columns")
        if len(likely) > 1:
            fix = f"Choose one with {key}" if key else "Save the one that you mean as its own file"
            raise InputError(f"{path} has tables on the sheets {listed(likely)}. {fix}")
        (sheet,) = likely
    elif sheet not in book:
        raise unknown(f"{key} (a sheet of {path})", sheet, book)
    book[sheet].unused += [f"sheet {name}" for name in filled if name != sheet]
    return book[sheet]


def _has_header(rows: Rows, headings: Collection[str]) -> bool:
    return any(sum(heading(cell) in headings for cell in row) > 1 for row in rows.cells[:TOP_ROWS])


def _tidied(path: Path, numbered: _Numbered) -> Rows:
    rows = Rows(path, [], [], [])
    for line, cells in numbered:
        row = list(map(str.strip, cells))
        while row and not row[-1]:
            row.pop()
        if row and not row[0].startswith(_COMMENTS):
            rows.cells.append(row)
            rows.line_numbers.append(line)
    if rows.cells and re.fullmatch("end of (input|file|data)", " ".join(rows.cells[-1]).lower()):
        rows.cells.pop()
        rows.unused.append(f"line {rows.line_numbers.pop()}")
    table = rows.cells[rows.first :]
    while table and not any(row[0] for row in table):
        for row in table:
            del row[0]
    return rows


def _split(path: Path) -> Iterator[tuple[int, list[str]]]:
    top = [line for line in islice(lines(path), 4 * TOP_ROWS) if line.strip()]
    top = [line for line in top if not line.startswith(_COMMENTS)]
    separator = max(_SEPARATORS, key=lambda mark: _regularity(top, mark))
    # An added empty line comes out as an empty row, unless a quote is still open.
    reader = _reader(chain(map(composed, lines(path)), ["\n"]), separator)
    line, end, cells = 0, 0, []
    try:
        for cells in reader:
            line, end = end + 1, reader.line_num
            yield line, cells
    except csv.Error as error:
        raise at(path, end + 1, error) from None
    if cells:
        raise at(path, line, 'a quote (") is opened and never closed')


def _regularity(top: list[str], separator: str) -> tuple[int, bool]:
    """How many lines it cuts into the same number of cells. Spaces count only as a last resort."""
    try:
        widths = Counter(len(row) for row in _reader(top, separator) if len(row) > 1)
    except csv.Error:
        return 0, False
    rows = max(widths.values(), default=0)
    return (min(rows, 1 + rows // 3) if separator == " " else rows), separator != " "


def _reader(text: Iterable[str], separator: str) -> Any:
    if separator == " ":
        spaced = (line.replace("\t", " ").strip() for line in text)
        text = ("" if line[:2] in ("#", "# ", "%", "% ") else line for line in spaced)
    return csv.reader(text, delimiter=separator, skipinitialspace=True)
