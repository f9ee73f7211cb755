"""What the checks of the assumptions measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..formula.nodes import Node
from .estimands import Variable
from .quantity import Phrase


@dataclass(frozen=True)
class Check:
    """The outcome of one test."""

    statistic: float
    p_value: float = np.nan
    df: tuple[int, ...] = ()


@dataclass(frozen=True)
class Inflation:
    """How much a variable overlaps with the others."""

    columns: tuple[str, ...]
    df: int
    gvif: float
    widening: float  # GVIF^(1/2df): the factor on the width of an interval


@dataclass(frozen=True)
class InfluentialRow:
    name: str
    leverage: float
    studentized: float
    cooks_distance: float
    dfbetas: float  # the largest in size
    coefficient: str  # the label of the one that it moves most


@dataclass(frozen=True)
class InfluenceSummary:
    max_cooks_distance: float
    max_leverage: float
    max_studentized_residual: float
    outlier_p_value: float
    max_dfbetas: Mapping[str, float]


@dataclass(frozen=True)
class Imbalance:
    """How a variable differs between some sets of rows."""

    node: Node
    level: str  # whose share is compared; empty for a number
    means: Sequence[float]
    spread: float
    is_date: bool
    gap: float  # in standard deviations
    p_value: float
    count: int = 0  # of left-out rows with a value


@dataclass(frozen=True)
class Balance:
    """How alike the arms of a randomised variable are in the model's other variables."""

    variable: Variable
    arms: Array  # each one's value; for a number with many, the highest in each half
    is_halved: bool
    sizes: Array
    baselines: list[Imbalance]


@dataclass(frozen=True)
class Discrimination:
    """How well a logistic model's chances rank the outcomes."""

    auc: float
    events: int
    events_per_coefficient: float  # of the rarer outcome


@dataclass(frozen=True)
class AuditFacts:
    """How the coverage audit was made."""

    runs: int
    spread_by: Sequence[Node | None]  # None stands for the fitted value
    inner_resamples: int


@dataclass(frozen=True)
class Checks:
    tests: Mapping[str, Check]
    missing_term_p: float | None
    skips_shapiro: bool
    influence: InfluenceSummary
    influential_rows: Sequence[InfluentialRow]
    inflation: Sequence[Inflation]
    dispersion: float | None
    discrimination: Discrimination | None
    balances: Sequence[Balance]
    left_out: Sequence[Imbalance] | None  # the rows used, then those with a missing value
    left_out_meaning: Phrase
    audit: AuditFacts | None
