"""The trust card."""

from ..document import Block, Cell, Code, Paragraph, Row, Table
from ..remedy import remedy_command, remedy_text
from ..view import FitView


def trust_section(v: FitView) -> list[Block]:
    if not v.analysis.verdict:
        return []
    rows = []
    for concern in v.analysis.verdict.concerns:
        topic, status = v.labels(f"topic.{concern.topic}", f"status.{concern.status}")
        prose = v.words.paragraphs(concern.key, v=v, **concern.facts)
        rows.append(Row([Cell(topic, status, concern.status), *prose]))
    header = v.labels("concern", "evidence", "consequence", "action")
    blocks: list[Block] = [Table(v.say("trust_caption"), header, rows, "llll", style="card")]
    if command := remedy_command(v.analysis):
        blocks += [Paragraph(remedy_text(v)), Code(command)]
    return blocks
