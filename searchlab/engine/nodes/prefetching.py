"""Hides the wait for memory in a large search, by fetching early. It changes nothing but the time."""

from typing import Any

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import prefetch
from searchlab.engine.compiling.structs import Numbers, Words
from searchlab.engine.nodes import blocks

IN_CACHE, WORKSPACE_WORDS = blocks.IN_CACHE, blocks.PREFETCHING_WORDS


@inline
def fetch_children(graph: Any, state: Words, options: int, count: int) -> None:
    """The look-ups of a node's children, all at once."""
    space, child = graph.space, graph.state_of(graph.size)
    for n in range(count):
        space.apply(state, space.nth_move(options, n), child)
        graph.index.prefetch_home(space.hash(child))


@inline
def fetch_counterparts(graph: Any, other: Any) -> None:
    """The look-ups in `graph` of the other side's newest nodes, all at once."""
    for node in range(other.first_fresh, other.size):
        graph.index.prefetch_home(graph.space.hash(other.state_of(node)))


@inline
def fetch_following(graph: Any, links: Numbers, node: int) -> None:
    """What the nodes that an open list has chained after `node` will need."""
    if not (graph.index.is_hashed and len(graph.workspace)):
        return
    if len(graph.workspace) == WORKSPACE_WORDS:
        graph.space.prefetch_subtrees(graph, links, node)
        return
    following = links[node]
    graph.index.prefetch_home(graph.space.hash(graph.state_of(following)))
    prefetch(graph.states, graph.parents[following] * graph.space.words())
    graph.prefetch_node(links[following])
    prefetch(graph.parents, links[following])
    prefetch(links, links[following])
