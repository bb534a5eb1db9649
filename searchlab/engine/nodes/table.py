"""The node table: a column for each thing that is stored of a node, and an index of their states.

Nodes are numbered in order of age. A cheaper path to a known state makes a new node and marks the old
one `REPLACED`, so every node's g is the cost of the path through its parents.
"""

import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import call_for, in_python, kernel
from searchlab.engine.compiling.primitives import prefetch
from searchlab.engine.compiling.structs import Array, Bytes, Floats, Numbers, Struct, Words
from searchlab.engine.nodes.index import DirectIndex, HashIndex, Index
from searchlab.engine.nodes.node import MAX_NODES, NONE
from searchlab.engine.runtime.memory import MemoryLimitError
from searchlab.engine.runtime.run import Run
from searchlab.engine.space import NO_STATE, Space
from searchlab.engine.task import Task

# A PROPAGATING node is closed, and waits to pass its cheaper g on to its children.
# An UNCHECKED node is open, and may be a duplicate: it is not in the index yet.
OPEN, PROPAGATING, CLOSED, DROPPED, REPLACED, UNCHECKED = range(6)
_FIRST_ROWS, _FIRST_ROWS_ON_A_MAP = 1024, 1 << 19
_PREFETCH_DISTANCE = 96


class NodeTable(Struct):
    """Row NONE is a sentinel: it is `REPLACED` and its g is infinite, so any new state replaces it."""

    run: Run
    space: Space
    index: Index
    states: Words
    costs: Floats  # g, unless it is the depth
    depths: Numbers
    parents: Numbers
    statuses: Bytes
    size: int  # rows in use, row NONE included; 0 until the first is needed
    indexed: int  # states in the index
    unit: float
    typical_step: float
    has_unit_steps = False

    def __init__(self, task: Task, run: Run, **fields: Any) -> None:
        index = DirectIndex() if task.state_count else HashIndex()
        super().__init__(run=run, space=task.space, index=index, **fields)
        self.task, self.unit, self.typical_step = task, task.unit, task.typical_step
        self.columns: list[Any] = []  # the vectors that have an item for each row
        self._first_rows = 0

    def state_of(self, node: int) -> Words:
        """The node's state. The view is valid only until the table grows."""
        return self.space.row(self.states, node)

    def g_of(self, node: int) -> float:
        """The node's g, in exact units."""
        return float(self.depths[node]) if self.has_unit_steps else self.costs[node]

    def depth_of(self, node: int) -> int:
        """The number of moves from the root."""
        return self.depths[node]

    def parent_of(self, node: int) -> int:
        """The parent's number; NONE for the root."""
        return self.parents[node]

    def fill_row(self, node: int, g: float, depth: int, parent: int, status: int) -> None:
        """Write all of a node but its state."""
        if not self.has_unit_steps:
            self.costs[node] = g
        self.depths[node], self.parents[node], self.statuses[node] = depth, parent, status

    def prefetch_node(self, node: int) -> None:
        """Start fetching what a check for duplicates reads."""
        prefetch(self.states, node * self.space.words())
        prefetch(self.statuses, node)
        prefetch(self.depths, node)
        if not self.has_unit_steps:
            prefetch(self.costs, node)

    def allocate(self) -> None:
        """Make the first rows. Row 1 gets the start's state."""
        task, index = self.task, self.index
        self.columns = [self.depths, self.parents, self.statuses]
        if not self.has_unit_steps:
            self.columns.append(self.costs)
        if isinstance(index, DirectIndex):
            # Rows that are never touched take no memory, and growing would slow a short search a lot.
            affordable = max(self.run.memory.limit / 1024, _FIRST_ROWS)
            self._first_rows = int(min(2 * task.state_count + 2, _FIRST_ROWS_ON_A_MAP, affordable))
            self.grow(self._first_rows)
            index.borrow(self.run.memory, task.state_count)
        else:
            self.grow(_FIRST_ROWS)
            index.allocate(self.run.memory, _FIRST_ROWS, False)
        self.run.parts.append(self)
        words, states = len(task.start), self.states.array
        states[:words], states[words : 2 * words], self.size = NO_STATE, task.start, 1
        if self.space.compiles_once:  # a larger instance will need this kernel
            self.fill_index()

    def fill_sentinel_row(self) -> None:
        """Fill row NONE."""
        self.fill_row(NONE, math.inf, MAX_NODES, NONE, REPLACED)

    def grow(self, rows: int) -> None:
        """Make room for so many rows."""
        memory, words, length = self.run.memory, len(self.task.start), self.parents.length
        if rows > MAX_NODES:
            raise MemoryLimitError
        if rows > length:
            rows = min(memory.affordable(length, rows, 8 * words + 24), MAX_NODES)
            memory.resize(self.states, rows * words)
            for column in self.columns:
                memory.resize(column, rows)

    @in_python
    def grow_index(self, is_filled_late: bool) -> None:
        """Build a larger index from the nodes. The old one is freed first, to save memory."""
        is_dense = is_filled_late or not self.space.has_cheap_states
        self.index.allocate(self.run.memory, self.parents.length, is_dense)
        self.fill_index()

    @kernel
    def fill_index(self) -> None:
        """Put the nodes into an empty index."""
        space, index, self.indexed = self.space, self.index, 0
        for node in range(1, self.size):
            later = min(node + _PREFETCH_DISTANCE, self.size - 1)
            index.prefetch_home(
                space.hash(self.state_of(later)) * (self.statuses[later] < REPLACED)
            )
            if self.statuses[node] < REPLACED:
                index.add(space, self.state_of(node), node)
                self.indexed += 1

    def clear_index(self) -> None:
        """Empty the index, in a time that depends on the nodes and not on the size of a map."""
        slots, self.indexed = self.index.slots.array, 0
        if not self.index.is_hashed and self.size < len(slots) // 32:
            slots[self.states.array[1 : self.size]] = NONE
        else:
            slots.fill(NONE)

    def path_to(self, node: int) -> Array:
        """The states from the root."""
        path = np.empty((self.depths[node] + 1, len(self.task.start)), np.int64)
        call_for(len(path) * self.space.step_work, _copy_path, self, node, Words.of(path))
        return path

    def live_states(self) -> Array:
        """The states that are still needed, a row for each node."""
        words = len(self.task.start)
        return self.states.array[words : self.size * words].reshape(-1, words)

    def discount_untouched(self, more_columns: list[Any]) -> None:
        """Take the first rows that were never used off the memory's peak."""
        rows, touched = self._first_rows, max(self.size, self.run.peak_stored, _FIRST_ROWS)
        if touched < rows == self.parents.length:
            columns = self.states, *self.columns, *more_columns
            row_bytes = sum(column.item_size for column in columns if column.length == rows)
            self.run.memory.peak -= (rows - touched) * row_bytes

    def close(self) -> None:
        """Give back what the next search can reuse."""
        if isinstance(self.index, DirectIndex):
            self.clear_index()
            self.index.give_back()
        for column in (self.states, *self.columns):
            column.length = 0  # so a node that outlives the search cannot read another's memory


@kernel
def _copy_path(table: NodeTable, node: int, path: Words) -> None:
    for depth in range(table.depths[node], -1, -1):
        table.space.copy(table.state_of(node), table.space.row(path, depth))
        node = table.parents[node]
