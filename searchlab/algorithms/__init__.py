"""The algorithms, a file to a family. They know the protocol and no domain."""

from searchlab.algorithms import best_first, bidirectional, custom, depth_first, staged

ALGORITHMS = {
    algorithm.name: algorithm
    for family in (best_first, depth_first, staged, bidirectional, custom)
    for algorithm in family.ALGORITHMS
}
