"""Whether a variable's effect differs between some groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..effects.claims import Claim
from ..effects.comparisons import Comparison
from ..effects.covariates import Covariate
from ..inference.term_tests import joint_p_values
from ..results.estimands import Step
from ..results.quantity import Said, phrase
from .effect import horizon_notes
from .estimation import Estimation
from .statement import Tested

MOST_LISTED = 4  # of more groups, the two ends are told


@dataclass(frozen=True, kw_only=True)
class SubgroupsStatement(Tested):
    comparison: Comparison
    by: Covariate

    is_joint, has_direction = True, False

    @classmethod
    def of(cls, comparison: Comparison, by: Covariate, estimation: Estimation) -> Self:
        """One test of whether the groups differ. It tells the gap that varies most."""
        task, estimates = estimation.task, estimation.estimates
        by_step: dict[Step, list[Claim]] = {}
        claims = comparison.claims(estimates, task.level)
        for effect, claim in zip(comparison.effects, claims, strict=True):
            by_step.setdefault(effect.step, []).append(claim)
        directions, gaps = [], []
        for first, *others in ([claim.target for claim in same] for same in by_step.values()):
            along = [t.scale * task.geometry.directions[t.index] for t in (first, *others)]
            directions += [direction - along[0] for direction in along[1:]]
            gaps += [target.estimate - first.estimate for target in others]
        robust = classical = np.nan
        if gaps and estimates.by_method:
            robust, classical = joint_p_values(task, np.array(directions), np.array(gaps))
        told = max(by_step.values(), key=lambda same: np.ptp([c.target.estimate for c in same]))
        return cls(
            claims=tuple(told),
            p_value=robust,
            classical_p=classical,
            is_asked=True,
            comparison=comparison,
            by=by,
        )

    def said(self, estimation: Estimation) -> Said:
        gaps = told = self.quantities(estimation)
        first, by = gaps[0], self.by
        if len(gaps) > MOST_LISTED:
            low, *_, high = sorted(gaps, key=lambda gap: gap.estimate)
            told = [low, high]
        is_named = by.column.kind == "factor" and not by.column.numbers
        figures = [
            phrase("group_figure", s=gap, by=by.node, is_named=is_named, is_first=gap is told[0])
            for gap in told
        ]
        phrases = [
            phrase(
                "subgroups_differ", s=first, by=by.node, p_value=self.p_value, clear=self.is_clear
            ),
            *self.remarks,
            phrase("subgroup_figures", s=first, figures=figures, is_range=told is not gaps),
            *horizon_notes(self.comparison.effects[0], estimation),
        ]
        if len(self.comparison.effects) > len(gaps):
            phrases.append(phrase("more_pairs"))
        return self._said(
            "subgroups", phrases, gaps, variable=first.change.variable.name, by=by.name
        )
