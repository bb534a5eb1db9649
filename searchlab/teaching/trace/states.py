"""The view of an algorithm that keeps its own nodes, and only asks the problem for successors."""

from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.runtime.stepping import Stepper
from searchlab.teaching.trace.timeline import Caption, Listing
from searchlab.teaching.trace.view import Context, Lists, View, brief
from searchlab.wording import counted


class StatesView(View):
    """A state is drawn once, where it first appeared."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.stepper, self.order = Stepper(self.task), dict[int, None]()  # of the expansions
        self.nodes: dict[Any, int] = {}
        self.seen: set[int] = {int(self.task.start[0])}  # for a map, where a state is one word
        self.closed: dict[int, None] = {}
        self._add(None, self.task.start, self.heading)
        self.timeline.unnumbered(
            "Start", "Nothing has been expanded.", {"expanded": Listing(0, [])}
        )

    def asked_for_successors(self, problem: Any, state: Any) -> None:
        names, (children, costs) = self.task.names, self.note_cells(state)
        words = names.encode(state)
        node = self.nodes[state] if state in self.nodes else self._add(None, words)
        new = [
            self._add(node, child, cost=self.task.in_units(cost))
            for child, cost in zip(children, costs, strict=True)
            if names.decode(child) not in self.nodes
        ]
        again = " again" * (node in self.order)
        self.order.pop(node, None)
        self.order[node] = None
        self.timeline.change(node, "expanded")
        lists = {"expanded": Listing.of(list(reversed(self.order)))}
        self.timeline.step(f"Expanded{again}: {counted(len(new), 'new state')}.", node, lists)
        self.context.add_row({"node": self.timeline.show(state)})

    def note_cells(self, state: Any) -> tuple[Array, Array]:
        """Remember an expansion for a map, and give the children and their costs."""
        words = self.task.names.encode(state)
        children, _, costs = self.stepper.successors(words)
        self.closed[int(words[0])] = None
        self.seen.update(children[:, 0].tolist())
        return children, costs

    def caption(self, g: float, h: float, f: float | None = None) -> Caption:
        return () if self.context.variant.heuristic == "zero" else (f"h={brief(h)}",)

    def stored_states(self) -> list[tuple[str, Array]]:
        cells = {"generated": self.seen, "expanded": self.closed}
        return [(name, np.fromiter(words, np.int64)[:, None]) for name, words in cells.items()]

    def current_lists(self) -> Lists:
        closed = self.stored_states()[1][1][::-1]
        return {"expanded": self.listing(len(closed), closed, "expanded")}

    def _add(
        self, parent: int | None, words: Array, heading: str = "", cost: float | None = None
    ) -> int:
        state, caption = self.task.names.decode(words), self.caption(0, self.task.estimate(words))
        self.nodes[state] = self.timeline.add(parent, state, "generated", caption, heading, cost)
        return self.nodes[state]
