"""Keeps a story's tree equal to the engine's. Nothing else in a trace reads a frontier's arrays."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from searchlab.engine.jit import Array
from searchlab.engine.nodes import CLOSED, DROPPED, NONE, OPEN, PASSING, REPLACED
from searchlab.engine.peeking import next_node, open_entries
from searchlab.engine.storage import Storage
from searchlab.teaching.trace.story import LISTED, Listing
from searchlab.teaching.trace.watcher import Row, Watcher

_MOST_SORTED = 20_000  # a longer OPEN is only counted at a glance


class Mirror:
    """The engine's nodes are *rows*, and the story's are *nodes*. Rows may be moved or reused."""

    def __init__(
        self, watcher: Watcher, storage: Storage, heading: str, names: tuple[str, str], gone: str
    ) -> None:
        """`names` are the statuses of open and closed nodes, and `gone` of those that are let go."""
        self.watcher, self.story, self.storage = watcher, watcher.story, storage
        self.task, self.heading, self.gone = storage.task, heading, gone
        self.statuses: Mapping[int, str] = {
            OPEN: names[0], CLOSED: names[1], PASSING: names[1], REPLACED: "replaced",
            DROPPED: "dropped",
        }  # fmt: skip
        self.nodes: list[Any] = [None]  # by row
        self.waiting: dict[int, float | None] = {}  # the rows on OPEN in order, with their f
        self._known: dict[tuple[int | None, bytes], int] = {}
        self._links = np.zeros((1, len(self.task.start) + 1), np.int64)  # a state and its parent
        self._status = np.full(1, REPLACED)

    @property
    def pending(self) -> int:
        """The row that has been selected, and not yet dealt with."""
        return int(self.storage.frontier.tally["pending"])

    @property
    def expanded(self) -> int:
        return int(self.storage.frontier.tally["expanded"])

    def select(self) -> int:
        return int(next_node(self.storage.frontier))

    def status(self, row: int) -> int:
        return int(self.storage.frontier.nodes[row]["status"])

    def rows(self, *statuses: int) -> Array:
        """The newest first."""
        return np.flatnonzero(np.isin(self._column("status"), statuses))[::-1]

    def states(self, rows: Any) -> Array:
        return self.storage.frontier.states[rows]

    def ancestry(self) -> list[int]:
        """The rows from the one last selected up to the root."""
        parents, rows = self._column("parent"), [int(self.storage.frontier.tally["selected"]) or 1]
        while parent := int(parents[rows[-1]]):
            rows.append(parent)
        return rows

    def selected(self) -> Row:
        """The table's columns for the pending row."""
        frontier, row = self.storage.frontier, self.pending
        return {
            "node": self.story.nodes[self.nodes[row]].text,
            "depth": int(frontier.nodes[row]["depth"]),
            "g": float(frontier.nodes[row]["g"]) / self.task.unit,
            "h": self.task.estimate(frontier.states[row]),
            "f": self._priority(frontier.tally["f"], frontier.tally["tie"]),
        }

    def sync(self) -> Counter[str]:
        """Tell the story what has changed, and count the nodes that are new, replaced and gone."""
        status = self._column("status").copy()
        links = np.column_stack([self.states(slice(len(status))), self._column("parent")])
        shared = min(len(links), len(self._links))
        differs = (links[1:shared] != self._links[1:shared]).any(axis=1)
        same = 1 + int(differs.argmax()) if differs.any() else shared
        moved = {self.nodes[r] for r in range(same, len(self.nodes)) if self._status[r] != REPLACED}
        changed = np.flatnonzero(status[:same] != self._status[:same]).tolist()
        news = Counter({"replaced": sum(int(status[row] == REPLACED) for row in changed)})
        self.waiting, self._links, self._status = self._in_order(), links, status
        rest = range(same, len(links))
        self.nodes[same:] = [None] * len(rest)
        # Siblings are drawn in the order in which they are added, which should be the rules'.
        for row in reversed(rest) if self.storage.policy.last_rule_first else rest:
            key = self.nodes[links[row, -1]], links[row, :-1].tobytes()
            if key not in self._known:
                self._known[key] = self._add(key[0], row, self.waiting.get(row))
                news["new"] += 1
            self.nodes[row] = self._known[key]
        for row in (*changed, *rest):
            self.story.change(self.nodes[row], self.statuses[status[row]])
        for node in moved.difference(self.nodes[same:]):
            self.story.change(node, self.gone)
            news["gone"] += 1
        return news

    def open_nodes(self, but: int = NONE) -> list[int]:
        return [self.nodes[row] for row in self.waiting if row != but]

    def closed_nodes(self) -> list[int]:
        return [self.nodes[row] for row in self.rows(CLOSED, PASSING).tolist()]

    def held(self, *statuses: int) -> tuple[str, Array]:
        return self.statuses[statuses[0]], self.states(self.rows(*statuses))

    def glance(self, but: int = NONE) -> dict[str, Listing]:
        """The lists, without a `sync`."""
        opened, closed = self.rows(OPEN), self.rows(CLOSED, PASSING)
        waiting = self._in_order() if len(opened) <= _MOST_SORTED else {}
        waiting.pop(but, None)
        first = [self._add(None, row, f) for row, f in list(waiting.items())[:LISTED]]
        return {
            self.statuses[OPEN]: Listing(int(np.count_nonzero(opened != but)), first),
            self.statuses[CLOSED]: self.watcher.listing(
                len(closed), self.states(closed[:LISTED]), self.statuses[CLOSED]
            ),
        }

    def _column(self, name: str) -> Array:
        frontier = self.storage.frontier
        return frontier.nodes[name][: frontier.tally["size"]]

    def _in_order(self) -> dict[int, float | None]:
        frontier = self.storage.frontier
        entries = open_entries(frontier)
        if self.status(self.pending) == OPEN:
            entries.insert(0, (self.pending, frontier.tally["f"], frontier.tally["tie"]))
        return {row: self._priority(f, tie) for row, f, tie in entries}

    def _add(self, parent: int | None, row: int, f: float | None) -> int:
        task, state = self.task, self.states(row)
        caption = self.watcher.caption(
            float(self._column("g")[row]) / task.unit, task.estimate(state), f
        )
        heading = self.heading if parent is None else ""
        status = self.statuses[self.status(row)]
        return self.story.add(parent, task.names.decode(state), status, caption, heading)

    def _priority(self, f: float, tie: float) -> float | None:
        """In the problem's units. None where OPEN is a plain queue or stack."""
        order = self.storage.policy.order
        if not (order.function or order.per_g or order.per_h):
            return None
        value = float(tie if order.layered else f) / (order.per_g or 1)
        return value if order.unscaled else self.task.in_units(value)
