"""Reads tables as people save them. Every error names the file and the line."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from searchlab.errors import InputError, unknown
from searchlab.problems.formats.edges import as_float
from searchlab.problems.formats.files import at
from searchlab.problems.formats.rows import TOP_ROWS, Rows, heading, read_rows, reading
from searchlab.wording import listed

_COSTS_CLAIMED = (["optimal", "optimalcost"], ["cost", "distance"], ["optimallength", "length"])
_ID = re.compile(
    r"(edge|link|arc|road|route|row|segment|osm|f)?(id|no|nr|number|index|key)|unnamed0|"
)


def is_id(name: str) -> bool:
    """Whether a column or an attribute of this name only numbers the rows. No name counts too."""
    return bool(_ID.fullmatch(heading(name)))


def looks_numeric(text: str) -> bool:
    """Whether it is meant as a number, even if `5 km` or `$5` cannot be read as one."""
    return bool(re.match(r"[^\w{]{0,2}\d", text))


def is_number(text: str) -> bool:
    """Whether it is a number in some usual notation, such as `1,5` or `1 200`."""
    return bool(
        re.fullmatch(r"[-+−]?([\d.,' _\xa0\u202f]*\d\.?(e[-+]?\d+)?|inf|nan)", text.lower())
    )


def value_of(cell: str) -> float:
    """The number in a cell, which may have a decimal comma or a typeset minus. NaN if it has none."""
    return as_float(cell.replace(",", ".").replace("−", "-"))


@dataclass
class Table:
    """Rows of text under an optional header, each with its line in the file."""

    path: Path
    header: list[str] | None
    rows: list[list[str]]  # all of one length
    line_numbers: list[int]
    unused: Sequence[str] = ()  # the lines and sheets that are no part of the table

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def label(self, column: int) -> str:
        """A column as messages name it."""
        return self.header and self.header[column] or f"column {column + 1}"

    def reading(self, text: str, used: Collection[int | None]) -> str:
        """The line that says how the file was read, and what was left out."""
        others = [self.label(n) for n in range(self.width) if n not in used]
        return reading(self.path, text, [*others, *self.unused])

    def headed(self, names: Collection[str]) -> list[int]:
        """The columns with one of these headings."""
        return [n for n, name in enumerate(self.header or ()) if heading(name) in names]

    def column(self, names: Collection[str], what: str = "") -> int | None:
        """The one column with one of these headings."""
        found = self.headed(names)
        if len(found) > 1:
            choices = " and ".join(repr(self.label(n)) for n in found)
            raise InputError(f"{self.path}: {choices} could each be the column {what or 'meant'}")
        return found[0] if found else None

    def named(self, key: str, name: str) -> int:
        """The column that the user names by its heading, or by its number from 1."""
        if re.fullmatch(r"[0-9]{1,6}", name) and 1 <= int(name) <= self.width:
            return int(name) - 1
        if self.header is None:
            raise InputError(
                f"{key}: {self.path} has no header, so give a number from 1 to {self.width}, "
                f"not {name!r}"
            )
        if self.header.count(name) == 1:
            return self.header.index(name)
        column = self.column([heading(name)], f"for {key}")
        if column is None:
            raise unknown(f"{key} (a column of {self.path})", name, self.header)
        return column

    def chosen(self, names: Sequence[str], roles: str) -> list[int]:
        """The two or three columns of `problem.columns`."""
        columns = [self.named("problem.columns", name) for name in names]
        if len(columns) not in (2, 3) or len(set(columns)) < len(columns):
            raise InputError(
                f"problem.columns must name two or three different columns ({roles}), "
                f"not {','.join(names)}"
            )
        return columns

    def others(self, used: Collection[int | None]) -> list[int]:
        """The remaining columns, without those that are headed as ids."""
        return [
            n
            for n in range(self.width)
            if n not in used and not (self.header and is_id(self.header[n]))
        ]

    def numeric(self, columns: Sequence[int]) -> list[int]:
        """Those of the columns that hold a number."""
        return [n for n in columns if any(looks_numeric(row[n]) for row in self.rows)]

    def labels(self, columns: Sequence[int]) -> str:
        return listed(map(self.label, columns))

    def texts(self, column: int) -> list[str]:
        cells = [row[column] for row in self.rows]
        if "" in cells:
            raise self.error(cells.index(""), f"the cell for {self.label(column)} is empty")
        return cells

    def numbers(self, column: int) -> list[float]:
        cells = self.texts(column)
        try:
            if not math.isnan(sum(values := list(map(float, cells)))):
                return values
        except ValueError:
            pass
        # A comma is a decimal comma once any cell shows that it cannot separate thousands.
        commas = [cell for cell in cells if "," in cell]
        decimal = any(not re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", c) for c in commas)
        return [self._number(row, cell, decimal) for row, cell in enumerate(cells)]

    def filled_numbers(self, column: int) -> dict[int, float]:
        """By row, from a column in which cells may be empty."""
        rows = [n for n, row in enumerate(self.rows) if row[column]]
        filled = [self.rows[n] for n in rows], [self.line_numbers[n] for n in rows]
        return dict(zip(rows, Table(self.path, None, *filled).numbers(column), strict=True))

    def ids(self) -> list[str] | None:
        column = self.column(["id", "instance"], "of ids")
        ids = None if column is None else self.texts(column)
        self.refuse_repeats(ids or [], "the id")
        return ids

    def claimed_column(self) -> int | None:
        """The column of optimal costs."""
        found = (self.column(names, "of optimal costs") for names in _COSTS_CLAIMED)
        return next((column for column in found if column is not None), None)

    def claimed_costs(self) -> list[float | None] | None:
        """From a column such as `optimal`, in which cells may be empty."""
        if (column := self.claimed_column()) is None:
            return None
        costs = self.filled_numbers(column)
        return [costs.get(n) for n in range(len(self.rows))]

    def refuse_repeats(self, cells: Sequence[str], what: str) -> None:
        seen: dict[str, int] = {}
        for row, cell in enumerate(cells):
            if seen.setdefault(cell, row) != row:
                raise self.error(
                    row, f"{what} {cell!r} is on line {self.line_numbers[seen[cell]]} too"
                )

    def error(self, row: int, message: object) -> InputError:
        return at(self.path, self.line_numbers[row], message)

    def _number(self, row: int, cell: str, decimal_comma: bool) -> float:
        if "," in cell and not decimal_comma or "." in cell and decimal_comma:
            raise self.error(row, f"{cell!r} is ambiguous; write numbers as 1234.5")
        if math.isnan(value := value_of(cell)):
            raise self.error(row, f"{cell!r} is not a number")
        return value


def read_table(
    path: Path, headings: Collection[str], number_column: int | None = None, enough: int = 2
) -> Table:
    """A table of two or more columns, under the header that `find_header` finds."""
    rows = read_rows(path, headings)
    return table_of(rows, find_header(rows, headings, number_column, enough))


def find_header(
    rows: Rows, headings: Collection[str], number_column: int | None = None, enough: int = 2
) -> int | None:
    """The first row with `enough` of `headings`, unless there are data above it.

    Failing that, and if numbers are expected from `number_column` on, it is the first row if that
    has text where the rows below have numbers.
    """
    top = rows.cells[:TOP_ROWS]
    for n, row in enumerate(top):
        if len(row) > 1 and sum(heading(cell) in headings for cell in row) >= enough:
            if not any(_is_data(above, row, number_column) for above in top[:n]):
                return n
            break
    if number_column is None or len(top) < rows.first + 2:
        return None
    row, *below = top[rows.first :]
    if len(row) > number_column and any(map(is_number, below[0][number_column:])):
        return None if any(map(is_number, row[number_column:])) else rows.first
    if any(map(is_number, row)) or any(cell in other for cell in row if cell for other in below):
        return None
    has_numbers = any(all(map(is_number, column)) for column in zip(*below, strict=False))
    return rows.first if has_numbers and len(row) >= len(below[0]) else None


def table_of(rows: Rows, header_row: int | None, first: int | None = None) -> Table:
    """The table under a header, or from the row `first`. The rows above it are noted as unused."""
    if header_row is not None:
        first = header_row
    elif first is None:
        first = rows.first
    begin = first + (header_row is not None)
    body, line_numbers = rows.cells[begin:], rows.line_numbers[begin:]
    if not body:
        kind = "of two or more columns" if first >= len(rows.cells) else "below its header"
        raise InputError(f"{rows.path} has no rows {kind}")
    width = len(rows.cells[first])
    for line, row in zip(line_numbers, body, strict=True):
        if len(row) > width:
            raise at(
                rows.path,
                line,
                f"there are {len(row)} cells, but line {rows.line_numbers[first]} has {width}. "
                "If one of the two is a title or a note, begin it with '# '",
            )
        if len(row) < width:
            row += [""] * (width - len(row))
    header = None if header_row is None else rows.cells[header_row]
    return Table(rows.path, header, body, line_numbers, rows.unused_above(first))


def table_as_told(rows: Rows, found: int | None, header: bool | None) -> Table:
    """The table under the header that was found, unless `problem.header` says otherwise."""
    if header is False:
        return table_of(rows, None)
    if header and found is None:
        row, *below = rows.cells[rows.first : rows.first + 2] or [[]]
        if below and (len(row) != len(below[0]) or all(map(is_number, row))):  # counts, or a title
            return table_of(rows, None, rows.first + 1)
        found = rows.first
    return table_of(rows, found)


def given_headings(names: Iterable[str]) -> set[str]:
    """The headings among columns that the user names by heading or by number."""
    return {heading(name) for name in names if not name.isdigit()}


def _is_data(row: list[str], header: list[str], number_column: int | None) -> bool:
    """Whether a row above a likely header shows that it is none, as `start,A` above `start,goal`."""
    if len(row) == len(header) and any(cell and cell in header for cell in row):
        return True
    return number_column is not None and len(row) > 2 and any(map(is_number, row[number_column:]))
