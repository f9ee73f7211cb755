"""A model of how the scatter varies, for simulated errors and for prediction intervals."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..core.arrays import (
    Array,
    evenly_spread,
    orthonormal_span,
    row_squares,
    standardised,
    unit_columns,
)
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node
from .fit import Fit

MOST_ROWS = 10_000  # enough to fit a few parameters of spread closely
MOST_VARIABLES = 12
MOST_LEVELS = 12
SHORTLIST = 6  # of the shapes, so that trying them in pairs stays quick
VERY_UNEVEN = 5  # largest spread over smallest; below it, reweighting gains little
REWEIGHTED_CELLS = 400_000
ROWS_PER_PARAMETER = 8  # with fewer, a model of the spread follows noise
Source = Node | None  # a variable of the formula, or None for the fitted value


@dataclass(frozen=True)
class Shape:
    source: Source
    columns: Callable[[Array], Array]


@dataclass(frozen=True)
class Spread:
    """log(size of error) is linear in up to two shapes, chosen by BIC."""

    fit: Fit
    shapes: tuple[Shape, ...]
    coefficients: Array
    errors: Array  # the residuals, made as like the errors as they can be
    limits: tuple[float, float]  # on the log scale: no extrapolation beyond the sizes seen

    def relative(self, evaluate: Evaluator, predictor: Array) -> Array:
        """The errors' size, up to a constant, on the rows that `evaluate` describes."""
        values = _sources(self.fit, evaluate, predictor, [shape.source for shape in self.shapes])
        columns = _stacked(self.shapes, values, len(predictor))
        return np.exp(np.clip(columns @ self.coefficients, *self.limits))

    def on_fitted_rows(self) -> tuple[Array, Array]:
        """Each row's size of error, and the residuals in those sizes."""
        fit = self.fit
        sizes = self.relative(fit.design.evaluator(), fit.predictor)
        return sizes, self.errors / sizes


def fit_spread(fit: Fit, dependence: float = 1.0) -> Spread:
    """`dependence` is how many rows are worth one independent row."""
    spread = _fitted(fit, _unshrunk(fit.own_residuals, fit.leverage), dependence)
    is_plain = (
        fit.family.is_least_squares
        and not fit.basis.absorbed
        and np.ndim(fit.design.rows.stands_for) == 0
    )
    if np.ptp(spread.limits) < np.log(VERY_UNEVEN) or fit.q.size > REWEIGHTED_CELLS or not is_plain:
        return spread
    # The noisy rows' errors leak into the quiet rows' residuals, unless the fit is weighted.
    sizes = spread.on_fitted_rows()[0]
    q = np.linalg.qr(fit.q / sizes[:, None])[0]
    scaled = fit.residuals / sizes
    return _fitted(fit, _unshrunk(scaled - q @ (scaled @ q), row_squares(q)) * sizes, dependence)


def _unshrunk(residuals: Array, leverage: Array) -> Array:
    return residuals / np.sqrt(np.maximum(1 - leverage, 1e-8))


def _fitted(fit: Fit, errors: Array, dependence: float) -> Spread:
    informative = np.setdiff1d(
        np.flatnonzero(fit.informative), [] if fit.set_aside is None else fit.set_aside
    )
    rows = informative[evenly_spread(len(informative), MOST_ROWS)]
    sizes = np.maximum(np.abs(errors[rows]), 1e-3 * fit.sigma)
    evaluate = fit.design.evaluator({n: c.take(rows) for n, c in fit.design.columns.items()})
    values = _sources(fit, evaluate, fit.predictor[rows], [*fit.design.formula.variables, None])
    penalty = dependence * (np.log(len(rows)) / 2 + np.log(len(values)) * 2)
    values = _most_promising(values, sizes)
    candidates = list(_shapes(fit, values))
    chosen: tuple[Shape, ...] = ()
    logs = np.full(len(rows), np.log(sizes.mean()))
    for _ in range(2):
        best = _best_addition(sizes, logs, chosen, candidates, values, penalty)
        if best is None:
            break
        chosen, logs = (*chosen, best[0]), best[1]
        candidates = [shape for shape in candidates if shape.source != best[0].source]
    coefficients = np.linalg.lstsq(_stacked(chosen, values, len(rows)), logs)[0]
    return Spread(fit, chosen, coefficients, errors, (logs.min(), logs.max()))


def _most_promising(values: dict[Source, Array], sizes: Array) -> dict[Source, Array]:
    """The fitted value, and the variables that go most with the sizes, in a line or a V."""

    def promise(source: Source) -> float:
        x = standardised(values[source])
        return float(max(abs(sizes @ x), abs(sizes @ standardised(np.abs(x)))))

    if len(values) <= MOST_VARIABLES + 1:
        return values
    best = sorted(filter(None, values), key=promise, reverse=True)[:MOST_VARIABLES]
    return {source: values[source] for source in (*best, None)}


def _sources(
    fit: Fit, evaluate: Evaluator, predictor: Array, sources: list[Source]
) -> dict[Source, Array]:
    parts = {part.variable: part for term in fit.design.encoder.terms for part in term}
    values: dict[Source, Array] = {}
    for source in sources:
        if source is None:
            # Rounding noise follows the response, and would tell rows with one fit apart.
            values[source] = np.round(predictor / fit.sigma, 8) * fit.sigma
        elif (column := evaluate(source)).is_categorical:
            values[source] = column.as_factor().with_levels(parts[source].levels).values
        else:
            values[source] = np.atleast_2d(column.values)[0]
    return values


def _stacked(shapes: tuple[Shape, ...], values: Mapping[Source, Array], rows: int) -> Array:
    return np.column_stack([np.ones(rows), *(s.columns(values[s.source]) for s in shapes)])


def _shapes(fit: Fit, values: Mapping[Source, Array]) -> Iterator[Shape]:
    factors = {
        part.variable for term in fit.design.encoder.terms for part in term if part.categorical
    }
    for source, x in values.items():
        distinct, counts = np.unique(x, return_counts=True)
        if source in factors or (source and len(distinct) == 2):
            common = distinct[counts >= 3][int(counts.min() >= 3) :]
            if 0 < len(common) < MOST_LEVELS:
                yield Shape(source, lambda v, common=common: 1.0 * (v[:, None] == common))  # type: ignore[misc]
        elif np.ptp(x) > 1e-9 * np.abs(x).max():
            yield from (Shape(source, columns) for columns in _curves(x))


def _curves(x: Array) -> list[Callable[[Array], Array]]:
    shares = (np.arange(len(x)) + 0.5) / len(x)
    in_order, middle, spread = np.sort(x), np.median(x), x.std()

    def rank(values: Array) -> Array:
        return np.interp(values, in_order, shares)

    def bent(*knots: float) -> Callable[[Array], Array]:
        return lambda values: np.maximum(rank(values)[:, None] - np.array([0, *knots]), 0)

    curves = [
        lambda values: ndtri(rank(values)),
        lambda values: np.log(np.abs(values - middle) / spread + 0.2),
        bent(0.5),
        bent(0.25, 0.5, 0.75),
    ]
    # Growth that is exponential in x would be absurd at a far-out value.
    if np.abs(x - middle).max() < 3.5 * spread:
        curves.append(lambda values: (values - middle) / spread)
    if x.min() > 0:
        curves.append(lambda values: np.log(np.maximum(values, x.min()) / middle))
    return curves


def _best_addition(
    sizes: Array,
    logs: Array,
    chosen: tuple[Shape, ...],
    candidates: list[Shape],
    values: Mapping[Source, Array],
    penalty: float,
) -> tuple[Shape, Array] | None:
    misfit = sizes * np.exp(-logs) - 1
    bases = [
        (shape, orthonormal_span(unit_columns(_stacked((*chosen, shape), values, len(sizes)))))
        for shape in candidates
    ]
    bases = [pair for pair in bases if pair[1].shape[1] * ROWS_PER_PARAMETER <= len(sizes)]
    bases.sort(key=lambda pair: -np.sum((misfit @ pair[1]) ** 2) / pair[1].shape[1] ** 0.5)
    known = _stacked(chosen, values, len(sizes)).shape[1]
    fits = [
        (shape, _gamma_fit(sizes, logs, basis), basis.shape[1])
        for shape, basis in bases[:SHORTLIST]
    ]
    if not fits:
        return None
    # Half-normal sizes have a dispersion of 0.57, and heavy tails more.
    dispersion = max(np.median([np.var(sizes * np.exp(-better)) for _, better, _ in fits]), 0.57)
    gains = [
        (_deviance(sizes, logs) - _deviance(sizes, better)) / dispersion - penalty * (width - known)
        for _, better, width in fits
    ]
    return fits[int(np.argmax(gains))][:2] if max(gains) > 0 else None


def _deviance(sizes: Array, logs: Array) -> float:
    return float(2 * np.sum(sizes * np.exp(-logs) + logs))


def _gamma_fit(sizes: Array, logs: Array, basis: Array) -> Array:
    for _ in range(15):
        step = basis @ ((sizes * np.exp(-logs) - 1) @ basis)
        longest = np.abs(step).max()
        logs = logs + step / max(longest, 1)
        if longest < 0.01:
            break
    return logs
