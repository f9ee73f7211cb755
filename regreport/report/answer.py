"""Page one: the effects in words, one chart, and the verdict."""

import numpy as np

from ..document import Block, Bullets, Callout, Paragraph, Text, plain
from ..verdict.evidence import Claim
from ..verdict.headline import MOST_LEVELS
from .headline_chart import headline_chart
from .voice import Voice

GRAVE_FINDINGS = (
    "rows_dropped",
    "aliased",
    "total_kept",
    "removed_nothing",
    "weights_not_counts",
    "partly_labelled",
    "likely_code",
)
UNDERMINE_THE_AUDIT = ("linearity_wrong", "linearity_likely", "sample_size_short", "normality_wild")


def answer_section(v: Voice) -> list[Block]:
    statements, scope, verdict = answer_text(v)
    chart = headline_chart(v, _room_for_chart(v, statements, scope, verdict))
    return [statements, scope, *([chart] if chart else []), verdict]


def answer_text(v: Voice) -> tuple[Bullets, Paragraph, Callout]:
    analysis = v.analysis
    stated = [claim.effect for claim in analysis.claims if claim.effect]
    is_clear = {e.driver.node for e in stated if analysis.intervals.of(e.stated).sign}
    clear_first = sorted(stated, key=lambda effect: effect.driver.node not in is_clear)
    sentences: list[Text] = [v.say("effect_sentence", s=v.said(effect)) for effect in clear_first]
    if not analysis.drivers and v.coefficients == 1 and v.design.formula.intercept:
        sentences = [v.say("mean_sentence", interval=v.interval(analysis.claims[0]))]
    elif v.compares_groups and len(analysis.terms) == 1 < analysis.terms[0].df:
        test, name = analysis.terms[0], v.naming.term(v.design.formula.terms[0])
        if np.isfinite(test.p_robust):
            facts = {"variable": name, "count": test.df + 1, "p_value": test.p_robust}
            sentences.insert(0, v.say("groups_differ", **facts))
    focus = bool(analysis.options.focus)
    named = {effect.driver.node for effect in stated}
    others = [v.name_of(d.node) for d in analysis.drivers if d.node not in named and focus]
    counts = {"stated": len(stated), "total": len(analysis.effects)}
    counts["large_factor"] = any(len(e.driver.column.levels) > MOST_LEVELS + 1 for e in stated)
    scope = v.say("answer_scope", adjusted_for=others, focused=focus, **counts) if stated else ""
    return (
        Bullets(sentences or [v.say("no_effects")], "lead"),
        Paragraph(scope, "note"),
        _verdict(v),
    )


def _verdict(v: Voice) -> Callout:
    analysis = v.analysis
    verdict = analysis.verdict
    if verdict is None:
        return Callout("problem", v.words.label("grade.problem"), [v.say("perfect_fit")])
    caveats = [v.say(f"caveat_{concern.key}", **concern.facts) for concern in verdict.caveats]
    caveats += [v.say("odds_disagree", claim=claim) for claim in verdict.odds_dissent[:1]]
    grave = [f for f in analysis.findings if f.key in GRAVE_FINDINGS and f.severity == "caution"]
    if grave and len(caveats) < 2:
        caveats.append(v.words.finding(grave[0]))
    if any(concern.case == "untested" for concern in verdict.concerns) and len(caveats) < 2:
        caveats.append(v.say("some_unchecked"))
    if not caveats and not verdict.dissent:
        caveats = [v.say("nothing_found")]
    keys = {concern.key for concern in verdict.concerns}
    # Intervals that share a false assumption agree with each other, and the audit shares it too.
    is_blind = keys & {"independence_undeclared", "independence_drifting"}
    support: list[Text] = (
        []
        if is_blind
        else [v.say("agreement", suited=len(verdict.suited), dissent=verdict.dissent)]
    )
    if not is_blind and not keys & set(UNDERMINE_THE_AUDIT):
        support.append(_audit_sentence(v))
    support.append(_fragility_sentence(v))
    closing = v.words.say("joined", sentences=support)
    title = v.words.label(f"grade.{verdict.grade}")
    return Callout(verdict.grade, title, [*caveats, closing] if closing else caveats)


def _audit_sentence(v: Voice) -> Text:
    evidence = v.analysis.evidence
    assert evidence
    audited = [claim for claim in evidence.claims if np.isfinite(evidence.coverage(claim.target))]
    if not audited:
        return ""
    claim = min(audited, key=lambda one: evidence.coverage(one.target, "classical"))
    recommended, classical = (evidence.coverage(claim.target, m) for m in ("", "classical"))
    return v.say("audit_sentence", claim=claim, recommended=recommended, classical=classical)


def _fragility_sentence(v: Voice) -> Text:
    """Only where a clear result hangs on one row or cluster, or on unusually few."""
    for fragility in v.analysis.fragility:
        removal, effect = fragility.removal, fragility.effect
        if removal and removal.refit and len(removal.units) < max(removal.typical / 2, 2):
            facts = {
                "count": len(removal.units),
                "out_of": removal.out_of,
                "typical": removal.typical,
            }
            return v.say("fragility_sentence", claim=Claim(effect.stated, effect), **facts)
    return ""


def _room_for_chart(v: Voice, statements: Bullets, scope: Paragraph, verdict: Callout) -> float:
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
