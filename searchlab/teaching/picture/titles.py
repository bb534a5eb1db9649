"""The words over a picture."""

import re

from searchlab.solving.result import Result
from searchlab.teaching.trace.view import brief

_FIGURES = "cost value length expanded generated leaves reopened backtracks iterations".split()
_NAMES = {  # any other algorithm goes by its key
    "astar": "A*",
    "ucs": "Uniform-cost search",
    "greedy": "Greedy best-first search",
    "jps": "Jump point search",
    "focal": "Focal search",
    "ees": "Explicit estimation search",
    "dps": "Dynamic potential search",
    "awastar": "Anytime weighted A*",
    "arastar": "ARA*",
    "bfs": "Breadth-first search",
    "dfs": "Depth-first search",
    "hill_climbing": "Hill climbing",
    "beam": "Beam search",
    "idastar": "IDA*",
    "iddfs": "Iterative deepening",
    "rbfs": "Recursive best-first search",
    "backtrack": "Backtracking",
    "backjump": "Backjumping",
    "backtrack_graph": "Backtracking with three lists",
    "branch_and_bound": "Branch and bound",
    "staged": "Staged search",
    "bidirectional": "Bidirectional search",
    "bidirectional_astar": "Bidirectional A*",
    "mm": "MM",
    "nbs": "NBS",
    "bae": "BAE*",
    "aostar": "AO*",
    "minimax": "Minimax",
    "alphabeta": "Alpha-beta",
    "python": "Your algorithm",
}


def title(result: Result) -> str:
    """Such as "A* on romania". A file goes without its folder, and a user's class by its name."""
    problem = re.sub(r"^python (.*:)?|\S*/", "", _problem(result)[0])
    return f"{_NAMES.get(result.algorithm, result.algorithm)} on {problem}"


def settings(result: Result) -> str:
    """What the title leaves out, in the words of the command line."""
    variant = result.variant.removeprefix(result.algorithm).strip()
    variant = f"heuristic={variant}" if result.heuristic else variant
    return ", ".join(filter(None, [variant, *_problem(result)[1:], f"instance {result.instance}"]))


def summary(result: Result) -> str:
    """The answer, and what it took."""
    figures = [
        f"{name} {brief(value) if isinstance(value, float) else f'{value:,}'}"
        for name in _FIGURES
        if (value := getattr(result, name)) is not None and (value or name != "reopened")
    ]
    if result.value is not None and result.solution:
        figures.insert(0, f"best move {result.solution[0]}")
    return ", ".join(figures)


def _problem(result: Result) -> list[str]:
    """Its name, and its keys if it has any."""
    return re.split(r" (?=\w+=)", result.problem, maxsplit=1)
