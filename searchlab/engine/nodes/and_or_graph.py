"""An acyclic AND/OR graph, as far as it has been generated.

Problems and connectors are both nodes here, and a node is its state's number plus one.
"""

import ctypes
import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import in_python
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Array, Record, Struct, Vector, Words
from searchlab.engine.estimator import Estimator, weighted
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.queues.heap import Heap
from searchlab.engine.runtime import events
from searchlab.engine.runtime.run import Run
from searchlab.engine.space import NO_STATE, Space
from searchlab.errors import cycle

UNSEEN, UNSOLVED, SOLVED, FAILED = range(4)


class AndOrNode(Record):
    """A problem (an OR node) or a connector (an AND node)."""

    q: float  # the least that it can cost, as far as is known
    infinities: float  # how many infinite estimates went into q; the fewer, the better
    status: int
    marked: int  # a problem's best connector; a connector's first unsolved part
    begin: int  # its arcs are arcs[begin:end]; 0 until they are listed
    end: int
    last_use: int  # the newest arc to it
    level: int  # more than that of every node above it
    is_connector: bool
    is_queued: bool


class Arc(Record):
    """An arc to a connector has the connector's own cost. One to a part has how often the part occurs."""

    tail: int
    head: int
    cost: float
    use_before: int  # the arc to the same head before it


class AndOrNodes(Vector[AndOrNode]):
    item = AndOrNode


class Arcs(Vector[Arc]):
    item = Arc


class AndOrGraph(Struct):
    """The explicit graph of AO*. A problem that has just been generated has q = w·h."""

    run: Run
    space: Space
    estimator: Estimator
    queue: Heap
    nodes: AndOrNodes
    arcs: Arcs
    arc_count: int
    spare: Words  # three states: NO_STATE, a node's, and its child's
    root: int
    w: float

    def __init__(self, search: Any, w: float) -> None:
        self.task, run = search.task, search.run
        super().__init__(run=run, space=search.space, estimator=search.estimator, w=w, arc_count=1)
        self.queue, self.root = Heap(run.memory, False), int(self.task.start[0]) + 1
        run.memory.resize(self.spare, 3)
        self.spare[0], self.spare[2] = NO_STATE, self.root - 1
        self._grow(self.root + 128, 256)
        run.parts.append(self)
        run.check_after(min(run.next_check, 256))  # one step may revise the whole graph

    def generate_root(self) -> None:
        """Give the start its status and its estimate."""
        self._generate(self.root)

    def expand(self, tip: int) -> None:
        """Generate a problem's connectors and their parts. All of them wait to be revised."""
        self.run.count_expansion()
        self._list_arcs(tip)
        for arc in range(self.nodes[tip].begin, self.nodes[tip].end):
            self._list_arcs(self.arcs[arc].head)
        self._deepen_below(tip)
        for arc in range(self.nodes[tip].begin, self.nodes[tip].end):
            connector = self.nodes[self.arcs[arc].head]
            self.run.generated += connector.end - connector.begin
            self._enqueue(self.arcs[arc].head, -connector.level)
        self._enqueue(tip, -self.nodes[tip].level)
        events.expanded(Node(self, tip))

    def next_to_revise(self) -> int:
        """The deepest node that waits, so that each is worked out once; NONE if there is none."""
        node = self.queue.take_first()[0]
        self.nodes[node].is_queued = False
        return node

    def revised(self, node: int, has_changed: bool) -> None:
        """Say that a node has been revised. If it has changed, its parents wait to be revised."""
        use = self.nodes[node].last_use if has_changed else 0
        while use:
            self._enqueue(self.arcs[use].tail, -self.nodes[self.arcs[use].tail].level)
            use = self.arcs[use].use_before
        events.revised(Node(self, node))

    @in_python
    def report(self) -> None:
        """Report the marked solution graph as the answer."""
        self.run.report(self.nodes[self.root].q, self._solution)
        events.solution(Node(self, self.root), None)

    def heads(self, node: int) -> list[int]:
        """A problem's connectors, or a connector's parts."""
        return [self.arcs[n].head for n in range(self.nodes[node].begin, self.nodes[node].end)]

    def _solution(self) -> Array:
        """From the top: each problem with its connector, or with NO_STATE."""
        problems, seen = [self.root], {self.root}
        for problem in problems:
            new = [part for part in self.heads(self.nodes[problem].marked) if part not in seen]
            problems += new
            seen.update(new)
        return np.array([(problem, self.nodes[problem].marked) for problem in problems]) - 1

    def _list_arcs(self, node: int) -> None:
        if self.nodes[node].begin:
            return
        space, state, child = self.space, self.spare.part(1, 1), self.spare.part(2, 1)
        state[0], first = node - 1, self.arc_count
        options, count = space.applicable(state, self.spare.part(0, 1))
        for number in range(first, first + count):
            move = space.nth_move(options, number - first)
            space.apply(state, move, child)
            if unlikely(child[0] + 2 > len(self.nodes) or number >= len(self.arcs)):
                self._grow(child[0] + 2, first + count)
            arc, head = self.arcs[number], self.nodes[child[0] + 1]
            arc.tail, arc.head, arc.cost = node, child[0] + 1, space.step_cost(state, move)
            arc.use_before, head.last_use = head.last_use, number
            if not self.nodes[node].is_connector:
                head.is_connector = True
            elif head.status == UNSEEN:
                self._generate(arc.head)
        self.arc_count = first + count
        self.nodes[node].begin, self.nodes[node].end = first, first + count

    def _generate(self, problem: int) -> None:
        state, node = self.spare.part(2, 1), self.nodes[problem]
        self.run.peak_stored += 1
        if self.space.is_goal(state):
            node.status = SOLVED
        elif self.space.is_dead_end(state):
            node.status, node.q = FAILED, math.inf
        else:
            node.status, node.q = UNSOLVED, weighted(self.w, self.estimator.estimate(state))
            node.infinities = node.q == math.inf
        events.generated(Node(self, problem))

    def _deepen_below(self, tip: int) -> None:
        """Keep every level more than those above it. If that leads back to `tip`, there is a cycle."""
        nodes, node = self.nodes, tip
        while node != NONE:
            for arc in range(nodes[node].begin, nodes[node].end):
                head = self.arcs[arc].head
                if head == tip:
                    self._refuse_cycle()
                if nodes[head].level <= nodes[node].level:
                    self._enqueue(head, nodes[head].level)
                    nodes[head].level = nodes[node].level + 1
            node = self.next_to_revise()

    def _enqueue(self, node: int, priority: float) -> None:
        if not self.nodes[node].is_queued:
            self.nodes[node].is_queued = True
            self.queue.insert(node, self.queue.key_of(node, priority, 0.0), False)

    @in_python
    def _grow(self, nodes: int, arcs: int) -> None:
        memory, known = self.run.memory, self.nodes.length
        memory.enlarge(arcs, self.arcs)
        memory.enlarge(nodes, self.nodes, self.queue.links)
        new = self.nodes.part(known, self.nodes.length - known)
        ctypes.memset(new.address, 0, new.length * new.item_size)

    @in_python
    def _refuse_cycle(self) -> None:
        import networkx

        arcs = [(self.arcs[n].tail, self.arcs[n].head) for n in range(1, self.arc_count)]
        found, names = networkx.find_cycle(networkx.DiGraph(arcs), self.root), self.task.names
        problems = [tail for tail, _ in found if not self.nodes[tail].is_connector]
        raise cycle([names.show(names.decode(np.array([node - 1]))) for node in problems])

    def close(self) -> None:
        """It holds nothing that another search could use."""
