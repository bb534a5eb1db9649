"""Finds the installed fonts that have a text's characters, for whatever matplotlib draws."""

import functools

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

SANS, MONOSPACE = "DejaVu Sans", "DejaVu Sans Mono"  # matplotlib ships both


def families(text: str, first: str = SANS) -> list[str]:
    """The font families that a text needs, for matplotlib to try in turn."""
    return list(dict.fromkeys([first, *filter(None, map(family_with, sorted(set(text))))]))


@functools.cache
def family_with(character: str) -> str | None:
    """The name of a font family that has the character; None if none is installed."""
    if character.isascii() or ord(character) in _contents(font_manager.findfont(SANS))[1]:
        return SANS
    for path in _installed():
        family, codes = _contents(path)
        if ord(character) in codes:
            _register(path)
            return family
    return None


@functools.cache
def _installed() -> list[str]:
    return sorted(font_manager.findSystemFonts())


@functools.cache
def _register(path: str) -> None:
    font_manager.fontManager.addfont(path)  # it may be newer than matplotlib's list


@functools.cache
def _contents(path: str) -> tuple[str, frozenset[int]]:
    try:
        font = FT2Font(path)
    except OSError, RuntimeError:  # one that matplotlib cannot use
        return "", frozenset()
    is_real = font.scalable and "last" not in font.family_name.lower()  # Last Resort draws boxes
    return font.family_name, frozenset(font.get_charmap() if is_real else ())
