"""What Hydra's users write works, and no setting is silently ignored."""

import datetime
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import hydra
import pytest
import yaml
from conftest import ROOT

import searchlab
from searchlab import InputError, presets
from searchlab.sweep import runner
from searchlab.sweep.config import compose
from searchlab.sweep.planning.planner import make_plan

GLOBAL = "# @package _global_\n"
SHIPPED = (ROOT / "conf/searchlab.yaml").read_text()


@pytest.fixture
def plan(write):
    def plan(command, files=None):
        for name, text in (files or {}).items():
            write(name, text)
        return make_plan(compose(shlex.split(command)))

    return plan


def variants(plan):
    labels = [entry.variant.label for part in plan.parts for entry in part.entries]
    return [label.removeprefix("astar manhattan ") for label in labels]


def experiment(text):
    return "experiment=e", {"experiments/e.yaml": text}


@pytest.mark.parametrize(
    ("command", "files", "expected"),
    [
        ("+experiment=x", {"conf/experiment/x.yaml": GLOBAL + "w: 3"}, ["w=3"]),
        ("experiment=x", {"conf/experiment/x.yml": "w: 3"}, ["w=3"]),
        ("experiment=paper/x", {"conf/experiment/paper/x.yaml": GLOBAL + "w: 3"}, ["w=3"]),
        (
            "experiment=paper/x.yaml",
            {"experiments/paper/x.yaml": "defaults: [base]", "experiments/base.yaml": "w: 3"},
            ["w=3"],
        ),
        (
            "experiment=x",
            {
                "conf/experiment/x.yaml": "defaults: [/experiment: base]",
                "conf/experiment/base.yaml": "w: 3",
            },
            ["w=3"],
        ),
        (*experiment("defaults:\n- override /algorithm: bfs.yaml"), ["bfs"]),
        (*experiment("defaults:\n- /algorithm: bfs\n- override /hydra/launcher: basic"), ["bfs"]),
        ("algorithm=bfs.yaml", {}, ["bfs"]),
        (
            "experiment=e",
            {
                "experiments/e.yaml": "defaults: [_self_, base, override /algorithm: bfs]",
                "experiments/base.yaml": "algorithm: dfs",
            },
            ["bfs"],
        ),
        # A preset that sets other keys.
        (
            "algorithm=heavy,astar",
            {"conf/algorithm/heavy.yaml": GLOBAL + "algorithm: {name: astar}\nw: 3"},
            ["w=3", "astar manhattan"],
        ),
        (
            "algorithm=heavy",
            {"conf/algorithm/heavy.yaml": "# Quick\n" + GLOBAL + "defaults: [astar]\nw: 3"},
            ["w=3"],
        ),
        (
            "algorithm=heavy algorithm.tree=true",
            {"conf/algorithm/heavy.yaml": GLOBAL + "algorithm: astar\nw: 3"},
            ["w=3 tree"],
        ),
        (
            "algorithm=heavy w=4",
            {"conf/algorithm/heavy.yaml": GLOBAL + "algorithm: astar\nw: 3"},
            ["w=4"],
        ),
        ("", {"conf/algorithm/astar.yaml": GLOBAL + "w: 3"}, ["w=3"]),
        (
            "problem=hard",
            {
                "conf/problem/hard.yaml": GLOBAL
                + "defaults: [tiles, override /algorithm: idastar]\nw: 2"
            },
            ["idastar manhattan w=2"],
        ),
        (
            "algorithm=glob(be*)",
            {"conf/algorithm/beam2.yaml": "name: beam\nwidth: 2"},
            ["beam manhattan width=100", "beam manhattan width=2"],
        ),
        # The user's own defaults.
        ("", {"conf/searchlab.yaml": "w: 3"}, ["w=3"]),
        ("", {"conf/searchlab.yaml": "# nothing yet"}, ["astar manhattan"]),
        ("", {"conf/searchlab.yaml": "w: [2, 3]\nalgorithm.width: 5"}, ["w=2", "w=3"]),
        (
            "algorithm=beam",
            {"conf/searchlab.yaml": "algorithm.width: 5"},
            ["beam manhattan width=5"],
        ),
        (
            "",
            {"conf/searchlab.yaml": SHIPPED.replace("algorithm: astar", "algorithm: bfs")},
            ["bfs"],
        ),
        ("problem=tictactoe", {"conf/searchlab.yaml": SHIPPED}, ["alphabeta open_lines"]),
        (
            "algorithm=heavy",
            {
                "conf/searchlab.yaml": SHIPPED,
                "conf/algorithm/heavy.yaml": GLOBAL + "algorithm: astar\nw: 3",
            },
            ["w=3"],
        ),
        (
            "experiment=e",
            {"conf/searchlab.yaml": "w: 3\nties: fifo", "experiments/e.yaml": "w: 1"},
            ["ties=fifo"],
        ),
        (
            "",
            {"conf/searchlab.yaml": "defaults: [experiment: a]", "experiments/a.yaml": "w: 3"},
            ["w=3"],
        ),
        (
            "experiment=b",
            {
                "conf/searchlab.yaml": "defaults: [experiment: a]",
                "experiments/a.yaml": "w: 3",
                "experiments/b.yaml": "ties: fifo",
            },
            ["ties=fifo"],
        ),
        (
            "",
            {"conf/searchlab.yaml": "heavy: 4", "experiments/e.yaml": "w: ${heavy}"},
            ["astar manhattan"],
        ),
        (
            "--config-dir=more",
            {"conf/searchlab.yaml": "w: 2\nties: fifo", "more/searchlab.yaml": "w: 3"},
            ["w=3 ties=fifo"],
        ),
        (
            "--config-dir=more algorithm=beam",
            {"more/algorithm/beam.yaml": "width: 7"},
            ["beam manhattan width=7"],
        ),
        # The sweeper's parameters are overrides.
        (
            *experiment(
                "w: 9\nhydra:\n  mode: MULTIRUN\n  sweeper:\n    params:\n      w: range(2,4)\n      +ties: fifo,lifo"
            ),
            ["w=2 ties=fifo", "w=2 ties=lifo", "w=3 ties=fifo", "w=3 ties=lifo"],
        ),
        (
            "experiment=e w=5",
            {"experiments/e.yaml": "hydra.sweeper.params: {w: '2,3', algorithm.tree: true}"},
            ["w=5 tree"],
        ),
        (
            "",
            {"conf/searchlab.yaml": "hydra: {sweeper: {params: {algorithm: 'bfs,ucs'}}}"},
            ["bfs", "ucs"],
        ),
        # YAML's anchors.
        (
            *experiment("base: &b {w: 2, ties: fifo}\nsweep:\n- <<: *b\n- {w: 3, <<: *b}"),
            ["w=2 ties=fifo", "w=3 ties=fifo"],
        ),
        (
            *experiment("x: {a: &a {w: 2}, b: &b {w: 3, ties: fifo}}\n<<: [*a, *b]"),
            ["w=2 ties=fifo"],
        ),
        (
            *experiment("sweep:\n- &first {w: 2}\n- {<<: *first, ties: fifo}"),
            ["w=2", "w=2 ties=fifo"],
        ),
        # Variables.
        ("+a=${b} +b=2,3 w=${a}", {}, ["w=2", "w=3"]),
        ("+k=2 w=${oc.select:k,5}", {}, ["w=2"]),
        (*experiment("v: {a: 2, b: '${.a}'}\nw: ${v.b}"), ["w=2"]),
        (
            *experiment("by: {tiles: 2, grid: 3}\nw: ${by.${hydra:runtime.choices.problem}}"),
            ["w=2"],
        ),
        (
            "algorithm=wide +n=4",
            {"conf/algorithm/wide.yaml": "name: beam\nwidth: ${n}"},
            ["beam manhattan width=4"],
        ),
        (
            "algorithm=beam algorithm={width:[1,2]}",
            {},
            ["beam manhattan width=1", "beam manhattan width=2"],
        ),
        ("ties=choice(\\'fifo\\',lifo)", {}, ["ties=fifo", "ties=lifo"]),
    ],
)
def test_usual_forms(plan, command, files, expected):
    assert variants(plan(command, files)) == expected


@pytest.mark.parametrize(
    ("command", "files", "message"),
    [
        ("+heurstic=misplaced", {}, "Did you mean 'heuristic'"),
        ("++limit.seconds=5", {}, "Did you mean 'limits.seconds'"),
        ("+repeat=1,2,3", {}, "must be used somewhere, as ${repeat}"),
        ("+a=${b} +b=${a}", {}, "unknown key 'a'"),
        ("+now=1 name=${now:%Y}", {}, "unknown key 'now'"),
        ("limits={secs:5}", {}, "Did you mean 'limits.seconds'"),
        ("limits=5", {}, "such as limits.seconds"),
        ("limits={seconds:[1,2]}", {}, "one value"),
        ("name=w${w} w=1,2", {}, "different values, w1 and w2"),
        ("out=${k} +k=a,b", {}, "different values, a and b"),
        ("name=${hydra:runtime.choices.algorithm} algorithm=bfs,ucs", {}, "bfs and ucs"),
        (
            "algorithm=a,bfs",
            {"conf/algorithm/a.yaml": GLOBAL + "algorithm: ucs\nworkers: 3"},
            "workers is for the whole sweep",
        ),
        ("name=${hydra:job.num}", {}, "choose from runtime.cwd"),
        ("experiment=blind experiment=weights", {}, "one value"),
        ("experiment=e w=2 k=3", {"experiments/e.yaml": "k: 4\nw: ${k}"}, "unknown key 'k'"),
        ("experiment=e b.w=3", {"experiments/e.yaml": "b: &b {w: 2}\n<<: *b"}, "unknown key 'b.w'"),
        (
            *experiment("problem: grid\nproblem: {count: 2}"),
            "e.yaml, line 2: problem is already set on line 1",
        ),
        (*experiment("sweep:\n- {w: 1, w: 2}"), "line 2: w is already set"),
        (*experiment("problem.size: 3\nproblem: {size: 4}"), "e.yaml: problem.size is set twice"),
        (
            *experiment("sweep:\n- {problem.size: 3, problem: {size: 4}}"),
            "e.yaml: problem.size is set twice",
        ),
        (*experiment("defaults: [override /problem: grid]\nproblem: tiles"), "chosen twice"),
        (*experiment("defaults: [override /problem: gird]"), "Did you mean 'grid'"),
        (*experiment("defaults: [absent]"), "absent"),
        (*experiment("defaults: [e]"), "includes itself"),
        (*experiment("defaults: [override /hydra/launcher: joblib]"), "workers=N"),
        (*experiment("hydra: {run: {dir: x}}"), "hydra.run.dir is not used"),
        (*experiment("hydra: {sweeper: {params: {+repeat: '1,2'}}}"), "unknown key 'repeat'"),
        (*experiment("experiment: blind"), "defaults: [NAME]"),
        (*experiment("unused: &u {w: 2}"), "unknown key 'unused.w'"),
        (*experiment("<<: 3"), "line 1: << takes mappings"),
        (
            *experiment("limits:\n\tseconds: 5"),
            "line 2: YAML needs ordinary spaces, and this line has a tab",
        ),
        (
            *experiment("w: 2\nname:\xa0x\nties: fifo"),
            "line 2: YAML needs ordinary spaces, and this line has the special space U+00A0",
        ),
        (*experiment("name: ???"), "add name=VALUE"),
        (*experiment("w: 2\n\x07"), "line 2: YAML does not allow the character U+0007"),
        (
            "",
            {"conf/searchlab.yaml": "heurstic: pdb"},
            "conf/searchlab.yaml: unknown key 'heurstic'",
        ),
        (
            "algorithm=a",
            {"conf/algorithm/a.yaml": GLOBAL + "algorithm: astar\nweigting: xdp"},
            "a.yaml: unknown key 'weigting'",
        ),
        (
            "algorithm=a",
            {"conf/algorithm/a.yaml": GLOBAL + "algorithm: astar\nw: [1, 2]"},
            "cannot sweep w",
        ),
        ("algorithm=a", {"conf/algorithm/a.yaml": GLOBAL + "w: 3"}, "must say which algorithm"),
        ("algorithm=a", {"conf/algorithm/a.yaml": "name: astar\nw: 3"}, "algorithm.w"),
        (
            "experiment=x",
            {"experiments/x.yaml": "w: 2", "conf/experiment/x.yaml": "w: 3"},
            "is both",
        ),
        ("experiment=x", {"experiments/x.yaml": "w: 2", "experiments/x.yml": "w: 3"}, "rename one"),
        ("--config-dir=absent", {}, "no folder absent"),
        ("--config-dir=more", {"more/config.yaml": "w: 3"}, "nothing in more is read"),
    ],
)
def test_nothing_is_silently_ignored(plan, command, files, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(command, files)


def test_a_standard_tag_takes_effect_and_any_other_is_refused(plan):
    tagged = "{a: !!str 5, b: !!float 1e-3, c: !!int '7', d: !!bool no, e: !!seq [!!null '', 1]}"
    read = yaml.load(tagged, presets.Loader)
    assert read == {"a": "5", "b": 0.001, "c": 7, "d": False, "e": [None, 1]}
    for line, message in [
        ("name: !env USER", "the tag !env is not supported"),
        ("w: !!python/tuple [1, 2]", "the tag !!python/tuple is not supported"),
        ("limits: !include {seconds: 1}", "the tag !include is not supported"),
        ("w: !!int two", "'two' is no !!int"),
        ("trace: !!bool maybe", "'maybe' is no !!bool"),
    ]:
        with pytest.raises(InputError, match=f"e.yaml, line 2: {message}"):
            plan(*experiment(f"problem: tiles\n{line}"))


GIVEN = {
    "tiles": {"start": "1 0 2 3"},
    "pancake": {"start": "2 1 3"},
    "grid": {"map": "m.txt", "start": "0 0", "goal": "1 1"},
    "graph": {"file": "g.csv", "start": "A", "goal": "B"},
    "hanoi": {"size": 3},
}


@pytest.mark.parametrize("problem", GIVEN)
def test_a_seed_beside_a_given_instance_is_reported(plan, problem):
    files = {"m.txt": "..#\n...\n", "g.csv": "from,to,cost\nA,B,1\n"}
    given = shlex.join(f"problem.{key}={value}" for key, value in GIVEN[problem].items())
    assert not plan(f"problem={problem} {given}", files).notes
    assert "uses problem.seed" in plan(f"problem={problem} {given} problem.seed=0").notes[0]
    with pytest.raises(InputError, match="problem_seed has no effect"):
        searchlab.solve(problem, problem_seed=3, **GIVEN[problem])


def test_a_seed_that_one_problem_uses_is_not_reported(plan):
    assert not plan("problem=hanoi,pancake problem.size=4 problem.seed=3").notes
    assert not plan(
        "problem=grid 'problem.start=1 1' 'problem.goal=1 1' problem.walls=0 problem.seed=3"
    ).notes


def test_a_value_counts_although_it_equals_the_default(plan):
    files = {
        "conf/problem/other.yaml": "defaults: [tiles]\nseed: 5",
        "experiments/e.yaml": "problem: other\nproblem.seed: 0",
    }
    assert plan("experiment=e", files).settings["problem"]["seed"] == 0


@pytest.mark.parametrize("base", ["problem: {count: 2}\nproblem.size: 3", "problem: {size: 3}"])
@pytest.mark.parametrize("own", ["problem.size: 4", "problem: {size: 4}"])
def test_an_experiment_wins_over_its_base_in_any_spelling(plan, base, own):
    files = {"experiments/base.yaml": base, "experiments/e.yaml": f"defaults: [base]\n{own}"}
    assert plan("experiment=e", files).settings["problem"]["size"] == 4


def test_a_mapping_sets_its_keys_and_leaves_the_others(plan):
    made = plan("problem=grid problem={count:2} limits={seconds:5} ray={runtime_env:{pip:[a,b]}}")
    assert made.settings["limits"] == {"seconds": 5, "memory_mb": "auto", "expanded": None}
    assert (made.size, made.settings["problem"]["kind"]) == (2, "grid")
    assert made.runtime_env == {"pip": ["a", "b"]}


def test_arguments_given_as_a_mapping_win_over_a_files(write):
    write("e.yaml", "problem: python\nproblem.args.m: 1\nproblem.args.n: 2")
    shown = compose(["experiment=e.yaml", "problem.args={n:3}"]).shown()
    assert shown["problem"]["args"] == {"m": 1, "n": 3}


@pytest.mark.parametrize(
    ("override", "values"),
    [
        ("problem.columns=2,3,4", [[2, 3, 4]]),
        ("problem.columns=[2,3,4]", [[2, 3, 4]]),
        ("problem.columns='2,3,4'", ["2,3,4"]),
        ("problem.columns=[1,2],[2,3]", [[1, 2], [2, 3]]),
        ("experiment=e.yaml", [["a", "b"]]),
    ],
)
def test_columns_are_one_value(write, override, values):
    write("conf/problem/graph.yaml", "columns: null")
    write("e.yaml", "problem: {columns: [a, b]}")
    assert compose(["problem=graph", override]).blocks[0]["problem.columns"] == values


def test_the_time_is_the_commands_and_the_folder_is_hydras(plan, here):
    before = datetime.datetime.now()
    made = plan("w=1,2 problem=tiles,grid out=${hydra:runtime.cwd}/${now:%Y%m%d-%H%M%S.%f}")
    assert made.folder.parent == here
    stamp = datetime.datetime.strptime(made.folder.name, "%Y%m%d-%H%M%S.%f")
    assert before <= stamp <= datetime.datetime.now()


def test_the_command_that_resumes_names_a_dated_folder(cli, monkeypatch, write):
    folders = []

    def interrupted(plan, *_):
        folders.append(plan.folder)
        raise KeyboardInterrupt

    monkeypatch.setattr(runner, "run_plan", interrupted)
    write("more/experiment/e.yaml", "name: it's, at ${now:%S-%f}")
    status, printed = cli("run", "experiment=e", "-cd", "more")
    assert status == cli(*shlex.split(printed.splitlines()[-1])[1:])[0] == 130
    assert folders[0] == folders[1]


def test_an_experiment_in_a_subfolder_is_listed_and_has_its_own_results(plan, cli):
    made = plan("experiment=a/x", {"conf/experiment/a/x.yaml": GLOBAL + "# Why?\nw: 2"})
    assert made.folder == Path("results/a/x")
    assert re.search(r"a/x +Why\?", cli("list", "experiments")[1])


def test_solve_reads_interpolations_and_names_what_it_does_not_use(cli):
    status, printed = cli("solve", "+k=2", "instances=${k}", "trace=${k}", "name=x", "workers=0")
    assert status == 0 and "instance 2" in printed and "the first 2 steps" in printed
    assert re.findall(r"does not use (\w+)", printed) == ["name"]


def test_printing_the_config(cli):
    def shown(*words):
        return yaml.safe_load(cli("run", *words, "-c", "job")[1])

    assert shown("w=2", "name=w${w}")["name"] == "w${w}"
    assert shown("w=2", "name=w${w}", "--resolve")["name"] == "w2"
    assert shown("+k=2,3", "w=${k}", "ties=fifo,lifo", "--resolve")["sweep"] == [
        {"k": k, "w": k, "ties": ["fifo", "lifo"]} for k in (2, 3)
    ]
    assert shown("algorithm=bfs,ucs", "--resolve") == shown("algorithm=bfs,ucs")
    assert cli("run", "--resolve")[0] == 2


def test_a_sweep_from_within_a_hydra_program_leaves_its_hydra_alone(write, here):
    write("theirs/app.yaml", "year: ${now:%Y}\nrate: 3")
    write("e.yaml", "problem: romania\nw: 2\nname: ${hydra:job.name}")
    with hydra.initialize_config_dir(str(here / "theirs"), job_name="app", version_base="1.2"):
        assert list(searchlab.run("experiment=e.yaml", "workers=0")["w"]) == [2]
        config = hydra.compose("app", return_hydra_config=True)
        assert (config.rate, config.hydra.job.name) == (3, "app")
        assert config.hydra.runtime.version_base == "1.2"


def test_a_plain_command_does_not_import_hydra(here):
    command = "-X importtime -m searchlab run problem=grid w=1,2 --cfg job".split()
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "yaml" in imported and not imported & {"hydra", "omegaconf"}


@pytest.mark.parametrize(
    ("mapping", "merged"),
    [
        ("x: 9, <<: *a", {"x": 9, "y": 2}),
        ("<<: *b, x: 9", {"x": 9, "y": 3, "z": 4}),
        ("<<: [*a, *b]", {"x": 1, "y": 2, "z": 4}),
        ("<<: [*b, *a]", {"x": 1, "y": 3, "z": 4}),
    ],
)
def test_in_a_merge_the_own_keys_win_and_then_the_earlier_mappings(mapping, merged):
    text = f"a: &a {{x: 1, y: 2}}\nb: &b {{<<: *a, y: 3, z: 4}}\nc: {{{mapping}}}"
    assert yaml.load(text, presets.Loader)["c"] == merged


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("r", ["report", "run"]),
        ("run problem=grid problem.m", ["problem.map=", "problem.moves="]),
        ("run algorithm=bfs,id", ["algorithm=bfs,idastar", "algorithm=bfs,iddfs"]),
        ("run -cd more +experiment=pa", ["+experiment=paper/x"]),
        ("audit heuristic=mis", ["heuristic=misplaced"]),
        ("solve problem.file=mo", ["problem.file=more/"]),
        ("solve --c", ["--cfg", "--config-dir"]),
        ("run problem=absent limits.s", ["limits.seconds="]),
        ("run problem.file=a", []),
    ],
)
def test_completion(cli, write, monkeypatch, line, offered):
    write("more/experiment/paper/x.yaml", "w: 2")
    write("a$(date)", "")
    monkeypatch.setenv("COMP_LINE", f"searchlab {line}")
    assert cli("-sc", "query=bash") == (0, "".join(f"{each}\n" for each in offered))


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_completion_in_bash(here):
    script = """eval "$(searchlab -sc install=bash)"
        COMP_LINE="searchlab run problem=korf1" COMP_CWORD=2
        $(complete -p searchlab | awk '{print $(NF-1)}')
        echo "${COMPREPLY[@]}" """
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.stdout.strip() == "problem=korf100", done.stderr
