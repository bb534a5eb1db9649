"""What a notebook displays, from a real kernel and in real Chromium."""

import pickle
import tempfile

import nbformat
import pandas
import pytest
from conftest import ROOT
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from searchlab import audit, solve


@pytest.fixture
def outputs(here, monkeypatch):
    """The HTML of each cell of the example. The kernel listens on sockets in a folder."""
    notebook = nbformat.read(ROOT / "examples/classroom.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(here))
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        kernel = AsyncKernelManager(transport="ipc", ip=f"{folder}/kernel")
        NotebookClient(notebook, kernel, timeout=200).execute(cleanup_kc=True)
    return [
        output["data"]["text/html"] for cell in cells for output in cell.outputs if "data" in output
    ]


def rows(table):
    return table.evaluate(
        "(table) => [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent))"
    )


def test_the_example_displays_everything_and_its_steppers_are_apart(outputs, page):
    assert len(outputs) == 5
    page.set_content(f"<!doctype html>{''.join(outputs)}")
    result, trace, verdicts = map(rows, page.locator("table").all())
    assert (dict(result)["cost"], dict(result)["status"]) == ("418", "solved")
    assert [row[trace[0].index("f")] for row in trace[1:]] == "366 393 413 415 417 418".split()
    assert trace[2][trace[0].index("OPEN")].endswith("Zerind (449) ← Arad; Oradea (671) ← Sibiu")
    assert [row[:2] for row in verdicts] == [
        ["heuristic", "admissible"],
        ["table", "yes"],
        ["2*table", "NO"],
    ]
    assert "h = 160, but h* = 85" in page.locator("pre").first.inner_text()

    astar, greedy = (frame.content_frame for frame in page.locator("iframe").all())

    def titles():
        return [frame.locator("#title").inner_text() for frame in (astar, greedy)]

    page.keyboard.press("ArrowRight")
    assert titles() == ["Start", "Start"]
    astar.locator("#next").click()
    page.keyboard.press("ArrowRight")
    assert titles() == ["Step 2", "Start"]
    greedy.locator("#last").click()
    assert titles() == ["Step 2", "Solved"] and "450" in greedy.locator("#summary").inner_text()
    greedy.locator("#view").hover()
    top = page.evaluate("scrollY")
    page.mouse.wheel(0, -200)
    page.wait_for_function(f"scrollY < {top}")


def test_users_text_stays_text(page):
    names = ["<b>a</b>", '"></iframe><b>', "&amp; </table>"]
    graph, ends = (
        {names[0]: {names[1]: 1}, names[1]: {names[2]: 1}},
        {"start": names[0], "goal": names[2], "directed": True},
    )
    result = solve(graph, "ucs", trace=True, **ends)
    shown = result, result.trace, audit(graph, lambda state, goal: 9, **ends), result.picture()
    page.set_content("".join(each._repr_html_() for each in shown))
    frame = page.locator("iframe").content_frame
    assert frame.locator("#world text").first.text_content() == names[0]
    assert page.locator("b").count() == frame.locator("b").count() == 0
    assert [row[1] for row in rows(page.locator("table").nth(1))[1:]] == names


def test_a_trace_is_still_a_data_frame():
    result = solve("romania", "bfs", trace=3)
    pandas.testing.assert_frame_equal(result.trace, pandas.DataFrame(result.steps))
    assert pickle.loads(pickle.dumps(result.trace)).equals(result.trace)
    assert "<th>open_f</th>" in result.trace.head(2)._repr_html_()
    result.trace["mine"] = result.trace["g"] + 0.5
    html = result.trace._repr_html_()
    assert ">75.5<" in html and "the first 3 steps" in html and ">h<" not in html


def test_an_audits_table_keeps_a_name_with_spaces_in_one_cell():
    def h(state, goal):
        return 0

    h.__name__ = "a long name, with  two spaces"
    html = audit({"a": {"b": 1}}, h, start="a", goal="b", directed=True)._repr_html_()
    assert f">{h.__name__}</td>" in html and html.count("<td ") == html.count("<th ") == 7
