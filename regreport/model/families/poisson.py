"""A count, a rate or another amount that is never negative, whose logarithm's mean is linear."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.random import Generator
from scipy.special import chdtrc, gammaincinv, gammaln, xlogy
from statsmodels.genmod import families

from ...core.arrays import Array
from ...core.column import Column
from ...core.errors import InputError, listed
from ...core.findings import Finding
from ...design.design import Design
from ...design.sample import Sample
from ...design.weights import FEWEST_GROUPS
from ...formula.nodes import Node
from ..dependence.base import Dependence
from ..factorise import Basis
from ..fit import Fit
from .likelihood import LikelihoodFamily, by_ranks, levels_without, way_out
from .linear import FAMILY as LINEAR

LONGEST_RISE = 2.0  # in logs: from below, a full Newton step can overshoot without bound
WIDEST_OFFSET = 50
ANY_SIGN_OF_SPREAD = 0.2  # a p-value; a stricter test would let too much extra spread through
POWERS = np.linspace(1, 2, 5)


@dataclass(frozen=True)
class CountSpread:
    """The variance that the data show: a multiple of a power of the mean."""

    factor: float
    power: float
    is_whole: bool

    @classmethod
    def of(cls, fit: Fit) -> "CountSpread":
        if fit.design.rows.is_tallied:
            return cls(1.0, 1.0, True)
        mean, shares = fit.fitted.clip(1e-300), fit.design.rows.stands_for * np.ones(fit.rows)
        squares = fit.own_residuals**2 * fit.cases / fit.df
        factors = [np.average(squares / mean ** (power - 1), weights=shares) for power in POWERS]
        best = np.argmin(np.log(factors) + POWERS * np.average(np.log(mean), weights=shares))
        return cls(float(factors[best]), POWERS[best], not (fit.design.y % 1).any())

    def variance(self, mean: Array, weights: Array | float) -> Array:
        return self.factor * mean**self.power / weights

    def draw(self, mean: Array, variance: Array, rng: Generator, runs: int) -> Array:
        """Runs × rows. The shape is that of `quantile`, except that narrow counts are gamma."""
        is_count = self.is_whole & (variance > 0.75 * mean)
        extra = np.where(is_count, variance - mean, variance).clip(1e-9 * mean + 1e-300)
        values = rng.gamma(mean**2 / extra, extra / mean.clip(1e-300), (runs, len(mean)))
        return np.where(is_count, rng.poisson(values.clip(0, 1e15)), values)

    def quantile(self, share: float, mean: Array, variance: Array) -> Array:
        """Gamma for amounts. Counts are negative binomial, or binomial if narrower than Poisson."""
        from scipy.stats import binom, nbinom

        if not self.is_whole:
            return gammaincinv(mean**2 / variance, share) * variance / mean
        gap = np.abs(variance - mean).clip(1e-9 * mean)
        trials = np.ceil(np.maximum(mean**2 / gap, mean))
        wide = nbinom.ppf(share, mean**2 / gap, mean / (mean + gap))
        return np.where(variance > mean, wide, binom.ppf(share, trials, mean / trials))


class Poisson(LikelihoodFamily):
    name, distribution, response_range = "poisson", families.Poisson, (0, np.inf)
    estimate, ratio, is_multiplicative = "log_rate", "rate_ratio", True
    panels = ("residuals", "scale", "counts")
    r_call = ("glm", "family = poisson")

    def response(self, node: Node, value: Column, rows: Sample) -> tuple[Array, str, list[Finding]]:
        y, event, findings = LINEAR.response(node, value, rows)
        if (is_negative := y < 0).any():
            row, more = is_negative.argmax(), len(np.unique(rows.numbers[is_negative])) - 1
            raise InputError(
                f"--family poisson needs a response that is never negative, and {node} is "
                f"{y[row]:g} in row {rows.numbers[row]}{f' (and {more:,} more)' * bool(more)}."
            )
        return y, event, findings

    def is_short_table(self, design: Design, parameters: int) -> bool:
        """Whole counts, one to each cell of a few groupings, and too few to show their scatter."""
        rows, evaluate = design.rows, design.evaluator()
        is_plain = rows.is_independent and rows.weights is None
        if not is_plain or len(rows) - parameters >= FEWEST_GROUPS or (design.y % 1).any():
            return False
        nodes = (*design.formula.variables, *chain(*design.formula.absorbed))
        columns = [design.columns[name] for node in nodes for name in node.names]
        cells = np.unique([column.values for column in columns], axis=-1)
        groupings = (
            column.is_categorical
            or len(np.unique(column.values, axis=-1).T) <= max(len(rows) / 2, 2)
            for column in map(evaluate, nodes)
        )
        return bool(columns) and cells.shape[-1] == len(rows) and all(groupings)

    def fit(self, design: Design, basis: Basis, is_refit: bool) -> Fit:
        """A short table's events are taken as independent, unless its rows hint otherwise."""
        fit = super().fit(design, basis, is_refit)
        if is_refit:
            return fit
        is_tallied = self.is_short_table(design, fit.parameters) and (
            fit.df == 0 or chdtrc(fit.df, fit.residuals @ fit.residuals) > ANY_SIGN_OF_SPREAD
        )
        if is_tallied == design.rows.is_tallied:
            return fit
        return replace(
            fit, design=replace(design, rows=replace(design.rows, is_tallied=is_tallied))
        )

    def mean(self, predictor: Array) -> Array:
        return np.exp(np.minimum(predictor, 300))

    def variance(self, mean: Array) -> Array:
        return mean

    def level(self, design: Design) -> float:
        if not design.y.any():
            raise InputError(f"{design.formula.response} is 0 in every row.")
        if np.ptp(design.offset) > WIDEST_OFFSET:
            raise InputError(
                "The offset spans more than any logarithm does. For an exposure, write "
                f"offset(log({design.formula.offsets[0]}))."
            )
        exposure = np.exp(design.offset - design.offset.max()) * np.ones(len(design.y))
        return float(
            np.log(design.shares @ design.y / (design.shares @ exposure)) - design.offset.max()
        )

    def overshoot(self, predictor: Array, move: Array) -> Array:
        return move / LONGEST_RISE

    def log_likelihood(self, y: Array, predictor: Array, weights: Array) -> Array:
        return (weights * (y * predictor - xlogy(y, y) + y - self.mean(predictor))).sum(axis=-1)

    def of_perfect_fit(self, design: Design) -> float:
        y = design.y
        return (
            np.nan if (y % 1).any() else float(design.weights @ (xlogy(y, y) - y - gammaln(y + 1)))
        )

    def draw(self, predictor: Array, weights: Array, rng: Generator, size: int) -> Array:
        return (
            rng.poisson((weights * self.mean(predictor)).clip(0, 1e15), (size, len(predictor)))
            / weights
        )

    def like_data(self, fit: Fit, dependence: Dependence, rng: Generator, runs: int) -> Array:
        spread, precision = CountSpread.of(fit), fit.design.weights / fit.design.rows.stands_for
        draws = spread.draw(fit.fitted, spread.variance(fit.fitted, precision), rng, runs)
        if dependence.is_independent:
            return draws
        return by_ranks(draws, dependence.latent_noise(fit.residuals, rng, runs).T)

    def refuse_infinite_estimates(self, design: Design, z: Array) -> None:
        response = design.formula.response
        if found := levels_without(design, design.y):
            node, levels = found
            raise InputError(
                f"Where {node} is {listed(levels, 6)}, {response} is always 0, so its rate ratio "
                f"would be zero or infinite. {way_out(node, levels[0])}"
            )
        free = np.linalg.svd(np.linalg.qr(z[design.y > 0], "r"))
        if np.sum(1e-9 * free.S[0] < free.S) < z.shape[1]:
            if design.absorbed:  # the direction may lie among the factors alone
                raise InputError(
                    f"{response} is 0 in all the rows that the absorbed factors and the terms "
                    "together set apart, so some rate would be zero. Merge small levels."
                )
            moves = np.linalg.lstsq(design.x, z @ free.Vh[-1])[0] * np.ptp(design.x, axis=0)
            raise InputError(
                f"{response} is 0 in all the rows that set "
                f"{design.coefficients[int(np.abs(moves).argmax())].name} apart, so its rate ratio "
                "would be zero or infinite. Merge small levels, or remove the term."
            )


FAMILY = Poisson()
