"""The view of a line of play."""

import math
from itertools import pairwise

from searchlab.engine.compiling.structs import Array
from searchlab.engine.nodes.line_of_play import LineOfPlay
from searchlab.engine.nodes.node import Node
from searchlab.teaching.trace.paths import ON_THE_PATH, UNTRIED, untried_children
from searchlab.teaching.trace.timeline import Arc, Caption, Listing
from searchlab.teaching.trace.view import Context, Lists, View, brief
from searchlab.wording import counted


class GameView(View):
    """A step visits a node, or backs a child's value up to it."""

    def __init__(self, context: Context, line: LineOfPlay) -> None:
        super().__init__(context)
        self.line = line
        self.shows_window = context.algorithm.arguments(context.variant).get("prunes", True)
        self.path = [self.timeline.add(None, line.root.state, UNTRIED)]
        self.untried: dict[int, list[int]] = {}
        self.players: dict[int, str] = {}
        self.windows: dict[int, tuple[float, float]] = {}  # as each node was given them
        self.best: dict[int, tuple[int, float]] = {}  # each node's best child so far, and its value
        self.timeline.unnumbered("Start", "Values are MAX's.", self._lists())

    def entered(self, node: Node) -> None:
        del self.path[node.depth :]
        self.path.append(self.untried[self.path[-1]].pop(0))

    def expanded(self, node: Node) -> None:
        card, here = self.path[-1], self.line.position
        children = untried_children(self.line, node.number)
        self.untried[card] = [self.timeline.add(card, state, UNTRIED) for state, _ in children]
        self.windows[card] = here.alpha, here.beta
        self.players[card] = player = "MAX" if here.maximises else "MIN"
        self.timeline.change(card, ON_THE_PATH, self._caption(player))
        self._show("expanded", f"{player} has {counted(len(children), 'move')} to try.")

    def pruned(self, node: Node, reason: str) -> None:
        if reason == "cut off":
            text, moves = self._back_up(), self.untried[self.path[-1]]
            for sibling in moves:
                self.timeline.change(sibling, "cut off")
            self._show(reason, f"{text} Now α ≥ β, which cuts off {counted(len(moves), 'move')}.")
        else:
            value = brief(self.line.position.value + 0.0)
            kind = "value" if reason == "game over" else "estimate"
            self.timeline.change(self.path[-1], "leaf", (f"v={value}",))
            self._show(reason, f"{reason.capitalize()}: its {kind} is {value}.")

    def revised(self, node: Node) -> None:
        self._show("backed up", self._back_up())

    def mark_solution(self, path: Array) -> str:
        value = brief(self.context.search.run.more_columns["value"])
        timeline, decode, caption = self.timeline, self.task.names.decode, (f"v={value}",)
        line = timeline.mark_route(len(path) - 1, lambda n: (decode(path[n]), caption, None))
        if len(line) == 1:
            timeline.change(line[0], caption=caption)
            return ""
        player = self.players[self.path[0]]
        timeline.change(line[0], caption=(*caption, player))
        for ends in pairwise(line):
            timeline.link(*ends, None)
        timeline.link(line[0], line[1], Arc("solution", "best move"))
        return f"It is the best line of play, and begins with {player}'s best move."

    def _back_up(self) -> str:
        line = self.line
        child, value = self.path[line.row], line.positions[line.row + 1].value + 0.0
        del self.path[line.row :]
        if child in self.untried:
            self.timeline.change(
                child, "backed up", (self._claim(child, value), self.players[child])
            )
        player = self.players[self.path[-1]]
        so_far = f"v{'≥' if player == 'MAX' else '≤'}{brief(line.position.value + 0.0)}"
        self.timeline.change(self.path[-1], caption=self._caption(so_far))
        return f"{brief(value)} comes up to {player}.{self._note_best(child)}"

    def _note_best(self, child: int) -> str:
        """A node's value changes only when a better move is found."""
        parent, value = self.path[-1], self.line.position.value
        if known := self.best.get(parent):
            if known[1] == value:
                return ""
            self.timeline.link(parent, known[0], None)
        self.best[parent] = child, value
        self.timeline.link(parent, child, Arc("best move"))
        return " That is its best move so far."

    def _claim(self, node: int, value: float) -> str:
        """Outside the window that a node was given, alpha-beta learns only a bound on its value."""
        alpha, beta = self.windows[node]
        sign = "≤" if -math.inf < value <= alpha else "≥" if beta <= value < math.inf else "="
        return f"v{sign if self.shows_window else '='}{brief(value)}"

    def _caption(self, head: str) -> Caption:
        here = self.line.position
        window = f"α={brief(here.alpha + 0.0)} β={brief(here.beta + 0.0)}"
        return (head, window) if self.shows_window else (head,)

    def _show(self, outcome: str, text: str) -> None:
        node, here = self.path[-1], self.line.position
        self.timeline.step(text, node, self._lists())
        self.context.add_row(
            {
                "node": self.texts([node])[0],
                "parent": self.parent_text(node),
                "depth": self.line.depth,
                "player": self.players.get(node, ""),
                "alpha": here.alpha + 0.0 if self.shows_window else None,
                "beta": here.beta + 0.0 if self.shows_window else None,
                "value": None if outcome == "expanded" else here.value + 0.0,
                "outcome": outcome,
            }
        )

    def _lists(self) -> Lists:
        return {"path": Listing.of(self.path[::-1])}
