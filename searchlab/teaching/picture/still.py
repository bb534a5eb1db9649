"""The last frame of a scene on one sheet, with its title, lists and legend.

If the search is longer than its frames, the last step and the solution are drawn apart.
"""

import textwrap
from collections.abc import Iterable

from searchlab.teaching.picture.map import colours
from searchlab.teaching.picture.scene import Key, NodeList, Scene, View
from searchlab.teaching.picture.shapes import (
    FAINT,
    INK,
    RULE,
    Drawing,
    Lines,
    Raster,
    Sheet,
    Sprite,
    Text,
    text_width,
)

_MARGIN, _GAP, _PANEL, _NARROWEST = 24, 7, 330, 420


def last_frame(scene: Scene) -> Sheet:
    """The still picture of a scene."""
    stage, panel = scene.stage, scene.panels[scene.stage.still]
    views = stage.views[: stage.still + 1 or None]
    width, height = views[-1].size
    lists = [nodes for nodes in panel.lists if nodes.size or len(panel.lists) > 1]
    cards = [card for nodes in lists for card in nodes.cards]
    room = max([_PANEL, *(card.width for card in cards)]) if lists else 0
    column = max(width, _NARROWEST)
    whole = max(column + (room and room + 2 * _MARGIN), stage.end.size[0] if stage.end else 0)

    page = _Column(_MARGIN, _MARGIN, whole)
    page.write(scene.title, 20, INK, bold=True)
    page.write(scene.subject, 14, FAINT)
    page.write(f"{scene.panels[-1].title}: {scene.summary}", 14, INK)
    page.write(stage.note, 14, "#b45309")
    page.y += _GAP
    page.flow(stage.legend, 18)
    page.y += 2 * _GAP
    if stage.end:
        page.write("The solution, which was found later", 16, INK, bold=True)
        page.sprites += _shown_sprites([stage.end], _MARGIN, page.y)
        page.y += stage.end.size[1] + _GAP
    if len(views) < len(stage.views):
        page.write(f"The search so far: {panel.title.lower()}", 16, INK, bold=True)
    top, left = page.y, _MARGIN + (column - width) // 2
    page.sprites += _shown_sprites(views, left, top)

    side = _Column(column + 3 * _MARGIN, top, room)
    for nodes in lists:
        side.add_list(nodes, max(height, 560) / len(lists))
    bottom = max(top + height, side.y)
    if lists:
        rule = ((0, 0), (0, bottom - top))
        side.sprites.append(Sprite(side.x - _MARGIN, top, (Lines((rule,), None, RULE),)))
    raster = None
    if map_frames := stage.map_frames:
        raster = Raster(
            left, top, width, height, colours(map_frames)[map_frames.pixels, map_frames.shades]
        )
    size = whole + 2 * _MARGIN, bottom + _MARGIN
    return Sheet(scene.title, *size, page.sprites + side.sprites, raster)


def _shown_sprites(views: list[View], left: float, top: float) -> list[Sprite]:
    """The sprites that these views leave, from the lowest layer up."""
    sprites: dict[Key, Sprite | None] = {}
    for view in views:
        sprites |= view.changes
    shown = filter(None, map(sprites.get, sorted(sprites)))
    return [Sprite(left + x, top + y, shapes) for x, y, shapes in shown]


class _Column:
    """Sets things under one another."""

    def __init__(self, x: float, y: float, width: float) -> None:
        self.x, self.y, self.width = x, y, width
        self.sprites: list[Sprite] = []

    def write(self, words: str, size: float, fill: str, bold: bool = False) -> None:
        text = Text(0, size, words, size, fill, bold, centred=False)
        fitting = int(len(words) * self.width / (text_width(text) or 1))
        for line in textwrap.wrap(words, max(fitting, 1)):
            self.sprites.append(Sprite(self.x, self.y, (text._replace(text=line),)))
            self.y += round(size * 1.5)

    def flow(self, drawings: Iterable[Drawing], gap: float, depth: float = float("inf")) -> int:
        """Sets rows until they are `depth` deep, and gives the number of drawings set."""
        x, tallest, count, end = 0.0, 0.0, 0, self.y + depth
        for width, height, shapes, left, top in drawings:
            if x and x + width > self.width:
                if self.y + tallest + _GAP + height > end:
                    break
                x, self.y, tallest = 0, self.y + tallest + _GAP, 0
            self.sprites.append(Sprite(self.x + x - left, self.y - top, shapes))
            x, tallest, count = x + width + gap, max(tallest, height), count + 1
        self.y += tallest + _GAP
        return count

    def add_list(self, nodes: NodeList, depth: float) -> None:
        self.write(f"{nodes.name} ({nodes.size:,})", 15, INK, bold=True)
        self.y += 3
        shown = self.flow(nodes.cards, _GAP, depth - 60)
        if 0 < shown < nodes.size:
            self.write(f"and {nodes.size - shown:,} more", 13, FAINT)
        self.y += _GAP
