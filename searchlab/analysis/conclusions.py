"""What the rows show, in a few sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from pandas import DataFrame

from searchlab.analysis import formats, tables
from searchlab.analysis.comparison import Comparison
from searchlab.analysis.measuring import AVERAGES, EFFORTS, measure_name
from searchlab.analysis.runs import LIMITS, TEXT, evenly_spaced, split, tidy
from searchlab.wording import counted

Findings = Iterator[tuple[str, str]]  # a topic, and a sentence or two
MOST_WEIGHTS, MOST_VALUES = 5, 6
_PLAINLY_LOWER_IS_BETTER = (*EFFORTS, "cost", "length", "suboptimality")


def findings(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> DataFrame:
    """In words: each problem's best variants, what the weights cost, and what is significant."""
    found = [
        (problem, topic, text)
        for problem, runs in split(tidy(rows, measure), "problem").items()
        for topic, text in of_problem(Comparison(problem, runs, measure, average))
    ]
    return DataFrame(found, columns=["problem", "topic", "finding"]).astype(TEXT)


def of_problem(comparison: Comparison) -> Findings:
    """The findings about one problem."""
    yield from _unanswered([comparison])
    if not comparison.runs["answered"].any() and comparison.runs["cost"].isna().all():
        return
    yield from _direction(comparison.measure)
    for measure, table in comparison.rankings.items():
        yield _topic(measure), _leader(comparison, measure) + _unranked(table)
    yield from _quality(comparison)
    yield from _values(comparison.runs)
    yield from _weights(comparison)
    yield from _significance(comparison)


def of_problems(comparisons: list[Comparison]) -> Findings:
    """Problems are never pooled, so this counts those on which each variant is best."""
    contested = [each for each in comparisons if each.runs["variant"].nunique() > 1]
    if len(contested) == 1:
        yield (
            "Variants",
            f"Only {contested[0].problem} has several. The rest is about that problem.",
        )
        yield from of_problem(contested[0])
        return
    yield from _unanswered(comparisons)
    if contested:
        yield from _direction(contested[0].measure)
    leaders: dict[str, list[list[str]]] = {}
    for each in contested:
        for measure, table in each.rankings.items():
            leaders.setdefault(_topic(measure), []).append(_first(table))
        if len(best := _best_quality(each)):
            leaders.setdefault("Quality", []).append(list(best["variant"]))
    for topic, firsts in leaders.items():
        (name, most), *others = Counter(n for names in firsts for n in names).most_common(3)
        rest = "".join(f", and “{other}” on {count:,}" for other, count in others)
        best_word = "best or equal best" if max(map(len, firsts)) > 1 else "best"
        yield (
            topic,
            f"“{name}” is {best_word} on {most:,} of {counted(len(firsts), 'problem')}{rest}.",
        )
    yield from _weights_of_all(contested)
    if sentences := [
        text for measure in _measures(contested) if (text := _pairs(contested, measure))
    ]:
        yield "Significance", f"{' '.join(sentences)} Each problem's section says which."


def of_coverage(table: DataFrame) -> Findings:
    """From the table of `coverage`: the variants that solved most, over all the problems."""
    totals = table.groupby("variant", observed=True)[["solved", "runs"]].sum()
    totals = totals.sort_values("solved", ascending=False, kind="stable")
    counts = [
        f"“{variant}” solved {solved:,} of its {counted(runs, 'run')}"
        for variant, solved, runs in totals.head(MOST_VALUES).itertuples()
    ]
    rest = " The others solved no more." * (len(totals) > MOST_VALUES)
    yield "Coverage", f"Over all problems, {_joined(counts)}.{rest}"


def of_parameter(table: DataFrame, measure: str, average: str) -> Findings:
    """From the table of `across`: how the best-ranked variant fares in the first group."""
    table = table[table["group"] == table["group"].iloc[0]].dropna(subset="rank")
    scores = table.groupby("variant", observed=True)["rank"].agg(["size", "mean"])
    for variant in scores.sort_values(["size", "mean"], ascending=[False, True]).index[:1]:
        own, parameter = table[table["variant"] == variant], table["parameter"].iloc[0]
        own = evenly_spaced(own, MOST_VALUES)
        numbers = formats.marked(formats.measured(own[average], measure), formats.marks(own))
        steps = [f"{n} at {parameter}={v}" for n, v in zip(numbers, own["value"], strict=True)]
        subject = f"the {AVERAGES[average]} of {measure_name(measure)} for “{variant}”"
        yield f"Across {parameter}", f"On {own['group'].iloc[0]}, {subject} is {_joined(steps)}."


def _unanswered(comparisons: list[Comparison]) -> Findings:
    runs = sum(len(each.runs) for each in comparisons)
    if count := runs - sum(int(each.runs["answered"].sum()) for each in comparisons):
        text = f"{count:,} of {counted(runs, 'run')} ended with no answer."
        if count < runs:
            text += (
                " So variants rank first by how many instances they answered. A mean marked ≥ counts "
                "those runs with what they had used, and one marked † leaves instances out."
            )
        if any(len(each.runs[LIMITS].drop_duplicates()) > 1 for each in comparisons):
            text += " The runs had unequal limits, so this is not a fair comparison."
        yield "Cut short", text


def _direction(measure: str) -> Findings:
    """The rows do not say whether a user's metric should be high or low."""
    if measure not in _PLAINLY_LOWER_IS_BETTER:
        yield "Measure", f"In this report, a lower value of {measure} counts as better."


def _unranked(table: DataFrame) -> str:
    if (names := table.loc[table["rank"].isna(), "variant"]).empty:
        return ""
    return f" Not ranked, for lack of figures on the same instances: {_quoted(names)}."


def _leader(comparison: Comparison, measure: str) -> str:
    """Which variant ranks first, and which is next."""
    average = comparison.average
    table = comparison.rankings[measure].dropna(subset="rank").reset_index(drop=True)
    texts = formats.marked(formats.measured(table[average], measure), formats.marks(table))
    is_partial = (table["answered"] < table["instances"]).any()
    first, rest = table.iloc[0], table[table["rank"] > 1]
    instances = counted(first["instances"], "instance")
    result = f"its {AVERAGES[average]} over {instances} is {texts[0]}"
    if is_partial:
        result = f"it answered {first['answered']:,} of {instances}, and its {AVERAGES[average]}"
        result += f" is {texts[0]}"
    if len(table) == 1:
        return f"For “{first['variant']}”, {result.replace('its', 'the')}."
    leaders = _first(table)
    text = f"{_quoted(leaders)} {'ranks first' if is_partial else 'is best'}: {result}."
    if len(leaders) > 1:
        text = f"{_quoted(leaders)} are equal best. For each, {result}."
    for row in rest.head(1).itertuples():
        answered = f"{row.answered:,} answered and " * bool(is_partial)
        text += f" Next is “{row.variant}”, with {answered}{texts[row.Index]}."
    is_uncertain = first["at_least"] or (rest[average] < first[average]).any()
    if is_partial and is_uncertain and comparison.runs["status"].str.endswith("_limit").any():
        text += " Higher limits could change this order."
    return text


def _best_quality(comparison: Comparison) -> DataFrame:
    table = next(iter(comparison.rankings.values()), DataFrame({"quality": []}))
    return table[(table["quality"] > 0) & (table["quality"] >= table["quality"].max() - 1e-12)]


def _quality(comparison: Comparison) -> Findings:
    if (best := _best_quality(comparison)).empty:
        return
    runs, score = comparison.runs, best["quality"].iloc[0]
    is_proved = not (runs["cost"].notna() & runs["optimal_cost"].isna()).any()
    names = _quoted(best["variant"])
    if score == 1:
        cost = "an optimal solution" if is_proved else "the cheapest solution known"
        who = "Every variant" if 1 < len(best) == runs["variant"].nunique() else names
        yield "Quality", f"{who} always found {cost}."
        return
    least = "the optimum" if is_proved else "the best known cost"
    verb = "is best" if len(best) == 1 else "are equal best"
    text = f"{names} {verb}: {least} over the cost found is {score:.3f} on average"
    if (runs["quality"] == 0).any():
        text += ", if a run with no solution counts as 0"
        if (trade := comparison.tradeoff)["cost_ratio"].nunique() > 1:
            cheapest = trade.loc[trade["cost_ratio"] == trade["cost_ratio"].min(), "variant"]
            text += (
                f". Where all have a solution, that of {_quoted(cheapest)} is cheapest on average"
            )
    yield "Quality", f"{text}."


def _values(runs: DataFrame) -> Findings:
    if runs["value"].notna().any() and runs["variant"].nunique() > 1:
        table = tables.game_values(runs).dropna(subset="exact")
        if len(wrong := table.loc[table["exact"] < 1, "variant"]):
            yield "Quality", f"{_quoted(wrong)} did not always find the game's exact value."
        elif len(table):
            yield "Quality", "Every value that could be checked is the game's exact value."


def _series(comparison: Comparison) -> DataFrame:
    """Of the sets of variants that differ only in w, the one with the best variant. By rising w."""
    trade = comparison.tradeoff
    trade = trade[trade.groupby("series", observed=True)["w"].transform("nunique") > 1]
    if trade.empty or not comparison.rankings:
        return trade.head(0)
    table = next(iter(comparison.rankings.values())).set_index("variant")
    series = trade.loc[trade["variant"].map(table["rank"]).fillna(np.inf).idxmin(), "series"]
    return trade[trade["series"] == series].sort_values("w")


def _weights(comparison: Comparison) -> Findings:
    if (series := _series(comparison)).empty:
        return
    measure, table = next(iter(comparison.rankings.items()))
    table = table.set_index("variant")
    base, others = series.iloc[0], evenly_spaced(series.iloc[1:], MOST_WEIGHTS)
    steps = []
    for row in others.itertuples():
        mark = formats.PARTIAL * bool(row.left_out)
        change = _change(table.loc[row.variant], table.loc[base["variant"]], comparison.average)
        effort = f" for {change} the {measure_name(measure)}" * bool(change)
        steps.append(
            f"w={row.w:g} costs {mark}{_more(row.cost_ratio / base['cost_ratio'])}{effort}"
        )
    yield "Weights", f"Against “{base['variant']}”, {'; '.join(steps)}."


def _change(own: Any, base: Any, average: str) -> str:
    """One average over another, if that is known or bounded."""
    if (own["at_least"] and base["at_least"]) or not (own[average] > 0 and base[average] > 0):
        return ""
    bound = "at least " * bool(own["at_least"]) + "at most " * bool(base["at_least"])
    mark = formats.PARTIAL * bool(own["left_out"])
    ratio = own[average] / base[average]
    return (
        f"{bound}{mark}{formats.fixed(2)(ratio) if ratio > 0.1 else formats.number(ratio, 2)} times"
    )


def _weights_of_all(comparisons: list[Comparison]) -> Findings:
    ratios: dict[float, list[float]] = {}
    is_partial = False
    for series in map(_series, comparisons):
        for row in series.iloc[1:].itertuples():
            ratios.setdefault(row.w, []).append(row.cost_ratio / series["cost_ratio"].iloc[0])
            is_partial |= row.left_out > 0
    steps = [
        f"w={w:g} costs {formats.PARTIAL * is_partial}"
        + " to ".join(dict.fromkeys(map(_more, (min(ratios[w]), max(ratios[w])))))
        for w in sorted(ratios)[:MOST_WEIGHTS]
    ]
    if steps:
        yield "Weights", f"Against the lowest weight on each problem, {'; '.join(steps)}."


def _significance(comparison: Comparison) -> Findings:
    sentences = []
    for measure in _measures([comparison]):
        tests, leader = comparison.tests[measure], _first(comparison.rankings[measure])[0]
        own = tests[(tests["first"] == leader) | (tests["second"] == leader)]
        if own.empty:
            continue
        text = f"In {measure_name(measure)}, “{leader}” {_verdict(own, leader)}"
        if len(tests) > 1:
            text += f" ({tests['significant'].sum():,} of {len(tests):,} pairs differ)"
        sentences.append(f"{text}.")
        # A few instances can decide an average, while the test counts them all alike.
        if len(winners := own.loc[own["significant"] & (own["second"] == leader), "first"]):
            sentences.append(
                f"Instance by instance, it is significantly worse than {_quoted(winners)}."
            )
    if sentences:
        yield "Significance", " ".join(sentences)
    elif comparison.runs["case"].nunique() == 1 < comparison.runs["variant"].nunique():
        yield "Significance", "One instance is too few for a test."


def _verdict(tests: DataFrame, leader: str) -> str:
    """Which variants the leader beats, from the tests that it takes part in."""
    others = tests["second"].where(tests["first"] == leader, tests["first"])
    is_beaten = tests["significant"] & (tests["first"] == leader)
    is_pair = len(tests) == 1
    if is_beaten.all():
        whom = _quoted(others) if is_pair else f"all {len(tests):,} others"
        return f"is significantly better than {whom}"
    if is_beaten.mean() > 0.5:
        return f"is significantly better than all but {_quoted(others[~is_beaten])}"
    if is_beaten.any():
        return f"is significantly better only than {_quoted(others[is_beaten])}"
    return f"is not significantly better than {_quoted(others) if is_pair else 'any other'}"


def _pairs(comparisons: list[Comparison], measure: str) -> str:
    tests = (each.tests[measure] for each in comparisons if measure in each.tests)
    verdicts = [verdict for table in tests for verdict in table["significant"]]
    pairs = counted(len(verdicts), "pair")
    return f"In {measure_name(measure)}, the difference is significant for {sum(verdicts):,} of {pairs}."


def _measures(comparisons: list[Comparison]) -> list[str]:
    """Those with both a ranking and tests."""
    return list(dict.fromkeys(m for each in comparisons for m in each.rankings if m in each.tests))


def _first(table: DataFrame) -> list[str]:
    return list(table.loc[table["rank"] == 1, "variant"])


def _topic(measure: str) -> str:
    name = measure_name(measure)
    return name if name == measure else name.capitalize()


def _more(ratio: float) -> str:
    return "no more" if ratio == 1 else f"{abs(ratio - 1):.1%} {'more' if ratio > 1 else 'less'}"


def _quoted(names: Iterable[str], most: int = 3) -> str:
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > most:
        quoted = [*quoted[: most - 1], f"{len(quoted) - most + 1:,} more"]
    return _joined(quoted)


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
