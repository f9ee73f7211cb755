"""The columns that take part in an imputation, in the forms in which the models use them.

A block has one row for each form, and one column for each row of the data.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ..core.arrays import Array, is_constant_within
from ..core.column import Column
from ..design.design import Design
from ..design.gaps import MOST_LEVELS
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node

WIDEST_TERM = 60  # columns; a wider one says too little in each
FAR = 6  # median absolute deviations, as far as a robust fit listens


@dataclass(frozen=True)
class Source:
    """One column. An imputed cell takes the value, and so the forms, of a donor row."""

    column: Column
    is_gap: Array
    forms: Array
    codes: Array | None = None  # where its values are drawn as levels
    is_clustered: bool = False  # it has one value in each cluster

    @cached_property
    def known(self) -> Array:
        return np.flatnonzero(~self.is_gap)

    @cached_property
    def in_order(self) -> Array:
        """The rows with a value, by its first form."""
        return self.known[np.argsort(self.forms[0, self.known], kind="stable")]


@dataclass(frozen=True)
class JointTerm:
    """A product or a ratio of several columns, which changes as they are imputed."""

    names: frozenset[str]
    block: Callable[[Mapping[str, Column]], Array]


def standard_block(block: Array) -> Array:
    """Single precision is far finer than an imputation's own noise, and twice as fast."""
    block = np.nan_to_num(np.atleast_2d(block).astype(float), posinf=0, neginf=0)
    block = block - block.mean(axis=1, keepdims=True)
    return (block / np.maximum(block.std(axis=1, keepdims=True), 1e-300)).astype(np.float32)


def source_of(column: Column, is_gap: Array, uses: Sequence[Column] = ()) -> Source:
    """`uses` are the values of the variables that are made from this column alone."""
    codes, distinct = pd.factorize(column.values, sort=True)
    counts = [len(use.present_levels()) for use in uses if use.is_categorical]
    if column.is_categorical or len(distinct) <= 2 or len(distinct) in counts:
        if len(distinct) <= MOST_LEVELS:
            return Source(column, is_gap, standard_block(_dummies(codes)), codes)
        uses = [column.with_values(1.0 * codes)] if column.is_categorical else uses
    blocks = [np.atleast_2d(use.values) for use in uses if not use.is_categorical]
    blocks = blocks or [column.values[None]]
    levelled = (pd.factorize(use.values)[0] for use in uses if use.is_categorical)
    blocks += [_dummies(one) for one in levelled if one.max() < MOST_LEVELS]
    return Source(column, is_gap, standard_block(np.vstack(blocks)))


def _dummies(codes: Array) -> Array:
    return np.arange(min(codes.max(), 1), codes.max() + 1)[:, None] == codes


def model_sources(designs: Sequence[Design]) -> dict[str, Source]:
    uses: dict[str, dict[Node, Column]] = {}
    for design in designs:
        evaluate, formula = design.evaluator(), design.formula
        for node in (formula.response, *formula.variables, *formula.offsets):
            for name in node.names:
                uses.setdefault(name, {})
            if len(node.names) == 1:
                uses[node.names[0]][node] = evaluate(node)
    columns = {name: column for design in designs for name, column in design.columns.items()}
    gaps = {name: marks for design in designs for name, marks in design.gaps.items()}
    main, sources = designs[0], {}
    for name, found in uses.items():
        forms = list(found.values())
        if main.formula.response.names == (name,) and not forms[0].is_categorical:
            forms = _response_forms(main, forms[0]) + forms[1:]
        source = source_of(columns[name], gaps.get(name, np.zeros(len(main.y), bool)), forms)
        sources[name] = replace(source, is_clustered=_is_clustered(source, main))
    return sources


def _response_forms(design: Design, response: Column) -> list[Column]:
    y = response.values
    if design.family.is_multiplicative:
        expected = np.exp(design.offset - np.max(design.offset)) * np.ones(len(y))
        expected *= y.sum() / expected.sum()
        rates = (y + 0.25) / (expected + 0.25)
        return [response.with_values(np.log(rates)), response.with_values(rates)]
    if design.family.has_identity_link and not design.family.is_least_squares:
        reach = FAR * np.median(np.abs(y - np.median(y))) or np.inf
        return [response.with_values(y.clip(np.median(y) - reach, np.median(y) + reach))]
    return [response]


def _is_clustered(source: Source, design: Design) -> bool:
    if not design.rows.clusters:
        return False
    codes = pd.factorize(design.rows.clusters.codes[source.known])[0]
    has_repeats = len(codes) > 1.5 * (codes.max() + 1)
    return has_repeats and is_constant_within(source.column.values[source.known], codes)


def joint_terms(designs: Sequence[Design]) -> Iterator[JointTerm]:
    seen, main = set(), designs[0]
    if len(main.formula.response.names) > 1:  # whose columns are never imputed
        yield JointTerm(frozenset(main.formula.response.names), lambda _: standard_block(main.y))
    for design in designs:
        for index, term in enumerate(design.formula.terms):
            names = frozenset(name for variable in term for name in variable.names)
            if len(names) > 1 and term not in seen and design.encoder.widths[index] <= WIDEST_TERM:
                seen.add(term)
                yield JointTerm(names, partial(_term_block, design, index))


def _term_block(design: Design, index: int, columns: Mapping[str, Column]) -> Array:
    with np.errstate(all="ignore"):
        evaluate = Evaluator(columns.__getitem__, design.learned)
        ((_, block),) = design.encoder.blocks(evaluate, [index])
    return standard_block(block)


def groupings(designs: Sequence[Design]) -> list[Array]:
    """The clusters, the absorbed factors, and the factors with too many levels for dummies."""
    found = [designs[0].rows.clusters.codes] if designs[0].rows.clusters else []
    for design in designs:
        found += design.absorbed.codes if design.absorbed else ()
        variables = map(design.evaluator(), design.formula.variables)
        found += [v.codes for v in variables if v.is_categorical and len(v.levels) > MOST_LEVELS]
    numbered = (pd.factorize(codes)[0] for codes in found)
    return list({codes.tobytes(): codes for codes in numbered}.values())
