"""Staged search: A* that, whenever memory fills, keeps only its best open nodes and their paths."""

from typing import Any

import numpy as np

from searchlab.algorithms.best_first import by_cost, check_weighting, horizon, positive
from searchlab.algorithms.best_first_loop import BestFirst, Rules
from searchlab.algorithms.declaration import Algorithm, Variant
from searchlab.algorithms.weightings import order_of
from searchlab.engine.budget import Budget
from searchlab.engine.frontier import Frontier, select
from searchlab.engine.jit import Array, kernel
from searchlab.engine.nodes import NONE, OPEN, REPLACED
from searchlab.engine.open_list import pop, push
from searchlab.engine.space import Space, copy
from searchlab.engine.task import Status, Task
from searchlab.errors import InputError

_KEPT = np.dtype([("node", "i8"), ("f", "f8"), ("tie", "f8")])


class Staged(BestFirst):
    def __init__(self, task: Task, variant: Variant, budget: Budget) -> None:
        policy = by_cost(order_of(task, variant), variant)
        super().__init__(
            task, budget, policy, Rules(max_stored=variant.option("capacity")), "reopened"
        )
        self.keep, self.stages = variant.option("keep"), 1

    def advance(self, steps: int) -> Status | None:
        status, storage = super().advance(steps), self.storage
        tally = storage.frontier.tally
        if status or storage.stored < self.rules.max_stored or tally["pending"]:
            return status
        self.stages += 1
        kept = np.zeros(min(self.keep, int(tally["open"])), _KEPT)
        _take_best(storage.frontier, kept)
        kept = kept[np.argsort(kept["node"])]
        storage.clear_index()
        _keep_only(self.task.space, storage.frontier, kept)
        storage.fill_index()
        # The paths alone may fill the memory.
        return Status.GAVE_UP if storage.stored >= self.rules.max_stored else None

    def counters(self) -> dict[str, Any]:
        return {**super().counters(), "iterations": self.stages}


@kernel
def _take_best(frontier: Frontier, kept: Array) -> None:
    """Empty OPEN, and note its best nodes. Those that wait to propagate are forgotten."""
    tally, count, last_selected = frontier.tally, 0, frontier.tally.selected
    while count < len(kept):
        node = select(frontier)
        tally.pending = NONE
        if frontier.nodes[node].status == OPEN:
            kept[count].node, kept[count].f, kept[count].tie = node, tally.f, tally.tie
            count += 1
    while pop(frontier.queue, frontier.nodes)[0] != NONE:
        pass
    tally.selected = last_selected


@kernel
def _keep_only(space: Space, frontier: Frontier, kept: Array) -> None:
    """Move the kept nodes and their ancestors to the front, in order of age, and refill OPEN."""
    states, nodes, tally = frontier.states, frontier.nodes, frontier.tally
    for node in range(tally.size):
        nodes[node].link = NONE  # with OPEN empty, links are free to hold marks, then new numbers
    for entry in kept:
        node = entry.node
        while node != NONE and nodes[node].link == NONE:
            nodes[node].link, node = 1, np.int64(nodes[node].parent)  # type: ignore[assignment]
    size, stored = 1, 0
    for node in range(1, tally.size):
        if nodes[node].link != NONE:
            nodes[node].link, nodes[node].parent = size, nodes[nodes[node].parent].link
            size += 1
            stored += nodes[node].status != REPLACED
    for entry in kept:
        entry.node = nodes[entry.node].link
    for node in range(1, tally.size):
        if nodes[node].link != NONE:
            copy(space, states[node], states[nodes[node].link])
            nodes[nodes[node].link] = nodes[node]
    tally.dropped += tally.open + tally.closed - stored
    tally.size, tally.open, tally.closed = size, len(kept), stored - len(kept)
    for entry in kept:
        push(frontier.queue, nodes, entry.node, entry.f, entry.tie)


def _check(variant: Variant) -> None:
    check_weighting(variant)
    if variant.option("keep") >= variant.option("capacity"):
        raise InputError("algorithm.keep must be less than algorithm.capacity")


ALGORITHMS = (
    Algorithm(
        "staged", "A* that keeps its algorithm.keep best nodes whenever algorithm.capacity are stored",
        Staged, "heuristic w weighting ties",
        {"capacity": positive, "keep": positive, "horizon": horizon}, complete=False, check=_check,
    ),
)  # fmt: skip
