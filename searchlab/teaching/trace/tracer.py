"""The textbook's table of a search, and its picture, from the events of the engine's parts.

The first steps run as Python, which is when the parts emit events. The rest runs as machine code.
"""

import contextlib
import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from searchlab.engine.compiling import kernels
from searchlab.engine.declaration import Algorithm, Variant
from searchlab.engine.nodes.and_or_graph import AndOrGraph
from searchlab.engine.nodes.best_first_walk import BestFirstWalk
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.line_of_play import LineOfPlay
from searchlab.engine.nodes.node import Node
from searchlab.engine.nodes.walk import Walk
from searchlab.engine.running import Ending, execute_watched
from searchlab.engine.runtime import events, preparation
from searchlab.engine.runtime.limits import Limits, Status
from searchlab.engine.search import Search
from searchlab.engine.task import Task
from searchlab.errors import flag, whole
from searchlab.problems.grid.problem import GridProblem
from searchlab.problems.problem import Problem
from searchlab.solving.result import Result
from searchlab.teaching.trace import table
from searchlab.teaching.trace.and_or import AndOrView
from searchlab.teaching.trace.games import GameView
from searchlab.teaching.trace.graphs import GraphView, ThreeListsView
from searchlab.teaching.trace.map_frames import MapFrames
from searchlab.teaching.trace.paths import BestFirstView, WalkView
from searchlab.teaching.trace.states import StatesView
from searchlab.teaching.trace.timeline import Timeline
from searchlab.teaching.trace.view import Context, Row, View

if TYPE_CHECKING:
    from searchlab.teaching.picture.drawing import Picture

USUAL_STEPS, MAX_STEPS = 50, 2000
TREE_STEPS, MAP_STEPS, NODES_A_STEP = 200, 500, 3  # in a picture, unless `trace` is a number
_FRAME_GROWTH = 1.05  # past its steps, a map has a frame whenever the expansions have grown by this
# So much of the time between two events is put down to the engine's running as Python. Any more is
# the user's own code, which the limit on time must still stop.
_INTERPRETER_SECONDS = 0.005
_ENDINGS = {
    Status.SOLVED: "The solution is marked.",
    Status.UNSOLVABLE: "There is no solution.",
    Status.GAVE_UP: "The search gave up. There may still be a solution.",
}


def steps_wanted(trace: object) -> int:
    """The number of rows that the key `trace` asks for."""
    if _is_flag(trace):
        return USUAL_STEPS * flag("trace", trace)
    return whole("trace (true, or a number of steps)", trace, 0, MAX_STEPS)


def _is_flag(trace: object) -> bool:
    return str(trace).lower() in ("true", "false")


class _RunAgain(BaseException):
    """Unwinds a search whose first steps have been traced, so that it can run compiled."""


class _Listener:
    """Gives every event, with its name, to one function."""

    def __init__(self, on_event: Callable[..., None]) -> None:
        self._on_event = on_event

    def __getattr__(self, event: str) -> Callable[..., None]:
        return functools.partial(self._on_event, event)


class Tracer:
    """Records the first steps, and lets the rest of the search run as usual."""

    def __init__(self, problem: Problem, trace: object) -> None:
        self.problem, self.most_rows = problem, steps_wanted(trace)
        self.rows: list[Row] = []
        self.has_more_steps = False
        self.map_frames = MapFrames(problem) if isinstance(problem, GridProblem) else None
        most = MAP_STEPS if self.map_frames else TREE_STEPS
        if self.most_rows and not _is_flag(trace):
            most = self.most_rows
        nodes = math.inf if self.map_frames else NODES_A_STEP * max(most, TREE_STEPS)
        self.timeline = Timeline(problem.show, most, nodes)

    @property
    def steps(self) -> list[Row] | None:
        """The table, if one was asked for."""
        return self.rows if self.most_rows else None

    def execute(self, algorithm: Algorithm, task: Task, variant: Variant, limits: Limits) -> Ending:
        """As `running.execute`, with the same counts and the same solution."""
        run, known = _TracedRun(self, algorithm, variant), len(task.user_functions)
        try:
            with contextlib.suppress(_RunAgain), kernels.interpreting():
                return execute_watched(algorithm, task, variant, limits, run.trace)
            del task.user_functions[known:]
            with kernels.interpreting(False), events.listening(None):
                return execute_watched(algorithm, task, variant, limits, run.repeat)
        finally:
            self.timeline.on_frame = None  # lets go of the search's parts

    def add_row(self, row: Row) -> None:
        """Keep it, if the table has room."""
        if len(self.rows) < self.most_rows:
            self.rows.append({"step": len(self.rows) + 1, **row})
        else:
            self.has_more_steps = True

    def data_frame(self, result: Result) -> Any:
        """The table, if one was asked for."""
        from searchlab.teaching.trace.data_frame import Trace

        if self.steps is None:
            return None
        frame = Trace(self.steps)
        note = table.cut_note(len(frame)) * self.has_more_steps
        frame.attrs = {"hidden": table.unused_columns(result.heuristic), "note": note}
        return frame

    def draw(self, result: Result, file: object) -> Path:
        """Write the picture."""
        return self.stepper(result).write(file)

    def stepper(self, result: Result) -> Picture:
        """The picture, which a notebook displays as a page to step through."""
        from searchlab.teaching.picture.drawing import Picture

        if not self.timeline.frames:
            self.timeline.add(None, self.problem.start, "not searched")
            text = "This is plain without a search." * (result.status == Status.UNSOLVABLE)
            self.timeline.summary(*_ending(result.status, text), {})
            if self.map_frames:
                self.map_frames.add_frame([])
        return Picture(result, self.problem, self.timeline, self.map_frames)


class _TracedRun:
    """Passes each event to the view of the part that emitted it, until there are enough steps."""

    def __init__(self, tracer: Tracer, algorithm: Algorithm, variant: Variant) -> None:
        self.tracer, self.timeline, self.map_frames = tracer, tracer.timeline, tracer.map_frames
        self.algorithm, self.variant = algorithm, variant
        self.views: dict[int, View] = {}  # by the id of the part
        self.latest: View | None = None  # the view of the last event
        self.solver: View | None = None  # that of the best solution
        self.is_tracing = True
        self.clocks = 0.0, 0.0  # the search's time and CPU time after the last event
        self.due = 0  # the expansions at a map's last frame, or at its next

    def trace(self, search: Search, run: Callable[[], Status]) -> Status:
        """Run the search as Python, and listen."""
        self.context = Context(
            self.algorithm, self.variant, search, self.timeline, self.tracer.add_row
        )
        if map_frames := self.map_frames:
            self.timeline.on_frame = lambda: map_frames.add_frame(self._stored())
        with events.listening(_Listener(self._on_event)):
            status = run()
        if self.is_tracing:
            for view in self.views.values():
                view.finish(status not in _ENDINGS)
        return self._conclude(status)

    def repeat(self, search: Search, run: Callable[[], Status]) -> Status:
        """Run it again from the start, compiled."""
        self.context.search = search
        self._schedule_frames()
        return self._conclude(run())

    def _on_event(self, event: str, *args: Any) -> None:
        search, (seconds, cpu_seconds) = self.context.search, self.clocks
        budget = search.run.budget
        allowance = _INTERPRETER_SECONDS * self.is_tracing
        seconds = max(seconds, budget.seconds - allowance)
        cpu_seconds = max(cpu_seconds, budget.cpu_seconds - allowance)
        if self.is_tracing:
            if method := getattr(self._view_for(args), event, None):
                method(*args)
            if event == "solution":
                self.solver = self.latest
            if self.timeline.is_cut and self.tracer.has_more_steps:
                self._stop_tracing()
        elif event == "asked_for_successors" and isinstance(
            view := self._view_for(args), StatesView
        ):
            view.note_cells(args[1])
        self.clocks = seconds, cpu_seconds
        preparation.clock.seconds += budget.seconds - seconds  # which turns the search's clock back
        preparation.clock.cpu_seconds += budget.cpu_seconds - cpu_seconds

    def _view_for(self, args: tuple[Any, ...]) -> View:
        context = self.context
        part = next((arg.owner for arg in args if isinstance(arg, Node)), args[0])
        if isinstance(part, SearchGraph):
            part = context.search  # one view shows both sides
        if self.latest and self.latest is not self.views.get(id(part)):
            self.latest.end_step()
        if id(part) not in self.views:
            context.parts_seen += 1
            self.views[id(part)] = _view_of(part, context)
        self.latest = self.views[id(part)]
        return self.latest

    def _stored(self) -> list[Any]:
        return [some for view in self.views.values() for some in view.stored_states()]

    def _stop_tracing(self) -> None:
        search = self.context.search
        self.is_tracing, self.due = False, search.run.expanded
        # A user's Python code may have effects, so it is never run a second time.
        if self.algorithm.is_compiled() and not search.task.interpreted:
            raise _RunAgain
        kernels.mode.interprets = False
        # An algorithm's own nodes can be seen only through its events.
        if not (
            self.map_frames and any(isinstance(view, StatesView) for view in self.views.values())
        ):
            events.stop_listening()
        search.run.check_after(1)
        self._schedule_frames()

    def _schedule_frames(self) -> None:
        if self.map_frames:
            self.context.search.run.pause_at(self._next_due(), self._add_frame)

    def _next_due(self) -> int:
        self.due = int(self.due * _FRAME_GROWTH) + 2
        return self.due

    def _add_frame(self) -> int:
        with preparation.preparing("tracing"):
            self.timeline.resume()
            title = f"{self.context.search.run.expanded:,} expanded"
            self.timeline.summary(
                title, "From here on, a frame is many steps.", self._current_lists()
            )
        return self._next_due()

    def _current_lists(self) -> dict[str, Any]:
        return {
            name: some
            for view in self.views.values()
            for name, some in view.current_lists().items()
        }

    def _conclude(self, status: Status) -> Status:
        timeline, path = self.timeline, self.context.search.run.best_path()
        timeline.resume()
        if timeline.is_cut:
            timeline.clear_tree()  # the tree is that of an earlier moment
        more = ""
        if status == Status.SOLVED and path is not None:
            more = (self.solver or self.latest or View(self.context)).mark_solution(path)
            if self.map_frames:
                self.map_frames.mark_solution(path)
        elif not timeline.frames:
            return status
        lists = None
        if not timeline.frames or (self.map_frames and timeline.is_cut):
            lists = self._current_lists()
        elif timeline.is_cut:
            lists, more = {}, f"{more} The steps after step {timeline.steps:,} are not drawn."
        timeline.summary(*_ending(status, more.strip()), lists)
        return status


def _view_of(part: Any, context: Context) -> View:
    if isinstance(part, SearchGraph):
        # A search that counts its backtracks is shown as the textbooks show backtracking.
        is_backtracking = "backtracks" in context.algorithm.counters.split()
        return ThreeListsView(context) if is_backtracking else GraphView(context)
    if isinstance(part, BestFirstWalk):
        return BestFirstView(context, part)
    if isinstance(part, Walk):
        return WalkView(context, part)
    if isinstance(part, LineOfPlay):
        return GameView(context, part)
    if isinstance(part, AndOrGraph):
        return AndOrView(context, part)
    return StatesView(context)


def _ending(status: Status, more: str = "") -> tuple[str, str]:
    words = status.replace("_", " ")
    text = _ENDINGS.get(status, f"The search stopped at its {words}.")
    return words.capitalize(), f"{text} {more}".strip()
