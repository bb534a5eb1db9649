"""Search time, as `searchlab run` reports it, beside `baseline.c`. Each checks the other's answers.

python benchmarks/against_c.py [idastar] [astar] [grids]
"""

import os

import numpy as np
import pandas
from timing import DATA, HERE, baseline, main, show, sweep

KORF = pandas.read_csv(
    HERE.parent / "searchlab/problems/tiles/korf100.csv", comment="#", dtype={"id": str}
)
# Those on which A* expands from 1 to 20 million nodes.
MIDDLING = os.environ.get("INSTANCES", "2,5,6,13,16,18,20,23,28,38,39,46,57,58,61,62,65,71,77,78")


def idastar():
    rows = sweep("problem=korf100", "algorithm=idastar").set_index("instance").loc[KORF["id"]]
    theirs = baseline("idastar", boards=KORF["tiles"])
    assert list(rows["length"]) == list(theirs["cost"]) == list(KORF["optimal"])
    assert list(rows["generated"]) == list(theirs["generated"])
    show(
        "IDA*, Manhattan, Korf's 100 (the counts are equal)",
        [compared("all", rows, theirs, "generated")],
    )


def astar():
    ids = MIDDLING.split(",")
    rows = sweep("problem=korf100", f"instances={MIDDLING}").set_index("instance").loc[ids]
    theirs = baseline("astar", boards=KORF.set_index("id").loc[ids, "tiles"])
    assert list(rows["length"]) == list(theirs["cost"])
    each = [compared(name, rows[n : n + 1], theirs[n : n + 1]) for n, name in enumerate(ids)]
    show("A*, Manhattan, Korf's instances", [*each, compared("all", rows, theirs)])
    print(f"{(rows['memory_bytes'] / rows['peak_stored']).max():.1f} bytes a stored node at most")


def grids():
    each, ours, theirs = [], [], []
    for scenario in sorted((DATA / "movingai").glob("*.scen")):
        rows = sweep("problem=grid", f"problem.file={scenario}")
        rows = rows.sort_values("instance", key=pandas.to_numeric, ignore_index=True)
        others = baseline("grid", scenario.with_suffix(""), scenario)
        solved = rows["status"] == "solved"
        # Only searchlab crosses water, so a row counts where both found a path.
        both = solved & (others["cost"] >= 0)
        assert np.allclose(rows["cost"][both], others["cost"][both], atol=1e-5)
        ours.append(rows[both])
        theirs.append(others[both])
        each.append(compared(scenario.name.split(".")[0], ours[-1], theirs[-1]))
    total = compared("all", pandas.concat(ours), pandas.concat(theirs))
    show("A*, octile, MovingAI scenarios", [*each, total])


def compared(name, ours, theirs, nodes="expanded"):
    seconds, their_seconds = ours["seconds"].sum(), theirs["seconds"].sum()
    return {
        "": name,
        f"M {nodes}": ours[nodes].sum() / 1e6,
        "seconds": seconds,
        "C seconds": their_seconds,
        "M/s": ours[nodes].sum() / seconds / 1e6,
        "C M/s": theirs[nodes].sum() / their_seconds / 1e6,
        "speed against C": their_seconds / seconds,
    }


if __name__ == "__main__":
    main([idastar, astar, grids])
