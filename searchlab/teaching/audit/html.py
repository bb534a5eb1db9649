"""An audit's report as HTML, for a notebook. It is made from the text, so the two always agree."""

import re
from html import escape

_CELL = "padding:0.2em 0.8em;text-align:left"
_COLOURS = {"yes": "#15803d", "NO": "#dc2626", "error": "#dc2626"}


def as_html(report: str) -> str:
    """Lines in columns become a table, and indented lines, such as boards, keep their layout."""
    blocks = re.split(r"\n\n(?!\n* )", report)  # a traceback may hold empty lines
    body = "".join(_table(block) or _paragraphs(block) for block in blocks)
    return f"<div class='tex2jax_ignore mathjax_ignore'>{body}</div>"  # a $ is not mathematics


def _table(block: str) -> str:
    """Empty unless the first line is headings, with two spaces or more between them."""
    lines = block.split("\n")
    if len(lines) < 2 or "  " not in lines[0]:
        return ""
    width = max(map(len, lines))
    used = "".join(" x"[any(line[n : n + 1].strip() for line in lines)] for n in range(width))
    starts = [column.start() for column in re.finditer(r"x+(?: x+)*", used)]
    spans = list(zip(starts, [*starts[1:], width], strict=True))
    head, *body = ([line[start:end].strip() for start, end in spans] for line in lines)
    rows = "".join(_row("td", cells) for cells in body)
    return f"<table><thead>{_row('th', head)}</thead><tbody>{rows}</tbody></table>"


def _row(tag: str, cells: list[str]) -> str:
    styles = (f"{_CELL};color:{_COLOURS.get(cell, 'inherit')}" for cell in cells)
    parts = (
        f"<{tag} style='{style}'>{escape(cell)}</{tag}>"
        for style, cell in zip(styles, cells, strict=True)
    )
    return f"<tr>{''.join(parts)}</tr>"


def _paragraphs(block: str) -> str:
    words, *indented = re.split(r"\n(?= )", block, maxsplit=1)
    text = escape(words).replace("\n", "<br>")
    return f"<p>{text}</p>" + "".join(
        f"<pre style='overflow:auto'>{escape(lines)}</pre>" for lines in indented
    )
