"""Uniform game trees, made from the top down as they are searched.

Each node has its minimax value from the start. Its best child inherits that, and the others are worse
for the mover by a seeded amount. In the worst order those amounts are steps that are wider than all
that lies below them, so that nothing can be cut off.
"""

import functools
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import shift_down
from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.estimator import Term
from searchlab.engine.properties import Properties
from searchlab.engine.space import Space, mix
from searchlab.errors import InputError, one_of, whole
from searchlab.problems import instances
from searchlab.problems.games.game import Game
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import ZERO, Heuristic

ORDERS = ("random", "best", "worst")
MAX_BRANCHING, MAX_DEPTH, MAX_LEAVES = 1000, 50, 2**50
SPREAD = 100  # a move is worse than the best by at most this
_RANDOM, _BEST, _WORST = range(3)
_NUMBER, _DEPTH, _VALUE = range(3)  # a state's words. Nodes are numbered level by level
Moves = tuple[int, ...]


@inline
def _draw(salt: int, number: int, choices: int) -> int:
    """One of 0 … choices - 1, which depends only on the arguments."""
    return shift_down(mix(mix(mix(number ^ salt))), 32) * choices >> 32


class Tree(Space):
    """A state is three words: the number of the node, its depth and its minimax value."""

    branching: int
    depth: int
    order: int
    salt: int

    def words(self) -> int:
        return 3

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        return 1, self.branching

    def apply(self, state: Words, move: int, child: Words) -> None:
        number, depth = state[_NUMBER] * self.branching + move, state[_DEPTH]
        if self.order == _WORST:
            loss = (self.branching - move) * self.branching ** (self.depth - depth - 1)
        else:
            best = (
                1 if self.order == _BEST else 1 + _draw(~self.salt, state[_NUMBER], self.branching)
            )
            loss = (move != best) * (1 + _draw(self.salt, number, SPREAD))
        child[_VALUE] = state[_VALUE] + (loss if depth % 2 else -loss)
        child[_NUMBER], child[_DEPTH] = number, depth + 1

    def is_goal(self, state: Words) -> bool:
        return state[_DEPTH] == self.depth

    def utility(self, state: Words) -> float:
        return float(state[_VALUE])


class NoisyValue(Term):
    """A weighted sum of a node's minimax value and seeded noise."""

    per_value: float
    per_noise: float
    salt: int

    def evaluate(self, state: Words, values: Words) -> float:
        noise = _draw(self.salt, state[_NUMBER], 2 * SPREAD + 1) - SPREAD
        return self.per_value * state[_VALUE] + self.per_noise * noise


HEURISTICS = {
    "zero": ZERO,
    "true_value": Heuristic(
        "a node's minimax value, which orders moves perfectly",
        Properties.NONE,
        term=lambda _: NoisyValue(per_value=1.0),
    ),
    "noise": Heuristic(
        f"seeded, from -{SPREAD} to {SPREAD}; true_value+0.5*noise is a fallible estimate",
        Properties.NONE,
        term=lambda problem: NoisyValue(per_noise=1.0, salt=problem.noise_salt),
    ),
}


class TreeProblem(Game):
    """A state is the moves that lead to it, each from 1 to `branching`."""

    kind, heuristics = "game_tree", HEURISTICS
    start, unpacked_size = (), 3

    def __init__(self, branching: int, depth: int, order: str, seed: int, number: int) -> None:
        rng = instances.random_for(seed, number)
        self.tree = Tree(
            branching=branching, depth=depth, order=ORDERS.index(order), salt=rng.getrandbits(62)
        )
        self.noise_salt, self.value = rng.getrandbits(62), rng.randint(-SPREAD, SPREAD)

    def space(self, native: Any) -> Tree:
        return self.tree

    def encode(self, state: Moves) -> Array:
        words = np.array([0, 0, self.value], np.int64)
        for move in state:
            self.tree.apply(Words.of(words.copy()), move, Words.of(words))
        return words

    def decode(self, words: Array) -> Moves:
        number, moves = int(words[_NUMBER]), []
        while number:
            number, move = divmod(number - 1, self.tree.branching)
            moves.append(move + 1)
        return tuple(reversed(moves))

    def show(self, state: Moves) -> str:
        return ".".join(map(str, state)) or "root"


def load(options: dict[str, Any]) -> InstanceSet:
    """Seeded trees of one shape."""
    named: dict[str, Any] = {
        "branching": whole("problem.branching", options["branching"], 1, MAX_BRANCHING),
        "depth": whole("problem.depth", options["depth"], 0, MAX_DEPTH),
        "order": one_of("problem.order", options["order"], ORDERS),
        "seed": whole("problem.seed", options["seed"]),
    }
    if named["branching"] ** named["depth"] > MAX_LEAVES:
        raise InputError("problem.branching to the power of problem.depth is past the limit of 2⁵⁰")
    make = functools.partial(TreeProblem, *named.values())
    return InstanceSet(
        "game_tree", named, make, instances.numbers(options["count"]), generated=True
    )
