"""`searchlab.solve` and `searchlab.audit`, which work in this process."""

import functools
import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from searchlab import presets, problems, usercode
from searchlab.algorithms import ALGORITHMS
from searchlab.engine.declaration import SETTINGS, Variant
from searchlab.engine.problem_type import ProblemType
from searchlab.engine.running import execute
from searchlab.engine.runtime.limits import Limits
from searchlab.errors import InputError, number, unknown, whole
from searchlab.problems import graph, python
from searchlab.problems.instances import InstanceSet
from searchlab.problems.problem import Problem
from searchlab.solving import command, fitting, reference, variants
from searchlab.solving.limits import limits_of, seconds_for_loading
from searchlab.solving.result import Result
from searchlab.solving.search import search
from searchlab.teaching.audit.result import Audit
from searchlab.teaching.picture.destination import checked
from searchlab.teaching.trace.tracer import Tracer, steps_wanted
from searchlab.usercode import generators

_LIMITS = ("seconds", "memory_mb", "expanded")
_USUAL_OPTIONS: Collection[str] = {
    option for each in ProblemType for option in ALGORITHMS[each.usual_algorithm].options
}
_Heuristic = str | Callable[..., float]


def solve(
    problem: Any,
    algorithm: str | Callable[..., Any] | None = None,
    heuristic: _Heuristic | None = None,
    w: float | None = None,
    *,
    seed: int | None = None,
    limits: dict[str, float | None] | None = None,
    reference_seconds: float | None = presets.defaults()["reference"]["seconds"],
    reference_heuristic: _Heuristic | None = None,
    trace: bool | int = False,
    picture: object = None,
    **keys: Any,
) -> Result:
    """Search one instance.

    `problem` is a name from `searchlab list`, an object with `start`, `is_goal` and `successors`,
    a class for aima-python or simpleai, a networkx graph, or a dict of dicts such as `{"A": {"B": 2}}`.
    The last two need `start=` and `goal=`, and take `weight=`, `directed=` and a dict as `estimates=`.

    `keys` are those of the command line, less their prefix: `start=`, `size=`, `instance=`,
    `ties=`, `width=` and so on. `limits` may hold `seconds`, `memory_mb` and `expanded`.
    A heuristic, a weighting or an algorithm may be a function. The usual algorithm is `astar`;
    for an AND/OR graph, `aostar`; for a game, `alphabeta`.
    The parameters of your own algorithm are keys too. Where the problem has a key of the same name,
    say which you mean, as in `algorithm_depth=` or `problem_depth=`.
    The algorithm "command" is another program, and takes `command=` and `patterns=`.
    The parameter `k` of a heuristic is `heuristic_k=`.
    `seed` seeds `random` and `numpy.random` for your own code, and they are restored afterwards.
    It is also the seed of a generated instance, unless you give `problem_seed`.
    `picture` names a .html, .png or .svg file to draw the search into.

    A second search, of at most `reference_seconds`, proves the optimum; 0 turns it off. On a problem
    of your own, or with a heuristic that you declared admissible, it runs before `solve` returns.
    Otherwise it runs when a column that needs it is first read. A result that contradicts it
    gives an `ImpossibleResultWarning`. `reference_heuristic` is an admissible one for that search.

    >>> solve("tiles", start="2 8 3 1 6 4 7 0 5", goal="1 2 3 8 0 4 7 6 5").solution
    ['up', 'up', 'left', 'down', 'right']
    """
    options = _take_options(algorithm, problem, keys)
    offered = _take_heuristic_parameters(keys)
    settings = {"heuristic": heuristic, "w": w, "seed": seed}
    settings |= {key: keys.pop(key) for key in list(keys) if key in SETTINGS}
    for key in [key for key in keys if key.startswith("problem_")]:
        if (name := key.removeprefix("problem_")) in keys:
            raise InputError(f"{name} and {key} are the same key; give only one")
        keys[name] = keys.pop(key)
    wanted = keys.pop("instance", None)
    has_own_seed = "seed" in keys
    if seed is not None and "seed" in _problem_keys(problem):
        keys.setdefault("seed", seed)
    instances = _instances(problem, keys, within := _limits(limits))
    if has_own_seed and "seed" not in instances.options:
        raise InputError("problem_seed has no effect, since the instance is given")
    index = instances.only(wanted)
    made = instances.problem(index)
    options["name"] = options["name"] or made.problem_type.usual_algorithm
    seconds = None if reference_seconds is None else number("reference_seconds", reference_seconds)
    variant = fitting.fitted(variants.variant_of(options, settings), made, offered)
    if offered:
        _refuse_untaken([variant], offered)
    relied_on = reference.relied_on(reference_heuristic, made)
    with generators.for_run(None if seed is None else variant.seed):
        setup = Setup(instances, index, made, variant, within, seconds, relied_on)
        result = solve_one(setup, trace, picture)
        result._detach(holds_users_objects=not isinstance(problem, str))
    return result


def _take_options(algorithm: Any, problem: Any, keys: dict[str, Any]) -> dict[str, Any]:
    """Remove the algorithm's keys from `keys`, and give them with its name."""
    options = {"name": algorithm}
    if callable(algorithm) or usercode.is_reference(str(algorithm)):
        options = {"name": "python", "target": algorithm}  # so the key `target` is the problem's
    elif algorithm == "python":
        options["target"] = keys.pop("target", None)
    elif algorithm is not None:  # a preset may be another name for an algorithm
        options["name"] = presets.preset("algorithm", str(algorithm))["name"]
    for name in _USUAL_OPTIONS if algorithm is None else variants.option_names(options):
        if name in options:
            continue
        if f"algorithm_{name}" in keys:
            options[name] = keys.pop(f"algorithm_{name}")
        elif name in keys:
            is_shared = "target" in options and name in (*_problem_keys(problem), "instance")
            if is_shared and f"problem_{name}" not in keys:
                raise InputError(
                    f"both the problem and the algorithm take {name}; "
                    f"write problem_{name}= or algorithm_{name}="
                )
            options[name] = keys.pop(name)
    return options


def _take_heuristic_parameters(keys: dict[str, Any]) -> dict[str, Any]:
    """Remove those such as `heuristic_k` from `keys`, and give them without the prefix."""
    own = [key for key in keys if key.startswith("heuristic_")]
    return {key.removeprefix("heuristic_"): keys.pop(key) for key in own}


def _refuse_untaken(fitted: list[Variant], offered: dict[str, Any]) -> None:
    reasons = [fitting.not_taken(variant, offered) for variant in fitted]
    for key, reason in reasons[0].items():
        if all(key in each for each in reasons):
            raise InputError(f"{key} does not fit: {reason}")


class Setup(NamedTuple):
    """What `solve_one` searches, and how the optimum is to be proved."""

    instances: InstanceSet
    instance_index: int
    problem: Problem
    variant: Variant
    limits: Limits
    reference_seconds: float | None
    reference_heuristic: str | None


def solve_one(setup: Setup, trace: object, picture: object) -> Result:
    """Search one instance with a variant that has been `fitted` to it."""
    problem, variant, limits = setup.problem, setup.variant, setup.limits
    file = None if picture is None else checked(picture)
    is_traced = (trace is not False and steps_wanted(trace)) or file
    if is_traced and command.is_command(variant):
        raise InputError("a trace or a picture does not fit: another program's steps are not seen")
    tracer = Tracer(problem, trace) if is_traced else None
    outcome = search(problem, variant, limits, tracer.execute if tracer else execute)
    result = Result(*setup, outcome, tracer)
    if file:
        result.picture(file)
    return result


def audit(
    problem: Any,
    heuristic: _Heuristic | Iterable[_Heuristic] | None = None,
    *,
    limits: dict[str, float | None] | None = None,
    instances: object = None,
    csv: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Audit:
    """Check whether heuristics are admissible, consistent and 0 at the goals, and compare them.

    `problem` and `keys` are as for `solve`, and `instances` chooses among a set's, as in "1-20,79".
    `limits["expanded"]` is the most states to take on; a larger space is sampled.
    A heuristic may be a pattern, such as "homework/*.py:h". Each file is then audited in a process of
    its own, and a file that fails is a finding. `csv` is a file for the grades, a line for each.

    >>> found = audit("tiles", ["manhattan", "pdb"], size=3)
    >>> found["manhattan"].consistent, found["pdb"].admissible, found["pdb"].consistent
    (True, True, False)
    """
    # SciPy is slow to load.
    from searchlab.sweep import auditing
    from searchlab.teaching.audit import auditor

    auditor.refuse_search_keys(keys)
    wanted, offered = keys.pop("instance", instances), _take_heuristic_parameters(keys)
    found = _instances(problem, keys, within := _limits(limits))
    is_one = isinstance(heuristic, str) or not isinstance(heuristic, Iterable)
    given = [heuristic] if is_one else list(heuristic)  # type: ignore[arg-type]
    if not given:
        raise InputError("heuristic is empty, so there is nothing to audit")
    seconds = seconds_for_loading("auto", within.seconds)
    candidates = auditing.fitted(given, found.samples()[0], offered, seconds)
    if working := [variant for variant, each in candidates if not (each and each.error)]:
        _refuse_untaken(working, offered)
    subject, seed = auditor.Subject(found, found.select(wanted)), whole("seed", keys.get("seed", 0))
    return auditing.audit([subject], candidates, within, seed, seconds, csv)


def _limits(limits: dict[str, float | None] | None) -> Limits:
    if not limits:
        return _usual_limits()
    given = presets.defaults()["limits"] | limits
    for key in given.keys() - set(_LIMITS):
        raise unknown("limit", key, _LIMITS)
    return limits_of(**given)


@functools.cache
def _usual_limits() -> Limits:
    return limits_of(**presets.defaults()["limits"])


def _instances(problem: Any, keys: dict[str, Any], limits: Limits) -> InstanceSet:
    if isinstance(problem, str):
        if usercode.is_reference(problem):
            problem, keys = "python", {"target": problem, **keys}
        usual = presets.preset("problem", problem)
        _refuse_others(keys, usual)
        found = problems.load(usual | keys)
        found.limit_making(seconds_for_loading("auto", limits.seconds), limits.memory_mb)
        return found
    if _is_graph(problem):
        _refuse_others(keys, graph.OBJECT_KEYS)
        return graph.from_object(problem, keys)
    _refuse_others(keys, ())
    return python.from_object(problem() if isinstance(problem, type) else problem)


def _problem_keys(problem: Any) -> Collection[str]:
    if isinstance(problem, str):
        return presets.preset("problem", "python" if usercode.is_reference(problem) else problem)
    return graph.OBJECT_KEYS if _is_graph(problem) else ()


def _is_graph(problem: Any) -> bool:
    is_networkx = (networkx := sys.modules.get("networkx")) and isinstance(problem, networkx.Graph)
    return is_networkx or (isinstance(problem, Mapping) and not hasattr(problem, "is_goal"))


def _refuse_others(keys: dict[str, Any], known: Any) -> None:
    for key in keys:
        if key not in known:
            choices = [*known, *SETTINGS, "instance"]
            raise unknown("argument for this problem and algorithm:", key, choices)
