"""The one space of all compiled problems. It calls a class's machine code by its address."""

import math

import numpy as np

from searchlab.engine.compiling.kernels import in_python, rarely_called
from searchlab.engine.compiling.members import (
    HEURISTIC,
    IS_DEAD_END,
    IS_GOAL,
    MOVES_TO_GO,
    PREDECESSORS,
)
from searchlab.engine.compiling.primitives import (
    as_array,
    call_compiled,
    call_python,
    shift_down,
    unlikely,
)
from searchlab.engine.compiling.structs import Floats, Object, Struct, Words
from searchlab.engine.estimator import Term
from searchlab.engine.space import NO_STATE, Space


class Methods(Struct):
    """The compiled methods of one instance of a marked class."""

    address: int  # of the machine code
    instance: int  # the address of its attributes
    running: Words  # one word, which is 1 during a call
    failed: Words  # the state that a method failed on
    explain: Object  # raises an error that says why

    def ask(self, method: int, state: Words, arcs: int, room: int) -> float:
        """The method's value. One that yields arcs gives their number, and writes the first `room`.

        At the address `arcs` there is room for so many states, and then for their costs.
        """
        self.running[0] = 1
        value = call_compiled(self.address, method, self.instance, as_array(state), arcs, room, 0)
        self.running[0] = 0
        if unlikely(math.isnan(value)):
            self._fail(method, state)
        return value

    @rarely_called
    def _fail(self, method: int, state: Words) -> None:
        for word in range(len(state)):
            self.failed[word] = state[word]
        call_python(self.explain, method)


class CompiledHeuristic(Term):
    """Calls the compiled method `heuristic`."""

    methods: Methods

    def evaluate(self, state: Words, values: Words) -> float:
        return self.methods.ask(HEURISTIC, state, 0, 0)


class CompiledSpace(Space):
    """A move is a place in the list of a state's distinct children."""

    methods: Methods
    direction: int  # SUCCESSORS or PREDECESSORS
    has_dead_ends: bool
    has_moves_to_go: bool
    listed: Words  # the state whose children these are
    count: int
    arcs: int  # the address of the next two
    children: Words
    costs: Floats
    slots: Words  # a hash table of the children. It is never cleared: an entry counts only...
    slot_of: Words  # ...if this points back to it

    def words(self) -> int:
        return len(self.listed)

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        self._list(state)
        back = self.slots[self._slot(parent)]
        if back < self.count and self.same(self.row(self.children, back), parent):
            return back, self.count - 1
        return self.count, self.count

    def nth_move(self, options: int, n: int) -> int:
        return n + (n >= options)

    def step_cost(self, state: Words, move: int) -> float:
        self._recall(state)
        return self.costs[move]

    def apply(self, state: Words, move: int, child: Words) -> None:
        self._recall(state)
        self.copy(self.row(self.children, move), child)

    def is_goal(self, state: Words) -> bool:
        if self.direction == PREDECESSORS:
            return self.same(state, self.goal)
        return self.methods.ask(IS_GOAL, state, 0, 0) != 0

    def is_dead_end(self, state: Words) -> bool:
        return self.has_dead_ends and self.methods.ask(IS_DEAD_END, state, 0, 0) != 0

    def counts_moves(self) -> bool:
        return self.has_moves_to_go

    def moves_to_go(self, state: Words) -> float:
        return self.methods.ask(MOVES_TO_GO, state, 0, 0)

    @in_python
    def make_room(self, count: int) -> None:
        """For at least so many children."""
        room = 1 << count.bit_length()
        arcs = np.zeros(room * (self.words() + 1), np.int64)
        slots = np.zeros(5 * room, np.int64)
        self._memory, self.arcs = (arcs, slots), arcs.ctypes.data
        self.children, self.costs = Words.of(arcs[:-room]), Floats.of(arcs[-room:].view(float))
        self.slots, self.slot_of = Words.of(slots[:-room]), Words.of(slots[-room:])
        self.listed.array[:] = NO_STATE

    def _recall(self, state: Words) -> None:
        if unlikely(not self.same(state, self.listed)):
            self._list_again(state)

    @rarely_called
    def _list_again(self, state: Words) -> None:
        self._list(state)

    def _list(self, state: Words) -> None:
        while True:
            arcs = int(self.methods.ask(self.direction, state, self.arcs, len(self.costs)))
            if arcs <= len(self.costs):
                break
            self.make_room(arcs)
        self.copy(state, self.listed)
        self.count = 0
        for arc in range(arcs):
            child = self.row(self.children, arc)
            slot = self._slot(child)
            if unlikely(self._is_taken(slot)):
                first = self.slots[slot]
                self.costs[first] = min(self.costs[first], self.costs[arc])
                continue
            if unlikely(self.count < arc):
                self.copy(child, self.row(self.children, self.count))
                self.costs[self.count] = self.costs[arc]
            self.slots[slot], self.slot_of[self.count] = self.count, slot
            self.count += 1

    def _slot(self, state: Words) -> int:
        """The one that holds `state`, or else a free one."""
        mask = len(self.slots) - 1
        slot = shift_down(self.hash(state), 32) & mask
        while self._is_taken(slot) and not self.same(
            self.row(self.children, self.slots[slot]), state
        ):
            slot = (slot + 1) & mask
        return slot

    def _is_taken(self, slot: int) -> bool:
        child = self.slots[slot]
        return (child < self.count) & (self.slot_of[child] == slot)
