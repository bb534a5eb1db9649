"""A process that clears up after a private Ray, however its driver ends.

If the driver is killed, Ray's agents stay for a minute, and its files for good.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from searchlab.sweep import children

SCRATCH = "SEARCHLAB_SCRATCH"  # in the environment of every process of that Ray, and of no other


@contextlib.contextmanager
def scratch_folder() -> Iterator[str]:
    """A temporary folder for Ray. Afterwards it is removed, and Ray's processes are killed."""
    folder = tempfile.mkdtemp(prefix="searchlab-", dir="/tmp")  # as socket paths must be short
    command = [sys.executable, "-P", "-m", __name__, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield folder


def _clear_up(folder: str) -> None:
    sys.stdin.read()  # returns when the driver closes the pipe, or dies
    children.kill_marked(SCRATCH, folder)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _clear_up(sys.argv[1])
