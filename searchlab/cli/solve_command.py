"""`searchlab solve`"""

import dataclasses
import json
import math
import time
import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from searchlab.api import Setup, solve_one
from searchlab.cli import FAILED
from searchlab.cli.printing import (
    complain,
    console,
    figure,
    keeping_stdout_for,
    print_yaml,
    say,
)
from searchlab.cli.progress import Display, showing_setup
from searchlab.cli.unused import FOR_SWEEPS, note_unused
from searchlab.errors import ImpossibleResultWarning, InputError, StorageError
from searchlab.rows import encoding, identity, impossible, measures, schema
from searchlab.solving.result import Result
from searchlab.sweep.config import compose
from searchlab.sweep.planning.plan import Plan
from searchlab.sweep.planning.planner import make_plan
from searchlab.teaching.picture import destination
from searchlab.teaching.trace import table
from searchlab.usercode import generators
from searchlab.wording import for_json

_FIGURES = (
    "meeting value cost length optimal_cost published_cost suboptimality bound lower_bound h_start "
    "expanded generated leaves reopened backtracks iterations peak_open peak_stored penetrance ebf seconds"
)
_SOLUTION_WIDTH = 2000


def main(arguments: Namespace) -> int:
    """Run one search and print its result. Returns the exit status."""
    config = compose(arguments.overrides)
    if arguments.cfg:
        print_yaml(config.shown(arguments.resolve))
        return 0
    with keeping_stdout_for(arguments.json):
        plan = dataclasses.replace(make_plan(config), repeats=1)
        if len(plan.parts) > 1 or len(plan.parts[0].entries) > 1:
            raise InputError(
                "solve is one search, and these overrides give several; `searchlab run` sweeps"
            )
        picture = plan.settings["picture"]
        file = None if picture is None else destination.checked(picture)
        if arguments.plan and plan.settings["problem"]["kind"] != "pddl":
            raise InputError("--plan is for planning tasks; --json gives any solution")
        for note in plan.notes:
            complain(note)
        note_unused("solve", config, FOR_SWEEPS)
        if arguments.dry_run:
            Display(details=True).planned(plan, plan.size, 0)
            return 0
        for reading in plan.parts[0].instances.readings:
            say(reading)
        row, result = _solve(plan, file)
    steps = result.steps if result else None
    if arguments.json:
        trace = {} if steps is None else {"trace": steps}
        parsed = {name: json.loads(row[name] or "null") for name in encoding.JSON_COLUMNS}
        print(json.dumps(for_json(row | parsed | trace)))
    else:
        if result:
            _print_steps(result)
        _print_row(row)
        if file:
            say(f"  {'picture':15} {file if result else 'not drawn'}")
    if arguments.plan and result and result.solution is not None:
        result.write_plan(arguments.plan)
    elif arguments.plan:
        complain(f"There is no plan, so {arguments.plan} was not written.")
    if impossibility := impossible.in_row(row):
        complain(f"error: {impossibility}")
    return FAILED if impossibility or row["status"] == "error" else 0


def _solve(plan: Plan, picture: Path | None) -> tuple[dict[str, Any], Result | None]:
    instances, (entry,) = plan.parts[0].instances, plan.parts[0].entries
    index = instances.only(plan.settings["instances"])
    try:
        # `main` reports an impossible result as an error.
        with showing_setup(), warnings.catch_warnings():
            warnings.simplefilter("ignore", ImpossibleResultWarning)
            problem, variant = instances.problem(index), entry.variant
            proof = plan.reference_seconds, plan.parts[0].reference_heuristic
            setup = Setup(instances, index, problem, variant, entry.limits, *proof)
            with generators.for_run(variant.seed):
                result = solve_one(setup, plan.settings["trace"], picture)
                return result.row(), result
    except InputError, StorageError:
        raise
    except (Exception, SystemExit) as error:
        row = identity.columns(instances, index, entry.variant, entry.limits)
        row |= measures.finished(measures.failure(error), None, time.time())
        return dict.fromkeys(schema.COLUMNS) | row, None


def _print_row(row: dict[str, Any]) -> None:
    title = f"{row['variant']} on {row['problem']}, instance {row['instance']}: {row['status']}"
    say(title, "bold")
    if row["status"] != "solved" and row["solution"] is not None:
        say("  The search did not finish. This is the best solution that it had found.")
    if row["error"]:
        complain(row["error"])
    if (solution := row["solution"]) is not None:
        cut = " … (--json has it all)" if len(solution) > _SOLUTION_WIDTH else ""
        say(f"  {'solution':15} {solution[:_SOLUTION_WIDTH]}{cut}")
    for name in _FIGURES.split():
        if row[name] is not None:
            digits = 3 if name == "seconds" else 10 if name.endswith(("cost", "_bound")) else 5
            say(f"  {name:15} {figure(row[name], digits)}")
    if len(found := encoding.incumbents_of(row)) > 1:
        costs = [figure(each["cost"], 10) for each in found]
        shown = costs if len(costs) <= 10 else [*costs[:5], "…", *costs[-4:]]
        say(f"  {'incumbents':15} {' → '.join(shown)}")
    for name, value in encoding.metrics_of(row["metrics"]).items():
        label = f"metrics.{name}" if name in row else name
        say(f"  {label:15} {figure(value)}")


def _print_steps(result: Result) -> None:
    if not result.steps:
        return
    out = console()
    columns = table.columns_of(result.steps, figure, table.unused_columns(result.heuristic))
    for line in table.as_lines(columns, out.width if out.is_terminal else math.inf):
        print(line)
    if result.trace_is_cut:
        say(table.cut_note(len(result.steps)))
    say()
