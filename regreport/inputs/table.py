"""A file's cells under their headers, before any column is given a type."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..findings import Finding


@dataclass(frozen=True)
class Table:
    names: tuple[str, ...]
    cells: tuple[Any, ...]  # per column: an Arrow array from a text file, or a pandas Series
    findings: tuple[Finding, ...] = ()
    point_is_decimal: bool = True
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)

    @property
    def row_count(self) -> int:
        return len(self.cells[0]) if self.cells else 0


@dataclass(frozen=True)
class Source:
    """Where the data came from. A report prints the name alone, never the path."""

    kind: str
    name: str = ""
    sha256: str = ""
    path: str = ""  # as it was given
