"""Files of boards or stacks: a table with a column of them, or lines. Either may hold goals."""

import csv
import re
from pathlib import Path
from typing import Any, NamedTuple

from searchlab.errors import InputError, one_of
from searchlab.problems.formats import files, tables
from searchlab.problems.formats.board_lines import Boards, Line, Read, read_each, read_lines
from searchlab.wording import counted, listed

ROLES = ("starts", "start_goal", "goal_start")  # the values of `problem.boards`
_STARTS = "tiles board start stack pancakes state initial initialstate startstate puzzle".split()
_GOALS = "goal goalstate target targetstate end endstate final finalstate".split()
_CLAIMS = re.compile("optimal.*|cost|distance|length")
_LABEL = re.compile(
    r"\W*(?:(goal|target|final)|start|initial)(?:[ _]?(?:state|board|stack))?\b[\s:=]*([^a-z]*)",
    re.I,
)
_TOP_LINES = 50


class Listed(NamedTuple):
    """The boards in a file, with the ids, optimal costs and goals that it gives."""

    boards: list[Any]
    ids: list[str] | None
    costs: list[float | None] | None
    goals: list[Any] | None  # one for each board
    reading: str


def read_file(path: Path, read: Read, roles: object = None, has_goal: bool = False) -> Listed:
    """`roles` is `problem.boards`, and `has_goal` says whether `problem.goal` is given."""
    roles = None if roles is None else one_of("problem.boards", roles, ROLES)
    lines = [(n, text.partition("#")[0].strip()) for n, text in enumerate(files.lines(path), 1)]
    lines = [line for line in lines if re.search(r"\w", line[1])]
    headings = _header(lines[:_TOP_LINES], read)
    found = _from_table(path, headings, read, roles) if headings else _from_lines(path, lines, read)
    if found.goals is None and not headings:
        found = _paired(path, found, roles or ("starts" if has_goal else None))
    elif roles and not headings:
        raise InputError(f"problem.boards is not needed: {path} labels its starts and goals")
    if found.goals and has_goal:
        raise InputError(f"{path} gives the goals, so problem.goal cannot be used with it")
    what = counted(len(found.boards), "start") + (" with their goals" if found.goals else "")
    return found._replace(reading="; ".join(filter(None, [f"{path.name}: {what}", found.reading])))


def _is_board(text: str, read: Read) -> bool:
    try:
        return len(text.strip()) > 2 and bool(read(text))
    except InputError:
        return False


def _header(lines: list[Line], read: Read) -> list[str]:
    """The headings of a table that has a whole board in a cell; none if the file is no such table."""
    for separator in ",;\t|":
        rows = [[*filter(None, next(csv.reader([text], delimiter=separator)))] for _, text in lines]
        for row, below in zip(rows, [*rows[1:], []], strict=False):
            headings = list(map(tables.heading, row))
            if len(row) < 2 or any(_is_board(cell, read) or tables.is_number(cell) for cell in row):
                continue
            is_over_boards = len(below) > 1 and any(_is_board(cell, read) for cell in below)
            if is_over_boards or not set(_STARTS).isdisjoint(headings):
                return headings
    return []


def _from_table(path: Path, headings: list[str], read: Read, roles: str | None) -> Listed:
    table = tables.read_table(path, headings)
    if not (header := table.header):
        raise InputError(f"{path} must have one separator, in its header and in its rows")
    names = list(map(tables.heading, header))
    columns = [
        n for n, cell in enumerate(table.rows[0]) if names[n] != "id" and _is_board(cell, read)
    ]
    goals = [n for n, name in enumerate(names) if name in _GOALS]
    starts = [n for n in columns if n not in goals]
    starts = starts or [n for n, name in enumerate(names) if name in _STARTS]
    if roles and roles != "starts" and len(columns) == 2:
        starts, goals = ([n] for n in columns[:: 1 if roles == "start_goal" else -1])
    elif roles and (roles != "starts" or len(columns) > 1):
        raise InputError(f"problem.boards={roles} does not fit the columns of {path}")
    if len(starts) != 1 or len(goals) > 1:
        raise InputError(
            f"{path} has boards under {listed(header[n] for n in columns) or 'no heading'}. "
            "Head one column start and at most one goal, or set problem.boards=start_goal "
            "(or goal_start)"
        )

    def boards(column: int) -> list[Any]:
        return list(
            read_each(path, zip(table.line_numbers, table.texts(column), strict=True), read)
        )

    claims = [n for n, name in enumerate(names) if _CLAIMS.fullmatch(name)]
    claims = sorted(claims, key=lambda n: names[n] not in ("optimal", "optimalcost", "cost"))[:1]
    stated = table.filled_numbers(claims[0]) if claims else None
    ids = [n for n, name in enumerate(names) if name in ("id", "instance")]
    roles_of = {"boards": starts, "goals": goals, "ids": ids, "published costs": claims}
    remarks = [f"{role} under {header[n]}" for role, some in roles_of.items() for n in some]
    if unused := [name for n, name in enumerate(header) if n not in starts + goals + ids + claims]:
        remarks.append(f"not used: {listed(unused)}")
    return Listed(
        boards(starts[0]),
        table.ids(),
        None if stated is None else [stated.get(n) for n in range(len(table.rows))],
        boards(goals[0]) if goals else None,
        "; ".join(remarks),
    )


def _from_lines(path: Path, lines: list[Line], read: Read) -> Listed:
    """A line such as `Goal:` says what the boards below it are. Text above all boards is a title."""
    sections: tuple[list[Line], list[Line]] = [], []
    titles, is_goal = [], False
    for number, text in lines:
        if label := _LABEL.fullmatch(text):
            is_goal, text = bool(label[1]), label[2]
        if not any(sections) and _is_title(text):
            titles.append(number)
        elif re.search(r"\w", text):
            sections[is_goal].append((number, text))
    if not sections[0]:
        raise InputError(f"{path} holds no instances")
    starts = read_lines(path, sections[0], read)
    goals = read_lines(path, sections[1], read) if sections[1] else Boards([])
    if len(goals.boards) not in (0, 1, len(starts.boards)):
        counts = f"{counted(len(starts.boards), 'start')} and {counted(len(goals.boards), 'goal')}"
        raise InputError(f"{path} has {counts}; give one goal, or one for each start")
    remarks = list(starts.remarks)
    if titles:
        remarks.append(f"the text on line {listed(titles)} is not used")
    each = goals.boards * len(starts.boards) if len(goals.boards) == 1 else goals.boards
    return Listed(starts.boards, starts.ids, None, each or None, "; ".join(remarks))


def _is_title(text: str) -> bool:
    """One stray letter among numbers is a slip in a board, and must not be passed over."""
    letters = len(re.findall(r"[^\W\d_]", text))
    return letters > 2 and bool(re.match(r"\W*[^\W\d_]|.*[^\W\d_]{3}", text))


def _paired(path: Path, found: Listed, roles: str | None) -> Listed:
    """Two boards that have no labels may be two starts, or a start and its goal."""
    boards = found.boards
    if roles is None and len(boards) == 2 and not found.ids and any(map(_is_in_order, boards)):
        guess = "start_goal" if _is_in_order(boards[1]) else "goal_start"
        raise InputError(
            f"{path} has two boards, and one of them looks like a goal. For a start and its goal, "
            f"set problem.boards={guess}; for two starts, problem.boards=starts"
        )
    if roles in (None, "starts"):
        return found
    if len(boards) % 2:
        raise InputError(
            f"problem.boards={roles} needs pairs, but {path} has {len(boards):,} boards"
        )
    first, second = boards[::2], boards[1::2]
    starts, goals = (first, second) if roles == "start_goal" else (second, first)
    return found._replace(boards=starts, goals=goals, ids=found.ids and found.ids[::2])


def _is_in_order(board: Any) -> bool:
    """Sorted, with any blank first or last; or the textbook's ring."""
    cells = board[-1] if isinstance(board[-1], tuple) else board  # tiles come after their shape
    ordered = tuple(sorted(cells))
    return cells in (ordered, (*ordered[1:], 0), (1, 2, 3, 8, 0, 4, 7, 6, 5))
