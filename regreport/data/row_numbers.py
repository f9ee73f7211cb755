"""Sets of rows as --skip spells them: 1,5-6,41-."""

import re
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.errors import InputError, Way, quoted
from .header import looks_numeric
from .table import CellTable

MOST_RUNS = 12


def runs_of(numbers: Array) -> list[tuple[int, int]]:
    starts = np.flatnonzero(np.diff(numbers, prepend=np.nan) != 1)
    return list(zip(numbers[starts].tolist(), numbers[[*starts[1:] - 1, -1]].tolist(), strict=True))


def _spelled(numbers: Array) -> str:
    """Empty where the rows are too scattered to list."""
    runs = [f"{first}-{last}" if last > first else str(first) for first, last in runs_of(numbers)]
    return ",".join(runs) if len(runs) <= MOST_RUNS else ""


def skip_option(numbers: Array) -> str:
    """The option to paste."""
    return f"--skip {rows}" if (rows := _spelled(numbers)) else "--where with a condition"


def skip_way(numbers: Array) -> Way:
    return {"skip": [rows]} if (rows := _spelled(numbers)) else {"where": None}


def skip_if_no_data(table: CellTable, numbers: Array) -> str:
    """Advised only for a few rows without a figure. Others may be the largest, or all there are."""
    places = table.places[np.isin(table.numbers, numbers)]
    if table.source.is_typed or len(places) > min(MOST_RUNS, len(table) / 5):
        return ""
    cells = (cell for column in table.cells for cell in column.take(places).to_pylist() if cell)
    return "" if any(map(looks_numeric, cells)) else skip_option(numbers)


def skipped(typed: Sequence[str], numbers: Array) -> Array:
    chosen = np.zeros(len(numbers), bool)
    for part in re.split(r"\s*,\s*", ",".join(typed).strip(" ,")):
        run = re.fullmatch(r"(\d{1,15})(?:\s*([-–:])\s*(\d{0,15}))?", part)
        first, last = (
            (int(run[1]), float(run[3] or ("inf" if run[2] else run[1]))) if run else (0, 0)
        )
        if not 1 <= first <= last:
            raise InputError(f"--skip takes rows such as 1,5-6,41-, and not {quoted(part)}.")
        if first > numbers[-1]:
            raise InputError(f"--skip names row {first:,}, and the last is row {numbers[-1]:,}.")
        chosen |= (numbers >= first) & (numbers <= last)
    return chosen
