"""Graphs whose edges have attributes: those of networkx, dicts of dicts, and GraphML once parsed."""

import numbers
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from searchlab.errors import InputError, unknown
from searchlab.problems.formats import tables
from searchlab.problems.formats.edges import (
    COST_RULE,
    EAST,
    NO_WEIGHT,
    NORTH,
    WEIGHTS,
    Edges,
    as_float,
    invalid_cost,
    summary,
)
from searchlab.problems.formats.rows import heading, reading
from searchlab.wording import listed

_Edge = tuple[Any, Any, Mapping[Any, Any]]


def from_networkx(
    graph: Any, directed: bool | None, weight: Any, path: Path | None = None
) -> Edges:
    """`weight` is an attribute, a function as in networkx, `NO_WEIGHT`, or None to find the attribute.

    `path` is the file that the graph came from, if any.
    """
    source = str(path or "the graph")
    if directed and not graph.is_directed():
        raise InputError("directed=True does not apply to an undirected networkx graph")
    both_ways = directed is False or not graph.is_directed()
    if callable(weight):
        edges, weight = _edges_with_weights(graph, weight), "weight"
        both_ways = both_ways and graph.is_directed()  # otherwise each way has been weighed
    else:
        defaults = graph.graph.get("edge_default")
        edges = list(graph.edges(data=True))
        if defaults:
            edges = [(tail, head, defaults | data) for tail, head, data in edges]
    keys = list(dict.fromkeys(key for _, _, data in edges for key in data))
    if weight is None:
        weight = _cost_attribute(edges, keys, path)
        if weight == "weight" and path is None and any(weight not in edge[2] for edge in edges):
            warnings.warn(
                'some edges have no weight, so they cost 1, as in networkx; weight="weight" confirms it',
                stacklevel=5,
            )
    elif weight == NO_WEIGHT:
        weight = None
    elif edges and weight not in keys:
        what = f"{_key(path)} (an attribute of the edges of {source})"
        raise unknown(what, weight, list(map(str, keys)))
    usual = 1 if weight == "weight" and path is None else None  # networkx's own rule
    given = [1 if weight is None else data.get(weight, usual) for _, _, data in edges]
    costs = list(map(as_float, given))
    if (bad := invalid_cost(costs)) is not None:
        tail, head, _ = edges[bad]
        has = f"no {weight}" if given[bad] is None else f"{weight} {given[bad]!r}"
        raise InputError(f"{source}: the edge from {tail!r} to {head!r} has {has}; {COST_RULE}")

    names = list(graph.nodes)
    index = {name: n for n, name in enumerate(names)}
    tails, heads = ([index[edge[end]] for edge in edges] for end in (0, 1))
    places = np.array([_position(data) for _, data in graph.nodes(data=True)])
    is_placed = bool(names) and np.isfinite(places).all()
    text = "every edge costs 1, " if weight is None else f"cost {weight}, "
    text += summary(len(names), len(edges), both_ways) + (", with coordinates" if is_placed else "")
    text = reading(path or source, text, [str(key) for key in keys if key != weight])
    return Edges(names, tails, heads, costs, both_ways, text, places if is_placed else None)


def from_dict(graph: Mapping[Any, Any], directed: bool | None, weight: Any) -> Edges:
    """`graph[tail][head]` is the cost of an arc, or a dict of its attributes."""
    import networkx

    made = networkx.DiGraph()
    made.add_nodes_from(graph)
    for tail, arcs in graph.items():
        if not isinstance(arcs, Mapping):
            raise InputError(
                f"the neighbours of {tail!r} must be a dict of costs, as in {{'B': 2, 'C': 5}}, "
                f"not a {type(arcs).__name__}"
            )
        made.add_edges_from(
            (tail, head, dict(cost) if isinstance(cost, Mapping) else {"weight": cost})
            for head, cost in arcs.items()
        )
    # Textbook code often lists each road of a two-way map once, which leaves some nodes without a key.
    unlisted = [node for node in made if node not in graph]
    if directed is None and unlisted and not any(made.has_edge(b, a) for a, b in made.edges):
        raise InputError(
            f"{unlisted[0]!r} is a neighbour but not a key, and no edge is listed in both directions. "
            "The edges could go one way (directed=True) or both ways (directed=False)"
        )
    return from_networkx(made, directed, weight)


def _edges_with_weights(graph: Any, weight: Callable[..., Any]) -> list[_Edge]:
    """As in networkx, the function sees each direction of an edge, and hides it by giving None."""
    return [
        (tail, head, {"weight": cost})
        for tail, neighbours in graph.adjacency()
        for head, data in neighbours.items()
        if (cost := weight(tail, head, data)) is not None
    ]


def _cost_attribute(edges: Sequence[_Edge], keys: list[Any], path: Path | None) -> Any:
    """`weight`, or the only attribute named like a cost, or the only numeric one."""
    if "weight" in keys:
        return "weight"
    likely = [key for key in keys if heading(str(key)) in WEIGHTS] or [
        key
        for key in keys
        if not tables.is_id(str(key)) and any(_is_numeric(data.get(key)) for _, _, data in edges)
    ]
    if len(likely) > 1:
        raise InputError(
            f"{path or 'the graph'}: the costs could be any of {listed(likely)}. Choose one with "
            f"{_key(path)}, or set it to {NO_WEIGHT if path else None} if every edge costs 1"
        )
    return likely[0] if likely else None


def _is_numeric(value: Any) -> bool:
    if isinstance(value, str):
        return tables.looks_numeric(value)
    return isinstance(value, numbers.Number) and not isinstance(value, bool)


def _key(path: Path | None) -> str:
    return "problem.weight" if path else "weight"


def _position(data: dict[Any, Any]) -> tuple[float, float]:
    if isinstance(place := data.get("pos"), tuple | list | np.ndarray) and len(place) == 2:
        return as_float(place[0]), as_float(place[1])
    folded = {str(key).lower(): value for key, value in data.items()}
    east, north = (
        next((folded[key] for key in keys if key in folded), None) for keys in (EAST, NORTH)
    )
    return as_float(east), as_float(north)
