"""What the report calls columns, expressions and terms."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..data.dataset import Dataset
from ..formula import calendar
from ..formula.functions import CATEGORICAL
from ..formula.nodes import Node
from ..formula.syntax import SUPERSCRIPTS
from ..formula.terms import Term

_RAISED = str.maketrans("0123456789", SUPERSCRIPTS)


@dataclass(frozen=True)
class Naming:
    labels: Mapping[str, str]
    units: Mapping[str, str]

    @classmethod
    def of(cls, data: Dataset, read_units: Mapping[str, str]) -> "Naming":
        """The user's labels and units come before the file's."""
        labels, units = (
            {data.resolve(name): text for name, text in given.items()}
            for given in (data.options.labels, data.options.units)
        )
        return cls({**data.table.labels, **labels}, {**data.table.units, **read_units, **units})

    def column(self, name: str) -> str:
        return self.labels.get(name, name)

    def unit(self, node: Node) -> str:
        return self.units.get(node.bare.text, "") if node.bare.kind == "name" else ""

    def expression(self, node: Node) -> str:
        node = node.bare
        if node.is_call(*CATEGORICAL):
            return self.expression(node.parts[0])
        if node.is_call(*calendar.PARTS):
            return f"{node.text} of {self.expression(node.parts[0])}"
        if node.tags == ("^",) and node.parts[0].kind == "name" and node.parts[1].text.isdigit():
            return self.column(node.parts[0].text) + node.parts[1].text.translate(_RAISED)
        return node.show(self.column)

    def axis(self, node: Node) -> str:
        unit = self.unit(node)
        return f"{self.expression(node)} ({unit})" if unit else self.expression(node)

    def term(self, term: Term) -> str:
        return " × ".join(map(self.expression, term))
