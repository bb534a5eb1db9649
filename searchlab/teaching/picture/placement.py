"""Where the cards stand, and which way an arc takes between two of them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

import numpy as np

from searchlab.teaching.picture.layers import Slot, layered
from searchlab.teaching.picture.layout import across
from searchlab.teaching.picture.scene import Area
from searchlab.teaching.picture.shapes import Point
from searchlab.teaching.trace.timeline import Node

HEADING = 28  # the room for the words over a root
_MARGIN = 24
_GAP, _AND_GAP, _LABELLED_GAP = 32, 42, 54  # between layers
Sizes = Mapping[int, tuple[float, float]]
Route = tuple[Point, ...]
_Run = tuple[float, int]  # how far sideways an arc goes, and from which layer


class Placement:
    """An area for each node."""

    def __init__(self, nodes: Mapping[int, Node], gap: int) -> None:
        self.nodes, self.gap = nodes, gap
        self.top = _MARGIN + HEADING * any(node.heading for node in nodes.values())
        self.areas: dict[int, Area] = {}

    def route(self, tail: int, head: int) -> Route:
        """From the edge of one card to that of the other."""
        return self.bottom_of(tail), self.top_of(head)

    def around(self, nodes: Iterable[int]) -> Area:
        """The area that holds these nodes, with room for badges and headings."""
        areas = [self.areas[node] for node in nodes]
        x, y = min(area[0] for area in areas) - _MARGIN, min(area[1] for area in areas) - self.top
        right, bottom = (max(area[n] + area[n + 2] for area in areas) + _MARGIN for n in (0, 1))
        return x, y, right - x, bottom - y

    def extent(self, nodes: Iterable[int]) -> Area:
        """The area that holds these nodes and the arcs between them."""
        return self.around(nodes)

    def top_of(self, node: int) -> Point:
        """The middle of its top edge."""
        x, y, width, _ = self.areas[node]
        return x + width / 2, y

    def bottom_of(self, node: int) -> Point:
        """The middle of its bottom edge."""
        x, y, width, height = self.areas[node]
        return x + width / 2, y + height

    def is_free(self, point: Point) -> bool:
        """Whether a label here would be clear of all cards."""
        return not any(
            -16 < point[0] - x < width + 16 and -9 < point[1] - y < height + 9
            for x, y, width, height in self.areas.values()
        )

    def _set_in_layers(
        self, sizes: Sizes, depths: dict[int, int], xs: dict[Slot, float], runs: list[_Run]
    ) -> list[float]:
        """Fill in the areas, and give the top of each layer."""
        self.heights = heights = [0.0] * (max(depths.values()) + 1)
        for node, depth in depths.items():
            heights[depth] = max(heights[depth], sizes[node][1])
        gaps: dict[int, float] = defaultdict(lambda: self.gap)  # wider under a long arc
        for run, depth in runs:
            gaps[depth] = max(gaps[depth], min(round(abs(run) / 8), 160))
        rows = (height + gaps[depth] for depth, height in enumerate(heights))
        tops = list(accumulate(rows, initial=float(self.top)))
        for node, depth in depths.items():
            left = _MARGIN + xs[node, depth] - sizes[node][0] / 2
            self.areas[node] = left, tops[depth], sizes[node][0], heights[depth]
        return tops


class Tree(Placement):
    """Each node under its parent. An arc that is no edge of the tree is a curve."""

    def __init__(self, nodes: Mapping[int, Node], sizes: Sizes, has_labels: bool) -> None:
        super().__init__(nodes, _LABELLED_GAP if has_labels else _GAP)
        parents = {n: nodes[n].parent for n in sorted(nodes)}
        xs = across(parents, {n: max(sizes[n][0], 80 * bool(nodes[n].heading)) for n in nodes})
        depths: dict[int, int] = {}
        for node, parent in parents.items():
            depths[node] = 0 if parent is None else depths[parent] + 1
        runs = [(xs[n] - xs[up], depths[up]) for n, up in parents.items() if up is not None]
        self._set_in_layers(sizes, depths, {(n, depths[n]): xs[n] for n in nodes}, runs)

    def route(self, tail: int, head: int) -> Route:
        if self.nodes[head].parent == tail:
            return super().route(tail, head)
        if (self.areas[tail][1], tail) > (self.areas[head][1], head):
            return self._curve(head, tail)[::-1]
        return self._curve(tail, head)

    def _curve(self, upper: int, lower: int) -> Route:
        """It keeps off the middle of a card's side, where the edges of the tree end."""
        is_level = self.areas[upper][1] == self.areas[lower][1]
        start = np.array(self.bottom_of(upper))
        end = np.array(self.bottom_of(lower) if is_level else self.top_of(lower))
        side = 1 if end[0] >= start[0] else -1
        start[0] += side * self.areas[upper][2] / 4
        end[0] -= side * self.areas[lower][2] / 4
        pull = (0, 20) if is_level else (0, min(end[1] - start[1], 2 * self.gap) / 2)
        controls = np.array([start, start + pull, end + pull if is_level else end - pull, end])
        t = np.linspace(0, 1, 21)[:, None]
        points = sum(math.comb(3, n) * t**n * (1 - t) ** (3 - n) * controls[n] for n in range(4))
        return tuple(map(tuple, np.round(points, 1).tolist()))


class Graph(Placement):
    """An acyclic graph: each node under all those that lead to it."""

    def __init__(
        self, nodes: Mapping[int, Node], sizes: Sizes, arcs: Iterable[tuple[int, int]]
    ) -> None:
        super().__init__(nodes, _AND_GAP)
        arcs = [(tail, head) for tail, head in arcs if tail in nodes and head in nodes]
        self.depths, self.xs = depths, xs = layered(arcs, {n: sizes[n][0] for n in nodes})
        runs = [(xs[a, depths[a]] - xs[b, depths[a] + 1], depths[a]) for a, b in arcs]
        self.tops = self._set_in_layers(sizes, depths, xs, runs)

    def route(self, tail: int, head: int) -> Route:
        bends = [
            (_MARGIN + self.xs[head, depth], self.tops[depth] + down)
            for depth in range(self.depths[tail] + 1, self.depths[head])
            for down in (0, self.heights[depth])
        ]
        return self.bottom_of(tail), *bends, self.top_of(head)

    def extent(self, nodes: Iterable[int]) -> Area:
        nodes = set(nodes)
        x, y, width, height = self.around(nodes)
        slots = [at for (node, _), at in self.xs.items() if node in nodes]
        left, right = min(x, *slots), max(x + width, max(slots) + 2 * _MARGIN)
        return left, y, right - left, height


class Rows(Placement):
    """A solution alone, in rows that turn back at their ends. A second half is read from its end."""

    def __init__(self, nodes: Mapping[int, Node], sizes: Sizes) -> None:
        super().__init__(nodes, _LABELLED_GAP)
        order = sorted(nodes)
        half = max(n for n, node in enumerate(order) if nodes[node].parent is None) or len(order)
        order[half:] = order[half:][::-1]
        width, height = (max(sizes[node][n] for node in order) for n in (0, 1))
        pitch = width + self.gap + 26, height + self.gap + self.top - _MARGIN
        columns = max(math.ceil(math.sqrt(1.3 * len(order) * pitch[1] / pitch[0])), 3)
        for n, node in enumerate(order):
            row, column = divmod(n, columns)
            column = columns - 1 - column if row % 2 else column
            self.areas[node] = _MARGIN + column * pitch[0], self.top + row * pitch[1], width, height

    def route(self, tail: int, head: int) -> Route:
        (x, y, width, height), (to_x, to_y, _, _) = self.areas[tail], self.areas[head]
        if y != to_y:
            return super().route(tail, head) if y < to_y else super().route(head, tail)[::-1]
        middle = y + height / 2
        return (x + width * (x < to_x), middle), (to_x + width * (to_x < x), middle)
