"""The trust card."""

from markupsafe import Markup

from ...results.verdict import Concern
from ..document import Block, Cell, Code, Paragraph, Row, Table
from ..text.remedy import remedy_command, remedy_text
from ..text.view import FitView


def card_paragraphs(v: FitView, concern: Concern) -> list[Markup]:
    """The evidence, what it does to the answer, and what was done."""
    remedy, cure = v.results.remedy, ""
    if remedy and remedy.concern.topic == concern.topic:
        cure = "found" if remedy.run else "none"
    return v.paragraphs(concern.key, cure=cure, **concern.facts)


def trust_section(v: FitView) -> list[Block]:
    if not v.results.verdict:
        return []
    rows = []
    for concern in v.results.verdict.concerns:
        topic, status = v.labels(f"topic.{concern.topic}", f"status.{concern.status}")
        rows.append(Row([Cell(topic, status, concern.status), *card_paragraphs(v, concern)]))
    header = v.labels("concern", "evidence", "consequence", "action")
    blocks: list[Block] = [Table(v.say("trust_caption"), header, rows, "llll", style="card")]
    if command := remedy_command(v.results):
        blocks += [Paragraph(remedy_text(v)), Code(command)]
    return blocks
