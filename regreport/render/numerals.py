"""The numbers within a table's cells, so that they can be lined up on their decimal points."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

from ..report.document import Cell, Table, Text, plain

NUMBER = re.compile(r"(−?(?:\d{1,3}(?:,\d{3})+|\d+))(\.\d+)?")
MOST_PADDING = 6  # letters; beyond it, lining up would push a table off the page
DIGITS_ACROSS = 86
Pieces = list[tuple[Text, str]]  # each stretch of text, and the letters to leave room for after it
Padding = dict[tuple[int, int], Pieces]


def text_of(cell: Text | Cell) -> Text:
    return cell.text if isinstance(cell, Cell) else cell


def fitting_size(table: Table, padded: Padding) -> float:
    """The share of the usual type size at which what cannot be broken fits across a page."""
    width = 0.0
    for column, (head, side) in enumerate(zip(table.header, table.align, strict=True)):
        unbroken = plain(head).split()
        for place, row in enumerate(table.rows):
            if len(row.cells) == len(table.header):
                text = plain(text_of(row.cells[column]))
                text += "".join(room for _, room in padded.get((place, column), []))
                unbroken += [text] if side == "r" else [x[:25] for x in text.split()]
        width += 1.8 + max((len(x) - sum(map(x.count, " .,ilt")) / 2 for x in unbroken), default=0)
    return min(DIGITS_ACROSS / width, 1)


def lined_up(table: Table) -> Padding:
    """By row and column, for the right-aligned cells that need any room.

    The rows under one heading are lined up among themselves, as the next may have other units.
    """
    found: Padding = {}
    headings = accumulate(int(row.style == "group") for row in table.rows)
    lines: dict[tuple[int, int], dict[tuple[int, int], str]] = defaultdict(dict)
    for place, (row, heading) in enumerate(zip(table.rows, headings, strict=True)):
        for column, side in enumerate(table.align):
            if side == "r" and len(row.cells) == len(table.header):
                lines[heading, column][place, column] = plain(text_of(row.cells[column]))
    for cells in lines.values():
        padded = zip(cells, _padded(list(cells.values())), strict=True)
        found |= {at: pieces for at, pieces in padded if any(room for _, room in pieces)}
    return found


def _padded(texts: Sequence[str]) -> list[Pieces]:
    """Cells with the usual count of numbers are padded: all their points then line up."""
    numbers = [
        [] if "10" in x and re.search("[⁻⁰¹²³]", x) else [*NUMBER.finditer(x)] for x in texts
    ]
    usual = Counter(len(own) for own in numbers if own).most_common(1)
    alike = [own for own in numbers if usual and len(own) == usual[0][0]]
    wholes, decimals = (
        [max((number[part] or "" for number in same), key=len) for same in zip(*alike, strict=True)]
        for part in (1, 2)
    )
    padded = []
    for text, own in zip(texts, numbers, strict=True):
        pieces: Pieces = []
        start = 0
        for number, whole, decimal in zip(
            own * (len(own) == len(wholes)), wholes, decimals, strict=False
        ):
            if start:
                pieces.append((text[start : number.start()], whole[: -len(number[1])]))
                start = number.start()
            end = (
                len(text)
                if number is own[-1]
                else number.end() + text.startswith("%", number.end())
            )
            pieces.append((text[start:end], decimal[len(number[2] or "") :]))
            start = end
        padded.append([*pieces, (text[start:], "")])
    widest = max((sum(len(a) + len(b) for a, b in pieces) for pieces in padded), default=0)
    return padded if widest <= max(map(len, texts), default=0) + MOST_PADDING else [[]] * len(texts)
