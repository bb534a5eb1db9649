"""What passes between the driver, a Ray worker and its searching process.

Messages are framed here, because `multiprocessing.connection` blocks until one is whole. A worker
must go on checking the limits even if its searching process hangs in the middle of a message.
"""

import struct
from collections.abc import Iterator

Run = tuple[int, int, int]  # the plan's part, the instance's index, and the part's entry
PROOF = -1  # in place of an entry: the search for the instance's optimum

# A message is a tag and a pickle.
FINISHED = b"F"  # the next run of the batch, with its columns
STOPPED = b"K"  # the same, for a run that had to be killed or that crashed
CLOCK_STARTED = b"C"  # with the time limit, and the MB of child processes (None: it can have none)
PREPARING = b"P"  # with what a `preparation.Listener` is told
BATCH_OVER = b"B"  # with whether the process must be replaced

_HEADER = struct.Struct("<cQ")


def framed(tag: bytes, payload: bytes) -> bytes:
    """A message as it is sent: its tag, its length and its payload."""
    return _HEADER.pack(tag, len(payload)) + payload


def take_whole(buffer: bytearray) -> Iterator[tuple[bytes, bytes]]:
    """Remove and yield the messages that have arrived in full."""
    while len(buffer) >= _HEADER.size:
        tag, size = _HEADER.unpack_from(buffer)
        if len(buffer) < (end := _HEADER.size + size):
            return
        payload = bytes(buffer[_HEADER.size : end])
        del buffer[:end]
        yield tag, payload
