"""The process in which a Ray worker's searches run. `sandbox.py` starts it and watches it."""

import faulthandler
import functools
import gc
import pickle
import select
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from searchlab import __version__, usercode
from searchlab.engine.runtime import preparation
from searchlab.programs import process, supervisor
from searchlab.solving import variants
from searchlab.sweep import children, messages
from searchlab.sweep.execution.leaks import LeakCheck
from searchlab.sweep.work import Work

BATCH_SECONDS = 2.0  # after this, the rest of a batch goes back to be shared out
IDLE_SECONDS = 30.0  # on a cluster that outlives the sweep, it leaves by itself


def main(requests_fd: int, replies_fd: int, parent: int, scratch: Path) -> None:
    """Read the work from the pipe `requests_fd`, and then do each batch that follows it."""
    children.end_with(parent)
    supervisor.adopt_orphans()
    process.scratch = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable(c_stack=False)  # which would crowd out the user's lines
    with open(requests_fd, "rb") as requests, open(replies_fd, "wb") as replies:

        def send(tag: bytes, content: Any) -> None:
            replies.write(messages.framed(tag, pickle.dumps(content)))
            replies.flush()

        version, bundle, work = pickle.load(requests)
        if version != __version__:
            sys.exit(f"this node has searchlab {__version__}, and the driver has {version}")
        pickle.loads(bundle).install(scratch)
        work = pickle.loads(work)
        gc.freeze()
        runs = _Runs(work, send)
        with preparation.listening(lambda *news: send(messages.PREPARING, news)):
            while True:
                send(messages.BATCH_OVER, runs.do(pickle.load(requests)))
                if not select.select([requests], [], [], IDLE_SECONDS)[0] or not requests.peek(1):
                    children.kill(children.own())
                    return


class _Runs:
    def __init__(self, work: Work, send: Callable[[bytes, Any], None]) -> None:
        self._work, self._send = work, send
        self._leaks = LeakCheck(work.proof_limits.memory_mb)  # all runs have the same
        self._has_users_code = functools.cache(functools.partial(_has_users_code, work))

    def do(self, batch: list[messages.Run]) -> bool:
        """Do its first runs. True if this process must then be replaced."""
        began = time.monotonic()
        for run in batch:
            is_users = self._has_users_code(run[0], run[2])
            on_start = self._start_users if is_users else self._start
            self._send(messages.FINISHED, self._work.do(run, on_start))
            if is_users and self._leaks.has_leaked():
                return True
            if time.monotonic() - began > BATCH_SECONDS:
                break
        return False

    def _start(self, seconds: float | None) -> None:
        self._send(messages.CLOCK_STARTED, (seconds, None))

    def _start_users(self, seconds: float | None) -> None:
        self._send(messages.CLOCK_STARTED, (seconds, self._leaks.search_starts()))


def _has_users_code(work: Work, part: int, entry: int) -> bool:
    if (part, entry) in work.submissions:  # it runs in a fork, which is watched by itself
        return False
    if work.instances[part].options.get("target"):
        return True
    if entry == messages.PROOF:
        return usercode.is_reference(work.proof_heuristics[part] or "")
    return bool(variants.references(work.variants[part][entry][0]))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
