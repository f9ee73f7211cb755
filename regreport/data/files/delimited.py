"""Decodes CSV and its relatives, and finds their separator and header."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from statistics import mode

import chardet

from ...core.errors import InputError, quoted
from ...core.findings import ReadAsText
from ...core.options import Options
from ..header import HEAD_ROWS, Line, find_header, looks_numeric, name_matches
from ..table import CellTable, Source
from .layout import tabulate, transposed
from .parsing import parse, refuse_split_numbers, without_padding

# Left unrestricted, the detector takes a few accented names for Big5 or a Baltic code page.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENCODINGS += ["cp1252", "cp949", "cp932"]
DETECTED_BYTES = 10_000_000
SEPARATORS = "\t;|, "  # in a tie, a comma or a space is likelier to be part of a value
HEAD_LETTERS = 500_000
_SPACES_AND_TAB = re.compile(r"(?m)^ *[\d.-]+  +[\d.-]+ .*\t")  # figures lined up, and then a tab
_DECLARATION = re.compile(r'"?sep=(.)[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)


@dataclass(frozen=True)
class Head:
    separator: str
    rows: list[Line]
    last_lines: list[int]  # the line of the file on which each row ends
    header: int

    @property
    def body(self) -> list[Line]:
        return [row for row in self.rows[self.header + 1 :] if row and row[0][:1] != "#"]


def read_delimited(
    content: bytes, source: Source, options: Options, wanted: Collection[str]
) -> CellTable:
    text, encoding = _decoded(content, options.encoding)
    if len(_SPACES_AND_TAB.findall(text[:10_000])) > text[:10_000].count("\n") / 2:
        text = text.replace("\t", " ")
    start, separators = text[:HEAD_LETTERS], SEPARATORS
    if declared := _DECLARATION.match(start):
        separators, start = declared[1], start[declared.end() :]
    heads = [_head(start, separator, wanted if options.header else ()) for separator in separators]
    head = max(heads, key=lambda head: _plausibility(head, wanted))
    if options.header:
        header, skipped = _names(head, start), head.last_lines[head.header]
    else:  # nothing is taken for a title, so that row 1 is the first line
        head = replace(head, header=int(bool(declared)))
        widths = [len(row) for row in head.body] or [len(head.rows[-1])]
        width = mode(widths) if head.separator == " " else max(widths)
        header, skipped = [f"V{number + 1}" for number in range(width)], head.header
    above = head.last_lines[head.header - 1] if head.header else 0
    if head.separator == ",":
        refuse_split_numbers(head.body, len(header))
    text = without_padding(text, head.separator, start, skipped, len(header))
    columns, faults = parse(text, head.separator, skipped, len(header), head.body)
    if options.transpose:
        if faults:
            raise InputError(f"Row {min(faults) + 1} {faults[min(faults)]}.")
        header, columns = transposed(header, columns)
    separator = head.separator if len(header) > 1 else ","
    is_framed = "\r\r" in start or (separator == "|" and not header[0].strip())
    is_ragged = any(len(row) > len(header) for row in head.body[:5])
    is_regular = not (is_framed or is_ragged or options.transpose)
    source = replace(
        source, separator=separator, encoding=encoding, lines_above=above, is_regular=is_regular
    )
    how = ReadAsText(separator=separator, encoding=encoding)
    return tabulate(header, columns, head.rows[: head.header], source, how, faults, options.header)


def _decoded(content: bytes, given: str | None) -> tuple[str, str]:
    encoding = given or chardet.detect(
        content[:DETECTED_BYTES], max_bytes=DETECTED_BYTES, include_encodings=ENCODINGS
    )["encoding"]  # fmt: skip
    if encoding is None:
        raise InputError(
            "The file is not text, or has NUL bytes. Give it the extension of its format (.xlsx, "
            ".parquet, .dta, .sav), or name its encoding with --encoding.",
            [{"encoding": None}],
        )
    encoding = "utf-8" if encoding == "ascii" and not given else encoding
    try:
        text = content.decode(encoding).removeprefix("\ufeff").rstrip("\0\x1a")
    except UnicodeError:
        raise InputError(
            f"The file cannot be read as {quoted(encoding)}. Name its encoding with --encoding.",
            [{"encoding": None}],
        ) from None
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise InputError(
            f"Line {line:,} has NUL bytes, so the file is damaged and may have lost rows. Export "
            "it again, or name its encoding with --encoding.",
            [{"encoding": None}],
        )
    return text, encoding


def _head(text: str, separator: str, wanted: Collection[str]) -> Head:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows, lines = [], []
    with suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append(row[:-1] if separator == " " and row[-1:] == [""] else row)
            lines.append(reader.line_num)
    rows = rows[:-1] if len(text) >= HEAD_LETTERS and len(rows) > 2 else rows  # it may be cut off
    return Head(separator, rows or [[]], lines or [0], find_header(rows or [[]], wanted))


def _plausibility(head: Head, wanted: Collection[str]) -> tuple[int, int, int]:
    header = head.rows[head.header]
    body = [row[: len(header)] for row in head.rows[head.header + 1 :][:30]]
    numbers = sum(looks_numeric(cell) for row in body for cell in row)
    return name_matches(header, wanted), numbers, len(header) > 1


def _names(head: Head, text: str) -> Line:
    """Refuses a header that does not say which name belongs to which column."""
    header, body = head.rows[head.header], [row for row in head.body if len(row) > 1]
    is_comment = head.separator == " " and header[:1] == ["#"]
    header, widths = header[is_comment:], {len(row) for row in body}
    # R's write.table leaves the header one cell short, and names every row.
    if widths == {len(header) + 1} and not is_comment and all(row[-1].strip() for row in body):
        first = [row[0] for row in body]
        is_quoted = text.splitlines()[head.last_lines[head.header]].startswith('"')
        is_count = first == [str(number + 1) for number in range(len(first))]
        are_names = is_quoted or is_count or not any(map(looks_numeric, first))
        if are_names and len({*first}) == len(first):
            return ["", *header]
    named = max((place + 1 for place, name in enumerate(header) if name.strip()), default=0)
    is_off = bool(body) and (max(widths) < named or all(any(r[len(header) :]) for r in body))
    if head.separator == " " and body and not is_off:
        is_off = _is_shifted(text.splitlines()[head.last_lines[head.header] - 1 :][:20], is_comment)
    if is_off:
        raise InputError(
            f"The header does not line up with its columns: it has {named} names over rows of "
            f"{len(body[0])} cells. Give each column one name, in quotation marks if need be, or "
            f"give --no-header{' --skip 1' * (not is_comment)} and write V1, V2 and so on.",
            [{"header": False} | ({} if is_comment else {"skip": ["1"]})],
        )
    return header


def _is_shifted(lines: list[str], is_comment: bool) -> bool:
    """Whether the names are spaced out to stand over columns, but one is over another's."""
    names, *rows = ([m.span() for m in re.finditer(r'"[^"]*"|\S+', line)] for line in lines)
    names = names[is_comment:]
    rows = [row for row in rows if len(row) == len(names)]
    if "  " not in lines[0] or not rows or len({row[-1][1] for row in rows}) > 1:
        return False
    over = [
        {i for i, (a, b) in enumerate(rows[0]) if a < end and start < b} for start, end in names
    ]
    return any(columns and place not in columns for place, columns in enumerate(over))
