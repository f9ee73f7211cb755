"""The technical section: each variable's fit, what would overturn the answer, and every test."""

from collections.abc import Iterator

import numpy as np

from ...core.threads import slices
from ...results.checks import Checks
from ..document import Block, Code, Heading, Paragraph, Row, Table, Text, plain
from ..text import digits
from ..text.view import FitView
from .data import cut_short
from .diagnostics import tests_table
from .fragility import fragility_blocks
from .headline_chart import curves_figure
from .intervals import further_comparisons, interval_cell, main_methods
from .questions import comparison_blocks
from .results import is_listed, shows_terms, terms_table

ACROSS = 5
LETTERS_ACROSS = 105
ALL_METHODS_UP_TO = 10  # coefficients
MOST_COEFFICIENTS = 60


def technical_section(v: FitView, notes: list[Block]) -> list[Block]:
    results, blocks = v.results, comparison_blocks(v, asked=False)
    if v.exhibits.curves:
        blocks.append(curves_figure(v, v.exhibits.curves, 2.0, v.exhibits.undrawn))
    if checks := results.checks:
        blocks += fragility_blocks(v)
        blocks.append(Heading(v.words.label("heading.tests")))
        blocks += [terms_table(v)] if shows_terms(v) else []
        blocks += [tests_table(v, checks)] if checks.tests else []
        blocks += [_influence(v, checks), *_inflation(v, checks)]
        blocks += [Heading(v.words.label("heading.intervals")), *notes]
        blocks += [*further_comparisons(v), *_every_interval(v)]
    return [*blocks, Heading(v.words.label("heading.r")), *_r_code(v)]


def _r_code(v: FitView) -> list[Block]:
    code = v.exhibits.r_code
    if v.results.rows.source.kind == "frame":
        code = f"# {plain(v.say('r_frame'))}\n{code}"
    facts = {"robust": v.is_robust, "imputed": bool(v.results.imputation)}
    return [Paragraph(v.say("r_intro", untidy=v.exhibits.needs_tidying, **facts)), Code(code)]


def _influence(v: FitView, checks: Checks) -> Table:
    rows = []
    for row in checks.influential_rows:
        values = (row.leverage, row.studentized, row.cooks_distance, row.dfbetas)
        numbers = [digits.significant(min(value, 9999), 2) for value in values]
        rows.append(Row([row.name, *numbers, row.coefficient]))
    header = v.labels("row", "leverage", "studentized", "cooks", "dfbetas", "coefficient")
    return Table(v.say("influence_caption"), header, rows, "lrrrrl")


def _inflation(v: FitView, checks: Checks) -> list[Block]:
    notable = sorted((i for i in checks.inflation if i.widening**2 > 2), key=lambda i: -i.widening)
    rows = [
        Row(
            [
                v.columns(i.columns),
                str(i.df),
                digits.significant(i.gvif),
                digits.framed("× {}", digits.significant(i.widening, 2)),
            ]
        )
        for i in notable
    ]
    header = v.labels("variable", "df", "gvif", "widening")
    table = Table(
        v.say("inflation_caption"),
        header,
        cut_short(v.words, rows, 8),
        "lrrr",
        v.say("inflation_note"),
    )
    return [table] if rows else []


def _every_interval(v: FitView) -> Iterator[Table]:
    """Few coefficients go across the page, with all methods; many go down, with the main ones."""
    results = v.results
    terms = filter(is_listed, results.terms)
    listed = [entry for term in terms for entry in term.entries if entry.quantity][
        :MOST_COEFFICIENTS
    ]
    is_complete = len(results.coefficients) <= ALL_METHODS_UP_TO
    methods = main_methods(results)
    if is_complete:
        methods = list(dict.fromkeys([*methods, *results.coefficients[0].by_method]))
    method_names = v.labels(*(f"method.{name}" for name in methods))
    names: list[Text] = [entry.label for entry in listed]
    grid = [
        [interval_cell(v, e.quantity, method) for e in listed if e.quantity] for method in methods
    ]
    corner, down, across = "method", method_names, names
    if not is_complete:
        corner, down, across = "coefficient", names, method_names
        grid = [list(cells) for cells in zip(*grid, strict=True)]
    longest = max(len(cell.text) for cells in grid for cell in cells)
    room = int(np.clip(LETTERS_ACROSS // (longest + 2), 1, ACROSS))
    parts = slices(len(across), -(-len(across) // -(-len(across) // room)))
    is_audited = results.is_audited
    for number, part in enumerate(parts):
        rows = [
            Row([name, *cells[part]], "marked" if is_complete and cells is grid[0] else "")
            for name, cells in zip(down, grid, strict=True)
        ]
        style = "roomy" if len(across[part]) * (longest + 16) <= LETTERS_ACROSS else "wide"
        header = [v.words.label(corner), *across[part]]
        note = v.say("every_interval_note", audited=is_audited, shortened=not is_complete)
        caption, align = v.say("every_interval_caption", part=number), "l" + "r" * len(across[part])
        yield Table(caption, header, rows, align, note if part is parts[-1] else "", style)
