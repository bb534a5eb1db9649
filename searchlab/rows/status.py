"""How far a folder's latest sweep has come, from the folder alone."""

import datetime
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow

from searchlab.errors import InputError
from searchlab.rows.folder import HISTORY_LOG, Folder, read_log, reading_from
from searchlab.rows.lease import Driver, heartbeats
from searchlab.rows.reading import number_of, parts, read_part, repeats


@dataclass
class Status:
    """The progress of a folder's latest sweep, as `searchlab status` shows it."""

    statuses: Counter[str]  # of all the rows
    newest_row_seconds: float | None  # ago
    command: list[str] | None = None  # the latest
    left: int | None = None  # of its runs
    seconds_to_go: float | None = None
    driver: Driver | None = None
    silent_seconds: float = 0.0  # since its last heartbeat
    is_alive: bool = False
    is_planning: bool = False  # the driver has not yet said what it will run


def status_of(folder: Folder) -> Status:
    """Read a folder's progress. This changes nothing, and takes no lock."""
    with reading_from(folder):
        beats, now = heartbeats(folder).values(), time.time()
    history = list(read_log(folder, HISTORY_LOG))
    if not (files := parts(folder)):
        raise InputError(f"there are no results in {folder}")
    tables = [read_part(file, ["run_id", "status", "finished_at"]) for file in files]
    rows = pyarrow.concat_tables(tables)
    is_counted = ~repeats(rows)
    times = rows["finished_at"].cast(pyarrow.int64()).to_numpy() / 1e6
    counts = rows["status"].filter(is_counted).value_counts().to_pylist()
    status = Status(
        Counter({count["values"]: count["counts"] for count in counts}),
        now - times.max() if len(times) else None,
    )
    latest: dict[str, Any] = history[-1] if history else {}
    # A driver that is being refused has a file for a moment, and one that gave up early keeps it.
    ranked = [(d.is_alive(now - beat), d.id == latest.get("driver"), beat, d) for d, beat in beats]
    if ranked:
        is_alive, is_latest, beat, driver = max(ranked, key=lambda each: each[:3])
        if is_alive or is_latest or "driver" in latest or not latest:
            status.driver, status.is_alive, status.silent_seconds = driver, is_alive, now - beat
            status.is_planning = not is_latest
    if "runs" not in latest or (status.is_alive and status.is_planning):
        return status

    if "first_part" in latest:  # this holds whatever the workers' clocks say
        is_new = np.repeat(
            [number_of(f) >= latest["first_part"] for f in files], list(map(len, tables))
        )
    else:
        is_new = times >= datetime.datetime.fromisoformat(latest["started_at"]).timestamp()
    new = times[is_new & is_counted]
    status.command, status.left = latest["command"], max(latest["runs"] - len(new), 0)
    if status.left and len(new) > 1:  # the pace is taken from the first row on, past the start-up
        until = max(now, new.max()) if status.is_alive else new.max()
        status.seconds_to_go = status.left * (until - new.min()) / (len(new) - 1)
    return status
