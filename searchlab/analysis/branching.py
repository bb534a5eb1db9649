"""The formula T = B + B² + … + B^L, solved for B and for T."""

from typing import Any

import numpy as np
from scipy.special import exprel

from searchlab import errors
from searchlab.rows import measures


def effective_branching_factor(length: int, generated: float) -> float:
    """The B of a search that generated T nodes to find a solution of L moves.

    >>> round(effective_branching_factor(18, 43), 2)
    1.09
    """
    length, generated = (
        errors.whole("length", length, low=1),
        errors.number("generated", generated, low=1),
    )
    factor = measures.branching_factor(generated, length)
    assert factor is not None  # as both are at least 1
    return factor


def nodes_generated(branching: float, length: int) -> float:
    """The T of a search with the effective branching factor B, for a solution of L moves.

    >>> nodes_generated(2, 3)
    14.0
    """
    branching, length = errors.number("branching", branching), errors.whole("length", length)
    total = float(tree_size(branching, length)) if branching else 0.0
    return float(f"{total:.14g}")  # the last digits are round-off


def tree_size(branching: Any, depth: Any) -> Any:
    """B + B² + … + B^depth of numbers or arrays, in a form that holds at B = 1."""
    x = np.log(branching)
    with np.errstate(over="ignore"):
        return branching * depth * exprel(x * depth) / exprel(x)
