"""Draws a donor row for each gap of one column, from a model that is fitted to a resample.

The resample stands in for drawing the model's parameters, and needs no normal errors.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial import KDTree

from ..core.arrays import Array
from .sources import Source

DONORS = 5  # the nearest rows, of which one is drawn
MOST_AXES = 3  # along which rows are matched
RIDGE, INTERCEPT_RIDGE = 0.25, 0.01  # keep a separated level and a repeated predictor finite
CLOSE_ENOUGH = 0.3  # in log-likelihood, far less than two resamples differ by
MOST_STEPS = 30


def _penalties(count: int) -> Array:
    return np.r_[INTERCEPT_RIDGE, np.full(count - 1, RIDGE)]


def matched(
    source: Source, x: Array, partners: Array, counts: Array, rng: np.random.Generator
) -> Array:
    """Predictive mean matching, on every form of the value at once.

    So a value that enters with its square gets a donor whose square is predicted alike. It is
    also alike in the `partners`, with which the value's slope and spread may change.
    """
    weighted = x * counts
    gram = (weighted @ x.T).astype(float) + np.diag(_penalties(len(x)))
    predicted = np.linalg.solve(gram, weighted @ source.forms.T).T.astype(np.float32) @ x
    if len(predicted) > 1:
        predicted = _best_axes(predicted, source.forms, counts) @ predicted
    pool = np.repeat(np.arange(len(counts)), counts.astype(int))
    # The jitter breaks ties at random.
    places = np.vstack([predicted, partners * predicted[-1].std()])
    donors, gaps = (
        one.T + 1e-5 * rng.random(one.T.shape)
        for one in (places[:, pool], places[:, source.is_gap])
    )
    tree = KDTree(donors, leafsize=64, compact_nodes=False, balanced_tree=False)
    nearest = tree.query(gaps, list(range(1, min(DONORS, len(pool)) + 1)))[1]
    drawn = pool[nearest[np.arange(len(gaps)), rng.integers(nearest.shape[1], size=len(gaps))]]
    if len(source.forms) > 1:
        return drawn
    # At the edges the nearest rows all lie to one side, so the gap in prediction is made up.
    wanted = source.forms[0, drawn] + predicted[0, source.is_gap] - predicted[0, drawn]
    ranked = source.forms[0, source.in_order]
    return source.in_order[np.searchsorted((ranked[1:] + ranked[:-1]) / 2, wanted)]


def _best_axes(predicted: Array, forms: Array, counts: Array) -> Array:
    """The combinations of the forms that are predicted best, in units of their errors."""
    errors = np.cov(forms - predicted, aweights=counts) + 1e-4 * np.eye(len(forms))
    whitening = np.linalg.inv(np.linalg.cholesky(errors))
    axes = np.linalg.eigh(whitening @ np.cov(predicted, aweights=counts) @ whitening.T)[1]
    return axes[:, -MOST_AXES:].T @ whitening


class LevelModel:
    """A multinomial logit with a small ridge. Each fit starts from the one before."""

    def __init__(self, source: Source, predictors: int) -> None:
        assert source.codes is not None
        self.source, known = source, source.known
        levels, first = np.unique(source.codes[known], return_index=True)
        self.donors = known[first]
        self.outcomes = (levels[:, None] == source.codes).astype(np.float32)
        self.slopes = np.zeros((len(levels) - 1, predictors))
        self.penalties = _penalties(predictors)
        self.curvature: tuple[Array, bool] | None = None

    def draw(self, x: Array, counts: Array, rng: np.random.Generator) -> Array:
        if not len(self.slopes):
            return np.repeat(self.donors, self.source.is_gap.sum())
        chances = self._fit(x, counts)[:, self.source.is_gap]
        passed = chances.cumsum(axis=0)[:-1] < rng.random(chances.shape[1])
        return self.donors[passed.sum(axis=0)]

    def _fit(self, x: Array, counts: Array) -> Array:
        """Newton's method. The curvature costs most and changes little, so it is seldom renewed."""
        chances, score = self._chances(self.slopes, x, counts)
        for count in range(MOST_STEPS):
            if self.curvature is None or count % 4 == 3:
                self.curvature = self._curvature(x, counts, chances)
            gradient = ((self.outcomes - chances)[1:] * counts) @ x.T - self.penalties * self.slopes
            step = cho_solve(self.curvature, gradient.ravel()).reshape(gradient.shape)
            if np.vdot(step, gradient) / 2 < CLOSE_ENOUGH:
                break
            for share in 0.5 ** np.arange(12):
                tried = self._chances(slopes := self.slopes + share * step, x, counts)
                if tried[1] > score:
                    self.slopes, (chances, score) = slopes, tried
                    break
        return chances

    def _chances(self, slopes: Array, x: Array, counts: Array) -> tuple[Array, float]:
        """Each level's chance in each row, and the penalised log-likelihood."""
        logits = np.vstack([np.zeros_like(x[:1]), slopes.astype(np.float32) @ x])
        logits -= logits.max(axis=0)
        totals = (odds := np.exp(logits)).sum(axis=0)
        own = (logits * self.outcomes).sum(axis=0) - np.log(totals)
        return odds / totals, np.sum(counts * own, dtype=float) - np.sum(
            self.penalties * slopes**2
        ) / 2

    def _curvature(self, x: Array, counts: Array, chances: Array) -> tuple[Array, bool]:
        x, chances = x[:, counts > 0].astype(float), chances[1:, counts > 0]
        weights, count = chances * counts[counts > 0].astype(float), len(chances)
        hessian = np.zeros((count, len(x), count, len(x)))
        for one, other in zip(*np.triu_indices(count), strict=True):
            hessian[one, :, other] = (x * (weights[one] * ((one == other) - chances[other]))) @ x.T
        ridge = np.diag(np.tile(self.penalties, count))
        return cho_factor(hessian.reshape(ridge.shape) + ridge)  # which reads the upper half
