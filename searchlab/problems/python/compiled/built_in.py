"""A built-in problem whose rules are a marked class, as a user would write it."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

from searchlab.engine.space import Space
from searchlab.problems.problem import Problem
from searchlab.problems.python.compiled.problem import CompiledProblem


class BuiltIn(Problem):
    """The tests compare its compiled methods with Python, so a run need not check them."""

    @abstractmethod
    def rules(self) -> Any:
        """An instance of the marked class."""

    @cached_property
    def compiled(self) -> CompiledProblem:
        """It is made late, so that planning a sweep does not wait for the compiler."""
        return CompiledProblem(self.rules())

    def space(self, native: Any) -> Space:
        return self.compiled.space(native)
