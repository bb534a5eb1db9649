"""Turns one combination of a sweep's values into a variant. This loads the user's functions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from searchlab.engine.declaration import Variant
from searchlab.errors import InputError
from searchlab.problems.problem import Problem
from searchlab.solving import fitting, variants


class Incompatible(InputError):
    """The settings are valid, but not for this problem."""


class Fit(NamedTuple):
    """A variant that fits its problem."""

    variant: Variant
    not_taken: dict[str, str]  # the keys that it has no use for, each with the reason


@dataclass(frozen=True)
class Request:
    """The settings of one variant as the user gave them, before they are checked."""

    options: dict[str, Any]  # the keys under `algorithm`
    settings: dict[str, Any]  # those of `variants.KEYS` that the user has set
    offered: dict[str, Any]  # the keys under `heuristic`
    # For a user's algorithm, the keys of its preset. Any other may be meant for another algorithm.
    preset_keys: Collection[str] | None = None

    def naming(self, key: str, function: Any) -> Request:
        """With this as its `heuristic` or its `target`."""
        if key == "heuristic":
            return replace(self, settings=self.settings | {key: function})
        return replace(self, options=self.options | {key: function})

    def fit(self, samples: Sequence[Problem]) -> Fit:
        """The variant for these settings. Raises `Incompatible` unless it fits all the samples."""
        not_taken = self._options_not_taken()
        options = {k: v for k, v in self.options.items() if f"algorithm.{k}" not in not_taken}
        variant = variants.variant_of(options, self.settings)
        try:
            variant = [fitting.fitted(variant, sample, self.offered) for sample in samples][0]
        except InputError as error:
            raise Incompatible(str(error)) from None
        return Fit(variant, not_taken | fitting.not_taken(variant, self.offered))

    def _options_not_taken(self) -> dict[str, str]:
        if self.preset_keys is None:
            return {}
        known = [f"algorithm.{name}" for name in variants.option_names(self.options)]
        reason = f"{self.options['target']} has no such parameter; it takes {', '.join(known)}"
        given = (f"algorithm.{name}" for name in self.options)
        return {key: reason for key in given if key not in (*known, *self.preset_keys)}
