"""A formula and a dataset become a response, a design matrix and the rows behind them."""

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.arrays import Array, evenly_spread
from ..core.column import Column
from ..core.errors import InputError, concerning
from ..core.findings import (
    AllZero,
    DateAsTrend,
    DotSkipped,
    Finding,
    LevelsVanished,
    LikelyCode,
    NoIntercept,
)
from ..data.dataset import Dataset
from ..formula.binding import bind
from ..formula.evaluator import Evaluator
from ..formula.functions import CATEGORICAL
from ..formula.nodes import Node, Shifted
from ..formula.terms import Formula, expand
from . import validity
from .absorbed import Absorbed, cells_of
from .column_log import ColumnLog, refuse_unused_references
from .date_constants import with_date_constants
from .encoder import Coefficient, Encoder, offset_of
from .families.base import Family
from .lags import holder_of_earlier, with_shifted_columns
from .memory import refuse_beyond_memory
from .missing_codes import likely_codes
from .naming import Naming, column_of
from .sample import Sample
from .spec import ModelSpec
from .weights import into_cases, weighed, with_lost_cases, with_trials

MOST_LEFT_OUT = 20_000  # enough to compare them with the rows used
_ROW_NAME_HEADERS = ("", "Unnamed: 0", "rownames", "...1")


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
        """Those of a level given as --reference. Where one of a term's must go, it is these."""
        return {
            index
            for index, one in enumerate(self.coefficients if self.references else ())
            if one.term >= 0
            for part, level in zip(self.encoder.terms[one.term], one.levels, strict=True)
            if part.categorical and self.references.get(column_of(part.variable)) == level
        }

    def coded_rows(self, everywhere: Collection[float] = ()) -> Array:
        """Those with a likely code for no value, or with one of these numbers in any column."""
        numbers = {name: c.values for name, c in self.columns.items() if c.kind == "number"}
        marked = (
            np.isin(x, [*self.codes.get(name, ()), *everywhere]) for name, x in numbers.items()
        )
        return np.asarray(np.any(list(marked), axis=0))

    def take(self, rows: Array) -> "Design":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        offset = self.offset[rows] if self.offset.ndim else self.offset
        x, y = self.x.T.take(rows, axis=1).T, self.y[rows]
        own = replace(
            self, rows=self.rows.take(rows), absorbed=self.absorbed and self.absorbed.take(rows)
        )
        nearby = None if self.nearby is None else self.nearby[rows]
        return replace(own, columns=columns, x=x, y=y, offset=offset, nearby=nearby)

    def some_rows(self, most: int) -> Array:
        """About that many, evenly spread. Absorbed groups are taken whole."""
        if not (self.absorbed and self.absorbed.is_exact) or len(self.y) <= most:
            return evenly_spread(len(self.y), most)
        codes = self.absorbed.codes[0]
        count = int(codes.max()) + 1
        return np.flatnonzero(
            np.isin(codes, evenly_spread(count, max(count * most // len(codes), 2)))
        )

    def without(self, rows: Array) -> tuple["Design", Array]:
        """With one case less in each of these rows; and which rows are still there."""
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


@dataclass(frozen=True)
class _Draft:
    """A model's variables on all the rows, before the sample is chosen."""

    spec: ModelSpec
    formula: Formula
    findings: list[Finding]
    log: ColumnLog
    values: dict[Node, Column]


def build_designs(specs: Sequence[ModelSpec], data: Dataset) -> list[Design]:
    """All on one sample: a row that any of the models cannot use is left out of each."""
    gaps, drafts, designs = [], [], []
    asked: dict[tuple[str, bool], None] = {}
    for spec in specs:
        with concerning(spec.option):
            tree = with_shifted_columns(with_date_constants(bind(spec.formula, data.resolve), data))
            (formula, findings), log = _formula(tree, data, spec), ColumnLog(data, spec.roles)
            values = log.values(formula)
        gaps.append(_gaps(values, log.columns))
        asked |= log.asked
        drafts.append(_Draft(spec, formula, findings, log, values))
    drafts[0].log.asked |= asked  # how each column was read bears on the rows of all
    rows, size = drafts[0].log.sample(gaps), 0
    lagging = (draft.log.record_of(rows) for draft in drafts)
    rows = replace(rows, record=next((one for one in lagging if one.period), rows.record))
    while len(rows) != size:  # what one model loses can empty a level of another
        size = len(rows)
        for draft in drafts:
            with concerning(draft.spec.option):
                rows = _without_empty_rows(rows, draft)
    for draft in drafts:
        with concerning(draft.spec.option):
            designs.append(_design(draft, rows, gaps))
    refuse_unused_references(data, [design.encoder for design in designs])
    return designs


def _design(draft: _Draft, rows: Sample, gaps: list[dict[str, Array]]) -> Design:
    spec, formula, log, values = draft.spec, draft.formula, draft.log, draft.values
    for node in (formula.response, *formula.variables):
        validity.refuse_lost_variation(node, values[node], rows.kept, ChainMap(*gaps))
    everything, columns = values, {name: c.take(rows.kept) for name, c in log.columns.items()}
    values = {}
    for node, value in everything.items():
        if node.kind == "name" and columns[node.text].kind == value.kind:
            values[node] = columns[node.text]
        else:
            values[node] = value.take(rows.kept) if value.values.ndim else value
    kind, response = log.data.options.weight_kind, values[formula.response]
    validity.refuse_undefined(formula.response, response, columns, rows.numbers, "response")
    rows = weighed(rows, spec.family, formula.response, columns, response, kind)
    if rows.weight_kind == "frequency":
        rows = with_lost_cases(rows, log.data.column(rows.roles["weights"]).values)
    if rows.weight_kind in ("trials", "frequency"):
        width = Encoder.of(formula, {node: values[node] for node in formula.variables}, 1).width
        rows, places = into_cases(rows, response.values, width, kind)
        columns = {name: column.take(places) for name, column in columns.items()}
        values = {n: v.take(places) if v.values.ndim else v for n, v in values.items()}
    said = [f for node in formula.variables for f in _about(node, everything[node], values[node])]
    codes = _likely_codes(columns, formula)
    said += [
        LikelyCode(
            column=name,
            codes=found,
            count=rows.cases_among(np.isin(columns[name].values, found)),
        )
        for name, found in codes.items()
    ]
    known = {"learned": log.learned, "naming": log.naming(), "left_out": _left_out(log, rows)}
    known["references"] = log.references
    design = _encoded(formula, spec.family, rows, columns, values, codes=codes, **known)
    return replace(design, findings=(*rows.findings, *draft.findings, *design.findings, *said))


def _without_empty_rows(rows: Sample, draft: _Draft) -> Sample:
    """Those without trials, and absorbed levels whose counts are all zero: they tell nothing."""
    formula, values = draft.formula, draft.values
    if formula.response.is_call("cbind"):
        rows = with_trials(rows, formula.response, draft.log.columns)
    for term in formula.absorbed if draft.spec.family.is_multiplicative else ():
        codes = cells_of(term, {node: values[node].take(rows.kept) for node in term})
        is_empty = (np.bincount(codes, values[formula.response].values[rows.kept] != 0) == 0)[codes]
        if is_empty.any() and not is_empty.all():
            finding = AllZero(":".join(str(node.parts[0]) for node in term), int(is_empty.sum()))
            rows = replace(rows.take(np.flatnonzero(~is_empty)), findings=(*rows.findings, finding))
    return rows


def _left_out(log: ColumnLog, rows: Sample) -> dict[str, Column]:
    if rows.dropped is None or not len(rows.dropped):
        return {}
    some = rows.dropped[evenly_spread(len(rows.dropped), MOST_LEFT_OUT)]
    return {name: column.take(some) for name, column in log.columns.items()}


def with_formula(design: Design, tree: Node, more: Mapping[str, Column]) -> Design:
    """Another model on the same rows. `more` holds the further columns that it may use."""
    formula = expand(tree, [])
    columns = {name: design.columns.get(name) or more[name] for name in formula.names}
    evaluate = Evaluator(columns.__getitem__, learned := dict(design.learned))
    values = {node: evaluate(node) for node in formula.nodes}
    codes = {name: found for name, found in design.codes.items() if name in columns}
    known = {"learned": learned, "naming": design.naming, "codes": codes}
    known["references"] = design.references
    known["left_out"] = {name: c for name, c in design.left_out.items() if name in columns}
    return _encoded(formula, design.family, design.rows, columns, values, **known)


def _encoded(
    formula: Formula,
    family: Family,
    rows: Sample,
    columns: Mapping[str, Column],
    values: Mapping[Node, Column],
    **known: Any,
) -> Design:
    for node, value in values.items():
        role = "offset" if node in formula.offsets else ""
        validity.refuse_undefined(node, value, columns, rows.numbers, role)
    if len(rows) < 2:
        raise InputError("Only 1 row can be used, and a model needs more.")
    response = (
        values[formula.response] if rows.outcomes is None else Column("number", rows.outcomes)
    )
    validity.refuse_unusable_response(formula.response, response)
    y, event, said = family.response(formula.response, response, rows)
    for node in formula.variables:
        validity.refuse_unusable_predictor(node, values[node])
        if any(part.is_call("cbind") for part in node.walk()):
            raise InputError(f"{node} can only be the response. Join predictors with +.")
    encoder = Encoder.of(formula, {node: values[node] for node in formula.variables}, len(rows))
    absorbed = Absorbed.of(formula, values, rows.dependence.is_ordered)
    if absorbed and not (family.is_least_squares or family.is_multiplicative):
        raise InputError(
            f"--family {family.name} cannot absorb factors. Write them as ordinary terms, with + "
            "for |."
        )
    said += [absorbed.finding(known["naming"], rows.counts)] if absorbed else []
    refuse_beyond_memory(len(rows), encoder.width + (absorbed.width if absorbed else 0))
    x = encoder.matrix(values.__getitem__, len(rows))
    if not max(x.max(), -x.min()) < validity.LARGEST_VALUE:
        raise InputError("An interaction has values too large to compute with. Rescale them.")
    return Design(
        formula=formula,
        family=family,
        rows=rows,
        columns=columns,
        encoder=encoder,
        coefficients=tuple(encoder.coefficients(known["naming"])),
        x=x,
        y=y,
        offset=offset_of(formula, values.__getitem__),
        event=event,
        absorbed=absorbed,
        findings=tuple(said),
        **known,
    )


def _formula(tree: Node, data: Dataset, spec: ModelSpec) -> tuple[Formula, list[Finding]]:
    named = filter(None, (data.options.by, *data.options.ignore, *spec.roles.values()))
    reserved = {part for name in named for part in data.crossed(name)}
    names = data.table.names
    left_out = [
        name
        for index, name in enumerate(names)
        if name in reserved or not name or (index == 0 and name in _ROW_NAME_HEADERS)
    ]
    formula = expand(tree, [name for name in names if name not in left_out])
    findings = list(formula.findings)
    if "." in tree.names and left_out:
        findings.append(DotSkipped(columns=left_out))
    if not formula.has_constant:
        findings.append(NoIntercept())
    return formula, findings


def _gaps(values: Mapping[Node, Column], columns: Mapping[str, Column]) -> dict[str, Array]:
    """Missing because a cell is, or because the formula says so. log(-1) is refused instead."""
    gaps: dict[str, Array] = {}
    for node, value in values.items():
        explained = np.zeros_like(value.missing)
        for name in node.names:
            gap = value.missing & columns[name].missing
            gaps[name] = gaps.get(name, False) | gap
            explained = explained | gap
        if any(map(_can_discard, node.walk())):
            gaps[str(node)] = value.missing & ~explained
    return gaps


def _can_discard(node: Node) -> bool:
    lists_levels = node.is_call("factor", "C") and len(node.parts) > 1
    return node == Node("constant", "NA") or node.is_call("cut") or lists_levels


def _about(node: Node, before: Column, after: Column) -> list[Finding]:
    if after.kind == "date":
        return [DateAsTrend(column=str(node))]
    if not after.is_categorical:
        return []
    present = set(after.present_levels())
    vanished = [level for level in before.present_levels() if level not in present]
    found: list[Finding] = [LevelsVanished(str(node), vanished)] if vanished else []
    return found + (validity.amounts_as_levels(node, after) if node.kind == "name" else [])


def _likely_codes(columns: Mapping[str, Column], formula: Formula) -> dict[str, tuple[float, ...]]:
    """A formula that names the code, or makes a level of it, is taken to deal with it."""
    nodes = [n for v in formula.nodes for n in v.walk()]
    named = {float(node.text) for node in nodes if node.kind == "number"}
    as_levels = {
        name for node in nodes if node.is_call(*CATEGORICAL, "cbind") for name in node.names
    }
    found = {name: likely_codes(columns[name]) for name in formula.names if name not in as_levels}
    return {name: codes for name, codes in found.items() if {*map(abs, codes)} - named}
