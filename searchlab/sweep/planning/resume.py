"""Compares a plan with what a folder already holds."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from searchlab import usercode
from searchlab.engine.compiling.structs import Array
from searchlab.problems.problem import Heuristic
from searchlab.rows import identity, reading
from searchlab.rows.folder import Folder, read_log
from searchlab.sweep.messages import Run
from searchlab.sweep.observer import Observer
from searchlab.sweep.planning import proofs
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.data_files import DataFiles
from searchlab.sweep.planning.plan import Entry, Part, Plan
from searchlab.sweep.planning.recheck import UNPLANNED, Findings, code_of, recheck
from searchlab.usercode import files
from searchlab.wording import counted

UNPROVED_LOG = "_unproved.jsonl"  # instances on which the reference found nothing
_NOT_RUN = "not run "  # begins the code digest of a submission that cannot be run
_LIMIT_OF = {"time_limit": "seconds", "memory_limit": "memory_mb", "node_limit": "expanded"}
_COLUMNS = "problem instance run_id status instance_digest code_digest optimal_cost optimal_length"


class PartProgress:
    """Which runs of one part of the plan are still to do, and which of its optima are known."""

    def __init__(self, part: Part, bundle: Bundle, repeats: int) -> None:
        self.part, instances = part, part.instances
        target = instances.options.get("target")
        self._code = bundle.add(target) if target else ""
        sample = instances.samples()[0]
        offered = sample.heuristics
        self.code_digests = [_code_digest(entry, offered, bundle) for entry in part.entries]
        self.submitted = [entry.submission.reference for entry in part.entries if entry.submission]
        self.reference = proofs.Reference(part.reference_heuristic, bundle)
        self.entry_by_label = {entry.variant.label: n for n, entry in enumerate(part.entries)}
        # The names of the user's code in each entry's runs; under None, in the problem alone.
        self.users_code = {None: code_of(part)} | {
            n: code_of(part, entry) for n, entry in enumerate(part.entries)
        }
        self.wanted: list[Array] = []  # by entry and instance
        for entry in part.entries:
            self.wanted.append(np.zeros(len(instances), np.bool_))
            self.wanted[-1][entry.indices] = True
        self.planned = np.logical_or.reduce(self.wanted)
        # By entry, instance and repeat.
        self.to_do = [flags[:, None].repeat(repeats, axis=1) for flags in self.wanted]
        self.costs = np.full(len(instances), np.nan)  # the optima known so far
        self.lengths = np.zeros(len(instances), np.int64)
        # Tried in vain, with as much time as now; or there is no optimum to prove.
        self.unproved = np.full(len(instances), not sample.problem_type.has_costs)
        if instances.proved:
            self.costs[:] = self.lengths[:] = instances.proved[: len(instances)]

    def instance_digest(self, index: int) -> str:
        """A digest that changes when the instance does, or the user's code that makes it."""
        return identity.short_digest(self._code + self.part.instances.fingerprint(index))


def _code_digest(entry: Entry, offered: Mapping[str, Heuristic], bundle: Bundle) -> str:
    if not (submission := entry.submission):
        return bundle.code_digest(entry.variant, offered, {})
    if submission.error or not submission.code:
        # Its numbers, such as the line at which an endless loop was stopped, may vary.
        path = Path(usercode.place_of(submission.reference))
        words = re.sub(r"\d", "", submission.error or "")
        return _NOT_RUN + identity.short_digest(f"{files.digest(path)} {words}")
    bundle.include(submission.code)
    return bundle.code_digest(entry.variant, offered, submission.code.digests)


@dataclass
class Resumption:
    """What becomes of a folder's stored rows, and what is left to run."""

    by_part: list[PartProgress]
    data_files: DataFiles
    withdrawn: dict[proofs.Instance, str]  # optima, each with the heuristic that it rested on
    stale: list[str] = field(default_factory=list)  # the run ids of rows to move away
    to_check: dict[str, Run] = field(default_factory=dict)  # kept rows of the user's code

    @property
    def to_do(self) -> int:
        """The number of runs that are left."""
        return sum(int(flags.sum()) for progress in self.by_part for flags in progress.to_do)


def resume(plan: Plan, bundle: Bundle, observer: Observer) -> Resumption:
    """What is left to run, and which rows must go. It changes nothing in the folder."""
    by_part = [PartProgress(part, bundle, plan.repeats) for part in plan.parts]
    data_files = DataFiles(plan.folder, bundle)
    for code, name in data_files.changed:
        observer.noticed(f"{name} has changed, so the runs of {code} are done again.")
    withdrawn = _outdated_optima(plan.folder, by_part, data_files)
    for heuristic, count in Counter(withdrawn.values()).items():
        observer.noticed(
            f"The optimal costs of {counted(count, 'instance')} relied on {heuristic}, which has "
            "changed or is no longer reference.heuristic, so they must be proved again."
        )
    resumption = _compare(plan, Resumption(by_part, data_files, withdrawn), Findings())
    if not resumption.to_check:
        return resumption
    observer.preparing(-1, "checking that your code still gives the stored rows", None)
    findings = recheck(plan, bundle, resumption.to_check, withdrawn)
    observer.preparing(-1, None, None)
    for note in findings.notes:
        observer.noticed(note)
    if not findings.changed:
        return resumption
    by_part = [PartProgress(part, bundle, plan.repeats) for part in plan.parts]
    return _compare(plan, Resumption(by_part, data_files, withdrawn), findings)


def _outdated_optima(
    folder: Folder, by_part: list[PartProgress], data_files: DataFiles
) -> dict[proofs.Instance, str]:
    by_label = {progress.part.instances.label: progress for progress in by_part}

    def planned(instance: proofs.Instance) -> proofs.Reference | None:
        progress = by_label.get(instance[0])
        if progress and (index := progress.part.instances.index(instance[1])) is not None:
            return progress.reference if progress.planned[index] else None
        return None

    digests = {progress.reference.heuristic: progress.reference.digest for progress in by_part}
    return proofs.outdated(
        folder,
        planned,
        digests,
        lambda name: bool(data_files.changed) and data_files.outdates("", name),
    )


def _compare(plan: Plan, resumption: Resumption, findings: Findings) -> Resumption:
    """Go through the stored rows, and enter in `resumption` what becomes of each."""
    by_part, data_files = resumption.by_part, resumption.data_files
    parts = {progress.part.instances.label: n for n, progress in enumerate(by_part)}
    limits = [f"limit_{name}" for name in _LIMIT_OF.values()]
    columns = [*_COLUMNS.split(), "variant", "repeat", *limits]
    for path in reading.parts(plan.folder):
        for row in reading.read_part(path, columns).to_pylist():
            if (row["problem"], row["instance"]) in resumption.withdrawn:
                row["optimal_cost"] = None
            if data_files.changed and data_files.outdates(row["problem"], row["variant"]):
                resumption.stale.append(row["run_id"])
            elif (part := parts.get(row["problem"])) is not None:
                progress = by_part[part]
                entry = progress.entry_by_label.get(row["variant"])
                code = progress.users_code[entry]
                if (code and findings.outdates(code)) or not _keep(row, progress, entry):
                    resumption.stale.append(row["run_id"])
                elif code and (index := progress.part.instances.index(row["instance"])) is not None:
                    # The check loads all code into one process, so it leaves submissions out.
                    if entry is None or progress.part.entries[entry].submission:
                        entry = UNPLANNED
                    if entry != UNPLANNED or progress.users_code[None]:
                        resumption.to_check[row["run_id"]] = part, index, entry
    unchanged = {
        label: by_part[part]
        for label, part in parts.items()
        if not findings.outdates(by_part[part].users_code[None])
        and not (
            data_files.changed
            and data_files.outdates(label, by_part[part].reference.heuristic or "")
        )
    }
    _read_unproved(plan.folder, unchanged, plan.reference_seconds)
    return resumption


def _keep(row: dict[str, Any], progress: PartProgress, entry: int | None) -> bool:
    """Whether a stored row stays. If it does, `progress` takes note of it."""
    instances = progress.part.instances
    if (index := instances.index(row["instance"])) is None:
        return instances.generated or instances.shortened  # else it has gone from its file
    if row["instance_digest"] != progress.instance_digest(index):
        return False
    if row["optimal_cost"] is not None:
        progress.costs[index], progress.lengths[index] = row["optimal_cost"], row["optimal_length"]
    if entry is None:  # a file that has been fixed may have parameters, and so another label
        is_not_run = row["code_digest"].startswith(_NOT_RUN)
        return not (is_not_run and any(name in row["variant"] for name in progress.submitted))
    if row["code_digest"] != progress.code_digests[entry]:
        return False
    if progress.wanted[entry][index] and _deserves_another_try(row, progress.part.entries[entry]):
        return False
    if row["repeat"] <= progress.to_do[entry].shape[1]:
        progress.to_do[entry][index, row["repeat"] - 1] = False
    return True


def _deserves_another_try(row: dict[str, Any], entry: Entry) -> bool:
    if row["status"] == "error" and not entry.submission:
        return True
    # A submission's error stands until its code changes, or it is given more room.
    return any(
        _is_more(getattr(entry.limits, name), row[f"limit_{name}"])
        for status, name in _LIMIT_OF.items()
        if row["status"] in (status, "error")
    )


def _is_more(now: float | None, before: float | None) -> bool:
    return before is not None and (now is None or now > before)


def _read_unproved(
    folder: Folder, by_label: dict[str, PartProgress], seconds: float | None
) -> None:
    for tried in read_log(folder, UNPROVED_LOG):
        progress = by_label.get(tried["problem"])
        if progress and (index := progress.part.instances.index(tried["instance"])) is not None:
            same = tried["instance_digest"] == progress.instance_digest(index)
            same &= tried.get("reference") == progress.reference.digest
            progress.unproved[index] |= same and not _is_more(seconds, tried["seconds"])
