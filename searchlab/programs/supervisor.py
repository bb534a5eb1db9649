"""The process that starts another program, times it, and ends it with all that it has started.

It stands apart from searchlab, so it does that even if searchlab is killed. It runs as a script,
and imports little, in order to start quickly.
"""

import contextlib
import ctypes
import marshal
import os
import resource
import select
import signal
import sys
import time
from typing import Any

_USUAL_SIGNALS = signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ  # which Python or a worker ignores


def adopt_orphans() -> None:
    """Make a descendant whose parent ends a child of this process, so that it can be ended too."""
    if sys.platform == "linux":
        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1)


def main(connection: int, folder: str) -> None:
    """It is sent the job, and answers with a report. If the connection closes, the job ends."""
    os.set_inheritable(connection, False)
    try:
        with open(connection, "rb", closefd=False) as stream:
            job = marshal.load(stream)
        os.write(connection, marshal.dumps(_supervise(connection, *job)))
    except ConnectionError, EOFError:  # searchlab is gone, and cannot remove the instance's files
        import shutil

        shutil.rmtree(folder, ignore_errors=True)


def _supervise(
    connection: int, words: list[str], environment: dict[str, str], seconds: float
) -> dict[str, Any]:
    adopt_orphans()
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    began, codes = time.perf_counter(), dict[int, int]()
    try:
        program = os.posix_spawnp(
            words[0], words, environment, setpgroup=0, setsigdef=_USUAL_SIGNALS
        )
    except OSError as error:
        return {"seconds": 0.0, "refusal": error.strerror}
    while program not in codes and (left := began + seconds - time.perf_counter()) > 0:
        ready = select.select([connection, signals], [], [], min(left, 3600))[0]
        if connection in ready or (ready and set(os.read(signals, 4096)) != {signal.SIGCHLD}):
            break
        _reap(codes)
    report = {"seconds": time.perf_counter() - began, "code": codes.get(program)}
    _end_all(program)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return report | {"cpu_seconds": used.ru_utime + used.ru_stime, "peak_bytes": peak}


def _reap(codes: dict[int, int]) -> bool:
    """Enter the exit codes of the children that have ended, and say whether any are left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])
    except ChildProcessError:
        return False
    return True


def _end_all(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    while _reap({}):  # some may have left the group
        import psutil

        for process in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                process.kill()
        time.sleep(0.001)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
