"""Tells whether a grouping or an order was made from the response, and so is no evidence."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from ..core.arrays import Array, orthonormal_span, ratio, standardised, unit_columns
from ..model.dependence.clusters import one_way
from ..model.fit import Fit

SIGNIFICANCE = 0.01
MOST_TERMS = 10  # the strongest; each further one would weaken the test of those


def _derived_values(fit: Fit) -> Iterator[Array]:
    """What analysts band or sort by: the response, its ratio or gap to a predictor, a residual."""
    design = fit.design
    yield design.y
    yield fit.residuals
    response = design.columns[design.formula.response.names[0]].values
    for column in list(design.columns.values())[1:]:
        if column.kind == "number":
            yield np.nan_to_num(ratio(response, column.values), posinf=0, neginf=0)
            yield np.nan_to_num(response - column.values)


def follows_response(fit: Fit, codes: Array) -> bool:
    return are_bands(fit, codes) or (fit.rank > 1 and not _groups_predictors(fit, codes))


def are_bands(fit: Fit, codes: Array) -> bool:
    """Bands of a value do not overlap and nearly touch; real groups overlap or lie well apart."""
    for values in _derived_values(fit):
        low, high = np.full((2, codes.max() + 1), [[np.inf], [-np.inf]])
        np.minimum.at(low, codes, values)
        np.maximum.at(high, codes, values)
        order = np.argsort(low)
        gaps = low[order][1:] - high[order][:-1]
        inner = np.bincount(codes)[order] - 1
        spacing = np.where(inner > 0, (high - low)[order] / inner.clip(1), np.inf)
        nearby = np.maximum(spacing[1:], spacing[:-1])
        if (gaps >= 0).all() and np.mean((nearby > 0) & (gaps > 8 * nearby)) <= 0.5:
            return True
    return False


def _groups_predictors(fit: Fit, codes: Array) -> bool:
    """A column made from the response says nothing of the fit once the response is known."""
    ranks = standardised(rankdata(fit.design.y))
    known = np.column_stack([np.ones_like(ranks), standardised(fit.design.y), ranks, ranks**2])
    known = orthonormal_span(unit_columns(known))
    # Each term's whole part in the fit, which is the same whatever its reference level.
    terms = np.argsort(-fit.term_strengths, kind="stable")[:MOST_TERMS]
    parts = [fit.estimates * (fit.term_of == term) for term in terms]
    predictors = np.column_stack(
        [fit.predictor, fit.design.x[:, fit.basis.kept] @ np.array(parts).T]
    )
    predictors = predictors[:, np.ptp(predictors, axis=0) > 0]
    left = predictors - known @ (known.T @ predictors)
    return min(one_way(column, codes)[0] for column in left.T) < SIGNIFICANCE / left.shape[1]


def is_sorted_by_response(fit: Fit, order: Array, name: str) -> bool:
    if name in fit.design.columns:  # a predictor was not made from the response
        return False
    for values in _derived_values(fit):
        steps = np.diff(values[order])
        if min(np.mean(steps > 0), np.mean(steps < 0)) < 0.1:
            return True
    # Sorted by bands of the response: a few runs of rows whose values never overlap.
    ranks = rankdata(fit.design.y[order], "ordinal")
    cuts = [np.maximum.accumulate(r) == np.arange(1, len(r) + 1) for r in (ranks, ranks[::-1])]
    middle = slice(len(ranks) // 10, -len(ranks) // 10)
    return any(cut[middle].any() for cut in cuts) and not _wanders(fit.residuals[order], cuts)


def _wanders(residuals: Array, cuts: list[Array]) -> bool:
    """Whether neighbours are alike within the runs too, as in a series with a trend."""
    forward = cuts[0].sum() >= cuts[1].sum()
    residuals, cut = (residuals, cuts[0]) if forward else (residuals[::-1], cuts[1])
    runs = np.r_[0, np.cumsum(cut[:-1])]
    within = residuals - (np.bincount(runs, residuals) / np.bincount(runs))[runs]
    return bool(ratio(within[1:] @ within[:-1], within @ within) > 2.5 / np.sqrt(len(within)))
