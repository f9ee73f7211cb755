"""Prints a few blocks as plain text."""

import io
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text as Words

from ..report.document import (
    Block,
    Bullets,
    Callout,
    Cell,
    Code,
    Heading,
    Paragraph,
    Table,
    Text,
    plain,
)

WIDTH = 100


def _words(text: Text | Cell) -> Words:
    return Words(plain(text.text if isinstance(text, Cell) else text))


def render_text(blocks: Sequence[Block], width: int = WIDTH) -> str:
    console = Console(
        file=(buffer := io.StringIO()), width=width, color_system=None, force_jupyter=False
    )
    for block in blocks:
        match block:
            case Heading(text) | Paragraph(text):
                console.print(_words(text))
            case Bullets(items):
                for item in items:
                    console.print(Padding(_words(item), (0, 2)))
            case Callout(_, title, paragraphs):
                console.print(_words(title))
                for text in paragraphs:
                    console.print(Padding(_words(text), (0, 2)))
            case Code(text):
                console.print(_words(text), soft_wrap=True)
            case Table():
                grid = Grid(box=box.SIMPLE_HEAD, show_edge=False)
                for head, side in zip(block.header, block.align, strict=True):
                    grid.add_column(
                        _words(head), justify="left" if side == "l" else "right", overflow="fold"
                    )
                for row in block.rows:
                    grid.add_row(*map(_words, row.cells))
                console.print(grid)
        console.print()
    lines = buffer.getvalue().replace("\u00a0", " ").strip().splitlines()
    return "\n".join(line.rstrip() for line in lines)
