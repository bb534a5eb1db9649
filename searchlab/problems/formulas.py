"""Reads a heuristic's formula, such as `manhattan+3*sequence` or `max(pdb,mine.py:h)`."""

import functools
import re
from typing import NamedTuple

from searchlab import usercode
from searchlab.errors import InputError, number

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_SUMMAND = re.compile(
    rf"\s*(?:({_NUMBER})\s*\*\s*)?(max\s*\(_*\)|\w+|(?!max\s*\()[^*]+?:[\w.]+)"
    rf"\s*(?:\*\s*({_NUMBER})\s*)?(?:\+(?=.)|$)"
)
# A path that starts with ./ may hold any sign, such as + or *.
_ONE_FILE = re.compile(r"\./(?:(?!\.py:).)*\.py:[\w.]+")
_MAX = re.compile(r"max\s*\((.*)\)", re.S)
_MAX_LENGTH, _MOST_MAXIMA = 2000, 20


class Summand(NamedTuple):
    weight: float
    name: str  # of one heuristic, or a whole `max(…)`


@functools.lru_cache(maxsize=256)
def parse(heuristic: str) -> tuple[Summand, ...]:
    """The summands of a formula."""
    if isinstance(heuristic, usercode.Given) or _ONE_FILE.fullmatch(heuristic):
        return (Summand(1.0, heuristic),)
    is_small = len(heuristic) <= _MAX_LENGTH and heuristic.count("(") <= _MOST_MAXIMA
    outline = _outline(heuristic) if is_small else ""
    summands: list[Summand] = []
    at = 0
    while at < len(heuristic) or not summands:
        if not (match := _SUMMAND.match(outline, at)):
            hint = "; in a YAML list, put a maximum in quotes" if "max" in heuristic else ""
            raise InputError(
                f"heuristic {heuristic!r} is not a name, a function such as mine.py:h, "
                "or a sum such as manhattan+3*sequence, or a maximum such as max(manhattan,pdb)"
                + hint
            )
        weight = float(match[1] or 1) * float(match[3] or 1)
        name = heuristic[match.start(2) : match.end(2)]
        summands.append(Summand(number("a weight in heuristic", weight, high=10**9), name))
        at = match.end()
    return tuple(summands)


@functools.lru_cache(maxsize=256)
def operands(name: str) -> tuple[str, ...]:
    """The formulas in a summand that is a maximum. Any other has none."""
    if isinstance(name, usercode.Given) or not (match := _MAX.fullmatch(name)):
        return ()
    parts = re.finditer(r"(?:^|,)([^,]*)", _outline(match[1]))
    found = tuple(match[1][part.start(1) : part.end(1)] for part in parts)
    if len(found) < 2:
        raise InputError(f"heuristic {name!r} needs two or more heuristics, as in max(a,b)")
    return found


def maximum(formulas: list[str]) -> str:
    """The formula for the largest of one or more."""
    return f"max({','.join(formulas)})" if len(formulas) > 1 else formulas[0]


@functools.lru_cache(maxsize=256)
def names(heuristic: str) -> tuple[str, ...]:
    """Every heuristic and function that a formula names."""
    found: list[str] = []
    for _, name in parse(heuristic):
        found += [each for operand in operands(name) for each in names(operand)] or [name]
    return tuple(found)


def spelled(heuristic: str) -> str:
    """One spelling for each formula."""
    if isinstance(heuristic, usercode.Given):
        return heuristic
    summands = [(w, maximum([*map(spelled, operands(n))] or [n])) for w, n in parse(heuristic)]
    return "+".join(name if w == 1 else f"{w:.15g}*{name}" for w, name in summands)


def _outline(text: str) -> str:
    """With `_` for each character inside brackets, so that a pattern sees only the top level."""
    letters, depth = [], 0
    for letter in text:
        depth -= letter == ")" and depth > 0
        letters.append("_" if depth else letter)
        depth += letter == "("
    return text if depth else "".join(letters)
