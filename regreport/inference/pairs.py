"""Intervals from resampling whole rows, clusters or blocks."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, ratio
from ..resampling import rules
from ..resampling.kernel import refit_resamples, solved
from ..resampling.rules import Draws, Ends
from ..work import in_threads, slices, stream
from .likelihood import refit_outcomes
from .problem import Bounds, Problem

CHUNK_CELLS = 1_000_000


def in_chunks(
    problem: Problem, name: str, draw: Callable[[np.random.Generator, int], Array], cells: int
) -> Array:
    """Gathers draws along the last axis; one resample needs `cells` numbers of memory."""

    def run(chunk: slice) -> Array:
        return draw(stream(problem.seed, name, chunk.start), chunk.stop - chunk.start)

    chunks = slices(problem.resamples, CHUNK_CELLS // cells)
    return np.concatenate(list(in_threads("Resampling", run, chunks)), axis=-1)


def pairs_draws(problem: Problem) -> Draws:
    if "pairs" not in problem.shared:
        problem.shared["pairs"] = Draws(_pairs_moves(problem))
    return problem.shared["pairs"]


def _pairs_moves(problem: Problem) -> Array:
    geometry = problem.geometry
    units = geometry.units
    if problem.outcomes:

        def draw(rng: np.random.Generator, size: int) -> Array:
            return refit_outcomes(problem, counts=units.by_row(units.counts(rng, size)))

        return in_chunks(problem, "pairs", draw, len(geometry.q) + geometry.q.shape[1] ** 2)
    q, residuals, directions = geometry.q, problem.residuals, geometry.directions
    if geometry.large_factor is not None:
        basis = geometry.sparse_basis
        q, residuals, directions = basis.q, residuals[basis.order], directions @ basis.rotation
        units = units.reordered(basis.order)
    return refit_resamples(q, residuals, directions, units, problem.resamples, problem.seed)


def around(problem: Problem, ends: Ends, std_error: Array | None = None) -> Bounds:
    """Ends relative to the estimates, withheld where the draws did not vary."""
    low, high = ends
    with np.errstate(invalid="ignore"):
        varies = np.isfinite(high - low) & (high - low > 1e-7 * np.sqrt(problem.classical_variance))
    low, high = (np.where(varies, problem.estimates + end, np.nan) for end in ends)
    return Bounds(low, high, None if std_error is None else np.where(varies, std_error, np.nan))


def pairs_normal(problem: Problem) -> Bounds:
    draws = pairs_draws(problem)
    return around(problem, rules.normal(draws, problem.level), draws.std_error)


def pairs_pivotal(problem: Problem) -> Bounds:
    return around(problem, rules.pivotal(pairs_draws(problem), problem.level))


def pairs_percentile(problem: Problem) -> Bounds:
    return around(problem, rules.percentile(pairs_draws(problem), problem.level))


def pairs_bca(problem: Problem) -> Bounds:
    units = problem.geometry.units
    acceleration = [
        rules.acceleration(units.totals(u[:, None] * problem.residuals), units.draws)
        for u in problem.geometry.leave_out.weights.T
    ]
    return around(problem, rules.bca(pairs_draws(problem), problem.level, np.array(acceleration)))


def pairs_studentized(problem: Problem) -> Bounds:
    """Each resample's move is measured in its own sandwich standard error."""
    geometry = problem.geometry
    q, units = geometry.q, geometry.units

    def error(weights: Array, residuals: Array, counts: Array) -> Array:
        scores = units.totals(weights * residuals)
        return np.sqrt(np.einsum("u...,u...,u...->...", scores, scores, counts))

    def draw(rng: np.random.Generator, size: int) -> Array:
        counts = units.counts(rng, size)
        weighted = q.T * units.by_row(counts)[:, None, :]
        gram = weighted @ q
        shifts = np.linalg.solve(gram + 1e-10 * np.eye(q.shape[1]), weighted @ problem.residuals)
        along = solved(gram, geometry.directions)
        weights = (q @ along.reshape(-1, q.shape[1]).T).reshape(len(q), size, -1)
        t_values = []
        for shift, residuals in zip(shifts.T, problem.residuals.T, strict=True):
            left = residuals[:, None] - q @ shift
            errors = error(weights, left[..., None], counts.T[..., None])
            t_values.append(ratio(geometry.directions @ shift, errors.T))
        return np.stack(t_values, axis=1)

    cells = len(q) * max(q.shape[1], len(geometry.directions))
    t_values = Draws(in_chunks(problem, "pairs_studentized", draw, cells))
    share = np.full((units.count, 1), units.draws / units.count)
    errors = np.array([error(a[:, None], problem.residuals, share) for a in geometry.a.T])
    low, high = rules.pivotal(t_values, problem.level)
    return around(problem, (low * errors, high * errors))
