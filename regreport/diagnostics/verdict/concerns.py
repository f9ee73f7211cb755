"""The rows of the trust card. Each weighs the size of a problem as well as its p-value."""

from collections.abc import Callable, Iterable

import numpy as np

from ...core.arrays import evenly_spread, largest_known
from ...design.weights import FEW_VALUES
from ...effects.claims import Claim
from ...inference.estimates import interval_of
from ...inference.methods import METHODS
from ...results.verdict import Concern
from ..checks.collinearity import variance_inflation
from ..checks.columns import baseline_terms
from ..checks.data_faults import LARGE_PILE
from ..checks.influence import tail_index
from ..checks.tests import moments
from .data_quality import data_quality
from .evidence import FEW_DF, Evidence, Ruling
from .independence import independence, omitted
from .influential_rows import influence
from .linearity import linearity
from .model_choice import dispersion, outliers, weighting
from .staggered import staggered
from .widths import against_recommended, widest_gap

FEWEST_DF_IF_PERSISTENT = 5  # prewhitening then adds noise that the df do not count
EVENTS_PER_COEFFICIENT = 10  # the usual rule (Peduzzi and others, 1996)
TOO_UNEVEN_FOR_CHANCE = 0.005  # so one honest trial in 200 is doubted
NO_MEAN_IN_SIGHT = 1.5  # a tail index; a skewed amount of money seldom shows less


def _p_value(evidence: Evidence, check: str) -> float:
    return evidence.checks[check].p_value if check in evidence.checks else np.nan


def spread(evidence: Evidence) -> Ruling:
    fit, model = evidence.fit, evidence.spread
    assert model
    if fit.design.rows.is_independent:
        facts = against_recommended(evidence)
    else:  # the recommended interval also allows for dependence, which is another row's matter
        robust, of = METHODS["hc2"].compute(evidence.task), evidence.estimates.of
        centres = evidence.task.estimates
        facts = widest_gap(
            evidence, lambda t: of(t, "classical").width / interval_of(t, robust, centres).width
        )
    tests = {name: _p_value(evidence, name) for name in ("breusch_pagan", "ncv")}
    sizes, _ = model.on_fitted_rows()
    low, high = np.quantile(sizes, [0.1, 0.9])
    trend = np.corrcoef(np.log(sizes), fit.predictor)[0, 1] if high > low else 0
    source = model.shapes[0].source if model.shapes else None
    way = "" if not abs(trend) > 0.9 else "widens" if trend > 0 else "narrows"
    facts |= {"tests": tests, "factor": high / low if high > 1.2 * low else None}
    facts |= {"source": source, "way": way}
    is_off = abs(np.log(facts["ratio"])) > 0.1
    if (tests["breusch_pagan"] < 0.01 and is_off) or (
        high > 1.5 * low and (tests["breusch_pagan"] < 0.05 or high > 2.2 * low or is_off)
    ):
        return "uneven", "allowed", facts
    if fit.df < FEW_DF or np.isnan(tests["breusch_pagan"]):
        return "untested", "unchecked", facts
    return ("slight" if tests["breusch_pagan"] < 0.05 else "fine"), "pass", facts


def _tails(evidence: Evidence) -> tuple[float, float, bool]:
    """Hill's index means nothing on a few-valued response, or across a heap of zeros."""
    assert evidence.spread
    y, residuals = evidence.fit.design.y, evidence.spread.on_fitted_rows()[1]
    if len(np.unique(y[evenly_spread(len(y), 20_000)])) <= FEW_VALUES:
        return np.inf, np.inf, True
    is_heaped = bool(np.mean(y == 0) > LARGE_PILE)
    return *tail_index(residuals[y != 0] if is_heaped else residuals), is_heaped


def normality(evidence: Evidence) -> Ruling:
    fit = evidence.fit
    assert evidence.spread
    skewness, kurtosis = moments(fit)
    index, error, is_heaped = _tails(evidence)
    p_value = _p_value(evidence, "shapiro_wilk")
    claim = _least_covered(evidence)
    facts = {"skewness": skewness, "kurtosis": kurtosis, "p_value": p_value, "index": index}
    facts |= {
        "coverage": evidence.estimates.of(claim.target).coverage,
        "few": _effective_df(evidence) < 25,
    }
    if index + 1.3 * error < 2 and kurtosis > 8:
        is_grave = index + 1.3 * error < NO_MEAN_IN_SIGHT and not is_heaped
        return "wild", "problem" if is_grave else "caution", facts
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
    gap = float(np.mean(np.abs(bins.observed - bins.predicted)))
    facts = {"outside": bins.outside, "bins": len(bins.observed), "gap": gap}
    is_off = bins.outside > max(0.2 * len(bins.observed), 2) and facts["gap"] > 0.02
    return ("off", "caution", facts) if is_off else ("fine", "pass", facts)


def collinearity(evidence: Evidence) -> Ruling:
    if evidence.answer.lost:
        return "exact", "caution", {"lost": evidence.answer.lost}
    if not evidence.inflation:
        return "single", "pass", {}
    worst = max(evidence.inflation, key=lambda inflation: inflation.widening)
    stated = {name for c in evidence.claims if c.covariate for name in c.covariate.node.names}
    if worst.widening**2 < 5:
        return "fine", "pass", {"worst": worst, "overlaps": worst.widening >= 1.01}
    # What only overlaps with baselines is no worse off than if they were absorbed.
    within = variance_inflation(evidence.fit, baseline_terms(evidence.fit.design))
    matters = any(i.widening**2 > 10 and stated & set(i.columns) for i in within)
    return "high", "caution" if matters else "allowed", {"worst": worst}


def balance(evidence: Evidence) -> Ruling | None:
    pairs = [(one, baseline) for one in evidence.balances for baseline in one.baselines]
    if not pairs:
        return None
    found, worst = pairs[largest_known([-baseline.p_value for _, baseline in pairs])]
    if np.isnan(worst.p_value):
        return "untested", "unchecked", {}
    facts = {
        "assigned": found.variable.node,
        "worst": worst.node,
        "gap": worst.gap,
        "p_value": len(pairs) * worst.p_value,
    }
    is_odd = len(pairs) * worst.p_value < TOO_UNEVEN_FOR_CHANCE
    return ("uneven", "caution", facts) if is_odd else ("fine", "pass", facts)


def _effective_df(evidence: Evidence) -> float:
    values = [evidence.estimates.of(claim.target).df for claim in evidence.claims]
    return min((value for value in values if np.isfinite(value)), default=np.nan)


def _least_covered(evidence: Evidence) -> Claim:
    shares = [evidence.estimates.of(claim.target).coverage for claim in evidence.claims]
    return evidence.claims[largest_known(np.negative(shares))]


def sample_size(evidence: Evidence) -> Ruling:
    claim, df = _least_covered(evidence), _effective_df(evidence)
    coverage, miss = evidence.estimates.of(claim.target).coverage, 1 - evidence.task.level
    events = evidence.classification
    facts = {"df": df, "claim": claim, "coverage": coverage}
    facts["events"] = events and events.discrimination
    withheld = [c for c in evidence.claims if not evidence.estimates.of(c.target).exists]
    if withheld:
        is_all = len(withheld) == len(evidence.claims)
        return "withheld", "problem" if is_all else "caution", facts | {"claim": withheld[0]}
    noise = 2 * np.sqrt(miss * (1 - miss) / evidence.audit.runs) if evidence.audit else 0
    shortfall = evidence.task.level - coverage - noise
    if shortfall > min(0.025, max(miss, 0.01)):
        return "short", "problem" if shortfall > 0.07 else "caution", facts
    if events and events.discrimination.events_per_coefficient < EVENTS_PER_COEFFICIENT:
        return "events", "caution", facts
    fit = evidence.fit
    if fit.family.is_multiplicative and not (fit.design.y % 1).any():
        total = np.sum(fit.counts * fit.design.y)
        stated = {t for c in evidence.claims if c.covariate for t in c.covariate.terms}
        baselines = [-1, *{*baseline_terms(fit.design)} - stated]  # which bias no rate ratio
        slopes = max(int(np.sum(~np.isin(fit.term_of, baselines))), 1)
        if total < EVENTS_PER_COEFFICIENT * slopes:
            return "counts", "caution", facts | {"total": total}
    is_persistent = evidence.durbin_watson < 0.8
    if df < (
        FEWEST_DF_IF_PERSISTENT if is_persistent else evidence.task.geometry.dependence.fewest_df
    ):
        return "thin", "caution", facts
    return "fine", "pass", facts


Rule = Callable[[Evidence], Ruling | list[Ruling] | None]
TOPICS: dict[str, Rule] = {
    "data": data_quality, "linearity": linearity, "spread": spread, "normality": normality,
    "calibration": calibration, "independence": independence, "omitted": omitted,
    "influence": influence, "collinearity": collinearity, "sample_size": sample_size,
    "balance": balance, "dispersion": dispersion, "outliers": outliers, "weighting": weighting,
    "staggered": staggered,
}  # fmt: skip
OF_SOME_FAMILIES = ("spread", "normality", "calibration", "dispersion", "outliers")
USE_THE_AUDIT = ("normality", "sample_size")


def weigh_concerns(evidence: Evidence, topics: Iterable[str] = TOPICS) -> list[Concern]:
    concerns = []
    for topic in topics:
        applies = topic not in OF_SOME_FAMILIES or topic in evidence.fit.family.topics
        if applies and (found := TOPICS[topic](evidence)):
            rulings = found if isinstance(found, list) else [found]
            concerns += [Concern(topic, *ruling) for ruling in rulings]
    return concerns
