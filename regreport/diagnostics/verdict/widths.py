"""How far the classical interval is from the width that it should have."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...inference.estimates import Target
from .evidence import Evidence


def widest_gap(evidence: Evidence, ratio_of: Callable[[Target], float]) -> dict[str, Any]:
    """The claim for which the classical interval is furthest off, and its relative width."""
    ratios = [ratio_of(claim.target) for claim in evidence.claims]
    logs = np.nan_to_num(np.log(ratios))
    at = int(logs.argmin() if logs.min() < -0.1 else np.abs(logs).argmax())  # too narrow is worse
    return {"claim": evidence.claims[at], "ratio": ratios[at], "width": _width(ratios[at])}


def _width(ratio: float) -> str:
    """Which wording suits a width that is this multiple of the right one."""
    if not np.isfinite(ratio):
        return "unknown"
    if ratio < 0.97:
        return "far_too_narrow" if ratio < 0.7 else "too_narrow"
    return "far_too_wide" if ratio > 3 else "too_wide" if ratio > 1.03 else "right"


def against_recommended(evidence: Evidence) -> dict[str, Any]:
    of = evidence.estimates.of
    return widest_gap(evidence, lambda target: of(target, "classical").width / of(target).width)
