"""A node as a card: its state and its caption, in the colours of its status."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from searchlab.problems.problem import Problem
from searchlab.teaching.picture.faces import face, written
from searchlab.teaching.picture.shapes import (
    FAINT,
    INK,
    PAPER,
    RULE,
    Box,
    Drawing,
    Shape,
    Text,
    text_width,
    widest,
)
from searchlab.teaching.trace.timeline import Caption, Mark, Node

CURRENT = "#f59e0b"
PAD, _LINE = 7, 15


class Look(NamedTuple):
    """The colours of a status."""

    fill: str
    stroke: str
    cell: str  # its colour on a map
    thickness: float = 1.5
    faded: bool = False  # out of the search, or not yet in it


_OPEN, _CLOSED = Look("#dbeafe", "#2563eb", "#6aa6f8"), Look("#e9edf2", "#7c8aa0", "#cbd3df")
_PATH, _FAILED = Look("#ede9fe", "#7c3aed", "#b69cf7", 2.5), Look("#fee2e2", "#dc2626", "#fca5a5")
_BOUNDED = Look("#ffedd5", "#c2570c", "#fdba74")
_GONE = Look("#fef2f2", "#dc2626", "#fbd5d5", faded=True)
LOOKS = {  # in the order of the legend
    "OPEN": _OPEN,
    "CLOSED": _CLOSED,
    "backward OPEN": Look("#fae8ff", "#b423c7", "#e08af0"),
    "backward CLOSED": Look("#f1e9ee", "#9d7a92", "#e6d3e0"),
    "PS": _PATH,
    "NPS": _OPEN,
    "NSS": _CLOSED,
    "generated": _OPEN,
    "expanded": _CLOSED,
    "current path": _PATH,
    "untried": Look(PAPER, "#2563eb", PAPER, faded=True),
    "backtracked": _CLOSED._replace(fill="#d9dfe8"),
    "forgotten": Look("#f5f0e6", "#a8987a", "#ebe1cd"),
    "dead end": _FAILED,
    "cycle": Look("#fce7f3", "#be185d", "#f9a8d4"),
    "over the bound": _BOUNDED,
    "at the depth bound": Look("#fef9c3", "#a16207", "#fde047"),
    "replaced": Look(PAPER, "#7c8aa0", PAPER, faded=True),
    "dropped": _GONE,
    "jumped over": _GONE,
    "leaf": _BOUNDED,
    "backed up": _CLOSED,
    "cut off": _GONE,
    "marked": _PATH,
    "solved": Look("#ecfccb", "#4d7c0f", "#bef264"),
    "unsolvable": _FAILED,
    "not searched": _CLOSED,
    "goal": Look("#ecfccb", "#4d7c0f", "#bef264", 2.5),
    "solution": Look("#d1fae5", "#059669", "#059669", 3),
    "meeting": Look("#fde68a", "#059669", "#059669", 3),
    "wall": Look("#334155", "#334155", "#334155"),
    "water": Look("#c9f0ee", "#5fb8b3", "#c9f0ee"),
    "land": Look(PAPER, RULE, PAPER),
}


class Cards:
    """Draws the nodes of one timeline."""

    def __init__(self, problem: Problem, nodes: list[Node], spell: Callable[[str], str]) -> None:
        """`spell` makes the user's text fit for the format."""
        self.problem, self.nodes, self.spell = problem, nodes, spell
        self.face, self.alone = functools.cache(self._face), functools.cache(self._alone)

    def size(self, node: int, caption: Caption) -> tuple[float, float]:
        """The width and the height that a card needs."""
        width, height = self.face(node)[:2]
        width = max(width, widest(_captioned(caption, 0)))
        return round(width + 2 * PAD), height + 2 * PAD + _LINE * len(caption)

    def card(self, node: int, mark: Mark, width: float, height: float) -> tuple[Shape, ...]:
        """A node's shapes, in a frame of this size."""
        look, drawn = LOOKS[mark.status], self.face(node)
        frame = Box(-width / 2, -PAD, width, height, look.fill, look.stroke, look.thickness, 7)
        shapes = frame._replace(dashed=look.faded), *drawn.shapes
        shapes += _captioned(mark.caption, drawn.height)
        veil = frame._replace(fill=PAPER, stroke=None, opacity=0.35)
        return (*shapes, veil) if look.faded else shapes

    def _alone(self, node: int, mark: Mark) -> Drawing:
        width, height = self.size(node, mark.caption)
        return Drawing(width, height, self.card(node, mark, width, height), -width / 2, -PAD)

    def _face(self, node: int) -> Drawing:
        known = self.nodes[node]
        drawn = None if known.is_gap else face(self.problem, known.state)
        return drawn or written(self.spell(known.text))


def badge(x: float, step: int, y: float = -PAD - 3) -> tuple[Shape, ...]:
    """The number of the step that dealt with a node."""
    number = Text(x, y + 4, str(step), 11, PAPER, bold=True)
    width = max(17, round(text_width(number)) + 7)
    return Box(x - width / 2, y - 8.5, width, 17, INK, radius=8.5), number


def ring(width: float, height: float) -> tuple[Shape, ...]:
    """The outline around the current node's card."""
    return (Box(-width / 2 - 4, -PAD - 4, width + 8, height + 8, None, CURRENT, 4, 11),)


def key(sample: tuple[Shape, ...], meaning: str) -> Drawing:
    """An entry of the legend. The sample is 22 wide and 18 high."""
    label = Text(30, 14, meaning, 14, centred=False)
    return Drawing(30 + text_width(label), 18, (*sample, label))


CURRENT_KEY = key((Box(2, 2, 18, 14, None, CURRENT, 3, 5),), "current")


def legends(
    used: set[str], final: set[str], sample: Callable[[Look], Shape]
) -> tuple[list[Drawing], list[Drawing]]:
    """For the statuses in the last frame, and for those only before it."""
    keys = {
        status: key((sample(look),), status) for status, look in LOOKS.items() if status in used
    }
    return [keys[s] for s in keys if s in final], [keys[s] for s in keys if s not in final]


def _captioned(caption: Caption, top: float) -> tuple[Text, ...]:
    return tuple(
        Text(0, top + _LINE * (n + 1), line, 11.5 if n else 13, FAINT if n else INK, bold=not n)
        for n, line in enumerate(caption)
    )
