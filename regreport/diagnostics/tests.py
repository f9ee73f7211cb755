"""The named tests of a model's assumptions, as R's packages define them."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtrc, fdtrc
from scipy.stats import shapiro
from statsmodels.stats import stattools

from ..core.arrays import Array, standardised
from ..model.dependence.choice import dependence_of
from ..model.fit import Fit
from ..results.checks import Check
from .auxiliary import beyond_model, centred_regressors, fit_powers

SHAPIRO_ROWS = 5000  # above this its p-value is miscalibrated
FEWEST_DF = 2  # with one, the design fixes the pattern of the residuals


def chi_square(statistic: float, df: int = 1) -> Check:
    return Check(float(statistic), float(chdtrc(df, statistic)), (df,))


def shapiro_wilk(fit: Fit) -> Check | None:
    if not 3 <= fit.cases <= SHAPIRO_ROWS or np.ptp(fit.own_residuals) < 1e-9 * fit.sigma:
        return None
    statistic, p_value = shapiro(fit.own_residuals / fit.sigma)
    return Check(float(statistic), float(p_value))


def _of_cases(fit: Fit, values: Array) -> Array:
    """Standardised over the cases, and scaled so that a product with another sums over them."""
    return standardised(values, fit.counts) * np.sqrt(fit.counts)


def _relative_squares(fit: Fit) -> Array:
    squares = fit.own_residuals**2
    return squares * np.sqrt(fit.counts) * fit.cases / np.sum(fit.counts * squares)


def breusch_pagan(fit: Fit) -> Check | None:
    regressors, squares = centred_regressors(fit), _of_cases(fit, fit.own_residuals**2)
    if not regressors.shape[1]:
        return None
    return chi_square(np.sum((regressors.T @ squares) ** 2), regressors.shape[1])


def ncv(fit: Fit) -> Check | None:
    if not (fitted := _of_cases(fit, fit.predictor)).any():
        return None
    return chi_square((fitted @ _relative_squares(fit)) ** 2 / (2 * fit.cases))


def moments(fit: Fit) -> tuple[float, float]:
    """Skewness and excess kurtosis of the residuals."""
    squares = fit.own_residuals**2
    second, third, fourth = (
        np.sum(fit.counts * squares * factor) / fit.cases
        for factor in (1, fit.own_residuals, squares)
    )
    return float(third / second**1.5), float(fourth / second**2 - 3)


def gvlma_skewness(fit: Fit) -> Check:
    return chi_square(fit.cases * moments(fit)[0] ** 2 / 6)


def gvlma_kurtosis(fit: Fit) -> Check:
    return chi_square(fit.cases * moments(fit)[1] ** 2 / 24)


def gvlma_link(fit: Fit) -> Check | None:
    bend = beyond_model(fit, standardised(fit.predictor)[:, None] ** 2)
    if not bend.size:
        return None
    return chi_square(fit.cases * np.sum((fit.residuals @ bend) ** 2) / np.sum(fit.residuals**2))


def gvlma_heteroscedasticity(fit: Fit) -> Check:
    order = _of_cases(fit, np.cumsum(fit.counts * np.ones(fit.rows)))
    return chi_square((order @ _relative_squares(fit)) ** 2 / (2 * fit.cases))


def reset(fit: Fit) -> Check | None:
    bends = beyond_model(fit, fit_powers(fit, 2, 3))
    df = bends.shape[1]
    if not 0 < df < fit.df:
        return None
    gained = np.sum((fit.residuals @ bends) ** 2)
    left = max(fit.residuals @ fit.residuals - gained, 1e-16 * gained)
    statistic = float(gained / df / (left / (fit.df - df)))
    return Check(statistic, float(fdtrc(df, fit.df - df, statistic)), (df, fit.df - df))


def link(fit: Fit) -> Check | None:
    """Pregibon's link test in its score form: does the squared linear predictor add anything?"""
    bend = beyond_model(fit, fit_powers(fit, 2))
    return chi_square(np.sum((fit.residuals @ bend) ** 2) / fit.sigma**2) if bend.size else None


def durbin_watson(fit: Fit) -> Check:
    return Check(float(stattools.durbin_watson(fit.residuals)))


def breusch_godfrey(fit: Fit) -> Check:
    lagged = beyond_model(fit, (np.r_[0, fit.residuals[:-1]] / fit.root_weights)[:, None])
    return chi_square(np.sum((fit.residuals @ lagged) ** 2) / np.mean(fit.residuals**2))


CHECKS: dict[str, Callable[[Fit], Check | None]] = {
    check.__name__: check
    for check in (
        shapiro_wilk, breusch_pagan, ncv, reset, gvlma_skewness, gvlma_kurtosis, gvlma_link,
        gvlma_heteroscedasticity, link, durbin_watson, breusch_godfrey,
    )
}  # fmt: skip


def run_checks(fit: Fit) -> dict[str, Check]:
    if fit.is_perfect or fit.df < FEWEST_DF:
        return {}
    names = (*fit.family.checks, *dependence_of(fit.design.rows).checks)
    checks = {name: result for name in names if (result := CHECKS[name](fit))}
    if parts := [check.statistic for name, check in checks.items() if name.startswith("gvlma")]:
        checks["gvlma_global"] = chi_square(sum(parts), len(parts))
    return checks
