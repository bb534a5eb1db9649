"""Reads the cards and the arcs of a still picture back from its SVG file."""

import re
from xml.etree import ElementTree

from searchlab.teaching.picture.cards import LOOKS

SVG = "{http://www.w3.org/2000/svg}"


def sprites(result, folder):
    """The place and the shapes of each, without the legend and the lists."""
    root = ElementTree.parse(result.picture(folder / "still.svg")).getroot()
    found = [(*map(float, g.get("transform")[10:-1].split()), g) for g in root.iter(f"{SVG}g")]
    is_legend = [
        any(shape.get("x") == "30" and shape.get("text-anchor") for shape in g) for *_, g in found
    ]
    found = [each for each, skip in zip(found, is_legend, strict=True) if not skip]
    rules = [(x, y) for x, y, group in found if group[0].get("stroke") == "#cbd5e1"]
    return [each for each in found if not any(each[0] >= x and each[1] >= y for x, y in rules)]


def texts_of(element):
    return [text.text for text in element.iter(f"{SVG}text")]


def cards(result, folder):
    """The stroke and the texts of each card, in the order of generation."""
    groups = [group for *_, group in sprites(result, folder) if group[0].get("rx") == "7"]
    return [(group[0].get("stroke"), texts_of(group)) for group in groups]


def having(status, found):
    return [texts for stroke, texts in found if stroke == LOOKS[status].stroke]


def arcs(result, folder):
    """The stroke of each line, the texts of the cards that it joins, and the label on it, if any."""
    found = sprites(result, folder)
    boxes = [(x, y - 7, g) for x, y, g in found if g[0].get("rx") == "7"]
    labels = [(x, y, texts_of(g)[0]) for x, y, g in found if g[0].get("rx") == "8"]

    def card_at(x, y):
        for middle, top, group in boxes:
            width, height = (float(group[0].get(side)) for side in ("width", "height"))
            if abs(x - middle) <= width / 2 + 1 and top - 1 <= y <= top + height + 1:
                return texts_of(group)
        return None

    def is_on(points, x, y):
        (x0, y0), (x1, y1) = points[:2]
        places = (
            points
            if len(points) > 2
            else [(x0 + (x1 - x0) * t, y0 + (y1 - y0) * t) for t in (0.45, 0.6)]
        )
        return any(abs(x - a) < 1 and abs(y - b) < 1 for a, b in places)

    lines = []
    for x, y, group in found:
        if group[0].tag == f"{SVG}path":
            pairs = re.findall(r"(-?[\d.]+) (-?[\d.]+)", group[0].get("d"))
            points = [(x + float(a), y + float(b)) for a, b in pairs]
            label = next((words for *place, words in labels if is_on(points, *place)), None)
            lines.append((group[0].get("stroke"), card_at(*points[0]), card_at(*points[-1]), label))
    return lines
