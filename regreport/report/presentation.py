"""What each command's result must offer in order to be printed, and the JSON they share."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from ..core.options import Options
from ..model.sample import Sample
from .document import Block, Document
from .house_style import HouseStyle
from .repeat import changed_options, versions

SCHEMA = 1


class Presentation(Protocol):
    @property
    def style(self) -> HouseStyle: ...

    def document(self) -> Document: ...

    def summary(self) -> list[Block]:
        """What the terminal shows."""

    def as_json(self) -> dict[str, Any]: ...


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


def json_head(command: str, options: Options, rows: Sample | None = None) -> dict[str, Any]:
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
            **({"effective_rows": rows.effective_size} if rows.weight_kind == "sampling" else {}),
            "missing": rows.lost,
            "clusters": len(rows.clusters.levels) if rows.clusters else None,
        }
    return head
