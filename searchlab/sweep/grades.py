"""A sweep's results with one line for each submission."""

import os
from pathlib import Path
from typing import Any

import pandas

from searchlab import usercode
from searchlab.analysis import formats
from searchlab.errors import InputError, StorageError
from searchlab.rows import impossible
from searchlab.rows.folder import Folder
from searchlab.rows.reading import read_columns
from searchlab.sweep.planning.plan import Plan

FAILING = ("error", "impossible")  # the verdicts that make the command fail
_COLUMNS = [
    *impossible.COLUMNS,
    *"repeat length is_optimal expanded generated seconds error".split(),
]


def grades(plan: Plan) -> pandas.DataFrame:
    """A line for each submission, and for each other variant. Nodes and seconds are totals."""
    rows = read_columns(plan.folder, _COLUMNS).to_pandas()
    rows["reason"] = impossible.find(rows)["reason"]
    by_variant = rows.groupby(["problem", "variant"], observed=True).indices
    by_file: dict[str, list[Any]] = {}
    for part in plan.parts:
        for entry in part.entries:
            name = entry.variant.label
            if entry.submission:
                name = entry.submission.reference
            own = rows.iloc[by_variant.get((part.instances.label, entry.variant.label), [])]
            is_planned = own["instance"].isin([part.instances.id(n) for n in entry.indices])
            by_file.setdefault(name, []).append(own[is_planned & (own["repeat"] <= plan.repeats)])
    names = usercode.file_names([each.reference for each in plan.submissions])
    lines = [_line(names.get(name, name), pandas.concat(own)) for name, own in by_file.items()]
    return pandas.DataFrame(lines).astype({"expanded": "Int64", "generated": "Int64"})


def destination(name: str | os.PathLike[str] | None, results: Folder | None = None) -> Path | None:
    """The file for a CSV, checked before anything runs."""
    if name is None:
        return None
    path = Path(name).expanduser().absolute()
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise InputError(f"the grades need a file whose name ends in .csv, not {name}")
    if isinstance(results, Path) and path.is_relative_to(results.absolute()):
        raise InputError(f"{name} would keep pandas from reading {results}; save it elsewhere")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {path.parent} for {path.name}")
    return path


def save(lines: Any, path: Path) -> None:
    """As CSV, in which a spreadsheet calculates nothing. `lines` is a DataFrame or a list of dicts."""
    text = formats.csv(pandas.DataFrame(lines))
    try:
        path.write_text(text, "utf-8", "backslashreplace", newline="")
    except OSError as error:
        raise StorageError(f"{path} could not be written: {error.strerror}") from None


def _line(name: str, rows: Any) -> dict[str, Any]:
    verdict, error = _verdict(rows)
    rows = rows[rows["repeat"] == 1]  # a repeat can fail, but it must not add to the totals
    return {
        "file": name,
        "verdict": verdict,
        "runs": len(rows),
        "solved": int((is_solved := rows["status"] == "solved").sum()),
        "optimal": int(rows.loc[is_solved, "is_optimal"].sum()),
        **{total: rows[total].sum(min_count=1) for total in ("expanded", "generated")},
        "seconds": rows["seconds"].dropna().sum() if rows["seconds"].notna().any() else None,
        "error": error,
    }


def _verdict(rows: Any) -> tuple[str, str]:
    """The worst that happened in any run, with what there is to say of it."""
    if len(failed := rows[rows["status"] == "error"]):
        return "error", usercode.in_one_line(failed["error"].iloc[0])
    if len(wrong := rows[rows["reason"].notna()]):
        return "impossible", "on instance {instance}, {reason}".format_map(wrong.iloc[0])
    if len(unfinished := rows[~rows["status"].isin(["solved", "unsolvable"])]):
        counts = unfinished["status"].value_counts()
        return "unsolved", ", ".join(f"{n:,} {status}" for status, n in counts.items() if n)
    is_optimal = rows.loc[rows["status"] == "solved", "is_optimal"]
    if is_optimal.eq(False).any():
        return "suboptimal", ""
    return "solved" if is_optimal.isna().any() else "optimal", ""
