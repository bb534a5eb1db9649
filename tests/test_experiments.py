"""The shipped experiments run, and the sample of results is what the product gives today."""

import pandas
import pytest
from conftest import ROOT
from processes import stable

import searchlab
from searchlab import presets

FILES = sorted(presets.EXPERIMENTS.glob("*.yaml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_asks_a_question_and_runs(path, cli):
    assert presets.description(path).endswith("?")
    status, printed = cli(
        "run", f"experiment={path.stem}", "instances=1", "limits.expanded=3000", "workers=0"
    )
    assert status == 0 and "Left out" not in printed, printed
    assert pandas.read_parquet(f"results/{path.stem}")["variant"].nunique() > 2
    assert f"`{path.stem}`" in (ROOT / "docs/experiments.md").read_text()


def test_the_order_of_russell_and_norvigs_table(here):
    rows = searchlab.run("experiment=russell_norvig", "problem.count=20", "workers=0")
    means = rows.pivot_table("generated", "depth", "variant")
    assert (means["bfs"] > means["astar misplaced"]).all()
    assert (means["astar misplaced"] > means["astar manhattan"]).all()
    assert (rows["length"] == rows["depth"]).all()


def test_the_sample_is_current(here):
    searchlab.run("experiment=nilsson", "problem.count=20", "workers=0", "limits.memory_mb=1024")
    fresh, sample = stable(here / "results/nilsson"), stable(ROOT / "results/sample")
    columns = ["run_id", "cost", "optimal_cost", "expanded", "generated"]
    assert fresh[columns].equals(sample[columns])
