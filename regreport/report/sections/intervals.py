"""The section that sets the intervals side by side."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.options import PAIRS
from ...results.estimands import Change, Combination, Scenario
from ...results.fit import Results
from ...results.intervals import Interval
from ...results.quantity import Phrase, Quantity, phrase
from ...results.verdict import Agreement
from ..charts import ranges
from ..charts.ranges import line_of
from ..document import Block, Cell, Figure, Panel, Paragraph, Row, Table, Text
from ..text import digits
from ..text.stated import StatedChange, shown
from ..text.view import FitView

MOST_CLAIMS = 3
MOST_ACROSS, MOST_DOWN = 5, 6


def main_methods(results: Results) -> list[str]:
    wanted = (results.method, "classical", *PAIRS, *results.options.methods)
    return [name for name in dict.fromkeys(wanted) if name in results.coefficients[0].by_method]


def yardstick(quantity: Quantity) -> Interval:
    """The interval whose width decides the digits of all the others."""
    return quantity.worded("" if quantity.recommended.exists else "classical")


def agreement_phrase(results: Results, agreement: Agreement) -> Phrase:
    suited = len(agreement.suited)
    if not agreement.dissent:
        return phrase("agreement", suited=suited)
    (estimand, methods), *others = agreement.dissent.items()
    claim = next(one for one in results.claims if one.estimand == estimand)
    facts = {"clear": bool(claim.recommended.sign), "count": len(methods), "others": len(others)}
    return phrase("disagreement", claim=claim, suited=suited, **facts)


def method_notes(v: FitView) -> list[Phrase]:
    """How often the intervals hold the truth, and where the methods would conclude otherwise."""
    results = v.results
    asked = [one for said in results.statements if said.is_asked for one in said.quantities]
    stated = asked or results.predictors or results.claims
    audited = [one for one in stated if np.isfinite(one.recommended.coverage)]
    # The audit takes the model and the declared structure for true, so it cannot vouch for them.
    raised = {concern.topic for concern in results.verdict.raised} if results.verdict else set()
    if results.forecast or not audited or raised - {"influence", "collinearity"}:
        return list(results.remarks)
    worst = min(audited, key=lambda one: one.by("classical").coverage)
    recommended, classical = (worst.by(method).coverage for method in ("", "classical"))
    audit = phrase(
        "audit_sentence",
        claim=worst,
        recommended=recommended,
        classical=classical if classical < recommended - 0.025 else np.nan,
        predicted=isinstance(worst.estimand, Scenario),
    )
    return [audit, *results.remarks]


def intervals_section(v: FitView, notes: list[Block]) -> list[Block]:
    results, verdict = v.results, v.results.verdict
    if not verdict:
        return []
    agreement, compared = verdict.agreement, _compared(results, verdict.agreement)
    said = [phrase("intervals_intro", method=results.method)]
    said += [phrase("of_the_ordinary_fit")] if results.options.event_study else []
    # Intervals that share a false assumption agree with each other.
    is_blind = any(c.topic == "independence" and c.is_raised for c in verdict.concerns)
    if agreement.dissent or not (is_blind or results.remarks):
        said.append(agreement_phrase(results, agreement))
    caption = v.say(
        "comparison_caption",
        audited=results.is_audited,
        histograms=compared[0][0].estimand in v.exhibits.draws,
    )
    table, chart = _side_by_side(v, agreement.suited), Figure(caption, _panels(v, *compared[0]))
    return [Paragraph(v.tell([*said, *method_notes(v)])), *notes, table, chart]


def further_comparisons(v: FitView) -> list[Block]:
    """How the audit was made, each method's width, and the charts after the first."""
    assert v.results.checks and v.results.verdict
    blocks: list[Block] = []
    if audit := v.results.checks.audit:
        shapes = [node or v.words.label("fitted_value") for node in audit.spread_by]
        kind = "signs" if v.is_robust else "errors" if v.family.has_dispersion else "outcomes"
        drawn = phrase(f"audit_{kind}", shapes=shapes, inner=audit.inner_resamples)
        blocks.append(Paragraph(v.say("audit_method", runs=audit.runs, drawn=drawn)))
    compared = _compared(v.results, agreement := v.results.verdict.agreement)
    blocks.append(_table(v, compared, agreement.suited))
    for claim, methods in compared[1:]:
        blocks.append(Figure(v.say("comparison_again"), _panels(v, claim, methods)))
    return blocks


def _shown(results: Results) -> list[Quantity]:
    """An event study has one method only, so there the ordinary fit stands in."""
    return results.clearest_slopes if results.options.event_study else results.claims


def _compared(results: Results, agreement: Agreement) -> list[tuple[Quantity, list[str]]]:
    """The disputed and the clearest estimates, each with the methods to show."""
    dissent = agreement.dissent
    ranked = sorted(
        _shown(results), key=lambda c: (c.estimand not in dissent, -c.recommended.clarity)
    )
    return [
        (claim, list(dict.fromkeys(main_methods(results) + dissent.get(claim.estimand, []))))
        for claim in _shown(results)
        if any(claim is one for one in ranked[:MOST_CLAIMS])
    ]


def _title(v: FitView, claim: Quantity) -> Text:
    stated = v.stated(claim)
    return stated.name_and_step(100) if isinstance(stated, StatedChange) else stated.name


def _side_by_side(v: FitView, suited: list[str]) -> Table:
    """The statements run down, and the main methods across."""
    results, methods, rows = v.results, main_methods(v.results)[:MOST_ACROSS], []
    for claim in _shown(results)[:MOST_DOWN]:
        rows += [_heading(v, claim), Row([interval_cell(v, claim, method) for method in methods])]
    header = [_method_name(v, one, suited) for one in methods]
    note = v.say(
        "side_by_side_note",
        audited=results.is_audited,
        unsuited=bool({*methods[1:]} - {*suited}) and not results.options.event_study,
        widened=any(claim.widening > 1 for claim in _shown(results)),
    )
    return Table(v.say("intervals_caption"), header, rows, "r" * len(methods), note)


def _heading(v: FitView, claim: Quantity) -> Row:
    value = v.stated(claim).value(claim.estimate)
    return Row([v.say("claim_heading", name=_title(v, claim), value=value)], "group")


def interval_cell(v: FitView, quantity: Quantity, method: str) -> Cell:
    share = quantity.by(method).coverage
    detail = v.say("covers", share=share) if np.isfinite(share) else ""
    return Cell(v.plain_span(quantity.worded(method), yardstick(quantity)), detail)


def _method_name(v: FitView, method: str, suited: list[str]) -> str:
    name = v.words.label(f"method.{method}")
    if method == v.results.method:
        return f"{name} ({v.words.label('recommended')})"
    is_given = any(claim.by(method).exists for claim in _shown(v.results))
    is_unsuited = is_given and method not in suited and not v.results.options.event_study
    return f"{name} ({v.words.label('unsuited')})" if is_unsuited else name


def _table(v: FitView, compared: list[tuple[Quantity, list[str]]], suited: list[str]) -> Table:
    rows, is_audited = [], v.results.is_audited
    for claim, methods in compared:
        rows.append(_heading(v, claim))
        like = yardstick(claim)
        for method in methods:
            found, interval = claim.by(method), claim.worded(method)
            cells = [
                _method_name(v, method, suited),
                *(shown(x, like) for x in (interval.lower, interval.upper, interval.width)),
            ]
            if is_audited:
                margin = (
                    f" ± {max(100 * found.coverage_error, 1):.0f}" if found.coverage < 0.995 else ""
                )
                stretch = interval.width / found.width if found.width else np.nan
                cells += [
                    digits.percent(found.coverage) + margin,
                    shown(found.typical_width * stretch, like),
                ]
            rows.append(Row(cells, "marked" if method == v.results.method else ""))
    header = v.labels("method", "lower", "upper", "width")
    header += v.labels("coverage", "typical_width") if is_audited else []
    note = v.say("intervals_note") if is_audited else ""
    return Table(v.say("widths_caption"), header, rows, "lrrrrr"[: len(header)], note)


def _panels(v: FitView, claim: Quantity, methods: list[str]) -> list[Panel]:
    lines, coverage = [], []
    for method in methods:
        label, is_recommended = v.words.label(f"method.{method}"), method == v.results.method
        lines.append(replace(line_of(label, claim.worded(method)), is_marked=is_recommended))
        share, error = 100 * claim.by(method).coverage, 100 * claim.by(method).coverage_error
        coverage.append(
            ranges.Line(
                label, share, share - 2 * error, min(share + 2 * error, 100), is_recommended
            )
        )
    height, name = ranges.height_for(len(lines), 0.17), v.stated(claim).name
    axis = name if isinstance(claim.estimand, Combination) else v.words.label("estimate")
    axis = v.say("change_axis") if isinstance(claim.estimand, Change) else axis
    draw = partial(
        ranges.comparison,
        lines=lines,
        name=axis,
        coverage=coverage if any(np.isfinite(line.estimate) for line in coverage) else [],
        level=v.results.options.level,
        label=v.words.label("axis.coverage"),
    )
    alt, title = v.say("comparison_alt", name=name), _title(v, claim)
    if (values := v.exhibits.draws.get(claim.estimand)) is None:
        return [Panel(draw, alt, 1, height, title)]
    line = line_of(v.words.label("axis.draws"), claim.worded())
    histogram = partial(ranges.histogram, values=values, line=line)
    return [
        Panel(draw, alt, 0.68, height, title),
        Panel(histogram, v.say("draws_alt", name=name), 0.32, height),
    ]
