"""The rows with a missing value, beside those that were used."""

from ...diagnostics.checks.left_out import Difference
from ...formula.nodes import Node
from .. import digits
from ..document import Block, Paragraph, Row, Table
from ..view import FitView
from .data import cut_short

MOST_ROWS = 15


def left_out_blocks(v: FitView) -> list[Block]:
    found = v.analysis.evidence and v.analysis.evidence.left_out
    if not found:
        return []
    rows = [_row(v, one) for one in sorted(found.differences, key=lambda one: -abs(one.gap))]
    header = v.labels("variable", "used", "left_out", "with_a_value", "gap", "p")
    table = Table(v.say("left_out_caption"), header, cut_short(v.words, rows, MOST_ROWS), "lrrrrr")
    return [Paragraph(v.say("left_out_meaning")), *[table] * bool(rows)]


def _row(v: FitView, difference: Difference) -> Row:
    node, column = Node("name", difference.column), v.design.columns[difference.column]
    name, means = v.naming.axis(node), (difference.used, difference.left_out)
    cells = [v.mean_of(column, mean, bool(difference.level)) for mean in means]
    if difference.level:
        name = f"{name}: {v.naming.level(node, difference.level)}"
    numbers = [digits.to_place(difference.gap, 2), digits.p_value(difference.p_value)]
    return Row([name, *cells, digits.count(difference.count), *numbers])
