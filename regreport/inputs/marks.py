"""The marks that people and programs write where there is no value."""

from ..column import tidy

_SPREADSHEET_ERRORS = {
    "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!",
    "#nv", "#wert!", "#error!",
}  # fmt: skip
# "NA" is absent on purpose: unquoted, the reader has already made it missing; quoted, it is a code.
MISSING_TEXT = frozenset({"", "n/a", "n.a.", "nan", "null", "<na>", "\\n", ".", "?"}).union(
    _SPREADSHEET_ERRORS
)
MISSING_NUMBER = MISSING_TEXT.union(
    {"na", "nat", "none", "missing", "unknown", "..", "...", "-", "--", "---", "–", "—", "−"}
)


def is_missing_number(cell: str) -> bool:
    return tidy(cell).casefold() in MISSING_NUMBER
