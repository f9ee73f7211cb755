"""What every JSON result begins with, and how its values are made plain."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.options import Options, WeightKind
from ...results.rows import Rows
from .repeat import changed_options, versions

SCHEMA = 1


def strict(value: Any) -> Any:
    """Plain Python values, with null for whatever could not be computed."""
    if isinstance(value, Mapping):
        return {str(key): strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [strict(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def known(**values: float) -> dict[str, float]:
    return {name: value for name, value in values.items() if math.isfinite(value)}


def json_head(command: str, options: Options, rows: Rows | None = None) -> dict[str, Any]:
    settings = {"level": options.level, "resamples": options.resamples, "seed": options.seed}
    head = {
        "schema": SCHEMA,
        "command": command,
        "options": settings | changed_options(command, options),
        "versions": versions(),
    }
    if rows:
        head["data"] = {
            "file": rows.source.name or None,
            "sha256": rows.source.sha256 or None,
            "rows_read": rows.read,
            "rows_used": rows.used,
            **({"cases": rows.cases} if rows.is_split else {}),
            **(
                {"effective_rows": rows.effective_size}
                if rows.weight_kind is WeightKind.SAMPLING
                else {}
            ),
            "missing": rows.lost,
            "clusters": rows.clusters[0] if rows.clusters else None,
        }
    return head
