"""Input as people save it gives the clean file's result, or a message that says why not."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from searchlab import InputError, problems, solve
from searchlab.sweep.config import compose
from searchlab.sweep.planning.planner import make_plan

EDGES = "from,to,cost\nA,B,1.5\nB,C,2\nA,C,9\n"
DIMACS = "c a comment\np sp 3 3\na 1 2 4\na 2 3 1\na 1 3 7\n"
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="d" for="edge" attr.name="length" attr.type="string"/><graph edgedefault="undirected">
<node id="A"/><node id="C"/><edge source="C" target="A"><data key="d">3.5</data></edge></graph></graphml>"""
MAP = "type octile\nheight 2\nwidth 3\nmap\n.T.\n...\n"
SCENARIO = "version 1\n0\tmaps/a.map\t3\t2\t0\t0\t2\t0\t4.00\n"
BOARDS = "1 0 2 3 4 5 6 7 8\n1 2 0 3 4 5 6 7 8\n"


@pytest.mark.parametrize(
    "text",
    [
        EDGES, "\ufeff" + EDGES.replace("\n", "\r\n"), EDGES.replace(",", "\t"), EDGES.replace(",", " , "),
        EDGES.replace(",", ";").replace(".", ","), EDGES.replace(",", "  "), EDGES.replace(",", "|"),
        EDGES.replace("from,to,cost", "Source,Target,Distance (km)"), EDGES.partition("\n")[2],
        "Roads, 2024\n\n" + EDGES + "\n,,\n", "My roads,,\n,,\n" + EDGES, "sep=;\n" + EDGES.replace(",", ";"),
        "# a comment\n" + EDGES.partition("\n")[2], EDGES.replace("\n", ",,\n"), EDGES.replace("from,to,cost", "von,nach,km"),
        "cost,note,to,from\n1.5,x,B,A\n2,,C,B\n9,y,C,A", ",from,to,cost\n0,A,B,1.5\n1,B,C,2\n", '"A","B","1.5"\n"B","C","2"',
    ],
)  # fmt: skip
def test_edge_lists(write, text):
    assert solve("graph", file=write("g.csv", text), start="A", goal="C").cost == 3.5


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "from,to,cost\nS,G,2\nS,A,5\nA,G,-4", "line 4"), ("g.csv", "from,to,cost\nS,G,2\n\nA,G,nan", "line 4"),
        ("g.csv", "from,to,cost\nS,G,", "line 2"), ("g.csv", "from,to,cost\nS,G,1,5", "line 2"),
        ("g.csv", "from;to;cost\nS;G;1,234", "ambiguous"), ("g.csv", "from,to,time,cost\nS,G,1,2", "problem.weight"),
        ("g.csv", EDGES.encode("utf-16"), "UTF-8"), ("g.csv", "S,Zürich,1".encode("latin-1"), "UTF-8"), ("g.csv", "", "no rows"),
        ("g.gr", DIMACS.replace("a 1 3 7", "a 1 3 -7"), "line 5"), ("g.gr", DIMACS.replace("a 1 3 7", "a 1 4 7"), "line 5"),
        ("g.gr", DIMACS.replace("a 1 3 7\n", ""), "says 3"), ("g.gr", "p sp 9999999999 1", "50,000,000"),
        ("g.gr.gz", gzip.compress(DIMACS.encode(), mtime=0)[:-9], "cannot be read"), ("g.graphml", GRAPHML[:-9], "GraphML"),
        ("g.graphml", GRAPHML.replace("3.5", "-1"), "from 'A' to 'C'"),
    ],
)  # fmt: skip
def test_bad_graphs(write, name, text, message):
    with pytest.raises(InputError, match=message):
        solve("graph", file=write(name, text))


def test_other_graph_formats(write):
    for name, text in (("g.gr", DIMACS), ("G.GR.gz", gzip.compress(DIMACS.upper().encode()))):
        assert solve("graph", file=write(name, text), start=1, goal=3).cost == 5
        assert solve("graph", file=name, start=3, goal=1).status == "unsolvable"
    assert solve("graph", file=write("g.graphml", GRAPHML), start="A", goal="C").cost == 3.5
    assert (
        solve("graph", file=write("g.csv", EDGES), directed=True, start="C", goal="A").status
        == "unsolvable"
    )


def test_tables_that_go_with_a_graph(write):
    keys = {
        "file": write("g.csv", EDGES),
        "queries": write("q.csv", "ID;Goal;Start;Cost\nx;C;A;3,5\ny;A;B;\n"),
        "instance": "x",
    }
    result = solve("graph", estimates=write("h.csv", "node,h\nA,3\nB,2"), **keys)
    assert (result.cost, result.published_cost, result.h_start, result.bound) == (3.5, 3.5, 3, 1)
    assert solve("graph", estimates=write("h2.csv", "A,30\nB,2"), **keys).bound is None
    places = write("c.csv", "name,y,x\nA,0,0\nB,0,3000\nC,0,7000")
    assert solve("graph", coordinates=places, **keys).h_start == 3.5
    with pytest.raises(InputError, match="h3.csv, line 2.*'D'"):
        solve("graph", estimates=write("h3.csv", "A,3\nD,2"), **keys)


@pytest.mark.parametrize(
    "name",
    [
        "Zürich",
        "北京",
        "NO",
        "010",
        "1.10",
        "1e3",
        "King's Cross",
        "true",
        "St. Paul (old)",
        "a=b:c",
    ],
)
def test_names_on_the_command_line_and_in_yaml(solve_json, write, name):
    write("my roads (1).csv", f"from,to\n{name},x\nx,8\n10,1.1")
    graph = "problem=graph", "problem.file=my roads (1).csv"
    assert solve_json(*graph, f"problem.start={name}", "problem.goal=8")["cost"] == 2
    write(
        "e.yaml",
        f"problem: graph\nproblem.file: my roads (1).csv\nproblem.start: {name}\nproblem.goal: 8",
    )
    assert solve_json("experiment=e.yaml")["cost"] == 2


@pytest.mark.parametrize(
    "board",
    [
        "1,2,0,3,4,5,6,7,8",
        "1 2 _/3 4 5/6 7 8",
        "1 2 0\n3 4 5\n6 7 8\n",
        "120345678",
        "12_/345/678",
        "[[1,2,0],[3,4,5],[6,7,8]]",
        "(1, 2, 0, 3, 4, 5, 6, 7, 8)",
    ],
)
def test_boards_as_typed(solve_json, board):
    assert solve_json(f"problem.start={board}")["solution"] == "left left"


@pytest.mark.parametrize(
    "text",
    [
        BOARDS, BOARDS.replace(" ", ","), "My boards\n\n" + BOARDS.replace(" ", "\t"), "tiles\n" + BOARDS, "# two\n" + BOARDS,
        "1 0 2\n3 4 5\n6 7 8\n\n1 2 _\n3 4 5\n6 7 8\n", "Boards;\nID;Tiles\n1;1 0 2 3 4 5 6 7 8\n2;1,2,0,3,4,5,6,7,8\n",
    ],
)  # fmt: skip
def test_files_of_boards(write, text):
    assert [solve("tiles", file=write("b.txt", text), instance=n).length for n in (1, 2)] == [1, 2]


def test_a_bad_board_is_named_by_its_line(write):
    with pytest.raises(InputError, match="b.txt, line 3"):
        solve("tiles", file=write("b.txt", BOARDS + "1 2 3 4 5 6 7 8 8"))
    with pytest.raises(InputError, match="line 1"):
        solve("tiles", file=write("c.txt", "1 2 3 4 5 6 7 8 x\n" + BOARDS))


@pytest.mark.parametrize(
    ("terrain", "scenario"),
    [
        (MAP, SCENARIO), (MAP.replace("\n", "\r\n").strip(), SCENARIO.replace("\t", " ")), (MAP.upper(), SCENARIO.replace("\t", ",")),
        ("A title\n" + MAP + "\n\n", "A title\n" + SCENARIO.replace("maps/", "C:\\my maps\\")), (MAP, SCENARIO.replace("\t", ";").replace(".00", ",00")),
    ],
)  # fmt: skip
def test_scenarios(write, terrain, scenario):
    write("in here/a.map", terrain)
    result = solve("grid", file=write("in here/a.scen", scenario))
    assert result.cost == result.published_cost == 4


@pytest.mark.parametrize(
    ("terrain", "scenario", "message"),
    [
        (MAP.replace(".T.", ".T"), SCENARIO, "line 5"), (MAP.replace("T", "?"), SCENARIO, "no terrain"),
        (MAP.replace("height 2", "height 3"), SCENARIO, "header says 3"), (MAP.replace("width 3", "width 99999"), SCENARIO, "8,192"),
        (MAP, SCENARIO.replace("3\t2", "2\t3"), "line 2"), (MAP, SCENARIO.replace("a.map", "b.map"), "problem.map"),
    ],
)  # fmt: skip
def test_bad_scenarios(write, terrain, scenario, message):
    write("a.map", terrain)
    with pytest.raises(InputError, match=message):
        solve("grid", file=write("a.scen", scenario))


PIECES = [
    *",;\t \n\"'#-._/0123456789xé[]{}():$=*",
    "1e999",
    "nan",
    "\0",
    "9" * 30,
    "from",
    "tiles",
    "null",
    "٣",
    "²",
]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + "".join(draw(st.lists(st.sampled_from(PIECES), max_size=3)))
            + text[at + draw(st.integers(0, 12)) :]
        )
    return text


READERS = [
    ("graph", "file", "x.csv", EDGES), ("graph", "file", "x.gr", DIMACS), ("graph", "file", "x.graphml", GRAPHML),
    ("graph", "queries", "x.csv", "id,start,goal,cost\n1,A,C,3\n"), ("graph", "estimates", "x.csv", "node,h\nA,1\nB,2\n"),
    ("graph", "coordinates", "x.csv", "node,x,y\nA,0,0\nB,1,1\nC,2,0\n"), ("graph", "coordinates", "x.co", "v A 0 0\nv B 1 1\nv C 2 0\n"),
    ("graph", "file", "m.csv", ",A,B,C\nA,0,1,-\nB,1,0,2\nC,-,2,0\n"), ("graph", "file", "x.txt", "3 2\n1 2 5\n2 3 5\n"),
    ("graph", "queries", "x.p2p", "p aux sp p2p 1\nq A C\n"), ("andor", "file", "x.csv", "problem,parts,cost\na,b+c,1\nb,d,2\n"),
    ("grid", "map", "x.map", MAP), ("grid", "file", "x.scen", SCENARIO), ("tiles", "file", "x.txt", BOARDS),
    ("tiles", "file", "x.csv", "id,tiles,optimal\na,1 0 2 3,1\n"), ("pancake", "file", "x.txt", "2 1 3\n3 2 1\n"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "key", "name", "text"), READERS, ids=[f"{r[0]}.{r[1]} {r[2]}" for r in READERS]
)
@settings(max_examples=200)
@given(data=st.data())
def test_a_reader_gives_a_result_or_a_clear_error(write, kind, key, name, text, data):
    write("a.map", MAP)
    keys = {"file": write("g.csv", EDGES)} if kind == "graph" else {}
    keys[key] = write(
        name,
        data.draw(damaged(text) | damaged(text) | st.text(max_size=40) | st.binary(max_size=40)),
    )
    try:
        first = problems.load({"kind": kind, **keys}).id(0)
        assert solve(kind, instance=[first], limits={"expanded": 1000}, **keys).status in (
            "solved",
            "unsolvable",
            "node_limit",
        )
    except InputError as error:
        assert len(str(error)) > 10


OVERRIDES = [
    "w=range(1,3,0.5)", "algorithm=glob(a*,exclude=b)", "heuristic=manhattan+2*misplaced", "problem.start=1 2/3 0", "instances=1-3,5",
    "problem.size=3x4", "limits.seconds=${w}", "problem.args={a:[1,2]}", "ties=sort(choice(fifo,lifo))", "+a.b=1", "problem=grid,queens",
    "ray.address=null", "limits={seconds:1}",
]  # fmt: skip


@settings(max_examples=600)
@given(
    override=st.sampled_from(OVERRIDES).flatmap(damaged)
    | st.sampled_from(OVERRIDES).flatmap(
        lambda o: damaged(o.partition("=")[2]).map(lambda v: f"{o.partition('=')[0]}={v}")
    )
)
def test_an_override_gives_a_plan_or_a_clear_error(here, override):
    try:
        assert make_plan(compose([override])).size > 0
    except InputError as error:
        assert len(str(error)) > 10


@settings(max_examples=60)
@given(
    text=damaged(
        "defaults: [_self_]\nname: a\nlimits: {seconds: 5}\nsweep:\n  - {problem: tiles, w: [1, 2]}\n"
    )
)
def test_an_experiment_gives_a_plan_or_a_clear_error(write, text):
    try:
        assert make_plan(compose([f"experiment={write('e.yaml', text)}"])).size > 0
    except InputError as error:
        assert len(str(error)) > 10


@pytest.mark.parametrize(
    ("stored", "typed"), [("Zu\u0308rich", "Zürich"), ("Zürich", "Zu\u0308rich")]
)
def test_an_accent_may_stand_apart_from_its_letter(write, stored, typed):
    roads = write("roads.csv", f"from,to,km\n{stored},Bern,125\n")
    assert solve("graph", file=roads, start=typed, goal="Bern").solution == ["Zürich", "Bern"]


def test_an_empty_experiment_is_refused(write, cli):
    status, printed = cli("run", f"experiment={write('empty.yaml', '')}", "--dry-run")
    assert status == 2 and "empty.yaml must hold keys and values" in printed
