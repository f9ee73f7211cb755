"""What only a document shows. It takes long to work out, so it is added when one is wanted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.arrays import Array
from ..formula.nodes import Node
from .estimands import Estimand, Setting, Variable
from .intervals import Interval
from .quantity import Quantity
from .rows import Description

Line = tuple[Array, Array]
WIDE_RANGE = 40  # largest over smallest: beyond it, a logged variable gets a log axis


@dataclass(frozen=True)
class Scatter:
    """Dots, with a line and a band that are drawn over them."""

    dots: Line
    line: Line | None = None
    band: tuple[Array, Array, Array] | None = None  # along x, the lower and the upper end
    has_dates: bool = False  # along x


@dataclass(frozen=True)
class Curve:
    """The fit along one variable over the rows, on the response's original scale."""

    group: Setting | None
    x: Array
    mean: Array
    lower: Array
    upper: Array
    dots: Line
    trend: Line | None = None  # that follows the dots
    fan: Array | None = None  # resampled versions of the mean


@dataclass(frozen=True)
class Curves:
    """The curves of one chart."""

    variable: Variable
    by: Variable | None
    curves: Sequence[Curve]
    has_wide_range: bool  # and enters by its logarithm


@dataclass(frozen=True)
class GroupMean:
    group: Setting
    cases: int
    mean: Interval  # adjusted for the other variables, on the response's original scale


@dataclass(frozen=True)
class Exhibits:
    description: Description
    headline: Sequence[Curves]  # for page one
    # Page one's effects for steps of a like size, where theirs differ.
    comparable: Sequence[Quantity]
    is_whole_model: bool  # one chart on page one holds it all
    curves: Sequence[Curves]  # for the later pages
    undrawn: int  # how many more variables could have a curve
    response: Array | None  # its values, where the model is only their average
    means: Mapping[Node, Sequence[GroupMean]]
    draws: Mapping[Estimand, Array]  # of the pairs bootstrap, as they are worded
    plots: Mapping[str, Scatter]  # of the residuals
    named_rows: Mapping[int, str]  # the most influential
    r_code: str
    needs_tidying: bool  # before R reads the file as it was read here
