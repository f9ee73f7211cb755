"""The section on the data: which rows, how they were read, and the variables."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from ...core.column import date_text, looks_like_year
from ...core.findings import Place
from ...core.options import WeightKind
from ...formula.naming import Naming
from ...formula.nodes import Node
from ...results.commands import Bootstrap, Selection
from ...results.fit import Results
from ...results.rows import Description, NumberSummary, Rows
from ..document import Block, Paragraph, Row, Table
from ..house_style import findings_list
from ..text import digits
from ..text.wording import Words, series

MOST_LEVELS = 12
MOST_VARIABLES = 80


def data_section(
    words: Words,
    results: Results | Selection | Bootstrap,
    description: Description,
    group: str = "",
    places: Sequence[Place] = ("data",),
) -> list[Block]:
    naming, kind = results.naming, description.weight_kind
    opening = _account(words, results.rows, group)
    opening += [words.finding(f) for f in results.findings if f.place == "source"]
    blocks: list[Block] = [Paragraph(words.say("joined", sentences=opening))]
    blocks += findings_list(words, results.findings, *places)
    numbers = [
        Row([naming.axis(Node("name", name)), *_summary(words, summary)])
        for name, summary in description.numbers.items()
    ]
    factors = [
        Row([naming.axis(Node("name", name)), _levels(name, sizes, naming, kind)])
        for name, sizes in description.factors.items()
    ]
    factors += [
        Row([naming.column(name), words.say("absorbed_levels", count=count)])
        for name, count in description.absorbed.items()
    ]
    for caption, keys, align, table in (
        ("numbers_caption", ("mean", "sd", "minimum", "median", "maximum"), "lrrrrr", numbers),
        ("levels_caption", ("levels",), "ll", factors),
    ):
        if table:
            header = list(map(words.label, ("variable", *keys)))
            if table is factors and kind:
                header[1] = words.label(f"levels.{kind}")
            blocks.append(
                Table(
                    words.say(caption, is_weighted=bool(kind)),
                    header,
                    cut_short(words, table, MOST_VARIABLES),
                    align,
                )
            )
    return blocks


def _account(words: Words, rows: Rows, group: str) -> list[Markup]:
    name = rows.source.name if rows.source.name != "-" else ""
    said = [words.say("rows_accounted", name=name, read=rows.read, used=rows.used, group=group)]
    if rows.structure != "rows":
        said.append(words.say(f"rows_in_{rows.structure}", rows=rows))
    if rows.weight_kind:
        said.append(words.say(f"rows_with_{rows.weight_kind}", rows=rows))
    return said


def cut_short(words: Words, rows: list[Row], most: int) -> list[Row]:
    if len(rows) <= most:
        return rows
    return [*rows[: most - 1], Row([words.say("more_rows", count=len(rows) - most + 1)], "muted")]


def _summary(words: Words, summary: NumberSummary | None) -> list[str]:
    if not summary:
        return [digits.NOTHING] * 5
    mean, spread, order = summary.mean, summary.spread, summary.order
    if summary.is_date:
        middle, *rest = (date_text(value)[:10] for value in (mean, *order))
        return [middle, digits.count(round(spread), words.label("period.day")), *rest]
    places = [digits.beside(value, min(spread / 10, 99)) for value in (mean, spread, *order)]
    if summary.is_whole:
        places[2:] = [digits.to_place(value, int(value % 1 > 0)) for value in order]
        if looks_like_year(order[0]) and looks_like_year(order[2]):
            return list(map(digits.without_commas, places))
    return places


def _levels(name: str, sizes: Mapping[str, float], naming: Naming, kind: WeightKind | None) -> str:
    total, listed = sum(sizes.values()), []
    for level, size in sizes.items():
        shown = (
            digits.percent(size / total)
            if kind is WeightKind.SAMPLING
            else digits.count(round(size))
        )
        listed.append(f"{naming.level(Node('name', name), level)} ({shown})")
    return series(listed, MOST_LEVELS)
