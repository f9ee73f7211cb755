"""What was imputed, and what that did to the answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..core.arrays import Array
from ..formula.nodes import Node
from .estimands import Estimand
from .model import TermEntries


@dataclass(frozen=True)
class ImputedColumn:
    """A column's imputed values beside its observed ones."""

    name: str
    count: int
    levels: Sequence[str]  # where it has few values
    edges: Array  # of the bins, where it has many
    observed: Array  # the share in each level or bin
    imputed: Array
    means: tuple[float, float] | None  # of a number, observed and imputed
    is_date: bool


@dataclass(frozen=True)
class Imputation:
    count: int  # of completed sets
    rows: int  # that had a gap
    helpers: Sequence[str]
    columns: Sequence[ImputedColumn]
    unlike: Sequence[Node]  # the variables in which the rows with a gap differ from the others
    complete_rows: Sequence[TermEntries]  # empty where those cannot be fitted
    gap_shares: Mapping[Estimand, float]  # of each figure's interval
