"""Views of a search graph: as OPEN and CLOSED, or as PS, NPS and NSS."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.engine.nodes import table
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.node import Node
from searchlab.engine.runtime.stepping import Stepper
from searchlab.problems.graph.problem import GraphProblem
from searchlab.teaching.trace.lists import CLOSED, OPEN, Entry, GraphLists
from searchlab.teaching.trace.timeline import Arc, Caption, Listing
from searchlab.teaching.trace.view import FROM_THE_GOAL, Context, Lists, Row, View, brief
from searchlab.wording import counted

_STORED = {  # the engine's statuses for each of ours, in the order of painting
    "dropped": (table.DROPPED,),
    CLOSED: (table.CLOSED, table.PROPAGATING),
    OPEN: (table.OPEN, table.UNCHECKED),
}
_MEETING = Arc("meeting", "meeting")


@dataclass
class _Step:
    """All that happens from the selection of one node to that of the next."""

    entry: Entry
    is_backward: bool
    f: float | None
    outcome: str = ""
    children: int = 0
    repaired: list[str] = field(default_factory=list)
    pruned: list[str] = field(default_factory=list)
    known: list[str] = field(default_factory=list)  # successors that were discarded as duplicates
    meeting: str = ""


class GraphView(View):
    """The lists are as a step leaves them. The table has those of the side that moved."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sides = [GraphLists() for _ in range(2 if self.task.opposite else 1)]
        self.step: _Step | None = None
        self.has_begun = False
        self._replaced: Entry | None = None  # by the node that is about to be generated
        self._arcs: list[tuple[Entry, Entry, Arc | None]] = []  # that wait for their ends' cards
        self._meeting: tuple[Entry, Entry] | None = None

    def generated(self, node: Node) -> None:
        side = self._side(node.owner)
        if node.parent and not self._entry(node.parent).propagates:
            self._step_of(node.parent).children += 1
        side.forget_from(node.number, "backtracked")
        entry = side.add(node)
        if old := self._replaced:
            if node.owner.statuses[node.number] == table.PROPAGATING:
                entry.status, entry.since, entry.propagates = CLOSED, old.since, True
            self._replaced = None
            self._repair(side, old, entry)

    def replaced(self, old: Node, new: Node) -> None:
        if new.number < new.owner.size:  # it was checked for duplicates only now
            self._repair(self._side(new.owner), self._entry(old), self._entry(new))
        else:
            self._replaced = self._entry(old)

    def pushed(self, open_list: Any, node: Node, priority: float, tie: float) -> None:
        self._side(node.owner).push(open_list, self._entry(node), priority, tie)

    def popped(self, open_list: Any, node: Node) -> None:
        self._select(node)
        self._side(node.owner).pop(open_list, self._entry(node))

    def removed(self, open_list: Any, node: Node) -> None:
        self._entry(node).places.pop(id(open_list), None)

    def expanded(self, node: Node) -> None:
        self._step_of(node).outcome = "expanded"
        self._side(node.owner).forget_from(node.owner.size, "backtracked")
        if isinstance(node.owner.task.names, GraphProblem):
            self._note_duplicates(node)

    def propagated(self, node: Node) -> None:
        self._entry(node).propagates = False

    def pruned(self, node: Node, reason: str) -> None:
        entry = self._entry(node)
        step = self.step or self._step_of(node)
        if step.entry is entry:
            step.outcome = reason
        else:
            step.pruned.append(f"{entry.text} ({reason})")
        status = {"dropped": "dropped", "duplicate": "replaced"}.get(reason, CLOSED)
        if entry.status in (OPEN, CLOSED):
            self._side(node.owner).set_status(entry, status)

    def solution(self, node: Node, other_end: Node | None) -> None:
        if other_end is not None:
            if self._meeting:
                self._arcs.append((*self._meeting, None))
            self._meeting = self._entry(node), self._entry(other_end)
            self._arcs.append((*self._meeting, _MEETING))
            if self.step:
                self.step.meeting = self._meeting[0].text
        elif self.step and self._entry(node).parent is self.step.entry:
            self.step.outcome = "a child is the goal"
        else:
            self._step_of(node).outcome = "goal"

    def renumbered(self, graph: Any, old_numbers: Array) -> None:
        self.end_step()
        dropped = counted(self._side(graph).keep_only(old_numbers.tolist()), "node")
        text = f"The best of OPEN and their paths stay: {dropped} dropped."
        self.timeline.unnumbered(f"End of stage {graph.run.iterations:,}", text, self.lists())

    def restarted(self, graph: Any) -> None:
        self.end_step()
        side = self._side(graph)
        side.keep_only([])
        if self.context.parts_seen == len(self.sides) == 1:
            side.changed.clear()
            self._arcs.clear()
            self.timeline.clear_tree()
            self.has_begun = False

    def finish(self, was_stopped: bool) -> None:
        if was_stopped and self.step and not self.step.outcome:
            self._side_of(self.step).set_status(self.step.entry, OPEN)
            self.step = None
        self.end_step()

    def end_step(self) -> None:
        """Show the step that has been going on, or the start if there has been none."""
        step, self.step = self.step, None
        if not self.has_begun and any(side.entries for side in self.sides):
            self.has_begun = True
            self.timeline.unnumbered("Start", "Nothing has been selected yet.", self.lists())
        if not step:
            return
        entry, side, outcome = step.entry, self._side_of(step), step.outcome or "not expanded"
        waiting, closed, text = side.open(), side.closed(), _step_text(step)
        row: Row = {"node": entry.text, "parent": entry.parent_text, "depth": entry.depth}
        row |= {"g": entry.g, "h": entry.h, "f": step.f}
        row |= {} if side.focal is None else {"d": entry.d}
        row["outcome"] = outcome
        if len(self.sides) == 2:
            best = self.context.search.run.best_cost
            row = {"side": "backward" if step.is_backward else "forward"} | row
            row["best_meeting"] = math.inf if math.isnan(best) else best
            text += "" if math.isnan(best) else f" The best meeting costs {brief(best)}."
        row |= {
            "open": [each.text for each in waiting],
            "open_f": [each.f for each in waiting],
            "open_parents": [each.parent_text for each in waiting],
            "closed": [each.text for each in closed],
            "closed_parents": [each.parent_text for each in closed],
            "repaired": step.repaired,
            "pruned": step.pruned,
        }
        if side.focal is not None:
            row["open_d"] = [each.d for each in waiting]
        lists = self.lists()  # which also draws the entry
        self.timeline.step(text, entry.card, lists)
        self.context.add_row(row)

    def begin_step(self, step: _Step) -> None:
        """A node enters CLOSED when it is selected."""
        self.step = step
        if step.entry.status in (OPEN, CLOSED):
            self._side_of(step).set_status(step.entry, CLOSED)

    def lists(self) -> Lists:
        """Bring the tree up to date, and give the lists that stand beside it."""
        self.draw()
        return {
            self.name(status, number): Listing.of([entry.card for entry in entries])
            for number, side in enumerate(self.sides)
            for status, entries in ((OPEN, side.open()), (CLOSED, side.closed()))
        }

    def draw(self) -> None:
        """Give the timeline the nodes that are new or have changed."""
        for number, side in enumerate(self.sides):
            # Siblings are drawn in the order of adding, which should be that of leaving a stack.
            changed = reversed(side.changed) if side.has_stack else side.changed
            for entry in sorted(changed, key=lambda entry: entry.depth):
                status = self.name(entry.status, number)
                caption = self.caption(entry.g, entry.h, entry.f)
                if entry.d is not None and caption:
                    caption = f"{caption[0]} d={brief(entry.d)}", *caption[1:]
                if entry.card >= 0:
                    self.timeline.change(entry.card, status, caption)
                elif entry.parent:
                    parent, cost = entry.parent.card, entry.g - entry.parent.g
                    entry.card = self.timeline.add(parent, entry.state, status, caption, cost=cost)
                else:
                    heading = self._heading(number)
                    entry.card = self.timeline.add(None, entry.state, status, caption, heading)
            side.changed.clear()
        for tail, head, arc in self._arcs:
            self.timeline.link(tail.card, head.card, arc)
        self._arcs.clear()

    def name(self, status: str, side: int) -> str:
        """What the picture calls a status."""
        return f"backward {status}" if side and status in (OPEN, CLOSED) else status

    def stored_states(self) -> list[tuple[str, Array]]:
        return [
            (self.name(status, self._is_backward(graph)), graph.live_states()[_rows(graph, status)])
            for status in _STORED
            for graph in self.parts(SearchGraph)
        ]

    def current_lists(self) -> Lists:
        """Only their sizes, because a search graph does not store the order of closing."""
        return {
            self.name(status, self._is_backward(graph)): Listing(len(_rows(graph, status)), [])
            for graph in self.parts(SearchGraph)
            for status in (OPEN, CLOSED)
        }

    def mark_solution(self, path: Array) -> str:
        meeting, names = self.context.search.run.more_columns.get("meeting"), self.task.names
        costs = self.costs_along(path)
        if meeting is None or not self.task.opposite:
            self.mark_path(self.task, path, costs, self._heading(0))
            return ""
        met = next(n for n, words in enumerate(path) if names.show(names.decode(words)) == meeting)
        halves = (
            (self.task, path[: met + 1], costs, self._heading(0)),
            (self.task.opposite, path[met:][::-1], costs[-1] - costs[::-1], self._heading(1)),
        )
        if self._meeting:
            self.timeline.link(self._meeting[0].card, self._meeting[1].card, None)
        ahead, behind = (self.mark_path(*half) for half in halves)
        for card in ahead, behind:
            self.timeline.change(card, "meeting")
        self.timeline.link(ahead, behind, _MEETING)
        return f"Its two halves meet at {meeting}."

    def _note_duplicates(self, node: Node) -> None:
        """The engine discards them without an event, but a graph's arcs can be read again."""
        graph, entry = node.owner, self._entry(node)
        known = self._side(graph).newest
        ancestors = {each.state: each for each in entry.path()} if graph.is_tree else {}
        successors, _, costs = Stepper(graph.task).successors(graph.state_of(node.number).array)
        for state, cost in zip(map(graph.task.names.decode, successors), costs, strict=True):
            twin = ancestors.get(state) or known.get(state)
            is_way_back = entry.parent is not None and state == entry.parent.state
            if twin and twin is not entry and twin.parent is not entry and not is_way_back:
                self._arcs.append((entry, twin, Arc("duplicate", cost=graph.task.in_units(cost))))
                self._step_of(node).known.append(twin.text)

    def _select(self, node: Node) -> _Step:
        self.end_step()
        entry = self._entry(node)
        self.begin_step(step := _Step(entry, self._is_backward(node.owner), entry.f))
        return step

    def _step_of(self, node: Node) -> _Step:
        """An algorithm may deal with a node that it has not popped from any list."""
        is_selected = self.step and self.step.entry is self._entry(node)
        return self.step if self.step and is_selected else self._select(node)

    def _repair(self, side: GraphLists, old: Entry, new: Entry) -> None:
        if old.status == "dropped":  # the search had given up on it, so any path will do
            return
        side.set_status(old, "replaced")
        if self.step:
            parents = ""
            if old.parent_text != new.parent_text:
                parents = f"parent {old.parent_text} → {new.parent_text}, "
            self.step.repaired.append(f"{new.text} ({parents}g {brief(old.g)} → {brief(new.g)})")

    def _heading(self, side: int) -> str:
        return ("from the start", FROM_THE_GOAL)[side] if len(self.sides) == 2 else self.heading

    def _is_backward(self, graph: Any) -> bool:
        return graph.task is not self.task

    def _side(self, graph: Any) -> GraphLists:
        return self.sides[self._is_backward(graph)]

    def _side_of(self, step: _Step) -> GraphLists:
        return self.sides[step.is_backward]

    def _entry(self, node: Node) -> Entry:
        return self._side(node.owner).entries[node.number]


class ThreeListsView(GraphView):
    """A search graph that is walked with a stack, as backtracking.

    The lists are as they stand when a state becomes current, the latest entry first.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.path: list[Entry] = []
        self.failed: list[Entry] = []

    def begin_step(self, step: _Step) -> None:
        super().begin_step(step)
        text, lists = self._move_to(step.entry.path()), self.lists()
        self.timeline.step(f"{text}This state joins PS.", step.entry.card, lists)
        texts = {name: [each.text for each in entries] for name, entries in self._three().items()}
        self.context.add_row({"node": step.entry.text, "parent": step.entry.parent_text} | texts)

    def end_step(self) -> None:
        self.step = None
        super().end_step()

    def finish(self, was_stopped: bool) -> None:
        self.end_step()
        if not (was_stopped or self.context.search.run.incumbents):
            self.timeline.unnumbered("NPS is empty", self._move_to([]), self.lists())
        self.draw()

    def lists(self) -> Lists:
        self.draw()
        return {name: Listing.of([e.card for e in some]) for name, some in self._three().items()}

    def name(self, status: str, side: int) -> str:
        return {OPEN: "NPS", CLOSED: "PS"}.get(status, status)

    def caption(self, g: float, h: float, f: float | None = None) -> Caption:
        return ()

    def stored_states(self) -> list[tuple[str, Array]]:
        graph = self.context.search
        states, waiting = graph.live_states(), _rows(graph, OPEN)
        # The current node is the newest open one, as it has not been expanded yet.
        path = graph.path_to(int(waiting[-1]) + 1)[::-1] if len(waiting) else states[:0]
        return [("NSS", states[_rows(graph, CLOSED)]), ("NPS", states[waiting]), ("PS", path)]

    def current_lists(self) -> Lists:
        (_, closed), (_, waiting), (_, path) = self.stored_states()
        ancestors = max(len(path) - 1, 0)
        return {
            "PS": self.listing(len(path), path, "PS"),
            "NPS": Listing(len(waiting) + ancestors, []),
            "NSS": Listing(len(closed) - ancestors, []),
        }

    def _move_to(self, path: list[Entry]) -> str:
        kept = set(path)
        failed = [old for old in reversed(self.path) if old not in kept]
        self.failed, self.path = failed + self.failed, path
        for old in failed:
            self.sides[0].set_status(old, "NSS")
        return f"Backtracked: {counted(len(failed), 'state')} to NSS. " * bool(failed)

    def _three(self) -> dict[str, list[Entry]]:
        entries = reversed(self.sides[0].entries.values())
        waiting = [entry for entry in entries if entry.status in (OPEN, CLOSED)]
        return {"PS": self.path, "NPS": waiting, "NSS": self.failed}


def _rows(graph: Any, status: str) -> Array:
    """Places in `graph.live_states()`."""
    return np.flatnonzero(np.isin(graph.statuses.array[1 : graph.size], _STORED[status]))


def _step_text(step: _Step) -> str:
    if step.outcome == "goal":
        text = "It is a goal."
    elif step.outcome in ("expanded", "a child is the goal"):
        text = f"Expanded: {counted(step.children, 'new node')}."
        text += " A child is the goal." * (step.outcome != "expanded")
    else:
        text = f"Not expanded: {step.outcome}." if step.outcome else "Not expanded."
    kinds = {"Repaired": step.repaired, "Pruned": step.pruned, "Already known": step.known}
    for label, notes in kinds.items():
        if notes:
            more = f" and {len(notes) - 3:,} more" * (len(notes) > 3)
            text += f" {label}: {', '.join(notes[:3])}{more}."
    return text + f" The two searches meet at {step.meeting}." * bool(step.meeting)
