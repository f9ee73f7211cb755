"""The statements of page one, worded once for the page, the terminal and the JSON."""

from dataclasses import asdict
from typing import Any

from markupsafe import Markup

from ..diagnostics.verdict.statements import Statement
from .document import plain
from .phrases import phrase_of
from .view import FitView


def sentences(v: FitView) -> list[Markup]:
    answer = v.analysis.answer
    said = [sentence(v, statement) for statement in answer.statements]
    if answer.unstated:
        names = [
            (s.has_finding, v.name_of(s.covariate.node)) for s in answer.unstated if s.covariate
        ]
        clear, unclear = ([n for found, n in names if found == wanted] for wanted in (True, False))
        said.append(v.say("other_variables", clear=clear, unclear=unclear))
    return said


def sentence(v: FitView, statement: Statement) -> Markup:
    analysis = v.analysis
    if statement.covariate is None:
        if not _is_mean(v):
            return v.say("no_effects")
        return v.say("mean_sentence", interval=v.interval(statement.claims[0]))
    remark = ""
    if analysis.verdict:
        place = [id(other) for other in analysis.answer.statements].index(id(statement))
        remark = analysis.verdict.agreement.remarks[place]
    gaps = [phrase_of(v, claim, statement) for claim in statement.claims]
    if statement.groups:
        return v.say("factor_sentence", statement=statement, gaps=gaps, remark=remark)
    if not statement.has_direction:
        return v.say("curve_sentence", s=gaps[0])
    return v.say("effect_sentence", s=gaps[0], remark=remark)


def _is_mean(v: FitView) -> bool:
    return not v.analysis.covariates and v.coefficients == 1 and v.design.formula.intercept


def statements_json(v: FitView) -> list[dict[str, Any]]:
    answer = v.analysis.answer
    facts = [_facts(v, statement) for statement in answer.statements]
    if answer.unstated:
        facts.append({"kind": "others", "clear": any(s.has_finding for s in answer.unstated)})
    texts = (plain(text).replace("\u00a0", " ") for text in sentences(v))
    return [
        {"kind": one["kind"], "text": text} | one for one, text in zip(facts, texts, strict=True)
    ]


def _facts(v: FitView, statement: Statement) -> dict[str, Any]:
    claim = statement.claims[0]
    numbers = claim.interval(v.analysis.estimates).ends
    if not (effect := claim.effect):
        if not _is_mean(v):
            return {"kind": "none", "clear": False}
        return {"kind": "mean", "clear": claim.interval(v.analysis.estimates).exists, **numbers}
    return {
        "kind": "groups" if statement.groups else "jump" if effect.covariate.cutoffs else "effect",
        "clear": statement.is_clear,
        "variable": effect.covariate.name,
        "level": effect.level or None,
        "reference": effect.reference or None,
        "step": None if effect.level else asdict(effect.step),
        **numbers,
        "p_value": statement.p_value,
    }
