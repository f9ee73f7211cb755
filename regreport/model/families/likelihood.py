"""What the families that are fitted by maximum likelihood have in common."""

from abc import abstractmethod
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from ...core.arrays import Array
from ...core.errors import InputError, literal
from ...core.options import WeightKind
from ...core.shells import where_option
from ...design.design import Design
from ...formula.nodes import Node
from ...results.model import Summary
from ..factorise import Basis, factorise
from ..fit import Fit
from .base import Estimator
from .newton import MOST_STEPS, Newton, Refitting

SMALLEST_VARIANCE = 1e-30  # keeps the Pearson residual of a certain outcome finite


class LikelihoodFamily(Estimator):
    has_identity_link, has_dispersion = False, False
    methods = ("profile", "parametric")
    checks: ClassVar[tuple[str, ...]] = ("link",)
    r_intervals = "confint.default"
    distribution: ClassVar[type]  # one of statsmodels.genmod.families

    @abstractmethod
    def log_likelihood(self, y: Array, predictor: Array, weights: Array) -> Array:
        """Summed along the last axis, and less that of a perfect fit: minus half the deviance."""

    @abstractmethod
    def of_perfect_fit(self, design: Design) -> float:
        """Its log likelihood."""

    @abstractmethod
    def draw(self, predictor: Array, weights: Array, rng: Generator, size: int) -> Array:
        """Resamples × rows of independent responses, with the spread that the model assumes."""

    @abstractmethod
    def overshoot(self, predictor: Array, move: Array) -> Array: ...

    @abstractmethod
    def refuse_infinite_estimates(self, design: Design, z: Array) -> None:
        """Names the cause, where the fit does not converge because no maximum exists."""

    def level(self, design: Design) -> float:
        """A constant predictor to start from, beside the offset."""
        return 0.0

    def pull(self, y: Array, predictor: Array) -> tuple[Array, Array]:
        mean = self.mean(predictor)
        return y - mean, self.variance(mean)

    def linearised(
        self, z: Array, y: Array, predictor: Array, weights: Array
    ) -> tuple[Array, Array, Array]:
        working, residuals = self.working(y, predictor, weights)
        q, r = np.linalg.qr(z * np.sqrt(working)[:, None])
        return q, np.linalg.inv(r), residuals

    def refitting(self, fit: Fit) -> Refitting:
        design = fit.design
        z = design.x[:, fit.basis.kept] @ fit.basis.back
        z = fit.q / fit.root_weights[:, None] if design.absorbed else z
        return Refitting(self, z, design.y, design.weights, fit.predictor)

    def misfit(self, fit: Fit, sigma: float) -> float:
        design = fit.design
        return float(-2 * self.log_likelihood(design.y, fit.predictor, design.weights) / sigma**2)

    def exact_variance(self, predictor: Array) -> Array:
        """For a family whose mean loses digits near a bound."""
        return self.variance(self.mean(predictor))

    def working(self, y: Array, predictor: Array, prior: Array) -> tuple[Array, Array]:
        """The weights and the Pearson residuals of the least squares problem at the maximum."""
        variance = np.maximum(self.exact_variance(predictor), SMALLEST_VARIANCE)
        return prior * variance, (y - self.mean(predictor)) * np.sqrt(prior / variance)

    def fit(self, design: Design, basis: Basis, is_refit: bool) -> Fit:
        scaled = design.weights / design.weights.mean()
        z, offset = basis.q / np.sqrt(scaled)[:, None], design.offset + np.zeros(len(scaled))
        start = offset + self.level(design) * (z @ (scaled @ z))
        # The fit does not depend on the scale of the weights, but its tolerances would.
        scaled = scaled / np.mean(self.exact_variance(start)).clip(1e-300) ** self.is_multiplicative
        predictor = None
        if basis.absorbed:
            predictor = self._by_absorbing(
                design, z[:, basis.hidden :], offset + self.level(design)
            )
        elif not is_refit:
            predictor = self._by_statsmodels(design.y, z, scaled, start)
        if predictor is None:
            predictor = self._by_short_steps(design, z, scaled, start)
        weights, residuals = self.working(design.y, predictor, design.weights)
        basis, root = factorise(design, weights), np.sqrt(weights)
        coordinates = basis.q.T @ (root * (predictor - offset))
        coordinates[: basis.hidden] = 0
        return Fit(design, basis, coordinates, basis.back @ coordinates, predictor, residuals, root)

    def results(self, fit: Fit, x: Any, y: Any) -> Any:
        from statsmodels.genmod.generalized_linear_model import GLM

        design = fit.design
        offset, weights = design.offset + 0 * y, design.weights
        if design.rows.weight_kind is WeightKind.TRIALS:
            counts = np.column_stack([y * weights, (1 - y) * weights]).round()
            return GLM(pd.DataFrame(counts, y.index), x, self.distribution(), offset).fit(
                fit.estimates
            )
        given = {"freq_weights" if design.rows.is_split else "var_weights": weights}
        return GLM(y, x, self.distribution(), offset, **given).fit(fit.estimates)

    def _by_statsmodels(self, y: Array, z: Array, weights: Array, offset: Array) -> Array | None:
        """None where its full steps miss the maximum, or where there is none."""
        from statsmodels.genmod.generalized_linear_model import GLM  # slow, for a linear run

        z = z * np.sqrt(len(z))  # its tolerance is absolute, so the columns get a size of 1
        settings = {"offset": offset, "var_weights": weights, "hasconst": False}
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError, OverflowError):
            model = GLM(y, z, self.distribution(), **settings)
            quietly = {
                "warn_convergence": False,
                "skip_hessian": True,
                "callback": _stop_running_off,
            }
            result = model.fit(np.zeros(z.shape[1]), MOST_STEPS, "newton", **quietly)
            predictor = offset + z @ result.params
            slope = (weights * (y - self.mean(predictor))) @ z / len(z)
            if result.mle_retvals["converged"] and np.abs(slope).max() < 1e-10:
                return predictor
        return None

    def _by_absorbing(self, design: Design, z: Array, predictor: Array) -> Array:
        """Reweighted least squares, in which each step absorbs the factors afresh."""
        assert design.absorbed
        for _ in range(2 * MOST_STEPS):
            weights, residuals = self.working(design.y, predictor, design.weights)
            root = np.sqrt(weights)
            factors = design.absorbed.weighted(root)
            left = factors.removed_from(residuals)
            q = np.linalg.qr(factors.removed_from(z * root[:, None]))[0]
            move = (residuals - left + q @ (left @ q)) / root
            predictor = predictor + move / max(self.overshoot(predictor, move).max(), 1)
            if np.abs(move).max() < 1e-6:  # which leaves an error of about its square
                return predictor
        raise InputError(
            f"The fit does not converge: some predictor sets apart rows in which "
            f"{design.formula.response} is always 0. Merge small levels, or remove the term."
        )

    def _by_short_steps(self, design: Design, z: Array, weights: Array, offset: Array) -> Array:
        result = Newton(self, z).fit(design.y, weights, offset, 1e-8)
        if not result.converged[0]:
            self.refuse_infinite_estimates(design, z)
            result = Newton(self, z).fit(design.y, weights, result.predictor, 1e-6)
        if not result.converged[0]:
            raise InputError(
                f"The {self.name} fit does not converge. Check for far-out predictor values."
            )
        return result.predictor[0]

    def summarise(self, fit: Fit) -> Summary:
        y, weights, empty = fit.design.y, fit.design.weights, fit.design.offset + np.zeros(fit.rows)
        if fit.design.formula.has_constant:
            empty = empty + self.level(fit.design)
            empty = Newton(self, np.ones((fit.rows, 1))).fit(y, weights, empty, 1e-8).predictor[0]
        deviance, null = (
            float(-2 * self.log_likelihood(y, predictor, weights))
            for predictor in (fit.predictor, empty)
        )
        misfit = deviance - 2 * self.of_perfect_fit(fit.design)
        aic, bic = misfit + 2 * fit.parameters, misfit + np.log(fit.cases) * fit.parameters
        return Summary(1 - deviance / null, aic, bic, deviance=deviance, null_deviance=null)


def by_ranks(draws: Array, noise: Array) -> Array:
    """Each row's own draws, dealt out to the runs so that they are as dependent as the noise."""
    return np.take_along_axis(np.sort(draws, axis=0), noise.argsort(axis=0).argsort(axis=0), axis=0)


def levels_without(design: Design, counts: Array) -> tuple[Node, list[str]] | None:
    """The first factor with levels over which the counts add up to zero."""
    evaluate = design.evaluator()
    for node in (term[0] for term in design.formula.terms if len(term) == 1):
        column = evaluate(node)
        if column.is_categorical or np.isin(column.values, (0, 1)).all():
            column = column.as_factor()
            rows, totals = (np.bincount(column.codes, x) for x in (None, counts))
            if len(empty := np.flatnonzero((totals == 0) & (rows > 0))):
                return node, [column.levels[code] for code in empty]
    return None


def way_out(node: Node, level: str) -> str:
    return (
        f"Merge small levels, or leave them out with {where_option(f'{node} != {literal(level)}')}."
    )


def _stop_running_off(coordinates: Array) -> None:
    """Before statsmodels warns: a typical predictor of 20 puts the mean at its bound."""
    if not np.linalg.norm(coordinates) < 20:
        raise OverflowError
