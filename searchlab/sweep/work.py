"""What the driver and the workers share: the work, and how one run of it is done."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from searchlab import usercode
from searchlab.engine.declaration import Variant
from searchlab.engine.runtime.limits import Limits, refused_memory
from searchlab.errors import InputError
from searchlab.problems import python
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.rows import measures
from searchlab.solving import command, reference
from searchlab.solving.search import Outcome, search
from searchlab.solving.variants import is_users, references
from searchlab.sweep.children import GRACE_MB, with_grace
from searchlab.sweep.messages import PROOF, Run
from searchlab.sweep.planning.fork import Fork
from searchlab.sweep.planning.trial import Failed, allow
from searchlab.usercode import files, generators
from searchlab.usercode.files import Files, Stamp
from searchlab.usercode.snapshot import Snapshot

WARM_UP_SECONDS = 0.02  # a longer search hardly feels that its code is new to the process
MOST_WARM_UPS = 64  # in one process, so that they cost little however many variants there are


@dataclass
class Work:
    """All that a process needs to do any run of a plan. It is pickled and sent to the workers."""

    instances: list[InstanceSet]  # by part
    variants: list[list[tuple[Variant, Limits]]]  # by part and entry
    proof_limits: Limits
    proof_heuristics: list[str | None]  # by part
    references: list[str]  # all of the user's code
    stamps: dict[Path, Stamp | None]  # of the data files that it read when the driver loaded it
    # By part and entry: the reference, and why it cannot be run.
    submissions: dict[tuple[int, int], tuple[str, str | None]]
    loading_seconds: float | None
    is_loaded: bool = False  # in this process
    _digests: dict[int, dict[str, str]] = field(default_factory=dict)  # by part, as made here
    _latest: tuple[tuple[int, int], Problem] | None = None
    _settled: tuple[tuple[int, int], measures.Optimum] | None = None
    _warm: set[tuple[str, str]] = field(default_factory=set)  # kinds of problem, and variants
    _fork: tuple[str, Fork] | None = None  # for the latest submission

    def do(self, run: Run, on_start: Callable[[float | None], object]) -> dict[str, Any]:
        """The run's measured columns, and under `optimum` what it proves. Only Ctrl-C gets out.

        `on_start` is told the time limit, once the search's clock is about to start.
        Under `files` are those that the user's code opened, if there are any.
        """
        if submission := self.submissions.get((run[0], run[2])):
            return self._do_submission(run, *submission)
        self.close()
        return self._do_noting_files(run, on_start) if self.references else self._do(run, on_start)

    def close(self) -> None:
        """End the latest submission's process."""
        if self._fork:
            self._fork[1].close()
            self._fork = None

    def _do_submission(self, run: Run, reference: str, error: str | None) -> dict[str, Any]:
        if not error:
            if not self._fork or self._fork[0] != reference or self._fork[1].has_ended():
                self.close()
                self._fork = reference, Fork(self._do_in_fork)
            try:
                columns: dict[str, Any] = self._fork[1].call(self.loading_seconds, run, reference)
                return columns
            except Failed as failure:
                error = str(failure)
        return measures.finished({"status": "error", "error": error}, None, time.time())

    def _do_in_fork(self, run: Run, reference: str) -> dict[str, Any]:
        if reference not in self.references:
            # The teacher's code loads first. Otherwise a module that it imports would stand in
            # `sys.modules` in place of the submission's module of the same name.
            for name in self.references:
                with contextlib.suppress(InputError):  # it fails again in the runs that need it
                    usercode.load(name)
            usercode.dedicate_to(reference)
            self.references, self.is_loaded = [*self.references, reference], False
        memory_mb = self.proof_limits.memory_mb  # all runs have the same
        memory_mb = None if memory_mb is None else memory_mb + GRACE_MB
        return self._do_noting_files(run, lambda limit: allow(with_grace(limit), memory_mb))

    def _do_noting_files(
        self, run: Run, on_start: Callable[[float | None], object]
    ) -> dict[str, Any]:
        opened = Files() if self.is_loaded else self._load()
        with files.noting(opened):
            columns = self._do(run, on_start)
        return columns | {"files": opened} if opened.read or opened.written else columns

    def loading_steps(self) -> Iterator[InputError | None]:
        """Load all of the user's code, before a search can alter it. Yields how each step failed."""
        for name in self.references:
            try:
                usercode.load(name)
                yield None
            except InputError as error:
                yield error
        for part, instances in enumerate(self.instances):
            try:
                if instances.digests:
                    self._digests[part] = python.digests(instances)
                    yield None
            except InputError as error:
                yield error

    def _load(self) -> Files:
        """Gives the data files that may have changed since the driver read them."""
        list(self.loading_steps())  # what fails here fails again in the runs that need it
        self.is_loaded = True
        loaded = Snapshot.current.opened.values() if Snapshot.current else ()
        read = [pair for opened in loaded for pair in opened.read.items()]
        return Files({path: now for path, now in read if now != self.stamps.get(path, now)})

    def _do(self, run: Run, on_start: Callable[[float | None], object]) -> dict[str, Any]:
        began = time.perf_counter()
        part, index, entry = run
        try:
            if entry == PROOF and self._settled and self._settled[0] == (part, index):
                return {"optimum": self._settled[1]}
            problem = self._problem(part, index)
            made = time.perf_counter() - began
            if entry == PROOF:
                limits, heuristic = self.proof_limits, self.proof_heuristics[part]
                optimum = reference.prove(
                    problem, limits, lambda: on_start(limits.seconds), heuristic
                )
                return {"optimum": optimum}
            variant, limits = self.variants[part][entry]
            with generators.for_run(variant.seed):
                outcome = self._search(problem, variant, limits, lambda: on_start(limits.seconds))
                solution = outcome.solution(problem)
            columns = outcome.columns
            columns["setup_seconds"] += made
            if optimum := reference.settles(problem, variant, columns):
                columns["optimum"], self._settled = optimum, ((part, index), optimum)
            return measures.finished(columns, solution, time.time())
        except KeyboardInterrupt:
            raise
        except MemoryError:
            return measures.finished(refused_memory(), None, time.time())
        except BaseException as error:
            return measures.finished(measures.failure(error), None, time.time())

    def _search(
        self, problem: Problem, variant: Variant, limits: Limits, on_start: Callable[[], object]
    ) -> Outcome:
        """A variant's first search in a process is slow. If it is short, it is only a warm-up."""
        outcome = search(problem, variant, limits, on_start=on_start)
        if (key := (problem.kind, variant.key)) in self._warm or len(self._warm) >= MOST_WARM_UPS:
            return outcome
        self._warm.add(key)
        first = outcome.columns
        may_have_effects = is_users(problem) or references(variant) or command.is_command(variant)
        if may_have_effects or first["seconds"] >= WARM_UP_SECONDS:
            return outcome
        outcome = search(problem, variant, limits, on_start=on_start)
        outcome.columns["setup_seconds"] += first["setup_seconds"] + first["seconds"]
        return outcome

    def _problem(self, part: int, index: int) -> Problem:
        if self._latest and self._latest[0] == (part, index):
            return self._latest[1]
        instances = self.instances[part]
        if (made := self._digests.get(part)) and instances.digests:
            name = instances.id(index)
            if made.get(name) != instances.digests[name]:
                raise InputError(
                    f"instance {name} is not the same in this worker as when the sweep began: "
                    "its code reads something that has changed, or that differs on this node"
                )
        problem = instances.problem(index)
        if not problem.interpreted:  # that kind keeps the states of its last search
            self._latest = (part, index), problem
        return problem
