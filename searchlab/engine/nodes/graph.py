"""The search graph: expands nodes, and decides what becomes of a second path to a known state."""

import heapq
from typing import NamedTuple

from searchlab.engine.compiling.kernels import in_python, kernel, rarely_called
from searchlab.engine.compiling.primitives import in_register, unlikely
from searchlab.engine.compiling.structs import Floats, Record, Vector, Words
from searchlab.engine.estimator import Estimator
from searchlab.engine.nodes import prefetching
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.nodes.table import (
    CLOSED,
    DROPPED,
    OPEN,
    PROPAGATING,
    REPLACED,
    UNCHECKED,
    NodeTable,
)
from searchlab.engine.runtime import events
from searchlab.engine.runtime.limits import UNLIMITED
from searchlab.engine.runtime.run import Run, set_up
from searchlab.engine.space import exceeds
from searchlab.engine.task import Task

# When a second path to a known state replaces the first.
IF_CHEAPER, NEVER, IF_SHALLOWER, UNLESS_CLOSED = range(4)
REOPEN = {
    "always": "a closed state that is reached more cheaply is expanded again",
    "never": "it is left as it is; on grids this is often the faster for w > 1",
    "propagate": "the cheaper g passes down to its known descendants",
}
# Past so many nodes a look-up waits for memory, and half of all nodes are never selected. So where
# duplicates are few, it pays to look for one only then. The whole 8-puzzle stays below this.
LAZY_FROM = 250_000


class Options(NamedTuple):
    """How a search graph treats duplicates."""

    tree: bool = False  # it knows no states, and avoids only a node's ancestors
    reopen: str = "always"
    lazy_from: int = UNLIMITED  # from so many nodes, one is checked only when it is selected
    newest_first: bool = True  # among equals, when a cheaper g is propagated
    specialises: bool = False  # the usual settings are worth machine code of their own
    compacts: bool = False  # the search may call `keep_best`


class _Replacement(Record):
    old: int
    new: int


class _Replacements(Vector[_Replacement]):
    item = _Replacement


class SearchGraph(NodeTable):
    """A node is open from when it is generated until it is expanded, pruned or dropped."""

    estimator: Estimator
    is_tree: bool
    reopens: bool
    propagates: bool
    is_incremental: bool  # as the estimator is
    lazy_from: int
    open_count: int
    has_to_propagate: bool
    first_fresh: int  # the nodes from here on come from the last expansion
    fresh_estimates: Floats  # their h, which is not stored for other nodes
    selected: int  # a node whose h an open list happened to know
    selected_h: float
    replacements: _Replacements  # in order; they are kept only if some part needs them
    replaced_count: int
    workspace: Words  # for prefetching, once the search is large
    is_like_astar: bool  # it follows chains of falling h, so whole subtrees can be prefetched
    may_be_lazy = True

    def __init__(self, task: Task, run: Run, options: Options) -> None:
        super().__init__(task, run, estimator=task.estimator)
        self.options, self.is_tree, self.lazy_from = options, options.tree, options.lazy_from
        self.reopens, self.propagates = options.reopen != "never", options.reopen == "propagate"
        self.is_incremental = task.estimator.is_incremental

    @kernel
    def root_number(self) -> int:
        """The root's number. The root is made when it is first asked for."""
        if self.size <= 1:
            if not self.size:
                self.make_tables()
            self.fill_sentinel_row()
            self.first_fresh, self.selected = 1, NONE
            self.fresh_estimates[0] = self._estimate(1)
            self._admit(1, 0.0, 0, NONE, IF_CHEAPER, False)
            self._count_new(1)
        return 1

    @kernel
    def h_of(self, node: int) -> float:
        """The node's h, in exact units."""
        if node >= self.first_fresh:
            return self.fresh_estimates[node - self.first_fresh]
        return self.selected_h if node == self.selected else self._estimate(node)

    @kernel
    def is_goal_at(self, node: int) -> bool:
        """The goal test."""
        return self.space.is_goal(self.state_of(node))

    @kernel
    def is_dead_end_at(self, node: int) -> bool:
        """The problem's test for dead ends."""
        return self.space.is_dead_end(self.state_of(node))

    def next_child(self, node: int, end: int) -> int:
        """The first of an expansion's nodes from `node` on, passing over those that only propagate
        a g.
        """
        if unlikely(self.propagates):
            while node < end and self.statuses[node] != OPEN:
                node += 1
        return node

    @kernel
    def node_with(self, state: Words) -> int:
        """The node that holds this state, or NONE."""
        return self.index.locate(self.space, self.states, state)[0]

    @kernel
    def expand_node(self, node: int, replace: int, last_first: bool) -> int:
        """Close `node` and add its children. Returns the number of the first."""
        first = self.size
        if self.is_dead_end_at(node):
            self.close_node(node, CLOSED)
            events.pruned(Node(self, node), "dead end")
            return first
        self.run.count_expansion()
        self.close_node(node, CLOSED)
        self.first_fresh = first
        generated = self._add_children(node, replace, last_first)
        self.run.generated += generated
        events.expanded(Node(self, node))
        if unlikely(self.propagates and self.has_to_propagate):
            self._propagate(first)
        return first

    def close_node(self, node: int, status: int) -> None:
        """`status` is CLOSED or DROPPED. A node that is not open stays as it is."""
        if self.statuses[node] == OPEN:
            self.statuses[node] = status
            self._count_open(-1)

    def is_open(self, node: int) -> bool:
        """Whether it has been neither closed nor replaced."""
        return (self.statuses[node] == OPEN) | (self.statuses[node] == UNCHECKED)

    def discard(self, node: int) -> None:
        """Close a node without expanding it. A cheaper path to its state is then no reopening."""
        if unlikely(self.statuses[node] == UNCHECKED):  # it is not in the index, and need not be
            self._forget(node)
        self.close_node(node, DROPPED)

    def is_current(self, node: int) -> bool:
        """For a node that an open list is about to give out: False if it has been replaced."""
        if not self.may_be_lazy or self.statuses[node] != UNCHECKED:
            return self.statuses[node] != REPLACED
        if unlikely(self.indexed >= self.index.room):
            self.grow_index(True)
        status = self._enter(node, self.g_of(node), self.depths[node], IF_CHEAPER, False)
        self.statuses[node] = status
        if status == REPLACED:
            self._forget(node)
            events.pruned(Node(self, node), "duplicate")
        return status != REPLACED

    def _add_children(self, node: int, replace: int, last_first: bool) -> int:
        """Returns how many successors there are."""
        space, is_incremental = self.space, self.is_incremental
        options, generated = space.applicable(
            self.state_of(node), self.state_of(self.parents[node])
        )
        end = self.size + generated
        is_full = (end > len(self.parents)) | (end - self.first_fresh > len(self.fresh_estimates))
        if unlikely(
            is_full or (self.index.is_hashed and self.indexed + generated > self.index.room)
        ):
            self._make_room(generated)
        state, g, depth = self.state_of(node), self.g_of(node), self.depths[node] + 1
        state = in_register(state) if space.words() == 1 else state
        h = self.selected_h
        if is_incremental and unlikely(node != self.selected):
            h = space.native_estimate(state)
        count, is_filtered = generated, space.filters_moves() and replace <= NEVER
        if is_filtered:
            options, count = space.cheaper_moves(state, g, options, self.index.slots, self.costs)
        if self.index.is_hashed and len(self.workspace) and not self.is_like_astar:
            prefetching.fetch_children(self, state, options, count)

        child, is_lazy = self.size, self.may_be_lazy and self.run.peak_stored >= self.lazy_from
        for n in range(count):
            move = space.nth_move(options, count - 1 - n if last_first else n)
            cost, child_h, row = g + space.step_cost(state, move), h, self.state_of(child)
            if is_incremental:
                child_h = space.native_estimate_after(state, h, move, row)
            space.apply(state, move, row)
            if is_lazy:
                self.fill_row(child, cost, depth, node, UNCHECKED)
                events.generated(Node(self, child))
            elif not self._admit(child, cost, depth, node, replace, is_filtered):
                continue
            if not is_incremental:
                child_h = self.estimator.estimate(row)
            self.fresh_estimates[child - self.first_fresh] = child_h
            child += 1
        self._count_new(child - self.size)
        return generated

    def _admit(
        self, node: int, g: float, depth: int, parent: int, replace: int, is_cheaper: bool
    ) -> bool:
        """Make a node of the state in the free row `node`, unless it is a duplicate."""
        if unlikely(self.is_tree):
            status = REPLACED if self._is_ancestor(node, parent) else OPEN
        else:
            status = self._enter(node, g, depth, replace, is_cheaper)
        if status != REPLACED:
            self.fill_row(node, g, depth, parent, status)
            events.generated(Node(self, node))
        return status != REPLACED

    def _enter(self, node: int, g: float, depth: int, replace: int, is_cheaper: bool) -> int:
        """Look for a duplicate, and give the node's status.

        It is REPLACED if a known node with its state is kept. Otherwise the node goes into the
        index.
        """
        old, place = self.index.locate(self.space, self.states, self.state_of(node))
        status = OPEN
        if old != NONE or not self.index.is_hashed:  # on a map, no branch could be predicted
            if not self._replaces(old, g, depth, replace, is_cheaper):
                return REPLACED
            was = self.statuses[old]
            self._count_open(-(was == OPEN))
            if unlikely(PROPAGATING <= was <= DROPPED):
                if self.propagates and was != DROPPED:
                    status, self.has_to_propagate = PROPAGATING, True
                    self._count_open(-1)
                else:
                    self.run.reopened += was == CLOSED
            self.run.stored -= was != REPLACED
            self._mark_replaced(old, node)
            if old != NONE:
                events.replaced(Node(self, old), Node(self, node))
        self.index.register(place, node, old == NONE)
        if self.index.is_hashed:
            self.indexed += old == NONE
        return status

    def _replaces(self, old: int, g: float, depth: int, replace: int, is_cheaper: bool) -> bool:
        if replace == IF_CHEAPER:
            is_cheaper = is_cheaper or exceeds(self.g_of(old), g)
            return is_cheaper and (self.reopens or self.statuses[old] != CLOSED)
        if old == NONE or self.statuses[old] == DROPPED:
            return True
        if replace == UNLESS_CLOSED:
            return self.statuses[old] == OPEN and exceeds(self.g_of(old), g)
        return replace == IF_SHALLOWER and depth < self.depths[old]

    def _forget(self, node: int) -> None:
        self._count_open(-1)
        self.run.stored -= 1
        self._mark_replaced(node, node)

    def _mark_replaced(self, old: int, new: int) -> None:
        self.statuses[old] = REPLACED
        if unlikely(len(self.replacements)) and old != NONE:
            noted = self.replacements[self.replaced_count]
            noted.old, noted.new = old, new
            self.replaced_count += 1

    @rarely_called
    def _is_ancestor(self, row: int, node: int) -> bool:
        while node != NONE and not self.space.same(self.state_of(node), self.state_of(row)):
            node = self.parents[node]
        return node != NONE

    @rarely_called
    def _estimate(self, node: int) -> float:
        return self.estimator.estimate(self.state_of(node))

    def _count_open(self, change: int) -> None:
        self.open_count += change
        self.run.open += change

    def _count_new(self, admitted: int) -> None:
        """Count so many nodes as new and open. `_enter` has subtracted those that are not."""
        run = self.run
        self.size += admitted
        self._count_open(admitted)
        run.stored += admitted
        run.peak_open, run.peak_stored = (
            max(run.peak_open, run.open),
            max(run.peak_stored, run.stored),
        )

    @set_up
    @in_python
    def make_tables(self) -> None:
        """Allocate the node table, unless that has been done."""
        if not self.size:
            self.allocate()
            self.run.memory.resize(self.fresh_estimates, 64)

    @in_python
    def _make_room(self, children: int) -> None:
        memory, end = self.run.memory, self.size + children
        self.grow(end)
        memory.enlarge(end - self.first_fresh, self.fresh_estimates)
        if self.indexed + children > self.index.room:
            self.grow_index(self.run.peak_stored >= self.lazy_from)
        is_large = self.index.is_hashed and self.size > prefetching.IN_CACHE
        if is_large and not (self.task.interpreted or self.workspace.length):
            memory.allocate(
                self.workspace, prefetching.WORKSPACE_WORDS if self.is_like_astar else 1
            )

    def keep_replacements(self) -> None:
        """From now on, list the nodes that are replaced."""
        if not self.replacements.length:
            self.run.memory.resize(self.replacements, self.parents.length)
            self.columns.append(self.replacements)

    @in_python
    def _propagate(self, first: int) -> None:
        """The closed states that are now cheaper pass that on, the cheapest first."""
        waiting: list[tuple[float, int]] = []
        sign = -1 if self.options.newest_first else 1
        while True:
            for node in range(first, self.size):
                if self.statuses[node] == PROPAGATING:
                    heapq.heappush(waiting, (self.g_of(node), sign * node))
            if not waiting:
                break
            first, node = self.size, sign * heapq.heappop(waiting)[1]
            if self.statuses[node] == PROPAGATING:
                self._propagate_from(node)
        self.has_to_propagate = False

    @kernel
    def _propagate_from(self, node: int) -> None:
        self.statuses[node] = CLOSED
        self._add_children(node, IF_CHEAPER, False)
        events.propagated(Node(self, node))
