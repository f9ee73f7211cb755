"""Finds the header among the first rows of a sheet, and matches typed names to it."""

import re
from collections.abc import Collection, Sequence

from ..core.column import tidy

Line = list[str]
HEAD_ROWS = 200
LOWEST_HEADER = 60
_NUMERIC = re.compile(r"[^\w;|\t]{0,3}\d[\d.,' ]*(?:[eE][-+]?\d+)?[^\w;|\t]{0,3}")


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(tidy(cell)) is not None


def name_key(name: str) -> str:
    """Drops case and punctuation, as R does in making Body.Mass of the header Body Mass."""
    return re.sub(r"[\s._\-()\[\]/]+", ".", tidy(name).casefold()).strip(".")


def name_matches(row: Sequence[str], wanted: Collection[str]) -> int:
    return len({name_key(cell) for cell in row} & {name_key(name) for name in wanted})


def find_header(rows: Sequence[Line], wanted: Collection[str]) -> int:
    """The first full row with the most of the wanted names; titles and notes are short."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    keys = set(map(name_key, wanted))
    typical = sorted(filled)[len(filled) * 3 // 4]

    def merit(index: int) -> tuple[int, bool, bool, bool]:
        row = rows[index]
        is_comment = bool(row) and row[0].startswith("# ")
        is_full = filled[index] > typical / 2
        matched = len(keys.intersection(map(name_key, row)))
        is_one_column = len(row) == 2 and not row[0]  # beside its row numbers
        matched *= is_full or matched > 1 or is_one_column
        return matched, is_full, not is_comment, bool(matched) and not any(map(looks_numeric, row))

    return max(range(min(len(rows), LOWEST_HEADER)), key=merit)
