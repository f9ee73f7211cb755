"""Parses the rows under a text file's header, and notices those that do not fit it."""

import csv
import re
from collections.abc import Sequence
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...core.errors import InputError, quoted
from ..header import Line, looks_numeric

GAPS = ["", "NA", " NA", "NA ", " NA "]
BLOCK_BYTES = 2**24  # the longest row
_UNCLOSED = 'has a quotation mark that is not closed at the end of its cell. Write the mark as ""'


def without_padding(text: str, separator: str, start: str, skipped: int, width: int) -> str:
    """Arrow takes each of several spaces for a separator, and a mark behind one for text."""
    if separator == " ":
        lines = [line for line in start.splitlines()[skipped:-1][:200] if line.strip()]
        is_padded = any(len(row) != width for row in csv.reader(lines, delimiter=" "))
    else:
        signs = [f'{separator} "', f'" {separator}', '  "', '"  ', "  NA", "NA  "]
        is_padded = any(sign in start for sign in signs)
    pattern = rf'(?m)("[^"\n]*")|^ +| +(?=\r?$)| *({re.escape(separator)}) *'
    return re.sub(pattern, r"\1\2", text) if is_padded else text


def parse(
    text: str, separator: str, skipped: int, width: int, sample: Sequence[Line]
) -> tuple[list[pa.Array], dict[int, str]]:
    """The columns, with blank lines as rows, and what is wrong with the rows at some places."""
    # Most rows may end in a separator, or leave out their last cells.
    usual = mode(map(len, sample)) if sample and separator != " " else width
    names, ragged = list(map(str, range(max(usual, 1)))), {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - skipped - 1] = row.text
        return "skip"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader((text if text[-1:] == "\n" else text + "\n").encode(errors="replace")),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=BLOCK_BYTES, skip_rows=skipped, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values='"' in text, ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string()), null_values=GAPS,
                strings_can_be_null=True, quoted_strings_can_be_null=False,
            ),
        )  # fmt: skip
    except (pa.ArrowInvalid, ValueError) as error:
        if "straddl" in str(error):
            raise InputError(f"A row {_UNCLOSED}.") from None
        raise InputError("The file has no rows of data under a header.") from None
    columns = table.columns + [pa.nulls(len(table), pa.string())] * (width - usual)
    rows = {place: _cells(line, separator) for place, line in ragged.items()}
    if rows:
        order = np.argsort([*np.delete(np.arange(len(table) + len(rows)), [*rows]), *rows])
        for index, column in enumerate(columns):
            cells = [_cell(row or [], index, ragged[place]) for place, row in rows.items()]
            joined = [*getattr(column, "chunks", [column]), pa.array(cells, pa.string())]
            columns[index] = pa.chunked_array(joined).take(order)
    faults: dict[int, str] = {}

    def too_long(cell: str) -> str:
        return (
            f"has more cells than the header's {width}, such as {quoted(cell)}. Name that column "
            f"in the header, or quote a value that holds {separator!r}"
        )

    for column in columns[width:]:
        filled = pc.greater(pc.binary_length(pc.utf8_trim_whitespace(column)), 0).fill_null(False)
        faults |= {at: too_long(column[at].as_py()) for at in np.flatnonzero(filled).tolist()}
    for place, row in rows.items():
        if row is None or any(cell.strip() for cell in row[width:]):
            faults[place] = _UNCLOSED if row is None else too_long(max(row[width:], key=len))
        elif separator == " " and any(map(looks_numeric, row)):
            faults[place] = "lacks a cell, and spaces do not show which. Write NA in its place"
    spans_lines = '"' in text and text.count("\n") >= skipped + text.endswith("\n") + len(
        columns[0]
    )
    return columns[:width], faults | (_swallowed(columns[:width], separator) if spans_lines else {})


def _cells(line: str, separator: str) -> Line | None:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        return None


def _cell(row: Line, index: int, line: str) -> str | None:
    cell = row[index] if index < len(row) else ""
    return None if cell in GAPS and f'"{cell}"' not in line else cell


def _swallowed(columns: list[pa.Array], separator: str) -> dict[int, str]:
    """Two stray quotation marks, such as ditto marks, make one cell of all that lies between."""
    faults = {}
    for index, column in enumerate(columns if len(columns) > 1 else []):
        broken = np.flatnonzero(pc.match_substring(column, "\n").fill_null(False))[:2000]
        for place, cell in zip(broken.tolist(), column.take(broken).to_pylist(), strict=True):
            lines = [line.count(separator) for line in cell.splitlines() if line]
            ends_its_row = lines[:1] == [len(columns) - 1 - index] and len(lines) > 1
            holds_rows = sum(lines) >= 0.8 * (len(lines) - 1) * (len(columns) - 1)
            parts, rows = re.split(rf"\n|{re.escape(separator)}", cell), cell.count("\n") + 1
            if ends_its_row and holds_rows and any(map(looks_numeric, parts)):
                faults[place] = (
                    f"has a quotation mark before {quoted(cell, 30)} that makes one cell of "
                    f'{rows:,} rows. Remove it, or quote the cell and write the mark as ""'
                )
    return faults


def refuse_split_numbers(rows: Sequence[Line], width: int) -> None:
    """Without quotation marks 1,250 is two cells, and an empty last column hides the extra one."""
    full, short = ([row for row in rows if len(row) == size] for size in (width, width - 1))

    def is_split(row: Line, index: int) -> bool:
        return bool(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}(\.\d+)?", ",".join(row[index : index + 2])))

    for index in range(width - 1 if min(len(full), len(short)) >= 3 else 0):
        is_rare_in_short = 2 * sum(is_split(row, index) for row in short) < len(short)
        if is_rare_in_short and all(is_split(r, index) and looks_numeric(r[-1]) for r in full):
            raise InputError(
                f"Some rows have one cell more than the others, and each of them has a number such "
                f"as {','.join(full[0][index : index + 2])}. Put quotation marks around numbers "
                "that contain a comma."
            )
