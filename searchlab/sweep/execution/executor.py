"""Hands runs to Ray in batches of about a second, and takes their results as they come.

An autoscaler adds nodes for the batches that wait in Ray's queue. `request_resources` would not do: a
cluster has one such request for all its jobs, it outlives a driver that is killed, and Ray ignores
it altogether if it is for more than the cluster may grow to.
"""

import functools
import itertools
import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from searchlab import usercode
from searchlab.engine.runtime import preparation
from searchlab.errors import InputError
from searchlab.rows.measures import finished
from searchlab.sweep import cluster, messages
from searchlab.sweep.execution import sandbox
from searchlab.sweep.execution.tracker import Tracker
from searchlab.sweep.messages import Run
from searchlab.sweep.work import Work

TARGET_SECONDS, MAX_BATCH = 1.0, 5000
MAX_LOSSES = 5  # of a run's worker or node, before the run is blamed
CORE_SECONDS = 30.0  # the least work that is worth another core, since a node is slow to start
MAX_WAITING = 256  # batches; the driver looks at each whenever it waits
START_SECONDS = 5.0  # a first batch that takes longer to start is probably waiting for other jobs


def run_here(work: Work, tracker: Tracker) -> None:
    """Do all the runs in this process, for `workers=0`."""
    listener = functools.partial(tracker.observer.preparing, 0)
    with preparation.listening(listener), usercode.noting_imports():
        for run in filter(tracker.is_wanted, tracker.runs()):
            tracker.record(run, work.do(run, lambda limit: None))
            tracker.tick()


def waiting_batches(cores: int, runs: int, run_seconds: float, silent_seconds: float) -> int:
    """How many batches should wait for a core, which is how many more cores `runs` could use.

    `silent_seconds` have passed since any worker had news: runs that do not end are long ones.
    """
    if not cores:
        return 1
    is_long = max(run_seconds, silent_seconds) >= CORE_SECONDS
    useful = runs if is_long else int(runs * run_seconds / CORE_SECONDS)
    return max(1, min(useful - cores, MAX_WAITING))


@dataclass
class _Batch:
    number: int
    runs: list[Run]
    done: int = 0
    seconds: float = 0.0  # that its finished runs took


class RayExecutor:
    """Does a tracker's runs on Ray. `shared` is what every worker needs, pickled."""

    def __init__(
        self, shared: bytes, memory_mb: float | None, tracker: Tracker, on_cluster: bool
    ) -> None:
        import ray

        self._ray, self._tracker, self._memory_mb = ray, tracker, memory_mb
        self._task = ray.remote(num_cpus=1, max_retries=0)(sandbox.run_batch)
        # The work is in a list, so that Ray does not fetch it for every batch.
        self._arguments = uuid.uuid4().hex, [ray.put(shared)]
        self._unsent: Iterator[Run] = tracker.runs()
        self._returned: deque[Run] = deque()
        self._in_flight: dict[Any, _Batch] = {}
        self._losses: Counter[Run] = Counter()
        self._numbers, self._batch_size = itertools.count(), 1
        self._slots, self._memory_request, self._nodes_checked = 0, 0, -1e9
        self._on_cluster, self._waiting = on_cluster, 1
        self._last_news, self._has_started = time.monotonic(), False

    def run(self) -> None:
        """Return once every run has its result."""
        try:
            while self._fill():
                # A wait looks at every batch, so on a large cluster it must give several.
                streams, several = list(self._in_flight), 1 + len(self._in_flight) // 16
                ready, _ = self._ray.wait(
                    streams, num_returns=several, timeout=0.1, fetch_local=False
                )
                for stream in ready:
                    self._read(stream)
                self._tracker.tick()
        finally:
            for stream in self._in_flight:
                self._ray.cancel(stream, force=True)

    def _fill(self) -> bool:
        """Keep every core busy, with at least one batch waiting. False once nothing is left."""
        if time.monotonic() - self._nodes_checked > 2:
            self._check_nodes()
        while len(self._in_flight) < self._slots + self._waiting:
            share = self._tracker.remaining // (2 * self._slots + self._waiting)
            size = min(self._batch_size, share + 1)
            wanted = filter(self._tracker.is_wanted, self._queue())
            if not (runs := list(itertools.islice(wanted, size))):
                break
            memory = self._memory_request
            task = self._task.options(memory=memory) if memory else self._task
            stream = task.remote(*self._arguments, runs, self._memory_mb)
            self._in_flight[stream] = _Batch(next(self._numbers), runs)
        return bool(self._in_flight)

    def _queue(self) -> Iterator[Run]:
        while run := self._returned.popleft() if self._returned else next(self._unsent, None):
            yield run

    def _check_nodes(self) -> None:
        nodes, self._nodes_checked = cluster.nodes(), time.monotonic()
        self._slots = int(sum(cores for cores, _ in nodes))
        wanted = (self._memory_mb or 0) * 2**20
        # A request that no node can meet would wait for ever.
        largest = max((memory for _, memory in nodes), default=0)
        self._memory_request = int(min(wanted, largest))
        if not nodes:
            self._last_news = self._nodes_checked
        tracker, silent_seconds = self._tracker, self._nodes_checked - self._last_news
        awaited = None if nodes else cluster.WAITING
        if self._on_cluster:
            mean = tracker.search_seconds / max(1, tracker.statuses.total())
            self._waiting = waiting_batches(self._slots, tracker.remaining, mean, silent_seconds)
            if not self._has_started and silent_seconds > START_SECONDS:
                memory = f" and {self._memory_request >> 20:,} MB" if self._memory_request else ""
                awaited = f"waiting for the cluster to start a worker with a core{memory}"
        tracker.observer.preparing(-1, awaited, None)

    def _read(self, stream: Any) -> None:
        batch, errors = self._in_flight[stream], self._ray.exceptions
        self._last_news, self._has_started = time.monotonic(), True
        try:
            for tag, payload in self._ray.get(next(stream)):
                if tag == messages.PREPARING:
                    self._tracker.observer.preparing(batch.number, *pickle.loads(payload))
                    continue
                columns = pickle.loads(payload)
                batch.seconds += columns.get("seconds", 0) + columns.get("setup_seconds", 0) + 1e-4
                batch.done += 1
                self._tracker.record(batch.runs[batch.done - 1], columns)
            return
        except StopIteration:
            if batch.done:
                fitting = TARGET_SECONDS * batch.done / batch.seconds
                self._batch_size = int(max(1, min(fitting, 8 * self._batch_size, MAX_BATCH)))
        except errors.RuntimeEnvSetupError as error:
            raise InputError(f"ray.runtime_env could not be set up: {error}") from None
        except errors.RayError as error:
            self._count_loss(batch, error)
        del self._in_flight[stream]
        self._tracker.observer.preparing(batch.number, None, None)
        self._returned.extendleft(reversed(batch.runs[batch.done :]))

    def _count_loss(self, batch: _Batch, error: Exception) -> None:
        if batch.done < len(batch.runs):
            run = batch.runs[batch.done]
            self._losses[run] += 1
            if self._losses[run] >= MAX_LOSSES:
                batch.done += 1
                columns = {
                    "status": "error",
                    "error": f"its Ray worker failed {MAX_LOSSES} times: {error}",
                }
                self._tracker.record(run, finished(columns, None, time.time()))
