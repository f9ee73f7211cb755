"""Prints a document as a Word file with real headings, captions and editable tables."""

import datetime
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import docx
import numpy as np
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt

from ..core.text_width import text_width
from ..report import document as blocks
from ..report.charts.colours import INK, MUTED, RULE, STATUS, tint
from ..report.document import Cell, Document, Text, plain, printable, runs
from ..report.text.wording import Words
from .figures import TEXT_WIDTH, as_png, lines_of
from .numerals import Padding, Pieces, lined_up
from .scripts import left_to_right
from .word_styles import CODE_FONT, add_field, element, new_numbering, rgb, set_up

CARD_WIDTHS = [0.18, 0.19, 0.63]
SHORT_TABLE = 9
LETTERS = 1.3  # the size of a table's letters, against a chart's
MARGINS, LONGEST_WORD = 0.2, 1.5  # inches


def render_word(document: Document, words: Words) -> bytes:
    writer = _Writer(document, words)
    writer.masthead()
    for index, section in enumerate(document.in_print.sections):
        heading = writer.paragraph(section.title, "Heading 1")
        heading.paragraph_format.page_break_before = index == 1 and isinstance(
            document.sections[0].blocks[-1], blocks.Callout
        )
        for block, following in zip_longest(section.blocks, section.blocks[1:]):
            writer.block(block)
            if isinstance(block, blocks.Paragraph) and isinstance(following, blocks.Code):
                writer.file.paragraphs[-1].paragraph_format.keep_with_next = True
    writer.file.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _write(paragraph: Any, text: Text, colour: str = "", bold: bool = False) -> Any:
    is_code = paragraph._p.style == "Code"
    for words, tags in runs(text):
        run = paragraph.add_run(words if is_code else left_to_right(words))
        run.bold, run.italic = bold or "b" in tags or None, "i" in tags or None
        if "code" in tags:
            run.font.name, run.font.size = CODE_FONT, Pt(8.5)
        if colour:
            run.font.color.rgb = rgb(colour)
    return paragraph


def _decorate(cell: Any, fill: str = "", **borders: tuple[int, str]) -> None:
    properties, edges = cell._tc.get_or_add_tcPr(), element("tcBorders")
    for side, (eighths, colour) in borders.items():
        edges.append(element(side, val="single", sz=eighths, color=colour[1:]))
    properties.append(edges)
    if fill:
        properties.append(element("shd", val="clear", fill=fill[1:]))


def _spaced(value: Text | Cell, pieces: Pieces | None) -> Cell:
    """With spaces as wide as a digit or a point, where numbers need room to line up."""
    cell = value if isinstance(value, Cell) else Cell(value)
    spaces = (
        f"{text}" + "".join("\u2008" if letter in ".," else "\u2007" for letter in room)
        for text, room in pieces or []
    )
    return replace(cell, text="".join(spaces)) if pieces else cell


def _column_shares(table: blocks.Table, padded: Padding) -> Sequence[float]:
    """Each column first gets what must stay on one line, and then a part of what is left."""
    if table.style == "card":
        return CARD_WIDTHS
    least, most = [], []
    for index, (head, side) in enumerate(zip(table.header, table.align, strict=True)):
        rows = (pair for pair in enumerate(table.rows) if len(pair[1].cells) == len(table.header))
        cells = [_spaced(row.cells[index], padded.get((line, index))) for line, row in rows]
        texts = [plain(head), *(plain(text) for c in cells for text in (c.text, c.detail))]
        unbroken = [word for text in texts for word in text.split(" ")]
        unbroken += [plain(cell.text) for cell in cells if side == "r"]
        least.append(LETTERS * min(max(map(text_width, unbroken)), LONGEST_WORD) + MARGINS)
        most.append(max(LETTERS * min(max(map(text_width, texts)), 3) + MARGINS, least[-1]))
    wanted = np.subtract(most, least) + 0.01
    widths = least + wanted * min(max(TEXT_WIDTH - sum(least), 0) / wanted.sum(), 1)
    return list(widths / widths.sum())


class _Writer:
    def __init__(self, document: Document, words: Words) -> None:
        self.document, self.words, self.accent = document, words, document.look.accent
        self.file: Any = docx.Document()
        self.numbers: Counter[str] = Counter()
        set_up(self.file, document.look, plain(document.title))
        about = self.file.core_properties
        about.title, about.author = plain(document.title)[:255], printable(document.author)[:255]
        about.comments = about.last_modified_by = ""
        about.created = about.modified = datetime.datetime.now(datetime.UTC)

    def paragraph(self, text: Text, style: str) -> Any:
        return _write(self.file.add_paragraph(style=style), text)

    def masthead(self) -> None:
        document = self.document
        if logo := document.look.logo:
            page = self.file.sections[0]
            page.different_first_page_header_footer, page.header_distance = True, Inches(0.45)
            corner = page.first_page_header.paragraphs[0]
            corner.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            height = Inches(min(0.45, 1.5 / logo.aspect))
            corner.add_run().add_picture(io.BytesIO(logo.png), height=height)
        self.paragraph(document.kind, "Kind")
        self.paragraph(document.title, "Title")
        details = self.file.add_paragraph(style="Details")
        for name, value in document.details:
            unbroken = plain(value).replace(" ", "\u00a0") if len(value) < 60 else value
            _write(_write(details, f"{name}\u00a0"), unbroken, INK).add_run("      ")
        rule = element("pBdr")
        rule.append(element("bottom", val="single", sz=16, space=8, color=self.accent[1:]))
        details._p.get_or_add_pPr().append(rule)

    def block(self, block: blocks.Block) -> None:
        match block:
            case blocks.Paragraph(text, style):
                self.paragraph(text, {"lead": "Lead", "note": "Note"}.get(style, "Normal"))
            case blocks.Heading(text):
                self.paragraph(text, "Heading 2")
            case blocks.Bullets(items, style, start):
                name = {"lead": "Lead Bullet", "numbered": "List Number"}.get(style, "List Bullet")
                numbering = style == "numbered" and new_numbering(self.file, start)
                for paragraph in [self.paragraph(item, name)._p for item in items]:
                    if numbering:
                        paragraph.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = (
                            numbering
                        )
            case blocks.Code(text):
                self.paragraph(text, "Code").paragraph_format.keep_together = True
            case blocks.Callout():
                self.callout(block)
            case blocks.Table():
                self.table(block)
            case blocks.Figure():
                self.figure(block)

    def caption(self, kind: str, text: Text) -> Any:
        self.numbers[kind] += 1
        caption = _write(
            self.file.add_paragraph(style="Caption"), f"{self.words.label(kind)} ", bold=True
        )
        add_field(caption, f"SEQ {kind.title()} \\* ARABIC", str(self.numbers[kind]))
        return _write(_write(caption, "  "), text)

    def grid(self, rows: int, shares: Sequence[float]) -> Any:
        grid = self.file.add_table(rows, len(shares))
        grid.autofit = False
        for column, share in zip(grid.columns, shares, strict=True):
            column.width = Inches(share * TEXT_WIDTH)
        for row in grid.rows:
            row._tr.get_or_add_trPr().append(element("cantSplit"))
            for cell, share in zip(row.cells, shares, strict=True):
                cell.width = Inches(share * TEXT_WIDTH)
        return grid

    def callout(self, callout: blocks.Callout) -> None:
        colour, cell = STATUS[callout.status], self.grid(1, [1]).cell(0, 0)
        _decorate(cell, tint(colour), left=(24, colour))
        _write(
            cell.paragraphs[0], callout.title, colour, bold=True
        ).paragraph_format.space_before = Pt(6)
        for text in callout.paragraphs:
            _write(cell.add_paragraph(), text)
        self.file.add_paragraph(style="Footer")

    def table(self, table: blocks.Table) -> None:
        self.caption("table", table.caption).paragraph_format.keep_with_next = True
        rows = [blocks.Row(table.header, "head"), *table.rows]
        padded = lined_up(table)
        grid = self.grid(len(rows), _column_shares(table, padded))
        grid.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
        is_short = len(rows) <= SHORT_TABLE and table.style != "card"
        for line, (row, target) in enumerate(zip(rows, grid.rows, strict=True)):
            cells = target.cells
            if len(row.cells) < len(cells):
                cells[len(row.cells) - 1].merge(cells[-1])
            is_edge = row is rows[0] or row is rows[-1]
            borders = {"top": (6, INK)} if row is rows[0] else {}
            borders["bottom"] = (6, INK) if is_edge else (2, RULE)
            for index, value in enumerate(row.cells):
                _decorate(
                    cells[index], tint(self.accent) if row.style == "marked" else "", **borders
                )
                is_key = index == 0 and (row.style == "marked" or table.style == "card")
                self.fill(
                    cells[index], _spaced(value, padded.get((line - 1, index))), row.style, is_key
                )
                for paragraph in cells[index].paragraphs:
                    layout = paragraph.paragraph_format
                    layout.keep_with_next = (
                        is_short or not 2 < line < len(rows) - 3 or row.style == "group"
                    )
                    is_right = table.align[index] == "r" and row.style != "group"
                    layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_right else None
        self.paragraph(table.note, "Note" if table.note else "Footer")

    def fill(self, cell: Any, value: Cell, style: str, is_key: bool) -> None:
        paragraph = cell.paragraphs[0]
        paragraph._p.style = "TableText"
        colour = {"group": self.accent, "muted": MUTED}.get(style, "")
        _write(paragraph, value.text, colour, bold=is_key or style in ("head", "group"))
        if value.detail:
            colour = STATUS.get(value.status, self.accent) if value.status else MUTED
            if value.text:
                paragraph.add_run().add_break()
            _write(paragraph, value.detail, colour, bold=bool(value.status))

    def figure(self, figure: blocks.Figure) -> None:
        for line in lines_of(figure.panels):
            cells = self.grid(1, [panel.width for panel in line]).rows[0].cells
            for panel, cell in zip(line, cells, strict=True):
                if panel.title:
                    _write(cell.paragraphs[0], panel.title).style = "Panel Title"
                holder = cell.add_paragraph() if panel.title else cell.paragraphs[0]
                holder.style = "Table Text"
                image = io.BytesIO(as_png(panel, self.accent))
                width = Inches(panel.width * TEXT_WIDTH - 0.16)
                picture = holder.add_run().add_picture(image, width=width)
                picture._inline.docPr.set("descr", plain(panel.alt))
                if panel.caption:
                    _write(cell.add_paragraph(style="Note"), panel.caption)
                for paragraph in cell.paragraphs:
                    paragraph.paragraph_format.keep_with_next = True
        self.caption("figure", figure.caption).paragraph_format.space_after = Pt(10)
