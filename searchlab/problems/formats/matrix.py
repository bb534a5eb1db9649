"""Adjacency matrices: the cell in row A and column B is the cost from A to B."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from searchlab.errors import InputError
from searchlab.problems.formats import ends, tables
from searchlab.problems.formats.edges import (
    COST_RULE,
    Choices,
    Edges,
    invalid_cost,
    summary,
)
from searchlab.problems.formats.names import folded
from searchlab.problems.formats.rows import TOP_ROWS, Rows, heading, reading
from searchlab.problems.formats.tables import Table, value_of
from searchlab.wording import listed

_NO_EDGE = ("", "-", "–", "—", "x", "∞", "na", "n/a", "nan", "none", "null")
_HUGE = {2**31 - 1, *(10**n - 1 for n in range(3, 16))}  # as programs often write infinity


class Matrix(NamedTuple):
    """The cells, and the nodes of the rows and the columns, where the file names them."""

    table: Table
    row_names: list[str] | None
    column_names: list[str] | None


def find(rows: Rows, choices: Choices) -> Matrix | None:
    """The matrix, known by the same names along two sides or by a diagonal without costs."""
    block = rows.cells[rows.first :]
    if choices.first_node is not None and _is_square(block, 0):
        return _unnamed(rows)
    for top in range(min(len(rows.cells) - 1, TOP_ROWS)):
        if found := _may_head_a_matrix(rows, top) and _named_twice(_names_first(rows, top), top):
            return found
    if len(block) < 2:
        return None
    size, first = len(block), block[0]
    if choices.header is not False and len(first) == size - 1 and _is_square(block[1:], 0):
        if not any(map(tables.is_number, first)):
            is_edge_list = sum(heading(cell) in ends.headings() for cell in first[:3]) > 1
            return None if is_edge_list else Matrix(_cells(rows, rows.first, 1, 0), None, first)
        counts = any(first == list(map(str, range(n, n + len(first)))) for n in (0, 1))
        if counts and len(first) > 3:
            return Matrix(_cells(rows, rows.first, 1, 0), None, first)
    if _is_square(block, 1) and not any(tables.is_number(row[0]) for row in block):
        return Matrix(_cells(rows, rows.first, 0, 1), [row[0] for row in block], None)
    if choices.first_node is not None:
        return _unnamed(rows)
    if _is_square(block, 0):
        edges = f"{size} edges (problem.columns={'1,2,3'[: 2 * size - 1]})"
        raise InputError(
            f"{rows.path} could be an adjacency matrix with the nodes 0 to {size - 1} "
            f"(problem.first_node=0) or 1 to {size} (problem.first_node=1)"
            + (f", or a list of {edges}" if size < 5 else "")
        )
    return None


def read(matrix: Matrix, choices: Choices) -> Edges:
    """A symmetric matrix goes both ways, and any other from row to column."""
    table, path = matrix.table, matrix.table.path
    is_named = matrix.row_names or matrix.column_names
    keys = ("directed", "no_edge", "sheet", *(() if is_named else ("first_node",)))
    choices.allow_only(path, f"an adjacency matrix{' with names' if is_named else ''}", *keys)
    names = _put_in_order(matrix, choices.first_node or 0)
    missing = _missing(table, choices.no_edge)
    tails, heads, cells = [], [], Table(path, None, [], [])
    for tail, row in enumerate(table.rows):
        for head, cell in enumerate(row):
            if cell not in missing and not (tail == head and _is_zero(cell)):
                tails.append(tail)
                heads.append(head)
                cells.rows.append([cell])
                cells.line_numbers.append(table.line_numbers[tail])
    costs = cells.numbers(0)
    if (bad := invalid_cost(costs)) is not None:
        raise cells.error(bad, f"{COST_RULE}, not {costs[bad]:g}")

    arcs = dict(zip(zip(tails, heads, strict=True), costs, strict=True))
    is_symmetric = all(arcs.get((head, tail)) == cost for (tail, head), cost in arcs.items())
    if choices.directed is None and not is_symmetric and _is_triangle(table):
        raise InputError(
            f"{path} fills only half of the matrix. Its edges could go both ways "
            "(problem.directed=false) or from row to column (problem.directed=true)"
        )
    both_ways = is_symmetric or choices.directed is False
    count = len({frozenset(arc) for arc in arcs}) if both_ways else len(arcs)
    text = "a matrix from row to column, "
    if missing:
        text += f"no edge at {listed(cell or 'an empty cell' for cell in sorted(missing))}, "
    text = reading(path, text + summary(len(names), count, both_ways), table.unused)
    return Edges(
        names, np.array(tails), np.array(heads), costs, both_ways and not is_symmetric, text
    )


def _unnamed(rows: Rows) -> Matrix:
    """A lone 0 above the first full row is a row of the matrix too, and no title."""
    top = next((n for n in range(rows.first) if _is_zero(rows.cells[n][-1])), rows.first)
    return Matrix(_cells(rows, top, 0, 0), None, None)


def _named_twice(rows: Rows, top: int) -> Matrix | None:
    """The matrix under this row, if most of its cells also begin the rows below."""
    first, *below = rows.cells[top:]
    starts = {folded(row[0]) for row in below}
    has_corner = max(map(len, below)) <= len(first) and folded(first[0]) not in starts
    names = first[1:] if has_corner else first
    if 2 * sum(folded(name) in starts for name in names) <= len(names):
        return None
    if first[0]:  # then it could be an edge, as in `A,B,3` above `B,C,4`
        is_plain = not any(map(tables.is_number, names)) and not _holds_costs(names)
        is_wide = max(map(len, below)) == len(names) + 1 or has_corner
        cells = [cell for row in below[:TOP_ROWS] for cell in row[1:]]
        if not is_wide or 4 * sum(_holds_costs([cell]) for cell in cells) < 3 * len(cells):
            return None
        is_square = top <= rows.first and _is_square(below, 1)
        if not (is_plain and len(names) > 1) and not (is_square and not _is_zero(first[0])):
            return None
    return Matrix(_cells(rows, top, 1, 1), [row[0] for row in below], names)


def _names_first(rows: Rows, top: int) -> Rows:
    """With the column first that repeats the names above, and without columns of ids or notes."""
    table = rows.cells[top:]
    columns = list(itertools.zip_longest(*table, fillvalue=""))
    above = set(map(folded, table[0])) - {""}
    named = [above.intersection(map(folded, column[1:TOP_ROWS])) for column in columns]
    side = max(range(len(columns)), key=lambda n: len(named[n]))
    nodes = set(map(folded, columns[side][1:]))
    corner = columns[side][0]
    if folded(corner) in nodes or tables.is_number(corner):  # it is none, or the row is an edge
        return rows
    order, unused = [side], []
    for n, (name, *cells) in enumerate(columns):
        is_aside = tables.is_id(name) if n < side else not any(map(tables.is_number, cells))
        if n != side and is_aside and folded(name) not in nodes and n < len(table[0]):
            unused.append(name or f"column {n + 1}")
        elif n != side:
            order.append(n)
    if order == list(range(len(columns))):
        return rows
    moved = [list(row) for row in zip(*(columns[n] for n in order), strict=True)]
    return Rows(rows.path, rows.cells[:top] + moved, rows.line_numbers, unused + rows.unused)


def _may_head_a_matrix(rows: Rows, top: int) -> bool:
    width = len(rows.cells[top])
    return width > 1 and len(rows.cells) - top <= 2 * width + 1


def _is_zero(cell: str) -> bool:
    return value_of(cell) == 0


def _is_no_edge(cell: str) -> bool:
    return cell.lower() in _NO_EDGE or value_of(cell) in (-1, math.inf)


def _holds_costs(cells: list[str]) -> bool:
    return all(tables.is_number(cell) or _is_no_edge(cell) for cell in cells)


def _is_square(block: list[list[str]], left: int) -> bool:
    """Whether it is square from column `left` on, with numbers only and none on the diagonal."""
    size = len(block)
    if size < 2 or len(block[0]) - left < size - 1 or max(map(len, block)) - left != size:
        return False
    diagonal = ("".join(row[left + n : left + n + 1]) for n, row in enumerate(block))
    is_free = all(_is_zero(cell) or _is_no_edge(cell) for cell in diagonal)
    return is_free and _holds_costs(block[0][left:]) and _holds_costs(block[1][left:])


def _cells(rows: Rows, top: int, names_above: int, names_left: int) -> Table:
    begin = top + names_above
    cells = [row[names_left:] for row in rows.cells[begin:]]
    return Table(rows.path, None, cells, rows.line_numbers[begin:], rows.unused_above(top))


def _put_in_order(matrix: Matrix, first_node: int) -> list[str]:
    """The names. It makes the table square, with its columns in the order of its rows."""
    table, size = matrix.table, len(matrix.table.rows)
    names = matrix.row_names or matrix.column_names or [str(first_node + n) for n in range(size)]
    spelled = {folded(name): name for name in names} | {name: name for name in names}
    above = [spelled.get(c) or spelled.get(folded(c), c) for c in matrix.column_names or names]
    columns = {name: n for n, name in enumerate(above)}
    table.refuse_repeats(names if matrix.row_names else [], "the node")
    for n, name in enumerate(names):
        if name not in columns or not name:
            raise table.error(n, f"the matrix has a row for {name!r}, but no column")
    if len(columns) < len(matrix.column_names or ()):
        raise InputError(f"{table.path}: two columns of the matrix have the same name")
    for name in sorted(columns.keys() - set(names)):
        raise InputError(f"{table.path}: the matrix has a column for {name!r}, but no row")
    order = [columns[name] for name in names]
    for n, row in enumerate(table.rows):
        if len(row) > size or (len(row) < size and not matrix.column_names):
            raise table.error(
                n, f"the matrix has {size} rows, but this row ends at cell {len(row)}"
            )
        row += [""] * (size - len(row))
        row[:] = [row[column] for column in order]
    return names


def _missing(table: Table, no_edge: str | None) -> set[str]:
    """The cells that mean that there is no edge."""
    used = {cell for n, row in enumerate(table.rows) for cell in (*row[:n], *row[n + 1 :])}
    marks = set(filter(_is_no_edge, used))
    zeros, huge = set(filter(_is_zero, used)), {cell for cell in used if value_of(cell) in _HUGE}
    diagonal = {row[n] for n, row in enumerate(table.rows) if _is_no_edge(row[n])}
    if no_edge is not None:
        chosen = {cell for cell in used if cell == no_edge or value_of(cell) == value_of(no_edge)}
        return marks | diagonal | chosen
    if doubtful := (zeros if marks else set() if zeros else huge):
        cell = min(doubtful)
        raise InputError(
            f"{table.path}: {cell} could mean that there is no edge (problem.no_edge={cell}) "
            f"or be a cost (problem.no_edge=inf)"
        )
    return marks | diagonal | zeros


def _is_triangle(table: Table) -> bool:
    rows = list(enumerate(table.rows))
    return not any(any(row[:n]) for n, row in rows) or not any(any(r[n + 1 :]) for n, r in rows)
