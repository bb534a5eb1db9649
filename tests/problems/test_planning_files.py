"""Planning tasks as people bring them: files, folders, faults, limits and other planners."""

import gzip
import json
import shutil
import sys

import pandas
import pytest
from planning import Task
from test_planning import COURIERS

import searchlab
from searchlab import InputError, problems, solve
from searchlab.engine.runtime.limits import Limits
from searchlab.problems.pddl import sas, sources, translation

DOMAIN, FIRST, SECOND = ((COURIERS / f"{n}.pddl").read_text() for n in ("domain", "p01", "p02"))
FIRST_COST = 16  # fetch the key (2 + 1 + 2), unlock, fetch the parcel (2 + 1 + 2), deliver (5 + 1)
LAMP = """(define (domain lamp) (:predicates (wired) (lit))
  (:action wire :effect (wired))
  (:action press :effect (and (when (wired) (lit)) (when (lit) (wired)))))"""
DARK = "(define (problem dark) (:domain lamp) (:init) (:goal (and (wired) (lit))))"
# Every quintuple of objects is an action.
HUGE = """(define (domain huge) (:predicates (p ?a ?b ?c ?d ?e))
  (:action a :parameters (?a ?b ?c ?d ?e) :effect (p ?a ?b ?c ?d ?e)))"""
CROWD = f"""(define (problem crowd) (:domain huge) (:objects {" ".join(f"o{n}" for n in range(90))})
  (:init) (:goal (p o1 o1 o1 o1 o1)))"""


@pytest.fixture
def translations(monkeypatch):
    """The problems for which the translator has been started."""
    started, run = [], translation.process.run

    def counted(words, problem, limits):
        started.append(problem.read_text())
        return run(words, problem, limits)

    monkeypatch.setattr(translation.process, "run", counted)
    return started


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        ({"domain.pddl": DOMAIN, "a.pddl": FIRST}, {}),
        ({"rules.PDDL": DOMAIN.upper(), "a.pddl": "\ufeff" + FIRST.replace("\n", "\r\n")}, {}),
        ({"domain.pddl": b"; caf\xe9 (when\n" + DOMAIN.encode(), "a.pddl": FIRST}, {}),
        (
            {"domain.pddl": LAMP, "domain_a.pddl": DOMAIN, "ab-domain.pddl": LAMP, "a.pddl": FIRST},
            {},
        ),
        ({"domain.pddl": LAMP, "x/d.txt": DOMAIN, "a.pddl": FIRST}, {"domain": "x/d.txt"}),
        ({"d.pddl": DOMAIN.encode("utf-16"), "a.pddl": FIRST.encode("utf-16")}, {}),
        ({"d.pddl": f"; old Mac\n{DOMAIN}".replace("\n", "\r").encode(), "a.pddl": FIRST}, {}),
        ({"d.pddl": DOMAIN, "a.pddl.gz": gzip.compress(FIRST.encode())}, {}),
    ],
)
def test_the_domain_is_found(write, files, keys):
    file = [write(name, text) for name, text in files.items()][-1]
    found = problems.load({"kind": "pddl", "file": file, **keys})
    assert found.ids == ["a"] and not found.samples()[0].has_conditional_effects
    assert solve("pddl", file=file, reference_seconds=0, **keys).cost == FIRST_COST


@pytest.mark.parametrize(
    ("files", "keys", "message"),
    [
        ({}, {"file": None}, "needs problem.file"),
        ({"a.pddl": FIRST}, {}, "no domain beside it"),
        (
            {"x.pddl": DOMAIN, "y.pddl": LAMP, "a.pddl": FIRST},
            {},
            "could be .*x.pddl.*problem.domain",
        ),
        ({"a.pddl": DOMAIN}, {}, "a.pddl is a domain"),
        ({"a.pddl": FIRST}, {"domain": "a.pddl"}, "does not begin with .define .domain"),
        (
            {"d.pddl": DOMAIN, "a.sas": Task(0).sas()},
            {"file": "a.sas", "domain": "d.pddl"},
            "translated already",
        ),
        ({"d.pddl": DOMAIN, "a.pddl": FIRST, "a.sas": Task(0).sas()}, {"file": "."}, "two files"),
        ({"x/notes.txt": ""}, {"file": "x"}, "hold no .pddl or .sas"),
        ({"x/y/a.sas": Task(0).sas()}, {"file": "x"}, "choose one domain"),
        ({"d.pddl": DOMAIN, "a.pddl": FIRST[:-9]}, {}, r"(?s)problem file: a.pddl.*Missing '\)'"),
    ],
)
def test_a_refusal_names_the_cause(write, files, keys, message):
    for name, text in files.items():
        write(name, text)
    with pytest.raises(InputError, match=message):
        solve("pddl", **{"file": "a.pddl"} | keys)


def test_no_damaged_sas_file_reaches_compiled_code(write):
    lines, refused = Task(1, conditional=True, derived=2).sas().splitlines(), 0
    for n, line in enumerate(lines):
        for damaged in (
            [],
            ["99"],
            [f"{line} 0"],
            [line.replace("1", "-7")],
            [line.replace("0", "9")],
        ):
            write("a.sas", "\n".join([*lines[:n], *damaged, *lines[n + 1 :]]))
            try:
                task = problems.load({"kind": "pddl", "file": "a.sas"}).problem(0).task
            except InputError as error:
                refused += 1
                assert str(error).startswith("a.sas, line ")
                continue
            effects = [*task.axioms, *(e for each in task.operators for e in each.effects)]
            facts = [*task.goal, *enumerate(task.initial), *(e.fact for e in effects)]
            facts += [f for each in task.operators for f in each.preconditions]
            facts += [f for each in effects for f in each.conditions]
            assert all(v >= 0 and 0 <= x < len(task.variables[v].values) for v, x in facts)
    assert refused > 2 * len(lines)


def test_matching_domains_to_problems_takes_linear_work(write, monkeypatch):
    for n in range(200):
        write(f"p{n}-domain.pddl", LAMP)
        write(f"p{n}-small.pddl", DARK)
    calls, words = [], sources._words
    monkeypatch.setattr(sources, "_words", lambda path: calls.append(path) or words(path))
    tasks = problems.load({"kind": "pddl", "file": "."}).items
    assert [task.domain.name for task in tasks] == [f"p{n}-domain.pddl" for n in range(200)]
    assert len(calls) < 2000


def test_an_older_translators_axioms_for_default_values_are_passed_over():
    task = Task(1, conditional=True, derived=2)
    wanted, head = sas.read(task.sas(), "a.sas"), task.basic
    task.axioms.insert(0, ([(0, 0)], (head, task.defaults[head])))
    assert sas.read(task.sas(), "a.sas") == wanted


def test_a_folder_of_domains(cli, write, here, translations):
    unique = f"; {here}\n"
    files = {
        "vans/domain.pddl": DOMAIN,
        "vans/p2.pddl": unique + FIRST,
        "vans/p10.pddl": FIRST[:-9],
    }
    files |= {"lamp/domain.pddl": LAMP, "lamp/dark.pddl": unique + DARK, ".git/a.sas": ""}
    for name, text in files.items():
        write(f"tasks/{name}", text)
    command = "run", "problem=pddl", "problem.file=tasks", "heuristic=hmax,lmcut", "workers=0"
    status, printed = cli(*command, "--dry-run")
    assert status == 0 and not translations and "5 runs into" in printed
    assert "Left out on pddl tasks/lamp: heuristic=lmcut does not fit" in printed
    assert cli(*command, "out=r")[0] == 1 and len(translations) <= 3
    rows = pandas.read_parquet("r").set_index(["problem", "instance", "heuristic"]).sort_index()
    assert rows["optimal_cost"].dropna().tolist() == [2, FIRST_COST, FIRST_COST]
    assert (
        rows.loc["pddl tasks/vans", "p10"]["error"].str.contains("Missing '").tolist() == [True] * 2
    )

    write("tasks/vans/p10.pddl", unique + SECOND)
    shutil.copytree("tasks/lamp", "tasks/again")
    translations.clear()
    assert "3 are done already" in cli(*command, "out=r")[1] and translations == [unique + SECOND]
    assert set(pandas.read_parquet("r")["status"]) == {"solved"}


@pytest.mark.parametrize(
    ("limits", "reason"), [(Limits(0.5), "took over 0.5 s"), (Limits(60, 60), "needed over 60 MB")]
)
def test_the_translator_is_held_to_limits_and_tried_once(write, translations, limits, reason):
    write("domain.pddl", HUGE)
    found = problems.load({"kind": "pddl", "file": write("a.pddl", CROWD)})
    found.limit_making(limits.seconds, limits.memory_mb)
    for _ in range(2):
        with pytest.raises(InputError, match=f"a.pddl cannot be translated: .*{reason}"):
            found.problem(0)
    assert len(translations) == 1


@pytest.mark.slow
@pytest.mark.xdist_group("ray")
def test_workers_translate_within_the_sweeps_limits(write, translations):
    files = {"a/domain.pddl": HUGE, "a/p.pddl": CROWD, "b/domain.pddl": DOMAIN, "b/p.pddl": FIRST}
    for name, text in files.items():
        write(f"tasks/{name}", text)
    rows = searchlab.run(
        "problem=pddl",
        "problem.file=tasks",
        "limits.memory_mb=50",
        "reference.seconds=0",
        "workers=1",
    )
    failed, solved = rows.sort_values("problem").itertuples()
    assert "needed over 50 MB" in failed.error and solved.cost == FIRST_COST and not translations


def test_without_the_translator_only_sas_works(write, monkeypatch):
    def missing(name):
        raise translation.importlib.metadata.PackageNotFoundError

    monkeypatch.setattr("importlib.metadata.version", missing)
    assert solve("pddl", file=write("a.sas", Task(0).sas())).status in ("solved", "unsolvable")
    with pytest.raises(InputError, match=r"pip install '.\[pddl\]'"):
        solve("couriers", instance="p01")


def test_facts_have_their_names_in_traces_heuristics_and_audits():
    result = solve(
        "couriers", instance="p01", heuristic=lambda state, goal: len(goal - state), trace=3
    )
    assert "(in courier1 room1)" in result.trace["node"][0] and result.h_start == 1
    assert result.solution[0] == "(walk courier1 room1 room2)"
    assert "(lies parcel1 room3)" in result.path[-1]
    found = searchlab.audit("couriers", ["hmax", "hadd"], instances="p02")
    assert found["hmax"].consistent and found["hadd"].admissible is False


@pytest.mark.parametrize(
    ("plan", "cost"),
    [
        (["(WIRE )", "(press)"], 2),
        ("(press) (wire) (wire) (press)", 2),  # two of them change nothing
        (["wire", "press"], 2),
        (["wire", "jump"], None),
        (["wire"], None),
    ],
)
def test_another_planners_plan_is_replayed(write, plan, cost):
    write("domain.pddl", LAMP)
    checks = "d, p, s = (open(f).read() for f in sys.argv[1:]); assert '(domain' in d and '(problem' in p"
    write(
        "rival.py",
        f"import sys\n{checks} and 'begin_goal' in s\nprint({json.dumps({'solution': plan})!r})",
    )
    command = f"{sys.executable} rival.py {{domain}} {{instance}} {{sas}}"
    result = solve("pddl", "command", file=write("a.pddl", DARK), command=command)
    assert result.cost == cost and (cost or "wrong solution" in result.error)
