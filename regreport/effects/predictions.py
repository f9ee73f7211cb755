"""Predictions for the scenarios in a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit, ndtri, stdtrit

from ..core.arrays import Array, row_squares
from ..core.column import Column
from ..core.errors import InputError
from ..core.threads import slices
from ..design.new_rows import NewRows
from ..formula.nodes import Node
from ..inference.estimates import Contrasts
from ..inference.recommended import bounds_around_zero
from ..inference.task import IntervalTask
from ..model.dependence.clusters import Clusters
from ..model.families.poisson import CountSpread
from ..model.fit import Fit
from ..model.spread import Spread
from ..results.estimands import Scale, Scenario, Solution
from ..results.questions import Predictions
from .averages import all_estimates
from .claims import Claim
from .model import Model

MOST_SCENARIOS = 10_000
MOST_AUDITED = 12


def refuse_too_many(scenarios: NewRows) -> None:
    if len(scenarios.x) > MOST_SCENARIOS:
        raise InputError(f"--predict takes at most {MOST_SCENARIOS:,} scenarios in one report.")


def scenario_of(model: Model, columns: Mapping[str, Column], row: int) -> Scenario:
    one = {name: column.take(slice(row, row + 1)) for name, column in columns.items()}
    return Scenario(row, model.scale, one, is_logit=model.fit.family.takes_trials)


def estimand_of(model: Model, found: Predictions, row: int) -> Scenario:
    """What the row's number is: a prediction, or the value that gives one."""
    scenario = scenario_of(model, found.columns, row)
    if not (solved := found.solved):
        return scenario
    y, is_count = solved.on_left_side[row], model.fit.family.is_multiplicative
    target = logit(y) if scenario.is_logit else np.log(y) if is_count else y
    unknown = Scale("plain", Node("name", solved.unknown))
    return Solution(row, unknown, scenario.columns, start=scenario, target=float(target))


def scenario_claims(model: Model, scenarios: NewRows, contrasts: Contrasts) -> list[Claim]:
    """The first few scenarios, on the scale of the linear predictor."""
    fit = model.fit
    directions, estimable = fit.directions(scenarios.x)
    if not estimable.all():
        raise InputError(
            f"Row {estimable.argmin() + 1} of the scenarios combines values that never vary apart "
            "in the data, so the model cannot predict it."
        )
    centre = scenarios.x @ all_estimates(fit) + scenarios.offset
    targets = map(contrasts.add, directions[:MOST_AUDITED], centre)
    return [
        Claim(scenario_of(model, scenarios.columns, row), target)
        for row, target in enumerate(targets)
    ]


def predict(
    fit: Fit,
    task: IntervalTask,
    spread: Spread | None,
    scale: Scale,
    scenarios: NewRows,
) -> Predictions:
    directions = fit.directions(scenarios.x)[0]
    mean, lower, upper, low, high = ranges_of(fit, task, spread, scale, scenarios, directions)
    about = (lie_outside(fit, scenarios, directions), scenarios.ids, _held_out_error(fit, task))
    return Predictions(
        scenarios.columns, mean, lower, upper, low, high, *about, scale.kind == "chance"
    )


def _held_out_error(fit: Fit, task: IntervalTask) -> float:
    """The root mean square error when each row, cluster or block of a series is left out."""
    geometry, groups = task.geometry, task.geometry.dependence.group_of_row
    if geometry.dependence.is_ordered:
        geometry = replace(geometry, dependence=Clusters.of(groups))
    if fit.design.rows.is_tallied:  # a whole row goes, and not one event
        geometry = geometry.on_basis(geometry.q, geometry.directions)
    if not (is_predictable := geometry.leverage < 1 - 1e-8).any():
        return np.nan
    held_out = geometry.spectra.weights(task.residuals, 1)[0][:, 0]
    predictor = fit.predictor - (held_out - fit.residuals) / fit.root_weights
    squares = (fit.design.y - fit.family.mean(predictor)) ** 2
    if fit.family.takes_trials:  # a share's own trials differ from it
        squares += fit.design.y * (1 - fit.design.y)
    return float(np.sqrt(np.average(squares, weights=fit.design.weights * is_predictable)))


def ranges_of(
    fit: Fit,
    task: IntervalTask,
    spread: Spread | None,
    scale: Scale,
    scenarios: NewRows,
    directions: Array,
) -> Sequence[Array]:
    """The mean with its interval, and the range of a single case."""
    centre = scenarios.x @ all_estimates(fit) + scenarios.offset
    half, error = _uncertainty(fit, task, directions)
    # A single case's range needs an error even where the robust one is withheld.
    error = np.where(np.isnan(error), fit.sigma * np.linalg.norm(directions, axis=1), error)
    nothing = np.full(len(centre), np.nan)
    if fit.family.is_multiplicative:
        mean, counts = fit.family.mean(centre), CountSpread.of(fit)
        variance = counts.variance(mean, scenarios.weights) + (mean * error) ** 2
        tails = ((1 - task.level) / 2, (1 + task.level) / 2)
        cases = [nothing if fit.is_perfect else counts.quantile(t, mean, variance) for t in tails]
        return [mean, fit.family.mean(centre - half), fit.family.mean(centre + half), *cases]
    if spread is None:
        back = scale.original if scale.kind == "log" else fit.family.mean
        return back(centre), back(centre - half), back(centre + half), nothing, nothing
    sizes = spread.relative(scenarios.evaluate, centre) / np.sqrt(scenarios.weights)
    pool = spread.on_fitted_rows()[1][_representative(fit)]
    pool = np.sort(pool - pool.mean() * fit.family.is_least_squares)
    reach = np.sqrt(sizes**2 + error**2 / pool.var())
    low, high = (centre + end * reach for end in _tail_points(pool, task.level, fit.df, spread))
    if scale.kind != "log":
        return centre, centre - half, centre + half, low, high
    if not fit.family.is_least_squares:  # a typical value needs no smearing
        return list(map(scale.original, (centre, centre - half, centre + half, low, high)))
    # Duan's smearing at each scenario's own spread, less the bias that exp() gives an estimate.
    sample = pool if len(pool) <= 2000 else _thinned(pool)
    factors = scale.original(sizes[:, None] * sample)
    smearing = factors.mean(axis=1)
    bias = 1 + (scale.per_unit * error) ** 2 / 2
    log_mean = centre + np.log(smearing / bias) / scale.per_unit
    excess = factors / smearing[:, None] / scale.per_unit - sizes[:, None] * sample
    smearing_variance = excess.var(axis=1) * len(spread.coefficients) / len(pool)
    half = np.sqrt(half**2 + ndtri((1 + task.level) / 2) ** 2 * smearing_variance)
    return list(map(scale.original, (log_mean, log_mean - half, log_mean + half, low, high)))


def _representative(fit: Fit) -> Array:
    """Informative rows, each about as often as its weight says that it occurs."""
    shares = np.cumsum(fit.informative * fit.design.rows.stands_for)
    count = int(fit.informative.sum())
    return np.searchsorted(shares, (np.arange(count) + 0.5) * shares[-1] / count)


def _thinned(pool: Array) -> Array:
    return np.quantile(pool, (np.arange(2000) + 0.5) / 2000)


def _uncertainty(fit: Fit, task: IntervalTask, directions: Array) -> tuple[Array, Array]:
    half, error = np.full((2, len(directions)), np.nan)
    for part in slices(0 if fit.is_perfect else len(directions), 20_000_000 // fit.rows):
        bounds = bounds_around_zero(task, directions[part])
        assert bounds.std_error is not None
        half[part], error[part] = bounds.upper[:, 0], bounds.std_error[:, 0]
    return half, error


def _tail_points(pool: Array, level: float, df: int, spread: Spread) -> tuple[float, float]:
    """The residuals' own quantiles; where a tail lies beyond the last of them, Student's."""
    tail, count = (1 - level) / 2, len(pool)
    # Residuals are a little small beside a spread that was fitted to them.
    overfit = 1 + 2 * (len(spread.coefficients) - 1) / count
    low, high = np.quantile(pool, [tail, 1 - tail], method="weibull") * overfit
    if tail * (count + 1) < 1:
        student = stdtrit(df, 1 - tail) * pool.std() * overfit
        low, high = min(low, -student), max(high, student)
    return low, high


def lie_outside(fit: Fit, scenarios: NewRows, directions: Array) -> Array:
    """Marks the scenarios beyond a column's range, or with more leverage than any fitted row."""
    with np.errstate(over="ignore"):
        reach = row_squares(fit.design.x[:, fit.basis.kept] @ fit.basis.back)
        outside = row_squares(directions) > 1.001 * reach.max()
    for name, column in scenarios.columns.items():
        seen = fit.design.columns[name].values
        if not column.is_categorical:
            outside |= (column.values < np.nanmin(seen)) | (column.values > np.nanmax(seen))
    return outside
