"""Averages forgive errors that are not normal, unless their variance does not exist."""

from collections.abc import Iterable

import numpy as np

from ...core.arrays import evenly_spread
from ...design.weights import FEW_VALUES
from ...diagnostics.evidence import FEW_DF, Evidence
from ...diagnostics.influence import tail_index
from ...diagnostics.tests import moments
from ..amendments import Amendment
from ..case import Case
from ..far_values import for_far_values
from ..rows.cap import LARGE_PILE

TOPIC, PRECEDENCE, FOR_FORECASTS = "normality", 85, True
NO_VARIANCE, NO_MEAN_IN_SIGHT = 2, 1.5  # tail indices; a skewed amount of money seldom shows less
HEAVY = 8  # excess kurtosis
MARKED_SKEW, MARKED_KURTOSIS = 0.5, 1


class NormalityFine(Case):
    skewness: float
    kurtosis: float
    p_value: float


class NormalityHarmless(NormalityFine, status="allowed"): ...


class NormalityWild(NormalityFine):
    def remedies(self, evidence: Evidence) -> Iterable[Amendment]:
        return for_far_values(evidence)


class NormalityUntested(Case, status="unchecked"): ...


def find(evidence: Evidence) -> list[Case]:
    fit, p_value = evidence.fit, evidence.p_value("shapiro_wilk")
    if not (evidence.spread and fit.family.is_least_squares):
        return []
    (skew, kurtosis), y = moments(fit), fit.design.y
    # Hill's index means nothing on a few-valued response, or across a heap of zeros.
    if kurtosis > HEAVY and len(np.unique(y[evenly_spread(len(y), 20_000)])) > FEW_VALUES:
        residuals, is_heaped = evidence.spread.on_fitted_rows()[1], np.mean(y == 0) > LARGE_PILE
        index, error = tail_index(residuals[y != 0] if is_heaped else residuals)
        if (at_most := index + 1.3 * error) < NO_VARIANCE:  # nine times in ten
            is_grave = at_most < NO_MEAN_IN_SIGHT and not is_heaped
            return [
                NormalityWild(
                    skew, kurtosis, p_value, blind_spot="problem" if is_grave else "caution"
                )
            ]
    if not p_value >= 0.05 and (abs(skew) > MARKED_SKEW or abs(kurtosis) > MARKED_KURTOSIS):
        return [NormalityHarmless(skew, kurtosis, p_value)]
    return [NormalityUntested() if fit.df < FEW_DF else NormalityFine(skew, kurtosis, p_value)]
