"""How well a logistic model's probabilities rank and match the outcomes."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from ..core.arrays import Array
from ..core.options import WeightKind
from ..model.fit import Fit
from ..results.checks import Discrimination

MOST_BINS = 40


@dataclass(frozen=True)
class Bins:
    predicted: Array
    observed: Array
    std_error: Array

    @property
    def outside(self) -> int:
        return int(np.sum(np.abs(self.observed - self.predicted) > 1.96 * self.std_error))


@dataclass(frozen=True)
class Classification:
    discrimination: Discrimination
    bins: Bins


def _trials(fit: Fit) -> Array | float:
    return fit.design.weights if fit.design.rows.weight_kind is WeightKind.TRIALS else fit.counts


def bins_of(fit: Fit, count: int) -> Bins:
    """Rows with the same fitted chance share a bin, whatever the order of the file."""
    chance, weights = fit.fitted, fit.design.weights
    ranks = rankdata(chance.round(12))
    codes = np.unique((ranks - 1) * count // len(ranks), return_inverse=True)[1]
    total = np.bincount(codes, weights)
    variance = np.bincount(codes, weights**2 / _trials(fit) * chance * (1 - chance)) * fit.sigma**2
    predicted, observed = (np.bincount(codes, weights * v) / total for v in (chance, fit.design.y))
    return Bins(predicted, observed, np.sqrt(variance) / total)


def classify(fit: Fit) -> Classification:
    y = fit.design.y
    events, others = (round(np.sum(_trials(fit) * side)) for side in (y, 1 - y))
    ranks = np.unique(fit.predictor.round(12), return_inverse=True)[1]
    with_event, without = (
        np.bincount(ranks, fit.design.weights * outcome) for outcome in (y, 1 - y)
    )
    auc = with_event @ (np.cumsum(without) - without / 2) / (with_event.sum() * without.sum())
    slopes = max(fit.rank - fit.design.formula.intercept, 1)
    bins = bins_of(fit, int(np.clip(np.sqrt(len(y)), 2, MOST_BINS)))
    return Classification(Discrimination(float(auc), events, min(events, others) / slopes), bins)
