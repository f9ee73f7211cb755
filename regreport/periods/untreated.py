"""Fits the untreated rows, and sets the treated ones against what that predicts.

This is the estimator of Borusyak, Jaravel and Spiess. Its errors come from leaving out one cluster
at a time and averaging afresh.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..core.arrays import Array, is_constant_within, ratio
from ..core.errors import InputError
from ..core.threads import slices
from ..design.design import Design
from .rollout import Rollout

MOST_COLUMNS = 400  # for the periods, the controls and any further absorbed factor
CHUNK_CELLS = 4_000_000
MOST_STEPS = 50


@dataclass(frozen=True)
class Replicated:
    """Some estimates, and what they are without each cluster."""

    estimates: Array
    replicates: Array  # clusters × estimates; NaN where nothing is left
    df: Array

    @property
    def covariance(self) -> Array:
        moves = np.nan_to_num(self.replicates - self.estimates)
        return moves.T @ moves * (1 - 1 / len(moves))


def _dummies(codes: Array) -> Array:
    return np.arange(codes.max() + 1) == codes[:, None]


def _membership(codes: Array, weights: Array) -> sparse.csr_array:
    return sparse.csr_array((weights, (codes, np.arange(len(codes)))))


def _controls(design: Design, rollout: Rollout) -> Array:
    """The design without the treatment, and with dummies for the periods in any case."""
    switch = rollout.switch
    treatment = {name for one in switch.conditions for name in one.variable.node.names}
    treatment |= {switch.period} if switch.first is not None else set()
    names = [{name for v in term for name in v.sources} for term in design.formula.terms]
    is_kept = [
        not (treatment <= one or one <= {switch.unit} or one <= {switch.period}) for one in names
    ]
    kept = [one.term >= 0 and is_kept[one.term] for one in design.coefficients]
    factors = [rollout.periods, *([] if switch.unit else [rollout.units])]
    for codes in design.absorbed.codes if design.absorbed else ():
        if not any(is_constant_within(codes, known) for known in (rollout.units, rollout.periods)):
            factors.append(codes)
    if (width := sum(kept) + sum(codes.max() + 1 for codes in factors)) > MOST_COLUMNS:
        raise InputError(
            f"An event study takes at most {MOST_COLUMNS} columns for the periods and the "
            f"controls, and this one needs {width:,}."
        )
    return np.hstack([*map(_dummies, factors), design.x[:, kept]])


class UntreatedFit:
    """`extra` columns join the model, and their coefficients can be asked for."""

    def __init__(self, design: Design, rollout: Rollout, extra: Array | None = None) -> None:
        self.design, self.rollout = design, rollout
        self.weights = design.weights * ~rollout.is_on
        self.clusters = self._clusters()
        x = _controls(design, rollout)
        x = x if extra is None else np.hstack([extra, x])
        self.extra = 0 if extra is None else extra.shape[1]
        x = self._within(x, self.weights)
        sizes = np.where((sizes := np.abs(x).max(axis=0)) > 1e-9, sizes, np.inf)
        values, axes = np.linalg.eigh((x.T * self.weights) @ x / np.outer(sizes, sizes))
        is_known = values > 1e-11 * values[-1]
        self.unknown = axes[:, ~is_known] / sizes[:, None]
        self.basis = axes[:, is_known] / np.sqrt(values[is_known]) / sizes[:, None]
        has_baseline = np.bincount(rollout.units, self.weights)[rollout.units] > 0
        self.is_matched = (
            rollout.is_on & has_baseline & (np.abs(x @ self.unknown).sum(axis=1) < 1e-6)
        )
        if not self.is_matched.any():
            raise InputError(
                "No treated row has an untreated row of its own unit and one of its own period "
                "to be set against."
            )
        self._fit(x @ self.basis)

    def _clusters(self) -> Array:
        """Those that were declared, if they hold whole units."""
        declared, rollout = self.design.rows.clusters, self.rollout
        if not rollout.switch.unit:
            return declared.codes if declared else np.arange(len(rollout.units))
        holds_units = declared and is_constant_within(declared.codes, rollout.units)
        return declared.codes if declared and holds_units else rollout.units

    def _within(self, values: Array, weights: Array) -> Array:
        """Less each unit's weighted mean. Two bare groups have dummies instead."""
        if not self.rollout.switch.unit:
            return 1.0 * values
        units = self.rollout.units
        shares = np.nan_to_num(ratio(weights, np.bincount(units, weights)[units]))
        return values - (_membership(units, shares) @ values)[units]

    def _means(self, predictor: Array) -> Array:
        """With the baseline that fits each unit's untreated rows."""
        y, units, weights = self.design.y, self.rollout.units, self.weights
        if not self.design.family.is_multiplicative:
            return y - self._within(y - predictor, weights)
        means = np.exp(np.minimum(predictor - predictor.mean(), 300))
        units = units if self.rollout.switch.unit else 0 * units
        return (
            means
            * np.nan_to_num(
                ratio(np.bincount(units, weights * y), np.bincount(units, weights * means))
            )[units]
        )

    def _fit(self, x: Array) -> None:
        """Newton's method, of which least squares needs one step."""
        design, self.slopes = self.design, np.zeros(x.shape[1])
        is_poisson = design.family.is_multiplicative
        level = 0.0
        if is_poisson and not self.rollout.switch.unit:  # the dummies hold the level
            level = np.log(self.weights @ design.y / self.weights.sum()) - np.mean(design.offset)
        for count in range(MOST_STEPS):
            predictor = x @ self.slopes + design.offset + level
            self.means = self._means(predictor)
            self.steepness = self.means if is_poisson else np.ones(len(x))
            self.x = self._within(x, self.weights * self.steepness) if is_poisson else x
            self.gram = (self.x.T * (self.weights * self.steepness)) @ self.x
            step = np.linalg.lstsq(self.gram, self.x.T @ (self.weights * (design.y - self.means)))[
                0
            ]
            largest = np.abs(self.x @ step).max(initial=0)
            if count and (largest < 1e-9 or not is_poisson):
                break
            self.slopes += step / (max(largest / 2, 1) if is_poisson else 1)
        self.moves = self._moves()

    def _moves(self) -> Array:
        """How the slopes move without each cluster: exactly, or for counts by one step."""
        x, width = self.x, self.x.shape[1]
        scores = _membership(self.clusters, self.weights * (self.design.y - self.means)) @ x
        members, moves = _membership(self.clusters, self.weights * self.steepness), []
        for part in slices(len(scores), CHUNK_CELLS // max(width, 1) ** 2):
            rows = np.flatnonzero((self.clusters >= part.start) & (self.clusters < part.stop))
            some, among = x[rows], members[part][:, rows]
            own = np.stack([among @ (some * column[:, None]) for column in some.T], axis=1)
            left = (1 + 1e-9) * self.gram - own
            moves.append(-np.linalg.solve(left, scores[part, :, None])[..., 0])
        return np.vstack(moves)

    def df_of(self, rows: Array) -> int:
        """One less than the treated clusters in these rows, or than the untreated if fewer."""
        rollout = self.rollout
        is_control = ~rollout.is_on & (rollout.periods >= rollout.periods[self.is_matched].min())
        return min(len(pd.unique(self.clusters[marks])) for marks in (rows, is_control)) - 1

    def effects(self, groups: Array) -> tuple[Replicated, Replicated]:
        """The average effect in each group of the matched rows: as it is stated, and in units."""
        rows, count = np.flatnonzero(self.is_matched), len(self.moves)
        weights, clusters = self.design.weights[rows], self.clusters[rows]
        slopes = self.x[rows] * self.steepness[rows, None]
        cells, size = clusters * (groups.max() + 1) + groups, count * (groups.max() + 1)

        def totals(values: Array) -> Array:
            """Of all the rows, and then without each cluster."""
            own = np.bincount(cells, weights * values, size).reshape(count, -1)
            return own.sum(axis=0) - np.vstack([0 * own[:1], own])

        actual, expected, cases = map(
            totals, (self.design.y[rows], self.means[rows], np.ones(len(rows)))
        )
        own_moves = np.bincount(
            cells, weights * np.sum(slopes * self.moves[clusters], axis=1), size
        )
        expected[1:] += self.moves @ (_membership(groups, weights) @ slopes).T - own_moves.reshape(
            count, -1
        )
        cases = np.where(cases > 1e-9 * cases[0], cases, np.nan)
        in_units = stated = (actual - expected) / cases
        if self.design.family.is_multiplicative:
            with np.errstate(all="ignore"):
                stated = np.log(actual / expected) + 0 * cases
        df = np.array([self.df_of(rows[groups == one]) for one in range(groups.max() + 1)])
        first, second = (Replicated(x[0], x[1:], df) for x in (stated, in_units))
        return first, second

    def average(self) -> tuple[Replicated, Replicated]:
        return self.effects(np.zeros(self.is_matched.sum(), int))

    def coefficients(self) -> Replicated | None:
        """Of the extra columns, if the untreated rows tell them."""
        basis = self.basis[: self.extra]
        if np.abs(self.unknown[: self.extra]).sum() > 1e-6 or not basis.any(axis=1).all():
            return None
        df = np.full(self.extra, self.df_of(self.is_matched))
        return Replicated(basis @ self.slopes, (self.slopes + self.moves) @ basis.T, df)
