"""The lists of a JSON result as DataFrames, with the same columns even when they are empty."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

_ENDS = ("estimate", "lower", "upper")
# The columns that name a row, its numbers, and its flags.
_COLUMNS = {
    "intervals": (
        ("coefficient", "method"),
        (*_ENDS, "std_error", "df", "p_value", "coverage"),
        ("recommended",),
    ),
    "effects": (("variable", "level", "reference"), _ENDS, ()),
    "comparisons": (("variable", "level", "reference", "within"), _ENDS, ()),
    "contrasts": (("name", "expression"), _ENDS, ()),
    "predictions": (
        ("row", "id"),
        (*_ENDS, "prediction_lower", "prediction_upper"),
        ("extrapolation",),
    ),
}


def frame_of(result: Mapping[str, Any], name: str) -> pd.DataFrame:
    names, numbers, flags = _COLUMNS[name]
    rows = _intervals(result) if name == "intervals" else result.get(name, [])
    frame = pd.DataFrame(rows, columns=[*names, *numbers, *flags])
    return frame.astype(dict.fromkeys(numbers, float))


def _intervals(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    estimates = [result["statistic"]] if "statistic" in result else result.get("coefficients", [])
    return [
        {"coefficient": one.get("name", one.get("expression")), "method": method}
        | {"estimate": one["estimate"], **values, "recommended": method == one["recommended"]}
        for one in estimates
        for method, values in one["intervals"].items()
    ]
