"""Frees a search graph's memory, by keeping only some open nodes and the paths to them."""

from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.structs import Numbers
from searchlab.engine.nodes.node import NONE
from searchlab.engine.nodes.table import REPLACED
from searchlab.engine.runtime import events


def keep_best(graph: Any, open_list: Any, count: int) -> None:
    """Keep the first `count` nodes of the list, and their ancestors. They stay in order of age."""
    run = graph.run
    run.best_path()
    nodes, priorities, ties, ages = (column[:count] for column in open_list.take_all())
    new_numbers, before = np.zeros(graph.size, np.uint32), run.stored
    new_numbers[nodes] = 1
    graph.clear_index()
    run.stored = _move_to_front(graph, Numbers.of(new_numbers))
    run.dropped, run.drops_states = run.dropped + before - run.stored, True
    run.open = graph.open_count = len(nodes)
    graph.first_fresh, graph.selected = graph.size, NONE
    graph.fill_index()
    open_list.put_all(new_numbers[nodes], priorities, ties, ages)
    events.renumbered(graph, np.flatnonzero(new_numbers))


def compile_ahead(graph: Any, open_list: Any) -> None:
    """Call the kernels of `keep_best` on a graph and a list that are still empty."""
    open_list.put_all(*open_list.take_all())
    _move_to_front(graph, Numbers.of(np.zeros(1, np.uint32)))


@kernel
def _move_to_front(graph: Any, numbers: Numbers) -> int:
    """Numbers the marked nodes and their ancestors anew. Returns how many of them count as stored."""
    for node in range(graph.size - 1, 0, -1):
        numbers[graph.parents[node]] |= numbers[node]
    numbers[NONE], size, stored = NONE, 1, 0
    for node in range(1, graph.size):
        if numbers[node]:
            numbers[node], status = size, graph.statuses[node]
            graph.space.copy(graph.state_of(node), graph.state_of(size))
            parent = numbers[graph.parents[node]]
            graph.fill_row(size, graph.g_of(node), graph.depths[node], parent, status)
            size, stored = size + 1, stored + (status != REPLACED)
    graph.size = size
    return stored
