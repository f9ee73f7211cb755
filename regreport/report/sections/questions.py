"""The tables behind page one's comparisons, contrasts, shares and predictions."""

from functools import partial

import numpy as np

from ...formula.nodes import Node
from ...results.periods import EventStudy
from ...results.quantity import Quantity
from ...results.questions import Compared, Importance, Predictions
from ..document import Block, Cell, Heading, Row, Table, Text
from ..text import digits
from ..text.stated import setting_name
from ..text.view import FitView
from .data import cut_short
from .question_charts import question_chart

MOST_SCENARIOS = 100
MOST_SCENARIO_COLUMNS = 4


def question_blocks(v: FitView) -> list[Block]:
    results, blocks = v.results, list[Block]()
    for compared in (one for one in results.comparisons if one.is_listed):
        if compared.has_means and not v.compares_groups:  # else the results have them
            blocks.append(means_table(v, compared.variable.node))
        blocks.append(_comparisons(v, compared))
    blocks += [_contrasts(v)] if results.contrasts else []
    blocks += [_importance(v, results.importance)] if results.importance else []
    blocks += [question_chart(v, question) for question in results.charted_questions[1:]]
    blocks += [_event_study(v, results.event_study)] if results.event_study else []
    if results.predictions:
        heading = Heading(v.words.label("heading.predictions"))
        blocks += [heading, _predictions(v, results.predictions)]
    return blocks


def _event_study(v: FitView, study: EventStudy) -> Table:
    rows = []
    for one in study.periods:
        stated = v.change(Quantity(study.policy, one.effect))
        cells = [stated.value(stated.estimate), stated.span(one.effect)]
        rows.append(Row([digits.count(one.since), digits.count(one.units), *cells]))
    header = [*v.labels("since", "treated_units", "effect"), v.say("interval_head")]
    return Table(v.say("since_caption"), header, cut_short(v.words, rows, MOST_SCENARIOS), "lrrr")


def means_table(v: FitView, node: Node) -> Table:
    rows = [
        Row(
            [
                setting_name(one.group, v.naming),
                digits.count(one.cases),
                v.plain_value(one.mean),
                v.plain_span(one.mean),
            ]
        )
        for one in v.exhibits.means[node]
    ]
    header = [*v.labels("group", v.count_key, "mean"), v.say("interval_head")]
    return Table(
        v.say("means_caption", variable=node, adjusted=v.variables > 1), header, rows, "lrrr"
    )


def _coverage(v: FitView, quantity: Quantity) -> list[Text]:
    """The coverage of the recommended and the classical interval, if there was an audit."""
    methods = ("", "classical") if v.results.is_audited else ()
    return [digits.percent(quantity.by(method).coverage) for method in methods]


def _table(v: FitView, caption: Text, header: list[Text], rows: list[Row], note: Text) -> Table:
    if v.results.is_audited:
        header = header + v.labels("coverage", "classical_coverage")
    return Table(caption, header, rows, "l" + "r" * (len(header) - 1), note)


def _comparisons(v: FitView, compared: Compared) -> Table:
    rows, are_several = [], len(compared.gaps) > 1
    for gap in compared.gaps:
        stated, alone = v.change(gap), gap.worded()
        cells = [stated.in_group(stated.short_step), v.plain_value(alone) + stated.mark]
        cells += [v.plain_span(stated.interval, alone)] if are_several else []
        rows.append(Row([*cells, v.plain_span(alone), *_coverage(v, gap)]))
    rows += [
        Row([v.lost_name(one), v.words.label("not_estimable")], "muted") for one in compared.lost
    ]
    header = v.labels("comparison", "estimate") + ([v.say("together_head")] if are_several else [])
    names = {"variable": compared.variable.node, "by": compared.by.node if compared.by else ""}
    note = v.say("comparisons_note", count=len(compared.gaps), **names)
    return _table(
        v, v.say("comparisons_caption", **names), [*header, v.say("interval_head")], rows, note
    )


def _contrasts(v: FitView) -> Table:
    rows = []
    for contrast in v.results.contrasts:
        estimand, quantity = contrast.estimand, contrast.quantity
        name = Cell(estimand.name, estimand.written) if estimand.name else Cell(estimand.written)
        if not quantity:
            rows.append(Row([name, v.words.label("not_estimable")], "muted"))
            continue
        robust, classical = quantity.worded(), quantity.worded("classical")
        cells = [v.plain_value(robust), v.plain_span(robust), v.plain_span(classical, robust)]
        rows.append(Row([name, *cells, *_coverage(v, quantity)]))
    header = [
        *v.labels("contrast", "estimate"),
        v.say("interval_head"),
        *v.labels("method.classical"),
    ]
    note = v.say("contrasts_note", curved=any(one.is_curved for one in v.results.contrasts))
    return _table(v, v.say("contrasts_caption"), header, rows, note)


def _importance(v: FitView, importance: Importance) -> Table:
    rows, shares = [], importance.shares
    for place, share in enumerate(shares):
        estimate, lower, upper = (digits.percent(x, 1) for x in share.interval.ends.values())
        span = v.words.span(lower, upper) if share.interval.exists else digits.NOTHING
        ahead = v.say("out_of", count=share.ahead_of, total=len(shares) - place - 1)
        has_lead = share.interval.exists and share is not shares[-1]
        cells = [estimate, span, ahead if has_lead else digits.NOTHING]
        rows.append(Row([v.name_of(share.variable.node), *cells]))
    header = [*v.labels("variable", "share"), v.say("interval_head"), *v.labels("ahead_of")]
    note = v.say("importance_note", exact=importance.is_exact)
    return Table(v.say("importance_caption"), header, rows, "lrrr", note)


def _predictions(v: FitView, predictions: Predictions, is_whole: bool = False) -> Table:
    has_cases, count = predictions.worded(0)[1].exists, len(predictions.mean)
    varying = sorted(predictions.columns.items(), key=lambda pair: np.ptp(pair[1].values) == 0)
    inputs = dict(varying if is_whole else varying[:MOST_SCENARIO_COLUMNS])
    rows = []
    for row in range(count if is_whole else min(count, MOST_SCENARIOS)):
        mean, case = predictions.worded(row)
        flag = v.words.label("extrapolation") if predictions.extrapolates[row] else ""
        name = (predictions.ids and predictions.ids[row]) or str(row + 1)
        cells: list[Text | Cell] = [Cell(name, flag, "caution")]
        cells += [v.cell(name, column, row, False) for name, column in inputs.items()]
        cells += [v.plain_value(mean), v.plain_span(mean)]
        rows.append(Row([*cells, v.plain_span(case)] if has_cases else cells))
    if count > len(rows):
        rows.append(Row([v.say("more_in_json", count=count - len(rows))], "muted"))
    header: list[Text] = [
        *v.labels("scenario"),
        *(v.naming.axis(Node("name", name)) for name in inputs),
    ]
    header += [*v.labels("chance" if v.scale == "chance" else "prediction"), v.say("interval_head")]
    header += v.labels("case_interval") if has_cases else []
    align = "l" + "".join("l" if c.is_categorical else "r" for c in inputs.values()) + "rrr"
    facts = {"flagged": predictions.extrapolates.any(), "hidden": len(varying) - len(inputs)}
    note = v.say("predictions_note", cases=has_cases, **facts)
    whole = partial(_predictions, v, predictions, True)
    return Table(
        v.say("predictions_caption"), header, rows, align[: len(header)], note, whole=whole
    )
