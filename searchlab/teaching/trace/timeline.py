"""What a search did, as a tree that grows and changes. It is all that a picture knows of a search."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

LISTED = 40  # entries of a list that a frame keeps
_LONGEST_TAIL = 40  # nodes drawn of a solution that was found after the cut
_GAP = object()
Caption = tuple[str, ...]  # lines under a state; the first is the one that matters most
Ends = tuple[int, int]  # the tail and the head of an arc
Visit = tuple[Any, Caption, float | None]  # a state, its caption, and the cost of the move to it


class Node(NamedTuple):
    """What never changes about a node."""

    parent: int | None
    state: Any
    text: str
    heading: str = ""  # stands over a root
    cost: float | None = None  # of the move from its parent

    @property
    def is_gap(self) -> bool:
        """It stands for a stretch of the solution that is left out."""
        return self.state is _GAP


class Mark(NamedTuple):
    """How a node appears in a frame."""

    status: str  # a key of `cards.LOOKS`, and its name in the legend
    caption: Caption = ()


class Arc(NamedTuple):
    """A line between two nodes, beside the edges of the tree or over one of them."""

    status: str  # a key of `arcs.PENS`
    label: str = ""
    cost: float | None = None
    is_and: bool = False  # it is needed together with the other arcs from its tail


class Listing(NamedTuple):
    """A list such as OPEN: its whole size, and its first nodes."""

    size: int
    first: Sequence[int]

    @staticmethod
    def of(nodes: Sequence[int]) -> Listing:
        return Listing(len(nodes), nodes[:LISTED])


class Frame(NamedTuple):
    """One moment of the search, as the changes since the frame before."""

    title: str
    text: str
    step: int | None  # as in the trace's table
    current: int | None
    marks: dict[int, Mark]  # of the nodes that are new, or have changed
    arcs: dict[Ends, Arc | None]  # likewise; None is an arc that has gone
    lists: Mapping[str, Listing]
    clears_tree: bool  # the tree so far goes, as at a new iteration


class Timeline:
    """`add`, `change`, `link` and `clear_tree` describe a frame, and `step` or `unnumbered` ends it.

    Past `most_steps` or `most_nodes` the timeline is cut: it takes the same calls, and keeps no frames.
    """

    def __init__(self, show: Callable[[Any], str], most_steps: int, most_nodes: float) -> None:
        self.show, self.most_steps, self.most_nodes = show, most_steps, most_nodes
        self.nodes: list[Node] = []
        self.frames: list[Frame] = []
        self.steps, self.is_cut = 0, False
        self.is_graph = False  # its nodes have no parents, and only arcs join them
        self.on_frame: Callable[[], None] | None = None
        self._kept: dict[int, Mark] = {}  # the tree as the last frame left it
        self._marks: dict[int, Mark] = {}
        self._kept_arcs: dict[Ends, Arc | None] = {}
        self._arcs: dict[Ends, Arc | None] = {}
        self._clears_tree = False

    def add(
        self,
        parent: int | None,
        state: Any,
        status: str,
        caption: Caption = (),
        heading: str = "",
        cost: float | None = None,
    ) -> int:
        """Add a node, and give its number."""
        node = Node(parent, state, self.show(state), heading, cost)
        return self._add(node, Mark(status, caption))

    def change(self, node: int, status: str | None = None, caption: Caption | None = None) -> None:
        """Give a node in the tree a new status, a new caption or both."""
        if old := self._marks.get(node) or self._kept.get(node):
            new = Mark(status or old.status, old.caption if caption is None else caption)
            if new != old:
                self._marks[node] = new

    def link(self, tail: int, head: int, arc: Arc | None) -> None:
        """Add an arc or change it; None removes it."""
        if arc != self._arcs.get((tail, head), self._kept_arcs.get((tail, head))):
            self._arcs[tail, head] = arc

    def clear_tree(self) -> None:
        """Remove all nodes and arcs, as at a new iteration."""
        self._kept, self._kept_arcs = {}, {}
        self._marks, self._arcs, self._clears_tree = {}, {}, True

    def step(self, text: str, current: int, lists: Mapping[str, Listing]) -> None:
        """End a frame that is a row of the table."""
        self.is_cut |= self.steps >= self.most_steps
        if self._has_room():
            self.steps += 1
            self._keep(f"Step {self.steps:,}", text, lists, current, self.steps)

    def unnumbered(
        self, title: str, text: str, lists: Mapping[str, Listing], current: int | None = None
    ) -> None:
        """A frame that is no row of the table."""
        if self._has_room():
            self._keep(title, text, lists, current)

    def resume(self) -> None:
        """Forget whatever happened past the cut, before a `summary`."""
        if self.is_cut:
            self._marks, self._arcs, self._clears_tree = {}, {}, False

    def summary(self, title: str, text: str, lists: Mapping[str, Listing] | None = None) -> None:
        """A frame that is kept even past the cut. By default, the lists stay as they were."""
        self._keep(title, text, self.frames[-1].lists if lists is None else lists)

    def mark_route(
        self, length: int, visit: Callable[[int], Visit], heading: str = ""
    ) -> list[int]:
        """Mark a solution from a root down, add what the tree lacks of it, and give its nodes.

        `visit(depth)` describes the node at each depth up to `length`.
        """
        tree = {n: self.nodes[n] for n in (*self._kept, *self._marks)}
        known = {(node.parent, node.state, node.heading): n for n, node in tree.items()}
        route: list[int] = []
        node, depth, added = None, 0, 0
        while depth <= length:
            if added == _LONGEST_TAIL - 3 and (left_out := length - 1 - depth) > 1:
                node = self._add(Node(node, _GAP, f"{left_out:,} more"), Mark("solution"))
                depth += left_out
            state, caption, cost = visit(depth)
            if (child := known.get((node, state, heading))) is None:
                child, added = self.add(node, state, "solution", caption, heading, cost), added + 1
            self.change(child, "solution")
            route.append(child)
            node, depth, heading = child, depth + 1, ""
        return route

    def _add(self, node: Node, mark: Mark) -> int:
        self._marks[len(self.nodes)] = mark
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _has_room(self) -> bool:
        self.is_cut |= (
            max(len(self.nodes), len(self._kept_arcs) + len(self._arcs)) > self.most_nodes
        )
        return not self.is_cut

    def _keep(
        self,
        title: str,
        text: str,
        lists: Mapping[str, Listing],
        current: int | None = None,
        step: int | None = None,
    ) -> None:
        marks, arcs = self._marks, self._arcs
        self.frames.append(Frame(title, text, step, current, marks, arcs, lists, self._clears_tree))
        self._kept |= marks
        self._kept_arcs |= arcs
        self._marks, self._arcs, self._clears_tree = {}, {}, False
        if self.on_frame:
            self.on_frame()
