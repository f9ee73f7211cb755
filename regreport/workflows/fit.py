"""The pipeline of `fit`: from a design to everything that its report says."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.column import Column
from ..core.findings import AuditSkipped, Finding, Ignored
from ..core.options import Options
from ..data.dataset import Dataset
from ..diagnostics.checks.classification import classify
from ..diagnostics.checks.collinearity import variance_inflation
from ..diagnostics.checks.columns import groupings_of, times_of
from ..diagnostics.checks.data_faults import find_lagged_response
from ..diagnostics.checks.form import assess_form
from ..diagnostics.checks.influence import measure_influence
from ..diagnostics.checks.omitted import find_omissions
from ..diagnostics.checks.structure import find_structure
from ..diagnostics.checks.tests import run_checks
from ..diagnostics.verdict.concerns import Concern
from ..diagnostics.verdict.evidence import Evidence
from ..diagnostics.verdict.overall import Verdict, judge, rejudge
from ..diagnostics.verdict.statements import Answer, Claim, choose_statements, focused
from ..effects.covariates import Covariate, find_covariates
from ..effects.fragility import Fragility, assess_fragility
from ..effects.group_gaps import widest_pairs
from ..effects.marginal import Effect, estimate_effects
from ..effects.predictions import Predictions, predict, refuse_too_many
from ..effects.scales import Scale, scale_of
from ..effects.steps import Step, change_for
from ..inference.coverage.audit import planned_runs, run_audit
from ..inference.estimates import Contrasts, Estimates, Interval
from ..inference.methods import METHODS, choose_methods
from ..inference.recommended import interval_around, narrowed
from ..inference.task import IntervalTask, task_of
from ..inference.term_tests import TermTest, test_terms
from ..inference.withheld import withheld_findings, without_blown_up
from ..model.design import Design, build_designs
from ..model.families.base import Summary
from ..model.fit import Fit, findings_of, fit_model
from ..model.new_rows import NewRows, read_new_rows
from ..model.spec import ModelSpec
from ..model.spread import fit_spread
from ..model.unused_columns import ignored_columns, unused_columns


@dataclass(frozen=True)
class Job:
    """All that is read from files, so that the rest can run in another process."""

    design: Design
    unused: Mapping[str, Column]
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
    task: IntervalTask
    estimates: Estimates
    covariates: list[Covariate]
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

    def for_step(self, effect: Effect, step: Step) -> Interval:
        """The effect of another step than its own."""
        if effect.level or step == effect.step:
            return self.estimates.of(effect.stated)
        change, gradient = change_for(self.fit, effect.covariate, step)
        return interval_around(self.task, change, self.fit.direction(gradient))


def prepare(specs: Sequence[ModelSpec], data: Dataset, options: Options) -> list[Job]:
    return [_job(design, data, options) for design in build_designs(specs, data)]


def _job(design: Design, data: Dataset, options: Options) -> Job:
    scenarios = None
    if ignored := ignored_columns(data, design):
        design = replace(design, findings=(*design.findings, Ignored(columns=ignored)))
    if options.predict is not None:
        scenarios = read_new_rows(design, options.predict, options, "predict")
        refuse_too_many(scenarios)
    return Job(design, unused_columns(data, design, ignored), scenarios, options)


def analyse(job: Job) -> Analysis:
    analysis = audited(examine(job.design, job.unused, job.options, in_full=True))
    fit, task, estimates = analysis.fit, analysis.task, analysis.estimates
    if job.scenarios:
        spread = analysis.evidence.spread if analysis.evidence else None
        predictions = predict(fit, task, spread, analysis.scale, job.scenarios)
        analysis = replace(analysis, predictions=predictions)
    if not analysis.verdict:
        return analysis
    stated = [claim.effect for claim in analysis.claims if claim.effect]
    return replace(
        analysis,
        findings=[*analysis.findings, *analysis.verdict.findings],
        fragility=[assess_fragility(fit, task, e, estimates.of(e.stated)) for e in stated],
    )


def examine(
    design: Design, unused: Mapping[str, Column], options: Options, in_full: bool = False
) -> Analysis:
    """The answer and its verdict. Unless `in_full`, by the classical and recommended methods."""
    fit, covariates = fit_model(design), find_covariates(design)
    contrasts = Contrasts(fit)
    effects, lost = estimate_effects(fit, covariates, contrasts)
    asked = {
        d.node: [e for e in effects if e.covariate is d] for d in focused(covariates, options.focus)
    }
    pairs = {node: widest_pairs(fit, own, contrasts) for node, own in asked.items() if own[1:]}
    targets = np.array(contrasts.directions), np.array(contrasts.estimates)
    task = task_of(fit, *targets, options.level, options.resamples, options.seed)
    estimates = Estimates(task.estimates, {}, task.geometry.dependence.recommended)
    nested = {term for covariate in covariates if covariate.nesting for term in covariate.terms}
    findings, terms = [*design.findings, *findings_of(fit, nested), *lost], list[TermTest]()
    if not fit.is_perfect:
        methods, skipped = choose_methods(task, options.methods if in_full else ["classical"])
        bounds = {name: METHODS[name].compute(task) for name in methods}
        estimates = replace(estimates, by_method=without_blown_up(bounds, estimates.recommended))
        if in_full:
            terms, unpermuted = test_terms(fit, task, permute=not options.methods)
            findings += [*skipped, *withheld_findings(fit, task, estimates), *unpermuted]
    answer = choose_statements(fit, task, estimates, asked, pairs, terms, bool(options.focus))
    results = (
        fit.family.summarise(fit),
        scale_of(design),
        task,
        estimates,
        covariates,
        effects,
        answer,
    )
    analysis = Analysis(options, fit, *results, findings, terms=terms)
    if fit.is_perfect:
        return analysis
    evidence = _evidence(analysis, unused)
    return replace(analysis, evidence=evidence, verdict=judge(evidence))


def _evidence(analysis: Analysis, unused: Mapping[str, Column]) -> Evidence:
    fit, task, claims = analysis.fit, analysis.task, analysis.claims
    stated = narrowed(task, [claim.target for claim in claims])
    widths = np.array([analysis.estimates.of(claim.target).width for claim in claims])
    subjects = [claim.effect.covariate.node.names if claim.effect else () for claim in claims]
    times = times_of(fit.design, unused)
    groupings = list(groupings_of(fit.design, unused, times))
    omissions = find_omissions(fit, stated, widths, subjects, groupings, times)
    # A period that can be added to the model need not also be a cluster.
    added = {found.column for found in omissions if found.kind == "period"}
    groupings, form = (
        [g for g in groupings if g.column not in added],
        assess_form(fit, task.geometry),
    )
    suspicion = find_structure(fit, stated, widths, groupings, unused, form)
    if suspicion and suspicion.kind == "clusters":  # the widths are wrong, so no move can be judged
        omissions = [found for found in omissions if found.kind == "period"]
    redundancy = task.geometry.dependence.rows_per_independent_row(fit.residuals)
    return Evidence(
        fit=fit,
        task=task,
        estimates=analysis.estimates,
        answer=analysis.answer,
        checks=run_checks(fit),
        spread=fit_spread(fit, redundancy) if fit.family.has_dispersion else None,
        form=form,
        influence=measure_influence(fit, task),
        inflation=variance_inflation(fit),
        unused={
            name: c for name, c in {**unused, **times}.items() if name not in fit.design.columns
        },
        suspicion=suspicion,
        omissions=omissions,
        lagged=find_lagged_response(fit, stated),
        classification=classify(fit) if "calibration" in fit.family.topics else None,
    )


def audited(analysis: Analysis) -> Analysis:
    """With the coverage audit, if it is wanted, and the verdict in its light."""
    options, evidence, verdict = analysis.options, analysis.evidence, analysis.verdict
    if not (evidence and verdict and options.audit and options.resamples):
        return analysis
    if not planned_runs(analysis.fit):
        return replace(analysis, findings=[*analysis.findings, AuditSkipped()])
    methods = list(analysis.estimates.by_method)
    audit = run_audit(analysis.fit, analysis.task, evidence.spread, methods)
    estimates = replace(analysis.estimates, coverage=audit.coverage)
    evidence = replace(evidence, audit=audit, estimates=estimates)
    return replace(
        analysis, estimates=estimates, evidence=evidence, verdict=rejudge(verdict, evidence)
    )
