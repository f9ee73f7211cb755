"""The section on meaning: the answers to what was asked, and every variable's effect."""

from ..document import Block, Row, Table
from ..text.view import FitView
from .data import cut_short
from .questions import question_blocks
from .results import MOST_IN_A_TERM

MOST_EFFECTS = 45


def effects_section(v: FitView) -> list[Block]:
    results, blocks = v.results, question_blocks(v)
    # Where they are simply the coefficients, the results have them already.
    coefficients = {round(one.estimate, 12) for one in results.coefficients}
    are_new = any(round(one.per_unit.estimate, 12) not in coefficients for one in results.effects)
    if are_new or (results.effects and v.scale != "plain"):
        blocks.append(_effects_table(v))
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
