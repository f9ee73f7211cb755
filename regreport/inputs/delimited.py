"""Reads CSV and its relatives into columns of text."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import chardet
import pyarrow as pa
import pyarrow.csv

from ..errors import InputError, quoted
from ..findings import note
from ..options import Options
from .header import HEAD_ROWS, Row, find_header, looks_numeric, name_matches
from .layout import columns_of, tabulate
from .numbers import MARKS
from .table import Table

# Left unrestricted, the detector takes a few accented names for Big5 or a Baltic code page.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp949"]
DETECTED_BYTES = 10_000_000
SEPARATORS = "\t;|, "  # in a tie, a comma or a space is likelier to be part of a value
HEAD_BYTES = 500_000
LONG_FILE_BYTES = 5_000_000
_DECLARATION = re.compile(r'"?sep=(.)[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)
QUOTED_NA = "\ue000"  # a private-use stand-in that lets "NA" in quotes survive the csv module


@dataclass(frozen=True)
class Head:
    separator: str
    rows: list[Row]
    last_lines: list[int]  # the line of the file on which each row ends
    header: int


def read_delimited(content: bytes, options: Options, wanted: Collection[str]) -> Table:
    encoding = options.encoding
    if encoding is None:
        found = chardet.detect(content, max_bytes=DETECTED_BYTES, include_encodings=ENCODINGS)
        encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not text. Give it the extension of its format (.xlsx, .parquet, .dta, "
            ".sav), or name its encoding with --encoding."
        )
    start = _decoded(content[:HEAD_BYTES], encoding, is_whole=False)
    separators = SEPARATORS
    if declared := _DECLARATION.match(start):
        separators, start = declared[1], start[declared.end() :]
    heads = [_head(start, separator, wanted) for separator in separators]
    head = max(heads, key=lambda head: _plausibility(head, wanted))
    header = head.rows[head.header]
    mark = options.decimal or _likely_mark(head)
    has_padded_quotes = f'{head.separator} "' in start
    columns = None if has_padded_quotes else _read_regular(content, encoding, head, mark)
    columns = columns or _read_irregular(_decoded(content, encoding), head)
    if len(columns) > len(header) and _has_row_names(head):
        header = ["", *header]
    table = tabulate(header, columns, head.rows[: head.header])
    separator = head.separator if len(columns) > 1 else ","
    skipped = head.last_lines[head.header - 1] if head.header else 0
    how = note("read_as_text", separator=separator, encoding=encoding, skipped=skipped)
    findings = (how, *table.findings)
    return replace(table, findings=findings, point_is_decimal=separator == ",", parsed_with=mark)


def _decoded(content: bytes, encoding: str, is_whole: bool = True) -> str:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(content, final=is_whole)
        return text.removeprefix("\ufeff")
    except (UnicodeError, LookupError, TypeError):
        raise InputError(
            f"The file cannot be read as {quoted(encoding)}. Name its encoding with --encoding."
        ) from None


def _rows(text: str, separator: str, strict: bool = False) -> Iterator[tuple[Row, int]]:
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row, line
    except csv.Error:
        if strict:
            raise InputError(
                f"The row that starts on line {line + 1} has a quotation mark that is not closed "
                'at the end of its cell. Close it, and write a quotation mark in a cell as "".'
            ) from None


def _head(text: str, separator: str, wanted: Collection[str]) -> Head:
    read = list(islice(_rows(text, separator), HEAD_ROWS)) or [([], 0)]
    rows = [row for row, _ in read]
    return Head(separator, rows, [line for _, line in read], find_header(rows, wanted))


def _plausibility(head: Head, wanted: Collection[str]) -> tuple[int, int, int]:
    header = head.rows[head.header]
    body = [row[: len(header)] for row in head.rows[head.header + 1 :][:30]]
    numbers = sum(looks_numeric(cell) for row in body for cell in row)
    return name_matches(header, wanted), numbers, len(header) > 1


def _has_row_names(head: Head) -> bool:
    """R's write.table leaves the header one cell short, and fills every row to its end."""
    body = [row for row in head.rows[head.header + 1 : -1] if row]
    width = len(head.rows[head.header]) + 1
    if any(len(row) != width or not row[-1].strip() for row in body):
        return False
    first = [row[0] for row in body]
    return len(set(first)) == len(first) > 0 and all(
        cell.isdigit() or not looks_numeric(cell) for cell in first
    )


def _read_regular(content: bytes, encoding: str, head: Head, mark: str) -> list[pa.Array] | None:
    """The quick way, for files with one line and the same number of cells in every row."""
    body = head.rows[head.header + 1 :]
    if not body or not body[0] or head.separator == " " or not head.separator.isascii():
        return None
    skipped = head.last_lines[head.header]
    types = [pa.string()] * len(body[0])
    table = None
    if len(content) > LONG_FILE_BYTES:
        full = [row for row in body[:-1] if len(row) == len(types)]
        likely = _likely_types(full or body[:1], head.separator, mark)
        table = _parsed(content, encoding, head, likely, mark)
    table = table or _parsed(content, encoding, head, types, mark)
    if table is None:
        return None
    if b'"' not in content:
        return table.columns
    # An unclosed quotation mark swallows the lines after it without any error.
    ending = content[-100:]
    lines = content.count(b"\n") - ending[len(ending.rstrip(b"\r\n\0")) :].count(b"\n") + 1
    return table.columns if table.num_rows == lines - skipped else None


def _likely_mark(head: Head) -> str:
    cells = (cell for row in head.rows[head.header + 1 :] for cell in row)
    has_commas = head.separator != "," and any(re.fullmatch(r"-?\d+,\d+", cell) for cell in cells)
    return "comma" if has_commas else "point"


def _likely_types(rows: list[Row], separator: str, mark: str) -> list[pa.DataType]:
    """Numbers that no option or other cell could change are parsed straight away."""
    decimal = re.escape(MARKS[mark][0])
    # Not 007, nor an identifier too long for a float.
    plain = re.compile(rf"(-?(0|[1-9]\d{{0,8}})({decimal}\d+)?(e[-+]?\d+)?|NA)?")
    settling = re.compile(rf"{decimal}(\d\d?|\d{{4,}})$")
    types = []
    for cells in zip(*rows, strict=False):
        is_settled = (separator, mark) == (",", "point") or any(map(settling.search, cells))
        types.append(
            pa.float64() if is_settled and all(map(plain.fullmatch, cells)) else pa.string()
        )
    return types


def _parsed(
    content: bytes, encoding: str, head: Head, types: list[pa.DataType], mark: str
) -> pa.Table | None:
    names = list(map(str, range(len(types))))
    skipped = head.last_lines[head.header]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(skip_rows=skipped, column_names=names, encoding=encoding),
            pyarrow.csv.ParseOptions(delimiter=head.separator),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=["", "NA", " NA", "NA ", " NA "],
                decimal_point=MARKS[mark][0],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except (pa.ArrowInvalid, UnicodeError):
        return None


def _read_irregular(text: str, head: Head) -> list[pa.Array]:
    edge = re.escape(head.separator)
    text = re.sub(rf'(?<![^{edge} \r\n])"NA"(?![^{edge} \r\n])', QUOTED_NA, text)
    if head.separator != " ":
        text = re.sub(rf'(?<=[^{edge}" \r\n]") +(?={edge}|\r|\n|$)', "", text)
    width = len(head.rows[head.header]) + _has_row_names(head)
    lines = io.StringIO(text, newline="").readlines()
    skipped = head.last_lines[head.header]
    rows = []
    for row, line in _rows("\n" * skipped + "".join(lines[skipped:]), head.separator, strict=True):
        if any(cell.strip() for cell in row[width:]) and not row[0].startswith("#"):
            raise InputError(
                f"Line {line} has {len(row)} cells and the header has {width}. Put quotation "
                f"marks around a value that contains {head.separator!r}, or name the extra column."
            )
        if line > skipped:
            rows.append([_cell(cell) for cell in row[:width]])
    return columns_of(rows, width)


def _cell(text: str) -> str | None:
    return None if text.strip() in ("", "NA") else text.replace(QUOTED_NA, "NA")
