"""Each variable's Shapley share of R²: what it adds, averaged over the orders of entry."""

from collections.abc import Sequence
from functools import partial
from math import comb

import numpy as np

from ..core.arrays import Array, orthonormal_span, unit_columns
from ..core.errors import InputError
from ..core.streams import stream
from ..design.design import Design
from ..inference.pooling import in_each_set
from ..inference.task import IntervalTask
from ..model.fit import Fit
from ..resampling.groups import SplitBasis
from ..resampling.kernel import over_resamples
from ..results.intervals import Interval
from ..results.questions import Importance, Share
from .covariates import Covariate, find_covariates

MOST_EXACT = 15  # variables, which need 6,435 orders
MOST_COLUMNS = 100
SAMPLED_ORDERS = 2000
RESAMPLED_ORDERS = 36  # they decide only how far a resample moves a share
RIDGE = 1e-9  # lets a column that repeats earlier ones add nothing

Orders = tuple[Array, Array]  # orders × variables, and orders × places × variables


def refuse_unsuited(design: Design) -> None:
    is_large = len(design.coefficients) > MOST_COLUMNS
    if is_large or not design.formula.intercept or len(find_covariates(design)) < 2:
        raise InputError(
            "--importance needs a model with an intercept, at least two variables and at most "
            f"{MOST_COLUMNS} coefficients."
        )


def _shares_and_draws(
    covariates: Sequence[Covariate], fit: Fit, task: IntervalTask
) -> tuple[Array, Array]:
    count, rng = len(covariates), stream(task.seed, "importance")
    columns, needs = _columns(fit, covariates)
    orders = _every_subset(count) if count <= MOST_EXACT else _sampled(count, SAMPLED_ORDERS, rng)
    observed = (columns.T @ columns)[None]
    shares = _shares(observed, needs, orders)[0]
    if not task.resamples or fit.is_perfect:
        return shares, np.full((1, count), np.nan)
    if len(orders[0]) > RESAMPLED_ORDERS:
        orders = _sampled(count, RESAMPLED_ORDERS, rng)
    q = np.column_stack([fit.q, fit.residuals / np.linalg.norm(fit.residuals)])

    def refit(gram: Array, *_: Array | None) -> Array:
        products = columns.T @ gram @ columns
        # Single precision can leave a repeated column slightly below zero.
        return _shares(products, needs, orders, 1e3 * RIDGE)

    units = task.geometry.dependence.units
    draws = over_resamples(SplitBasis(q), task.residuals, units, task.resamples, task.seed, refit)
    return shares, draws + (shares - _shares(observed, needs, orders))


def share_out(fit: Fit, task: IntervalTask, covariates: Sequence[Covariate]) -> Importance:
    measure = partial(_shares_and_draws, covariates)
    found = in_each_set(task, measure) if task.pooled else [measure(fit, task)]
    shares, draws = np.mean([one[0] for one in found], axis=0), np.vstack([one[1] for one in found])
    tails, ranked = [(1 - task.level) / 2, (1 + task.level) / 2], np.argsort(-shares, kind="stable")
    results = []
    for place, at in enumerate(ranked):
        leads = np.quantile(draws[:, [at]] - draws[:, ranked[:place:-1]], tails[0], axis=0)
        lower, upper = np.quantile(draws[:, at], tails).clip(0, 1)
        # A share is never negative, so the resamples of a tiny one can all lie above it.
        interval = Interval(float(shares[at]), float(np.minimum(lower, shares[at])), float(upper))
        results.append(Share(covariates[at].variable, interval, int(np.cumprod(leads > 0).sum())))
    return Importance(results, len(covariates) <= MOST_EXACT)


def _columns(fit: Fit, covariates: Sequence[Covariate]) -> tuple[Array, Array]:
    """The constant, the terms and the response, as coordinates on the basis and the residuals.

    Also which variables each of the terms' columns needs: an interaction enters with its last.
    """
    basis, design = fit.basis, fit.design
    r = np.zeros((fit.rank + 1, design.x.shape[1]))
    r[:-1, basis.kept], r[:-1, basis.dropped] = basis.r, basis.r @ basis.dependence
    of_column = [
        frozenset(at for at, one in enumerate(covariates) if coefficient.term in one.terms)
        for coefficient in design.coefficients
    ]
    spans: dict[frozenset[int], Array] = {}
    for members in sorted(dict.fromkeys(of_column), key=len):
        block = unit_columns(r[:, [needed == members for needed in of_column]])
        if earlier := [span for others, span in spans.items() if others < members]:
            known = orthonormal_span(np.hstack(earlier))
            block -= known @ (known.T @ block)
        spans[members] = orthonormal_span(block, 1e-11)
    response = np.append(fit.coordinates, np.linalg.norm(fit.residuals))
    response[0] = 0
    needs = [
        [at in members for at in range(len(covariates))]
        for members, span in spans.items()
        for _ in span.T
    ]
    return np.column_stack([*spans.values(), response / np.linalg.norm(response)]), np.array(needs)


def _shares(products: Array, needs: Array, orders: Orders, ridge: float = RIDGE) -> Array:
    """One Cholesky factor gives the R² of every model along an order."""
    count, width = needs.shape[1], len(needs)
    products = products + ridge * np.eye(width + 1)
    # The constant is a combination of the first columns, which need no variable.
    first = int(np.sum(~needs.any(axis=1)))
    shares = np.zeros((len(products), count))
    for order, weights in zip(*orders, strict=True):
        enters = np.where(needs, np.argsort(order), -1).max(axis=1)
        places = np.append(np.argsort(enters, kind="stable"), width)
        gains = np.linalg.cholesky(products[:, places[:, None], places])[:, -1, first:] ** 2
        explained = gains[:, :-1] @ (np.sort(enters)[first:, None] <= np.arange(count))
        shares += explained @ weights / gains.sum(axis=1, keepdims=True)
    return shares


def _sampled(count: int, size: int, rng: np.random.Generator) -> Orders:
    """Each order comes with its reverse, which halves the noise."""
    orders = rng.permuted(np.tile(np.arange(count), (size // 2, 1)), axis=1)
    orders = np.vstack([orders, orders[:, ::-1]])
    enters = np.eye(count)[orders] / size
    return orders, enters - np.concatenate([enters[:, 1:], 0 * enters[:, :1]], axis=1)


def _every_subset(count: int) -> Orders:
    """The fewest orders that pass through all subsets (de Bruijn's symmetric chains)."""
    chains: list[tuple[list[int], list[int]]] = [([], [])]  # a first subset, and what is added
    for new in range(count):
        longer = [(start, [*added, new]) for start, added in chains]
        chains = longer + [([*start, new], added[:-1]) for start, added in chains if added]
    orders = np.array([list(dict.fromkeys([*s, *added, *range(count)])) for s, added in chains])
    sizes = np.arange(1, count + 1)
    inside = np.array([1 / (size * comb(count, size)) for size in sizes])
    outside = np.append(inside[1:], 0)
    is_member = np.eye(count)[orders].cumsum(axis=1) > 0
    is_own = np.array([(len(s) <= sizes) & (sizes <= len(s) + len(added)) for s, added in chains])
    return orders, np.where(is_member, inside[:, None], -outside[:, None]) * is_own[..., None]
