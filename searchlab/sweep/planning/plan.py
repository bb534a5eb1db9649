"""Multiplies a config out into runs, and finds all that is wrong with it before anything starts."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from searchlab import problems, usercode
from searchlab.algorithms import ALGORITHMS
from searchlab.engine.compiling.structs import Array
from searchlab.engine.declaration import SETTINGS, Variant
from searchlab.engine.runtime.limits import Limits
from searchlab.errors import InputError, number, whole
from searchlab.problems import formulas
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.rows import identity
from searchlab.rows.folder import Folder, folder_at
from searchlab.solving import reference, variants
from searchlab.sweep.config import Block, Config, keys
from searchlab.sweep.config.blocks import check_size
from searchlab.sweep.config.folders import without_suffix
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.fitting import Incompatible, Request
from searchlab.sweep.planning.loading import Loader
from searchlab.sweep.planning.submissions import Submission, Submissions
from searchlab.sweep.work import Work
from searchlab.usercode.snapshot import Snapshot

MAX_RUNS, MAX_REPEATS = 20_000_000, 1000


@dataclass
class Entry:
    """A variant, and the instances that it runs on."""

    variant: Variant
    limits: Limits
    indices: Sequence[int] | Array  # in rising order
    submission: Submission | None = None  # if a pattern matched its heuristic or its algorithm


@dataclass
class Part:
    instances: InstanceSet
    entries: list[Entry] = field(default_factory=list)
    reference_heuristic: str | None = None


@dataclass
class Plan:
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
        for key in ("trace", "picture"):
            if self.settings[key]:
                raise InputError(f"{key} is for `searchlab solve`, which shows one search")


def make_plan(config: Config) -> Plan:
    usercode.unload()
    combinations = [each for block in config.blocks for each in _with_states_joined(config, block)]
    check_size(combinations)
    with Loader() as loader:
        planner = _Planner(config, loader)
        for block in combinations:
            influential = config.influential(block)
            for values in itertools.product(*block.values()):
                planner.add(dict(zip(block, values, strict=True)), influential)
        planner.check_every_value_fits()
        planner.choose_reference()

    wide = planner.first
    named = [without_suffix(str(name)) for block in config.blocks for name in block["problem"]]
    chosen = dict.fromkeys("python" if usercode.is_reference(name) else name for name in named)
    name = str(config.experiment or "+".join(chosen) if wide["name"] is None else wide["name"])
    folder = folder_at(Path("results", name) if wide["out"] is None else str(wide["out"]))
    workers = None if wide["workers"] is None else whole("workers", wide["workers"], 0, 4096)
    address, seconds = wide["ray"]["address"], wide["reference"]["seconds"]
    if address is not None and workers is not None:
        raise InputError("workers is for a local run; with ray.address, the whole cluster is used")
    if not isinstance(wide["ray"]["runtime_env"], dict | None):
        raise InputError("ray.runtime_env must be a mapping, as in ray.runtime_env={pip:[scipy]}")
    return Plan(
        parts=list(planner.parts.values()),
        repeats=planner.repeats,
        notes=list(planner.notes),
        folder=folder,
        workers=workers,
        address=None if address in (None, "local") else str(address),
        runtime_env=wide["ray"]["runtime_env"],
        memory_is_auto=wide["limits"]["memory_mb"] == "auto",
        reference_seconds=None if seconds is None else number("reference.seconds", seconds),
        settings=wide,
        snapshot=loader.snapshot,
        loading_seconds=loader.seconds,
        environment=loader.environment,
        workers_digests=loader.workers_digests,
        unrepeatable=loader.unrepeatable,
    )


def _with_states_joined(config: Config, block: Block) -> Iterator[Block]:
    """The block for each of its problems. Commas in one board, cell or order of rules are no sweep."""
    for name in block["problem"]:
        domain = config.domain(name)
        own = {**block, "problem": [name]}
        for key in own.keys() & {"problem.start", "problem.goal", "problem.order"}:
            text = ",".join(map(str, own[key]))
            is_split = len(own[key]) > 1 and text.count(",") < len(own[key])
            if is_split and domain and domain.is_one_value(key.removeprefix("problem."), text):
                own[key] = [text]
        yield own


def _references(config: dict[str, Any], but: str | None) -> list[str]:
    """The user's functions in the settings of a variant, which are loaded when it is checked."""
    target = None if but == "target" else config["algorithm"].get("target")
    names = filter(usercode.is_reference, [str(config["weighting"]), str(target)])
    return [*names, *_functions_in(None if but == "heuristic" else config["heuristic"])]


def _functions_in(heuristic: Any) -> list[str]:
    names = formulas.names(str(heuristic)) if usercode.is_reference(str(heuristic)) else ()
    return list(filter(usercode.is_reference, names))


def _uses(variant: Variant, key: str) -> bool:
    return key in ALGORITHMS[variant.algorithm].settings or getattr(variant, key) is not None


class _Planner:
    def __init__(self, config: Config, loader: Loader) -> None:
        self.config, self.loader, self.size = config, loader, 0
        self.first: dict[str, Any] = {}
        self.repeats, self._submissions = 1, Submissions(loader)
        self.parts: dict[str, Part] = {}
        self.notes: dict[str, None] = {}
        self._entries: dict[tuple[str, str], Entry] = {}
        self._loaded: dict[str, list[tuple[InstanceSet, list[Problem]]]] = {}
        self._compared: set[str] = set()
        self._used: set[tuple[str, str]] = set()
        self._unused: dict[tuple[str, str], str] = {}  # with the reason
        self._is_taken: dict[str, bool] = {}  # of the keys offered to algorithms and heuristics

    def add(self, chosen: dict[str, Any], influential: list[str]) -> None:
        if not self.first:
            self._set_up_loader(
                self.config.resolved(chosen, ["loading", "limits", "ray", "workers"])
            )
        if chosen["algorithm"] is None:
            (_, samples), *_ = self._load(self.config.resolved(chosen, ["problem"])["problem"])
            usual = self.config.algorithm_for(chosen["problem"], samples[0].problem_type)
            chosen = chosen | {"algorithm": usual}
        self._check_sweep_wide(chosen, influential)
        config = self.config.resolved(chosen, [*keys.GROUPS, *variants.KEYS, "instances", "limits"])
        loaded = self._load(config["problem"])
        for instances, samples in loaded:
            name = instances.label if len(loaded) > 1 else chosen["problem"]
            self._add_on(name, instances, samples, chosen, config)

    def _add_on(
        self,
        problem: str,
        instances: InstanceSet,
        samples: list[Problem],
        chosen: dict[str, Any],
        config: dict[str, Any],
    ) -> None:
        key, matched = self._pattern_in(config)
        for name in _references(config, but=key):
            self.loader.try_module(name)
        request = self._request(chosen, config)
        limits = variants.limits_of(**config["limits"])
        indices = instances.select(config["instances"])
        instances.limit_making(self.loader.seconds, limits.memory_mb)
        try:
            if key:
                found = self._submissions.fit(matched, key, request, samples)
            else:
                found = [(request.fit(samples), None)]
        except Incompatible as incompatibility:
            self.notes[f"Left out on {problem}: {incompatibility}"] = None
            self._unused |= {
                (key, str(value)): str(incompatibility) for key, value in chosen.items()
            }
            return
        # A file that cannot be run says nothing of which keys are in use.
        working = [fit for fit, submission in found if not (submission and submission.error)]
        for not_taken in [fit.not_taken for fit in working] or [{}]:
            self._note_use(chosen, request, not_taken)
        for fit, submission in found:
            self._enter(instances, Entry(fit.variant, limits, indices, submission))

    def _pattern_in(self, config: dict[str, Any]) -> tuple[str | None, list[Submission]]:
        """The key whose value is a pattern, if there is one, and what that matches."""
        values = {"heuristic": config["heuristic"], "target": config["algorithm"].get("target")}
        found = [(key, each) for key, v in values.items() if (each := self._submissions.of(v))]
        if len(found) > 1:
            raise InputError("heuristic and algorithm cannot both be patterns; grade one at a time")
        return found[0] if found else (None, [])

    def _request(self, chosen: dict[str, Any], config: dict[str, Any]) -> Request:
        preset = self.config.presets.get("algorithm", chosen["algorithm"])
        return Request(
            config["algorithm"],
            {key: config[key] for key in variants.KEYS if self.config.sets(chosen, key)},
            {k.partition(".")[2]: v for k, v in config.items() if keys.is_heuristic_parameter(k)},
            preset.own if preset.is_users_algorithm else None,
        )

    def _note_use(
        self, chosen: dict[str, Any], request: Request, not_taken: dict[str, str]
    ) -> None:
        offered = [f"heuristic.{name}" for name in request.offered]
        if request.preset_keys is not None:
            offered += [f"algorithm.{name}" for name in request.options]
        for key in offered:
            self._is_taken[key] = self._is_taken.get(key, False) or key not in not_taken
        for key, value in chosen.items():
            if key in not_taken:
                self._unused[key, str(value)] = not_taken[key]
            elif self.config.takes(chosen, key):
                self._used.add((key, str(value)))
            else:
                group = key.partition(".")[0]
                self._unused[key, str(value)] = f"{group}={chosen[group]} has no such key"

    def choose_reference(self) -> None:
        """Give `reference.heuristic` to the problems that it fits. The others are proved as usual."""
        if (heuristic := self.first["reference"]["heuristic"]) is None:
            return
        for name in _functions_in(heuristic):
            self.loader.try_module(name)
        refusals = {}
        for label, part in self.parts.items():
            try:
                found = [reference.relied_on(heuristic, each) for each in part.instances.samples()]
                part.reference_heuristic = found[0]
            except InputError as refusal:
                refusals[label] = refusal
        if len(refusals) == len(self.parts):
            raise next(iter(refusals.values()))
        self.notes |= {f"Not used on {label}: {why}": None for label, why in refusals.items()}

    def check_every_value_fits(self) -> None:
        unused = {pair: reason for pair, reason in self._unused.items() if pair not in self._used}
        if not self.parts:
            raise InputError(next(iter(unused.values())))
        for (key, value), reason in unused.items():
            if key in self.config.must_fit:
                raise InputError(f"{key}={value} fits nowhere in this sweep: {reason}")
        planned = [entry.variant for entry in self._entries.values()]
        # A file's key may be meant for an algorithm that is not in this sweep, or be misspelled.
        idle = {key for key, is_taken in self._is_taken.items() if not is_taken}
        idle = idle and idle - {*keys.shipped(), *(key for key, _ in self._used)}
        for key in self.config.must_fit & set(SETTINGS):
            if not any(_uses(variant, key) for variant in planned):
                idle.add(key)
        for key in sorted(idle):
            user = "heuristic" if keys.is_heuristic_parameter(key) else "algorithm"
            self.notes[f"No {user} here uses {key}"] = None
        is_seed_idle = all(variant.seed is None for variant in planned)
        if is_seed_idle and "seed" in self.config.must_fit - self.config.interpolated:
            self.notes["No run here uses seed. For other instances, set problem.seed"] = None
        is_seeded = any("seed" in part.instances.options for part in self.parts.values())
        if not is_seeded and any(key == "problem.seed" for key, _ in self._used):
            self.notes["No problem here uses problem.seed, since all instances are given"] = None

    def _check_sweep_wide(self, chosen: dict[str, Any], influential: list[str]) -> None:
        """An interpolation or a preset could give such a key, as `name`, a second value."""
        if (cause := repr([(key, chosen[key]) for key in influential])) in self._compared:
            return
        self._compared.add(cause)
        config = self.config.resolved(chosen)
        self.first = self.first or config
        self.repeats = whole("repeats", self.first["repeats"], 1, MAX_REPEATS)
        first = keys.flatten(self.first)
        for key, value in keys.flatten(config).items():
            if keys.is_sweep_wide(key) and value != first.get(key):
                values = "" if key in keys.MAPPINGS else f", {first.get(key)} and {value}"
                raise InputError(
                    f"{key} is for the whole sweep, but its runs give it different values{values}. "
                    "Give it one value, or run one command for each"
                )

    def _set_up_loader(self, wide: dict[str, Any]) -> None:
        limits = variants.limits_of(**wide["limits"])
        self.loader.seconds = variants.seconds_for_loading(
            wide["loading"]["seconds"], limits.seconds
        )
        match wide["ray"]["runtime_env"]:
            case {"env_vars": dict(variables)} if str(wide["workers"]) != "0":
                self.loader.environment = {str(k): str(v) for k, v in variables.items()}

    def _load(self, options: dict[str, Any]) -> list[tuple[InstanceSet, list[Problem]]]:
        if (key := repr(options)) not in self._loaded:
            found = map(self.loader.instances, problems.split(options))
            self._loaded[key] = [(instances, instances.samples()) for instances in found]
        return self._loaded[key]

    def _enter(self, instances: InstanceSet, new: Entry) -> None:
        variant, limits, indices = new.variant, new.limits, new.indices
        part = self.parts.setdefault(instances.label, Part(instances))
        if len(instances) > len(part.instances):  # they differ only in their count
            part.instances = instances
        if entry := self._entries.get(key := (instances.label, identity.settings_key(variant))):
            if entry.limits != limits:
                raise InputError(
                    f"{variant.label} on {instances.label} is in the sweep twice, with different limits"
                )
            self.size -= len(entry.indices)
            if not (isinstance(entry.indices, range) and entry.indices == indices):
                entry.indices = np.union1d(entry.indices, indices)
        else:
            entry = self._entries[key] = new
            part.entries.append(entry)
        self.size += len(entry.indices)
        if self.size * self.repeats > MAX_RUNS:
            raise InputError(f"the sweep has more than the limit of {MAX_RUNS:,} runs")
