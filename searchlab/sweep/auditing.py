"""Audits submissions, each in a fork of its own, on all cores."""

import os
import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from searchlab import usercode
from searchlab.engine.declaration import Variant
from searchlab.engine.runtime import preparation
from searchlab.engine.runtime.limits import Limits
from searchlab.engine.runtime.machine import cores, share_bytes
from searchlab.problems.problem import Problem
from searchlab.solving import variants
from searchlab.solving.limits import safe_memory_mb
from searchlab.sweep import grades
from searchlab.sweep.planning import trial
from searchlab.sweep.planning.fork import Fork
from searchlab.sweep.planning.loading import Loader
from searchlab.sweep.planning.request import Request
from searchlab.sweep.planning.submissions import Submission, Submissions
from searchlab.sweep.planning.trial import Failed
from searchlab.teaching.audit import auditor
from searchlab.teaching.audit.auditor import Subject
from searchlab.teaching.audit.result import Audit, Finding

# An audit stops by itself at its time limit. These margins are for one that cannot.
GRACE_SECONDS, GRACE_SHARE = 5.0, 0.5


Candidate = tuple[Variant, Submission | None]


def fitted(
    heuristics: list[Any], problem: Problem, offered: dict[str, Any], loading_seconds: float | None
) -> list[Candidate]:
    """For each heuristic, a variant; for a pattern, one for each file."""
    found: list[Candidate] = []
    for heuristic in heuristics:
        request = Request({"name": "astar"}, {"heuristic": heuristic}, offered)
        with Loader() as loader:
            loader.seconds, submissions = loading_seconds, Submissions(loader)
            if matched := submissions.of(heuristic):
                fits = submissions.fit(matched, "heuristic", request, [problem])
                found += [(fit.variant, submission) for fit, submission in fits]
            else:
                found.append((request.fit([problem]).variant, None))
    return found


def audit(
    subjects: list[Subject],
    candidates: Sequence[Candidate],
    limits: Limits,
    seed: int,
    loading_seconds: float | None,
    csv: str | os.PathLike[str] | None = None,
) -> Audit:
    """Audit the variants' heuristics, and save the grades as `csv`."""
    file = grades.destination(csv)
    named = [variant for variant, submission in candidates if not submission]
    if submitted := {variants.heuristic_label(v): (v, each) for v, each in candidates if each}:
        found = _Grader(subjects, limits, seed, loading_seconds).audit(named, submitted)
    else:
        found = auditor.run(subjects, named, limits, seed)
    if file:
        grades.save(found.grades(), file)
    return found


class _Grader:
    def __init__(
        self, subjects: list[Subject], limits: Limits, seed: int, loading_seconds: float | None
    ) -> None:
        self._subjects, self._limits, self._seed = subjects, limits, seed
        self._loading_seconds, self._workers = loading_seconds, cores()

    def audit(
        self, named: list[Variant], submitted: dict[str, tuple[Variant, Submission]]
    ) -> Audit:
        """Only the `named` heuristics are compared with each other."""
        # This finds the problem's own faults, and loads the kernels that every fork will need.
        stand_in = Variant("astar", usercode.Given(lambda state, goal: 0))
        found = auditor.run(self._subjects, [*named, stand_in], self._limits, self._seed)
        extra, _ = found.heuristics.popitem()
        found.dominance = [two for two in found.dominance if extra not in (two.first, two.second)]
        files = usercode.file_names(each.reference for _, each in submitted.values())
        with preparation.preparing("auditing the files"):
            findings = dict(self._audit_all(submitted))
        for name, (_, submission) in submitted.items():
            reference, (finding, is_complete) = submission.reference, findings[name]
            found.heuristics[name] = finding
            found.files[name] = files[reference] + name.removeprefix(reference)
            found.passed &= not (finding.error or finding.counterexamples)
            found.exhaustive &= is_complete
        return found

    def _audit_all(
        self, submitted: dict[str, tuple[Variant, Submission]]
    ) -> Iterator[tuple[str, tuple[Finding, bool]]]:
        """Each finding as it is ready, and False if it rests on a sample.

        Threads watch the forks, but this one makes them: a fork of another thread misses signals.
        """
        running: dict[Future[Any], tuple[str, Fork]] = {}

        def finished(most_running: int) -> Iterator[tuple[str, tuple[Finding, bool]]]:
            while len(running) > most_running:
                future = next(as_completed(running))
                name, fork = running.pop(future)
                fork.close()
                try:
                    yield name, future.result()
                except Failed as failure:
                    yield name, (Finding(name, error=str(failure)), True)

        with ThreadPoolExecutor(self._workers) as pool:
            try:
                for n, (name, (variant, submission)) in enumerate(submitted.items()):
                    preparation.report(n / len(submitted))
                    if submission.error:
                        yield name, (Finding(name, error=submission.error), True)
                        continue
                    fork = Fork(self._in_fork)
                    running[pool.submit(fork.call, self._loading_seconds, variant)] = name, fork
                    yield from finished(self._workers - 1)
                yield from finished(0)
            finally:  # after Ctrl-C some are left, and a second Ctrl-C must not spare any
                with ExitStack() as stack:
                    for _, fork in running.values():
                        stack.callback(fork.kill)

    def _in_fork(self, variant: Variant) -> tuple[Finding, bool]:
        usercode.dedicate_to(reference := variant.heuristic or "")
        usercode.load(reference)
        seconds, tell = self._limits.seconds, preparation.clock.listener
        allowed = None if seconds is None else seconds * (1 + GRACE_SHARE) + GRACE_SECONDS
        trial.allow(allowed, safe_memory_mb(share_bytes(self._workers)))

        def only_set_up(activity: str | None, share_done: float | None) -> None:
            """The audit itself must count as the submission's time."""
            if tell and share_done is None:
                tell(None if activity == auditor.ACTIVITY else activity, None)

        with preparation.listening(only_set_up):
            found = auditor.run(self._subjects, [variant], self._limits, self._seed)
        (finding,) = found.heuristics.values()
        return _portable(finding), found.exhaustive or bool(finding.error)


def _portable(finding: Finding) -> Finding:
    """States and actions that cannot be sent to another process become text."""
    for name, example in finding.counterexamples.items():
        try:
            pickle.dumps(example)
        except Exception:
            at, after = example.at, example.successor
            finding.counterexamples[name] = replace(
                example,
                at=replace(at, state=at.text),
                successor=after and replace(after, state=after.text),
                path=example.path and list(map(str, example.path)),
                action=None if example.action is None else str(example.action),
            )
    return finding
