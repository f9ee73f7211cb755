"""Opens the data, and keeps the rows that --where asks for."""

from collections.abc import Collection
from typing import Any

from ..core.column import Column
from ..core.errors import InputError, concerning, quoted
from ..core.findings import RowsFiltered
from ..core.options import Options
from ..data.cells.stray_cells import StrayCell
from ..data.dataset import Dataset
from ..formula.binding import bind
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node
from ..formula.syntax import parse
from .date_constants import with_date_constants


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
    """As in R's subset, a row goes too if the condition cannot be told."""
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

    test = Evaluator(column, {})(tree)
    if test.kind != "logical" or not test.values.ndim:
        raise InputError(f"{quoted(tree)} must be true or false in each row, as year >= 2020 is.")
    data.condition = (tree, readings)
    out = test.values != 1
    data.pass_over(
        out,
        RowsFiltered(count=out.sum(), unknown=test.missing.sum(), condition=str(tree)),
        True,
    )


def _meets_text(node: Node, name: str) -> bool:
    return Node("name", name) in node.parts and any(part.kind == "text" for part in node.walk())
