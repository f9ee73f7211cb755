"""A fitted model, linear or logistic, held as coordinates on an orthonormal basis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit
from statsmodels.regression.linear_model import OLS

from ..core.arrays import Array, row_squares, unit_columns
from ..core.errors import InputError
from ..core.findings import Finding, caution, note
from .design import Design
from .encoder import Coefficient
from .factorise import Basis, factorise
from .logistic import Newton, log_likelihood, maximum_likelihood

PERFECT = 1e-10  # of the response's spread: anything smaller is rounding


@dataclass(frozen=True)
class Fit:
    design: Design
    basis: Basis
    coordinates: Array
    estimates: Array
    predictor: Array  # the linear predictor, with the offset
    residuals: Array  # times √w; Pearson's for a logistic model
    root_weights: Array  # of the working weights for a logistic model

    @property
    def q(self) -> Array:
        return self.basis.q

    @property
    def is_logistic(self) -> bool:
        return self.design.family == "logistic"

    @property
    def df(self) -> int:
        return self.q.shape[0] - self.q.shape[1]

    @cached_property
    def sigma(self) -> float:
        return 1.0 if self.is_logistic else float(np.linalg.norm(self.residuals) / self.df**0.5)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(self.design.coefficients[index] for index in self.basis.kept)

    @cached_property
    def term_of(self) -> Array:
        return np.array([coefficient.term for coefficient in self.coefficients])

    @cached_property
    def leverage(self) -> Array:
        return row_squares(self.q)

    @cached_property
    def informative(self) -> Array:
        """The rows that are not fitted exactly, whose residuals say something of the errors."""
        return self.leverage < 1 - 1e-8

    @cached_property
    def fitted(self) -> Array:
        return expit(self.predictor) if self.is_logistic else self.predictor

    @cached_property
    def prior_weights(self) -> Array:
        weights = self.design.rows.weights
        return np.ones(len(self.q)) if weights is None else weights

    @cached_property
    def spans_constant(self) -> bool:
        constant = self.root_weights / np.linalg.norm(self.root_weights)
        return bool(np.linalg.norm(self.q.T @ constant) > 1 - 1e-12)

    @cached_property
    def is_perfect(self) -> bool:
        y = self.design.y
        noise = PERFECT * np.linalg.norm((y - y.mean()) * self.root_weights)
        noise += 1e-15 * np.linalg.norm(y * self.root_weights)
        return not self.is_logistic and bool(np.linalg.norm(self.residuals) <= noise)

    def directions(self, contrasts: Array) -> tuple[Array, Array]:
        """Rows over all the design's columns as directions on q, and which can be estimated."""
        kept, dropped = contrasts[:, self.basis.kept], contrasts[:, self.basis.dropped]
        dependence = self.basis.dependence
        sizes = np.linalg.norm(self.basis.r, axis=0)
        reach = np.abs(kept / sizes).sum(axis=1, keepdims=True) * (sizes @ np.abs(dependence))
        estimable = np.abs(kept @ dependence - dropped) <= 1e-6 * (reach + np.abs(dropped))
        return kept @ self.basis.back, estimable.all(axis=1) & np.isfinite(contrasts).all(axis=1)

    def direction(self, contrast: Array) -> Array | None:
        """None if the contrast is empty or cannot be estimated."""
        if not (np.isfinite(contrast).all() and contrast.any()):
            return None
        directions, estimable = self.directions(contrast[None])
        return directions[0] if estimable[0] and directions.any() else None

    def lost_without(self, terms: Sequence[int]) -> Array:
        """Orthonormal rows for what the model would lose with these terms.

        A column dropped as aliased may stand in for one that leaves.
        """
        leaving = np.isin(self.term_of, terms)
        sizes = np.linalg.norm(self.basis.r, axis=0)
        contrasts = self.basis.back[leaving] * sizes[leaving, None]
        staying = [self.design.coefficients[i].term not in terms for i in self.basis.dropped]
        if any(staying) and leaving.any():
            stand_ins = unit_columns(self.basis.dependence[:, staying] * sizes[:, None])[leaving]
            left, shares, _ = np.linalg.svd(stand_ins)
            contrasts = left[:, np.count_nonzero(shares > 1e-6) :].T @ contrasts
        return np.linalg.qr(unit_columns(contrasts.T))[0].T


@dataclass(frozen=True)
class Summary:
    """R's conventions. For a logistic model, r_squared is McFadden's."""

    r_squared: float
    aic: float
    bic: float
    sigma: float = np.nan
    adj_r_squared: float = np.nan
    f_statistic: float = np.nan
    deviance: float = np.nan
    null_deviance: float = np.nan


def fit_model(design: Design) -> Fit:
    basis = factorise(design, design.rows.weights)
    rows, rank = basis.q.shape
    if rank == 0:
        raise InputError("Every predictor is zero in every row, so there is nothing to estimate.")
    if rows <= rank:
        lost = design.rows.incomplete
        cause = f" ({lost:,} more were left out for missing values)" if lost else ""
        raise InputError(
            f"{rows:,} rows{cause} are too few for {design.x.shape[1]:,} coefficients: nothing is "
            "left to measure the uncertainty. Use more rows or fewer terms."
        )
    return _logistic(design, basis) if design.family == "logistic" else _linear(design, basis)


def _linear(design: Design, basis: Basis) -> Fit:
    weights = design.rows.weights
    root = np.ones(len(design.y)) if weights is None else np.sqrt(weights)
    target = design.y - design.offset
    level = float(np.median(target)) if design.formula.intercept else 0.0
    centred = (target - level) * root
    model = OLS(centred, basis.q, hasconst=False)
    # On an orthonormal basis these are known, which spares statsmodels a second factorisation.
    model.pinv_wexog, model.rank = basis.q.T, basis.q.shape[1]
    model.normalized_cov_params = np.eye(model.rank)
    coordinates = np.asarray(model.fit().params)
    residuals = centred - basis.q @ coordinates
    estimates = basis.back @ coordinates
    estimates[0] += level
    coordinates = coordinates + level * basis.r[:, 0]
    return Fit(design, basis, coordinates, estimates, design.y - residuals / root, residuals, root)


def _logistic(design: Design, basis: Basis) -> Fit:
    prior = np.ones(len(design.y)) if design.rows.weights is None else design.rows.weights
    predictor = maximum_likelihood(design, basis, prior)
    variance = np.maximum(expit(predictor) * expit(-predictor), 1e-30)
    basis = factorise(design, prior * variance)
    root = np.sqrt(prior * variance)
    coordinates = basis.q.T @ (root * (predictor - design.offset))
    residuals = (design.y - expit(predictor)) * np.sqrt(prior / variance)
    return Fit(design, basis, coordinates, basis.back @ coordinates, predictor, residuals, root)


def summarise(fit: Fit) -> Summary:
    design, weights = fit.design, fit.prior_weights
    rows, rank = fit.q.shape
    has_intercept = design.formula.intercept
    if fit.is_logistic:
        empty = design.offset + np.zeros(rows)
        if has_intercept:
            empty = Newton(np.ones((rows, 1))).fit(design.y, weights, empty, 1e-8).predictor[0]
        deviance, null = (
            float(-2 * log_likelihood(design.y, predictor, weights))
            for predictor in (fit.predictor, empty)
        )
        aic, bic = deviance + 2 * rank, deviance + np.log(rows) * rank
        return Summary(1 - deviance / null, aic, bic, deviance=deviance, null_deviance=null)
    unexplained = float(fit.residuals @ fit.residuals)
    explained = float(np.sum(fit.coordinates[int(has_intercept) :] ** 2))
    if fit.is_perfect:
        return Summary(1.0, np.nan, np.nan, 0.0, 1.0)
    r_squared = explained / (explained + unexplained)
    deviance = rows * (np.log(2 * np.pi * unexplained / rows) + 1) - np.log(weights).sum()
    return Summary(
        r_squared,
        deviance + 2 * (rank + 1),
        deviance + np.log(rows) * (rank + 1),
        fit.sigma,
        1 - (1 - r_squared) * (rows - has_intercept) / fit.df,
        explained / (rank - has_intercept) / fit.sigma**2 if rank > has_intercept else np.nan,
    )


def findings_of(fit: Fit, nested_terms: Collection[int]) -> list[Finding]:
    """A nested term is meant to have empty cells, so they are no finding."""
    design, basis = fit.design, fit.basis
    findings = []
    sizes = np.linalg.norm(basis.r, axis=0)
    for index, dependence in zip(basis.dropped, basis.dependence.T, strict=True):
        if design.coefficients[index].term in nested_terms:
            continue
        shares = np.abs(dependence) * sizes
        partners = [fit.coefficients[i].label for i in np.flatnonzero(shares > 1e-5 * shares.max())]
        label = design.coefficients[index].label
        findings.append(caution("aliased", coefficient=label, partners=partners))
    if fit.is_logistic and design.rows.weights is not None:
        findings.append(caution("weights_not_counts", column=design.rows.roles["weights"]))
    if fit.is_perfect:
        findings.append(Finding("perfect_fit", "problem", {}))
    elif not fit.is_logistic and np.isin(design.y, [design.y.min(), design.y.max()]).all():
        findings.append(note("two_valued_response", column=str(design.formula.response)))
    return findings
