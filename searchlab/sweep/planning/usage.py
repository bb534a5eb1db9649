"""Finds the keys and values that the user gave but no run uses, so that none is silently ignored."""

from collections.abc import Iterator
from typing import Any

from searchlab.algorithms import ALGORITHMS
from searchlab.engine.declaration import SETTINGS, Variant
from searchlab.errors import InputError
from searchlab.sweep.config import Config, keys
from searchlab.sweep.planning.request import Request


class Usage:
    """Which (key, value) pairs the combinations planned so far have used."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._used: set[tuple[str, str]] = set()
        self._unused: dict[tuple[str, str], str] = {}  # with the reason
        self._is_taken: dict[str, bool] = {}  # of the keys offered to algorithms and heuristics

    def note(self, chosen: dict[str, Any], request: Request, not_taken: dict[str, str]) -> None:
        """Record one planned combination. `not_taken` are the keys that its variant ignores."""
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

    def note_left_out(self, chosen: dict[str, Any], reason: str) -> None:
        """Record a combination that does not fit its problem."""
        self._unused |= {(key, str(value)): reason for key, value in chosen.items()}

    def refuse_unused(self, has_runs: bool) -> None:
        """Raises if nothing is left to run, or if a value that must be used is used nowhere."""
        unused = {pair: reason for pair, reason in self._unused.items() if pair not in self._used}
        if not has_runs:
            raise InputError(next(iter(unused.values())))
        for (key, value), reason in unused.items():
            if key in self.config.must_fit:
                raise InputError(f"{key}={value} fits nowhere in this sweep: {reason}")

    def notes(self, planned: list[Variant], has_seeded_problem: bool) -> Iterator[str]:
        """A sentence for each key that has no effect, but is no error."""
        # A file's key may be meant for an algorithm that is not in this sweep, or be misspelled.
        unused = {key for key, is_taken in self._is_taken.items() if not is_taken}
        unused = unused and unused - {*keys.shipped(), *(key for key, _ in self._used)}
        for key in self.config.must_fit & set(SETTINGS):
            if not any(_uses(variant, key) for variant in planned):
                unused.add(key)
        for key in sorted(unused):
            user = "heuristic" if keys.is_heuristic_parameter(key) else "algorithm"
            yield f"No {user} here uses {key}"
        is_seed_unused = all(variant.seed is None for variant in planned)
        if is_seed_unused and "seed" in self.config.must_fit - self.config.interpolated:
            yield "No run here uses seed. For other instances, set problem.seed"
        if not has_seeded_problem and any(key == "problem.seed" for key, _ in self._used):
            yield "No problem here uses problem.seed, since all instances are given"


def _uses(variant: Variant, key: str) -> bool:
    return key in ALGORITHMS[variant.algorithm].settings or getattr(variant, key) is not None
