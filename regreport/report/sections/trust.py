"""The trust card, and the chart of the answer under each alternative."""

from dataclasses import replace
from functools import partial
from itertools import groupby

from ...results.estimands import Estimand
from ...results.verdict import GRADES, Alternative, Move, Verdict, worst
from ..charts import ranges
from ..charts.ranges import line_of
from ..document import Block, Cell, Code, Figure, Panel, Paragraph, Row, Table
from ..export.repeat import remedy_command
from ..text.remedy import remedy_text
from ..text.stated import StatedChange
from ..text.view import FitView

MOST_FIGURES = 4
MOST_LINES = 10


def trust_section(v: FitView) -> list[Block]:
    if not (verdict := v.results.verdict):
        return []
    rows, topics = [], list(dict.fromkeys(concern.topic for concern in verdict.concerns))
    concerns = sorted(verdict.concerns, key=lambda one: topics.index(one.topic))
    for (topic, status), alike in groupby(concerns, lambda one: (one.topic, one.status)):
        name, word = v.labels(f"topic.{topic}", f"status.{status}")
        found = v.tell(v.on_concern(concern, in_full=True) for concern in alike)
        rows.append(Row([name, Cell("", word, status), found]))
    header = v.labels("concern", "status", "finding")
    blocks = [*_chart(v, verdict), Table(v.say("trust_caption"), header, rows, "lll", style="card")]
    if remedy := v.results.remedy:
        blocks += [Paragraph(remedy_text(v, remedy)), Code(remedy_command(v.results))]
    return blocks


def _chart(v: FitView, verdict: Verdict) -> list[Block]:
    subjects = (said.subjects[0] for said in v.results.statements if said.subjects)
    tried = [
        moves
        for one in dict.fromkeys(subjects)
        if isinstance(one, Estimand) and (moves := verdict.moves_of(one))
    ]
    tried.sort(key=lambda moves: -GRADES.index(worst(move.grade for _, move in moves)))
    shown, panels = tried[:MOST_FIGURES], []
    lines_of = [_lines(v, moves) for moves in shown]
    for moves, lines in zip(shown, lines_of, strict=True):
        stated = v.stated(moves[0][1].stated)
        title = stated.name_and_step(70) if isinstance(stated, StatedChange) else stated.name
        axis = v.say("change_axis") if stated.is_change else ""
        axis = v.predicted_axis if stated.is_prediction else axis
        alt = v.say("forest_alt", names=[line.label for line in lines])
        height = ranges.height_for(max(map(len, lines_of)), 0.2 if len(shown) == 1 else 0.25)
        draw = partial(ranges.against_band, lines=lines, name=axis)
        panels.append(Panel(draw, alt, 1 if len(shown) == 1 else 0.5, height, title))
    return (
        [Figure(v.say("analyses_caption", hidden=len(tried) - len(shown)), panels)]
        if panels
        else []
    )


def _lines(v: FitView, moves: list[tuple[Alternative, Move]]) -> list[ranges.Line]:
    """The stated figure, and then the alternatives that move it most."""
    lines = [line_of(v.words.label("as_stated"), v.stated(moves[0][1].stated).interval)]
    for alternative, move in sorted(moves, key=lambda pair: (not pair[1].kind, -pair[1].size)):
        name = v.tell([alternative.name])
        found = [(v.say("at_place", how=name, s=place), place) for place in move.places]
        for label, quantity in found or [(name, move.other)]:
            line = line_of(label, v.stated(quantity).interval)
            lines.append(
                replace(line, is_marked=False, status="" if move.grade == "sound" else move.grade)
            )
    return lines[:MOST_LINES]
