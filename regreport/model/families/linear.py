"""A numeric response, fitted by least squares."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from statsmodels.regression.linear_model import OLS, WLS

from ...core.arrays import Array
from ...core.column import Column
from ...core.errors import InputError, listed, literal
from ...core.findings import Finding, ResponseCoded, TwoValuedResponse
from ...design.design import Design
from ...design.sample import Sample
from ...formula.nodes import Node
from ...formula.operators import numeric
from ...results.model import Summary
from ..factorise import Basis
from ..fit import Fit
from .base import Estimator

MOST_REPEATED_CELLS = 20_000_000  # of a table of frequencies, written out case by case


class Linear(Estimator):
    name, has_identity_link, has_dispersion = "linear", True, True
    is_least_squares = True
    methods: ClassVar[tuple[str, ...]] = ("pairs_studentized", "residual", "wild", "parametric")
    checks: ClassVar[tuple[str, ...]] = (
        "shapiro_wilk", "breusch_pagan", "ncv", "reset", "gvlma_skewness", "gvlma_kurtosis",
        "gvlma_link", "gvlma_heteroscedasticity",
    )  # fmt: skip
    panels: ClassVar[tuple[str, ...]] = ("residuals", "qq", "scale")
    r_call: ClassVar[tuple[str, ...]] = ("lm",)
    r_intervals = "confint"

    def response(self, node: Node, value: Column, rows: Sample) -> tuple[Array, str, list[Finding]]:
        if value.kind == "factor" and (not value.numbers or node.kind != "name"):
            levels = value.present_levels()
            advice = "Give --family logistic." if len(levels) == 2 else _for_ratings(node, levels)
            raise InputError(
                f"The response {node} holds categories ({listed(levels, 4)}). {advice}"
            )
        findings: list[Finding] = []
        if value.kind in ("logical", "factor"):
            findings.append(ResponseCoded(column=str(node), kind=value.kind))
        return numeric(value, node), "", findings

    def mean(self, predictor: Array) -> Array:
        return predictor

    def variance(self, mean: Array) -> Array:
        return np.ones_like(mean)

    def fit(self, design: Design, basis: Basis, is_refit: bool) -> Fit:
        weights, root = design.rows.weights, np.sqrt(design.weights)
        target = design.y - design.offset
        # Taking out a large level first keeps the digits of the residuals.
        level = float(np.median(target)) if design.formula.has_constant else 0.0
        weighted = basis.beyond_groups((target - level) * root)
        coordinates = basis.q.T @ weighted
        if not is_refit:
            coordinates[basis.hidden :] = _by_statsmodels(
                weighted, basis.q[:, basis.hidden :], weights
            )
        residuals = weighted - basis.q @ coordinates
        coordinates[: basis.hidden], level = 0, level * design.formula.intercept
        estimates = basis.back @ coordinates
        estimates[0] += level
        coordinates, predictor = coordinates + level * basis.r[:, 0], design.y - residuals / root
        return Fit(design, basis, coordinates, estimates, predictor, residuals, root)

    def summarise(self, fit: Fit) -> Summary:
        if fit.is_perfect:
            return Summary(1.0, np.nan, np.nan, 0.0, 1.0)
        rows, rank, has_intercept = fit.cases, fit.parameters, fit.design.formula.intercept
        unexplained = float(fit.residuals @ fit.residuals)
        explained = float(np.sum(fit.coordinates[int(has_intercept) :] ** 2))
        within = np.nan
        if fit.design.absorbed:
            within, has_intercept = explained / (explained + unexplained), True
            target = fit.design.y - fit.design.offset
            explained = (
                float(fit.design.weights @ (target - fit.design.shares @ target) ** 2) - unexplained
            )
        r_squared, slopes = explained / (explained + unexplained), rank - has_intercept
        deviance = rows * (np.log(2 * np.pi * unexplained / rows) + 1)
        deviance -= 0 if fit.design.rows.is_split else np.log(fit.design.weights).sum()
        return Summary(
            r_squared,
            deviance + 2 * (rank + 1),
            deviance + np.log(rows) * (rank + 1),
            fit.sigma,
            1 - (1 - r_squared) * (rows - has_intercept) / fit.df,
            explained / slopes / fit.sigma**2 if slopes else np.nan,
            within_r_squared=within,
        )

    def results(self, fit: Fit, x: Any, y: Any) -> Any:
        rows, y = fit.design.rows, y - fit.design.offset
        # Left to itself, statsmodels finds a constant among dummies, and centres R² as R does not.
        settings = {"hasconst": fit.design.formula.intercept}
        if rows.counts is None:
            return (
                WLS(y, x, rows.weights, **settings).fit()
                if rows.weights is not None
                else OLS(y, x, **settings).fit()
            )
        _, first, of_row = np.unique(rows.kept, return_index=True, return_inverse=True)
        counts = np.bincount(of_row, rows.counts).round().astype(int)
        if rows.cases * fit.rank > MOST_REPEATED_CELLS:  # only a GLM takes frequencies as they are
            from statsmodels.genmod.generalized_linear_model import GLM

            return GLM(y.iloc[first], x.iloc[first], freq_weights=counts, **settings).fit()
        cases = np.repeat(first, counts)
        return OLS(y.iloc[cases], x.iloc[cases], **settings).fit()

    def findings(self, fit: Fit) -> list[Finding]:
        y, response = fit.design.y, fit.design.formula.response
        is_two_valued = not fit.is_perfect and np.isin(y, [y.min(), y.max()]).all()
        return [TwoValuedResponse(column=str(response))] if is_two_valued else []


def _for_ratings(node: Node, levels: Sequence[str]) -> str:
    """The order is left to the user: the alphabet's would give a wrong score."""
    return (
        "Ordinal and multinomial models are not fitted. To score ratings 1, 2, 3 and so on, write "
        f"as.numeric(factor({node}, levels = c('LOWEST', 'NEXT', 'HIGHEST'))) with every level in "
        f"its order. For the chance of one level, write I({node} == {literal(levels[0])}) and give "
        "--family logistic."
    )


def _by_statsmodels(weighted: Array, q: Array, weights: Array | None) -> Array:
    if weights is None:
        return OLS(weighted, q, hasconst=False).fit().params
    root = np.sqrt(weights)
    return WLS(weighted / root, q / root[:, None], weights, hasconst=False).fit().params


FAMILY = Linear()
