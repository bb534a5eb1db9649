"""A planning task for the engine. A state holds every variable, and a move is an operator's number."""

import numpy as np

from searchlab.engine.compiling.kernels import INTERPRETED_WORK
from searchlab.engine.compiling.primitives import highest_bit, shift_down, unlikely
from searchlab.engine.compiling.structs import Numbers, Record, Vector, Words
from searchlab.engine.space import Space
from searchlab.problems.pddl import sas
from searchlab.problems.pddl.axioms import Axioms
from searchlab.problems.pddl.match_tree import MatchTree
from searchlab.problems.pddl.packing import Packing
from searchlab.problems.pddl.parts import Parts, Row, effect_rows, fire, hold


class _Operator(Record):
    first: int  # its preconditions are the parts from here, and then come its effects
    first_effect: int
    end: int
    cost: float


class _Operators(Vector[_Operator]):
    item = _Operator


class PlanningSpace(Space):
    """One class serves every task, so a new task compiles nothing."""

    tree: MatchTree
    operators: _Operators
    parts: Parts
    axioms: Axioms
    goal_mask: Words
    moves: Numbers  # from the last `applicable`
    children: Words  # the state, its parent and its children, before the axioms are applied
    rows: Numbers  # a hash set of those, which is never cleared
    slots: Numbers  # by row: its place in `rows`
    step_work = INTERPRETED_WORK + 1  # one state may have thousands of operators to try
    has_cheap_states = False
    compiles_once = True

    def __init__(self, task: sas.SasTask, packing: Packing) -> None:
        table, operators = list[Row](), []
        for operator in task.operators:
            effects, first = effect_rows(operator.effects, packing, table), len(table)
            table += [(*part, 0, 0) for part in packing.parts(operator.preconditions)]
            operators.append((first, len(table), len(table) + len(effects), operator.cost))
            table += effects
        goal_mask, goal = packing.packed(task.goal)
        most = len(operators) + 3
        super().__init__(
            tree=MatchTree(task, packing),
            operators=np.array(operators, _Operators.dtype),
            parts=np.array(table, Parts.dtype),
            axioms=Axioms(task, packing),
            goal=goal,
            goal_mask=goal_mask,
            moves=np.zeros(most, np.uint32),
            children=np.zeros(most * packing.words, np.int64),
            rows=np.zeros(16 << most.bit_length(), np.uint32),
            slots=np.zeros(most, np.uint32),
        )

    def words(self) -> int:
        return len(self.goal)

    def is_goal(self, state: Words) -> bool:
        wrong = 0
        for word in range(self.words()):
            wrong |= state[word] & self.goal_mask[word] ^ self.goal[word]
        return wrong == 0

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        """Of operators with the same result it keeps the cheapest, and none that changes nothing."""
        moves = self.moves
        found = self.tree.find(state, self, moves)
        bits, before = highest_bit(found + 2) + 5, self.row(self.children, 1)
        self.copy(state, self.row(self.children, 0))
        for word in range(self.words()):
            before[word] = parent[word] ^ (parent[word] ^ state[word]) & self.axioms.mask[word]
        self._first_equal(0, bits)
        self._first_equal(1, bits)
        count = 0
        for n in range(found):
            self._apply_effects(state, moves[n], self.row(self.children, count + 2))
            twin = self._first_equal(count + 2, bits) - 2
            moves[count] = move = moves[n]
            count += twin == count
            if unlikely(
                twin >= 0 and self.operators[move].cost < self.step_cost(state, moves[twin])
            ):
                moves[twin] = move
        return 0, count

    def nth_move(self, options: int, n: int) -> int:
        return self.moves[n]

    def step_cost(self, state: Words, move: int) -> float:
        return self.operators[move].cost

    def apply(self, state: Words, move: int, child: Words) -> None:
        self._apply_effects(state, move, child)
        if unlikely(len(self.axioms.heads)):
            self.axioms.evaluate(child)

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        return 0.0

    def unpack(self, state: Words, values: Words) -> None:
        self.copy(state, values)

    def is_applicable(self, state: Words, move: int) -> bool:
        """Whether the operator's preconditions hold."""
        operator = self.operators[move]
        return hold(self.parts, operator.first, operator.first_effect, state)

    def _apply_effects(self, state: Words, move: int, child: Words) -> None:
        self.copy(state, child)
        for n in range(self.operators[move].first_effect, self.operators[move].end):
            fire(self.parts, n, state, child)

    def _first_equal(self, row: int, bits: int) -> int:
        """The first row of `children` that holds the same as this one."""
        state = self.row(self.children, row)
        slot = shift_down(self.hash(state), 64 - bits)
        while unlikely((self.rows[slot] < row) & (self.slots[self.rows[slot]] == slot)):
            if self.same(self.row(self.children, self.rows[slot]), state):
                self.slots[row] = len(self.rows)  # in no place
                return self.rows[slot]
            slot = slot + 1 & (1 << bits) - 1
        self.rows[slot], self.slots[row] = row, slot
        return row
