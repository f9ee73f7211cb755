"""The columns that a formula asks for, with their reference levels and their lags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.column import Column, tidy
from ..core.errors import InputError, nearest, quoted
from ..core.shells import portable
from ..data.dataset import Dataset
from ..formula.evaluator import Evaluator
from ..formula.naming import Naming, column_of
from ..formula.nodes import Node, Shifted, backticked
from ..formula.terms import Formula
from .columns.labels import naming_of
from .columns.lags import Timeline
from .encoder import Encoder
from .sample import Record, Sample, choose_sample


class ColumnLog:
    """Hands out a dataset's columns, and remembers which were asked for and how."""

    def __init__(self, data: Dataset, roles: Mapping[str, str]) -> None:
        self.data, self.roles = data, roles
        self.columns: dict[str, Column] = {}
        self.asked: dict[tuple[str, bool], None] = {}
        self.learned: dict[Node, Any] = {}
        self.references = references_of(data)
        self.stand_ins: Mapping[str, Array] = {}  # the rows whose values fill a column's gaps
        self._timeline: Timeline | None = None
        self._past: ColumnLog | None = None

    def values(self, formula: Formula) -> dict[Node, Column]:
        evaluate = Evaluator(self.column, self.learned, self.categories)
        return {node: evaluate(node) for node in formula.nodes}

    def column(self, name: str) -> Column:
        if name not in self.columns or not (
            isinstance(name, Shifted) or (name, False) in self.asked
        ):
            self.columns[name] = self._read(name)
        return self.columns[name]

    def categories(self, name: str) -> Column:
        if isinstance(name, Shifted):
            return self.column(name)
        self.asked[name, True] = None
        categories = self._prepared(name, self.data.categories(name))
        self.columns.setdefault(name, categories)
        return categories

    def _read(self, name: str) -> Column:
        if not isinstance(name, Shifted):
            self.asked[name, False] = None
            return self._prepared(name, self.data.column(name))
        present = Evaluator(self._read, self.learned)(name.source)
        if history := self.data.history:
            self._past = self._past or ColumnLog(history, self.roles)
            self._past.learned, self._past.references = self.learned, self.references
            column, self._timeline = self._past._read(name), self._past._timeline
            return column.take(np.searchsorted(history.numbers, self.data.numbers))
        self._timeline = self._timeline or Timeline.of(self.data, self.roles, name)
        return self._timeline.shifted(name, present)

    def _prepared(self, name: str, column: Column) -> Column:
        if name in self.stand_ins:
            column = column.take(self.stand_ins[name])
        if name not in self.references or not column.is_categorical:
            return column
        first = self.references[name]
        return column.as_factor().with_levels(tuple(dict.fromkeys((first, *column.levels))))

    def sample(self, gaps: Iterable[Mapping[str, Array]]) -> Sample:
        return choose_sample(self.data, self.roles, gaps, list(self.asked))

    def record_of(self, rows: Sample) -> Record:
        """The sample's record, with how its lags were taken."""
        period = self._timeline.step if self._timeline else None
        return replace(
            rows.record, period=period, periods=self.data.periods if self._past else None
        )

    def naming(self) -> Naming:
        units = {name: self.data.reading(name, how).unit for name, how in self.asked}
        return naming_of(self.data, {name: unit for name, unit in units.items() if unit})


def references_of(data: Dataset) -> dict[str, str]:
    given = {data.resolve(name): tidy(level) for name, level in data.options.reference.items()}
    for name, level in given.items():
        if level not in (levels := data.categories(name).levels):
            raise InputError(
                f"In --reference, {quoted(name)} has no level {quoted(level)}. "
                + nearest(level, levels)
            )
    return given


def refuse_unused_references(data: Dataset, encoders: Sequence[Encoder]) -> None:
    parts = [part for one in encoders for term in one.terms for part in term if part.categorical]
    for name, level in references_of(data).items():
        uses = [part for part in parts if column_of(part.variable) == name]
        if not uses:
            raise InputError(
                f"--reference {quoted(name)} is not a factor among the predictors. If it holds "
                f"codes, write factor({portable(backticked(name))}) in the formula."
            )
        for part in (part for part in uses if part.levels[0] != level):
            cause = "sets another" if level in part.levels else "has it in none of the rows used"
            raise InputError(f"--reference asks for {quoted(level)}, and {part.variable} {cause}.")
