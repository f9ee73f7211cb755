"""Takes the fit as the truth, simulates responses like the data, and counts the misses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from ...core.arrays import Array
from ...core.options import PAIRS
from ...core.streams import stream
from ...core.threads import reported, slices
from ...model import budget
from ...model.dependence.base import Simulator
from ...model.families.base import estimator_of
from ...model.families.newton import Newton
from ...model.fit import Fit
from ...model.spread import Spread
from ..expressions import Curved
from ..methods import METHODS
from ..task import Bounds, IntervalTask
from .tally import Coverage, tally

INNER_RESAMPLES = 500  # enough, as their noise averages out over the runs
BATCH, BATCH_CELLS = 250, 10_000_000


@dataclass(frozen=True)
class Audit:
    runs: int
    coverage: Mapping[str, Coverage]


def planned_runs(fit: Fit) -> int:
    """Up to four batches, or two where each run is a refit. The first may cost the most."""
    is_solved, geometry = fit.family.is_least_squares, fit.geometry
    if np.ndim(fit.counts) or (fit.basis.absorbed and not is_solved):
        return 0
    cost = BATCH * (fit.q.size + fit.rank**3 / 20) * (12 if is_solved else 48) * budget.PASS
    if cost > budget.allowed(geometry, budget.HALF):
        return 0
    return BATCH * int(np.clip(budget.allowed(geometry) // cost, 1, 4 if is_solved else 2))


def run_audit(fit: Fit, task: IntervalTask, spread: Spread | None, shown: Sequence[str]) -> Audit:
    resampled = () if task.fit else (*PAIRS, "pairs_bca")
    closed = [name for name in shown if not METHODS[name].is_random and name != "profile"]
    methods = closed + [name for name in resampled if name in shown]
    batches = slices(planned_runs(fit), min(BATCH, BATCH_CELLS // fit.rows))

    # The simulated estimates are errors, to which the fit's own must be added.
    curved = tuple(replace(one, origin=fit.estimates[one.places]) for one in task.curved)
    task = replace(task, curved=curved)

    tasks = (
        partial(_refitted, fit, task)
        if task.fit
        else partial(_solved, task, _simulator(fit, task, spread))
    )

    def results() -> Iterator[Mapping[str, Bounds]]:
        for batch in reported("Auditing coverage", iter(batches), len(batches)):
            rng = stream(task.seed, "audit", batch.start)
            for run in tasks(rng, batch.stop - batch.start):
                bounds = {name: METHODS[name].compute(run) for name in methods}
                for one in curved:
                    _bend(fit, one, run.estimates, bounds)
                yield bounds

    return Audit(planned_runs(fit), tally(results()))


def _bend(fit: Fit, curved: Curved, errors: Array, bounds: Mapping[str, Bounds]) -> None:
    """Centres each run's interval on its own value, and gives the delta method its own slope."""
    truth, back = curved.origin[:, None], fit.basis.back[curved.places]
    sizes = np.linalg.norm(back, axis=1) * fit.sigma
    own, true = (
        np.linalg.norm(back.T @ curved.expression.gradient(at, sizes), axis=0)
        for at in (truth + errors[curved.places], truth)
    )
    centre = curved.expression(truth + errors[curved.places]) - curved.expression(truth)
    for name, one in bounds.items():
        stretch = 1 if METHODS[name].is_random else own / true
        for end in (one.lower, one.upper):
            end[curved.index] = centre + (end[curved.index] - errors[curved.index]) * stretch


def _simulator(fit: Fit, task: IntervalTask, spread: Spread | None) -> Simulator:
    assert spread
    dependence, low, high = task.geometry.dependence, fit.design.y.min(), fit.design.y.max()
    noise = partial(dependence.latent_noise, fit.residuals)
    if np.isin(fit.design.y, (low, high)).all():  # such errors follow from each row's chance
        chance = np.clip((fit.fitted - low) / (high - low), 0, 1)[:, None]
        gaps = (high - low) * fit.root_weights[:, None]
        return lambda rng, runs: gaps * ((noise(rng, runs) < ndtri(chance)) - chance)
    sizes, standardised = spread.on_fitted_rows()
    pool = standardised[fit.informative]
    sizes = sizes * np.sqrt(np.mean(pool**2) * fit.design.rows.stands_for)
    return dependence.errors(task.geometry, fit.residuals, sizes, pool)


def _solved(
    task: IntervalTask, simulate: Simulator, rng: np.random.Generator, runs: int
) -> Iterator[IntervalTask]:
    errors = simulate(rng, runs)
    yield replace(task, resamples=INNER_RESAMPLES, seed=int(rng.integers(2**62))).with_errors(
        errors
    )


def _refitted(
    fit: Fit, task: IntervalTask, rng: np.random.Generator, runs: int
) -> Iterator[IntervalTask]:
    own, directions = task.refitting, task.geometry.directions
    assert own
    responses = estimator_of(fit).like_data(fit, task.geometry.dependence, rng, runs)
    refits = Newton(own.equations, own.z).fit(responses, own.weights, own.predictor)
    for run in np.flatnonzero(refits.converged):
        solution = (responses[run], refits.predictor[run], own.weights)
        q, back, residuals = own.equations.linearised(own.z, *solution)
        geometry, errors = task.geometry.on_basis(q, directions @ back), refits.shifts[run, :, None]
        yield IntervalTask(geometry, directions @ errors, residuals[:, None], task.level)
