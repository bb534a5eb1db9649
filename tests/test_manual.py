"""Every command and program in the manual runs, as a reader of the page would run them.

A block whose first line is `# name.ext` is saved under that name. Other `text` blocks are only shown.
`bash` blocks are for test_cluster_page.py, and benchmarks for test_benchmarks.py.
"""

import re
import shlex
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT

from searchlab import usercode
from searchlab.algorithms import ALGORITHMS
from searchlab.problems import HEURISTIC_NAMES
from searchlab.rows.schema import COLUMNS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ON_RAY = "getting-started", "other-programs"  # starting it takes seconds
EXAMPLE_COMMANDS = [
    command
    for path in sorted((ROOT / "examples").glob("*.py"))
    for command in re.findall(r"^searchlab (.*)", path.read_text(), re.M)
]


@pytest.mark.slow
@pytest.mark.xdist_group("ray")
@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_its_commands_run(path, cli, write, here, monkeypatch, fewer_kernels):
    monkeypatch.setattr(sys, "path", [str(here), *sys.path])
    for folder in ("examples", "benchmarks"):
        shutil.copytree(ROOT / folder, here / folder)
    for kind, text in re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(), re.S | re.M):
        if named := re.match(r"# ([\w/]+\.\w+)\n", text):
            write(named[1], text[named.end() :])
        elif kind == "python":
            with usercode.noting_imports():
                exec(text, {})
        for line in text.splitlines() if kind == "sh" else ():
            program, *words = shlex.split(line, comments=True)
            if program == "cc":
                if not shutil.which(program):
                    pytest.skip("needs a C compiler")
                subprocess.run([program, *words], check=True)
                continue
            if program != "searchlab":  # it installs
                assert line in (ROOT / ".ci/run").read_text().splitlines()
                continue
            if (
                words[0] == "run"
                and path.stem not in ON_RAY
                and not re.search(r"workers|ray\.", line)
            ):
                words.append("workers=0")
            status, printed = cli(*words)
            assert status == ("# fails" in line), f"{line}\n{printed}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_no_command_stands_where_no_test_would_run_it(path):
    run = {"sh", "bash"} if path.stem == "cluster" else {"sh"}
    for kind, text in re.findall(r"^```(\w*)\n(.*?)^```", path.read_text(), re.S | re.M):
        assert kind in run or not re.search(r"^(searchlab|ray|python3?|pip) ", text, re.M)


@pytest.mark.parametrize("command", EXAMPLE_COMMANDS)
def test_the_commands_in_the_examples_run(command, cli, here, fewer_kernels):
    shutil.copytree(ROOT / "examples", here / "examples")
    status, printed = cli(*shlex.split(command), "workers=0")
    assert status == 0 and "solved" in printed, printed


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_its_links_lead_somewhere(path):
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", path.read_text()):
        assert (target := path.parent / (link or path.name)).exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize(
    ("page", "names"),
    [("algorithms", ALGORITHMS), ("problems", HEURISTIC_NAMES), ("results", COLUMNS)],
    ids=["algorithms", "heuristics", "columns"],
)
def test_nothing_is_left_out(page, names):
    text = (ROOT / f"docs/{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []
