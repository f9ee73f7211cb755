"""Drops rows that sum up other rows. A label alone is no proof: Total is also a company."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...arrays import Array
from ...findings import note
from ..cells.forms import matches
from ..cells.pieces import without_rows
from ..cells.words import rows_with_words
from ..files.header import name_key
from ..table import Table
from .aggregates import find_aggregate
from .arithmetic import LONG_TABLE, Arithmetic, Rows
from .doubts import EDGE_ROWS, LABEL_COLUMNS, doubts, refuse_rows_under_totals, rows_to_drop
from .labels import EXACT, LOOSE, STATISTIC, SUM

MOST_LABELS = 2000
MOST_ROUNDS = 4
# Digits that must agree before chance is ruled out.
WITH_EXACT_LABEL, WITH_LOOSE_LABEL, WITHOUT_LABEL = 1, 3, 6


def without_totals(table: Table, wanted: Collection[str], drop_unlabelled: bool) -> Table:
    if table.row_count < 4:
        return table
    sums = whole = Arithmetic(list(table.cells))
    dropped: list[int] = []
    keys = set(map(name_key, wanted if wanted and "." not in wanted else table.names))
    used = [index for index, name in enumerate(table.names) if name_key(name) in keys]

    def drop(rows: Array) -> bool:
        nonlocal sums
        if len(rows):
            dropped.extend(np.delete(np.arange(table.row_count), dropped)[rows].tolist())
            sums = Arithmetic([without_rows(column, rows) for column in sums.columns])
        return len(rows) > 0

    # Subtotals hide the grand total, and the totals of one factor those of another.
    for _ in range(MOST_ROUNDS):
        drop(_summary_rows(sums))
        found = find_aggregate(sums)
        if not found or not drop(rows_to_drop(found, sums, used, drop_unlabelled)):
            break
    dropped.sort()
    refuse_rows_under_totals(whole, dropped)
    findings = doubts(sums)
    if dropped:
        after = sorted({row - place for place, row in enumerate(dropped)})
        findings.append(note("totals_skipped", count=len(dropped), after=after))
    return replace(table, cells=tuple(sums.columns), findings=(*table.findings, *findings))


def _summary_rows(sums: Arithmetic) -> Array:
    count = len(sums.columns[0])
    end = min(_start_of_closing_block(sums), _start_of_unlabelled_block(sums))
    totals = {*range(end, count), *_labelled_totals(_labelled_rows(sums.columns, end), sums, end)}
    if count - 1 not in totals and sums.is_unlabelled_total(totals, WITHOUT_LABEL):
        totals.add(count - 1)
    return np.array(sorted(totals), int)


def _start_of_closing_block(sums: Arithmetic) -> int:
    """Mean, SD, Min and Max under the data go together, once one of them is proven."""
    count = len(sums.columns[0])
    first = max(count - EDGE_ROWS, 3)
    for column in sums.columns[:LABEL_COLUMNS]:
        is_sum = matches(column[first:], SUM)
        is_known = is_sum | matches(column[first:], STATISTIC)
        for start in np.flatnonzero(is_known):
            end = first + int(start)
            if column[:end].index(column[end]).as_py() >= 0:  # a category, or a subtotal
                continue
            known = is_known[start:]
            # Among statistics, an unknown label is one more. Under a sum it may be data.
            if not known.all() and (known.mean() < 0.5 or (known & ~is_sum[start:]).sum() < 2):
                continue
            rows = (end + np.flatnonzero(known)).tolist()
            proofs = (sums.proof(row, slice(end), spread=True) for row in rows)
            if any(proof.share > 0.5 and proof.digits >= WITH_LOOSE_LABEL for proof in proofs):
                return end
    return count


def _start_of_unlabelled_block(sums: Arithmetic) -> int:
    """Two different summaries in a row, such as a mean and a spread, need no label."""
    count = len(sums.columns[0])
    for end in range(max(count - 4, 5), count - 1) if count <= LONG_TABLE else ():
        proofs = (sums.proof(row, slice(end), spread=True) for row in (end, end + 1))
        if all(proof.share == 1 and proof.cells > 1 and proof.digits >= 5 for proof in proofs):
            cells = [sums.columns[index] for index in sums.numeric_cells(end)]
            if all(column[end] != column[end + 1] for column in cells):  # not two imputed rows
                return end
    return count


def _labelled_rows(columns: list[pa.Array], end: int) -> dict[int, tuple[int, str]]:
    found = {}
    for index, column in reversed(list(enumerate(columns))):
        start = 0 if index < LABEL_COLUMNS else max(end - EDGE_ROWS, 0)
        rows = start + rows_with_words(column[start:end], LOOSE)
        if len(rows) <= min(end / 2, MOST_LABELS):  # a label on most rows is a category
            found.update({int(row): (index, column[row].as_py().strip()) for row in rows})
    return dict(sorted(found.items()))


def _labelled_totals(labels: dict[int, tuple[int, str]], sums: Arithmetic, end: int) -> list[int]:
    rows = list(labels)
    data = np.delete(np.arange(end), rows) if rows else np.arange(0)

    def is_proven(above: int, row: int, below: int) -> bool:
        index, label = labels[row]
        at_edge = row == 0 or row >= end - EDGE_ROWS
        sections: list[Rows] = [slice(above + 1, row), slice(row + 1, below), *[data] * at_edge]
        proofs = (sums.proof(row, others) for others in sections)
        if not re.match(EXACT, label):
            return any(proof.holds(WITH_LOOSE_LABEL) for proof in proofs)
        # In place of a year or a number, the word can be nothing else.
        is_misplaced = at_edge and index == 0 and re.match(SUM, label.rstrip(". "))
        return bool(is_misplaced and sums.is_numeric(0, data)) or any(
            proof.holds(WITH_EXACT_LABEL) for proof in proofs
        )

    by_label = defaultdict(list)
    for above, row, below in zip([-1, *rows], rows, [*rows[1:], end], strict=False):
        by_label[labels[row][1]].append((above, row, below))
    # A label that is on several rows names totals in all of them, or in none.
    return [
        row
        for group in by_label.values()
        if np.mean([is_proven(*places) for places in group[:: 1 + len(group) // 40]]) > 0.5
        for _, row, _ in group
    ]
