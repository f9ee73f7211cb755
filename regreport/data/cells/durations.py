"""Reads lengths of time, and counts them in a unit that suits their size."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Array
from .distinct import matches

SECONDS_IN = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400}
FEW_TIMES = 6  # so few, such as 9:00 and 14:00 or 20:10:10, are slots or ratios
_PARTS = (
    r"^(?:-|(?P<days>\d+) days?,? )?(?P<first>\d+):(?P<second>[0-5]\d(?:\.\d+)?)"
    r"(?::(?P<third>[0-5]\d(?:\.\d+)?))?$"
)


def are_durations(sample: pa.Array, has_unit: bool) -> bool:
    is_varied = len(pc.unique(sample)) > FEW_TIMES
    is_told = has_unit or is_varied or matches(sample, r"\b0+:.*:|:.*:00$").any()
    fitting, alike = (matches(sample, form).sum() for form in (_PARTS, r"^\d+:\d+$"))
    return bool(is_told and fitting > max(len(sample) / 2, 0.95 * alike))  # 1:5 and 6:10 are ranges


def in_seconds(texts: pa.Array) -> Array:
    """NaN for other text. The first part is taken for hours."""
    parts = pc.extract_regex(texts, _PARTS)
    sizes = (pc.ascii_lpad(pc.struct_field(parts, [at]), 1, "0").cast("f8") for at in range(4))
    return np.dot([86_400, 3600, 60, 1], list(sizes)) * np.where(matches(texts, "^-"), -1, 1)


def unit_named(text: str) -> str | None:
    key = {"s": "sec", "h": "hour", "hr": "hour", "d": "day"}.get(text.lower(), text.lower())
    return next((u for u in SECONDS_IN if len(key) > 2 and u.startswith(key.rstrip("s"))), None)


def fitting_unit(seconds: Array) -> str:
    """The largest in which a typical one comes to 2 or more."""
    sizes = np.abs(seconds[np.isfinite(seconds) & (seconds != 0)])
    typical = np.median(sizes) if len(sizes) else 0
    return next((u for u in reversed(SECONDS_IN) if typical >= 2 * SECONDS_IN[u]), "seconds")
