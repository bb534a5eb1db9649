"""Proves an instance's optimal cost."""

from collections.abc import Callable
from typing import Any

from searchlab.engine.declaration import Variant
from searchlab.engine.running import execute_untimed
from searchlab.engine.runtime.limits import Limits, Status
from searchlab.errors import InputError
from searchlab.problems import heuristics
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.rows.measures import Optimum
from searchlab.solving.search import search
from searchlab.solving.variants import is_users, variant_of
from searchlab.usercode import generators

_compiled_kinds: set[str] = set()


def shipped(instances: InstanceSet, index: int) -> Optimum | None:
    """The instance's optimum, if it comes with searchlab."""
    length = instances.proved[index] if instances.proved else None
    return None if length is None else Optimum(float(length), length)


def prove(
    problem: Problem,
    limits: Limits,
    on_start: Callable[[], object] = lambda: None,
    heuristic: str | None = None,
) -> Optimum | None:
    """None if there is no cost to prove, or none was found within the limits.

    `heuristic` is as `relied_on` gives it, and replaces the problem's own choice.
    """
    if not problem.problem_type.has_costs:
        return None
    _compile_proofs(problem)
    variant = variant_for(problem, heuristic)
    with generators.for_run(variant.seed):
        columns = search(problem, variant, limits, execute_untimed, on_start).columns
    if "limit_memory_mb" in columns:
        raise MemoryError  # the machine stopped it short of its limits
    return optimum_in(columns)


def relied_on(heuristic: Any, problem: Problem) -> str | None:
    """The value of `reference.heuristic`, checked. Raises if it cannot prove this problem's optimum."""
    if heuristic is None:
        return None
    name = variant_for(problem, heuristic).heuristic
    if not name or not problem.problem_type.has_costs:
        reason: str | None = "the proof for this problem uses no heuristic"
    elif not (reason := heuristics.incompatibility(problem, name)):
        if heuristics.properties(problem, name).admissible:
            return name
        reason = (
            "it is not known to be admissible. If it is yours, check it with searchlab audit, "
            "and mark it with @searchlab.admissible"
        )
    raise InputError(f"reference.heuristic={name or heuristic} does not fit: {reason}")


def variant_for(problem: Problem, heuristic: Any = None) -> Variant:
    """The search that proves the optimum."""
    algorithm, usual = problem.reference()
    seed = 0 if is_users(problem) or heuristic is not None else None
    heuristic = usual if heuristic is None else heuristic
    return variant_of({"name": algorithm}, {"heuristic": heuristic, "seed": seed})


def optimum_in(columns: dict[str, Any]) -> Optimum | None:
    """The cost and length of a solved run; the caller must know that it was optimal."""
    is_solved = columns["status"] == Status.SOLVED
    return Optimum(columns["cost"], columns["length"]) if is_solved else None


def is_exact(algorithm: str, heuristic: str | None, bound: float | None) -> bool:
    """Whether a solved run's cost is the optimum. What users claim of their code is no proof."""
    return bound == 1 and algorithm != "python" and not heuristics.is_users(heuristic or "zero")


def settles(problem: Problem, variant: Variant, columns: dict[str, Any]) -> Optimum | None:
    """The optimum, if this run makes the reference needless.

    Optimal paths can differ in length. Then only the reference's counts, so that `optimal_length`
    does not depend on which run happened to finish first.
    """
    one_length = problem.equal_costs or problem.cost_fixes_length
    if one_length and is_exact(variant.algorithm, variant.heuristic, columns.get("bound")):
        _compile_proofs(problem)
        return optimum_in(columns)
    return None


def _compile_proofs(problem: Problem) -> None:
    """With the first instance of a kind, so that no later one waits for the compiler."""
    if problem.kind not in _compiled_kinds:
        for example in problem.proof_examples():
            search(example, variant_for(example), Limits())
        _compiled_kinds.add(problem.kind)
