"""What every kind of search needs, to be traced and drawn."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from searchlab.algorithms.declaration import Variant
from searchlab.engine.jit import Array
from searchlab.engine.replay import replay
from searchlab.engine.task import Status, Task
from searchlab.teaching.trace.story import LISTED, Caption, Listing, Story

Row = dict[str, Any]  # of the trace's table
Stepped = tuple[Status | None, Row | None]
Lists = dict[str, Listing]
FROM_THE_GOAL = "from the goal"


class Watcher(ABC):
    """Takes a search's steps one by one, and tells them to a story. `begin` tells the first frame."""

    def __init__(self, search: Any, variant: Variant, story: Story) -> None:
        self.search, self.variant, self.story = search, variant, story
        self.task: Task = search.task
        self.heading = FROM_THE_GOAL * (variant.direction == "backward")

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def step(self) -> Stepped:
        """Advance the search. There is no row if it only made room, or met a limit."""

    def hurry(self) -> None:  # noqa: B027
        """The rest of the search runs unwatched."""

    def mark_solution(self) -> None:
        self.mark_path(self.task, *self.solution(), self.heading)

    def held(self) -> list[tuple[str, Array]]:
        """For a map: each status with its states, at any time. A later one paints over an earlier."""
        return []

    def glance(self) -> Lists:
        """For a map: the lists, after steps that were not watched."""
        return {}

    def caption(self, g: float, h: float, f: float | None = None) -> Caption:
        """It leaves out what the algorithm does not use."""
        if self.variant.heuristic is None or (self.variant.heuristic == "zero" and f in (None, g)):
            return (f"g={brief(g)}",)
        if f is None:
            return f"h={brief(h)}", f"g={brief(g)}"
        return f"f={brief(f)}", f"g={brief(g)} h={brief(h)}"

    def solution(self) -> tuple[Array, Array]:
        """Its states, and the g of each."""
        task, path = self.task, self.search.path()
        return path, np.r_[0, replay(task.space, task.start, path)[1].cumsum()] / task.unit

    def mark_path(self, task: Task, path: Array, costs: Array, heading: str) -> int:
        def visit(depth: int) -> tuple[Any, Caption]:
            h = task.estimate(path[depth])
            return task.names.decode(path[depth]), self.caption(float(costs[depth]), h)

        return self.story.mark_route(len(path) - 1, visit, heading)

    def texts(self, nodes: list[int]) -> list[str]:
        return [self.story.nodes[node].text for node in nodes]

    def listing(self, size: int, first: Array, status: str) -> Listing:
        """Of states that are not in the story yet."""
        states = map(self.task.names.decode, first[:LISTED])
        return Listing(size, [self.story.add(None, state, status) for state in states])


def brief(value: float) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{round(value, 2):.10g}" if 1 <= abs(value) < 1e8 else f"{value:.3g}"
