"""What a domain gives the rest of searchlab: an instance, and the heuristics that it offers."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, ClassVar, NamedTuple

import numpy as np

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import as_bytes
from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.estimator import Term
from searchlab.engine.foreign import UserFunction
from searchlab.engine.problem_type import ProblemType
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.replay import replay
from searchlab.engine.space import EXACT_BELOW, Space
from searchlab.engine.task import Task
from searchlab.errors import InputError
from searchlab.problems.formats.writing import Export


@dataclass(frozen=True)
class Heuristic:
    """Its value is the sum of a native part and a term. Either may be missing.

    Its functions get the problem, and by name the value of each of its `parameters`.
    """

    summary: str
    properties: Properties | Callable[..., Properties]
    native: Callable[..., Any] | None = None  # parameters for `Problem.space`; they add up
    term: Callable[..., Term] | None = None  # in the engine's units
    incompatibility: Callable[..., str | None] = lambda problem, **_: None  # why it cannot serve
    revision: int = 1  # raise it when the values change, and stored rows are run again
    parameters: Callable[[Any], Mapping[str, Parameter]] | None = None  # see `parameters.declared`


ZERO = Heuristic("0 everywhere", Properties.CONSISTENT)


class Checked(NamedTuple):
    """A solution that the problem has verified."""

    path: Array
    moves: Array
    cost: float | None
    length: int


class Problem(ABC):
    """One instance. States here are the user's: tuples of tiles, (x, y), names."""

    kind: ClassVar[str]
    heuristics: ClassVar[Mapping[str, Heuristic]]
    problem_type = ProblemType.PATH
    usual_heuristic = "zero"

    start: Any
    goal: Any = None
    equal_costs = False
    cost_fixes_length = False  # paths of equal cost have equally many moves, although costs differ
    irreversible: str | None = None  # why it cannot be searched from the goal
    jumpless: str | None = "the problem is not a grid"  # why it has no jump points
    is_unsolvable = False  # known to be unsolvable without a search
    cheapest_step = 0.0  # no move costs the engine less
    # These go to the engine: see `Task`.
    unit = 1.0
    typical_step = 1.0
    unit_steps = False
    state_count = 0
    long_cycles = False
    few_duplicates = False
    interpreted = False
    has_slow_steps = False
    forget: Callable[[Callable[[], Array]], None] | None = None
    user_functions: tuple[UserFunction, ...] = ()

    unpacked_size = 1
    # Gives a user's h(state, goal) its arguments from two unpacked states. None: it is not compiled.
    adapt_heuristic: ClassVar[Callable[[Callable[..., float]], Callable[..., float]] | None] = None

    @abstractmethod
    def space(self, native: Any) -> Space:
        """`native` is None, or a weighted sum of what its heuristics' `native` gave."""

    @abstractmethod
    def encode(self, state: Any) -> Array: ...

    @abstractmethod
    def decode(self, words: Array) -> Any: ...

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[Any]:
        """The names of `moves`, which lead from the states in `tails` to those in `heads`."""
        return list(moves.tolist())

    def checked(self, task: Task, path: Array) -> Checked:
        """What a search gave as its path, verified without the search. Raises if it is wrong."""
        moves, costs = replay(task.space, task.start, path)
        return self.unrounded(Checked(path, moves, self.cost(costs), len(moves)))

    def unrounded(self, solution: Checked) -> Checked:
        """Raises if its whole-number costs add up to more than the engine can compare exactly."""
        if (solution.cost or 0) >= EXACT_BELOW and self.has_whole_costs(solution):
            raise InputError(
                f"the solution costs about {solution.cost:.3g}, but whole-number costs are exact "
                f"only while they add up to less than {EXACT_BELOW:,}; use smaller costs"
            )
        return solution

    def has_whole_costs(self, solution: Checked) -> bool:
        """Whether the user gave its costs as whole numbers, and so expects an exact sum."""
        return False

    def solution(self, path: Array, moves: Array) -> list[Any]:
        return self.actions(path[:-1], path[1:], moves)

    def cost(self, step_costs: Array) -> float:
        return math.fsum(step_costs.tolist()) / self.unit

    def show(self, state: Any) -> str:
        return str(state)

    def exported(self) -> Export:
        """In the domain's usual format, for another program. Raises the reason if there is none."""
        raise InputError(f"problem={self.kind} has no usual file format for a program to read")

    def reversed(self) -> Problem:
        """From the goal to the start along reversed arcs, with states encoded alike."""
        raise NotImplementedError

    def with_jumps(self, task: Task) -> Task:
        """The same task, but that a state's successors are jump points."""
        raise NotImplementedError

    def filled_in(self, path: Array) -> Array:
        """A path of jump points, with the states between them."""
        raise NotImplementedError

    def may_have_other_goals(self) -> bool:
        """Whether states other than `goal` may be goals. A search from `goal` would miss them."""
        return False

    def reference(self) -> tuple[str, str]:
        """The algorithm and heuristic that prove an optimum fastest."""
        return "astar", "zero"

    def proof_examples(self) -> list[Problem]:
        """Tiny instances whose proofs compile all that the proof for any other instance may need."""
        return []

    def space_size(self) -> float | None:
        """About how many states there are, if that is known."""
        return self.state_count or None

    def same_goal_key(self) -> Any:
        """Equal for instances whose distances to the goal are the same; None if there is no such key."""
        return None


def pack_bytes(values: Any) -> Array:
    """A state with a byte for each value."""
    data = bytes(values)
    return np.frombuffer(bytearray(data + bytes(-len(data) % 8)), np.int64)


@inline
def byte_at(state: Words, index: int) -> int:
    """One byte of a state that `pack_bytes` made."""
    return as_bytes(state)[index]


@inline
def set_byte(state: Words, index: int, value: int) -> None:
    """Change one byte of a state that `pack_bytes` made."""
    as_bytes(state)[index] = value
