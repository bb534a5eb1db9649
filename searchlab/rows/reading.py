"""Reads results folders."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas
import pyarrow
import pyarrow.compute
import pyarrow.parquet

from searchlab.errors import InputError
from searchlab.rows import impossible
from searchlab.rows.encoding import metrics_of
from searchlab.rows.folder import File, Folder, folder_at, reading_from
from searchlab.rows.s3 import S3Path
from searchlab.rows.schema import (
    ADDED_IN_FORMAT_2,
    COLUMNS,
    FORMAT_VERSION,
    VERSION_KEY,
    arrow_schema,
)

PART_NAMES = "part-[0-9][0-9][0-9][0-9][0-9][0-9].parquet"
_SPREAD: list[tuple[str, str, Callable[[Any], dict[str, Any]]]] = [
    ("options", "algorithm", json.loads),
    ("problem_options", "problem", json.loads),
    ("metrics", "metrics", metrics_of),
]
# Both a problem and an algorithm have a `target`, and the analysis marks its own rows by `in_common`.
_ALWAYS_PREFIXED = {"target", "in_common"}
_FEW_VALUES = {"problem", "variant", "algorithm", "heuristic", "status", "code_digest"}


def load(*folders: str | os.PathLike[str] | Folder) -> pandas.DataFrame:
    """The rows of these folders, with `options`, `problem_options` and `metrics` spread into columns.

    Impossible rows are loaded too, with an `ImpossibleResultWarning`.
    """
    rows = read_folders(*folders)
    impossible.warn(impossible.in_rows(rows))
    return rows


def read_folders(*folders: str | os.PathLike[str] | Folder) -> pandas.DataFrame:
    """As `load`, for a caller that looks for impossible rows itself."""
    if not folders:
        raise InputError("name at least one results folder")
    tables: list[Any] = []
    for folder in dict.fromkeys(folder_at(name).resolve() for name in folders):
        if not (found := parts(folder)):
            raise InputError(f"there are no results in {folder}")
        table = pyarrow.concat_tables(map(read_part, found))
        is_repeat = repeats(table)
        tables.append(table.filter(~is_repeat) if is_repeat.any() else table)
    return spread(pyarrow.concat_tables(tables).to_pandas())


def repeats(table: Any) -> Any:
    """For each row of one folder, whether its run has a later row, as after a file was copied.

    Of rows that finished at the same time, the first is not a repeat.
    """
    if pyarrow.compute.count_distinct(table["run_id"]).as_py() == len(table):
        return np.zeros(len(table), bool)
    runs = table.select(["run_id", "finished_at"]).to_pandas()
    latest_first = runs.sort_values("finished_at", ascending=False, kind="stable")
    return latest_first.duplicated("run_id").sort_index().to_numpy()


def spread(frame: pandas.DataFrame) -> pandas.DataFrame:
    """A key whose name is taken gets its prefix: `algorithm.bound`, `problem.seed`, `metrics.cost`."""
    for column, prefix, read in _SPREAD:
        codes, texts = pandas.factorize(frame[column], use_na_sentinel=False)
        with np.errstate(invalid="ignore"):  # it tries infinity as an integer
            keys = pandas.DataFrame(list(map(read, texts)), dtype=object).convert_dtypes()
        for key in keys.columns.intersection([*frame, *_ALWAYS_PREFIXED]):
            name = key
            while name in frame or name in keys:
                name = f"{prefix}.{name}"
            keys = keys.rename(columns={key: name})
        frame = pandas.concat([frame, keys.take(codes).set_axis(frame.index)], axis=1)
    return frame


def parts(folder: Folder) -> list[File]:
    """The files that a plain `pandas.read_parquet` of the folder reads, each before its copies."""
    with reading_from(folder):
        visible: list[File] = [p for p in folder.glob("*.parquet") if p.name[0] not in "._"]
    return sorted(visible, key=lambda path: (not path.match(PART_NAMES), path.name))


def number_of(part: File) -> int:
    """The number in a file's name, or 0 if it has none."""
    return int(part.stem[5:]) if part.stem[5:].isdecimal() else 0


def enclosing[F: Folder](folder: F) -> Iterator[F]:
    """The results folders among `folder` and those above it, the nearest first."""
    below: Any = folder.resolve()
    for above in (below, *below.parents):
        # The rest of a bucket may be too large to list, or closed to this user.
        in_bucket = isinstance(above, S3Path)
        files = [above / "part-000001.parquet"] if in_bucket else above.glob(PART_NAMES)
        if any(map(_is_searchlabs, files)):
            yield above


def _is_searchlabs(path: File) -> bool:
    try:
        return VERSION_KEY in (pyarrow.parquet.read_schema(_source(path)).metadata or {})
    except OSError, pyarrow.ArrowException:
        return False


def _source(path: File) -> Any:
    """An object is fetched whole, as it could be replaced between the reads of its pieces."""
    return pyarrow.BufferReader(path.read_bytes()) if isinstance(path, S3Path) else path


def read_part(path: File, columns: list[str] | None = None) -> Any:
    """The rows of one file, in today's format whichever it was written in."""
    columns = columns or list(COLUMNS)
    with _opened(path) as (file, version):
        added = ADDED_IN_FORMAT_2 if version == 1 else {}
        table = file.read([name for name in columns if name not in added])
        schema = arrow_schema()
        for name in added.keys() & columns:
            value = pyarrow.scalar(added[name], schema.field(name).type)
            table = table.append_column(name, pyarrow.repeat(value, file.metadata.num_rows))
        return table.select(columns).replace_schema_metadata(schema.metadata)


def format_of(path: File) -> int:
    """The version of the format that a file was written in."""
    with _opened(path) as (_, version):
        return version


@contextmanager
def _opened(path: File) -> Iterator[tuple[Any, int]]:
    try:
        with pyarrow.parquet.ParquetFile(_source(path)) as file:
            version = (file.schema_arrow.metadata or {}).get(VERSION_KEY)
            if version is None:
                raise InputError(f"{path} was not written by searchlab")
            if int(version) > FORMAT_VERSION:
                raise InputError(f"{path} has format {int(version)}, which needs a newer searchlab")
            yield file, int(version)
    except (OSError, pyarrow.ArrowException) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}") from None


def read_columns(folder: Folder, columns: list[str], is_wanted: Any = None) -> Any:
    """Some columns of all the rows, or of those that `is_wanted` marks.

    Text that repeats is kept once, and is categorical in pandas.
    """
    tables, end = [], 0
    for path in parts(folder):
        table = read_part(path, columns)
        begin, end = end, end + len(table)
        tables.append(_compact(table if is_wanted is None else table.filter(is_wanted[begin:end])))
    return pyarrow.concat_tables(tables or [_compact(arrow_schema().empty_table().select(columns))])


def _compact(table: Any) -> Any:
    for n, name in enumerate(table.column_names):
        if name in _FEW_VALUES:
            table = table.set_column(n, name, table[name].dictionary_encode())
    return table
