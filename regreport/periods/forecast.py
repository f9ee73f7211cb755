"""A forecast: the regression, plus what its last errors carry forward.

Its intervals come from series that are simulated from that model, each refitted and forecast alike.
"""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array, evenly_spread
from ..core.options import Options
from ..core.streams import stream
from ..design.new_rows import NewRows
from ..formula.nodes import Shifted
from ..model.fit import Fit
from ..results.estimands import Scale
from ..results.periods import Forecast
from ..results.questions import Predictions
from .autoregression import Fitted, lagged, recur, steady
from .history import History, history_and_future

SERIES, LONGEST = 1000, 2000  # that are simulated, and their periods
HIGHEST_ORDER, PERIODS_PER_ORDER = 4, 12
MOST_ORIGINS, LONGEST_BACKTEST = 40, 12  # horizons
FEWEST_TO_FIT = 10  # periods beyond the coefficients


def forecast(fit: Fit, scale: Scale, future: NewRows, options: Options) -> Forecast:
    design, horizons = fit.design, future.horizons
    assert design.rows.time and horizons is not None
    history, x = history_and_future(fit, future)
    seasons = _seasons(future.step)
    order = _order(history, max(seasons, default=0))
    model, ahead = history.fitted(order), (x, future.offset, horizons)
    (centre,) = model.ahead(history.known[None], *ahead, np.zeros((1, horizons.max())))
    of_mean, of_case = _studentized(history.take(slice(-LONGEST, None)), order, ahead, options.seed)
    (spread,), tails = model.spread(horizons), [(1 - options.level) / 2, (1 + options.level) / 2]
    means = np.vstack([centre, centre + spread * np.quantile(of_mean, tails, axis=0)])
    cases = centre + spread * np.quantile(of_case, tails, axis=0)
    if scale.kind == "log":  # an average lies above the typical value
        means += scale.per_unit * spread**2 / 2
    back = scale.original if scale.kind == "log" else np.asarray
    errors, naive, season = _backtest(
        history, order, min(horizons.max(), LONGEST_BACKTEST), seasons, fit
    )
    columns = {name: c for name, c in future.columns.items() if not isinstance(name, Shifted)}
    name = design.rows.roles["time"]
    given = [one for one in columns if one != name]
    outside = np.any([horizons < 0, *(_is_outside(fit, future, one) for one in given)], axis=0)
    error = float(np.sqrt(np.mean(errors**2))) if len(errors) else np.nan
    (mean, lower, upper), (low, high) = back(means), back(cases)
    predictions = Predictions(
        columns, mean, lower, upper, low, high, outside, future.ids, error, False
    )
    past = (design.rows.time, back(design.y))
    return Forecast(
        predictions, *past, columns[name], int(horizons.max()), given, errors, naive, season
    )


def _is_outside(fit: Fit, future: NewRows, name: str) -> Array:
    """Beyond the column's range. One that trends may go on as far again as it has come."""
    new, old = future.columns[name], fit.design.columns.get(name)
    if not old or old.is_categorical:
        return np.zeros(len(new.values), bool)
    trends = np.ptp(old.values) and abs(np.corrcoef(old.values, np.arange(fit.rows))[0, 1]) > 0.8
    slack = np.ptp(old.values) * (0.5 if trends else 0.1)
    return (new.values < old.values.min() - slack) | (new.values > old.values.max() + slack)


def _seasons(step: tuple[str, float]) -> list[int]:
    """The lengths that a season may have, in periods."""
    unit, size = step
    if unit == "months":
        return [round(12 / size)] if size < 12 else []
    return [5] if unit == "weekdays" else [52] if size == 7 else [24] if size < 0.05 else [4, 7, 12]


def _order(history: History, season: int) -> int:
    """By BIC. One earlier error is always kept, as a weak carry is often missed."""
    most = max(min(max(HIGHEST_ORDER, min(season + 1, 25)), len(history.y) // PERIODS_PER_ORDER), 1)
    count = len(history.y) - most
    squares = np.array(
        [np.mean(history.fitted(order).shocks[0, -count:] ** 2) for order in range(1, most + 1)]
    )
    return 1 + int(np.argmin(count * np.log(squares + 1e-300) + np.arange(most) * np.log(count)))


def _studentized(
    history: History, order: int, ahead: tuple[Array, Array, Array], seed: int
) -> tuple[Array, Array]:
    """The simulated forecasts' errors for the mean and for a case, over their own spreads."""
    rng, model, (count, horizons) = (
        stream(seed, "forecast"),
        history.fitted(order),
        (len(history.y), ahead[2]),
    )
    pool = model.shocks[0, history.is_seen[order:]]
    pool, longest = pool - pool.mean(), history.lags.max(initial=0)
    start = np.full((SERIES, longest), history.y[0])
    start[:, longest - history.lags] = history.earlier[0]

    def simulated(truth: Fitted) -> tuple[Array, Fitted, Fitted]:
        errors = recur(truth.carry, np.zeros((1, order)), rng.choice(pool, (SERIES, count + 50)))[
            :, 50:
        ]
        y = recur(truth.feedback, start, truth.slopes @ history.x.T + history.offset + errors)
        earlier = lagged(np.hstack([start, y]), history.lags)
        refit = Fitted.of(history.x, y - history.offset, earlier, history.lags, order)
        return y, replace(truth, errors=errors), refit

    # A fitted carry is too small, by about as much as its refits fall short of it (Kilian).
    refit = simulated(model)[2]
    y, truth, refit = simulated(
        replace(model, carry=steady(2 * model.carry - refit.carry.mean(axis=0)))
    )
    calm = np.zeros((1, horizons.max()))
    guess, spread = refit.ahead(y, *ahead, calm), refit.spread(horizons) + 1e-300
    of_mean, of_case = (
        (truth.ahead(y, *ahead, shocks) - guess) / spread
        for shocks in (calm, rng.choice(pool, (SERIES, horizons.max())))
    )
    return of_mean, of_case


def _backtest(
    history: History, order: int, reach: int, seasons: list[int], fit: Fit
) -> tuple[Array, Array, int]:
    """The errors of forecasts from earlier origins, and those of the best naive one."""
    y, count = np.where(history.is_seen, history.y, np.nan), len(history.y)
    first = max(count // 2, fit.rank + order + FEWEST_TO_FIT, 2 * history.lags.max(initial=0))
    if (reach := min(reach, (count - first) // 2)) < 1:
        return np.zeros(0), np.zeros(0), 1
    origins, steps = (
        first + evenly_spread(count - reach + 1 - first, MOST_ORIGINS),
        np.arange(reach),
    )
    guesses = []
    for origin in origins:
        past, later = history.take(slice(origin)), history.take(slice(origin, origin + reach))
        guesses += [
            *past.fitted(order).ahead(
                past.known[None], later.x, later.offset, steps + 1, np.zeros((1, reach))
            )
        ]
    naive = {s: y[origins[:, None] - s + steps % s] for s in (1, *seasons) if s <= first}
    if any(isinstance(name, Shifted) for name in fit.design.formula.response.names):
        naive[0] = np.zeros((len(origins), reach))

    # All are scored on the same periods: those that none of them lacks.
    actual = y[origins[:, None] + steps] + 0 * sum(naive.values())
    if np.isnan(actual).all(axis=0).any():
        return np.zeros(0), np.zeros(0), 1

    def errors(found: Array) -> Array:
        return np.sqrt(np.nanmean((actual - found) ** 2, axis=0))

    season = min(naive, key=lambda one: np.sum(errors(naive[one]) ** 2))
    return errors(np.array(guesses)), errors(naive[season]), season
