"""Shapes as a PNG. They go to matplotlib as outlines, which is far quicker than an artist each."""

import functools
import io
import math

import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.patches import BoxStyle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image, PngImagePlugin  # matplotlib requires it

from searchlab import fonts
from searchlab.engine.compiling.structs import Array
from searchlab.teaching.picture.destination import SIGNATURE
from searchlab.teaching.picture.shapes import DASHES, PAPER, Box, Raster, Shape, Sheet, Text

_SHARPNESS = 2  # pixels a unit, unless that makes too many
_LONGEST_SIDE, _MOST_PIXELS, _COLOURS = 20_000, 40e6, 64


def drawable(text: str) -> str:
    """The text, with a code such as [U+5317] for each letter that no installed font has."""
    return "".join(c if fonts.family_with(c) else f"[U+{ord(c):04X}]" for c in text)


def as_png(sheet: Sheet) -> bytes:
    """The sheet as a PNG, at twice its size unless that would be too large."""
    width, height = sheet.width, sheet.height
    scale = min(
        _SHARPNESS, _LONGEST_SIDE / max(width, height), math.sqrt(_MOST_PIXELS / width / height)
    )
    renderer = RendererAgg(math.ceil(width * scale), math.ceil(height * scale), 72)
    pixels = np.asarray(renderer.buffer_rgba())
    pixels[:] = [round(255 * part) for part in to_rgba(PAPER)]
    if sheet.raster:
        _paste(sheet.raster, pixels, scale)
    outline = functools.cache(_outline)
    for x, y, shapes in sheet.sprites:
        place = Affine2D().translate(x, y).scale(scale, -scale).translate(0, renderer.height)
        for shape in shapes:
            _paint(renderer, shape, outline(shape), place, scale)
    file, notes = io.BytesIO(), PngImagePlugin.PngInfo()
    notes.add_text("Software", SIGNATURE)
    _with_palette(pixels).save(file, "png", pnginfo=notes)
    return file.getvalue()


def _with_palette(pixels: Array) -> Image.Image:
    """A palette makes the file a third of the size. Pillow's own would change even white."""
    packed = pixels.view("<u4")[..., 0] & 0xFFFFFF
    used, counts = np.unique(packed, return_counts=True)
    colours = used.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.int64)
    entries, errors, palette = np.zeros(1 << 24, np.uint8), np.full(len(used), 1 << 20), []
    for entry in range(min(_COLOURS, len(used))):
        colour = colours[np.argmax(counts * errors)]  # the one with the greatest total error
        distances = np.square(colours - colour).sum(axis=1)
        entries[used[distances < errors]] = entry
        errors = np.minimum(errors, distances)
        palette += colour.tolist()
    image = Image.fromarray(entries[packed])
    image.putpalette(palette)
    return image


def _paste(raster: Raster, pixels: Array, scale: float) -> None:
    x, y, width, height = (round(value * scale) for value in raster[:4])
    rows, columns, _ = raster.colours.shape
    nearest = np.ix_(np.arange(height) * rows // height, np.arange(width) * columns // width)
    pixels[y : y + height, x : x + width, :3] = raster.colours[nearest]


def _paint(renderer: RendererAgg, shape: Shape, path: Path, place: Affine2D, scale: float) -> None:
    pen = renderer.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(not isinstance(shape, Text) and None)
    if not isinstance(shape, Text) and shape.stroke:
        pen.set_foreground(shape.stroke)
        pen.set_linewidth(shape.thickness * scale)
        pen.set_capstyle("round")
        if shape.dashed:
            pen.set_dashes(0, [length * scale for length in DASHES])
    opacity = shape.opacity if isinstance(shape, Box) else 1
    renderer.draw_path(pen, path, place, to_rgba(shape.fill, opacity) if shape.fill else None)


def _outline(shape: Shape) -> Path:
    if isinstance(shape, Text):
        return _letters(shape)
    if isinstance(shape, Box):
        if 2 * shape.radius == shape.width == shape.height:
            return Path.circle((shape.x + shape.radius, shape.y + shape.radius), shape.radius)
        style = BoxStyle.Round(0, shape.radius) if shape.radius else BoxStyle.Square(0)
        return style(*shape[:4], 1)
    return Path.make_compound_path(*(Path(np.array(part)) for part in shape.parts))


def _letters(text: Text) -> Path:
    font = font_manager.FontProperties(
        family=fonts.families(text.text, fonts.MONOSPACE if text.monospace else fonts.SANS),
        style="normal",
        weight="bold" if text.bold else "normal",
        size=text_to_path.FONT_SCALE,
    )
    points, codes = text_to_path.get_text_path(font, text.text, ismath=False)
    if not len(points):
        return Path(np.zeros((0, 2)))
    width = text_to_path.get_text_width_height_descent(text.text, font, ismath=False)[0]
    scale = text.size / text_to_path.FONT_SCALE
    points = (np.array(points) - (width / 2 * text.centred, 0)) * (scale, -scale)
    return Path(points + (text.x, text.y), codes)
