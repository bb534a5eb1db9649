"""The states on which heuristics are audited, and what is known of their distances to a goal."""

import dataclasses
import random
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csgraph, csr_array

from searchlab.engine.compiling.structs import Array
from searchlab.engine.runtime.limits import Budget
from searchlab.engine.task import Task
from searchlab.problems.heuristics import task_for
from searchlab.problems.problem import Problem
from searchlab.teaching.audit import exploring
from searchlab.teaching.audit.exploring import Guide, Subgraph

_SAMPLE = 100_000  # states, where the limit on them allows it


@dataclass
class Region:
    """Its rows begin with the goals and go outward. Costs are in the engine's units."""

    states: Array
    arcs: Array
    goals: int
    distances: Array  # the cost of a known path, so never below h*; infinite if none is known
    exact: Array  # whether that is h*
    next_on_path: Array  # the next row on that path; negative if there is none
    exhaustive: bool

    def __len__(self) -> int:
        return len(self.distances)

    def nearest(self, count: int) -> Self:
        """The `count` states nearest to a goal. Their paths may still pass through the others."""
        arcs = self.arcs[(self.arcs["tail"] < count) & (self.arcs["head"] < count)]
        return dataclasses.replace(
            self,
            arcs=arcs,
            goals=min(self.goals, count),
            distances=self.distances[:count],
            exact=self.exact[:count],
            exhaustive=False,
        )

    def path_from(self, row: int) -> list[int]:
        """The rows on the cheapest known path from this one to a goal."""
        path = [row]
        while self.next_on_path[path[-1]] >= 0:
            path.append(int(self.next_on_path[path[-1]]))
        return path


def scope(problem: Problem) -> str:
    """Which states make up its space."""
    if problem.state_count:
        return "on the map" if problem.kind == "grid" else "in the graph"
    return "that the start reaches" if _only_forward(problem) else "that can reach the goal"


def explore(
    problem: Problem,
    guides: list[Guide],
    optima: dict[Any, int],
    most: int,
    seed: int,
    budget: Budget,
) -> Region:
    """The whole space if it has at most `most` states, else a sample.

    `guides` help to find a goal of a user's problem. `optima` are proved distances of some states.
    """
    fits, sample = (problem.space_size() or 0) <= most, max(min(most, _SAMPLE), most // 10)
    task = task_for(problem)
    if fits and problem.state_count:
        return _measured(task, exploring.every_state(problem), True)
    forward = _only_forward(problem)
    outward = task if forward else task_for(problem.reversed())
    near = exploring.around(outward, most if fits else sample, budget)
    if near.listed.all() and not problem.state_count:
        return _measured(task, near if forward else near.reversed(), True)
    if forward:
        subgraph = _with_goals(task, near, guides, sample // 2, budget)
        return _measured(task, subgraph, False)

    guide = task_for(problem, problem.usual_heuristic)
    far = exploring.walks(outward, guide, sample // 2, random.Random(seed), budget)
    solved = [problem.encode(state) for state in optima]
    far += [Subgraph(state[None], near.arcs[:0], np.zeros(1, np.bool_)) for state in solved]
    subgraph = exploring.joined([near, *far]).reversed()
    # What was listed were the arcs into a state, not those out of it.
    subgraph = subgraph._replace(listed=np.zeros_like(subgraph.listed), radius=near.radius)
    return _measured(task, subgraph, False, list(zip(solved, optima.values(), strict=True)))


def _only_forward(problem: Problem) -> bool:
    return bool(problem.irreversible or problem.interpreted)


def _with_goals(
    task: Task, near: Subgraph, guides: list[Guide], most: int, budget: Budget
) -> Subgraph:
    """Adds ways to a goal, and the states around one: only there can h be seen to overestimate."""
    if not task.interpreted:
        return exploring.joined([near, exploring.depth_first_search(task, 10 * most, budget)])
    found = [
        subgraph for guide in guides for subgraph in exploring.greedy_search(guide, most, budget)
    ]
    subgraph = exploring.joined([near, *found])
    for goal in subgraph.states[exploring.goals_among(task, subgraph.states)[:1]]:
        beyond = exploring.around(dataclasses.replace(task, start=goal), most, budget)
        subgraph = exploring.joined([subgraph, beyond])
    return subgraph


def _measured(
    task: Task, subgraph: Subgraph, exhaustive: bool, optima: list[tuple[Array, int]] | None = None
) -> Region:
    """Finds the distances to a goal. `subgraph.radius` must be measured from the goal."""
    states, arcs, size = subgraph.states, subgraph.arcs, len(subgraph.states)
    backward = csr_array((arcs["cost"], (arcs["head"], arcs["tail"])), (size, size))
    goals = exploring.goals_among(task, states)
    distances, next_on_path = _towards(backward, goals)
    exact = np.ones(size, np.bool_)
    if not exhaustive:
        # A cheaper path would have to leave the sample, by a state whose arcs are not all in it.
        ways_out, _ = _towards(backward, np.flatnonzero(~subgraph.listed))
        exact = distances <= np.maximum(ways_out, subgraph.radius)
    for state, optimum in optima or ():
        (row,) = np.flatnonzero((states == state).all(axis=1))
        exact[row] = True
        if optimum < distances[row]:
            distances[row], next_on_path[row] = optimum, -1

    is_goal = np.isin(np.arange(size), goals)
    order = np.lexsort((*states.T, distances, ~is_goal))
    rank = np.empty(size, np.int32)
    rank[order] = np.arange(size)
    arcs["tail"], arcs["head"] = rank[arcs["tail"]], rank[arcs["head"]]
    next_on_path = np.where(next_on_path < 0, -1, rank[np.maximum(next_on_path, 0)])[order]
    return Region(
        states[order], arcs, len(goals), distances[order], exact[order], next_on_path, exhaustive
    )


def _towards(backward: Any, rows: Array) -> tuple[Array, Array]:
    """Each state's distance to the nearest of `rows`, and the next state on the way."""
    if not len(rows):
        return np.full(backward.shape[0], np.inf), np.full(backward.shape[0], -1)
    return csgraph.dijkstra(backward, indices=rows, min_only=True, return_predecessors=True)[:2]
