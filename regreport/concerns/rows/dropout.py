"""If one arm of a trial lost more cases, those left are no longer alike by chance alone.

The worst case is that its extra loss was all of its best cases, or all of its worst. Taking the
same share from that end of the other arms makes them alike again (Lee, 2009).
"""

from functools import partial

import numpy as np
from scipy.special import chdtrc

from ...core.arrays import ratio
from ...diagnostics.evidence import Evidence
from ...effects.covariates import Covariate
from ...formula.nodes import Node
from ...results.estimands import Setting
from ...results.quantity import phrase
from ..case import Case
from ..rule import Proposal, refit, unless_tried

TOPIC, PRECEDENCE = "data", 14
UNEQUAL = 0.05  # a p-value for the arms' losses


class DataDropout(Case, status="allowed"):
    variable: Node
    most: Setting  # the arm that lost most
    shares: tuple[float, float]  # lost by it, and by the arm that lost least


def find(evidence: Evidence) -> list[Case]:
    stated = {one.node: one for figure in evidence.figures for one in figure.about}
    arms = (one for one in stated.values() if one.is_randomised and one.has_groups)
    return [case for covariate in arms if (case := _for_arms(evidence, covariate))]


def _for_arms(evidence: Evidence, covariate: Covariate) -> Case | None:
    design, column = evidence.design, covariate.column
    if not design.left_out or design.rows.outcomes is not None:
        return None
    others = design.evaluator(design.left_out)(covariate.node)
    others = others.as_factor().with_levels(column.levels) if column.levels else others
    values, arm_of = np.unique(column.values, return_inverse=True)
    sizes = np.ones(len(arm_of)) * evidence.fit.counts
    kept = np.bincount(arm_of, sizes)
    lost = (others.values == values[:, None]).mean(axis=1) * design.rows.incomplete
    shares, overall = lost / (lost + kept), lost.sum() / (lost + kept).sum()
    statistic = ratio((lost + kept) @ (shares - overall) ** 2, overall * (1 - overall))
    if not chdtrc(len(values) - 1, statistic) < UNEQUAL:
        return None
    is_about = [any(one is covariate for one in figure.about) for figure in evidence.figures]
    alternatives = []
    for end, sign in (("lowest", 1), ("highest", -1)):
        order, trimmed = np.argsort(sign * evidence.fit.own_residuals, kind="stable"), []
        for arm, share in enumerate(shares):
            rows = order[arm_of[order] == arm]
            excess = kept[arm] * (1 - (1 - shares.max()) / (1 - share))
            trimmed += list(rows[np.cumsum(sizes[rows]) < excess + 0.5])
        proposal = Proposal(phrase("worst_case", end=end), "caution", np.where(is_about, 0, np.inf))
        without = partial(evidence.model.without_rows, np.array(trimmed, int))
        alternatives.append(refit(evidence, proposal, without))
    most = Setting(covariate.variable, values[shares.argmax()])
    blind_spot = unless_tried(*alternatives)
    return DataDropout(
        covariate.node,
        most,
        (shares.max(), shares.min()),
        alternatives=alternatives,
        blind_spot=blind_spot,
    )
