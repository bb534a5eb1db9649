"""The `searchlab solve` command that repeats a run, made from its row."""

import json
import re
import shlex
from collections.abc import Callable
from typing import Any

import pandas
from pandas import DataFrame, Series

from searchlab.analysis.runs import KEYS, LIMITS, SETTINGS, TEXT, plain, tidy

_WORD = re.compile(r"(?!(?:null|true|false|inf|nan)$)[a-z][\w./:*+-]*", re.I | re.A)
_COUNT = re.compile(r"[1-9][0-9]{0,17}")


def solve_commands(rows: DataFrame) -> DataFrame:
    """For each run, the shell `command` that repeats it, in the folder where its sweep was started."""
    runs = tidy(rows)
    problem, instance, search = (piece for _, piece in pieces(runs).items())
    table = runs[[*KEYS, "instance", "seed"]].astype({"seed": "Int64"})
    return plain(table.assign(command=problem + " " + instance + " " + search))


def pieces(runs: DataFrame) -> DataFrame:
    """Each run's command in three pieces, which many runs share."""
    return DataFrame(
        {
            "problem": _each_once(_problem, runs[["problem", "problem_options"]]),
            "instance": _each_once(_instance, runs[["instance", "problem_options"]]),
            "search": _each_once(_search, runs[[*SETTINGS, "seed", *LIMITS]]),
        }
    )


def _each_once(spell: Callable[[dict[str, Any]], list[str]], columns: DataFrame) -> Series:
    """The words for each row, worked out once for rows that are equal."""
    number = columns.groupby(list(columns), dropna=False, sort=False, observed=True).ngroup()
    is_first = ~number.duplicated()
    texts = [
        shlex.join(spell({key: value for key, value in row.items() if pandas.notna(value)}))
        for row in columns[is_first].to_dict("records")
    ]
    return number.map(Series(texts, number[is_first])).astype(TEXT)


def _problem(row: dict[str, Any]) -> list[str]:
    options = json.loads(row.get("problem_options", "{}"))
    # Only in a mapping does a value such as 1e-06 stay a number.
    arguments = {key[5:]: options.pop(key) for key in list(options) if key.startswith("args.")}
    if arguments:
        options["args"] = arguments
    words = [_override(f"problem.{key}", value) for key, value in options.items()]
    return ["searchlab", "solve", f"problem={row['problem'].split(' ')[0]}", *words]


def _instance(row: dict[str, Any]) -> list[str]:
    name = str(row.get("instance"))
    if not _COUNT.fullmatch(name):
        # Only in a list within a list are commas and "all" part of a name.
        return [_override("instances", [[name]] if "," in name or name == "all" else name)]
    is_generated = "seed" in json.loads(row.get("problem_options", "{}"))
    return [f"problem.count={name}"] * (is_generated and name != "1") + [f"instances={name}"]


def _search(row: dict[str, Any]) -> list[str]:
    """The search's keys. Defaults are named too, because a project's own config can change them."""
    options = json.loads(row.pop("options", "{}"))
    given = {key: value for key, value in row.items() if key not in LIMITS}
    for key, value in options.items():
        is_own = key.startswith("heuristic.") or ("target" in options and key != "duplicates")
        if is_own or not (value is None or value is False):
            is_mapping = key == "patterns" and "command" in options
            name = key if key.startswith("heuristic.") else f"algorithm.{key}"
            given[name] = json.loads(value) if is_mapping else value
    for key in LIMITS:
        if key in row or key == "limit_seconds":  # which has a limit by default
            given[key.replace("limit_", "limits.")] = row.get(key)
    return [
        _override(key, int(value) if key not in options and _is_whole(value) else value)
        for key, value in given.items()
    ]


def _is_whole(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer() and abs(value) < 1e15


def _override(key: str, value: Any) -> str:
    is_size = key == "problem.size"  # such as 3x3
    return f"{key}={value if is_size else _literal(value)}"


def _literal(value: Any) -> str:
    """In the grammar of Hydra's overrides."""
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_literal(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return repr(value) if isinstance(value, float) else json.dumps(value)
    if _WORD.fullmatch(value):
        return value
    # Backslashes are doubled only before a quote, the end, or the start of an interpolation.
    text = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    text = re.sub(
        r'(\\*)("|\Z)', lambda found: found[1] * 2 + "\\" * len(found[2]) + found[2], text
    )
    return f'"{text}"'
