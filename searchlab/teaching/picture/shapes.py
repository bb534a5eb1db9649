"""The few shapes that every picture is made of. y runs down, and a unit is about a pixel."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from searchlab.engine.compiling.structs import Array

INK, FAINT, RULE, PAPER = "#1e293b", "#55657b", "#cbd5e1", "#ffffff"
DASHES = (4, 3)
Point = tuple[float, float]


class Box(NamedTuple):
    """A rectangle, perhaps with round corners."""

    x: float
    y: float
    width: float
    height: float
    fill: str | None
    stroke: str | None = None
    thickness: float = 1
    radius: float = 0
    dashed: bool = False
    opacity: float = 1


class Lines(NamedTuple):
    """Polylines, or polygons if they have a fill."""

    parts: tuple[tuple[Point, ...], ...]
    fill: str | None
    stroke: str | None = None
    thickness: float = 1
    dashed: bool = False


class Text(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float
    fill: str = INK
    bold: bool = False
    centred: bool = True
    monospace: bool = False
    tip: str = ""  # the whole text, if this is only a part


Shape = Box | Lines | Text


class Drawing(NamedTuple):
    """Shapes with their bounding box, to be placed in a list or a legend."""

    width: float
    height: float
    shapes: tuple[Shape, ...]
    left: float = 0
    top: float = 0


class Sprite(NamedTuple):
    """Shapes whose origin is moved to x, y."""

    x: float
    y: float
    shapes: tuple[Shape, ...]


class Raster(NamedTuple):
    """An image that is stretched over an area."""

    x: float
    y: float
    width: float
    height: float
    colours: Array  # by y and x: red, green and blue


class Sheet(NamedTuple):
    """A still picture. The raster lies under the sprites."""

    title: str
    width: float
    height: float
    sprites: list[Sprite]
    raster: Raster | None


def disc(x: float, y: float, radius: float, fill: str | None, stroke: str, thickness: float) -> Box:
    return Box(x - radius, y - radius, 2 * radius, 2 * radius, fill, stroke, thickness, radius)


def text_width(text: Text) -> float:
    """An estimate for DejaVu Sans, which is wider than the fonts that may stand in for it."""
    ems = sum(_ems(letter, text.monospace) for letter in text.text)
    return ems * text.size * (1.1 if text.bold else 1)


def widest(texts: Iterable[Text]) -> float:
    return max(map(text_width, texts), default=0)


def _ems(letter: str, monospace: bool) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.1
    if monospace:
        return 0.61
    if letter in " .,:;'|!iljft()[]/Ir":
        return 0.38
    if letter in "mwMW@%&=<>+#~∞" or ord(letter) > 0x36F:
        return 0.9
    return 0.73 if letter.isupper() else 0.64
