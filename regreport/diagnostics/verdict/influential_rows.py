"""Whether the answer leans on a few rows or on one cluster."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...effects.refit import without_rows
from ...inference.methods import suits
from ...inference.recommended import narrowed
from .evidence import Evidence, Ruling

MANY_ROWS = 20_000  # above it, one refit must do


def influence(evidence: Evidence) -> Ruling:
    claims, dependence = evidence.claims, evidence.task.geometry.dependence
    # An influential row inflates the robust error, and would hide behind it.
    method = (
        "classical" if suits("classical", dependence) and evidence.fit.set_aside is None else ""
    )
    errors = np.array([evidence.estimates.of(c.target, method).std_error for c in claims])
    errors *= evidence.fit.sigma / np.sqrt(evidence.task.dispersion) if method else 1
    best: dict[str, Any] = {"size": -1.0}
    for units, rows in _suspects(evidence, errors):
        refits = without_rows(
            evidence.fit,
            [claim.quantity for claim in claims],
            rows,
            None,
            dependence.is_independent,
        )
        for claim, error, refit in zip(claims, errors, refits, strict=True):
            size = abs(refit.estimate - claim.target.estimate) / error
            # A further row is named only if it adds something.
            if size > best["size"] * (1.2 if len(units) > len(best.get("units", units)) else 1):
                best = {"size": size, "units": np.sort(units), "claim": claim, "refit": refit}
    if "claim" not in best:
        return "untested", "unchecked", {}
    measures = evidence.influence
    best |= {"cooks": measures.cooks_distance.max(), "outlier_p": measures.outlier_p}
    before, after = best["claim"].target.estimate, best["refit"].estimate
    is_dominant = dependence.is_independent and best["cooks"] > 1 and best["size"] > 0.8
    if (is_dominant or best["size"] > dependence.large_shift) and abs(after - before) > 0.1 * abs(
        before
    ):
        return "strong", "caution", best
    return "fine", "pass", best


def _suspects(evidence: Evidence, errors: Array) -> Iterator[tuple[Array, Array]]:
    """Sets of units to leave out, each with its rows."""
    clusters, measures = evidence.fit.design.rows.clusters, evidence.influence
    if clusters:
        task = narrowed(evidence.task, [claim.target for claim in evidence.claims])
        geometry = task.geometry
        moves = geometry.dependence.totals(geometry.leave_out.weights * task.residuals) / errors
        worst = np.nan_to_num(np.abs(moves)).max(axis=1).argmax()
        yield np.array([worst]), np.flatnonzero(clusters.codes == worst)
        return
    top, rows = measures.top_rows[:3], evidence.fit.rows
    count = max(int(np.sum(measures.cooks_distance[top] > 8 / rows)), 1)
    for size in range(1 if rows <= MANY_ROWS else count, count + 1):
        yield top[:size], top[:size]
