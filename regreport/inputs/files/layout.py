"""Separates the data from what people put around it: units, rules, notes, repeated headers."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...arrays import Array
from ...column import tidy
from ...errors import InputError
from ...findings import Finding, note
from ..cells.marks import is_missing_number
from ..cells.pieces import bytes_of, pieces, without_rows
from ..cells.words import rows_with_words
from ..table import Table
from .header import Row, looks_numeric

EDGE_ROWS = 50
_GAP = r"[\s\p{Z}\x{feff}]*"
_SURVEY_HEADER = re.compile(r"""\{["']ImportId["'].*|Open-Ended Response""")
_RULE = re.compile(r"[-=_:+|*`]{3,}")


def columns_of(rows: Sequence[Sequence[str | None]], width: int) -> list[pa.Array]:
    columns = [pa.array(column, pa.string()) for column in zip_longest(*rows)]
    return columns + [pa.nulls(len(rows), pa.string())] * (width - len(columns))


def tabulate(header: Row, columns: list[pa.Array], above: Sequence[Row]) -> Table:
    names = [" ".join(name.split()) for name in header]
    named = [(n, c) for n, c in zip(names, columns, strict=True) if n or _filled(c).any()]
    names, columns = [name for name, _ in named], [column for _, column in named]
    findings: list[Finding] = []
    if title_rows := sum(any(cell.strip() for cell in row) for row in above):
        findings.append(note("rows_skipped", what="title", count=title_rows))

    def drop(what: str, rows: Sequence[int] | Array) -> None:
        nonlocal columns
        if len(rows):
            columns = [without_rows(column, np.asarray(rows)) for column in columns]
            findings.append(note("rows_skipped", what=what, count=len(rows)))

    if columns:
        drop("blank", _blank_rows(columns))
    if not columns or not len(columns[0]):
        raise InputError("The file has no rows of data under a header.")
    drop("decoration", _decorations(names, columns))
    drop("header", range(_rows_for_machines(columns)))
    units = _units(names, columns)
    drop("units", [] if units is None else [0])
    if units:  # a logger's second line says how each column was sampled
        drop("header", [0] if _is_wordy(columns) else [])
    drop("footnote", _footnotes(columns))
    return Table(tuple(names), tuple(columns), tuple(findings), units=units or {})


def _filled(column: pa.Array) -> Array:
    filled = []
    for piece in pieces(column):
        text, _ = bytes_of(piece)
        if text.view(np.int8).min(initial=127) <= ord(" "):  # a byte past ASCII is negative
            piece = pc.utf8_trim_whitespace(piece)
        filled.append(np.diff(bytes_of(piece)[1]) > 0)  # a parsed null has no bytes
    return np.concatenate(filled)


def _blank_rows(columns: list[pa.Array]) -> Array:
    rows = np.flatnonzero(~_filled(columns[0]))
    for column in columns[1:]:
        rows = rows[~_filled(column.take(rows))] if len(rows) else rows
    # With one column, an empty row is a missing value.
    return rows if len(columns) > 1 else rows[:0]


def _cells(columns: list[pa.Array], row: int) -> Row:
    return [tidy(column[row].as_py() or "") for column in columns]


def _decorations(names: list[str], columns: list[pa.Array]) -> list[int]:
    """Rules drawn with dashes, comment lines, and the header again where files were joined."""
    named = next((index for index, name in enumerate(names) if name), 0)
    name = _GAP.join(map(re.escape, names[named].split()))
    pattern = rf"^\s*([-=_:+|*`]{{3}}|#\s)|^{_GAP}{name}{_GAP}$"
    searches = (rows_with_words(columns[i], pattern, "#", names[i][:1]) for i in {0, named})
    suspects = np.unique(np.concatenate(list(searches)))
    header = [tidy(name) for name in names]
    found = []
    for row in suspects[:10_000]:
        cells = _cells(columns, row)
        is_rule = all(_RULE.fullmatch(cell) for cell in cells if cell)
        is_comment = cells[0].startswith("# ") and not any(map(looks_numeric, cells))
        if is_rule or is_comment or cells == header:
            found.append(row)
    return found


def _mostly_numeric(cells: Sequence[str | None]) -> bool:
    filled = [cell for cell in cells if cell and not is_missing_number(cell)]
    return sum(map(looks_numeric, filled)) > len(filled) / 2


def _rows_for_machines(columns: list[pa.Array]) -> int:
    """How many rows a survey tool or a database adds under the header."""
    for row in range(min(len(columns[0]) - 1, 2), 0, -1):
        cells = [cell for cell in _cells(columns, row - 1) if cell]
        are_widths = len(cells) > 1 and all(re.fullmatch(r"\d+[snd]", cell) for cell in cells)
        if any(map(_SURVEY_HEADER.fullmatch, cells)):
            return row
        if row == 1 and are_widths and any(cell.endswith("n") for cell in cells):
            return row
    return 0


def _is_wordy(columns: list[pa.Array]) -> bool:
    """Whether the first row has a word over each of several numeric columns."""
    firsts = zip(columns, _cells(columns, 0), strict=True)
    cells = [cell for column, cell in firsts if _mostly_numeric(column[1:EDGE_ROWS].to_pylist())]
    return len(cells) > 1 and all(c.isalpha() and not is_missing_number(c) for c in cells)


def _units(names: list[str], columns: list[pa.Array]) -> dict[str, str] | None:
    """A first row with words, and no number, over every numeric column."""
    if len(columns[0]) < 2:
        return None
    units, has_text = {}, False
    for name, column, cell in zip(names, columns, _cells(columns, 0), strict=True):
        below = column[1:EDGE_ROWS].to_pylist()
        if is_missing_number(cell):
            continue
        if cell in below or re.search(r"(^|\s)\d", cell) or looks_numeric(cell):
            return None
        if _mostly_numeric(below):
            units[name] = cell.strip("()[]")
        else:
            has_text |= cell[0] not in "(["
    # Beside a name, one word in place of the numbers is a row with a stray cell.
    return None if has_text and len(set(units.values())) < 2 else units or None


def _footnotes(columns: list[pa.Array]) -> list[int]:
    """Last rows that hold a phrase in their first cell and nothing else."""
    found = []
    count = len(columns[0])
    numeric_start = _mostly_numeric(columns[0][:EDGE_ROWS].to_pylist())
    for row in range(count - 1, max(count - EDGE_ROWS, 0), -1):
        first, *rest = _cells(columns, row)
        is_phrase = numeric_start or len(first.split()) > 2 or ":" in first
        if not rest or any(rest) or looks_numeric(first) or not is_phrase:
            break
        if is_missing_number(first) or re.fullmatch(r"[\d\W_TZ]+", first):
            break
        found.append(row)
    return found
