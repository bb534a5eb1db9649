"""`algorithm=command`: the words of the command, and one run of it on an instance."""

import json
import math
import os
import re
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from searchlab.algorithms import COMMAND
from searchlab.engine.actions import SteppedProblem, followed
from searchlab.engine.declaration import SETTINGS, Variant
from searchlab.engine.runtime.limits import Limits, Status
from searchlab.engine.runtime.preparation import preparing
from searchlab.errors import InputError, WrongAnswer, unknown
from searchlab.problems import heuristics
from searchlab.problems.formats import writing
from searchlab.problems.problem import Checked, Problem
from searchlab.programs import process
from searchlab.solving import output

NO_NODE_LIMIT = (
    "limits.expanded does not fit algorithm=command, since searchlab cannot count another "
    "program's nodes. Use limits.seconds, or give limits.expanded in a block of its own"
)
_NAMES = (*writing.NAMES, *SETTINGS, "seed", "limits.seconds", "limits.memory_mb")
_BRACES = re.compile(r"\{(\{[\w.]+\})\}|\{([^\W\d][\w.]*)\}")  # {{text}}, or {name}


def is_command(variant: Variant) -> bool:
    """Whether its algorithm is another program."""
    return variant.algorithm == COMMAND.name


def checked_options(command: Any, patterns: Any) -> dict[str, Any]:
    """The keys under `algorithm`, as text. Raises if the program or a `{name}` does not exist."""
    if not (isinstance(command, str) and command.strip() and "\0" not in command):
        raise InputError(
            'algorithm=command needs a line of text, as in "algorithm.command=./solver {instance}"'
        )
    try:
        _program(shlex.split(command)[0])
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"algorithm.command cannot be split into words: {error}") from None
    for name in names_in(command):
        if name not in _NAMES and not name.startswith("heuristic."):
            error_text = unknown("name in algorithm.command:", name, _NAMES)
            raise InputError(f"{error_text} For the braces themselves, write {{{{{name}}}}}.")
    return {"command": command.strip(), "patterns": output.checked_patterns(patterns)}


def names_in(command: str) -> list[str]:
    """The names in the command's braces. `{heuristic.k}` counts as naming `heuristic` too."""
    names = [name for _, name in _BRACES.findall(command) if name]
    if any(name.startswith("heuristic.") for name in names):
        names.append("heuristic")
    return names


def check_fit(variant: Variant, problem: Problem) -> None:
    """Raises unless every name in the command has a value on this problem."""
    export = _export(problem)
    known = {*export.files, *export.words, *_settings(variant, Limits())}
    for name in names_in(variant.option("command")):
        if name not in known:
            owner = problem.kind if name in writing.NAMES else variant.heuristic
            raise InputError(f"command does not fit: {owner} has no {{{name}}}")


def files_of(variant: Variant) -> list[Path]:
    """The program, and the files that its other words name, such as a script."""
    program, *arguments = _words(variant, _settings(variant, Limits()))
    return [_program(program), *(Path(word) for word in arguments if os.path.isfile(word))]


def run(
    problem: Problem, variant: Variant, limits: Limits, on_start: Callable[[], object]
) -> tuple[dict[str, Any], Checked | None]:
    """The columns that were measured, and the replayed solution if the program gave one."""
    if limits.expanded is not None:
        raise InputError(NO_NODE_LIMIT)
    began, export = time.perf_counter(), _export(problem)
    columns: dict[str, Any] = {"status": Status.UNSOLVABLE, "seconds": 0.0, "cpu_seconds": 0.0}
    solution = None
    if not problem.is_unsolvable:  # as for every algorithm, that is known without a search
        with tempfile.TemporaryDirectory(
            prefix="searchlab-", dir=process.scratch, ignore_cleanup_errors=True
        ) as folder:
            paths = {key: os.path.join(folder, name) for key, (name, _) in export.files.items()}
            for key, (_, text) in export.files.items():
                Path(paths[key]).write_text(text, "utf-8")
            words = _words(variant, {**_settings(variant, limits), **export.words, **paths})
            on_start()
            ended = process.run(words, Path(paths["instance"]), limits)
        columns = ended.columns
        try:
            solution = _take_answer(columns, ended, variant, problem, export)
        except WrongAnswer as fault:
            error = "\n".join([*output.ends(ended.stdout, ended.stderr), str(fault)])
            columns |= {"status": Status.ERROR, "error": error}
    columns["setup_seconds"] = time.perf_counter() - began - columns["seconds"]
    return dict.fromkeys(("bound", "expanded", "generated")) | columns, solution


def _take_answer(
    columns: dict[str, Any],
    ended: process.Ended,
    variant: Variant,
    problem: Problem,
    export: writing.Export,
) -> Checked | None:
    """Enter in `columns` what the program printed. At a limit, only its latest solution counts."""
    program = shlex.split(variant.option("command"))[0]
    is_cut_short = "status" in columns
    if ended.failure and not is_cut_short:
        raise WrongAnswer(f"{program} {ended.failure}")
    try:
        patterns = json.loads(variant.option("patterns") or "{}")
        answer = output.read(ended.stdout, ended.stderr, patterns, is_cut_short)
    except ValueError as error:
        if is_cut_short:
            return None
        raise WrongAnswer(f"the output of {program} cannot be read: {error}") from None
    solution, metrics = None, {}
    if not is_cut_short:
        columns |= answer.counters
        metrics = answer.metrics
    if answer.solution is not None:
        solution = _replayed(problem, export, program, answer.solution, answer.cost)
        columns |= {"cost": solution.cost, "length": solution.length}
    elif answer.cost is not None:
        columns |= {"cost": float(answer.cost), "length": None}
        metrics["unchecked"] = 1
    columns["metrics"] = metrics
    # Nothing is known of the program, so its failure proves nothing.
    columns.setdefault("status", Status.SOLVED if "cost" in columns else Status.GAVE_UP)
    return solution


def _replayed(
    problem: Problem, export: writing.Export, program: str, words: list[str], claim: float | None
) -> Checked:
    try:
        actions = [str(action) for action in export.actions(words)]
    except ValueError as error:
        raise WrongAnswer(f"{program} returned a wrong solution: {error}") from None
    with preparing("replaying a solution"):
        task = heuristics.task_for(problem)
        _, path = followed(SteppedProblem(task), task.names, program, actions, str)
        solution = problem.checked(task, path)
    cost = solution.cost or 0.0
    if claim is not None and claim != cost:
        is_rounded = math.isclose(claim, cost, rel_tol=1e-5, abs_tol=0.005)
        if not is_rounded or claim % 1 == cost % 1 == 0:
            raise WrongAnswer(
                f"{program} gave a wrong cost: {claim:.16g}, for a solution that costs {cost:.16g}"
            )
    return solution


def _export(problem: Problem) -> writing.Export:
    try:
        return problem.exported()
    except InputError as reason:
        raise InputError(f"command does not fit: {reason}") from None


def _program(word: str) -> Path:
    path = os.path.expanduser(word)
    if found := shutil.which(path):
        return Path(found)
    if not os.path.isfile(path):
        where = "" if os.sep in path else " on the PATH"
        raise InputError(f"algorithm.command: there is no program {word!r}{where}")
    if os.access(path, os.X_OK):
        raise InputError(f"algorithm.command: {word} is not on the PATH; write ./{word}")
    raise InputError(
        f"algorithm.command: {word} is not executable; use chmod +x, or name its interpreter first"
    )


def _settings(variant: Variant, limits: Limits) -> dict[str, str]:
    values = {key: getattr(variant, key) for key in (*SETTINGS, "seed")}
    for name, value in variant.heuristic_parameters + variant.heuristic_defaults:
        values[f"heuristic.{name}"] = value
    for name in ("seconds", "memory_mb"):
        values[f"limits.{name}"] = math.inf if (most := getattr(limits, name)) is None else most
    return {
        key: str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        for key, value in values.items()
    }


def _words(variant: Variant, values: Mapping[str, str]) -> list[str]:
    """The command is split before it is filled in, so a value is never more than one argument."""
    words = shlex.split(variant.option("command"))
    words = [os.path.expanduser(word) if word.startswith("~/") else word for word in words]
    return [_BRACES.sub(lambda m: m[1] or values.get(m[2], m[0]), word) for word in words]
