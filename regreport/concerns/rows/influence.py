"""The answer may lean on a few rows or on one cluster. Only the analyst knows if they belong."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.errors import InputError
from ...diagnostics.evidence import SMALL_DESIGN, Evidence
from ...diagnostics.form import has_right_shape, missed_term
from ...inference.methods import suits
from ...inference.sandwiches import robust_variance
from ...results.quantity import phrase
from ...results.rows import Members
from ...results.verdict import Alternative
from ..amendments import Amendment
from ..case import Case
from ..far_values import for_far_values, robust_outliers
from ..rule import Proposal, refit

TOPIC, PRECEDENCE = "influence", 65
MOST_ROWS = 3
MANY_ROWS, MANY_CELLS = 20_000, 1_000_000  # above either, one refit must do
DOMINANT = 1.0  # Cook's distance
DOMINANT_SHIFT = 0.8  # standard errors, for such a row
AN_OUTLIER = 0.1  # a p-value for the largest residual
ONE_MORE = 1.2  # a further row is named only if the move is this much larger


class InfluenceTried(Case):
    cooks: float
    units: Members

    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        return () if evidence.design.rows.clusters else for_far_values(evidence)


class InfluenceStrong(InfluenceTried): ...


class InfluenceUntested(Case, status="unchecked"): ...


def find(evidence: Evidence) -> list[Case]:
    sample, dependence = evidence.design.rows, evidence.fit.geometry.dependence
    if sample.is_tallied:  # its units are single events, and none counts for much
        return []
    errors, cooks = _errors(evidence), evidence.influence.cooks_distance.max()
    is_dominant = dependence.is_independent and cooks > DOMINANT
    errors = errors * [figure.gap_widening for figure in evidence.figures]
    chance = errors * (DOMINANT_SHIFT if is_dominant else dependence.large_shift)
    # One row among very many can hide a clear result only if it is far out.
    may_hide = evidence.fit.q.size <= SMALL_DESIGN or cooks > 0.1
    # Among ordinary rows, leaving out the worst few narrows any interval.
    may_hide &= is_dominant or not evidence.influence.outlier_p > AN_OUTLIER
    watches: Any = ("estimate", "clear") if may_hide else ("estimate",)

    def without(units: Array, rows: Array) -> tuple[Members, Alternative]:
        members = sample.named_units(np.sort(units))
        proposal = Proposal(phrase("without_units", units=members), "caution", chance, watches)
        fitting = partial(evidence.model.without_rows, rows, dependence.is_independent)
        return members, refit(evidence, proposal, fitting)

    tried = [without(*one) for one in _suspects(evidence, errors)]
    if not sample.clusters and any(other.grade != "sound" for _, other in tried):
        far = evidence.once(robust_outliers).rows  # those that are left may hide the answer still
        tried += [without(far, far)] if MOST_ROWS < len(far) <= 2 * MOST_ROWS else []
    if not (tried := [one for one in tried if one[1].moves]):
        return [InfluenceUntested(blind_spot="caution")]
    members, worst = tried[0]
    for units, other in tried[1:]:
        if _gravity(other) > _gravity(worst, ONE_MORE):
            members, worst = units, other
    kind = InfluenceTried if worst.grade == "sound" else InfluenceStrong
    return [kind(cooks, members, alternatives=[worst])]


def _gravity(alternative: Alternative, factor: float = 1) -> tuple[bool, float]:
    shifts = [
        abs(m.other.estimate - m.stated.estimate) / m.stated.interval.width
        for m in alternative.moves
    ]
    return alternative.grade != "sound", factor * np.nan_to_num(shifts).max()


def _errors(evidence: Evidence) -> Array:
    """The figures' standard errors. An influential row inflates the robust one, and hides in it."""
    fit, rows = evidence.fit, evidence.design.rows
    # Where the family fixes the scale, weights that count no rows would shrink it at will.
    is_plain = fit.set_aside is None and (fit.sigma != 1 or rows.weights is None or rows.is_split)
    if is_plain and suits("classical", fit.geometry.dependence):
        return fit.sigma * np.linalg.norm(evidence.task.geometry.directions, axis=1)
    return np.sqrt(robust_variance(evidence.task))[:, 0]


def _suspects(evidence: Evidence, errors: Array) -> Iterator[tuple[Array, Array]]:
    """Sets of units to leave out, each with its rows, the smallest first."""
    fit, measures, geometry = evidence.fit, evidence.influence, evidence.task.geometry
    if clusters := fit.design.rows.clusters:
        moves = (
            geometry.dependence.totals(geometry.leave_out.weights * evidence.task.residuals)
            / errors
        )
        worst = np.abs(moves[:, np.isfinite(errors)]).max(axis=1, initial=0).argmax()
        yield np.array([worst]), np.flatnonzero(clusters.codes == worst)
        return
    top = measures.top_rows[:MOST_ROWS]
    # Twice the customary 4/n, so that ordinary rows are not piled up.
    count = max(int(np.sum(measures.cooks_distance[top] > 8 / fit.rows)), 1)
    is_small = fit.rows <= MANY_ROWS and fit.q.size <= MANY_CELLS
    for size in range(1 if is_small else count, count + 1):
        yield top[:size], top[:size]
    if len(far := evidence.once(rows_behind_the_curve)) > count:
        yield far, far


def rows_behind_the_curve(evidence: Evidence) -> Array:
    """The few far-out rows without which a missed curve goes away, if there are such."""
    none, measures = np.zeros(0, int), evidence.influence
    if not missed_term(evidence.fit, evidence.form) or evidence.design.rows.clusters:
        return none
    top = measures.top_rows[:MOST_ROWS]
    outliers = evidence.once(robust_outliers)
    # Any curve can reach a clump that stands apart, and each of its rows hides the others.
    is_few = outliers.is_clump or len(outliers.rows) <= MOST_ROWS
    for rows in (top[measures.cooks_distance[top] > DOMINANT], outliers.rows if is_few else none):
        with suppress(InputError):
            if len(rows) and has_right_shape(evidence.model.without_rows(rows).fit):
                return rows
    return none
