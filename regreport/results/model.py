"""What was fitted, and how well."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..formula.terms import Term
from .quantity import Quantity


@dataclass(frozen=True)
class Summary:
    """R's conventions. For a model fitted by likelihood, r_squared is McFadden's."""

    r_squared: float
    aic: float
    bic: float
    sigma: float = np.nan
    adj_r_squared: float = np.nan
    f_statistic: float = np.nan
    deviance: float = np.nan
    null_deviance: float = np.nan
    within_r_squared: float = np.nan  # of what absorbed factors leave


@dataclass(frozen=True)
class FamilyFacts:
    """What the wording needs to know of a family."""

    name: str
    has_dispersion: bool
    is_least_squares: bool
    estimate: str  # what a coefficient is called
    ratio: str  # what exp(coefficient) is called, if it means anything


@dataclass(frozen=True)
class Entry:
    """One column of the design, as the table of coefficients has it."""

    label: str
    quantity: Quantity | None  # None if it cannot be estimated
    is_reference: bool = False
    is_rounding: bool = False  # all that a perfect fit leaves of a coefficient of zero
    robustness_value: float = np.nan


@dataclass(frozen=True)
class TermEntries:
    """The coefficients of one term."""

    term: Term  # empty for the intercept
    entries: Sequence[Entry]
    has_factor: bool = False
    levels: tuple[str, ...] = ()  # of a lone factor, or the parts of a lone spline
    reference: str = ""  # the level that has no column
    is_date: bool = False
    is_asked: bool = False

    @property
    def quantities(self) -> list[Quantity]:
        return [entry.quantity for entry in self.entries if entry.quantity]


@dataclass(frozen=True)
class TermTest:
    """The type II test of one term."""

    index: int
    name: str
    df: int
    f_statistic: float
    p_value: float
    p_robust: float
    p_permutation: float = np.nan
