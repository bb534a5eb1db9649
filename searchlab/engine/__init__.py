"""The toolkit: all that an algorithm needs, and the only module that the built-in ones import.

An algorithm is a plain function of a `Search`. docs/own-algorithms.md shows how to write one.
"""

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.declaration import (
    GRAPH_COUNTERS,
    Algorithm,
    Variant,
    depth_bound,
    duplicates,
    optimal,
    optimal_if_admissible,
    optimal_if_costs_are_equal,
    positive,
    within_w,
)
from searchlab.engine.evaluation import TIES, Evaluation, Formula, whole_multiples
from searchlab.engine.nodes.and_or_graph import FAILED, SOLVED, UNSOLVED, AndOrGraph, AndOrNode
from searchlab.engine.nodes.graph import IF_CHEAPER, IF_SHALLOWER, NEVER, UNLESS_CLOSED
from searchlab.engine.nodes.line_of_play import LineOfPlay
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.nodes.walk import BY_COST_AND_H, BY_H, Walk
from searchlab.engine.priority import UserPriority
from searchlab.engine.problem_type import ProblemType
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.limits import UNLIMITED
from searchlab.engine.search import Search
from searchlab.engine.space import exceeds, may_beat
from searchlab.engine.task import Task
from searchlab.engine.user_algorithm import USER_ALGORITHM
from searchlab.errors import InputError, flag, number, whole

__all__ = [
    "Algorithm",
    "AndOrGraph",
    "AndOrNode",
    "BY_COST_AND_H",
    "BY_H",
    "Evaluation",
    "FAILED",
    "Formula",
    "GRAPH_COUNTERS",
    "IF_CHEAPER",
    "IF_SHALLOWER",
    "InputError",
    "LineOfPlay",
    "NEVER",
    "NONE",
    "Node",
    "ProblemType",
    "Properties",
    "SOLVED",
    "Search",
    "TIES",
    "Task",
    "UNLESS_CLOSED",
    "UNLIMITED",
    "UNSOLVED",
    "USER_ALGORITHM",
    "UserPriority",
    "Variant",
    "Walk",
    "depth_bound",
    "duplicates",
    "exceeds",
    "flag",
    "inline",
    "may_beat",
    "number",
    "optimal",
    "optimal_if_admissible",
    "optimal_if_costs_are_equal",
    "positive",
    "whole",
    "whole_multiples",
    "within_w",
]
