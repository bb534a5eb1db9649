"""Prints to the terminal. Users' text stays text: no markup, and no control codes."""

import math
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

import yaml
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from searchlab.wording import visible


def console(stderr: bool = False) -> Console:
    """A Rich console that reads no markup in what it prints."""
    plain = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = 400  # a file or a pipe has no edge to wrap at
    return plain


def text(value: object, style: str = "") -> Text:
    """The value as Rich text, with its control codes spelled out."""
    return Text(visible(value, kept="\t\n"), style)


def say(message: object = "", style: str = "") -> None:
    """Print a line on the standard output."""
    console().print(text(message, style), soft_wrap=True)


def complain(message: object) -> None:
    """Print a line on the standard error."""
    console(stderr=True).print(text(message), soft_wrap=True)


def keeping_stdout_for(json: bool) -> AbstractContextManager[object]:
    """The user's code may print. That goes to stderr, if stdout is to hold only JSON."""
    return redirect_stdout(sys.stderr if json else sys.stdout)


def print_yaml(content: dict[str, Any]) -> None:
    """Print a config, with its keys in their own order."""
    yaml.safe_dump(content, sys.stdout, sort_keys=False, allow_unicode=True)


def figure(value: Any, digits: int = 6) -> str:
    """A number for people: grouped, and with no needless digits. Blank for a missing one."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e18 else f"{value:,.{digits}g}"


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> None:
    """Print a table. The columns numbered in `left` are aligned left, and may wrap."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for n, name in enumerate(header):
        table.add_column(
            text(name),
            justify="left" if n in left else "right",
            overflow="fold",
            no_wrap=n not in left,
        )
    for row in rows:
        table.add_row(*map(text, row))
    out = console()
    with out.capture() as captured:
        out.print(table)
    out.file.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))
