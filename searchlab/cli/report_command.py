"""`searchlab report`"""

import multiprocessing
import signal
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from searchlab.analysis import page
from searchlab.analysis.exhibits import Drawing, Picture
from searchlab.analysis.folder import report_folder
from searchlab.analysis.labels import labelled
from searchlab.analysis.runs import tidy
from searchlab.cli import FAILED
from searchlab.cli.printing import say
from searchlab.engine.runtime.machine import cores
from searchlab.errors import InputError
from searchlab.rows.folder import folder_at
from searchlab.rows.reading import read_folders
from searchlab.wording import counted

_MOST_NOTICES = 12
_PICTURES_A_PROCESS = 12  # for fewer, starting a process takes longer than it saves


def main(arguments: Namespace) -> int:
    """Writes the report, and prints its notices. It fails if some rows cannot be true."""
    folders = [folder_at(name) for name in arguments.folders]
    first = folders[0]
    usual = first / "_report" if isinstance(first, Path) else f"{first.name}-report"
    out = report_folder(arguments.out or usual)
    labels = dict(arguments.label)
    for variant in (name for name, label in arguments.label if labels[name] != label):
        raise InputError(f"--label gives {variant!r} two names")
    runs = tidy(labelled(read_folders(*folders), labels), arguments.measure)
    title = arguments.title or ", ".join(dict.fromkeys(path.resolve().name for path in folders))
    request = page.Request(out, title, arguments.measure, arguments.average, folders)
    index, notices = page.write_report(runs, request, _render)
    for row in notices.head(_MOST_NOTICES).itertuples():
        say(f"{row.problem}: {row.notice}", "red" if row.fault else "yellow")
    if len(notices) > _MOST_NOTICES:
        say(f"The page has {counted(len(notices) - _MOST_NOTICES, 'more notice')}.", "yellow")
    say(f"{counted(len(runs), 'run')} of {counted(runs['problem'].nunique(), 'problem')}: {index}")
    return FAILED if runs["impossible"].notna().any() else 0


def _render(pictures: list[Picture]) -> Iterator[Drawing]:
    if (count := min(cores(), len(pictures) // _PICTURES_A_PROCESS)) < 2:
        yield from map(Picture.rendered, pictures)
        return
    ignore_ctrl_c = signal.signal, (signal.SIGINT, signal.SIG_IGN)
    with multiprocessing.get_context("spawn").Pool(count, *ignore_ctrl_c) as pool:
        yield from pool.imap(Picture.rendered, pictures)
