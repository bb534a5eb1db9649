"""Boards written as lines of numbers: one a line or over several, perhaps numbered or after a size."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from searchlab.errors import InputError
from searchlab.problems.boards import read_numbers
from searchlab.problems.formats import files

Line = tuple[int, str]  # its number and its text
Read = Callable[[str], Any]  # gives a board, or raises
_MOST_ROWS, _MOST_EXTRA_NUMBERS = 12, 6
_SMALLEST_BEFORE_EXTRAS = 9  # a shorter run of numbers may be a board by chance
_NUMBERS = re.compile(r"[\d\s_,;:./|()\[\]\"']*")
_SHAPE = re.compile(r"\W*(\d\d?)\s*[x×,; \t]\s*(\d\d?)\W*", re.I)


class Boards(NamedTuple):
    boards: list[Any]
    ids: list[str] | None = None
    remarks: tuple[str, ...] = ()  # on what else the lines hold


def read_lines(path: Path, lines: list[Line], read: Read) -> Boards:
    """Plain boards if the lines are that, and else boards with numbers above or beside them."""
    if headed := _under_headings(path, lines, read):
        return headed
    try:
        return Boards([board for _, board in _grouped(path, lines, read)])
    except InputError:
        if found := _after_shape(path, lines, read) or _in_rows(path, lines, read):
            return found
        raise


def read_each(path: Path, lines: Any, read: Read) -> Iterator[Any]:
    """A board from each line."""
    for number, text in lines:
        try:
            yield read(text)
        except InputError as error:
            raise files.at(path, number, error) from None


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|_+", text) if _NUMBERS.fullmatch(text) else []


def _grouped(path: Path, lines: list[Line], read: Read) -> list[tuple[Line, Any]]:
    """Each board with its text, with as few lines to a board as make sense of them all."""
    errors = []
    for height in range(1, min(len(lines), _MOST_ROWS) + 1):
        groups = (lines[n : n + height] for n in range(0, len(lines), height))
        joined = [(group[0][0], "\n".join(text for _, text in group)) for group in groups]
        boards: list[Any] = []
        try:
            boards.extend(read_each(path, joined, read))
            return list(zip(joined, boards, strict=True))
        except InputError as error:
            errors.append((len(boards) * height, -height, error))
    raise max(errors)[2]  # of the reading that got furthest


def _under_headings(path: Path, lines: list[Line], read: Read) -> Boards | None:
    """A small number on a line of its own is a size, a count, or the next board's id."""
    alone = {n: int(m[1]) for n, text in lines if (m := re.fullmatch(r"([1-9]\d{0,2}|0)\W*", text))}
    rest = [line for line in lines if line[0] not in alone]
    if lines[0][0] not in alone or not rest:
        return None
    try:
        grouped = _grouped(path, rest, read)
    except InputError:
        found = _in_rows(path, rest, read)
        if found and list(alone.values()) == [len(found.boards)]:
            return found._replace(remarks=(*found.remarks, f"line {lines[0][0]} is their count"))
        return None
    boards, numbers = [board for _, board in grouped], list(alone.values())
    cells = [len(read_numbers(text)[0]) for (_, text), _ in grouped]
    if len(numbers) in (1, len(boards)):
        pairs = zip(itertools.cycle(numbers), cells)
        if all(size in (n * n, n, n + 1) for n, size in pairs):  # 3, 9 and 8 for the 8-puzzle
            return Boards(boards, None, (f"line {lines[0][0]} is the size",))
    if numbers == [len(boards)]:
        return Boards(boards, None, (f"line {lines[0][0]} is their count",))
    if len(numbers) == len(boards) > 1 and _are_rising(numbers):
        return Boards(boards, list(map(str, numbers)), ("each stands under its id",))
    reason = f"{numbers[0]} is neither the size of the boards nor their number, {len(boards):,}"
    raise files.at(path, lines[0][0], reason)


def _after_shape(path: Path, lines: list[Line], read: Read) -> Boards | None:
    """The first line gives the rows and the columns."""
    if len(lines) < 2 or not (shape := _SHAPE.fullmatch(lines[0][1])):
        return None
    rows, columns = map(int, shape.groups())

    def in_shape(text: str) -> Any:
        board, typed_rows = read_numbers(text)
        if len(board) != rows * columns or typed_rows not in (None, rows):
            raise InputError(
                f"{text!r} is not {rows} rows of {columns}, as line {lines[0][0]} says"
            )
        cells = [map(str, board[n : n + columns]) for n in range(0, len(board), columns)]
        return read("/".join(map(" ".join, cells)))

    if len(_words(lines[1][1])) not in (columns, rows * columns):
        return None
    boards = [board for _, board in _grouped(path, lines[1:], in_shape)]
    return Boards(boards, None, (f"line {lines[0][0]} is the size",))


def _in_rows(path: Path, lines: list[Line], read: Read) -> Boards | None:
    """A board a line, with an id before it or other numbers after it."""
    rows = [_words(text) for _, text in lines]
    if not all(rows) or all(map(_is_permutation, rows)):  # that is a board of another shape
        return None
    found, errors = [], []
    for first, size in _placements(rows):
        texts = [
            (n, " ".join(row[first : first + size]))
            for (n, _), row in zip(lines, rows, strict=True)
        ]
        boards: list[Any] = []
        try:
            boards.extend(read_each(path, texts, read))
        except InputError as error:
            errors.append((len(boards), first, size, error))
            continue
        remarks = ["the first number of each line is its id"] if first else []
        if extras := max(rows, key=len)[first + size :]:
            remarks.append(f"the numbers after the board, such as {extras[0]}, are not used")
        found.append(Boards(boards, [row[0] for row in rows] if first else None, tuple(remarks)))
    if len(found) > 1:
        one, other = ("; ".join(each.remarks) for each in found[:2])
        raise InputError(
            f"{path} has two readings: {one}; or {other}. Put each board in one cell of a table"
        )
    if not found and errors and max(errors)[0]:  # the earlier lines show what was meant
        raise max(errors)[3]
    return found[0] if found else None


def _placements(rows: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Where in each row the board may begin, and how many numbers it may have."""
    width, leaders = min(map(len, rows)), [row[0] for row in rows]
    are_ids = "".join(leaders).isdigit() and len(set(leaders)) == len(leaders)
    if are_ids and _are_rising(list(map(int, leaders))) and width > 1:
        if len(rows) > 1 or width - 1 in (9, 16, 25):  # one stack with a slip is not numbered
            yield 1, width - 1
    elif are_ids and width > _SMALLEST_BEFORE_EXTRAS:
        yield 1, width - 1
    for first, extra in itertools.product(range(1 + are_ids), range(1, _MOST_EXTRA_NUMBERS + 1)):
        size = width - first - extra
        if size >= _SMALLEST_BEFORE_EXTRAS and (len(rows) > 1 or size in (16, 25)):
            yield first, size


def _is_permutation(row: list[str]) -> bool:
    numbers = sorted(int(word) if word.isdigit() else 0 for word in row)
    return numbers == list(range(len(numbers)))


def _are_rising(numbers: list[int]) -> bool:
    return all(a < b for a, b in itertools.pairwise(numbers))
