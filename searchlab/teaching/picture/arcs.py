"""How the arcs between cards are drawn: their lines, arrowheads, labels and AND arcs."""

import cmath
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from searchlab.teaching.picture.cards import LOOKS, key
from searchlab.teaching.picture.placement import Route
from searchlab.teaching.picture.shapes import (
    FAINT,
    INK,
    PAPER,
    Box,
    Drawing,
    Lines,
    Point,
    Shape,
    Sprite,
    Text,
    text_width,
)

_AND_RADIUS, _AND_LENGTH = 22, 20


class Pen(NamedTuple):
    """The style of an arc."""

    colour: str
    thickness: float = 3.5
    dashed: bool = False
    has_arrow: bool = False
    meaning: str = ""  # for the legend


PLAIN = Pen("#94a3b8", 1.5)
PENS = {
    "plain": PLAIN,
    "duplicate": Pen("#be185d", 1.5, True, True, "arc to a known state"),
    "meeting": Pen("#d97706", 3, True, meaning="same state in both trees"),
    "best move": Pen("#0891b2", meaning="best move so far"),
    "marked": Pen(LOOKS["marked"].stroke),
    "solution": Pen(LOOKS["solution"].stroke),
}


def line(route: Route, pen: Pen) -> tuple[Shape, ...]:
    """Along the route, with the pen's arrowhead at the end."""
    drawn = Lines((route,), None, pen.colour, pen.thickness, pen.dashed)
    if not pen.has_arrow:
        return (drawn,)
    tip = complex(*route[-1])
    back = cmath.rect(8 + 1.5 * pen.thickness, _bearing(route[-1], route[-2]))
    corners = (tip + back * turn for turn in (0, 1 + 0.45j, 1 - 0.45j))
    return drawn, Lines((tuple((z.real, z.imag) for z in corners),), pen.colour)


def and_arc(routes: list[Route], pen: Pen) -> tuple[Shape, ...]:
    """The curve that joins the routes from one point, to show that all are needed."""
    bearings = [_bearing(*route[:2]) for route in routes]
    # Between routes that are close together, it moves outwards until it is long enough to see.
    spread, shortest = max(bearings) - min(bearings), min(math.dist(*r[:2]) for r in routes)
    radius = max(min(_AND_LENGTH / max(spread, 0.01), 0.7 * shortest), _AND_RADIUS)
    turns = np.exp(1j * np.linspace(min(bearings), max(bearings), 13))
    points = tuple((z.real, z.imag) for z in (complex(*routes[0][0]) + radius * turns).tolist())
    colour = FAINT if pen == PLAIN else pen.colour
    return (Lines((points,), None, colour, max(pen.thickness, 2)),)


def label(words: str, route: Route, pen: Pen, is_free: Callable[[Point], bool]) -> Sprite:
    """An arc's label. On a curve, it takes the free place that is nearest to the middle."""
    (x, y), (to_x, to_y) = route[:2]
    share = 0.6 if y < to_y else 0.45  # the arcs from one node are further apart at their heads
    place = x + (to_x - x) * share, y + (to_y - y) * share
    if pen.dashed and len(route) > 2:
        middle = sorted(range(len(route)), key=lambda n: abs(n - len(route) // 2))
        place = next(filter(is_free, map(route.__getitem__, middle)), route[middle[0]])
    return Sprite(round(place[0]), round(place[1]), _tag(0, 0, words, pen))


def keys(statuses: set[str], has_costs: bool, has_and: bool) -> list[Drawing]:
    """Entries for the legend."""
    found = [
        key(line(((1, 9), (22, 9)), pen), pen.meaning)
        for status, pen in PENS.items()
        if status in statuses and pen.meaning
    ]
    if has_costs:
        found.append(key(_tag(11, 9, "7", PLAIN), "cost of the arc"))
    if has_and:
        sample = ((2, 17), (11, 0), (20, 17)), ((5, 11), (8, 13), (11, 13.5), (14, 13), (17, 11))
        found.append(key((Lines(sample, None, FAINT, 1.5),), "AND: all parts are needed"))
    return found


def _tag(x: float, y: float, words: str, pen: Pen) -> tuple[Shape, ...]:
    text = Text(x, y + 4.5, words, 12.5, INK if pen.colour == PLAIN.colour else pen.colour)
    width = round(text_width(text)) + 8
    return Box(x - width / 2, y - 8, width, 16, PAPER, pen.colour, 0.6, 8), text


def _bearing(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
