"""The rows of the trust card. Each weighs the size of a problem as well as its p-value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..checks.auxiliary import standardised
from ..checks.form import Addition
from ..checks.influence import tail_index
from ..checks.tests import moments
from ..inference.methods import METHODS
from ..inference.results import Target, interval_of
from .evidence import Claim, Evidence, Ruling, Status
from .influence import influence

FEW_DF = 10  # with fewer residual degrees of freedom, a passed test means nothing
FEW_EFFECTIVE_DF = 5
EVENTS_PER_COEFFICIENT = 10
FEWEST_RETURNS = 14


@dataclass(frozen=True)
class Concern:
    topic: str
    case: str
    status: Status
    facts: Mapping[str, Any]

    @property
    def key(self) -> str:
        return f"{self.topic}_{self.case}"


def _p_value(evidence: Evidence, check: str) -> float:
    return evidence.checks[check].p_value if check in evidence.checks else np.nan


def linearity(evidence: Evidence) -> Ruling:
    fit, form = evidence.fit, evidence.form
    sign = form.evidence
    if sign is None:
        parts = [part for term in fit.design.encoder.terms for part in term]
        has_shape = fit.df < 4 or not all(part.categorical for part in parts)
        means = np.unique(standardised(fit.predictor)[:5000].round(9))
        is_free = not has_shape or len(means) <= fit.q.shape[1] < fit.df
        return ("free", "pass", {}) if is_free else ("untested", "unchecked", {})
    remedy = form.remedy if form.remedy and form.remedy.share > sign.share / 2 else None
    facts = {"sign": sign, "remedy": remedy, "power": form.power}

    def size(addition: Addition) -> float:
        # A yes/no outcome is nearly all noise, so its share says little; its log odds do.
        return addition.largest_shift / 7 if fit.is_logistic else addition.share

    # Where the rows turn out to be related, the test has assumed too much to be sure.
    if sign.p_value < 0.01 and size(sign) >= 0.10 and not evidence.suspicion:
        return "wrong", "problem", facts
    if sign.p_value < 0.03 and size(sign) >= 0.03:
        return "likely", "caution", facts
    for other in filter(None, (form.remedy, form.bend)):
        if other.classical_p < 0.001 and size(other) >= 0.10:
            return "doubtful", "caution", facts | {"sign": other}
    if fit.df < FEW_DF:
        return "untested", "unchecked", facts
    return ("slight" if sign.p_value < 0.03 else "fine"), "pass", facts


def _widest_gap(evidence: Evidence, ratio_of: Callable[[Target], float]) -> dict[str, Any]:
    """The claim for which the classical interval is furthest off, and its relative width."""
    ratios = [ratio_of(claim.target) for claim in evidence.claims]
    logs = np.nan_to_num(np.log(ratios))
    at = int(logs.argmin() if logs.min() < -0.1 else np.abs(logs).argmax())  # too narrow is worse
    return {"claim": evidence.claims[at], "ratio": ratios[at]}


def _against_recommended(evidence: Evidence) -> dict[str, Any]:
    of = evidence.intervals.of
    return _widest_gap(evidence, lambda target: of(target, "classical").width / of(target).width)


def spread(evidence: Evidence) -> Ruling:
    fit, model = evidence.fit, evidence.spread
    assert model
    if fit.design.rows.structure == "rows":
        facts = _against_recommended(evidence)
    else:  # the recommended interval also allows for dependence, which is another row's matter
        robust, of = METHODS["hc2"].compute(evidence.problem), evidence.intervals.of
        centres = evidence.problem.estimates
        facts = _widest_gap(
            evidence, lambda t: of(t, "classical").width / interval_of(t, robust, centres).width
        )
    tests = {name: _p_value(evidence, name) for name in ("breusch_pagan", "ncv")}
    sizes, _ = model.on_fitted_rows()
    low, high = np.quantile(sizes, [0.1, 0.9])
    trend = np.corrcoef(np.log(sizes), fit.predictor)[0, 1] if high > low else 0
    source = model.shapes[0].source if model.shapes else None
    facts |= {"tests": tests, "factor": high / low, "source": source, "trend": trend}
    is_off = abs(np.log(facts["ratio"])) > 0.1
    if (tests["breusch_pagan"] < 0.01 and is_off) or (
        high > 1.5 * low and (tests["breusch_pagan"] < 0.05 or high > 2.2 * low or is_off)
    ):
        return "uneven", "allowed", facts
    if fit.df < FEW_DF or np.isnan(tests["breusch_pagan"]):
        return "untested", "unchecked", facts
    return ("slight" if tests["breusch_pagan"] < 0.05 else "fine"), "pass", facts


def normality(evidence: Evidence) -> Ruling:
    fit = evidence.fit
    assert evidence.spread
    skewness, kurtosis = moments(fit)
    index, error = tail_index(evidence.spread.on_fitted_rows()[1])
    p_value = _p_value(evidence, "shapiro_wilk")
    claim = _least_covered(evidence)
    facts = {"skewness": skewness, "kurtosis": kurtosis, "p_value": p_value, "index": index}
    facts |= {"coverage": evidence.coverage(claim.target), "few": _effective_df(evidence) < 25}
    if index + 1.3 * error < 2 and kurtosis > 8:
        return "wild", "problem", facts
    is_marked = abs(skewness) > 0.5 or abs(kurtosis) > 1
    if not p_value >= 0.05 and is_marked:
        is_short = facts["few"] and (abs(skewness) > 1.5 or kurtosis > 5)
        return ("short", "caution", facts) if is_short else ("harmless", "allowed", facts)
    if fit.df < FEW_DF:
        return "untested", "unchecked", facts
    return ("slight" if p_value < 0.05 else "fine"), "pass", facts


def calibration(evidence: Evidence) -> Ruling:
    assert evidence.classification
    bins = evidence.classification.bins
    facts = {
        "outside": bins.outside,
        "bins": len(bins.observed),
        "auc": evidence.classification.auc,
    }
    facts["gap"] = float(np.mean(np.abs(bins.observed - bins.predicted)))
    is_off = bins.outside > max(0.2 * len(bins.observed), 2) and facts["gap"] > 0.02
    return ("off", "caution", facts) if is_off else ("fine", "pass", facts)


def independence(evidence: Evidence) -> Ruling:
    rows = evidence.fit.design.rows
    if rows.structure != "rows":
        facts = _against_recommended(evidence) | {"checks": evidence.checks}
        watson = (
            evidence.checks["durbin_watson"].statistic if "durbin_watson" in evidence.checks else 2
        )
        # Half the statistic is 1 − ρ, so this counts how often the residuals come back.
        if watson < 0.5 and len(rows) * watson / 2 < FEWEST_RETURNS:
            return "drifting", "problem", facts
        return rows.structure, "allowed", facts
    if found := evidence.suspicion:
        claim = evidence.claims[found.contrast]
        centres = np.array([[other.target.estimate] for other in evidence.claims])
        wider = interval_of(Target(claim.target.estimate, found.contrast), found.bounds, centres)
        return "undeclared", "problem", {"found": found, "claim": claim, "wider": wider}
    return "assumed", "unchecked", {"columns": evidence.spare_columns}


def collinearity(evidence: Evidence) -> Ruling:
    if not evidence.inflation:
        return "single", "pass", {}
    worst = max(evidence.inflation, key=lambda inflation: inflation.widening)
    stated = {name for c in evidence.claims if c.effect for name in c.effect.driver.node.names}
    matters = any(i.widening**2 > 10 and stated & set(i.columns) for i in evidence.inflation)
    if worst.widening**2 < 5:
        return "fine", "pass", {"worst": worst}
    return "high", "caution" if matters else "allowed", {"worst": worst}


def _effective_df(evidence: Evidence) -> float:
    values = [evidence.intervals.detail("df", claim.target) for claim in evidence.claims]
    return min((value for value in values if np.isfinite(value)), default=np.nan)


def _least_covered(evidence: Evidence) -> Claim:
    return min(evidence.claims, key=lambda c: np.nan_to_num(evidence.coverage(c.target), nan=1))


def sample_size(evidence: Evidence) -> Ruling:
    claim, df = _least_covered(evidence), _effective_df(evidence)
    coverage, miss = evidence.coverage(claim.target), 1 - evidence.problem.level
    events = evidence.classification
    facts = {"df": df, "claim": claim, "coverage": coverage, "events": events}
    withheld = [c for c in evidence.claims if not evidence.intervals.of(c.target).exists]
    if withheld:
        is_all = len(withheld) == len(evidence.claims)
        return "withheld", "problem" if is_all else "caution", facts | {"claim": withheld[0]}
    noise = 2 * np.sqrt(miss * (1 - miss) / evidence.audit.runs) if evidence.audit else 0
    shortfall = evidence.problem.level - coverage - noise
    if shortfall > min(0.025, max(miss, 0.01)):
        return "short", "problem" if shortfall > 0.07 else "caution", facts
    if events and events.events_per_coefficient < EVENTS_PER_COEFFICIENT:
        return "events", "caution", facts
    if df < FEW_EFFECTIVE_DF:
        return "thin", "caution", facts
    return "fine", "pass", facts


BOTH = ("linear", "logistic")
TOPICS: tuple[tuple[Callable[[Evidence], Ruling], tuple[str, ...]], ...] = (
    (linearity, BOTH),
    (spread, ("linear",)),
    (normality, ("linear",)),
    (calibration, ("logistic",)),
    (independence, BOTH),
    (influence, BOTH),
    (collinearity, BOTH),
    (sample_size, BOTH),
)


def weigh_concerns(evidence: Evidence) -> list[Concern]:
    family = evidence.fit.design.family
    return [
        Concern(rule.__name__, *rule(evidence)) for rule, families in TOPICS if family in families
    ]
