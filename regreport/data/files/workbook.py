"""Reads one sheet of an Excel or OpenDocument workbook."""

import datetime
import io
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from ...core.errors import InputError, nearest, quoted
from ...core.findings import ReadAsSheet
from ...core.options import Options
from ..header import HEAD_ROWS, Line, find_header, looks_numeric, name_matches
from ..table import CellTable, Source
from .layout import tabulate, transposed


def read_workbook(
    content: bytes, source: Source, options: Options, wanted: Collection[str]
) -> CellTable:
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        name = (
            _named(sheets, book, options.sheet)
            if options.sheet
            else _likeliest(sheets, book, wanted)
        )
        rows = _rows(book, name, None, "," if options.decimal == "comma" else ".")
    except (calamine.CalamineError, OSError) as error:
        if "Cell limit" in str(error):
            raise InputError(
                "A sheet has a cell far beyond its table, which makes it too large to open. Delete "
                "that cell (Ctrl+End finds it), or name another sheet with --sheet.",
                [{"sheet": None}],
            ) from None
        raise InputError(
            f"The file is not a workbook that can be opened: {error}. Some programs save text or "
            "a web page under this extension. Open it in a spreadsheet and save it as .xlsx."
        ) from None
    lines, cells = np.array(list(rows) or [0]), list(rows.values()) or [[]]
    top = find_header(cells[:HEAD_ROWS], wanted) if options.header else 0
    header = cells[top] if options.header else [f"V{n + 1}" for n in range(len(cells[top]))]
    body = list(zip(*cells[top + options.header :], strict=True)) or [()] * len(header)
    # A sheet has no quotation marks: NA means missing only where it also stands among numbers.
    among_numbers = any(
        "NA" in column and any(map(looks_numeric, column[:HEAD_ROWS])) for column in body
    )
    gaps = ("", "NA") if among_numbers else ("",)
    places = np.full(lines[-1] - lines[top] + 1, -1)  # blank rows come back as rows of nulls
    places[lines[top:] - lines[top]] = np.arange(len(cells) - top) - options.header
    spaced = pa.array(places, mask=places < 0)[options.header :]
    columns = [
        pa.array([None if c in gaps else c for c in column], pa.string()).take(spaced)
        for column in body
    ]
    how = ReadAsSheet(sheet=name, sheets=len(book.sheet_names))
    source = replace(
        source, sheet=name, lines_above=int(lines[top]), is_regular=not options.transpose
    )
    source = replace(source, sheets=tuple(sheet.name for sheet in sheets))
    if options.transpose:
        header, columns = transposed(header, columns)
    return tabulate(header, columns, cells[:top], source, how, {}, options.header)


def _named(sheets: list[Any], book: calamine.CalamineWorkbook, typed: str) -> str:
    names = [sheet.name for sheet in sheets]
    by_key = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
    by_key |= {name.strip().casefold(): name for name in names}
    if (name := by_key.get(typed.strip().casefold())) not in names:
        raise InputError(
            f"The workbook has no sheet of cells {quoted(typed)}. {nearest(typed, names)}",
            ({"sheet": name} for name in names),
        )
    return str(name)


def _likeliest(sheets: list[Any], book: calamine.CalamineWorkbook, wanted: Collection[str]) -> str:
    """The first sheet whose header has the most of the wanted names."""

    def merit(sheet: Any) -> tuple[float, bool, bool]:
        try:
            rows = list(_rows(book, sheet.name, HEAD_ROWS).values())
        except calamine.CalamineError:  # it is refused only if no other sheet has the names
            return 0.5, False, False
        matches = name_matches(rows[find_header(rows, wanted)], wanted) if rows else 0
        return matches, len(rows) > 2, sheet.visible == calamine.SheetVisibleEnum.Visible

    if not sheets:
        raise InputError("The workbook has only charts, and no sheet of cells.")
    return str((max(sheets, key=merit) if len(sheets) > 1 else sheets[0]).name)


def _rows(
    book: calamine.CalamineWorkbook, name: str, most: int | None, mark: str = "."
) -> dict[int, Line]:
    """Those that are not blank. Numbers get the decimal mark that text is said to have."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # in .ods
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    if not sheet.start:
        return {}
    stored = enumerate(islice(sheet.iter_rows(), most))
    rows = {at: [_text(v, mark) for v in row] for at, row in stored if row.count("") < len(row)}
    # A cell merged downwards shows its value beside every row, but stores it in the first only.
    for (top, left), (bottom, _) in merged:
        place = slice(left - sheet.start[1], left - sheet.start[1] + 1)
        for at in rows.keys() & range(top + 1, bottom + 1) if top in rows else ():
            rows[at][place] = rows[top][place]
    return rows


def _text(value: Any, mark: str) -> str:
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
        return "-" * (value.days < 0) + clock
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark)
    return str(value)
