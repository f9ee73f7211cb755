"""The section that sets the intervals side by side."""

from functools import partial

import numpy as np

from ...diagnostics.verdict.claims import Claim
from ...inference.coverage.audit import INNER_RESAMPLES
from ...inference.methods import PAIRS
from .. import digits
from ..charts import ranges
from ..document import Block, Figure, Panel, Paragraph, Row, Table, Text
from ..phrases import shown
from ..view import FitView

MOST_CLAIMS = 3


def main_methods(v: FitView) -> list[str]:
    estimates = v.analysis.estimates
    wanted = (estimates.recommended, "classical", *PAIRS, *v.analysis.options.methods)
    return [name for name in dict.fromkeys(wanted) if name in estimates.by_method]


def intervals_section(v: FitView, notes: list[Block]) -> list[Block]:
    analysis = v.analysis
    evidence, verdict = analysis.evidence, analysis.verdict
    if not (evidence and verdict):
        return []
    dissent = {id(claim): methods for claim, methods in verdict.agreement.dissent}
    ranked = sorted(
        analysis.claims,
        key=lambda c: (id(c) not in dissent, -analysis.estimates.of(c.target).clarity),
    )
    chosen = set(map(id, ranked[:MOST_CLAIMS]))
    compared = [
        (claim, list(dict.fromkeys(main_methods(v) + dissent.get(id(claim), []))))
        for claim in analysis.claims
        if id(claim) in chosen
    ]
    blocks: list[Block] = [
        Paragraph(v.say("intervals_intro", method=analysis.estimates.recommended))
    ]
    agreement = verdict.agreement
    # Intervals that share a false assumption agree with each other.
    is_blind = any(c.topic == "independence" and c.is_raised for c in verdict.concerns)
    if agreement.dissent or not (is_blind or {*agreement.remarks} - {"", "picked"}):
        facts = {"suited": len(agreement.suited), "dissent": agreement.dissent}
        blocks += [Paragraph(text) for text in v.words.paragraphs("agreement", v=v, **facts)]
    if evidence.audit:
        sources = [shape.source for shape in evidence.spread.shapes] if evidence.spread else []
        shapes = [
            v.name_of(source) if source else v.words.label("fitted_value") for source in sources
        ]
        inner = INNER_RESAMPLES * any(name in evidence.audit.coverage for name in PAIRS)
        blocks.append(
            Paragraph(v.say("audit_method", audit=evidence.audit, shapes=shapes, inner=inner))
        )
    has_draws = "pairs" in analysis.task.shared
    caption = v.say("comparison_caption", audited=bool(evidence.audit), histograms=has_draws)
    figures = [
        Figure(v.say("comparison_again") if place else caption, _panels(v, claim, methods))
        for place, (claim, methods) in enumerate(compared)
    ]
    return [*blocks, *notes, _table(v, compared), *figures]


def _title(v: FitView, claim: Claim) -> Text:
    return v.name_and_step(claim.effect, 100) if claim.effect else v.name(claim)


def coverage_cells(v: FitView, claim: Claim, method: str) -> tuple[float, float, float]:
    """The coverage, its Monte Carlo error, and the typical width on the wording's scale."""
    own = v.analysis.estimates.of(claim.target, method)
    stretch = v.interval(claim, method).width / own.width if own.width else np.nan
    return own.coverage, own.coverage_error, own.typical_width * stretch


def _table(v: FitView, compared: list[tuple[Claim, list[str]]]) -> Table:
    analysis = v.analysis
    assert analysis.evidence and analysis.verdict
    is_audited, suited = bool(analysis.evidence.audit), analysis.verdict.agreement.suited
    rows, any_unsuited = [], False
    for claim, methods in compared:
        rows.append(
            Row(
                [
                    v.say(
                        "claim_heading",
                        name=_title(v, claim),
                        value=v.value(claim.target.estimate, claim),
                    )
                ],
                "group",
            )
        )
        like = v.interval(claim) if v.interval(claim).exists else v.interval(claim, "classical")
        for method in methods:
            interval, is_own = v.interval(claim, method), method == analysis.estimates.recommended
            remark = (
                "recommended"
                if is_own
                else "unsuited"
                if method not in suited and interval.exists
                else ""
            )
            any_unsuited |= remark == "unsuited"
            name = v.words.label(f"method.{method}") + (
                f" ({v.words.label(remark)})" if remark else ""
            )
            cells = [
                name,
                *(shown(x, like) for x in (interval.lower, interval.upper, interval.width)),
            ]
            if is_audited:
                share, error, width = coverage_cells(v, claim, method)
                margin = f" ± {max(100 * error, 1):.0f}" if share < 0.995 else ""
                cells += [digits.percent(share) + margin, shown(width, like)]
            rows.append(Row(cells, "marked" if is_own else ""))
    header = v.labels(
        "method", "lower", "upper", "width", *["coverage", "typical_width"] * is_audited
    )
    note = v.say("intervals_note", audited=is_audited, unsuited=any_unsuited)
    return Table(v.say("intervals_caption"), header, rows, "lrrrrr"[: len(header)], note)


def _panels(v: FitView, claim: Claim, methods: list[str]) -> list[Panel]:
    analysis = v.analysis
    lines, coverage = [], []
    for method in methods:
        interval, is_own = v.interval(claim, method), method == analysis.estimates.recommended
        label = v.words.label(f"method.{method}")
        lines.append(ranges.Line(label, interval.estimate, interval.lower, interval.upper, is_own))
        share, error, _ = (100 * value for value in coverage_cells(v, claim, method))
        coverage.append(
            ranges.Line(label, share, share - 2 * error, min(share + 2 * error, 100), is_own)
        )
    draw = partial(
        ranges.comparison,
        lines=lines,
        name=v.say("change_axis")
        if claim.effect
        else v.name(claim)
        if claim.contrast
        else v.modelled,
        coverage=coverage if any(np.isfinite(line.estimate) for line in coverage) else [],
        level=analysis.options.level,
        label=v.words.label("axis.coverage"),
    )
    height, name = ranges.height_for(len(lines), 0.17), v.name(claim)
    draws, target = analysis.task.shared.get("pairs"), claim.target
    if draws is None or np.isnan(draws.std_error[target.index, 0]):
        return [Panel(draw, v.say("comparison_alt", name=name), 1, height, _title(v, claim))]
    values = target.estimate + target.scale * draws.moves[target.index, 0]
    values = np.asarray(analysis.scale.change(values)) if claim.effect else values
    values = claim.contrast.expression.shown(values) if claim.contrast else values
    own = lines[0]
    line = ranges.Line(v.words.label("axis.draws"), own.estimate, own.lower, own.upper)
    histogram = partial(ranges.histogram, values=values, line=line)
    return [
        Panel(draw, v.say("comparison_alt", name=name), 0.68, height, _title(v, claim)),
        Panel(histogram, v.say("draws_alt", name=name), 0.32, height),
    ]
