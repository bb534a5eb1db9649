"""The three types of problem, and what the protocol means for each."""

from enum import Enum


class ProblemType(Enum):
    """Each has a description for messages, and the algorithm that it gets by default."""

    PATH = "a search for a path", "astar"
    # States are numbers. A problem's successors are its connectors, and theirs are its parts, where
    # the cost of a step is how often the part occurs. A goal is a primitive problem.
    AND_OR = "an AND/OR graph", "aostar"
    # A goal is a finished game, and an estimate is a value for MAX.
    GAME = "a game", "alphabeta"

    def __init__(self, words: str, usual_algorithm: str) -> None:
        self.words, self.usual_algorithm = words, usual_algorithm

    @property
    def has_costs(self) -> bool:
        """Whether a solution has a cost. A game has a value instead."""
        return self is not ProblemType.GAME
