"""The section on meaning: effects, their curves, predictions and fragility."""

from functools import partial

from ...results.questions import Fragility
from ..charts import ranges
from ..charts.ranges import line_of
from ..document import Block, Cell, Figure, Heading, Panel, Paragraph, Row, Table, Text
from ..text import digits
from ..text.view import FitView
from .data import cut_short
from .headline_chart import curves_figure
from .questions import question_blocks
from .results import MOST_IN_A_TERM

MOST_EFFECTS = 45
MOST_ALTERNATIVES = 8


def effects_section(v: FitView) -> list[Block]:
    results, blocks = v.results, question_blocks(v)
    # Where they are simply the coefficients, the results have them already.
    coefficients = {round(one.estimate, 12) for one in results.coefficients}
    are_new = any(round(one.per_unit.estimate, 12) not in coefficients for one in results.effects)
    if are_new or (results.effects and v.scale != "plain"):
        blocks.append(_effects_table(v))
    if v.exhibits.curves:
        blocks.append(curves_figure(v, v.exhibits.curves, 2.0, v.exhibits.undrawn))
    if results.fragility:
        blocks += [Heading(v.words.label("heading.fragility"))] if blocks else []
        blocks += [Paragraph(v.say("fragility_intro")), _fragility_table(v), *_without_terms(v)]
    return blocks


def _effects_table(v: FitView) -> Table:
    results, rows = v.results, []
    on_page_one = {claim.estimand for claim in results.claims}
    effects = [
        effect
        for effect in (one.stated for one in results.effects)
        if len(effect.change.variable.levels) <= MOST_IN_A_TERM + 1
        or effect.change.variable in results.focus
        or effect.estimand in on_page_one
    ]
    if len(effects) > MOST_EFFECTS:
        effects.sort(key=lambda e: (e.estimand not in on_page_one, len(e.change.variable.levels)))
    for stated in map(v.change, effects):
        cells = [v.plain_value(stated.interval) + stated.mark, v.plain_span(stated.interval)]
        rows.append(Row([stated.variable, stated.short_step, *cells]))
    header = [*v.labels("variable", "change", "effect"), v.say("interval_head")]
    rows = cut_short(v.words, rows, MOST_EFFECTS)
    return Table(v.say("effects_caption"), header, rows, "llrr", v.say("effects_note"))


def _fragility_table(v: FitView) -> Table:
    found = v.results.fragility
    has_others = any(fragility.without_terms for fragility in found)
    keys = ["effect", "estimate", "overturned_by_clusters" if v.cluster_count else "overturned_by"]
    keys += ["hidden", "strongest"] if has_others else ["hidden"]
    rows = [Row(_fragility_cells(v, fragility)[: len(keys)]) for fragility in found]
    is_large = any(one.removal is None and one.quantity.is_clear for one in found)
    has_removal = any(one.removal and one.removal.refit for one in found)
    note = v.say("fragility_note", large=is_large, found=has_removal, alternatives=has_others)
    return Table(v.say("fragility_caption"), v.labels(*keys), rows, "lrrrr"[: len(keys)], note)


def _fragility_cells(v: FitView, fragility: Fragility) -> list[Text | Cell]:
    stated, removal = v.change(fragility.quantity), fragility.removal
    detail: Text = ""
    if removal and removal.refit:
        names = v.named(removal.members) if removal.members.names else ""
        detail = v.say("removal_detail", removal=removal, names=names)
    cells: list[Text | Cell] = [
        stated.name_and_step(70),
        stated.value(stated.estimate),
        Cell(v.say("removal", removal=removal, clear=stated.is_clear), detail),
        digits.percent(fragility.robustness_value) if stated.is_clear else digits.NOTHING,
    ]
    if not fragility.without_terms or not stated.is_clear:
        return [*cells, digits.NOTHING]
    strongest = max(fragility.without_terms, key=lambda a: a.response_share * a.variable_share)
    return [
        *cells,
        Cell(v.say("strongest_term", alternative=strongest), v.naming.term(strongest.term)),
    ]


def _without_terms(v: FitView) -> list[Block]:
    found = [fragility for fragility in v.results.fragility if fragility.without_terms][:4]
    longest = max((len(fragility.without_terms) for fragility in found), default=0)
    most, panels = min(longest, MOST_ALTERNATIVES), []
    for fragility in found:
        full = fragility.quantity
        lines = [line_of(v.words.label("full_model"), full.worded())]
        by_shift = sorted(
            fragility.without_terms, key=lambda one: -abs(one.estimate - full.estimate)
        )
        for one in by_shift[:most]:
            name = v.say("without_term", term=v.naming.term(one.term))
            lines.append(
                ranges.Line(name, float(full.estimand.worded(one.estimate)), is_marked=False)
            )
        draw = partial(ranges.against_band, lines=lines, name=v.say("change_axis"))
        alt = v.say("forest_alt", names=[line.label for line in lines])
        size = 1 if len(found) == 1 else 0.5, ranges.height_for(most + 1, 0.16)
        panels.append(Panel(draw, alt, *size, v.change(full).name_and_step(70)))
    caption = v.say("alternatives_caption", most=most if longest > most else 0)
    return [Figure(caption, panels)] if panels else []
