"""Rows from another file, encoded just as the fitted rows were."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.column import Column, number_text
from ..core.errors import InputError, nearest, quoted
from ..core.options import Options, WeightKind
from ..data.cells.dates import from_digits
from ..data.cells.numbers import split_magnitude
from ..data.dataset import Dataset
from ..data.table import Reading
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node, Shifted
from ..formula.operators import numeric
from .columns.future import continued, horizons_of
from .design import Design
from .encoder import offset_of
from .scale import scale_of
from .validity import refuse_undefined


@dataclass(frozen=True)
class NewRows:
    columns: dict[str, Column]
    evaluate: Evaluator
    x: Array
    offset: Array
    weights: Array  # a typical fitted row's, where the file gives none
    y: Array | None
    ids: list[str]  # empty if no column names the rows
    horizons: Array | None = None  # periods after the last, where the rows are a forecast
    step: tuple[str, float] = ("units", 1)
    unknown: str = ""  # the column to solve for, which holds a stand-in
    targets: Column | None = None  # the response's values that it is to give


def read_new_rows(
    design: Design, data: Any, options: Options, role: str, history: Dataset | None = None
) -> NewRows:
    """Reads the rows. For `role` "validation" it needs the response, and drops incomplete ones."""
    try:
        return _read(design, data, options, role == "validation", history)
    except InputError as error:
        # --skip and --where apply to the data alone.
        message = re.sub(
            r"--skip [\d,-]*\d-?|--where with a condition", "a file without those rows", str(error)
        )
        raise InputError(f"In the --{role} file: {message}") from None


def _read(
    design: Design, source: Any, options: Options, scored: bool, history: Dataset | None
) -> NewRows:
    formula = design.formula
    nodes = [*formula.variables, *formula.offsets, *([formula.response] if scored else [])]
    names = list(dict.fromkeys(name for node in nodes for name in node.names))
    orders = (reading.date_order for reading in design.rows.record.readings.values())
    dates = next(filter(None, orders), options.dates)
    totals = options.totals if scored else "keep"  # a scenario may be the sum of the others
    readings = design.rows.record.readings
    units = {name: one.unit or "minutes" for name, one in readings.items() if one.duration}
    plain: dict[str, Any] = {"sheet": None, "skip": (), "header": True, "transpose": False}
    reading = replace(options, **plain, spellings="keep", dates=dates, totals=totals, units=units)
    (data := Dataset(source, reading, names)).refuse_suspect_rows()
    unknown = options.solve_for or ""
    ahead = _ahead(design, data, names) if history and not unknown else ()
    if history and ahead:
        columns = _future_columns(design, data, names, history)
    else:
        columns = {name: _column(design, name, data) for name in names if name != unknown}
    if unknown:
        columns[unknown] = design.columns[unknown].take(np.zeros(len(data.rows), int))
    gaps = [design.evaluator(columns)(node).missing for node in nodes]
    missing = np.any([np.zeros(len(data.rows), bool), *(columns[n].missing for n in names)], axis=0)
    incomplete = missing & np.any(gaps, axis=0)
    if incomplete.all() or (incomplete.any() and not scored):
        row = int(incomplete.argmax())
        name = next(name for name in names if columns[name].missing[row])
        raise InputError(f"Row {data.table.numbers[row]} has no value for {quoted(name)}.")
    kept = np.flatnonzero(~incomplete)
    columns = {name: column.take(kept) for name, column in columns.items()}
    evaluate = design.evaluator(columns)
    for node in nodes:
        refuse_undefined(node, evaluate(node), columns, data.table.numbers[kept])
    weights = np.ones(len(kept))
    if design.rows.weights is not None and design.rows.weight_kind is WeightKind.PRECISION:
        weights *= np.median(design.rows.weights)
        if (name := design.rows.roles["weights"]) in data.table.names:
            given = numeric(data.column(name), Node("name", name))[kept]
            weights = np.where(given > 0, given, weights)
    y = numeric(evaluate(formula.response), formula.response) if scored else None
    x = design.encoder.matrix(evaluate, len(kept))
    ids: list[str] = []
    # --id may be meant for the fitted rows alone.
    if options.id and (data.has(options.id) or "id" not in design.rows.roles):
        ids = [(text or "").strip() for text in data.cell_texts(options.id, kept).to_pylist()]
    rows = NewRows(columns, evaluate, x, offset_of(formula, evaluate), weights, y, ids, *ahead)
    return replace(rows, unknown=unknown, targets=_targets(design, data)) if unknown else rows


def _targets(design: Design, data: Dataset) -> Column:
    """The response's values. For a yes or no, they are chances."""
    name, is_chance = design.formula.response.names[0], scale_of(design).kind == "chance"
    targets = data.column(name) if is_chance else _column(design, name, data)
    if targets.missing.any():
        raise InputError(
            f"Row {data.table.numbers[targets.missing.argmax()]} has no value for {quoted(name)}."
        )
    if is_chance and (
        targets.is_categorical or not ((targets.values > 0) & (targets.values < 1)).all()
    ):
        raise InputError(f"{quoted(name)} must hold chances between 0 and 1, such as 0.5.")
    if design.family.is_multiplicative and targets.values.min() <= 0:
        raise InputError(f"{quoted(name)} must be above 0, as an expected count always is.")
    if not is_chance:
        response, given = design.formula.response, {name: targets}
        refuse_undefined(response, design.evaluator(given)(response), given, data.table.numbers)
    return targets


def _ahead(design: Design, data: Dataset, names: list[str]) -> tuple[Any, ...]:
    """The horizons and the step, if the rows are the future of an evenly spaced series."""
    rows, name = design.rows, design.rows.roles.get("time", "")
    if not (rows.time and rows.is_series and design.family.is_least_squares and data.has(name)):
        return ()
    has_lags = any(isinstance(one, Shifted) and data.has(one) for one in names)
    future = _like(name, rows.time, data)
    if has_lags or rows.weights is not None or not (future.values > rows.time.values[-1]).all():
        return ()
    try:
        return horizons_of(name, rows.time, future)
    except InputError:
        if any(isinstance(one, Shifted) for one in names):
            raise
        return ()


def _future_columns(
    design: Design, data: Dataset, names: list[str], history: Dataset
) -> dict[str, Column]:
    """The response's last value stands in for it, until the forecast feeds on itself."""
    assert design.rows.time
    name, time = design.rows.roles["time"], design.rows.time
    columns = {name: _like(name, time, data)}
    columns |= {one: _column(design, one, data) for one in names if not isinstance(one, Shifted)}
    if not (shifted := [one for one in names if isinstance(one, Shifted)]):
        return columns
    responses = design.formula.response.sources
    for source in {one for lag in shifted for one in lag.source.sources} - {*columns, *responses}:
        columns |= {source: _like(source, history.column(source), data)} if data.has(source) else {}
    last = np.full(len(data.rows), design.rows.kept[-1])
    known = {source: history.column(source).take(last) for source in responses} | columns
    return columns | continued(history, name, time.values[-1], known, shifted, design.learned)


def _column(design: Design, name: str, data: Dataset) -> Column:
    if not isinstance(name, Shifted) or data.has(name):
        column = _like(name, design.columns[name], data)
        if column.kind == "number" and (fitted := design.rows.record.readings.get(name)):
            given = data.reading(name)
            if given.duration and fitted.duration and given.unit != fitted.unit:
                parts = "three" if fitted.unit else "two"
                raise InputError(f"Write {quoted(name)} in {parts} parts, as in the data.")
            column = column.with_values(column.values * _magnitude_gap(given, fitted))
        return column
    if not (name.is_lag and all(n in design.columns and data.has(n) for n in name.source.names)):
        raise InputError(f"Add a column with the header {quoted(name)}.")
    # A scenario that gives no earlier value has lasted for that long.
    present = {n: _column(design, n, data) for n in name.source.names}
    return design.evaluator(present)(name.source)


def _magnitude_gap(given: Reading, fitted: Reading) -> float:
    """A file that has only 2M keeps M as its unit, where one that mixes K and M has none."""
    (_, size), (_, fitted_size) = map(split_magnitude, (given.unit, fitted.unit))
    return size / fitted_size if size > 1 or given.has_magnitudes else 1.0


def _like(name: str, fitted: Column, data: Dataset) -> Column:
    if not fitted.is_categorical:
        column = data.column(name)
        # One row is too few to show that 202401 is a month, but the fitted rows did.
        if (fitted.kind, column.kind) == ("date", "number") and (
            found := from_digits(column.values)
        ):
            column = fitted.with_values(np.append(found[2], np.nan)[found[0]])
        if column.kind != fitted.kind and not (fitted.kind == "number" and column.numbers):
            raise InputError(f"Column {quoted(name)} must hold {fitted.kind}s, as in the data.")
        return fitted.with_values(numeric(column, Node("name", name)))
    column = data.categories(name)
    by_spelling = {level.casefold(): level for level in fitted.levels}
    known = by_spelling if len(by_spelling) == len(fitted.levels) else {}
    if fitted.kind == "logical":
        known |= {"t": "TRUE", "f": "FALSE"}
    known = dict(zip(map(number_text, fitted.numbers), fitted.levels, strict=False)) | known
    levels = [known.get(level.casefold(), level) for level in column.levels]
    for level in levels:
        if level not in fitted.levels:
            raise InputError(
                f"{quoted(name)} has the level {quoted(level)}, which the data do not. "
                f"{nearest(level, fitted.levels)}"
            )
    return fitted.with_values(
        replace(column, levels=tuple(levels)).with_levels(fitted.levels).values
    )


def can_predict(design: Design, columns: Mapping[str, Column]) -> bool:
    """Whether new rows have each column of the design, and no value such as a 0 that it logs."""
    nodes = (*design.formula.variables, *design.formula.offsets)
    if design.absorbed or not {name for node in nodes for name in node.names} <= columns.keys():
        return False
    try:
        evaluate, rows = (
            design.evaluator(columns),
            max((len(c.values) for c in columns.values()), default=1),
        )
        x, offset = design.encoder.matrix(evaluate, rows), offset_of(design.formula, evaluate)
    except InputError:  # a level that the design lacks
        return False
    return bool(np.isfinite(x).all() and np.isfinite(offset).all())


def for_design(rows: NewRows, design: Design) -> NewRows:
    """The same rows, encoded for another model."""
    if not can_predict(design, rows.columns):
        raise InputError("The scenarios do not suit this model.")
    evaluate = design.evaluator(rows.columns)
    x, offset = design.encoder.matrix(evaluate, len(rows.x)), offset_of(design.formula, evaluate)
    return replace(rows, evaluate=evaluate, x=x, offset=offset)
