"""What is estimated. An estimand holds nothing of a fit, so any fit can be asked for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from scipy.special import expit

from ..core.arrays import Array
from ..core.column import Column, Kind
from ..formula.functions import CATEGORICAL
from ..formula.nodes import Node, Shifted
from .intervals import Interval

MOST_LEVELS = 12  # more cannot be listed or drawn legibly
# Which part of an effect that unfolds over time is meant. Empty where it has no later part.
Horizon = Literal["", "immediate", "lasting"]


@dataclass(frozen=True)
class Scale:
    """The outcome, and the scale on which it is reported."""

    kind: str  # "plain", "log", "count" or "chance"
    subject: Node  # the response, or what it is the logarithm of
    per_unit: float = 1.0  # natural logs in one unit of the response
    exposure: Node | None = None  # what a count is a rate of
    mean_exposure: float = 1.0
    base: float = 1.0  # the units of exposure that a rate is given for

    @property
    def per_count(self) -> float:
        """What turns an average count into a rate."""
        return self.base / self.mean_exposure

    @property
    def is_relative(self) -> bool:
        return self.kind in ("log", "count")

    @property
    def is_binned(self) -> bool:
        """Whether charts show averages of rows, as single outcomes would show nothing."""
        return self.kind in ("chance", "count")

    def change(self, value: Array | float) -> Array | float:
        """A change in the response as it is worded: in percent, in points, or as it is."""
        if self.is_relative:
            return 100 * np.expm1(np.minimum(self.per_unit * value, 700))
        return 100 * value if self.kind == "chance" else value

    def original(self, value: Array) -> Array:
        """A value of the response as it is worded."""
        if self.kind == "log":
            return np.exp(np.minimum(self.per_unit * value, 700))
        return 100 * value if self.kind == "chance" else value * self.per_count


PERIODS = {365.25: "year", 30: "month", 7: "week", 1: "day", 1 / 24: "hour"}  # by their days


@dataclass(frozen=True)
class Step:
    """How far a variable moves."""

    kind: str  # "units", "percent", "days", "between" two values, or between the codes of "level"s
    size: float = 1.0
    start: float = 0.0

    @property
    def end(self) -> float:
        return self.start + self.size

    @property
    def is_fixed(self) -> bool:
        """Whether every row moves between the same two values."""
        return self.kind in ("level", "between")


@dataclass(frozen=True)
class Variable:
    """A thing that a client can ask about: usually a column, however many terms it enters."""

    node: Node
    kind: Kind
    levels: tuple[str, ...] = field(default=(), hash=False)
    has_groups: bool = False  # as a factor has, or a number with just two values
    is_randomised: bool = False

    @property
    def name(self) -> str:
        """Its name in the JSON and in options."""
        node = self.node.parts[0] if self.node.is_call(*CATEGORICAL) else self.node
        return node.text if node.kind == "name" else str(node)

    @property
    def is_condition(self) -> bool:
        """Whether it is a test such as age >= 65, whose levels need no naming."""
        return self.kind == "logical" and self.node.bare.kind != "name"

    def show(self, value: float) -> str:
        return Column(self.kind, np.zeros(0), self.levels).show(value)


@dataclass(frozen=True)
class Setting:
    """A value of a variable. That of a factor is the place of its level."""

    variable: Variable
    value: float
    resolution: float | None = None  # to which a number is rounded when it is worded

    @property
    def text(self) -> str:
        return self.variable.show(self.value)


class Estimand:
    """A quantity to estimate, and the one source of both its number and its name."""

    def worded(self, value: Any) -> Any:
        """A value on the scale on which it is stated."""
        return value

    def worded_interval(self, interval: Interval) -> Interval:
        return Interval(*(float(self.worded(value)) for value in interval.ends.values()))


@dataclass(frozen=True)
class Coefficient(Estimand):
    """One coefficient of the model."""

    name: str  # as R spells it
    label: str
    term: int = field(compare=False)  # -1 for the intercept
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Change(Estimand):
    """The average change in the outcome when a variable takes a step.

    For counts it is the logarithm of the ratio of the two averages.
    """

    outcome: Scale
    variable: Variable
    step: Step
    within: Setting | None = None  # the group whose rows alone it is averaged over
    at: Setting | None = None  # where the step starts, or where another variable is held
    cutoff: Setting | None = None  # where it is measured, if it is a jump along another variable
    horizon: Horizon = ""
    settles: bool = False  # it includes what the earlier responses carry on
    lags: tuple[int, ...] = ()  # of the variable's earlier values, which move with it
    moves_offset: bool = False
    has_jump: bool = False  # along the variable, which is held still and stated apart
    nested: tuple[Node, Node] | None = None  # the outer and the inner factor, if it is one of them

    @property
    def level(self) -> str:
        return self.variable.show(self.step.end) if self.step.kind == "level" else ""

    @property
    def reference(self) -> str:
        return self.variable.show(self.step.start) if self.step.kind == "level" else ""

    @property
    def in_units(self) -> "Change":
        """The same change in the response's units, where this one is a ratio of counts."""
        return replace(self, outcome=replace(self.outcome, kind="plain"))

    @property
    def moved(self) -> Node:
        """The variable that takes the step. A lasting change in a lag is one in its source."""
        name = self.variable.node.text
        if isinstance(name, Shifted) and name.is_lag and self.horizon == "lasting":
            return name.source
        return self.variable.node

    def worded(self, value: Any) -> Any:
        return self.outcome.change(value)

    def elasticity(self, interval: Interval) -> Interval | None:
        """The elasticity, where the outcome is relative and the step a percentage."""
        if not self.outcome.is_relative or self.step.kind != "percent":
            return None
        factor = self.outcome.per_unit / np.log1p(self.step.size)
        return Interval(*(factor * value for value in interval.ends.values()))


@dataclass(frozen=True)
class Switch:
    """Which rows are treated, and the columns that set them against the others."""

    conditions: tuple[Setting, ...]  # that hold in a treated row. Of two, the second says when.
    unit: str  # empty where there are only the two groups
    period: str  # empty where there is only before and after
    first: float | None = None  # the first treated period, where no condition gives it


@dataclass(frozen=True, kw_only=True)
class Policy(Change):
    """The average effect on the treated rows, as a difference of changes."""

    switch: Switch
    weights: tuple[tuple[str, float], ...]  # of the coefficients that give it, by their names
    by_event_study: bool = False  # and then not by those


@dataclass(frozen=True)
class Combination(Estimand):
    """Arithmetic on coefficients, less the value that it has where there is no link."""

    tree: Node  # whose names are those of coefficients
    written: str  # with their labels
    text: str = ""  # as it was typed
    name: str = ""  # empty if none was given
    neutral: float = 0.0
    is_exponent: bool = False  # what was asked for is exp() of the tree, such as an odds ratio

    def worded(self, value: Any) -> Any:
        value = value + self.neutral
        return np.exp(np.minimum(value, 700)) if self.is_exponent else value


@dataclass(frozen=True)
class Scenario(Estimand):
    """The linear predictor in one row of the --predict file."""

    row: int
    outcome: Scale = field(compare=False)
    columns: Mapping[str, Column] = field(compare=False)  # with that one row
    is_logit: bool = field(default=False, compare=False)
    smearing: float = field(default=1.0, compare=False)  # the mean over the geometric mean

    def worded(self, value: Any) -> Any:
        if self.outcome.kind == "count":
            return np.exp(np.minimum(value, 700))
        return self.smearing * self.outcome.original(expit(value) if self.is_logit else value)


@dataclass(frozen=True, kw_only=True)
class Solution(Scenario):
    """The value of one column at which a scenario's linear predictor meets a target."""

    start: Scenario = field(compare=False)  # where the search begins
    target: float = field(compare=False)
