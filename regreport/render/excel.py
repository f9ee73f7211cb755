"""Prints a document's answer and tables as a workbook. Numbers are unrounded, under formats."""

import datetime
import io
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import xlsxwriter

from ..core.text_width import LETTER_WIDTH, text_width
from ..report.charts.colours import INK, MUTED, STATUS, tint
from ..report.document import Bullets, Callout, Cell, Document, Paragraph, Table, Text, plain
from ..report.text.digits import values_of
from ..report.text.wording import Words
from .numerals import NUMBER, text_of

LONGEST_NAME = 31  # of a sheet
WIDEST, PAGE = 48, 110  # in letters: a column, and a paragraph
LINE = 15  # points
_NUMBER = re.compile(rf"{NUMBER.pattern}(?:(?:\s×\s10)?([⁻⁰¹²³⁴-⁹]+))?(%?)")
_NO_VALUE = re.compile(r"\d[-:]\d|^[^\W\d]")  # a date, or a bound such as under 1%


@dataclass(frozen=True)
class Number:
    value: float
    format: str
    shown: str


Entry = Number | str


def render_excel(document: Document, words: Words) -> bytes:
    book = _Book(buffer := io.BytesIO(), document)
    blocks = [block for section in document.sections for block in section.blocks]
    book.answer(document.sections[0].title, document.sections[0].blocks)
    for number, table in enumerate((b for b in blocks if isinstance(b, Table)), 1):
        book.table(number, table.whole() if table.whole else table, words)
    book.file.close()
    return buffer.getvalue()


def _entries(text: Text, is_numeric: bool) -> list[Entry]:
    """One or two numbers, each with the words before it in its format; or else the text."""
    shown, exact = plain(text).strip(), values_of(text)
    found = list(_NUMBER.finditer(shown))
    if not is_numeric or not 0 < len(found) <= 2 or (_NO_VALUE.search(shown) and not exact):
        return [shown]
    numbers: list[Entry] = []
    for place, match in enumerate(found):
        whole, decimals, power, percent = (part or "" for part in match.groups())
        before = shown[found[0].end() * place : match.start()].lstrip(", ") * (len(exact) < 2)
        after = shown[match.end() :] if match is found[-1] else ""
        written = f"{whole}{decimals}e{unicodedata.normalize('NFKC', power) or 0}"
        value = float(written.replace("−", "-").replace(",", ""))
        value = exact[place] if len(exact) == len(found) else value
        code = ("#,##0" if "," in whole else "0") + re.sub(r"\d", "0", decimals) + _literal(percent)
        code = "0.0E+00" if power else code
        if before.startswith("<"):
            code = f'[<0.001]"< 0.001";{code}' if not power else code
        else:
            code = _literal(before) + code + _literal(after)
            code += f";{_literal(before)}-{code.removeprefix(_literal(before))}" * bool(before)
        numbers.append(Number(value, code, before + match[0] + after))
    return numbers


def _literal(text: str) -> str:
    return '"{}"'.format(text.replace('"', "”")[:60]) if text else ""


def _letters(text: str) -> int:
    return int(text_width(text) / LETTER_WIDTH) + 1


def _sheet_name(number: int, caption: Text) -> str:
    name = re.sub(r"[\[\]:*?/\\']", " ", plain(caption).split(", ")[0].removeprefix("The "))
    name = f"{number} {name[:1].upper()}{name[1:]}"
    ends = [found.start() for found in re.finditer(" (by|for|in|of|to) |$", name)]
    return name[: max((end for end in ends if end <= LONGEST_NAME), default=LONGEST_NAME)].strip()


class _Book:
    def __init__(self, buffer: io.BytesIO, document: Document) -> None:
        self.document, self.accent = document, document.look.accent
        self.file = xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True})
        about = {"title": plain(document.title), "author": plain(document.author)}
        self.file.set_properties(about | {"created": datetime.datetime.now(datetime.UTC)})
        self.formats: dict[Any, Any] = {}

    def format(self, **looks: Any) -> Any:
        if (key := frozenset(looks.items())) not in self.formats:
            self.formats[key] = self.file.add_format({"valign": "top", "font_color": INK} | looks)
        return self.formats[key]

    def sheet(self, name: str) -> Any:
        sheet = self.file.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        return sheet

    def answer(self, title: Text, blocks: Sequence[Any]) -> None:
        document = self.document
        heading = {"bold": True, "font_color": self.accent}
        lines: list[tuple[Text, dict[str, Any]]] = [(document.title, heading | {"font_size": 14})]
        lines += [
            (f"{plain(name)}: {plain(x)}", {"font_color": MUTED}) for name, x in document.details
        ]
        lines += [("", {}), (title, heading)]
        for block in blocks:
            match block:
                case Bullets(items, style, start):
                    mark = "{}. " if style == "numbered" else ""
                    lines += [(mark.format(n) + plain(x), {}) for n, x in enumerate(items, start)]
                case Callout(status, verdict, paragraphs):
                    lines += [("", {}), (verdict, {"bold": True, "font_color": STATUS[status]})]
                    lines += [(text, {}) for text in paragraphs]
                case Paragraph(text, style):
                    lines.append((text, {"font_color": MUTED} if style == "note" else {}))
                case _ if hasattr(block, "text"):
                    lines.append((block.text, {}))
        sheet = self.sheet(_sheet_name(0, title).removeprefix("0 "))
        sheet.set_column(0, 0, PAGE)
        for row, (text, looks) in enumerate(lines):
            sheet.write_string(row, 0, plain(text), self.format(text_wrap=True, **looks))
            sheet.set_row(row, LINE * (1 + _letters(plain(text)) // PAGE) + 5)

    def table(self, number: int, table: Table, words: Words) -> None:
        sheet = self.sheet(_sheet_name(number, table.caption))
        caption = f"{words.label('table')} {number}  {plain(table.caption)}"
        sheet.write_string(0, 0, caption, self.format(bold=True, font_color=self.accent))
        place, lines = 0, [1] * len(table.rows)
        for index, side in enumerate(table.align):
            for head, entries in _columns(table, index, words):
                self.column(sheet, place, head, entries, table, "right" if side == "r" else "left")
                place += 1
                own = (
                    1 + _letters(x) // (WIDEST - 4) if isinstance(x, str) else 1 for x in entries
                )
                lines = list(map(max, lines, own))
        for row, count in enumerate(lines):
            if count > 1 and len(table.rows[row].cells) == len(table.header):
                sheet.set_row(row + 2, LINE * count)  # not every program fits rows to their text
        if table.note:
            below, looks = len(table.rows) + 3, self.format(font_color=MUTED, text_wrap=True)
            sheet.merge_range(below, 0, below, max(place - 1, 1), "", looks)
            sheet.write_string(below, 0, plain(table.note), looks)
            sheet.set_row(below, LINE * (1 + len(table.note) // 70))
        sheet.freeze_panes(2, 1)

    def column(
        self, sheet: Any, place: int, head: str, entries: list[Entry], table: Table, side: str
    ) -> None:
        indent = int(place > 0 and side == "left")
        looks = self.format(
            bold=True, bottom=1, text_wrap=True, align=side, valign="bottom", indent=indent
        )
        sheet.write_string(1, place, head, looks)
        styles: dict[str, dict[str, Any]] = {
            "marked": {"bg_color": tint(self.accent)},
            "muted": {"font_color": MUTED},
            "group": {"bold": True, "font_color": self.accent},
        }
        width = max(min(_letters(head), 16), *map(_letters, head.split() or [""]))
        for line, (row, entry) in enumerate(zip(table.rows, entries, strict=True), 2):
            own, spans = styles.get(row.style, {}), len(row.cells) < len(table.header)
            if isinstance(entry, Number):
                sheet.write_number(
                    line, place, entry.value, self.format(num_format=entry.format, **own)
                )
            elif entry or row.style == "marked":
                looks = self.format(
                    text_wrap=not spans, align="left" if spans else side, indent=indent, **own
                )
                sheet.write_string(line, place, entry, looks)
            if not spans:
                width = max(width, _letters(entry.shown if isinstance(entry, Number) else entry))
        sheet.set_column(place, place, min(width + 2, WIDEST))


def _columns(table: Table, index: int, words: Words) -> list[tuple[str, list[Entry]]]:
    """A column of the report as several: an interval has two ends, and a detail its own."""
    cells = [row.cells[index] if index < len(row.cells) else "" for row in table.rows]
    is_numeric, head = table.align[index] == "r", plain(table.header[index])
    details = [cell.detail if isinstance(cell, Cell) else "" for cell in cells]
    columns = _split(head, list(map(text_of, cells)), is_numeric, words)
    if any(details):
        columns += _split(f"{head}: {words.label('detail')}", details, False, words)
    return columns


def _split(
    head: str, texts: list[Text], is_numeric: bool, words: Words
) -> list[tuple[str, list[Entry]]]:
    own = [_entries(text, is_numeric or bool(values_of(text))) for text in texts]
    heads = [head, f"{head} (2)"][: max(map(len, own), default=1)]
    if any(len(values_of(text)) == 2 for text in texts):
        stem = head.removesuffix(f": {words.label('detail')}")
        heads = [f"{stem}: {words.label(end).lower()}" for end in ("lower", "upper")]
    return [(name, [[*x, ""][at] for x in own]) for at, name in enumerate(heads)]
