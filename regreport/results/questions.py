"""The numbers behind page one's effects, comparisons, shares and predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.arrays import Array, evenly_spread
from ..core.column import Column
from ..formula.nodes import Node
from ..formula.terms import Term
from .estimands import Change, Combination, Variable
from .intervals import NO_INTERVAL, Interval
from .quantity import Quantity
from .rows import Members

MOST_SHOWN = 8  # scenarios on page one


@dataclass(frozen=True)
class MarginalEffect:
    """A variable's effect for its step, and for one unit or against its reference."""

    stated: Quantity
    per_unit: Interval


@dataclass(frozen=True)
class Compared:
    """A set of effects whose intervals hold together."""

    variable: Variable
    by: Variable | None
    is_asked: bool
    gaps: Sequence[Quantity]
    in_units: Sequence[Quantity]  # the same for one unit of the variable, and not as ratios
    lost: Sequence[Change]  # those that cannot be estimated
    has_means: bool  # whether each group has a mean that can stand beside the gaps

    @property
    def is_listed(self) -> bool:
        """Whether it has a table, which one gap that nobody asked for does not need."""
        return self.is_asked or len(self.gaps) > 1


@dataclass(frozen=True)
class Contrasted:
    """A contrast that was asked for."""

    estimand: Combination
    quantity: Quantity | None  # None if it cannot be estimated
    is_stated: bool = False  # false where it may have any size
    is_curved: bool = False
    sides: Sequence[Quantity] = ()  # that a plain difference or ratio sets against each other
    is_ratio: bool = False
    is_of_slopes: bool = False


@dataclass(frozen=True)
class Explained:
    """How much of a smaller model's effect goes away with one added variable."""

    by: Sequence[Node]  # several for an interaction, or for absorbed factors
    interval: Interval
    is_absorbed: bool = False


@dataclass(frozen=True)
class AcrossModels:
    """One effect in several models or groups, by their names. The main model has none."""

    estimand: Change
    quantities: Mapping[str, Quantity]
    parts: Mapping[str, Sequence[Explained]] = field(default_factory=dict)  # for each nested model
    plainest: str = ""  # the model that is adjusted least, if one is

    def worded_parts(self, model: str) -> list[Explained]:
        """The largest first, in units that add up to the change in the stated figures."""
        raw, main = (self.quantities[name].estimate for name in (model, ""))
        raw = raw if abs(raw - main) > 1e-9 else main + 1e-6
        factor = (self.estimand.worded(raw) - self.estimand.worded(main)) / (raw - main)
        found = (
            replace(one, interval=Interval(*(factor * x for x in one.interval.ends.values())))
            for one in self.parts.get(model, ())
        )
        return sorted(found, key=lambda one: -abs(one.interval.estimate))


@dataclass(frozen=True)
class Share:
    """A variable's part of R²."""

    variable: Variable
    interval: Interval
    ahead_of: int  # how many of those after it, counted from the last, are clearly smaller


@dataclass(frozen=True)
class Importance:
    shares: list[Share]  # the largest first
    is_exact: bool


@dataclass(frozen=True)
class Solved:
    """What was given, where a predictor was solved for."""

    unknown: str
    is_year: bool
    response: str
    targets: Column  # as the file has them
    on_left_side: Array  # the same on the scale of the formula's left side
    again: Array  # a second value within the data that meets the target, or NaN
    is_split: Array  # the values that fit lie in separate stretches, which the interval spans


@dataclass(frozen=True)
class Predictions:
    """The scenarios' predictions on the original scale. A chance has no range for one case."""

    columns: dict[str, Column]
    mean: Array
    lower: Array
    upper: Array
    case_lower: Array
    case_upper: Array
    extrapolates: Array
    ids: list[str]
    error: float  # cross-validated, on the scale of the formula's left side
    is_chance: bool
    # If given, the numbers are that predictor's, and infinite where unbounded.
    solved: Solved | None = None

    @property
    def inputs(self) -> dict[str, Column]:
        """The columns that the file gave."""
        if not (solved := self.solved):
            return self.columns
        others = {name: one for name, one in self.columns.items() if name != solved.unknown}
        return {solved.response: solved.targets} | others

    @property
    def shown_rows(self) -> list[int]:
        """Those on page one: all, or some from the highest to the lowest."""
        if len(self.mean) <= MOST_SHOWN:
            return list(range(len(self.mean)))
        ranked = np.argsort(-self.mean, kind="stable")  # any that has no value comes last
        return ranked[evenly_spread(len(ranked), MOST_SHOWN)].tolist()

    def widest(self, row: int) -> Interval:
        """The range of a single case or, where there is none, the interval for the mean."""
        mean, case = self.worded(row)
        return mean if np.isnan(case.lower) else case

    def worded(self, row: int) -> tuple[Interval, Interval]:
        """The intervals for the mean and for a single case."""
        factor = 100 if self.is_chance else 1
        mean = Interval(*(factor * x[row] for x in (self.mean, self.lower, self.upper)))
        if self.is_chance:
            return mean, NO_INTERVAL
        return mean, Interval(mean.estimate, self.case_lower[row], self.case_upper[row])


@dataclass(frozen=True)
class Removal:
    """The fewest rows or clusters found without which an effect is unclear."""

    members: Members  # empty unless they are very few
    identities: Sequence[int | str]  # of them all: the rows' numbers, or the clusters' names
    out_of: int
    typical: int  # for an effect as clear as this one, with normal errors
    refit: Interval | None


@dataclass(frozen=True)
class WithoutTerm:
    """An effect without another term, and how strongly that term is tied to each side."""

    term: Term
    estimate: float
    response_share: float
    variable_share: float


@dataclass(frozen=True)
class Fragility:
    """What it would take to overturn an effect."""

    quantity: Quantity
    removal: Removal | None  # None if the interval includes zero already, or the data are large
    without_terms: list[WithoutTerm]
    robustness_value: float
