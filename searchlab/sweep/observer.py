"""What a sweep tells whoever is watching. This one logs only what needs attention."""

import logging
from collections.abc import Mapping

from searchlab.sweep.planning.plan import Plan


class Observer:
    """Is told of a sweep's progress. Subclasses show it."""

    def planned(self, plan: Plan, to_do: int, superseded: int) -> None:
        """Before anything runs."""

    def noticed(self, note: str) -> None:
        """Something about the stored rows that the user should know."""
        logging.getLogger("searchlab").warning(note)

    def preparing(self, worker: int, activity: str | None, share_done: float | None) -> None:
        """A worker is compiling or building a table; None when it no longer is."""

    def progressed(self, statuses: Mapping[str, int]) -> None:
        """How this command's runs have ended so far. Called several times a second."""
