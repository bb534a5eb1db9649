"""Runs an algorithm on a task, within limits, and gathers what it measured."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

from searchlab.engine.compiling.kernels import interpreting, is_not_worth_compiling
from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import Algorithm, Variant
from searchlab.engine.runtime import events
from searchlab.engine.runtime.limits import Budget, LimitReached, Limits, Status
from searchlab.engine.runtime.run import Run, poll
from searchlab.engine.search import Search
from searchlab.engine.task import Task

Ending = tuple[dict[str, Any], Array | None]  # the columns, and the best path
Execution = Callable[[Algorithm, Task, Variant, Limits], Ending]
_INTERPRETED_EXPANSIONS = 200
_MOST_INTERPRETED_CELLS = 10_000  # one expansion of jump point search may scan a whole map


def execute(algorithm: Algorithm, task: Task, variant: Variant, limits: Limits) -> Ending:
    """Run the search as machine code, with no events."""
    with interpreting(False), events.listening(None):
        return execute_watched(algorithm, task, variant, limits, lambda search, run: run())


def execute_untimed(algorithm: Algorithm, task: Task, variant: Variant, limits: Limits) -> Ending:
    """As `execute`, where the time is not reported. A tiny search runs as Python, without compiling."""
    most = _INTERPRETED_EXPANSIONS
    may_be_tiny = not algorithm.jumps or task.state_count <= _MOST_INTERPRETED_CELLS
    may_be_tiny &= limits.expanded is None
    if may_be_tiny and is_not_worth_compiling(algorithm.compiled, 2 * most * task.space.step_work):
        brief = dataclasses.replace(limits, expanded=most)
        with interpreting(), events.listening(None):
            ending = execute_watched(algorithm, task, variant, brief, lambda search, run: run())
        if ending[0]["status"] != Status.NODE_LIMIT:
            return ending
    return execute(algorithm, task, variant, limits)


def execute_watched(
    algorithm: Algorithm,
    task: Task,
    variant: Variant,
    limits: Limits,
    watch: Callable[[Search, Callable[[], Status]], Status],
) -> Ending:
    """Run the search under `watch`, which is given the search and a function that runs it.

    The search's nodes can be read until `watch` returns.
    """
    budget = Budget(limits, task.interpreted or not algorithm.is_compiled())
    columns: dict[str, Any] = {}
    with Run(task, budget, variant.seed or 0) as run:
        search = Search.on(task, run, algorithm.graph_options(task, variant))

        def run_to_the_end() -> Status:
            columns.update(_ending(algorithm, search, variant))
            columns["seconds"], columns["cpu_seconds"] = budget.seconds, budget.cpu_seconds
            return Status(columns["status"])

        watch(search, run_to_the_end)
        path = run.best_path()
        if run.metrics.slots:
            columns["metrics"] = run.metrics.by_name()
    for name in ("expanded", "generated", *algorithm.counters.split()):
        columns[name] = getattr(run, name)
    if "expanded_until_last_jump" in columns:
        columns["highest_f"] = run.highest_f / run.f_scale
    # The one solution of a solved run is in the other columns already.
    shown_elsewhere = 1 if columns["status"] == Status.SOLVED else 0
    has_lower_bound = not math.isnan(run.lower_bound)
    if len(run.incumbents) > shown_elsewhere or has_lower_bound:
        columns["incumbents"] = run.incumbents
    if has_lower_bound:
        columns["lower_bound"] = run.lower_bound
    return columns | run.more_columns | {"memory_bytes": budget.peak_bytes}, path


def _ending(algorithm: Algorithm, search: Search, variant: Variant) -> dict[str, Any]:
    run = search.run
    try:
        poll()
        algorithm.run(search, variant)
    except LimitReached as limit:
        return {"status": limit.status}
    except MemoryError as error:
        return run.budget.out_of_memory(error)
    if run.incumbents:
        return {"status": Status.SOLVED}
    return {"status": Status.GAVE_UP if run.dropped else Status.UNSOLVABLE}
