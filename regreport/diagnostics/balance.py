"""How alike the arms of a randomised variable are in the model's other variables."""

from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc
from scipy.stats import rankdata

from ..core.arrays import Array, ratio
from ..design.design import Design
from ..effects.covariates import Covariate
from ..model.dependence.choice import dependence_of
from ..results.checks import Balance, Imbalance
from ..results.estimands import MOST_LEVELS


def measure_balance(design: Design, randomised: Covariate, others: list[Covariate]) -> Balance:
    values = randomised.column.values
    arms = np.unique(values)
    if is_halved := len(arms) > MOST_LEVELS and not randomised.column.is_categorical:
        arms = np.array([min(np.median(values), arms[-2]), arms[-1]])
    codes = np.searchsorted(arms, values)
    counts = np.ones(len(codes)) if design.rows.counts is None else design.rows.counts
    sizes = np.bincount(codes, counts).round()
    baselines = []
    for covariate in (other for other in others if not other.is_tied_to(randomised)):
        for level, x in _measures(covariate):
            means = np.bincount(codes, counts * x) / sizes
            gap = float(ratio(np.ptp(means), float(np.std(x, ddof=1))))
            column = covariate.column
            about = (covariate.node, level, list(means), column.values.std(), column.kind == "date")
            baselines.append(Imbalance(*about, gap, _chance(design, x, codes)))
    return Balance(randomised.variable, arms, is_halved, sizes, baselines)


def _measures(covariate: Covariate) -> Iterator[tuple[str, Array]]:
    column = covariate.column
    if not column.is_categorical:
        yield "", column.values
    elif len(column.levels) <= MOST_LEVELS:
        for code in range(len(column.levels) == 2, len(column.levels)):
            yield column.levels[code], 1.0 * (column.values == code)


def _chance(design: Design, values: Array, codes: Array) -> float:
    """Of so wide a gap in ranks under random assignment, of rows or of whole clusters."""
    ranks, sizes = rankdata(values) - (len(values) + 1) / 2, np.bincount(codes)
    means = np.bincount(codes, ranks) / sizes
    left, count = ranks - means[codes], len(sizes) - 1
    basis = (codes[:, None] == np.arange(len(sizes))) / np.sqrt(sizes)
    constant = np.full(len(codes), len(codes) ** -0.5)
    inflation, units = dependence_of(design.rows).test_inflation(basis, constant, left)
    f_statistic = ratio(sizes @ means**2 / count, left @ left / (len(codes) - len(sizes)))
    return float(fdtrc(count, max(units - len(sizes), 1), f_statistic / inflation))
