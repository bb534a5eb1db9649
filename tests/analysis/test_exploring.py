"""One report, as a reader uses it: in a real browser, and in a LaTeX document."""

import json
import re
import shutil
import subprocess

import pandas
import pytest
from pytest import approx
from test_analysis import frame, run, sweep
from test_report import save, undrawn  # noqa: F401

from searchlab import analysis
from searchlab.analysis import formats
from searchlab.cli import main

NAMES = [
    "astar linear_conflict",
    "astar misplaced",
    "astar linear_conflict w=2",
    "astar misplaced w=2",
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explored") / "rows"
    save(folder, *sweep(NAMES, limit_seconds=60, cpu_seconds=0.5))
    entry = {"command": ["searchlab", "run", "problem.file=a b"], "runs": 48, "platform": "linux"}
    (folder / "_history.jsonl").write_text(json.dumps(entry))
    assert main(["report", str(folder), "--title", "Mine"]) == 0
    return folder / "_report/index.html"


def exhibit(page, name):
    return page.locator("figure", has=page.locator(f'a[href*="--{name}."]')).last


def test_the_page(index, page):
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(index.as_uri())
    opening = page.locator("header")
    assert opening.locator("dt").all_inner_texts() == [
        "Cut short", "Nodes generated", "Search time", "Quality", "Weights", "Significance",
        "Command", "Limits", "Date", "Machine",
    ]  # fmt: skip
    for text in (
        "Mine",
        f"“{NAMES[2]}” ranks first",
        "run 'problem.file=a b'",
        "60 seconds",
        "1970-01-01",
    ):
        assert text in opening.inner_text()
    box = opening.locator("svg").bounding_box()
    assert box["y"] + box["height"] < 900
    assert exhibit(page, "means").locator("td").nth(1).inner_text().startswith("†")

    # Tables sort by number.
    table = exhibit(page, "instances")
    for descending in (False, True):
        table.get_by_role("button", name=NAMES[1], exact=True).click()
        texts = table.locator("td[data-variants~='2']").all_inner_texts()
        values = [int(re.sub(r"\D", "", text)) for text in texts]
        assert len(values) == 12 and values == sorted(values, reverse=descending)
    table.get_by_role("button", name="≥").first.click()
    assert "Instance 11 of p" in page.inner_text("#runs") and "time limit" in page.inner_text(
        "#runs"
    )
    page.keyboard.press("Escape")

    # The last marker of a variant's points is its deepest instance.
    curves = exhibit(page, "branching-curves")
    marker = curves.locator("g[data-variants='0']").first.locator("use").last
    marker.scroll_into_view_if_needed()
    box = marker.bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*centre)
    assert page.inner_text("#tip") == "instance 11"
    page.mouse.click(*centre)
    commands = analysis.solve_commands(pandas.read_parquet(index.parents[1]))
    own = commands[(commands["variant"] == NAMES[0]) & (commands["instance"] == "11")]
    assert page.inner_text("#runs code") == own["command"].item()
    page.keyboard.press("Escape")

    # A hidden variant leaves every table and figure.
    shown = page.locator("main :is(td, th, svg text):visible", has_text=NAMES[2])
    assert shown.count() > 15
    page.get_by_role("checkbox", name=NAMES[2]).uncheck()
    assert shown.count() == 0 and marker.is_visible()
    page.get_by_role("checkbox", name=NAMES[0], exact=True).uncheck()
    assert not marker.is_visible()
    page.click("#variants >> text=all")

    # A scrolled table keeps its rows' names, under their own headings.
    for width in (390, 640):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        for name in ("means", "tests-generated"):
            scroller = exhibit(page, name).locator(".scroll")
            names = scroller.locator("th.text, tr:first-child td.text").all()
            before = [cell.bounding_box()["x"] for cell in names]
            assert scroller.evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 0
            assert [cell.bounding_box()["x"] for cell in names] == approx(before, abs=1)


@pytest.mark.parametrize("average", ["geometric", "arithmetic", "median"])
def test_the_depth_figure_and_table_agree(average, undrawn, cli, here):  # noqa: F811
    runs = [run("a", f"{d} {n}", n * d, optimum=(d, d)) for d in (1, 2) for n in (10, 20, 320)]
    save(here / "r", *runs)
    assert cli("report", "r", "--average", average, "--label", "a", "A*")[0] == 0
    mean = {"geometric": 40, "arithmetic": 350 / 3, "median": 20}[average]
    depth, penetrance = (
        pandas.read_csv(f"r/_report/tables/p--{n}.csv") for n in ("depth", "penetrance")
    )
    drawn = analysis.depth_plot(frame(*runs), average=average).axes[0].lines[0].get_ydata()
    assert list(depth["generated"]) == approx([mean, 2 * mean]) == list(drawn)
    assert f"(n=3) & {mean:.0f} (" in (here / "r/_report/tables/p--depth.tex").read_text()
    assert "penetrance" not in depth and "generated" not in penetrance
    assert set(depth["variant"]) == {"A*"}


def test_a_report_on_a_metric(undrawn, cli, here):  # noqa: F811
    save(
        here / "r",
        *(run(v, i, metrics={"gap": i - n}) for n, v in enumerate("ab") for i in range(3)),
    )
    assert cli("report", "r", "--measure", "gap", "--average", "median")[0] == 0
    assert "“b” is best: its median over 3 instances is 0." in (
        here / "r/_report/index.html"
    ).read_text("utf-8")
    assert "Did you mean 'gap'" in cli("report", "r", "--measure", "gaps")[1]


def test_a_column_has_one_unit():
    cells = formats.cells(pandas.DataFrame({"seconds": [2e-5, 0.003, 1.5]}), "seconds")
    assert cells == ["0.02 ms", "3 ms", "1,500 ms"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_fits_an_article(index, undrawn, tmp_path):  # noqa: F811
    names = [
        f"bidirectional_astar {'MW' * 5 * n}.py:h <&$#~^> εΔ≤ weighting=pwxd w={n}"
        for n in range(5)
    ]
    rows = frame(*sweep(names, 50, problem="p"), *sweep(names[:2], 2, problem="q" * 90))
    analysis.report(rows, tmp_path / "long")
    files = [*index.parent.glob("tables/*.tex"), *tmp_path.glob("long/tables/*.tex")]
    body = "\n".join(path.read_text("utf-8") for path in files)
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and len(files) > 30, done.stdout[-2000:]
    assert not re.findall("Overfull.*", done.stdout)
