"""A file's cells under their headers, and the record of how they were read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import Way
from ..core.findings import Finding


@dataclass(frozen=True)
class Source:
    """Where the data came from. A report prints the name alone, never the path."""

    kind: str
    name: str = ""
    sha256: str = ""
    path: str = ""  # as it was given
    member: str = ""  # the table within an archive
    sheet: str = ""
    sheets: tuple[str, ...] = ()  # all that the workbook has
    separator: str = ","
    encoding: str = ""
    lines_above: int = 0  # the header, or the first row if there is none
    has_wrapped_names: bool = False  # with line breaks or runs of spaces, which are read as one
    is_regular: bool = True  # false where R would part the rows or the cells otherwise

    @property
    def is_typed(self) -> bool:
        return self.kind not in ("text", "workbook")


@dataclass(frozen=True)
class SuspectRows:
    """Rows that stop the run unless the user leaves them out."""

    numbers: Array
    message: str
    ways: Sequence[Way] = ()


@dataclass(frozen=True)
class CellTable:
    names: tuple[str, ...]
    cells: tuple[Any, ...]  # all that is under each header: an Arrow array or a pandas Series
    source: Source
    places: Array  # of the rows of data among those cells
    numbers: Array  # by which messages and --skip know those rows
    findings: tuple[Finding, ...] = ()
    suspects: tuple[SuspectRows, ...] = ()
    gone: tuple[int, ...] = ()  # the places that were left out, other than by a condition
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    value_labels: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.places)

    def column(self, index: int) -> Any:
        cells = self.cells[index]
        if len(self) and self.places[-1] - self.places[0] == len(self) - 1:  # no copy is needed
            return getattr(cells, "iloc", cells)[self.places[0] : self.places[-1] + 1]
        return cells.take(self.places)

    def without(self, rows: Array, finding: Finding, by_condition: bool = False) -> "CellTable":
        places, numbers = (np.delete(values, rows) for values in (self.places, self.numbers))
        gone = self.gone if by_condition else (*self.gone, *self.places[rows].tolist())
        return replace(
            self, places=places, numbers=numbers, gone=gone, findings=(*self.findings, finding)
        )


@dataclass
class Reading:
    """How one column was read: what the R code and --predict must do alike."""

    column: Column = field(default_factory=lambda: Column("number", np.zeros(0)))
    findings: list[Finding] = field(default_factory=list)
    unit: str = ""
    marks: list[str] = field(default_factory=list)  # that stood for no value
    decimal: str = ""  # set where the numbers are more than digits and a point
    date_order: str | None = None
    date_examples: dict[str, float] = field(default_factory=dict)  # written cells, with their days
    merged: dict[str, str] = field(default_factory=dict)  # rare spellings, with the usual ones
    respelled: dict[str, str] = field(default_factory=dict)  # cells, with their tidied levels
    replaced: dict[str, str] = field(default_factory=dict)  # by --replace
    duration: float = 0.0  # the numbers in one day or, for text, in one of its last part
    is_written: bool = False  # of a duration: as text, and not stored as one
    has_magnitudes: bool = False  # such as K and M, which were multiplied out
    has_zero_dashes: bool = False
    is_from_digits: bool = False  # dates written as 20240131

    def without_values(self) -> "Reading":
        return replace(self, column=self.column.with_values(np.zeros(0)))
