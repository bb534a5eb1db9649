"""A depth-first walk, which stores nothing but its path."""

import math
from typing import Any

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.primitives import highest_bit, lowest_bit, shift_down
from searchlab.engine.compiling.structs import Words, iterate
from searchlab.engine.estimator import weighted
from searchlab.engine.evaluation import Evaluation
from searchlab.engine.nodes.blocks import COUNTING_WORDS
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.nodes.path import Path
from searchlab.engine.runtime import events
from searchlab.engine.runtime.limits import UNLIMITED
from searchlab.engine.space import exceeds

# The order in which a node's children are tried.
RULE_ORDER, BY_H, BY_COST_AND_H = range(3)
_ALL_MOVES = -1


class Walk(Path):
    """`for node in walk` visits the root, and the children of each node that the loop expands.

    It passes over a state that is on the path already. Each such loop begins again from the root.
    """

    max_depth: int
    checks_ancestors: bool
    buckets: Words  # a hash set of the path's states: the deepest row in each bucket
    has_begun: bool
    __iter__ = iterate

    def __init__(self, search: Any, max_depth: int, checks_ancestors: bool = True) -> None:
        super().__init__(search, max_depth=max_depth, checks_ancestors=checks_ancestors)
        self.frames[1].h = self.task.start_estimate
        self.after_growing()

    def expand(self, node: Node, order: int = RULE_ORDER) -> None:
        """Have the walk visit the node's children next, unless it is a dead end or too deep."""
        if node.owner is not self or node.number != self.row:
            raise ValueError("a walk can expand only the node that it is at")
        self._expand(order)

    def prune(self, node: Node, reason: str = "pruned") -> None:
        """Tell a trace why the node is not expanded."""
        events.pruned(node, reason)

    @kernel
    def after(self, row: int) -> int:
        """Go on to the next node that is to be visited."""
        row = self.step() if row else self._begin()
        while row and not self.is_wanted(row):
            row = self.step()
        return row

    def is_wanted(self, row: int) -> bool:
        """Whether the loop is to see the node that has just been entered."""
        return self.enter(row)

    def step(self) -> int:
        """Take the next choice, backtracking as far as it takes. Gives the new row, or NONE."""
        frames, row = self.frames, self.row
        while row and frames[row].next == frames[row].end:
            row = self.retreat(row)
        self.row = row + 1 if row else NONE
        if row:
            frame, child = frames[row], frames[row + 1]
            choice = self.choices[frame.next]
            frame.next += 1
            child.g, child.h, child.chain = frame.g + choice.cost, choice.h, -1
            child.next = child.end = frame.end
            self.run.generated += 1
        return self.row

    def enter(self, row: int) -> bool:
        """Make the state of the choice that was just taken. False if it is on the path already."""
        if row > 1:
            move = self.choices[self.frames[row - 1].next - 1].move
            self.space.apply(self.state_of(row - 1), move, self.state_of(row))
        events.entered(Node(self, row))
        if self.checks_ancestors and self.is_on_path(row):
            events.pruned(Node(self, row), "on the path")
            return False
        return True

    def retreat(self, row: int) -> int:
        """Leave a node that has nothing left to try. Gives the row to go on from."""
        self.forget(row)
        events.backtracked(self, row - 2)
        return row - 1

    def forget(self, row: int) -> None:
        """Take a row out of the hash set. Rows are forgotten deepest first."""
        if self.frames[row].chain >= 0:
            self.buckets[self._bucket(row)] = self.frames[row].chain
            self.frames[row].chain = -1

    def after_expanding(self, row: int) -> None:
        """Called for a node that has been expanded, or is a dead end."""

    def _begin(self) -> int:
        for row in range(self.row, 0, -1):
            self.forget(row)
        if self.has_begun:
            self.run.iterations += 1
            self.run.expanded_until_last_jump, self.run.dropped = self.run.expanded, 0
            events.restarted(self)
        root = self.frames[1]
        root.next, root.end, root.chain = 0, 0, -1
        self.row, self.has_begun = 1, True
        return 1

    @kernel
    def _expand(self, order: int) -> None:
        space, row = self.space, self.row
        if self.is_dead_end_at(row):
            self.after_expanding(row)
            events.pruned(Node(self, row), "dead end")
            return
        if row > self.max_depth:
            self.run.dropped += 1
            events.pruned(Node(self, row), "at the depth bound")
            return
        self.run.count_expansion()
        options, count = space.applicable(self.state_of(row), self.state_of(row - 1))
        self.require_room(row, count)
        state, frame, spare = self.state_of(row), self.frames[row], self.state_of(row + 1)
        for n in range(count):
            move = space.nth_move(options, n)
            cost = space.step_cost(state, move)
            choice = move, cost, self.estimator.estimate_after(state, frame.h, move, spare)
            self.add_choice(frame.end, n, choice, order != RULE_ORDER, order == BY_COST_AND_H)
        if self.checks_ancestors and frame.chain < 0:
            self._remember(row)
        frame.end += count
        self.after_expanding(row)
        self.run.peak_stored = max(self.run.peak_stored, row)
        events.expanded(Node(self, row))

    def is_on_path(self, row: int) -> bool:
        """Whether an expanded node of the path has the state that is in this row."""
        other = self.buckets[self._bucket(row)]
        while other and not self.space.same(self.state_of(other), self.state_of(row)):
            other = self.frames[other].chain
        return other != NONE

    def _remember(self, row: int) -> None:
        bucket = self._bucket(row)
        self.frames[row].chain, self.buckets[bucket] = self.buckets[bucket], row

    def _bucket(self, row: int) -> int:
        return shift_down(self.space.hash(self.state_of(row)), 64 - lowest_bit(len(self.buckets)))

    def after_growing(self) -> None:
        if self.checks_ancestors and self.frames.length > self.buckets.length:
            self.run.memory.allocate(self.buckets, 1 << self.frames.length.bit_length())
            if self.row or self.space.compiles_once:  # a deeper search will need this kernel
                self._remember_again()

    @kernel
    def _remember_again(self) -> None:
        for row in range(1, self.row):
            if self.frames[row].chain >= 0:
                self._remember(row)

    def close(self) -> None:
        """Count the backtracks: every move that is no longer on the path has been undone."""
        self.run.backtracks = self.run.generated - max(self.row - 1, 0)


class JumpingWalk(Walk):
    """From a failure, it goes straight back to the latest move in the conflict set."""

    def is_wanted(self, row: int) -> bool:
        self.frames[row].conflicts = _ALL_MOVES
        return self.enter(row)

    def after_expanding(self, row: int) -> None:
        self.frames[row].conflicts = self.space.conflict_set(self.state_of(row))

    def retreat(self, row: int) -> int:
        target, conflicts = row - 1, _ALL_MOVES
        if row <= 64:
            conflicts = self.frames[row].conflicts & ~(-1 << row - 1)
            target = highest_bit(conflicts) + 1
        self.frames[target].conflicts |= conflicts
        for undone in range(row, target, -1):
            self.forget(undone)
        events.backtracked(self, target - 1)
        return target


class BoundedWalk(Walk):
    """A walk that keeps within limits on f = g + w·h.

    The loop must expand every node that is not a goal. Then a subtree that holds no goal may be
    counted without being visited.
    """

    per_g: float
    per_h: float
    block_slack: int  # subtrees with no more slack are likely small enough to count in blocks
    workspace: Words
    max_expanded: int
    is_traced: bool

    def __init__(self, search: Any, f: Evaluation, max_depth: int, may_count: bool = True) -> None:
        super().__init__(search, max_depth, not search.task.long_cycles)
        self.per_g, self.per_h, self.is_traced = f.per_g, f.per_h, events.has_listener()
        self.max_expanded, self.run.f_scale = self.run.budget.max_expanded, f.scale(self.unit)
        is_whole = f.per_h.is_integer() and f.per_h <= 100_000 and self.estimator.is_incremental
        is_plain = max_depth == UNLIMITED and not (self.checks_ancestors or self.is_traced)
        if may_count and is_whole and is_plain and self.space.steps_in_blocks():
            self.run.memory.resize(self.workspace, COUNTING_WORDS)

    def f_of(self, g: float, h: float) -> float:
        """The f for exact g and h."""
        return self.per_g * g + weighted(self.per_h, h)

    def count_in_blocks(self, row: int, f: float, limit: float) -> tuple[bool, float]:
        """Try to count at once the node's whole subtree within the limit.

        Gives whether it did, and the lowest f past the limit there; NaN if there is none.
        """
        if not len(self.workspace) or limit - f > self.block_slack:
            return False, math.nan
        run, fall, rise = self.run, int(self.per_g - self.per_h), int(self.per_g + self.per_h)
        # A subtree that holds the goal is counted in vain, so keep each small beside the whole search.
        ideal = min(max(run.expanded >> 7, 1 << 9), 1 << 18)
        slack, most = int(limit - f), min(32 * ideal, self.max_expanded - run.expanded)
        is_complete, expanded, generated, excess, height = self.space.count_subtree(
            self.state_of(row), self.state_of(row - 1), (slack, fall, rise), most, self.workspace
        )
        if not is_complete or expanded > 8 * ideal:
            self.block_slack = slack - 1
        elif expanded < ideal >> 3:
            self.block_slack = max(self.block_slack, slack + rise)
        if is_complete:
            run.expanded += expanded
            run.generated += generated
            run.peak_stored = max(run.peak_stored, row + height)
        return is_complete, limit + excess if excess else math.nan


class ContourWalk(BoundedWalk):
    """A walk of the nodes whose f is at most a limit: `for node in walk.within(limit)`."""

    limit: float
    next_limit: float  # the lowest f past the limit; NaN if there was none

    def within(self, limit: float) -> ContourWalk:
        """Set the limit on f, and give the walk itself to loop over."""
        self.limit, self.next_limit, self.run.highest_f = limit, math.nan, limit
        self.block_slack = max(self.block_slack, 0)
        return self

    def is_wanted(self, row: int) -> bool:
        f = self.f_of(self.frames[row].g, self.frames[row].h)
        is_over = exceeds(f, self.limit)
        if (self.checks_ancestors or self.is_traced or not is_over) and not self.enter(row):
            return False
        if is_over:
            self._note_cut(f)
            events.pruned(Node(self, row), "over the bound")
            return False
        is_counted, lowest_cut = self.count_in_blocks(row, f, self.limit)
        if not math.isnan(lowest_cut):
            self._note_cut(lowest_cut)
        return not is_counted

    def _note_cut(self, f: float) -> None:
        self.next_limit = self.next_limit if self.next_limit < f else f
