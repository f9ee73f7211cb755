"""Whether the answer leans on a few rows or on one cluster."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...effects.model import intervals_by
from ...inference.methods import suits
from ...inference.recommended import narrowed
from ...model.fit import Fit
from .evidence import Evidence, Ruling

MANY_ROWS, MANY_CELLS = 20_000, 1_000_000  # above either, one refit must do


def influence(evidence: Evidence) -> Ruling | None:
    if evidence.fit.design.rows.is_tallied:  # its units are single events, and none counts for much
        return None
    claims, dependence = evidence.claims, evidence.task.geometry.dependence
    # An influential row inflates the robust error, and would hide behind it.
    method = (
        "classical" if suits("classical", dependence) and _has_plain_error(evidence.fit) else ""
    )
    errors = np.array([evidence.estimates.of(c.target, method).std_error for c in claims])
    errors *= evidence.fit.sigma / np.sqrt(evidence.task.dispersion) if method else 1
    best: dict[str, Any] = {"size": -1.0}
    has_failed = False
    for units, rows in _suspects(evidence, errors):
        without = partial(evidence.model.without_rows, rows, dependence.is_independent)
        refits = intervals_by(without, evidence.estimands, only_estimates=True)
        for claim, error, refit in zip(claims, errors, refits, strict=True):
            size = abs(refit.estimate - claim.target.estimate) / error
            has_failed |= bool(np.isnan(refit.estimate) and np.isfinite(error))
            # A further row is named only if it adds something.
            if size > best["size"] * (1.2 if len(units) > len(best.get("units", units)) else 1):
                best = {"size": size, "units": np.sort(units), "claim": claim, "refit": refit}
    if "claim" not in best:
        return "untested", "unchecked", {}
    measures = evidence.influence
    best["units"] = evidence.fit.design.rows.named_units(best["units"])
    best["cooks"] = measures.cooks_distance.max()
    best["outlier_p"] = measures.outlier_p if measures.outlier_p < 0.05 else np.nan
    before, after = best["claim"].target.estimate, best["refit"].estimate
    is_dominant = dependence.is_independent and best["cooks"] > 1 and best["size"] > 0.8
    if (is_dominant or best["size"] > dependence.large_shift) and abs(after - before) > 0.1 * abs(
        before
    ):
        return "strong", "caution", best
    return ("untested", "unchecked", {}) if has_failed else ("fine", "pass", best)


def _has_plain_error(fit: Fit) -> bool:
    """Whether the model's own error is a yardstick. Where the family fixes the scale, weights
    that are not counts of rows would shrink it at will."""
    rows = fit.design.rows
    return fit.set_aside is None and (fit.sigma != 1 or rows.weights is None or rows.is_split)


def _suspects(evidence: Evidence, errors: Array) -> Iterator[tuple[Array, Array]]:
    """Sets of units to leave out, each with its rows."""
    clusters, measures = evidence.fit.design.rows.clusters, evidence.influence
    if clusters:
        task = narrowed(evidence.task, [claim.target for claim in evidence.claims])
        geometry = task.geometry
        moves = geometry.dependence.totals(geometry.leave_out.weights * task.residuals) / errors
        worst = np.abs(moves[:, np.isfinite(errors)]).max(axis=1, initial=0).argmax()
        yield np.array([worst]), np.flatnonzero(clusters.codes == worst)
        return
    top, rows = measures.top_rows[:3], evidence.fit.rows
    count = max(int(np.sum(measures.cooks_distance[top] > 8 / rows)), 1)
    is_small = rows <= MANY_ROWS and evidence.fit.q.size <= MANY_CELLS
    for size in range(1 if is_small else count, count + 1):
        yield top[:size], top[:size]
