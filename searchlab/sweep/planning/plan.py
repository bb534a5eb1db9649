"""A plan: every run that a command asks for, by problem and variant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import Variant
from searchlab.engine.runtime.limits import Limits
from searchlab.errors import InputError
from searchlab.problems.instances import InstanceSet
from searchlab.rows.folder import Folder
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.submissions import Submission
from searchlab.sweep.work import Work
from searchlab.usercode.snapshot import Snapshot


@dataclass
class Entry:
    """A variant, and the instances that it runs on."""

    variant: Variant
    limits: Limits
    indices: Sequence[int] | Array  # in rising order
    submission: Submission | None = None  # if a pattern matched its heuristic or its algorithm


@dataclass
class Part:
    """One problem's instances, and the variants that run on them."""

    instances: InstanceSet
    entries: list[Entry] = field(default_factory=list)
    reference_heuristic: str | None = None


@dataclass
class Plan:
    """Every run that a command asks for, checked, and the settings of the whole sweep."""

    parts: list[Part]
    repeats: int
    notes: list[str]
    folder: Folder
    workers: int | None
    address: str | None
    runtime_env: Any
    memory_is_auto: bool
    reference_seconds: float | None
    settings: dict[str, Any]  # the config of the first run, with every `${…}` filled in
    snapshot: Snapshot | None  # of the user's code, if there is any
    loading_seconds: float | None
    environment: dict[str, str]  # these three are the `Loader`'s
    workers_digests: dict[str, dict[str, str]]
    unrepeatable: list[str]

    @property
    def size(self) -> int:
        """The number of runs."""
        once = sum(len(entry.indices) for part in self.parts for entry in part.entries)
        return once * self.repeats

    @property
    def submissions(self) -> list[Submission]:
        """Those that its patterns matched, once for each variant."""
        return [e.submission for part in self.parts for e in part.entries if e.submission]

    def work(self, bundle: Bundle) -> Work:
        """What a process needs to do any run. `bundle` must hold all of the plan's code."""
        return Work(
            instances=[part.instances for part in self.parts],
            variants=[[(e.variant, e.limits) for e in part.entries] for part in self.parts],
            proof_limits=Limits(self.reference_seconds, self.parts[0].entries[0].limits.memory_mb),
            proof_heuristics=[part.reference_heuristic for part in self.parts],
            references=list(bundle.digests),
            stamps=bundle.stamps,
            submissions={
                (p, e): (entry.submission.reference, entry.submission.error)
                for p, part in enumerate(self.parts)
                for e, entry in enumerate(part.entries)
                if entry.submission
            },
            loading_seconds=self.loading_seconds,
        )

    def refuse_tracing(self) -> None:
        """Raises if `trace` or `picture` is set, since a sweep makes neither."""
        for key in ("trace", "picture"):
            if self.settings[key]:
                raise InputError(f"{key} is for `searchlab solve`, which shows one search")
