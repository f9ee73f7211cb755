"""An exact refit without some of the rows."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from ..arrays import Array, row_squares
from ..model.logistic import Newton
from .methods import METHODS, recommended_method
from .problem import Bounds, Geometry, Problem
from .results import Interval, Target, interval_of


def recommended_bounds(problem: Problem) -> Bounds:
    return METHODS[recommended_method(problem.geometry)].compute(problem)


def narrowed(problem: Problem, targets: list[Target]) -> tuple[Problem, list[Target]]:
    """The same problem with these contrasts only."""
    directions = np.array([t.scale * problem.geometry.directions[t.index] for t in targets])
    estimates = np.array([[target.estimate] for target in targets])
    smaller = replace(problem, geometry=problem.geometry.towards(directions), estimates=estimates)
    return smaller, [Target(target.estimate, index) for index, target in enumerate(targets)]


def reweighted(problem: Problem, rows: Array, y: Array, predictor: Array) -> tuple[Array, Array]:
    """A logistic model's weighted columns and Pearson residuals at another fit."""
    assert problem.outcomes
    weights = problem.outcomes.weights[rows]
    variance = np.maximum(expit(predictor) * expit(-predictor), 1e-30)
    columns = problem.outcomes.z[rows] * np.sqrt(weights * variance)[:, None]
    return columns, (y - expit(predictor)) * np.sqrt(weights / variance)


def on_columns(problem: Problem, rows: Array, columns: Array) -> tuple[Geometry, Array]:
    """The geometry of a nearly orthonormal design, and which contrasts it can estimate."""
    old = problem.geometry
    values, vectors = np.linalg.eigh(columns.T @ columns)
    lost = row_squares(old.directions @ vectors[:, values < 1e-9])
    to_basis = vectors[:, values >= 1e-9] / np.sqrt(values[values >= 1e-9])
    clusters = (
        None if old.clusters is None else np.unique(old.clusters[rows], return_inverse=True)[1]
    )
    geometry = replace(
        old,
        q=columns @ to_basis,
        directions=old.directions @ to_basis,
        root_weights=old.root_weights[rows],
        clusters=clusters,
        large_factor=None if old.large_factor is None else old.large_factor[rows],
    )
    return geometry, lost < 1e-8 * row_squares(old.directions)


def without_rows(problem: Problem, dropped: Array) -> list[Interval]:
    """Each contrast with its recommended interval; NaN where the rest cannot estimate it."""
    keep = np.ones(len(problem.residuals), bool)
    keep[dropped] = False
    failed = [Interval(np.nan, np.nan, np.nan)] * len(problem.estimates)
    if outcomes := problem.outcomes:
        y = outcomes.y[keep]
        refit = Newton(outcomes.z[keep]).fit(y, outcomes.weights[keep], outcomes.predictor[keep])
        if not refit.converged[0]:
            return failed
        columns, residuals = reweighted(problem, keep, y, refit.predictor[0])
        geometry, estimable = on_columns(problem, keep, columns)
        moves, residuals = problem.geometry.directions @ refit.shifts.T, residuals[:, None]
    else:
        geometry, estimable = on_columns(problem, keep, problem.geometry.q[keep])
        shift = geometry.q.T @ problem.residuals[keep]
        moves, residuals = geometry.directions @ shift, problem.residuals[keep] - geometry.q @ shift
    if geometry.df < 1 or geometry.units.count < 2:
        return failed
    estimates = np.where(estimable[:, None], problem.estimates + moves, np.nan)
    bounds = recommended_bounds(Problem(geometry, estimates, residuals, problem.level))
    targets = (Target(float(value), index) for index, value in enumerate(estimates[:, 0]))
    return [interval_of(target, bounds, estimates) for target in targets]
