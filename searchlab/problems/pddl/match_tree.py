"""A decision tree that finds the few operators that may be applicable in a state (Helmert 2006)."""

from collections import defaultdict
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Numbers, Record, Struct, Vector, Words
from searchlab.problems.pddl.packing import Fields, Packing
from searchlab.problems.pddl.sas import Fact, SasTask

_LEAF_SIZE = 4  # so many operators are quicker to test than to tell apart


class _Node(Record):
    first_switch: int
    end_switch: int
    first_operator: int
    end_operator: int


class _Nodes(Vector[_Node]):
    item = _Node


class MatchTree(Struct):
    """A node has operators to test, and switches that each lead to a child by a variable's value."""

    nodes: _Nodes  # the root is 0
    switches: Fields  # their rows are in `children`
    children: Numbers  # 0 for none
    operators: Numbers
    reached: Numbers

    def __init__(self, task: SasTask, packing: Packing) -> None:
        def selectivity(fact: Fact) -> tuple[int, bool, int]:
            return packing.sizes[fact[0]], task.initial[fact[0]] != fact[1], fact[0]

        untested = [sorted(each.preconditions, key=selectivity) for each in task.operators]
        nodes, switches = [], list[tuple[int, ...]]()
        children, operators = list[int](), list[int]()
        members = [list(range(len(untested)))]  # by node
        for numbers in members:
            begin = len(switches), len(operators)
            groups: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
            for number in numbers:
                if untested[number] and len(numbers) > _LEAF_SIZE:
                    variable, value = untested[number].pop()
                    groups[variable][value].append(number)
                else:
                    operators.append(number)
            for variable, by_value in groups.items():
                switches.append((*packing.places[variable], first := len(children)))
                children += [0] * packing.sizes[variable]
                for value, group in by_value.items():
                    children[first + value] = len(members)
                    members.append(group)
            nodes.append((begin[0], len(switches), begin[1], len(operators)))
        super().__init__(
            nodes=np.array(nodes, _Nodes.dtype),
            switches=np.array(switches, Fields.dtype),
            children=np.array(children, np.uint32),
            operators=np.array(operators, np.uint32),
            reached=np.zeros(len(nodes) + 1, np.uint32),
        )

    def find(self, state: Words, space: Any, found: Numbers) -> int:
        """Write the operators that `space` calls applicable into `found`, and give their number."""
        reached, done, end, count = self.reached, 0, 1, 0
        while done < end:
            node = self.nodes[reached[done]]
            done += 1
            for n in range(node.first_switch, node.end_switch):
                reached[end] = child = self.children[self.switches[n].row_for(state)]
                end += child != 0
            for n in range(node.first_operator, node.end_operator):
                found[count] = self.operators[n]
                count += space.is_applicable(state, self.operators[n])
        return count
