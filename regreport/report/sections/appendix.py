"""The appendix of a fit report: every test, every interval, the methods and how to repeat them."""

from collections.abc import Iterator

import numpy as np

from ...core.threads import slices
from ...results.checks import Check, Checks
from ...results.quantity import Phrase, Quantity, phrase
from ..document import Block, Cell, Code, Heading, Paragraph, Row, Table, Text, plain
from ..export.repeat import repeat_blocks
from ..text import digits
from ..text.view import FitView
from .data import cut_short
from .intervals import main_methods, yardstick
from .results import is_listed, shows_terms

ACROSS = 5
LETTERS_ACROSS = 105
ALL_METHODS_UP_TO = 10  # coefficients
MOST_COEFFICIENTS = 60


def appendix_section(v: FitView) -> list[Block]:
    results, code = v.results, v.exhibits.r_code
    blocks: list[Block] = []
    if checks := results.checks:
        blocks += [_tests(v, checks)] if checks.tests else []
        blocks += [_influence(v, checks), *_inflation(v, checks), *_every_interval(v)]
    blocks += [Heading(v.words.label("heading.methods")), Paragraph(v.tell(_methods(v)))]
    blocks += repeat_blocks(
        v.words, "fit", results.formula.text, results.options, results.rows.source
    )
    if results.rows.source.kind == "frame":
        code = f"# {plain(v.say('r_frame'))}\n{code}"
    intro = v.say(
        "r_intro",
        untidy=v.exhibits.needs_tidying,
        robust=v.is_robust,
        imputed=bool(results.imputation),
    )
    return [*blocks, Paragraph(intro), Code(code)]


def _methods(v: FitView) -> Iterator[Phrase]:
    results = v.results
    is_weighted = bool(results.options.weights) and not results.rows.is_split
    factors = any(term.has_factor for term in results.terms)
    yield phrase("methods_paragraph", formula=v.formula, is_weighted=is_weighted, factors=factors)
    if results.imputation:
        yield phrase("imputation_method", count=results.imputation.count)
    if results.checks:
        yield phrase("interval_method", method=results.method)
    if shows_terms(v):
        yield phrase(
            "joint_method", permuted=any(np.isfinite(t.p_permutation) for t in results.tests)
        )
    if results.is_resampled:
        yield phrase("bootstrap_method", resamples=results.options.resamples, block=results.block)
    together = any(claim.widening > 1 for claim in results.claims)
    yield phrase("multiplicity", picked=results.is_picked, together=together)


def _tests(v: FitView, found: Checks) -> Table:
    # The labels are in the order in which the tests are listed.
    order = (key.removeprefix("check.") for key in v.words.labels if key.startswith("check."))
    checks = {name: found.tests[name] for name in order if name in found.tests}
    if np.isfinite(p_value := found.influence.outlier_p_value):
        checks["outlier"] = Check(found.influence.max_studentized_residual, p_value)
    if found.missing_term_p is not None:
        checks["missing_term"] = Check(np.nan, found.missing_term_p)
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
    note = v.say("tests_note", large=found.skips_shapiro, dependent=v.structure != "rows")
    return Table(
        v.say("tests_caption"),
        v.labels("test", "asks", "statistic", "df", "p"),
        rows,
        "llrrr",
        note,
    )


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


def _interval_cell(v: FitView, quantity: Quantity, method: str) -> Cell:
    share = quantity.by(method).coverage
    detail = v.say("covers", share=share) if np.isfinite(share) else ""
    return Cell(v.plain_span(quantity.worded(method), yardstick(quantity)), detail)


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
        [_interval_cell(v, e.quantity, method) for e in listed if e.quantity] for method in methods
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
