"""A change to a run that a concern may advise, and the design that it leads to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core.column import Column, number_text
from ..core.options import Options
from ..design.building import with_formula
from ..design.design import Design
from ..design.sample import Sample, check_series, checked_clusters, refuse_nested
from ..formula.nodes import Node
from ..formula.terms import Formula
from ..model.families.base import family_named


@dataclass(frozen=True)
class Amendment:
    kind: str  # "formula", or the name of the option that it sets
    value: Any  # the formula's tree, or the option's value
    bends: bool = False  # whether it gives the model more freedom to follow a curve
    tree: Node | None = None  # the formula that goes with a new family
    panel: str | None = None  # the former clusters, which the lags must go on following

    def on_options(self, options: Options) -> Options:
        if self.kind == "missing":
            return replace(options, missing=(*options.missing, *map(number_text, self.value)))
        options = replace(options, panel=options.panel or self.panel)
        return options if self.kind == "formula" else replace(options, **{self.kind: self.value})


def amended(
    amendment: Amendment, design: Design, unused: Mapping[str, Column]
) -> tuple[Design, dict[str, Column]]:
    """What a rerun with the change would fit, and the columns that it would leave unused."""
    columns = {**unused, **design.columns}
    tree = amendment.tree or design.formula.tree_with(design.formula.terms)
    kept = np.arange(len(design.y))
    if amendment.kind == "formula":
        tree = amendment.value
        added = [columns[name].missing for name in tree.names if name not in design.columns]
        kept = kept[~np.any([np.zeros(len(kept), bool), *added], axis=0)]
    elif amendment.kind == "missing":
        kept = kept[~design.coded_rows(amendment.value)]
    elif amendment.kind == "time":
        kept = np.argsort(columns[amendment.value].values)
    elif amendment.kind == "cluster":
        kept = kept[~np.any([columns[n].missing for n in amendment.value if n in columns], axis=0)]
    if (lost := len(design.y) - len(kept)) or amendment.kind == "time":
        design, columns = design.take(kept), {name: c.take(kept) for name, c in columns.items()}
    rows = replace(design.rows, incomplete=design.rows.incomplete + lost)
    if amendment.kind == "time":
        check_series(amendment.value, columns[amendment.value])
        rows = replace(
            rows, roles={**rows.roles, "time": amendment.value}, time=columns[amendment.value]
        )
    elif amendment.kind == "cluster":
        for role, declared in (
            ("cluster", rows.clusters),
            ("second_cluster", rows.second_clusters),
        ):
            if declared:  # a rerun may see them as one more unused column
                columns.setdefault(rows.roles[role], declared)
        if amendment.panel:
            roles = {**rows.roles, "panel": amendment.panel}
            rows = replace(rows, roles=roles, panel=rows.panel or rows.clusters)
        rows = _clustered(rows, {name: columns[name] for name in amendment.value})
    design = replace(
        design,
        rows=rows,
        family=family_named(amendment.value) if amendment.kind == "family" else design.family,
        codes={} if amendment.kind == "missing" else design.codes,
    )
    design = with_formula(design, tree, columns)
    taken = {*design.columns, rows.roles.get("cluster"), rows.roles.get("second_cluster")}
    return design, {name: column for name, column in columns.items() if name not in taken}


def _clustered(rows: Sample, by: Mapping[str, Column]) -> Sample:
    roles = {**rows.roles, **dict(zip(("cluster", "second_cluster"), by, strict=False))}
    first, *second = (checked_clusters(name, column.as_factor()) for name, column in by.items())
    if second:
        refuse_nested(roles, first, second[0])
    return replace(rows, roles=roles, clusters=first, second_clusters=second[0] if second else None)


def adding(formula: Formula, term: Node) -> Amendment:
    if not term.is_call("ns"):
        return Amendment("formula", formula.tree_adding((term,)))
    others = [other for other in formula.terms if other != term.parts[:1]]  # it includes the line
    return Amendment("formula", formula.tree_with([*others, (term,)]), bends=True)
