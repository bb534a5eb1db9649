"""`searchlab run`"""

import shlex
import sys
from argparse import Namespace
from typing import Any

import yaml

from searchlab.cli import FAILED, INTERRUPTED
from searchlab.cli.printing import complain, figure, print_table, say
from searchlab.cli.progress import Display
from searchlab.errors import InputError
from searchlab.sweep.config import Config, compose
from searchlab.sweep.plan import Plan, make_plan
from searchlab.wording import counted

_SUMMARY_COLUMNS = (
    "problem instance variant status error expanded generated seconds ebf_optimal is_optimal "
    "suboptimality optimal_cost published_cost"
)
_MOST_PROBLEMS = 20


def main(arguments: Namespace) -> int:
    config = compose(arguments.overrides)
    if arguments.cfg:
        return print_config(config)
    plan = make_plan(config)
    for key in ("trace", "picture"):
        if plan.settings[key]:
            raise InputError(f"{key} is for `searchlab solve`, which shows one search")
    from searchlab.sweep import runner

    if arguments.dry_run:
        runner.preview(plan, Display(details=True))
        return 0
    try:
        with Display() as display:
            ledger = runner.run_plan(plan, config, arguments.overrides, display)
    except KeyboardInterrupt:
        command = shlex.join(["searchlab", "run", *arguments.overrides])
        complain(
            f"\nInterrupted. The finished runs are in {plan.folder}. To resume, run again:\n  {command}"
        )
        return INTERRUPTED
    _print_summary(plan)
    if ledger.skipped:
        complain(
            f"Stopped early, as every run failed in the same way: {counted(ledger.skipped, 'run')} not tried."
        )
    return FAILED if ledger.statuses["error"] else 0


def print_config(config: Config) -> int:
    yaml.safe_dump(config.shown(), sys.stdout, sort_keys=False, allow_unicode=True)
    return 0


def _print_summary(plan: Plan) -> None:
    from searchlab.rows.reading import read_columns

    frame = read_columns(plan.folder, _SUMMARY_COLUMNS.split()).to_pandas()
    by_problem = frame.groupby("problem").indices
    for part in plan.parts[:_MOST_PROBLEMS]:
        if (label := part.instances.label) in by_problem:
            say(f"\n{label}", "bold")
            _print_problem(
                frame.take(by_problem[label]), [entry.variant.label for entry in part.entries]
            )
    say(
        "\nNodes, seconds and branching (ebf_optimal) are geometric means over each variant's solved runs."
    )
    errors = frame[frame["status"] == "error"]
    if len(errors):
        first = errors.iloc[0]
        complain(
            f"\n{counted(len(errors), 'run')} ended in error. "
            f"{first['variant']} on instance {first['instance']}:"
        )
        complain(first["error"])
    say(f"{counted(len(frame), 'row')}: pandas.read_parquet({str(plan.folder)!r})")


def _print_problem(rows: Any, order: list[str]) -> None:
    from searchlab import analysis

    place = {label: n for n, label in enumerate(order)}
    table = analysis.summary(rows).sort_values("variant", key=lambda labels: labels.map(place))
    print_table(
        ["variant", "solved", "expanded", "generated", "seconds", "subopt.", "worst", "branching"],
        [
            [
                row.variant, f"{row.solved:,}/{row.runs:,}", _fixed(row.expanded, 0),
                _fixed(row.generated, 0), figure(row.seconds, 2), _fixed(row.suboptimality, 3),
                _fixed(row.worst_suboptimality, 3), _fixed(row.ebf_optimal, 3),
            ]
            for row in table.itertuples()
        ],
    )  # fmt: skip
    known = rows.loc[rows["optimal_cost"].notna(), "instance"].nunique()
    say(f"The optimum is known for {known:,} of {counted(rows['instance'].nunique(), 'instance')}.")
    if unsolved := rows.loc[rows["status"] != "solved", "status"].value_counts().to_dict():
        say(
            "Not solved: "
            + ", ".join(f"{count:,} {status}" for status, count in unsolved.items())
            + "."
        )
    if len(wrong := analysis.published_disagreements(rows)):
        first = wrong.iloc[0]
        found = figure(first["optimal_cost"]) or "no path"
        say(
            f"The published cost disagrees on {counted(len(wrong), 'instance')}, such as "
            f"{first['instance']}: {figure(first['published_cost'])} against {found}.",
            "yellow",
        )


def _fixed(value: float, places: int) -> str:
    return figure(value) and f"{value:,.{places}f}"
