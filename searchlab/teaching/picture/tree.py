"""A timeline as cards, joined into a tree or a graph."""

from collections import defaultdict
from collections.abc import Iterator

from searchlab.teaching.picture import arcs, placement
from searchlab.teaching.picture.arcs import PENS, PLAIN, Pen
from searchlab.teaching.picture.cards import (
    CURRENT_KEY,
    LOOKS,
    PAD,
    Cards,
    badge,
    key,
    legends,
    ring,
)
from searchlab.teaching.picture.placement import HEADING, Placement, Route
from searchlab.teaching.picture.scene import Key, Stage, View
from searchlab.teaching.picture.shapes import FAINT, Box, Drawing, Shape, Sprite, Text
from searchlab.teaching.trace.timeline import Arc, Ends, Frame, Mark, Timeline
from searchlab.teaching.trace.view import brief
from searchlab.wording import counted

_EDGES, _ARCS, _BOLD_ARCS, _AND_ARCS, _RING, _CARDS, _EDGE_LABELS, _ARC_LABELS = range(8)
_FEW = 40  # nodes; a larger tree is laid out afresh whenever it has doubled
_SOLVED = ("solution", "meeting")
_ON_A_PATH = ("current path", "PS")
Changes = dict[Key, Sprite | None]


def tree_stage(timeline: Timeline, cards: Cards) -> Stage:
    """The view of the tree or graph in each frame, with its legend."""
    frames, painter = timeline.frames, _Painter(timeline, cards)
    views = [view for tree_frames in _frames_by_tree(frames) for view in painter.views(tree_frames)]
    shown: set[Key] = set()
    for frame, view in zip(frames, views, strict=True):
        gone = shown - view.changes.keys() if frame.clears_tree else set()
        changes = {k: v for k, v in view.changes.items() if v or k in shown}
        view.changes.clear()
        view.changes.update(changes | dict.fromkeys(gone))
        shown = shown.difference(view.changes) | {k for k, v in view.changes.items() if v}
    stage = Stage(views, *_legends(timeline, painter.has_costs), "")
    if not timeline.is_cut:
        return stage
    note = f"The search is longer than the {counted(timeline.steps, 'step')} shown here. "
    note += "trace=N shows N steps."
    end = views[-1] if frames[-1].marks else None
    return stage._replace(note=note, still=len(views) - 2, end=end)


def _frames_by_tree(frames: list[Frame]) -> Iterator[list[Frame]]:
    """The frames of each tree: one, or one an iteration. The end of a cut search is one more."""
    starts = [n for n, frame in enumerate(frames) if frame.clears_tree or not n]
    for start, end in zip(starts, [*starts[1:], len(frames)], strict=True):
        yield frames[start:end]


class _Painter:
    def __init__(self, timeline: Timeline, cards: Cards) -> None:
        self.timeline, self.cards, self.nodes = timeline, cards, timeline.nodes
        self.sizes: dict[int, tuple[float, float]] = defaultdict(lambda: (0, 0))
        self.numbers: dict[Ends, int] = {}  # for the keys of the arcs' sprites
        costs: set[float | None] = set()
        for frame in timeline.frames:
            for node, mark in frame.marks.items():
                (width, height), known = cards.size(node, mark.caption), self.sizes[node]
                self.sizes[node] = max(width, known[0]), max(height, known[1])
                costs.add(self.nodes[node].cost)
            for ends, arc in frame.arcs.items():
                self.numbers.setdefault(ends, len(self.numbers))
                costs.add(arc.cost if arc else None)
        self.has_costs = any(brief(cost) != "1" for cost in costs if cost is not None)
        self.has_labels = self.has_costs or bool(self.numbers)

    def views(self, frames: list[Frame]) -> Iterator[View]:
        order = list(dict.fromkeys(node for frame in frames for node in frame.marks))
        if not order:
            words, area = Text(130, 30, "There is no solution to show.", 15, FAINT), (0, 0, 260, 50)
            yield View({(_CARDS, -1): Sprite(0, 0, (words,))}, area[2:], area, area)
            return
        capacities = [len(order)]
        while capacities[-1] > _FEW:
            capacities.append(capacities[-1] // 2)
        marks: dict[int, Mark] = {}
        links: dict[int, dict[int, Arc | None]] = defaultdict(dict)  # by tail and head
        steps: dict[int, int] = {}
        capacity = 0
        for frame in frames:
            marks |= frame.marks
            for (tail, head), arc in frame.arcs.items():
                links[tail][head] = arc
            stale, tails, current = {*frame.marks}, {tail for tail, _ in frame.arcs}, frame.current
            if frame.step and current is not None:
                steps.setdefault(current, frame.step)
                stale.add(current)
            if len(marks) > capacity:
                capacity = min(capacity for capacity in capacities if capacity >= len(marks))
                self._place(order[:capacity], frames)
                stale, tails = set(marks), set(links)
            place = self.place
            changes: Changes = {(_RING, 0): None}
            for node in sorted(stale):
                changes[_CARDS, node] = self._card(node, marks[node], steps.get(node))
                changes |= self._edge(node, marks[node])
            for tail in tails:
                changes |= self._arcs(tail, links[tail])
            if current is None:
                solved = [node for node, mark in frame.marks.items() if mark.status in _SOLVED]
                yield View(changes, self.size, place.extent(marks), place.around(solved or marks))
                continue
            changes[_RING, 0] = self._at(current, ring(*place.areas[current][2:]))
            near = [n for n in frame.marks if self.nodes[n].parent == current]
            near += [head for tail, head in frame.arcs if tail == current]
            areas = place.extent(marks), place.around([*near, current]), place.around([current])
            yield View(changes, self.size, *areas)

    def _place(self, order: list[int], frames: list[Frame]) -> None:
        timeline, nodes = self.timeline, {node: self.nodes[node] for node in order}
        self.place: Placement
        if timeline.is_graph:
            ends = dict.fromkeys(ends for frame in frames for ends in frame.arcs)
            self.place = placement.Graph(nodes, self.sizes, ends)
        elif timeline.is_cut and frames[0] is timeline.frames[-1]:
            self.place = placement.Rows(nodes, self.sizes)
        else:
            self.place = placement.Tree(nodes, self.sizes, self.has_labels)
        x, y, width, height = self.place.extent(nodes)
        self.size = x + width, y + height

    def _card(self, node: int, mark: Mark, step: int | None) -> Sprite:
        _, _, width, height = self.place.areas[node]
        shapes = self.cards.card(node, mark, width, height)
        if step:
            shapes += badge(-width / 2 + 3, step)
        if heading := self.nodes[node].heading:
            shapes += (Text(0, -HEADING, heading, 14, FAINT, bold=True),)
        return self._at(node, shapes)

    def _edge(self, node: int, mark: Mark) -> Changes:
        """The line from its parent to this node, and the line's label."""
        if (parent := self.nodes[node].parent) is None:
            return {}
        look, route = LOOKS[mark.status], self.place.route(parent, node)
        pen = Pen(look.stroke) if mark.status in _ON_A_PATH else PLAIN._replace(dashed=look.faded)
        pen = self._pen("solution") if mark.status in _SOLVED else pen
        return {
            (_EDGES, node): _line(route, pen),
            (_EDGE_LABELS, node): self._label("", self.nodes[node].cost, route, pen),
        }

    def _arcs(self, tail: int, heads: dict[int, Arc | None]) -> Changes:
        changes: Changes = {}
        joined = []
        for head, arc in heads.items():
            number = self.numbers[tail, head]
            changes |= {(layer, number): None for layer in (_ARCS, _BOLD_ARCS, _ARC_LABELS)}
            if arc:
                pen, route = self._pen(arc.status), self.place.route(tail, head)
                changes[_BOLD_ARCS if pen.thickness > 2 else _ARCS, number] = _line(route, pen)
                changes[_ARC_LABELS, number] = self._label(arc.label, arc.cost, route, pen)
                if arc.is_and:
                    joined.append(route)
        if len(joined) > 1:
            changes[_AND_ARCS, tail] = Sprite(0, 0, arcs.and_arc(joined, pen))
        return changes

    def _pen(self, status: str) -> Pen:
        pen = PENS[status]
        if status != "solution":
            return pen
        # It has to show when a large tree is seen from afar.
        thickness = max(pen.thickness, min(max(self.size) // 400, 24))
        return pen._replace(thickness=thickness, has_arrow=isinstance(self.place, placement.Rows))

    def _label(self, words: str, cost: float | None, route: Route, pen: Pen) -> Sprite | None:
        words = brief(cost) if self.has_costs and cost is not None else words
        return arcs.label(words, route, pen, self.place.is_free) if words else None

    def _at(self, node: int, shapes: tuple[Shape, ...]) -> Sprite:
        x, y = self.place.top_of(node)
        return Sprite(x, y + PAD, shapes)


def _line(route: Route, pen: Pen) -> Sprite:
    """Measured from its end, so that the page stores equal lines once."""
    left, top = route[-1]
    return Sprite(left, top, arcs.line(tuple((x - left, y - top) for x, y in route), pen))


def _legends(timeline: Timeline, has_costs: bool) -> tuple[list[Drawing], list[Drawing]]:
    frames, final = timeline.frames, set[str]()
    for tree_frames in list(_frames_by_tree(frames))[-1 - timeline.is_cut :]:
        final.update(
            {n: mark.status for frame in tree_frames for n, mark in frame.marks.items()}.values()
        )
    legend, earlier_keys = legends(
        {mark.status for frame in frames for mark in frame.marks.values()},
        final,
        lambda it: Box(1, 1, 20, 16, it.fill, it.stroke, 1.5, 4, it.faded),
    )
    drawn = [arc for frame in frames for arc in frame.arcs.values() if arc]
    legend += arcs.keys({arc.status for arc in drawn}, has_costs, any(arc.is_and for arc in drawn))
    if any(frame.step for frame in frames):
        legend.append(key(badge(11, 1, 9), "order of steps"))
    return [CURRENT_KEY] * timeline.is_cut + legend, earlier_keys
