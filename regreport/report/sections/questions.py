"""The tables behind page one's comparisons, contrasts, shares and predictions."""

from functools import partial
from itertools import islice

import numpy as np

from ...diagnostics.verdict.claims import Claim
from ...effects.comparisons import Comparison
from ...effects.covariates import Covariate
from ...effects.importance import Importance
from ...effects.predictions import Predictions
from ...formula.nodes import Node
from .. import digits
from ..asked import claims_of, lost_names, predicted
from ..document import Block, Cell, Heading, Row, Table, Text
from ..phrases import phrase_of
from ..view import FitView
from .question_charts import question_charts

MOST_SCENARIOS = 100
MOST_SCENARIO_COLUMNS = 4


def question_blocks(v: FitView) -> list[Block]:
    analysis, blocks = v.analysis, list[Block]()
    for comparison in analysis.questions.comparisons:
        if comparison.is_asked or len(comparison.effects) > 1:
            is_listed = v.compares_groups or comparison.by or comparison.covariate.cutoffs
            blocks += [] if is_listed else [means_table(v, comparison.covariate)]
            blocks.append(_comparisons(v, comparison))
    blocks += [_contrasts(v)] if analysis.questions.contrasts else []
    blocks += [_importance(v, analysis.importance)] if analysis.importance else []
    blocks += islice(question_charts(v), 1, None)
    if analysis.predictions:
        heading = Heading(v.words.label("heading.predictions"))
        blocks += [heading, _predictions(v, analysis.predictions)]
    return blocks


def means_table(v: FitView, covariate: Covariate) -> Table:
    rows = [
        Row(
            [
                v.level_of(covariate, value),
                digits.count(
                    round(np.sum(v.analysis.fit.counts * (covariate.column.values == value)))
                ),
                v.plain_value(mean),
                v.plain_span(mean),
            ]
        )
        for value, mean in v.means(covariate).items()
    ]
    caption = v.say("means_caption", variable=v.name_of(covariate.node), adjusted=v.variables > 1)
    return Table(
        caption, [*v.labels("group", v.count_key, "mean"), v.say("interval_head")], rows, "lrrr"
    )


def _coverage(v: FitView, claim: Claim) -> list[Text]:
    """Of the recommended and the classical interval, if there was an audit."""
    if not (v.analysis.evidence and v.analysis.evidence.audit):
        return []
    of = v.analysis.estimates.of
    return [digits.percent(of(claim.target, method).coverage) for method in ("", "classical")]


def _table(v: FitView, caption: Text, header: list[Text], rows: list[Row], note: Text) -> Table:
    is_audited = bool(v.analysis.evidence and v.analysis.evidence.audit)
    header = header + v.labels("coverage", "classical_coverage") * is_audited
    return Table(caption, header, rows, "l" + "r" * (len(header) - 1), note)


def _comparisons(v: FitView, comparison: Comparison) -> Table:
    rows, claims = [], claims_of(v, comparison)
    for claim in claims:
        said, alone = phrase_of(v, claim), v.interval(claim)
        name = v.in_group(
            v.say("short_step", s=said), claim.effect.within if claim.effect else None
        )
        spans = [v.plain_span(said.interval, alone)] * (len(claims) > 1) + [v.plain_span(alone)]
        rows.append(Row([name, v.plain_value(alone) + v.mark(), *spans, *_coverage(v, claim)]))
    rows += [
        Row([name, v.words.label("not_estimable")], "muted") for name in lost_names(v, comparison)
    ]
    header: list[Text] = [*v.labels("comparison", "estimate")]
    header += [v.say("together_head")] * (len(claims) > 1) + [v.say("interval_head")]
    names = {"variable": v.name_of(comparison.covariate.node)}
    names["by"] = v.name_of(comparison.by.node) if comparison.by else ""
    note = v.say("comparisons_note", count=len(claims), **names)
    return _table(v, v.say("comparisons_caption", **names), header, rows, note)


def _contrasts(v: FitView) -> Table:
    rows = []
    for contrast in v.analysis.questions.contrasts:
        name = Cell(v.contrast_name(contrast), v.written(contrast.expression) * bool(contrast.name))
        if not contrast.target:
            rows.append(Row([name, v.words.label("not_estimable")], "muted"))
            continue
        claim = Claim(contrast.target, contrast=contrast)
        own, usual = v.interval(claim), v.interval(claim, "classical")
        cells = [v.plain_value(own), v.plain_span(own), v.plain_span(usual, own)]
        rows.append(Row([name, *cells, *_coverage(v, claim)]))
    header: list[Text] = [*v.labels("contrast", "estimate"), v.say("interval_head")]
    note = v.say("contrasts_note", curved=bool(v.analysis.task.curved))
    return _table(v, v.say("contrasts_caption"), header + v.labels("method.classical"), rows, note)


def _importance(v: FitView, importance: Importance) -> Table:
    rows, shares = [], importance.shares
    for place, share in enumerate(shares):
        estimate, lower, upper = (digits.percent(x, 1) for x in share.interval.ends.values())
        span = v.words.span(lower, upper) if share.interval.exists else digits.NOTHING
        ahead = v.say("out_of", count=share.ahead_of, total=len(shares) - place - 1)
        has_lead = share.interval.exists and share is not shares[-1]
        cells = [estimate, span, ahead if has_lead else digits.NOTHING]
        rows.append(Row([v.name_of(share.covariate.node), *cells]))
    header = [*v.labels("variable", "share"), v.say("interval_head"), *v.labels("ahead_of")]
    note = v.say("importance_note", exact=importance.is_exact)
    return Table(v.say("importance_caption"), header, rows, "lrrr", note)


def _predictions(v: FitView, predictions: Predictions, is_whole: bool = False) -> Table:
    has_cases, count = predicted(v, predictions, 0)[1].exists, len(predictions.mean)
    varying = sorted(predictions.columns.items(), key=lambda pair: np.ptp(pair[1].values) == 0)
    inputs = dict(varying if is_whole else varying[:MOST_SCENARIO_COLUMNS])
    rows = []
    for row in range(count if is_whole else min(count, MOST_SCENARIOS)):
        mean, case = predicted(v, predictions, row)
        flag = v.words.label("extrapolation") if predictions.extrapolates[row] else ""
        name = (predictions.ids and predictions.ids[row]) or str(row + 1)
        cells: list[Text | Cell] = [Cell(name, flag, "caution")]
        cells += [v.cell(name, column, row, False) for name, column in inputs.items()]
        cells += [v.plain_value(mean), v.plain_span(mean)]
        rows.append(Row(cells + [v.plain_span(case)] * has_cases))
    if count > len(rows):
        rows.append(Row([v.say("more_in_json", count=count - len(rows))], "muted"))
    header: list[Text] = [
        *v.labels("scenario"),
        *(v.naming.axis(Node("name", name)) for name in inputs),
    ]
    header += [*v.labels("chance" if v.scale == "chance" else "prediction"), v.say("interval_head")]
    header += v.labels("case_interval") * has_cases
    align = "l" + "".join("l" if c.is_categorical else "r" for c in inputs.values()) + "rrr"
    facts = {"flagged": predictions.extrapolates.any(), "hidden": len(varying) - len(inputs)}
    note = v.say("predictions_note", cases=has_cases, **facts)
    whole = partial(_predictions, v, predictions, True)
    return Table(
        v.say("predictions_caption"), header, rows, align[: len(header)], note, whole=whole
    )
