"""Keeps track of what is left to run, and turns each result into a row."""

import math
import random
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from searchlab.algorithms import ALGORITHMS
from searchlab.engine.declaration import Variant
from searchlab.engine.properties import Properties
from searchlab.errors import InputError
from searchlab.rows import identity, measures
from searchlab.rows.measures import Optimum
from searchlab.rows.reading import parts, read_part
from searchlab.rows.store import Store
from searchlab.solving import reference
from searchlab.sweep.execution.order import balanced_orders
from searchlab.sweep.messages import PROOF, Run
from searchlab.sweep.observer import Observer
from searchlab.sweep.planning.resume import UNPROVED_LOG, PartProgress, Resumption

# A variant is abandoned once so many of its runs have failed in the same way, if no run of the
# sweep has worked yet.
MAX_SAME_FAILURES = 50


class Tracker:
    """Gives an executor the runs to do, and takes their results."""

    def __init__(
        self,
        resumption: Resumption,
        reference_seconds: float | None,
        store: Store,
        observer: Observer,
    ) -> None:
        self.by_part, self.store, self.observer = resumption.by_part, store, observer
        self.remaining, self._data_files = resumption.to_do, resumption.data_files
        self.statuses: Counter[str] = Counter()
        self.skipped = 0
        self.search_seconds = 0.0
        self.python_seconds: dict[str, float] = {}  # by function that could be marked
        self._reference_seconds = reference_seconds
        self._failures: Counter[tuple[int, int, str]] = Counter()
        self._abandoned: set[tuple[int, int]] = set()
        self._finished: list[tuple[dict[str, Any], PartProgress, int]] = []  # since the last tick

    def has_work(self) -> bool:
        """Whether any run, or any proof of an optimum, is left to do."""
        proofs = (self._to_prove(progress).any() for progress in self.by_part)
        return bool(self.remaining) or any(proofs)

    def runs(self) -> Iterator[Run]:
        """An instance at a time, and on it a round of the variants for each repeat.

        The proof of the optimum goes first, unless an optimal algorithm may make it needless.
        Submissions come last, one after another, since each has a process of its own.
        """
        rng = random.Random(0)
        for part, progress in enumerate(self.by_part):
            variants = [entry.variant for entry in progress.part.entries]
            exact = {n for n, variant in enumerate(variants) if _may_be_exact(variant)}
            orders = balanced_orders(len(variants), rng, shuffle_first=part > 0)
            to_prove = self._to_prove(progress)
            submitted = {n for n, entry in enumerate(progress.part.entries) if entry.submission}
            for index, missing in _missing_repeats(progress, to_prove):
                entries = [
                    n for done in range(max(missing)) for n in next(orders) if missing[n] > done
                ]
                if submitted:
                    entries = [n for n in entries if n not in submitted]
                if to_prove[index]:
                    entries.insert(0 if exact.isdisjoint(entries) else len(entries), PROOF)
                for entry in entries:
                    yield part, index, entry
        yield from self._runs_of_submissions()

    def _runs_of_submissions(self) -> Iterator[Run]:
        submitted = sorted(
            (entry.submission.reference, part, n)
            for part, progress in enumerate(self.by_part)
            for n, entry in enumerate(progress.part.entries)
            if entry.submission
        )
        for _, part, n in submitted:
            for index in np.nonzero(self.by_part[part].to_do[n])[0].tolist():
                yield part, index, n

    def is_wanted(self, run: Run) -> bool:
        """Whether a run is still needed. It is asked just before the run is sent."""
        part, index, entry = run
        if entry == PROOF:
            entries = range(len(self.by_part[part].to_do))
            all_abandoned = self._abandoned and all((part, n) in self._abandoned for n in entries)
            return math.isnan(self.by_part[part].costs[index]) and not all_abandoned
        if (part, entry) in self._abandoned:
            self.skipped += 1
            self.remaining -= 1
            return False
        return True

    def record(self, run: Run, columns: dict[str, Any]) -> None:
        """Take in a run's result, which is as `Work.do` gives it."""
        part, index, entry = run
        progress = self.by_part[part]
        instances = progress.part.instances
        if "files" in columns:
            code = progress.users_code[None if entry == PROOF else entry]
            code |= set(progress.reference.code if entry == PROOF else ())
            try:
                self._data_files.note(self.store, code, columns.pop("files"))
            except InputError as change:
                if entry == PROOF or not progress.part.entries[entry].submission:
                    raise
                cause = str(change).partition(", so ")[0]  # the other submissions go on
                columns = measures.finished({"status": "error", "error": cause}, None, time.time())
        if optimum := columns.pop("optimum", None):
            progress.costs[index], progress.lengths[index] = optimum
        digest = progress.instance_digest(index)
        if entry == PROOF:
            progress.unproved[index] = not optimum
            if optimum:
                progress.reference.note(self.store, (instances.label, instances.id(index)))
            is_cut_short = columns.get("status") == "error" or "limit_memory_mb" in columns
            if not optimum and not is_cut_short:
                tried = {
                    "problem": instances.label,
                    "instance": instances.id(index),
                    "instance_digest": digest,
                    "reference": progress.reference.digest,
                }
                self.store.note(UNPROVED_LOG, {**tried, "seconds": self._reference_seconds})
            return
        self.search_seconds += columns.get("seconds", 0.0)
        for name, seconds in columns.pop("python_seconds", ()):
            self.python_seconds[name] = self.python_seconds.get(name, 0.0) + seconds
        planned = progress.part.entries[entry]
        # Repeats are all alike, so a result is given the lowest number that is missing.
        repeat = int(progress.to_do[entry][index].argmax())
        progress.to_do[entry][index, repeat] = False
        row = identity.columns(instances, index, planned.variant, planned.limits, repeat + 1)
        row |= columns
        row["instance_digest"], row["code_digest"] = digest, progress.code_digests[entry]
        self._finished.append((row, progress, index))
        self.remaining -= 1
        self.statuses[row["status"]] += 1
        if self.statuses.keys() == {"error"} and not planned.submission:
            self._count_failure(part, entry, row["error"])

    def tick(self) -> None:
        """Pass the finished rows to the store, and tell the observer. Executors call it often."""
        self._store_finished()
        self.store.check()
        self.observer.progressed(self.statuses)

    def fill_optima(self) -> None:
        """Give stored rows the optima proved since. If the proof failed, an optimal run's cost is used."""
        self._store_finished()
        self.store.flush()
        names = "problem instance algorithm heuristic status bound cost length optimal_cost"
        by_label = {progress.part.instances.label: progress for progress in self.by_part}
        proved: dict[tuple[str, str], Optimum] = {}
        by_runs: dict[tuple[str, str], Optimum] = {}
        for path in parts(self.store.folder):
            table = read_part(path, names.split())
            chunk = table.filter(table["optimal_cost"].is_null())
            rows = zip(*chunk.to_pydict().values(), strict=True)
            for problem, instance, algorithm, heuristic, status, bound, cost, length, _ in rows:
                progress, key = by_label.get(problem), (problem, instance)
                index = progress.part.instances.index(instance) if progress else None
                if progress is None or index is None:
                    continue
                if optimum := _optimum(progress, index):
                    proved[key] = optimum
                elif (
                    status == "solved"
                    and length is not None  # else the cost is unchecked
                    and reference.is_exact(algorithm, heuristic, bound)
                    and not self._awaits_proof(progress, index)
                ):
                    found = Optimum(cost, length)
                    by_runs[key] = min(found, by_runs.get(key, found))
        self.store.fill(by_runs | proved)

    def _store_finished(self) -> None:
        """Results come in batches, so a row can have the optimum that a run after it proved."""
        finished, self._finished = self._finished, []
        for row, progress, index in finished:
            self.store.add(row | measures.optimality(row, _optimum(progress, index)))

    def _awaits_proof(self, progress: PartProgress, index: int) -> bool:
        is_open = progress.planned[index] and not progress.unproved[index]
        return self._reference_seconds != 0 and bool(is_open)

    def _to_prove(self, progress: PartProgress) -> Any:
        unknown = progress.planned & np.isnan(progress.costs)
        return unknown & ~progress.unproved & (self._reference_seconds != 0)

    def _count_failure(self, part: int, entry: int, error: str) -> None:
        """Failures are alike if they have the same kind and place, whatever state they name."""
        lines = error.splitlines() or [""]
        places = [line for line in lines if line.lstrip().startswith("File ")]
        way = "".join(places[-1:]) + lines[-1].partition(":")[0]
        self._failures[part, entry, way] += 1
        if self._failures[part, entry, way] >= MAX_SAME_FAILURES:
            self._abandoned.add((part, entry))


def _missing_repeats(progress: PartProgress, to_prove: Any) -> Iterator[tuple[int, list[int]]]:
    """Each instance with work left, and for each entry how many of its repeats are missing."""
    for begin in range(0, len(to_prove), 1024):
        chunk = slice(begin, begin + 1024)
        missing = np.stack([flags[chunk].sum(1, np.int16) for flags in progress.to_do], axis=1)
        for offset in np.flatnonzero(missing.any(axis=1) | to_prove[chunk]).tolist():
            yield begin + offset, missing[offset].tolist()


def _may_be_exact(variant: Variant) -> bool:
    bound = ALGORITHMS[variant.algorithm].bound(variant, Properties.CONSISTENT, True)
    return reference.is_exact(variant.algorithm, variant.heuristic, bound)


def _optimum(progress: PartProgress, index: int) -> Optimum | None:
    cost = progress.costs[index]
    return None if math.isnan(cost) else Optimum(float(cost), int(progress.lengths[index]))
