"""What an algorithm uses and guarantees. Planning, `list`, `bound` and the tests all read this."""

import functools
import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.evaluation import TIES, Evaluation
from searchlab.engine.nodes.graph import LAZY_FROM, Options
from searchlab.engine.problem_type import ProblemType
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.limits import UNLIMITED
from searchlab.engine.search import Search
from searchlab.engine.task import Task
from searchlab.errors import one_of, whole

SETTINGS = ("heuristic", "w", "weighting", "ties", "reopen", "direction")
GRAPH_COUNTERS = "peak_open peak_stored reopened"  # the counters of a search that reopens nodes


@dataclass(frozen=True)
class Variant:
    """An algorithm with its settings. Those that it does not use are None."""

    algorithm: str
    heuristic: str | None = None
    w: float | None = None
    weighting: str | None = None
    ties: str | None = None
    reopen: str | None = None
    direction: str | None = None
    options: tuple[tuple[str, Any], ...] = ()
    label: str = field(default="", compare=False)
    seed: int | None = None
    heuristic_parameters: tuple[tuple[str, Any], ...] = ()  # those that are not at their defaults
    heuristic_defaults: tuple[tuple[str, Any], ...] = field(default=(), compare=False)  # the rest

    def option(self, name: str) -> Any:
        """The value of `algorithm.<name>`, or None."""
        return dict(self.options).get(name)

    @cached_property
    def key(self) -> str:
        """Its part of a run's id. Null and false are left out, so a new option keeps the old ids."""
        given = [(key, getattr(self, key)) for key in ("algorithm", *SETTINGS)] + list(self.options)
        return json.dumps([pair for pair in given if pair[1] is not None and pair[1] is not False])

    @cached_property
    def columns(self) -> dict[str, Any]:
        """The columns that describe it in a run's row."""
        settings = {key: getattr(self, key) for key in ("algorithm", *SETTINGS)}
        values = sorted(self.heuristic_parameters + self.heuristic_defaults)
        own = {f"heuristic.{name}": value for name, value in values}
        options = json.dumps(dict(self.options) | own, ensure_ascii=False)
        return {**settings, "options": options, "variant": self.label}


# The limit on suboptimality, given the heuristic's properties and whether all moves cost the same.
Bound = Callable[[Variant, Properties, bool], float | None]
Check = Callable[[str, Any], Any]  # takes a key and its value; returns the value, or raises


def no_bound(variant: Variant, properties: Properties, equal_costs: bool) -> float | None:
    """The `Bound` of an algorithm that guarantees nothing about the cost."""
    return None


def optimal(variant: Variant, properties: Properties, equal_costs: bool) -> float | None:
    """The `Bound` of an algorithm that is always optimal."""
    return 1.0


def optimal_if_admissible(variant: Variant, properties: Properties, _: bool) -> float | None:
    """The `Bound` of an algorithm that is optimal if its heuristic is admissible."""
    return 1.0 if properties.admissible else None


def optimal_if_costs_are_equal(variant: Variant, _: Properties, equal_costs: bool) -> float | None:
    """The `Bound` of an algorithm that finds the fewest moves."""
    return 1.0 if equal_costs else None


def within_w(variant: Variant, properties: Properties, equal_costs: bool) -> float | None:
    """The `Bound` of an algorithm that is within max(w, 1) if its heuristic is admissible.

    There is none under a depth bound with unequal costs, as a longer solution may be cheaper.
    """
    hides = variant.option("bound") is not None and not equal_costs
    return max(variant.w or 1.0, 1.0) if properties.admissible and not hides else None


def depth_bound(key: str, value: Any) -> int | None:
    """The check of `algorithm.bound`: a whole number, or None for no bound."""
    return None if value is None else whole(key, value)


def positive(key: str, value: Any) -> int:
    """The check of an option that counts something."""
    return whole(key, value, low=1)


def duplicates(key: str, value: Any) -> str | None:
    """The check of `algorithm.duplicates`. `auto` is None, which a run's id leaves out."""
    return None if one_of(key, value, ("auto", "eager", "lazy")) == "auto" else str(value)


@dataclass(frozen=True)
class Algorithm:
    """`function(search, ...)` returns a goal node or None.

    Its parameter `f` gets what `evaluation` gives, `w` the weight, and any other the option of that name.
    """

    name: str
    summary: str
    function: Callable[..., Any]
    uses: str = ""  # of SETTINGS, apart from `direction`
    options: Mapping[str, Check] = field(default_factory=dict)  # defaults are in conf/algorithm
    evaluation: Callable[[Task, Variant], Evaluation] | None = None
    counters: str = "peak_open peak_stored"  # the columns that it fills, beyond the usual two
    bound: Bound = no_bound
    complete: bool = True  # without a depth bound, it solves whatever has a solution
    two_way: bool = False
    jumps: bool = False  # its successors are jump points: see `Problem.with_jumps`
    problem_type: ProblemType = ProblemType.PATH
    check: Callable[[Variant], None] = lambda variant: None  # for settings that conflict
    revision: int = 1  # raise it when the counts change, and stored rows are run again

    @cached_property
    def settings(self) -> frozenset[str]:
        """Those of SETTINGS that it uses."""
        has_direction = self.problem_type is ProblemType.PATH and not self.two_way
        used = frozenset(self.uses.split())
        return used | {"direction"} if has_direction else used

    @cached_property
    def compiled(self) -> Any:
        """Its function as a kernel."""
        return _kernel_of(self.function)

    def declared_for(self, variant: Variant) -> Algorithm:
        """The declaration that holds for this variant. That of a user's algorithm depends on it."""
        return self

    def is_compiled(self) -> bool:
        """Whether its own loop is machine code, and not only the parts that it calls."""
        return True

    def graph_options(self, task: Task, variant: Variant) -> Options:
        """How its search graph treats duplicates."""
        tree, reopen = bool(variant.option("tree")), variant.reopen or "always"
        lazy_from = 0 if variant.option("duplicates") == "lazy" else UNLIMITED
        is_auto = "duplicates" in self.options and variant.option("duplicates") is None
        if is_auto and task.few_duplicates and not tree and reopen != "propagate":
            lazy_from = LAZY_FROM
        newest_first = TIES[variant.ties or "low_h"].newest_first
        specialises = "duplicates" in self.options or self.jumps
        compacts = "keep" in self.options
        return Options(tree, reopen, lazy_from, newest_first, specialises, compacts)

    def arguments(self, variant: Variant) -> dict[str, Any]:
        """The arguments for its function, by name. None stands for the function's own default."""
        return dict(variant.options, w=variant.w)

    def run(self, search: Search, variant: Variant) -> None:
        """Search, and report what is found to `search.run`."""
        given = self.arguments(variant)
        if self.evaluation:
            given["f"] = self.evaluation(search.task, variant)
        values = [
            default if given.get(name) is None else given[name] for name, default in self._defaults
        ]
        search.run.budget.start()
        goal = self.compiled(search, *values)
        search.run.budget.stop()
        if goal is not None:
            search.found(goal)

    @cached_property
    def _defaults(self) -> list[tuple[str, Any]]:
        parameters = list(inspect.signature(self.function).parameters.values())[1:]
        return [(parameter.name, parameter.default) for parameter in parameters]


_kernel_of = functools.cache(kernel)  # variants of one function share its machine code
