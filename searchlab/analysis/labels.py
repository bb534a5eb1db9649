"""The user's own names for variants."""

from collections.abc import Mapping

from pandas import DataFrame

from searchlab.analysis.runs import TEXT, without_seeds
from searchlab.errors import InputError, unknown


def labelled(rows: DataFrame, labels: Mapping[str, str]) -> DataFrame:
    """The rows with new names for some variants, as in `{"astar manhattan w=2": "WA*"}`."""
    if not labels:
        return rows
    old = rows["variant"].astype(TEXT)
    names = without_seeds(rows.reindex(columns=["variant", "seed"])).astype(TEXT)
    known = list(names.dropna().unique())
    for name, label in labels.items():
        if name not in known:
            raise unknown("variant", name, known)
        if not (isinstance(label, str) and label.strip()):
            raise InputError(f"the label of {name!r} must be some text, not {label!r}")
        if [labels.get(other, other) for other in known].count(label) > 1:
            raise InputError(f"two variants would both be called {label!r}")
    pairs = DataFrame({"old": old, "name": names}).dropna().drop_duplicates()
    # A variant's rows still differ in their seeds.
    new = {
        full: labels.get(name, name) + full.removeprefix(name) for full, name in pairs.to_numpy()
    }
    return rows.assign(variant=old.map(new).astype(TEXT))
