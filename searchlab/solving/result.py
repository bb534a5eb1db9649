"""The result of one search, for Python and for `searchlab solve`."""

import contextlib
import dataclasses
import time
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, overload

from searchlab.engine.declaration import Variant
from searchlab.engine.runtime.limits import Limits
from searchlab.errors import InputError
from searchlab.problems import heuristics
from searchlab.problems.instances import InstanceSet
from searchlab.problems.pddl.problem import PlanningProblem
from searchlab.problems.problem import Problem
from searchlab.problems.python.frozen import thawed
from searchlab.rows import encoding, identity, impossible, measures, schema
from searchlab.solving import reference, variants
from searchlab.solving.search import Outcome
from searchlab.wording import visible

_MAIN_FIGURES = ("cost", "value", "length", "expanded", "generated", "seconds")
_SOLUTION_WIDTH = 2000


class Recording(Protocol):
    """What was seen of a traced search."""

    has_more_steps: bool

    @property
    def steps(self) -> list[dict[str, Any]] | None: ...
    def data_frame(self, result: Result) -> Any: ...
    def draw(self, result: Result, file: object) -> Path: ...
    def stepper(self, result: Result) -> object: ...


@dataclasses.dataclass(repr=False, eq=False)
class Result:
    """Every result column is an attribute. It describes the problem as it was when it was solved."""

    _instances: InstanceSet
    _index: int
    _problem: Problem
    _variant: Variant
    _limits: Limits
    _reference_seconds: float | None
    _reference_heuristic: str | None
    _outcome: Outcome
    _recording: Recording | None = None
    _finished: float = dataclasses.field(default_factory=time.time)

    @property
    def solved(self) -> bool:
        """False for a run that met a limit, even if it has a `solution`."""
        return bool(self.status == "solved")

    @property
    def metrics(self) -> dict[str, float]:
        """The algorithm's own numbers, by name."""
        return dict(self._outcome.columns.get("metrics") or {})

    @property
    def incumbents(self) -> list[dict[str, Any]]:
        """Every solution on the way, with its `seconds`, `expanded`, `cost` and `lower_bound`."""
        return encoding.incumbents_of(self._plain)

    @cached_property
    def solution(self) -> list[Any] | None:
        """The actions; on a graph, the nodes from the start to the goal."""
        return self._outcome.solution(self._problem)

    @cached_property
    def path(self) -> list[Any] | None:
        """The states from the start to the goal."""
        path = self._outcome.path
        return None if path is None else [thawed(self._problem.decode(words)) for words in path]

    @property
    def steps(self) -> list[dict[str, Any]] | None:
        """A dict for each step, if the search was traced."""
        return self._recording.steps if self._recording else None

    @property
    def trace_is_cut(self) -> bool:
        """Whether the search had more steps than the trace kept."""
        return bool(self._recording and self._recording.has_more_steps)

    @cached_property
    def trace(self) -> Any:
        """A DataFrame with a row a step, if the search was traced."""
        return self._recording.data_frame(self) if self._recording else None

    @overload
    def picture(self) -> object: ...
    @overload
    def picture(self, file: str | PathLike[str]) -> Path: ...
    def picture(self, file: str | PathLike[str] | None = None) -> object:
        """Draw a traced search: a .html file steps through it, and .png and .svg show its end.

        Without a file, it gives the stepper for a notebook to display.
        """
        if not self._recording:
            raise InputError("a picture needs a traced search: solve(..., trace=True)")
        return self._recording.stepper(self) if file is None else self._recording.draw(self, file)

    def write_plan(self, file: str | PathLike[str]) -> None:
        """Save the solution of a planning task, in the format of the planning competitions."""
        if not isinstance(self._problem, PlanningProblem):
            raise InputError(f"only problem=pddl has plans, and this is {self._instances.name}")
        if self.solution is None:
            raise InputError(f"there is no plan to write: the search ended in {self.status}")
        try:
            Path(file).expanduser().write_text(
                self._problem.plan(self.solution, self.cost), "utf-8"
            )
        except OSError as error:
            raise InputError(f"the plan cannot be written to {file}: {error.strerror}") from None

    def row(self) -> dict[str, Any]:
        """As a sweep would store it."""
        known = {**self._plain, **self._optimality}
        return {name: known.get(name) for name in schema.COLUMNS}

    def __getattr__(self, name: str) -> Any:
        if name not in schema.COLUMNS:
            raise AttributeError(f"a result has no attribute {name!r}")
        if name in self._outcome.columns:
            return self._outcome.columns[name]
        return (self._optimality if name in measures.OPTIMALITY else self._plain).get(name)

    def __dir__(self) -> list[str]:
        return sorted({*schema.COLUMNS, "path", "picture", "row", "solved", "trace", "write_plan"})

    def __repr__(self) -> str:
        figures = [f"{key}={value:.{10 if value % 1 else 16}g}" for key, value in self._figures()]
        return f"<Result of {self._variant.label}: {', '.join([self.status, *figures])}>"

    def _repr_html_(self) -> str:
        """For a notebook. It leaves out the columns that would start a proof of the optimum."""
        known = {key: self._plain.get(key) for key in ("problem", "instance", "variant", "status")}
        if (solution := self._plain.get("solution")) is not None:
            is_cut = len(solution) > _SOLUTION_WIDTH
            known["solution"] = solution[:_SOLUTION_WIDTH] + (" …" if is_cut else "")
        for key, value in (*self._figures(), *self.metrics.items()):
            label = f"metrics.{key}" if key in known else key
            known[label] = f"{value:,.{3 if key == 'seconds' else 12}g}"
        rows = "".join(
            f"<tr><th style='text-align:left;padding-right:1em'>{escape(visible(key))}</th>"
            f"<td style='text-align:left'>{escape(visible(value))}</td></tr>"
            for key, value in known.items()
        )
        return f"<table class='tex2jax_ignore mathjax_ignore'>{rows}</table>"

    def _figures(self) -> list[tuple[str, float]]:
        return [(key, value) for key in _MAIN_FIGURES if (value := getattr(self, key)) is not None]

    def _detach(self, holds_users_objects: bool) -> None:
        """Work out now whatever depends on the user's objects or code, which may change later.

        Built-in problems, and the copies made of files and graphs, never change. Their columns wait
        until they are read, so that a small search stays quick.
        """
        is_users_problem = variants.is_users(self._problem)
        if holds_users_objects or is_users_problem:
            _ = self._plain, self.path
        if is_users_problem and self.status.endswith("_limit"):
            self._reference_seconds = 0  # a search that was told to stop must not go on in a proof
        if is_users_problem or self._trusts_user or self._reference_heuristic:
            _ = self._optimality

    @property
    def _trusts_user(self) -> bool:
        """Whether its bounds, or its `unsolvable`, are only as true as the user's code."""
        columns = self._outcome.columns
        has_claim = (
            columns.get("bound") or columns.get("lower_bound") or self.status == "unsolvable"
        )
        return bool(has_claim) and (
            variants.is_users(self._problem)
            or self._variant.algorithm == "python"
            or heuristics.is_users(self._variant.heuristic or "zero")
        )

    @property
    def _is_the_proof(self) -> bool:
        """Whether this was the very search that would prove the optimum."""
        is_finished = self.status in ("solved", "unsolvable")
        proof = reference.variant_for(self._problem)
        is_finished &= self._reference_heuristic is None
        return is_finished and dataclasses.replace(self._variant, seed=proof.seed) == proof

    @cached_property
    def _plain(self) -> dict[str, Any]:
        known = identity.columns(self._instances, self._index, self._variant, self._limits)
        return known | measures.finished(self._outcome.columns, self.solution, self._finished)

    @cached_property
    def _optimality(self) -> dict[str, Any]:
        problem, variant, columns = self._problem, self._variant, self._outcome.columns
        optimum = reference.shipped(self._instances, self._index)
        if not optimum and (columns["status"] != "unsolvable" or self._trusts_user):
            optimum = reference.settles(problem, variant, columns)
            if not optimum and self._reference_seconds != 0 and not self._is_the_proof:
                limits = Limits(self._reference_seconds, self._limits.memory_mb)
                with contextlib.suppress(Exception):  # as in a sweep, it then stays unknown
                    fresh = self._instances.problem(self._index)
                    optimum = reference.prove(fresh, limits, heuristic=self._reference_heuristic)
            if not optimum and reference.is_exact(variant.algorithm, variant.heuristic, self.bound):
                optimum = reference.optimum_in(columns)
        found = measures.optimality(columns, optimum)
        if not found.get("is_optimal") or (columns.get("lower_bound") or 0) > columns["cost"]:
            impossible.warn(impossible.in_row(self._plain | found), stacklevel=5)
        return found
