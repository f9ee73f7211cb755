"""Turns an analysis into results, which hold no fit."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np

from ...answers.choice import Answer
from ...answers.contrast import sides_of, slopes_of
from ...answers.estimation import Estimation
from ...answers.forecast import forecast_statements
from ...answers.importance import ImportanceStatement
from ...answers.models import Beside, EffectAcrossModels
from ...answers.page import in_order, scope_of
from ...answers.prediction import prediction_statements
from ...design.description import account_of
from ...diagnostics.left_out import compare_left_out
from ...diagnostics.summary import checks_of
from ...effects.claims import Claim
from ...effects.comparisons import Comparison
from ...effects.fragility import robustness_value
from ...effects.questions import Contrast
from ...imputation.chains import Completion
from ...imputation.summary import imputed_columns
from ...inference.estimates import Target
from ...results.estimands import Estimand
from ...results.fit import Results
from ...results.imputation import Imputation
from ...results.model import Entry, FamilyFacts, TermEntries
from ...results.quantity import Phrase, Quantity, phrase
from ...results.questions import Compared, Contrasted, MarginalEffect
from .analysis import Analysis


def results_of(analysis: Analysis) -> Results:
    estimation, fit = analysis.estimation, analysis.fit
    design, estimates, questions = fit.design, estimation.estimates, estimation.questions
    family, answer = fit.family, _with_remarks(analysis)
    leads = prediction_statements(analysis.predictions, fit) if analysis.predictions else []
    if analysis.importance:
        leads.append(ImportanceStatement(analysis.importance))
    models = {
        name: Beside(one.estimation.model, one.grade) for name, one in analysis.beside.items()
    }
    statements = list(in_order(estimation, answer, leads, models))
    scope = scope_of(estimation, answer)
    if ahead := analysis.forecast:
        asked = [one for one in answer.statements if one.is_asked]
        statements = [*forecast_statements(ahead), *asked]
        scope = [phrase("scope_forecast", given=ahead.given)]
    stated = {claim.estimand for claim in answer.claims}
    aside = fit.set_aside
    return Results(
        options=estimation.options,
        formula=design.formula,
        naming=design.naming,
        family=FamilyFacts(**{one.name: getattr(family, one.name) for one in fields(FamilyFacts)}),
        scale=estimation.model.scale,
        event=design.event,
        rows=account_of(design.rows),
        summary=estimation.summary,
        parameters=fit.parameters,
        df=fit.df,
        method=estimates.recommended,
        block=getattr(fit.geometry.dependence, "block", 0),
        is_resampled="pairs" in estimation.task.shared,
        set_aside=None if aside is None else design.rows.named_rows(np.sort(aside)),
        set_aside_numbers=[] if aside is None else np.sort(design.rows.numbers[aside]).tolist(),
        variables=[covariate.variable for covariate in estimation.model.covariates],
        focus=[covariate.variable for covariate in questions.focus],
        terms=_terms(estimation),
        effects=[
            MarginalEffect(Quantity(e.estimand, estimates.of(e.stated)), estimates.of(e.per_unit))
            for e in estimation.effects
        ],
        findings=estimation.findings,
        statements=[statement.said(estimation) for statement in statements],
        scope=scope,
        remarks=list(_method_remarks(analysis)),
        is_picked=bool(answer.unstated),
        comparisons=[_compared(one, estimation) for one in questions.comparisons],
        contrasts=[_contrasted(one, estimation, stated) for one in questions.contrasts],
        predictions=analysis.predictions,
        predictors=[claim.quantity(estimates) for claim in estimation.scenarios],
        importance=analysis.importance,
        beside={name: results_of(other) for name, other in analysis.beside.items()},
        across_models=next(
            (s.found for s in statements if isinstance(s, EffectAcrossModels)), None
        ),
        least_squares=results_of(analysis.least_squares) if analysis.least_squares else None,
        imputation=_imputation(analysis, analysis.completion) if analysis.completion else None,
        event_study=estimation.policy.study if estimation.policy else None,
        forecast=ahead,
        tests=estimation.terms,
        fragility=analysis.fragility,
        checks=checks_of(analysis.evidence) if analysis.evidence else None,
        verdict=analysis.verdict,
    )


def _imputation(analysis: Analysis, completion: Completion) -> Imputation:
    evidence = analysis.evidence
    other, figures = (evidence.other, evidence.figures) if evidence else (None, [])
    left_out = compare_left_out(other.fit.design, {}, {}) if other else None
    return Imputation(
        count=len(completion.donors),
        rows=int(completion.has_gap.sum()),
        helpers=completion.helpers,
        columns=imputed_columns(completion),
        unlike=left_out.unlike if left_out else [],
        complete_rows=_terms(other) if other else [],
        gap_shares={one.estimand: 1 - 1 / one.gap_widening for one in figures},
    )


def _with_remarks(analysis: Analysis) -> Answer:
    answer = analysis.answer
    if not analysis.verdict:
        return answer
    statements = list(answer.statements)
    for at, remark in enumerate(analysis.verdict.agreement.remarks):
        if remark and remark != "classical_far":  # there the classical method is simply wrong
            said = phrase(
                "picked" if remark == "picked" else "borderline", examined=answer.examined
            )
            statements[at] = replace(statements[at], remarks=(said,))
    return replace(answer, statements=tuple(statements))


def _method_remarks(analysis: Analysis) -> Iterator[Phrase]:
    remarks = analysis.verdict.agreement.remarks if analysis.verdict else []
    for remark, statement in zip(remarks, analysis.answer.statements, strict=False):
        if remark not in ("", "picked"):
            claim = statement.quantities(analysis.estimation)[0]
            about = statement.covariate.node if statement.covariate else ""
            yield phrase(f"remark_{remark}", claim=claim, about=about, clear=statement.is_clear)


def _terms(estimation: Estimation) -> list[TermEntries]:
    design = estimation.fit.design
    places = {int(column): index for index, column in enumerate(estimation.fit.basis.kept)}
    entries = defaultdict(list)
    for column, coefficient in enumerate(design.coefficients):
        entry = Entry(coefficient.label, None, column in design.reference_columns)
        entries[coefficient.term].append(
            _entry(estimation, places[column]) if column in places else entry
        )
    asked = {term for covariate in estimation.questions.focus for term in covariate.terms}
    dates = {one.node for one in estimation.model.covariates if one.column.kind == "date"}
    terms = [TermEntries((), entries[-1])] if design.formula.intercept else []
    for index, (first, *others) in enumerate(design.encoder.terms):
        has_factor = any(part.categorical for part in (first, *others))
        term = TermEntries(
            design.formula.terms[index], entries[index], has_factor, is_asked=index in asked
        )
        if not others:
            reference = first.levels[0] if first.skipped and first.suffixes != ("TRUE",) else ""
            term = replace(
                term, levels=first.levels, reference=reference, is_date=first.variable in dates
            )
        terms.append(term)
    return terms


def _entry(estimation: Estimation, index: int) -> Entry:
    fit = estimation.fit
    coefficient, estimate = fit.coefficients[index], float(fit.estimates[index])
    quantity = Claim(coefficient, Target(estimate, index)).quantity(estimation.estimates)
    t_statistic = estimate / quantity.by("classical").std_error
    t_statistic /= 1 if fit.family.has_dispersion else fit.sigma
    size = abs(estimate) * fit.basis.sizes[index]
    is_rounding = fit.is_perfect and bool(size < 1e-12 * np.linalg.norm(fit.coordinates))
    robustness = float(robustness_value(t_statistic, fit.df))
    return Entry(coefficient.label, quantity, is_rounding=is_rounding, robustness_value=robustness)


def _compared(comparison: Comparison, estimation: Estimation) -> Compared:
    estimates, by = estimation.estimates, comparison.by
    claims = comparison.claims(estimates, estimation.options.level)
    pairs = zip(claims, comparison.effects, strict=True)
    return Compared(
        comparison.covariate.variable,
        by.variable if by else None,
        comparison.is_asked,
        [claim.quantity(estimates) for claim in claims],
        [replace(claim, target=effect.per_unit).quantity(estimates) for claim, effect in pairs],
        comparison.lost,
        has_means=not (by or comparison.covariate.cutoffs),
    )


def _contrasted(contrast: Contrast, estimation: Estimation, stated: set[Estimand]) -> Contrasted:
    if not contrast.claim:
        return Contrasted(contrast.estimand, None)
    model, expression, sides = estimation.model, contrast.expression, []
    slopes, naming = slopes_of(expression, model), model.fit.design.naming
    for side, slope in zip(sides_of(expression, model), slopes, strict=True):
        side = replace(side, name=naming.expression(slope)) if slope else side
        sides.append(Quantity.of(side, model.interval(side)))
    return Contrasted(
        contrast.estimand,
        contrast.claim.quantity(estimation.estimates),
        is_stated=contrast.estimand in stated,
        is_curved=bool(contrast.curved),
        sides=sides,
        is_ratio=expression.is_ratio,
        is_of_slopes=bool(slopes) and all(slopes),
    )
