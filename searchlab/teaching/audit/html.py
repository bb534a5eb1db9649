"""An audit's report as HTML, for a notebook."""

from collections.abc import Iterable
from html import escape

from searchlab.teaching.audit.blocks import Block, Paragraph, Table
from searchlab.wording import visible

_COLOURS = {"yes": "#15803d", "NO": "#dc2626", "error": "#dc2626"}


def as_html(blocks: Iterable[Block]) -> str:
    """The same tables and paragraphs as the text has."""
    body = "".join(_table(each) if isinstance(each, Table) else _paragraph(each) for each in blocks)
    return f"<div class='tex2jax_ignore mathjax_ignore'>{body}</div>"  # a $ is not mathematics


def _table(table: Table) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        parts = (_cell(tag, text, n in table.right) for n, text in enumerate(cells))
        return f"<tr>{''.join(parts)}</tr>"

    head, *body = table.rows
    rows = "".join(row("td", cells) for cells in body)
    return f"<table><thead>{row('th', head)}</thead><tbody>{rows}</tbody></table>"


def _cell(tag: str, text: str, is_right: bool) -> str:
    side, colour = "right" if is_right else "left", _COLOURS.get(text, "inherit")
    style = f"padding:0.2em 0.8em;text-align:{side};color:{colour}"
    return f"<{tag} style='{style}'>{escape(visible(text))}</{tag}>"


def _paragraph(paragraph: Paragraph) -> str:
    words = f"<p>{'<br>'.join(map(escape, paragraph.lines))}</p>"
    if not paragraph.preformatted:
        return words
    return f"{words}<pre style='overflow:auto'>{escape(paragraph.preformatted)}</pre>"
