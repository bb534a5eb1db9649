"""Watchers for the searches that keep OPEN and CLOSED."""

import math
from collections import Counter

from searchlab.algorithms.best_first_loop import BestFirst
from searchlab.algorithms.staged import Staged
from searchlab.engine.jit import Array
from searchlab.engine.nodes import CLOSED, DROPPED, NONE, OPEN, PASSING
from searchlab.engine.preparation import preparing
from searchlab.engine.task import Status
from searchlab.teaching.trace.mirror import Mirror
from searchlab.teaching.trace.story import LISTED, Caption, Listing
from searchlab.teaching.trace.watcher import FROM_THE_GOAL, Lists, Row, Stepped, Watcher, brief
from searchlab.wording import counted


class _WithMirrors(Watcher):
    mirrors: list[Mirror]

    @property
    def goal(self) -> int:
        """The row of a goal that has been selected, and so has left OPEN."""
        return NONE

    def held(self) -> list[tuple[str, Array]]:
        kinds = (DROPPED,), (CLOSED, PASSING), (OPEN,)
        return [mirror.held(*statuses) for statuses in kinds for mirror in self.mirrors]

    def glance(self) -> Lists:
        return {k: v for mirror in self.mirrors for k, v in mirror.glance(self.goal).items()}

    def lists(self) -> Lists:
        lists = {}
        for mirror in self.mirrors:
            lists[mirror.statuses[OPEN]] = Listing.of(mirror.open_nodes(but=self.goal))
            lists[mirror.statuses[CLOSED]] = Listing.of(mirror.closed_nodes())
        return lists

    def columns(self, mirror: Mirror) -> Row:
        """OPEN in the order in which it would be selected, and CLOSED with the newest node first."""
        return {
            "open": self.texts(mirror.open_nodes(but=self.goal)),
            "open_f": [f for row, f in mirror.waiting.items() if row != self.goal],
            "closed": self.texts(mirror.closed_nodes()),
        }


class BestFirstWatcher(_WithMirrors):
    """OPEN and CLOSED are as the step leaves them."""

    def begin(self) -> None:
        gone = "dropped" if isinstance(self.search, Staged) else "backtracked"
        self.mirrors = [Mirror(self, self.search.storage, self.heading, ("OPEN", "CLOSED"), gone)]
        self.mirrors[0].sync()
        self.story.aside("Start", "OPEN holds the first node.", self.lists())

    @property
    def goal(self) -> int:
        row = int(self.search.progress["goal"])
        return row if row == self.mirrors[0].pending else NONE

    def step(self) -> Stepped:
        mirror, story = self.mirrors[0], self.story
        if (row := mirror.select()) == NONE:
            return self.search.advance(1), None
        with preparing("tracing"):
            node, passing = mirror.nodes[row], mirror.status(row) == PASSING
            selected, before = mirror.selected(), mirror.expanded
        status = BestFirst.advance(self.search, 1)  # a stage ends apart, so that both are seen
        if mirror.pending and status != Status.SOLVED:
            return status, None
        outcome = "expanded" if mirror.expanded > before else "not expanded"
        if status == Status.SOLVED:
            outcome = "a child is the goal" if outcome == "expanded" else "goal"
        with preparing("tracing"):
            news = mirror.sync()
            if passing:
                story.aside("Propagation", "It passes its cheaper g on.", self.lists(), node)
            else:
                story.step(_told(outcome, news, mirror.status(row)), node, self.lists())
        if not status and isinstance(self.search, Staged):
            status = self._end_stage()
        with preparing("tracing"):
            row_of_table = selected | {"outcome": outcome} | self.columns(mirror)
        return status, None if passing else row_of_table

    def _end_stage(self) -> Status | None:
        stage, status = self.search.stages, self.search.advance(0)
        if self.search.stages > stage:
            with preparing("tracing"):
                gone = counted(self.mirrors[0].sync()["gone"], "node")
                text = f"Memory is full. The best of OPEN and their paths stay: {gone} dropped."
                self.story.aside(f"End of stage {stage:,}", text, self.lists())
        return status


class BothEndsWatcher(_WithMirrors):
    """The table's lists are those of the side that moved."""

    def begin(self) -> None:
        ahead, behind = self.search.sides
        self.mirrors = [
            Mirror(self, ahead, "from the start", ("OPEN", "CLOSED"), "dropped"),
            Mirror(self, behind, FROM_THE_GOAL, ("backward OPEN", "backward CLOSED"), "dropped"),
        ]
        for mirror in self.mirrors:
            mirror.sync()
        self.story.aside("Start", "Each OPEN holds one end.", self.lists())

    def step(self) -> Stepped:
        search, rows = self.search, [mirror.select() for mirror in self.mirrors]
        if NONE in rows:
            return search.advance(1), None
        with preparing("tracing"):
            heads = [(mirror.selected(), mirror.expanded) for mirror in self.mirrors]
        status, moved = search.advance(1), int(search.meeting["side"])
        mirror, (selected, before) = self.mirrors[moved], heads[moved]
        if mirror.pending:
            return status, None
        side, best = ("forward", "backward")[moved], float(search.meeting["cost"]) / self.task.unit
        with preparing("tracing"):
            outcome = "expanded" if mirror.expanded > before else "not expanded"
            text = _told(outcome, mirror.sync(), CLOSED)
            text += f" The best meeting costs {brief(best)}." * math.isfinite(best)
            self.story.step(text, mirror.nodes[rows[moved]], self.lists())
            return status, {"side": side} | selected | {"best_meeting": best} | self.columns(mirror)

    def mark_solution(self) -> None:
        (path, costs), (ahead, behind) = self.solution(), self.mirrors
        met = len(ahead.storage.path_to(int(self.search.meeting["nodes"][0]))) - 1
        halves = (
            (ahead.task, path[: met + 1], costs, ahead.heading),
            (behind.task, path[met:][::-1], costs[-1] - costs[::-1], behind.heading),
        )
        for half in halves:
            self.story.change(self.mark_path(*half), "meeting")


class ThreeListsWatcher(Watcher):
    """The lists are as they stand when the state becomes current, the latest entry first."""

    def begin(self) -> None:
        self.mirror = Mirror(self, self.search.storage, self.heading, ("NPS", "PS"), "NSS")
        self.path: list[int] = []
        self.dead: list[int] = []
        self.mirror.sync()
        self.story.aside("Start", "NPS holds the first state.", self._listed(self._lists()))

    def step(self) -> Stepped:
        mirror, row = self.mirror, self.mirror.select()
        if row != NONE and self.path[:1] == [row]:
            return self.search.advance(1), None
        with preparing("tracing"):
            mirror.sync()
            path = mirror.ancestry() if row != NONE else []
            failed = [old for old in reversed(self.path) if old not in path]
            self.dead, self.path = failed + self.dead, path
            for old in failed:
                self.story.change(mirror.nodes[old], "NSS")
            lists = self._lists()
            text = f"Backtracked: {counted(len(failed), 'state')} to NSS. " * bool(failed)
            if path:
                self.story.change(mirror.nodes[row], "PS")
                self.story.step(f"{text}This state joins PS.", lists["PS"][0], self._listed(lists))
            else:
                self.story.aside("NPS is empty", text, self._listed(lists))
            texts: Row = {name: self.texts(nodes) for name, nodes in lists.items()}
        return self.search.advance(1), {"node": texts["PS"][0], **texts} if path else None

    def caption(self, g: float, h: float, f: float | None = None) -> Caption:
        return ()

    def held(self) -> list[tuple[str, Array]]:
        mirror = self.mirror
        closed, path = mirror.states(mirror.rows(CLOSED)), mirror.states(self._path_now())
        return [("NSS", closed), mirror.held(OPEN), ("PS", path)]

    def glance(self) -> Lists:
        mirror, path = self.mirror, self._path_now()
        waiting = sorted({*mirror.rows(OPEN).tolist(), *path}, reverse=True)
        return {
            "PS": self.listing(len(path), mirror.states(path[:LISTED]), "PS"),
            "NPS": self.listing(len(waiting), mirror.states(waiting[:LISTED]), "NPS"),
            "NSS": Listing(len(mirror.rows(OPEN, CLOSED)) - len(waiting), []),
        }

    def _path_now(self) -> list[int]:
        return self.mirror.ancestry() if self.mirror.pending else []

    def _lists(self) -> dict[str, list[int]]:
        waiting = sorted({*self.mirror.rows(OPEN).tolist(), *self.path}, reverse=True)
        lists = {"PS": self.path, "NPS": waiting, "NSS": self.dead}
        return {name: [self.mirror.nodes[row] for row in rows] for name, rows in lists.items()}

    @staticmethod
    def _listed(lists: dict[str, list[int]]) -> Lists:
        return {name: Listing.of(nodes) for name, nodes in lists.items()}


def _told(outcome: str, news: Counter[str], status: int) -> str:
    if outcome == "goal":
        return "It is a goal."
    if outcome == "not expanded":
        if status == DROPPED:
            return "Dropped, without being expanded."
        return "Not expanded: a dead end, or at the depth bound."
    text = f"Expanded: {counted(news['new'], 'new node')}"
    if news["replaced"]:
        text += f", {news['replaced']:,} by a better path to a known state"
    return text + (". A child is the goal." if outcome != "expanded" else ".")
