"""Where the rows came from: the commands, limits, dates and machines."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas
from pandas import DataFrame

from searchlab.analysis.formats import number
from searchlab.analysis.remarks import UNITS
from searchlab.rows.folder import HISTORY_LOG, Folder, read_log
from searchlab.wording import listed

MOST_COMMANDS = 5


@dataclass
class Provenance:
    """What the page states under the findings."""

    commands: list[str]  # the latest
    earlier_commands: int
    working_folders: list[str]
    facts: dict[str, str]


def provenance(runs: DataFrame, folders: Iterable[Folder]) -> Provenance:
    """The commands are in the folders' histories, and the rest is mostly in the rows."""
    history = [entry for folder in folders for entry in read_log(folder, HISTORY_LOG)]
    history = [entry for entry in history if entry.get("runs")] or history  # others added nothing
    commands = _distinct(shlex.join(entry.get("command", ())) for entry in history)
    facts = {"Limits": _limits(runs), "Date": _dates(runs), "Machine": _machines(runs, history)}
    return Provenance(
        commands[-MOST_COMMANDS:],
        max(0, len(commands) - MOST_COMMANDS),
        _distinct(entry.get("working_folder") for entry in history),
        {name: text for name, text in facts.items() if text},
    )


def _limits(runs: DataFrame) -> str:
    found = [
        " or ".join(number(value, 6) or "unlimited" for value in runs[name].unique()[:6])
        + f" {unit}"
        for name, unit in UNITS.items()
        if runs[name].notna().any()
    ]
    return f"{', '.join(found)} for each run" if found else "none"


def _dates(runs: DataFrame) -> str:
    if (times := pandas.to_datetime(runs["finished_at"].dropna(), utc=True)).empty:
        return ""
    ends = _distinct(f"{time:%Y-%m-%d %H:%M}" for time in (times.min(), times.max()))
    return f"{' to '.join(ends)} UTC"


def _machines(runs: DataFrame, history: list[dict[str, Any]]) -> str:
    versions = [entry.get("versions", {}) for entry in history]
    software = [entry.get("platform") for entry in history] + [
        f"{name} {each[name.lower()]}"
        for name in ("Python", "searchlab")
        for each in versions
        if name.lower() in each
    ]
    return "; ".join(_distinct([listed(runs["host"].dropna().unique()), *software]))


def _distinct(texts: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
