"""Shows a plan, and then its progress: a live bar on a terminal, plain lines elsewhere."""

import datetime
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Self

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from searchlab.cli.printing import complain, console, say
from searchlab.engine.runtime import preparation
from searchlab.sweep.observer import Observer
from searchlab.sweep.planning.plan import Plan
from searchlab.wording import counted

LINE_SECONDS = 10.0
QUICK_SECONDS = 0.7  # set-up that ends sooner than this is not worth a word
_MOST_LISTED = 12


@contextmanager
def showing_setup() -> Iterator[None]:
    """Tell what this process is compiling or building."""
    with Display() as display, preparation.listening(lambda *news: display.preparing(0, *news)):
        yield


class Display(Observer):
    """The observer of a sweep on the command line. With `details`, it lists every variant."""

    def __init__(self, details: bool = False) -> None:
        self._details, self._total = details, 0
        self._statuses: Mapping[str, int] = {}
        self._activities: dict[int, tuple[str, float | None, float]] = {}
        self._said: set[str] = set()
        self._printed = self._drawn = time.monotonic()
        self._first_result: tuple[float, int] | None = None
        out = console(stderr=True)
        columns = SpinnerColumn(), BarColumn(24), TextColumn("{task.description}", markup=False)
        self._bar = Progress(*columns, console=out, transient=True) if out.is_terminal else None
        self._task = self._bar.add_task("", total=None) if self._bar is not None else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._hide_bar()

    def _hide_bar(self) -> None:
        if self._bar is not None and self._bar.live.is_started:
            self._bar.stop()

    def planned(self, plan: Plan, to_do: int, superseded: int) -> None:
        self._hide_bar()
        self._total = to_do
        for part in plan.parts[: None if self._details else _MOST_LISTED]:
            instances = counted(max(len(entry.indices) for entry in part.entries), "instance")
            variants = len({replace(entry.variant, seed=None) for entry in part.entries})
            say(f"{part.instances.label}: {instances}, {counted(variants, 'variant')}")
            for reading in part.instances.readings:
                say(f"  {reading}")
            for entry in part.entries if self._details else ():
                say(f"  {entry.variant.label}: {counted(len(entry.indices) * plan.repeats, 'run')}")
        if not self._details and len(plan.parts) > _MOST_LISTED:
            say(f"and {counted(len(plan.parts) - _MOST_LISTED, 'more problem')}")
        for note in plan.notes:
            say(note, "yellow")
        done = f", of which {plan.size - to_do:,} are done already" if to_do < plan.size else ""
        say(f"{counted(plan.size, 'run')} into {plan.folder}{done}")
        if superseded:
            rows = counted(superseded, "row")
            say(f"{rows} failed, met a lower limit or went stale: see _superseded/")

    def noticed(self, note: str) -> None:
        self._hide_bar()
        say(note, "yellow")

    def preparing(self, worker: int, activity: str | None, share_done: float | None) -> None:
        before = self._activities.pop(worker, None)
        if activity:
            since = before[2] if before else time.monotonic()
            self._activities[worker] = activity, share_done, since
        self._show()

    def progressed(self, statuses: Mapping[str, int]) -> None:
        self._statuses = statuses
        if time.monotonic() - self._drawn > 0.1:
            self._show()

    def _show(self) -> None:
        now = self._drawn = time.monotonic()
        activities = {
            activity + ("" if share is None else f" {share:.0%}"): (activity, share, since)
            for activity, share, since in self._activities.values()
        }
        if self._bar is not None and self._task is not None:
            shares = [share for _, share, _ in activities.values() if share is not None]
            runs = self._total or None, sum(self._statuses.values())
            total, done = (1, shares[0]) if shares else runs
            description = " · ".join(filter(None, [self._state(now), *activities]))
            self._bar.update(self._task, total=total, completed=done, description=description)
            self._bar.start()
            return
        for activity, _, since in activities.values():
            if activity not in self._said and now - since > QUICK_SECONDS:
                self._said.add(activity)
                complain(f"{activity}…")
        state = self._state(now)
        if now - self._printed > LINE_SECONDS:
            self._printed = now
            complain(" · ".join(filter(None, [state, *activities])))

    def _state(self, now: float) -> str:
        if not self._total:
            return ""
        done = sum(self._statuses.values())
        words = [f"{done:,}/{self._total:,} runs"]
        usual = ("solved", "unsolvable", "gave_up")
        words += [
            f"{count:,} {status}" for status, count in self._statuses.items() if status not in usual
        ]
        if done and not self._first_result:  # the rate is taken from here on, past the start-up
            self._first_result = now, done
        if any(now - since > QUICK_SECONDS for _, _, since in self._activities.values()):
            self._first_result = None
        if self._first_result and done > self._first_result[1]:
            began, done_before = self._first_result
            left = (self._total - done) * (now - began) / (done - done_before)
            words.append(f"{datetime.timedelta(seconds=round(left))} left")
        return " · ".join(words)
