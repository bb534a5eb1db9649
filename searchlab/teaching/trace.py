"""The textbook's table of a search. It runs the real kernel a step at a time, and reads its arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from searchlab.algorithms.best_first import BacktrackGraph
from searchlab.algorithms.best_first_loop import BestFirst
from searchlab.algorithms.bidirectional import Bidirectional
from searchlab.algorithms.custom import Custom
from searchlab.algorithms.depth_first_loop import DEPTH_LIMIT, NO_LIMIT, VERDICTS, DepthFirst
from searchlab.engine.budget import Budget
from searchlab.engine.estimator import HOPELESS
from searchlab.engine.frontier import CLOSED, OPEN, PASSING
from searchlab.engine.jit import Array
from searchlab.engine.open_list import NONE
from searchlab.engine.peeking import next_node, open_entries
from searchlab.engine.preparation import preparing
from searchlab.engine.stepping import Stepper
from searchlab.engine.storage import Storage
from searchlab.engine.task import Search, Status, Task
from searchlab.errors import flag, whole

USUAL_STEPS, MAX_STEPS = 50, 2000
Step = dict[str, Any]
Stepped = tuple[Status | None, Step | None]


def steps_wanted(trace: object) -> int:
    if str(trace).lower() in ("true", "false"):
        return USUAL_STEPS * flag("trace", trace)
    return whole("trace (true, or a number of steps)", trace, 0, MAX_STEPS)


class Tracer:
    """Records the first steps, and lets the rest of the search run as usual."""

    def __init__(self, most: int) -> None:
        self.most = most
        self.steps: list[Step] = []

    def drive(self, budget: Budget, search: Search) -> Status:
        if isinstance(search, Custom):
            search.problem.on_expand = lambda state: self._note(
                {"node": search.task.names.show(state)}
            )
            return budget.drive(search)
        take_step = _stepper(search)
        while len(self.steps) < self.most:
            status, step = (spent, None) if (spent := budget.spent()) else take_step()
            if step:
                self._note(step)
            if status:
                return status
        if isinstance(search, DepthFirst):
            search.rules = search.rules._replace(hurries=True)
        return budget.drive(search)

    def _note(self, step: Step) -> None:
        if len(self.steps) < self.most:
            self.steps.append({"step": len(self.steps) + 1, **step})


def _stepper(search: Any) -> Callable[[], Stepped]:
    if isinstance(search, BacktrackGraph):
        return _ThreeLists(search).step
    if isinstance(search, DepthFirst):
        search.rules = search.rules._replace(hurries=False)
    kinds = {BestFirst: _best_first, DepthFirst: _depth_first, Bidirectional: _both_ends}
    step: Any = next(step for kind, step in kinds.items() if isinstance(search, kind))
    return lambda: step(search)


def _best_first(search: BestFirst) -> Stepped:
    """OPEN and CLOSED are as the step leaves them."""
    storage = search.storage
    node = next_node(storage.frontier)
    if node == NONE or storage.frontier.nodes[node]["status"] == PASSING:
        return search.advance(1), None
    step, before = _selected(storage, node), storage.frontier.tally["expanded"]
    status, tally = search.advance(1), storage.frontier.tally
    if tally["pending"] and status != Status.SOLVED:  # it only made room, or met a limit
        return status, None
    outcome = "expanded" if tally["expanded"] > before else "not expanded"
    if status == Status.SOLVED:
        outcome = "a child is the goal" if outcome == "expanded" else "goal"
    return status, step | {"outcome": outcome} | _lists(storage)


def _both_ends(search: Bidirectional) -> Stepped:
    """The lists are those of the side that moved."""
    heads = [next_node(side.frontier) for side in search.sides]
    if NONE in heads:
        return search.advance(1), None
    steps = [_selected(side, node) for side, node in zip(search.sides, heads, strict=True)]
    status, moved = search.advance(1), int(search.meeting["side"])
    if search.sides[moved].frontier.tally["pending"]:
        return status, None
    best = {"best_meeting": float(search.meeting["cost"]) / search.task.unit}
    return status, {"side": ("forward", "backward")[moved]} | steps[moved] | best | _lists(
        search.sides[moved]
    )


def _depth_first(search: DepthFirst) -> Stepped:
    task, rules, tally = search.task, search.rules, search.tally
    limit = float(tally["limit"]), int(tally["iterations"])
    status, row = search.advance(1), int(tally["row"])
    if tally["pending"] or not row:
        return status, None
    with preparing("tracing"):
        states, frames, choices, _ = search.stack
        g, h = float(frames[row]["g"]), float(frames[row]["h"])
        step = {
            "node": _shown(task, states[row]),
            "depth": row - 1,
            "g": g / task.unit,
            "h": _cost(task, h),
        }
        if rules.cut != NO_LIMIT:
            step["f"] = _cost(task, g + rules.per_h / rules.per_g * h)
            bound = limit[0] if limit[1] == tally["iterations"] else float(tally["limit"])
            step["limit"] = bound if rules.cut == DEPTH_LIMIT else _cost(task, bound / rules.per_g)
        waiting = []
        for level in range(row, 0, -1):
            if len(untried := choices["move"][frames[level]["next"] : frames[level]["end"]]):
                children, moves, _ = Stepper(task).successors(states[level])
                waiting += [_shown(task, children[moves == move][0]) for move in untried]
        path = [_shown(task, state) for state in states[row:0:-1]]
    return status, step | {"outcome": VERDICTS[tally["verdict"]], "path": path, "open": waiting}


class _ThreeLists:
    """The lists are as they stand when the state becomes current, the latest entry first."""

    def __init__(self, search: BacktrackGraph) -> None:
        self.search = search
        self.path: list[int] = []
        self.dead: list[int] = []

    def step(self) -> Stepped:
        frontier, task = self.search.storage.frontier, self.search.task
        node = next_node(frontier)
        if node == NONE or self.path[:1] == [node]:
            return self.search.advance(1), None
        with preparing("tracing"):
            path = [node]
            while parent := int(frontier.nodes[path[-1]]["parent"]):
                path.append(parent)
            self.dead, self.path = (
                [n for n in reversed(self.path) if n not in path] + self.dead,
                path,
            )
            waiting = np.flatnonzero(
                frontier.nodes["status"][: self.search.storage.size] == OPEN
            ).tolist()
            lists = {"PS": path, "NPS": sorted({*waiting, *path}, reverse=True), "NSS": self.dead}
            step: Step = {
                name: [_shown(task, frontier.states[n]) for n in nodes]
                for name, nodes in lists.items()
            }
        return self.search.advance(1), {"node": step["PS"][0], **step}


def _selected(storage: Storage, node: int) -> Step:
    (states, nodes, _, _, tally), task = storage.frontier, storage.task
    with preparing("tracing"):
        return {
            "node": _shown(task, states[node]),
            "depth": int(nodes[node]["depth"]),
            "g": float(nodes[node]["g"]) / task.unit,
            "h": _cost(task, task.estimates(states[node : node + 1])[0]),
            "f": _priority(storage, tally["f"], tally["tie"]),
        }


def _lists(storage: Storage) -> Step:
    """OPEN in the order in which it would be selected, and CLOSED with the newest node first."""
    (states, nodes, _, _, _), task = storage.frontier, storage.task
    with preparing("tracing"):
        entries = open_entries(storage.frontier)
        closed = np.flatnonzero(np.isin(nodes["status"][: storage.size], (CLOSED, PASSING)))[::-1]
        return {
            "open": [_shown(task, states[n]) for n, _, _ in entries],
            "open_f": [_priority(storage, f, tie) for _, f, tie in entries],
            "closed": [_shown(task, states[n]) for n in closed],
        }


def _priority(storage: Storage, f: float, tie: float) -> float | None:
    """In the problem's units. None where OPEN is a plain queue or stack."""
    order = storage.policy.order
    if not (order.function or order.per_g or order.per_h):
        return None
    value = float(tie if order.layered else f) / (order.per_g or 1)
    return value if order.unscaled else _cost(storage.task, value)


def _cost(task: Task, value: float) -> float:
    return float(value) / task.unit if value < HOPELESS else np.inf


def _shown(task: Task, state: Array) -> str:
    return task.names.show(task.names.decode(state))
