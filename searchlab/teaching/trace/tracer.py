"""The textbook's table of a search, and its picture. It runs the real kernel a step at a time."""

import math
from pathlib import Path
from typing import Any

from searchlab.algorithms.and_or import AoStar
from searchlab.algorithms.best_first import BacktrackGraph
from searchlab.algorithms.best_first_loop import BestFirst
from searchlab.algorithms.bidirectional import Bidirectional
from searchlab.algorithms.custom import Custom
from searchlab.algorithms.declaration import Variant
from searchlab.algorithms.depth_first_loop import DepthFirst
from searchlab.algorithms.games import GameSearch
from searchlab.engine.budget import Budget
from searchlab.engine.preparation import preparing
from searchlab.engine.task import Search, Status
from searchlab.errors import flag, whole
from searchlab.problems.grid.problem import GridProblem
from searchlab.problems.problem import Problem
from searchlab.solving.result import Result
from searchlab.teaching.trace.and_or import AndOrWatcher
from searchlab.teaching.trace.film import Film
from searchlab.teaching.trace.frontiers import BestFirstWatcher, BothEndsWatcher, ThreeListsWatcher
from searchlab.teaching.trace.games import GameWatcher
from searchlab.teaching.trace.paths import CustomWatcher, DepthFirstWatcher
from searchlab.teaching.trace.story import Story
from searchlab.teaching.trace.watcher import Row, Watcher

USUAL_STEPS, MAX_STEPS = 50, 2000
TREE_STEPS, MAP_STEPS, NODES_A_STEP = 200, 500, 3  # in a picture, unless `trace` is a number
_STRIDE = 1.05  # past its steps, a map has a frame whenever the expansions have grown by this
_WATCHERS: dict[type[Search], type[Watcher]] = {  # a subclass comes before its base
    BacktrackGraph: ThreeListsWatcher,
    BestFirst: BestFirstWatcher,
    Bidirectional: BothEndsWatcher,
    DepthFirst: DepthFirstWatcher,
    AoStar: AndOrWatcher,
    GameSearch: GameWatcher,
    Custom: CustomWatcher,
}
_ENDINGS = {
    Status.SOLVED: "The solution is marked.",
    Status.UNSOLVABLE: "There is no solution.",
    Status.GAVE_UP: "The search gave up. There may still be a solution.",
}


def steps_wanted(trace: object) -> int:
    if _is_flag(trace):
        return USUAL_STEPS * flag("trace", trace)
    return whole("trace (true, or a number of steps)", trace, 0, MAX_STEPS)


def _is_flag(trace: object) -> bool:
    return str(trace).lower() in ("true", "false")


class Tracer:
    """Records the first steps, and lets the rest of the search run as usual."""

    def __init__(self, problem: Problem, variant: Variant, trace: object) -> None:
        self.problem, self.variant, self.most_rows = problem, variant, steps_wanted(trace)
        self._rows: list[Row] = []
        self.has_more_steps = False
        self.film = Film(problem) if isinstance(problem, GridProblem) else None
        most = MAP_STEPS if self.film else TREE_STEPS
        if self.most_rows and not _is_flag(trace):
            most = self.most_rows
        nodes = math.inf if self.film else NODES_A_STEP * max(most, TREE_STEPS)
        self.story = Story(problem.show, most, nodes)
        self._due = most  # the expansions at a map's last frame, or at its next

    @property
    def steps(self) -> list[Row] | None:
        return self._rows if self.most_rows else None

    def drive(self, budget: Budget, search: Search) -> Status:
        kind = next(watcher for kind, watcher in _WATCHERS.items() if isinstance(search, kind))
        watcher, story = kind(search, self.variant, self.story), self.story
        if film := self.film:
            story.on_frame = lambda: film.shoot(watcher.held())
        try:
            with preparing("tracing"):
                watcher.begin()
            status = self._follow(budget, watcher)
        except MemoryError:
            status = Status.MEMORY_LIMIT
        with preparing("tracing"):
            self._conclude(watcher, status)
        story.on_frame = None  # lets go of the search's arrays
        return status

    def draw(self, result: Result, file: object) -> Path:
        from searchlab.teaching.picture.drawing import write_picture

        if not self.story.frames:
            self.story.add(None, self.problem.start, "not searched")
            text = "This is plain without a search." * (result.status == Status.UNSOLVABLE)
            self.story.summary(*_ending(result.status, text), {})
            if self.film:
                self.film.shoot([])
        return write_picture(file, result, self.problem, self.story, self.film)

    @property
    def _wants_steps(self) -> bool:
        return not self.story.is_cut or len(self._rows) < self.most_rows

    def _follow(self, budget: Budget, watcher: Watcher) -> Status:
        if isinstance(watcher, CustomWatcher):
            watcher.search.problem.on_expand = lambda state: self._called_back(watcher, state)
        while self._wants_steps:
            status, row = (spent, None) if (spent := budget.spent()) else watcher.step()
            self._note(row)
            if status:
                return status
        self.has_more_steps = True
        watcher.hurry()
        limit = budget.max_expanded
        while self.film and self._next_due() < limit:
            budget.max_expanded = self._due
            status, budget.max_expanded = budget.drive(watcher.search), limit
            if status != Status.NODE_LIMIT:
                return status
            self._glance(watcher)
        return budget.drive(watcher.search)

    def _called_back(self, watcher: CustomWatcher, state: Any) -> None:
        self.has_more_steps |= not self._wants_steps
        if self.film or self._wants_steps:
            with preparing("tracing"):
                if self.film:
                    watcher.note_cell(state)
                if self._wants_steps:
                    self._note(watcher.tell(state))
                elif watcher.search.problem.expanded > self._due:
                    self._glance(watcher)
                    self._next_due()

    def _note(self, row: Row | None) -> None:
        if row and len(self._rows) < self.most_rows:
            self._rows.append({"step": len(self._rows) + 1, **row})
        elif row:
            self.has_more_steps = True

    def _next_due(self) -> int:
        self._due = int(self._due * _STRIDE) + 2
        return self._due

    def _glance(self, watcher: Watcher) -> None:
        with preparing("tracing"):
            self.story.resume()
            title = f"{watcher.search.counters()['expanded']:,} expanded"
            self.story.summary(title, "From here on, a frame is many steps.", watcher.glance())

    def _conclude(self, watcher: Watcher, status: Status) -> None:
        self.story.resume()
        if status == Status.SOLVED:
            watcher.mark_solution()
            if self.film:
                self.film.mark_solution(watcher.search.path())
        lists = watcher.glance() if self.film and self.story.is_cut else None
        self.story.summary(*_ending(status), lists)


def _ending(status: Status, more: str = "") -> tuple[str, str]:
    words = status.replace("_", " ")
    text = _ENDINGS.get(status, f"The search stopped at its {words}.")
    return words.capitalize(), f"{text} {more}".strip()
