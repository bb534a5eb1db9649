"""Gathers states and the real arcs between them, for an audit: by search, by walks or by number."""

import dataclasses
import random
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import NamedTuple

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.evaluation import Evaluation
from searchlab.engine.nodes.distances import ARC, DistanceTable
from searchlab.engine.nodes.graph import IF_CHEAPER, NEVER
from searchlab.engine.nodes.index import DirectIndex
from searchlab.engine.nodes.table import CLOSED, REPLACED
from searchlab.engine.runtime.limits import Budget, LimitReached, Limits
from searchlab.engine.runtime.stepping import Stepper
from searchlab.engine.search import Search
from searchlab.engine.space import NO_STATE
from searchlab.engine.task import Task
from searchlab.problems.distances import CHEAPEST_FIRST, gather, gathering
from searchlab.problems.grid.problem import GridProblem
from searchlab.problems.heuristics import task_for
from searchlab.problems.problem import Problem
from searchlab.teaching.audit.watchdog import Watchdog

_WALK_LENGTHS = (32, 64, 128, 512)


class Guide(NamedTuple):
    """A heuristic that helps to find a goal, although it may be faulty."""

    task: Task
    watchdog: Watchdog

    @contextmanager
    def ignoring_failure(self) -> Iterator[None]:
        """If it raises or does not return, the block just ends."""
        with suppress(Exception, SystemExit), self.watchdog.calling():
            yield


class Subgraph(NamedTuple):
    """A part of a space. An arc's ends are rows of `states`."""

    states: Array
    arcs: Array
    listed: Array  # by state: whether all its arcs are here
    radius: float = 0.0  # from `around`: every state that is nearer the start is listed

    def reversed(self) -> Subgraph:
        """With its arcs the other way round."""
        return self._replace(arcs=arcs_of(self.arcs["head"], self.arcs["tail"], self.arcs["cost"]))


def arcs_of(tails: Array, heads: Array, costs: Array) -> Array:
    """An array of arcs, from its three columns."""
    arcs = np.empty(len(tails), ARC)
    arcs["tail"], arcs["head"], arcs["cost"] = tails, heads, costs
    return arcs


def around(task: Task, most: int, budget: Budget) -> Subgraph:
    """The states nearest the start: all that it reaches, if they are no more than `most`."""
    return _searched(task, (CHEAPEST_FIRST, IF_CHEAPER, most, False), budget)


def greedy_search(guide: Guide, most: int, budget: Budget) -> list[Subgraph]:
    """What greedy search meets on its way to a goal.

    A heuristic that fails here will fail again when it is audited, since that state is kept.
    """
    task, estimates = guide.task, None
    with guide.ignoring_failure():
        estimates = task.estimates(task.start[None])
    if estimates is None:
        return []
    return [
        _searched(
            task, (Evaluation.greedy("fifo"), NEVER, most, True), budget, guide.ignoring_failure()
        )
    ]


def depth_first_search(task: Task, most: int, budget: Budget) -> Subgraph:
    """What a depth-first search meets. It goes on past goals."""
    return _searched(task, (Evaluation.greedy("lifo"), NEVER, most, False), budget)


def every_state(problem: Problem) -> Subgraph:
    """All of a graph or a map, whatever connects with what."""
    states = np.arange(problem.state_count)[:, None]
    if isinstance(problem, GridProblem):
        rows, columns = np.nonzero(problem.terrain.cells)
        states = problem.encode((columns, rows)).T  # type: ignore[arg-type]
    slots = np.zeros(problem.state_count, np.uint32)
    slots[states[:, 0]] = rows = np.arange(1, len(states) + 1)
    table = _table(task_for(problem), slots, np.insert(states, 0, NO_STATE, axis=0))
    arcs = table.arcs(rows)
    arcs["tail"] -= 1
    arcs["head"] -= 1
    return Subgraph(states, arcs, np.ones(len(states), np.bool_))


def walks(task: Task, guide: Task, most: int, rng: random.Random, budget: Budget) -> list[Subgraph]:
    """Random walks from the start, with the arcs out of each state on them, about `most` in all.

    Every second walk moves to the child with the highest estimate by `guide`. Such a walk gets far
    in few steps, so its cost is a tight upper bound on the distance.
    """
    stepper, subgraphs = Stepper(task), list[Subgraph]()
    while most > 0 and not budget.spent():
        states, tails, costs = [task.start[None]], [], []
        state, before, row, size = task.start, task.start, 0, 1
        for _ in range(rng.choice(_WALK_LENGTHS)):
            children, _, step_costs = stepper.successors(state)
            if not len(children) or size > most:
                break
            scores = (
                guide.estimates(children) - step_costs if len(subgraphs) % 2 else 0 * step_costs
            )
            scores[(children == before).all(axis=1)] = -np.inf
            chosen = rng.choice(np.flatnonzero(scores == scores.max()))
            states.append(children)
            tails += [row] * len(children)
            costs += step_costs.tolist()
            state, before, row, size = children[chosen], state, size + chosen, size + len(children)
        if size == 1:
            break
        arcs = arcs_of(np.array(tails), np.arange(1, size), np.array(costs))
        subgraphs.append(Subgraph(np.concatenate(states), arcs, np.zeros(size, np.bool_)))
        most -= size
    return subgraphs


def joined(subgraphs: list[Subgraph]) -> Subgraph:
    """Their union, with each state and each arc once."""
    states = np.concatenate([subgraph.states for subgraph in subgraphs])
    whole_rows = states.view(f"V{states[0].nbytes}" if states.shape[1] > 1 else np.int64)
    _, firsts, rows = np.unique(whole_rows[:, 0], return_index=True, return_inverse=True)
    offsets = np.cumsum([0, *(len(subgraph.states) for subgraph in subgraphs[:-1])])
    arcs = np.concatenate([subgraph.arcs for subgraph in subgraphs])
    shifts = np.repeat(offsets, [len(subgraph.arcs) for subgraph in subgraphs])
    tails, heads = rows[arcs["tail"] + shifts], rows[arcs["head"] + shifts]
    _, kept = np.unique(tails * len(firsts) + heads, return_index=True)
    listed = np.zeros(len(firsts), np.bool_)
    listed[rows[np.concatenate([subgraph.listed for subgraph in subgraphs])]] = True
    return Subgraph(states[firsts], arcs_of(tails, heads, arcs["cost"])[kept], listed)


def goals_among(task: Task, states: Array) -> Array:
    """The rows of `states` that are goals."""
    padded = np.insert(states, 0, NO_STATE, axis=0)
    return _table(task, np.zeros(0, np.uint32), padded).goal_rows() - 1


def _table(task: Task, slots: Array, states: Array) -> DistanceTable:
    states = np.ascontiguousarray(states)
    return DistanceTable(task.space, DirectIndex(slots=slots), states, np.zeros(len(states)))


def _searched(
    task: Task,
    arguments: tuple[Evaluation, int, int, bool],
    budget: Budget,
    guard: AbstractContextManager[None] | None = None,
) -> Subgraph:
    """`arguments` are for `gather`. At the end of `budget`, what was found by then is used."""
    task, unlimited = dataclasses.replace(task, forget=None), Budget(Limits(), task.interpreted)
    unlimited.spent = budget.spent  # type: ignore[method-assign]
    with gathering(task, unlimited) as search:
        with guard or nullcontext(), suppress(LimitReached):
            gather(search, *arguments)
        return _subgraph_of(search)


def _subgraph_of(search: Search) -> Subgraph:
    task, statuses = search.task, search.statuses.array
    states = search.states.array.reshape(len(statuses), -1)
    expanded = np.flatnonzero(statuses[: search.size] == CLOSED)
    if task.interpreted:  # a dead end of the user's may have successors, but no search asks
        is_dead_end = Stepper(task).is_dead_end
        expanded = expanded[[not is_dead_end(states[node]) for node in expanded]]
    arcs = DistanceTable(task.space, search.index, states, np.zeros(0)).arcs(expanded)
    # If the heuristic failed at a child, the search has stored that child but not yet counted it.
    statuses = statuses[: max(search.size, arcs["head"].max(initial=0) + 1)]
    is_kept, listed = statuses != REPLACED, statuses == CLOSED
    costs = (search.depths if search.has_unit_steps else search.costs).array[: len(statuses)]
    radius = float(costs[is_kept & ~listed].astype(float).min(initial=np.inf))
    listed[arcs["tail"][arcs["head"] == 0]] = False
    arcs, rows = arcs[arcs["head"] != 0], np.cumsum(is_kept, dtype=np.int32) - 1
    arcs["tail"], arcs["head"] = rows[arcs["tail"]], rows[arcs["head"]]
    return Subgraph(states[: len(statuses)][is_kept], arcs, listed[is_kept], radius)
