"""The watcher of AO*. A shared problem is drawn under each use, and reduced under the first."""

from collections import defaultdict
from typing import Any

import numpy as np

from searchlab.algorithms.and_or import FAILED, SOLVED
from searchlab.engine.nodes import NONE
from searchlab.engine.preparation import preparing
from searchlab.teaching.trace.story import Caption, Listing
from searchlab.teaching.trace.watcher import Lists, Stepped, Watcher, brief
from searchlab.wording import counted


class AndOrWatcher(Watcher):
    def begin(self) -> None:
        self.search.advance(0)  # which estimates the start
        self.cards: dict[int, list[int]] = defaultdict(list)  # the story's nodes for the search's
        self._add(None, self.search.root)
        self.story.aside("Start", "q is the least that a node can cost.", self._lists())

    def step(self) -> Stepped:
        search, before = self.search, int(self.search.graph.tally["expanded"])
        status, tally = search.advance(1), search.graph.tally
        if tally["expanded"] == before:
            return status, None
        with preparing("tracing"):
            tip = int(tally["selected"])
            for connector in search.heads(tip):
                card = self._add(self.cards[tip][0], connector)
                for part in search.heads(connector):
                    self._add(card, part)
            best = self._best()
            for node, cards in () if self.story.is_cut else self.cards.items():
                for card in cards:
                    self.story.change(card, self._status(node, best), self._caption(node))
            ways, total = counted(len(search.heads(tip)), "connector"), self._q(search.root)
            text = f"Expanded: {ways}. The start now has q = {brief(total)}."
            self.story.step(text, self.cards[tip][0], self._lists())
            return status, {
                "node": self._text(tip),
                "q": self._q(tip),
                "outcome": self._status(tip, []),
                "start_q": total,
                "marked": [str(self._state(n)) for n in best if self._is_connector(n)],
            }

    def mark_solution(self) -> None:
        for node, users in self._best().items():
            parents = {None, *(card for user in users for card in self.cards.get(user, ()))}
            for card in self.cards.get(node, ()):
                if self.story.nodes[card].parent in parents:
                    self.story.change(card, "solution", self._caption(node))

    def _best(self) -> dict[int, list[int]]:
        """The marked partial solution from the top: each node, with those that lead to it."""
        search = self.search
        best: dict[int, list[int]] = {search.root: []}
        for node in (order := [search.root]):
            is_problem = not self._is_connector(node)
            for below in [search.marked(node)] if is_problem else search.heads(node):
                if below != NONE and search.graph.nodes[node]["status"] != FAILED:
                    order += [below] * (below not in best)
                    best.setdefault(below, []).append(node)
        return best

    def _add(self, parent: int | None, node: int) -> int:
        card = self.story.add(
            parent, self._state(node), self._status(node, []), self._caption(node)
        )
        self.cards[node].append(card)
        return self.cards[node][-1]

    def _status(self, node: int, best: Any) -> str:
        known = self.search.graph.nodes[node]
        usual = "marked" if node in best else "expanded" if known["begin"] else "generated"
        return {SOLVED: "solved", FAILED: "unsolvable"}.get(int(known["status"]), usual)

    def _caption(self, node: int) -> Caption:
        own = (f"cost {brief(self._state(node).cost)}",) if self._is_connector(node) else ()
        return f"q={brief(self._q(node))}", *own

    def _lists(self) -> Lists:
        tips = [n for n in self._best() if self._status(n, []) == "generated"]
        return {"marked tips": Listing.of([self.cards[tip][0] for tip in tips])}

    def _is_connector(self, node: int) -> bool:
        return bool(self.search.graph.nodes[node]["is_connector"])

    def _q(self, node: int) -> float:
        return self.task.in_units(self.search.graph.nodes[node]["q"])

    def _state(self, node: int) -> Any:
        return self.task.names.decode(np.array([node - 1]))

    def _text(self, node: int) -> str:
        return self.task.names.show(self._state(node))
