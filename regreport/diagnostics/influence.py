"""Leverage, outliers and influence, all in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr

from ..core.arrays import Array, row_squares
from ..inference.task import IntervalTask
from ..model.dependence.leave_out import inverse_power
from ..model.fit import Fit

LISTED_ROWS = 5


@dataclass(frozen=True)
class Influence:
    standardised: Array
    studentized: Array
    cooks_distance: Array
    outlier_p: float  # of the largest studentized residual, after Bonferroni's correction
    top_rows: Array
    top_dfbetas: Array  # those rows × coefficients
    max_dfbetas: Array


def measure_influence(fit: Fit, task: IntervalTask) -> Influence:
    rows, rank = fit.rows, fit.rank
    inflation = inverse_power(1 - fit.leverage, 1)
    standardised = fit.residuals * np.sqrt(inflation / fit.counts) / fit.sigma
    cooks = standardised**2 * fit.leverage * inflation / fit.parameters
    if not fit.family.is_least_squares or fit.df < 2:
        studentized, rescaling = standardised, np.ones(rows)
        tail = ndtr(-np.abs(studentized).max()) * np.nan
    else:
        rescaling = np.sqrt((fit.df - 1) / np.maximum(fit.df - standardised**2, 1e-12))
        studentized = standardised * rescaling
        tail = stdtr(fit.df - 1, -np.abs(studentized).max())
    shifts = fit.residuals * inflation * rescaling / fit.sigma / fit.counts
    dfbetas = task.geometry.a[:, :rank] * shifts[:, None] / np.sqrt(row_squares(fit.basis.back))
    top = np.argsort(-cooks, kind="stable")[:LISTED_ROWS]
    largest = np.maximum(dfbetas.max(axis=0), -dfbetas.min(axis=0))
    p_value = float(np.minimum(1, 2 * fit.cases * tail))
    return Influence(standardised, studentized, cooks, p_value, top, dfbetas[top], largest)


def tail_index(residuals: Array) -> tuple[float, float]:
    """Hill's estimate and its standard error. Under 2, the variance may not exist."""
    sizes = np.sort(np.abs(residuals - np.median(residuals)))[::-1]
    count = int(min(np.sqrt(len(sizes)) * 1.5, len(sizes) / 4))
    if count < 5 or sizes[count] <= 0 or sizes[0] == sizes[count]:
        return np.inf, np.inf
    index = float(1 / np.mean(np.log(sizes[:count] / sizes[count])))
    return index, index / count**0.5
