"""Faults in the rows themselves, which no interval repairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.arrays import GOLDEN, Array
from ...design.design import Design
from ...design.weights import FEW_VALUES
from ...inference.task import IntervalTask
from ...model.fit import Fit
from .additions import Addition, Outcome

LARGE_PILE = 0.05  # of the rows; capping them shrinks a slope by about that share
MANY_COPIES = 0.1  # narrows an interval by about 10%
PROBE = 20_000  # rows


@dataclass(frozen=True)
class Pile:
    value: float  # of the response's column
    share: float
    is_top: bool


def find_pile(design: Design) -> Pile | None:
    """Far more rows at the response's highest or lowest value than at any other."""
    counts = np.unique(design.y, return_counts=True)[1]
    end = -1 if counts[-1] > counts[0] else 0
    usual = np.sort(counts[1:-1])[-2:].mean() if len(counts) > FEW_VALUES else np.inf
    if counts[end] < max(LARGE_PILE * len(design.y), 2.5 * usual, usual + 4 * usual**0.5):
        return None
    row, names = design.y.argmax() if end else design.y.argmin(), design.formula.response.names
    value = (design.columns[names[0]].values if len(names) == 1 else design.y)[row]
    return Pile(float(value), counts[end] / len(design.y), bool(end))


def find_copies(design: Design) -> Array:
    """Rows that repeat an earlier one, if there are many and chance does not explain them."""
    columns, none = [column.values for column in design.columns.values()], np.zeros(0, int)
    distinct = [len(pd.unique(values[:PROBE])) for values in columns]
    is_expected = design.rows.is_series or design.rows.is_split
    if is_expected or len(columns) < 2 or max(distinct) <= FEW_VALUES:
        return none
    finest = columns.pop(int(np.argmax(distinct)))
    if len(pd.unique(finest)) > (1 - MANY_COPIES) * len(finest):
        return none
    rest = pd.util.hash_pandas_object(
        pd.DataFrame(dict(enumerate(columns))), index=False
    ).to_numpy()
    # Rows that tie in the finest column should agree in the others no more than neighbours do.
    order = np.lexsort([np.arange(len(finest)) * GOLDEN % 1, finest])
    is_tied, agrees = np.diff(finest[order]) == 0, rest[order][1:] == rest[order][:-1]
    # Each value counts once, so that a heap of zeros does not decide alone.
    values = np.unique(np.cumsum(~is_tied)[is_tied], return_inverse=True)[1]
    among_ties = np.mean(np.bincount(values, agrees[is_tied]) / np.bincount(values))
    by_chance = np.mean(agrees[~is_tied])
    noise = np.sqrt(max(by_chance * (1 - by_chance), 0.05) / (values.max() + 1))
    if among_ties - by_chance < max(0.4 * (1 - by_chance), 3.5 * noise):
        return none
    cells = pd.DataFrame({"finest": finest, "rest": rest})
    copies = cells.duplicated().to_numpy()
    if clusters := design.rows.clusters:  # copies within a cluster are allowed for
        copies = copies & ~cells.assign(cluster=clusters.values).duplicated().to_numpy()
    return np.flatnonzero(copies) if copies.mean() >= MANY_COPIES else none


@dataclass(frozen=True)
class Lagged:
    column: str  # the predictor that holds earlier values of the response
    outcome: Outcome  # of adding the residual of the row before


def find_lagged_response(fit: Fit, task: IntervalTask) -> Lagged | None:
    if not (column := fit.design.lagged_response):
        return None
    is_same_series = np.diff(fit.design.rows.series_codes) == 0
    before = np.r_[0, fit.residuals[:-1] * is_same_series] / fit.root_weights
    return Lagged(column, Addition.of_columns(task, before[:, None]).outcome)
