"""The section that sets the intervals side by side."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.options import PAIRS
from ...results.estimands import Change, Combination
from ...results.fit import Results
from ...results.intervals import Interval
from ...results.quantity import Phrase, Quantity, phrase
from ...results.verdict import Agreement
from ..charts import ranges
from ..charts.ranges import line_of
from ..document import Block, Figure, Panel, Paragraph, Row, Table, Text
from ..text import digits
from ..text.stated import StatedChange, shown
from ..text.view import FitView

MOST_CLAIMS = 3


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


def intervals_section(v: FitView, notes: list[Block]) -> list[Block]:
    results, checks, verdict = v.results, v.results.checks, v.results.verdict
    if not (checks and verdict):
        return []
    agreement, dissent = verdict.agreement, verdict.agreement.dissent
    ranked = sorted(
        results.claims, key=lambda c: (c.estimand not in dissent, -c.recommended.clarity)
    )
    compared = [
        (claim, list(dict.fromkeys(main_methods(results) + dissent.get(claim.estimand, []))))
        for claim in results.claims
        if any(claim is one for one in ranked[:MOST_CLAIMS])
    ]
    texts = [v.say("intervals_intro", method=results.method)]
    # Intervals that share a false assumption agree with each other.
    is_blind = any(c.topic == "independence" and c.is_raised for c in verdict.concerns)
    if dissent or not (is_blind or {*agreement.remarks} - {"", "picked"}):
        texts.append(v.tell([agreement_phrase(results, agreement)]))
    if audit := checks.audit:
        shapes = [node or v.words.label("fitted_value") for node in audit.spread_by]
        kind = "signs" if v.is_robust else "errors" if v.family.has_dispersion else "outcomes"
        drawn = phrase(f"audit_{kind}", shapes=shapes, inner=audit.inner_resamples)
        texts.append(v.say("audit_method", runs=audit.runs, drawn=drawn))
    caption = v.say(
        "comparison_caption", audited=results.is_audited, histograms=results.is_resampled
    )
    figures = [
        Figure(v.say("comparison_again") if place else caption, _panels(v, claim, methods))
        for place, (claim, methods) in enumerate(compared)
    ]
    table = _table(v, compared, agreement.suited)
    return [*map(Paragraph, filter(None, texts)), *notes, table, *figures]


def _title(v: FitView, claim: Quantity) -> Text:
    stated = v.stated(claim)
    return stated.name_and_step(100) if isinstance(stated, StatedChange) else stated.name


def _table(v: FitView, compared: list[tuple[Quantity, list[str]]], suited: list[str]) -> Table:
    rows, any_unsuited, is_audited = [], False, v.results.is_audited
    for claim, methods in compared:
        value, like = v.stated(claim).value(claim.estimate), yardstick(claim)
        rows.append(Row([v.say("claim_heading", name=_title(v, claim), value=value)], "group"))
        for method in methods:
            found, interval = claim.by(method), claim.worded(method)
            name, is_recommended = v.words.label(f"method.{method}"), method == v.results.method
            if is_recommended or (method not in suited and interval.exists):
                name += f" ({v.words.label('recommended' if is_recommended else 'unsuited')})"
                any_unsuited |= not is_recommended
            cells = [
                name,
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
            rows.append(Row(cells, "marked" if is_recommended else ""))
    header = v.labels("method", "lower", "upper", "width")
    header += v.labels("coverage", "typical_width") if is_audited else []
    note = v.say("intervals_note", audited=is_audited, unsuited=any_unsuited)
    return Table(v.say("intervals_caption"), header, rows, "lrrrrr"[: len(header)], note)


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
    axis = name if isinstance(claim.estimand, Combination) else v.modelled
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
