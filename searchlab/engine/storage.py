"""Owns the arrays of a frontier: makes them, grows them, and reads paths out of them."""

import numpy as np

from searchlab.engine.calendar import Calendar
from searchlab.engine.estimator import Estimator, estimate
from searchlab.engine.frontier import TALLY, TREE, Frontier, Policy, admit, count_in, enqueue
from searchlab.engine.index import (
    GROUP_SLOTS,
    NODES_A_GROUP,
    SLOT,
    Direct,
    Hashed,
    Index,
    add,
    home_slot,
)
from searchlab.engine.jit import Array, kernel, record
from searchlab.engine.memory import Memory
from searchlab.engine.nodes import MAX_NODES, NODE, NONE, REPLACED, UNIT_STEP_NODE
from searchlab.engine.open_list import OpenList, Queue
from searchlab.engine.primitives import natural, prefetch
from searchlab.engine.shelves import Shelves
from searchlab.engine.space import NO_STATE, Space, scramble
from searchlab.engine.task import UNLIMITED, Task

_WORD = np.dtype(np.int64)
_FEW_ROWS = 512
_spare_slots: list[Array] = []  # a zeroed direct index, as a large map's costs more than a query


class Storage:
    """Begins with the start on OPEN."""

    def __init__(
        self, task: Task, policy: Policy, memory: Memory, late_from: int = UNLIMITED
    ) -> None:
        self.task, self.policy, self.memory = task, policy, memory
        rows, before, order = _first_rows(task, memory), memory.used, policy.order
        states = memory.empty((rows, len(task.start)), _WORD)
        nodes = memory.empty((rows,), UNIT_STEP_NODE if task.unit_steps else NODE)
        near = OpenList.new(memory, order.newest_first, max(1024, rows // 16))
        if task.state_count:
            span = 8 * task.typical_step * (order.per_g + order.per_h or 1 + order.w)
            queue: Queue = Calendar.new(memory, near, rows, span)
        else:
            queue = Shelves.new(near)
        self._first_rows, self._row_bytes = rows, (memory.used - before) / rows
        self.frontier = Frontier(states, nodes, self._new_index(rows), queue, record(TALLY))
        dearest = float(MAX_NODES) if task.unit_steps else np.inf
        _plant(task.space, task.estimator, policy, self.frontier, task.start, dearest, late_from)

    @property
    def size(self) -> int:
        return int(self.frontier.tally["size"])

    @property
    def stored(self) -> int:
        return int(self.frontier.tally["open"] + self.frontier.tally["closed"])

    def grow(self) -> None:
        """Make the room that the kernel asked for."""
        states, nodes, index, queue, tally = self.frontier
        needed = int(tally["needed"])
        rows = self.size + needed
        if rows > MAX_NODES:
            raise MemoryError
        nodes = self.memory.enlarge(nodes, rows)
        states = self.memory.enlarge(states, len(nodes))
        queue = queue.grown(self.memory, len(nodes), needed)
        hashing = isinstance(index, Hashed) and self.policy.duplicates != TREE
        # A node that is checked late goes into the index as its children take up rows. Such an
        # index is left to fill further, and then grows fourfold.
        unchecked, groups = int(tally["unchecked"]), len(index.slots) // GROUP_SLOTS
        if hashing and len(nodes) - unchecked > (NODES_A_GROUP + 2 * bool(unchecked)) * groups:
            # The nodes hold all that the index does, so the old one goes before the new one comes.
            self.memory.release(index.slots)
            index = self._new_index(len(nodes))
            _reindex(self.task.space, index, states, nodes[: self.size])
        self.frontier = Frontier(states, nodes, index, queue, tally)

    def path_to(self, node: int) -> Array:
        states, nodes = self.frontier[:2]
        path = np.empty((int(nodes[node]["depth"]) + 1, states.shape[1]), np.int64)
        _copy_path(states, nodes, node, path)
        return path

    def clear_index(self) -> None:
        states, _, index, _, _ = self.frontier
        if isinstance(index, Direct) and self.size < len(index.slots) // 32:
            index.slots[states[1 : self.size, 0]] = NONE
        else:
            index.slots.fill(NONE)

    def fill_index(self) -> None:
        states, nodes, index, _, _ = self.frontier
        _reindex(self.task.space, index, states, nodes[: self.size])

    def close(self) -> None:
        if self._first_rows > _FEW_ROWS:  # those that it never touched took no memory
            touched = max(self.size, int(self.frontier.tally["peak_stored"]), _FEW_ROWS)
            self.memory.peak -= int(max(0, self._first_rows - touched) * self._row_bytes)
        if isinstance(self.frontier.lookup, Direct):
            self.clear_index()
            _spare_slots.append(self.frontier.lookup.slots)
            del _spare_slots[:-2]

    def _new_index(self, rows: int) -> Index:
        if count := self.task.state_count:
            self.memory.charge(count * SLOT.itemsize)
            slots = _spare_slots.pop() if _spare_slots else np.zeros(0, SLOT)
            return Direct(slots if len(slots) == count else np.zeros(count, SLOT))
        groups = 1 << (rows // NODES_A_GROUP).bit_length()
        return Hashed(self.memory.zeros((groups * GROUP_SLOTS,), SLOT))


def _first_rows(task: Task, memory: Memory) -> int:
    """On a map, enough for most queries, since growing would cost a short one a tenth of its time."""
    wanted = 0 if task.interpreted else min(2 * task.state_count, 1 << 19, memory.limit / 1000)
    return max(int(wanted), _FEW_ROWS)


@kernel
def _plant(
    space: Space, estimator: Estimator, policy: Policy, frontier: Frontier, start: Array,
    dearest: float, late_from: int,
) -> None:  # fmt: skip
    states, nobody, tally = frontier.states, frontier.nodes[NONE], frontier.tally
    for word in range(len(start)):
        states[NONE, word], states[1, word] = NO_STATE, start[word]
    nobody.depth, nobody.parent, nobody.link, nobody.status = 0, NONE, NONE, REPLACED
    nobody.g = dearest  # last, as it may share its place with the depth
    tally.size, tally.highest_f, tally.late_from = 1, -np.inf, late_from
    first, zero = natural(1), natural(0)  # not as literals, which would each be compiled anew
    admit(space, policy, frontier, first, 0.0, zero, zero, False)
    enqueue(estimator, policy, frontier, first, 0.0, estimate(space, estimator, start), zero)
    count_in(tally, 1)


@kernel
def _reindex(space: Space, index: Index, states: Array, nodes: Array) -> None:
    for node in range(1, len(nodes)):
        later = natural(min(node + 96, len(nodes) - 1))
        home = home_slot(index, scramble(space, states[later]))
        prefetch(index.slots, home & -int(nodes[later].status < REPLACED))
        if nodes[node].status < REPLACED:
            add(index, space, states[node], node)


@kernel
def _copy_path(states: Array, nodes: Array, node: int, path: Array) -> None:
    for depth in range(len(path) - 1, -1, -1):
        for word in range(path.shape[1]):
            path[depth, word] = states[node, word]
        node = nodes[node].parent
