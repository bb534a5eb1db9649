"""The views of a depth-first walk, and of a best-first one."""

import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.estimator import weighted
from searchlab.engine.nodes.best_first_walk import BestFirstWalk
from searchlab.engine.nodes.node import Node
from searchlab.engine.nodes.path import Path
from searchlab.engine.nodes.walk import BoundedWalk, ContourWalk, Walk
from searchlab.teaching.trace.timeline import Caption, Listing
from searchlab.teaching.trace.view import Context, Lists, Row, View, brief
from searchlab.wording import counted

ON_THE_PATH, UNTRIED = "current path", "untried"
_OUTCOMES = {  # for each outcome, the node's status and what to say
    "expanded": (ON_THE_PATH, "Expanded."),
    "goal": ("goal", "It is a goal."),
    "on the path": ("cycle", "Fails: it is on the path already."),
    "over the bound": ("over the bound", "Cut off by the bound."),
    "dead end": ("dead end", "Fails: a dead end."),
    "at the depth bound": ("at the depth bound", "Not expanded: at the depth bound."),
    "not expanded": ("backtracked", "Not expanded."),
}


def untried_children(path: Path, row: int) -> list[tuple[Any, Any]]:
    """The state and the choice of each child of the node in this row, in the order of trying."""
    frame, children = path.frames[row], []
    for choice in (path.choices[n] for n in range(frame.next, frame.end)):
        words = np.empty_like(path.task.start)
        path.space.apply(path.state_of(row), choice.move, Words.of(words))
        children.append((path.task.names.decode(words), choice))
    return children


class WalkView(View):
    """A step visits a node, or jumps back over several."""

    def __init__(self, context: Context, walk: Walk) -> None:
        super().__init__(context)
        self.walk, self.weights = walk, None
        if isinstance(walk, BoundedWalk):
            self.weights = walk.per_g, walk.per_h
        elif evaluation := context.algorithm.evaluation:
            f = evaluation(self.task, context.variant)
            self.weights = f.per_g, f.per_h
        self.path: list[int] = []  # from the root
        self.untried: dict[int, list[int]] = {}  # the children of its expanded nodes
        self.is_pending = False  # the last node has been entered, and has no outcome yet
        self.undone = 0  # expanded nodes that have been left since the last step
        self.root: int | None = self._add_root()
        self.timeline.unnumbered("Start", "The path is empty.", self._lists([self.root]))

    def entered(self, node: Node) -> None:
        self._visit("not expanded")
        if node.depth:
            self.path.append(self.untried[self.path[-1]].pop(0))
        else:
            self._leave(0)
            if self.root is None and self.context.parts_seen == 1:
                self.timeline.clear_tree()
            self.path, self.undone = [self._add_root() if self.root is None else self.root], 0
            self.root = None
        self.is_pending = True

    def expanded(self, node: Node) -> None:
        self.untried[self.path[-1]] = [
            self._add_child(self.path[-1], node, state, choice)
            for state, choice in untried_children(self.walk, node.number)
        ]
        self._visit("expanded")

    def pruned(self, node: Node, reason: str) -> None:
        self._visit(reason)

    def solution(self, node: Node, other_end: None) -> None:
        self._visit("goal")

    def backtracked(self, walk: Walk, depth: int) -> None:
        self._visit("not expanded")
        levels = len(self.path) - 1 - depth
        self._leave(depth + 1)
        if self.path and levels > 1:
            text = f"Jumps back {levels:,} levels, to the latest move that caused the failure."
            self._show("jumped back to", text)

    def finish(self, was_stopped: bool) -> None:
        if not was_stopped:
            self._visit("not expanded")
        if not self.path:
            self.timeline.unnumbered("Exhausted", "Nothing is left to try.", self._lists([]))

    def stored_states(self) -> list[tuple[str, Array]]:
        words = len(self.task.start)
        return [
            (ON_THE_PATH, walk.states.array.reshape(-1, words)[1 : walk.row + 1])
            for walk in self.parts(Walk)[-1:]
        ]

    def current_lists(self) -> Lists:
        path = next((states[::-1] for _, states in self.stored_states()), self.task.start[:0])
        return {"path": self.listing(len(path), path, ON_THE_PATH)}

    def _leave(self, kept: int) -> None:
        while len(self.path) > kept:
            if (node := self.path.pop()) in self.untried:
                self.undone += 1
                self.timeline.change(node, "backtracked")
                for child in self.untried.pop(node):
                    self.timeline.change(child, "jumped over")

    def _visit(self, outcome: str) -> None:
        if self.is_pending:
            status, text = _OUTCOMES.get(outcome, ("cut off", f"Not expanded: {outcome}."))
            self.timeline.change(self.path[-1], status)
            back = f"Back up {counted(self.undone, 'level')}. " * bool(self.undone)
            self._show(outcome, back + text)

    def _show(self, outcome: str, text: str) -> None:
        self.is_pending, self.undone = False, 0
        walk, row, frame = self.walk, self._first_columns(), self.walk.frames[len(self.path)]
        if isinstance(walk, ContourWalk):
            limit = self.task.in_units(walk.limit / walk.per_g)
            row |= {"f": self._f(frame.g, frame.h), "limit": limit}
            text += f" The bound on f is {brief(limit)}."
        elif self.weights:
            best = math.inf if math.isnan(walk.run.best_cost) else walk.run.best_cost
            row |= {"f": self._f(frame.g, frame.h), "limit": best}
            text += f" The cost to beat is {brief(best)}." * (best < math.inf)
        if "iterations" in self.context.algorithm.counters:
            row["iteration"] = walk.run.iterations
            text += f" This is iteration {walk.run.iterations:,}."
        waiting = [child for above in self.path[::-1] for child in self.untried.get(above, ())]
        self.timeline.step(text, self.path[-1], self._lists(waiting))
        self.context.add_row(row | self._last_columns(outcome, waiting))

    def _first_columns(self) -> Row:
        node, frame = self.path[-1], self.walk.frames[len(self.path)]
        row: Row = {"node": self.texts([node])[0], "parent": self.parent_text(node)}
        row |= {"depth": len(self.path) - 1}
        return row | {"g": self.task.in_units(frame.g), "h": self.task.in_units(frame.h)}

    def _last_columns(self, outcome: str, waiting: list[int]) -> Row:
        row: Row = {"outcome": outcome, "path": self.texts(self.path[::-1])}
        return row | {
            "open": self.texts(waiting),
            "open_parents": [*map(self.parent_text, waiting)],
        }

    def _add_root(self) -> int:
        caption = self._first_caption(0.0, self.task.start_estimate)
        return self.timeline.add(None, self.walk.root.state, UNTRIED, caption, self.heading)

    def _add_child(self, card: int, parent: Node, state: Any, choice: Any) -> int:
        caption = self._first_caption(parent.exact_g + choice.cost, choice.h)
        cost = self.task.in_units(choice.cost)
        return self.timeline.add(card, state, UNTRIED, caption, cost=cost)

    def _first_caption(self, g: float, h: float) -> Caption:
        return self.caption(self.task.in_units(g), self.task.in_units(h), self._f(g, h))

    def _f(self, g: float, h: float) -> float | None:
        if not self.weights:
            return None
        per_g, per_h = self.weights
        return self.task.in_units((per_g * g + weighted(per_h, h)) / (per_g or 1))

    def _lists(self, waiting: list[int]) -> Lists:
        return {"path": Listing.of(self.path[::-1]), UNTRIED: Listing.of(waiting)}


class BestFirstView(WalkView):
    """A step visits a node, or backs a value up to it. A node that is generated again keeps its card."""

    walk: BestFirstWalk

    def __init__(self, context: Context, walk: BestFirstWalk) -> None:
        super().__init__(context, walk)
        self.children: dict[int, list[int]] = {}  # of the path's expanded nodes, as in `choices`
        self.cards: dict[tuple[int, Any], int] = {}  # by parent and state

    def entered(self, node: Node) -> None:
        if not node.depth:
            super().entered(node)
            return
        taken = self.walk.frames[node.depth].next - 1 - self.walk.children_of(node.depth)[0]
        self.path.append(self.children[self.path[-1]][taken])
        self.is_pending = True

    def expanded(self, node: Node) -> None:
        parent = self.path[-1]
        self.children[parent] = []
        for state, choice in untried_children(self.walk, node.number):
            g = node.exact_g + choice.cost
            if (card := self.cards.get((parent, state))) is None:
                card = self.cards[parent, state] = self._add_child(parent, node, state, choice)
            status = "cycle" if math.isnan(choice.value) else UNTRIED
            self.timeline.change(card, status, self._caption_with(choice.value, g, choice.h))
            self.children[parent].append(card)
        self._visit("expanded")

    def revised(self, node: Node) -> None:
        self._visit("not expanded")
        if (children := self.children.pop(self.path[-1], None)) is None:
            return
        for child in children:
            self.timeline.change(child, "forgotten")
        value = self.walk.frames[node.number].value
        if math.isnan(value):
            self.timeline.change(self.path[-1], "backtracked")
            self._show("exhausted", "Nothing is left to try below it.")
        else:
            caption = self._caption_with(value, node.exact_g, node.exact_h)
            self.timeline.change(self.path[-1], "backed up", caption)
            text = f"Backs up F = {brief(self._in_units(value))}, and forgets its children."
            self._show("backed up", text)

    def backtracked(self, walk: Walk, depth: int) -> None:
        self.path.pop()

    def _show(self, outcome: str, text: str) -> None:
        self.is_pending, frame = False, self.walk.frames[len(self.path)]
        value, limit = self._in_units(frame.value), self._in_units(frame.limit)
        row = self._first_columns() | {"f": self._f(frame.g, frame.h)}
        row |= {"F": None if math.isnan(value) else value, "limit": limit}
        values = self._waiting(outcome == "backed up")
        waiting = sorted(values, key=values.__getitem__)
        text += f" The best alternative has F = {brief(limit)}." * (limit < math.inf)
        self.timeline.step(text, self.path[-1], self._lists(waiting))
        row |= self._last_columns(outcome, waiting) | {"open_f": sorted(values.values())}
        self.context.add_row(row)

    def _waiting(self, with_last: bool) -> dict[int, float]:
        """The F of each child that is off the path and may be tried, the deepest first."""
        path, values = set(self.path[:-1] if with_last else self.path), {}
        for row in range(len(self.path), 0, -1):
            first = self.walk.children_of(row)[0]
            for n, card in enumerate(self.children.get(self.path[row - 1], ()), first):
                if card not in path and not math.isnan(value := self.walk.choices[n].value):
                    values[card] = self._in_units(value)
        return values

    def caption(self, g: float, h: float, f: float | None = None) -> Caption:
        """F stands first. It begins as the node's own f."""
        if f is None:
            return super().caption(g, h)
        return f"F={brief(f)}", f"g={brief(g)} h={brief(h)}"

    def _caption_with(self, value: float, g: float, h: float) -> Caption:
        f, costs = self.walk.f_of(g, h), (self.task.in_units(g), self.task.in_units(h))
        if not value > f:
            return self.caption(*costs, self._in_units(f))
        first, second = self.caption(*costs, self._in_units(value))
        return first, f"f={brief(self._in_units(f))} {second}"

    def _in_units(self, value: float) -> float:
        return self.task.in_units(value / self.walk.per_g)

    def _lists(self, waiting: list[int]) -> Lists:
        return {"path": Listing.of(self.path[::-1]), "alternatives": Listing.of(waiting)}
