"""The pipeline of `fit`: from a design to everything that its report says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .checks.classification import classify
from .checks.collinearity import variance_inflation
from .checks.columns import groupings_of, times_of
from .checks.data_faults import find_lagged_response
from .checks.form import assess_form
from .checks.influence import measure_influence
from .checks.omitted import find_omissions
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
from .inference.withheld import withheld_findings, without_blown_up
from .inputs.dataset import Dataset
from .meaning.drivers import Driver, find_drivers
from .meaning.effects import Effect, estimate_effects
from .meaning.fragility import Fragility, assess_fragility
from .meaning.pairs import widest_pairs
from .meaning.predictions import Predictions, predict, refuse_too_many
from .meaning.scales import Scale, scale_of
from .model.design import Design, build_design
from .model.fit import Fit, Summary, findings_of, fit_model, summarise
from .model.new_rows import NewRows, read_new_rows
from .model.spare import ignored_columns, spare_columns
from .model.spread import fit_spread
from .options import Options
from .verdict.concerns import Concern
from .verdict.evidence import Evidence
from .verdict.overall import Verdict, judge, rejudge
from .verdict.statements import Answer, Claim, choose_statements, focused


@dataclass(frozen=True)
class Job:
    """All that is read from files, so that the rest can run in another process."""

    design: Design
    spare: Mapping[str, Column]
    scenarios: NewRows | None
    options: Options


@dataclass(frozen=True)
class Remedy:
    concern: Concern
    run: "Analysis | None"  # None if no change that was tried cures the concern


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
    answer: Answer
    findings: list[Finding]
    predictions: Predictions | None = None
    # A perfect fit has none of these: its residuals are rounding noise.
    terms: Sequence[TermTest] = ()
    fragility: Sequence[Fragility] = ()
    evidence: Evidence | None = None
    verdict: Verdict | None = None
    remedy: Remedy | None = None

    @property
    def claims(self) -> list[Claim]:
        return self.answer.claims


def prepare(tree: Node, data: Dataset, options: Options) -> Job:
    design, scenarios = build_design(tree, data), None
    if ignored := ignored_columns(data, design):
        design = replace(design, findings=(*design.findings, note("ignored", columns=ignored)))
    if options.predict is not None:
        scenarios = read_new_rows(design, options.predict, options, "predict")
        refuse_too_many(scenarios)
    return Job(design, spare_columns(data, design, ignored), scenarios, options)


def analyse(job: Job) -> Analysis:
    analysis = audited(examine(job.design, job.spare, job.options, in_full=True))
    fit, problem, intervals = analysis.fit, analysis.problem, analysis.intervals
    if job.scenarios:
        spread = analysis.evidence.spread if analysis.evidence else None
        predictions = predict(fit, problem, spread, analysis.scale, job.scenarios)
        analysis = replace(analysis, predictions=predictions)
    if not analysis.verdict:
        return analysis
    stated = [claim.effect for claim in analysis.claims if claim.effect]
    return replace(
        analysis,
        findings=[*analysis.findings, *analysis.verdict.findings],
        fragility=[assess_fragility(fit, problem, e, intervals.of(e.stated)) for e in stated],
    )


def examine(
    design: Design, spare: Mapping[str, Column], options: Options, in_full: bool = False
) -> Analysis:
    """The answer and its verdict. Unless `in_full`, by the classical and recommended methods."""
    fit, drivers = fit_model(design), find_drivers(design)
    contrasts = Contrasts(fit)
    effects, lost = estimate_effects(fit, drivers, contrasts)
    asked = {d.node: [e for e in effects if e.driver is d] for d in focused(drivers, options.focus)}
    pairs = {node: widest_pairs(fit, own, contrasts) for node, own in asked.items() if own[1:]}
    targets = np.array(contrasts.directions), np.array(contrasts.estimates)
    problem = problem_of(fit, *targets, options.level, options.resamples, options.seed)
    intervals = Intervals(problem.estimates, {}, recommended_method(problem.geometry))
    nested = {term for driver in drivers if driver.nesting for term in driver.terms}
    findings, terms = [*design.findings, *findings_of(fit, nested), *lost], list[TermTest]()
    if not fit.is_perfect:
        methods, skipped = choose_methods(problem, options.methods if in_full else ["classical"])
        bounds = {name: METHODS[name].compute(problem) for name in methods}
        intervals = replace(intervals, by_method=without_blown_up(bounds, intervals.recommended))
        if in_full:
            terms, unpermuted = test_terms(fit, problem, permute=not options.methods)
            findings += [*skipped, *withheld_findings(fit, problem, intervals), *unpermuted]
    answer = choose_statements(fit, problem, intervals, asked, pairs, terms, bool(options.focus))
    results = (summarise(fit), scale_of(design), problem, intervals, drivers, effects, answer)
    analysis = Analysis(options, fit, *results, findings, terms=terms)
    if fit.is_perfect:
        return analysis
    evidence = _evidence(analysis, spare)
    return replace(analysis, evidence=evidence, verdict=judge(evidence))


def _evidence(analysis: Analysis, spare: Mapping[str, Column]) -> Evidence:
    fit, problem, claims = analysis.fit, analysis.problem, analysis.claims
    stated = narrowed(problem, [claim.target for claim in claims])
    widths = np.array([analysis.intervals.of(claim.target).width for claim in claims])
    subjects = [claim.effect.driver.node.names if claim.effect else () for claim in claims]
    times = times_of(fit.design, spare)
    groupings = list(groupings_of(fit.design, spare, times))
    omissions = find_omissions(fit, stated, widths, subjects, groupings, times)
    # A period that can be added to the model need not also be a cluster.
    added = {found.column for found in omissions if found.kind == "period"}
    groupings, form = (
        [g for g in groupings if g.column not in added],
        assess_form(fit, problem.geometry),
    )
    suspicion = find_structure(fit, stated, widths, groupings, spare, form)
    if suspicion and suspicion.kind == "clusters":  # the widths are wrong, so no move can be judged
        omissions = [found for found in omissions if found.kind == "period"]
    dependence = rows_per_independent_row(fit, problem.geometry)
    return Evidence(
        fit=fit,
        problem=problem,
        intervals=analysis.intervals,
        answer=analysis.answer,
        checks=run_checks(fit),
        spread=None if fit.is_logistic else fit_spread(fit, dependence),
        form=form,
        influence=measure_influence(fit, problem),
        inflation=variance_inflation(fit),
        spare={name: c for name, c in {**spare, **times}.items() if name not in fit.design.columns},
        suspicion=suspicion,
        omissions=omissions,
        lagged=find_lagged_response(fit, stated),
        classification=classify(fit) if fit.is_logistic else None,
    )


def audited(analysis: Analysis) -> Analysis:
    """With the coverage audit, if it is wanted, and the verdict in its light."""
    options, evidence, verdict = analysis.options, analysis.evidence, analysis.verdict
    if not (evidence and verdict and options.audit and options.resamples):
        return analysis
    if not planned_runs(analysis.fit):
        return replace(analysis, findings=[*analysis.findings, note("audit_skipped")])
    methods = list(analysis.intervals.by_method)
    audit = run_audit(analysis.fit, analysis.problem, evidence.spread, methods)
    evidence = replace(evidence, audit=audit)
    return replace(analysis, evidence=evidence, verdict=rejudge(verdict, evidence))
