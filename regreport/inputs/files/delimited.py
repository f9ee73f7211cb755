"""Reads CSV and its relatives into columns of text."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

import chardet
import numpy as np
import pyarrow as pa

from ...errors import InputError, quoted
from ...findings import note
from ...options import Options
from ..table import Table
from .body import Body
from .broken_rows import refuse_split_numbers
from .header import HEAD_ROWS, Row, find_header, looks_numeric, name_matches
from .layout import tabulate

# Left unrestricted, the detector takes a few accented names for Big5 or a Baltic code page.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp949"]
DETECTED_BYTES = 10_000_000
SEPARATORS = "\t;|, "  # in a tie, a comma or a space is likelier to be part of a value
HEAD_BYTES = 500_000
_DECLARATION = re.compile(r'"?sep=(.)[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)


@dataclass(frozen=True)
class Head:
    separator: str
    rows: list[Row]
    last_lines: list[int]  # the line of the file on which each row ends
    header: int


def read_delimited(content: memoryview, options: Options, wanted: Collection[str]) -> Table:
    encoding = options.encoding
    if encoding is None:
        sample = bytes(content[:DETECTED_BYTES])
        found = chardet.detect(sample, max_bytes=DETECTED_BYTES, include_encodings=ENCODINGS)
        encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
    if encoding is None:
        raise InputError(
            "The file is not text. Give it the extension of its format (.xlsx, .parquet, .dta, "
            ".sav), or name its encoding with --encoding."
        )
    try:
        return _read(content, encoding, wanted)
    except UnicodeError:
        raise InputError(
            f"The file cannot be read as {quoted(encoding)}. Name its encoding with --encoding."
        ) from None


def _read(content: memoryview, encoding: str, wanted: Collection[str]) -> Table:
    if not codecs.lookup(encoding).name.startswith("utf-8"):
        content = memoryview(str(content, encoding).encode())
    start = codecs.utf_8_decode(content[:HEAD_BYTES])[0].removeprefix("\ufeff")
    separators = SEPARATORS
    if declared := _DECLARATION.match(start):
        separators, start = declared[1], start[declared.end() :]
    heads = [_head(start, separator, wanted) for separator in separators]
    head = max(heads, key=lambda head: _plausibility(head, wanted))
    header = [""] * _has_row_names(head) + head.rows[head.header]
    if head.separator == " " and header[-1:] == [""]:
        header.pop()
    columns = _columns(content, head, len(header), start)
    if head.separator == ",":
        refuse_split_numbers(head.rows[head.header + 1 : -1], len(header))
    table = tabulate(header, columns, head.rows[: head.header])
    separator = head.separator if len(columns) > 1 else ","
    skipped = head.last_lines[head.header - 1] if head.header else 0
    how = note("read_as_text", separator=separator, encoding=encoding, skipped=skipped)
    return replace(table, findings=(how, *table.findings), point_is_decimal=separator == ",")


def _columns(content: memoryview, head: Head, width: int, start: str) -> list[pa.Array]:
    lengths = [len(row) for row in head.rows[head.header + 1 :] if row]
    # Arrow takes a quotation mark or an NA behind spaces for ordinary text.
    padding = [f'{head.separator} "', f'" {head.separator}', '  "', '"  ', "  NA", "NA  "]
    is_padded = head.separator != " " and any(text in start for text in padding)
    usual_cells = mode(lengths) if lengths and head.separator != " " else width
    body = Body(np.asarray(content), head.separator, width, usual_cells, is_padded)
    return body.columns(head.last_lines[head.header]) if width else []


def _rows(text: str, separator: str) -> Iterator[tuple[Row, int]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in reader:
            yield row, reader.line_num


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
