"""Planning: states evaluated a second, and bytes a state, beside Fast Downward in the same sweep.

python benchmarks/against_fast_downward.py

Both read the same SAS files. Each search stops after two seconds, if it has not ended. Greedy
search gets ten, so that it stores enough states for its memory to be measured.
"""

import importlib.util
import json
import shlex
from pathlib import Path

import numpy as np
import planning_tasks
import yaml
from timing import DATA, HERE, QUICK, SCRATCH, main, show, sized, sweep

from searchlab import problems

SECONDS, MANY_STATES = sized(2, 0.05), sized(50_000, 1)
COURIERS = HERE.parent / "searchlab/problems/pddl/couriers"
SEARCHES = {  # by heuristic: Fast Downward's search, and the same one here
    "zero": ("astar(const(0)", {"algorithm": "astar"}),
    "hmax": ("astar(hmax()", {"algorithm": "astar"}),
    "lmcut": ("astar(lmcut()", {"algorithm": "astar"}),
    "hff": ("eager_greedy([ff()]", {"algorithm": "greedy", "reopen": "never"}),
}
PATTERNS = {
    "cost": r"Plan cost: (\d+)",
    "expanded": r"Expanded (\d+) state",
    "states": r"Evaluated (\d+) state",
    "search_seconds": r"Actual search time: ([\d.]+)s",
    "first_kb": r"(\d+) KB\] Conducting",
    "peak_kb": r"Peak memory: (\d+) KB",
}


def seeded():
    """By name: a domain file, and tasks that are too large to be solved optimally in the time."""
    couriers = [(12, 2, 8, 2), (24, 2, 12, 3), (16, 4, 9, 4)]
    tasks = {"couriers": (COURIERS, planning_tasks.couriers, sized(couriers, [(3, 1, 1, 1)]))}
    if not QUICK:
        tasks["blocks"] = DATA / "ipc/blocks", planning_tasks.blocks, [(14,), (25,), (40,)]
        sizes = [(5, 14), (10, 25), (14, 30)]
        tasks["logistics"] = DATA / "ipc/logistics00", planning_tasks.logistics, sizes
    for name, (home, generate, sizes) in tasks.items():
        (folder := SCRATCH / f"seeded-{name}").mkdir()
        for seed, size in enumerate(sizes, 7001):
            (folder / f"p{seed}.pddl").write_text(generate(seed, *size))
        yield {"file": folder, "domain": home / "domain.pddl"}


def translated():
    """A folder with a folder of SAS files for each domain."""
    public = [{"file": folder} for folder in sized(sorted(DATA.glob("ipc/*/")), [])]
    for keys in (*public, *seeded()):
        tasks = problems.load({"kind": "pddl", **keys})
        (folder := SCRATCH / "sas" / keys["file"].name).mkdir(parents=True)
        for n in range(len(tasks)):
            (folder / f"{tasks.id(n)}.sas").write_text(tasks.problem(n).exported().files["sas"][1])
    return SCRATCH / "sas"


def rival(search, seconds):
    """At its time limit it exits with 12, which is no error here."""
    home = Path(importlib.util.find_spec("up_fast_downward").origin).parent
    program = home / "downward/builds/release/bin/downward"
    words = "--search", f"{search}, max_time={seconds})", "--internal-plan-file", "{sas}.plan"
    command = shlex.join(["sh", "-c", '"$0" "$@" || [ $? = 12 ]', str(program), *words])
    return {"algorithm": "command", "algorithm.command": command, "algorithm.patterns": PATTERNS}


def planning():
    blocks = []
    for heuristic, (theirs, ours) in sized(SEARCHES, {"hmax": SEARCHES["hmax"]}).items():
        seconds = 5 * SECONDS if heuristic == "hff" else SECONDS
        blocks += [
            rival(theirs, seconds),
            ours | {"heuristic": heuristic, "limits.seconds": seconds},
        ]
    (experiment := SCRATCH / "planning.yaml").write_text(yaml.safe_dump({"sweep": blocks}))
    tasks = "problem=pddl", f"problem.file={translated()}"
    rows = sweep(
        f"experiment={experiment}", *tasks, limits=()
    )  # an override would replace the blocks'
    rows["domain"] = rows["problem"].str.rpartition("/")[2]
    rates, sizes = {}, {}
    for heuristic in rows["heuristic"].dropna().unique():
        ours = rows[rows["heuristic"] == heuristic].set_index(["domain", "instance"])
        theirs = rows[rows["variant"].str.contains(SEARCHES[heuristic][0], regex=False)]
        theirs = theirs.set_index(["domain", "instance"]).loc[ours.index]
        assert "error" not in {*ours["status"], *theirs["status"]}, theirs["error"].dropna()
        assert heuristic == "hff" or not (ours["cost"] - theirs["cost"]).abs().max() > 0
        for name in PATTERNS.keys() - {"cost", "expanded"}:
            ours[name] = [json.loads(text)[name] for text in theirs["metrics"]]
        total = ours.groupby("domain")[["peak_stored", "seconds", "states", "search_seconds"]].sum()
        rate = total["peak_stored"] / total["seconds"] * total["search_seconds"] / total["states"]
        rates[heuristic] = rate.astype(float)
        large = ours[ours["states"] >= MANY_STATES]
        sizes[heuristic] = {
            "tasks": len(large),
            "searchlab": _mean(large["memory_bytes"] / large["peak_stored"]),
            "Fast Downward": _mean(1024 * (large["peak_kb"] - large["first_kb"]) / large["states"]),
        }
    domains = sorted(rows["domain"].unique())
    table = [{"": d, **{h: rate.get(d) for h, rate in rates.items()}} for d in domains]
    table.append({"": "geometric mean", **{h: _mean(rate) for h, rate in rates.items()}})
    show("States evaluated a second, against Fast Downward", table)
    show(
        f"Bytes that the search adds for a state, from {MANY_STATES:,} states on",
        [{"": heuristic, **row} for heuristic, row in sizes.items() if row["tasks"]],
    )


def _mean(values):
    with np.errstate(divide="ignore"):
        return np.exp(np.log(values.astype(float)).mean())


if __name__ == "__main__":
    main([planning])
