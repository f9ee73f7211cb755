"""Opens the data, and keeps the rows that --where asks for."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...core.arrays import Array
from ...core.column import Column
from ...core.errors import InputError, concerning, quoted
from ...core.findings import RowsFiltered
from ...core.options import Options
from ...data.cells.stray_cells import StrayCell
from ...data.dataset import Dataset
from ...data.header import name_key
from ...formula.binding import bind
from ...formula.evaluator import Evaluator
from ...formula.nodes import Node, all_of, conjuncts
from ...formula.syntax import parse
from .date_constants import with_date_constants


def typed_scenarios(columns: Mapping[str, Any]) -> pd.DataFrame:
    """Scenarios that were given as a list for each column, and not as a file."""
    try:
        return pd.DataFrame(columns)
    except ValueError:
        raise InputError("The columns in predict must be lists of one length.") from None


def open_data(data: Any, options: Options, names: Collection[str]) -> Dataset:
    with concerning("--where"):
        tree = parse(options.where) if options.where is not None else None
    tested = [node.text for node in tree.walk() if node.kind in ("name", "text")] if tree else []
    dataset = Dataset(data, options, names, tested)
    if tree:
        with concerning("--where"):
            _keep_where(tree, dataset)
    dataset.refuse_suspect_rows()
    return dataset


def _keep_where(tree: Node, data: Dataset) -> None:
    """Keeps the rows that meet the condition. As in R's subset, one that cannot be told goes."""
    tree = with_date_constants(bind(tree, data.resolve), data)
    readings = {}

    def column(name: str) -> Column:
        try:
            readings[name] = data.reading(name)
        except StrayCell:  # year != "Total" is just what such a column needs
            if not any(_meets_text(node, name) for node in tree.walk()):
                raise
            readings[name] = data.reading(name, as_names=True)
        return readings[name].column

    evaluate = Evaluator(column, {})
    test = evaluate(tree)
    if test.kind != "logical" or not test.values.ndim:
        raise InputError(f"{quoted(tree)} must be true or false in each row, as year >= 2020 is.")
    data.condition = (tree, readings)
    if data.options.time:
        _keep_history(tree, evaluate, data)
    out = test.values != 1
    data.pass_over(
        out,
        RowsFiltered(count=out.sum(), unknown=test.missing.sum(), condition=str(tree)),
        True,
    )


def _keep_history(tree: Node, evaluate: Evaluator, data: Dataset) -> None:
    """Lags look back past the parts of the condition that choose periods, and no others."""
    try:
        time = data.column(name := data.resolve(data.options.time or ""))
    except InputError:  # it may be readable once the condition has been applied
        return
    parts = {part: evaluate(part).values == 1 for part in conjuncts(tree)}
    modelled = {*map(name_key, data.names)} - {name_key(name)}
    periods = [
        part
        for part, holds in parts.items()
        if part.names == (name,)
        or (not modelled & {*map(name_key, part.names)} and _is_a_window(holds, time.values))
    ]
    if periods:
        others = [holds for part, holds in parts.items() if part not in periods]
        out = ~np.all(np.broadcast_arrays(np.ones(len(data.rows), bool), *others), axis=0)
        data.periods, data.history = all_of(periods), data.fork()
        data.history.pass_over(out, RowsFiltered(out.sum(), 0, str(tree)), True)


def _is_a_window(holds: Array, times: Array) -> bool:
    """Whether it holds in all the rows from one time to another, and in no others."""
    if not holds.ndim or not np.isfinite(times[holds]).any():
        return False
    is_inside = (times >= np.nanmin(times[holds])) & (times <= np.nanmax(times[holds]))
    return bool(holds[is_inside].all())


def _meets_text(node: Node, name: str) -> bool:
    return Node("name", name) in node.parts and any(part.kind == "text" for part in node.walk())
