"""The parts of an audit's report, which are written either as text or as HTML."""

from collections.abc import Container, Sequence
from typing import NamedTuple


class Table(NamedTuple):
    """The first row has the headings. Later rows may be shorter."""

    rows: Sequence[Sequence[str]]
    right: Container[int]  # the columns that are aligned on the right


class Paragraph(NamedTuple):
    """Lines of words, and then any text whose layout matters, such as a board or a traceback."""

    lines: Sequence[str]
    preformatted: str = ""


Block = Table | Paragraph
