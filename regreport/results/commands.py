"""The results of `bootstrap`, `select` and `simulate`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding
from ..core.options import Options
from ..formula.naming import Naming
from ..formula.terms import Formula, Term
from .exhibits import Line, Scatter
from .intervals import Interval
from .rows import Description, Rows

AGREEING = 0.2  # of the recommended interval's width, at either end


@dataclass(frozen=True)
class Bootstrap:
    options: Options
    text: str
    label: str
    rows: Rows
    naming: Naming
    description: Description
    block: int  # the rows in one draw
    estimate: float
    draws: Array
    std_error: float
    bias: float
    intervals: dict[str, Interval]  # empty where the bootstrap is known to fail
    findings: list[Finding]

    @property
    def recommended(self) -> str | None:
        return next((name for name in ("bca", "percentile") if name in self.intervals), None)

    @property
    def interval(self) -> Interval:
        return self.intervals.get(self.recommended or "", Interval(self.estimate, np.nan, np.nan))

    @property
    def methods_agree(self) -> bool:
        main = self.interval
        gaps = (
            max(abs(i.lower - main.lower), abs(i.upper - main.upper))
            for i in self.intervals.values()
        )
        return max(gaps) < AGREEING * main.width

    @property
    def grade(self) -> str:
        if not self.interval.exists:
            return "problem"
        is_warned = any(f.place == "verdict" and f.severity != "note" for f in self.findings)
        return "sound" if self.methods_agree and not is_warned else "caution"


@dataclass(frozen=True)
class SearchResult:
    """Where one search led."""

    chosen: Mapping[str, list[Term]]  # by criterion
    errors: Line  # the lowest cross-validated error for each number of terms


@dataclass(frozen=True)
class Selection:
    options: Options
    formula: Formula
    rows: Rows
    naming: Naming
    description: Description
    searches: Mapping[str, SearchResult]
    criterion: str  # with the forward search, the recommended one
    folds: int
    errors: dict[str, float]  # root mean squares, in the response's units
    resamples: int
    frequency: Mapping[Term, float] | None  # with which the resamples chose each term
    findings: list[Finding]

    @property
    def is_useless(self) -> bool:
        return self.errors["cv"] >= self.errors["cv_mean_only"]

    @property
    def terms(self) -> list[Term]:
        """The recommended ones."""
        return self.searches["forward"].chosen[self.criterion]


@dataclass(frozen=True)
class MethodCoverage:
    """How one method did over the samples of one size."""

    coverage: float
    coverage_error: float
    mean_width: float
    median_width: float


@dataclass(frozen=True)
class Size:
    rows: int
    methods: Mapping[str, MethodCoverage]
    bias: float


@dataclass(frozen=True)
class Study:
    scenario: str
    options: Options
    recommended: str
    sizes: list[Size]
    example: Scatter  # one sample, with the line that counts as the truth
    findings: list[Finding]
