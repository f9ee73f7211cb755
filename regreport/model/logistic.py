"""Maximum likelihood for a yes/no response, for many resamples at once."""

import shlex
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from ..core.arrays import Array
from ..core.errors import InputError, listed, quoted
from .design import Design
from .factorise import Basis

MOST_STEPS = 35
LONGEST_STEP = 8.0  # in log odds: a full Newton step can overshoot far from the optimum
RIDGE = 1e-10
MOST_PRODUCTS = 20_000_000


def log_likelihood(y: Array, predictor: Array, weights: Array) -> Array:
    return -(weights * np.logaddexp(0, (1 - 2 * y) * predictor)).sum(axis=-1)


@dataclass(frozen=True)
class Refits:
    """One row per refit."""

    shifts: Array  # coordinates, relative to the start
    predictor: Array
    information: Array
    converged: Array  # false under separation, where the steps never shrink


@dataclass(frozen=True)
class Newton:
    """Fits log odds = start + z·shift, where z is well conditioned."""

    z: Array

    @cached_property
    def _products(self) -> Array:
        return (self.z[:, :, None] * self.z[:, None, :]).reshape(len(self.z), -1)

    def _information(self, weights: Array) -> Array:
        rank = self.z.shape[1]
        if len(weights) > 1 and self.z.size * rank <= MOST_PRODUCTS:
            return (weights @ self._products).reshape(len(weights), rank, rank)
        return np.array([(self.z.T * row) @ self.z for row in weights])

    def fit(self, y: Array, weights: Array, start: Array, tolerance: float = 1e-4) -> Refits:
        y, weights, start = np.broadcast_arrays(*map(np.atleast_2d, (y, weights, start)))
        count, rank = len(y), self.z.shape[1]
        predictor = np.array(start, float)
        shifts, information = np.zeros((count, rank)), np.zeros((count, rank, rank))
        active = np.arange(count)
        for _ in range(MOST_STEPS):
            part = slice(None) if len(active) == count else active
            chance = expit(predictor[part])
            information[part] = self._information(weights[part] * chance * (1 - chance))
            score = (weights[part] * (y[part] - chance)) @ self.z
            # The ridge only steadies a step; it does not move the optimum.
            ridge = RIDGE * np.eye(rank)
            step = np.linalg.solve(information[part] + ridge, score[..., None])[..., 0]
            move = step @ self.z.T
            move_sizes = np.abs(move) * (weights[part] > 0)
            # A row may come all the way back to even odds, but not fly far past them.
            overshoot = (
                move_sizes
                * (predictor[part] * move <= 0)
                / (np.abs(predictor[part]) + LONGEST_STEP)
            )
            damping = 1 / np.maximum(overshoot.max(axis=1, keepdims=True), 1)
            shifts[part] += damping * step
            predictor[part] += damping * move
            active = active[move_sizes.max(axis=1) > tolerance]
            if not len(active):
                break
        return Refits(shifts, predictor, information, ~np.isin(np.arange(count), active))


def maximum_likelihood(design: Design, basis: Basis, weights: Array) -> Array:
    """The fitted log odds."""
    newton = Newton(basis.q * np.sqrt(weights.mean() / weights)[:, None])
    scaled = weights / weights.mean()
    result = newton.fit(design.y, scaled, design.offset + np.zeros(len(weights)), 1e-8)
    if not result.converged[0]:
        if _is_separated(newton.z, design.y):
            _refuse_one_sided_levels(design)
            raise InputError(
                f"{_separating_terms(design)} the outcomes of {design.formula.response} perfectly "
                "in some or all rows (separation), so the odds ratio would be infinite. Merge "
                "small levels, or remove the term."
            )
        result = newton.fit(design.y, scaled, result.predictor, 1e-6)
    if not result.converged[0]:
        raise InputError("The logistic fit does not converge. Check for far-out predictor values.")
    return result.predictor[0]


def _refuse_one_sided_levels(design: Design) -> None:
    evaluate = design.evaluator()
    for node in (term[0] for term in design.formula.terms if len(term) == 1):
        if (column := evaluate(node)).is_categorical:
            rows, events = (np.bincount(column.codes, y) for y in (None, design.y))
            for count, outcome in ((events, "no row"), (rows - events, "every row")):
                if levels := [
                    column.levels[code] for code in np.flatnonzero((count == 0) & (rows > 0))
                ]:
                    raise InputError(
                        f"Where {node} is {listed(levels, 6)}, {outcome} has the event, so {node} "
                        f"predicts {design.formula.response} perfectly there (separation) and the "
                        "odds ratio would be infinite. Merge small levels, or leave them out with "
                        f"--where {shlex.quote(f'{node} != {quoted(levels[0], 200)}')}."
                    )


def _is_separated(columns: Array, y: Array) -> bool:
    """Whether some direction puts every row on its own side, or on the boundary."""
    from scipy.optimize import linprog

    signed = columns / np.abs(columns).max(axis=0).clip(1e-300) * (2 * y - 1)[:, None]
    signed = np.unique(signed, axis=0)
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.status == 0 and best.fun < -1e-5)


def _separating_terms(design: Design) -> str:
    """Names a set of terms that separates the outcomes, and has no term to spare."""
    term_of = np.array([coefficient.term for coefficient in design.coefficients])
    x = design.x - design.formula.intercept * (term_of >= 0) * design.x.mean(axis=0)
    needed = list(range(len(design.formula.terms)))
    for term in reversed(needed.copy()):
        fewer = [other for other in needed if other != term]
        if fewer and _is_separated(x[:, np.isin(term_of, [-1, *fewer])], design.y):
            needed = fewer
    names = [":".join(map(str, design.formula.terms[term])) for term in needed]
    return " and ".join(names) + (" predicts" if len(names) == 1 else " together predict")
