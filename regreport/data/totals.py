"""Rows that sum up other rows. Only those that say so, and add up, leave without being asked."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.arrays import Array, ratio
from ..core.errors import quoted
from ..core.findings import TotalsSkipped
from .cells.distinct import worded
from .cells.numbers import rough_numbers
from .header import looks_numeric
from .row_numbers import skip_option, skip_way
from .table import CellTable, SuspectRows

_SUMS = (
    r"(grand |sub-? ?)?totale?s?|sum|(zwischen|gesamt)?summe|(ins)?gesamt|(gesamt)?ergebnis|totaal"
    r"|합계|총계|소계|合計|合计|総計|итого"
)
_MEANS = r"mean|average|avg|overall|all|mittelwert|moyenne|평균"
SUM = rf"(?i)^\s*({_SUMS})[\s.]*(:.*)?$"
LABEL = (
    rf"(?i)^\s*(({_SUMS}|{_MEANS})([\s:(.].*)?|.*\s(total|subtotal|average|mean|요약|ergebnis))$"
)
STATISTIC = r"(?i)\s*(count|n|mean|average|median|min|max|minimum|maximum|s\.?d|std|stdev)[\s:.]*"
LABEL_COLUMNS, LAST_ROWS, MOST_LABELS = 3, 12, 2000
# Digits that must agree to rule out chance. A word such as All or Mean may name an ordinary row.
FOR_A_SUM_WORD, FOR_ANOTHER_WORD, WITHOUT_LABEL = 1.5, 3, 6
Labels = dict[int, str]  # such as Total, by the number of the row
_DROP_OR_KEEP = ({"totals": "drop"}, {"totals": "keep"})
_KEEP = "or --totals keep if every row is data."


def _half_step(values: Array) -> float:
    """Half the step between possible values: 0.005 for cents, and 50 for round hundreds."""
    sample = np.nan_to_num(np.append(values[:2000], values[-20:]), posinf=0, neginf=0)
    for places in range(9):
        whole = (scaled := sample * 10**places).round()
        if np.allclose(scaled, whole, rtol=1e-14, atol=1e-9) and np.abs(whole).max() < 1e15:
            return 0.5 * max(np.gcd.reduce(whole.astype(np.int64)), 1) / 10**places
    return 1e-9 * np.abs(sample).max()


def _digits(size: Array, gap: Array, half: Array, count: Array | int) -> Array:
    """How many agree, where the gap is no more than rounding `count` cells could leave."""
    half = np.maximum(half, 1e-12 * np.abs(size))
    digits = np.log10(np.maximum(np.abs(size) / np.maximum(np.abs(gap), half), 1))
    return np.where(np.abs(gap) <= half * (1 + 1.75 * np.sqrt(count)), digits, 0)


def find_labels(table: CellTable) -> Labels:
    """In the first columns, or in any column of the last rows."""
    found: Labels = {}
    for index in reversed(range(len(table.names))):
        start = 0 if index < LABEL_COLUMNS else max(len(table) - LAST_ROWS, 0)
        cells = table.cells[index].take(table.places[start:]) if start else table.column(index)
        if len(rows := np.flatnonzero(worded(cells, LABEL))) <= min(len(table) / 2, MOST_LABELS):
            labels = map(str.strip, cells.take(rows).to_pylist())
            found |= dict(zip(table.numbers[start + rows].tolist(), labels, strict=True))
    return found


def _by_position(table: CellTable, labels: Labels) -> dict[int, str]:
    rows = np.flatnonzero(np.isin(table.numbers, list(labels))).tolist()
    return {row: labels[table.numbers[row]] for row in rows if len(table) >= 4}


def _amounts(table: CellTable) -> Array:
    """Rows × numeric columns."""
    read = (rough_numbers(table.column(index)) for index in range(len(table.names)))
    return np.column_stack([np.full(len(table), np.nan), *(x for x in read if x is not None)])


def without_labelled_totals(table: CellTable, labels: Labels) -> CellTable:
    labels = _by_position(table, labels)
    found = _adding_up(table, labels) if labels else np.zeros(0, int)
    table = replace(table, suspects=(*table.suspects, *_closing_block(table, found)))
    numbers = table.numbers[found].tolist()
    return table.without(found, TotalsSkipped(numbers=numbers)) if numbers else table


def _adding_up(table: CellTable, labels: dict[int, str]) -> Array:
    """A label names a total or an average in all of its rows, or in none."""
    amounts, rows = _amounts(table), np.array(list(labels))
    data = amounts.copy()
    data[rows] = np.nan
    halves, spreads = (np.array(list(map(f, data.T))) for f in (_half_step, _spread))
    # Sums and counts up to each labelled row. Any stretch between two of them may be summed up.
    bounds = np.r_[0, rows[rows > 0], len(table)]
    sums, counts = (
        np.vstack([0 * halves, np.add.reduceat(x, bounds[:-1]).cumsum(axis=0)])
        for x in (np.nan_to_num(data), np.isfinite(data).astype(float))
    )
    proofs = defaultdict(list)
    for row, label in labels.items():
        at, own = np.searchsorted(bounds, row), np.nan_to_num(amounts[row])
        ends = np.unique(np.r_[0, np.arange(at - 30, at + 31).clip(0, len(bounds) - 1), -1])
        total, count = (
            np.vstack([np.sign(bounds[ends] - row)[:, None] * (x[ends] - x[at]), x[-1]])
            for x in (sums, counts)
        )
        shown = 0.5 * 10.0 ** -np.array([len(f"{x:.10g}".partition(".")[2]) for x in own])
        as_sum = _digits(own, own - total, halves, count) * (count > 0)
        as_mean = _digits(spreads, own - ratio(total, count.clip(1)), shown, 0) * (count > 2)
        digits = np.maximum(as_sum, as_mean) * (own != 0)
        is_wide = 2 * np.count_nonzero(digits, axis=1) >= np.count_nonzero(own)
        enough = FOR_A_SUM_WORD if re.match(SUM, label) else FOR_ANOTHER_WORD
        proofs[label].append(any(digits.sum(axis=1) >= np.where(is_wide, enough, WITHOUT_LABEL)))
    return np.array([row for row, label in labels.items() if all(proofs[label])], int)


def _spread(values: Array) -> float:
    known = values[np.isfinite(values)]
    return float(known.std()) if len(known) else 0.0


def _closing_block(table: CellTable, totals: Array) -> Iterator[SuspectRows]:
    """Under the data may stand SD and Max, or Budget under the total, or data that came late."""
    first = max(len(table) - 500, 0)
    columns = (cells.take(table.places[first:]).fill_null("") for cells in table.cells)
    cells = dict(enumerate(zip(*(column.to_pylist() for column in columns), strict=True), first))
    words = {row: filterfalse(looks_numeric, cells[row][:LABEL_COLUMNS]) for row in cells}
    names = {row: next(filter(None, words[row]), cells[row][0]) for row in cells}
    tail = range(max(len(table) - LAST_ROWS, len(table) // 2), len(table))
    statistics = [row for row in tail if re.fullmatch(STATISTIC, names[row])]
    starts = statistics[:1] if len({names[row] for row in statistics}) > 1 else []
    # Where totals stand above their rows, data follow the last one.
    starts += totals[-1:].tolist() if len(totals) and totals[0] > 0 and totals[-1] in tail else []
    if not starts:
        return
    shapes = {row: re.sub(r"\d+", "0", name) for row, name in names.items()}
    usual = {shapes[row] for row in range(first, min(starts))}
    below = np.setdiff1d(range(min(starts), len(table)), totals).tolist()
    if rows := [r for r in below if shapes[r] not in usual and any(map(looks_numeric, cells[r]))]:
        yield SuspectRows(
            table.numbers[rows],
            f"Row {table.numbers[rows[0]]} ({quoted(names[rows[0]])}) stands among totals or "
            f"statistics at the end. Give {skip_option(table.numbers[rows])} if such rows are "
            "summaries. If they are data, move them up.",
            [skip_way(table.numbers[rows])],
        )


def stale_totals(table: CellTable, labels: Labels, of_any_size: bool = False) -> SuspectRows | None:
    """Rows called totals that do not add up, as after a filter, and that dwarf the others."""
    labels = {n: text for n, text in labels.items() if re.search(rf"{SUM}|\s(sub)?total$", text)}
    if not (labels := _by_position(table, labels)):
        return None
    sizes, rows = np.abs(np.nan_to_num(_amounts(table))), np.array(list(labels))
    others = np.delete(sizes, rows, axis=0)
    usual = others.max(axis=0) if len(rows) == 1 else others.mean(axis=0)
    if not (of_any_size or (sizes[rows].mean(axis=0) > 2 * usual).any()):
        return None
    return SuspectRows(
        table.numbers[rows],
        f"Row {table.numbers[rows[0]]} is labelled {quoted(labels[rows[0]])} but is not the sum of "
        f"the other rows. Give {skip_option(table.numbers[rows])} or --totals drop to leave out "
        f"such rows, {_KEEP}",
        _DROP_OR_KEEP,
    )


def find_sums(table: CellTable, columns: list[Array], used: int) -> SuspectRows | None:
    """Some rows that add up to all the rest. The first `used` columns are in the formula."""
    if len(table) < 6 or not used:
        return None
    amounts = np.array(columns)
    amounts[~np.isfinite(amounts)] = 0
    halves, whole = np.array(list(map(_half_step, amounts))), amounts.sum(axis=1)
    partial = None
    for chosen in _likely_sums(table, amounts, halves):
        part = amounts[:, chosen].sum(axis=1)
        others = (len(table) - len(chosen)) / max(len(chosen), 1)  # per chosen row
        # They may hold several levels of totals, and so may the rest. But any one of several
        # equal groups is a whole fraction of the rest too, so its rows must also be far larger.
        fractions = [1 / count for count in range(2, 12) if others >= 3 * count]
        for times in (1, 2, 3, *fractions) if others >= 1.2 else ():
            digits = _digits(part, part - times * (whole - part), halves, len(table))
            digits[np.isclose(part[:, None], [1, 100], rtol=0.005).any(axis=1)] = (
                0  # shares add up to 1
            )
            # A column that is a multiple of another agrees to the same digits, and counts once.
            if digits[:used].any() and sum({*digits.round(6)}) >= WITHOUT_LABEL + (times != 1):
                if times >= 1:
                    return _sums_found(table, chosen, is_all=True)
                partial = _sums_found(table, chosen, is_all=False)
    return partial


def _likely_sums(table: CellTable, amounts: Array, halves: Array) -> Iterator[Array]:
    """The rows that share a cell with the largest, the few largest, and those that close runs."""
    everyone, sizes = np.arange(len(table)), np.abs(amounts)
    for cells in map(table.column, range(min(len(table.names), 2 * LABEL_COLUMNS))):
        repeats = cells.null_count or len(cells[:5000].unique()) < min(len(cells), 4500)
        for largest in np.unique(sizes.argmax(axis=1)) if repeats else ():
            cell = cells[int(largest)]
            alike = pc.equal(cells, cell) if cell.is_valid else pc.is_null(cells)
            yield np.flatnonzero(alike.fill_null(pa.scalar(False)))
    yield from (np.sort(np.argpartition(sizes[0], -count)[-count:]) for count in (1, 2, 3))
    for order in (everyone, everyone[::-1], everyone[1:], everyone[-2::-1]):
        closing = order[_closing_rows(amounts[:, order[:20_000]], halves)]
        yield np.sort(closing)
        yield np.union1d(closing, np.setdiff1d([0, everyone[-1]], order[[0, -1]]))  # a grand total


def _closing_rows(amounts: Array, halves: Array) -> list[int]:
    found, start = [], 0
    while start < amounts.shape[1] - 1:
        run = amounts[:, start : start + 2000]
        gaps, counts = run[:, 1:] - run.cumsum(axis=1)[:, :-1], np.arange(1, run.shape[1])
        digits = _digits(run[:, 1:], gaps, halves[:, None], counts).sum(axis=0)
        if not (is_sum := digits * (1 + (counts > 1)) >= WITHOUT_LABEL).any():
            break
        found.append(start := start + int(is_sum.argmax()) + 1)
        start += 1
    return found


def _sums_found(table: CellTable, rows: Array, is_all: bool) -> SuspectRows:
    numbers, label = table.numbers[rows], table.cells[0][int(table.places[rows[0]])].as_py()
    first = f"Row {numbers[0]}" + f" ({quoted(label)})" * bool(
        re.search(r"[^\d\s.,-]", label or "")
    )
    which = f"{first} and {len(rows) - 1:,} more hold" if len(rows) > 1 else f"{first} holds"
    if is_all:
        advice = f"Give --totals drop or {skip_option(numbers)} to leave out such totals"
        return SuspectRows(
            numbers, f"{which} the sums of other rows. {advice}, {_KEEP}", _DROP_OR_KEEP
        )
    advice = "Give --where with a condition that keeps the rows of one level"
    return SuspectRows(
        rows[:0],
        f"{which} a total, and the others hold subtotals too. {advice}, {_KEEP}",
        [{"where": None}, {"totals": "keep"}],
    )
