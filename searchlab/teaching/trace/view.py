"""What the views of all the engine's parts have in common."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import Algorithm, Variant
from searchlab.engine.runtime.replay import replay
from searchlab.engine.search import Search
from searchlab.engine.task import Task
from searchlab.teaching.trace.timeline import LISTED, Caption, Listing, Timeline, Visit

Row = dict[str, Any]  # of the trace's table
Lists = dict[str, Listing]
FROM_THE_GOAL = "from the goal"


@dataclass
class Context:
    """What the views of one trace share."""

    algorithm: Algorithm
    variant: Variant
    search: Search  # it changes if the search is run again, compiled
    timeline: Timeline
    add_row: Callable[[Row], None]
    parts_seen: int = 0


class View:
    """Turns the events of one part of the engine into rows of the table and frames of the picture.

    It has a method for each event that it shows. Those in this class are also called after the events
    have stopped, so they read the parts of `context.search`, and never a part that an event gave.
    """

    def __init__(self, context: Context) -> None:
        self.context, self.timeline, self.task = context, context.timeline, context.search.task
        self.heading = FROM_THE_GOAL * (context.variant.direction == "backward")

    def end_step(self) -> None:
        """Show the step that is going on, because another part is about to take one."""

    def finish(self, was_stopped: bool) -> None:
        """The search is over, so show what is left. `was_stopped` says that a limit ended it."""

    def stored_states(self) -> list[tuple[str, Array]]:
        """For a map: each status with its states. A later one paints over an earlier."""
        return []

    def current_lists(self) -> Lists:
        """For a map: the lists, after steps that were not traced."""
        return {}

    def mark_solution(self, path: Array) -> str:
        """Mark it in the tree, add the nodes that were not traced, and give any words to add."""
        self.mark_path(self.task, path, self.costs_along(path), self.heading)
        return ""

    def parts(self, kind: type) -> list[Any]:
        """The search's parts of this class, the oldest first."""
        return [part for part in self.context.search.run.parts if isinstance(part, kind)]

    def caption(self, g: float, h: float, f: float | None = None) -> Caption:
        """The figures under a node: those of f, g and h that the algorithm uses."""
        heuristic = self.context.variant.heuristic
        if heuristic is None or (heuristic == "zero" and f in (None, g)):
            return (f"g={brief(g)}",)
        if f is None:
            return f"h={brief(h)}", f"g={brief(g)}"
        return f"f={brief(f)}", f"g={brief(g)} h={brief(h)}"

    def costs_along(self, path: Array) -> Array:
        """The g of each state of a solution."""
        task = self.task
        return np.r_[0, replay(task.space, task.start, path)[1].cumsum()] / task.unit

    def mark_path(self, task: Task, path: Array, costs: Array, heading: str) -> int:
        """Mark a path in the tree as the solution, and give its last node."""

        def visit(depth: int) -> Visit:
            caption = self.caption(float(costs[depth]), task.estimate(path[depth]))
            cost = float(costs[depth] - costs[depth - 1]) if depth else None
            return task.names.decode(path[depth]), caption, cost

        return self.timeline.mark_route(len(path) - 1, visit, heading)[-1]

    def texts(self, nodes: list[int]) -> list[str]:
        """The states of these nodes of the timeline, as text."""
        return [self.timeline.nodes[node].text for node in nodes]

    def parent_text(self, node: int) -> str | None:
        """The state of the node's parent as text, or None for a root."""
        parent = self.timeline.nodes[node].parent
        return None if parent is None else self.timeline.nodes[parent].text

    def listing(self, size: int, first: Array, status: str) -> Listing:
        """A list of `size` states, of which it adds the `first` to the timeline."""
        states = map(self.task.names.decode, first[:LISTED])
        return Listing(size, [self.timeline.add(None, state, status) for state in states])


def brief(value: float) -> str:
    """A number, short enough for a caption."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{round(value, 2):.10g}" if 1 <= abs(value) < 1e8 else f"{value:.3g}"
