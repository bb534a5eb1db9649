"""A heuristic as the engine sees it: the space's native estimate, plus a weighted sum of terms.

The terms are called by address, so a new heuristic compiles one small function and not every
algorithm again.
"""

import math
from collections.abc import Sequence

from searchlab.engine.compiling.kernels import Callee, inline, kernel
from searchlab.engine.compiling.primitives import invoke, nearest_whole, unlikely
from searchlab.engine.compiling.structs import Array, Floats, Struct, Words
from searchlab.engine.space import Space

_NO_TERM = Callee(None)


class Term(Struct):
    """A heuristic, or a part of one."""

    def evaluate(self, state: Words, values: Words) -> float:
        """The exact estimate for `state`, which `values` holds unpacked."""
        raise NotImplementedError


class _Summand(Struct):
    """One weighted term of a sum, linked to the rest of the sum."""

    space: Space
    term: Term
    weight: float
    values: Words
    rest: Callee
    is_last: bool

    def add(self, state: Words, h: float) -> float:
        self.space.unpack(state, self.values)
        h += self.weight * self.term.evaluate(state, self.values)
        return h if self.is_last else invoke(self.rest, state, h)


class Estimator(Struct):
    """One heuristic on one space."""

    space: Space
    terms: Callee
    has_terms: bool
    is_incremental: bool  # it is native and whole, so it follows exactly from the parent's

    @staticmethod
    def of(
        space: Space, terms: Sequence[tuple[float, Term]], values: Array, is_whole: bool
    ) -> Estimator:
        """The space's native estimate plus these (weight, term) pairs.

        `values` is room for an unpacked state. `is_whole` says that the native estimate is always a
        whole number.
        """
        first = _NO_TERM
        for weight, term in reversed(terms):
            if weight:  # 0 times an infinite term is 0
                fields = {"weight": weight, "values": values, "is_last": first is _NO_TERM}
                first = Callee(
                    _Summand(space=space, term=term, rest=first, **fields).add, Words(), 0.0
                )
        has_terms = first is not _NO_TERM
        return Estimator(
            space=space, terms=first, has_terms=has_terms, is_incremental=is_whole and not has_terms
        )

    def estimate(self, state: Words) -> float:
        """The state's h, in exact units."""
        h = self.space.native_estimate(state)
        if not self.has_terms:
            return h
        h = invoke(self.terms, state, h)
        # Scaling can leave an estimate just off the whole number at which it ties with a cost.
        whole = nearest_whole(h)
        if unlikely(
            h != whole
        ):  # as a branch, so that the usual case does not wait for the rounding
            if math.isnan(h):
                raise ValueError("the heuristic returned NaN")
            return whole if abs(h - whole) <= 1e-11 * abs(h) else h
        return h

    def estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        """The estimate after `move`, where that of `state` is `h`. It may overwrite `spare`."""
        if self.is_incremental:
            return self.space.native_estimate_after(state, h, move, spare)
        self.space.apply(state, move, spare)
        return self.estimate(spare)


class Larger(Term):
    """The larger of two heuristics. Each has a space of its own, for its native estimate."""

    first: Estimator
    second: Estimator

    def evaluate(self, state: Words, values: Words) -> float:
        return max(self.first.estimate(state), self.second.estimate(state))


@kernel
def estimate_all(estimator: Estimator, states: Words, estimates: Floats) -> None:
    """Fills `estimates` in order, so that a failure shows how far it got."""
    for n in range(len(estimates)):
        estimates[n] = estimator.estimate(estimator.space.row(states, n))


@inline
def weighted(w: float, h: float) -> float:
    """w·h, which is 0 for w = 0 even if the estimate is infinite."""
    return w * h if w else 0.0
