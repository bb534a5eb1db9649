"""The algorithms, a file to a family. They know the protocol and no domain."""

from searchlab.algorithms import (
    and_or,
    best_first,
    bidirectional,
    custom,
    depth_first,
    games,
    staged,
)

ALGORITHMS = {
    algorithm.name: algorithm
    for family in (best_first, depth_first, staged, bidirectional, and_or, games, custom)
    for algorithm in family.ALGORITHMS
}
