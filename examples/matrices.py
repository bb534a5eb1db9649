"""An AND/OR problem: the cheapest order in which to multiply a chain of matrices.

searchlab solve problem=python problem.target=examples/matrices.py:Chain trace=true
"""


class Chain:
    """The problem (i, j) is to multiply the matrices from i up to j."""

    def __init__(self, sizes=(10, 100, 5, 50)):
        self.sizes, self.start = sizes, (0, len(sizes) - 1)

    def is_goal(self, state):
        return state[1] - state[0] == 1

    def connectors(self, state):
        i, j = state
        for k in range(i + 1, j):
            yield f"split at {k}", [(i, k), (k, j)], self.sizes[i] * self.sizes[k] * self.sizes[j]


if __name__ == "__main__":
    import searchlab

    print(searchlab.solve(Chain()).cost)
