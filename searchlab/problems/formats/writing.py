"""An instance in its domain's usual format, for another program to read."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.compiling.structs import Array

NAMES = ("instance", "map", "start", "goal", "domain", "sas")  # of all that an export may hold


class Export(NamedTuple):
    """A command asks for one of its `files` or `words` by name, as in `{instance}`."""

    files: Mapping[str, tuple[str, str]]  # each is a file's name and its text
    words: Mapping[str, str]
    actions: Callable[[list[str]], list[Any]] = list  # from the words of a program's solution


def one_line(start: str, goal: str) -> Export:
    """For a puzzle whose state is a line of text."""
    return Export({"instance": ("instance.txt", f"{start}\n")}, {"start": start, "goal": goal})


def movingai(terrain: Any, start: tuple[int, int], goal: tuple[int, int]) -> Export:
    """A scenario with one query, whose length is given as 0, and its map."""
    query = 0, "instance.map", terrain.width, terrain.height, *start, *goal, 0
    scenario = "version 1\n" + "\t".join(map(str, query)) + "\n"
    files = {"instance": ("instance.map.scen", scenario), "map": ("instance.map", _map(terrain))}
    return Export(files, {"start": "{} {}".format(*start), "goal": "{} {}".format(*goal)})


@functools.lru_cache(maxsize=1)
def _map(terrain: Any) -> str:
    rows = np.frombuffer(b"@.W", np.uint8)[terrain.cells]
    header = f"type octile\nheight {terrain.height}\nwidth {terrain.width}\nmap\n"
    return header + "".join(f"{row.tobytes().decode()}\n" for row in rows)


def dimacs(network: Any, start: int, goal: int) -> Export:
    """The nodes are numbered from 1, in the file and in the program's solution."""

    def actions(words: list[str]) -> list[Any]:
        for word in words:
            if not (word.isdecimal() and 1 <= int(word) <= len(network.names)):
                raise ValueError(f"{word!r} is not one of the nodes 1 to {len(network.names)}")
        return [network.names[int(word) - 1] for word in _after(str(start + 1), words)]

    files = {"instance": ("instance.gr", f"c start {start + 1} goal {goal + 1}\n{_arcs(network)}")}
    return Export(files, {"start": str(start + 1), "goal": str(goal + 1)}, actions)


@functools.lru_cache(maxsize=1)
def _arcs(network: Any) -> str:
    arcs = network.forward
    columns = arcs.tails + 1, arcs.heads + 1, arcs.costs / network.unit
    rows = zip(*(column.tolist() for column in columns), strict=True)
    lines = (f"a {tail} {head} {_number(cost)}\n" for tail, head, cost in rows)
    return f"p sp {len(network.names)} {len(arcs.heads)}\n{''.join(lines)}"


def tsplib(distances: Array) -> Export:
    """The whole matrix. A program's tour may begin at any city, and need not repeat it at the end."""

    def actions(tour: list[str]) -> list[str]:
        tour = tour[:-1] if tour[:1] == tour[-1:] else tour
        home = tour.index("1") + 1 if "1" in tour else 0
        return tour[home:] + tour[:home]

    lines = [
        "NAME: instance",
        "TYPE: TSP",
        f"DIMENSION: {len(distances)}",
        "EDGE_WEIGHT_TYPE: EXPLICIT",
        "EDGE_WEIGHT_FORMAT: FULL_MATRIX",
        "EDGE_WEIGHT_SECTION",
        *(" ".join(map(_number, row)) for row in distances.tolist()),
        "EOF\n",
    ]
    return Export({"instance": ("instance.tsp", "\n".join(lines))}, {}, actions)


def _after(start: str, nodes: list[str]) -> list[str]:
    return nodes[1:] if nodes[:1] == [start] else nodes


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")
