"""Landmarks and the triangle inequality (Goldberg and Harrelson 2005), for graphs and grids."""

from collections.abc import Callable
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array, Floats, Words
from searchlab.engine.estimator import Term
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.preparation import preparing, report
from searchlab.problems.distances import distances_by_state
from searchlab.problems.heuristics import task_for
from searchlab.problems.problem import Heuristic, Problem

COUNT = 8


class Landmarks(Term):
    """The largest lower bound that any landmark gives."""

    table: Floats  # by state: the distance to each landmark, then minus the distance from each
    goal_row: Floats

    def evaluate(self, state: Words, values: Words) -> float:
        row, h = self.table.part(2 * COUNT * state[0], 2 * COUNT), 0.0
        for column in range(2 * COUNT):
            difference = row[column] - self.goal_row[column]
            if difference > h:  # not if it is NaN, as when neither state connects with the landmark
                h = difference
        return h


def landmark_table(problem: Problem, first: int) -> Array:
    """Each landmark is the state farthest from those before it, among those that `first` reaches."""
    outward, inward = task_for(problem), task_for(problem.reversed())

    def distances(task: Any, state: int) -> Array:
        task.start = np.array([state], np.int64)
        return distances_by_state(task)

    with preparing("choosing landmarks"):
        table, nearest = np.empty((problem.state_count, 2 * COUNT)), distances(outward, first)
        for n in range(COUNT):
            landmark = int(np.argmax(np.where(nearest < np.inf, nearest, -1)))
            away = distances(outward, landmark)
            table[:, n], table[:, COUNT + n] = distances(inward, landmark), -away
            nearest = np.minimum(nearest, away)
            report((n + 1) / COUNT)
    return table


def heuristic(table_of: Callable[[Any], Array]) -> Heuristic:
    """The landmark heuristic, for a domain whose `table_of(problem)` gives a `landmark_table`."""

    def term(problem: Problem) -> Landmarks:
        table = table_of(problem)
        return Landmarks(table=table, goal_row=table[problem.encode(problem.goal)[0]])

    summary = f"the triangle inequality over {COUNT} far-apart states"
    return Heuristic(summary, Properties.CONSISTENT, term=term)


def backward(table: Array) -> Array:
    """The table for the reversed arcs."""
    return -table
