"""What the report calls columns, expressions and terms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..core.column import Column
from ..core.errors import shortened
from ..formula import calendar
from ..formula.functions import CATEGORICAL
from ..formula.nodes import Node, Shifted
from ..formula.syntax import SUPERSCRIPTS
from ..formula.terms import Term

_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)


def column_of(node: Node) -> str:
    """The column whose own levels the variable has, or nothing."""
    node = node.bare
    if node.is_call(*CATEGORICAL):
        return column_of(node.parts[0])
    if isinstance(node.text, Shifted):
        return column_of(node.text.source) if node.text.is_lag else ""
    return node.text if node.kind == "name" else ""


def key_of(node: Node) -> str:
    """What a label or a unit for it is filed under."""
    return node.text if node.kind == "name" else str(node)


@dataclass(frozen=True)
class Naming:
    """The labels and units of the columns and their levels."""

    labels: Mapping[tuple[str, str], str]  # by column and level; a column's own has no level
    units: Mapping[str, str]

    def column(self, name: str) -> str:
        if not isinstance(name, Shifted) or (name, "") in self.labels:
            return shortened(self.labels.get((name, ""), name))
        source, periods = self.expression(name.source), name.periods
        if name.is_lag:
            return f"{source} ({periods} period{'s' if periods > 1 else ''} earlier)"
        return (
            f"change in {source} over {periods} periods" if periods > 1 else f"change in {source}"
        )

    def level(self, node: Node, level: str) -> str:
        return shortened(self.labels.get((column_of(node), level), level)) if level else ""

    def with_labels(self, node: Node, column: Column) -> Column:
        return replace(column, levels=tuple(self.level(node, level) for level in column.levels))

    def unit(self, node: Node) -> str:
        name = key_of(node.bare)
        if isinstance(name, Shifted) and name not in self.units:
            return self.unit(name.source)
        return self.units.get(name, "")

    def expression(self, node: Node) -> str:
        node = self._with_labels_as_names(node).bare
        if node.is_call(*CATEGORICAL):
            return self.expression(node.parts[0])
        if node.is_call(*calendar.PARTS):
            return f"{node.text} of {self.expression(node.parts[0])}"
        if node.tags == ("^",) and node.parts[0].kind == "name" and node.parts[1].text.isdigit():
            return self.column(node.parts[0].text) + node.parts[1].text.translate(_RAISED)
        if node.kind == "chain" and {*node.tags} == {"*"}:
            return " × ".join(part.show(self.column) for part in node.parts)
        return node.show(self.column)

    def _with_labels_as_names(self, node: Node) -> Node:
        """Each part that has a label of its own stands as if it were a column."""
        parts = (part for part in node.walk() if part.parts) if self.labels else ()
        keys = {part: key_of(part.bare) for part in parts}
        return node.with_nodes(
            {part: Node("name", key) for part, key in keys.items() if (key, "") in self.labels}
        )

    def axis(self, node: Node) -> str:
        name, unit = self.expression(node), self.unit(node)
        return f"{name} ({unit})" if unit and unit != name.lower() else name

    def term(self, term: Term) -> str:
        return " × ".join(map(self.expression, term))
