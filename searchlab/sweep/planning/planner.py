"""Multiplies a config out into runs, and finds all that is wrong with it before anything starts."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from searchlab import problems, usercode
from searchlab.errors import InputError, number, whole
from searchlab.problems import formulas
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.rows import identity
from searchlab.rows.folder import folder_at
from searchlab.solving import reference, variants
from searchlab.solving.limits import limits_of, seconds_for_loading
from searchlab.sweep.config import Block, Config, keys
from searchlab.sweep.config.blocks import check_size
from searchlab.sweep.config.folders import without_suffix
from searchlab.sweep.planning.loading import Loader
from searchlab.sweep.planning.plan import Entry, Part, Plan
from searchlab.sweep.planning.request import Incompatible, Request
from searchlab.sweep.planning.submissions import Submission, Submissions
from searchlab.sweep.planning.usage import Usage

MAX_RUNS, MAX_REPEATS = 20_000_000, 1000


def make_plan(config: Config) -> Plan:
    """Raises an `InputError` for whatever is wrong with the config. It runs no search."""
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

    settings = planner.first
    named = [without_suffix(str(name)) for block in config.blocks for name in block["problem"]]
    chosen = dict.fromkeys("python" if usercode.is_reference(name) else name for name in named)
    name, out, workers = settings["name"], settings["out"], settings["workers"]
    if name is None:
        name = config.experiment or "+".join(chosen)
    folder = folder_at(Path("results", str(name)) if out is None else str(out))
    if workers is not None:
        workers = whole("workers", workers, 0, 4096)
    address, seconds = settings["ray"]["address"], settings["reference"]["seconds"]
    if address is not None and workers is not None:
        raise InputError("workers is for a local run; with ray.address, the whole cluster is used")
    if not isinstance(settings["ray"]["runtime_env"], dict | None):
        raise InputError("ray.runtime_env must be a mapping, as in ray.runtime_env={pip:[scipy]}")
    return Plan(
        parts=list(planner.parts.values()),
        repeats=planner.repeats,
        notes=list(planner.notes),
        folder=folder,
        workers=workers,
        address=None if address in (None, "local") else str(address),
        runtime_env=settings["ray"]["runtime_env"],
        memory_is_auto=settings["limits"]["memory_mb"] == "auto",
        reference_seconds=None if seconds is None else number("reference.seconds", seconds),
        settings=settings,
        snapshot=loader.snapshot,
        loading_seconds=loader.seconds,
        environment=loader.environment,
        workers_digests=loader.workers_digests,
        unrepeatable=loader.unrepeatable,
    )


def _with_states_joined(config: Config, block: Block) -> Iterator[Block]:
    """A copy of the block for each of its problems.

    `problem.start=3,4` was split at its comma, like any sweep. Where the problem reads that as one
    value, such as a cell or a board, it is joined again.
    """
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


class _Planner:
    """Builds a plan's parts from one combination of values at a time."""

    def __init__(self, config: Config, loader: Loader) -> None:
        self.config, self.loader, self.size = config, loader, 0
        self.first: dict[str, Any] = {}
        self.repeats, self._submissions = 1, Submissions(loader)
        self.parts: dict[str, Part] = {}
        self.notes: dict[str, None] = {}
        self._entries: dict[tuple[str, str], Entry] = {}
        self._loaded: dict[str, list[tuple[InstanceSet, list[Problem]]]] = {}
        self._compared: set[str] = set()
        self._usage = Usage(config)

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
        limits = limits_of(**config["limits"])
        indices = instances.select(config["instances"])
        instances.limit_making(self.loader.seconds, limits.memory_mb)
        try:
            if key:
                found = self._submissions.fit(matched, key, request, samples)
            else:
                found = [(request.fit(samples), None)]
        except Incompatible as incompatibility:
            self.notes[f"Left out on {problem}: {incompatibility}"] = None
            self._usage.note_left_out(chosen, str(incompatibility))
            return
        # A file that cannot be run says nothing of which keys are in use.
        working = [fit for fit, submission in found if not (submission and submission.error)]
        for not_taken in [fit.not_taken for fit in working] or [{}]:
            self._usage.note(chosen, request, not_taken)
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
        """Raises if a value that the user gave is used by no run, and adds notes on unused keys."""
        self._usage.refuse_unused(has_runs=bool(self.parts))
        planned = [entry.variant for entry in self._entries.values()]
        is_seeded = any("seed" in part.instances.options for part in self.parts.values())
        self.notes |= dict.fromkeys(self._usage.notes(planned, is_seeded))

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

    def _set_up_loader(self, settings: dict[str, Any]) -> None:
        limits = limits_of(**settings["limits"])
        self.loader.seconds = seconds_for_loading(settings["loading"]["seconds"], limits.seconds)
        match settings["ray"]["runtime_env"]:
            case {"env_vars": dict(variables)} if str(settings["workers"]) != "0":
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
