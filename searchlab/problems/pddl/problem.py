"""A planning task. For the user, a state is the set of its true facts, such as `(at ball1 rooma)`."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.structs import Array, Words
from searchlab.engine.estimator import Term
from searchlab.engine.properties import Properties
from searchlab.engine.runtime.stepping import Stepper
from searchlab.errors import InputError
from searchlab.problems.formats.writing import Export
from searchlab.problems.heuristics import task_for
from searchlab.problems.pddl import relaxation, sas
from searchlab.problems.pddl.exploration import HFF, HAdd, HMax
from searchlab.problems.pddl.lmcut import LandmarkCut
from searchlab.problems.pddl.packing import Fields, NamedStates, Packing
from searchlab.problems.pddl.sources import Source
from searchlab.problems.pddl.space import PlanningSpace
from searchlab.problems.perfect import PERFECT
from searchlab.problems.problem import ZERO, Heuristic, Problem

State = frozenset[str]
_TINY_TASK = """begin_version,3,end_version,begin_metric,0,end_metric,1,begin_variable,switch,-1,2,off,on
end_variable,0,begin_state,0,end_state,begin_goal,1,0 1,end_goal,1,begin_operator,press,0,1,0 0 0 1,1
end_operator,0""".replace(",", "\n")


class GoalCount(Term):
    """The number of the goal's facts that are false."""

    variables: Fields  # `first` is minus the value that the goal wants

    def evaluate(self, state: Words, values: Words) -> float:
        count = 0
        for n in range(len(self.variables)):
            count += self.variables[n].row_for(state) != 0
        return float(count)


def _goal_count(problem: PlanningProblem) -> GoalCount:
    wanted = [(*problem.packing.places[variable], -value) for variable, value in problem.task.goal]
    return GoalCount(variables=np.array(wanted, Fields.dtype))


def _relaxed(summary: str, properties: Properties, term: type[HMax], **more: Any) -> Heuristic:
    return Heuristic(summary, properties, term=lambda p: term(p.relaxation, p.packing), **more)


def _conditional_effects(problem: PlanningProblem) -> str | None:
    return "does not support conditional effects" if problem.has_conditional_effects else None


def _landmark_cut(problem: PlanningProblem) -> LandmarkCut:
    """The translator may add conditions to effects, which is not known when a sweep is planned."""
    if problem.has_conditional_effects:
        raise InputError(f"lmcut does not support the conditional effects of {problem.name}")
    return LandmarkCut(problem.relaxation, problem.packing)


HEURISTICS = {
    "hmax": _relaxed("the dearest goal, if no fact is ever deleted", Properties.CONSISTENT, HMax),
    "hadd": _relaxed("the same, but the costs of facts add up", Properties.NONE, HAdd),
    "hff": _relaxed("the cost of a plan in which no fact is deleted", Properties.NONE, HFF),
    "lmcut": Heuristic(
        "landmark cut: sets of actions of which every plan needs one",
        Properties.ADMISSIBLE,
        term=_landmark_cut,
        incompatibility=_conditional_effects,
    ),
    "goal_count": Heuristic("the goal's facts that are false", Properties.NONE, term=_goal_count),
    "perfect": PERFECT,
    "zero": ZERO,
}


class PlanningProblem(Problem):
    """Its actions are named as in a plan: `(pick ball1 rooma left)`."""

    kind, heuristics, usual_heuristic = "pddl", HEURISTICS, "hmax"
    irreversible = "a planning task has many goal states"
    has_slow_steps = True

    def __init__(self, source: Source, sas_text: str) -> None:
        self.source, self.name, self._sas_text = source, source.problem.name, sas_text
        self.task = task = sas.read(sas_text, self.name)
        self.packing = Packing(task)
        self._states = NamedStates(task, self.packing)
        self.unpacked_size = self.packing.words
        costs = [operator.cost for operator in task.operators] or [1]
        self.cheapest_step, self.equal_costs = float(min(costs)), 0 < min(costs) == max(costs)
        self.unit_steps = set(costs) == {1}
        self.typical_step = float(np.mean([cost for cost in costs if cost] or [1]))
        self.goal = frozenset(self._states.names[variable][value] for variable, value in task.goal)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_space"}

    @cached_property
    def _space(self) -> PlanningSpace:
        return PlanningSpace(self.task, self.packing)

    @cached_property
    def start(self) -> State:
        """The initial state, with the facts that the axioms derive."""
        words = self.packing.packed(enumerate(self.task.initial))[1]
        _derive(self._space, Words.of(words))
        return self.decode(words)

    @cached_property
    def relaxation(self) -> relaxation.Relaxation:
        """The delete relaxation, which the heuristics share."""
        return relaxation.relaxed(self.task)

    @cached_property
    def has_conditional_effects(self) -> bool:
        """Whether some operator that has a cost is several actions in the relaxation."""
        operators = [action.operator for action in self.relaxation.actions if action.cost]
        return len(set(operators)) < len(operators)

    def space(self, native: Any) -> PlanningSpace:
        return self._space

    def encode(self, state: State) -> Array:
        return self._states.encode(state)

    def decode(self, words: Array) -> State:
        return self._states.decode(words)

    def show(self, state: State) -> str:
        return " ".join(sorted(state)) or "()"

    def actions(self, tails: Array, heads: Array, moves: Array) -> list[Any]:
        return [f"({self.task.operators[move].name})" for move in moves.tolist()]

    def plan(self, actions: list[str], cost: float) -> str:
        """The text of a plan file, as the competitions' validators read it."""
        kind = "unit" if self.unit_steps else "general"
        return "\n".join([*actions, f"; cost = {cost:.0f} ({kind} cost)\n"])

    def may_have_other_goals(self) -> bool:
        return True

    def reference(self) -> tuple[str, str]:
        return "astar", "hmax" if self.has_conditional_effects else "lmcut"

    def proof_examples(self) -> list[Problem]:
        return [tiny_task(self.source, is_conditional) for is_conditional in (False, True)]

    def exported(self) -> Export:
        files = {"sas": ("task.sas", self._sas_text)}
        files["instance"] = files["sas"]
        if self.source.domain:
            files["instance"] = "problem.pddl", self.source.problem.data.decode(errors="replace")
            files["domain"] = "domain.pddl", self.source.domain.data.decode(errors="replace")
        return Export(files, {}, self._as_listed)

    def _as_listed(self, words: list[str]) -> list[Any]:
        """Another program's plan, in the actions that searchlab's own searches could take.

        An action is replaced by the cheapest with the same result, or dropped if it changes nothing.
        """
        steps = re.findall(r"\(([^()]*)\)", " ".join(words)) or words
        by_name, stepper = defaultdict(list), Stepper(task_for(self))
        for move, operator in enumerate(self.task.operators):
            by_name[tuple(operator.name.lower().split())].append(move)
        state, child, plan = self.encode(self.start), self.encode(self.start), []
        for number, step in enumerate(steps, 1):
            vectors = self._space, Words.of(state), Words.of(child)
            if not (moves := by_name[tuple(step.lower().split())]):
                raise ValueError(
                    f"its action ({step}), number {number}, is not in the translated task. The "
                    "translator leaves out the actions that cannot help to reach the goal"
                )
            if not any(_step(*vectors, move) for move in moves):
                raise ValueError(f"its action ({step}), number {number}, is not possible there")
            children, listed, _ = stepper.successors(state)
            plan += self.actions(state, child, listed[(children == child).all(axis=1)])
            state = child.copy()
        return plan


def tiny_task(source: Source, has_conditional_effects: bool) -> PlanningProblem:
    """One switch to turn on. It stands in for real tasks, and needs no translating."""
    problem = PlanningProblem(source, _TINY_TASK)
    problem.has_conditional_effects = has_conditional_effects
    return problem


@kernel
def _derive(space: PlanningSpace, state: Words) -> None:
    space.axioms.evaluate(state)


@kernel
def _step(space: PlanningSpace, state: Words, child: Words, move: int) -> bool:
    space.apply(state, move, child)
    return space.is_applicable(state, move)
