"""Who is missing what, the values that were imputed, and the answer with and without them."""

from functools import partial

from ...core.column import date_text
from ...formula.nodes import Node
from ...results.imputation import Imputation, ImputedColumn
from ..charts.imputed import beside_observed
from ..document import Block, Figure, Heading, Panel, Paragraph, Row, Table, Text
from ..text import digits
from ..text.stated import StatedChange
from ..text.view import FitView
from .data import cut_short

MOST_LISTED, MOST_DRAWN = 20, 6
MOST_LEVELS = 12  # that a small chart can name


def imputation_blocks(v: FitView) -> list[Block]:
    if not (imputation := v.results.imputation):
        return []
    facts = {name: getattr(imputation, name) for name in ("count", "rows", "helpers", "unlike")}
    blocks: list[Block] = [
        Heading(v.words.label("heading.imputation")),
        Paragraph(v.say("imputation", **facts)),
    ]
    return [*blocks, _gaps(v, imputation), *_chart(v, imputation), *_answers(v, imputation)]


def _gaps(v: FitView, imputation: Imputation) -> Table:
    rows = []
    for one in imputation.columns:
        cells = [digits.count(one.count), digits.percent(one.count / v.rows), *_typical(v, one)]
        rows.append(Row([v.naming.axis(Node("name", one.name)), *cells]))
    header = v.labels("variable", "gaps", "of_rows", "observed", "imputed")
    return Table(v.say("gaps_caption"), header, cut_short(v.words, rows, MOST_LISTED), "lrrrr")


def _typical(v: FitView, column: ImputedColumn) -> list[Text]:
    """The observed and the imputed mean, or share of the commonest level."""
    if column.means:
        shown = (
            date_text(x)[:10] if column.is_date else digits.significant(x) for x in column.means
        )
        return list(shown)
    at = int(column.observed.argmax())
    level = v.naming.level(Node("name", column.name), column.levels[at])
    return [
        v.say("level_share", level=level, share=shares[at])
        for shares in (column.observed, column.imputed)
    ]


def _chart(v: FitView, imputation: Imputation) -> list[Block]:
    panels = []
    for one in [one for one in imputation.columns if len(one.levels) <= MOST_LEVELS][:MOST_DRAWN]:
        node = Node("name", one.name)
        levels = [v.naming.level(node, level) for level in one.levels]
        names = [v.naming.axis(node), *v.labels("percent_of_values", "observed", "imputed")]
        draw = partial(beside_observed, column=one, levels=levels, names=names)
        panels.append(Panel(draw, v.say("imputed_alt", name=node), 0.5, 1.55))
    return [Figure(v.say("imputed_caption"), panels)] if panels else []


def _answers(v: FitView, imputation: Imputation) -> list[Block]:
    concerns = v.results.verdict.concerns if v.results.verdict else []
    alternatives = (one for c in concerns if c.key == "data_imputed" for one in c.alternatives)
    without = {move.stated.estimand: move.other for one in alternatives for move in one.moves}
    rows = []
    for quantity in (one for one in v.results.claims if one.estimand in imputation.gap_shares):
        stated, other = v.stated(quantity), without.get(quantity.estimand)
        cells: list[Text] = [stated.value(quantity.estimate), stated.span(quantity.interval)]
        cells += (
            [stated.value(other.estimate), stated.span(other.interval)]
            if other
            else [digits.NOTHING] * 2
        )
        name = stated.name_and_step() if isinstance(stated, StatedChange) else stated.name
        rows.append(Row([name, *cells, digits.percent(imputation.gap_shares[quantity.estimand])]))
    figure, imputed, complete, due = v.labels(
        "figure_of_page_one", "imputed", "complete_rows", "due_to_gaps"
    )
    header = [figure, imputed, v.say("interval_head"), complete, v.say("interval_head"), due]
    return (
        [Table(v.say("both_ways_caption"), header, rows, "lrrrrr", v.say("both_ways_note"))]
        if rows
        else []
    )
