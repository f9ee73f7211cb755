"""The statements of page one, worded once for the page, the terminal and the JSON."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from markupsafe import Markup

from ..diagnostics.verdict.claims import Claim
from ..diagnostics.verdict.statements import Statement
from ..effects.marginal import Effect
from ..inference.estimates import Interval
from .asked import (
    Said,
    beside_sentence,
    contrast_sentence,
    importance_sentence,
    prediction_sentences,
    ranking_of,
    unanswered,
)
from .document import plain
from .phrases import phrase_of
from .view import FitView


def sentences(v: FitView) -> list[Markup]:
    return [text for _, text in _in_order(v)]


def statements_json(v: FitView) -> list[dict[str, Any]]:
    return [
        {"kind": facts["kind"], "text": plain(text).replace("\u00a0", " ")} | facts
        for facts, text in _in_order(v)
    ]


def _in_order(v: FitView) -> Iterator[Said]:
    """Contrasts and comparisons, then predictions and importance, then the variables."""
    answer = v.analysis.answer
    asked = [s for s in answer.statements if s.is_asked]
    yield from unanswered(v)
    for statement in asked:
        yield from _with_other_models(v, statement)
    yield from prediction_sentences(v)
    yield from importance_sentence(v)
    for statement in (s for s in answer.statements if not s.is_asked):
        yield from _with_other_models(v, statement)
    if answer.unstated:
        names = [
            (s.has_finding, v.name_of(s.covariate.node)) for s in answer.unstated if s.covariate
        ]
        clear, unclear = ([n for found, n in names if found == wanted] for wanted in (True, False))
        text = v.say("other_variables", clear=clear, unclear=unclear)
        yield {"kind": "others", "clear": bool(clear)}, text


def _with_other_models(v: FitView, statement: Statement) -> Iterator[Said]:
    yield _facts(v, statement), sentence(v, statement)
    yield from beside_sentence(v, statement)


def sentence(v: FitView, statement: Statement) -> Markup:
    analysis, remark = v.analysis, ""
    if analysis.verdict:
        place = [id(other) for other in analysis.answer.statements].index(id(statement))
        remark = analysis.verdict.agreement.remarks[place]
    if statement.claims[0].contrast:
        return contrast_sentence(v, statement, remark)
    if statement.covariate is None:
        if not _is_mean(v):
            return v.say("no_effects")
        ends = v.family.mean(np.array([*v.interval(statement.claims[0]).ends.values()]))
        return v.say("mean_sentence", interval=Interval(*ends * (100 if v.is_logistic else 1)))
    gaps = [phrase_of(v, claim, statement) for claim in statement.claims]
    facts = {"statement": statement, "gaps": gaps, "remark": remark}
    if statement.by:
        return v.say("subgroups_sentence", by=v.name_of(statement.by.node), **facts)
    if statement.groups:
        return v.say("factor_sentence", ranking=ranking_of(v, statement), **facts)
    if not statement.has_direction:
        return v.say("curve_sentence", s=gaps[0])
    return v.say("effect_sentence", s=gaps[0], remark=remark)


def _is_mean(v: FitView) -> bool:
    return not v.analysis.covariates and v.coefficients == 1 and v.design.formula.intercept


def _facts(v: FitView, statement: Statement) -> dict[str, Any]:
    claim = statement.claims[0]
    interval = claim.interval(v.analysis.estimates)
    found = {"clear": statement.is_clear, "p_value": statement.p_value}
    if claim.contrast:
        name = claim.contrast.name or claim.contrast.text
        return {"kind": "contrast", "name": name, **v.worded(interval, claim).ends, **found}
    if not (effect := claim.effect):
        if not _is_mean(v):
            return {"kind": "none", "clear": False}
        return {"kind": "mean", "clear": interval.exists, **interval.ends}
    if statement.by:
        names = {"variable": effect.covariate.name, "by": statement.by.name}
        return {"kind": "subgroups", **names, **found}
    return {
        "kind": "groups" if statement.groups else "jump" if effect.covariate.cutoffs else "effect",
        "variable": effect.covariate.name,
        "level": effect.level or None,
        "reference": effect.reference or None,
        "step": None if effect.level else asdict(effect.step),
        **interval.ends,
        **_in_counts(v, claim),
        **_over_time(v, effect),
        **found,
    }


def _over_time(v: FitView, effect: Effect) -> dict[str, Any]:
    facts: dict[str, Any] = {"horizon": effect.covariate.horizon}
    if effect.immediate:
        facts["immediate"] = v.analysis.estimates.of(effect.immediate).ends
    return facts if effect.covariate.horizon else {}


def _in_counts(v: FitView, claim: Claim) -> dict[str, Any]:
    """The JSON keeps to the response's units, and gives the ratio that is printed beside them."""
    if not (claim.effect and v.family.is_multiplicative):
        return {}
    estimates = v.analysis.estimates
    ratio = {end: np.exp(min(x, 700)) for end, x in claim.interval(estimates).ends.items()}
    return replace(claim, target=claim.effect.whole).interval(estimates).ends | {
        "rate_ratio": ratio
    }
