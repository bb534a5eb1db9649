"""A results folder: what a second command adds, redoes and leaves alone. These run in this process."""

import json
import os
import shutil
import threading

import pandas
import pyarrow
import pyarrow.parquet
import pytest
from conftest import ROOT, TYPES

import searchlab
from searchlab import InputError
from searchlab.algorithms import ALGORITHMS
from searchlab.rows import store
from searchlab.rows.schema import COLUMNS, VERSION_KEY
from searchlab.solving import reference


@pytest.fixture
def sweep(here):
    """Runs into one folder. Gives all the rows, and the variants of those that are new."""
    before = set()

    def sweep(*overrides):
        searchlab.run("workers=0", "out=r", *overrides)
        rows = pandas.read_parquet("r")
        assert rows["run_id"].is_unique
        keys = list(zip(rows["run_id"], rows["finished_at"], strict=True))
        new = rows[[key not in before for key in keys]]
        before.update(keys)
        return rows, sorted(new["variant"])

    return sweep


def test_a_plain_read_has_every_column_with_its_type(sweep):
    rows, _ = sweep("problem=romania", "algorithm=bfs,astar", "limits.expanded=4")
    assert rows.dtypes.astype(str).to_dict() == TYPES
    assert all(
        path.name[0] in "._" or path.suffix == ".parquet" for path in store.Path("r").iterdir()
    )


def test_load_spreads_the_options(sweep):
    sweep("problem.size=2x3", "problem.count=1", "algorithm=beam,dfs", "algorithm.bound=30")
    rows = searchlab.load("r").set_index("algorithm")
    assert rows.loc["beam", "width"] == 100
    assert list(rows.loc["dfs", ["algorithm.bound", "size"]]) == [30, "2x3"]


def test_only_what_is_missing_runs(sweep):
    assert sweep("problem.count=2", "w=2")[1] == ["astar manhattan w=2"] * 2
    assert sweep("problem.count=2", "w=2.0")[1] == []
    rows, new = sweep("problem.count=3", "algorithm=astar,bfs", "w=2")
    assert (len(rows), new) == (6, ["astar manhattan w=2", "bfs", "bfs", "bfs"])
    assert len(sweep("problem.count=1", "w=2")[0]) == 6
    history = [json.loads(line) for line in store.Path("r/_history.jsonl").read_text().splitlines()]
    assert [entry["runs"] for entry in history] == [2, 0, 4, 0]
    assert "w=2.0" in history[1]["command"]
    assert history[0]["config"]["w"] == 2 and "numba" in history[0]["versions"]


def test_a_raised_limit_runs_again_and_a_lowered_one_does_not(sweep):
    sweep("problem=romania", "algorithm=astar,ucs", "limits.expanded=6")
    assert (
        sweep("problem=romania", "algorithm=astar,ucs", "limits.expanded=3", "limits.seconds=999")[
            1
        ]
        == []
    )
    rows, new = sweep("problem=romania", "algorithm=astar,ucs")
    assert new == ["ucs"] and set(rows["status"]) == {"solved"}
    assert list(pandas.read_parquet("r/_superseded")["status"]) == ["node_limit"]


@pytest.mark.parametrize("edited", ["mine.py", "helper.py", "lazy.py", "weight.txt"])
def test_edited_code_and_data_run_again(sweep, write, edited):
    write(
        "mine.py",
        "import helper\nW = int(open('weight.txt').read())\ndef h(s, g):\n    import lazy\n    return W + helper.W + lazy.W + 1\n",
    )
    for name, text in (("helper.py", "W = 1"), ("lazy.py", "W = 1"), ("weight.txt", "1")):
        write(name, text)
    overrides = "problem=romania", "heuristic=mine.py:h,table"
    sweep(*overrides)
    assert sweep(*overrides)[1] == []
    write(edited, store.Path(edited).read_text().replace("1", "2 "))
    rows, new = sweep(*overrides)
    assert new == ["astar mine.py:h"] and sorted(rows["h_start"]) == [5, 366]


def test_an_edited_input_leaves_no_stale_row_of_any_variant(sweep, write):
    overrides = "problem.file=b.txt", "problem.boards=starts", "algorithm=astar,bfs"
    write("b.txt", "1 0 2 3\n2 1 0 3\n1 3 2 0\n")
    sweep(*overrides)
    write("b.txt", "1 0 2 3\n0 1 2 3\n")
    rows, new = sweep(*overrides[:2])
    assert new == ["astar manhattan"]
    assert sorted(zip(rows["instance"], rows["algorithm"], rows["optimal_cost"], strict=True)) == [
        ("1", "astar", 1),
        ("1", "bfs", 1),
        ("2", "astar", 0),
    ]
    assert len(pandas.read_parquet("r/_superseded")) == 4


def test_an_algorithm_that_counts_differently_runs_again(sweep, monkeypatch):
    sweep("problem=romania", "algorithm=bfs,ucs")
    monkeypatch.setitem(ALGORITHMS["bfs"].__dict__, "revision", 99)
    assert sweep("problem=romania", "algorithm=bfs,ucs")[1] == ["bfs"]


def test_errors_run_again_and_a_failing_sweep_stops_early(cli, write):
    write("mine.py", "import os\ndef h(s, g):\n    return int(os.environ['SEARCHLAB_TEST_H'])\n")
    command = "run", "workers=0", "problem.size=2", "problem.count=500", "heuristic=mine.py:h"
    status, printed = cli(*command)
    assert status == 1 and "Stopped early" in printed and 'mine.py", line 3' in printed
    assert len(pandas.read_parquet("results/tiles")) == 50
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEARCHLAB_TEST_H", "0")
        assert cli(*command)[0] == 0
    assert list(pandas.read_parquet("results/tiles")["status"]) == ["solved"] * 500


def test_a_later_proof_fills_in_earlier_rows(sweep):
    assert (
        sweep("problem=romania", "algorithm=greedy", "reference.seconds=0")[0]["optimal_cost"]
        .isna()
        .all()
    )
    rows, _ = sweep("problem=romania", "algorithm=ucs", "reference.seconds=0")
    assert list(rows["suboptimality"]) == [450 / 418, 1] and list(rows["is_optimal"]) == [
        False,
        True,
    ]
    assert rows["ebf_optimal"].notna().all()


def test_the_optimum_is_sought_once_an_instance(sweep, monkeypatch):
    calls, prove = [], reference.prove
    monkeypatch.setattr(reference, "prove", lambda *args: calls.append(1) or prove(*args))
    sweep("problem.count=3", "w=2,3")
    sweep("problem.count=3", "w=4")
    sweep("problem.count=5", "w=1,2")  # the exact runs prove the two new ones
    assert len(calls) == 3
    for w in (5, 6):
        rows, _ = sweep("problem.size=5", "problem.count=1", f"w={w}", "reference.seconds=0.01")
    assert len(calls) == 4 and rows["optimal_cost"].isna().sum() == 2


def test_a_published_cost_is_checked_and_never_trusted(cli, write):
    write("b.csv", "id,tiles,optimal\nx,1 0 2 3,7\n")
    assert "x: 7 against 1" in cli("run", "workers=0", "problem.file=b.csv")[1]


def test_a_folder_in_use_is_refused(sweep, here):
    with store.Store(here / "r"), pytest.raises(InputError, match="another sweep"):
        sweep()


def test_a_folder_of_other_files_is_left_alone(sweep, write, here):
    write("r/thesis.tex", "")
    with pytest.raises(InputError, match="thesis.tex"):
        sweep()
    assert os.listdir("r") == ["thesis.tex"]


def test_a_full_disk_is_a_clear_error_and_harms_nothing(cli, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    cli("run", "workers=0", "problem=romania")
    monkeypatch.setattr(os, "fsync", full)
    status, printed = cli("run", "workers=0", "problem=romania", "w=2")
    assert status == 1 and "No space left" in printed and "Traceback" not in printed
    assert len(pandas.read_parquet("results/romania")) == 1


def test_a_reader_always_sees_whole_files_and_no_row_twice(here, monkeypatch):
    monkeypatch.setattr(store, "PART_ROWS", 200)
    with store.Store(here) as folder:

        def write():
            for n in range(1500):
                folder.add({"run_id": str(n)})
                if n % 10 == 0:
                    folder.flush()

        writer, reads = threading.Thread(target=write), 0
        writer.start()
        while writer.is_alive():
            assert pandas.read_parquet(here)["run_id"].is_unique
            reads += 1
    assert reads > 3
    assert len(pandas.read_parquet(here)) == 1500 and len(list(here.glob("*.parquet"))) == 8


def test_the_stored_format_opens_whole_and_is_resumed(sweep, fewer_kernels):
    """If the counts of a run here change, raise its `revision` and add it to `recounted`."""
    recounted = ["mm"]
    shutil.copytree(ROOT / "tests/fixtures/format-1", "r")
    stored = searchlab.load("r").set_index("run_id")
    assert len(stored) == 68 and set(COLUMNS) - {"run_id"} <= set(stored)
    overrides = json.loads(store.Path("r/_history.jsonl").read_text())["command"][2:-1]
    overrides.append(f"algorithm={','.join(stored['algorithm'].unique())}")
    resumed = sweep(*overrides)[0].set_index("run_id")
    fresh = searchlab.run(*overrides, "out=fresh").set_index("run_id")
    assert set(resumed.index) == set(fresh.index) == set(stored.index)
    was_kept = resumed.loc[stored.index, "finished_at"] == stored["finished_at"]
    assert list(was_kept) == list(~stored["algorithm"].isin(recounted)) and was_kept.sum() == 64
    kept = stored[was_kept]
    for name in ("status", "expanded", "generated", "peak_stored", "instance_digest"):
        assert fresh.loc[kept.index, name].equals(kept[name]), name
    solutions = kept["solution"].dropna()  # format 1 kept none at a limit
    assert fresh.loc[solutions.index, "solution"].equals(solutions)


def test_a_newer_format_is_refused(sweep, here):
    sweep("problem=romania")
    table = pyarrow.parquet.read_table("r")
    pyarrow.parquet.write_table(
        table.replace_schema_metadata({VERSION_KEY: "99"}), "r/part-000001.parquet"
    )
    with pytest.raises(InputError, match="newer searchlab"):
        sweep("problem=romania")
