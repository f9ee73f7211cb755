"""Drops rows that sum up other rows. A label alone is no proof: Total is also a company."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..findings import Finding, caution, note
from .arithmetic import Arithmetic, Rows
from .forms import matches
from .pieces import without_rows
from .table import Table
from .words import rows_with_words

_SUMS = r"(grand |sub-? ?)?totale?s?|sum|summe|(ins)?gesamt|totaal|합계|총계|소계|合計|合计"
_MEANS = r"mean|average|avg|overall|all|mittelwert|moyenne|평균"
_OTHERS = (
    r"median|min(imum)?|max(imum)?|count|n|range|var(iance)?|s\.?[de]m?"
    r"|(std?|standard)[. ]*(dev(iation)?|err(or)?)?"
)
_EXACT = rf"(?i)^\s*({_SUMS}|{_MEANS})[\s:.]*$"
_LOOSE = rf"(?i)^\s*(({_SUMS}|{_MEANS})([\s:(.].*)?|.*\s(total|subtotal|average|mean))$"
_STATISTIC = rf"(?i)^\s*({_SUMS}|{_MEANS}|{_OTHERS})[\s:.]*$"
LABEL_COLUMNS = 3
EDGE_ROWS = 12
MOST_LABELS = 2000
# Digits that must agree before chance is ruled out.
WITH_EXACT_LABEL, WITH_LOOSE_LABEL, WITHOUT_LABEL = 1, 3, 6


def without_totals(table: Table) -> Table:
    columns, count = list(table.cells), table.row_count
    if count < 4:
        return table
    sums = Arithmetic(columns)
    end = _start_of_closing_block(columns, sums)
    labels = _labelled_rows(columns, end)
    totals = {*range(end, count), *_labelled_totals(labels, sums, end)}
    findings: list[Finding] = []
    if (last := count - 1) not in totals:
        if sums.is_unlabelled_total(totals, WITHOUT_LABEL):
            totals.add(last)
        elif last in labels and [text for _, text in labels.values()].count(labels[last][1]) == 1:
            findings += _doubt_last_row(labels[last][1], sums, count - len(totals))
    if not totals:
        return replace(table, findings=(*table.findings, *findings))
    dropped = sorted(totals)
    after = sorted({row - place for place, row in enumerate(dropped)})
    findings.append(note("totals_skipped", count=len(dropped), after=after))
    cells = tuple(without_rows(column, np.array(dropped)) for column in columns)
    return replace(table, cells=cells, findings=(*table.findings, *findings))


def _start_of_closing_block(columns: list[pa.Array], sums: Arithmetic) -> int:
    """Mean, SD, Min and Max under the data go together, once one of them is proven."""
    count = len(columns[0])
    first = max(count - EDGE_ROWS, 3)
    for column in columns[:LABEL_COLUMNS]:
        labelled = matches(column[first:], _STATISTIC)
        start = count - int(np.cumprod(labelled[::-1]).sum())
        for end in range(start, count):
            proofs = (sums.proof(row, slice(end), spread=True) for row in range(end, count))
            if any(proof.share > 0.5 and proof.digits >= WITH_LOOSE_LABEL for proof in proofs):
                return end
    return count


def _labelled_rows(columns: list[pa.Array], end: int) -> dict[int, tuple[int, str]]:
    found = {}
    for index, column in reversed(list(enumerate(columns))):
        start = 0 if index < LABEL_COLUMNS else max(end - EDGE_ROWS, 0)
        rows = start + rows_with_words(column[start:end], _LOOSE)
        if len(rows) <= min(end / 2, MOST_LABELS):  # a label on most rows is a category
            found.update({int(row): (index, column[row].as_py().strip()) for row in rows})
    return dict(sorted(found.items()))


def _labelled_totals(labels: dict[int, tuple[int, str]], sums: Arithmetic, end: int) -> list[int]:
    rows = list(labels)
    data = np.delete(np.arange(end), rows) if rows else np.arange(0)
    by_label = defaultdict(list)
    for above, row, below in zip([-1, *rows], rows, [*rows[1:], end], strict=False):
        index, label = labels[row]
        at_edge = row == 0 or row >= end - EDGE_ROWS
        sections: list[Rows] = [slice(above + 1, row), slice(row + 1, below), *[data] * at_edge]
        proofs = (sums.proof(row, others) for others in sections)
        if re.match(_EXACT, label):
            is_proven = any(proof.holds(WITH_EXACT_LABEL) for proof in proofs)
            # In place of a year or a number, the word can be nothing else.
            is_word_for_sum = bool(re.match(f"(?i){_SUMS}", label))
            is_proven |= is_word_for_sum and at_edge and index == 0 and sums.is_numeric(0, data)
        else:
            is_proven = any(proof.holds(WITH_LOOSE_LABEL) for proof in proofs)
        by_label[label].append((row, is_proven))
    # A label that is on several rows names totals in all of them, or in none.
    return [
        row
        for group in by_label.values()
        if np.mean([is_proven for _, is_proven in group]) > 0.5
        for row, _ in group
    ]


def _doubt_last_row(label: str, sums: Arithmetic, position: int) -> list[Finding]:
    if not re.fullmatch(f"(?i)({_SUMS}):?", label):
        return []
    if sums.last_row_is_outsize():
        raise InputError(
            f'The last row is labelled "{label}" but is not the sum of the rows above it. '
            "Delete it if it is a total, or give it another name if it is data."
        )
    return [caution("total_kept", row=position)]
