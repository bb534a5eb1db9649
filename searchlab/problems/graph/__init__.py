"""Shortest paths in explicit graphs: reads `problem.*` into a set of instances."""

import dataclasses
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from searchlab import presets
from searchlab.errors import InputError, flag, one_of, whole
from searchlab.problems import checks, instances
from searchlab.problems.formats import files, graphs, node_tables, objects
from searchlab.problems.formats.edges import NO_WEIGHT, Choices, Edges
from searchlab.problems.graph.network import Network
from searchlab.problems.graph.problem import Annotated, GraphProblem
from searchlab.problems.instances import InstanceSet

OBJECT_KEYS = ("start", "goal", "weight", "directed", "estimates")
_SHIPPED = {
    "romania": Choices(),
    "five_cities": Choices(),
    "backtrack_tree": Choices(directed=True),
}


def load(options: dict[str, Any]) -> InstanceSet:
    """The queries in a file, one query, or seeded queries."""
    named: dict[str, Any]
    if shipped := options.get("shipped"):
        name, named = one_of("problem.shipped", shipped, _SHIPPED), {}
        graph, content = _shipped(name), ""
    else:
        name, (graph, named) = "graph", _read(options)
        content = graph.digest
    network, make = graph.network, functools.partial(_query, graph)

    if options["queries"] is not None:
        if not shipped:
            checks.only_one_of(options, "queries", "start")
            checks.only_one_of(options, "queries", "goal")
        pairs, ids, costs, reading = node_tables.read_queries(
            files.existing("problem.queries", options["queries"]), network
        )
        named["queries"] = instances.file_label(options["queries"])
        readings = (*graph.readings, reading)
        return InstanceSet(name, named, make, pairs, ids, content, costs, readings=readings)

    if options["start"] is None and options["goal"] is None:
        if not (network.forward.tails != network.forward.heads).any():
            raise InputError("the graph has no arcs to make queries from")
        named["seed"] = seed = whole("problem.seed", options["seed"])
        make = functools.partial(_random_query, graph, seed)
        items = instances.numbers(options["count"])
        return InstanceSet(
            name, named, make, items, None, content, generated=True, readings=graph.readings
        )

    ends = []
    for key in ("start", "goal"):
        if options[key] is None:
            raise InputError(f"problem.{key} is missing: name a node")
        named[key] = (
            str(options[key]).lower() if isinstance(options[key], bool) else str(options[key])
        )
        ends.append(network.number(f"problem.{key}", named[key]))
    if shipped and named.items() <= presets.preset("problem", name).items():
        named = {}
    return InstanceSet(name, named, make, [tuple(ends)], None, content, readings=graph.readings)


def from_object(user: Any, keys: dict[str, Any]) -> InstanceSet:
    """One query on a networkx graph or a dict of dicts. `keys` are among `OBJECT_KEYS`."""
    is_dict = isinstance(user, Mapping)
    if "start" not in keys or "goal" not in keys:
        kind = "dict of dicts" if is_dict else "networkx graph"
        raise InputError(f"a {kind} needs start= and goal=")
    weight = keys.get("weight")
    if weight is None and "weight" in keys:  # as in networkx
        weight = NO_WEIGHT
    directed = keys.get("directed")
    if directed is not None:
        directed = flag("directed", directed)
    graph = _graph(
        (objects.from_dict if is_dict else objects.from_networkx)(user, directed, weight)
    )
    if keys.get("estimates") is not None:
        graph.estimates = node_tables.estimates_from_dict(keys["estimates"], graph.network)
    ends = tuple(graph.network.number(key, keys[key]) for key in ("start", "goal"))
    named = {"start": keys["start"], "goal": keys["goal"], "directed": directed}
    named["weight"] = getattr(weight, "__name__", weight)
    make = functools.partial(_query, graph)
    return InstanceSet("dict" if is_dict else "networkx", named, make, [ends])


def _read(options: dict[str, Any]) -> tuple[Annotated, dict[str, Any]]:
    if options["file"] is None:
        raise InputError(
            "problem=graph needs problem.file: an edge list, an adjacency matrix, GraphML or DIMACS"
        )
    choices = graphs.choices_of(options)
    graph = files.read_once(_read_graph, files.existing("problem.file", options["file"]), choices)
    named = {"file": instances.file_label(options["file"]), **graphs.for_label(choices)}
    for key, read in (
        ("coordinates", node_tables.read_coordinates),
        ("estimates", node_tables.read_estimates),
    ):
        if options[key] is not None:
            graph = files.read_once(
                _annotate, files.existing(f"problem.{key}", options[key]), graph, key, read
            )
            named[key] = instances.file_label(options[key])
    return graph, named


def _read_graph(path: Path, choices: Choices) -> Annotated:
    return _graph(graphs.read_graph(path, choices))


def _graph(edges: Edges) -> Annotated:
    tails, heads, costs = edges.tails, edges.heads, edges.costs
    if edges.both_ways:
        ends = np.column_stack([tails, heads])
        tails, heads, costs = ends.ravel(), ends[:, ::-1].ravel(), np.repeat(costs, 2)
    network = Network(edges.names, tails, heads, costs)
    return Annotated(network, edges.coordinates, readings=(edges.reading,))


def _annotate(path: Path, graph: Annotated, key: str, read: Any) -> Annotated:
    values, reading = read(path, graph.network)
    return dataclasses.replace(graph, **{key: values}, readings=(*graph.readings, reading))


@functools.cache
def _shipped(name: str) -> Annotated:
    """The graph of a preset, with its table of estimates if it has one."""
    network = _read_graph(Path(__file__).with_name(f"{name}.csv"), _SHIPPED[name]).network
    table = Path(__file__).with_name(f"{name}_estimates.csv")
    if not table.exists():
        return Annotated(network)
    return Annotated(network, estimates=node_tables.read_estimates(table, network)[0])


def _query(graph: Annotated, ends: tuple[int, int]) -> GraphProblem:
    return GraphProblem(graph, *ends)


def _random_query(graph: Annotated, seed: int, number: int) -> GraphProblem:
    from scipy.sparse import csgraph

    network, rng = graph.network, instances.random_for(seed, number)
    while True:
        start, goal = rng.sample(range(len(network.names)), 2)
        if network.components[start] == network.components[goal]:
            return GraphProblem(graph, start, goal)
        reached = csgraph.breadth_first_order(network.matrix, start, return_predecessors=False)
        if len(reached) > 1:
            return GraphProblem(graph, start, rng.choice(sorted(reached[1:].tolist())))
