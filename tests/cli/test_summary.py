"""The end of a sweep takes its rows in batches, and must say what it would say of them all."""

import pandas
import pytest

from searchlab import analysis
from searchlab.rows import impossible
from searchlab.rows.store import Store


def test_rows_that_contradict_each_other_are_found_across_files(cli, here, monkeypatch):
    for cost in 10, 11:
        with Store(here / "r") as store:
            for n in range(40):
                names = {"problem": "p", "instance": str(n), "variant": f"v{cost}"}
                found = {"status": "solved", "cost": cost if n % 2 else 10, "length": 5, "bound": 1}
                store.add({"run_id": f"{cost} {n}", **names, **found})
    monkeypatch.setattr("searchlab.cli.summary.ROWS_AT_ONCE", 7)
    status, printed = cli("run", "problem=romania", "workers=0", "out=r")
    assert status == 1 and "20 impossible results" in printed
    assert impossible.in_rows(pandas.read_parquet("r")) in printed


@pytest.mark.parametrize("more", ["repeats=1", "repeats=2", "limits.expanded=0"])
def test_a_sweep_of_many_variants_has_its_summary(cli, more):
    status, printed = cli("run", "problem=romania", "w=range(1,201)", more, "workers=0", "out=r")
    assert status == 0 and "w=200" in printed
    assert len(analysis.spread(pandas.read_parquet("r"))) == 200


def test_it_says_when_variants_ran_on_different_instances(cli, monkeypatch):
    monkeypatch.setattr("searchlab.cli.summary.ROWS_AT_ONCE", 3)
    words = "run", "problem=tiles", "problem.count=6", "workers=0", "out=r"
    assert "different instances" not in cli(*words, "w=1,2")[1]
    assert "w=3 ran on 1 of 6" in " ".join(cli(*words, "w=3", "instances=2")[1].split())
