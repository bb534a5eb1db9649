"""A Ray worker's side of a sweep: it runs no search itself, but watches a process that does.

So limits hold for any code. An endless loop, a memory hog or a crash costs one run, which gets its
row, and the rest of the batch goes back to the driver.
"""

import math
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from searchlab.rows.measures import finished
from searchlab.sweep import children, cleanup, messages
from searchlab.sweep.messages import Run

POLL_SECONDS, REPORT_SECONDS = 0.005, 0.3
_SEARCHER_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
_MARK = "SEARCHLAB_SANDBOX"  # in the environment of a searching process, and so of its children
Message = tuple[bytes, bytes]

_current: Sandbox | None = None


def run_batch(
    sweep_id: str, shared: list[Any], batch: list[Run], memory_mb: float | None
) -> Iterator[list[Message]]:
    """A Ray task. It yields news as it comes, with a result for each of the batch's first runs."""
    import ray

    global _current
    try:
        for last_try in (False, True):  # a death may have come from outside
            if _current is None or _current.sweep_id != sweep_id or not _current.is_alive():
                _close_current()
                _current = Sandbox(sweep_id, ray.get(shared[0]))
            if not (yield from _current.run(batch, memory_mb, last_try)):
                return
    except BaseException:
        _close_current()
        raise


def _close_current() -> None:
    global _current
    if _current:
        _current.close()
    _current = None


class Sandbox:
    """One searching process, which does batch after batch until it dies or has to be killed."""

    def __init__(self, sweep_id: str, work: bytes) -> None:
        self.sweep_id, self._work = sweep_id, work
        rays_folder = os.environ.get(cleanup.SCRATCH)
        self._scratch = Path(tempfile.mkdtemp(prefix="searchlab-", dir=rays_folder))
        (its_requests, self._requests), (self._replies, its_replies) = os.pipe(), os.pipe()
        arguments = map(str, (its_requests, its_replies, os.getpid(), self._scratch))
        with open(self._scratch / "stderr", "wb") as stderr:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "searchlab.sweep.execution.searcher", *arguments],
                stdin=subprocess.DEVNULL,
                stderr=stderr,
                pass_fds=(its_requests, its_replies),
                env={**os.environ, **_SEARCHER_ENVIRONMENT, _MARK: str(self._scratch)},
            )
        os.close(its_requests)
        os.close(its_replies)
        os.set_blocking(self._replies, False)
        self._watched, self._buffer = psutil.Process(self._process.pid), bytearray()

    def is_alive(self) -> bool:
        """Whether the searching process is still running."""
        return self._process.poll() is None

    def close(self) -> None:
        """End the searching process, and remove its files."""
        self._kill()
        os.close(self._requests)
        os.close(self._replies)
        shutil.rmtree(self._scratch, ignore_errors=True)

    def run(self, batch: list[Run], memory_mb: float | None, last_try: bool) -> Any:
        """Yields news. Returns True if the process died on the first run, and deserves another try."""
        self._send(self._work + pickle.dumps(batch))
        self._work = b""
        watch, results = _Watch(self._watched, memory_mb), 0
        news: list[Message] = []
        reported = time.monotonic()
        while True:
            alive = self.is_alive()
            for tag, payload in self._receive():
                watch.note(tag, payload)
                results += tag == messages.FINISHED
                if tag == messages.BATCH_OVER:
                    if pickle.loads(payload):
                        self._kill()
                    yield news
                    return False
                if tag != messages.CLOCK_STARTED:
                    news.append((tag, payload))
            if not alive and (results or not last_try):
                self._kill()
                yield news
                return not results
            if stopped := watch.exceeded_limit() if alive else self._crash():
                self._kill()
                columns = finished(stopped, None, time.time())
                yield [*news, (messages.STOPPED, pickle.dumps(columns))]
                return False
            if news and time.monotonic() - reported > REPORT_SECONDS:
                yield news
                news, reported = [], time.monotonic()
            time.sleep(POLL_SECONDS)

    def _send(self, data: bytes) -> None:
        try:
            with open(self._requests, "wb", closefd=False) as pipe:
                pipe.write(data)
        except BrokenPipeError:
            self._process.wait()

    def _receive(self) -> Iterator[Message]:
        try:
            for _ in range(64):  # a long solution comes in many pieces
                self._buffer += os.read(self._replies, 1 << 20)
        except BlockingIOError:
            pass
        return messages.take_whole(self._buffer)

    def _crash(self) -> dict[str, Any]:
        code = self._process.returncode
        how = f"exited with status {code}"
        if code < 0:
            how = f"was killed by {signal.Signals(-code).name}"
        said = (self._scratch / "stderr").read_bytes()[-4000:].decode(errors="replace")
        said = said.partition("\nExtension modules:")[0].strip()
        return {"status": "error", "error": f"{said}\nthe searching process {how}".strip()}

    def _kill(self) -> None:
        """End the searching process, and all that it has started."""
        if self.is_alive():
            children.kill([self._watched, *children.of(self._watched)])
            self._process.wait()
        children.kill_marked(_MARK, str(self._scratch))


class _Watch:
    """The time and memory of the current search. Set-up counts towards neither."""

    def __init__(self, process: psutil.Process, memory_mb: float | None) -> None:
        self._process, self._limit_mb = process, math.inf if memory_mb is None else memory_mb
        self._allowed_seconds, self._seconds, self._checked = math.inf, 0.0, time.monotonic()
        self._searching = self._preparing = False
        self._mb_before: float | None = None
        self._children_mb_before: float | None = None
        self._children_mb = self._next_look = 0.0

    def note(self, tag: bytes, payload: bytes) -> None:
        self._mb_before = None
        if tag == messages.PREPARING:
            self._preparing = pickle.loads(payload)[0] is not None
            return
        self._searching, self._seconds = tag == messages.CLOCK_STARTED, 0.0
        if self._searching:
            limit, self._children_mb_before = pickle.loads(payload)
            self._children_mb = 0.0
            self._allowed_seconds = children.with_grace(limit)

    def exceeded_limit(self) -> dict[str, Any] | None:
        """The columns for the current search if it must be killed, and otherwise None."""
        # Capped, so that a machine that was asleep or stopped does not count it as search.
        before, self._checked = self._checked, time.monotonic()
        if not self._searching or self._preparing:
            return None
        self._seconds += min(self._checked - before, 1.0)
        megabytes = children.private_mb(self._process)
        self._mb_before = self._mb_before or megabytes
        self._look_at_children()
        grace = 0 if self._children_mb else children.GRACE_MB  # the search itself does not see them
        if megabytes - self._mb_before + self._children_mb > self._limit_mb + grace:
            return {"status": "memory_limit", "seconds": self._seconds}
        if self._seconds > self._allowed_seconds:
            return {"status": "time_limit", "seconds": self._seconds}
        return None

    def _look_at_children(self) -> None:
        """On a machine with many processes this is slow, so it takes at most 5% of the time."""
        if self._children_mb_before is not None and (began := time.monotonic()) > self._next_look:
            megabytes = children.unique_mb(children.of(self._process))
            self._children_mb = max(0, megabytes - self._children_mb_before)
            self._next_look = began + 20 * (time.monotonic() - began)
