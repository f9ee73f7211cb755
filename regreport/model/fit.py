"""A fitted model, held as coordinates on an orthonormal basis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Array, unit_columns
from ..core.options import WeightKind
from ..design.design import Design
from ..design.family import Family
from ..resampling.groups import MANY_LEVELS, leverage_of
from ..results.estimands import Coefficient
from .baselines import Baselines
from .dependence.base import Geometry
from .dependence.choice import dependence_of
from .factorise import Basis

PERFECT = 1e-10  # of the response's spread: anything smaller is rounding


@dataclass(frozen=True)
class Fit:
    design: Design
    basis: Basis
    coordinates: Array
    estimates: Array
    predictor: Array  # the linear predictor, with the offset
    residuals: Array  # times √w; Pearson's where the mean sets the variance
    root_weights: Array  # of the working weights
    set_aside: Array | None = None  # the rows to which a robust fit gives no weight
    scale: float = np.nan  # by which it judges them
    completed: tuple["Fit", ...] = ()  # under imputation, the fits whose estimates this one pools

    @property
    def q(self) -> Array:
        return self.basis.q

    @property
    def family(self) -> Family:
        return self.design.family

    @property
    def rows(self) -> int:
        return len(self.residuals)

    @property
    def rank(self) -> int:
        """How many coefficients were estimated."""
        return len(self.estimates)

    @property
    def parameters(self) -> int:
        """How many the model has, with those of the absorbed factors."""
        return self.basis.parameters

    @property
    def df(self) -> int:
        aside = 0 if self.set_aside is None else len(self.set_aside)
        return self.cases - aside - self.parameters

    @property
    def cases(self) -> int:
        return self.design.rows.cases

    @property
    def counts(self) -> Array | float:
        """The cases in each row."""
        return 1.0 if self.design.rows.counts is None else self.design.rows.counts

    @cached_property
    def own_residuals(self) -> Array:
        """The residual of one case, without the weight of all those that it stands for."""
        if self.set_aside is not None:
            return (self.design.y - self.predictor) * np.sqrt(self.design.weights)
        return self.residuals / np.sqrt(self.design.rows.stands_for)

    @cached_property
    def sigma(self) -> float:
        """Counts may scatter more than their means imply. A single yes or no cannot."""
        is_implied = (
            self.family.takes_trials and self.design.rows.weight_kind is not WeightKind.TRIALS
        )
        is_implied |= self.design.rows.is_tallied
        return 1.0 if is_implied else float(np.linalg.norm(self.residuals) / self.df**0.5)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(self.design.coefficients[index] for index in self.basis.kept)

    @cached_property
    def term_of(self) -> Array:
        return np.array([coefficient.term for coefficient in self.coefficients])

    @cached_property
    def term_strengths(self) -> Array:
        """Each term's classical F, up to a constant: the order in which to spend a costly check."""
        strengths = np.zeros(len(self.design.formula.terms))
        for term in np.unique(self.term_of[self.term_of >= 0]):
            lost = np.linalg.qr(unit_columns(self.basis.back[self.term_of == term].T))[0]
            strengths[term] = np.mean((self.coordinates @ lost) ** 2)
        return strengths

    @cached_property
    def leverage(self) -> Array:
        """The leverage of one case of each row."""
        # A tally's events are its cases, and none of them is ever alone.
        cases = np.maximum(self.fitted, 2) if self.design.rows.is_tallied else self.counts
        return leverage_of(self.q, self.basis.absorbed) / cases

    @cached_property
    def informative(self) -> Array:
        """The rows that are not fitted exactly, whose residuals say something of the errors."""
        return self.leverage < 1 - 1e-8

    @cached_property
    def fitted(self) -> Array:
        return self.family.mean(self.predictor)

    @cached_property
    def spans_constant(self) -> bool:
        constant = self.root_weights / np.linalg.norm(self.root_weights)
        return self.design.formula.has_constant or bool(
            np.linalg.norm(self.q.T @ constant) > 1 - 1e-12
        )

    @cached_property
    def is_perfect(self) -> bool:
        if self.design.rows.is_tallied:
            return False
        y = self.design.y
        noise = PERFECT * np.linalg.norm((y - y.mean()) * self.root_weights)
        noise += 1e-15 * np.linalg.norm(y * self.root_weights)
        misfit = np.linalg.norm((y - self.fitted) * self.root_weights)
        misfit = np.linalg.norm(self.residuals) if self.family.has_identity_link else misfit / 100
        return bool(misfit <= noise) and (
            self.family.has_dispersion or not self.family.takes_trials
        )

    @cached_property
    def absorbed_part(self) -> Array | float:
        """The absorbed factors' part of the linear predictor."""
        if not self.design.absorbed:
            return 0.0
        return (
            self.predictor - self.design.offset - self.design.x[:, self.basis.kept] @ self.estimates
        )

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines(self.design, self.basis, self.geometry, self.residuals, self.sigma)

    @cached_property
    def geometry(self) -> Geometry:
        """The geometry whose contrasts are the coefficients."""
        # A dozen coefficients show well enough how persistent the scores are.
        scores = (self.q @ direction * self.residuals for direction in self.basis.back[:12])
        return Geometry(
            q=self.q,
            directions=self.basis.back,
            root_weights=self.root_weights,
            leverage=self.leverage,
            df=self.df,
            dependence=dependence_of(self.design.rows).tuned_to(scores),
            family=self.family,
            large_factor=_large_factor(self.design),
            counts=self.counts,
            absorbed=self.basis.absorbed,
        )

    def directions(self, contrasts: Array) -> tuple[Array, Array]:
        """Rows over all the design's columns as directions on q, and which can be estimated."""
        if contrasts.shape[1] > self.design.x.shape[1]:
            contrasts = np.array(list(map(self.baselines.removed_from, contrasts)))
        kept, dropped = contrasts[:, self.basis.kept], contrasts[:, self.basis.dropped]
        dependence = self.basis.dependence
        sizes = self.basis.sizes
        # An absorbed column depends on no other, and still leaves rounding noise of its own size.
        lengths = np.sqrt(self.root_weights**2 @ self.design.x[:, self.basis.dropped] ** 2)
        reach = np.abs(kept / sizes).sum(axis=1, keepdims=True)
        reach = reach * (sizes @ np.abs(dependence) + 1e-4 * lengths)
        estimable = np.abs(kept @ dependence - dropped) <= 1e-6 * (reach + np.abs(dropped))
        used = np.flatnonzero(kept.any(axis=0))
        return kept[:, used] @ self.basis.back[used], estimable.all(axis=1) & np.isfinite(
            contrasts
        ).all(axis=1)

    def direction(self, contrast: Array) -> Array | None:
        """The contrast's direction on q, or None if it is empty or cannot be estimated.

        It is lengthened to hold the error of any baselines, which so reaches every method.
        """
        if not (np.isfinite(contrast).all() and contrast.any()):
            return None
        directions, estimable = self.directions(contrast[None])
        if not (estimable[0] and directions.any()):
            return None
        of_slopes, whole = self.baselines.variances(contrast, directions[0])
        return directions[0] * (np.sqrt(whole / of_slopes) if of_slopes > 0 else 1)

    def lost_without(self, terms: Sequence[int]) -> Array:
        """Orthonormal rows for what the model would lose with these terms.

        A column dropped as aliased may stand in for one that leaves.
        """
        leaving = np.isin(self.term_of, terms)
        sizes = self.basis.sizes
        contrasts = self.basis.back[leaving] * sizes[leaving, None]
        staying = [self.design.coefficients[i].term not in terms for i in self.basis.dropped]
        if any(staying) and leaving.any():
            stand_ins = unit_columns(self.basis.dependence[:, staying] * sizes[:, None])[leaving]
            left, shares, _ = np.linalg.svd(stand_ins)
            contrasts = left[:, np.count_nonzero(shares > 1e-6) :].T @ contrasts
        return np.linalg.qr(unit_columns(contrasts.T))[0].T


def _large_factor(design: Design) -> Array | None:
    main_effects = [parts[0] for parts in design.encoder.terms if len(parts) == 1]
    factors = [part for part in main_effects if part.categorical and len(part.levels) > MANY_LEVELS]
    if not factors:
        return None
    largest = max(factors, key=lambda part: len(part.levels))
    return design.evaluator()(largest.variable).as_factor().with_levels(largest.levels).codes
