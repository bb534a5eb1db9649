"""Maps and scenarios in the format of Sturtevant's MovingAI benchmarks."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from searchlab.errors import InputError, number, whole
from searchlab.problems.formats import files, maze, tables
from searchlab.problems.formats.maze import Maze, Row
from searchlab.problems.grid.terrain import BLOCKED, LAND, MAX_SIDE, WATER, Terrain

KINDS = dict.fromkeys(".GSgs", LAND) | dict.fromkeys("Ww", WATER) | dict.fromkeys("@OT#ot", BLOCKED)
_LEGEND = ". G S are land, W water, @ O T # walls"
_HEADER = re.compile(r"\s*(?:map[\s:]*|(type|height|width)[\s:]+(\S.*?)\s*)", re.I)
_FIELDS = "bucket, map, width, height, start x, start y, goal x, goal y, length"
_HEADINGS = [tables.heading(field) for field in _FIELDS.split(",")]


class Query(NamedTuple):
    """One row of a scenario."""

    line: int
    map_name: str
    size: tuple[int, int]
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float


@dataclass(eq=False)
class Scenario:
    """One reading of a file. It is hashed by identity, so what follows from it is cheap to keep."""

    queries: list[Query]
    titles: list[int]  # the numbers of the lines that are titles or comments

    @cached_property
    def first_queries(self) -> dict[str, Query]:
        """By the name of their map."""
        firsts: dict[str, Query] = {}
        for query in self.queries:
            firsts.setdefault(query.map_name, query)
        return firsts


def has_header(rows: list[Row]) -> bool:
    """Whether one of these lines is `map`, or gives the type, the height or the width."""
    return any(_HEADER.fullmatch(row.text[:100]) for row in rows)


def read_map(path: Path, lines: list[Row]) -> Maze:
    """A map with its header, or with a part of it."""
    stated: dict[str, int] = {}
    rows: list[Row] = []
    titles: list[int] = []
    in_header = True
    for line, text in lines:
        entry = _HEADER.fullmatch(text[:100]) if in_header else None
        if not entry:
            rows += [Row(line, text.strip())] if text.strip() else []
        elif not entry[1]:
            in_header, titles, rows = False, [row.line for row in rows], []
        elif (key := entry[1].lower()) != "type":
            side = whole(f"{path}, line {line}: the {key}", entry[2], 1, MAX_SIDE)
            if stated.setdefault(key, side) != side:
                raise files.at(path, line, f"the {key} was given as {stated[key]} before")
        elif entry[2].lower() != "octile":
            raise files.at(
                path, line, f"the map's type is {entry[2]!r}, and only octile maps can be read"
            )
    if not rows:
        raise InputError(f"{path} holds no map")
    widths = [len(row.text) for row in rows]
    maze.check_widths(path, rows, widths, stated.get("width", widths[0]))
    if len(rows) != stated.get("height", len(rows)):
        raise InputError(f"{path} has {len(rows)} rows, but its header says {stated['height']}")
    terrain = Terrain(maze.cells_of(path, rows, KINDS, _LEGEND))
    letters = {letter for letter in "GSgs" if any(letter in row.text for row in rows)}
    land = f"{maze.spelled(letters)} read as land, not as start or goal" if letters else ""
    reading = maze.described("a MovingAI map", terrain, land, maze.left_out(titles, "text"))
    return Maze(terrain, reading)


def read_scenario(path: Path) -> Scenario:
    """The queries in a scenario file. The maps that it names are not opened."""
    queries: list[Query] = []
    titles: list[int] = []
    for line, text in enumerate(files.lines(path), 1):
        separator = next((mark for mark in "\t;," if text.count(mark) >= 8), None)
        fields = [field for field in (f.strip().strip('"') for f in text.split(separator)) if field]
        if not re.search(r"\w", text):
            continue
        try:
            if version := re.fullmatch(r"\W*version\W+(\d+(?:[.,]\d+)?)\W*", text, re.I):
                if float(version[1].replace(",", ".")) != 1:
                    raise InputError(f"only version 1 can be read, and this is {version[1]}")
            elif text.startswith("#") or not queries and _is_title(fields):
                _check_headings(fields)
                titles.append(line)
            else:
                queries.append(_query(line, fields, separator))
        except InputError as error:
            raise files.at(path, line, error) from None
    if not queries:
        raise InputError(f"{path} holds no queries; a scenario's rows have {_FIELDS}")
    return Scenario(queries, titles)


def _is_title(fields: list[str]) -> bool:
    begins_as_a_row = len(fields) > 1 and fields[0].isdigit() and ".map" in fields[1].lower()
    return sum(map(tables.is_number, fields)) < 4 and not begins_as_a_row


def _check_headings(fields: list[str]) -> None:
    """Columns are read by position, so a row of headings must not say otherwise."""
    if len(fields) == len(_HEADINGS):
        for name, expected in zip(map(tables.heading, fields), _HEADINGS, strict=True):
            if name in _HEADINGS and name != expected:
                raise InputError(f"the columns must be in this order: {_FIELDS}")


def _query(line: int, fields: list[str], separator: str | None) -> Query:
    name = fields[1:-7]  # where spaces separate the fields, a name with spaces takes several
    if not name or len(name) > 1 and (separator or tables.is_number(name[-1])):
        raise InputError(f"a row has nine fields, not {len(fields)}: {_FIELDS}")
    width, height, x, y, goal_x, goal_y = (whole("a coordinate", f) for f in fields[-7:-1])
    length = number("the length", fields[-1].replace(",", "."))
    return Query(line, " ".join(name), (width, height), (x, y), (goal_x, goal_y), length)


def find_map(scenario: Path, query: Query) -> Path:
    """The path in a scenario seldom exists as written. The map is usually beside it."""
    written = PureWindowsPath(query.map_name)  # which takes either kind of slash
    for place in (
        scenario.parent / written.name,
        scenario.parent / written.as_posix(),
        written.as_posix(),
    ):
        try:
            return files.existing("", place)
        except InputError:
            continue
    raise files.at(
        scenario, query.line, f"{written.name} is not beside it; name the map with problem.map"
    )
