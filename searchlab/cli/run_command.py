"""`searchlab run`"""

import shlex
from argparse import Namespace

from searchlab.cli import FAILED, INTERRUPTED
from searchlab.cli.printing import complain, print_yaml, say
from searchlab.cli.progress import Display
from searchlab.rows.folder import refuse_credentials
from searchlab.sweep.config import Config, compose
from searchlab.sweep.planning.plan import Plan
from searchlab.sweep.planning.planner import make_plan
from searchlab.wording import counted

LONG_SECONDS = 5.0  # of search, from which compiling is worth its time


def main(arguments: Namespace) -> int:
    """Run the sweep and print its summary. Returns the exit status."""
    config = compose(arguments.overrides)
    if arguments.cfg:
        refuse_credentials(str(shown := config.shown(arguments.resolve)))
        print_yaml(shown)
        return 0
    plan = make_plan(config)
    plan.refuse_tracing()
    # pandas is slow to load, and bad input need not wait for it.
    from searchlab.cli.grades import print_grades
    from searchlab.cli.summary import print_summary
    from searchlab.sweep import grades, runner

    file = grades.destination(arguments.csv, plan.folder)
    if arguments.dry_run:
        runner.preview(plan, Display(details=True))
        return 0
    try:
        with Display() as display:
            tracker = runner.run_plan(plan, config, arguments.overrides, display)
    except KeyboardInterrupt:
        words = _resuming(arguments.overrides, config, plan)
        csv = [f"--csv={arguments.csv}"] if file else []
        command = shlex.join(["searchlab", "run", *words, *csv])
        complain(
            f"\nInterrupted. The finished runs are in {plan.folder}. To resume, run again:\n  {command}"
        )
        return INTERRUPTED
    if plan.submissions:
        print_grades(table := grades.grades(plan), plan)
        if file:
            grades.save(table, file)
        return FAILED if table["verdict"].isin(grades.FAILING).any() else 0
    impossibility = print_summary(plan)
    if file:
        grades.save(grades.grades(plan), file)
    _suggest_compiling(tracker.python_seconds, tracker.search_seconds)
    if tracker.skipped:
        skipped = counted(tracker.skipped, "run")
        complain(f"Stopped early, as every run failed in the same way: {skipped} not tried.")
    if impossibility:
        complain(f"\nerror: {impossibility}")
    return FAILED if impossibility or tracker.statuses["error"] else 0


def _resuming(overrides: list[str], config: Config, plan: Plan) -> list[str]:
    """The overrides that resume this sweep. With `${now:…}`, they must name its folder."""
    if "${now:" not in str(config.shown()):
        return overrides
    quoted = str(plan.folder).replace("'", r"\'")
    return [*overrides, f"out='{quoted}'"]


def _suggest_compiling(python_seconds: dict[str, float], search_seconds: float) -> None:
    for name, seconds in python_seconds.items():
        if search_seconds >= LONG_SECONDS and seconds > search_seconds / 2:
            say(
                f"{name} ran as Python, and took {seconds / search_seconds:.0%} of the search time. "
                "Put @searchlab.compiled above it to make it faster.",
                "yellow",
            )
