"""`searchlab status`"""

import datetime
import shlex
from argparse import Namespace

from searchlab.cli.printing import say
from searchlab.rows.folder import folder_at
from searchlab.rows.status import Status, status_of

_ENDINGS = {
    "finished": "finished",
    "interrupted": "was interrupted",
    "failed": "stopped with an error",
}


def main(arguments: Namespace) -> int:
    """Print how far a folder's sweep has come."""
    status = status_of(folder_at(arguments.folder))
    done = {name: count for name, count in status.statuses.most_common() if name != "error"}
    kinds = ", ".join(f"{count:,} {name}" for name, count in done.items())
    newest = status.newest_row_seconds
    lines = {
        "command": status.command and shlex.join(status.command),
        "done": f"{sum(done.values()):,}" + (f" ({kinds})" if kinds else ""),
        "failed": f"{status.statuses['error']:,}",
        "left": _left(status),
        "last row": newest is not None and f"{_duration(newest)} ago",
        "driver": _driver(status),
    }
    for name, line in lines.items():
        if line:
            say(f"{name:10}{line}")
    return 0


def _left(status: Status) -> str:
    if status.left is None:
        return "not known yet" if status.is_alive else "not known"
    if status.seconds_to_go is None:
        return f"{status.left:,}"
    when = "to go" if status.is_alive else "once it is resumed"
    return f"{status.left:,}, about {_duration(status.seconds_to_go)} {when}"


def _driver(status: Status) -> str:
    driver, silence = status.driver, _duration(status.silent_seconds)
    if driver is None:
        return "not known: there is no heartbeat, as in a folder of an older searchlab"
    if status.is_alive:
        doing = " and planning" if status.is_planning else ""
        return f"alive{doing}: {driver}, last heard {silence} ago"
    early = " before it began its runs" if status.is_planning else ""
    if driver.ending:
        return f"none: {driver} {_ENDINGS.get(driver.ending, 'ended')}{early}, {silence} ago"
    if driver.is_gone():
        return f"none: {driver} was killed{early}, and was last heard {silence} ago"
    return f"silent for {silence}: {driver} was killed, paused or cut off{early}"


def _duration(seconds: float) -> str:
    return str(datetime.timedelta(seconds=max(round(seconds), 0)))
