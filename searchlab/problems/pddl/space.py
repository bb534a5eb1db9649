"""A planning task for the engine. A state holds every variable, and a move is an operator's number."""

import itertools
from collections.abc import Iterable

import numpy as np

from searchlab.engine.compiling.primitives import highest_bit, one_at_a_time, shift_down, unlikely
from searchlab.engine.compiling.structs import Numbers, Record, Vector, Words
from searchlab.engine.space import Space
from searchlab.problems.pddl import sas
from searchlab.problems.pddl.match_tree import MatchTree
from searchlab.problems.pddl.packing import Packing


class _Part(Record):
    """Facts that lie in one word. As an effect, it needs the parts from `first` to `end` to hold."""

    word: int
    mask: int
    bits: int
    first: int
    end: int


class _Parts(Vector[_Part]):
    item = _Part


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
    parts: _Parts
    goal_mask: Words
    derived_mask: Words
    defaults: Words  # of the derived variables
    layers: Numbers  # the axioms of a layer are the parts from one entry to the next
    moves: Numbers  # from the last `applicable`
    children: Words  # the state, its parent and its children, before the axioms are applied
    rows: Numbers  # a hash set of those, which is never cleared
    slots: Numbers  # by row: its place in `rows`

    def __init__(self, task: sas.SasTask, packing: Packing) -> None:
        parts: list[tuple[int, ...]] = []

        def add(effects: Iterable[sas.Effect]) -> list[tuple[int, ...]]:
            """Adds their conditions. Unconditional neighbours are joined into whole words."""
            made: list[tuple[int, ...]] = []
            for conditions, group in itertools.groupby(effects, lambda each: each.conditions):
                first = len(parts)
                parts.extend((*part, 0, 0) for part in packing.parts(conditions))
                changes = packing.parts(effect.fact for effect in group)
                made += [(*change, first, len(parts)) for change in changes]
            return made

        operators = []
        for operator in task.operators:
            effects, first = add(operator.effects), len(parts)
            parts += [(*part, 0, 0) for part in packing.parts(operator.preconditions)]
            operators.append((first, len(parts), len(parts) + len(effects), operator.cost))
            parts += effects

        def layer_of(axiom: sas.Effect) -> int:
            return task.variables[axiom.fact[0]].layer

        layers = itertools.groupby(sorted(task.axioms, key=layer_of), layer_of)
        axioms = [add(layer) for _, layer in layers]
        starts = itertools.accumulate(map(len, axioms), initial=len(parts))
        parts += itertools.chain(*axioms)

        derived = [f for f in enumerate(task.initial) if task.variables[f[0]].layer != sas.BASIC]
        (goal_mask, goal), (derived_mask, defaults) = map(packing.packed, (task.goal, derived))
        most = len(operators) + 3
        super().__init__(
            tree=MatchTree(task, packing),
            operators=np.array(operators, _Operators.dtype),
            parts=np.array(parts, _Parts.dtype),
            goal=goal,
            goal_mask=goal_mask,
            derived_mask=derived_mask,
            defaults=defaults,
            layers=np.array(list(starts), np.uint32),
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
            before[word] = parent[word] ^ (parent[word] ^ state[word]) & self.derived_mask[word]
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
        if unlikely(len(self.layers) > 1):
            self.derive(child)

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        return 0.0

    def unpack(self, state: Words, values: Words) -> None:
        self.copy(state, values)

    def is_applicable(self, state: Words, move: int) -> bool:
        """Whether the operator's preconditions hold."""
        return self._hold(state, self.operators[move].first, self.operators[move].first_effect)

    def derive(self, state: Words) -> None:
        """Set the derived variables. A layer's axioms are applied until none changes anything."""
        for word in range(self.words()):
            state[word] = state[word] & ~self.derived_mask[word] | self.defaults[word]
        for layer in range(len(self.layers) - 1):
            while self._fire(state, self.layers[layer], self.layers[layer + 1], state):
                pass

    def _apply_effects(self, state: Words, move: int, child: Words) -> None:
        self.copy(state, child)
        self._fire(state, self.operators[move].first_effect, self.operators[move].end, child)

    def _fire(self, state: Words, first: int, end: int, target: Words) -> int:
        """Apply to `target` those effects whose conditions hold in `state`. Gives 0 if none changed it."""
        changes = 0
        for n in range(first, end):
            effect = self.parts[n]
            change = target[effect.word] & effect.mask ^ effect.bits
            change &= -self._hold(state, effect.first, effect.end)
            target[effect.word] ^= change
            changes |= change
        return changes

    def _hold(self, state: Words, first: int, end: int) -> bool:
        wrong = 0
        for n in range(first, end):
            part = self.parts[one_at_a_time(n)]
            wrong |= state[part.word] & part.mask ^ part.bits
        return wrong == 0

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
