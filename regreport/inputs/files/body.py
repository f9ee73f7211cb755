"""Parses the rows under a text file's header, in blocks: an odd line slows only its own."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...arrays import Array
from ...errors import InputError
from ...work import in_threads
from . import raw_lines
from .broken_rows import refuse_swallowed_rows
from .header import Row, looks_numeric
from .layout import columns_of

BLOCK_BYTES = 2_000_000
MOST_LINES_IN_CELL = 200
QUOTED_NA = "\ue000"  # a private-use stand-in that lets "NA" in quotes survive the csv module
_LINE = rb"[^\r\n]*+(?:\r\n?|\n|\Z)"


class UnclosedQuote(InputError):
    pass


@dataclass(frozen=True)
class Block:
    start: int
    end: int
    has_quotes: bool


@dataclass(frozen=True)
class Body:
    content: Array  # the bytes of the whole file, as UTF-8
    separator: str
    width: int
    usual_cells: int  # most rows may end in a separator, or leave out their last cells
    is_padded: bool

    def columns(self, skipped_lines: int) -> list[pa.ChunkedArray]:
        blocks = list(self._blocks(self._after_lines(0, skipped_lines)))
        parts = []
        for block, quick in zip(blocks, in_threads("", self._by_arrow, blocks), strict=True):
            try:
                parts.append(quick or self._by_csv(block.start, block.end))
            except UnclosedQuote:  # the cell may close in a later block
                parts.append(self._by_csv(block.start, len(self.content)))
                break
        columns = [
            pa.chunked_array([part[index] for part in parts], pa.string())
            for index in range(self.width)
        ]
        if any(block.has_quotes for block in blocks):
            refuse_swallowed_rows(columns, self.separator)
        return columns

    def _after_lines(self, start: int, count: int) -> int:
        lines = re.compile(rb"(?:%b){%d}" % (_LINE, count)).match(self.content.data, start)
        assert lines is not None
        return lines.end()

    def _blocks(self, start: int) -> Iterator[Block]:
        """Each ends with a line and, as far as counting can tell, outside quotation marks."""
        while start < len(self.content):
            end = self._after_lines(min(start + BLOCK_BYTES, len(self.content)), 1)
            quotes = self._quotes(start, end)
            for _ in range(MOST_LINES_IN_CELL):
                if quotes % 2 == 0:
                    break
                end, before = self._after_lines(end, 1), end
                quotes += self._quotes(before, end)
            yield Block(start, end, quotes > 0)
            start = end

    def _quotes(self, start: int, end: int) -> int:
        return int(np.count_nonzero(self.content[start:end] == raw_lines.QUOTE))

    def _by_arrow(self, span: Block) -> list[pa.Array] | None:
        block = self.content[span.start : span.end]
        if not self.separator.isascii() or not _is_utf8(block):
            return None
        separator = ord(self.separator)
        if not self.is_padded and (columns := self._parsed(block, self.usual_cells)):
            # An unclosed quotation mark swallows the lines after it without any error.
            if not span.has_quotes or _has_one_row_per_line(block, columns):
                return self._fitted(columns)
            return self._fitted(columns) if raw_lines.is_well_quoted(block, separator) else None
        block = raw_lines.without_padding(block, separator)
        if not raw_lines.is_well_quoted(block, separator):
            return None
        if self.separator == " ":
            return self._parsed(block, self.width)
        cells = max(self.width, self.usual_cells)
        columns = self._parsed(block, cells)
        columns = columns or self._parsed(raw_lines.filled_out(block, separator, cells), cells)
        return columns and self._fitted(columns)

    def _parsed(self, block: Array, cells: int) -> list[pa.Array] | None:
        names = list(map(str, range(cells)))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(block)),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=min(len(block) + 1, 2**30), column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=["", "NA", " NA", "NA ", " NA "],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]

    def _fitted(self, columns: list[pa.Array]) -> list[pa.Array] | None:
        """As many columns as the header has, unless that would lose a cell."""
        if any(column.null_count < len(column) for column in columns[self.width :]):
            return None
        lacking = range(self.width - len(columns))
        return columns[: self.width] + [pa.nulls(len(columns[0]), pa.string()) for _ in lacking]

    def _by_csv(self, start: int, end: int) -> list[pa.Array]:
        """The slow way, which can name the line of a fault."""
        edge = re.escape(self.separator)
        text = str(self.content[start:end].data, "utf-8")
        text = re.sub(rf'(?<![^{edge} \r\n])"NA"(?![^{edge} \r\n])', QUOTED_NA, text)
        if self.separator != " ":
            text = re.sub(rf'(?<=[^{edge}" \r\n]") +(?={edge}|\r|\n|$)', "", text)
        source = io.StringIO(text, newline="")
        reader = csv.reader(source, delimiter=self.separator, skipinitialspace=True, strict=True)
        rows, line = [], 0
        try:
            for row in reader:
                line = reader.line_num
                if fault := self._fault(row):
                    raise InputError(f"Line {self._lines_before(start) + line} {fault}")
                if row:
                    rows.append([_cell(cell) for cell in row[: self.width]])
        except csv.Error:
            raise UnclosedQuote(
                f"The row that starts on line {self._lines_before(start) + line + 1} has a "
                "quotation mark that is not closed at the end of its cell. Close it, and write a "
                'quotation mark in a cell as "".'
            ) from None
        return columns_of(rows, self.width)

    def _fault(self, row: Row) -> str | None:
        if not row or row[0].startswith("#"):
            return None
        if any(cell.strip() for cell in row[self.width :]):
            return (
                f"has {len(row)} cells and the header has {self.width}. Put quotation marks "
                f"around a value that contains {self.separator!r}, or name the extra column."
            )
        filled = len(row) - (row[-1] == "")
        if self.separator == " " and filled < self.width and any(map(looks_numeric, row)):
            return (
                f"fills {filled} of the {self.width} columns, and spaces do "
                "not show which are missing. Write NA in their place."
            )
        return None

    def _lines_before(self, position: int) -> int:
        before = self.content[:position].tobytes()
        return before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")


def _is_utf8(block: Array) -> bool:
    offsets = pa.py_buffer(np.array([0, len(block)]))
    try:
        pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(block)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _has_one_row_per_line(block: Array, columns: list[pa.Array]) -> bool:
    last_cell = columns[-1][-1].as_py() or ""
    is_closed = not last_cell.endswith(("\n", "\r"))
    return is_closed and len(columns[0]) == raw_lines.filled_lines(block)


def _cell(text: str) -> str | None:
    return None if text.strip() in ("", "NA") else text.replace(QUOTED_NA, "NA")
