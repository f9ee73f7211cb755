"""How far the classical interval is from the width that it should have."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import ratio
from ..diagnostics.evidence import Evidence
from ..effects.claims import Claim
from ..results.quantity import Phrase, Quantity, phrase

SAME = 0.03  # widths that differ by less are alike


def width_ratio(evidence: Evidence, widths: Sequence[float] = ()) -> tuple[Claim, float]:
    """The claim whose classical interval is furthest from the `widths`, or from its stated one."""
    of, claims = evidence.estimates.of, evidence.claims
    right = widths if len(widths) else [of(claim.target).width for claim in claims]
    ratios = ratio(np.array([of(c.target, "classical").width for c in claims]), np.array(right))
    logs = np.nan_to_num(np.log(ratios))
    at = int(logs.argmin() if logs.min() < -0.1 else np.abs(logs).argmax())  # too narrow is worse
    return claims[at], float(ratios[at])


def classical_width(evidence: Evidence, widths: Sequence[float] = ()) -> Phrase:
    claim, share = width_ratio(evidence, widths)
    width = "unknown" if np.isnan(share) else "right" if abs(share - 1) <= SAME else "off"
    if width == "off":
        width = "far_too_narrow" if share < 0.7 else "too_narrow" if share < 1 else "too_wide"
    quantity = Quantity(claim.estimand, evidence.estimates.of(claim.target))
    return phrase("classical_width", claim=quantity, ratio=share, width=width)
