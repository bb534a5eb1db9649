"""The watcher of minimax and alpha-beta."""

import math

from searchlab.algorithms.games import EVENTS
from searchlab.engine.preparation import preparing
from searchlab.engine.stepping import Stepper
from searchlab.teaching.trace.story import Caption, Listing
from searchlab.teaching.trace.watcher import Lists, Row, Stepped, Watcher, brief
from searchlab.wording import counted

_PATH, _UNTRIED, _VALUED = "current path", "untried", "backed up"


class GameWatcher(Watcher):
    """A step visits a node, or backs a child's value up to it."""

    def begin(self) -> None:
        self.trail = [self.story.add(None, self.task.names.decode(self.task.start), _UNTRIED)]
        self.untried: dict[int, list[int]] = {}
        self.windows: dict[int, tuple[float, float]] = {}  # as each node was given them
        self.story.aside("Start", "Values are MAX's.", self._lists())

    def step(self) -> Stepped:
        search, tally = self.search, self.search.tally
        before = tally["row"], tally["pending"]
        status, row = search.advance(1), int(tally["row"])
        if tally["pending"] or (row, False) == before:
            return status, None
        with preparing("tracing"):
            event = EVENTS[tally["event"]]
            if row < len(self.trail):
                text = self._backed_up(row, event == "cut off")
            else:
                if row > len(self.trail):
                    self.trail.append(self.untried[self.trail[-1]].pop(0))
                text = self._expanded(row) if event == "expanded" else self._leaf(row, event)
            self.story.step(text, self.trail[-1], self._lists())
            return status, self._row(row, event)

    def mark_solution(self) -> None:
        path, value = self.search.path(), (f"v={brief(self.search.value(1))}",)
        story, decode = self.story, self.task.names.decode
        node: int | None = story.mark_route(len(path) - 1, lambda n: (decode(path[n]), value))
        while story.is_cut and node is not None:  # some were drawn before their value was known
            story.change(node, caption=value)
            node = story.nodes[node].parent
        story.change(self.trail[0], caption=(*value, self._player(1)) if len(path) > 1 else value)

    def _expanded(self, row: int) -> str:
        stack, frame, node = self.search.stack, self.search.stack.frames[row], self.trail[-1]
        children, moves, _ = Stepper(self.task).successors(stack.states[row])
        by_move = dict(zip(moves.tolist(), map(self.task.names.decode, children), strict=True))
        tried = stack.choices["move"][frame["next"] : frame["end"]].tolist()
        self.untried[node] = [self.story.add(node, by_move[move], _UNTRIED) for move in tried]
        self.windows[node] = self.search.value(row, "alpha"), self.search.value(row, "beta")
        self.story.change(node, _PATH, self._caption(row, self._player(row)))
        return f"{self._player(row)} has {counted(len(tried), 'move')} to try."

    def _leaf(self, row: int, event: str) -> str:
        value = brief(self.search.value(row))
        self.story.change(self.trail[-1], "leaf", (f"v={value}",))
        return f"{event.capitalize()}: its {'value' if event == 'game over' else 'estimate'} is {value}."

    def _backed_up(self, row: int, cuts: bool) -> str:
        child, node, value = self.trail.pop(), self.trail[-1], self.search.value(row + 1)
        if child in self.untried:
            self.story.change(child, _VALUED, (self._claim(row + 1, child), self._player(row + 1)))
        so_far = f"v{'≥' if self._player(row) == 'MAX' else '≤'}{brief(self.search.value(row))}"
        self.story.change(node, caption=self._caption(row, so_far))
        text = f"{brief(value)} comes up to {self._player(row)}."
        for sibling in self.untried[node] if cuts else ():
            self.story.change(sibling, "cut off")
        return (
            text + f" Now α ≥ β, which cuts off {counted(len(self.untried[node]), 'move')}." * cuts
        )

    def _claim(self, row: int, node: int) -> str:
        """Outside the window that a node was given, alpha-beta learns only a bound on its value."""
        value, (alpha, beta) = self.search.value(row), self.windows[node]
        sign = "≤" if -math.inf < value <= alpha else "≥" if beta <= value < math.inf else "="
        return f"v{sign if self.search.rules.prunes else '='}{brief(value)}"

    def _caption(self, row: int, head: str) -> Caption:
        alpha, beta = (brief(self.search.value(row, name)) for name in ("alpha", "beta"))
        return (head, f"α={alpha} β={beta}") if self.search.rules.prunes else (head,)

    def _player(self, row: int) -> str:
        return "MAX" if self.search.levels[row]["maximises"] else "MIN"

    def _row(self, row: int, event: str) -> Row:
        search, is_leaf = self.search, self.trail[-1] not in self.untried
        window = {
            n: search.value(row, n) if search.rules.prunes else None for n in ("alpha", "beta")
        }
        return {
            "node": self.texts(self.trail)[-1],
            "depth": row - 1,
            "player": "" if is_leaf else self._player(row),
            **window,
            "value": None if event == "expanded" else search.value(row),
            "outcome": event,
        }

    def _lists(self) -> Lists:
        return {"path": Listing.of(self.trail[::-1])}
