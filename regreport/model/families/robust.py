"""A numeric response, fitted to the bulk of its rows by an MM estimate."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from ...core.arrays import Array
from ...core.errors import InputError, quoted
from ...core.options import WeightKind
from ...design.design import Design
from ...results.model import Summary
from ..dependence.base import Dependence
from ..factorise import Basis, factorise
from ..fit import Fit
from . import bisquare
from .linear import Linear
from .newton import Newton, Refitting

STARTS, STARTS_OF_A_REFIT = 300, 60
MOST_COEFFICIENTS = 100  # each start solves a system of that size


class Robust(Linear):
    name, is_least_squares = "robust", False
    methods = ()
    checks, panels = ("reset",), ("residuals", "qq", "scale")
    r_call, r_intervals = ("robustbase::lmrob",), "confint"

    def fit(self, design: Design, basis: Basis, is_refit: bool) -> Fit:
        _refuse_unsuited(design, basis)
        root, q = np.sqrt(design.weights), basis.q
        level = float(np.median(design.y - design.offset)) if design.formula.intercept else 0.0
        target = (design.y - design.offset - level) * root
        starts = (STARTS_OF_A_REFIT if is_refit else STARTS) // (1 + q.shape[1] // 20)
        near = (
            None
            if design.nearby is None
            else q.T @ ((design.nearby - design.offset - level) * root)
        )
        start, scale = bisquare.s_estimate(q, target, starts, near)
        if not scale > 1e-5 * np.quantile(np.abs(target), 0.75) > 0:
            raise InputError(
                f"The model fits about half of the values of {design.formula.response} exactly, so "
                "a robust fit would set aside all the others. Use another --family."
            )
        solve = _by_reweighting if is_refit else _by_statsmodels
        scaled = target / scale - q @ solve(q, target / scale, start / scale)
        presence = bisquare.presence(scaled)
        kept = factorise(design, design.weights * presence)
        _refuse_if_lost(design, kept, presence < 1)
        # On this basis the usual sandwich has the bread of ψ′.
        bread = bisquare.curvature(kept.q, scaled)
        predictor, root = design.y - scale * scaled / root, root * np.sqrt(presence)
        plain = kept.q.T @ (root * (predictor - design.offset))
        return Fit(
            design,
            replace(kept, back=kept.back @ np.linalg.inv(bread), r=bread @ kept.r),
            bread @ plain,
            kept.back @ plain,
            predictor,
            scale * scaled * bisquare.weight(scaled),
            root,
            np.flatnonzero(presence < 1),
            scale,
        )

    def results(self, fit: Fit, x: Any, y: Any) -> Any:
        root = np.sqrt(fit.design.weights)
        return _m_step(
            x.mul(root, axis=0), (y - fit.design.offset) * root, fit.estimates, fit.scale
        )

    def refitting(self, fit: Fit) -> Refitting:
        design, unit = fit.design, np.sqrt(fit.design.weights) / fit.scale
        z = design.x[:, fit.basis.kept] @ fit.basis.back * unit[:, None]
        weights, start = np.full(fit.rows, fit.scale**2), np.zeros(fit.rows)
        return Refitting(bisquare.Bisquare(), z, (design.y - fit.predictor) * unit, weights, start)

    def like_data(self, fit: Fit, dependence: Dependence, rng: Generator, runs: int) -> Array:
        """Each row keeps the size of its residual, under a random sign."""
        sizes = fit.own_residuals / fit.scale / np.sqrt(1 - fit.leverage.clip(0, 0.99))
        return np.sign(dependence.random_signs(rng, runs)).T * sizes

    def summarise(self, fit: Fit) -> Summary:
        """R² among the rows as they were weighted."""
        design, weights = fit.design, bisquare.weight(fit.own_residuals / fit.scale)
        y = design.y - design.offset
        centre = design.formula.intercept * np.average(y, weights=weights * design.weights)
        left, total = weights @ fit.own_residuals**2, weights * design.weights @ (y - centre) ** 2
        return Summary(float(1 - left / total), np.nan, np.nan, fit.scale)

    def misfit(self, fit: Fit, sigma: float) -> float:
        return 2 * fit.rows * float(np.log(fit.scale))


def _by_statsmodels(q: Array, y: Array, start: Array) -> Array:
    return _m_step(q, y, start, 1.0).params


def _m_step(x: Any, y: Any, start: Array, scale: float) -> Any:
    from statsmodels.robust.norms import TukeyBiweight  # slow, for a linear run
    from statsmodels.robust.robust_linear_model import RLM

    model = RLM(y, x, TukeyBiweight(bisquare.EFFICIENT))
    fixed = {"scale_est": lambda *_: scale, "update_scale": False}
    return model.fit(200, 1e-9, conv="coefs", start_params=start, **fixed)


def _by_reweighting(q: Array, y: Array, start: Array) -> Array:
    return start + Newton(bisquare.Bisquare(), q).fit(y, np.ones(len(y)), q @ start, 1e-6).shifts[0]


def _refuse_unsuited(design: Design, basis: Basis) -> None:
    rows, rank = basis.q.shape
    if design.rows.weight_kind is WeightKind.SAMPLING or design.rows.counts is not None:
        raise InputError(
            "--family robust judges each row alike, so it takes no sampling weights, and "
            "frequencies only up to 5,000 cases."
        )
    if rank > MOST_COEFFICIENTS or rows < 3 * rank:
        raise InputError(
            f"--family robust needs three rows for each coefficient to tell the bulk from the "
            f"rest, and at most {MOST_COEFFICIENTS} coefficients. This model has {rank:,} on "
            f"{rows:,} rows."
        )


def _refuse_if_lost(design: Design, basis: Basis, is_aside: Array) -> None:
    """With half of a level gone, the few rows that agree by chance would look certain."""
    evaluate = design.evaluator()
    for node in design.formula.variables:
        column = evaluate(node)
        if column.is_categorical or np.isin(column.values, (0, 1)).all():
            column = column.as_factor()
            is_lost = (
                np.bincount(column.codes, is_aside) > np.bincount(column.codes, ~is_aside) - 0.5
            )
            if (is_lost := is_lost & (np.bincount(column.codes) > 0)).any():
                raise InputError(
                    f"Where {node} is {quoted(column.levels[is_lost.argmax()])}, the rows scatter "
                    "so much more than the others that a robust fit would set half of them aside. "
                    "Take the logarithm of the response, or merge small levels."
                )
    if (squares := np.sum(basis.q[is_aside] ** 2, axis=0)).max() > 0.5:
        name = design.coefficients[basis.kept[squares.argmax()]].name
        raise InputError(
            f"The rows behind {name} lie so far apart that a robust fit would set them all aside. "
            "Check them, or merge small levels."
        )


FAMILY = Robust()
