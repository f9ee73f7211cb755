"""Chooses the few unused columns that best foretell a missing value, or its absence."""

from collections.abc import Mapping

import numpy as np
from scipy.special import chdtrc

from ..core.arrays import Array, evenly_spread, orthonormal_span, unit_columns
from ..core.column import Column
from .sources import Source, source_of

MOST_HELPERS = 5
MOST_LEVELS = 12
JUDGED_ROWS = 3000  # enough to tell a useful column from a useless one
USEFUL = 0.01  # of the variation that the model's own columns leave
BEYOND_CHANCE = 0.01  # shared among the candidates
MOSTLY = 0.5  # a column that is missing wherever the value is cannot help


def choose_helpers(
    sources: Mapping[str, Source], unused: Mapping[str, Column]
) -> dict[str, Source]:
    usable = {name: column for name, column in unused.items() if _is_usable(column)}
    scores = dict.fromkeys(usable, 0.0)
    rows = evenly_spread(len(next(iter(sources.values())).is_gap), JUDGED_ROWS)
    candidates = {
        name: _as_source(column.take(rows)).forms
        for name, column in usable.items()
        if not column.missing[rows].all()
    }
    for target in (one for one in sources.values() if one.is_gap.any() and candidates):
        others = [one.forms[:, rows] for one in sources.values() if one is not target]
        given = np.vstack([np.ones(len(rows)), *others]).T
        is_gap = target.is_gap[rows]
        of_value = _Explainer(given[~is_gap], target.forms[:, rows][:, ~is_gap].T)
        of_absence = _Explainer(given, 1.0 * is_gap[:, None])
        for name, forms in candidates.items():
            if usable[name].missing[target.is_gap].mean() > MOSTLY:
                continue
            share, p_value = of_value.gain(forms.T[~is_gap])
            if p_value < BEYOND_CHANCE / len(candidates):
                scores[name] = max(scores[name], share, of_absence.gain(forms.T)[0])
    best = sorted(scores, key=lambda name: -scores[name])[:MOST_HELPERS]
    return {name: _as_source(usable[name]) for name in best if scores[name] > USEFUL}


class _Explainer:
    """What further columns explain of some targets, beyond those that are given."""

    def __init__(self, given: Array, targets: Array) -> None:
        self.basis = orthonormal_span(unit_columns(given))
        self.left = unit_columns(self._beyond(targets))

    def _beyond(self, columns: Array) -> Array:
        return columns - self.basis @ (self.basis.T @ columns)

    def gain(self, columns: Array) -> tuple[float, float]:
        """The largest share of any target, with its p-value."""
        added = orthonormal_span(self._beyond(unit_columns(columns.astype(float))), 1e-4)
        share = float(((added.T @ self.left) ** 2).sum(axis=0).max())
        df = len(added) - self.basis.shape[1]
        return share, float(chdtrc(max(added.shape[1], 1), max(df, 0) * share))


def _is_usable(column: Column) -> bool:
    if (
        column.missing.mean() > MOSTLY
        or not np.isfinite(known := column.values[~column.missing]).all()
    ):
        return False
    is_label = column.is_categorical and len(column.present_levels()) > MOST_LEVELS
    return bool(np.ptp(known)) and not is_label


def _as_source(column: Column) -> Source:
    """Its own gaps are imputed along with the model's. Far values are drawn in."""
    is_gap = column.missing
    known = column.values[~is_gap]
    values = np.where(is_gap, np.quantile(known, 0.5, method="nearest"), column.values)
    if not column.is_categorical and len(np.unique(known[:JUDGED_ROWS])) > MOST_LEVELS:
        values = values.clip(*np.quantile(known, [0.005, 0.995], method="nearest"))
    return source_of(column.with_values(values), is_gap)
