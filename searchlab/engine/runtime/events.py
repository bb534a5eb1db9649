"""What the parts of the engine tell a listener, such as the tracer.

Events happen only while a search runs as Python. In compiled code they are nothing, and cost nothing.
A listener has a method of the same name for each event that it cares about.
"""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from searchlab.engine.compiling.kernels import inline


class _Current(threading.local):
    listener: Any = None


_current = _Current()


@contextmanager
def listening(listener: Any) -> Iterator[None]:
    """Send this thread's events to `listener`. With None, they are not sent."""
    outer, _current.listener = _current.listener, listener
    try:
        yield
    finally:
        _current.listener = outer


def has_listener() -> bool:
    """Whether there is a listener."""
    return _current.listener is not None


def stop_listening() -> None:
    """Send no more events, for a listener that needs no more."""
    _current.listener = None


def _event[Function: Callable[..., Any]](declaration: Function) -> Function:
    @functools.wraps(declaration)
    def emit(*args: Any) -> None:
        method: Callable[..., None] | None = getattr(_current.listener, declaration.__name__, None)
        if method:
            method(*args)

    vars(declaration)["is_event"] = True
    return inline(emit)  # type: ignore[return-value]


@_event
def generated(node: Any) -> None:
    """A node has been added to the search graph: a root, or a child of the node being expanded."""


@_event
def replaced(old: Any, new: Any) -> None:
    """`new` has taken the place of `old`, which has the same state and a worse path."""


@_event
def pushed(open_list: Any, node: Any, priority: float, tie: float) -> None:
    """The priority is in the list's scale. A queue or a stack has none, and gives NaN."""


@_event
def popped(open_list: Any, node: Any) -> None:
    """A node has been selected."""


@_event
def removed(open_list: Any, node: Any) -> None:
    """A node has been taken off a list without being selected."""


@_event
def entered(node: Any) -> None:
    """A node has become the end of a depth-first path, or of a line of play."""


@_event
def expanded(node: Any) -> None:
    """All of its children are known."""


@_event
def propagated(node: Any) -> None:
    """A closed state has passed its cheaper g on to its children."""


@_event
def pruned(node: Any, reason: str) -> None:
    """A node will not be expanded."""


@_event
def backtracked(path: Any, depth: int) -> None:
    """The path has gone back to its node at this depth; -1 is off the root."""


@_event
def restarted(part: Any) -> None:
    """A search graph or a path has begun again from the start."""


@_event
def renumbered(graph: Any, old_numbers: Any) -> None:
    """Only these nodes are left, in order and numbered from 1."""


@_event
def revised(node: Any) -> None:
    """The value of a node has been worked out from those of its children."""


@_event
def solution(node: Any, other_end: Any) -> None:
    """A solution ends at `node`, or goes on from there along the path of `other_end`."""


@_event
def asked_for_successors(problem: Any, state: Any) -> None:
    """An algorithm that keeps its own nodes is expanding this state."""
