"""`searchlab audit`"""

import json
from argparse import Namespace
from functools import reduce

import numpy as np

from searchlab.cli import FAILED
from searchlab.cli.printing import complain, keeping_stdout_for, print_yaml, say
from searchlab.cli.progress import showing_setup
from searchlab.cli.unused import FOR_SWEEPS, note_unused
from searchlab.errors import InputError, StorageError, whole
from searchlab.rows import measures
from searchlab.solving.variants import heuristic_label
from searchlab.sweep import auditing
from searchlab.sweep.config import Config, compose
from searchlab.sweep.planning.plan import Entry, Plan
from searchlab.sweep.planning.planner import make_plan
from searchlab.teaching.audit import auditor
from searchlab.teaching.audit.result import Audit


def main(arguments: Namespace) -> int:
    """Audit the heuristics and print the findings. Returns the exit status."""
    config = compose(arguments.overrides)
    if arguments.cfg:
        print_yaml(config.shown(arguments.resolve))
        return 0
    auditor.refuse_search_keys(config.overridden)
    note_unused("audit", config, (*FOR_SWEEPS, "seed", "reference", "trace", "picture"))
    try:
        with keeping_stdout_for(arguments.json):
            found = _audit(config, arguments.csv)
    except InputError, StorageError:
        raise
    except (Exception, SystemExit) as error:  # in the user's problem; a heuristic's is a finding
        text = measures.failure(error)["error"]
        complain(text)
        if arguments.json:
            print(json.dumps({"passed": False, "error": text}))
        return FAILED
    if arguments.json:
        print(json.dumps(found.to_dict(), allow_nan=False))
    else:
        say(found)
    return 0 if found.passed else FAILED


def _audit(config: Config, csv: str | None) -> Audit:
    plan = make_plan(config)
    candidates = [(entry.variant, entry.submission) for entry in _with_heuristics(plan)]
    subjects = []
    for part in plan.parts:
        indices = reduce(np.union1d, [entry.indices for entry in part.entries])
        subjects.append(auditor.Subject(part.instances, indices))
    seed = whole("problem.seed", plan.settings["problem"].get("seed", 0))
    with showing_setup():
        limits = plan.parts[0].entries[0].limits
        return auditing.audit(subjects, candidates, limits, seed, plan.loading_seconds, csv)


def _with_heuristics(plan: Plan) -> list[Entry]:
    """One verdict covers all the problems, so they must be alike."""
    named = [[heuristic_label(entry.variant) for entry in part.entries] for part in plan.parts]
    kinds = {part.instances.samples()[0].kind for part in plan.parts}
    if len(kinds) > 1 or any(set(names) != set(named[0]) for names in named):
        reason = "these problems differ in kind or in their heuristics; audit them one at a time"
        raise InputError(". ".join([reason, *plan.notes]))
    if not any(named[0]):
        raise InputError("the experiment uses no heuristic, so there is nothing to audit")
    return [entry for entry in plan.parts[0].entries if entry.variant.heuristic]
