"""What a heuristic promises."""

from enum import IntEnum


class Promise(IntEnum):
    """Each implies those before it. Both real promises include h = 0 at the goals."""

    NOTHING = 0
    ADMISSIBLE = 1
    CONSISTENT = 2

    @property
    def admissible(self) -> bool:
        return self >= Promise.ADMISSIBLE

    @property
    def consistent(self) -> bool:
        return self >= Promise.CONSISTENT
