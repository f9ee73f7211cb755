"""A coverage study of the slope's intervals on a made-up truth."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..core.errors import InputError, nearest, quoted
from ..core.options import PAIRS, Options
from ..core.processes import in_processes
from ..core.streams import stream
from ..core.threads import serial_algebra, slices
from ..design.sample import FEWEST_TIMES
from ..inference.coverage.scenarios import SCENARIOS, Samples
from ..inference.coverage.tally import tally
from ..inference.methods import METHODS, choose_methods
from ..inference.task import Bounds, IntervalTask
from ..model.fitting import least_squares_geometry
from ..results.commands import MethodCoverage, Size, Study
from ..results.exhibits import Scatter

BATCH = 50
WORTH_PROCESSES = 2e9  # runs × resamples × rows


def run_study(scenario: str, options: Options) -> Study:
    if scenario not in SCENARIOS:
        raise InputError(f"There is no scenario {quoted(scenario)}. {nearest(scenario, SCENARIOS)}")
    if scenario == "autocorrelated" and min(options.rows) < FEWEST_TIMES:
        raise InputError(f"A series needs at least {FEWEST_TIMES} rows. Raise --rows.")
    rng = stream(options.seed, "example")
    example = SCENARIOS[scenario](rng, (options.rows[-1], 1), options.correlation)
    first = sample_task(example, 0, options, 0)
    usual = (*example.dependence.usual_methods, *PAIRS)
    methods, findings = choose_methods(first, options.methods or usual)
    tasks = [(rows, batch) for rows in options.rows for batch in slices(options.runs, BATCH)]
    is_large = options.runs * (options.resamples + 500) * sum(options.rows) > WORTH_PROCESSES
    work = partial(_run_batch, scenario, options, methods)
    results = list(in_processes("Simulating", work, tasks, options, is_large))
    sizes = []
    for rows in options.rows:
        batches = [result for task, result in zip(tasks, results, strict=True) if task[0] == rows]
        ends = np.hstack([batch["classical"].lower + batch["classical"].upper for batch in batches])
        found = {
            method: MethodCoverage(*(values[0] for values in vars(coverage).values()))
            for method, coverage in tally(batches).items()
        }
        sizes.append(Size(rows, found, float(np.median(ends) / 2)))
    return Study(
        scenario, options, example.dependence.recommended, sizes, _drawn(example), findings
    )


def _drawn(sample: Samples) -> Scatter:
    x, (intercept, slope) = sample.x[:, 0], sample.line
    ends = x[[x.argmin(), x.argmax()]]
    return Scatter(
        (x, intercept + slope * x + sample.errors[:, 0]), (ends, intercept + slope * ends)
    )


def sample_task(samples: Samples, run: int, options: Options, seed: int) -> IntervalTask:
    """The slope of one sample, less its true value."""
    centred = samples.x[:, run] - samples.x[:, run].mean()
    rows, length = len(centred), np.linalg.norm(centred)
    q = np.column_stack([np.full(rows, rows**-0.5), centred / length])
    errors = samples.errors[:, run, None]
    residuals = errors - q @ (q.T @ errors)
    dependence = samples.dependence.tuned_to([centred * residuals[:, 0]])
    geometry = least_squares_geometry(q, np.array([[0, 1 / length]]), dependence)
    return IntervalTask(
        geometry, geometry.a.T @ errors, residuals, options.level, options.resamples, seed
    )


def _run_batch(
    scenario: str, options: Options, methods: Sequence[str], task: tuple[int, slice]
) -> dict[str, Bounds]:
    rows, batch = task
    rng = stream(options.seed, "simulate", rows, batch.start)
    samples = SCENARIOS[scenario](rng, (rows, batch.stop - batch.start), options.correlation)
    return intervals_for(samples, options, methods, rng)


def intervals_for(
    samples: Samples, options: Options, methods: Sequence[str], rng: np.random.Generator
) -> dict[str, Bounds]:
    runs, seed = samples.x.shape[1], int(rng.integers(2**62))
    ends = np.empty((len(methods), 2, 1, runs))
    with serial_algebra():
        for run in range(runs):
            task = sample_task(samples, run, options, seed)
            for index, name in enumerate(methods):
                bounds = METHODS[name].compute(task)
                ends[index, :, 0, run] = bounds.lower[0, 0], bounds.upper[0, 0]
    return {name: Bounds(*pair) for name, pair in zip(methods, ends, strict=True)}
