import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from searchlab.cli import main

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("SEARCHLAB_TEST_DATA", ROOT.parent / "shared" / "data"))

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip("the public maps and graphs are absent; SEARCHLAB_TEST_DATA names their folder")
    return DATA


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(here):
    def write(name, text):
        path = here / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.fixture
def cli(here, capsys):
    """Runs a command in this process, and gives its status and all that it printed."""

    def cli(*words):
        status = main(list(words))
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return cli


@pytest.fixture
def solve_json(here, capsys):
    def solve_json(*words):
        status = main(["solve", "--json", *words])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return solve_json
