"""Reads a task in the SAS format of Fast Downward's translator, version 3."""

from collections.abc import Iterator
from typing import NamedTuple

from searchlab.errors import InputError

MAX_COST, MAX_VARIABLES = 1 << 30, 65_000
BASIC = -1  # the axiom layer of a variable that is not derived
Fact = tuple[int, int]  # a variable and its value


class Variable(NamedTuple):
    name: str
    layer: int
    values: list[str]


class Effect(NamedTuple):
    """A fact that becomes true if the conditions hold. An axiom has the same parts."""

    conditions: list[Fact]
    fact: Fact


class Operator(NamedTuple):
    name: str
    preconditions: list[Fact]
    effects: list[Effect]
    cost: int


class SasTask(NamedTuple):
    """In `initial`, a derived variable has its default value."""

    variables: list[Variable]
    initial: list[int]
    goal: list[Fact]
    operators: list[Operator]
    axioms: list[Effect]


def read(text: str, name: str) -> SasTask:
    """Every error gives `name` and the line."""
    lines = _Lines(text)
    try:
        return _task(lines)
    except ValueError as error:
        raise InputError(f"{name}, line {lines.number}: {error}") from None


class _Lines:
    """Compiled code checks no bounds, so every number is checked here."""

    def __init__(self, text: str) -> None:
        self._rest = enumerate(map(str.strip, text.splitlines()), 1)
        self.number, self.variables = 0, list[Variable]()

    def text(self) -> str | None:
        """The next line that is not empty, or None at the end of the file."""
        for self.number, line in self._rest:  # noqa: B020
            if line:
                return line
        return None

    def required(self) -> str:
        if (line := self.text()) is None:
            raise ValueError("the file ends too soon")
        return line

    def expect(self, word: str) -> None:
        if (line := self.required()) != word:
            raise ValueError(f"a SAS file has {word} here, not {line[:40]!r}")

    def integers(self, count: int | None = None) -> list[int]:
        line = self.required()
        try:
            numbers = list(map(int, line.split()))
        except ValueError:
            raise ValueError(f"{line[:40]!r} should be whole numbers") from None
        if count not in (None, len(numbers)):
            raise ValueError(f"there are {len(numbers)} numbers instead of {count}")
        return numbers

    def integer(self, low: int = 0, high: int = MAX_COST) -> int:
        if not low <= (number := self.integers(1)[0]) <= high:
            raise ValueError(f"{number} should be from {low} to {high:,}")
        return number

    def sections(self, kind: str, count: int = 1) -> Iterator[None]:
        """Yields once for each section, after its `begin_` line, and then reads its `end_` line."""
        for _ in range(count):
            self.expect(f"begin_{kind}")
            yield
            self.expect(f"end_{kind}")

    def fact(self, variable: int, value: int) -> Fact:
        if not 0 <= variable < len(self.variables):
            raise ValueError(f"there is no variable {variable}")
        if not 0 <= value < len(self.variables[variable].values):
            raise ValueError(f"variable {variable} has no value {value}")
        return variable, value

    def facts(self) -> list[Fact]:
        return [self.fact(*self.integers(2)) for _ in range(self.integer())]


def _task(lines: _Lines) -> SasTask:
    for _ in lines.sections("version"):
        if (version := lines.integer()) != 3:
            raise ValueError(f"the format has version {version}, and searchlab reads version 3")
    (has_costs,) = [lines.integer(0, 1) for _ in lines.sections("metric")]
    variables = lines.variables
    for _ in lines.sections("variable", lines.integer(1, MAX_VARIABLES)):
        name, layer = lines.required(), lines.integer(BASIC)
        variables.append(Variable(name, layer, [lines.required() for _ in range(lines.integer(1))]))
    for _ in lines.sections("mutex_group", lines.integer()):
        lines.facts()  # they only repeat what follows from the operators
    for _ in lines.sections("state"):
        initial = [lines.integer(0, len(variable.values) - 1) for variable in variables]
    (goal,) = [_consistent(lines.facts()) for _ in lines.sections("goal")]
    operators = [_operator(lines, has_costs) for _ in lines.sections("operator", lines.integer())]
    rules = [_axiom(lines, initial) for _ in lines.sections("rule", lines.integer())]
    if lines.text():
        raise ValueError("the file goes on after its last axiom")
    return SasTask(variables, initial, goal, operators, [rule for rule in rules if rule])


def _operator(lines: _Lines, has_costs: int) -> Operator:
    name, preconditions, effects = lines.required(), lines.facts(), []
    for _ in range(lines.integer()):
        count, *numbers = lines.integers()
        if count < 0 or len(numbers) != 2 * count + 3:
            raise ValueError(f"an effect with {count} conditions has {2 * count + 4} numbers")
        *pairs, variable, before, after = numbers
        conditions = list(map(lines.fact, pairs[::2], pairs[1::2], strict=True))
        effects.append(Effect(_consistent(conditions), lines.fact(variable, after)))
        if lines.variables[variable].layer != BASIC:
            raise ValueError(f"an operator cannot set the derived variable {variable}")
        if before != -1:
            preconditions.append(lines.fact(variable, before))
    cost = lines.integer()
    return Operator(name, _consistent(preconditions), effects, cost if has_costs else 1)


def _axiom(lines: _Lines, defaults: list[int]) -> Effect | None:
    """None for one that derives the default value, which changes no state.

    Older versions of the translator wrote such axioms for the sake of heuristics.
    """
    conditions, (variable, _, value) = lines.facts(), lines.integers(3)
    fact = lines.fact(variable, value)
    declared = lines.variables[variable]
    if declared.layer == BASIC or len(declared.values) != 2:
        raise ValueError("an axiom must set a derived variable that has two values")
    if value == defaults[variable]:
        return None
    for other, wanted in conditions:
        layer = lines.variables[other].layer
        if layer > declared.layer or (layer == declared.layer and wanted == defaults[other]):
            raise ValueError(f"variable {other} must be in a lower layer than variable {variable}")
    return Effect(_consistent(conditions), fact)


def _consistent(facts: list[Fact]) -> list[Fact]:
    """The facts without repeats. Raises if two of them contradict each other."""
    distinct = sorted(set(facts))
    if len(dict(distinct)) < len(distinct):
        raise ValueError("a condition gives one variable two values")
    return distinct
