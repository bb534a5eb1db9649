"""Every algorithm and heuristic on every problem that it fits, small and large, from an empty cache.

python benchmarks/wide.py [tiles] [grid] [graph] [pancake] [queens] [hanoi] [tsp]
                          [planning] [reductions] [python]

Each runs from Python and through `searchlab run`, up to a limit on nodes and time. `first` is the set-up
of a variant's first call, which compiles and builds tables. `reference` proves the optimum.
"""

import os

import inputs
import planning_tasks
from timing import HERE, QUICK, SCRATCH, main, show, sized, sweep, timed

if not QUICK:
    os.environ["SEARCHLAB_CACHE"] = str(SCRATCH / "cache")

from searchlab import InputError, solve, usercode  # noqa: E402
from searchlab.algorithms import ALGORITHMS  # noqa: E402
from searchlab.problems import HEURISTIC_NAMES  # noqa: E402

LIMITS = {"expanded": sized(300_000, 300), "seconds": 1}
OWN = f"{HERE}/inputs.py:breadth_first"
CHOSEN = sized(ALGORITHMS, ["astar", "idastar", "python", "aostar", "alphabeta"])
SEED = {"seed": 71}
ENOUGH = 20_000  # nodes, for a rate to mean more than the fixed cost of a call


def label(run):
    return "python" if run.algorithm == "python" else run.variant


def case(problem, **keys):
    others = [h for h in HEURISTIC_NAMES if h not in ("zero", "pdb_large")]
    results = {}
    for algorithm, heuristic in [*((a, None) for a in CHOSEN), *((None, h) for h in others)]:
        given = keys | {"limits": LIMITS}
        algorithm = usercode.load(OWN) if algorithm == "python" else algorithm
        try:
            first = solve(problem, algorithm, heuristic, **given)
        except InputError:
            continue
        results.setdefault(label(first), (first, solve(problem, algorithm, heuristic, **given)))

    words = [f"problem={problem}", "instances=1", *(f"limits.{k}={v}" for k, v in LIMITS.items())]
    words += [f"problem.{key}={value}".replace("'", "") for key, value in keys.items()]
    used = {again.heuristic for _, again in results.values()} - {None}
    fitting = ",".join({again.algorithm for _, again in results.values()})
    blocks = f"{{algorithm: [{fitting}]}}, {{heuristic: [{','.join(used)}]}}"
    (experiment := SCRATCH / "wide.yaml").write_text(f"sweep: [{blocks}]")
    words += [f"algorithm.target={OWN}"] * ("python" in results)
    swept, wall = timed(sweep, f"experiment={experiment}", *words)
    swept.index = [label(row) for row in swept.itertuples()]

    rows = [
        {
            "": variant,
            "status": result.status,
            "generated": result.generated,
            "first s": first.setup_seconds,
            "set-up µs": 1e6 * result.setup_seconds,
            "search µs": 1e6 * result.seconds,
            "ns a node": 1e9 * result.seconds / max(result.generated, 1),
            "in a sweep": 1e9 * swept["seconds"][variant] / max(swept["generated"][variant], 1),
        }
        for variant, (first, result) in results.items()
    ]
    best = min((row["ns a node"] for row in rows if row["generated"] >= ENOUGH), default=None)
    for row in rows if best else ():
        row["against the best"] = row["ns a node"] / best if row["generated"] >= ENOUGH else None
    unproved = min((again for _, again in results.values()), key=lambda result: result.bound == 1)
    proof = timed(lambda: unproved.optimal_cost)[1]
    show(f"{unproved.problem}: the sweep took {wall:.1f} s, the reference {proof:.2g} s", rows)


def small_to_large(*cases):
    for problem, keys in sized(cases, cases[:1]):
        case(problem, **keys)


def tiles():
    costly = [{"size": 4, "costs": costs} for costs in ("tile", "inverse", "sqrt")]
    sizes = {"size": 3}, {"size": 4}, *costly, {"size": 5}
    small_to_large(*(("tiles", keys | SEED) for keys in sizes))


def grid():
    sizes = {"size": 32}, {"size": 1500}, {"size": 1500, "moves": 4, "walls": 0.3}
    small_to_large(*(("grid", keys | SEED) for keys in sizes))


def graph():
    for side in sized((20, 600), (20,)):
        file, coordinates, *_ = inputs.roads(side)
        case("graph", file=file, coordinates=coordinates, **SEED)


def pancake():
    sizes = {"size": 8}, {"size": 60}, {"size": 20, "costs": "heavy"}
    small_to_large(*(("pancake", keys | SEED) for keys in sizes))


def queens():
    small_to_large(*(("queens", {"size": size}) for size in (6, 26)))


def hanoi():
    small_to_large(*(("hanoi", {"size": size}) for size in (4, 14)))


def tsp():
    small_to_large(*(("tsp", {"size": size} | SEED) for size in (8, 40)))


def planning():
    domain = HERE.parent / "searchlab/problems/pddl/couriers/domain.pddl"
    for size in sized([(4, 1, 2, 1), (14, 3, 8, 2)], [(3, 1, 1, 1)]):
        (file := SCRATCH / f"{size[0]}-rooms/1.pddl").parent.mkdir()
        file.write_text(planning_tasks.couriers(SEED["seed"], *size))
        case("pddl", file=file, domain=domain)


def reductions():
    graphs = [("andor", {"size": size} | SEED) for size in (40, 100_000)]
    trees = [("game_tree", {"branching": 7, "depth": depth} | SEED) for depth in (3, 12)]
    small_to_large(*graphs, ("tictactoe", {}), *trees)


def python():
    target = {"target": f"{HERE}/inputs.py:Walk"}
    small_to_large(*(("python", target | {"args": {"size": size}}) for size in (10, 400)))


if __name__ == "__main__":
    main([tiles, grid, graph, pancake, queens, hanoi, tsp, planning, reductions, python])
