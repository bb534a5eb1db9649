"""Loads the user's code for a plan: from one snapshot, and only after a trial has shown that it ends."""

import dataclasses
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from searchlab import problems, usercode
from searchlab.errors import InputError
from searchlab.problems import python
from searchlab.problems.instances import InstanceSet
from searchlab.sweep.planning.trial import Failed, OutOfTime, Stopped, Trial
from searchlab.usercode.snapshot import Snapshot

SILENT_SECONDS = 10.0  # after which the user is told what the wait is for


class Loader(ExitStack):
    """Loads the user's code for a plan. It starts no process until it meets some."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: float | None = None
        self.environment: dict[str, str] = {}  # the variables that Ray will give the workers
        self.snapshot: Snapshot | None = None
        # By a set's label, the digests of the instances that a worker will make.
        self.workers_digests: dict[str, dict[str, str]] = {}
        self.unrepeatable: list[str] = []  # the targets that give other instances each time
        self._tried: set[str] = set()
        self._trial: Trial | None = None

    def try_module(self, reference: str) -> None:
        """Raises if loading the reference's module does not end."""
        if (where := usercode.place_of(reference)) not in self._tried:
            self._tried.add(where)
            self._try(self._shared_trial(), f"loading {where}", _load_module, reference)

    def instances(self, options: dict[str, Any]) -> InstanceSet:
        """As `problems.load`. The user's own instances get their digests."""
        if not (target := options.get("target")):
            return problems.load(options)
        self.try_module(str(target))
        activity = f"making the instances of {target}"
        tried = self._try(self._shared_trial(), activity, _make_instances, options)
        instances = problems.load(options)
        digests = python.digests(instances)
        if tried and tried != digests:
            # The cause may be one on which all workers agree, such as the order of a set.
            with Trial(self.environment) as second:
                _call(second, None, _enter_snapshot)
                again = self._try(second, activity, _make_instances, options)
            if again == tried and tried.keys() == digests.keys():
                self.workers_digests[instances.label] = tried
            else:
                self.unrepeatable.append(str(target))
        return dataclasses.replace(instances, digests=digests)

    def entered_snapshot(self) -> Snapshot:
        """The snapshot, which is in force from its first use until the plan is made."""
        if self.snapshot is None:
            self.snapshot = self.enter_context(Snapshot())
        return self.snapshot

    @contextmanager
    def waiting(self, activity: str) -> Iterator[None]:
        """If the block takes long, tell the user what the wait is for."""
        limit = "no limit" if self.seconds is None else f"a limit of {self.seconds:g} s"
        notice = f"Still {activity}, with {limit} (loading.seconds)…"
        timer = threading.Timer(SILENT_SECONDS, logging.getLogger("searchlab").warning, [notice])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _shared_trial(self) -> Trial:
        if self._trial is None:
            self.entered_snapshot()
            self._trial = self.enter_context(Trial(self.environment))
            _call(self._trial, None, _enter_snapshot)
        return self._trial

    def _try(self, trial: Trial, activity: str, *call: Any) -> Any:
        try:
            with self.waiting(activity):
                return _call(trial, self.seconds, *call)
        except Failed:  # it will fail in this process too, where a debugger can see it
            return None
        except OutOfTime as stop:
            raise InputError(
                f"{activity}: the code {stop}. If that is no endless loop, "
                "raise loading.seconds, or set it to null"
            ) from None
        except Stopped as stop:
            raise InputError(f"{activity}: the code {stop}") from None


def _call(
    trial: Trial, seconds: float | None, function: Callable[..., Iterator[Any]], *args: Any
) -> Any:
    (answer,) = trial.stream(seconds, function, *args)
    return answer


# These run in the trial process.


def _enter_snapshot() -> Iterator[None]:
    Snapshot().__enter__()
    yield None


def _load_module(reference: str) -> Iterator[None]:
    usercode.module_of(reference)
    yield None


def _make_instances(options: dict[str, Any]) -> Iterator[dict[str, str]]:
    yield python.digests(problems.load(options))
