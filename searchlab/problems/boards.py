"""Boards and stacks: permutations as people type them."""

import functools
import re
from collections.abc import Callable
from typing import Any

from searchlab.errors import InputError

Board = tuple[int, ...]
_ONLY_A_BOARD = re.compile(r"[\d\s_,;/|()\[\]\"']*")
_SPACED = re.compile(r"[0-9]{1,3}( [0-9]{1,3}){1,999}")


def read_numbers(value: Any) -> tuple[Board, int | None]:
    """The numbers, with 0 for `_`, and the number of rows if they were set out in rows."""
    is_listed = isinstance(value, tuple | list) and len(value) <= 1000
    if is_listed and set(map(type, value)) == {int} and min(value) >= 0:
        return tuple(value), None
    if not isinstance(value, str):
        value = str(value.tolist() if hasattr(value, "tolist") else value)
        value = re.sub(r"np\.\w+\((\d+)\)", r"\1", value)
    if _SPACED.fullmatch(value):  # as most are, and ten times as fast
        return tuple(map(int, value.split())), None
    if len(value) > 10_000 or not _ONLY_A_BOARD.fullmatch(value):
        raise InputError(f"{value[:100]!r} should be whole numbers, separated by spaces or commas")
    lines = [line for line in re.split(r"[/;|\n\])]", value) if re.search(r"\w", line)]
    rows = [re.findall(r"\d+|_+", line) for line in lines]
    packed = [line.strip() for line in lines]
    if 4 <= len("".join(packed)) <= 10 and all(re.fullmatch(r"\w\w+", line) for line in packed):
        rows = list(map(list, packed))  # 283164705, or 283/164/705
    if re.search(r"\d{11}", value):
        raise InputError(f"{value[:100]!r} has a number that is too large")
    in_rows = len(rows) > 1 and len(rows[0]) > 1
    if in_rows and len(set(map(len, rows))) > 1:
        raise InputError(f"the rows of {value!r} differ in length")
    board = tuple([0 if cell[0] == "_" else int(cell) for row in rows for cell in row])
    return board, len(rows) if in_rows else None


def check_permutation(board: Board, lowest: int) -> None:
    """Raises unless `board` has each number from `lowest` up exactly once."""
    wanted = range(lowest, lowest + len(board))
    if missing := set(wanted).difference(board):
        raise InputError(
            f"{show(board)} should have each number from {wanted[0]} to {wanted[-1]} once, "
            f"but lacks {show(tuple(sorted(missing)))}"
        )


def is_one_board(text: str) -> bool:
    """Whether commas in `text` are inside one board, and not between several."""
    cells = re.findall(r"\d+|_", text)
    is_permutation = len(set(cells)) == len(cells) and max(map(len, cells), default=0) < 4
    return is_permutation or not re.search(r"\d[ /]+\d|\d{4}", text)


@functools.lru_cache(maxsize=256)
def show(board: Board) -> str:
    return " ".join(map(str, board))


def read_key(key: str, read: Callable[[Any], Any], value: Any) -> Any:
    """`read(value)`, with the name of the key put before any error."""
    try:
        return read(value)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
