"""What kind of thing an unused column is. The kind decides what can be advised about it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ..core.arrays import Array
from ..core.column import Column
from ..design.design import Design
from ..formula.nodes import Node
from ..formula.syntax import parse
from ..periods.times import are_even
from .additions import Addition

MANY_GROUPS = 10  # from here on, values are taken to name units such as firms or people
MOST_MISSING = 0.2  # of the rows, for a column to be tried
CYCLES = (4, 7, 12, 24)  # quarters, days, months and hours, where time is only counted


@dataclass(frozen=True)
class Grouping:
    column: str
    kind: Literal["label", "period", "category"]
    codes: Array
    is_text: bool
    is_missing: Array  # such rows have a code of their own

    @property
    def is_sparse(self) -> bool:
        """So whether a row has a value may well follow from its outcome."""
        return bool(self.is_missing.mean() > MOST_MISSING)

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def is_clock(column: Column) -> bool:
    """Whether the values could put the rows in one order of time."""
    if column.is_categorical or not np.isfinite(column.values).all():
        return False
    # Measurements crowd together somewhere, which a few of the rows already show.
    closest = np.diff(np.sort(column.values[:2000])).min(initial=np.inf)
    if closest <= (
        0 if column.kind == "date" else 0.1 * np.ptp(column.values) / len(column.values)
    ):
        return False
    steps = np.diff(np.sort(column.values))
    return bool(steps.min() > 0 and (column.kind == "date" or are_even(steps)))


def baseline_terms(design: Design) -> list[int]:
    """The factors of three levels or more that enter only alone, and so could be absorbed."""
    uses = Counter(name for term in design.formula.terms for node in term for name in node.names)
    return [
        index
        for index, (part, *others) in enumerate(design.encoder.terms)
        if part.categorical
        and len(part.levels) > 2
        and not others
        and all(uses[name] == 1 for name in part.variable.names)
    ]


def groupings_of(
    design: Design, unused: Mapping[str, Column], times: Mapping[str, Column]
) -> Iterator[Grouping]:
    clusters = design.rows.clusters
    for name, column in {**unused, **times}.items():
        values = column.values
        is_measured = (
            column.kind == "number" and name not in times and (values[:1000] % 1 > 0).any()
        )
        if is_measured:
            continue
        codes = pd.factorize(values, sort=True, use_na_sentinel=False)[0]
        count, known = codes.max() + 1, 1 - column.missing.mean()
        if known and not 2 <= count <= 0.7 * known * design.rows.used:
            continue
        kind: Literal["label", "period", "category"] = (
            "label" if count >= MANY_GROUPS else "category"
        )
        if clusters and known:
            cells = len(pd.unique(codes * len(clusters.levels) + clusters.codes))
            if cells == count:  # it lies within the clusters, which allow for it already
                continue
            # Each cluster has each value once, as in the waves of a panel.
            kind = "period" if cells == len(codes) > 0.6 * count * len(clusters.levels) else kind
        kind = "period" if name in times else kind
        yield Grouping(name, kind, codes, column.is_categorical, column.missing)


def is_sparse(column: Column) -> bool:
    return bool(column.missing.mean() > MOST_MISSING)


def is_measurement(grouping: Grouping, as_groups: Addition) -> bool:
    """A count or a score goes smoothly with the response. The numbers of a label do not."""
    if grouping.is_text or grouping.kind == "period" or grouping.count < 3:
        return False
    sizes = np.bincount(grouping.codes)
    if grouping.kind == "label" and sizes.max() > sizes.sum() / 4:  # a heap, as of zeros in a count
        return True
    is_bell = 4 * max(sizes[0], sizes[-1]) < sizes.max()
    if grouping.kind == "label" and is_bell and np.corrcoef(sizes[1:], sizes[:-1])[0, 1] > 0.7:
        return True  # values thin out smoothly towards both ends, as no list of labels does
    places = np.cumsum(sizes) - sizes / 2
    curves = np.column_stack([np.arange(len(sizes)), places, places**2])
    curves = curves[:, : 1 if grouping.count < 6 else 2 if grouping.kind == "category" else 3]
    smooth = Addition.of_columns(as_groups.task, curves[grouping.codes]).outcome
    rough, df = as_groups.outcome.explained - smooth.explained, as_groups.outcome.df - smooth.df
    if df < 1 or smooth.df < 1:
        return False
    share, unused = as_groups.outcome.explained, as_groups.task.geometry.df - as_groups.outcome.df
    if grouping.count < 6:  # too few values for a test
        return rough < 0.15 * share
    is_smooth = fdtrc(smooth.df, df, smooth.explained / smooth.df * df / max(rough, 1e-300)) < 0.02
    # Labels may be numbered by region or by date, and still differ far beyond that trend.
    is_rough = rough > 0.4 * share and fdtrc(df, unused, rough / df * unused / (1 - share)) < 1e-4
    return bool(is_smooth and not is_rough)


def time_terms(name: str, column: Column) -> list[Node]:
    """The trends and seasons that a column of times could add to a formula."""
    if column.is_categorical or is_sparse(column):
        return []
    values = np.unique(column.values[~column.missing])
    if len(values) < 3:
        return []
    step, span = np.median(np.diff(values)), np.ptp(values)
    texts = ["t"] + ["ns(t, df = 4)"] * (len(values) >= 20)
    if column.kind == "date":
        if step < 0.3 and span >= 2:
            texts.append("factor(round(24 * t) %% 24)")
        if step < 5 and span >= 14:
            texts.append("weekday(t)")
        if step < 45 and span >= 540:
            texts.append("month(t)")
        if step < 135 and span >= 540:
            texts.append("quarter(t)")
    elif step == 1:
        texts += [f"factor(t %% {cycle})" for cycle in CYCLES if span >= 3 * cycle]
    elif 0.05 < step < 0.3 and span >= 2:  # years with their fractions
        texts += [f"factor(round({1 / step:.0f} * t) %% {1 / step:.0f})"]
    return [parse(text).with_nodes({Node("name", "t"): Node("name", name)}) for text in texts]


def numbers_of(
    design: Design, unused: Mapping[str, Column], times: Collection[str]
) -> dict[str, Array]:
    """The unused quantities. Two values make a category, and even steps only number the rows."""
    of_file = (
        np.unique(design.rows.kept, return_index=True)[1] if design.rows.is_split else slice(None)
    )
    return {
        name: column.values
        for name, column in unused.items()
        if column.kind == "number"
        and name not in times
        and len(pd.unique(column.values[:2000][~column.missing[:2000]])) > 2
        and not (
            is_sparse(column) or np.isinf(column.values).any() or is_clock(column.take(of_file))
        )
    }
