"""The search tree with its OPEN and CLOSED, and the two steps of graph search: select and expand.

Nodes are only ever appended. A cheaper path to a known state makes a new node and marks the old one
`REPLACED`, so every node's g is the cost of the path through its parents.
"""

from typing import NamedTuple

import numpy as np

from searchlab.engine.blocks import scout, steps_in_blocks
from searchlab.engine.calendar import Calendar
from searchlab.engine.estimator import Estimator, estimate
from searchlab.engine.index import Index, locate, register, worth_trying
from searchlab.engine.jit import Array, Record, inline
from searchlab.engine.open_list import NONE, OpenList, has_room, pop, push, upcoming
from searchlab.engine.order import Order, priority
from searchlab.engine.primitives import natural, prefetch
from searchlab.engine.space import Space, apply, exceeds, nth_move, same, step_cost

# A node's status. A PASSING node is closed, and waits to pass its cheaper g on to its children.
OPEN, PASSING, CLOSED, REPLACED, DROPPED = range(5)
# When a second path to a known state replaces the first. A tree search knows no states.
IF_CHEAPER, IF_SHALLOWER, FIRST_STAYS, TREE = range(4)
# What becomes of a closed state that is reached by a better path.
REOPEN = {"always": 0, "never": 1, "propagate": 2}
_ALWAYS, _NEVER, _PROPAGATE = REOPEN.values()

_FIELDS = ["g", "depth", "parent", "link", "status", "scouted"]
NODE = np.dtype({"names": _FIELDS, "formats": ["f8", "u4", "u4", "u4", "u1", "u1"]}, align=True)
UNIT_STEP_NODE = np.dtype(  # g and depth are the same four bytes
    {"names": _FIELDS, "formats": ["u4"] * 4 + ["u1"] * 2, "offsets": [0, 0, 4, 8, 12, 13]}
)
_FITS_IN_CACHE = 100_000  # nodes
_COUNTS = "expanded generated reopened expanded_until_last_jump peak_open peak_stored open stored"
TALLY = np.dtype(
    [(name, "i8") for name in _COUNTS.split()]
    + [
        ("size", "i8"),  # rows in use, row NONE included
        ("selected", "i8"),
        ("pending", "i8"),  # the selected node, until it has been dealt with
        ("needed", "i8"),  # rows that the pending node's children need
        ("dropped", "i8"),  # nodes given up on; if any, an empty OPEN proves nothing
        ("f", "f8"),  # of the selected node
        ("tie", "f8"),
        ("highest_f", "f8"),
    ]
)


class Policy(NamedTuple):
    order: Order
    duplicates: int = IF_CHEAPER
    reopen: int = _ALWAYS
    last_rule_first: bool = False  # so that a stack hands back the first rule's child first
    admits_dearer: bool = False  # whether a path that is no cheaper can replace a known one


class Frontier(NamedTuple):
    states: Array
    nodes: Array
    lookup: Index
    queue: OpenList | Calendar
    tally: Record


@inline
def select(frontier: Frontier) -> int:
    """Take the best node off OPEN, unless one is still pending. NONE if OPEN is empty."""
    tally = frontier.tally
    while tally.pending == NONE:
        node, tally.f, tally.tie = pop(frontier.queue, frontier.nodes)
        if node == NONE:
            break
        if frontier.nodes[natural(node)].status != REPLACED:
            tally.pending = tally.selected = node
    return natural(tally.pending)


@inline
def look_ahead(space: Space, frontier: Frontier) -> None:
    """Start fetching what the next node will need. It changes nothing but the time."""
    states, nodes = frontier.states, frontier.nodes
    if steps_in_blocks(space) and len(nodes) > _FITS_IN_CACHE:
        node = upcoming(frontier.queue, nodes)
        if not nodes[node].scouted:
            nodes[node].scouted = True
            prefetch(nodes, nodes[node].link)
            prefetch(states, nodes[node].link)
            scout(space, frontier.lookup, states[node], states[nodes[node].parent])


@inline
def close(frontier: Frontier, node: int, status: int) -> None:
    frontier.tally.open -= frontier.nodes[node].status == OPEN
    frontier.nodes[node].status = status
    frontier.tally.pending = NONE


@inline
def fits(frontier: Frontier, children: int) -> bool:
    """If not, the kernel returns FULL, and is called again with larger arrays."""
    if frontier.tally.size + children <= len(frontier.nodes) and has_room(frontier.queue, children):
        return True
    frontier.tally.needed = children
    return False


@inline
def expand(
    space: Space, estimator: Estimator, policy: Policy, frontier: Frontier, node: int,
    options: int, count: int,
) -> None:  # fmt: skip
    """Close `node`, and put on OPEN those of its children that are new or reached more cheaply."""
    states, nodes, tally = frontier.states, frontier.nodes, frontier.tally
    if nodes[node].status == OPEN:
        tally.expanded += 1
        tally.generated += count
    close(frontier, node, CLOSED)

    state, g = states[node], float(nodes[node].g)
    if not policy.admits_dearer:
        options, count = worth_trying(space, frontier.lookup, nodes, state, g, options, count)
    for n in range(count):
        move = nth_move(space, options, count - 1 - n if policy.last_rule_first else n)
        apply(space, state, move, states[natural(tally.size)])
        admit(space, estimator, policy, frontier, g + step_cost(space, state, move), node)
    tally.peak_open = max(tally.peak_open, tally.open)
    tally.peak_stored = max(tally.peak_stored, tally.stored)


@inline
def admit(
    space: Space, estimator: Estimator, policy: Policy, frontier: Frontier, g: float, parent: int
) -> None:
    """Make a node of the state in the first free row, unless the policy calls it a duplicate."""
    states, nodes, tally = frontier.states, frontier.nodes, frontier.tally
    node, status = natural(tally.size), OPEN
    state = states[node]
    depth = natural(nodes[parent].depth) + 1 if parent != NONE else 0
    if policy.duplicates == TREE:
        if _is_ancestor(space, frontier, state, parent):
            return
        tally.stored += 1
    else:
        known, place = locate(frontier.lookup, space, states, state)
        old = nodes[known]
        if not _replaces(policy, old, g, depth):
            return
        if policy.reopen == _PROPAGATE and (old.status == CLOSED or old.status == PASSING):
            status = PASSING
        tally.stored += known == NONE
        tally.reopened += (old.status == CLOSED) & (status == OPEN)
        tally.open -= old.status == OPEN
        old.status = REPLACED
        register(frontier.lookup, place, node, known == NONE)

    new = nodes[node]
    new.g, new.depth, new.parent, new.link = g, depth, parent, NONE
    new.status, new.scouted = status, False
    tally.size += 1
    tally.open += status == OPEN
    f, tie = priority(policy.order, g, estimate(space, estimator, state), depth)
    if status == PASSING:
        f, tie = -np.inf, g  # before any expansion, the cheapest first
    push(frontier.queue, nodes, node, f, tie)


@inline
def _replaces(policy: Policy, old: Record, g: float, depth: int) -> bool:
    """Node NONE is `REPLACED` and infinitely dear, so a new state needs no branch of its own."""
    if policy.duplicates == IF_CHEAPER and not policy.admits_dearer:
        return exceeds(float(old.g), g) and (policy.reopen != _NEVER or old.status != CLOSED)
    if old.status == REPLACED or old.status == DROPPED:
        return True
    if policy.duplicates == IF_CHEAPER:
        return old.status == OPEN and exceeds(float(old.g), g)
    return policy.duplicates == IF_SHALLOWER and depth < old.depth


@inline
def _is_ancestor(space: Space, frontier: Frontier, state: Array, node: int) -> bool:
    while node != NONE and not same(space, frontier.states[node], state):
        node = natural(frontier.nodes[node].parent)
    return node != NONE
