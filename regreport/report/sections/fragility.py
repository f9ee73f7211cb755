"""What it would take to overturn each effect."""

from functools import partial

from ...results.questions import Fragility
from ..charts import ranges
from ..charts.ranges import line_of
from ..document import Block, Cell, Figure, Heading, Panel, Paragraph, Row, Table, Text
from ..text import digits
from ..text.view import FitView

MOST_ALTERNATIVES = 8


def fragility_blocks(v: FitView) -> list[Block]:
    if not v.results.fragility:
        return []
    opening: list[Block] = [
        Heading(v.words.label("heading.fragility")),
        Paragraph(v.say("fragility_intro")),
    ]
    return [*opening, _fragility_table(v), *_without_terms(v)]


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
