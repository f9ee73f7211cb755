"""The summary of a file's columns, for the terminal."""

from collections.abc import Sequence

from ..results.overview import ColumnSummary, Overview
from .document import Block, Bullets, Code, Heading, Paragraph, Row, Table, Text
from .house_style import terminal_notes
from .sections.data import cut_short
from .text import digits
from .text.wording import Words

MOST_COLUMNS = 200
_HEIGHTS = " ▁▂▃▄▅▆▇█"


def overview_blocks(words: Words, overview: Overview, command: str) -> list[Block]:
    rows = [
        Row(
            [
                one.name,
                words.label(f"type.{one.type}"),
                digits.count(one.gaps),
                _bars(one.bars),
                values_in(words, one),
            ]
        )
        for one in overview.columns
    ]
    header = list(map(words.label, ("column", "type", "gaps", "shape", "values")))
    blocks: list[Block] = [
        Heading(words.say("overview_heading", overview=overview)),
        Table("", header, cut_short(words, rows, MOST_COLUMNS), "llrll"),
        *terminal_notes(words, overview.findings),
    ]
    if refusals := [str(one.refusal) for one in overview.columns if one.refusal]:
        blocks.append(Bullets(refusals))
    return [
        *blocks,
        Paragraph(words.say("overview_advice", has_command=bool(command))),
        Code(command),
    ]


def values_in(words: Words, column: ColumnSummary) -> Text:
    is_range = column.type in ("number", "date")
    more = 0 if is_range else column.distinct - len(column.values)
    return words.say("column_values", values=column.values, is_range=is_range, more=more)


def _bars(counts: Sequence[int]) -> str:
    return "".join(_HEIGHTS[-(-8 * count // max(counts))] for count in counts)
