"""AND/OR graphs: reads `problem.*` into a set of instances."""

import copy
import functools
from pathlib import Path
from typing import Any

from searchlab.errors import InputError, one_of, whole
from searchlab.problems import checks, instances
from searchlab.problems.andor.problem import AndOrProblem
from searchlab.problems.andor.reduction import Connector
from searchlab.problems.formats import connectors as connector_table
from searchlab.problems.formats import files, graphs, node_tables
from searchlab.problems.graph.network import Network
from searchlab.problems.instances import InstanceSet

USUAL_SIZE, MAX_SIZE = 40, 200_000


def load(options: dict[str, Any]) -> InstanceSet:
    """The graph in `problem.file`, or seeded random graphs."""
    checks.only_one_of(options, "file", "size")
    if options["file"] is not None:
        return _from_file(options)
    for key in ("start", "goal", "estimates", *connector_table.KEYS):
        checks.only_with(options, key, "file")
    size = whole(
        "problem.size", USUAL_SIZE if options["size"] is None else options["size"], 2, MAX_SIZE
    )
    seed = whole("problem.seed", options["seed"])
    make, items = functools.partial(_random, size, seed), instances.numbers(options["count"])
    return InstanceSet("andor", {"size": size, "seed": seed}, make, items, generated=True)


def _random(size: int, seed: int, number: int) -> AndOrProblem:
    """Parts are among the next quarter of the problems, so many are shared. Some are dead ends."""
    rng, names = instances.random_for(seed, number), [f"n{n}" for n in range(size)]
    reduced, reach, connectors = size - 1 - size // 8, 2 + size // 4, []
    dead = {n for n in range(1, reduced) if rng.random() < 0.05}
    for n in sorted(set(range(reduced)) - dead):
        later = range(n + 1, min(n + 1 + reach, size))
        for place in range(rng.randint(1 + (n == 0), 3)):
            parts = set(rng.sample(later, min(rng.randint(1, 3), len(later))))
            if place == 0:  # so that there is a solution
                parts = parts - dead or {size - 1}
            named = tuple(names[part] for part in sorted(parts))
            connectors.append(Connector(names[n], place, named, rng.randint(1, 9)))
    return AndOrProblem(connectors, names[reduced:], names[0])


def _from_file(options: dict[str, Any]) -> InstanceSet:
    path = files.existing("problem.file", options["file"])
    goal = options["goal"]
    goals = list(
        map(str, goal if isinstance(goal, list | tuple) else [] if goal is None else [goal])
    )
    choices = graphs.choices_of(options)
    rows, reading = connector_table.read(path, goals, choices)
    connectors = [Connector(name, n, parts, cost) for n, (name, parts, cost) in enumerate(rows)]
    readings = [reading]
    reduced = dict.fromkeys(way.problem for way in connectors)
    names = reduced | dict.fromkeys(part for way in connectors for part in way.parts)
    start = connectors[0].problem if options["start"] is None else str(options["start"])
    if goal is not None:
        listed = connector_table.lists("problem.goal", goals, names)
        primitive = [one_of("problem.goal", name, names) for some in listed for name in some]
    else:
        says_which = _marks_primitives(path, connectors, start)
        primitive = [] if says_which else [name for name in names if name not in reduced]
    try:
        problem = AndOrProblem(connectors, primitive, one_of("problem.start", start, names))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if options["estimates"] is not None:
        table = files.existing("problem.estimates", options["estimates"])
        nodes = Network(problem.names, [], [], [])
        problem.estimates, reading = node_tables.read_estimates(table, nodes)
        readings.append(reading)
        problem.usual_heuristic = "table"
    named = {key: instances.file_label(options[key]) for key in ("file", "estimates")}
    named |= {key: copy.copy(options[key]) for key in ("start", "goal")} | graphs.for_label(choices)
    content = instances.digest(connectors, primitive, problem.estimates)
    make = {start: problem}.__getitem__
    return InstanceSet("andor", named, make, [start], content=content, readings=readings)


def _marks_primitives(path: Path, connectors: list[Connector], start: str) -> bool:
    """Whether rows without parts say what is primitive. A footer must not pass for such a row."""
    marked = [way.problem for way in connectors if not way.parts]
    if marked and {start}.union(*(way.parts for way in connectors)).isdisjoint(marked):
        raise InputError(
            f"{path}: {marked[0]!r} has no parts and is a part of nothing. Remove its row "
            "if it is a total or a note, or name the primitive problems in problem.goal"
        )
    return bool(marked)
