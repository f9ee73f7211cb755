"""Takes the fit as the truth, simulates responses like the data, and counts the misses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtri

from ...core.streams import stream
from ...core.threads import reported, slices
from ...model.fit import Fit
from ...model.logistic import Newton
from ...model.spread import Spread
from ..methods import METHODS, PAIRS
from ..task import Bounds, IntervalTask
from .simulators import Simulator, error_simulator, latent_simulator
from .tally import Coverage, tally

INNER_RESAMPLES = 500
BATCH = 250
# Runs by size, which is rows × coefficients plus the cost of inverting. Beyond these, no audit.
RUNS = ((20_000, 1000), (100_000, 500), (400_000, 250))
LOGISTIC_RUNS = ((20_000, 500), (100_000, 250))


@dataclass(frozen=True)
class Audit:
    runs: int
    coverage: Mapping[str, Coverage]


def planned_runs(fit: Fit) -> int:
    size = fit.q.size + fit.q.shape[1] ** 3 / 20
    ladder = LOGISTIC_RUNS if fit.is_logistic else RUNS
    return next((runs for largest, runs in ladder if size <= largest), 0)


def run_audit(fit: Fit, task: IntervalTask, spread: Spread | None, shown: Sequence[str]) -> Audit:
    resampled = () if fit.is_logistic else (*PAIRS, "pairs_bca")
    closed = [name for name in shown if not METHODS[name].is_random and name != "profile"]
    methods = closed + [name for name in resampled if name in shown]
    if spread is None:
        simulate = latent_simulator(fit, task.geometry)
    else:
        simulate = error_simulator(fit, task.geometry, spread)
    batches = slices(planned_runs(fit), BATCH)

    def results() -> Iterator[Mapping[str, Bounds]]:
        for batch in reported("Auditing coverage", iter(batches), len(batches)):
            rng = stream(task.seed, "audit", batch.start)
            for run in _tasks(fit, task, simulate, rng):
                yield {name: METHODS[name].compute(run) for name in methods}

    return Audit(planned_runs(fit), tally(results()))


def _tasks(
    fit: Fit, task: IntervalTask, simulate: Simulator, rng: np.random.Generator
) -> Iterator[IntervalTask]:
    errors = simulate(rng, BATCH)
    if not (outcomes := task.outcomes):
        inner = replace(task, resamples=INNER_RESAMPLES, seed=int(rng.integers(2**62)))
        yield inner.with_errors(errors)
        return
    responses = (ndtri(fit.fitted) > errors.T).astype(float)
    refits = Newton(outcomes.z).fit(responses, outcomes.weights, outcomes.predictor)
    for run in np.flatnonzero(refits.converged):
        chance = expit(refits.predictor[run])
        variance = np.maximum(chance * (1 - chance), 1e-30)
        q, r = np.linalg.qr(outcomes.z * np.sqrt(outcomes.weights * variance)[:, None])
        residuals = (responses[run] - chance) * np.sqrt(outcomes.weights / variance)
        directions = task.geometry.directions
        geometry = replace(
            task.geometry, q=q, directions=directions @ np.linalg.inv(r), large_factor=None
        )
        yield IntervalTask(
            geometry, directions @ refits.shifts[run, :, None], residuals[:, None], task.level
        )
