"""What the weights mean: precision, sampling, frequencies, or the trials behind a share."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import Array, evenly_spread
from ..core.column import Column
from ..core.errors import InputError, quoted
from ..core.findings import ZeroWeights
from ..core.options import WeightKind
from ..formula.evaluator import Evaluator
from ..formula.nodes import Node
from ..formula.operators import numeric
from .family import Family
from .sample import Sample

FEW_VALUES = 10  # up to here a response is a rating or a small count
# A table of more cases is split into about this many rows of nearly equal counts. Every interval is
# exact at any split. This one lets the charts and the searches treat the rows as alike.
MOST_PIECES = 5000
FEWEST_GROUPS = 20  # beyond the coefficients, for the rows of a table to show their own scatter


def weighed(
    rows: Sample,
    family: Family,
    response: Node,
    columns: Mapping[str, Column],
    y: Column,
    kind: WeightKind | None,
) -> Sample:
    name, weights = quoted(rows.roles.get("weights")), rows.weights
    if response.is_call("cbind"):
        if (
            not family.takes_trials
            or weights is not None
            or kind not in (None, WeightKind.FREQUENCY)
        ):
            raise InputError(
                f"{response} counts the yes and the no outcomes, and needs --family logistic "
                "without --weights. Otherwise fit one response at a time."
            )
        return replace(rows, weights=_trials(response, columns), weight_kind=WeightKind.TRIALS)
    if weights is None:
        if kind:
            raise InputError("--weight-kind says what --weights holds, and none are given.")
        return rows
    is_whole = bool((weights % 1 == 0).all())
    is_share = y.kind == "number" and 0 <= y.values.min() <= y.values.max() <= 1
    if (
        family.takes_trials
        and is_share
        and (y.values % 1).any()
        and is_whole
        and kind is not WeightKind.SAMPLING
    ):
        if (is_odd := np.abs(y.values - np.round(y.values * weights) / weights) > 0.0051).any():
            row = is_odd.argmax()
            raise InputError(
                f"In row {rows.numbers[row]}, no count of {weights[row]:g} trials gives the share "
                f"{y.values[row]:g}. Check that {name} holds the trials."
            )
        return replace(rows, weight_kind=WeightKind.TRIALS)
    if kind is WeightKind.FREQUENCY and not is_whole:
        row = np.argmax(weights % 1 > 0)
        raise InputError(
            f"Frequencies are whole numbers, and {name} is {weights[row]:g} in row "
            f"{rows.numbers[row]}. For survey weights give --weight-kind sampling.",
            [{"weight_kind": "sampling"}],
        )
    if not kind and is_whole and weights.max() > 1 and _has_few_values(y.values):
        raise InputError(
            f"The weights in {name} are whole numbers and {response} has few values, so they may "
            "be counts of cases, which changes every interval. Give --weight-kind frequency if "
            "they are, sampling for survey weights, or else precision.",
            ({"weight_kind": kind} for kind in ("frequency", "sampling", "precision")),
        )
    mean = float(weights.mean()) if kind is WeightKind.SAMPLING else 1.0
    return replace(
        rows, weights=weights / mean, weight_kind=kind or WeightKind.PRECISION, mean_weight=mean
    )


def _trials(response: Node, columns: Mapping[str, Column]) -> Array:
    evaluate = Evaluator(columns.__getitem__)
    return np.add(*(numeric(evaluate(part), part) for part in response.parts))


def with_trials(rows: Sample, response: Node, columns: Mapping[str, Column]) -> Sample:
    """The sample less the rows that have no trials."""
    is_empty = _trials(response, columns)[rows.kept] == 0
    if is_empty.all() or not is_empty.any():
        return rows
    finding = ZeroWeights(str(response), int(is_empty.sum()))
    return replace(rows.take(np.flatnonzero(~is_empty)), findings=(*rows.findings, finding))


def with_lost_cases(rows: Sample, frequencies: Array) -> Sample:
    """The rows with a missing value count by their cases too."""
    if rows.dropped is None or not len(rows.dropped):
        return rows
    ends = np.cumsum(np.nan_to_num(frequencies[rows.dropped], nan=1, posinf=1).clip(0))
    some = np.searchsorted(ends, evenly_spread(int(ends[-1]), MOST_PIECES), "right")
    return replace(rows, dropped=rows.dropped[some], incomplete=int(ends[-1]))


def _has_few_values(y: Array) -> bool:
    values = np.unique(y)
    return len(values) <= FEW_VALUES and (2 * len(values) <= len(y) or not (values % 1).any())


def into_cases(rows: Sample, y: Array, width: int, kind: WeightKind | None) -> tuple[Sample, Array]:
    """The sample, split if its rows are tallies of cases, and where each of its rows came from.

    A row of trials stays one unit wherever there are enough, as its trials may well be related.
    """
    places, counts = np.arange(len(rows)), rows.weights
    is_few = rows.is_independent and len(rows) - width < FEWEST_GROUPS
    if counts is None or not (
        rows.is_split
        or (rows.weight_kind is WeightKind.TRIALS and (kind is WeightKind.FREQUENCY or is_few))
    ):
        return rows, places
    if rows.weight_kind is WeightKind.TRIALS:
        events = np.round(y * counts)
        places, counts = np.repeat(places, 2), np.column_stack([counts - events, events]).ravel()
        rows = replace(rows.take(places), outcomes=np.arange(len(places)) % 2.0)
    pieces = np.ceil(counts * min(MOST_PIECES / counts.sum(), 1)).astype(int)
    split = np.repeat(np.arange(len(places)), pieces)
    each = None if (pieces == counts).all() else counts[split] / pieces[split]
    return replace(
        rows.take(split), weights=each, counts=each, weight_kind=WeightKind.FREQUENCY
    ), places[split]
