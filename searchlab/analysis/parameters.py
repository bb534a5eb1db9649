"""Brings together the problems that differ in one parameter."""

import json
from collections import defaultdict
from typing import Any

from pandas import DataFrame

from searchlab.analysis.ranks import ranking
from searchlab.analysis.runs import TEXT, natural, tidy

_COLUMNS = ["group", "parameter", "value", "problem"]


def across(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> DataFrame:
    """The `ranking` of each `group` of problems that differ only in the `value` of one `parameter`.

    If a domain's problems differ in several, it takes the one that joins them into fewest groups.
    """
    runs = tidy(rows, measure)
    return groups_of(runs).merge(ranking(runs, measure, average), on="problem")


def groups_of(runs: DataFrame) -> DataFrame:
    """A row for each problem that is in a group, in the order of the values."""
    domains: dict[str, dict[str, Any]] = defaultdict(dict)
    for problem, text in runs.groupby("problem", observed=True)["problem_options"].first().items():
        if isinstance(text, str):
            domains[problem.split(" ")[0]][problem] = json.loads(text)
    found = []
    for domain, problems in domains.items():
        keys = dict.fromkeys(key for options in problems.values() for key in options)
        groupings = {key: _grouped(domain, problems, key) for key in keys}
        if not groupings:
            continue
        parameter = min(groupings, key=lambda key: len(groupings[key]))
        for group, members in groupings[parameter].items():
            values = {str(problems[name].get(parameter, "default")): name for name in members}
            if len(values) > 1:
                found += [(group, parameter, v, values[v]) for v in sorted(values, key=natural)]
    return DataFrame(found, columns=_COLUMNS).astype(TEXT)


def _grouped(domain: str, problems: dict[str, Any], parameter: str) -> dict[str, list[str]]:
    """The problems, under names that give all their other parameters."""
    groups = defaultdict(list)
    for problem, options in problems.items():
        others = (f"{key}={value}" for key, value in options.items() if key != parameter)
        groups[" ".join([domain, *others])].append(problem)
    return groups
