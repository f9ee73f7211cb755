"""Auxiliary regressions, from which most checks are built."""

import numpy as np
import scipy.linalg

from ..core.arrays import Array, orthonormal_span, standardised, unit_columns
from ..model.fit import Fit
from ..periods.times import factors_of
from .columns import MANY_GROUPS, baseline_terms


def beyond_model(fit: Fit, columns: Array) -> Array:
    """An orthonormal basis for what the columns would add to the model."""
    added = fit.basis.beyond_groups(unit_columns(columns * fit.root_weights[:, None]))
    return orthonormal_span(added - fit.q @ (fit.q.T @ added), 1e-7)


def fit_powers(fit: Fit, *powers: int, less: Array | float = 0.0) -> Array:
    """Centring changes nothing where the model has a constant, and keeps the digits."""
    predictor = fit.predictor - less
    if fit.spans_constant and not fit.design.formula.offsets:
        predictor = standardised(predictor)
    predictor = predictor / (np.abs(predictor).max() or 1)
    return np.column_stack([predictor**power for power in powers])


def curve_in_fit(fit: Fit, *powers: int) -> Array:
    """A unit's baseline holds its own errors, and if those persist, its square mimics a curve."""
    design = fit.design
    codes = max(factors_of(design).values(), key=np.max, default=np.zeros(1, int))
    if not design.rows.clusters or codes.max() + 1 < MANY_GROUPS:
        return fit_powers(fit, *powers)
    slopes = fit.estimates * ~np.isin(fit.term_of, baseline_terms(design))
    baselines = fit.predictor - design.offset - design.x[:, fit.basis.kept] @ slopes
    of_unit = (np.bincount(codes, baselines) / np.bincount(codes))[codes]
    return fit_powers(fit, *powers, less=of_unit - of_unit.mean())


def centred_regressors(fit: Fit) -> Array:
    """An orthonormal basis for the cases' unweighted regressors, without the constant."""
    root = np.sqrt(fit.counts * np.ones(fit.rows) / fit.cases)
    if fit.design.formula.intercept and np.ptp(fit.root_weights / root) == 0:
        return fit.q[:, 1:]
    if fit.design.absorbed:  # the predictors themselves
        plain = unit_columns(fit.design.x[:, fit.basis.kept] * root[:, None])
    else:
        plain = unit_columns(fit.q * (root / fit.root_weights)[:, None])
    centred = plain - np.outer(root, root @ plain)
    q, r, _ = scipy.linalg.qr(centred, mode="economic", pivoting=True)
    return q[:, np.abs(np.diag(r)) > 1e-8]
