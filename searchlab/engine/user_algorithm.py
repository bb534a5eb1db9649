"""A user's algorithm, which is counted, limited and replayed like the others."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from searchlab import usercode
from searchlab.engine.compiling import kernels, marked
from searchlab.engine.compiling.cache import described
from searchlab.engine.compiling.frozen import Frozen
from searchlab.engine.compiling.mark import is_marked, plain
from searchlab.engine.counted_problem import run_on_problem
from searchlab.engine.declaration import GRAPH_COUNTERS, Algorithm, Variant, duplicates
from searchlab.engine.evaluation import MAX_DENOMINATOR, common_denominator
from searchlab.engine.nodes.graph import Options
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.limits import UNLIMITED, Budget, Limits
from searchlab.engine.runtime.run import Run
from searchlab.engine.search import Search
from searchlab.engine.task import Task
from searchlab.errors import InputError, flag, number
from searchlab.usercode import parameters


class _Claims(NamedTuple):
    bound: float | Callable[..., float | None] | None
    two_way: bool


def algorithm(
    function: Any = None,
    /,
    *,
    bound: float | Callable[..., float | None] | None = None,
    two_way: bool = False,
) -> Any:
    """Declare that a function is given the toolkit, `search`, and returns a goal node or None.

    `bound` claims that its solutions cost at most so many times the optimum. It is a number, or a
    function of some of the algorithm's parameters. `two_way` allows `search.backward()`.
    """
    if function is None:
        return functools.partial(algorithm, bound=bound, two_way=two_way)
    if not inspect.isfunction(function):
        raise InputError(f"@searchlab.algorithm goes on a function, not on {function!r}")
    if inspect.isgeneratorfunction(function):
        raise InputError(f"{function.__name__} cannot yield; report with search.found(node)")
    if not (bound is None or callable(bound)):
        bound = number("bound", bound, low=1)
    vars(function)["claims"] = _Claims(bound, flag("two_way", two_way))
    return function


def _claims_of(function: Any) -> _Claims | None:
    """None for a function that is given a problem."""
    claims = getattr(function, "claims", None)
    return claims if isinstance(claims, _Claims) else None


class UserAlgorithm(Algorithm):
    """The function that `algorithm.target` names."""

    def declared_for(self, variant: Variant) -> Algorithm:
        function = usercode.load(variant.option("target"))
        if not (claims := _claims_of(function)):
            return dataclasses.replace(self, function=function)
        return dataclasses.replace(
            self, function=function, counters=GRAPH_COUNTERS, bound=_bound, two_way=claims.two_way
        )

    def is_compiled(self) -> bool:
        return is_marked(self.function)

    def graph_options(self, task: Task, variant: Variant) -> Options:
        is_lazy = variant.option("duplicates") == "lazy"
        return Options(lazy_from=0 if is_lazy else UNLIMITED, specialises=True)

    def try_compiling(self, variant: Variant, make_task: Callable[[], Task]) -> None:
        """Raises if it is marked and cannot be compiled. Trying one problem is enough for all."""
        if not self.is_compiled():
            return
        values = _in_order(self.function, usercode.parameters_of(variant))
        if (key := (Frozen(self.function).digest, described(values))) not in _compilable:
            task = make_task()
            with Run(task, Budget(Limits(), False)) as run:
                search = Search.on(task, run, self.graph_options(task, variant))
                marked.kernel_for(self.function, (search, *values))
            _compilable.add(key)

    def run(self, search: Search, variant: Variant) -> None:
        function, target = self.function, variant.option("target")
        arguments = usercode.parameters_of(variant)
        if not _claims_of(function):
            search.run.budget.start()
            search.give_up()  # nothing is known of the algorithm, so its failure proves nothing
            run_on_problem(search, target, function, arguments)
            return
        search.w, search.denominator = variant.w or 1.0, _denominator(arguments.values())
        if self.is_compiled() and not kernels.mode.interprets:
            values = search, *_in_order(function, arguments)
            code = marked.kernel_for(function, values)
            search.run.budget.interpreted |= code.allocates  # its own lists count as memory too
            search.run.budget.start()
            goal = code.call(*values)
        else:
            search.run.budget.start()
            goal = self._as_python(search, target, arguments)
        search.run.budget.stop()
        if goal is not None:
            search.found(goal)
        if search.open_count or search.size <= 1:
            search.give_up()  # only a graph with no open node proves that there is no path

    def _as_python(self, search: Search, target: str, arguments: dict[str, Any]) -> Any:
        """Run it as Python, and note its time, so that the summary can suggest @searchlab.compiled."""
        try:
            return self.function(search, **arguments)
        finally:
            if not (self.is_compiled() or search.task.interpreted):
                search.run.more_columns["python_seconds"] = [
                    (str(target), search.run.budget.seconds)
                ]


_compilable: set[tuple[str, str]] = set()


def _in_order(function: Any, arguments: dict[str, Any]) -> tuple[Any, ...]:
    """The values of all its parameters after `search`."""
    given = parameters.signature(plain(function)).bind(None, **arguments)
    given.apply_defaults()
    return tuple(given.arguments.values())[1:]


def _denominator(values: Iterable[Any]) -> float:
    """What to scale priorities by, so that those made from these parameters tie exactly."""
    decimals = (value for value in values if isinstance(value, float) and math.isfinite(value))
    common = common_denominator(*decimals)
    return float(common) if common <= MAX_DENOMINATOR else 1.0


def _bound(variant: Variant, properties: Properties, equal_costs: bool) -> float | None:
    return _claimed_bound(variant)


def _claimed_bound(variant: Variant) -> float | None:
    target = variant.option("target")
    claims = _claims_of(usercode.load(target))
    bound = claims.bound if claims else None
    if not callable(bound):
        return bound
    arguments, wanted = usercode.parameters_of(variant), parameters.signature(bound).parameters
    if not any(each.kind is each.VAR_KEYWORD for each in wanted.values()):
        arguments = {name: value for name, value in arguments.items() if name in wanted}
    value = usercode.guarded(f"the bound of {target}", functools.partial(bound, **arguments))
    if value is None or value == math.inf:
        return None
    return max(number(f"the bound of {target}", value), 1.0)  # nothing beats the optimum


def _check(variant: Variant) -> None:
    claims = _claims_of(usercode.load(target := variant.option("target")))
    if not claims and variant.option("duplicates"):
        raise InputError(f"algorithm.duplicates does not fit: {target} keeps its own nodes")
    if claims and claims.two_way and variant.direction == "backward":
        raise InputError(f"direction=backward does not fit: {target} searches from both ends")
    _claimed_bound(variant)


def _target(key: str, value: Any) -> str:
    if value is None:
        raise InputError(f"algorithm=python needs {key}, such as mine.py:search")
    name = usercode.function_name(key, value, arguments=1, has_parameters=True)
    if is_marked(function := usercode.load(name)) and not _claims_of(function):
        raise InputError(
            f"{name} takes a problem, so it runs as Python; remove @searchlab.compiled. "
            "If it is written on the toolkit, add @searchlab.algorithm"
        )
    return name


USER_ALGORITHM = UserAlgorithm(
    "python",
    "your own function: algorithm=mine.py:search",
    lambda search: None,
    "heuristic",
    {"target": _target, "duplicates": duplicates},
    counters="",
    complete=False,
    check=_check,
)
