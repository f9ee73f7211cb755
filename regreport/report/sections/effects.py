"""The section on meaning: effects, their curves, predictions and fragility."""

from functools import partial

from ...diagnostics.verdict.claims import Claim
from ...effects.fragility import Fragility
from .. import digits
from ..charts import ranges
from ..document import Block, Cell, Figure, Heading, Panel, Paragraph, Row, Table, Text
from ..phrases import phrase_of
from ..view import FitView
from .data import cut_short
from .headline_chart import charted_on_page_one, curves_figure, worth_a_chart
from .questions import question_blocks
from .results import MOST_IN_A_TERM

MOST_EFFECTS = 45
MOST_CURVES = 6
MOST_ALTERNATIVES = 8


def effects_section(v: FitView) -> list[Block]:
    analysis = v.analysis
    blocks = question_blocks(v)
    # Where they are simply the coefficients, the results have them already.
    coefficients = set(analysis.fit.estimates.round(12))
    if v.scale != "plain" or any(
        round(e.target.estimate, 12) not in coefficients for e in analysis.effects
    ):
        blocks += [_effects_table(v)] if analysis.effects else []
    blocks += _curves(v)
    if analysis.fragility:
        blocks += [Heading(v.words.label("heading.fragility"))] if blocks else []
        blocks.append(Paragraph(v.say("fragility_intro")))
        blocks += [_fragility_table(v), *_alternatives(v)]
    return blocks


def _effects_table(v: FitView) -> Table:
    rows, stated = [], {id(claim.effect) for claim in v.analysis.claims}
    asked = {covariate.node for covariate in v.analysis.questions.focus}
    effects = [
        effect
        for effect in v.analysis.effects
        if len(effect.covariate.column.levels) <= MOST_IN_A_TERM + 1
        or effect.covariate.node in asked
        or id(effect) in stated
    ]
    if len(effects) > MOST_EFFECTS:
        effects = sorted(
            effects, key=lambda e: (id(e) not in stated, len(e.covariate.column.levels))
        )
    for effect in effects:
        said = phrase_of(v, Claim(effect.stated, effect))
        cells = [v.plain_value(said.interval) + v.mark(), v.plain_span(said.interval)]
        rows.append(Row([said.variable, v.say("short_step", s=said), *cells]))
    header = [*v.labels("variable", "change", "effect"), v.say("interval_head")]
    rows = cut_short(v.words, rows, MOST_EFFECTS)
    return Table(v.say("effects_caption"), header, rows, "llrr", v.say("effects_note"))


def _curves(v: FitView) -> list[Block]:
    """For the variables that page one has no room to draw."""
    drawn = {covariate.node for covariate in charted_on_page_one(v)}
    waiting = [d for d in worth_a_chart(v, v.analysis.covariates) if d.node not in drawn]
    ranked = dict.fromkeys(effect.covariate.node for effect in v.effects_by_rank)
    nodes = {covariate.node for covariate in waiting}
    chosen = [node for node in ranked if node in nodes][:MOST_CURVES]
    covariates = [covariate for covariate in waiting if covariate.node in chosen]
    return [curves_figure(v, covariates, 2.0, len(waiting) - len(covariates))] if covariates else []


def _fragility_table(v: FitView) -> Table:
    found = v.analysis.fragility
    has_others = any(fragility.alternatives for fragility in found)
    removal = "overturned_by_clusters" if v.cluster_count else "overturned_by"
    keys = ["effect", "estimate", removal, "hidden"] + ["strongest"] * has_others
    rows = [Row(_fragility_cells(v, fragility)[: len(keys)]) for fragility in found]
    is_large = any(f.removal is None and v.is_clear(Claim(f.effect.stated)) for f in found)
    has_removal = any(f.removal and f.removal.refit for f in found)
    note = v.say("fragility_note", large=is_large, found=has_removal, alternatives=has_others)
    return Table(v.say("fragility_caption"), v.labels(*keys), rows, "lrrrr"[: len(keys)], note)


def _fragility_cells(v: FitView, fragility: Fragility) -> list[Text | Cell]:
    claim, removal = Claim(fragility.effect.stated, fragility.effect), fragility.removal
    detail: Text = ""
    if removal and removal.refit:
        detail = v.say("removal_detail", removal=removal, names=v.units(removal.units[:4]))
    cells: list[Text | Cell] = [
        v.name_and_step(fragility.effect, 70),
        v.value(claim.target.estimate, claim),
        Cell(v.say("removal", removal=removal, clear=v.is_clear(claim)), detail),
        digits.percent(fragility.robustness_value) if v.is_clear(claim) else digits.NOTHING,
    ]
    if not fragility.alternatives or not v.is_clear(claim):
        return [*cells, digits.NOTHING]
    strongest = max(fragility.alternatives, key=lambda a: a.response_share * a.variable_share)
    name = v.naming.term(v.design.formula.terms[strongest.term])
    return [*cells, Cell(v.say("strongest_term", alternative=strongest), name)]


def _alternatives(v: FitView) -> list[Block]:
    panels = []
    found = [fragility for fragility in v.analysis.fragility if fragility.alternatives][:4]
    most = min(
        max((len(fragility.alternatives) for fragility in found), default=0), MOST_ALTERNATIVES
    )
    for fragility in found:
        effect = fragility.effect
        full = v.interval(Claim(effect.stated, effect))
        lines = [ranges.Line(v.words.label("full_model"), full.estimate, full.lower, full.upper)]
        by_shift = sorted(
            fragility.alternatives, key=lambda a: -abs(a.estimate - effect.stated.estimate)
        )
        for alternative in by_shift[:most]:
            name = v.say(
                "without_term", term=v.naming.term(v.design.formula.terms[alternative.term])
            )
            lines.append(
                ranges.Line(
                    name, float(v.analysis.scale.change(alternative.estimate)), is_marked=False
                )
            )
        draw = partial(ranges.against_band, lines=lines, name=v.say("change_axis"))
        alt = v.say("forest_alt", names=[line.label for line in lines])
        width = 1 if len(found) == 1 else 0.5
        panels.append(
            Panel(draw, alt, width, ranges.height_for(most + 1, 0.16), v.name_and_step(effect, 70))
        )
    is_cut = any(len(fragility.alternatives) > most for fragility in found)
    return [Figure(v.say("alternatives_caption", most=most * is_cut), panels)] if panels else []
