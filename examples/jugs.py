"""Water jugs: measure out an amount with two unmarked jugs.

searchlab solve problem=python problem.target=examples/jugs.py:Jugs algorithm=bfs
searchlab run problem=python problem.target=examples/jugs.py:Jugs problem.args.amount=1,2,3 name=jugs
"""


class Jugs:
    start = (0, 0)

    def __init__(self, large=4, small=3, amount=2):
        self.large, self.small, self.amount = large, small, amount

    def is_goal(self, state):
        return state[0] == self.amount

    def successors(self, state):
        a, b = state
        to_small, to_large = min(a, self.small - b), min(b, self.large - a)
        moves = {
            "fill_large": (self.large, b),
            "fill_small": (a, self.small),
            "empty_large": (0, b),
            "empty_small": (a, 0),
            "pour_into_small": (a - to_small, b + to_small),
            "pour_into_large": (a + to_large, b - to_large),
        }
        for action, after in moves.items():
            if after != state:
                yield action, after, 1


if __name__ == "__main__":
    import searchlab

    print(searchlab.solve(Jugs(), "bfs").solution)
