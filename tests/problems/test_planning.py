"""Planning tasks: their states and heuristics against the definitions, and against Fast Downward."""

import math
import subprocess
import sys

import numpy as np
import oracle
import pandas
import pytest
from conftest import ROOT
from planning import Task, holds

from searchlab import InputError, solve
from searchlab.engine.compiling import cache
from searchlab.engine.runtime.stepping import Stepper
from searchlab.problems.heuristics import task_for
from searchlab.problems.pddl.problem import _TINY_TASK as TINY
from searchlab.problems.pddl.problem import PlanningProblem
from searchlab.problems.pddl.relaxation import GOAL
from searchlab.problems.pddl.sources import Source, Text

KINDS = {
    "strips": {},
    "wide": {"padding": 41},
    "conditional": {"conditional": True},
    "axioms": {"conditional": True, "derived": 4, "padding": 20},
}
TABLE = pandas.read_csv(ROOT / "tests/fixtures/planning.csv", comment="#")
COURIERS = ROOT / "searchlab/problems/pddl/couriers"


def problem_of(task):
    return PlanningProblem(Source(Text.of("t.sas", b"")), task.sas())


def estimates(problem, heuristic, task, states):
    rows = np.array([problem.encode(task.named(state)) for state in states])
    return dict(zip(states, task_for(problem, heuristic).estimates(rows).tolist(), strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_every_state_has_the_successors_of_the_definition(kind):
    for seed in range(25):
        problem = problem_of(task := Task(seed, **KINDS[kind]))
        stepper = Stepper(task_for(problem))
        assert problem.start == task.named(task.start)
        for state in task.distances():
            children, _, costs = stepper.successors(words := problem.encode(task.named(state)))
            found = list(zip(map(problem.decode, children), costs, strict=True))
            wanted = {task.named(child): cost for child, cost in oracle.children(task, state, None)}
            assert dict(found) == wanted and len(found) == len(wanted)
            assert stepper.is_goal(words) == task.is_goal(state)


@pytest.mark.parametrize("kind", KINDS)
def test_the_heuristics_at_every_state(kind):
    stronger = 0
    for seed in range(60):
        problem = problem_of(task := Task(seed, **KINDS[kind]))
        states = list(true := task.distances())
        names = ["hmax", "hadd", "hff", "goal_count"] + ["lmcut"] * (kind in ("strips", "wide"))
        h = {name: estimates(problem, name, task, states) for name in names}
        for state in states:
            hmax, hadd, hff = (h[name][state] for name in names[:3])
            assert hmax <= h.get("lmcut", h["hmax"])[state] <= min(true[state], hff)
            assert hmax <= hff <= hadd and (hmax == math.inf) == (hadd == math.inf)
            assert all(hmax <= cost + h["hmax"][child] for _, child, cost in task.successors(state))
            assert h["goal_count"][state] == sum(not holds([fact], state) for fact in task.goal)
            if not task.axioms:
                assert (hmax, hadd) == (
                    task.relaxed_cost(state, max),
                    task.relaxed_cost(state, sum),
                )
            stronger += h.get("lmcut", h["hff"])[state] > hmax
    assert stronger > 50


@pytest.mark.parametrize("kind", ["strips", "conditional"])
def test_hff_is_the_cost_of_a_relaxed_plan(kind):
    plans = 0
    for seed in range(60):
        problem = problem_of(task := Task(seed, **KINDS[kind]))
        posed = task_for(problem, "hff")
        if (hff := posed.start_estimate) == math.inf:
            continue
        term = posed.estimator.terms.method.__self__.term
        needed, used = [GOAL], set()
        for fact in needed:
            used.add(action := term.achievers[fact])
            needed += [
                f for f in problem.relaxation.actions[action].preconditions if term.heap.costs[f]
            ]
        numbers = [problem.relaxation.actions[action].operator for action in used]
        plan = [task.operators[n] for n in numbers if n < len(task.operators)]
        usable = plan + [operator for operator in task.operators if not operator[3]]
        facts = set(enumerate(task.start))
        for _, preconditions, effects, _ in usable * 3 * len(usable):
            facts |= {fact for more, fact in effects if facts >= {*preconditions, *more}}
        assert facts >= set(task.goal) and hff == sum(operator[3] for operator in plan)
        plans += len(plan) > 1
    assert plans > 10


@pytest.mark.parametrize("kind", KINDS)
def test_astar_finds_the_optimum_and_a_new_task_compiles_nothing(kind, write, monkeypatch):
    for heuristic in ("zero", "hmax", "lmcut"):
        solve("couriers", heuristic=heuristic, instance="p01", reference_seconds=0)
    monkeypatch.setattr(cache, "compiler", lambda: pytest.fail("it compiled"))
    assert solve("couriers", instance="p07", reference_seconds=0).peak_stored > 2000
    for seed in range(25):
        file = write("t.sas", (task := Task(seed, **KINDS[kind])).sas())
        optimum = task.distances()[task.start]
        for heuristic in ["zero", "hmax"] + ["lmcut"] * (kind in ("strips", "wide")):
            result = solve("pddl", heuristic=heuristic, file=file, reference_seconds=0)
            assert result.cost == optimum or (result.status, optimum) == ("unsolvable", math.inf)


NEW_TASKS = """
import sys
from searchlab import solve
from searchlab.engine.compiling import cache

first, *others = [{"problem": "pddl", "file": file} for file in sys.argv[1:]]
methods = {"astar": {}, "backtrack": {}, "staged": {"capacity": 300, "keep": 20}}
for name, keys in methods.items():
    assert solve(algorithm=name, heuristic="goal_count" if keys else "zero", **first, **keys).optimal_cost
cache.kernel = lambda function, args: sys.exit(f"it needs {function}")
for task in [*others, {"problem": "couriers", "instance": "p07"}]:
    for name, keys in methods.items():
        found = solve(algorithm=name, heuristic="goal_count" if keys else "zero", limits={"expanded": 5000}, **task, **keys)
        assert found.optimal_cost
assert found.iterations > 1
"""


def test_a_new_task_needs_no_kernel_for_its_proof_or_its_size(write):
    """The first task needs no proof, since A* settles it. The others need hmax or lmcut."""
    tasks = (Task(seed, **KINDS[kind]) for kind in KINDS for seed in range(6))
    solvable = [task for task in tasks if 0 < task.distances()[task.start] < math.inf]
    files = [write(f"{n}.sas", task.sas()) for n, task in enumerate(solvable)]
    subprocess.run([sys.executable, "-c", NEW_TASKS, write("first.sas", TINY), *files], check=True)


def chain(cost):
    """Three steps along variable 1. Variable 0 has only one value."""
    return [(f"step {n}", [(0, 0), (1, n)], [([], (1, n + 1))], cost) for n in range(3)]


@pytest.mark.parametrize(
    ("operators", "goal", "optimum"),
    [
        ([], [(1, 3)], None),
        ([], [], 0),
        (chain(1), [], 0),
        (chain(2**30), [(0, 0), (1, 3)], 3 * 2**30),
        ([*chain(0), ("back", [(1, 2)], [([], (1, 0))], 0)], [(1, 3)], 0),
    ],
)
def test_tasks_at_the_edges(write, operators, goal, optimum):
    task = Task(0)
    task.sizes, task.layers, task.defaults = [1, 4], [-1, -1], [0, 0]
    task.operators, task.goal = operators, goal
    file = write("t.sas", task.sas())
    for heuristic in ("zero", "hmax", "lmcut"):
        assert solve("pddl", heuristic=heuristic, file=file, reference_seconds=0).cost == optimum


def test_lmcut_refuses_conditional_effects(write):
    with pytest.raises(InputError, match="lmcut does not support conditional effects"):
        solve("pddl", heuristic="lmcut", file=write("t.sas", Task(0, conditional=True).sas()))


def validated_cost(domain, problem, plan):
    """By unified-planning, which reads the PDDL itself."""
    from unified_planning.engines.plan_validator import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    # Logistics declares a predicate with two parameters of one name, which it takes for one.
    rules = domain.read_text().replace("(in ?obj ?obj)", "(in ?obj ?vehicle)")
    task = (reader := PDDLReader()).parse_problem_string(rules, problem.read_text())
    validator = SequentialPlanValidator()
    validator.skip_checks = True  # it would refuse costs that are given only where they are needed
    verdict = validator.validate(task, steps := reader.parse_plan(task, str(plan)))
    assert verdict.status.name == "VALID", verdict
    return next(iter((verdict.metric_evaluations or {}).values()), len(steps.actions))


def test_a_written_plan_passes_an_independent_validator(cli, here):
    status, printed = cli("solve", "problem=couriers", "instances=p04", "--plan", "p04.plan")
    cost = validated_cost(COURIERS / "domain.pddl", COURIERS / "p04.pddl", "p04.plan")
    assert status == 0 and cost == solve("couriers", "ucs", instance="p04").cost
    assert (here / "p04.plan").read_text().endswith(f")\n; cost = {cost} (general cost)\n")


@pytest.mark.parametrize(
    "row", list(TABLE.itertuples()), ids=lambda row: f"{row.domain}-{row.problem}"
)
def test_fast_downwards_figures(row, data, here):
    file = data / "ipc" / row.domain / f"{row.problem}.pddl"

    def run(heuristic, **keys):
        return solve("pddl", heuristic=heuristic, file=file, reference_seconds=0, **keys)

    blind, informed = run("zero"), run("hmax")
    assert blind.cost == informed.cost == row.optimal
    assert blind.expanded_until_last_jump == row.below_zero
    if row.domain == "psr-middle":  # the validator knows no axioms
        return
    assert (informed.h_start, informed.expanded_until_last_jump) == (row.h_max, row.below_hmax)
    assert run("hadd", limits={"expanded": 0}).h_start == row.h_add
    if row.domain != "miconic-simpleadl":
        assert run("lmcut").cost == row.optimal
    informed.write_plan("plan")
    (domain,) = file.parent.glob(
        f"{row.problem[:3]}-domain.pddl" if row.domain == "airport" else "domain.pddl"
    )
    assert validated_cost(domain, file, "plan") == row.optimal
