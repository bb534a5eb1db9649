"""The presets for the textbook's examples give its figures."""

import tomllib
from pathlib import PurePath

import pytest
from conftest import ROOT

from searchlab import solve

P_PLUS_3S = "heuristic=manhattan+3*sequence"
BACKWARD = ["direction=backward", "ties=shallow", "problem.order=left up right down"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["nilsson5", "heuristic=misplaced"], {"length": 5, "expanded": 6, "generated": 13}),
        (["nilsson5"], {"length": 5, "expanded": 5, "generated": 11}),
        (["nilsson5", "heuristic=misplaced", *BACKWARD], {"expanded": 7, "generated": 16}),
        (["nilsson18", P_PLUS_3S], {"h_start": 60, "length": 18, "expanded": 23, "generated": 43}),
        (["nilsson18", P_PLUS_3S], {"optimal_cost": 18, "penetrance": 0.4186, "ebf": 1.0857}),
        (["nilsson18", P_PLUS_3S, "problem.start=216/048/753"], {"h_start": 56}),
        (["four_queens", "algorithm=backtrack"], {"solution": "2 4 1 3", "backtracks": 22}),
        (["four_queens", "algorithm=backtrack", "heuristic=diagonal"], {"generated": 6}),
        (["five_cities", "algorithm=ucs"], {"solution": "A B E", "problem": "five_cities"}),
        (["five_cities", "algorithm=ucs", "algorithm.tree=true"], {"cost": 9}),
        (["five_cities", "algorithm=ucs", "problem.start=E", "problem.goal=C"], {"cost": 8}),
    ],
)
def test_its_figures(solve_json, words, expected):
    row = solve_json(f"problem={words[0]}", *words[1:])
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=5e-5)


def test_the_three_lists_on_the_tree():
    steps = solve("backtrack_tree", "backtrack_graph", trace=True).steps
    table = ["|".join("".join(step[key]) for key in ("node", "PS", "NPS", "NSS")) for step in steps]
    expected = "A|A|A| B|BA|BEFA| C|CBA|CDBEFA| D|DBA|DBEFA|C E|EA|EFA|BDC F|FA|FA|EBDC G|GFA|GHIFA|EBDC H|HFA|HIFA|GEBDC"
    assert table == expected.split()


def test_the_wheel_takes_every_preset_and_its_data():
    setup = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    assert {"searchlab.conf", "searchlab.problems.graph"} <= set(setup["packages"])
    for package, wanted in (("conf", "problem/*"), ("searchlab/problems/graph", "*.csv")):
        for path in (ROOT / package).glob(wanted):
            name = PurePath(path.relative_to(ROOT / package))
            assert any(map(name.full_match, setup["package-data"]["*"])), path
