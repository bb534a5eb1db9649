"""A process that clears up after a private Ray, however its driver ends.

If the driver is killed, Ray's agents stay for a minute, and its files for good.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import psutil

SCRATCH = "SEARCHLAB_SCRATCH"  # in the environment of every process of that Ray, and of no other


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="searchlab-", dir="/tmp")  # as socket paths must be short
    command = [sys.executable, "-P", __file__, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield folder


def _clear_up(folder: str) -> None:
    sys.stdin.read()  # returns when the driver closes the pipe, or dies
    while left := [p for p in psutil.process_iter(["environ"]) if _belongs(p, folder)]:
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.kill()
    shutil.rmtree(folder, ignore_errors=True)


def _belongs(process: psutil.Process, folder: str) -> bool:
    return (process.info["environ"] or {}).get(SCRATCH) == folder


if __name__ == "__main__":
    _clear_up(sys.argv[1])
