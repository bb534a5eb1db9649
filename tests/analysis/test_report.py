"""`searchlab report`: its page in a real browser, its files, and the folder that it writes."""

import csv
import itertools
import re

import pyarrow
import pyarrow.parquet
import pytest
from matplotlib.text import Text
from test_analysis import AWKWARD, FIGURES, GAME_COLUMNS, at_depth, frame, run, sweep

from searchlab import analysis
from searchlab.analysis import exhibits
from searchlab.cli import report_command
from searchlab.rows.schema import arrow_schema

ODD = "<b>$x_1$ & =1+1"
NAMES = [ODD, "_x", "北京", "=1+1", r"[a]--\b{"]


def save(folder, *runs):
    folder.mkdir(parents=True)
    rows = pyarrow.Table.from_pandas(frame(*runs), arrow_schema(), preserve_index=False)
    pyarrow.parquet.write_table(rows.cast(arrow_schema()), folder / "part-000001.parquet")


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes most of a report's time."""
    drawing = exhibits.Drawing("", dict.fromkeys(["pdf", "png"], b""), [])
    monkeypatch.setattr(exhibits.Picture, "rendered", lambda _: drawing)


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    rows = frame(*sweep(NAMES, problem=f"</title>{ODD}"))
    return analysis.report(rows, tmp_path_factory.mktemp("odd"), ODD)


def test_the_page_in_a_browser(odd, page):
    page.goto(odd.as_uri())
    assert page.title().startswith(ODD) and page.inner_text("h2") == f"</title>{ODD}"
    assert page.locator("b").count() == 0
    assert page.locator("h3").count() == page.locator("h3 + .method").count() == 12
    assert set(page.locator("table").first.locator("td:first-child").all_inner_texts()) == set(
        NAMES
    )
    for part in (
        "Coverage",
        "Cactus plot",
        "By solution depth",
        "The classic curves",
        "Paired tests",
    ):
        drawing = (
            page.locator("section", has=page.get_by_role("heading", name=part)).locator("svg").first
        )
        assert set(NAMES) <= set(drawing.locator("text").all_text_contents()), part
        assert drawing.bounding_box()["height"] > 150
    linked = {link.get_attribute("href") for link in page.locator(".files a").all()}
    assert linked == files_in(odd.parent) - {"index.html", ".searchlab-report"}
    page.click("nav >> text=Cactus plot")
    assert 0 <= page.get_by_role("heading", name="Cactus plot").bounding_box()["y"] < 100
    for width in (1280, 400):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_files_keep_names_as_text(odd):
    (table,) = odd.parent.glob("tables/*--coverage.csv")
    rows = csv.DictReader(table.read_text("utf-8").splitlines())
    assert {row["variant"] for row in rows} == {*NAMES, "'=1+1"} - {"=1+1"}
    (by_instance,) = odd.parent.glob("tables/*--instances.csv")
    assert "'=1+1: generated" in next(csv.reader(by_instance.read_text("utf-8").splitlines()))
    latex = table.with_suffix(".tex").read_text("utf-8")
    assert r"\textless{}b\textgreater{}\$x\_1\$ \& =1+1 & 12 & 100\% & 12" in latex
    assert r"{[}a{]}-{}-\textbackslash{}b\{ &" in latex
    starts = {(path.suffix, path.read_bytes()[:4]) for path in odd.parent.glob("figures/*")}
    assert starts == {(".pdf", b"%PDF"), (".png", b"\x89PNG")}


@pytest.mark.parametrize("name", FIGURES)
def test_thirty_long_names_fit_in_each_figure(name):
    names = [f"_bidirectional_astar $linear_conflict$ ties={n}" for n in range(30)]
    sizes = (1, 2) if name == "across_plot" else (1,)
    runs = (sweep(names, problem=f"p {n}", problem_options=f'{{"size": {n}}}') for n in sizes)
    figure = getattr(analysis, name)(frame(*itertools.chain(*runs)))
    figure.draw_without_rendering()
    texts = [
        text for text in figure.findobj(Text) if text.get_visible() and "ties=" in text.get_text()
    ]
    assert len(texts) >= 2 and not any(text.get_parse_math() for text in texts)
    boxes = [text.get_window_extent() for text in texts]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_depths_come_together_and_links_open_their_problem(undrawn, tmp_path, page):
    runs = [run(name, i, size * depth + i, **at_depth(depth)) for name, size in (("a", 3), ("b", 9))
            for depth in range(1, 9) for i in (0, 2)]  # fmt: skip
    page.goto(analysis.report(frame(*runs), tmp_path).as_uri())
    assert page.locator("h2").all_inner_texts()[:3] == [
        "Overview",
        "tiles 3x3 depth=1…8 seed=0",
        "tiles 3x3 depth=1 seed=0",
    ]
    assert "“a” is 3.87 at depth=1" in page.inner_text("header")
    assert page.locator("header figure").get_attribute("data-name") == "findings--across"
    assert page.locator("#overview--across-depth tbody tr").count() == 8
    part = page.locator("[id$=by-solution-depth]")
    assert "differ only in depth" in part.inner_text()
    assert part.locator("tbody tr").first.locator("td").all_inner_texts() == [
        "1 (n=2)",
        "3.87 (3.873)",
        "9.95 (9.950)",
    ]
    means = page.locator("#tiles-3x3-depth-7-seed-0--nodes-and-time")
    assert not means.is_visible()
    page.click("nav >> text=tiles 3x3 depth=7 seed=0")
    assert (
        means.is_visible() and "2 instances that all compared variants solved" in means.inner_text()
    )


def test_rows_that_are_named_by_numbers_sort_by_value(undrawn, tmp_path, page):
    values = ["0.125", "0.25", "0.5"]
    runs = (run("a", 1, problem=f"p {v}", problem_options=f'{{"walls": {v}}}') for v in values)
    page.goto(analysis.report(frame(*runs), tmp_path).as_uri())
    table = page.locator("#overview--across-walls table")
    table.get_by_role("button", name="walls").click()
    assert table.locator("td.text").all_inner_texts() == values


GAME = [run(name, i, 30 + i, optimum=None, **GAME_COLUMNS) for name in "ab" for i in (1, 2)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("runs", "parts"),
    [
        (AWKWARD["nothing solved"], "Coverage By"),
        (AWKWARD["one run"], "Ranking Nodes Coverage Optimality Predicted The By"),
        (AWKWARD["start is goal"], "Ranking Nodes Coverage Optimality Cactus Pair Paired By"),
        (AWKWARD["no lengths"], "Ranking Nodes Coverage Optimality Cactus Pair Paired By"),
        (
            AWKWARD["apart"],
            "Coverage Problems Notices Side Ranking Nodes Coverage Optimality Predicted The Cactus By Coverage By",
        ),
        (GAME, "Ranking Nodes Coverage Values The Cactus Pair Paired By"),
    ],
)
def test_it_shows_only_what_the_rows_support(undrawn, tmp_path, runs, parts):
    text = analysis.report(frame(*runs), tmp_path).read_text("utf-8")
    assert re.findall(r"<h3>(\w+)", text) == parts.split()
    assert not re.search(r">(nan|None|&lt;NA&gt;|inf)<", text)
    assert (">leaves<" in text) == (runs is GAME)


def test_many_problems_have_all_tables_and_fewer_figures(undrawn, tmp_path, monkeypatch):
    monkeypatch.setattr("searchlab.analysis.page.MOST_PICTURES", 12)
    monkeypatch.setattr("searchlab.analysis.contents.MOST_PROBLEMS", 5)
    rows = frame(*(row for n in range(6) for row in sweep("ab", 3, problem=f"p{n}")))
    text = analysis.report(rows, tmp_path).read_text("utf-8")
    kinds = [path.stem.partition("--")[2] for path in tmp_path.glob("figures/*.png")]
    assert sorted(kinds) == ["cactus"] * 5 + ["depth"] * 5
    assert (
        "left out: scatter, ranking, coverage" in text and "first 5 problems have a section" in text
    )
    assert len(list(tmp_path.glob("tables/p*--tests-generated.csv"))) == 5
    assert "\np5,b," in (tmp_path / "tables/overview--means.csv").read_text()


def test_two_folders(undrawn, cli, here):
    save(here / "one", run("a", 1, limit_seconds=1), run("b", 1, cost=9, bound=2, limit_seconds=2))
    save(here / "two", run("a", 1, limit_seconds=1))
    status, printed = cli("report", "one", "two")
    assert status == 1 and "2 runs of 1 problem: one/_report/index.html" in printed
    for notice in (
        "Impossible results: 1, by b",
        "unequal limits (seconds: 1, 2)",
        "more than once: 1",
    ):
        assert notice in printed and notice in (here / "one/_report/index.html").read_text("utf-8")


def test_only_the_last_reports_files_are_removed(undrawn, cli, here, write):
    save(here / "old", run("a", 1, problem="old"))
    save(here / "new", run("a", 1, problem="Ü"), run("a", 1, problem="ü"))
    assert cli("report", "old", "--out", "paper")[0] == 0
    mine = [
        write(name, "mine") for name in ("paper/tables/mine.csv", "paper/notes.txt", "outside.csv")
    ]
    with open("paper/.searchlab-report", "a") as listed:
        listed.write("../outside.csv\nnotes.txt\n")
    assert cli("report", "new", "--out", "paper")[0] == 0
    left = files_in(here / "paper")
    assert {"tables/problem--means.csv", "tables/problem-2--means.csv"} <= left
    assert not [name for name in left if "old" in name]
    mine.append(write("paper/tables/old--means.csv", "mine"))
    status, printed = cli("report", "old", "--out", "paper")
    assert status == 2 and "old--means.csv is not the last report's" in printed
    assert all((here / name).read_text() == "mine" for name in mine)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("missing", "there are no results in"),
        ("empty", "no runs to report on"),
        ("good changed", "instance 1 of p is not the same"),
        ("good --out site", "holds other files, such as index.html"),
        ("good --out site/index.html", "cannot write a report"),
        ("good --out site/index.html/below", "cannot write a report"),
        ("good --out good", "would keep pandas from reading"),
        ("good --out good/report", "would keep pandas from reading"),
    ],
)
def test_bad_input_changes_nothing(cli, here, write, words, message):
    save(here / "good", run("a", 1, instance_digest="x"))
    save(here / "changed", run("a", 1, instance_digest="y"))
    save(here / "empty")
    write("site/index.html", "mine")
    before = files_in(here)
    status, printed = cli("report", *words.split())
    assert status == 2 and message in printed
    assert files_in(here) == before and (here / "site/index.html").read_text() == "mine"


def test_other_processes_draw_the_same_report(cli, here, monkeypatch):
    save(here / "rows", run("a", 1))
    assert cli("report", "rows", "--out", "alone")[0] == 0
    monkeypatch.setattr(report_command, "cores", lambda: 2)
    monkeypatch.setattr(report_command, "_PICTURES_A_PROCESS", 1)
    assert cli("report", "rows", "--out", "shared")[0] == 0
    for name in files_in(here / "alone"):
        assert (here / "alone" / name).read_bytes() == (here / "shared" / name).read_bytes(), name
