"""What an audit found. Costs and estimates here are in the user's units."""

from dataclasses import dataclass, field
from typing import Any

from searchlab import usercode
from searchlab.errors import unknown
from searchlab.teaching.audit.html import as_html
from searchlab.wording import for_json

PROPERTIES = ("admissible", "consistent", "zero_at_goals")
_FAULTS = {  # the worst first
    "admissible": "not admissible",
    "zero_at_goals": "not 0 at goals",
    "consistent": "not consistent",
}


@dataclass
class Place:
    """A state, and what is known of it."""

    state: Any
    text: str
    h: float | None  # None if the heuristic failed here
    distance: float | None  # the cost of a known path to a goal; None if none is known
    distance_is_exact: bool  # whether it is h*


@dataclass
class Counterexample:
    """A state; for consistency, the arc from it to `successor`."""

    problem: str
    instance: str
    goal: str | None
    at: Place
    path: list[Any] | None = None  # the actions that cost `at.distance`
    action: Any = None
    cost: float | None = None
    successor: Place | None = None


@dataclass
class Closeness:
    """Over the states whose h* is known, finite and not 0."""

    states: int
    mean_h: float
    mean_h_star: float
    mean_ratio: float  # of h / h*
    max_ratio: float
    share_exact: float


@dataclass
class Finding:
    """Of one heuristic. A property is True if proved, False if refuted, and otherwise None."""

    name: str
    admissible: bool | None = None
    consistent: bool | None = None
    zero_at_goals: bool | None = None
    declared: str | None = None  # "admissible" or "consistent"
    declaration_refuted: bool = False
    # By property: how many states, arcs or goals could have refuted it, and how many did.
    checked: dict[str, int] = field(default_factory=lambda: dict.fromkeys(PROPERTIES, 0))
    violations: dict[str, int] = field(default_factory=lambda: dict.fromkeys(PROPERTIES, 0))
    counterexamples: dict[str, Counterexample] = field(default_factory=dict)  # also for "error"
    negative: int = 0  # states with an estimate below 0
    closeness: Closeness | None = None
    error: str | None = None  # the traceback, if it raised, gave no number or did not return

    @property
    def verdict(self) -> str:
        """Its worst fault; else "consistent" if that is proved, and "not refuted" if it is not."""
        if self.error:
            return "error"
        for name, fault in _FAULTS.items():
            if getattr(self, name) is False:
                return fault
        return "consistent" if self.consistent else "not refuted"


@dataclass
class Comparison:
    """Whether one heuristic dominates another."""

    first: str
    second: str
    relation: str  # "dominates" (the first does), "equal" or "neither"
    proved: bool  # False if it is only so on the states that were checked
    first_higher: int  # on so many states
    second_higher: int


@dataclass
class Coverage:
    """A goal with its space, and the instances that share them."""

    problem: str
    instances: list[str]
    goal: str | None
    scope: str  # which states make up the space
    exhaustive: bool
    states: int
    arcs: int


@dataclass(repr=False)
class Audit:
    """`print` it for the report. `audit["manhattan"]` is that heuristic's `Finding`."""

    kind: str
    problems: list[str]
    passed: bool  # nothing was refuted and nothing failed; that is a proof only if `exhaustive`
    exhaustive: bool  # every state, for every instance
    instances: int
    instances_covered: int
    left_out: list[str]  # instances that are at fault themselves, and count nowhere else
    covered: list[Coverage]
    heuristics: dict[str, Finding]
    dominance: list[Comparison]
    # The heuristics that a pattern such as homework/*.py:h matched, each with its file.
    files: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, heuristic: Any) -> Finding:
        name = getattr(heuristic, "__name__", heuristic)
        if name not in self.heuristics:
            raise unknown("heuristic", name, self.heuristics)
        return self.heuristics[name]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        from searchlab.teaching.audit.text import described

        return described(self)

    def _repr_html_(self) -> str:
        from searchlab.teaching.audit.text import report_blocks

        return as_html(report_blocks(self))

    def grades(self) -> list[dict[str, Any]]:
        """A line for each heuristic, with its `file`, `verdict`, properties, mean h/h* and `error`."""
        return [
            {
                "file": self.files.get(name, name),
                "verdict": finding.verdict,
                **{each: getattr(finding, each) for each in PROPERTIES},
                "mean_ratio": finding.closeness and finding.closeness.mean_ratio,
                "error": usercode.in_one_line(finding.error or ""),
            }
            for name, finding in self.heuristics.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. States are text, and so are "inf" and "-inf", which JSON lacks."""
        return dict(for_json(self, _fields))


def _fields(value: Any) -> Any:
    if isinstance(value, Place):
        return {k: v for k, v in (vars(value) | {"state": value.text}).items() if k != "text"}
    is_ours = isinstance(
        value, Audit | Finding | Counterexample | Closeness | Comparison | Coverage
    )
    return vars(value) if is_ours else str(value)
