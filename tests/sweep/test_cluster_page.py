"""The commands of docs/cluster.md, on real Ray with all its nodes on loopback."""

import importlib.metadata
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
import yaml
from conftest import ROOT
from processes import RAY, Cluster, Family, addresses_of, free_port, row_count, sweep, until

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ray")]

PAGE = (ROOT / "docs/cluster.md").read_text()
START, SUBMIT, SLURM = re.findall(r"^```bash\n(.*?)^```", PAGE, re.S | re.M)
(KUBERAY,) = re.findall(r"^```yaml\n(.*?)^```", PAGE, re.S | re.M)
# The tests need no Slurm: `srun` runs its command once, on this machine.
PRELUDE = """set -e
ray() {{ "{python}" "{ray}" "$@" $([[ $2 = --head ]] && echo --dashboard-port={dashboard}); }}
srun() {{ while [[ $1 = --* ]]; do shift; done; "$@"; }}
hostname() {{ echo 127.0.0.1; }}
SLURM_JOB_NUM_NODES=2 SLURMD_NODENAME=first
"""


@pytest.fixture(scope="module")
def with_dashboard(tmp_path_factory):
    """An environment with what `pip install "ray[default]"` adds, which the other tests lack."""
    folder = tmp_path_factory.mktemp("extras")
    wanted = [r for r in importlib.metadata.requires("ray") if 'extra == "default"' in r]
    wanted = [r.replace('extra == "default"', 'python_version > "3"') for r in wanted]
    subprocess.run([sys.executable, "-m", "pip", "install", "-qt", folder, *wanted], check=True)
    return {"PYTHONPATH": str(folder)}


@pytest.fixture
def bash(here, write):
    write("experiments/mine.yaml", "problem: {size: 3, count: 7}")

    def bash(script, environment=()):
        with Cluster() as cluster:
            dashboard = free_port()
            for placeholder, value in (
                ("HEAD", "127.0.0.1"), ("SECRET", cluster.environment["RAY_AUTH_TOKEN"]),
                ("6379", free_port()), ("8265", dashboard), ("/data/", f"{here}/data/"),
            ):  # fmt: skip
                script = re.sub(rf"(?<!\w){placeholder}", str(value), script)
            script = PRELUDE.format(python=sys.executable, ray=RAY, dashboard=dashboard) + script
            path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
            with Family(
                ["bash", "-c", script], cluster.environment | path | dict(environment)
            ) as run:
                status, printed = run.wait()
        assert status == 0, printed

    return bash


def solved(folder):
    return (pandas.read_parquet(folder)["status"] == "solved").sum()


@pytest.mark.thorough
def test_ray_start_and_jobs(bash, with_dashboard):
    """KubeRay, too, hands its entrypoint to `ray job submit`."""
    entrypoint = yaml.safe_load(KUBERAY)["spec"]["entrypoint"]
    job = f"ray job submit --address http://127.0.0.1:8265 -- {entrypoint}"
    bash(START + SUBMIT + job, with_dashboard)
    assert [solved(f) for f in ("results/quickstart", "data/mine", "data/quickstart")] == [
        450,
        7,
        450,
    ]


@pytest.mark.thorough
def test_the_slurm_script(bash):
    bash(SLURM)
    assert solved("results/mine") == 7


@pytest.mark.thorough
def test_a_local_run_stays_on_loopback_with_the_dashboards_packages(with_dashboard, here):
    with sweep("problem=tiles", "problem.count=5e5", "out=r", environment=with_dashboard) as run:
        until(lambda: row_count("r") > 10_000)
        addresses = addresses_of(run)
        assert addresses and all(address.is_loopback for address in addresses)
