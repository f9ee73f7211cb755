"""The changes worth trying for each concern, and the design that each leads to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.arrays import Array, evenly_spread, standardised
from ...core.column import Column, number_text
from ...core.errors import InputError
from ...core.options import Options
from ...design.building import with_formula
from ...design.columns.lags import series_column
from ...design.design import Design
from ...design.sample import Sample, check_series, checked_clusters, refuse_nested
from ...formula.nodes import Node, Shifted
from ...formula.terms import Formula
from ...model.families.base import family_named
from ...model.fit import Fit
from ...model.fitting import fit_model
from ...resampling.groups import Groups
from ...results.verdict import Concern
from ..verdict.evidence import Evidence
from ..verdict.linearity import has_exposure
from ..verdict.model_choice import MOST_ASIDE
from .shapes import RANKING_CELLS, better_shapes, logged_response


@dataclass(frozen=True)
class Change:
    kind: str  # "formula", or the name of the option that it sets
    value: Any  # the formula's tree, or the option's value
    bends: bool = False  # whether it gives the model more freedom to follow a curve
    panel: str | None = None  # the former clusters, which the lags must go on following

    def on_options(self, options: Options) -> Options:
        if self.kind == "missing":
            return replace(options, missing=(*options.missing, *map(number_text, self.value)))
        options = replace(options, panel=options.panel or self.panel)
        return options if self.kind == "formula" else replace(options, **{self.kind: self.value})


def changes_for(concern: Concern, evidence: Evidence) -> Iterator[Change] | None:
    """The most promising first. None where no change to the run could help."""
    design = evidence.fit.design
    if concern.key == "data_codes":
        codes = sorted({code for found in design.codes.values() for code in found})
        return iter([Change("missing", codes)])
    if concern.key in ("independence_undeclared", "independence_pairs", "independence_panel"):
        return _for_structure(evidence) if concern.facts["found"].column else None
    if concern.key == "omitted_period":
        periods = (found for found in evidence.omissions.found if found.kind == "period")
        return (_adding(design.formula, found.term) for found in periods)
    if concern.topic == "linearity" or concern.key == "calibration_off":
        return _for_shape(evidence)
    is_of_rows = concern.topic == "influence" and not design.rows.clusters
    if concern.topic == "normality" or is_of_rows:
        changes = list(_for_far_values(evidence))
        return iter(changes) if changes else None
    return None


def _adding(formula: Formula, term: Node) -> Change:
    if not term.is_call("ns"):
        return Change("formula", formula.tree_adding((term,)))
    others = [
        other for other in formula.terms if other != term.parts[:1]
    ]  # the spline includes the line
    return Change("formula", formula.tree_with([*others, (term,)]), bends=True)


def _for_structure(evidence: Evidence) -> Iterator[Change]:
    found = evidence.suspicion
    assert found
    design = evidence.fit.design
    has_lags, rows = any(isinstance(name, Shifted) for name in design.columns), design.rows
    if found.kind == "series":
        yield Change("time", found.column)
        return
    other = {**evidence.unused, **design.columns}[found.column].values
    if rows.clusters and not Groups.of(rows.clusters.codes, design.weights).lie_within(other):
        yield from [Change("cluster", (rows.roles["cluster"], found.column))] * (
            not rows.second_clusters
        )
    elif rows.clusters or not has_lags:  # in one series, lags would stop at each cluster's edge
        clusters = (found.column, *filter(None, [rows.roles.get("second_cluster")]))
        yield Change("cluster", clusters, panel=series_column(rows.roles) if has_lags else None)
    if found.kind != "panel":
        term = Node("call", "factor", (Node("name", found.column),), ("",))
        yield Change("formula", evidence.fit.design.formula.tree_adding((term,)))


def _for_shape(evidence: Evidence) -> Iterator[Change]:
    fit = evidence.fit
    if fit.family.has_identity_link and np.isin(fit.design.y, (0, 1)).all():
        yield from [Change("family", "logistic")] * (not fit.design.absorbed)
    elif fit.family.has_identity_link and (has_exposure(fit.design) or _is_like_counts(fit)):
        yield Change("family", "poisson")
    shapes, (gain, is_clump) = better_shapes(fit, evidence.form), _outliers(fit)
    changes = [Change("formula", tree, bends=True) for tree in shapes]
    if gain > 0:
        # Outliers can look like a curve, so both are ranked by how well they fit. But any curve can
        # reach a clump that stands apart, and only another scale could make it belong.
        rivals = [t for t in shapes if not is_clump or t.parts[0] != fit.design.formula.response]
        place = sum(shapes[tree] > gain for tree in rivals)
        changes.insert(min(place, 2), Change("family", "robust"))
    yield from changes


def _for_far_values(evidence: Evidence) -> Iterator[Change]:
    """Another scale, on which they are ordinary, or a fit that sets them aside."""
    fit, formula = evidence.fit, evidence.fit.design.formula
    if fit.family.has_identity_link and _is_like_counts(fit):
        yield Change("family", "poisson")
    else:
        shapes = better_shapes(fit, evidence.form) if logged_response(fit.design) else {}
        gains = {
            Change("formula", tree): gain
            for tree, gain in shapes.items()
            if tree.parts[0] != formula.response
        }
        gains[Change("family", "robust")] = _outliers(fit)[0]
        yield from sorted((one for one in gains if gains[one] > 0), key=lambda one: -gains[one])


def _skewness(values: Array) -> float:
    return float(np.mean(standardised(values) ** 3))


def _is_like_counts(fit: Fit) -> bool:
    """Lopsided from zero up, where no logarithm can be taken."""
    y = fit.design.y
    return bool(y.min() == 0 and not fit.design.formula.offsets and _skewness(y) > 0.5)


def _outliers(fit: Fit) -> tuple[float, bool]:
    """The fall in AIC if the few rows that a robust fit sets aside each get their own mean.

    Also whether they are a clump: closer to each other in the fit than to any other row.
    """
    if not fit.family.is_least_squares or fit.design.absorbed:
        return 0, False
    rows = evenly_spread(fit.rows, max(RANKING_CELLS // fit.rank, 10 * fit.rank))
    try:
        robust = fit_model(
            replace(fit.design.take(rows), family=family_named("robust")), is_refit=True
        )
    except InputError:
        return 0, False
    assert robust.set_aside is not None
    left = np.sum(np.delete(robust.own_residuals, robust.set_aside) ** 2)
    share = len(robust.set_aside) / len(rows)
    gain = np.log(np.sum(fit.residuals[rows] ** 2) / left) - 2 * share
    if not 0 < share <= MOST_ASIDE:
        return 0, False
    own, others = robust.fitted[robust.set_aside], np.delete(robust.fitted, robust.set_aside)
    gap = max(own.min() - others.max(), others.min() - own.max())
    return float(fit.rows * gain), bool(gap > np.ptp(own))


def apply_change(
    change: Change, design: Design, unused: Mapping[str, Column]
) -> tuple[Design, dict[str, Column]]:
    """What a rerun with the change would fit, and the columns that it would leave unused."""
    columns, tree = {**unused, **design.columns}, design.formula.tree_with(design.formula.terms)
    kept = np.arange(len(design.y))
    if change.kind == "formula":
        tree = change.value
        added = [columns[name].missing for name in tree.names if name not in design.columns]
        kept = kept[~np.any([kept < 0, *added], axis=0)]
    elif change.kind == "missing":
        kept = kept[~design.coded_rows(change.value)]
    elif change.kind == "time":
        kept = np.argsort(columns[change.value].values)
    elif change.kind == "cluster":
        kept = kept[~np.any([columns[n].missing for n in change.value if n in columns], axis=0)]
    if (lost := len(design.y) - len(kept)) or change.kind == "time":
        design, columns = design.take(kept), {name: c.take(kept) for name, c in columns.items()}
    rows = replace(design.rows, incomplete=design.rows.incomplete + lost)
    if change.kind == "time":
        check_series(change.value, columns[change.value])
        rows = replace(rows, roles={**rows.roles, "time": change.value}, time=columns[change.value])
    elif change.kind == "cluster":
        for role, declared in (
            ("cluster", rows.clusters),
            ("second_cluster", rows.second_clusters),
        ):
            if declared:  # a rerun may see them as one more unused column
                columns.setdefault(rows.roles[role], declared)
        if change.panel:
            roles = {**rows.roles, "panel": change.panel}
            rows = replace(rows, roles=roles, panel=rows.panel or rows.clusters)
        rows = _clustered(rows, {name: columns[name] for name in change.value})
    design = replace(
        design,
        rows=rows,
        family=family_named(change.value) if change.kind == "family" else design.family,
        codes={} if change.kind == "missing" else design.codes,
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
