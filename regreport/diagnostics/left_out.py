"""How the rows with a missing value differ from those that were used, in what both have."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ..core.arrays import Array, orthonormal_span, ratio, unit_columns
from ..core.column import Column
from ..design.design import Design
from ..formula.nodes import Node
from ..results.checks import Imbalance
from ..results.quantity import Phrase, phrase

FEWEST = 5  # left-out rows with a value
MOST_LEVELS = 12
MOSTLY = 0.9  # of the rows that have the response must have a column, for it to be allowed for


MARKED = 0.2  # standard deviations
CLEAR = 0.01  # a p-value, shared among the variables that are compared
MOST_GROUPS = 60  # for a column to be searched for groups that were lost whole


@dataclass(frozen=True)
class LostGroups:
    """Values of a column, such as the waves of a survey, that no row used has."""

    column: str
    names: list[str]  # empty for an unused column, whose values no report shows
    count: int
    out_of: int
    rows: int


@dataclass(frozen=True)
class LeftOut:
    differences: list[Imbalance]
    response: Imbalance | None  # beyond what the predictors that they have would explain
    groups: LostGroups | None

    @property
    def is_selective(self) -> bool:
        return bool(self.response and self.response.p_value < CLEAR)

    @property
    def is_reassuring(self) -> bool:
        """Whether their response is known, and is surely near what the others' would be."""
        if not (found := self.response) or self.is_selective or self.groups:
            return False
        return abs(found.gap) + 2 / np.sqrt(found.count) < 1.5 * MARKED

    @property
    def unlike(self) -> list[Node]:
        """The variables in which they clearly differ, the widest gap first."""
        clear = (
            one
            for one in self.differences
            if one.p_value < CLEAR / len(self.differences) or one.p_value < 0.001
        )
        return list(dict.fromkeys(one.node for one in sorted(clear, key=lambda one: -abs(one.gap))))


def compare_left_out(
    design: Design, unused: Mapping[str, Column], unused_left_out: Mapping[str, Column]
) -> LeftOut | None:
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
    pairs = {
        name: (unused[name], other) for name, other in unused_left_out.items() if name in unused
    }
    lost = (_lost_groups(name, *pair, design) for name, pair in (both | pairs).items())
    groups = max(filter(None, lost), key=lambda one: one.rows, default=None)
    return LeftOut(differences, _in_response(design, both), groups)


def _lost_groups(name: str, used: Column, other: Column, design: Design) -> LostGroups | None:
    """The values that only left-out rows have, where those are too many for chance."""
    present = pd.unique(used.values[~used.missing])
    if len(present) > MOST_GROUPS:
        return None
    values, counts = np.unique(other.values[~other.missing], return_counts=True)
    is_lost = (
        ~np.isin(values, present) & (design.rows.lost_share**counts < 1e-4) & (counts >= FEWEST)
    )
    if counts[is_lost].sum() < 0.1 * len(other.values):
        return None
    names = list(map(other.show, values[is_lost])) if name in design.columns else []
    return LostGroups(
        name, names, int(is_lost.sum()), len({*present, *values}), counts[is_lost].sum()
    )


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
    """Who was left out, and what that means for the answer."""
    if not found:
        return phrase("left_out_unknown")
    said = [phrase("left_out_groups", groups=found.groups)] if found.groups else []
    if found.unlike:
        said.append(phrase("left_out_unlike", unlike=found.unlike))
    if found.response and found.is_selective:
        level, gap = found.response.level, found.response.gap
        said.append(phrase("left_out_selective", level=level, is_higher=gap > 0))
    elif found.is_reassuring:
        said.append(phrase("left_out_in_line"))
    elif not found.response:
        said.append(phrase("left_out_unseen"))
    elif not found.groups:
        said.append(phrase("left_out_unknown"))
    return phrase("joined", sentences=said)
