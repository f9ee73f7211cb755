"""A file's columns, before any model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..core.errors import InputError
from ..core.findings import Finding
from ..data.table import Source

# An identifier is text that names rows, and does not group them.
Type = Literal["number", "two_values", "category", "date", "identifier", "constant", "unread"]


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    type: Type
    gaps: int = 0
    distinct: int = 0
    bars: Sequence[int] = ()  # the rows in even bins, or in the commonest levels
    values: Sequence[str] = ()  # the lowest and the highest, or the commonest levels
    first: Sequence[str] = ()  # its cells in the first rows
    refusal: InputError | None = None  # why it cannot be read
    may_be_groups: bool = False  # it can still be read as categories


@dataclass(frozen=True)
class Overview:
    source: Source
    rows: int
    columns: Sequence[ColumnSummary]
    findings: Sequence[Finding]  # on how the file was read
