"""One instance of a marked class."""

import dataclasses
from typing import Any

import numpy as np

from searchlab.engine.compiling.members import PREDECESSORS, SUCCESSORS, Members
from searchlab.engine.compiling.packing import Packing
from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.space import Space
from searchlab.errors import InputError
from searchlab.problems.python.compiled.checking import CheckedMethods
from searchlab.problems.python.compiled.space import (
    CompiledHeuristic,
    CompiledSpace,
)
from searchlab.problems.python.problem import HEURISTICS, PythonProblem

_OWN = dataclasses.replace(HEURISTICS["own"], parameters=None, term=lambda problem: problem.own())


class CompiledProblem(PythonProblem):
    """It stays `interpreted`: a step may take any time, and only `is_goal` tells the goals."""

    heuristics = HEURISTICS | {"own": _OWN}

    def __init__(self, user: Any, forward: CompiledProblem | None = None) -> None:
        super().__init__(user, forward)
        self._packing: Packing = Packing.of(user)
        self.forget = None
        self.unpacked_size = self._packing.words
        self.encode(self.start)
        if forward and forward._packing != self._packing:
            raise InputError(f"{type(user).__name__}.reversed_problem must keep the same `values`")
        self._members: Members = (
            forward._members if forward and self.backward else Members(user, self._packing)
        )
        self._direction = PREDECESSORS if self.backward else SUCCESSORS
        self.methods = CheckedMethods(user, self._members, self._direction)
        self.user_functions = (self.methods,)

    def space(self, native: Any) -> Space:
        space = CompiledSpace(
            methods=self.methods.for_engine(),
            direction=self._direction,
            has_dead_ends=hasattr(self.user, "is_dead_end"),
            has_moves_to_go=self.counts_moves,
            listed=np.zeros(self._packing.words, np.int64),
            goal=self.encode(self.goal) if self.backward else Words(),
        )
        space.make_room(15)
        return space

    def own(self) -> CompiledHeuristic:
        """The class's method `heuristic`."""
        return CompiledHeuristic(methods=self.methods.for_engine())

    def encode(self, state: Any) -> Array:
        if fault := self._packing.fault(state):
            raise InputError(f"{type(self.user).__name__} has the state {state!r}, but {fault}")
        return self._packing.encode(state)

    def decode(self, words: Array) -> Any:
        return self._packing.decode(words)

    def reversed(self) -> CompiledProblem:
        return CompiledProblem(self._reversed_user(), self)
