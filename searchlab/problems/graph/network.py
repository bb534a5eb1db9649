"""A graph's nodes and arcs, and the tables that searches on it share."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.errors import InputError, unknown
from searchlab.problems.formats.edges import MAX_ARCS, MAX_NODES, Numbered
from searchlab.problems.formats.files import composed


class Arcs(NamedTuple):
    """Arcs sorted by their tails. Those of node n are from `first[n]` to `first[n + 1]`."""

    first: Array
    heads: Array
    costs: Array  # in the engine's units

    @property
    def tails(self) -> Array:
        return np.repeat(np.arange(len(self.first) - 1, dtype=np.int32), np.diff(self.first))


class Network:
    """A directed graph. Parallel arcs become one, in the first one's place, at the lowest cost."""

    def __init__(self, names: Sequence[Hashable], tails: Any, heads: Any, costs: Any) -> None:
        if len(names) > MAX_NODES or len(tails) > MAX_ARCS:
            raise InputError(f"a graph may have {MAX_NODES:,} nodes and {MAX_ARCS:,} arcs at most")
        tails, heads = np.asarray(tails, np.int64), np.asarray(heads, np.int64)
        _, firsts, pairs = np.unique(
            tails * len(names) + heads, return_index=True, return_inverse=True
        )
        cheapest = np.full(len(firsts), np.inf)
        np.minimum.at(cheapest, pairs, costs)
        in_order = np.argsort(firsts)
        kept = firsts[in_order]
        self.names, (self.unit, scaled) = names, _as_whole_numbers(cheapest[in_order])
        self.forward = _by_tail(len(names), tails[kept], heads[kept], scaled)
        self.equal_costs = bool(np.all(scaled == scaled[:1]))
        self.typical_step = float(scaled.mean() if scaled.any() else 1)
        self.cheapest_step = float(scaled.min(initial=np.inf))
        self.tables: dict[str, Array] = {}

    @cached_property
    def backward(self) -> Arcs:
        return _by_tail(len(self.names), self.forward.heads, self.forward.tails, self.forward.costs)

    @cached_property
    def numbers(self) -> Any:
        """`.get(name)` is a node's number."""
        if isinstance(self.names, Numbered):
            return self.names
        return {name: number for number, name in enumerate(self.names)}

    def number(self, what: str, name: Hashable) -> int:
        for spelling in (name, composed(name) if isinstance(name, str) else name):
            if (number := self.numbers.get(spelling)) is not None:
                return int(number)
        if isinstance(self.names, Numbered):
            raise InputError(f"{what} {name!r} is not one of the nodes 1 to {len(self.names)}")
        raise unknown(what, name, list(map(str, self.names[:20_000])))

    @cached_property
    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        first, heads, _ = self.forward
        return csr_array((np.ones(len(heads)), heads, first), (len(self.names),) * 2)

    @cached_property
    def components(self) -> Array:
        """Each node's strongly connected component."""
        from scipy.sparse import csgraph

        return csgraph.connected_components(self.matrix, connection="strong")[1]

    def points(self, coordinates: Array) -> Array:
        """Positions, scaled so that no arc costs less than its length. That makes h consistent.

        The coordinates may be planar, or longitude and latitude in degrees or in millionths. Any
        reading is safe once scaled, so this takes the one that comes nearest the arcs' costs.
        """
        tails, (_, heads, costs) = self.forward.tails, self.forward
        readings = [
            np.column_stack([coordinates - coordinates.mean(axis=0), np.zeros(len(coordinates))])
        ]
        for degrees in (coordinates, coordinates / 1e6):
            if 1 < abs(degrees).max() <= 360:
                east, north = np.radians(degrees).T
                globe = np.column_stack(
                    [np.cos(east) * np.cos(north), np.sin(east) * np.cos(north), np.sin(north)]
                )
                readings.append(globe - globe.mean(axis=0))
        best, best_total = 0 * readings[0], 0.0
        for points in readings:
            lengths = np.linalg.norm(points[tails] - points[heads], axis=1)
            if lengths.any():
                # A little short, to leave room for round-off.
                scale = (costs[lengths > 0] / lengths[lengths > 0]).min() * (1 - 2e-12)
                if scale * lengths.sum() > 1.001 * best_total:
                    best, best_total = points * scale, scale * lengths.sum()
        return best


def _by_tail(size: int, tails: Array, heads: Array, costs: Array) -> Arcs:
    order = np.argsort(tails, kind="stable")
    first = np.concatenate([[0], np.cumsum(np.bincount(tails, minlength=size))])
    return Arcs(first.astype(np.int32), heads[order].astype(np.int32), costs[order])


def _as_whole_numbers(costs: Array) -> tuple[float, Array]:
    """(unit, costs times unit): whole if they are short decimals, so that equal sums tie exactly."""
    for unit in 10.0 ** np.arange(7):
        scaled = np.rint(costs * unit)
        if np.array_equal(scaled / unit, costs) and scaled.sum() < 2**53:
            return float(unit), scaled
    return 1.0, costs
