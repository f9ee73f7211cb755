"""The verdict of page one: do the methods agree, and which caveat matters most?"""

from dataclasses import dataclass

from ..findings import Finding
from ..inference.methods import METHODS
from ..inference.results import Target
from .concerns import Concern, weigh_concerns
from .evidence import Claim, Evidence

_GRAVITY = {"problem": 0, "caution": 1, "allowed": 2, "unchecked": 3, "pass": 4}
_PRECEDENCE = (
    "independence", "linearity", "influence", "sample_size", "spread", "normality", "calibration",
    "collinearity",
)  # fmt: skip


@dataclass(frozen=True)
class Verdict:
    grade: str  # "sound", "caution" or "problem"
    concerns: list[Concern]
    caveats: list[Concern]
    suited: list[str]  # the methods whose assumptions these data meet
    dissent: list[tuple[Claim, list[str]]]
    odds_dissent: list[Claim]  # clear in percentage points but not as an odds ratio, or the reverse

    @property
    def findings(self) -> list[Finding]:
        return [
            Finding("concern", "note" if c.status == "allowed" else c.status, {"concern": c})
            for c in self.concerns
            if c.status in ("allowed", "caution", "problem")
        ]


def judge(evidence: Evidence) -> Verdict:
    concerns = weigh_concerns(evidence)
    keys = {concern.key for concern in concerns}
    suited = [
        name
        for name in evidence.intervals.by_method
        if evidence.problem.geometry.structure in METHODS[name].structures
        and not (METHODS[name].assumes_equal_spread and "spread_uneven" in keys)
        and not _misses_often(evidence, name)
        and any(evidence.intervals.of(claim.target, name).exists for claim in evidence.claims)
    ]
    dissent = []
    for claim in evidence.claims:
        own = evidence.intervals.of(claim.target)
        others = {name: evidence.intervals.of(claim.target, name) for name in suited}
        differing = [
            name for name, other in others.items() if other.exists and other.sign != own.sign
        ]
        if own.exists and differing:
            dissent.append((claim, differing))
    dissent.sort(key=lambda pair: -len(pair[1]))
    ranked = sorted(
        concerns,
        key=lambda c: (_GRAVITY[c.status], c.case == "doubtful", _PRECEDENCE.index(c.topic)),
    )
    # Page one always tells of a grave fault, and of an interval that falls short.
    caveats = [
        concern
        for concern in ranked
        if (concern is ranked[0] and concern.status in ("problem", "caution", "allowed"))
        or concern.status == "problem"
        or concern.key == "sample_size_short"
    ]
    worst = ranked[0].status
    odds = [claim for claim in evidence.claims if _odds_disagree(evidence, claim)]
    grade = worst if worst in ("problem", "caution") else "caution" if dissent or odds else "sound"
    return Verdict(grade, concerns, caveats[:3], suited, dissent, odds)


def _misses_often(evidence: Evidence, method: str) -> bool:
    """A method that the audit discredits can neither confirm nor dispute the answer."""
    return any(
        evidence.coverage(claim.target, method)
        < min(evidence.problem.level - 0.10, evidence.coverage(claim.target) - 0.05)
        for claim in evidence.claims
    )


def _odds_disagree(evidence: Evidence, claim: Claim) -> bool:
    """Only where the effect is zero exactly if one coefficient is."""
    fit, effect = evidence.fit, claim.effect
    if not (fit.is_logistic and effect and len(effect.driver.terms) == 1):
        return False
    own = [
        i
        for i, c in enumerate(fit.coefficients)
        if c.term == effect.driver.terms[0] and c.levels == (effect.level,)
    ]
    if not own or not fit.design.formula.intercept:
        return False
    odds, points = (
        evidence.intervals.of(t) for t in (Target(fit.estimates[own[0]], own[0]), claim.target)
    )
    return odds.exists and points.exists and bool(odds.sign) != bool(points.sign)
