"""Missionaries and cannibals: cross the river, and never let the missionaries be outnumbered.

searchlab solve problem=python problem.target=examples/missionaries.py:River algorithm=bidirectional
"""

import searchlab


class River:
    """A state is the missionaries, cannibals and boats on the near bank."""

    start, goal = (3, 3, 1), (0, 0, 0)

    def is_goal(self, state):
        return state == self.goal

    def successors(self, state):
        missionaries, cannibals, boat = state
        sign = -1 if boat else 1
        for crew in ("M", "MM", "C", "CC", "MC"):
            m, c = missionaries + sign * crew.count("M"), cannibals + sign * crew.count("C")
            if 0 <= c <= 3 and (m in (0, 3) or m == c):
                yield crew, (m, c, 1 - boat), 1

    predecessors = successors  # the same crew can row back

    @searchlab.admissible
    def heuristic(self, state):
        return (state[0] + state[1]) / 2


if __name__ == "__main__":
    print(searchlab.solve(River()).solution)
