"""Shapes as SVG, for a file or for the page."""

import base64
import io
from html import escape

from searchlab.teaching.picture.destination import SIGNATURE
from searchlab.teaching.picture.shapes import DASHES, INK, Box, Raster, Shape, Sheet, Text

# What an enclosing element sets, so that each shape need not.
DEFAULTS = (
    f"font-family='DejaVu Sans, Verdana, sans-serif' text-anchor='middle' fill='{INK}' "
    "stroke-linejoin='round' stroke-linecap='round'"
)


def markup(shape: Shape) -> str:
    """One shape as an SVG element."""
    if isinstance(shape, Text):
        return _text(shape)
    paint = _attributes(
        fill=shape.fill or "none",
        stroke=shape.stroke,
        stroke_width=shape.stroke and shape.thickness,
        stroke_dasharray=shape.dashed and " ".join(map(str, DASHES)),
    )
    if isinstance(shape, Box):
        place = _attributes(x=shape.x, y=shape.y, width=shape.width, height=shape.height)
        rest = _attributes(rx=shape.radius, opacity=shape.opacity < 1 and shape.opacity)
        return f"<rect{place}{rest}{paint}/>"
    parts = (" ".join(f"{_short(x)} {_short(y)}" for x, y in part) for part in shape.parts)
    return f"<path d='{''.join(f'M{part}' for part in parts)}'{paint}/>"


def as_svg(sheet: Sheet) -> bytes:
    """The sheet as an SVG file."""
    size = _attributes(width=sheet.width, height=sheet.height)
    lines = [
        f"<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink'{size} "
        f"viewBox='0 0 {_short(sheet.width)} {_short(sheet.height)}' {DEFAULTS}>",
        f"<!-- {SIGNATURE} --><title>{escape(sheet.title)}</title><rect{size} fill='#fff'/>",
        _image(sheet.raster) if sheet.raster else "",
        *(
            f"<g transform='translate({_short(x)} {_short(y)})'>{''.join(map(markup, shapes))}</g>"
            for x, y, shapes in sheet.sprites
        ),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _text(text: Text) -> str:
    attributes = _attributes(
        x=text.x,
        y=text.y,
        font_size=text.size,
        fill=text.fill != INK and text.fill,
        font_weight=text.bold and "bold",
        text_anchor=not text.centred and "start",
        font_family=text.monospace and "DejaVu Sans Mono, Menlo, monospace",
        style=text.text != " ".join(text.text.split()) and "white-space:pre",
    )
    tip = text.tip and f"<title>{escape(text.tip)}</title>"
    return f"<text{attributes}>{escape(text.text)}{tip}</text>"


def _image(raster: Raster) -> str:
    from matplotlib.image import imsave

    # Enlarged here, since not every viewer can be told to keep the cells sharp.
    times, file = round(raster.width / raster.colours.shape[1]), io.BytesIO()
    imsave(file, raster.colours.repeat(times, 0).repeat(times, 1), metadata={"Software": SIGNATURE})
    place = _attributes(x=raster.x, y=raster.y, width=raster.width, height=raster.height)
    data = base64.b64encode(file.getvalue()).decode()
    return f"<image{place} style='image-rendering:pixelated' xlink:href='data:image/png;base64,{data}'/>"


def _attributes(**values: str | float | None) -> str:
    """Those that are neither missing nor 0."""
    return "".join(
        f" {name.replace('_', '-')}='{value if isinstance(value, str) else _short(value)}'"
        for name, value in values.items()
        if value
    )


def _short(value: float) -> str:
    return f"{round(value, 2):.10g}"
