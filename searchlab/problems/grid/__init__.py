"""Pathfinding on grids: reads `problem.*` into a set of instances."""

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np

from searchlab import presets
from searchlab.errors import InputError, number, one_of, whole
from searchlab.problems import checks, instances
from searchlab.problems.formats import files, maps, movingai
from searchlab.problems.formats.maze import Maze, left_out
from searchlab.problems.grid import ends
from searchlab.problems.grid.problem import GridProblem, WeightedGridProblem
from searchlab.problems.grid.space import STEPS
from searchlab.problems.grid.terrain import BLOCKED, LAND, MAX_SIDE, Cell, Terrain
from searchlab.problems.instances import InstanceSet
from searchlab.wording import listed

USUAL_SIZE = 64
_NOT_COMPARED = "its buckets are not used, nor its lengths, which are for 8 moves"
_USUAL_WALLS = presets.preset("problem", "grid")["walls"]


def load(options: dict[str, Any]) -> InstanceSet:
    """The rows of a scenario, one query, or seeded queries."""
    _refuse_unused(options)
    moves = int(one_of("problem.moves", str(options["moves"]), ("8", "4")))
    order = checks.rule_order(options["order"], list(STEPS)[:moves])
    blocked = None if options["blocked"] is None else str(options["blocked"])
    named: dict[str, Any] = {
        "map": instances.file_label(options["map"]),
        "blocked": blocked,
        "moves": 4 if moves == 4 else None,
        "order": None if order == tuple(STEPS)[:moves] else " ".join(order),
    }
    start, goal = ends.cell("start", options["start"]), ends.cell("goal", options["goal"])
    maze = None
    if options["map"] is not None:
        maze = _read_map(files.existing("problem.map", options["map"]), blocked, start, goal)
    if options["file"] is not None:
        return _scenario(options["file"], maze, order, named)

    seed = whole("problem.seed", options["seed"])
    if maze is None:
        size = checks.rows_and_columns(
            USUAL_SIZE if options["size"] is None else options["size"], 2, MAX_SIDE
        )
        walls = number("problem.walls", options["walls"], 0, 1)
        maze = _random_map(size, walls, seed)
        named = {"size": "{}x{}".format(*size), "walls": walls, "seed": seed, **named}
    terrain, content = maze.terrain, maze.terrain.digest
    if not (start or goal or maze.starts.number or maze.goals.number):
        if len(terrain.largest_component) < 2:
            raise InputError("the map has no two cells of land that connect")
        make = functools.partial(_random_query, terrain, order, seed)
        items = instances.numbers(options["count"])
        found = InstanceSet(
            "grid", {**named, "seed": seed}, make, items, None, content, generated=True
        )
        remarks = "; no start or goal is given, so they are chosen by problem.seed"
    else:
        start, start_remark = ends.chosen("start", start, maze.starts, maze)
        goal, goal_remark = ends.chosen("goal", goal, maze.goals, maze)
        remarks = start_remark + goal_remark
        if options["count"] is not None and whole("problem.count", options["count"], 1) > 1:
            raise InputError(f"problem.count asks for several queries, but there is one{remarks}")
        named |= {"start": "{} {}".format(*start), "goal": "{} {}".format(*goal)}
        make = functools.partial(_query, {content: terrain}, order)
        found = InstanceSet("grid", named, make, [(content, start, goal)])
    if maze.reading:
        found.readings = [f"{named['map']}: {maze.reading}{remarks}; {moves} moves"]
    return found


def _refuse_unused(options: dict[str, Any]) -> None:
    if options["file"] is not None:
        for other in ("start", "goal", "size"):
            checks.only_one_of(options, "file", other)
    checks.only_one_of(options, "map", "size")
    if options["map"] is None and options["file"] is None:
        if options["blocked"] is not None:
            raise InputError(
                "problem.blocked says what stands for a wall in problem.map; "
                "for the share of walls in a generated map, use problem.walls"
            )
    elif options["walls"] != _USUAL_WALLS:
        raise InputError(
            "problem.walls is the share of walls in a generated map; "
            "to say what stands for a wall in a file, use problem.blocked"
        )


def is_one_cell(text: str) -> bool:
    """Whether the commas in `text` are inside one cell (`3,4`), and not between cells (`3 4,5 6`)."""
    return not re.search(r"\d +\d", text)


def _scenario(
    name: object, given: Maze | None, order: tuple[str, ...], named: dict[str, Any]
) -> InstanceSet:
    path = files.existing("problem.file", name)
    if path.suffix.lower() == ".map":
        raise InputError(f"problem.file takes a scenario; for a map, write problem.map={name}")
    scenario = files.read_once(movingai.read_scenario, path)
    queries, label, names = scenario.queries, instances.file_label(name), [*scenario.first_queries]
    if given and len(names) > 1:
        raise InputError(f"problem.map is one map, but {path} names several")
    remarks = [
        f"a MovingAI scenario, {len(queries):,} {'query' if len(queries) == 1 else 'queries'}",
        f"problem.map stands for {names[0]}" if given else f"on {listed(names)}",
        "its buckets are not used" if len(order) == 8 else _NOT_COMPARED,
        left_out(scenario.titles, "text"),
    ]
    readings, terrains = {label: "; ".join(filter(None, remarks))}, []
    for query in scenario.first_queries.values():
        place = named["map"] or movingai.find_map(path, query)
        maze = given or _read_map(Path(place), named["blocked"])
        readings[instances.file_label(place)] = maze.reading
        terrains.append(maze.terrain)
    items, lengths, kinds = _checked_rows(path, scenario, *terrains)
    return InstanceSet(
        "grid",
        {"file": label, **named},
        functools.partial(_query, {terrain.digest: terrain for terrain in terrains}, order),
        items,
        published=lengths if len(order) == 8 else None,
        kinds=kinds,
        readings=[f"{file}: {reading}" for file, reading in readings.items()],
    )


@functools.lru_cache(maxsize=1)  # for the next call of `solve` on this scenario
def _checked_rows(
    path: Path, scenario: movingai.Scenario, *terrains: Terrain
) -> tuple[list[tuple[str, Cell, Cell]], list[float], list[int]]:
    """The items, their published lengths, and the index of a row on each map."""
    by_name, items, usable_rows = dict(zip(scenario.first_queries, terrains, strict=True)), [], {}
    for index, query in enumerate(scenario.queries):
        found = by_name[query.map_name]
        if query.size != (found.width, found.height):
            sizes = "{} by {}, but the map is {} by {}".format(
                *query.size, found.width, found.height
            )
            raise files.at(path, query.line, f"the row is for a map of {sizes}")
        for x, y in (query.start, query.goal):
            if x >= found.width or y >= found.height:
                raise files.at(path, query.line, found.fault((x, y)))
        items.append((found.digest, query.start, query.goal))
        # A row with an end in a wall fails by itself, so it cannot stand for its map.
        if not (found.fault(query.start) or found.fault(query.goal)):
            usable_rows[found.digest] = index
    return items, [query.length for query in scenario.queries], list(usable_rows.values()) or [0]


def _read_map(path: Path, blocked: str | None, *given: Cell | None) -> Maze:
    return ends.decided(path, files.read_once(maps.read_map, path, blocked), *given)


@functools.lru_cache(maxsize=4)
def _random_map(size: tuple[int, int], walls: float, seed: int) -> Maze:
    noise = instances.random_for(seed, 0).randbytes(2 * size[0] * size[1])
    blocked = np.frombuffer(noise, "<u2").reshape(size) < walls * 2**16
    return Maze(Terrain(np.where(blocked, BLOCKED, LAND).astype(np.uint8)), reading="")


def _query(
    terrains: dict[str, Terrain], order: tuple[str, ...], item: tuple[str, Cell, Cell]
) -> GridProblem:
    return _problem(terrains[item[0]], order, *item[1:])


def _random_query(terrain: Terrain, order: tuple[str, ...], seed: int, number: int) -> GridProblem:
    picked = instances.random_for(seed, number).sample(range(len(terrain.largest_component)), 2)
    start, goal = map(tuple, terrain.largest_component[picked].tolist())
    return _problem(terrain, order, start, goal)


def _problem(terrain: Terrain, order: tuple[str, ...], start: Cell, goal: Cell) -> GridProblem:
    kind = GridProblem if terrain.costs is None else WeightedGridProblem
    return kind(terrain, order, start, goal)
