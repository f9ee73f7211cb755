"""The rows that were used, and what their columns hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ..core.options import WeightKind
from ..data.table import Source
from ..formula.nodes import Node


@dataclass(frozen=True)
class Rows:
    """An account of the sample."""

    source: Source
    read: int
    used: int
    cases: int  # more than the rows, where those are frequencies
    lost: Mapping[str, int]  # by column; a row may count under several
    roles: Mapping[str, str]  # the headers given as cluster, time, weights and id
    clusters: tuple[int, ...]  # how many there are, in each way
    times: tuple[str, ...]  # the first and the last
    condition: Node | None
    weight_kind: WeightKind | None
    total_weight: float
    weight_ratio: float  # the largest over the smallest
    effective_size: float
    holds_outcomes: bool  # each row held both outcomes, and was split into its cases

    @property
    def is_split(self) -> bool:
        return self.weight_kind is WeightKind.FREQUENCY

    @property
    def structure(self) -> str:
        """How the rows depend on each other: as "clusters", as a "series", or as mere "rows"."""
        return "clusters" if self.clusters else "series" if self.times else "rows"


@dataclass(frozen=True)
class Members:
    """Some rows or clusters of the sample."""

    names: Sequence[str]
    count: int
    noun: Literal["cluster", "row", ""]  # empty for rows that have names of their own
    are_cases: bool = False  # single cases, of rows that are frequencies


@dataclass(frozen=True)
class NumberSummary:
    """The distribution of a column of numbers or dates."""

    mean: float
    spread: float
    order: Sequence[float]  # the minimum, the median and the maximum
    is_whole: bool
    is_date: bool


@dataclass(frozen=True)
class Description:
    """The columns of a model, over the rows used."""

    numbers: Mapping[str, NumberSummary | None]  # None with under two values
    factors: Mapping[str, Mapping[str, float]]  # the weight of each level
    absorbed: Mapping[str, int]  # how many levels each has
    weight_kind: WeightKind | None  # of the weights that the figures use
