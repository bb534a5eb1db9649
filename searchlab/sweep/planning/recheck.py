"""Before a resume trusts rows of the user's code, it checks that the code still behaves as it did.

Digests miss much: environment variables, databases, and files that a library in C reads.
"""

import math
import pickle
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from searchlab.engine.runtime.limits import Status
from searchlab.problems import formulas
from searchlab.rows.reading import read_columns
from searchlab.solving import variants
from searchlab.sweep import cluster
from searchlab.sweep.messages import Run
from searchlab.sweep.planning import probes
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.plan import Entry, Part, Plan
from searchlab.sweep.planning.probes import RANDOM, Difference, Kind, Probe
from searchlab.sweep.planning.trial import Failed, Stopped, Trial

SECONDS = 1.5  # for replaying and estimating, and as much again for searching
MOST_ROWS = 20_000  # that are replayed; of more, a sample
CHEAPEST, OTHERS = 3, 3  # how many runs of each variant are done again
MOST_RERUN_SECONDS = 1.0
# Another process shows what is random only from one process to the next, such as the order of a set.
OTHER_HASH_SEEDS = 1, 2
UNPLANNED = -2  # in place of an entry: a variant that the folder has and the plan has not
_COLUMNS = (
    "run_id problem instance variant status solution cost value optimal_cost h_start expanded "
    "generated seconds setup_seconds limit_seconds limit_expanded"
)
_REPEATABLE = Status.SOLVED, Status.UNSOLVABLE, Status.GAVE_UP, Status.NODE_LIMIT


@dataclass
class Findings:
    """Which of the user's code no longer gives the stored rows, and what to tell the user."""

    changed: set[frozenset[str]] = field(default_factory=set)  # each is as `code_of` gives it
    notes: dict[str, None] = field(default_factory=dict)

    def outdates(self, code: frozenset[str]) -> bool:
        """Whether rows that involve all of this code must be done again."""
        return any(changed <= code for changed in self.changed)

    def note_unchecked(self, reason: str) -> None:
        """Tell the user why some rows could not be checked."""
        self.notes[f"Some stored rows could not be checked on this machine: {reason}"] = None


def code_of(part: Part, entry: Entry | None = None) -> frozenset[str]:
    """The names of the user's code that a part's problem involves, and one of its variants."""
    target = part.instances.options.get("target")
    names = {str(target)} if target else set()
    if entry:
        names.update(variants.references(entry.variant))
        if "own" in formulas.names(entry.variant.heuristic or "zero"):
            names.add(f"{target}.heuristic")
    return frozenset(names)


def recheck(
    plan: Plan, bundle: Bundle, kept: Mapping[str, Run], withdrawn: Collection[tuple[str, str]]
) -> Findings:
    """`kept` has, by run id, the rows of the user's code whose digests still fit.

    The optima of the `withdrawn` (problem, instance) are not checked, as they are proved again.
    """
    rows = read_columns(plan.folder, _COLUMNS.split()).to_pandas()
    if withdrawn:
        rows.loc[
            rows.set_index(["problem", "instance"]).index.isin(list(withdrawn)), "optimal_cost"
        ] = None
    has_searched = rows["expanded"].notna() | rows["status"].isin(_REPEATABLE)
    rows = rows[rows["run_id"].isin(kept) & has_searched].sample(frac=1)
    rows = rows.drop_duplicates(["problem", "instance", "variant"])  # one repeat stands for all
    check = _Check(plan, bundle, _timeout(rows))
    queues = _quick_probes(plan, rows, kept), _search_probes(plan, rows, kept)
    try:
        check.run([list(queue) for queue in queues])
    except (Failed, Stopped) as error:  # as for code that only a notebook has
        check.findings.note_unchecked(str(error))
    return check.findings


def _timeout(rows: Any) -> float:
    """The seconds after which a probe is stuck. The first call of a function may well build a table."""
    slowest = max(rows["seconds"] + rows["setup_seconds"].fillna(0), default=0)
    limit = max(rows["limit_seconds"].fillna(math.inf), default=0)
    return float(min(15 + 2 * slowest, 5 + limit))


def _quick_probes(plan: Plan, rows: Any, kept: Mapping[str, Run]) -> Iterator[Probe]:
    seen = set()
    for row in _in_turns(rows, MOST_ROWS):
        run = kept[row["run_id"]]
        in_problem, in_search = _suspects(plan, run)
        if in_problem and row["solution"] is not None and (run[:2], row["solution"]) not in seen:
            seen.add((run[:2], row["solution"]))
            yield Probe(Kind.REPLAY, in_problem, run, row)
        if in_search and in_search != in_problem and row["h_start"] is not None:
            yield Probe(Kind.ESTIMATE, in_search, run, row)


def _search_probes(plan: Plan, rows: Any, kept: Mapping[str, Run]) -> Iterator[Probe]:
    rows = rows[rows["status"].isin(_REPEATABLE) & (rows["seconds"] <= MOST_RERUN_SECONDS)]
    by_cost = rows.sort_values("expanded", kind="stable")
    # The very cheapest may be too trivial to show anything, so a few others follow them.
    chosen = [
        *by_cost.groupby(["problem", "variant"], observed=True).head(CHEAPEST).index,
        *rows.groupby(["problem", "variant"], observed=True).head(OTHERS).index,
    ]
    seen = set()
    for row in _in_turns(rows.loc[list(dict.fromkeys(chosen))], MOST_ROWS):
        run = kept[row["run_id"]]
        in_problem, in_search = _suspects(plan, run)
        if in_search:
            yield Probe(Kind.RERUN, in_search, run, row)
        if in_problem and row["optimal_cost"] is not None and run[:2] not in seen:
            seen.add(run[:2])
            yield Probe(Kind.OPTIMUM, in_problem, run, row)


def _in_turns(rows: Any, most: int) -> list[dict[str, Any]]:
    """The first row of each variant, then the second of each, so that all are reached in time."""
    turns = (
        rows.groupby(["problem", "variant"], observed=True).cumcount().sort_values(kind="stable")
    )
    rows = rows.loc[turns.index[:most]].astype(object)
    records: list[dict[str, Any]] = rows.where(rows.notna(), None).to_dict("records")
    return records


def _suspects(plan: Plan, run: Run) -> tuple[frozenset[str], frozenset[str]]:
    """The code that must have changed if the run's problem differs, and if its search does."""
    part = plan.parts[run[0]]
    problems = code_of(part)
    if run[2] == UNPLANNED:
        return problems, frozenset()
    return problems, code_of(part, part.entries[run[2]]) - problems or problems


class _Check:
    def __init__(self, plan: Plan, bundle: Bundle, timeout: float) -> None:
        self.findings = Findings()
        self._timeout, self._loading_seconds = timeout, plan.loading_seconds
        self._environment = plan.environment
        # Workers may have packages, files and variables that the driver lacks.
        self._workers_differ = bool(plan.address or plan.runtime_env or cluster.is_running())
        self._shared = pickle.dumps(bundle.shipment), pickle.dumps(plan.work(bundle))

    def run(self, queues: list[list[Probe]]) -> None:
        suspected = self._examine(queues, SECONDS, hash_seed=0)
        for hash_seed in OTHER_HASH_SEEDS:
            again = self._examine([[probe for probe, _ in suspected]], math.inf, hash_seed)
            for probe, _ in [found for found in suspected if found not in again]:
                self._note_random(probe)
            suspected = [found for found in suspected if found in again]
        for probe, difference in suspected:
            self._note_changed(probe, difference.words)

    def _examine(
        self, queues: list[list[Probe]], seconds: float, hash_seed: int
    ) -> list[tuple[Probe, Difference]]:
        """The differences that came out the same at every try in one process."""
        queues = [[p for p in queue if not self.findings.outdates(p.code)] for queue in queues]
        if not any(queues):
            return []
        found, probe = [], None
        with self._trial(hash_seed) as trial:
            try:
                for queue in queues:
                    for n, difference in trial.stream(
                        self._timeout, probes.examine, queue, seconds
                    ):
                        probe = queue[n]
                        if difference == RANDOM:
                            self._note_random(probe)
                        elif difference and difference.is_exception and self._workers_differ:
                            self.findings.note_unchecked(difference.words)
                        elif difference:
                            found.append((probe, difference))
                return found
            except Stopped as stop:
                if probe is None:
                    raise
                self._note_changed(probe, f"the code {stop}")
        return self._examine(queues, seconds, hash_seed)  # without the code that was stuck

    @contextmanager
    def _trial(self, hash_seed: int) -> Iterator[Trial]:
        with Trial(self._environment, hash_seed) as trial:
            list(trial.stream(self._loading_seconds, probes.load, *self._shared, trial.scratch))
            yield trial

    def _note_changed(self, probe: Probe, words: str) -> None:
        if not self.findings.outdates(probe.code):
            self.findings.changed.add(probe.code)
            row = probe.row
            note = (
                f"{' with '.join(sorted(probe.code))} has changed, so its runs are done again. "
                f"For {row['variant']} on instance {row['instance']} of {row['problem']}, {words}."
            )
            self.findings.notes[note] = None

    def _note_random(self, probe: Probe) -> None:
        if not self.findings.outdates(probe.code):
            note = (
                f"{' with '.join(sorted(probe.code))} does not give the same results each time, "
                "so a change that is not in its files may go unnoticed."
            )
            self.findings.notes[note] = None
