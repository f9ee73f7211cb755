"""Refuses variables that would make a model meaningless, naming the column and the row."""

import re
from collections.abc import Mapping

import numpy as np

from ..core.arrays import Array
from ..core.column import Column
from ..core.errors import InputError, listed, quoted
from ..core.findings import Finding, QuantitiesAsLevels
from ..core.shells import where_option
from ..formula.functions import LOGARITHMS
from ..formula.nodes import Node, Shifted

IDENTIFIER_SHARE = 0.9  # levels per row: four rows in five are then alone in their level
LARGEST_VALUE = 1e100  # squares and their sums must stay finite
SMALLEST_SPREAD = 1e-100
FEW_AMOUNTS = 6  # such as doses, which are often meant as groups
_AMOUNT, _BAND = (
    re.compile(r"(PT|\W{0,3})\d+(\W|[A-Za-z ]{1,9}\d| ?[A-Za-z]{1,9}$|$)"),
    re.compile(r"\d ?([-–]|to) ?\W?\d"),
)
_CLOCK_OR_DECIMAL = re.compile(r"\d+:\d\d|\d*\.\d+$")


def refuse_undefined(
    node: Node, value: Column, columns: Mapping[str, Column], row_numbers: Array, role: str = ""
) -> None:
    """`role` is "response" or "offset", which log1p() would bias."""
    if value.values.ndim == 0:
        raise InputError(f"{node} is a single value, where one per row is needed.")
    bad = np.atleast_2d(~(np.abs(value.values) < LARGEST_VALUE)).any(axis=0)
    if not bad.any():
        return
    row = int(bad.argmax())
    count = f" (and {bad.sum() - 1:,} more)" if bad.sum() > 1 else ""
    if isinstance(node.text, Shifted):
        raise InputError(
            f"{node} has no finite value in row {row_numbers[row]}{count}. A logarithm needs "
            "values above zero, in that row and the earlier one."
        )
    if node.kind == "name":
        raise InputError(
            f"Column {quoted(node.text)} has an infinite or absurdly large value in row "
            f"{row_numbers[row]}{count}. Correct the cell, or empty it to leave the row out."
        )
    inputs = " and ".join(
        f"{name} is {columns[name].show(columns[name].values[row])}" for name in node.names
    )
    advice = "Correct those rows, or use another transformation."
    if logarithm := next((part for part in node.walk() if part.is_call(*LOGARITHMS)), None):
        advice = (
            "A logarithm needs values above zero"
            + {
                "": "; log1p() allows zeros.",
                "response": ". For an amount that can be zero, leave out the logarithm and give "
                "--family poisson, which states percentages too.",
                "offset": ", and a row without exposure tells nothing of a rate. Correct those "
                f"rows, or leave them out with {where_option(f'{logarithm.parts[0]} > 0')}.",
            }[role]
        )
    raise InputError(
        f"{node} has no finite value in row {row_numbers[row]}{count}, where {inputs}. {advice}"
    )


def refuse_lost_variation(
    node: Node, value: Column, kept: Array, gaps: Mapping[str, Array]
) -> None:
    """Refuses a variable that is constant only because another's gaps took its other rows."""
    if (
        value.values.ndim != 1
        or len(kept) < 2
        or (value.values[kept] != value.values[kept[0]]).any()
    ):
        return
    only = value.values[kept[0]]
    others = (value.values != only) & ~value.missing
    lost = {name: np.sum(rows & others) for name, rows in gaps.items()}
    if causes := sorted(filter(lost.get, lost), key=lambda name: -lost[name]):
        example = value.show(value.values[others.argmax()])
        is_whole = not (others & ~gaps[causes[0]]).any()
        raise InputError(
            f"Every row in which {node} is not {quoted(value.show(only))} (as where it is "
            f"{quoted(example)}) lacks a value for {listed(causes[:1] if is_whole else causes)}, "
            "so nothing is left to compare. Fill those gaps, or remove that variable."
        )


def refuse_unusable_predictor(node: Node, value: Column) -> None:
    if not value.is_categorical:
        if 0 < np.ptp(value.values) < SMALLEST_SPREAD:
            raise InputError(f"The values of {node} are too small to compute with. Rescale them.")
        return
    levels, rows = value.present_levels(), len(value.values)
    if len(levels) < 2:
        raise InputError(
            f"{node} is {quoted(levels[0])} in every row used, so there is nothing to compare. "
            "Remove it from the formula."
        )
    if rows >= 10 and len(levels) > IDENTIFIER_SHARE * rows:
        are_figures = all(
            re.fullmatch(r"\d+([-/:.]\w+)+( .*\d.*)?", level) for level in levels[:20]
        )
        advice = (
            " If it holds dates or times, save them as 2024-01-31 or as numbers."
            if are_figures
            else ""
        )
        advice += f" If it holds amounts, write as.numeric({node})." if value.numbers else ""
        raise InputError(
            f"{node} has {len(levels):,} different values in {rows:,} rows ({listed(levels, 3)}), "
            f"so it names rows and does not group them. Give it as --id, or write - {node}."
            + advice
        )


def amounts_as_levels(node: Node, value: Column) -> list[Finding]:
    """Text such as 5'11" or 8:30 AM that no rule could read. Bands such as 18-24 are levels."""
    amounts = [
        one for one in value.present_levels() if _AMOUNT.match(one) and not _BAND.search(one)
    ]
    is_most = len(amounts) > len(value.present_levels()) / 2
    is_telling = len(amounts) > FEW_AMOUNTS or any(_CLOCK_OR_DECIMAL.match(one) for one in amounts)
    return (
        [QuantitiesAsLevels(str(node), amounts[0])]
        if is_most and is_telling and not value.numbers
        else []
    )


def refuse_unusable_response(node: Node, value: Column) -> None:
    if value.kind == "basis":
        raise InputError(f"The response {node} has several columns. Fit one at a time.")
    if np.ptp(value.values) <= max(SMALLEST_SPREAD, 1e-15 * np.abs(value.values).max()):
        raise InputError(
            f"The response {node} is {quoted(value.show(value.values[0]))} in every row used, so "
            "there is nothing to explain."
        )
