"""The files that a pattern such as `homework/*.py:h` matches. Each is called a submission.

A submission is loaded only in a fork of its own, so whatever it does is its own error.
"""

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from searchlab import usercode
from searchlab.engine.declaration import Variant
from searchlab.errors import InputError, whole
from searchlab.problems import formulas
from searchlab.problems.problem import Problem
from searchlab.solving import variants
from searchlab.sweep.planning.bundle import Bundle
from searchlab.sweep.planning.fork import Fork
from searchlab.sweep.planning.loading import Loader
from searchlab.sweep.planning.request import Fit, Request
from searchlab.sweep.planning.trial import Failed
from searchlab.wording import visible

_PATTERN = re.compile(r"(.*[*?\[].*):([\w.]+)")
_FORM = "A pattern has the form homework/*.py:h, and cannot be part of a sum or a maximum"


@dataclass
class Submission:
    """One file that a pattern matched, with the function's name, as in `homework/ada.py:h`."""

    reference: str
    error: str | None = None  # why it cannot be run
    code: Bundle | None = None  # its files, once it has been loaded


def matching(value: Any) -> list[Submission] | None:
    """One for each file that a pattern matches, in the order of their names. None if it is no pattern."""
    if type(value) is not str:
        return None
    named = _files_named(value)
    if not (match := _PATTERN.fullmatch(value)):
        if named is None and re.search(r"\*\D.*py", value):
            raise InputError(f"{value} cannot be read. {_FORM}")
        return None
    pattern, function = match.groups()
    if _is_file(pattern) or (named is not None and all(map(_is_file, named))):
        return None  # such as 2*mine.py:h
    paths = glob.glob(os.path.expanduser(pattern), recursive=True)
    if found := {os.path.normpath(p) for p in paths if p.endswith(".py") and not os.path.isdir(p)}:
        return [_submission(path, function) for path in sorted(found)]
    if named is not None and not any(map(glob.has_magic, named)):
        return None  # a formula, whose missing file is reported as usual
    raise InputError(f"no .py file matches {pattern}. {_FORM}")


def _files_named(formula: str) -> list[str] | None:
    """None if it is no formula."""
    try:
        places = map(usercode.place_of, formulas.names(formula))
    except InputError:
        return None
    return [place for place in places if place.endswith(".py")]


def _is_file(path: str) -> bool:
    return os.path.isfile(os.path.expanduser(path))


def _submission(path: str, function: str) -> Submission:
    shown = visible(path)
    if _files_named(f"{shown}:{function}") != [shown]:  # it would be read as a formula
        shown = f"./{os.path.relpath(shown)}"
    error = None if visible(path) == path else "the file's name is not plain text; rename it"
    return Submission(f"{shown}:{function}", error)


class Submissions:
    """Loads submissions, and fits them to a plan's problems."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._matched: dict[str, list[Submission] | None] = {}

    def of(self, value: Any) -> list[Submission] | None:
        """As `matching`, but the folder is listed only once."""
        if not isinstance(value, str):
            return None
        if value not in self._matched:
            self._matched[value] = matching(value)
        return self._matched[value]

    def fit(
        self, matched: list[Submission], key: str, request: Request, samples: Sequence[Problem]
    ) -> list[tuple[Fit, Submission | None]]:
        """A variant for each, in which it is the `heuristic` or the `target`, as `key` says.

        It raises only for the other settings. A submission's own fault becomes its `error`.
        """
        stand_in = _stand_in(key, request, samples)
        if key == "heuristic" and stand_in.variant.heuristic is None:
            return [(stand_in, None)]
        found: list[tuple[Fit, Submission | None]] = []
        for submission in matched:
            try:
                asked = request.naming(key, submission.reference)
                found.append((self._fit_one(submission, asked, samples), submission))
            except Failed as failure:
                variant = _unloaded(stand_in.variant, key, submission.reference, request)
                found.append((Fit(variant, {}), Submission(submission.reference, str(failure))))
        return found

    def _fit_one(self, submission: Submission, request: Request, samples: Sequence[Problem]) -> Fit:
        if submission.error:
            raise Failed(submission.error)
        reference, loader = submission.reference, self._loader
        snapshot = loader.entered_snapshot()
        steps = {"load": lambda: _loaded(reference), "fit": lambda: request.fit(samples)}
        fork = Fork(lambda step: steps[step](), loader.environment)
        with fork, loader.waiting(f"loading {reference}"):
            try:
                code: Bundle = fork.call(loader.seconds, "load")
            except Failed as failure:  # it is not tried again for the next variant
                submission.error = f"loading failed{_without_name(str(failure), reference)}"
                raise Failed(submission.error) from None
            submission.code = submission.code or code
            snapshot.sources = code.shipment.sources | snapshot.sources
            fit: Fit = fork.call(loader.seconds, "fit")
        return fit


def _without_name(error: str, reference: str) -> str:
    """What follows "loading failed": the place, if it is known, and the cause."""
    own = f"{reference} failed"
    return error.removeprefix(own) if error.startswith(own) else f": {error}"


def _stand_in(key: str, request: Request, samples: Sequence[Problem]) -> Fit:
    """With a harmless function in place of the pattern."""
    if key == "heuristic":
        return request.naming(key, "zero").fit(samples)
    plain = replace(request, options={"name": "python"})
    return plain.naming(key, lambda problem: None).fit(samples)


def _unloaded(stand_in: Variant, key: str, reference: str, request: Request) -> Variant:
    """The variant for the rows of a submission that cannot be run."""
    if key == "heuristic":
        seed = whole("seed", request.settings.get("seed") or 0)
        return variants.labelled(replace(stand_in, heuristic=reference, seed=seed))
    options = tuple(sorted((dict(stand_in.options) | {key: reference}).items()))
    return variants.labelled(replace(stand_in, options=options))


def _loaded(reference: str) -> Bundle:
    usercode.dedicate_to(reference)
    code = Bundle()
    usercode.load(reference)
    code.add(reference)
    return code
