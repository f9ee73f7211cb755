"""A formula and a dataset become a response, a design matrix and the rows behind them."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Array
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
from ..core.options import WeightKind
from ..data.dataset import Dataset
from ..formula.binding import bind
from ..formula.evaluator import Evaluator
from ..formula.functions import CATEGORICAL
from ..formula.nodes import Node
from ..formula.terms import Formula, expand
from . import validity
from .absorbed import Absorbed, cells_of
from .column_log import ColumnLog, refuse_unused_references
from .columns.date_constants import with_date_constants
from .columns.lags import with_shifted_columns
from .columns.missing_codes import likely_codes
from .design import Design
from .encoder import Encoder, offset_of
from .family import Family
from .gaps import stand_ins
from .memory import refuse_beyond_memory
from .sample import Sample
from .weights import into_cases, weighed, with_lost_cases, with_trials

_ROW_NAME_HEADERS = ("", "Unnamed: 0", "rownames", "...1")


@dataclass(frozen=True)
class ModelSpec:
    """What is asked of one model, before any data are read."""

    formula: Node
    family: Family
    roles: Mapping[str, str]  # the columns for its weights and its dependence, as they were typed
    option: str = ""  # that asked for it, unless it is the main model


@dataclass(frozen=True)
class _Draft:
    """A model's variables on all the rows, before the sample is chosen."""

    spec: ModelSpec
    formula: Formula
    findings: list[Finding]
    log: ColumnLog
    values: dict[Node, Column]


def _draft(spec: ModelSpec, log: ColumnLog) -> _Draft:
    with concerning(spec.option):
        tree = with_date_constants(bind(spec.formula, log.data.resolve), log.data)
        formula, findings = _formula(with_shifted_columns(tree), log.data, spec)
        return _Draft(spec, formula, findings, log, log.values(formula))


def _without_gaps(drafts: list[_Draft]) -> list[_Draft]:
    """The drafts with a stand-in in each cell that can be imputed. Knots stay where they were."""
    columns = ChainMap(*(draft.log.columns for draft in drafts))
    gaps = (pair for draft in drafts for pair in _gaps(draft.values, columns).items())
    costly, first = {name for name, marks in gaps if marks.any()}, drafts[0]
    roles = {
        part
        for role, name in first.spec.roles.items()
        if role != "id"
        for part in first.log.data.crossed(name)
    }
    rows = stand_ins([draft.formula for draft in drafts], columns, costly, roles)
    logs = [ColumnLog(draft.log.data, draft.spec.roles) for draft in drafts]
    for log, draft in zip(logs, drafts, strict=True):
        log.stand_ins, log.learned = rows, draft.log.learned
    return [_draft(draft.spec, log) for log, draft in zip(logs, drafts, strict=True)]


def build_designs(specs: Sequence[ModelSpec], data: Dataset, impute: bool = False) -> list[Design]:
    """The models' designs on one sample: a row that any of them cannot use leaves each."""
    drafts, designs = [_draft(spec, ColumnLog(data, spec.roles)) for spec in specs], []
    drafts = _without_gaps(drafts) if impute else drafts
    gaps = [_gaps(draft.values, draft.log.columns) for draft in drafts]
    asked = {how: None for draft in drafts for how in draft.log.asked}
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
    if rows.weight_kind is WeightKind.FREQUENCY:
        rows = with_lost_cases(rows, log.data.column(rows.roles["weights"]).values)
    if rows.weight_kind in (WeightKind.TRIALS, WeightKind.FREQUENCY):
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
    filled = {name: at[rows.kept] != rows.kept for name, at in log.stand_ins.items()}
    known["gaps"] = {
        name: marks for name, marks in filled.items() if name in columns and marks.any()
    }
    design = _encoded(formula, spec.family, rows, columns, values, codes=codes, **known)
    return replace(design, findings=(*rows.findings, *draft.findings, *design.findings, *said))


def _without_empty_rows(rows: Sample, draft: _Draft) -> Sample:
    """The sample less rows without trials, and absorbed levels whose counts are all zero."""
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
    some = rows.some_dropped
    return {name: column.take(some) for name, column in log.columns.items()} if len(some) else {}


def with_formula(design: Design, tree: Node, more: Mapping[str, Column]) -> Design:
    """Another model on the same rows. `more` holds the further columns that it may use."""
    formula = expand(tree, [])
    columns = {name: design.columns.get(name) or more[name] for name in formula.names}
    other = _on_same_rows(design, formula, columns)
    return other if design.nudge is None else other.nudged(design.nudge)


def with_values(design: Design, columns: Mapping[str, Column]) -> Design:
    """The same model and rows, with other values in some columns."""
    columns = {name: columns.get(name, column) for name, column in design.columns.items()}
    return replace(_on_same_rows(design, design.formula, columns), findings=design.findings)


def _on_same_rows(design: Design, formula: Formula, columns: Mapping[str, Column]) -> Design:
    evaluate = Evaluator(columns.__getitem__, learned := dict(design.learned))
    values = {node: evaluate(node) for node in formula.nodes}
    known = {"learned": learned, "naming": design.naming, "references": design.references}
    for key in ("codes", "left_out", "gaps"):
        known[key] = {name: x for name, x in getattr(design, key).items() if name in columns}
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
    absorbed = Absorbed.of(formula, values, rows.is_series)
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
    """The rows that lack a cell, or that the formula makes missing. log(-1) is refused instead."""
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
