"""The tables behind page one's comparisons, contrasts, shares and parts."""

from ...formula.nodes import Node
from ...results.periods import EventStudy
from ...results.quantity import Quantity
from ...results.questions import AcrossModels, Compared, Importance
from ..document import Block, Cell, Paragraph, Row, Table, Text
from ..text import digits
from ..text.stated import setting_name
from ..text.view import FitView
from .data import cut_short
from .predictions import all_predictions
from .question_charts import question_chart

MOST_ROWS = 100


def question_blocks(v: FitView) -> list[Block]:
    results, blocks = v.results, list[Block]()
    blocks += comparison_blocks(v, asked=True)
    blocks += [_contrasts(v)] if results.contrasts else []
    blocks += [_importance(v, results.importance)] if results.importance else []
    later = results.charted_questions[bool(results.headline_question) :]
    unasked = [one for one in results.comparisons if not one.is_asked]
    blocks += [question_chart(v, one) for one in later if all(one is not x for x in unasked)]
    blocks += [_event_study(v, results.event_study)] if results.event_study else []
    if results.predictions:
        blocks.append(all_predictions(v, results.predictions))
    if across := results.across_models:
        blocks += [_parts(v, across, name) for name in across.parts]
        if across.plainest and not v.family.is_least_squares:
            blocks.append(Paragraph(v.say("parts_lacking"), "note"))
    return blocks


def comparison_blocks(v: FitView, asked: bool) -> list[Block]:
    """The tables of the comparisons that were asked for or, being made anyway, were not."""
    results, blocks = v.results, list[Block]()
    for compared in (one for one in results.comparisons if one.is_listed and one.is_asked == asked):
        if compared.has_means and compared.variable not in results.tabled_groups:
            blocks.append(means_table(v, compared.variable.node))
        blocks.append(_comparisons(v, compared))
    return blocks


def _event_study(v: FitView, study: EventStudy) -> Table:
    rows = []
    for one in study.periods:
        stated = v.change(Quantity(study.policy, one.effect))
        cells = [stated.value(stated.estimate), stated.span(one.effect)]
        rows.append(Row([digits.count(one.since), digits.count(one.units), *cells]))
    header = [*v.labels("since", "treated_units", "effect"), v.say("interval_head")]
    return Table(v.say("since_caption"), header, cut_short(v.words, rows, MOST_ROWS), "lrrr")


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


def _parts(v: FitView, found: AcrossModels, name: str) -> Table:
    rows = [
        Row([v.part_name(one), v.plain_value(one.interval), v.plain_span(one.interval)])
        for one in found.worded_parts(name)
    ]
    header = [*v.labels("variable"), v.say("parts_axis"), v.say("interval_head")]
    rows = cut_short(v.words, rows, MOST_ROWS)
    return Table(v.say("parts_caption", name=name), header, rows, "lrr", v.say("parts_note"))
