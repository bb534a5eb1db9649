"""The tables about one problem that both its findings and its section need, each computed once."""

from dataclasses import dataclass
from functools import cached_property

from pandas import DataFrame

from searchlab.analysis.measuring import TIMES, with_time
from searchlab.analysis.paired import significance
from searchlab.analysis.ranks import ranking
from searchlab.analysis.tradeoffs import tradeoff


@dataclass
class Comparison:
    """One problem's `tidy` runs, with the measure and the average that the user chose."""

    problem: str
    runs: DataFrame
    measure: str
    average: str

    @cached_property
    def rankings(self) -> dict[str, DataFrame]:
        """By the measure and by time, or by whichever of them the runs have."""
        found = {each: ranking(self.runs, each, self.average) for each in with_time(self.measure)}
        return {each: table for each, table in found.items() if table["rank"].notna().any()}

    @cached_property
    def tests(self) -> dict[str, DataFrame]:
        """By each measure that two variants have. One instance allows no test."""
        if self.runs["case"].nunique() < 2:
            return {}
        return {
            each: found
            for each in dict.fromkeys([self.measure, "generated", "leaves", *TIMES])
            if self.runs[each].notna().any() and len(found := significance(self.runs, each))
        }

    @cached_property
    def tradeoff(self) -> DataFrame:
        return tradeoff(self.runs)
