"""An audit in words, for the terminal and for `print`."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import groupby, zip_longest

from searchlab.rows.measures import solution_text
from searchlab.teaching.audit.blocks import Block, Paragraph, Table
from searchlab.teaching.audit.result import (
    PROPERTIES,
    Audit,
    Comparison,
    Counterexample,
    Finding,
    Place,
)
from searchlab.wording import counted, listed, visible

_MOST_NAMED, _PATH_WIDTH, _CELL_WIDTH, _STATE_WIDTH = 8, 200, 300, 1000
_HEADER = ("heuristic", "admissible", "consistent", "0 at goals", "mean h/h*", "max h/h*", "h = h*")
_FAULTS = {
    "admissible": "is not admissible: it overestimates at {} of {} states",
    "consistent": "is not consistent: it falls by more than the cost along {} of {} arcs",
    "zero_at_goals": "is not 0 at {} of {} goals",
}


def described(audit: Audit) -> str:
    """The report as plain text."""
    return "\n\n".join("\n".join(_lines(block)) for block in report_blocks(audit))


def report_blocks(audit: Audit) -> Iterator[Block]:
    """The report's tables and paragraphs. Graded files have one line each, and no counterexamples."""
    yield Paragraph(list(_coverage(audit)))
    if audit.files:
        yield _grades(audit)
        yield Paragraph(list(_verdict_counts(audit)))
        return
    yield _table(audit)
    if remarks := list(_remarks(audit)):
        yield Paragraph(remarks)
    if audit.dominance:
        yield Paragraph([_compared(audit, comparison) for comparison in audit.dominance])
    for finding in audit.heuristics.values():
        yield from _faults(audit, finding)


def _lines(block: Block) -> Iterator[str]:
    if isinstance(block, Table):
        yield from aligned(block.rows, block.right)
        return
    yield from block.lines
    if block.preformatted:
        yield textwrap.indent(block.preformatted, "    ")


def _coverage(audit: Audit) -> Iterator[str]:
    covered = audit.covered
    yield _some(audit.problems)
    goals = _some([part.goal for part in covered if part.goal is not None])
    which = f"{audit.instances_covered:,} of " * (audit.instances_covered < audit.instances)
    instances = f"Instances: {which}{audit.instances:,}"
    if len(audit.problems) == 1 and which:
        instances += f" ({_some(_spans([name for part in covered for name in part.instances]))})"
    count = "Goal" if len(covered) == 1 else f"{len(covered):,} goals"
    yield f"{instances}. {count}: {goals}" if goals else instances
    if audit.left_out:
        yield f"Left out: {_some(audit.left_out)}"

    states, arcs = sum(part.states for part in covered), sum(part.arcs for part in covered)
    figures = f"{states:,} states and {arcs:,} arcs" + " in all" * (len(covered) > 1)
    if not which and all(part.exhaustive for part in covered):
        yield f"Exhaustive: every state {covered[0].scope}; {figures}."
        return
    if all(part.exhaustive for part in covered):
        yield f"Sampled: every state {covered[0].scope}, but only for those instances; {figures}."
        yield "That proves nothing of the others. instances= chooses, and limits.expanded allows more."
    else:
        yield f"Sampled: only some of the states {covered[0].scope}; {figures}."
        yield "A sample can refute, but not prove. For more states, raise limits.expanded or .seconds."


def _table(audit: Audit) -> Table:
    rows = [list(_HEADER)]
    for finding in audit.heuristics.values():
        rows.append([finding.name, *(_verdict(finding, name) for name in PROPERTIES)])
        if near := finding.closeness:
            rows[-1] += f"{near.mean_ratio:.3f}", f"{near.max_ratio:.3f}", f"{near.share_exact:.1%}"
    columns = len(max(rows[1:], key=len))
    return Table([row[:columns] for row in rows], right=range(len(PROPERTIES) + 1, columns))


def _grades(audit: Audit) -> Table:
    rows = [["file", "verdict", "mean h/h*", "error"]]
    for line in audit.grades():
        ratio = "" if line["mean_ratio"] is None else f"{line['mean_ratio']:.3f}"
        rows.append([line["file"], line["verdict"], ratio, line["error"]])
    return Table(rows, right=[2])


def _verdict_counts(audit: Audit) -> Iterator[str]:
    verdicts = Counter(audit[name].verdict for name in audit.files)
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    yield f"{counted(len(audit.files), 'file')}: {counts}."
    if not audit.passed:
        yield "Audit one file by itself to see its counterexamples."


def aligned(rows: Sequence[Sequence[str]], right: Container[int]) -> Iterator[str]:
    """A table with one line for each row, however narrow the terminal is."""
    rows = [[visible(_cut(cell, _CELL_WIDTH)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for row in rows:
        cells = (
            c.rjust(widths[n]) if n in right else c.ljust(widths[n]) for n, c in enumerate(row)
        )
        yield "  ".join(cells).rstrip()


def _verdict(finding: Finding, name: str) -> str:
    if (holds := getattr(finding, name)) is not None:
        return "yes" if holds else "NO"
    return "error" if finding.error else "not refuted" if finding.checked[name] else "not tested"


def _remarks(audit: Audit) -> Iterator[str]:
    findings = [finding for finding in audit.heuristics.values() if not finding.error]
    if findings and not findings[0].checked["zero_at_goals"]:
        if audit.exhaustive:
            yield "No goal can be reached, so h* is infinite and no estimate is too high."
        else:
            yield "The sample holds no goal, so nothing is known of h*."
    if findings and (near := findings[0].closeness):
        sampled = not all(part.exhaustive for part in audit.covered)
        which = "whose h* is known, most of them near a goal" if sampled else "with 0 < h* < ∞"
        yield f"Ratios are over the {near.states:,} states {which}; their mean h* is {near.mean_h_star:,.6g}."
    for finding in findings:
        if finding.negative:
            yield f"{finding.name} is negative at {finding.negative:,} of the states."


def _compared(audit: Audit, pair: Comparison) -> str:
    first, second = pair.first, pair.second
    higher = f"higher at {pair.first_higher:,} of the states"
    if pair.relation == "neither":
        return f"Neither dominates: {first} is {higher}, {second} at {pair.second_higher:,}."
    where = "" if pair.proved else " in this sample"
    if pair.relation == "equal":
        return f"{first} and {second} are equal{where}."
    caveat = " But it is not admissible." * (audit[first].admissible is False)
    return f"{first} dominates {second}{where}: never lower, and {higher}.{caveat}"


def _faults(audit: Audit, finding: Finding) -> Iterator[Paragraph]:
    if finding.declaration_refuted:
        yield Paragraph([f"{finding.name} is declared {finding.declared}, and that is refuted."])
    for name in (*PROPERTIES, "error"):
        if example := finding.counterexamples.get(name):
            yield _fault(audit, finding, name, example)


def _fault(audit: Audit, finding: Finding, name: str, example: Counterexample) -> Paragraph:
    fault = "failed"
    if name in _FAULTS:
        fault = _FAULTS[name].format(f"{finding.violations[name]:,}", f"{finding.checked[name]:,}")
    where = ""
    if len(audit.covered) > 1:
        where = f" ({f'{example.problem}, ' * (len(audit.problems) > 1)}instance {example.instance}"
        where += ")" if example.goal is None else f", goal {example.goal})"
    nearest = "The nearest to a goal" + " that was found" * (not audit.exhaustive)
    if name == "zero_at_goals" or example.at.distance in (None, math.inf):
        nearest = "The first"
    lines = [*_drawn(audit.kind, example), *_numbers(finding, name, example)]
    return Paragraph([f"{finding.name} {fault}.", f"{nearest}{where}:"], "\n".join(lines))


def _drawn(kind: str, example: Counterexample) -> list[str]:
    lines = _rows(kind, example.at)
    if example.successor:
        # On a graph, the action is the successor's name.
        arrow = "  →  " if kind == "graph" else f"  ─ {example.action} →  "
        beside = enumerate(zip(lines, _rows(kind, example.successor), strict=True))
        middle = (len(lines) - 1) // 2
        lines = [a + (arrow if n == middle else " " * len(arrow)) + b for n, (a, b) in beside]
    return lines


def _rows(kind: str, place: Place) -> list[str]:
    if kind != "tiles":
        return [_cut(place.text, _STATE_WIDTH)]
    width = len(str(max(place.state)))
    return [" ".join(tile.rjust(width) for tile in row.split()) for row in place.text.split("/")]


def _numbers(finding: Finding, name: str, example: Counterexample) -> Iterator[str]:
    at = example.at
    if at.h is None:
        yield finding.error or ""
    elif example.successor:
        cost, after = example.cost or 0.0, example.successor.h or 0.0
        show = _formatter(at.h, cost + after)
        terms = f"{show(cost)} + {show(after)} = {show(cost + after)}"
        yield f"h = {show(at.h)}, but the cost + the next h = {terms}"
    elif name == "zero_at_goals":
        yield f"h = {_formatter(at.h, 0)(at.h)}"
    else:
        distance = at.distance or 0.0
        show = _formatter(at.h, distance)
        line = f"h = {show(at.h)}, but h* {'=' if at.distance_is_exact else '≤'} {show(distance)}"
        by = f", by: {_cut(solution_text(example.path), _PATH_WIDTH)}" if example.path else ""
        yield line + by


def _formatter(one: float, other: float) -> Callable[[float], str]:
    """With enough digits to tell these two apart."""
    digits = next((n for n in range(6, 17) if f"{one:.{n}g}" != f"{other:.{n}g}"), 17)
    return lambda value: (
        f"{value:.0f}" if value.is_integer() and abs(value) < 1e16 else f"{value:.{digits}g}"
    )


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]} …"


def _some(names: list[str]) -> str:
    return listed((_cut(name, _PATH_WIDTH) for name in names), _MOST_NAMED)


def _spans(ids: list[str]) -> list[str]:
    """As `instances=` takes them: 1-20, 79."""
    if not all(re.fullmatch(r"0|[1-9][0-9]{0,17}", name) for name in ids):
        return ids
    runs = groupby(enumerate(sorted(map(int, ids))), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
