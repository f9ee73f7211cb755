"""Explains each interval that a method could not give."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..core.findings import (
    DrawsFailed,
    DrawsWithheld,
    Finding,
    MethodFailed,
    NoScatter,
    OneStep,
    RestsOnOne,
)
from ..model.fit import Fit
from ..resampling.rules import MOST_FAILED
from .estimates import Estimates
from .methods import METHODS
from .pairs_bootstrap import takes_one_step
from .task import Bounds, IntervalTask

BLOWN_UP = 5  # times the width of both the classical and the recommended interval


def without_blown_up(bounds: Mapping[str, Bounds], recommended: str) -> dict[str, Bounds]:
    """On a few rows some resamples are nearly singular, and their estimates mean nothing."""
    widths = {name: one.upper - one.lower for name, one in bounds.items()}
    limit = BLOWN_UP * np.fmax(widths["classical"], widths[recommended])
    kept = dict(bounds)
    for name in (name for name in bounds if METHODS[name].is_random):
        ends = (bounds[name].lower, bounds[name].upper, bounds[name].std_error)
        lower, upper, error = (
            x if x is None else np.where(widths[name] > limit, np.nan, x) for x in ends
        )
        kept[name] = Bounds(lower, upper, error)  # type: ignore[arg-type]
    return kept


def without_contrasts(bounds: Mapping[str, Bounds], indices: list[int]) -> dict[str, Bounds]:
    def blanked(values: Array) -> Array:
        return np.where(np.isin(np.arange(len(values)), indices)[:, None], np.nan, values)

    return {
        name: replace(one, lower=blanked(one.lower), upper=blanked(one.upper))
        for name, one in bounds.items()
    }


def withheld_findings(fit: Fit, task: IntervalTask, estimates: Estimates) -> list[Finding]:
    count = len(fit.coefficients)
    labels = np.array([coefficient.label for coefficient in fit.coefficients], object)
    rows, findings = fit.design.rows, list[Finding]()
    rests_on = task.geometry.leave_out.rests_on[:count]
    explained, is_unasked = rests_on >= 0, ~task.geometry.directions[:count].any(axis=1)
    if explained.any():
        units = np.unique(rests_on[explained])
        findings.append(
            RestsOnOne(list(labels[explained]), rows.unit_names(units), bool(rows.clusters))
        )
    is_given = {
        name: np.isfinite(bounds.lower[:count, 0]) for name, bounds in estimates.by_method.items()
    }
    if (silent := ~is_given[estimates.recommended] & ~explained & ~is_unasked).any():
        findings.append(NoScatter(coefficients=list(labels[silent])))
    explained = explained | silent | is_unasked
    failing = np.zeros(count, bool)
    if draws := task.shared.get("pairs"):
        findings += [OneStep()] * takes_one_step(task)
        shares = draws.failed_share[:count, 0]
        failing = shares > MOST_FAILED + 1e-12
        for chosen, kind in ((failing, DrawsWithheld), (~failing & (shares > 0), DrawsFailed)):
            if chosen.any():
                findings.append(
                    kind(list(labels[chosen]), shares[chosen].max(), fit.family.takes_trials)
                )
    lacking = {
        name: list(labels[gaps])
        for name, given in is_given.items()
        if (gaps := ~given & ~explained & ~(failing & name.startswith("pairs"))).any()
    }
    for name, coefficients in lacking.items():
        is_random = METHODS[name].is_random
        findings.append(MethodFailed(method=name, coefficients=coefficients, random=is_random))
    return findings
