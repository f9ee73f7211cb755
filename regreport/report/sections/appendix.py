"""The appendix of a fit report: every test, every interval, the methods and how to repeat them."""

from collections.abc import Iterator

import numpy as np

from ...core.threads import slices
from ...diagnostics.checks.tests import CHECKS, SHAPIRO_ROWS, Check
from ...diagnostics.verdict.claims import Claim
from ...diagnostics.verdict.evidence import Evidence
from .. import digits
from ..document import Block, Cell, Heading, Paragraph, Row, Table, Text
from ..r_code import r_blocks
from ..repeat import repeat_blocks
from ..view import FitView
from .data import cut_short
from .intervals import main_methods
from .results import coefficient_target, listed_coefficients, shows_terms

ACROSS = 5
LETTERS_ACROSS = 105
ALL_METHODS_UP_TO = 10  # coefficients
MOST_COEFFICIENTS = 60


def appendix_section(v: FitView, group: str) -> list[Block]:
    analysis, design = v.analysis, v.design
    blocks: list[Block] = []
    if evidence := analysis.evidence:
        blocks += [_tests(v, evidence)] if evidence.checks else []
        blocks += [_influence(v, evidence), *_inflation(v, evidence), *_every_interval(v)]
    methods = v.say(
        "methods_paragraph",
        formula=v.formula,
        options=analysis.options,
        method=analysis.estimates.recommended if evidence else "",
        resampled="pairs" in analysis.task.shared,
        permuted=any(np.isfinite(test.p_permutation) for test in analysis.terms),
        joint=shows_terms(v),
        factors=any(part.categorical for parts in design.encoder.terms for part in parts),
        block=getattr(analysis.task.geometry.dependence, "block", 0),
    )
    blocks += [Heading(v.words.label("heading.methods")), Paragraph(methods)]
    blocks += repeat_blocks(
        v.words, "fit", design.formula.text, analysis.options, design.rows.source
    )
    return blocks + r_blocks(analysis.fit, analysis.options, v.words, group)


def _tests(v: FitView, evidence: Evidence) -> Table:
    order = list(CHECKS)
    order.insert(order.index("gvlma_skewness"), "gvlma_global")
    checks = {name: evidence.checks[name] for name in order if name in evidence.checks}
    if np.isfinite(p_value := evidence.influence.outlier_p):
        checks["outlier"] = Check(np.abs(evidence.influence.studentized).max(), p_value)
    if sign := evidence.form.evidence:
        checks["missing_term"] = Check(np.nan, sign.p_value)
    rows = [
        Row(
            [
                *v.labels(f"check.{name}", f"asks.{name}"),
                digits.significant(check.statistic),
                ", ".join(map(digits.count, check.df)),
                digits.exact_p_value(check.p_value),
            ]
        )
        for name, check in checks.items()
    ]
    is_large = v.rows > SHAPIRO_ROWS and "shapiro_wilk" in v.family.checks
    note = v.say(
        "tests_note", large=is_large, dependent=not v.design.rows.dependence.is_independent
    )
    return Table(
        v.say("tests_caption"),
        v.labels("test", "asks", "statistic", "df", "p"),
        rows,
        "llrrr",
        note,
    )


def _influence(v: FitView, evidence: Evidence) -> Table:
    fit, influence = evidence.fit, evidence.influence
    rows = []
    for row, dfbetas in zip(influence.top_rows[:3], influence.top_dfbetas, strict=False):
        most = int(np.abs(dfbetas).argmax())
        values = (
            fit.leverage[row],
            influence.studentized[row],
            influence.cooks_distance[row],
            dfbetas[most],
        )
        numbers = [digits.significant(min(value, 9999), 2) for value in values]
        rows.append(Row([v.design.rows.name(row), *numbers, fit.coefficients[most].label]))
    header = v.labels("row", "leverage", "studentized", "cooks", "dfbetas", "coefficient")
    return Table(v.say("influence_caption"), header, rows, "lrrrrl")


def _inflation(v: FitView, evidence: Evidence) -> list[Block]:
    notable = sorted(
        (i for i in evidence.inflation if i.widening**2 > 2), key=lambda i: -i.widening
    )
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


def _interval_cell(v: FitView, index: int, method: str) -> Cell:
    claim = Claim(coefficient_target(v, index))
    like = v.interval(claim) if v.interval(claim).exists else v.interval(claim, "classical")
    share = v.analysis.estimates.of(claim.target, method).coverage
    detail = v.say("covers", share=share) if np.isfinite(share) else ""
    return Cell(v.plain_span(v.interval(claim, method), like), detail)


def _every_interval(v: FitView) -> Iterator[Table]:
    """Few coefficients go across the page, with all methods; many go down, with the main ones."""
    analysis = v.analysis
    listed = listed_coefficients(v)[:MOST_COEFFICIENTS]
    is_complete = v.coefficients <= ALL_METHODS_UP_TO
    methods = main_methods(v)
    methods += [
        name for name in analysis.estimates.by_method if name not in methods and is_complete
    ]
    method_names: list[Text] = [*v.labels(*(f"method.{name}" for name in methods))]
    names: list[Text] = [analysis.fit.coefficients[index].label for index in listed]
    grid = [[_interval_cell(v, index, method) for index in listed] for method in methods]
    corner, down, across = "method", method_names, names
    if not is_complete:
        corner, down, across = "coefficient", names, method_names
        grid = [list(cells) for cells in zip(*grid, strict=True)]
    longest = max(len(cell.text) for cells in grid for cell in cells)
    room = int(np.clip(LETTERS_ACROSS // (longest + 2), 1, ACROSS))
    parts = slices(len(across), -(-len(across) // -(-len(across) // room)))
    is_audited = bool(analysis.evidence and analysis.evidence.audit)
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
