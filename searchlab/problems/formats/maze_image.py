"""Black-and-white images as maps, with a cell for each pixel."""

import re
import warnings
from pathlib import Path

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.errors import InputError, one_of
from searchlab.problems.formats import maze
from searchlab.problems.formats.maze import Maze
from searchlab.problems.grid.terrain import BLOCKED, LAND, MAX_SIDE, Terrain
from searchlab.wording import counted

_SIGNATURES = {
    "PNG": rb"\x89PNG",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{4}\0\0",
    "JPEG": rb"\xff\xd8\xff",
    "TIFF": rb"II\*\0|MM\0\*",
    "WEBP": rb"RIFF.{4}WEBP",
    "PPM": rb"P[1-6]\s+[#0-9]",
}
_TOLERANCE = 48  # of 255: how far compression may have moved a pixel from black or white


def is_image(first_bytes: bytes) -> bool:
    """Whether a file that begins with these bytes is an image."""
    return any(re.match(signature, first_bytes, re.S) for signature in _SIGNATURES.values())


def read(path: Path, blocked: str | None) -> Maze:
    """`blocked` is the colour of the walls, which is usually black."""
    wall = one_of("problem.blocked (for an image)", blocked or "black", ("black", "white"))
    colours, is_transparent = _pixels(path)
    darkest, lightest = colours.min(axis=2), colours.max(axis=2)
    is_black, is_white = lightest <= _TOLERANCE, darkest >= 255 - _TOLERANCE
    if (is_other := ~(is_black | is_white)).any():
        y, x = divmod(int(np.argmax(is_other)), is_other.shape[1])
        raise InputError(
            f"{path}: pixel {x} {y} is #{colours[y, x].tobytes().hex()}, which is neither black "
            "nor white. Save the image in black and white, or give costs as a matrix of numbers"
        )
    is_wall = is_black if wall == "black" else is_white
    terrain = Terrain(np.where(is_wall, np.uint8(BLOCKED), np.uint8(LAND)))
    rounded = int(np.count_nonzero((lightest > 0) & (darkest < 255)))
    reading = maze.described(
        "an image",
        terrain,
        f"each pixel is a cell, and the walls are {wall}",
        "transparent pixels are white" if is_transparent else "",
        f"{counted(rounded, 'pixel')} rounded to black or white" if rounded else "",
    )
    return Maze(terrain, reading)


def _pixels(path: Path) -> tuple[Array, bool]:
    """Red, green and blue as they look on white paper, and whether the paper shows."""
    from PIL import Image, ImageOps

    too_large = InputError(f"{path}: {maze.TOO_LARGE}")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            file = Image.open(path, formats=list(_SIGNATURES))
        with file:
            if max(file.size) > MAX_SIDE:
                raise too_large
            if getattr(file, "n_frames", 1) > 1:
                raise InputError(f"{path} holds several images, and a map is one")
            image = ImageOps.exif_transpose(file) or file
            # Pillow would clip 16-bit values instead of scaling them.
            if image.mode.startswith("I") and np.asarray(image).max() > 255:
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = image.convert("RGBA")
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(f"{path} is a damaged image: {error}") from None
    on_paper = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return np.asarray(on_paper)[..., :3], bool(np.asarray(image.getchannel("A")).min() < 255)
