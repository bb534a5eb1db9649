import json
import os
import shutil
import signal
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas
import pytest
from hypothesis import HealthCheck, settings

from searchlab.algorithms import ALGORITHMS
from searchlab.cli import main
from searchlab.engine import running
from searchlab.engine.compiling.kernels import interpreting, mode
from searchlab.engine.problem_type import ProblemType
from searchlab.rows.schema import COLUMNS
from searchlab.teaching.trace import tracer

# The columns' types as this pandas has them: before version 3, text is `object`.
TYPES = {name: str(pandas.Series(dtype=dtype).dtype) for name, dtype in COLUMNS.items()}
ROOT = Path(__file__).parents[1]
PATH_ALGORITHMS = [  # those that search any graph themselves
    name
    for name, known in ALGORITHMS.items()
    if known.problem_type is ProblemType.PATH and not known.jumps and name != "command"
]

# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run the tests marked thorough")


def pytest_runtest_setup(item):
    if item.get_closest_marker("thorough") and not item.config.getoption("thorough"):
        pytest.skip("it takes long; use --thorough")


@pytest.fixture
def fewer_kernels(monkeypatch, pytestconfig):
    """Tiny searches run the engine's source as Python, except those of A* and IDA*.

    Each pair of an algorithm and a space takes seconds to compile. test_interpreted.py shows that
    the counts are the same either way. With --thorough, every pair is compiled.
    """
    if pytestconfig.getoption("thorough"):
        return
    watched = running.execute_watched

    def tiny_as_python(algorithm, task, variant, limits, watch):
        if algorithm.name not in ("astar", "idastar", "jps", "python") and not mode.interprets:
            brief = replace(
                limits, expanded=400 if limits.expanded is None else min(limits.expanded, 400)
            )
            with interpreting():
                ending = watched(algorithm, task, variant, brief, watch)
            if ending[0]["status"] != "node_limit" or brief == limits:
                return ending
        return watched(algorithm, task, variant, limits, watch)

    for module in (running, tracer):
        monkeypatch.setattr(module, "execute_watched", tiny_as_python)


@pytest.fixture
def data():
    if not (folder := os.environ.get("SEARCHLAB_TEST_DATA")):
        pytest.skip("the public maps and graphs are absent; SEARCHLAB_TEST_DATA names their folder")
    return ROOT / folder


@contextmanager
def chromium():
    """Real Chromium, which can reach no host."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        yield browser
        browser.close()


@pytest.fixture
def browser():
    """A module with many browser tests overrides this, so that they share one."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """The test fails if one of the page's scripts does, or if the page fetches anything."""
    page, faults = browser.new_page(has_touch=True, reduced_motion="reduce"), []
    page.on("pageerror", faults.append)
    page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
    yield page
    page.close()
    assert not [fault for fault in faults if not str(fault).startswith(("data:", "blob:"))]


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
