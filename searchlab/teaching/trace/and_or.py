"""The view of an AND/OR graph. A problem is drawn once, however many connectors lead to it."""

from itertools import islice
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.nodes.and_or_graph import FAILED, SOLVED, AndOrGraph
from searchlab.engine.nodes.node import NONE, Node
from searchlab.teaching.trace.timeline import Arc, Caption, Listing
from searchlab.teaching.trace.view import Context, Lists, View, brief
from searchlab.wording import counted


class AndOrView(View):
    """A step expands a tip, and revises the costs above it."""

    def __init__(self, context: Context, graph: AndOrGraph) -> None:
        super().__init__(context)
        self.graph, self.tip = graph, NONE
        self.to_revise: set[int] = set()
        self.cards: dict[int, int] = {}  # the timeline's nodes for the search's
        self.timeline.is_graph = True
        self._add(graph.root)
        self.timeline.unnumbered("Start", "q is the least that a node can cost.", self._lists())

    def expanded(self, node: Node) -> None:
        self.tip, connectors = node.number, self.graph.heads(node.number)
        self.to_revise |= {self.tip, *connectors}
        for connector in connectors:
            for each in connector, *self.graph.heads(connector):
                self._add(each)

    def revised(self, node: Node) -> None:
        graph = self.graph
        self.to_revise.discard(node.number)
        use = graph.nodes[node.number].last_use
        while use:
            if graph.nodes[graph.arcs[use].tail].is_queued:
                self.to_revise.add(graph.arcs[use].tail)
            use = graph.arcs[use].use_before
        if not self.to_revise:
            self._show()

    def _show(self) -> None:
        tip, best = self.tip, self._best()
        for node, card in () if self.timeline.is_cut else self.cards.items():
            self.timeline.change(card, self._status(node, best), self._caption(node))
            for head, arc in self._arcs(node):
                status = "marked" if node in best.get(head, ()) else "plain"
                self.timeline.link(card, self.cards[head], arc._replace(status=status))
        ways, total = counted(len(self.graph.heads(tip)), "connector"), self._q(self.graph.root)
        text = f"Expanded: {ways}. The start now has q = {brief(total)}."
        self.timeline.step(text, self.cards[tip], self._lists())
        self.context.add_row(
            {
                "node": self._text(tip),
                "q": self._q(tip),
                "outcome": self._status(tip, []),
                "start_q": total,
                "marked": [str(self._state(n)) for n in best if self._is_connector(n)],
            }
        )

    def mark_solution(self, path: Array) -> str:
        self.graph, timeline = self.parts(AndOrGraph)[-1], self.timeline
        if timeline.is_cut:
            self.cards = {}
        best = self._best()
        drawn = dict.fromkeys(islice(best, int(timeline.most_nodes)))
        for node in drawn:
            timeline.change(self._add(node), "solution", self._caption(node))
        for node in drawn:
            for head, arc in self._arcs(node):
                if head in drawn and node in best[head]:
                    timeline.link(self.cards[node], self.cards[head], arc)
        return f"Only its first {len(drawn):,} nodes are drawn." * (len(drawn) < len(best))

    def _arcs(self, node: int) -> list[tuple[int, Arc]]:
        """Each with its head, as it would be drawn in a solution."""
        known, is_connector = self.graph.nodes[node], self._is_connector(node)
        arcs = [self.graph.arcs[n] for n in range(known.begin, known.end)]
        times = [f"×{brief(arc.cost)}" * (is_connector and arc.cost > 1) for arc in arcs]
        return [
            (arc.head, Arc("solution", label, is_and=is_connector and len(arcs) > 1))
            for arc, label in zip(arcs, times, strict=True)
        ]

    def _best(self) -> dict[int, list[int]]:
        """The marked partial solution from the top: each node, with those that lead to it."""
        graph = self.graph
        best: dict[int, list[int]] = {graph.root: []}
        for node in (order := [graph.root]):
            is_problem = not self._is_connector(node)
            for below in [graph.nodes[node].marked] if is_problem else graph.heads(node):
                if below != NONE and graph.nodes[node].status != FAILED:
                    if below not in best:
                        order.append(below)
                    best.setdefault(below, []).append(node)
        return best

    def _add(self, node: int) -> int:
        if node not in self.cards:
            mark = self._status(node, []), self._caption(node)
            self.cards[node] = self.timeline.add(None, self._state(node), *mark)
        return self.cards[node]

    def _status(self, node: int, best: Any) -> str:
        known = self.graph.nodes[node]
        usual = "marked" if node in best else "expanded" if known.begin else "generated"
        return {SOLVED: "solved", FAILED: "unsolvable"}.get(known.status, usual)

    def _caption(self, node: int) -> Caption:
        own = (f"cost {brief(self._state(node).cost)}",) if self._is_connector(node) else ()
        return f"q={brief(self._q(node))}", *own

    def _lists(self) -> Lists:
        tips = [n for n in self._best() if self._status(n, []) == "generated"]
        return {"marked tips": Listing.of([self.cards[tip] for tip in tips])}

    def _is_connector(self, node: int) -> bool:
        return bool(self.graph.nodes[node].is_connector)

    def _q(self, node: int) -> float:
        return self.task.in_units(self.graph.nodes[node].q)

    def _state(self, node: int) -> Any:
        return self.task.names.decode(np.array([node - 1]))

    def _text(self, node: int) -> str:
        return self.task.names.show(self._state(node))
