"""The marks that people and programs write where there is no value, or in place of one."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ...core.column import Column, number_text, tidy
from .distinct import Distinct, is_among

_SPREADSHEET_ERRORS = {
    "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!",
    "#nv", "#wert!", "#error!", "#bezug!", "#zahl!", "#n/d", "#n/b", "#valor!", "#valeur!",
    "#valore!", "#waarde!", "#deel/0!", "#¡div/0!", "#¡valor!", "#¡ref!", "#Н/Д", "#ДЕЛ/0!",
    "#ЗНАЧ!", "#n/a n/a",
}  # fmt: skip
# "NA" is absent on purpose: unquoted, the reader has already made it missing; quoted, it is a code.
MISSING_TEXT = frozenset({"", "n/a", "n.a.", "nan", "null", "<na>", "\\n", ".", "?"}).union(
    _SPREADSHEET_ERRORS, {"(null)", "[null]", "<null>"}
)
MISSING_NUMBER = MISSING_TEXT.union(
    {"na", "nat", "none", "missing", "unknown", "..", "...", ":", "-", "--", "---", "–", "—", "−"}
)


def is_missing_number(cell: str) -> bool:
    return not MISSING_NUMBER.isdisjoint([tidy(cell), tidy(cell).casefold()])


def marked_values(column: Column, marks: Sequence[str]) -> dict[float, str]:
    """The values of a typed column that the user's own marks stand for."""
    if not marks:
        return {}
    codes = pd.to_numeric(np.array(marks, object), "coerce").astype(float)
    if column.is_categorical:
        levels = np.array(column.levels, object)
        is_marked = np.isin(levels, marks) | np.isin(pd.to_numeric(levels, "coerce"), codes)
        return {float(code): levels[code] for code in np.flatnonzero(is_marked)}
    if column.kind == "date":
        moments = pd.to_datetime(pd.Series(marks), format="ISO8601", errors="coerce", utc=True)
        days = (moments - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)
        return dict(zip(days, marks, strict=True))
    singles = np.clip(codes, -1e38, 1e38).astype(np.float32).tolist()  # as Stata stores -99.9
    return dict(zip([*singles, *codes], [*map(number_text, codes)] * 2, strict=True))


def with_replacements(
    cells: pa.Array, values: Mapping[str, str]
) -> tuple[pa.Array, dict[str, str]]:
    """Cells match as the marks for no value do: in any case, or by their number."""
    distinct = Distinct.of(cells, np.zeros(0))
    texts = np.array(distinct.texts.to_pylist(), object)
    numbers, found = pd.to_numeric(texts, "coerce"), dict[str, str]()
    for text, value in values.items():
        is_same = is_among(distinct.texts, [text]) | (numbers == pd.to_numeric(text, "coerce"))
        found |= dict.fromkeys(texts[is_same], value)
    replaced = pa.array([found.get(text, text) for text in texts], pa.string())
    return (replaced.take(distinct.of_row) if found else cells), found
