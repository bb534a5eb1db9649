"""Writes a results folder so that a plain read of it is right at every moment.

A file only ever changes by being replaced under its own name, and no row is ever in two files.
"""

import json
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from searchlab.errors import InputError
from searchlab.rows import identity, measures
from searchlab.rows.folder import HISTORY_LOG, File, Folder, append, replace, writing_to
from searchlab.rows.lease import Lease
from searchlab.rows.measures import Optimum
from searchlab.rows.reading import (
    PART_NAMES,
    enclosing,
    format_of,
    number_of,
    parts,
    read_columns,
    read_part,
    repeats,
)
from searchlab.rows.s3 import S3Path
from searchlab.rows.schema import FORMAT_VERSION, arrow_schema

FLUSH_SECONDS = 1.0
OUTAGE_SECONDS = 120.0  # for which a write to an object store is tried again
PART_ROWS, PART_BYTES = 20_000, 16 << 20
_SUPERSEDED = "_superseded"
_OLD = ".old"  # not .parquet, which DuckDB would read along with the folder's own rows


class Store:
    """Holds the folder's lease, and writes the rows that it is given about once a second."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._waiting: deque[dict[str, Any]] = deque()
        self._notes: deque[tuple[str, str]] = deque()  # each line with its log
        self._lease = Lease(folder)
        self._part: File | None = None  # the file that is still growing
        self._table = arrow_schema().empty_table()
        self._failure: Exception | None = None
        self._stopping, self._writing = threading.Event(), threading.Lock()
        self._writer = threading.Thread(target=self._write_until_stopped, daemon=True)

    def __enter__(self) -> Self:
        _prepare(self.folder)
        with ExitStack() as stack:
            stack.enter_context(self._lease)
            found = parts(self.folder)
            self._last_part = max(map(number_of, found), default=0)
            self._first_part = self._last_part + 1
            if not found:
                self._part = self._next_part()
                self._replace(self._part, self._table)
            superseded = self.folder / _SUPERSEDED
            with writing_to(self.folder):
                path: Any
                for path in list(superseded.glob("*.parquet")):
                    path.replace(superseded / f"{path.stem}{_OLD}")
                self._migrate(parts(self.folder))
                self._migrate(superseded.glob(f"[!._]*{_OLD}"))
            self._supersede_repeats()
            self._writer.start()
            stack.callback(self.flush)
            stack.callback(self._writer.join)
            stack.callback(self._stopping.set)
            self._closing = stack.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._closing.__exit__(*exception)

    def add(self, row: dict[str, Any]) -> None:
        """Queue a row for the next write."""
        self._waiting.append(row)

    def check(self) -> None:
        """Raises if the rows can no longer be written."""
        if self._failure:
            raise self._failure

    def flush(self) -> None:
        """Write all the queued rows and notes now."""
        with self._writing:
            self.check()
            # A row is never stored before the notes that came before it.
            waiting = len(self._waiting)
            self._write_notes()
            while count := min(waiting, PART_ROWS):
                waiting -= count
                rows = [self._waiting.popleft() for _ in range(count)]
                new = pyarrow.Table.from_pylist(rows, arrow_schema())
                self._part = self._part or self._next_part()
                self._table = pyarrow.concat_tables([self._table, new]).combine_chunks()
                self._replace(self._part, self._table)
                if len(self._table) >= PART_ROWS or self._table.nbytes >= PART_BYTES:
                    self._part, self._table = None, self._table.slice(0, 0)

    def supersede(self, run_ids: Collection[str]) -> None:
        """Move these rows to `_superseded/`."""
        unwanted = pyarrow.array(run_ids, pyarrow.string())

        def without(path: File) -> Any:
            stale = pyarrow.compute.is_in(read_part(path, ["run_id"])["run_id"], unwanted)
            return self._set_aside(path, stale.to_numpy())

        if run_ids:
            self._rewrite(without)

    def fill(self, optima: Mapping[tuple[str, str], Optimum]) -> None:
        """Give the rows of these (problem, instance) their optimum, where they lack one."""

        def filled(path: File) -> Any:
            keys = read_part(path, ["problem", "instance", "optimal_cost"]).to_pydict().values()
            lacking = [
                n
                for n, (p, i, cost) in enumerate(zip(*keys, strict=True))
                if cost is None and (p, i) in optima
            ]
            if not lacking:
                return None
            table = read_part(path)
            columns = table.select(measures.OPTIMALITY).to_pydict()
            rows = table.select(["problem", "instance", "status", "cost", "length", "generated"])
            for n, row in zip(lacking, rows.take(lacking).to_pylist(), strict=True):
                optimum = optima[row["problem"], row["instance"]]
                for name, value in measures.optimality(row, optimum).items():
                    columns[name][n] = value
            whole = {name: columns.get(name, table[name]) for name in table.column_names}
            return pyarrow.table(whole, arrow_schema())

        if optima:
            self._rewrite(filled)

    def clear_optima(self, instances: Collection[tuple[str, str]]) -> None:
        """Empty the columns that need the optimum, in the rows of these (problem, instance)."""

        def cleared(path: File) -> Any:
            keys = read_part(path, ["problem", "instance"]).to_pydict().values()
            if not any(chosen := [key in instances for key in zip(*keys, strict=True)]):
                return None
            table = read_part(path)
            whole = {name: table[name] for name in table.column_names}
            for name in measures.OPTIMALITY:
                whole[name] = pyarrow.compute.if_else(pyarrow.array(chosen), None, table[name])
            return pyarrow.table(whole, arrow_schema())

        if instances:
            self._rewrite(cleared)

    def note(self, name: str, entry: Mapping[str, Any]) -> None:
        """Add a line to one of the folder's logs."""
        if name == HISTORY_LOG:  # `status_of` finds the command's heartbeat and rows by these
            entry = {**entry, "driver": self._lease.driver.id, "first_part": self._first_part}
        self._notes.append((name, json.dumps(entry, default=str) + "\n"))
        if name == HISTORY_LOG:
            self.flush()

    def _write_notes(self) -> None:
        notes, logs = self._notes.copy(), defaultdict(list)
        for name, line in notes:
            logs[name].append(line)
        for name, lines in logs.items():
            self._write(append, self.folder / name, "".join(lines).encode())
        for _ in notes:  # only now, so that Ctrl-C loses none
            self._notes.popleft()

    def _replace(self, path: File, table: Any) -> None:
        content = pyarrow.BufferOutputStream()
        pyarrow.parquet.write_table(table.cast(arrow_schema()), content, compression="zstd")
        self._write(replace, path, content.getvalue().to_pybytes())

    def _write(self, how: Callable[[File, bytes], None], path: File, content: bytes) -> None:
        deadline = time.monotonic() + OUTAGE_SECONDS
        with writing_to(self.folder):
            while True:
                try:
                    self._lease.confirm()
                    return how(path, content)
                except ConnectionError:
                    if time.monotonic() > deadline or self._stopping.wait(FLUSH_SECONDS):
                        raise

    def _migrate(self, paths: Iterable[File]) -> None:
        """Bring one folder's files to today's format.

        A plain read takes its columns from the first file, so that one changes last. Until then
        the folder reads as a whole in the old format.
        """
        older = [path for path in paths if format_of(path) < FORMAT_VERSION]
        for path in sorted(older, key=str, reverse=True):
            self._replace(path, read_part(path))

    def _supersede_repeats(self) -> None:
        """Leave one row of each run, so that a plain read of the folder counts none twice."""
        unseen = repeats(read_columns(self.folder, ["run_id", "finished_at"]))

        def without(path: File) -> Any:
            nonlocal unseen
            count = len(read_part(path, ["finished_at"]))
            own, unseen = unseen[:count], unseen[count:]
            return self._set_aside(path, own)

        if unseen.any():
            self._rewrite(without)

    def _set_aside(self, path: File, is_unwanted: Any) -> Any:
        """Copy a file's unwanted rows to `_superseded/`, and give the rest; None if all are wanted.

        The copy comes before the file is replaced, so a crash loses no row.
        """
        if not is_unwanted.any():
            return None
        table = read_part(path)
        old = table.filter(is_unwanted)
        name = identity.short_digest(str(old.select(["run_id", "finished_at"]).to_pydict()))
        self._replace(self.folder / _SUPERSEDED / f"{name}{_OLD}", old)
        return table.filter(~is_unwanted)

    def _rewrite(self, change: Callable[[File], Any]) -> None:
        self.flush()
        with self._writing:
            for path in parts(self.folder):
                if (table := change(path)) is not None:
                    self._replace(path, table)
                    if path == self._part:
                        self._table = table

    def _next_part(self) -> File:
        self._last_part += 1
        return self.folder / f"part-{self._last_part:06}.parquet"

    def _write_until_stopped(self) -> None:
        try:
            while not self._stopping.wait(FLUSH_SECONDS):
                self.flush()
        except Exception as error:
            self._failure = error


def _prepare(folder: Folder) -> None:
    """Make the folder. Raises if it cannot take results."""
    try:
        if isinstance(folder, S3Path):
            folder.iterdir()  # so that a wrong key or address is the first thing to be found
        for outer in enclosing(folder):
            if outer != folder.resolve():
                raise _nested(folder, outer)
        if isinstance(folder, Path):
            folder.mkdir(parents=True, exist_ok=True)
        visible = [path for path in folder.iterdir() if path.name[0] not in "._"]
        others = [path.name for path in visible if path.suffix != ".parquet"]
        if others and not parts(folder):
            raise InputError(
                f"out: {folder} holds other files, such as {others[0]}; results need a folder of their own"
            )
        for path in folder.glob(f"*/**/{PART_NAMES}"):
            raise _nested(path.parent, folder)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"out: cannot write to {folder}: {reason}") from None


def _nested(inner: Folder, outer: Folder) -> InputError:
    return InputError(
        f"out: one results folder cannot be inside another, as {inner} is in {outer}: pandas "
        "and DuckDB would mix their rows. Choose another name, or move the inner folder out"
    )
