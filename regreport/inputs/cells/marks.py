"""The marks that people and programs write where there is no value."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...column import Column, number_text, tidy
from ...findings import Finding, note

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
    {"na", "nat", "none", "missing", "unknown", "..", "...", "-", "--", "---", "–", "—", "−"}
)


def is_missing_number(cell: str) -> bool:
    return not MISSING_NUMBER.isdisjoint([tidy(cell), tidy(cell).casefold()])


def without_codes(
    name: str, column: Column, marks: Sequence[str], findings: list[Finding]
) -> Column:
    """Applies the user's own marks by value, so that -999 also covers -999.00."""
    if not marks:
        return column
    if column.is_categorical:
        shown = {float(code): level for code, level in enumerate(column.levels) if level in marks}
    else:
        shown = {
            code: number_text(code) for code in pd.to_numeric(np.array(marks, object), "coerce")
        }
    marked = np.isin(column.values, list(shown))
    if marked.any():
        found = [shown[code] for code in np.unique(column.values[marked])]
        findings.append(note("missing_marks", column=name, marks=found))
    return column.with_values(np.where(marked, np.nan, column.values))
