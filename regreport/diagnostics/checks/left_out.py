"""How the rows with a missing value differ from those that were used, in what both have."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ...core.arrays import Array, orthonormal_span, ratio, unit_columns
from ...core.column import Column
from ...design.design import Design
from ...formula.nodes import Node
from ...results.checks import Imbalance
from ...results.quantity import Phrase, phrase

FEWEST = 5  # left-out rows with a value
MOST_LEVELS = 12
MOSTLY = 0.9  # of the rows that have the response must have a column, for it to be allowed for


@dataclass(frozen=True)
class LeftOut:
    differences: list[Imbalance]
    response: Imbalance | None  # beyond what the predictors that they have would explain

    @property
    def is_selective(self) -> bool:
        return bool(self.response and _is_marked(self.response))

    @property
    def predictor(self) -> Imbalance | None:
        """The one that differs most, if any clearly and noticeably does."""
        response = self.response.node if self.response else None
        found = [
            d
            for d in self.differences
            if d.node != response and _is_marked(d, len(self.differences))
        ]
        return max(found, key=lambda one: abs(one.gap), default=None)


def _is_marked(difference: Imbalance, tries: int = 1) -> bool:
    return difference.p_value < 0.01 / tries and abs(difference.gap) > 0.2


def compare_left_out(design: Design) -> LeftOut | None:
    if design.rows.incomplete < FEWEST or not design.left_out:
        return None
    both = {
        name: (design.columns[name], other)
        for name, other in design.left_out.items()
        if np.isfinite(other.values).sum() >= FEWEST
        and np.isfinite(design.columns[name].values).all()
    }
    if (
        design.rows.outcomes is not None
    ):  # the rows that were left out are not split into their cases
        once = np.unique(design.rows.kept, return_index=True)[1]
        both = {name: (used.take(once), other) for name, (used, other) in both.items()}
    differences = [
        _difference(name, columns[0], level, used, other[np.isfinite(other)])
        for name, columns in both.items()
        for level, used, other in _measures(*columns)
    ]
    return LeftOut(differences, _in_response(design, both))


def _measures(used: Column, other: Column) -> Iterator[tuple[str, Array, Array]]:
    if not used.is_categorical:
        yield "", used.values, other.values
    elif len(used.levels) <= MOST_LEVELS:
        for code in range(len(used.levels) == 2, len(used.levels)):
            theirs = np.where(other.missing, np.nan, other.values == code)
            yield used.levels[code], 1.0 * (used.values == code), theirs


def _difference(name: str, column: Column, level: str, used: Array, other: Array) -> Imbalance:
    gap, spread = other.mean() - used.mean(), float(used.std())
    # A few rows can agree by chance, so their spread counts as no less than the others'.
    error = np.sqrt(max(other.var(ddof=1), spread**2) / len(other) + spread**2 / len(used))
    p_value = float(2 * ndtr(-abs(ratio(gap, error))))
    about = (Node("name", name), level, (used.mean(), other.mean()), spread, column.kind == "date")
    return Imbalance(*about, float(ratio(gap, spread)), p_value, len(other))


def _in_response(design: Design, both: dict[str, tuple[Column, Column]]) -> Imbalance | None:
    name = design.formula.response.names[0]
    if name not in both or not (measures := list(_measures(*both[name]))):
        return None
    level, used, other = measures[0]
    if np.isfinite(other).mean() < 0.5:  # the few that have it cannot speak for the others
        return None
    is_known, predictors = np.isfinite(other), [np.ones(len(used) + len(other))]
    for columns in (columns for key, columns in both.items() if key != name):
        for _, ours, theirs in _measures(*columns):
            if np.isfinite(theirs[is_known]).mean() >= MOSTLY:
                predictors.append(
                    np.nan_to_num(np.r_[ours, theirs] - ours.mean(), posinf=0, neginf=0)
                )
    rows = np.r_[np.ones(len(used), bool), is_known]
    y, basis = (
        np.r_[used, other][rows],
        orthonormal_span(unit_columns(np.array(predictors).T[rows])),
    )
    left = y - basis @ (y @ basis)
    return _difference(name, both[name][0], level, left[: len(used)], left[len(used) :])


def meaning_of(found: LeftOut | None) -> Phrase:
    """What the rows left out mean for the answer."""
    if not found:
        return phrase("left_out_unknown")
    if found.response and found.is_selective:
        node, level, gap = found.response.node, found.response.level, found.response.gap
        return phrase("left_out_selective", column=node, level=level, is_higher=gap > 0)
    return phrase(
        "left_out_meaning",
        differs_in=found.predictor and found.predictor.node,
        compared=bool(found.differences),
        in_line=found.response and found.response.node,
    )
