"""Maps as matrices of numbers: 0 and 1 for floor and walls, or the cost of entering each cell."""

import csv
import math
import re
from pathlib import Path

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.errors import InputError
from searchlab.problems.formats import files, maze, tables
from searchlab.problems.formats.edges import as_float
from searchlab.problems.formats.maze import GOAL_MARKS, START_MARKS, Maze, Row, Undecided
from searchlab.problems.grid.terrain import BLOCKED, LAND, MAX_COST, MAX_SIDE, Terrain

_WALLS = ("#", "@", "%", "X", "x", "∞")
_FLOOR = (".", *START_MARKS, *GOAL_MARKS)
_NUMBER = "0"  # among the symbols, it stands for any number


def words(text: str) -> list[str]:
    """What stands between a line's separators, brackets and quotes."""
    return re.findall(r"""[^\s,;\[\]"']+""", text)


def is_matrix(rows: list[Row]) -> bool:
    """Whether there are numbers, or something separates the cells."""
    texts = [row.text.strip() for row in rows]
    if any(re.search(r"[0-9,;\t]", text) for text in texts):
        return True
    return all(re.fullmatch(r"\S( \S)+", t) for t in texts) and any("." in t for t in texts)


def read(path: Path, rows: list[Row], blocked: str | None, remark: str) -> Maze | Undecided:
    """`blocked` is the number that stands for a wall, or `none`."""
    matrix = _Matrix(path, [row for row in rows if words(row.text)], remark)
    numbers = matrix.values[np.isfinite(matrix.values)]
    distinct = set(np.unique(numbers).tolist())
    if blocked is not None:
        return matrix.maze(_wall_value(path, blocked, distinct))
    if distinct in ({0, 1}, {0, 255}) and not np.isinf(matrix.values).any():
        return Undecided({f"{wall:g}": matrix.maze(wall) for wall in sorted(distinct)})
    lowest = min(distinct, default=1)
    if len(distinct) > 1 and lowest == 0 or distinct in ({0}, {1}) and "." in matrix.symbols:
        raise matrix.error(
            matrix.values == lowest,
            f"{lowest:g} may be a wall (problem.blocked={lowest:g}) "
            "or a cell's cost (problem.blocked=none)",
        )
    return matrix.maze(None)


def _wall_value(path: Path, blocked: str, distinct: set[float]) -> float | None:
    if blocked.lower() == "none" or blocked in _WALLS:
        return None
    value = as_float(blocked)
    if value not in distinct and not (value in (0, 1) and distinct <= {0, 1}):
        raise InputError(f"problem.blocked must be a number in {path}, or none, not {blocked!r}")
    return value


class _Matrix:
    """In `values`, a wall's symbol is infinite, and a symbol for floor is NaN."""

    def __init__(self, path: Path, rows: list[Row], remark: str) -> None:
        self.path, self.remarks = path, [remark]
        self.separator = _separator(rows)
        self.ambiguous = _ambiguous_numbers(rows, self.separator)
        cells = self._split(rows[0])
        # A spreadsheet may have empty columns on the left, and pandas numbers rows and columns.
        self.margin = next((n for n, cell in enumerate(cells) if cell), 0)
        if _counts_from_zero(cells[self.margin :]) and self._has_labels(rows):
            self.remarks.append(maze.left_out([rows[0].line], "the numbers of the columns"))
            rows = rows[1:]
        elif any(any(self._split(row)[: self.margin]) for row in rows if self.margin):
            raise files.at(path, rows[0].line, "the first cell is empty")
        self.rows, width = rows, len(cells) - self.margin
        if max(width, len(rows)) > MAX_SIDE:
            raise files.at(path, rows[0].line, maze.TOO_LARGE)
        self.values = np.empty((len(rows), width))
        self.symbols = "".join(self._read_row(y, row) for y, row in enumerate(rows))

    def maze(self, wall: float | None) -> Maze:
        """The map in which cells with the value `wall` are walls."""
        values, width = self.values, self.values.shape[1]
        is_wall = (values == math.inf) | (values == wall)
        is_number = ~is_wall & ~np.isnan(values)
        self._check_costs(is_number, wall)
        numbers = values[is_number]
        is_plain = any((numbers == floor).all() for floor in (0, 1, 255 if wall == 0 else 1))
        costs = None if is_plain else np.where(is_number, values, 1.0 * ~is_wall) + 0.0
        terrain = Terrain(np.where(is_wall, BLOCKED, LAND).astype(np.uint8), costs)

        walls = {s for s in _WALLS if s in self.symbols}
        walls |= {f"{value:g}" for value in np.unique(values[is_wall & self._is_written_number])}
        floor = {s for s in _FLOOR if s in self.symbols}
        if is_plain:
            floor = floor & {"."} | {f"{value:g}" for value in numbers[:1]}
            meaning = f"floor {maze.spelled(floor)}"
        else:
            meaning = f"entering a cell costs its number, {numbers.min():g} to {numbers.max():g}"
            meaning += f", and 1 for {maze.spelled(floor)}" if floor else ""
        meaning = f"walls {maze.spelled(walls)}, {meaning}"
        starts, goals = (maze.marks_in(self.symbols, width, m) for m in (START_MARKS, GOAL_MARKS))
        reading = maze.described("a matrix", terrain, meaning, *self.remarks)
        return Maze(terrain, reading, starts, goals)

    def error(self, is_wrong: Array, message: str) -> InputError:
        """An error at the first of some cells."""
        y, x = divmod(int(np.argmax(is_wrong)), is_wrong.shape[1])
        return files.at(self.path, self.rows[y].line, f"in cell {x} {y}, {message}")

    @property
    def _is_written_number(self) -> Array:
        codes = np.frombuffer(self.symbols.encode("ascii", "replace"), np.uint8)
        return np.array(codes == ord(_NUMBER)).reshape(self.values.shape)

    def _check_costs(self, is_cost: Array, wall: float | None) -> None:
        values = self.values
        if (is_wrong := is_cost & ((values < 0) | (values > MAX_COST))).any():
            value = f"{values[is_wrong][0]:.15g}"
            raise self.error(
                is_wrong,
                f"{value} is not a cost from 0 to {MAX_COST:,}; "
                f"if it stands for a wall, add problem.blocked={value}",
            )
        if wall == 1 and (values == 0).any() and (is_code := is_cost & (values != 0)).any():
            raise self.error(
                is_code,
                f"{values[is_code][0]:g} is neither floor (0) nor a wall (1); "
                "mark the start with S and the goal with G",
            )

    def _has_labels(self, rows: list[Row]) -> bool:
        """Whether a first row of 0, 1, 2 … cannot be a row of the map."""
        if self.margin:
            labels = [self._split(row)[self.margin - 1 :][:1] for row in rows[1:]]
            if labels and labels == [[str(y)] for y in range(len(labels))]:
                self.remarks.append("the numbers of the rows left out")
                return True
            return False
        is_binary = all(set(self._split(row)) <= {"0", "1"} for row in rows[1:])
        return len(rows) > 1 and len(self._split(rows[0])) > 2 and is_binary

    def _split(self, row: Row) -> list[str]:
        text = re.sub(r"[\[\]']", "", row.text)
        if not self.separator:
            return list("".join(words(text)))
        if self.separator == " ":
            return [cell.strip('"') for cell in text.split()]
        try:
            cells = next(csv.reader([text], delimiter=self.separator, skipinitialspace=True))
        except csv.Error as error:
            raise files.at(self.path, row.line, error) from None
        while cells and not cells[-1].strip():
            cells.pop()
        return [cell.strip() for cell in cells]

    def _read_row(self, y: int, row: Row) -> str:
        """Fills a row of `values`, and gives a symbol for each of its cells."""
        cells = self._split(row)[self.margin :]
        maze.check_widths(self.path, [row], [len(cells)], self.values.shape[1])
        value_of = {cell: self._value(row, cell) for cell in dict.fromkeys(cells)}
        self.values[y] = [value_of[cell] for cell in cells]
        symbols = {cell: cell for cell in (*_WALLS, *_FLOOR)}
        return "".join([symbols.get(cell, _NUMBER) for cell in cells])

    def _value(self, row: Row, cell: str) -> float:
        if cell in _WALLS or cell in _FLOOR:
            return math.inf if cell in _WALLS else math.nan
        if self.ambiguous.fullmatch(cell):
            raise files.at(self.path, row.line, f"{cell!r} is ambiguous; write numbers as 1234.5")
        if math.isnan(value := tables.value_of(cell)):
            what = f"{cell[:40]!r} is no terrain" if cell else "a cell is empty"
            legend = "a matrix holds numbers, # or inf for walls, and S and G for the ends"
            raise files.at(self.path, row.line, f"{what}: {legend}")
        return value


def _separator(rows: list[Row]) -> str:
    """Empty if each character is a cell."""
    texts = [row.text.strip() for row in rows]
    if all(len(words(text)) == 1 for text in texts):
        return ""
    for separator in ";\t":
        if all(separator in text for text in texts):
            return separator
    has_spaces = all(re.search(r"[^\s,\[]\s+[^\s,\]]", text) for text in texts)
    return " " if has_spaces or "," not in texts[0] else ","


def _ambiguous_numbers(rows: list[Row], separator: str) -> re.Pattern[str]:
    """Those in which a comma or a point may separate thousands, as in 1,200."""

    def has(pattern: str) -> bool:
        return any(re.search(pattern, row.text) for row in rows)

    has_decimal_commas = separator != "," and has(r"\d,\d")
    has_decimal_points = has(r"\.(\d{1,2}|\d{4,})\b|\b0\.\d")
    is_doubtful = has_decimal_commas or separator == ";" and not has_decimal_points
    return re.compile(r"[1-9]\d{0,2}[,.]\d{3}" if is_doubtful else r"[1-9]\d{0,2},\d{3}")


def _counts_from_zero(cells: list[str]) -> bool:
    return cells == [str(x) for x in range(len(cells))]
