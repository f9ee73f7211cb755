"""The section on the data: which rows, how they were read, and the variables."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...core.column import Column, looks_like_year
from ...core.findings import Finding, Place
from ...formula.nodes import Node
from ...model.naming import Naming
from ...model.sample import Sample
from .. import digits
from ..document import Block, Paragraph, Row, Table
from ..house_style import findings_list
from ..wording import Words, series

MOST_LEVELS = 12
MOST_VARIABLES = 80


def data_section(
    words: Words,
    rows: Sample,
    columns: Mapping[str, Column],
    naming: Naming,
    findings: Sequence[Finding],
    group: str = "",
    places: Sequence[Place] = ("data",),
    absorbed: Collection[str] = (),
) -> list[Block]:
    opening = [words.say("rows_accounted", source=rows.source, rows=rows, group=group)]
    opening += [words.finding(f) for f in findings if f.place == "source"]
    blocks: list[Block] = [Paragraph(words.say("joined", sentences=opening))]
    blocks += findings_list(words, findings, *places)
    nodes = {Node("name", name): column for name, column in columns.items() if name not in absorbed}
    named = [(naming.axis(node), naming.with_labels(node, c)) for node, c in nodes.items()]
    weights, kind = rows.stands_for * np.ones(len(rows)), rows.weight_kind
    if rows.outcomes is not None:  # the columns describe rows of the file, not their cases
        once = np.unique(rows.kept, return_index=True)[1]
        named, weights, kind = [(n, c.take(once)) for n, c in named], np.ones(len(once)), "trials"
    numbers = [Row([n, *_summary(words, c, weights)]) for n, c in named if not c.is_categorical]
    factors = [Row([n, _levels(c, weights, kind)]) for n, c in named if c.is_categorical]
    factors += [
        Row(
            [
                naming.column(name),
                words.say("absorbed_levels", count=len(columns[name].present_levels())),
            ]
        )
        for name in absorbed
    ]
    for caption, keys, align, table in (
        ("numbers_caption", ("mean", "sd", "minimum", "median", "maximum"), "lrrrrr", numbers),
        ("levels_caption", ("levels",), "ll", factors),
    ):
        if table:
            header = list(map(words.label, ("variable", *keys)))
            if table is factors and kind in ("sampling", "frequency"):
                header[1] = words.label(f"levels.{kind}")
            blocks.append(
                Table(
                    words.say(caption, kind=kind),
                    header,
                    cut_short(words, table, MOST_VARIABLES),
                    align,
                )
            )
    return blocks


def cut_short(words: Words, rows: list[Row], most: int) -> list[Row]:
    if len(rows) <= most:
        return rows
    return [*rows[: most - 1], Row([words.say("more_rows", count=len(rows) - most + 1)], "muted")]


def _summary(words: Words, column: Column, weights: Array) -> list[str]:
    values, weights = (x[np.isfinite(column.values)] for x in (column.values, weights))
    if len(values) < 2:
        return [digits.NOTHING] * 5
    mean = np.average(values, weights=weights)
    spread = np.sqrt(weights @ (values - mean) ** 2 / max(weights.sum() - 1, 1e-9))
    how: Any = {"weights": weights, "method": "inverted_cdf"} if np.ptp(weights) else {}
    order = np.quantile(values, [0, 0.5, 1], **how)
    if column.kind == "date":
        middle, *rest = (column.show(value)[:10] for value in (mean, *order))
        return [middle, digits.count(round(spread), words.label("period.day")), *rest]
    is_whole = (values % 1 == 0).all()
    places = [digits.beside(value, min(spread / 10, 99)) for value in (mean, spread, *order)]
    if is_whole:
        is_year = looks_like_year(order[0]) and looks_like_year(order[2])
        places[2:] = [digits.to_place(value, int(value % 1 > 0)) for value in order]
        return [digits.without_commas(text) for text in places] if is_year else places
    return places


def _levels(column: Column, weights: Array, kind: str) -> str:
    known = ~column.missing
    counts = np.bincount(column.values[known].astype(int), weights[known], len(column.levels))
    sizes = [
        digits.percent(count / counts.sum()) if kind == "sampling" else digits.count(round(count))
        for count in counts
    ]
    present = (f"{column.levels[code]} ({sizes[code]})" for code in np.flatnonzero(counts))
    return series(present, MOST_LEVELS)
