"""Planning tasks in PDDL or SAS: reads `problem.*` into a set of instances."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

from searchlab.engine.runtime.limits import Limits
from searchlab.errors import InputError, one_of
from searchlab.problems import instances
from searchlab.problems.formats import files
from searchlab.problems.instances import InstanceSet
from searchlab.problems.pddl import sources, translation
from searchlab.problems.pddl.problem import PlanningProblem, tiny_task
from searchlab.problems.pddl.sources import Source
from searchlab.wording import counted, listed


def split(options: dict[str, Any]) -> list[dict[str, Any]]:
    """The keys of each problem. A folder of domains gives one problem for each domain."""
    if options.get("file") is None or not (folder := _path(options["file"])).is_dir():
        return [options]
    return [options | {"file": str(each)} for each in sources.folders_of_tasks(folder)] or [options]


def load(options: dict[str, Any]) -> InstanceSet:
    """One task, or those in a folder."""
    if shipped := options.get("shipped"):
        name, named = one_of("problem.shipped", shipped, ["couriers"]), {}
        paths = sources.tasks_in(Path(__file__).with_name(name))
    else:
        name, paths = "pddl", _task_files(options["file"])
        named = {key: instances.file_label(options[key]) for key in ("file", "domain")}
    domain = options["domain"] and files.existing("problem.domain", options["domain"])
    tasks, ids = sources.read(paths, domain), list(map(sources.id_of, paths))
    twice, count = Counter(ids).most_common(1)[0]
    if count > 1:
        raise InputError(f"problem.file: two files in {paths[0].parent} would be the task {twice}")

    domains = dict.fromkeys(task.domain.name for task in tasks if task.domain)
    found = InstanceSet(
        name, named, _problem, tasks, ids, stand_in=_stand_in(tasks), limits=Limits()
    )
    found.content = translation.translator_version() if domains else ""
    if not shipped:
        how = f"in the domain {listed(domains)}" if domains else "in SAS"
        found.readings = [f"{named['file']}: {counted(len(tasks), 'task')} {how}"]
    return found


def _path(name: object) -> Path:
    return Path(os.path.expanduser(str(name)))


def _task_files(name: object) -> list[Path]:
    if name is None:
        raise InputError("problem=pddl needs problem.file: a problem, a .sas file or a folder")
    if not (folder := _path(name)).is_dir():
        return [files.existing("problem.file", name)]
    if found := sources.tasks_in(folder):
        return found
    if inner := sources.folders_of_tasks(folder):
        raise InputError(f"problem.file: choose one domain of {name}, such as {inner[0]}")
    raise InputError(f"problem.file: {name} and the folders in it hold no .pddl or .sas problems")


def _stand_in(tasks: list[Source]) -> PlanningProblem:
    """A tiny task for planning a sweep: a heuristic that fits it also fits all of `tasks`."""
    is_conditional = any((task.domain or task.problem).has_conditional_effects for task in tasks)
    return tiny_task(min(tasks, key=lambda task: bool(task.domain)), is_conditional)


def _problem(source: Source, limits: Limits) -> PlanningProblem:
    return PlanningProblem(source, translation.sas_text(source, limits))
