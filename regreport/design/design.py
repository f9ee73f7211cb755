"""A model before it is fitted: its response, its matrix and the rows behind them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, evenly_spread
from ..core.column import Column
from ..core.findings import (
    Finding,
)
from ..formula.evaluator import Evaluator
from ..formula.naming import Naming, column_of
from ..formula.nodes import Node, Shifted
from ..formula.terms import Formula
from ..results.estimands import Coefficient
from .absorbed import Absorbed
from .columns.lags import holder_of_earlier
from .encoder import Encoder
from .family import Family
from .sample import Sample


@dataclass(frozen=True)
class Design:
    formula: Formula
    family: Family
    rows: Sample
    columns: Mapping[str, Column]  # as read, on the rows used
    learned: dict[Node, Any]
    encoder: Encoder
    coefficients: tuple[Coefficient, ...]  # those that cannot be estimated too
    x: Array
    y: Array
    offset: Array
    event: str
    naming: Naming
    findings: tuple[Finding, ...]
    codes: Mapping[str, tuple[float, ...]]  # values that probably stand for no value, by column
    absorbed: Absorbed | None
    left_out: Mapping[str, Column]  # the columns on the rows with a missing value
    references: Mapping[str, str]  # the levels given as --reference, by column
    nearby: Array | None = None  # the predictor of a fit that this one should be close to
    gaps: Mapping[str, Array] = field(default_factory=dict)  # marks the cells to impute, by column
    # The part of the offset by which one completed set gives the estimates pooled over all.
    nudge: Array | None = None

    @cached_property
    def weights(self) -> Array:
        return np.ones(len(self.y)) if self.rows.weights is None else self.rows.weights

    @cached_property
    def shares(self) -> Array:
        """Each row's part in an average."""
        return self.weights / self.weights.sum()

    @cached_property
    def column_means(self) -> Array:
        return self.shares @ self.x

    @cached_property
    def reference_columns(self) -> set[int]:
        """The columns of a level given as --reference, which go if a term has one too many."""
        return {
            index
            for index, one in enumerate(self.coefficients if self.references else ())
            if one.term >= 0
            for part, level in zip(self.encoder.terms[one.term], one.levels, strict=True)
            if part.categorical and self.references.get(column_of(part.variable)) == level
        }

    def coded_rows(self, everywhere: Collection[float] = ()) -> Array:
        """Marks the rows with a likely code for no value, or one of these numbers anywhere."""
        numbers = {name: c.values for name, c in self.columns.items() if c.kind == "number"}
        marked = (
            np.isin(x, [*self.codes.get(name, ()), *everywhere]) for name, x in numbers.items()
        )
        return np.asarray(np.any(list(marked), axis=0))

    def take(self, rows: Array) -> "Design":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        offset = self.offset[rows] if self.offset.ndim else self.offset
        x, y = self.x.T.take(rows, axis=1).T, self.y[rows]
        fewer = replace(
            self, rows=self.rows.take(rows), absorbed=self.absorbed and self.absorbed.take(rows)
        )
        nearby = None if self.nearby is None else self.nearby[rows]
        gaps = {name: marks[rows] for name, marks in self.gaps.items()}
        fewer = replace(fewer, gaps=gaps, nudge=None if self.nudge is None else self.nudge[rows])
        return replace(fewer, columns=columns, x=x, y=y, offset=offset, nearby=nearby)

    def nudged(self, nudge: Array) -> "Design":
        return replace(self, offset=self.offset + nudge, nudge=nudge)

    def some_rows(self, most: int) -> Array:
        """About `most` rows, evenly spread. Absorbed groups are taken whole."""
        if not (self.absorbed and self.absorbed.is_exact) or len(self.y) <= most:
            return evenly_spread(len(self.y), most)
        codes = self.absorbed.codes[0]
        count = int(codes.max()) + 1
        return np.flatnonzero(
            np.isin(codes, evenly_spread(count, max(count * most // len(codes), 2)))
        )

    def without(self, rows: Array) -> tuple["Design", Array]:
        """The design with one case less in each of these rows, and the rows that it still has."""
        counts = self.rows.counts
        left = (1.0 if counts is None else counts) - np.isin(np.arange(len(self.y)), rows)
        fewer = self.rows if counts is None else replace(self.rows, counts=left, weights=left)
        kept = np.flatnonzero(left > 1e-6)
        return replace(self, rows=fewer).take(kept), kept

    @cached_property
    def earlier_responses(self) -> list[str]:
        """The columns that are a lag or a difference of the response, by name or by value."""
        response = self.formula.response
        shifted = (n for n in self.columns if isinstance(n, Shifted) and n not in response.names)
        named = [name for name in shifted if response.sources[0] in name.source.sources]
        return list(dict.fromkeys([*named, *filter(None, [self.lagged_response])]))

    @cached_property
    def lagged_response(self) -> str | None:
        """The first column that holds the response of a row shortly before."""
        if self.rows.is_split:
            return None
        (_, response), *predictors = self.columns.items()
        numbers = {name: column.values for name, column in predictors if not column.is_categorical}
        terms = (self.formula.terms[one.term] if one.term >= 0 else () for one in self.coefficients)
        coded = {t[0].names[0]: x for t, x in zip(terms, self.x.T, strict=True) if len(t) == 1}
        units = self.rows.series_codes
        return holder_of_earlier(response.values, numbers, units) or holder_of_earlier(
            self.y, coded, units
        )

    @cached_property
    def exposure(self) -> Node | None:
        """What the counts are rates of, where the one offset is its logarithm."""
        offsets = [offset.bare for offset in self.formula.offsets]
        if not self.family.is_multiplicative or len(offsets) != 1:
            return None
        return (
            offsets[0].parts[0] if offsets[0].is_call("log") and not offsets[0].parts[1:] else None
        )

    def evaluator(self, changed: Mapping[str, Column] | None = None, **how: Any) -> Evaluator:
        """Evaluates the formula's variables with some columns changed and its constants kept."""
        columns = {**self.columns, **changed} if changed else self.columns
        return Evaluator(columns.__getitem__, self.learned, **how)
