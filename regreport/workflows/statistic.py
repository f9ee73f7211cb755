"""A statistic, from an expression or a Python function, as a function of sets of rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError, quoted
from ..data.dataset import Dataset
from ..design.column_log import ColumnLog
from ..design.columns.date_constants import with_date_constants
from ..design.sample import Sample, choose_sample
from ..design.validity import refuse_undefined
from ..formula import summaries
from ..formula.binding import bind
from ..formula.evaluator import Evaluator
from ..formula.naming import Naming
from ..formula.nodes import Node
from ..formula.operators import numeric

# These take constants from the data in a way that a resample would not repeat.
_FORMULA_ONLY = (
    "poly", "bs", "ns", "scale", "center", "factor", "as.factor", "C", "relevel", "cut", "is.na",
)  # fmt: skip
FEWEST_IN_TAIL = 5  # rows beyond a quantile; with fewer it behaves like a maximum


@dataclass(frozen=True)
class Statistic:
    text: str
    label: str
    rows: Sample
    columns: Mapping[str, Column]
    naming: Naming
    compute: Callable[[Array], Array]  # resamples × rows of positions, to one value per resample
    rests_on_extremes: bool = False
    is_vectorised: bool = True


def from_expression(tree: Node, data: Dataset) -> Statistic:
    tree = with_date_constants(bind(tree, data.resolve), data)
    _refuse_unsuitable(tree)
    log = ColumnLog(data, data.options.roles)
    rows = log.sample([{name: log.column(name).missing for name in tree.names}])
    columns = {name: column.take(rows.kept) for name, column in log.columns.items()}
    evaluate = Evaluator(columns.__getitem__)
    calls = [node for node in tree.walk() if node.is_call(*summaries.NAMES)]
    for argument in (part for call in calls for part in call.parts if part.names):
        if (value := evaluate(argument)).values.ndim:
            refuse_undefined(argument, value, columns, rows.numbers)
    if evaluate(tree).values.ndim:
        raise InputError(f"{tree} gives one value per row. Sum it up, as in mean({tree}).")
    tails = [0.0 for call in calls if call.text in ("min", "max")]
    for call in (call for call in calls if call.text == "quantile"):
        probability = float(evaluate(next(p for p in call.parts if not p.names)).values)
        tails.append(
            min(probability, 1 - probability) * len(rows) if probability != 0.5 else np.inf
        )

    def compute(positions: Array) -> Array:
        taken = {name: column.take(positions) for name, column in columns.items()}
        return numeric(Evaluator(taken.__getitem__)(tree), tree).reshape(len(positions))

    naming, is_extreme = log.naming(), min(tails, default=np.inf) < FEWEST_IN_TAIL
    return Statistic(str(tree), naming.expression(tree), rows, columns, naming, compute, is_extreme)


def _refuse_unsuitable(tree: Node) -> None:
    if "~" in tree.tags or not tree.names or "." in tree.names:
        raise InputError('bootstrap takes a statistic of columns, such as "median(sales)".')
    for node in tree.walk():
        if node.is_call(*_FORMULA_ONLY):
            raise InputError(
                f"{quoted(node.text)} can be used in a formula, but not in a statistic."
            )
        if node.is_call("quantile") and sum(not part.names for part in node.parts) < 1:
            raise InputError(f"In {node}, give one probability, such as quantile(x, 0.9).")


def from_function(function: Callable[[pd.DataFrame], Any], source: Any, data: Dataset) -> Statistic:
    """The function gets a DataFrame of resampled rows, with their missing values."""
    rows = choose_sample(data, data.options.roles, [], [])
    is_frame = isinstance(source, pd.DataFrame)
    frame = source.iloc[rows.numbers - 1] if is_frame else _frame_of(data).iloc[rows.kept]

    def value(positions: Array) -> float:
        result = np.asarray(function(frame.iloc[positions].reset_index(drop=True)))
        if result.size != 1 or result.dtype.kind not in "biuf":
            raise InputError("The function must return one number.")
        return float(result.item())

    name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "the statistic")
    return Statistic(
        name, name, rows, {}, Naming({}, {}), lambda sets: np.array(list(map(value, sets))),
        is_vectorised=False,
    )  # fmt: skip


def _frame_of(data: Dataset) -> pd.DataFrame:
    frame: dict[str, Any] = {}
    for name in filter(None, data.table.names):
        try:
            column = data.column(name)
        except InputError:  # the function may never use it
            frame[name] = data.cell_texts(name, data.rows).to_pylist()
            continue
        if column.kind == "factor":
            codes = np.nan_to_num(column.values, nan=-1).astype(int)
            frame[name] = pd.Categorical.from_codes(codes, column.levels)
        else:
            is_date = column.kind == "date"
            frame[name] = pd.to_datetime(column.values, unit="D") if is_date else column.values
    return pd.DataFrame(frame)
