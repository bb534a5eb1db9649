"""Folders of format 1 open, mix with new ones and resume. The released searchlab wrote the fixture."""

import json
import os
import shutil
from pathlib import Path

import pandas
import pyarrow.parquet
import pytest
from conftest import ROOT, TYPES

import searchlab
from searchlab import analysis
from searchlab.rows import store
from searchlab.rows.schema import COLUMNS

NEW_COLUMNS = ["seed", "repeat", "lower_bound", "cpu_seconds", "metrics", "incumbents"]


@pytest.fixture
def old(here):
    """The rows of the folder `r`, as pandas reads them."""
    shutil.copytree(ROOT / "tests/fixtures/format-1-project", here, dirs_exist_ok=True)
    rows = pandas.read_parquet("r")
    assert len(rows) == 28 and set(COLUMNS) - set(rows) == set(NEW_COLUMNS)
    return rows


def test_it_opens_whole_and_is_not_changed(old):
    before = {path: path.read_bytes() for path in Path("r").rglob("*.parquet")}
    rows = searchlab.load("r")
    pandas.testing.assert_frame_equal(rows[old.columns], old)
    assert rows[list(COLUMNS)].dtypes.astype(str).to_dict() == TYPES
    assert set(rows["repeat"]) == {1} and set(rows["problem.seed"].dropna()) == {0, 7}
    assert rows[NEW_COLUMNS].drop(columns="repeat").isna().all(axis=None)
    assert before == {path: path.read_bytes() for path in before}


def test_the_analysis_takes_a_plain_read_of_it(old):
    assert analysis.impossible_runs(old).empty and analysis.cut_short(old).empty
    found = analysis.incumbents(old)
    assert list(found["cost"]) == list(old["cost"].dropna()) and set(found["repeat"]) == {1}


def test_it_mixes_with_a_new_folder(old, cli):
    new = "problem=romania", "heuristic=table,mine.py:h", "seed=0,1"
    searchlab.run(*new, "workers=0", "out=new")
    rows = searchlab.load("r", "new")
    assert len(rows) == 31 and rows["run_id"].nunique() == 29
    assert analysis.coverage(rows)["runs"].sum() == 29
    searchlab.run("problem=romania", "algorithm=bfs", "workers=0", "out=other")
    os.mkdir("small")
    shutil.copy("r/part-000001.parquet", "small")
    status, printed = cli("report", "small", "other")
    assert status == 0 and "3 runs of 1 problem" in printed


def test_its_commands_redo_no_built_in_run(old):
    history = Path("r/_history.jsonl").read_text().splitlines()
    for entry in map(json.loads, history):
        searchlab.run(*entry["command"][2:])
    rows = pandas.read_parquet("r")
    assert rows.dtypes.astype(str).to_dict() == TYPES and set(rows["repeat"]) == {1}
    assert sorted(rows["run_id"]) == sorted(old["run_id"])
    built_in = old[~(old["problem"] + old["variant"]).str.contains("mine.py")]
    kept = rows.set_index("run_id").loc[built_in["run_id"]].reset_index()
    assert len(kept) == 23
    pandas.testing.assert_frame_equal(kept[old.columns], built_in.reset_index(drop=True))
    replaced = pandas.read_parquet("r/_superseded")
    assert list(replaced) == list(COLUMNS) and set(replaced["repeat"]) == {1}
    assert "node_limit" in set(replaced["status"])


def test_a_plain_read_is_right_wherever_a_migration_is_killed(old, here, monkeypatch):
    replace, seen = os.replace, []

    def copy_around(source, target):
        """Each copy is what a kill at that moment would leave."""
        if Path(target).name.startswith(".driver-"):  # a heartbeat, which has its own thread
            return replace(source, target)
        for step in (lambda: None, lambda: replace(source, target)):
            step()
            seen.append(shutil.copytree("r", f"killed-{len(seen)}"))
        return None

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_around)
        with store.Store(here / "r"):
            pass
    assert len(seen) >= 20
    for folder in seen:
        rows = pandas.read_parquet(folder)
        pandas.testing.assert_frame_equal(rows[old.columns], old)
        assert "repeat" not in rows or rows["repeat"].notna().all()
        assert len(pandas.read_parquet(f"{folder}/_superseded")) == 1
    rows = searchlab.run(
        "problem=romania", "heuristic=mine.py:h", "seed=5", "workers=0", f"out={seen[9]}"
    )
    assert list(pandas.read_parquet(seen[9])["seed"].dropna()) == [5] and len(rows) == 29
    for path in Path(seen[9]).glob("*.parquet"):
        assert pyarrow.parquet.read_schema(path).names == list(COLUMNS)
