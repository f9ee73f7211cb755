"""Page one: the effects in words, one chart, and the verdict."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup

from ...results.estimands import Scenario
from ...results.quantity import phrase
from ...results.verdict import Concern
from ..document import Block, Bullets, Callout, Paragraph, Text, plain
from ..export.repeat import remedy_command
from ..text.remedy import remedy_text
from ..text.view import FitView
from .headline_chart import headline_chart
from .intervals import agreement_phrase

LEAST_ROOM = 0.7  # inches, by a count that errs by about as much on the safe side
LONGEST_COMMAND = 200  # on page one; the trust card gives any command in full


def answer_section(v: FitView) -> list[Block]:
    statements, verdict = statement_bullets(v), verdict_box(v)
    scope = Paragraph(v.tell(v.results.scope), "note")
    if 0 < len(command := remedy_command(v.results)) <= LONGEST_COMMAND:
        *advice, closing = verdict.paragraphs
        verdict = replace(verdict, paragraphs=[*advice, v.say("command", text=command), closing])
    room = _room_for_chart(v, statements, scope, verdict)
    blocks: list[Block] = [*filter(None, [headline_chart(v, room)]), verdict]
    # The verdict must be on page one, even if the chart cannot be.
    return [statements, scope, *(blocks if room > LEAST_ROOM else blocks[::-1])]


def statement_bullets(v: FitView) -> Bullets:
    return Bullets([v.tell(said.phrases) for said in v.results.statements], "lead")


def verdict_box(v: FitView) -> Callout:
    results = v.results
    verdict, remedy = results.verdict, results.remedy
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
    if cure and cure.set_aside and not v.is_robust and concerns[-1].topic == "linearity":
        caveats[-1] = v.say("bent_by_outliers", rows=v.named(cure.set_aside))
    caveats += [remedy_text(v)] if remedy else []
    # What a robust fit or the weights did to the answer is said whatever else there is.
    standing = (c for c in verdict.concerns if c.key in ("outliers_aside", "weighting_matters"))
    caveats[:0] = [
        v.say(f"caveat_{c.key}", **c.facts) for c in standing if all(c is not x for x in concerns)
    ]
    if verdict.agreement.dissent:
        is_cause = not any(concern.is_raised for concern in concerns)
        disagreement = v.tell([agreement_phrase(results, verdict.agreement)])
        caveats = [disagreement, *caveats] if is_cause else caveats
    grave = [f for f in results.findings if f.priority == "page_one"]
    if grave and len(caveats) < 2:
        caveats.append(v.words.finding(grave[0]))
    caveats += _unchecked(v, verdict.concerns)[: max(2 - len(caveats), verdict.grade == "sound")]
    support = [_basis(v)]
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


def _basis(v: FitView) -> Markup:
    results, summary = v.results, v.results.summary
    explains = v.family.is_least_squares and results.formula.intercept and v.scale != "chance"
    more = None
    if results.checks and results.checks.discrimination:
        more = phrase("with_events", events=results.checks.discrimination.events)
    elif np.isfinite(summary.within_r_squared):
        more = phrase("explained_within", share=summary.within_r_squared)
    elif explains and v.variables:
        more = phrase("explained_share", share=summary.r_squared)
    return v.say("basis", trials=results.rows.total_weight, more=more)


def _audit_sentence(v: FitView) -> Markup:
    results = v.results
    asked = [one for said in results.statements if said.is_asked for one in said.quantities]
    stated = asked or results.predictors or results.claims
    if not (audited := [one for one in stated if np.isfinite(one.recommended.coverage)]):
        return Markup()
    worst = min(audited, key=lambda one: one.by("classical").coverage)
    recommended, classical = (worst.by(method).coverage for method in ("", "classical"))
    return v.say(
        "audit_sentence",
        claim=worst,
        recommended=recommended,
        classical=classical if classical < recommended - 0.025 else np.nan,
        predicted=isinstance(worst.estimand, Scenario),
    )


def _fragility_sentence(v: FitView) -> Markup:
    """A sentence where a clear result hangs on one row or cluster, or on unusually few."""
    single = (said for said in v.results.statements if said.kind in ("effect", "jump"))
    clear = [said.quantities[0].estimand for said in single if said.facts["clear"]]
    for fragility in v.results.fragility:
        removal = fragility.removal
        if not (fragility.quantity.estimand in clear and removal and removal.refit):
            continue
        count, typical = len(removal.identities), removal.typical
        if count < max(typical / 2, 2):
            facts = {"count": count, "out_of": removal.out_of, "is_few": count < typical / 2}
            return v.say("fragility_sentence", claim=fragility.quantity, typical=typical, **facts)
    return Markup()


def _room_for_chart(v: FitView, statements: Bullets, scope: Paragraph, verdict: Callout) -> float:
    """Inches left on a Letter page, from a cautious count of the lines of text."""

    def inches(text: Text, letters: int, line: float) -> float:
        width = sum(1 if letter < "\u1100" else 2 for letter in plain(text))
        return -(-width // letters) * line + 0.07

    options = v.results.options
    used = 3.35 + 0.35 * (len(options.title or "") > 42 or len(v.subject) > 14)
    used += sum(inches(text, 84, 0.215) for text in statements.items) + inches(
        scope.text, 120, 0.16
    )
    used += sum(inches(text, 98, 0.19) for text in verdict.paragraphs)
    used += sum(
        inches(text, 104, 0.19) for text in options.text.get("answer", "").split("\n\n") if text
    )
    return (9.4 if options.paper == "letter" else 10.1) - used
