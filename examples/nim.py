"""A game: take one to three sticks from a heap. Whoever takes the last one loses.

searchlab solve problem=python problem.target=examples/nim.py:Nim problem.args.sticks=6 trace=true
"""


class Nim:
    def __init__(self, sticks=11):
        self.start = sticks, "MAX"

    def is_terminal(self, state):
        return state[0] == 0

    def utility(self, state):
        return 1 if state[1] == "MAX" else -1

    def successors(self, state):
        sticks, player = state
        for taken in range(1, min(sticks, 3) + 1):
            yield taken, (sticks - taken, "MIN" if player == "MAX" else "MAX")


if __name__ == "__main__":
    import searchlab

    result = searchlab.solve(Nim())
    print(result.value, result.solution)
