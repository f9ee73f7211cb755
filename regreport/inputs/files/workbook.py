"""Reads one sheet of an Excel or OpenDocument workbook."""

import io
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ...errors import InputError, nearest, quoted
from ...findings import note
from ...options import Options
from ..table import Table
from .header import HEAD_ROWS, Row, find_header, looks_numeric, name_matches
from .layout import columns_of, tabulate


def read_workbook(content: memoryview, options: Options, wanted: Collection[str]) -> Table:
    sheet, mark = options.sheet, "," if options.decimal == "comma" else "."
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _named_sheet(book, sheet) if sheet else _likeliest_sheet(book, wanted)
        rows = _rows(book, name, mark=mark) or [[]]
    except CalamineError as error:
        raise InputError(
            f"The file is not a workbook that can be opened: {error}. Some programs save text or "
            "a web page under this extension. Open it in a spreadsheet and save it as .xlsx."
        ) from None
    header = find_header(rows[:HEAD_ROWS], wanted)
    body = rows[header + 1 :]
    # A sheet has no quotation marks: NA means missing only where it also stands among numbers.
    among_numbers = any(
        "NA" in column and any(map(looks_numeric, column[:HEAD_ROWS]))
        for column in zip(*body, strict=True)
    )
    gaps = ("", "NA") if among_numbers else ("",)
    cells = [[None if cell in gaps else cell for cell in row] for row in body]
    table = tabulate(rows[header], columns_of(cells, len(rows[header])), rows[:header])
    how = note("read_as_sheet", sheet=name, sheets=len(book.sheet_names), skipped=header)
    return replace(table, findings=(how, *table.findings))


def _named_sheet(book: CalamineWorkbook, sheet: str) -> str:
    names = book.sheet_names
    by_key = {str(number): name for number, name in enumerate(names, 1)}
    by_key |= {name.strip().casefold(): name for name in names}
    if (name := by_key.get(sheet.strip().casefold())) is None:
        raise InputError(f"The workbook has no sheet {quoted(sheet)}. {nearest(sheet, names)}")
    return name


def _likeliest_sheet(book: CalamineWorkbook, wanted: Collection[str]) -> str:
    """The first sheet whose header has the most of the wanted names."""
    shown = {one.name for one in book.sheets_metadata if one.visible == SheetVisibleEnum.Visible}

    def merit(name: str) -> tuple[int, bool, bool]:
        rows = _rows(book, name, HEAD_ROWS)
        matches = name_matches(rows[find_header(rows, wanted)], wanted) if rows else 0
        return matches, len(rows) > 2, name in shown

    return max(book.sheet_names, key=merit) if len(book.sheet_names) > 1 else book.sheet_names[0]


def _rows(book: CalamineWorkbook, name: str, most: int | None = None, mark: str = ".") -> list[Row]:
    """Numbers are written with the decimal mark that the cells of text are said to have."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    stored = sheet.to_python(skip_empty_area=False, nrows=most)
    rows = [[_text(value, mark) for value in row] for row in stored]
    # A cell merged downwards shows its value beside every row, but stores it in the first only.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _text(value: Any, mark: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark)
    return str(value)
