"""Reads results folders."""

import json
import os
from pathlib import Path
from typing import Any

import pandas
import pyarrow
import pyarrow.parquet

from searchlab.errors import InputError
from searchlab.rows.schema import COLUMNS, FORMAT_VERSION, VERSION_KEY, arrow_schema


def load(*folders: str | os.PathLike[str]) -> pandas.DataFrame:
    """The rows of these folders, with `options` and `problem_options` spread into columns."""
    if not folders:
        raise InputError("name at least one results folder")
    tables: list[Any] = []
    for folder in dict.fromkeys(Path(name).expanduser().resolve() for name in folders):
        if not (found := parts(folder)):
            raise InputError(f"there are no results in {folder}")
        tables += map(read_part, found)
    return spread(pyarrow.concat_tables(tables).to_pandas())


def spread(frame: pandas.DataFrame) -> pandas.DataFrame:
    """A key whose name is taken gets its prefix: `algorithm.bound`, `problem.target`."""
    for column, prefix in (("options", "algorithm"), ("problem_options", "problem")):
        codes, texts = pandas.factorize(frame[column], use_na_sentinel=False)
        keys = pandas.DataFrame([json.loads(text) for text in texts], dtype=object).convert_dtypes()
        keys = keys.rename(
            columns={key: f"{prefix}.{key}" for key in keys if key in frame or key == "target"}
        )
        frame = pandas.concat([frame, keys.take(codes).set_axis(frame.index)], axis=1)
    return frame


def parts(folder: Path) -> list[Path]:
    """The files that a plain `pandas.read_parquet` of the folder reads."""
    return sorted(path for path in folder.glob("*.parquet") if path.name[0] not in "._")


def read_part(path: Path, columns: list[str] | None = None) -> Any:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            version = (file.schema_arrow.metadata or {}).get(VERSION_KEY)
            if version is None:
                raise InputError(f"{path} was not written by searchlab")
            if int(version) > FORMAT_VERSION:
                raise InputError(f"{path} has format {int(version)}, which needs a newer searchlab")
            return file.read(columns or list(COLUMNS))
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def read_columns(folder: Path, columns: list[str]) -> Any:
    tables = [read_part(path, columns) for path in parts(folder)]
    return pyarrow.concat_tables(tables or [arrow_schema().empty_table().select(columns)])
