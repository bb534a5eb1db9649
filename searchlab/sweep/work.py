"""What the driver and the workers share: the work, and how one run of it is done."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from searchlab.algorithms.declaration import Variant
from searchlab.engine.budget import Limits
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.rows import measures
from searchlab.solving import reference
from searchlab.solving.search import search
from searchlab.sweep.messages import PROOF, Run


@dataclass
class Work:
    instances: list[InstanceSet]  # by part
    variants: list[list[tuple[Variant, Limits]]]  # by part and entry
    proof_limits: Limits
    _latest: tuple[tuple[int, int], Problem] | None = None
    _settled: tuple[tuple[int, int], measures.Optimum] | None = None

    def do(self, run: Run, on_start: Callable[[float | None], object]) -> dict[str, Any]:
        """The run's measured columns, and under `optimum` what it proves. Only Ctrl-C gets out.

        `on_start` is told the time limit, once the search's clock is about to start.
        """
        began = time.perf_counter()
        part, index, entry = run
        try:
            if entry == PROOF and self._settled and self._settled[0] == (part, index):
                return {"optimum": self._settled[1]}
            problem = self._problem(part, index)
            made = time.perf_counter() - began
            if entry == PROOF:
                limits = self.proof_limits
                optimum = reference.prove(problem, limits, lambda: on_start(limits.seconds))
                return {"optimum": optimum}
            variant, limits = self.variants[part][entry]
            outcome = search(problem, variant, limits, on_start=lambda: on_start(limits.seconds))
            columns = outcome.columns
            columns["setup_seconds"] += made
            solution = outcome.solution(problem)
            if optimum := reference.settles(problem, variant, columns):
                columns["optimum"], self._settled = optimum, ((part, index), optimum)
            return measures.finished(columns, solution, time.time())
        except KeyboardInterrupt:
            raise
        except MemoryError:
            return measures.finished({"status": "memory_limit"}, None, time.time())
        except BaseException as error:
            return measures.finished(measures.failure(error), None, time.time())

    def _problem(self, part: int, index: int) -> Problem:
        if self._latest and self._latest[0] == (part, index):
            return self._latest[1]
        problem = self.instances[part].problem(index)
        if not problem.interpreted:  # that kind keeps the states of its last search
            self._latest = (part, index), problem
        return problem
