"""Overrides, experiments and plans, and what the commands print."""

import os
import subprocess
import sys

import pytest
import yaml

import searchlab
from searchlab.rows.schema import COLUMNS
from searchlab.sweep.config import compose
from searchlab.sweep.planning.planner import make_plan


def planned(*overrides):
    plan = make_plan(compose(overrides))
    return [
        entry.variant.label.removeprefix("astar manhattan ")
        for part in plan.parts
        for entry in part.entries
    ]


def problems(*overrides):
    return [part.instances.label for part in make_plan(compose(overrides)).parts]


@pytest.mark.parametrize(
    ("overrides", "variants"),
    [
        ("algorithm=bfs,astar w=2,3", ["bfs", "w=2", "w=3"]),
        ("-m w=range(1.1,1.5,0.1)", ["w=1.1", "w=1.2", "w=1.3", "w=1.4"]),
        ("w=choice(2,2.0,1e1)", ["w=2", "w=10"]),
        ("algorithm=glob(i*)", ["idastar manhattan", "iddfs"]),
        ("+k=2,3 w=${k}", ["w=2", "w=3"]),
        ("w=[2,3] ++ties=fifo", ["w=2 ties=fifo", "w=3 ties=fifo"]),
        ("w=0.5,2 weighting=constant,xdp", ["w=0.5", "w=2", "w=2 weighting=xdp"]),
        (
            "algorithm=beam,dfs algorithm.width=3 algorithm.bound=0,null",
            ["beam manhattan width=3", "dfs bound=0", "dfs"],
        ),
        ("problem=tiles,grid heuristic=octile,misplaced", ["astar misplaced", "astar octile"]),
        ("algorithm.tree=true reopen=always,never", ["tree"]),
    ],
)
def test_plans(here, overrides, variants):
    assert planned(*overrides.split()) == variants


def test_commas_in_one_board_or_cell_are_no_sweep(here):
    assert (
        problems("problem.start=1,0,2,3")
        == problems("problem.start=1 0,2 3")
        == ["tiles 2x2 start=1 0 2 3"]
    )
    assert (
        len(problems("problem.start=1 0 2 3,2 1 0 3"))
        == len(problems("problem.start='1,0,2,3','2,1,0,3'"))
        == 2
    )
    cells = "problem.start=3,3", "problem.goal=(5, 6)"
    assert problems("problem=grid", "problem.walls=0", *cells)[0].endswith("start=3 3 goal=5 6")
    assert len(problems("problem=romania", "problem.start=Arad,Rimnicu Vilcea")) == 2
    assert problems("problem.order=left,up,right,down") == [
        "tiles 3x3 seed=0 order=left up right down"
    ]


def test_experiments(write):
    write(
        "experiments/base.yaml", "defaults:\n  - override /algorithm: idastar\nproblem: korf100\n"
    )
    write(
        "experiments/quickstart.yaml",
        "defaults: [base, _self_]\nheavy: 5\nsweep:\n  - {algorithm: astar, w: [2, '${heavy}']}\n  - {heuristic: pdb}\n",
    )
    assert planned("experiment=quickstart") == ["w=2", "w=5", "idastar pdb"]
    assert planned("experiment=experiments/quickstart.yaml", "w=3") == ["w=3", "idastar pdb"]
    assert planned("experiment=quickstart", "direction=backward")[1:] == [
        "w=5 direction=backward",
        "idastar pdb direction=backward",
    ]
    assert problems("experiment=quickstart") == ["korf100"]


def test_a_glob_leaves_out_what_does_not_fit():
    assert planned("algorithm=glob([al*,ao*,as*])") == ["astar manhattan"]
    assert planned("heuristic=glob([mis*,oct*])") == ["astar misplaced"]
    with pytest.raises(searchlab.InputError, match="alphabeta does not fit"):
        planned("algorithm=glob(alpha*)")


def test_a_users_preset(write):
    write("conf/problem/big.yaml", "defaults: [tiles, _self_]\nsize: 4\n")
    assert problems("problem=big", "problem.seed=2") == ["tiles 4x4 seed=2"]


def test_overlapping_blocks_run_nothing_twice(write):
    write(
        "a.yaml", "sweep:\n  - {instances: 1-4}\n  - {instances: [3, 4, 12], problem.count: 20}\n"
    )
    assert make_plan(compose(["experiment=a.yaml"])).size == 5


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("algorithm=astra", "Did you mean 'astar'"),
        ("heuristic=manhatan", "Did you mean 'manhattan'"),
        ("problem=korf", "Did you mean 'korf100'"),
        ("experiment=quikstart", "Did you mean 'quickstart'"),
        ("problem.sise=3", "Did you mean 'problem.size'"),
        ("+problem.sise=3", "Did you mean 'problem.size'"),
        ("count=3", "Did you mean 'problem.count'"),
        ("seed=-1", "seed must be"),
        ("heuristic=octile", "tiles problems have no heuristic octile"),
        ("heuristic=manhattan,octile", "heuristic=octile fits nowhere"),
        ("algorithm.width=3", "algorithm.width=3 fits nowhere"),
        ("problem=korf100 problem.seed=3", "fits nowhere"),
        ("problem=queens algorithm=mm", "no single goal"),
        ("w=-1", "w must be"), ("w=nan", "w must be"), ("w=inf", "w must be"), ("w=", "empty value"),
        ("w=range(5,1)", "no values"), ("algorithm=glob(x*)", "no values"), ("w=range(0,1,0)", "step"),
        ("w=range(1e9)", "limit"), ("w=range(1000) problem.seed=range(1000)", "limit"),
        ("problem.count=10000000 w=1,2,3", "limit"), ("problem.size=6", "limit of 25"),
        ("weighting=xdp w=0.5", "at least 1"), ("limits.seconds=1,2", "one value"),
        ("hydra/launcher=ray", "workers"), ("instances=0", "1-10"), ("instances=5-3", "empty"),
        ("problem=korf100 instances=1-9999999999", "101"), ("problem.depth=32", "at most 31"),
        ("problem.start=1,2,3,3", "lacks 0"), ("problem.start=1,2,0", "square"), ("problem.file=absent", "no file absent"),
        ("heuristic=absent.py:h", "no file absent.py"), ("heuristic=math:cos2", "Did you mean 'cos'"),
        ("problem=romania problem.start=Arat", "Did you mean 'Arad'"), ("problem=graph", "problem.file"),
        ("w=${absent}", "absent"), ("korf100", "key=value"), ("workers=-1", "workers"),
        ("algorithm=staged algorithm.keep=99999", "less than"), ("algorithm=python", "algorithm.target"),
    ],
)  # fmt: skip
def test_bad_input(cli, here, overrides, message):
    status, printed = cli("run", *overrides.split())
    assert status == 2 and message in printed and "Traceback" not in printed
    assert not list(here.iterdir())


def test_a_broken_file_of_the_users(cli, write):
    write("mine.py", "x = 1\nimport absent_module\n")
    status, printed = cli("run", "heuristic=mine.py:h")
    assert status == 2 and "mine.py, line 2" in printed and "absent_module" in printed
    write("bad.yaml", "w: 2\nsweep: [\n")
    assert "bad.yaml, line 3" in cli("run", "experiment=bad.yaml")[1]


def test_solve_json(solve_json):
    row = solve_json("problem=romania", "algorithm=greedy")
    assert list(row) == list(COLUMNS)
    assert (row["solution"], row["cost"], row["optimal_cost"], row["w"]) == (
        "Arad Sibiu Fagaras Bucharest",
        450,
        418,
        None,
    )
    assert '"Rimnicu Vilcea"' in solve_json("problem=romania")["solution"]


def test_solve_is_one_search(cli):
    assert cli("solve", "w=1,2")[0] == cli("solve", "problem=korf100")[0] == 2


def test_a_trace_is_printed_and_cut_off(cli):
    _, printed = cli("solve", "problem=romania", "trace=true")
    assert "Sibiu (393), Timisoara (447), Zerind (449)" in printed and "first" not in printed
    _, printed = cli("solve", "problem=tiles", "algorithm=idastar", "trace=true")
    assert "the first 50 steps" in printed


@pytest.mark.parametrize("override", ["trace=true", "picture=search.png"])
def test_a_sweep_refuses_to_trace(cli, here, override):
    assert cli("run", override, "workers=0")[0] == 2
    with pytest.raises(searchlab.InputError, match="is for `searchlab solve`"):
        searchlab.run(override, "workers=0")
    assert not list(here.iterdir())


def test_cfg_and_dry_run_change_nothing(cli, here):
    config = yaml.safe_load(cli("run", "problem=grid", "w=2,3", "--cfg", "job")[1])
    assert (config["problem"]["moves"], config["sweep"], config["limits"]["seconds"]) == (
        8,
        [{"w": [2, 3]}],
        300,
    )
    status, printed = cli("run", "--dry-run", "problem=tiles,grid", "heuristic=octile,manhattan")
    assert status == 0 and "30 runs" in printed and "Left out on tiles" in printed
    assert not list(here.iterdir())


def test_users_text_stays_text(cli, write):
    write("g.csv", "from,to\n[red]a[/red],\x1b[2Jb:smile:\n")
    _, printed = cli(
        "solve", "problem=graph", "problem.file=g.csv", "problem.directed=true", "trace=true"
    )
    assert "[red]a[/red] \\x1b[2Jb:smile:" in printed and "\x1b" not in printed


@pytest.mark.parametrize("command", ["--help", "list"])
def test_help_and_list_import_neither_ray_nor_numba(here, command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "searchlab", command],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "korf100" in done.stdout and "searchlab" in imported
    assert not imported & {"ray", "numba", "llvmlite"}


def test_an_experiment_that_names_astar_means_it(cli, write):
    write("experiments/left.yaml", "problem: tictactoe")
    write("experiments/named.yaml", "defaults:\n  - override /algorithm: astar\nproblem: tictactoe")
    status, printed = cli("run", "experiment=left", "--dry-run")
    assert status == 0 and "alphabeta" in printed
    status, printed = cli("run", "experiment=named", "--dry-run")
    assert status == 2 and "astar does not fit" in printed


def test_a_name_that_the_terminal_cannot_show(here):
    command = [sys.executable, "-m", "searchlab", "run", "name=Zürich", "--cfg", "job"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert rb"Z\xfcrich" in subprocess.check_output(command, env=environment)
