"""Explains each interval that a method could not give."""

from collections.abc import Mapping

import numpy as np

from ..core.findings import Finding, caution, note
from ..model.fit import Fit
from ..resampling.rules import MOST_FAILED
from .estimates import Estimates
from .methods import METHODS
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


def withheld_findings(fit: Fit, task: IntervalTask, intervals: Estimates) -> list[Finding]:
    count = len(fit.coefficients)
    labels = np.array([coefficient.label for coefficient in fit.coefficients], object)
    rows, findings = fit.design.rows, []
    rests_on = task.geometry.leave_out.rests_on[:count]
    explained = rests_on >= 0
    if explained.any():
        units = np.unique(rests_on[explained])
        names = rows.unit_names(units)
        facts = {"coefficients": list(labels[explained]), "units": names}
        findings.append(caution("rests_on_one", clustered=bool(rows.clusters), **facts))
    is_given = {
        name: np.isfinite(bounds.lower[:count, 0]) for name, bounds in intervals.by_method.items()
    }
    if (silent := ~is_given[intervals.recommended] & ~explained).any():
        findings.append(caution("no_scatter", coefficients=list(labels[silent])))
    explained = explained | silent
    failing = np.zeros(count, bool)
    if draws := task.shared.get("pairs"):
        shares = draws.failed_share[:count, 0]
        failing = shares > MOST_FAILED + 1e-12
        for chosen, key in ((failing, "draws_withheld"), (~failing & (shares > 0), "draws_failed")):
            if chosen.any():
                facts = {"coefficients": list(labels[chosen]), "share": shares[chosen].max()}
                findings.append(note(key, logistic=bool(task.outcomes), **facts))
    lacking = {
        name: list(labels[gaps])
        for name, given in is_given.items()
        if (gaps := ~given & ~explained & ~(failing & name.startswith("pairs"))).any()
    }
    for name, coefficients in lacking.items():
        is_random = METHODS[name].is_random
        findings.append(
            note("method_failed", method=name, coefficients=coefficients, random=is_random)
        )
    return findings
