"""OPEN and CLOSED of one search graph, worked out from its events."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from searchlab.engine.nodes.node import Node
from searchlab.engine.queues.focal import FocalList
from searchlab.engine.space import exceeds

OPEN, CLOSED = "OPEN", "CLOSED"


@dataclass(eq=False)
class Entry:
    """What the trace knows of a node. It outlives the node's number."""

    state: Any
    text: str
    parent: Entry | None
    depth: int
    g: float
    h: float
    since: int  # when it became open, or closed
    status: str = OPEN
    f: float | None = None  # its latest priority, in the problem's units
    d: float | None = None  # the moves to go, if a focal list orders by them
    propagates: bool = False  # it is closed, and has yet to pass its cheaper g on
    card: int = -1  # its node in the timeline, once it is drawn
    places: dict[int, tuple[float, ...]] = field(default_factory=dict)  # its sort key in each list

    @property
    def parent_text(self) -> str | None:
        """None for the root."""
        return self.parent.text if self.parent else None

    def path(self) -> list[Entry]:
        """From here back to the root."""
        path = [self]
        while path[-1].parent:
            path.append(path[-1].parent)
        return path


class GraphLists:
    """A graph may have several open lists. OPEN shows them one after another."""

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}  # by the node's number, the oldest first
        self.newest: dict[Any, Entry] = {}  # by state
        self.changed: dict[Entry, None] = {}  # since they were last drawn
        self.has_stack = False
        self.focal: FocalList | None = None
        self._lists: list[int] = []  # the one that was last popped from comes first
        self._clock = itertools.count()

    def add(self, node: Node) -> Entry:
        """A new open node."""
        task, state = node.owner.task, node.state
        parent = self.entries[node.parent.number] if node.parent else None
        h = task.estimate(node.owner.state_of(node.number).array)
        entry = Entry(state, task.names.show(state), parent, node.depth, node.g, h, 0)
        self.entries[node.number] = self.newest[state] = entry
        self.set_status(entry, OPEN)
        return entry

    def set_status(self, entry: Entry, status: str) -> None:
        """It becomes the newest with that status."""
        entry.status, entry.since = status, next(self._clock)
        self.changed[entry] = None

    def push(self, open_list: Any, entry: Entry, priority: float, tie: float) -> None:
        """A closed node that is pushed is open again."""
        if id(open_list) not in self._lists:
            self._lists.append(id(open_list))
        if entry.status in (OPEN, CLOSED):
            self.set_status(entry, OPEN)
        # An open list without an evaluation function gives the newest of equal nodes first.
        newest_first = getattr(getattr(open_list, "f", open_list), "newest_first", True)
        age = -entry.since if newest_first else entry.since
        if math.isnan(priority):
            entry.places[id(open_list)], self.has_stack = (age,), newest_first
        else:
            entry.places[id(open_list)] = priority, tie, age
            entry.f = priority / open_list.scale
        if isinstance(open_list, FocalList):
            self.focal, entry.d = open_list, tie

    def pop(self, open_list: Any, entry: Entry) -> None:
        """Take it off one list."""
        entry.places.pop(id(open_list), None)
        self._lists.sort(key=lambda each: each != id(open_list))

    def forget_from(self, number: int, status: str) -> None:
        """The graph has freed the nodes from this number on."""
        while self.entries and next(reversed(self.entries)) >= number:
            self.set_status(self.entries.popitem()[1], status)

    def keep_only(self, numbers: Iterable[int]) -> int:
        """They are numbered anew from 1. Returns how many others are dropped."""
        kept = {new: self.entries.pop(old) for new, old in enumerate(numbers, 1)}
        dropped = [entry for entry in self.entries.values() if entry.status != "replaced"]
        for entry in dropped:
            self.set_status(entry, "dropped")
        self.entries = kept
        return len(dropped)

    def open(self) -> list[Entry]:
        """In the order in which they would be selected. Those on no list come last."""

        def place(entry: Entry) -> tuple[float, ...]:
            for rank, each in enumerate(self._lists):
                if each in entry.places:
                    return rank, *entry.places[each]
            return math.inf, entry.since

        waiting = sorted((e for e in self.entries.values() if e.status == OPEN), key=place)
        return _focal_first(waiting, self.focal) if self.focal is not None else waiting

    def closed(self) -> list[Entry]:
        """The one that was closed last comes first."""
        closed = (entry for entry in self.entries.values() if entry.status == CLOSED)
        return sorted(closed, key=lambda entry: -entry.since)


def _focal_first(waiting: list[Entry], focal: FocalList) -> list[Entry]:
    """Those whose f is within w of the lowest come first, in the order of d."""
    costs = {entry: entry.places[id(focal)][0] for entry in waiting if id(focal) in entry.places}
    lowest = min(costs.values(), default=0.0)
    limit = max(lowest, focal.w * lowest) if focal.w > 1 else lowest
    within = {entry for entry, cost in costs.items() if not exceeds(cost, limit)}
    return sorted(waiting, key=lambda entry: (0, entry.d) if entry in within else (1, 0))
