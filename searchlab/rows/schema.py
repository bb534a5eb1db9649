"""The one schema of result rows. docs/results.md says what each column means."""

import functools
import math
from typing import Any

from searchlab.engine.runtime.limits import Status

STATUSES = [status.value for status in Status]
FORMAT_VERSION = 2
VERSION_KEY = b"searchlab.format_version"

_TEXT, _FLOAT, _COUNT, _FLAG, _TIME = "str", "float64", "Int64", "boolean", "datetime64[us, UTC]"
_GROUPS = (
    (_TEXT, "run_id problem instance variant algorithm heuristic"),
    (_FLOAT, "w"),
    (_TEXT, "weighting ties reopen direction options"),
    (_COUNT, "seed repeat"),
    (_TEXT, "status"),
    (_FLOAT, "cost"),
    (_COUNT, "length"),
    (_FLOAT, "optimal_cost"),
    (_COUNT, "optimal_length"),
    (_FLOAT, "suboptimality"),
    (_FLAG, "is_optimal"),
    (_FLOAT, "published_cost bound lower_bound"),
    (_COUNT, "expanded generated expanded_until_last_jump reopened backtracks iterations"),
    (_COUNT, "peak_open peak_stored"),
    (_FLOAT, "h_start penetrance ebf ebf_optimal"),
    (_TEXT, "meeting"),
    (_FLOAT, "value"),
    (_COUNT, "leaves"),
    (_FLOAT, "seconds cpu_seconds setup_seconds"),
    (_COUNT, "memory_bytes"),
    (_TEXT, "metrics incumbents solution error problem_options"),
    (_FLOAT, "limit_seconds limit_memory_mb"),
    (_COUNT, "limit_expanded"),
    (_TEXT, "instance_digest code_digest host version"),
    (_TIME, "finished_at"),
)
COLUMNS = {name: dtype for dtype, names in _GROUPS for name in names.split()}
# The columns that format 1 lacks, each with the value that it gets in those rows.
ADDED_IN_FORMAT_2 = {
    "seed": None,
    "repeat": 1,
    "lower_bound": None,
    "cpu_seconds": None,
    "metrics": None,
    "incumbents": None,
}


@functools.cache
def arrow_schema() -> Any:
    """It carries pandas' types too, so that counts with nulls come back as integers."""
    import pandas
    import pyarrow

    text = pandas.StringDtype(na_value=math.nan)  # which "str" means only from pandas 3 on
    types = {name: text if dtype == _TEXT else dtype for name, dtype in COLUMNS.items()}
    empty = pandas.DataFrame({name: pandas.Series(dtype=dtype) for name, dtype in types.items()})
    schema = pyarrow.Schema.from_pandas(empty, preserve_index=False)
    return schema.with_metadata({**schema.metadata, VERSION_KEY: str(FORMAT_VERSION)})
