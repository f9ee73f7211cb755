"""The section of results: coefficients, tests of terms and group means."""

from collections.abc import Iterator

import numpy as np

from ...effects.marginal import MOST_LEVELS
from ...inference.estimates import Interval, Target
from .. import digits
from ..document import Block, Paragraph, Row, Table, Text
from ..level_order import by_number
from ..view import FitView
from .data import cut_short
from .models import models_blocks
from .questions import means_table

MOST_IN_A_TERM = 20
MOST_COEFFICIENTS = 150


def results_section(v: FitView, notes: list[Block]) -> list[Block]:
    analysis = v.analysis
    classification = analysis.evidence and analysis.evidence.classification
    facts = {"summary": analysis.summary, "fit": analysis.fit, "classification": classification}
    blocks = [Paragraph(v.say("model_summary", formula=v.formula, **facts)), *notes]
    blocks.append(coefficients_table(v))
    blocks += [_terms_table(v)] if shows_terms(v) else []
    if v.compares_groups:
        small = [d for d in analysis.covariates[:3] if len(d.column.levels) <= MOST_LEVELS]
        blocks += [means_table(v, covariate) for covariate in small]
    return blocks + models_blocks(v)


def shows_terms(v: FitView) -> bool:
    """For single slopes the tests would only repeat the coefficients' own."""
    terms = v.design.encoder.terms
    is_joint = any(len(parts) > 1 or parts[0].categorical or parts[0].levels for parts in terms)
    return is_joint and bool(v.analysis.terms)


def listed_coefficients(v: FitView) -> list[int]:
    """Positions of those that are printed. A term with many is summarised, unless asked about."""
    term_of = v.analysis.fit.term_of
    asked = [term for covariate in v.analysis.questions.focus for term in covariate.terms]
    is_long = np.bincount(term_of + 1)[term_of + 1] > MOST_IN_A_TERM
    return list(np.flatnonzero(~is_long | np.isin(term_of, asked)))


def coefficient_target(v: FitView, index: int) -> Target:
    return Target(float(v.analysis.fit.estimates[index]), index)


def coefficients_table(v: FitView, most: int = MOST_COEFFICIENTS) -> Table:
    keys = filter(None, (v.family.estimate, "std_error", v.family.ratio))
    header: list[Text] = [*v.labels("coefficient", *keys), v.say("interval_head"), *v.labels("p")]
    terms = v.design.formula.terms
    is_indirect = any(
        len(t) > 1 or (t[0].kind == "call" and not p[0].categorical)
        for t, p in zip(terms, v.design.encoder.terms, strict=True)
    )
    method = v.analysis.estimates.recommended
    note = (
        v.say("coefficients_note", method=method, indirect=is_indirect)
        if v.analysis.verdict
        else ""
    )
    rows = cut_short(v.words, list(_coefficient_rows(v, len(header))), most)
    return Table(v.say("coefficients_caption"), header, rows, "l" + "r" * (len(header) - 1), note)


def _coefficient_rows(v: FitView, width: int) -> Iterator[Row]:
    fit, listed = v.analysis.fit, set(listed_coefficients(v))
    position = {int(column): index for index, column in enumerate(fit.basis.kept)}
    term_of = np.array([coefficient.term for coefficient in v.design.coefficients])

    dates = {
        covariate.node for covariate in v.analysis.covariates if covariate.column.kind == "date"
    }

    def remark(label: str, key: str) -> Row:
        return Row([label, v.words.label(key), *[""] * (width - 2)], "muted")

    for term in np.unique(term_of):
        parts = v.design.encoder.terms[term] if term >= 0 else ()
        own = np.flatnonzero(fit.term_of == term)
        if len(own) and own[0] not in listed:
            name, values = v.naming.term(v.design.formula.terms[term]), fit.estimates[own]
            facts = {"name": name, "count": len(own), "low": values.min(), "high": values.max()}
            yield Row([v.say("many_levels", **facts)], "muted")
            continue
        rows = []
        if len(parts) == 1 and parts[0].skipped and parts[0].suffixes != ("TRUE",):
            level = v.naming.level(parts[0].variable, parts[0].levels[0])
            rows.append(remark(f"{v.name_of(parts[0].variable)}: {level}", "reference"))
        columns = np.flatnonzero(term_of == term).tolist()
        hidden = 0
        for column in columns:
            label = v.design.coefficients[column].label if term >= 0 else v.words.label("intercept")
            if len(parts) == 1 and parts[0].variable in dates:
                label = v.say("per_day", name=label)
            if position.get(column) in listed:
                rows.append(Row([label, *_numbers(v, coefficient_target(v, position[column]))]))
            elif column not in position and len(columns) <= MOST_IN_A_TERM:
                is_reference = column in v.design.reference_columns
                rows.append(remark(label, "reference" if is_reference else "not_estimable"))
            else:
                hidden += 1
        is_factor = len(parts) == 1 and parts[0].categorical and len(parts[0].levels) == len(rows)
        yield from map(rows.__getitem__, by_number(parts[0].levels)) if is_factor else rows
        if hidden:
            yield Row([v.say("more_in_json", count=hidden)], "muted")


def _numbers(v: FitView, target: Target) -> list[Text]:
    estimates = v.analysis.estimates
    error = (interval := estimates.of(target)).std_error
    scale = error if np.isfinite(error) else estimates.of(target, "classical").std_error
    is_noise = v.analysis.fit.is_perfect and _is_rounding(v, target)
    cells: list[Text] = [
        digits.beside(0 if is_noise else target.estimate, scale),
        digits.beside(error, error),
    ]
    if v.family.ratio:
        odds = np.exp(np.clip([interval.estimate, interval.lower, interval.upper], -700, 700))
        # Odds near 1 share their decimals; others are lopsided, and keep three figures each.
        ratio, lower, upper = (
            digits.beside(value, odds[0] * error) if error < 0.3 else digits.significant(value)
            for value in odds
        )
        cells += [
            ratio,
            v.words.span(lower, upper) if interval.exists else v.plain_span(interval),
        ]
    else:
        cells.append(v.plain_span(interval, Interval(0, 0, 2 * error)))
    return [*cells, digits.p_value(interval.p_value)]


def _is_rounding(v: FitView, target: Target) -> bool:
    fit = v.analysis.fit
    contribution = abs(target.estimate) * np.linalg.norm(fit.basis.r[:, target.index])
    return bool(contribution < 1e-12 * np.linalg.norm(fit.coordinates))


def _terms_table(v: FitView) -> Table:
    tests, is_f = v.analysis.terms, v.family.has_dispersion
    kinds = ["p_value", "p_robust"] + ["p_permutation"] * any(
        np.isfinite(t.p_permutation) for t in tests
    )
    rows = [
        Row(
            [
                v.naming.term(v.design.formula.terms[test.index]),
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
