"""The process in which a Ray worker's searches run. `sandbox.py` starts it and watches it."""

import ctypes
import faulthandler
import gc
import os
import pickle
import select
import signal
import sys
import time
from pathlib import Path
from typing import Any

from searchlab import __version__
from searchlab.engine import preparation
from searchlab.sweep import messages

BATCH_SECONDS = 2.0  # after this, the rest of a batch goes back to be shared out
IDLE_SECONDS = 30.0  # on a cluster that outlives the sweep, it leaves by itself


def main(requests_fd: int, replies_fd: int, parent: int, scratch: Path) -> None:
    _end_with(parent)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.enable()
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
        with preparation.listening(lambda *news: send(messages.PREPARING, news)):
            while True:
                began = time.monotonic()
                for run in pickle.load(requests):
                    columns = work.do(run, lambda limit: send(messages.CLOCK_STARTED, limit))
                    send(messages.FINISHED, columns)
                    if time.monotonic() - began > BATCH_SECONDS:
                        break
                send(messages.BATCH_OVER, None)
                if not select.select([requests], [], [], IDLE_SECONDS)[0] or not requests.peek(1):
                    return


def _end_with(parent: int) -> None:
    """Even from inside an endless loop. Elsewhere than on Linux, Ray ends the process group."""
    if sys.platform == "linux":
        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
    if os.getppid() != parent:
        sys.exit()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4]))
