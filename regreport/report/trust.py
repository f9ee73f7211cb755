"""The trust card."""

from ..document import Block, Cell, Row, Table
from .voice import Voice


def trust_section(v: Voice) -> list[Block]:
    if not v.analysis.verdict:
        return []
    rows = []
    for concern in v.analysis.verdict.concerns:
        topic, status = v.labels(f"topic.{concern.topic}", f"status.{concern.status}")
        prose = v.words.paragraphs(concern.key, v=v, **concern.facts)
        rows.append(Row([Cell(topic, status, concern.status), *prose]))
    header = v.labels("concern", "evidence", "consequence", "action")
    return [Table(v.say("trust_caption"), header, rows, "llll", style="card")]
