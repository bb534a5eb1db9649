"""A scene as one page. Its script draws nothing itself: it swaps in what was drawn here."""

import json
from typing import Any

import jinja2
import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.teaching.picture.cards import CURRENT_KEY
from searchlab.teaching.picture.destination import SIGNATURE
from searchlab.teaching.picture.map import colours
from searchlab.teaching.picture.scene import Panel, Scene, View
from searchlab.teaching.picture.shapes import Drawing, Shape
from searchlab.teaching.picture.svg import DEFAULTS, markup
from searchlab.teaching.trace.map_frames import MapFrames


def as_html(scene: Scene) -> bytes:
    """The stepper: one file, with its script, its styles and every frame."""
    stage, packer = scene.stage, _Packer()
    legend = dict.fromkeys([CURRENT_KEY, *stage.earlier_keys, *stage.legend])
    data = {
        "frames": list(map(packer.frame, stage.views, scene.panels, strict=True)),
        "legend": list(map(packer.drawing, legend)),
        "map": stage.map_frames and _map(stage.map_frames),
        "drawings": list(packer.drawings),
        "groups": list(packer.groups),
        "shapes": list(map(markup, packer.shapes)),
    }
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("searchlab.teaching.picture"), autoescape=True
    )
    # Without a "<", no text can end the script that holds it.
    text = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")
    page = templates.get_template("picture.html")
    return page.render(scene=scene, data=text, defaults=DEFAULTS, signature=SIGNATURE).encode()


class _Packer:
    """Stores each shape, each group of shapes and each drawing once, and refers to it by number."""

    def __init__(self) -> None:
        self.shapes: dict[Shape, int] = {}
        self.groups: dict[tuple[int, ...], int] = {}
        self.drawings: dict[tuple[float, ...], int] = {}
        self._lists: dict[str, list[int]] = {}

    def frame(self, view: View, panel: Panel) -> dict[str, Any]:
        return {
            "title": panel.title,
            "text": panel.text,
            "current": panel.current and self.drawing(panel.current),
            "lists": [
                (name, size, self._edited(name, list(map(self.drawing, cards))))
                for name, size, cards in panel.lists
            ],
            "changes": [
                (*place, sprite.x, sprite.y, self._group(sprite.shapes)) if sprite else place
                for place, sprite in view.changes.items()
            ],
            "size": view.size,
            "extent": view.extent,
            "focus": view.focus,
            "spot": view.current,
        }

    def drawing(self, drawing: Drawing) -> int:
        width, height, shapes, left, top = drawing
        return _numbered(self.drawings, (left, top, round(width), height, self._group(shapes)))

    def _group(self, shapes: tuple[Shape, ...]) -> int:
        return _numbered(self.groups, tuple(_numbered(self.shapes, shape) for shape in shapes))

    def _edited(self, name: str, entries: list[int]) -> list[int | list[int]]:
        """A list as new entries, and slices [from, to] of what it was in the frame before."""
        before = {entry: n for n, entry in enumerate(self._lists.get(name, []))}
        self._lists[name] = entries
        pieces: list[Any] = []
        for entry in entries:
            if (at := before.get(entry)) is None:
                pieces.append(entry)
            elif pieces and isinstance(pieces[-1], list) and pieces[-1][1] == at:
                pieces[-1][1] += 1
            else:
                pieces.append([at, at + 1])
        return pieces


def _numbered(table: dict[Any, int], item: Any) -> int:
    return table.setdefault(item, len(table))


def _map(map_frames: MapFrames) -> dict[str, Any]:
    table, shades = colours(map_frames), map_frames.shades.ravel()

    def coloured(pixels: Array | slice, statuses: Array) -> Array:
        return np.array(statuses.astype(np.int16) * table.shape[1] + shades[pixels])

    ground = coloured(slice(None), map_frames.ground.ravel())
    land = map_frames.statuses.index("land") * table.shape[1]
    others = np.flatnonzero(ground != land)
    return {
        "shape": map_frames.ground.shape,
        "colours": table.reshape(-1, 3).tolist(),
        "land": land,
        "ground": _runs(others, ground[others]),
        "repaints": [
            _runs(pixels, coloured(pixels, statuses)) for pixels, statuses in map_frames.repaints
        ],
    }


def _runs(pixels: Array, codes: Array) -> list[list[int]]:
    """For each colour: its code, then in turn how many pixels to skip and how many to paint."""
    runs = []
    for code in np.unique(codes).tolist():
        own = pixels[codes == code]
        breaks = np.flatnonzero(np.diff(own) > 1)
        edges = np.column_stack([own[np.r_[0, breaks + 1]], own[np.r_[breaks, -1]] + 1])
        runs.append([code, *np.diff(edges.ravel(), prepend=0).tolist()])
    return runs
