"""Refuses text that parses without an error, but not into the rows that were meant."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, quoted
from ..cells.pieces import has_sign
from .header import Row, looks_numeric

MOST_SUSPECTS = 200


def refuse_swallowed_rows(columns: list[pa.Array], separator: str) -> None:
    """Two stray quotation marks, such as ditto marks, make one cell of all that lies between."""
    for index, column in enumerate(columns):
        if len(columns) < 2 or not has_sign(column, "\n"):
            continue
        breaks, separators = (
            np.asarray(pc.count_substring(column, sign).fill_null(0)) for sign in ("\n", separator)
        )
        suspects = np.flatnonzero((breaks > 0) & (separators >= 0.8 * breaks * (len(columns) - 1)))
        for row in suspects[:MOST_SUSPECTS].tolist():
            cell = column[row].as_py()
            if cell.partition("\n")[0].count(separator) != len(columns) - 1 - index:
                continue
            others = [c[row].as_py() for c in (*columns[index + 1 :], *columns[:index])]
            inner = re.split(rf"\r?\n|{re.escape(separator)}", cell)[1:]
            kinds = [
                (looks_numeric(a), looks_numeric(b))
                for a, b in zip(others, inner, strict=False)
                if a and b
            ]
            if (True, True) in kinds and all(a == b for a, b in kinds):
                raise InputError(
                    f"In row {row + 1}, a quotation mark before {quoted(cell, 30)} is closed only "
                    f"on a later line, which makes one cell of {breaks[row] + 1:,} "
                    'rows. Remove it, or quote the cell and write the mark as "".'
                )


def refuse_split_numbers(rows: Sequence[Row], width: int) -> None:
    """Without quotation marks 1,250 is two cells, and an empty last column hides the extra one."""
    full, short = ([row for row in rows if len(row) == size] for size in (width, width - 1))

    def is_split(row: Row, index: int) -> bool:
        return bool(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}(\.\d+)?", ",".join(row[index : index + 2])))

    if len(full) < 3 or len(short) < 3 or not all(looks_numeric(row[-1]) for row in full):
        return
    for index in range(width - 1):
        is_rare_in_short = 2 * sum(is_split(row, index) for row in short) < len(short)
        if is_rare_in_short and all(is_split(row, index) for row in full):
            raise InputError(
                f"Some rows have one cell more than the others, and each of them has a number such "
                f"as {','.join(full[0][index : index + 2])}. Put quotation marks around numbers "
                "that contain a comma."
            )
