"""A sweep's config: blocks of values to multiply, over the presets and the defaults."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from searchlab.engine.problem_type import ProblemType
from searchlab.errors import InputError
from searchlab.problems import DOMAINS, Domain
from searchlab.sweep.config import interpolation, keys
from searchlab.sweep.config.keys import GROUPS, Flat
from searchlab.sweep.config.layers import Preset, Presets

Block = dict[str, list[Any]]  # each key's values
MAX_COMBINATIONS = 200_000


@dataclass
class Config:
    """The settings of a command. In its methods, `chosen` is one value for each key of a block."""

    presets: Presets
    defaults: Flat  # from the user's searchlab.yaml
    experiment: str | None
    blocks: list[Block]  # `algorithm` is None where it is left to the problem
    overridden: list[str]  # the keys on the command line
    must_fit: set[str]  # keys whose every value has to be used somewhere
    interpolated: interpolation.Names = field(default_factory=interpolation.Names)
    now: datetime = field(default_factory=datetime.now)
    _bases: dict[str, Flat] = field(default_factory=dict)  # for each problem and algorithm

    def domain(self, problem: object) -> Domain | None:
        """The domain of a problem's preset, if it names a known one."""
        return DOMAINS.get(str(self.presets.get("problem", problem).own["problem.kind"]))

    def algorithm_for(self, problem: object, problem_type: ProblemType | None = None) -> Any:
        """The algorithm where none is chosen. Without `problem_type`, the domain gives it."""
        if problem_type is None:
            domain = self.domain(problem)
            problem_type = domain.problem.problem_type if domain else ProblemType.PATH
        said = self.defaults | self.presets.get("problem", problem).others.settings
        return said.get("algorithm") or problem_type.usual_algorithm

    def chosen_presets(self) -> list[Preset]:
        """Every preset that a run may use."""
        problems = dict.fromkeys(str(name) for block in self.blocks for name in block["problem"])
        named = [name for block in self.blocks for name in block["algorithm"]]
        if None in named:
            named += [
                self.algorithm_for(name, problem_type)
                for name in problems
                for problem_type in ProblemType
            ]
        algorithms = dict.fromkeys(str(name) for name in named if name is not None)
        found = [self.presets.get("problem", name) for name in problems]
        return found + [self.presets.get("algorithm", name) for name in algorithms]

    def takes(self, chosen: Flat, key: str) -> bool:
        """Whether a key applies to the chosen problem and algorithm."""
        group, _, rest = key.partition(".")
        if group not in GROUPS or not rest or group not in chosen:
            return True
        return self._preset(chosen, group).takes(key)

    def sets(self, chosen: Flat, key: str) -> bool:
        """Whether the user has set a top-level key. A copy of the shipped default does not count."""
        in_presets = any(key in self._preset(chosen, group).others.settings for group in GROUPS)
        usual = keys.DEFAULTS[key]
        return key in chosen or in_presets or self.defaults.get(key, usual) != usual

    def combined(self, chosen: Flat) -> dict[str, Any]:
        """The whole config, with `${…}` as it was written. Keys that its presets lack are left out."""
        taken = {key: value for key, value in chosen.items() if self.takes(chosen, key)}
        return keys.nested(self._over_presets(taken))

    def resolved(self, chosen: Flat, wanted: Iterable[str] | None = None) -> dict[str, Any]:
        """These top-level keys, or all of searchlab's own, with every `${…}` filled in."""
        config = self.combined(chosen)
        wanted = itertools.filterfalse(keys.is_variable, config) if wanted is None else wanted
        wanted = list(wanted)
        if "heuristic" in wanted:
            wanted += filter(keys.is_heuristic_parameter, config)
        choices = {group: self._name(chosen, group) for group in GROUPS}
        choices["experiment"] = self.experiment
        return interpolation.resolved(config, wanted, choices, self.now)

    def influential(self, block: Block) -> list[str]:
        """The keys of a block that can change the values of other keys, or that depend on them."""
        return [
            key
            for key, values in block.items()
            if key in GROUPS or self.interpolated.reach(key) or "${" in str(values)
        ]

    def shown(self, resolve: bool = False) -> dict[str, Any]:
        """For `--cfg job`: what all blocks share, and under `sweep` what they do not."""
        if resolve:
            return replace(self, blocks=list(self._resolved_blocks())).shown()
        shared = {
            k: v[0]
            for k, v in self.blocks[0].items()
            if len(v) == 1 and all(block.get(k) == v for block in self.blocks)
        }
        sweep = [
            {k: v if len(v) > 1 else v[0] for k, v in block.items() if k not in shared}
            for block in self.blocks
        ]
        return keys.nested(self._over_presets(shared)) | ({"sweep": sweep} if any(sweep) else {})

    def _resolved_blocks(self) -> Iterator[Block]:
        """Each block, split as far as is needed to give every `${…}` in it one value."""
        check_size(self.blocks)
        for block in self.blocks:
            split, parts, is_changed = self.influential(block), [], False
            for values in itertools.product(*(block[key] for key in split)):
                part = block | {key: [value] for key, value in zip(split, values, strict=True)}
                chosen = {key: values[0] for key, values in part.items()}
                written = self.combined(chosen)
                before, after = keys.flatten(written), keys.flatten(self.resolved(chosen, written))
                changed = {key: [value] for key, value in after.items() if value != before.get(key)}
                parts.append(keys.on_top(part, changed))
                is_changed |= bool(changed)
            yield from parts if is_changed else [block]

    def _name(self, chosen: Flat, group: str) -> Any:
        if group == "algorithm" and chosen[group] is None:
            known = "problem" in chosen
            return (
                self.algorithm_for(chosen["problem"]) if known else ProblemType.PATH.usual_algorithm
            )
        return chosen[group]

    def _preset(self, chosen: Flat, group: str) -> Preset:
        return self.presets.get(group, self._name(chosen, group))

    def _over_presets(self, chosen: Flat) -> Flat:
        names = {group: chosen[group] for group in GROUPS if group in chosen}
        if (label := str(names)) not in self._bases:
            flat, said = dict(keys.DEFAULTS), dict(self.defaults)
            for preset in [self._preset(names, group) for group in names]:
                flat |= preset.own
                said |= preset.others.settings
            said = {key: value for key, value in said.items() if self.takes(names, key)}
            self._bases[label] = keys.on_top(flat, said)
        flat = keys.on_top(self._bases[label], chosen)
        return {key: value for key, value in flat.items() if key not in GROUPS}


def check_size(blocks: Iterable[Block]) -> None:
    """Refuse blocks that have too many combinations to go through."""
    if sum(math.prod(map(len, block.values())) for block in blocks) > MAX_COMBINATIONS:
        raise InputError(
            f"the sweep has more than the limit of {MAX_COMBINATIONS:,} combinations of settings; "
            "for many instances, use problem.count or a file"
        )
