"""The evaluation function f and the tie rule, which together put OPEN in order."""

import functools
import math
from fractions import Fraction
from typing import Any, NamedTuple

from searchlab.engine.compiling.kernels import Callee
from searchlab.engine.compiling.primitives import invoke, unlikely
from searchlab.engine.compiling.structs import Struct
from searchlab.engine.estimator import weighted

MAX_DENOMINATOR = 100_000


class TieRule(NamedTuple):
    """Among nodes of equal f, the lower per_h·h + per_depth·depth goes first; then age decides."""

    summary: str
    per_h: float = 0.0
    per_depth: float = 0.0
    newest_first: bool = True
    at_random: bool = False


TIES = {
    "low_h": TieRule("lower h, then the newest", per_h=1.0),
    "shallow": TieRule("lower depth, then the oldest", per_depth=1.0, newest_first=False),
    "fifo": TieRule("the oldest", newest_first=False),
    "lifo": TieRule("the newest"),
    "random": TieRule("at random, from the run's seed", at_random=True),
}
_NO_FORMULA = Callee(None)


def common_denominator(*decimals: float) -> int:
    """Of the numbers as they are written, and not as floats round them: 10 for 1.5 and 0.2."""
    return math.lcm(*(Fraction(str(decimal)).denominator for decimal in decimals))


@functools.lru_cache(maxsize=1024)
def whole_multiples(*decimals: float) -> tuple[float, ...]:
    """1 and the decimals, scaled to whole numbers in the same ratio: 1.5 gives (2, 3).

    If that would take a number above `MAX_DENOMINATOR`, they are given unscaled.
    """
    ratios = [Fraction(1), *(Fraction(str(decimal)) for decimal in decimals)]
    common = common_denominator(*decimals)
    if max(ratios) * common > MAX_DENOMINATOR:
        return 1.0, *decimals
    return tuple(float(ratio * common) for ratio in ratios)


class Formula(Struct):
    """An f that is not a weighted sum of g and h."""

    w: float
    is_exact = True  # it answers in exact units, and not in the problem's
    scale = 1.0  # it gives f times this

    def evaluate(self, g: float, h: float, depth: int) -> float:
        """The f for exact g and h. It is never given an infinite h, which could lead to NaN."""
        raise NotImplementedError


class Evaluation(Struct):
    """f = per_g·g + per_h·h on exact values, or a formula. Its values are in a scale of its own."""

    per_g: float
    per_h: float
    formula: Callee
    has_formula: bool
    tie_per_h: float
    tie_per_depth: float
    newest_first: bool
    ties_at_random: bool
    has_tie_rule: bool
    fall: float  # what `lower_weight` takes off per_h

    def __init__(self, per_g: float, per_h: float, ties: str | None, formula: Any = None) -> None:
        """Without `ties`, the oldest of equal nodes goes first."""
        rule = TIES[ties or "fifo"]
        _, self.tie_per_h, self.tie_per_depth, self.newest_first, self.ties_at_random = rule
        callee = Callee(formula.evaluate, 0.0, 0.0, 0) if formula else _NO_FORMULA
        super().__init__(per_g=per_g, per_h=per_h, formula=callee, has_formula=bool(formula))
        self.has_tie_rule, self.is_exact = bool(ties), not formula or formula.is_exact

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def weighted(w: float, ties: str | None = None) -> Evaluation:
        """g + w·h. A short decimal is scaled to whole weights, so that equal f values tie exactly."""
        return Evaluation.falling(w, 0.0, ties)

    @staticmethod
    def falling(w: float, step: float, ties: str | None) -> Evaluation:
        """As `weighted`, but for one search only, since `lower_weight` takes `step` off w."""
        per_g, per_h, fall = whole_multiples(w, step)
        f = (_UsualEvaluation if ties == "low_h" else Evaluation)(per_g, per_h, ties)
        f.fall = fall
        return f

    @staticmethod
    @functools.cache
    def greedy(ties: str | None = None) -> Evaluation:
        """f = h."""
        return Evaluation(0.0, 1.0, ties)

    @staticmethod
    def by_formula(formula: Formula, ties: str | None) -> Evaluation:
        """f as the formula gives it. `formula.w` says about how much more h counts than g."""
        return Evaluation(formula.scale, formula.scale * formula.w, ties, formula)

    @property
    def w(self) -> float:
        """The weight of h."""
        return self.per_h / self.per_g

    def lower_weight(self) -> None:
        """Lower w by its step, but not below 1. The open lists that use it must then be refilled."""
        self.per_h = max(self.per_h - self.fall, self.per_g)

    def scale(self, unit: float) -> float:
        """Its value for a cost of 1, on a problem with this unit."""
        return (self.per_g or 1.0) * unit if self.is_exact else 1.0

    def of(self, node: Any) -> float:
        """The f of a node."""
        return self.value(node.exact_g, node.exact_h, node.depth)

    def of_cost(self, exact_cost: float) -> float:
        """The f of a goal that is reached at this cost."""
        return self.per_g * exact_cost

    def value(self, g: float, h: float, depth: int) -> float:
        """The f for exact g and h."""
        if unlikely(abs(h) == math.inf):
            return h if self.has_tie_rule else self.per_g * g + weighted(self.per_h, h)
        if not self.has_formula:
            return self.per_g * g + self.per_h * h
        f = invoke(self.formula, g, h, depth) + 0.0  # never -0.0
        if math.isnan(f):
            raise ValueError("the priority function returned NaN")
        return f

    def tie(self, g: float, h: float, depth: int) -> float:
        """The value that orders nodes of equal f, lowest first.

        Among nodes with an infinite estimate the cheapest goes first, so that none is reopened.
        """
        if unlikely(abs(h) == math.inf):
            return g if self.has_tie_rule else 0.0
        return self.tie_per_depth * depth if self.tie_per_depth else self.tie_per_h * h + 0.0


class _UsualEvaluation(Evaluation):
    """A weighted sum with the tie rule `low_h`, as constants."""

    has_formula, ties_at_random, has_tie_rule, newest_first = False, False, True, True
    tie_per_h, tie_per_depth = 1.0, 0.0
