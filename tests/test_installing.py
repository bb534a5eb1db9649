"""Installed as users install it, it runs the quickstart in an empty folder."""

import os
import shutil
import subprocess
import sys

import pandas
import pytest
from conftest import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ray")]


def pip(*words):
    subprocess.run(
        [sys.executable, "-m", "pip", *map(str, words), "--quiet", "--no-deps"], check=True
    )


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.thorough)])
def test_the_quickstart_runs(tmp_path, source):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        shutil.copytree(
            ROOT,
            tmp_path / "copy",
            ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "results"),
        )
        pip("wheel", "--wheel-dir", tmp_path, tmp_path / "copy")
        (requirement,) = tmp_path.glob("*.whl")
    pip("install", "--target", tmp_path / "site", requirement)
    (folder := tmp_path / "empty").mkdir()
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    where = "import searchlab.presets as p; print(p.CONF, p.EXPERIMENTS, p.__file__, sep='\\n')"
    for command in (["-c", where], ["-m", "searchlab", "run", "experiment=quickstart"]):
        done = subprocess.run(
            [sys.executable, *command],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            check=True,
        )
        assert command[0] == "-m" or all(
            line.startswith(str(tmp_path)) for line in done.stdout.splitlines()
        )
    assert "The optimum is known for 50 of 50" in done.stdout
    assert len(pandas.read_parquet(folder / "results/quickstart")) == 450
