"""The pipeline of `fit`: from a design to everything that its report says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .checks.classification import classify
from .checks.collinearity import variance_inflation
from .checks.form import assess_form
from .checks.influence import measure_influence
from .checks.structure import find_structure
from .checks.tests import run_checks
from .column import Column
from .coverage.audit import planned_runs, run_audit
from .coverage.errors import rows_per_independent_row
from .findings import Finding, note
from .formula.nodes import Node
from .inference.methods import METHODS, choose_methods, recommended_method
from .inference.problem import Problem, problem_of
from .inference.recommended import narrowed
from .inference.results import Contrasts, Intervals
from .inference.terms import TermTest, test_terms
from .inference.withheld import withheld_findings
from .inputs.dataset import Dataset
from .meaning.drivers import Driver, find_drivers
from .meaning.effects import Effect, estimate_effects
from .meaning.fragility import Fragility, assess_fragility
from .meaning.predictions import Predictions, predict, refuse_too_many
from .meaning.scales import Scale, scale_of
from .model.design import Design, build_design
from .model.fit import Fit, Summary, findings_of, fit_model, summarise
from .model.new_rows import NewRows, read_new_rows
from .model.spare import spare_columns
from .model.spread import Spread, fit_spread
from .options import Options
from .verdict.evidence import Claim, Evidence
from .verdict.headline import choose_claims, focused
from .verdict.overall import Verdict, judge


@dataclass(frozen=True)
class Job:
    """All that is read from files, so that the rest can run in another process."""

    design: Design
    spare: Mapping[str, Column]
    scenarios: NewRows | None
    options: Options


@dataclass(frozen=True)
class Analysis:
    options: Options
    fit: Fit
    summary: Summary
    scale: Scale
    problem: Problem
    intervals: Intervals
    drivers: list[Driver]
    effects: list[Effect]
    claims: list[Claim]
    predictions: Predictions | None
    findings: list[Finding]
    # A perfect fit has none of these: its residuals are rounding noise.
    terms: Sequence[TermTest] = ()
    fragility: Sequence[Fragility] = ()
    evidence: Evidence | None = None
    verdict: Verdict | None = None


def prepare(tree: Node, data: Dataset, options: Options) -> Job:
    design, scenarios = build_design(tree, data), None
    if options.predict is not None:
        scenarios = read_new_rows(design, options.predict, options, "predict")
        refuse_too_many(scenarios)
    return Job(design, spare_columns(data, design), scenarios, options)


def analyse(job: Job) -> Analysis:
    design, options = job.design, job.options
    fit, scale, drivers = fit_model(design), scale_of(design), find_drivers(design)
    focus = focused(drivers, options.focus)
    contrasts = Contrasts(fit)
    effects, lost = estimate_effects(fit, drivers, contrasts)
    targets = np.array(contrasts.directions), np.array(contrasts.estimates)
    problem = problem_of(fit, *targets, options.level, options.resamples, options.seed)
    spread = None
    if not (fit.is_perfect or fit.is_logistic):
        spread = fit_spread(fit, rows_per_independent_row(fit, problem.geometry))
    predictions = predict(fit, problem, spread, scale, job.scenarios) if job.scenarios else None
    methods, skipped = ([], []) if fit.is_perfect else choose_methods(problem, options.methods)
    bounds = {name: METHODS[name].compute(problem) for name in methods}
    intervals = Intervals(problem.estimates, bounds, recommended_method(problem.geometry))
    claims = choose_claims(fit, effects, intervals, focus)
    findings = [*design.findings, *findings_of(fit), *lost, *skipped]
    analysis = Analysis(
        options=options,
        fit=fit,
        summary=summarise(fit),
        scale=scale,
        problem=problem,
        intervals=intervals,
        drivers=drivers,
        effects=effects,
        claims=claims,
        predictions=predictions,
        findings=findings,
    )
    return analysis if fit.is_perfect else _examined(analysis, spread, job.spare)


def _examined(analysis: Analysis, spread: Spread | None, spare: Mapping[str, Column]) -> Analysis:
    """Adds the tests, the checks, the audit and the verdict."""
    options, fit, problem = analysis.options, analysis.fit, analysis.problem
    intervals, claims = analysis.intervals, analysis.claims
    terms, unpermuted = test_terms(fit, problem, permute=not options.methods)
    wants_audit = options.audit and options.resamples > 0
    is_audited = wants_audit and planned_runs(fit)
    evidence = Evidence(
        fit=fit,
        problem=problem,
        intervals=intervals,
        claims=claims,
        checks=run_checks(fit),
        spread=spread,
        form=assess_form(fit, problem.geometry),
        influence=measure_influence(fit, problem),
        inflation=variance_inflation(fit),
        suspicion=find_structure(fit, narrowed(problem, [c.target for c in claims]), spare),
        spare_columns=len(spare),
        classification=classify(fit) if fit.is_logistic else None,
        audit=run_audit(fit, problem, spread, list(intervals.by_method)) if is_audited else None,
    )
    verdict = judge(evidence)
    stated = [claim.effect for claim in claims if claim.effect]
    findings = [*analysis.findings, *withheld_findings(fit, problem, intervals), *unpermuted]
    findings += verdict.findings
    if wants_audit and not is_audited:
        findings.append(note("audit_skipped"))
    return replace(
        analysis,
        findings=findings,
        terms=terms,
        fragility=[assess_fragility(fit, problem, e, intervals.of(e.stated)) for e in stated],
        evidence=evidence,
        verdict=verdict,
    )
