"""A graph is read as it was meant, or the error shows the readings and the key that chooses."""

import gzip
import io
import random
import re
import zipfile
from xml.sax.saxutils import escape

import networkx
import pytest

from searchlab import InputError, problems, solve

ROADS = "from,to,km\nAsh,Birch,2\nBirch,Cedar,3\nAsh,Cedar,9\n"
MATRIX = ",Ash,Birch,Cedar,Dale\nAsh,0,2,-1,20\nBirch,2,0,3,-1\nCedar,-1,3,0,4\nDale,20,-1,4,0\n"
LINE = "p sp 3 2\na 1 2 4\na 2 3 5\n"
KM = '<key id="d" for="edge" attr.name="km" attr.type="long"/>'


def workbook(**sheets):
    """The least that makes an .xlsx file, from each sheet's rows."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    content, listed, linked = io.BytesIO(), "", ""
    with zipfile.ZipFile(content, "w") as book:
        for n, (name, rows) in enumerate(sheets.items(), 1):
            listed += f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>'
            linked += (
                f'<Relationship Id="r{n}" Type="{office}/worksheet" Target="worksheets/{n}.xml"/>'
            )
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(
                f"xl/worksheets/{n}.xml",
                f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData></worksheet>',
            )
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{office}"><sheets>{listed}</sheets></workbook>',
        )
        book.writestr("xl/_rels/workbook.xml.rels", links.format(linked))
        book.writestr(
            "_rels/.rels",
            links.format(
                f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
            ),
        )
    return content.getvalue()


def graphml(keys, *edges, default="undirected"):
    """On the nodes a, b and c. An edge is its two ends and then its content."""
    body = "".join(f'<edge source="{e[0]}" target="{e[1]}">{e[2:]}</edge>' for e in edges)
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{keys}<graph edgedefault="{default}"><node id="a"/><node id="b"/><node id="c"/>{body}</graph></graphml>'


def km(value, key="d"):
    return f'<data key="{key}">{value}</data>'


def yed(names, edges):
    """An edge is (source, target, label, the arrow at its source, the arrow at its target)."""
    nodes = "".join(
        f'<node id="n{n}"><data key="n"><y:ShapeNode><y:NodeLabel>{escape(name)}<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>'
        for n, name in enumerate(names)
    )
    lines = "".join(
        f'<edge source="n{a}" target="n{b}"><data key="e"><y:GenericEdge><y:Arrows source="{back}" target="{forward}"/><y:EdgeLabel>{label}</y:EdgeLabel></y:GenericEdge></data></edge>'
        for a, b, label, back, forward in edges
    )
    return f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"><key id="n" for="node" yfiles.type="nodegraphics"/><key id="e" for="edge" yfiles.type="edgegraphics"/><graph edgedefault="directed">{nodes}{lines}</graph></graphml>'


def load(**keys):
    return problems.load({"kind": "graph", **keys})


def arcs_of(**keys):
    network = load(**keys).problem(0).graph.network
    arcs, names = network.forward, network.names
    return {
        (names[a], names[b]): cost / network.unit
        for a, b, cost in zip(arcs.tails, arcs.heads, arcs.costs, strict=True)
    }


READ = {
    "an id first": (
        "g.csv",
        "Link_ID,From_Stop,To_Stop,Km\n1,Ash,Birch,2\n2,Birch,Cedar,3\n3,Cedar,Dale,4",
        "Ash Cedar",
        5,
    ),
    "an id first, numbers": (
        "g.csv",
        "Link_ID,From_Stop,To_Stop,Km\n1,4,2,1\n2,1,2,5\n3,2,3,2",
        "1 4",
        6,
    ),
    "an id and other words": ("g.csv", "Nr;von;nach;km\n1;4;2;1\n2;1;2;5\n3;2;3;2", "1 4", 6),
    "ends the other way round": ("g.csv", "km,EndNodeID,StartNodeID\n7,2,1\n3,3,2", "1 3", 10),
    "extra columns": ("g.csv", "a,b,road,time\nAsh,Birch,M1,2\nBirch,Cedar,M2,3", "Ash Cedar", 5),
    "an id is no cost": ("g.csv", "from,to,id\nA,B,7\nB,C,8", "A C", 2),
    "counts first": ("g.txt", "4 3\n1 2 5\n2 3 5\n1 4 5", "4 3", 15),
    "counts on two lines": ("g.txt", "4\n3\n1 2 5\n2 3 5\n1 4 5", "4 3", 15),
    "a chain": ("g.txt", "1 2 3\n2 3 4\n3 4 2", "1 4", 9),
    "an end marker": ("g.txt", "Ash Birch 2\nBirch Cedar 3\nEND OF INPUT", "Ash Cedar", 5),
    "nodes named like headings": ("g.csv", "start,A\nA,end\nB,A\nstart,end", "start B", 2),
    "comments": ("g.txt", "% sym\n# FromNodeId\tToNodeId\n1\t2\n2\t3", "1 3", 2),
    "a matrix": ("g.csv", MATRIX, "Ash Dale", 9),
    "a matrix with a title": (
        "g.csv",
        "Roads, in km\n\nfrom/to" + MATRIX.replace("-1", ""),
        "Ash Dale",
        9,
    ),
    "a matrix without a corner": (
        "g.txt",
        MATRIX.replace(",", "  ").replace("-1", "inf"),
        "Ash Dale",
        9,
    ),
    "a matrix spelled freely": (
        "g.csv",
        MATRIX.replace("Birch,C", "BIRCH,C").replace("-1", "−1E+00"),
        "Ash Dale",
        9,
    ),
    "a matrix with zeros": ("g.csv", MATRIX.replace("-1", "0"), "Ash Dale", 9),
    "a matrix named above": ("g.csv", "A,B,C\n0,2,0\n0,0,3\n1,0,0", "B A", 4),
    "a matrix named at the side": ("g.csv", "A,0,2,0\nB,0,0,3\nC,1,0,0", "B A", 4),
    "a matrix with its names last": ("g.csv", "C,B,A,\n,2,,A\n3,,,B\n,,1,C", "B A", 4),
    "a matrix with its names inside": ("g.csv", "A,town,B,C\n0,A,2,0\n0,B,0,3\n1,C,0,0", "B A", 4),
    "a matrix after ids": ("g.csv", ",town,A,B,C\n0,A,0,2,0\n1,B,0,0,3\n2,C,1,0,0", "B A", 4),
    "a matrix with notes": (
        "g.csv",
        "at,A,,B,C,note\nA,0,,2,0,old\nB,0,,0,3\nC,1,,0,0,new",
        "B A",
        4,
    ),
    "a matrix in two orders": ("g.csv", ",C,A,B\nA,,,2\nB,3,,\nC,,1,", "B A", 4),
    "a workbook": (
        "g.xlsx",
        workbook(S=[["from", "to", "km"], ["Ash", 7, 2], [7, "Cedar", 3]]),
        "Ash Cedar",
        5,
    ),
    "DIMACS by its marks": ("g.txt", "c roads\n" + LINE, "1 3", 9),
    "a lone attribute": (
        "g.graphml",
        graphml(KM, "ab" + km(1), "bc" + km(1), "ac" + km(50)),
        "a c",
        2,
    ),
    "GraphML by its marks": ("g.txt", graphml(KM, "ab" + km(4), "bc" + km(1)), "a c", 5),
    "a default": (
        "g.graphml",
        graphml('<key id="d" for="edge" attr.name="weight"><default>5</default></key>', "ab", "bc"),
        "a c",
        10,
    ),
    "a default for all": (
        "g.graphml",
        graphml('<key id="d" attr.name="km"><default>5</default></key>', "ab" + km(2), "bc"),
        "a c",
        7,
    ),
    "yEd": (
        "g.graphml",
        yed(
            "ABC",
            [
                (1, 0, 2, "none", "none"),
                (2, 1, 3, "standard", "none"),
                (2, 0, 1, "none", "standard"),
            ],
        ),
        "A C",
        5,
    ),
    "yEd with a label twice": (
        "g.graphml",
        yed(
            "AXXC",
            [(0, 1, 1, "none", "none"), (2, 3, 1, "none", "none"), (0, 3, 7, "none", "none")],
        ),
        "A C",
        7,
    ),
}


@pytest.mark.parametrize("case", READ)
def test_a_file_is_read_as_it_was_meant(write, case):
    name, content, ends, cost = READ[case]
    start, goal = ends.split()
    assert solve("graph", "ucs", file=write(name, content), start=start, goal=goal).cost == cost


# For each reading that the error offers, the cost that it gives.
ASKED = {
    "counts or an edge": ("4 3\n1 2\n2 3\n1 4", "4 3", {"header=true": 3, "header=false": 1}),
    "a header or an edge": ("von,nach\nA,B\nB,C", "A C", {"header=true": 2, "header=false": 2}),
    "an edge like a header": (
        "u,v,1\nv,w,1\nu,x,5\nx,w,5\nv,x,9",
        "v x",
        {"header=true": 6, "header=false": 6},
    ),
    "a first edge without a cost": ("A,B,km\nA,C,1\nC,B,1", "A B", {"header=true": 2}),
    "four columns": ("0 0 1 2.5\n1 1 2 1.5", "0 2", {"columns=2,3,4": 4}),
    "an id or a cost": ("1 5 6\n2 6 7\n3 7 1", "5 1", {"columns=2,3": 3, "columns=1,2,3": 6}),
    "unknown headings": (
        "Kante,von,nach,time\n1,4,2,1\n2,1,2,5",
        "1 4",
        {"columns=2,3,4": 6, "columns=1,2,4": 1},
    ),
    "two costs": (
        "from,to,km,toll\nA,B,2,7",
        "A B",
        {"weight=km": 2, "weight=toll": 7, "weight=none": 1},
    ),
    "letter case": (
        ROADS.replace("\nBirch", "\nBIRCH"),
        "Ash Cedar",
        {"similar_names=same": 5, "similar_names=distinct": 9},
    ),
    "character width": (
        ROADS.replace("\nBirch", "\nＢｉｒｃｈ"),
        "Ash Cedar",
        {"similar_names=same": 5, "similar_names=distinct": 9},
    ),
    "ids as floats": ("from,to,km\n1,2.0,2\n2,3,3\n1,3,9", "1 3", {"similar_names=same": 5}),
    "a matrix without names": (
        "0 1 0\n1 0 2\n0 2 0",
        "1 2",
        {"first_node=0": 2, "first_node=1": 1, "columns=1,2,3": 0},
    ),
    "half a matrix": (
        ",A,B,C\nA,0\nB,2,0\nC,9,3,0",
        "A C",
        {"directed=false": 5, "directed=true": None},
    ),
    "zeros beside gaps": (
        ",A,B,C\nA,0,0,5\nB,-,0,1\nC,5,-,0",
        "A C",
        {"no_edge=0": 5, "no_edge=inf": 1},
    ),
    "a number for infinity": (
        ",A,B\nA,0,999\nB,1,0",
        "A B",
        {"no_edge=999": None, "no_edge=inf": 999},
    ),
}


@pytest.mark.parametrize("case", ASKED)
def test_two_readings_are_shown_with_the_key_that_chooses(write, case):
    text, ends, readings = ASKED[case]
    keys = dict(zip(("start", "goal"), ends.split(), strict=True), file=write("g.txt", text))
    with pytest.raises(InputError) as asked:
        solve("graph", "ucs", **keys)
    for choice, cost in readings.items():
        assert re.search(rf"problem\.{choice}(?![\w.]|,\d)", str(asked.value))
        assert solve("graph", "ucs", **keys, **dict([choice.split("=")])).cost == cost


REFUSED = {
    "similar names": (
        "g.csv",
        ROADS.replace("\nBirch", "\nBIRCH"),
        {},
        "'Birch' on line 2 and 'BIRCH' on line 3",
    ),
    "wrong counts": ("g.txt", "4 9\n1 2 5\n2 3 5", {}, "line 1.*9 edges, but 2 follow"),
    "a total": ("g.csv", ROADS + "Total,,14", {}, "line 5.*total"),
    "units": ("g.csv", "from,to,km\nA,B,5 km", {}, "line 2: '5 km' is not a number"),
    "no costs filled in": ("g.csv", "from,to,km\nA,B,", {}, "line 2.*km is empty"),
    "an open quote": (
        "g.csv",
        'from,to,km,note\nA,B,1,"old\nB,C,1,new\n',
        {},
        "line 2.*never closed",
    ),
    "a cost left out": ("g.csv", ROADS, {"columns": "from,to"}, "problem.weight=km"),
    "two costs given": (
        "g.csv",
        "a,b,c,d\nA,B,1,2",
        {"columns": "a,b,c", "weight": "d"},
        "different costs",
    ),
    "a column twice": ("g.csv", ROADS, {"columns": [1, 1]}, "different columns"),
    "a misspelled row": (
        "g.csv",
        MATRIX.replace("\nBirch", "\nBrich"),
        {},
        "line 3.*row for 'Brich'",
    ),
    "a total with ids": (
        "g.csv",
        "id,from,to,km\n1,1,2,4\n2,2,3,5\nTotal,3,5,9",
        {},
        "line 4.*total",
    ),
    "a matrix with short rows": (
        "g.csv",
        "0,,\n,0,3\n,4,0",
        {"first_node": 0},
        "line 1.*has 3 rows",
    ),
    "a broken cell": (
        "g.csv",
        "at" + MATRIX.replace("0,2,", "0,#N/A,"),
        {},
        "line 2: '#N/A' is not",
    ),
    "a matrix's header alone": ("g.csv", "at,A,B,C,D", {}, "no rows below its header"),
    "a matrix's names left out": ("g.csv", "at,A,B,C\n,0,1,2\n,1,0,3\n,2,3,0", {}, "at is empty"),
    "a missing row": ("g.csv", MATRIX.partition("\nDale")[0], {}, "column for 'Dale', but no row"),
    "a negative cost": ("g.csv", MATRIX.replace("20", "-2"), {}, "line 2.*not -2"),
    "a key for matrices": ("g.csv", ROADS, {"no_edge": 0}, "no_edge does not apply.*edge list"),
    "a key for edge lists": ("g.gr", LINE, {"columns": "1,2"}, "columns does not apply.*DIMACS"),
    "a key for workbooks": ("g.csv", ROADS, {"sheet": "S"}, "sheet does not apply"),
    "an image": ("g.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", {}, "is an image, not text$"),
    "other bytes": ("g.bin", bytes(range(256)), {}, "is a binary file, not text$"),
    "no workbook": ("g.xlsx", ROADS, {}, "cannot be read as a workbook"),
    "JSON": ("g.json", '{"A": {"B": 1}}', {}, "is JSON"),
    "DOT": ("g.dot", "digraph G {\na -> b\n}", {}, "DOT"),
    "a flow problem": ("g.txt", LINE.replace("sp", "max"), {}, "p sp NODES ARCS"),
    "an edge without the cost": (
        "g.graphml",
        graphml(KM, "ab" + km(1), "bc"),
        {},
        "'b' to 'c' has no km",
    ),
    "two attributes": (
        "g.graphml",
        graphml(KM + '<key id="t" attr.name="toll"/>', "ab" + km(1) + km(2, "t")),
        {},
        "km, toll.*problem.weight",
    ),
    "an edge to nowhere": ("g.graphml", graphml("", "aB"), {}, "'B', which is no node"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_true_cause(write, case):
    name, content, keys, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        load(file=write(name, content), **keys)


def test_each_file_has_a_line_on_how_it_was_read(write):
    found = load(
        file=write("g.csv", "Roads\nLink_ID,From_Stop,To_Stop,Km,Note\n1,A,B,2,x\n2,B,C,3,y"),
        coordinates=write("c.csv", "name,lat,lon\nA,0,0\nB,0,1\nC,1,1\nD,2,2"),
        estimates=write("h.csv", "node,source,guess\nA,book,4"),
        queries=write("q.csv", "1,A,C\n2,C,B"),
    )
    assert found.items == [(0, 2), (2, 1)]
    assert list(found.readings) == [
        "g.csv: From_Stop → To_Stop, cost Km, both ways; 3 nodes, 2 edges; not used: Link_ID, Note, line 1",
        "c.csv: name at lon, lat; 3 nodes; not used: 1 place outside the graph",
        "h.csv: node, estimate guess; 1 node, and 0 for 2 more; not used: source",
        "q.csv: column 2 → column 3; 2 queries; not used: column 1",
    ]


def test_dimacs_queries(write):
    keys = {"file": write("line.gr", LINE)}
    assert (
        solve("graph", queries=write("q.p2p", "c pairs\np aux sp p2p 1\nq 1 3\n"), **keys).cost == 9
    )


@pytest.mark.parametrize(
    ("key", "name", "text", "message"),
    [
        ("queries", "t.p2p", "p aux sp p2p 2\nq 1 3", "says 2"),
        ("queries", "t.p2p", "p aux sp p2p 1\nq 1 4", "line 2.*'4'"),
        ("queries", "t.ss", "p aux sp ss 1\ns 1", "q START GOAL"),
        ("queries", "t.csv", "1,2,3\n2,1,3", "could each be a start or a goal"),
        ("estimates", "t.csv", "node,h1,h2\n1,2,3", "numbers in h1, h2"),
        ("estimates", "t.csv", "1,x\n2,3\n3,0", "'1' has no number"),
        ("estimates", "t.csv", "id,node,h\n1,2,5\n2,1,7", "could each name the nodes"),
        ("coordinates", "t.csv", "node,a,b,c\n1,0,0,0", "numbers in a, b, c"),
        ("coordinates", "t.co", "v 1 0 0\nv 2 0 0\nv 3 0 0\nv 1 5 5", "line 1 too"),
    ],
)
def test_unclear_tables_beside_a_graph(write, key, name, text, message):
    with pytest.raises(InputError, match=message):
        load(file=write("line.gr", LINE), **{key: write(name, text)})


def test_the_sheets_of_a_workbook(write):
    old, new = ([["from", "to", "km"], ["A", "B", cost]] for cost in (5, 2))
    book = write("g.xlsx", workbook(Old=old, New=new, Guesses=[["node", "h"], ["A", 1.5]]))
    keys = {"file": book, "estimates": book, "start": "A", "goal": "B"}
    with pytest.raises(InputError, match="sheets Old, New. Choose one with problem.sheet"):
        load(**keys)
    assert load(sheet="New", **keys).readings[0].endswith("not used: sheet Old, sheet Guesses")
    result = solve("graph", sheet="New", **keys)
    assert (result.cost, result.h_start) == (2, 1.5)


def test_and_or_tables(write):
    keys = {
        "kind": "andor",
        "file": write("g.csv", "id,goal,parts,cost\n1,tea,Water,1\n2,water,kettle,2"),
    }
    with pytest.raises(InputError, match="'Water' on line 2 and 'water' on line 3"):
        problems.load(keys)
    assert problems.load(keys | {"similar_names": "same"}).readings == [
        "g.csv: goal → parts, cost cost; 3 problems, 2 connectors; not used: id"
    ]
    assert solve("andor", file="g.csv", similar_names="same").cost == 3
    with pytest.raises(InputError, match="problem.columns=2,3,4"):
        solve("andor", file=write("n.csv", "1,tea,a+b,4\n2,a,c,2"))
    assert solve("andor", file="n.csv", columns="2,3,4").cost == 6


@pytest.mark.parametrize("columns", ["2,3,4", "[2,3,4]", "b,c,d", "[b,c,d]"])
def test_columns_are_one_value_and_no_sweep(write, solve_json, columns):
    write("g.txt", "a b c d\n0 0 1 2.5\n1 1 2 1.5")
    keys = ["problem.file=g.txt", "problem.start=0", "problem.goal=2"]
    assert solve_json("problem=graph", f"problem.columns={columns}", *keys)["cost"] == 4
    write("e.yaml", f"problem: graph\nproblem.columns: {columns}")
    assert solve_json("experiment=e.yaml", *keys)["cost"] == 4


@pytest.mark.parametrize("kind", [networkx.Graph, networkx.DiGraph, networkx.MultiGraph])
def test_weights_follow_networkx(kind):
    graph, rng = kind(networkx.gnm_random_graph(12, 50, 1, directed=True)), random.Random(1)
    for _, _, data in graph.edges(data=True):
        data.update(km=rng.randint(1, 20), id=rng.random(), open=True, road="M1")

    def uphill(u, v, data):
        return None if (u + v) % 5 == 0 else (data.get("km") or data[0]["km"]) + 9 * (v > u)

    for keys, weight in (({}, "km"), ({"weight": None}, None), ({"weight": uphill}, uphill)):
        true = networkx.single_source_dijkstra_path_length(graph, 11, weight=weight)
        assert {n: solve(graph, "ucs", start=11, goal=n, **keys).cost for n in true} == true


def test_no_cost_becomes_1_unnoticed():
    graph, ends = networkx.path_graph(3), {"start": 0, "goal": 2}
    graph.edges[0, 1]["km"] = 4
    with pytest.raises(InputError, match="from 1 to 2 has no km"):
        solve(graph, **ends)
    graph.edges[0, 1]["weight"] = 7
    with pytest.warns(UserWarning, match="cost 1"):
        assert solve(graph, **ends).cost == 8


def test_a_dict_of_dicts():
    roads, ends = {"S": {"A": 1, "G": 9}, "A": {"G": 2}, "G": {}}, {"start": "S", "goal": "G"}
    result = solve(roads, estimates={"S": 3, "A": 2}, **ends)
    assert (result.solution, result.cost, result.h_start, result.bound) == (
        ["S", "A", "G"],
        3,
        3,
        1,
    )
    assert solve(roads, start="G", goal="S").status == "unsolvable"
    assert solve(roads, start="G", goal="S", directed=False).cost == 3
    for graph, keys, message in (
        ({"S": {"G": 1}}, {}, "directed=True.*directed=False"),
        ({"S": ["G"]}, {}, "must be a dict of costs"),
        ({"S": {"G": None}, "G": {}}, {}, "'S' to 'G' has no weight"),
        (roads, {"estimates": {"s": 1}}, "Did you mean 'S'"),
        (roads, {"estimates": {"S": "far"}}, "not a number"),
    ):
        with pytest.raises(InputError, match=message):
            solve(graph, **ends, **keys)


def as_text(rows, rng):
    mark = rng.choice(",;\t|")
    cells = (
        [f'"{c}"' if isinstance(c, str) and mark in c else str(c) for c in row] for row in rows
    )
    return "".join(mark.join(row) + "\n" for row in cells)


def in_every_format(names, edges, directed, rng):
    """Yields a file's name, its content, its keys, and the names that it gives to the nodes."""
    numbers = [str(n + 1) for n in range(len(names))]
    arcs = edges if directed else edges | {(b, a): cost for (a, b), cost in edges.items()}
    listed = [[names[a], names[b], cost] for (a, b), cost in edges.items()]
    gap = rng.choice(["", "-", -1, "inf", 0])
    square = [
        [arcs.get((a, b), 0 if a == b else gap) for b in range(len(names))]
        for a in range(len(names))
    ]
    named = [["", *names], *([name, *row] for name, row in zip(names, square, strict=True))]
    with_ids = [
        ["Edge ID", "km", "To_Stop", "From_Stop"],
        *([n, c, b, a] for n, (a, b, c) in enumerate(listed)),
    ]
    way = {"directed": directed}
    for rows in ([["from", "to", "km"], *listed], with_ids, named):
        yield "g.csv", as_text(rows, rng), way, names
        yield "g.xlsx", workbook(Sheet=rows), way, names
    yield "g.csv", as_text(listed, rng), way | {"header": False, "columns": "1,2,3"}, names
    lines = [f"{a + 1} {b + 1} {cost}\n" for (a, b), cost in edges.items()]
    yield (
        "g.txt",
        f"{len(names)} {len(edges)}\n{''.join(lines)}",
        way | {"columns": "1,2,3"},
        numbers,
    )
    square = [[cell if cell != "" else "-" for cell in row] for row in square]
    yield "g.txt", as_text(square, rng), way | {"first_node": 1}, numbers
    dimacs = f"p sp {len(names)} {len(edges)}\n" + "".join(f"a {line}" for line in lines)
    yield "g.gr.gz", gzip.compress(dimacs.encode()), way, numbers
    graph = networkx.DiGraph() if directed else networkx.Graph()
    graph.add_weighted_edges_from(listed, "km")
    yield "g.graphml", "\n".join(networkx.generate_graphml(graph)), {}, names
    arrow = "standard" if directed else "none"
    yield (
        "g.graphml",
        yed(names, [(a, b, c, "none", arrow) for (a, b), c in edges.items()]),
        {},
        names,
    )


@pytest.mark.parametrize("seed", range(60))
def test_a_random_graph_comes_back_from_every_format(write, seed):
    rng, directed = random.Random(seed), bool(seed % 2)
    pool = [
        "Zürich",
        "北京",
        "St. Paul",
        "a,b",
        "NO",
        "010",
        "7",
        "2",
        "3",
        "King's",
        "<x>",
        "#1",
        "u",
        "v",
    ]
    names = rng.sample(pool, rng.randint(2, 9))
    pairs = [
        (a, b)
        for a in range(len(names))
        for b in range(len(names))
        if a < b or (directed and a > b)
    ]
    edges = {
        pair: rng.choice([1, 2, 3, 0.25, 12.5])
        for pair in rng.sample(pairs, rng.randint(1, len(pairs)))
    }
    arcs = edges if directed else edges | {(b, a): cost for (a, b), cost in edges.items()}
    for name, content, keys, shown in in_every_format(names, edges, directed, rng):
        expected = {(shown[a], shown[b]): cost for (a, b), cost in arcs.items()}
        assert arcs_of(file=write(name, content), **keys) == expected, content
