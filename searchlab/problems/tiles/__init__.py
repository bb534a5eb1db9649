"""Sliding-tile puzzles of 4 to 25 cells: reads `problem.*` into a set of instances."""

import dataclasses
import functools
import math
from pathlib import Path
from typing import Any

from searchlab.errors import InputError, one_of, whole
from searchlab.problems import boards, checks, instances
from searchlab.problems.boards import Board
from searchlab.problems.formats import board_files, files
from searchlab.problems.instances import InstanceSet
from searchlab.problems.tiles.costs import COSTS
from searchlab.problems.tiles.generate import check_depth, generate
from searchlab.problems.tiles.problem import TilesProblem
from searchlab.problems.tiles.puzzle import puzzle_of
from searchlab.problems.tiles.space import STEPS

MAX_CELLS = 25
Shape = tuple[int, int]
Rules = tuple[tuple[str, ...], str]  # their order, and the name of their costs


def load(options: dict[str, Any]) -> InstanceSet:
    """One board, a shipped set, the boards in a file, or seeded boards."""
    checks.only_one_of(options, "start", "file", "depth")
    checks.only_with(options, "boards", "file")
    order = checks.rule_order(options["order"], tuple(STEPS))
    rules = order, one_of("problem.costs", options["costs"], COSTS)
    shape = goal = None
    if options["size"] is not None:
        shape = _checked(checks.rows_and_columns(options["size"], 2, MAX_CELLS // 2))
    if options["goal"] is not None:
        if shape is None and options["start"] is not None:
            shape = _typed_shape(
                *boards.read_key("problem.start", boards.read_numbers, options["start"])
            )
        shape, goal = boards.read_key(
            "problem.goal", functools.partial(_read, shape), options["goal"]
        )
    read, make = functools.partial(_read, shape), functools.partial(_make, goal, rules)
    named: dict[str, Any] = {
        "goal": boards.show(goal) if goal and goal != tuple(range(len(goal))) else None,
        "order": " ".join(order) if order != tuple(STEPS) else None,
        "costs": rules[1] if rules[1] != "unit" else None,
    }
    content = _content(goal and named["goal"], rules)

    if options["start"] is not None:
        shape, start = item = boards.read_key("problem.start", read, options["start"])
        named = {"start": boards.show(start), **named}
        return InstanceSet("tiles", {"size": _show(shape), **named}, make, [item], content=content)

    if shipped := options.get("shipped"):
        found = _shipped(shipped)
        proved = None if named["costs"] else [int(cost or 0) for cost in found.costs or ()]
        return InstanceSet(shipped, named, make, found.boards, found.ids, content, proved=proved)

    if options["file"] is not None:
        path = files.existing("problem.file", options["file"])
        found = board_files.read_file(path, read, options["boards"], goal is not None)
        size = _show(shape) if shape and shape[0] != shape[1] else None
        named = {"file": instances.file_label(options["file"]), "size": size, **named}
        named["boards"] = options["boards"] if found.goals else None
        items = _with_goals(path, found)
        kinds = {(item[0], item[2:] and item[2].index(0)): n for n, item in enumerate(items)}
        listed = InstanceSet("tiles", named, make, items, found.ids, content, found.costs)
        return dataclasses.replace(listed, kinds=list(kinds.values()), readings=[found.reading])

    shape = shape or (3, 3)
    puzzle = puzzle_of(*shape, goal or tuple(range(math.prod(shape))), *rules)
    seed = whole("problem.seed", options["seed"])
    depth = None if options["depth"] is None else whole("problem.depth", options["depth"])
    if depth:
        check_depth(puzzle, depth)
    named = {"size": _show(shape), "depth": depth, "seed": seed, **named}
    make = functools.partial(generate, puzzle, seed, depth)
    numbers, stand_in = instances.numbers(options["count"]), TilesProblem(puzzle, puzzle.goal)
    return InstanceSet("tiles", named, make, numbers, generated=True, stand_in=stand_in)


@functools.lru_cache(maxsize=64)
def _content(goal: object, rules: Rules) -> str:
    order, costs = rules
    as_stored = {"unit": False, "tile": True}  # in the digests of older rows
    return repr((goal, (order, as_stored.get(costs, costs))))


@functools.cache
def _shipped(name: str) -> board_files.Listed:
    path = Path(__file__).with_name(
        f"{one_of('problem.shipped', name, ('korf100', 'korf_felner50'))}.csv"
    )
    return board_files.read_file(path, functools.partial(_read, None))


def _with_goals(path: Path, found: board_files.Listed) -> list[Any]:
    """Each item is a shape, a start and, if the file gives it, a goal."""
    if not found.goals:
        return found.boards
    pairs = list(zip(found.boards, found.goals, strict=True))
    for (shape, start), (other, _) in pairs:
        if shape != other:
            sizes = f"is {_show(shape)}, but its goal is {_show(other)}"
            raise InputError(f"{path}: the start {boards.show(start)} {sizes}")
    return [(*start, goal[1]) for start, goal in pairs]


def _make(goal: Board | None, rules: Rules, item: tuple[Any, ...]) -> TilesProblem:
    shape, start = item[:2]
    goal = item[2] if len(item) > 2 else goal
    return TilesProblem(puzzle_of(*shape, goal or tuple(range(len(start))), *rules), start)


def _read(shape: Shape | None, value: Any) -> tuple[Shape, Board]:
    board, rows = boards.read_numbers(value)
    typed = _typed_shape(board, rows)
    side = math.isqrt(len(board))
    if not (found := typed or shape or (side, side) * (side > 1 and side * side == len(board))):
        raise InputError(
            f"{len(board)} numbers do not make a square board; "
            "for a rectangle, give problem.size (such as 3x4) or put / between the rows"
        )
    if math.prod(found) != len(board) or found != (shape or found):
        raise InputError(f"{value!r} is not a {_show(shape or (side, side))} board")
    boards.check_permutation(board, 0)
    return _checked(found), board  # type: ignore[arg-type]


def _typed_shape(board: Board, rows: int | None) -> Shape | None:
    return (rows, len(board) // rows) if rows else None


def _checked(shape: Shape) -> Shape:
    if math.prod(shape) > MAX_CELLS:
        raise InputError(f"a {_show(shape)} board is past the limit of {MAX_CELLS} cells")
    return shape


def _show(shape: Shape) -> str:
    return f"{shape[0]}x{shape[1]}"
