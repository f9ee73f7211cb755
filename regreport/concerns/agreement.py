"""Whether the interval methods lead to the same conclusions, and what to say where they do not."""

from collections.abc import Collection

from ..answers.statement import Tested
from ..diagnostics.evidence import Evidence
from ..effects.claims import Claim
from ..inference.estimates import Target
from ..inference.methods import METHODS, suits
from ..results.estimands import Change
from ..results.intervals import Interval
from ..results.verdict import Agreement

# In half-widths. Sound methods differ by less on small samples, merely by how they count them.
REAL_DIFFERENCE = 0.5
UNEVEN = ("spread_uneven", "dispersion_uneven", "outliers_aside")
NEARBY_P = 3  # p-values within this factor of the threshold are borderline


def compare_methods(evidence: Evidence, concerns: Collection[str]) -> Agreement:
    estimates = evidence.estimates
    suited = [
        name
        for name in estimates.by_method
        if suits(name, evidence.fit.geometry.dependence)
        and not (METHODS[name].assumes_equal_spread and {*UNEVEN} & {*concerns})
        and not _misses_often(evidence, name)
        and any(estimates.of(claim.target, name).exists for claim in evidence.claims)
    ]
    dissent, remarks, miss = {}, [], 1 - evidence.model.level
    for statement in () if evidence.forecast else evidence.answer.statements:
        claim, remark = statement.claims[0], ""
        if statement.p_value < miss and not statement.is_clear:
            remark = "picked"
        elif statement.is_joint:
            remark = _on_groups(statement, miss)
        elif statement.has_direction and (stated := estimates.of(claim.target)).exists:
            others = {name: estimates.of(claim.target, name) for name in (*suited, "classical")}
            gaps = {
                n: _gap(stated, one)
                for n, one in others.items()
                if one.exists and one.sign != stated.sign
            }
            if far := [name for name in suited if gaps.get(name, 0) > REAL_DIFFERENCE]:
                dissent[claim.estimand] = far
            if "classical" in gaps:
                is_near = gaps["classical"] <= REAL_DIFFERENCE and _are_nearby(statement, miss)
                remark = "classical_near" if is_near else "classical_far"
            elif gaps:
                remark = "borderline"
            elif _odds_disagree(evidence, claim):
                remark = "odds"
        remarks.append(remark)
    return Agreement(suited, dict(sorted(dissent.items(), key=lambda pair: -len(pair[1]))), remarks)


def _gap(stated: Interval, other: Interval) -> float:
    """The gap between the ends that decide the conclusion, in half-widths of the stated one."""
    gap = stated.lower - other.lower if stated.estimate > 0 else stated.upper - other.upper
    return 2 * abs(gap) / stated.width


def _on_groups(statement: Tested, miss: float) -> str:
    low, high = sorted((statement.p_value, statement.classical_p))
    if not low < miss <= high:
        return ""
    return "classical_near" if _are_nearby(statement, miss) else "classical_far"


def _are_nearby(statement: Tested, miss: float) -> bool:
    low, high = sorted((statement.p_value, statement.classical_p))
    return low > miss / NEARBY_P and high < miss * NEARBY_P


def _misses_often(evidence: Evidence, method: str) -> bool:
    """A method that the audit discredits can neither confirm nor dispute the answer."""
    return any(
        evidence.estimates.of(claim.target, method).coverage
        < min(evidence.model.level - 0.10, evidence.estimates.of(claim.target).coverage - 0.05)
        for claim in evidence.claims
    )


def _odds_disagree(evidence: Evidence, claim: Claim) -> bool:
    """Whether the one coefficient that the effect rests on leads to the other conclusion."""
    fit, change = evidence.fit, claim.estimand
    if not (
        fit.family.takes_trials and isinstance(change, Change) and len(claim.about[0].terms) == 1
    ):
        return False
    places = [
        i
        for i, c in enumerate(fit.coefficients)
        if c.term == claim.about[0].terms[0] and c.levels == (change.level,)
    ]
    if not places or not fit.design.formula.intercept:
        return False
    odds, points = (
        evidence.estimates.of(t)
        for t in (Target(fit.estimates[places[0]], places[0]), claim.target)
    )
    return odds.exists and points.exists and bool(odds.sign) != bool(points.sign)
