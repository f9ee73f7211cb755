"""Page one: the effects in words, one chart, and the verdict."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from ...diagnostics.verdict.claims import Claim
from ...diagnostics.verdict.concerns import Concern
from ..document import Block, Bullets, Callout, Paragraph, Text, plain
from ..remedy import remedy_command, remedy_text
from ..sentences import sentences
from ..view import FitView
from .headline_chart import headline_chart

LEAST_ROOM = 0.7  # inches, by a count that errs by about as much on the safe side
LONGEST_COMMAND = 200  # on page one; the trust card gives any command in full


def answer_section(v: FitView) -> list[Block]:
    statements, scope, verdict = answer_text(v)
    if 0 < len(command := remedy_command(v.analysis)) <= LONGEST_COMMAND:
        *advice, closing = verdict.paragraphs
        verdict = replace(verdict, paragraphs=[*advice, v.say("command", text=command), closing])
    room = _room_for_chart(v, statements, scope, verdict)
    blocks: list[Block] = [*filter(None, [headline_chart(v, room)]), verdict]
    # The verdict must be on page one, even if the chart cannot be.
    return [statements, scope, *(blocks if room > LEAST_ROOM else blocks[::-1])]


def answer_text(v: FitView) -> tuple[Bullets, Paragraph, Callout]:
    analysis, answer = v.analysis, v.analysis.answer
    named = {s.covariate.node for s in (*answer.statements, *answer.unstated) if s.covariate}
    named |= {s.by.node for s in answer.statements if s.by}
    stated = [d for claim in answer.claims for d in analysis.variables_of(claim)]
    named |= {covariate.node for covariate in stated}
    causes = [d.node for d in stated if analysis.questions.is_randomised(d)]
    facts = {
        "causes": v.names_of(list(dict.fromkeys(causes))),
        "only_causes": len(causes) == len(stated),
        "picked": bool(answer.unstated),
        "paired": any(claim.widening > 1 for claim in answer.claims),
        "adjusted_for": [
            v.name_of(d.node) for d in analysis.covariates if d.node not in {*named, *answer.lost}
        ],
    }
    scope = v.say("answer_scope", **facts) if named else ""
    return Bullets(sentences(v), "lead"), Paragraph(scope, "note"), _verdict(v)


def _verdict(v: FitView) -> Callout:
    analysis = v.analysis
    verdict, remedy = analysis.verdict, analysis.remedy
    if verdict is None:
        return Callout("problem", v.words.label("grade.problem"), [v.say("perfect_fit")])
    concerns = verdict.caveats
    if remedy:  # its concern comes last, just before the advice
        is_cured = remedy.run and remedy.run.verdict and remedy.run.verdict.clears(concerns[0])
        is_symptom = is_cured and remedy.concern.topic == "normality"
        last = concerns[0] if is_symptom else remedy.concern
        concerns = [*[other for other in concerns if other.key != last.key][:1], last]
    caveats = [v.say(f"caveat_{concern.key}", **concern.facts) for concern in concerns]
    cure = remedy and remedy.run
    if (
        cure
        and cure.fit.set_aside is not None
        and not v.is_robust
        and concerns[-1].topic == "linearity"
    ):
        caveats[-1] = v.say(
            "bent_by_outliers", rows=FitView(cure, v.words).named_rows(cure.fit.set_aside)
        )
    caveats += [remedy_text(v)] if remedy else []
    # What a robust fit or the weights did to the answer is said whatever else there is.
    standing = (c for c in verdict.concerns if c.key in ("outliers_aside", "weighting_matters"))
    caveats[:0] = [
        v.say(f"caveat_{c.key}", **c.facts) for c in standing if all(c is not x for x in concerns)
    ]
    if dissent := verdict.agreement.dissent:
        is_cause = not any(concern.is_raised for concern in concerns)
        disagreement = v.say("agreement", suited=len(verdict.agreement.suited), dissent=dissent)
        caveats = [disagreement, *caveats] if is_cause else caveats
    grave = [f for f in analysis.findings if f.priority == "page_one"]
    if grave and len(caveats) < 2:
        caveats.append(v.words.finding(grave[0]))
    caveats += _unchecked(v, verdict.concerns)[: max(2 - len(caveats), verdict.grade == "sound")]
    classification = analysis.evidence and analysis.evidence.classification
    support = [v.say("basis", summary=analysis.summary, classification=classification)]
    # The audit takes the model and the declared structure for true, so it cannot vouch for them.
    if all(c.topic in ("influence", "collinearity") for c in verdict.concerns if c.is_raised):
        support += [_audit_sentence(v), _fragility_sentence(v)]
    closing = v.words.say("joined", sentences=support)
    title = v.words.label(f"grade.{verdict.grade}")
    return Callout(verdict.grade, title, [*(caveats or [v.say("nothing_found")]), closing])


def _unchecked(v: FitView, concerns: list[Concern]) -> list[Markup]:
    """One paragraph on the checks that could not be made, if there are any."""
    said = [v.say("some_unchecked")] if any(c.case == "untested" for c in concerns) else []
    said += [v.say("not_tried", **c.facts) for c in concerns if c.case == "untried"]
    return [v.words.say("joined", sentences=said)] if said else []


def _audit_sentence(v: FitView) -> Markup:
    evidence = v.analysis.evidence
    assert evidence
    asked = [claim for s in evidence.answer.statements if s.is_asked for claim in s.claims]
    predictions = None if asked else v.analysis.predictions
    audited = [
        claim
        for claim in (map(Claim, predictions.targets) if predictions else asked or evidence.claims)
        if np.isfinite(evidence.estimates.of(claim.target).coverage)
    ]
    if not audited:
        return Markup()
    claim = min(audited, key=lambda one: evidence.estimates.of(one.target, "classical").coverage)
    recommended, classical = (
        evidence.estimates.of(claim.target, m).coverage for m in ("", "classical")
    )
    facts = {"recommended": recommended, "classical": classical, "predicted": bool(predictions)}
    return v.say("audit_sentence", claim=claim, **facts)


def _fragility_sentence(v: FitView) -> Markup:
    """Only where a clear result hangs on one row or cluster, or on unusually few."""
    clear = [s.covariate for s in v.analysis.answer.statements if s.is_clear and not s.groups]
    for fragility in v.analysis.fragility:
        removal, effect = fragility.removal, fragility.effect
        if not any(effect.covariate is covariate for covariate in clear):
            continue
        if removal and removal.refit and len(removal.units) < max(removal.typical / 2, 2):
            facts = {
                "count": len(removal.units),
                "out_of": removal.out_of,
                "typical": removal.typical,
            }
            return v.say("fragility_sentence", claim=Claim(effect.stated, effect), **facts)
    return Markup()


def _room_for_chart(v: FitView, statements: Bullets, scope: Paragraph, verdict: Callout) -> float:
    """Inches left on a Letter page, from a cautious count of the lines of text."""

    def inches(text: Text, letters: int, line: float) -> float:
        width = sum(1 if letter < "\u1100" else 2 for letter in plain(text))
        return -(-width // letters) * line + 0.07

    options = v.analysis.options
    used = 3.35 + 0.35 * (len(options.title or "") > 42 or len(v.subject) > 14)
    used += sum(inches(text, 84, 0.215) for text in statements.items) + inches(
        scope.text, 120, 0.16
    )
    used += sum(inches(text, 98, 0.19) for text in verdict.paragraphs)
    used += sum(
        inches(text, 104, 0.19) for text in options.text.get("answer", "").split("\n\n") if text
    )
    return (9.4 if options.paper == "letter" else 10.1) - used
