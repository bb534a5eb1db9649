"""`search`: what an algorithm is given. It is the search graph, and it makes the other parts."""

import functools
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import in_python, kernel, makes
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Struct
from searchlab.engine.evaluation import Evaluation
from searchlab.engine.nodes import compaction, prefetching
from searchlab.engine.nodes.and_or_graph import AndOrGraph
from searchlab.engine.nodes.best_first_walk import BestFirstWalk
from searchlab.engine.nodes.graph import IF_CHEAPER, Options, SearchGraph
from searchlab.engine.nodes.line_of_play import LineOfPlay
from searchlab.engine.nodes.node import NONE, Children, Node
from searchlab.engine.nodes.table import CLOSED, REPLACED
from searchlab.engine.nodes.values import StateValues
from searchlab.engine.nodes.walk import ContourWalk, JumpingWalk, Walk
from searchlab.engine.queues.focal import FocalList
from searchlab.engine.queues.frontier import Frontier
from searchlab.engine.queues.heap import Heap
from searchlab.engine.queues.open_list import OpenList, OrderedList, queue_class
from searchlab.engine.queues.plain import Queue, Stack
from searchlab.engine.queues.potential import PotentialList
from searchlab.engine.queues.ready import ReadyList
from searchlab.engine.runtime import events
from searchlab.engine.runtime.limits import UNLIMITED
from searchlab.engine.runtime.run import Run, set_up
from searchlab.engine.task import Task
from searchlab.errors import InputError, WrongAnswer


# The class of each part, from that of the search. Compiled code must know it before the part exists.
def _on_graph(part: type[Struct], **more: type[Struct]) -> Any:
    return lambda search, *_: part.referring(graph=search, **more)


def _on_space(part: type[Struct], **more: type[Struct]) -> Any:
    names = ("run", "space", "estimator")
    return lambda search, *_: part.referring(**{n: search.targets[n] for n in names}, **more)


def _open_list_class(search: Any, f: Any) -> type[Struct]:
    part = OrderedList.referring(f=f) if f else OpenList
    return part.referring(graph=search, queue=queue_class(search, f))


class Search(SearchGraph):
    """One search of one instance. docs/own-algorithms.md describes it for users."""

    cheapest_step: float  # no move has a lower exact cost

    def __init__(self, task: Task, run: Run, options: Options) -> None:
        super().__init__(task, run, options)
        self.cheapest_step, self.lists = task.names.cheapest_step, list[Any]()
        self.w, self.denominator = 1.0, 1.0  # hints about the priorities: see `OpenList`
        self._backward: Search | None = None

    @staticmethod
    def on(task: Task, run: Run, options: Options) -> Search:
        """A new search, of the subclass that suits the task and the options."""
        kind = _UnitStepSearch if task.unit_steps else Search
        kind = _AnyStepSearch if task.space.compiles_once else kind
        is_usual = not options.tree and options.reopen == "always" and task.estimator.is_incremental
        if options.specialises and is_usual:
            kind = _with_default_options(
                kind, options.lazy_from != UNLIMITED or not task.state_count
            )
        return kind(task, run, options)

    @property
    def root(self) -> Node:
        """The start node."""
        return Node(self, self.root_number())

    def is_goal(self, node: Node) -> bool:
        """The goal test."""
        return node.owner.is_goal_at(node.number)

    def is_dead_end(self, node: Node) -> bool:
        """Whether the problem says that no goal lies beyond this node."""
        return node.owner.is_dead_end_at(node.number)

    def expand(self, node: Node, replace: int = IF_CHEAPER, last_first: bool = False) -> Children:
        """The children that are new, or reached more cheaply. A dead end has none.

        `replace` may choose another rule for known states. `last_first` reverses the rules' order.
        """
        first = self.expand_node(self.number_of(node), replace, last_first)
        return Children(self, first, self.size)

    def prune(self, node: Node, reason: str = "pruned") -> None:
        """Close a node that cannot lead to a better solution, without expanding it."""
        self.discard(self.number_of(node))
        events.pruned(node, reason)

    def cut_off(self, node: Node) -> None:
        """Close a node at the depth bound. After that, failure is no proof that there is no path."""
        self.close_node(self.number_of(node), CLOSED)
        if self.is_dead_end(node):
            events.pruned(node, "dead end")
        else:
            self.run.dropped += 1
            events.pruned(node, "at the depth bound")

    def drop(self, node: Node) -> None:
        """Give up on a node. After that, failure is no proof that there is no path."""
        self.discard(self.number_of(node))
        self.run.dropped += 1
        events.pruned(node, "dropped")

    def give_up(self) -> None:
        """Say that failure is no proof that there is no path."""
        self.run.dropped += 1

    def find(self, node: Node) -> Node | None:
        """This search's node with the same state as one of the other side."""
        number = self._counterpart_of(node.owner, node.number)
        return None if number == NONE else Node(self, number)

    @kernel
    def _counterpart_of(self, other: SearchGraph, node: int) -> int:
        if len(self.workspace) and node == other.first_fresh:
            prefetching.fetch_counterparts(self, other)
        return self.node_with(other.state_of(node))

    def exact_h_of(self, node: Node) -> float:
        """This side's estimate, in exact units, for the state of a node of the other side."""
        return self._estimate_of(node.owner, node.number)

    @kernel
    def _estimate_of(self, other: SearchGraph, node: int) -> float:
        return self.estimator.estimate(other.state_of(node))

    def number_of(self, node: Node) -> int:
        """Raises if the node is not one of this graph's."""
        if unlikely(node.owner is not self or node.number >= self.size):
            raise ValueError("the node is from another side, a walk, or before a restart")
        return node.number

    @in_python
    def found(self, node: Node, lower_bound: float = 0.0) -> None:
        """Report a solution, and go on. `lower_bound` is a proved bound on the optimal cost."""
        if not (isinstance(node, Node) and node.owner.task is self.task and self.is_goal(node)):
            raise WrongAnswer(f"the algorithm gave {node!r} as a solution, but it is not a goal")
        if self.run.report(node.g, functools.partial(node.owner.path_to, node.number), lower_bound):
            if node.owner is not self:
                self.run.best_path()  # the walk is about to move on
            events.solution(node, None)

    @in_python
    def met(self, node: Node, other: Node) -> None:
        """Report a solution that passes through a state with a node on each side."""
        ahead, behind = (node, other) if node.owner is self else (other, node)

        def path() -> Any:
            self.run.more_columns["meeting"] = self.task.names.show(ahead.state)
            halves = self.path_to(ahead.number), behind.owner.path_to(behind.number)[-2::-1]
            return np.concatenate(halves)

        if self.run.report((ahead.exact_g + behind.exact_g) / self.unit, path):
            events.solution(ahead, behind)

    def note_lower_bound(self, cost: float) -> None:
        """Say that no solution costs less than this. The highest such bound is kept."""
        self.run.note_lower_bound(cost)

    def count(self, name: str, amount: float = 1.0) -> None:
        """Add to a metric."""
        metrics = self.run.metrics
        slot = metrics.slot(name)
        metrics.values[slot] += amount

    def record(self, name: str, value: float) -> None:
        """Set a metric."""
        metrics = self.run.metrics
        slot = metrics.slot(name)
        metrics.values[slot] = value

    def random(self) -> float:
        """A number in [0, 1), from the run's seed."""
        return self.run.random()

    @set_up
    @makes(_open_list_class)
    def open_list(self, f: Any = None) -> Any:
        """A new list. It is given each node's priority, unless it has an `Evaluation` to order by."""
        weights = (f.per_g, f.per_h) if f else (1.0, self.w)
        is_plain = not f or (f.tie_per_h and not f.has_formula)
        self.is_like_astar = bool(is_plain and weights[1] <= weights[0] and not self.lists)
        self.is_like_astar &= self.estimator.is_incremental and self.space.steps_in_blocks()
        made = OrderedList(self, f) if f else OpenList(self, self.denominator, self.w)
        if self.options.compacts and self.space.compiles_once:
            compaction.compile_ahead(self, made)
        return self._kept(made)

    @set_up
    @makes(_on_graph(Queue))
    def queue(self) -> Queue:
        """A new list that gives its oldest node first."""
        return self._kept(Queue(self))

    @set_up
    @makes(_on_graph(Stack))
    def stack(self) -> Stack:
        """A new list that gives its newest node first."""
        return self._kept(Stack(self))

    @set_up
    @makes(FocalList.class_for)
    def focal_list(self, w: float) -> FocalList:
        """A new list that gives the lowest distance, among the costs within w of the lowest."""
        return self._kept(FocalList(self, w))

    @set_up
    @makes(_on_graph(PotentialList))
    def potential_list(self) -> PotentialList:
        """A new list that gives the highest (bound − g) / h."""
        return self._kept(PotentialList(self))

    @set_up
    @makes(ReadyList.class_for)
    def ready_list(self) -> ReadyList:
        """A new list that gives the lowest g, among the nodes that a limit on f has let in."""
        return self._kept(ReadyList(self))

    @set_up
    @makes(lambda search, _: Frontier.referring(graph=search, queue=queue_class(search, None)))
    def frontier(self, w: float = 1.0) -> Frontier:
        """For asking which of the open nodes has the lowest g + w·h. Nothing need be pushed."""
        return self._kept(Frontier(self, w))

    @set_up
    @makes(_on_graph(StateValues))
    def state_values(self) -> StateValues:
        """A new number for each state, as `values[node]`."""
        return self._kept(StateValues(self))

    @set_up
    @makes(lambda search: search)
    def backward(self) -> Search:
        """The search from the goal to the start, along reversed arcs."""
        if not self.task.opposite:
            raise InputError("search.backward() needs @searchlab.algorithm(two_way=True)")
        if self._backward is None:
            self._backward = Search.on(self.task.opposite, self.run, self.options)
            self._backward.w, self._backward.denominator = self.w, self.denominator
        return self._backward

    @set_up
    @makes(_on_space(Walk))
    def walk(self, max_depth: int = UNLIMITED, is_repeated: bool = False) -> Walk:
        """A depth-first walk. One that `is_repeated` under a limit may allow long cycles."""
        return Walk(self, max_depth, not (is_repeated and self.task.long_cycles))

    @set_up
    @makes(_on_space(JumpingWalk))
    def jumping_walk(self, max_depth: int = UNLIMITED) -> JumpingWalk:
        """A depth-first walk that jumps back over moves that did not cause a failure."""
        return JumpingWalk(self, max_depth)

    @set_up
    @makes(_on_space(ContourWalk))
    def contour_walk(self, f: Evaluation, max_depth: int = UNLIMITED) -> ContourWalk:
        """A depth-first walk under a limit on f."""
        return ContourWalk(self, f, max_depth)

    @set_up
    @makes(_on_space(BestFirstWalk))
    def best_first_walk(self, f: Evaluation, max_depth: int = UNLIMITED) -> BestFirstWalk:
        """A walk that visits new nodes in order of f, and stores only its path and their children."""
        return BestFirstWalk(self, f, max_depth)

    @set_up
    @makes(_on_space(LineOfPlay))
    def line_of_play(self) -> LineOfPlay:
        """For searching a game."""
        return LineOfPlay(self)

    @set_up
    @makes(_on_space(AndOrGraph, queue=Heap))
    def and_or_graph(self, w: float) -> AndOrGraph:
        """For searching an AND/OR graph."""
        return AndOrGraph(self, w)

    def forget_newer(self, node: Node) -> None:
        """In a tree search on a stack, free all that is newer than the node just selected."""
        self.size, self.run.stored, self.run.drops_states = node.number + 1, node.number, True

    @in_python
    def keep_best(self, open_list: Any, count: int) -> None:
        """Forget all but the list's first `count` nodes and their paths. Nodes get new numbers."""
        compaction.keep_best(self, open_list, count)
        self.run.iterations += 1

    @in_python
    def restart(self) -> None:
        """Forget every node, and empty every list. The counters and the solutions stay."""
        run = self.run
        run.best_path()
        for each in self.lists:
            each.clear()
        if self.size:
            self.clear_index()
            run.stored -= int(np.count_nonzero(self.statuses.array[1 : self.size] != REPLACED))
            run.open, self.open_count = run.open - self.open_count, 0
            self.size, self.replaced_count, run.drops_states = 1, 0, True
        run.iterations += 1
        events.restarted(self)

    def close(self) -> None:
        self.discount_untouched([column for each in self.lists for column in each.columns])
        super().close()
        self.lists = []  # they refer to the search, and such a cycle would delay freeing it

    def _kept(self, open_list: Any) -> Any:
        self.lists.append(open_list)
        return open_list


class _UnitStepSearch(Search):
    """Every move costs 1, so g need not be stored beside the depth."""

    has_unit_steps = True


class _AnyStepSearch(Search):
    """It looks at run time whether every move costs 1, so both kinds of task share its machine code."""

    has_unit_steps: bool

    def __init__(self, task: Task, run: Run, options: Options) -> None:
        super().__init__(task, run, options)
        self.has_unit_steps = task.unit_steps


@functools.cache
def _with_default_options(kind: Any, may_be_lazy: bool) -> Any:
    """The same class with the usual settings as constants, which makes its machine code shorter."""
    on = dict.fromkeys(("reopens", "is_incremental"), True)
    off = dict.fromkeys(("is_tree", "propagates"), False)
    name = f"{kind.__name__}.usual.{'lazy' if may_be_lazy else 'eager'}"
    names = {"__module__": __name__, "__qualname__": name}
    return type(kind)(kind.__name__, (kind,), on | off | names | {"may_be_lazy": may_be_lazy})
