"""What is known of a heuristic."""

from enum import IntEnum


class Properties(IntEnum):
    """Each implies those before it. ADMISSIBLE and CONSISTENT include h = 0 at the goals."""

    NONE = 0
    ADMISSIBLE = 1
    CONSISTENT = 2

    @property
    def admissible(self) -> bool:
        """It never overestimates."""
        return self >= Properties.ADMISSIBLE

    @property
    def consistent(self) -> bool:
        """It never falls by more than a move costs."""
        return self >= Properties.CONSISTENT
