"""An algorithm of your own: recursive best-first search (Korf 1993), on any problem.

searchlab run problem=tiles algorithm=idastar,python algorithm.target=examples/algorithm.py:rbfs name=rbfs
"""

import math


def rbfs(problem):
    def descend(path, g, f, limit):
        """The actions to a goal, or None, and the f to back up."""
        if problem.is_goal(path[-1]):
            return [], f
        parent = path[-2] if len(path) > 1 else None
        children = [
            [max(f, g + cost + problem.heuristic(child)), action, child, g + cost]
            for action, child, cost in problem.successors(path[-1], parent)
            if child not in path
        ]
        while children:
            children.sort(key=lambda child: child[0])
            best, action, child, child_g = children[0]
            if best > limit or best == math.inf:
                return None, best
            second = children[1][0] if len(children) > 1 else math.inf
            actions, children[0][0] = descend([*path, child], child_g, best, min(limit, second))
            if actions is not None:
                return [action, *actions], best
        return None, math.inf

    return descend([problem.start], 0, 0, math.inf)[0]


if __name__ == "__main__":
    import searchlab

    print(searchlab.solve("romania", rbfs).solution)
