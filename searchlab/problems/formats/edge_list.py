"""Edge lists: a table with a row for each edge."""

import math
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.errors import InputError
from searchlab.problems.formats import ends, names, tables
from searchlab.problems.formats.edges import (
    COST_RULE,
    NO_WEIGHT,
    WEIGHTS,
    Choices,
    Edges,
    invalid_cost,
    summary,
)
from searchlab.problems.formats.files import at
from searchlab.problems.formats.rows import Rows, heading
from searchlab.problems.formats.tables import Table

_TOTALS = ("total", "totals", "grandtotal", "sum")
_KEYS = ("directed", "weight", "columns", "header", "similar_names", "sheet")


def headings(choices: Choices) -> set[str]:
    """The headings by which the header of an edge list is recognised."""
    given = tables.given_headings([*(choices.columns or ()), choices.weight or "weight"])
    return {*ends.headings(), *WEIGHTS, *given}


def read(rows: Rows, choices: Choices) -> Edges:
    """Nodes are numbered in the order of the tails, then of the heads."""
    choices.allow_only(rows.path, "an edge list", *_KEYS)
    header_row = tables.find_header(rows, headings(choices), number_column=2)
    if header_row is None and choices.header is None and _begins_with_counts(rows):
        table = tables.table_of(rows, None, rows.first + 1)
    else:
        table = tables.table_as_told(rows, header_row, choices.header)
    tail, head, cost = _columns(table, choices)
    costs = np.ones(len(table.rows)) if cost is None else np.array(table.numbers(cost))
    if (bad := invalid_cost(costs)) is not None:
        raise table.error(bad, f"{COST_RULE}, not {costs[bad]:g}")

    if heading(table.rows[-1][0]) in _TOTALS and math.isclose(costs[-1], costs[:-1].sum()):
        raise table.error(-1, "this is a total and not an edge; remove it")

    tails, heads = table.texts(tail), table.texts(head)
    named = tails + heads
    if choices.header is None:
        _check_first_row(table, rows, (tail, head), cost, named)
    nodes, numbers = _numbered(named)
    if same := names.merged(table, nodes, zip(tails, heads, strict=True), choices.similar_names):
        nodes, numbers = _numbered([same.get(name, name) for name in named])
    sources, targets = numbers.reshape(2, -1)

    both_ways = not choices.directed
    priced = "every edge costs 1" if cost is None else f"cost {table.label(cost)}"
    text = f"{table.label(tail)} → {table.label(head)}, {priced}, "
    text += summary(len(nodes), len(costs), both_ways)
    return Edges(nodes, sources, targets, costs, both_ways, table.reading(text, (tail, head, cost)))


def _numbered(named: list[str]) -> tuple[list[str], Array]:
    """The distinct names, and the index of each of `named` among them."""
    index: dict[str, int] = {}
    numbers = np.array([index.setdefault(name, len(index)) for name in named])
    return list(index), numbers


def _begins_with_counts(rows: Rows) -> bool:
    """Whether the first row is `NODES EDGES`, or Matrix Market's `NODES NODES EDGES`."""
    top = rows.cells[rows.first : rows.first + 2]
    if len(top) < 2 or not all(cell.isdecimal() and len(cell) < 12 for cell in top[0]):
        return False
    nodes, *others = map(int, top[0])
    below, line = rows.cells[rows.first + 1 :], rows.line_numbers[rows.first]
    edges = others[-1] if others[0] == nodes else others[0]
    if len(top[0]) != len(top[1]):
        if edges != len(below) and len(top[0]) < len(top[1]):
            raise at(
                rows.path,
                line,
                f"this is no edge, for it has too few cells. As counts it says {edges:,} edges, "
                f"but {len(below):,} follow. To pass over it, set problem.header=true",
            )
        return edges == len(below)
    if edges == len(below) and nodes >= len({name for row in below for name in row[:2]}):
        _ask_about_header(rows, line, top[0], f"the counts of {nodes} nodes and {edges} edges")
    return False


def _check_first_row(
    table: Table, rows: Rows, pair: tuple[int, int], cost: int | None, nodes: list[str]
) -> None:
    """Asks about a header that names a node, and about a first edge that joins no other."""
    if table.header is None:
        row = table.rows[0]
        could_be_header = row == ["0", "1", "2"] or not any(map(tables.is_number, row))
        is_apart = could_be_header and all(nodes.count(row[n]) == 1 for n in pair)
        if is_apart and len(set(nodes)) < len(nodes):
            _ask_about_header(rows, table.line_numbers[0], row, "a header")
        return
    heads_costs = cost is not None and not tables.is_number(table.header[cost])
    if heads_costs and ends.by_heading(table):
        return
    if table.header in table.rows:
        raise table.error(table.rows.index(table.header), "this repeats the header")
    if any(table.header[n] in nodes for n in pair):
        line = rows.line_numbers[rows.cells.index(table.header)]
        _ask_about_header(rows, line, table.header, "a header")


def _ask_about_header(rows: Rows, line: int, row: list[str], otherwise: str) -> NoReturn:
    raise at(
        rows.path,
        line,
        f"{' '.join(row)!r} could be {otherwise} (problem.header=true) "
        "or an edge (problem.header=false)",
    )


def _columns(table: Table, choices: Choices) -> tuple[int, int, int | None]:
    """The columns of the tails, the heads and the costs."""
    cost = None
    if choices.weight not in (None, NO_WEIGHT):
        cost = table.named("problem.weight", str(choices.weight))
    if choices.columns:
        tail, head, *third = table.chosen(choices.columns, "from, to, cost")
        if third and choices.weight is not None and third != [cost]:
            raise InputError("problem.columns and problem.weight name different costs")
        cost = third[0] if third else cost
    else:
        if choices.weight is None:
            cost = table.column(WEIGHTS, "of costs; set problem.weight")
        tail, head = ends.by_heading(table) or _unnamed_ends(table, cost)
    if cost in (tail, head):
        raise InputError(f"{table.path}: {table.label(cost)} cannot hold both nodes and costs")
    if cost is None and choices.weight is None:
        cost = _unnamed_cost(table, (tail, head), may_choose=not choices.columns)
    return tail, head, cost


def _unnamed_ends(table: Table, cost: int | None) -> tuple[int, int]:
    """The first two columns that are neither ids nor costs, unless others could be the ends."""
    left = table.others([cost, *table.headed(WEIGHTS)])
    if len(left) < 2:
        left = [n for n in range(table.width) if n != cost]
    if len(left) < 2:
        raise InputError(f"{table.path} needs columns for the two ends of an edge")
    if not ends.contradict(table, left[0], left[1]):
        if len(left) == 2 or _only_first_two_share_names(table, left):
            return left[0], left[1]
        if len(left) == 3 and cost is None and not _may_begin_with_ids(table, left):
            return left[0], left[1]
    if len(left) == 2:
        raise InputError(
            f"{table.path}: {table.labels(left)} are not headed as the two ends of an edge. "
            "If a column is not missing, name the ends in problem.columns"
        )
    if not any(row[left[0]] for row in table.rows):
        raise InputError(f"{table.path}: {table.label(left[0])} is empty in every row")
    if table.header is None and len(table.rows) == 1 and not table.numeric(left):
        raise InputError(f"{table.path} has no rows below its header")
    last = [] if cost is None else [cost]
    readings = [left[:2] + (last or table.numeric(left[2:3]))]
    readings.append(left[1:3] + (last or left[3:4]))
    shown = " or ".join(
        f"{table.label(a)} → {table.label(b)}"
        + "".join(f" at the cost in {table.label(n)}" for n in rest)
        + f" (problem.columns={','.join(str(n + 1) for n in (a, b, *rest))})"
        for a, b, *rest in readings
    )
    if table.header is None and table.width == len(table.rows):
        shown += ". If it is an adjacency matrix, set problem.first_node to 0 or 1"
    raise InputError(f"{table.path}: the edges could be {shown}")


def _only_first_two_share_names(table: Table, columns: Sequence[int]) -> bool:
    """Numbers are no evidence, since ids and costs have them in common with nodes by chance."""
    top = table.rows[:1000]
    first, second, *others = (
        {row[n] for row in top if row[n] and not tables.looks_numeric(row[n])} for n in columns
    )
    return bool(first & second) and all((first | second).isdisjoint(cells) for cells in others)


def _may_begin_with_ids(table: Table, columns: Sequence[int]) -> bool:
    """Whether three columns could be `id, from, to` as well as `from, to, cost`."""
    if not table.numeric(columns[2:]):
        return bool(table.numeric(columns[:1]))
    if not _counts_rows(table, columns[0]):
        return False
    first, second, third = ([row[n] for row in table.rows] for n in columns)
    is_chain = first[1:] == second[:-1]
    return not is_chain and not set(second).isdisjoint(third)


def _counts_rows(table: Table, column: int) -> bool:
    start = 0 if table.rows[0][column] == "0" else 1
    counts = all(row[column] == str(n) for n, row in enumerate(table.rows, start))
    return counts and len(table.rows) > 1


def _unnamed_cost(table: Table, pair: tuple[int, int], may_choose: bool) -> int | None:
    """The only other column of numbers, if there is one."""
    others = table.others(pair)
    numeric = table.numeric(others)
    if not numeric and may_choose:
        # Without a header or any cell to say what a column is, it must not pass for a note.
        numeric = [n for n in others if not (table.header and any(row[n] for row in table.rows))]
    if numeric[:1] == [0] and _counts_rows(table, 0):
        if numeric[1:] or not may_choose:
            del numeric[0]
        else:
            may_choose = False
    if len(numeric) > 1 or (numeric and not may_choose):
        keys = [table.header[n] if table.header else n + 1 for n in numeric[:6]]
        raise InputError(
            f"{table.path}: the costs could be in {table.labels(numeric)}. Set "
            + " or ".join(f"problem.weight={key}" for key in keys)
            + f", or problem.weight={NO_WEIGHT} if every edge costs 1"
        )
    return numeric[0] if numeric else None
