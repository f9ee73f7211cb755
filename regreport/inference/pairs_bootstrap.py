"""Intervals from resampling whole rows, clusters or blocks."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array, ratio
from ..core.streams import stream
from ..core.threads import in_threads, slices
from ..model import budget
from ..model.dependence.base import Geometry
from ..resampling import rules
from ..resampling.groups import SplitBasis
from ..resampling.kernel import refit_resamples, solved
from ..resampling.moments import WIDE
from ..resampling.rules import Draws, Ends
from .likelihood import refit_outcomes
from .task import Bounds, IntervalTask

CHUNK_CELLS = 1_000_000


def in_chunks(
    task: IntervalTask, name: str, draw: Callable[[np.random.Generator, int], Array], cells: int
) -> Array:
    """Gathers draws along the last axis; one resample needs `cells` numbers of memory."""

    def run(chunk: slice) -> Array:
        return draw(stream(task.seed, name, chunk.start), chunk.stop - chunk.start)

    chunks = slices(task.resamples, CHUNK_CELLS // cells)
    return np.concatenate(list(in_threads("Resampling", run, chunks)), axis=-1)


def pairs_draws(task: IntervalTask) -> Draws:
    if "pairs" not in task.shared:
        task.shared["pairs"] = Draws(task.bent(_pairs_moves(task)))
    return task.shared["pairs"]


def takes_one_step(task: IntervalTask) -> bool:
    """On large data one Newton step from the fit, which is least squares, is nearly the refit."""
    geometry = task.geometry
    cost = budget.RESAMPLES * budget.cost_of_response(geometry)
    return bool(task.fit and (geometry.absorbed or cost > budget.allowed(geometry, budget.HALF)))


def cost_of_resample(geometry: Geometry) -> float:
    """By least squares. The sums of groups that reach across units are sparse, and far slower."""
    (rows, rank), units = geometry.split_basis.q.shape, geometry.dependence.units
    has_groups = geometry.split_basis.groups and not geometry.absorbs_within_units
    products = (rows if rank > WIDE else units.count) * rank**2 + 4 * rank**3
    passes = units.numbers_drawn + (rows * (rank + 10) if has_groups else 0)
    return passes * budget.PASS + products * budget.MULTIPLICATION


def _pairs_moves(task: IntervalTask) -> Array:
    geometry = task.geometry
    units = geometry.dependence.units
    if task.fit and not takes_one_step(task):

        def draw(rng: np.random.Generator, size: int) -> Array:
            return refit_outcomes(task, counts=units.by_row(units.counts(rng, size)))

        return in_chunks(task, "pairs", draw, len(geometry.q) + geometry.q.shape[1] ** 2)
    # A cluster brings its absorbed groups along whole.
    basis = SplitBasis(geometry.q) if geometry.absorbs_within_units else geometry.split_basis
    return refit_resamples(
        basis, task.residuals, geometry.directions, units, task.resamples, task.seed
    )


def around(task: IntervalTask, ends: Ends, std_error: Array | None = None) -> Bounds:
    """Ends relative to the estimates, withheld where the draws did not vary."""
    low, high = ends
    with np.errstate(invalid="ignore"):
        varies = np.isfinite(high - low) & (high - low > 1e-7 * np.sqrt(task.classical_variance))
    low, high = (np.where(varies, task.estimates + end, np.nan) for end in ends)
    return Bounds(low, high, None if std_error is None else np.where(varies, std_error, np.nan))


def pairs_normal(task: IntervalTask) -> Bounds:
    draws = pairs_draws(task)
    return around(task, rules.normal(draws, task.level), draws.std_error)


def pairs_pivotal(task: IntervalTask) -> Bounds:
    return around(task, rules.pivotal(pairs_draws(task), task.level))


def pairs_percentile(task: IntervalTask) -> Bounds:
    return around(task, rules.percentile(pairs_draws(task), task.level))


def pairs_bca(task: IntervalTask) -> Bounds:
    units = task.geometry.dependence.units
    acceleration = [
        rules.acceleration(units.totals(u[:, None] * task.residuals), units.draws)
        for u in task.geometry.leave_out.weights.T
    ]
    return around(task, rules.bca(pairs_draws(task), task.level, np.array(acceleration)))


def pairs_studentized(task: IntervalTask) -> Bounds:
    """Each resample's move is measured in its own sandwich standard error."""
    geometry = task.geometry
    q, units = geometry.q, geometry.dependence.units

    def error(weights: Array, residuals: Array, counts: Array) -> Array:
        scores = units.totals(weights * residuals)
        return np.sqrt(np.einsum("u...,u...,u...->...", scores, scores, counts))

    def draw(rng: np.random.Generator, size: int) -> Array:
        counts = units.counts(rng, size)
        weighted = q.T * units.by_row(counts)[:, None, :]
        gram = weighted @ q
        shifts = np.linalg.solve(gram + 1e-10 * np.eye(q.shape[1]), weighted @ task.residuals)
        along = solved(gram, geometry.directions)
        weights = (q @ along.reshape(-1, q.shape[1]).T).reshape(len(q), size, -1)
        t_values = []
        for shift, residuals in zip(shifts.T, task.residuals.T, strict=True):
            left = residuals[:, None] - q @ shift
            errors = error(weights, left[..., None], counts.T[..., None])
            t_values.append(ratio(geometry.directions @ shift, errors.T))
        return np.stack(t_values, axis=1)

    cells = len(q) * max(q.shape[1], len(geometry.directions))
    t_values = Draws(in_chunks(task, "pairs_studentized", draw, cells))
    share = np.full((units.count, 1), units.draws / units.count)
    errors = np.array([error(a[:, None], task.residuals, share) for a in geometry.a.T])
    low, high = rules.pivotal(t_values, task.level)
    return around(task, (low * errors, high * errors))
