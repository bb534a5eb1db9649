"""The travelling salesman problem: from city 1 through every other city, and back."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from searchlab.engine.compiling.mark import compiled
from searchlab.engine.compiling.structs import Array
from searchlab.engine.compiling.tuples import replaced
from searchlab.engine.properties import Properties
from searchlab.errors import whole
from searchlab.problems import checks, instances
from searchlab.problems.formats import files, tsplib, writing
from searchlab.problems.instances import InstanceSet
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic
from searchlab.problems.python.compiled.built_in import BuiltIn

USUAL_SIZE, _SIDE, _BITS = 12, 1000, 62
_MOST_QUICK = 30  # with more cities, an expansion takes as long as one in Python
State = tuple[int, tuple[int, ...]]  # the salesman's city, and those that he has yet to enter
Packed = tuple[int, ...]
# TSPLIB's optimal tours, by name and by the sum of the distances, which tells an edited file apart.
_PUBLISHED: dict[tuple[str, float], float] = {
    ("burma14", 86_738): 3323,
    ("gr17", 74_692): 2085,
    ("gr21", 152_832): 2707,
    ("bayg29", 132_626): 1610,
    ("bays29", 167_312): 2020,
    ("att48", 2_344_458): 10628,
    ("berlin52", 1_525_566): 7542,
}


@compiled
class Tour:
    """A state is the city, and then words with a bit for each city that is yet to be entered.

    Cities count from 0 here. City 0 is home, and is entered last.
    """

    values = 2**_BITS

    def __init__(self, distances: Array) -> None:
        self.distances, self.size = distances, len(distances)
        self.start = self.state(0, range(self.size))

    def state(self, city: int, left: Any) -> Packed:
        bits = sum(1 << other for other in left)
        return city, *(bits >> first & self.values - 1 for first in range(0, self.size, _BITS))

    def is_left(self, state: Packed, city: int) -> int:
        return state[1 + city // _BITS] >> city % _BITS & 1

    def is_goal(self, state: Packed) -> bool:
        return not self.is_left(state, 0)

    def moves_to_go(self, state: Packed) -> int:
        count = 0
        for city in range(self.size):
            count += self.is_left(state, city)
        return count

    def successors(self, state: Packed) -> Iterator[tuple[int, Packed, float]]:
        for city in range(1 if self.moves_to_go(state) > 1 else 0, self.size):
            if self.is_left(state, city):
                word = 1 + city // _BITS
                entered = replaced(state, word, state[word] ^ 1 << city % _BITS)
                yield city, replaced(entered, 0, city), self.distances[state[0], city]

    def heuristic(self, state: Packed) -> float:
        """A minimum spanning tree of the cities left, plus the shortest edges into it and home."""
        distances, cities, count = self.distances, np.empty(self.size, np.int64), 0
        way_in = way_home = math.inf
        for city in range(1, self.size):
            if self.is_left(state, city):
                cities[count], count = city, count + 1
                way_in = min(way_in, distances[state[0], city])
                way_home = min(way_home, distances[0, city])
        if not count:
            return distances[state[0], 0]
        # Prim's algorithm. The first `outside` cities are not yet in the tree.
        total, newest, links = way_in + way_home, cities[count - 1], np.full(count, math.inf)
        for outside in range(count - 1, 0, -1):
            nearest, shortest = 0, math.inf
            for n in range(outside):
                link = links[n] = min(links[n], distances[newest, cities[n]])
                if link < shortest:
                    nearest, shortest = n, link
            total, newest = total + shortest, cities[nearest]
            cities[nearest], links[nearest] = cities[outside - 1], links[outside - 1]
        return total


HEURISTICS = {
    "spanning_tree": Heuristic(
        "a minimum spanning tree of the cities left, with the shortest ways in and home",
        Properties.CONSISTENT,
        term=lambda problem: problem.compiled.own(),
    ),
    "perfect": PERFECT,
    "zero": ZERO,
}


class TspProblem(BuiltIn):
    """A state is the current city and the cities that are yet to be entered, counted from 1."""

    kind, heuristics, usual_heuristic = "tsp", HEURISTICS, "spanning_tree"
    long_cycles = cost_fixes_length = True
    irreversible = "tsp is searched only forwards, since a tour costs the same in both directions"

    def __init__(self, distances: Array) -> None:
        self.distances, size = distances, len(distances)
        self.start, self.goal = (1, tuple(range(1, size + 1))), (1, ())
        self.unpacked_size = 1 + math.ceil(size / _BITS)
        self.has_slow_steps = size > _MOST_QUICK
        nearest = np.sort(distances)[:, 1]
        self.cheapest_step, self.typical_step = float(nearest.min()), float(nearest.mean() or 1)

    def rules(self) -> Tour:
        return Tour(self.distances)

    def encode(self, state: State) -> Array:
        city, left = state
        return np.array(self.compiled.user.state(city - 1, [n - 1 for n in left]), np.int64)

    def decode(self, words: Array) -> State:
        city, *chunks = words.tolist()
        bits = "".join([f"{chunk:0{_BITS}b}" for chunk in reversed(chunks)])[::-1]
        return city + 1, tuple([n for n, bit in enumerate(bits.rstrip("0"), 1) if bit == "1"])

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[int]:
        return self.solution(heads, moves)

    def solution(self, path: Array, moves: Array) -> list[int]:
        """The cities, with city 1 at both ends."""
        return list((path[:, 0] + 1).tolist())

    def show(self, state: State) -> str:
        city, left = state
        return f"{city} {{{' '.join(map(str, left[1:]))}}}"

    def exported(self) -> writing.Export:
        return writing.tsplib(self.distances)

    def reference(self) -> tuple[str, str]:
        return "astar", "spanning_tree"

    def space_size(self) -> float:
        return (len(self.distances) - 1) * 2.0 ** (len(self.distances) - 2) + 2


def load(options: dict[str, Any]) -> InstanceSet:
    """The cities in a TSPLIB file, or seeded random cities."""
    checks.only_one_of(options, "size", "file")
    if options["file"] is not None:
        found = files.read_once(tsplib.read, files.existing("problem.file", options["file"]))
        cost = _PUBLISHED.get((found.name, found.distances.sum()))
        return InstanceSet(
            "tsp",
            {"file": instances.file_label(options["file"])},
            functools.partial(_listed, found.distances),
            [1],
            None,
            instances.digest(found.distances),
            None if cost is None else [cost],
            readings=[found.reading],
        )
    size = USUAL_SIZE if options["size"] is None else options["size"]
    size = whole("problem.size", size, 2, tsplib.MAX_CITIES)
    seed, numbers = whole("problem.seed", options["seed"]), instances.numbers(options["count"])
    make = functools.partial(_random, size, seed)
    return InstanceSet("tsp", {"size": size, "seed": seed}, make, numbers, generated=True)


def _listed(distances: Array, number: int) -> TspProblem:
    return TspProblem(distances)


def _random(size: int, seed: int, number: int) -> TspProblem:
    rng = instances.random_for(seed, number)
    points = np.array([[rng.uniform(0, _SIDE), rng.uniform(0, _SIDE)] for _ in range(size)])
    return TspProblem(tsplib.METRICS["EUC_2D"](points))
