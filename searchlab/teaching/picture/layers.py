"""Places an acyclic graph in layers, so that every arc points down (Sugiyama's method)."""

import graphlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from statistics import fmean

import numpy as np

_BETWEEN, _SWEEPS = 44, 6
# A node and a layer. In the layers above its own, the arcs to a node share a slot to pass through.
Slot = tuple[int, int]


def layered(
    arcs: Iterable[tuple[int, int]], widths: Mapping[int, float]
) -> tuple[dict[int, int], dict[Slot, float]]:
    """The layer of each node, and the x of each slot's middle; the left edge is 0."""
    tails: dict[int, list[int]] = {node: [] for node in widths}
    for tail, head in arcs:
        tails[head].append(tail)
    depths: dict[int, int] = {}
    for node in graphlib.TopologicalSorter(tails).static_order():
        depths[node] = max((depths[tail] + 1 for tail in tails[node]), default=0)

    rows: list[dict[Slot, float]] = [{} for _ in range(max(depths.values()) + 1)]  # with widths
    above: dict[Slot, list[Slot]] = defaultdict(list)
    below: dict[Slot, list[Slot]] = defaultdict(list)
    for node, own in tails.items():
        first = min((depths[tail] + 1 for tail in own), default=0)
        slots = [(node, depth) for depth in range(first, depths[node] + 1)]
        for slot in slots:
            rows[slot[1]][slot] = widths[node] * (slot == slots[-1])
        entries = [((tail, depths[tail]), (node, depths[tail] + 1)) for tail in own]
        for upper, lower in (*entries, *pairwise(slots)):
            above[lower].append(upper)
            below[upper].append(lower)

    xs = {slot: 0.0 for row in rows for slot in row}
    for order, neighbours in [(rows, above), (rows[::-1], below)] * _SWEEPS:
        for row in order:
            wanted = {slot: fmean(xs[n] for n in neighbours[slot] or [slot]) for slot in row}
            xs |= _packed(wanted, row)
    left = min(xs[slot] - width / 2 for row in rows for slot, width in row.items())
    return depths, {slot: float(round(x - left)) for slot, x in xs.items()}


def _packed(wanted: dict[Slot, float], widths: dict[Slot, float]) -> dict[Slot, float]:
    """As near to where they are wanted as they can be without touching."""
    from scipy.optimize import isotonic_regression  # SciPy is slow to load

    slots = sorted(wanted, key=wanted.__getitem__)
    room = np.array([widths[slot] + _BETWEEN for slot in slots])
    tight = room.cumsum() - room / 2
    shifts = isotonic_regression([wanted[slot] for slot in slots] - tight).x
    return dict(zip(slots, (tight + shifts).tolist(), strict=True))
