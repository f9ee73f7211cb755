"""A series' past, with a row for every period."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, quoted
from ..design.columns.lags import periods_of
from ..design.new_rows import NewRows
from ..formula.nodes import Shifted
from ..model.fit import Fit
from .autoregression import Fitted, steady

MOST_MISSING = 0.2  # of the periods; the bridged ones are too smooth, and must stay few


@dataclass(frozen=True)
class History:
    """A period with no row is bridged: every column runs straight across it."""

    x: Array  # the columns that are known in advance
    offset: Array
    y: Array
    earlier: Array  # the responses at the lags
    is_seen: Array
    known: Array  # y, with the true value where only a later row's lag holds it
    lags: Array

    def take(self, rows: slice) -> "History":
        parts = {name: values[rows] for name, values in vars(self).items() if name != "lags"}
        return replace(self, **parts)

    def fitted(self, order: int) -> Fitted:
        fit = Fitted.of(self.x, (self.y - self.offset)[None], self.earlier[None], self.lags, order)
        return replace(fit, carry=steady(fit.carry))


def history_and_future(fit: Fit, future: NewRows) -> tuple[History, Array]:
    """The history, and the same known columns in the future rows."""
    design, name = fit.design, fit.design.rows.roles["time"]
    assert design.rows.time and future.horizons is not None
    periods = periods_of(name, design.rows.time)[0].astype(int)
    if (missing := periods[-1] + 1 - fit.rows) > MOST_MISSING * (periods[-1] + 1):
        raise InputError(
            f"A forecast needs a row for most periods, and {missing:,} of the {periods[-1] + 1:,} "
            f"in {quoted(name)} have none. Keep the last unbroken stretch with --where."
        )
    every, lags = np.arange(periods[-1] + 1), _feedback(fit, periods)

    def bridged(columns: Array) -> Array:
        return (
            np.array([np.interp(every, periods, one) for one in columns.T])
            .reshape(-1, len(every))
            .T
        )

    y, offset = bridged(np.c_[design.y, design.offset + 0 * design.y]).T
    known = y.copy()
    rows, when = np.vstack([design.x, future.x]), np.r_[periods, periods[-1] + future.horizons]
    for at, lag in lags.items():
        is_within = (when >= lag) & (when - lag <= periods[-1])
        known[when[is_within] - lag] = rows[is_within, at]
    ahead = [at for at in fit.basis.kept if at not in lags]
    # An orthonormal basis keeps a trend in years and its square apart.
    turn = np.linalg.inv(np.linalg.qr(design.x[:, ahead])[1])
    x, earlier = bridged(design.x[:, ahead] @ turn), bridged(design.x[:, list(lags)])
    history = History(
        x, offset, y, earlier, np.isin(every, periods), known, np.array([*lags.values()], int)
    )
    return history, future.x[:, ahead] @ turn


def _feedback(fit: Fit, periods: Array) -> dict[int, int]:
    """The columns that hold an earlier response, each with its lag."""
    design, found = fit.design, {}
    responses = {*design.formula.response.sources}
    for at in fit.basis.kept:
        term = design.formula.terms[index] if (index := design.coefficients[at].term) >= 0 else ()
        shifted = (name for v in term for name in v.names if isinstance(name, Shifted))
        if not (names := [name for name in shifted if responses & {*name.source.sources}]):
            continue
        lag = names[0].periods
        _, later, before = np.intersect1d(periods - lag, periods, return_indices=True)
        if not (len(later) and np.allclose(design.x[later, at], design.y[before], 1e-9, 0)):
            raise InputError(
                f"A forecast can feed only on plain lags of {design.formula.response}, and "
                f"{design.coefficients[at].name} is not one."
            )
        found[int(at)] = lag
    return found
