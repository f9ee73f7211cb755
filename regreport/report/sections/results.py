"""The section of results: coefficients and group means, and the table of tests of terms."""

from collections.abc import Iterator

import numpy as np

from ...core.level_order import by_number
from ...core.options import WeightKind
from ...results.intervals import Interval
from ...results.model import TermEntries
from ...results.quantity import Phrase, Quantity, phrase
from ..document import Block, Paragraph, Row, Table, Text
from ..text import digits
from ..text.view import FitView
from .data import cut_short
from .models import models_blocks
from .questions import means_table

MOST_IN_A_TERM = 20
MOST_COEFFICIENTS = 150


def results_section(v: FitView, notes: list[Block]) -> list[Block]:
    blocks = [Paragraph(v.tell(_summary(v))), *notes, coefficients_table(v)]
    blocks += [means_table(v, variable.node) for variable in v.results.tabled_groups]
    return blocks + models_blocks(v)


def _summary(v: FitView) -> Iterator[Phrase]:
    results, checks = v.results, v.results.checks
    auc = checks.discrimination.auc if checks and checks.discrimination else np.nan
    yield phrase("model_summary", formula=v.formula, auc=auc)
    if not v.family.has_dispersion:
        yield phrase("deviance_summary", summary=results.summary, df=results.df)
    elif results.set_aside:
        yield phrase("robust_summary", summary=results.summary, set_aside=results.set_aside)
    elif checks:
        is_weighted = results.rows.weight_kind is WeightKind.PRECISION
        yield phrase(
            "linear_summary", summary=results.summary, df=results.df, is_weighted=is_weighted
        )


def shows_terms(v: FitView) -> bool:
    """Whether the tests of terms say more than the coefficients' own."""
    return bool(v.results.tests) and any(one.term[1:] or one.levels for one in v.results.terms)


def is_listed(term: TermEntries) -> bool:
    """Whether its coefficients are printed. Many are summarised, unless they were asked about."""
    return term.is_asked or len(term.quantities) <= MOST_IN_A_TERM


def coefficients_table(v: FitView, most: int = MOST_COEFFICIENTS) -> Table:
    results = v.results
    keys = filter(None, (v.family.estimate, "std_error", v.family.ratio))
    header = [*v.labels("coefficient", *keys), v.say("interval_head"), *v.labels("p")]
    is_indirect = any(
        one.term[1:] or (one.term[0].kind == "call" and not one.has_factor)
        for one in results.terms
        if one.term
    )
    note = v.say("coefficients_note", method=results.method, indirect=is_indirect)
    rows = [row for term in results.terms for row in _term_rows(v, term, len(header))]
    rows, align = cut_short(v.words, rows, most), "l" + "r" * (len(header) - 1)
    return Table(
        v.say("coefficients_caption"), header, rows, align, note if results.verdict else ""
    )


def _term_rows(v: FitView, term: TermEntries, width: int) -> list[Row]:
    def remark(label: Text, key: str) -> Row:
        return Row([label, v.words.label(key), *[""] * (width - 2)], "muted")

    if not is_listed(term):
        values = [quantity.estimate for quantity in term.quantities]
        facts = {"count": len(values), "low": min(values), "high": max(values)}
        return [Row([v.say("many_levels", name=v.naming.term(term.term), **facts)], "muted")]
    rows, hidden = [], 0
    if term.reference:
        level = v.naming.level(term.term[0], term.reference)
        rows.append(remark(f"{v.name_of(term.term[0])}: {level}", "reference"))
    for entry in term.entries:
        label: Text = entry.label if term.term else v.words.label("intercept")
        label = v.say("per_day", name=label) if term.is_date else label
        if entry.quantity:
            rows.append(Row([label, *_numbers(v, entry.quantity, entry.is_rounding)]))
        elif len(term.entries) <= MOST_IN_A_TERM:
            rows.append(remark(label, "reference" if entry.is_reference else "not_estimable"))
        else:
            hidden += 1
    if term.has_factor and len(term.levels) == len(rows):
        rows = [rows[at] for at in by_number(term.levels)]
    return [*rows, Row([v.say("more_in_json", count=hidden)], "muted")] if hidden else rows


def _numbers(v: FitView, quantity: Quantity, is_rounding: bool) -> list[Text]:
    error = (interval := quantity.recommended).std_error
    scale = error if np.isfinite(error) else quantity.by("classical").std_error
    cells: list[Text] = [
        digits.beside(0 if is_rounding else quantity.estimate, scale),
        digits.beside(error, error),
    ]
    if v.family.ratio:
        odds = np.exp(np.clip([interval.estimate, interval.lower, interval.upper], -700, 700))
        # Odds near 1 share their decimals; others are lopsided, and keep three figures each.
        ratio, lower, upper = (
            digits.beside(value, odds[0] * error) if error < 0.3 else digits.significant(value)
            for value in odds
        )
        cells += [ratio, v.words.span(lower, upper) if interval.exists else v.plain_span(interval)]
    else:
        cells.append(v.plain_span(interval, Interval(0, 0, 2 * error)))
    return [*cells, digits.p_value(interval.p_value)]


def terms_table(v: FitView) -> Table:
    tests, is_f = v.results.tests, v.family.has_dispersion
    kinds = ["p_value", "p_robust"]
    if any(np.isfinite(test.p_permutation) for test in tests):
        kinds.append("p_permutation")
    rows = [
        Row(
            [
                v.naming.term(v.results.formula.terms[test.index]),
                digits.count(test.df),
                digits.significant(test.f_statistic * (1 if is_f else test.df)),
                *(digits.p_value(getattr(test, kind)) for kind in kinds),
            ]
        )
        for test in tests
    ]
    header = v.labels("term", "df", "f" if is_f else "chi_square", "p_classical", *kinds[1:])
    note = v.say("terms_note", gaps=any(np.isnan(test.p_robust) for test in tests))
    rows = cut_short(v.words, rows, MOST_COEFFICIENTS)
    return Table(v.say("terms_caption"), header, rows, "l" + "r" * (len(header) - 1), note)
