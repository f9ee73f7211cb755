"""The trust card."""

from ..document import Block, Cell, Code, Paragraph, Row, Table
from ..export.repeat import remedy_command
from ..text.remedy import remedy_text
from ..text.view import FitView


def trust_section(v: FitView) -> list[Block]:
    if not v.results.verdict:
        return []
    rows = []
    for concern in v.results.verdict.concerns:
        topic, status = v.labels(f"topic.{concern.topic}", f"status.{concern.status}")
        rows.append(Row([Cell(topic, status, concern.status), *v.card(concern)]))
    header = v.labels("concern", "evidence", "consequence", "action")
    blocks: list[Block] = [Table(v.say("trust_caption"), header, rows, "llll", style="card")]
    if command := remedy_command(v.results):
        blocks += [Paragraph(remedy_text(v)), Code(command)]
    return blocks
